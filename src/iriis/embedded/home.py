"""The home folder, which one Iriis uses at a time."""

from collections.abc import Iterator
from contextlib import contextmanager

from iriis.core.disk import lack_of_room
from iriis.core.errors import IriisError, UnavailableError
from iriis.core.settings import Settings
from iriis.embedded.locks import lock

# Where a restore gathers a home before it moves it into place.
STAGING = ".restoring"


@contextmanager
def hold_home(settings: Settings) -> Iterator[None]:
    """Creates the home, and raises `ConflictError` if another process holds it."""
    with _hold(settings, "iriis.lock", "Iriis"):
        yield


def check_whole(settings: Settings) -> None:
    """What a killed restore leaves would otherwise pass for a new home, with nothing in it."""
    staging = settings.home / STAGING
    if any(staging.glob("home/*")) or (staging / "postgres").exists():
        raise IriisError(f"A restore into {settings.home} was cut off. Run `iriis restore` again.")


@contextmanager
def hold_server(settings: Settings, name: str) -> Iterator[None]:
    """While this is held, any other copy of the server on this home is an orphan."""
    with _hold(settings, f"{name.lower()}.lock", name):
        if full := lack_of_room(settings.home):
            raise UnavailableError(full)
        yield


@contextmanager
def _hold(settings: Settings, file: str, name: str) -> Iterator[None]:
    taken = (
        f"{name} is already running in {settings.home}. "
        "Stop it first, or set IRIIS_HOME and IRIIS_PORT to run a second Iriis."
    )
    with lock(settings.home / file, taken=taken):
        yield
