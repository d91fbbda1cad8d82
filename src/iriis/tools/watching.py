"""Notices when the owner changes the files that declare tool servers."""

from iriis.core.settings import Settings, read_env_file
from iriis.core.watching import FileWatch, stamps
from iriis.tools import oauth
from iriis.tools.config import FILE_NAME, ServerConfig, load_servers


class HomeFiles:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._watch = FileWatch([settings.home / FILE_NAME, settings.env_file])
        self._tokens = self._token_stamps()

    def read(self) -> tuple[dict[str, ServerConfig], dict[str, str]]:
        """The servers, and the variables that they may use. Raises `SettingsError`."""
        from_file, _ = read_env_file(self._settings.env_file)
        return load_servers(self._settings.home), {**from_file, **self._settings.environment}

    def settings_changed(self) -> bool:
        return self._watch.changed()

    def tokens_changed(self) -> bool:
        before, self._tokens = self._tokens, self._token_stamps()
        return before != self._tokens

    def _token_stamps(self) -> list[object]:
        return stamps(sorted((self._settings.home / oauth.FOLDER).glob("*")))
