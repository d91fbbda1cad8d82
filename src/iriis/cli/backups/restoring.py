"""Restoring a backup. All is made ready aside, and moved into the home only once it is whole."""

import io
import os
from collections.abc import AsyncIterator, Iterator
from contextlib import ExitStack, asynccontextmanager, contextmanager, nullcontext, suppress
from pathlib import Path
from uuid import UUID

from dotenv.parser import parse_stream

from iriis.cli.backups import archive, dumps
from iriis.cli.backups.making import is_made_anew
from iriis.cli.terminal import counted
from iriis.core.errors import ConflictError, IriisError, SettingsError
from iriis.core.files import flush, read_text, write_private
from iriis.core.progress import Report, ignore
from iriis.core.settings import Settings, load_settings, read_env_file
from iriis.embedded.home import STAGING, hold_home
from iriis.embedded.postgres import postgres
from iriis.embedded.programs import POSTGRES, install
from iriis.store import restored
from iriis.store.database import open_unmigrated, transaction
from iriis.workspace.tree import Tree, remove, shelf

# They name the servers of the Iriis that was backed up, which the restored one must not join.
_SERVERS = ("DATABASE_URL", "TEMPORAL_ADDRESS")


async def restore_home(settings: Settings, file: Path, report: Report = ignore) -> list[str]:
    """Gives what the owner should know of the result."""
    try:
        with archive.read(file) as backup, _empty_home(settings, file) as staging:
            staged = staging / archive.HOME
            backup.extract(archive.HOME, staged)
            for name in filter(is_made_anew, backup.names_in(archive.HOME)):
                raise IriisError(f"{file} holds “{name}”, which `iriis backup` never writes.")
            notes = _merge_env(settings.env_file, staged / ".env")
            with _workspaces(backup, _as_restored(settings, staged), notes):
                async with _database(backup, settings, staging, report) as doubts:
                    _move_in(staging, settings.home)
            return notes + _notes_on(doubts, settings)
    except OSError as error:
        raise IriisError(
            f"{error.filename or settings.home}: {error.strerror}. Nothing was restored. "
            "Mend that, and try again."
        ) from None


@contextmanager
def _empty_home(settings: Settings, file: Path) -> Iterator[Path]:
    """Yields a folder to work in. After a failure, the home is as it was."""
    home, staging = settings.home, settings.home / STAGING
    existed = home.exists()
    before = set(home.iterdir()) if existed else set()
    with ExitStack() as stack:
        try:
            stack.enter_context(hold_home(settings))
        except ConflictError:
            raise ConflictError(
                f"Iriis is running in {home}. Stop it, and restore into an empty IRIIS_HOME."
            ) from None
        try:
            # A killed restore's folder stays if this refuses, and keeps half a home from starting.
            _check_empty(settings, before - {staging}, file)
            before.discard(staging)
            remove(staging)
            yield staging
        except BaseException:
            for path in set(home.iterdir()) - before:
                _delete(path)
            if not existed:
                home.rmdir()
            raise
        remove(staging)


def _check_empty(settings: Settings, entries: set[Path], file: Path) -> None:
    harmless = (".env", "lost+found", ".DS_Store")
    names = sorted(
        path.name
        for path in entries
        if not (path.name in harmless or path.suffix == ".lock")
        and path.resolve() not in (file.resolve(), settings.cache.resolve())
    )
    if names:
        raise ConflictError(
            f"{settings.home} is not empty: it has {', '.join(names[:5])}. "
            "Move it aside, or set IRIIS_HOME to a new folder."
        )


def _delete(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        remove(path)
    else:
        path.unlink(missing_ok=True)


def _merge_env(present: Path, saved: Path) -> list[str]:
    """What the new home sets already wins. The saved lines that give way become comments."""
    if not saved.exists():
        return []
    ours, theirs = read_env_file(present)[0], parse_stream(io.StringIO(read_text(saved)))
    lines, replaced = [], []
    for entry in theirs:
        text = entry.original.string
        if entry.key and (entry.key in ours or entry.key in _SERVERS):
            text = "".join(f"# {line}\n" for line in text.strip().splitlines())
            replaced += [entry.key] if entry.value != ours.get(entry.key, "") else []
        lines.append(text)
    write_private(saved, "".join(lines) + (f"\n{read_text(present)}" if present.exists() else ""))
    names = ", ".join(replaced)
    return [f"These lines of the backup's .env are now comments: {names}."] if replaced else []


def _as_restored(settings: Settings, staged: Path) -> Settings:
    """The restored .env may name another place for workspaces."""
    with suppress(SettingsError):  # `iriis up` will say what is wrong with it.
        found = load_settings({**settings.environment, "IRIIS_HOME": str(staged)})
        if {"cache", "workspaces"} & found.model_fields_set:
            return found.model_copy(update={"home": settings.home})
    return settings


@contextmanager
def _workspaces(backup: archive.Reader, settings: Settings, notes: list[str]) -> Iterator[None]:
    """A workspace borrows its repository's history, and is no use where that is missing."""
    if not (names := backup.names_in(archive.WORKSPACES)):
        yield
        return
    place = shelf(settings)
    staging = place.with_suffix(STAGING)
    remove(staging)
    try:
        backup.extract(archive.WORKSPACES, staging)
        yield
        remove(place)  # Of an earlier home of the same path.
        staging.rename(place)
    finally:
        remove(staging)
    for name in names:
        with suppress(ValueError):  # The worker clears away a folder that is no workspace.
            tree = Tree(settings, UUID(name), Path())
            if lost := [each for each in tree.borrowed if not each.exists()]:
                remove(tree.folder)
                notes.append(f"A workspace was left out, since {lost[0]} is not on this machine.")


@asynccontextmanager
async def _database(
    backup: archive.Reader, settings: Settings, staging: Path, report: Report
) -> AsyncIterator[restored.Doubts]:
    """DATABASE_URL's database can be opened only once the body, too, has succeeded."""
    programs = (await install(POSTGRES, settings, report)).parent
    given = settings.database_url
    aside = settings.model_copy(update={"home": staging})
    async with (
        nullcontext(given) if given else postgres(aside, report) as url,
        open_unmigrated(url) as pool,
    ):
        await restored.claim(pool)
        with backup.database() as script:
            dumps.load(programs, url, script)
        try:
            async with transaction(pool) as db:
                doubts = await restored.settle(db, renamed=bool(settings.temporal_address))
                if given:
                    yield doubts
        except BaseException:
            await restored.claim(pool)
            raise
    if not given:  # The embedded server has to stop before its folder moves.
        yield doubts


def _move_in(staging: Path, home: Path) -> None:
    os.sync()
    # The database goes last, so that a home which has one has all the rest.
    for path in [*(staging / archive.HOME).iterdir(), *staging.glob("postgres")]:
        _move(path, home / path.name)
    flush(home)


def _move(path: Path, target: Path) -> None:
    """A folder is there already if the cache or the workspaces lie in it."""
    if path.is_dir() and not path.is_symlink() and target.is_dir():
        for each in list(path.iterdir()):
            _move(each, target / each.name)
        path.rmdir()
        flush(target)
    else:
        path.replace(target)


def _notes_on(doubts: restored.Doubts, settings: Settings) -> list[str]:
    counts = {
        "Outside writes that are now marked unknown, and will not run": doubts.writes,
        "Open questions, which now warn that they may have been answered since": doubts.questions,
        "Repeats that had passed, and move on to their next time": doubts.repeats,
        "Notifications that will not be sent": doubts.notices,
    }
    notes = [f"{label}: {count:,}." for label, count in counts.items() if count]
    if doubts.work:
        notes.append(
            f"{counted(doubts.work, 'piece')} of open work will go on. Since it may have been "
            "finished meanwhile, it asks you before each outside write."
        )
    if settings.temporal_address:
        notes.append("Browsers have to sign in again: run `iriis sign-in`.")
    return notes
