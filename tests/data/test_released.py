"""What earlier releases have left on their owners' disks."""

import hashlib
import json
from typing import get_args

import asyncpg
import pytest

from iriis.api.app import app_with_routes
from iriis.cli.backups.restoring import restore_home
from iriis.core.settings import load_settings
from iriis.core.workflows import Kind
from iriis.store.database import migration_files
from tests.data.living import FIXTURES, Model, find_it_all
from tests.harness import environment_for, in_process
from tests.turns.test_replay import HISTORIES

RELEASED = (FIXTURES / "migrations.sha256").read_text().splitlines()
LAST_RELEASED = max(int(line.split()[1][:3]) for line in RELEASED)


def test_no_released_migration_has_changed():
    """At a release, add the lines that `sha256sum` gives for its new ones."""
    today = {
        f"{hashlib.sha256(file.read_bytes()).hexdigest()}  {file.name}"
        for file in migration_files().values()
    }
    assert RELEASED and set(RELEASED) <= today


def test_a_new_migration_comes_after_the_released_ones():
    """One in a gap would run in another order on an old home than on a new one."""
    earlier = [number for number in migration_files() if number <= LAST_RELEASED]
    assert len(earlier) == len(RELEASED)


def test_the_released_schema_has_a_backup():
    """`python -m tests.data.make_fixture` makes it."""
    assert (FIXTURES / f"{LAST_RELEASED:03}.zip").exists()


def test_no_two_migrations_share_a_number():
    files = migration_files()
    assert sorted(files[1].parent.glob("*.sql")) == list(files.values())


def test_each_kind_of_workflow_has_a_recorded_history():
    firsts = (json.loads(path.read_text())["events"][0] for path in HISTORIES.glob("*/*.json"))
    kinds = {e["workflowExecutionStartedEventAttributes"]["workflowType"]["name"] for e in firsts}
    assert kinds == set(get_args(Kind))


@pytest.mark.parametrize("backup", sorted(FIXTURES.glob("*.zip")), ids=lambda path: path.stem)
async def test_an_earlier_backup_opens_and_its_work_goes_on(
    backup, blank, temporal_address, tmp_path, model, mail
):
    Model(model)
    environment = environment_for(tmp_path / "home", model) | {
        "DATABASE_URL": blank,
        "TEMPORAL_ADDRESS": temporal_address,
        "MAIL_URL": mail.url,
        "IRIIS_SWEEP_SECONDS": "0.5",
        "IRIIS_LOG_DAYS": "36500",
        "IRIIS_WORKSPACES": str(tmp_path / "copies"),
    }
    await restore_home(load_settings(environment), backup)
    db = await asyncpg.connect(blank)
    await db.execute(  # However old the file is by now.
        """
        UPDATE confirmations SET expires = now() + interval '1 day' WHERE status = 'open';
        UPDATE calls SET at = now() + interval '9 days' WHERE status = 'scheduled';
        UPDATE tasks SET due = now() + interval '9 days' WHERE status = 'scheduled'
        """
    )
    await db.close()
    async with in_process(environment, blank, temporal_address) as iriis:
        for path in plain_reads():
            async with iriis.http.stream("GET", path) as response:  # Some never end.
                assert response.status_code == 200, path
        await find_it_all(iriis, iriis.backend.db, mail)


def plain_reads():
    """Each route that reads and needs no argument."""
    for route in app_with_routes().routes:
        if route.path.startswith("/api/") and "GET" in getattr(route, "methods", ()):
            needed = [e for e in route.dependant.query_params if e.field_info.is_required()]
            if "{" not in route.path and not needed:
                yield route.path
