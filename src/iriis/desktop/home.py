"""The agent's own folder: where it connects, its key, and the folders that it lends."""

import ssl
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, ValidationError

from iriis.core.desktop import PATH
from iriis.core.errors import SettingsError
from iriis.core.files import read_text, write_private

_SCHEMES = {"http": "ws", "https": "wss"}


class Options(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    url: str = ""
    folders: list[Path] = []
    certificate: Path | None = None
    speak: bool = True

    @property
    def socket_url(self) -> str:
        try:
            parts = urlsplit(self.url)
            if parts.hostname and parts.port != 0 and "@" not in parts.netloc:
                return f"{_SCHEMES[parts.scheme]}://{parts.netloc}{parts.path.rstrip('/')}{PATH}"
        except (KeyError, ValueError):
            pass
        raise SettingsError(
            "Give the address at which you open Iriis, as in "
            "`iriis desktop --url https://iriis.example.com`."
        )

    def trust(self) -> ssl.SSLContext | None:
        """None for plain HTTP. `certificate` is trusted beside the system's."""
        if not self.socket_url.startswith("wss:"):
            return None
        context = ssl.create_default_context()
        if self.certificate:
            context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
            try:
                context.load_verify_locations(self.certificate)
            except OSError:
                raise SettingsError(
                    f"{self.certificate} holds no certificate. Give `--certificate` a PEM file."
                ) from None
        return context


@dataclass(frozen=True)
class Home:
    path: Path

    def options(self) -> Options:
        file = self.path / "desktop.json"
        try:
            return Options.model_validate_json(read_text(file)) if file.exists() else Options()
        except ValidationError as error:
            fault = error.errors()[0]
            where = "".join(f"`{name}`: " for name in fault["loc"][:1])
            raise SettingsError(f"{file}: {where}{fault['msg']}. Mend it, or delete it.") from None

    def save(self, options: Options) -> None:
        write_private(self.path / "desktop.json", options.model_dump_json(indent=2) + "\n")

    def key(self) -> str | None:
        file = self.path / "key"
        return _checked(read_text(file)) if file.exists() else None

    def save_key(self, key: str) -> str:
        key = _checked(key)
        write_private(self.path / "key", key + "\n")
        return key


def _checked(key: str) -> str:
    key = key.strip()
    if not (key and key.isascii() and key.isprintable()):
        raise SettingsError(
            "That is not a key, which is one line of ASCII. Make one with "
            "`iriis keys add --desktop NAME`, and enter it with `iriis desktop --new-key`."
        )
    return key
