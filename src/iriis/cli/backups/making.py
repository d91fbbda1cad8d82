"""Making a backup."""

from contextlib import AsyncExitStack
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path, PurePosixPath

from iriis.cli.backups import archive, dumps
from iriis.core.errors import ConflictError, IriisError
from iriis.core.experts import FOLDER
from iriis.core.progress import Report, ignore
from iriis.core.running import find_running
from iriis.core.settings import Settings
from iriis.embedded.home import STAGING, hold_home
from iriis.embedded.postgres import postgres
from iriis.embedded.programs import POSTGRES, install
from iriis.store.database import applied_migrations, check_usable, open_unmigrated
from iriis.workspace.tree import shelf

# The sweep rebuilds Temporal's state from the database.
_MADE_ANEW = ("postgres", "temporal", "ollama", "logs", "scratch", "running.json", STAGING)


def is_made_anew(name: str) -> bool:
    """Whether this entry of a home is only Iriis's own doing. All others are backed up."""
    return name in _MADE_ANEW or name.endswith((".lock", ".pid")) or name == "lost+found"


async def back_up(settings: Settings, file: Path, report: Report = ignore) -> None:
    async with AsyncExitStack() as stack:
        url = await _find_database(stack, settings, report)
        async with open_unmigrated(url) as pool, pool.acquire() as db:
            check_usable(applied := await applied_migrations(db))
        if not applied:
            raise _nothing_in(settings)
        programs = (await install(POSTGRES, settings, report)).parent
        manifest = archive.Manifest(
            format=archive.FORMAT,
            iriis=version("iriis"),
            created=datetime.now(UTC),
            migrations=applied,
        )
        try:
            with archive.write(file, manifest) as writer:
                with writer.open(archive.DATABASE) as member:
                    dumps.dump(programs, url, member)
                _add_home(writer, settings)
                _add_workspaces(writer, settings)
        except OSError as error:
            raise IriisError(
                f"{file} could not be written: {error.strerror}. "
                "Choose a folder that exists, that you can write to and that has room."
            ) from None


async def _find_database(stack: AsyncExitStack, settings: Settings, report: Report) -> str:
    """That of the Iriis that is running; if none is, start it for as long as the backup takes."""
    if settings.database_url:
        return settings.database_url
    if not settings.home.exists():
        raise _nothing_in(settings)
    try:
        stack.enter_context(hold_home(settings))
    except ConflictError:
        if running := find_running(settings):
            return running.database_url
        raise IriisError(
            "Iriis is still starting, or another command has its home. Try again in a moment."
        ) from None
    if not (settings.home / "postgres" / "data").exists():
        raise _nothing_in(settings)
    return await stack.enter_async_context(postgres(settings, report))


def _nothing_in(settings: Settings) -> IriisError:
    place = "DATABASE_URL's database" if settings.database_url else settings.home
    return IriisError(
        f"There is nothing of Iriis's in {place}. Set IRIIS_HOME, and DATABASE_URL if you use it, "
        "as they are when Iriis runs."
    )


def _add_home(writer: archive.Writer, settings: Settings) -> None:
    home = settings.home
    caches = {settings.cache, shelf(settings)}  # Either may lie in the home.

    def wanted(path: PurePosixPath) -> bool:
        is_cache = home / path in caches or path.name == "__pycache__"
        return not (is_cache or is_made_anew(path.parts[0]))

    def follow(path: PurePosixPath) -> bool:
        """Settings may be links into the owner's dotfiles, which another machine lacks."""
        is_setting = path.parts[0] in (FOLDER, "oauth")
        is_setting |= len(path.parts) == 1 and (home / path).is_file()
        return (is_setting or home / path == settings.certificate) and (home / path).exists()

    writer.add_folder(archive.HOME, home, wanted, follow)


def _add_workspaces(writer: archive.Writer, settings: Settings) -> None:
    ready = {marker.parent.name for marker in shelf(settings).glob("*/ready")}
    writer.add_folder(
        archive.WORKSPACES, shelf(settings), lambda path: path.parts[0] in ready, lambda _: False
    )
