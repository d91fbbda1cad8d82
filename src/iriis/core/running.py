"""What a running Iriis leaves in its home, so that the other commands can find it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pydantic import BaseModel, ValidationError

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


def _running_file(settings: Settings) -> Path:
    return settings.home / "running.json"


def key_file(settings: Settings) -> Path:
    return settings.home / "key"


def home_key(settings: Settings) -> str | None:
    path = key_file(settings)
    return (read_text(path).strip() or None) if path.exists() else None
