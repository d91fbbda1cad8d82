import json
import os
import stat
import zipfile
from uuid import uuid4

import asyncpg
import pytest

from iriis.cli.backups import archive, dumps
from iriis.cli.backups.making import back_up
from iriis.cli.backups.restoring import restore_home
from iriis.core.errors import IriisError
from iriis.core.settings import load_settings, read_env_file
from iriis.embedded.home import check_whole, hold_home
from iriis.embedded.programs import POSTGRES, install
from iriis.store import database, deliveries
from iriis.store.database import open_database
from iriis.workspace.tree import Tree
from tests.conftest import copy_database, create_database
from tests.data.living import Model, calls, furnish
from tests.harness import environment_for, eventually, in_process
from tests.receipts.calls import save, send
from tests.workspace.repositories import put, repository, snapshot

MANIFEST = {"format": 1, "iriis": "9.0", "created": "2026-01-01T00:00:00Z", "migrations": [1]}
SOUND = {
    "manifest.json": json.dumps(MANIFEST),
    "database.sql": "CREATE TABLE migrations (number int); CREATE TABLE summary_checkpoints ();",
    "home/key": "k",
}


def settings_of(home, url, **more):
    kept = {name: value for name, value in os.environ.items() if name == "IRIIS_CACHE"}
    return load_settings(kept | {"IRIIS_HOME": str(home), "DATABASE_URL": url} | more)


async def query(url, text):
    connection = await asyncpg.connect(url)
    try:
        return await connection.fetchval(text)
    finally:
        await connection.close()


def tables_in(url):
    return query(url, "SELECT count(*) FROM pg_tables WHERE schemaname = 'public'")


def zipped(path, members):
    """A name that ends in @ is a link."""
    with zipfile.ZipFile(path, "w") as zip:
        for name, text in members.items():
            member = zipfile.ZipInfo(name.removesuffix("@"))
            member.external_attr = (stat.S_IFLNK if name.endswith("@") else stat.S_IFREG) << 16
            zip.writestr(member, text)
    return path


@pytest.fixture(scope="module")
async def stays_blank(postgres_url):
    return await copy_database(postgres_url, "template0")


async def test_a_home_and_its_workspaces_come_back(tmp_path, postgres_url, blank):
    kept = {"key": b"k", "oauth/mail": b"t", "tls.pem": b"c", "tools/naïve %41.sh": b"x"}
    kept[os.fsdecode(b"tools/\xff")] = b"not UTF-8"
    left = ["logs/a.log", "temporal/port", "running.json", "iriis.lock", "experts/__pycache__/a"]
    home, url = tmp_path / "old", await create_database(postgres_url)
    put(home, kept | dict.fromkeys(left, b"-"))
    put(tmp_path / "dotfiles", {"servers.yaml": b"servers: {}", "clerk/SKILL.md": b"Be exact."})
    (home / "mcp_servers.yaml").symlink_to(tmp_path / "dotfiles/servers.yaml")
    (home / "experts/clerk").symlink_to(tmp_path / "dotfiles/clerk")
    (home / "experts/loop").symlink_to(home / "experts")
    (home / "tools/python").symlink_to("/usr/bin/python3")
    (home / "tools/naïve %41.sh").chmod(0o700)
    os.mkfifo(home / "pipe")
    copies = f"IRIIS_WORKSPACES={tmp_path / 'copies'}"
    (home / ".env").write_text(f"DATABASE_URL={url}\nIRIIS_PORT=1\nNTFY_TOKEN=t\n{copies}")
    old = settings_of(home, url)
    trees = [Tree(old, uuid4(), repository(tmp_path / e, {"a": b"1"})) for e in ("app", "lost")]
    for tree in trees:
        tree.create()
        put(tree.files, {"a": b"2"})
    (tmp_path / "lost").rename(tmp_path / "elsewhere")

    await back_up(old, home / "earlier.zip")
    await back_up(old, file := home / "backup.zip")
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    put(new := tmp_path / "new", {".env": b"IRIIS_PORT=2\n"})
    notes = await restore_home(settings_of(new, blank), file)

    found = snapshot(new)
    assert str(found.pop("tools/python")) == "/usr/bin/python3"
    kept |= {"mcp_servers.yaml": b"servers: {}", "experts/clerk/SKILL.md": b"Be exact."}
    assert {k: v[0] for k, v in found.items() if k not in (".env", "iriis.lock")} == kept
    assert found["tools/naïve %41.sh"][1] and not found["key"][1]
    values = read_env_file(new / ".env")[0]
    assert (values["IRIIS_PORT"], values["NTFY_TOKEN"]) == ("2", "t")
    assert "DATABASE_URL" not in values and "DATABASE_URL, IRIIS_PORT" in notes[0]
    sound, lost = (Tree(settings_of(new, blank), each.id, each.repository) for each in trees)
    assert len(sound.changes()[0]) == 1
    assert not lost.folder.exists() and "workspace was left out" in notes[1]
    identity = "SELECT id FROM installation"
    assert await query(blank, identity) == await query(url, identity)

    with pytest.raises(IriisError, match="not empty: it has the"):
        await restore_home(settings_of(tmp_path / "third", url), file)
    assert not (tmp_path / "third").exists() and await tables_in(url) == await tables_in(blank)


async def test_workspaces_that_lie_in_the_home_come_back(tmp_path, postgres_url, blank):
    home, url = tmp_path / "home", await create_database(postgres_url)
    put(home, {".env": f"IRIIS_WORKSPACES={home / 'work'}".encode(), "work/notes.txt": b"Mine."})
    tree = Tree(settings_of(home, url), uuid4(), repository(tmp_path / "app", {"a": b"1"}))
    tree.create()
    put(tree.files, {"a": b"2"})
    await back_up(settings_of(home, url), file := tmp_path / "backup.zip")
    home.rename(tmp_path / "aside")

    await restore_home(settings_of(home, blank), file)
    assert (home / "work/notes.txt").read_text() == "Mine." and len(tree.changes()[0]) == 1


@pytest.mark.parametrize(
    ("members", "error"),
    [
        ({"photo.jpg": ""}, "not an Iriis backup"),
        (SOUND | {"manifest.json": "[]"}, "not an Iriis backup"),
        (SOUND | {"manifest.json": json.dumps(MANIFEST | {"format": 2})}, "newer Iriis"),
        (SOUND | {"manifest.json": json.dumps(MANIFEST | {"migrations": [999]})}, "newer Iriis"),
        (SOUND | {"home/../../out": ""}, "unsafe name"),
        (SOUND | {"home/%2E%2E/out": ""}, "unsafe name"),
        (SOUND | {"/out": ""}, "unsafe name"),
        (SOUND | {"home/up@": "../../..", "home/up/out": ""}, "unsafe name"),
        (SOUND | {"home/running.json": "{}"}, "never writes"),
        (SOUND | {"database.sql": "CREATE TABLE half (); SELECT 1 / 0;"}, "division by zero"),
    ],
)
async def test_a_wrong_archive_leaves_nothing_behind(tmp_path, stays_blank, members, error):
    file = zipped(tmp_path / "backup.zip", members)
    with pytest.raises(IriisError, match=error):
        await restore_home(settings_of(tmp_path / "home", stays_blank), file)
    assert list(tmp_path.iterdir()) == [file] and await tables_in(stays_blank) == 0


@pytest.mark.parametrize(
    "damage", [lambda b: b"", lambda b: b[:-30], lambda b: b.replace(b"ending", b"Ending")]
)
async def test_a_damaged_archive_leaves_nothing_behind(tmp_path, stays_blank, damage):
    script = SOUND["database.sql"] + f"\n-- {'x' * 2 * archive.CHUNK} ending"
    file = zipped(tmp_path / "backup.zip", SOUND | {"database.sql": script})
    file.write_bytes(damage(file.read_bytes()))
    put(home := tmp_path / "home", {".env": b"A=b"})
    with pytest.raises(IriisError, match="cut short, damaged"):
        await restore_home(settings_of(home, stays_blank), file)
    assert snapshot(home) == {".env": (b"A=b", False)} and await tables_in(stays_blank) == 0


async def test_a_home_in_use_is_refused(tmp_path, stays_blank):
    file, settings = zipped(tmp_path / "b.zip", SOUND), settings_of(tmp_path / "home", stays_blank)
    with hold_home(settings), pytest.raises(IriisError, match="Iriis is running"):
        await restore_home(settings, file)
    put(settings.home, {"key": b"mine"})
    with pytest.raises(IriisError, match="not empty: it has key"):
        await restore_home(settings, file)
    assert (settings.home / "key").read_text() == "mine"


async def test_a_home_whose_restore_was_killed_is_refused_until_it_is_run_again(
    tmp_path, postgres_url, blank
):
    await back_up(
        settings_of(tmp_path / "old", await create_database(postgres_url)), tmp_path / "b"
    )
    settings = settings_of(tmp_path / "new", blank)
    put(settings.home, {".restoring/home/key": b"k", "iriis.lock": b""})
    with pytest.raises(IriisError, match="was cut off"):
        check_whole(settings)
    await restore_home(settings, tmp_path / "b")
    check_whole(settings)
    put(settings.home, {".restoring/logs/postgres.log": b""})  # Killed once all was in place.
    check_whole(settings)


async def test_a_home_that_a_killed_restore_half_filled_stays_refused(tmp_path, stays_blank):
    file, settings = zipped(tmp_path / "b.zip", SOUND), settings_of(tmp_path / "home", stays_blank)
    put(settings.home, {"key": b"k", ".restoring/postgres/port": b"1"})
    with pytest.raises(IriisError, match=r"not empty: it has key\. Move it aside"):
        await restore_home(settings, file)
    with pytest.raises(IriisError, match="was cut off"):
        check_whole(settings)


async def test_a_backup_that_fails_harms_no_file(tmp_path, postgres_url, stays_blank):
    settings = settings_of(tmp_path / "home", url := await create_database(postgres_url))
    put(tmp_path, {"thesis.txt": b"Mine.", "b.zip": b"An earlier Iriis backup"})
    before = snapshot(tmp_path)
    for given, name, error in [
        (settings, "thesis.txt", "is not an Iriis backup"),
        (settings, "missing/b.zip", "No such file"),
        (settings_of(tmp_path / "home", stays_blank), "b.zip", "nothing of Iriis's"),
        (settings_of(tmp_path / "home", ""), "b.zip", "nothing of Iriis's"),
        (settings_of(tmp_path / "home", f"{url}&jit=off"), "b.zip", "pg_dump failed"),
    ]:
        with pytest.raises(IriisError, match=error):
            await back_up(given, tmp_path / name)
    await query(url, "INSERT INTO migrations VALUES (999)")
    with pytest.raises(IriisError, match="newer Iriis"):
        await back_up(settings, tmp_path / "b.zip")
    assert snapshot(tmp_path) == before


@pytest.mark.slow
async def test_an_older_backup_is_migrated_even_after_a_restore_was_cut_off(
    tmp_path, postgres_url, blank, monkeypatch
):
    url, files = await copy_database(postgres_url, "template0"), database.migration_files()
    with monkeypatch.context() as earlier:
        earlier.setattr(database, "migration_files", lambda: {n: files[n] for n in range(1, 9)})
        async with open_database(url) as db:
            await db.execute("INSERT INTO conversations (name) VALUES ('old')")
    await back_up(settings_of(tmp_path / "old", url), file := tmp_path / "b.zip")
    settings = settings_of(tmp_path / "new", blank)
    with archive.read(file) as backup, backup.database() as script:
        dumps.load((await install(POSTGRES, settings)).parent, blank, script)
    with pytest.raises(IriisError, match="was cut off"):
        async with open_database(blank):
            pass

    await restore_home(settings, file)
    assert await query(blank, "SELECT array_agg(number ORDER BY number) FROM migrations") == [
        *files
    ]
    assert await query(blank, "SELECT name FROM conversations WHERE expert IS NULL") == "old"


async def test_what_may_have_been_done_since_is_not_done_again(
    tmp_path, postgres_url, blank, temporal_address, model, mail
):
    scripted, url = Model(model), await create_database(postgres_url)
    old = environment_for(furnish(tmp_path / "old"), model) | {"MAIL_URL": mail.url}
    async with in_process(old, url, temporal_address) as iriis:
        scripted.script(iriis=[calls(send(), save())])
        await (asking := iriis.chat("Mail Dana, and save it.", id="once")).wait_for("confirm")
        await asking.leave()
        daily = {"repeat": "every day at 7am"}
        await iriis.post("/api/reminders", reason="Pills", **daily)
        await iriis.post("/api/tasks", title="News", goal="Read the news.", **daily)
        single = await iriis.post("/api/calls", when="in 2 days", reason="Leave")
    async with open_database(url) as db:  # As if it were caught just after a yes, days ago.
        await deliveries.add(db, "reminder", "Iriis", text="Up")
        await db.execute(
            """
            UPDATE confirmations SET status = 'approved';
            UPDATE calls SET at = at - interval '3 days';
            UPDATE tasks SET at = at - interval '3 days', due = due - interval '3 days'
            """
        )
    await back_up(load_settings(old | {"DATABASE_URL": url}), file := tmp_path / "b.zip")
    new = old | {"IRIIS_HOME": str(tmp_path / "new"), "DATABASE_URL": blank}
    notes = await restore_home(load_settings(new | {"TEMPORAL_ADDRESS": temporal_address}), file)
    assert [note[-2] for note in notes[:3]] == ["2", "2", "1"]

    scripted.script(iriis=[calls(save())])
    async with in_process(new, blank, temporal_address) as iriis:
        turn = iriis.chat("Mail Dana, and save it.", id="once")
        assert "could do it twice" in (await turn.wait_for("confirm", 2))["question"]
        await turn.leave()
        statuses = [each["status"] for each in await iriis.items("/api/actions")]
        assert statuses == ["intended", "unknown", "unknown"] and mail.effects == []
        db = iriis.backend.db
        await eventually(lambda: db.fetchval("SELECT true FROM calls WHERE status = 'missed'"))
        assert (await iriis.get(f"/api/calls/{single['id']}"))["late"]
        assert not await db.fetchval("SELECT true FROM deliveries WHERE kind = 'ring'")
        assert not any("Pills" in text for _, text in await iriis.messages())
        assert await db.fetchval("SELECT runs = 0 AND due > now() FROM tasks")
