"""Notices when the owner changes the files that declare tool servers."""

import time
from pathlib import Path

from iriis.core.settings import Settings, read_env_file
from iriis.tools import oauth
from iriis.tools.config import FILE_NAME, ServerConfig, load_servers

# An editor may empty a file before it fills it.
_QUIET_SECONDS = 0.2


class HomeFiles:
    def __init__(self, settings: Settings) -> None:
        self._home = settings.home
        self._paths = [self._home / FILE_NAME, self._home / ".env"]
        self._seen = self._read = _stamps(self._paths)
        self._seen_at = time.monotonic()
        self._tokens = self._token_stamps()
        from_file, _ = read_env_file(self._home / ".env")
        self._environment = {
            name: value
            for name, value in settings.variables.items()
            if from_file.get(name) != value
        }

    def read(self) -> tuple[dict[str, ServerConfig], dict[str, str]]:
        """The servers, and the variables that they may use. Raises `SettingsError`."""
        self._read = _stamps(self._paths)
        from_file, _ = read_env_file(self._home / ".env")
        return load_servers(self._home), from_file | self._environment

    def settings_changed(self) -> bool:
        if (now := _stamps(self._paths)) != self._seen:
            self._seen, self._seen_at = now, time.monotonic()
        return now != self._read and time.monotonic() - self._seen_at >= _QUIET_SECONDS

    def tokens_changed(self) -> bool:
        before, self._tokens = self._tokens, self._token_stamps()
        return before != self._tokens

    def _token_stamps(self) -> list[object]:
        return _stamps(sorted((self._home / oauth.FOLDER).glob("*")))


def _stamps(paths: list[Path]) -> list[object]:
    def stamp(path: Path) -> object:
        try:
            status = path.stat()
        except OSError:
            return None
        return status.st_mtime_ns, status.st_size, status.st_ino

    return list(map(stamp, paths))
