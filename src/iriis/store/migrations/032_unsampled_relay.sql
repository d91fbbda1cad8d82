-- A relayed call is a row only for moments, but a sample of it would stay in the statistics.
ALTER TABLE desktop_requests ALTER request SET STATISTICS 0, ALTER answer SET STATISTICS 0;

DO $$
BEGIN
    IF has_table_privilege('pg_catalog.pg_statistic', 'DELETE') THEN
        DELETE FROM pg_statistic WHERE starelid = 'desktop_requests'::regclass;
    END IF;
END $$;
