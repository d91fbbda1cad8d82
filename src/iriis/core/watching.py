"""Notices when files change, and keeps the settings in step with `.env`."""

import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from iriis.core.errors import SettingsError
from iriis.core.settings import Settings, load_settings

# An editor may empty a file before it fills it.
_QUIET_SECONDS = 0.2


class FileWatch:
    def __init__(self, paths: Sequence[Path], quiet_seconds: float = _QUIET_SECONDS) -> None:
        self._paths = paths
        self._quiet_seconds = quiet_seconds
        self._seen = self._read = stamps(paths)
        self._seen_at = time.monotonic()

    def changed(self) -> bool:
        """True once for each change, when the files have come to rest."""
        if (now := stamps(self._paths)) != self._seen:
            self._seen, self._seen_at = now, time.monotonic()
        if now == self._read or time.monotonic() - self._seen_at < self._quiet_seconds:
            return False
        self._read = now
        return True


def stamps(paths: Sequence[Path]) -> list[object]:
    def stamp(path: Path) -> object:
        try:
            status = path.stat()
        except OSError:
            return None
        return status.st_mtime_ns, status.st_size, status.st_ino

    return list(map(stamp, paths))


class LiveSettings:
    """The settings as `.env` has them now. Only models and workspaces follow them."""

    def __init__(self, settings: Settings) -> None:
        self.last_good = settings

    def read(self) -> Settings:
        """Raises `SettingsError` while the file holds a mistake."""
        self.last_good = self.preview({})
        return self.last_good

    def current(self) -> Settings:
        """While the file holds a mistake, the last good ones."""
        with suppress(SettingsError):
            self.read()
        return self.last_good

    def preview(self, changes: Mapping[str, str | None]) -> Settings:
        """What they would be after these changes to the file."""
        home = {"IRIIS_HOME": str(self.last_good.home)}
        return load_settings({**self.last_good.environment, **home}, changes)
