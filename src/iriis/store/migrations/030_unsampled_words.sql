-- The planner's statistics hold samples of each column, and would keep words that are deleted.
DO $$
DECLARE
    wordy record;
    may_purge constant boolean := has_table_privilege('pg_catalog.pg_statistic', 'DELETE');
BEGIN
    FOR wordy IN
        SELECT attrelid, attnum, attname FROM (VALUES
            ('conversations', '{title, summary}'::name[]),
            ('summary_checkpoints', '{summary}'),
            ('messages', '{text, failure}'),
            ('steps', '{held}'),
            ('events', '{data}'),
            ('action_details', '{result}'),
            ('confirmations', '{question, command}'),
            ('errors', '{message}'),
            ('model_health', '{error}'),
            ('files', '{name, content}'),
            ('readings', '{text, picture}'),
            ('mind', '{text, topic, terms, slot}'),
            ('sources', '{label}'),
            ('sittings', '{digest}'),
            ('deliveries', '{title, text}'),
            ('calls', '{reason, opening}'),
            ('tasks', '{title, goal, steering, result, delivered}'),
            ('wakes', '{thought, detail}'),
            ('cameras', '{goal}'),
            ('looks', '{question, picture, percept, verdict}'),
            ('camera_events', '{data}'),
            ('camera_jobs', '{question}'),
            ('run_steps', '{note}'),
            ('delegations', '{vouched}'),
            ('interjections', '{text}'),
            ('briefings', '{text}'),
            ('expert_notes', '{text}'),
            ('jobs', '{problem}'),
            ('job_steps', '{name}')
        ) AS words (holder, columns)
        JOIN pg_attribute ON attrelid = holder::regclass AND attname = ANY(columns)
    LOOP
        EXECUTE format(
            'ALTER TABLE %s ALTER %I SET STATISTICS 0', wordy.attrelid::regclass, wordy.attname);
        -- No later ANALYZE replaces what was sampled before, and only a superuser can remove it.
        IF may_purge THEN
            DELETE FROM pg_statistic WHERE starelid = wordy.attrelid AND staattnum = wordy.attnum;
        END IF;
    END LOOP;
END $$;
