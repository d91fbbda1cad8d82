"""What a running Iriis leaves in its home, so that the other commands can find it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pydantic import BaseModel, ValidationError

from iriis.core.errors import SettingsError
from iriis.core.files import read_text, write_private
from iriis.core.settings import Settings


class Running(BaseModel):
    address: str
    database_url: str
    temporal_address: str
    temporal_ui: str | None = None
    certificate: Path | None = None


def address_of(settings: Settings) -> str:
    """Where a client on this machine reaches the API."""
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(settings.host, settings.host)
    scheme = "https" if settings.certificate else "http"
    return f"{scheme}://{f'[{host}]' if ':' in host else host}:{settings.port}"


@contextmanager
def announce(settings: Settings, running: Running) -> Iterator[None]:
    write_private(_running_file(settings), running.model_dump_json(indent=2))
    try:
        yield
    finally:
        _running_file(settings).unlink(missing_ok=True)


def find_running(settings: Settings) -> Running | None:
    """After a crash this can describe an Iriis that is gone."""
    try:
        return Running.model_validate_json(_running_file(settings).read_bytes())
    except (OSError, ValidationError):
        return None


def find_servers(settings: Settings) -> Running:
    """Those that the settings name, or else those of this home's `iriis up`."""
    beside = find_running(settings)
    database_url = settings.database_url or (beside and beside.database_url)
    temporal_address = settings.temporal_address or (beside and beside.temporal_address)
    if not database_url or not temporal_address:
        raise SettingsError(
            "This command starts no Postgres or Temporal. Set DATABASE_URL and TEMPORAL_ADDRESS, "
            "or use `iriis up`."
        )
    its_ui = beside.temporal_ui if beside and beside.temporal_address == temporal_address else None
    return Running(
        address=address_of(settings),
        database_url=database_url,
        temporal_address=temporal_address,
        temporal_ui=its_ui or settings.temporal_ui_url,
    )


def _running_file(settings: Settings) -> Path:
    return settings.home / "running.json"


def key_file(settings: Settings) -> Path:
    return settings.home / "key"


def home_key(settings: Settings) -> str | None:
    path = key_file(settings)
    return (read_text(path).strip() or None) if path.exists() else None
