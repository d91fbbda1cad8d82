"""Settings: the environment, over `IRIIS_HOME/.env`, over the defaults here."""

import difflib
import io
import os
from collections.abc import Mapping
from datetime import time, timedelta
from pathlib import Path
from typing import Literal

import platformdirs
from dotenv.parser import Binding, parse_stream
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from iriis.core.errors import SettingsError
from iriis.core.files import read_text
from iriis.core.setting_types import (
    BotToken,
    Choices,
    ClockTime,
    DetectorSource,
    File,
    Folder,
    Folders,
    HearingChoices,
    HostedProvider,
    HostedVoices,
    HttpUrl,
    Key,
    Keys,
    Language,
    ModelChoice,
    Names,
    Networks,
    NtfyUrl,
    Origin,
    PostgresUrl,
    Provider,
    Seconds,
    SpeakingChoices,
    Zone,
    check_http_url,
)
from iriis.core.zones import machine_zone

__all__ = [
    "PROVIDER_VARIABLES",
    "HostedProvider",
    "ModelChoice",
    "Provider",
    "Seconds",
    "Settings",
    "check_http_url",
    "load_settings",
    "read_env_file",
]

# The variables of which any one sets a provider up: its key, then its address.
PROVIDER_VARIABLES: dict[HostedProvider, tuple[str, ...]] = {
    "gemini": ("GEMINI_API_KEY",),
    "groq": ("GROQ_API_KEY",),
    "openrouter": ("OPENROUTER_API_KEY",),
    "openai": ("OPENAI_API_KEY", "OPENAI_BASE_URL"),
}
# The last is how IPv4's loopback looks to a socket that listens on "::".
_LOOPBACK = ("127.0.0.0/8", "::1/128", "::ffff:127.0.0.0/104")


class Settings(BaseModel):
    """Each field's alias is its variable. docs/configuration.md describes them."""

    model_config = ConfigDict(frozen=True, validate_by_name=True, hide_input_in_errors=True)

    home: Folder = Field(alias="IRIIS_HOME")
    cache: Folder = Field(platformdirs.user_cache_path("iriis"), alias="IRIIS_CACHE")
    host: str = Field("127.0.0.1", alias="IRIIS_HOST")
    port: int = Field(8420, alias="IRIIS_PORT", ge=1, le=65535)
    keys: Keys = Field((), alias="IRIIS_KEYS")
    public_url: Origin | None = Field(None, alias="IRIIS_PUBLIC_URL")
    trusted_proxies: Networks = Field(_LOOPBACK, alias="IRIIS_TRUSTED_PROXIES")
    tls_cert: File | None = Field(None, alias="IRIIS_TLS_CERT")
    tls_key: File | None = Field(None, alias="IRIIS_TLS_KEY")
    # The owner may have chosen another in the app, so ask `store.owner.timezone`.
    timezone: Zone = Field(default_factory=machine_zone, alias="IRIIS_TIMEZONE")

    models: Choices = Field((), alias="IRIIS_MODELS")
    gemini_key: Key | None = Field(None, alias="GEMINI_API_KEY")
    gemini_url: HttpUrl | None = Field(None, alias="GOOGLE_GEMINI_BASE_URL")
    groq_key: Key | None = Field(None, alias="GROQ_API_KEY")
    groq_url: HttpUrl = Field("https://api.groq.com/openai/v1", alias="GROQ_BASE_URL")
    openrouter_key: Key | None = Field(None, alias="OPENROUTER_API_KEY")
    openrouter_url: HttpUrl = Field("https://openrouter.ai/api/v1", alias="OPENROUTER_BASE_URL")
    openai_key: Key | None = Field(None, alias="OPENAI_API_KEY")
    openai_url: HttpUrl | None = Field(None, alias="OPENAI_BASE_URL")
    ollama_url: HttpUrl | None = Field(None, alias="OLLAMA_URL")
    first_token_seconds: Seconds = Field(12, alias="IRIIS_FIRST_TOKEN_SECONDS")

    hearing: HearingChoices = Field((ModelChoice("local"),), alias="IRIIS_HEARING")
    hearing_language: Language | None = Field(None, alias="IRIIS_HEARING_LANGUAGE")
    speaking: SpeakingChoices = Field((ModelChoice("local"),), alias="IRIIS_SPEAKING")
    speaking_voice: HostedVoices = Field((), alias="IRIIS_SPEAKING_VOICE")

    # Unset, these are the owner's to choose in the app; ask `store.owner.in_force`.
    learning: bool | None = Field(None, alias="IRIIS_LEARNING")
    journal: bool | None = Field(None, alias="IRIIS_JOURNAL")
    sitting_seconds: Seconds = Field(30 * 60, alias="IRIIS_SITTING_SECONDS", le=24 * 3600)
    quiet_seconds: Seconds | None = Field(None, alias="IRIIS_QUIET_SECONDS", le=3600)
    night: ClockTime = Field(time(3, 30), alias="IRIIS_NIGHT")

    autonomy: bool | None = Field(None, alias="IRIIS_AUTONOMY")
    day_sources: Names = Field((), alias="IRIIS_DAY_SOURCES")
    ring_seconds: Seconds = Field(120, alias="IRIIS_RING_SECONDS", le=3600)
    ring_again_seconds: Seconds = Field(300, alias="IRIIS_RING_AGAIN_SECONDS", le=24 * 3600)
    round_pause_seconds: Seconds = Field(60, alias="IRIIS_ROUND_PAUSE_SECONDS", le=24 * 3600)
    round_limit_seconds: Seconds = Field(15 * 60, alias="IRIIS_ROUND_LIMIT_SECONDS", le=6 * 3600)

    coach_seconds: Seconds = Field(10, alias="IRIIS_COACH_SECONDS")
    voice_idle_seconds: Seconds = Field(300, alias="IRIIS_VOICE_IDLE_SECONDS")

    detector: DetectorSource = Field("deepghs/yolos/yolo11n/model.onnx", alias="IRIIS_DETECTOR")
    ocr: Literal["rapidocr", "paddleocr"] = Field("rapidocr", alias="IRIIS_OCR")

    ntfy_url: NtfyUrl | None = Field(None, alias="NTFY_URL")
    ntfy_token: Key | None = Field(None, alias="NTFY_TOKEN")

    file_seconds: Seconds = Field(600, alias="IRIIS_FILE_SECONDS", le=3000)
    file_megabytes: int = Field(1500, alias="IRIIS_FILE_MEGABYTES", ge=50, le=100_000)

    repositories: Folders = Field((), alias="IRIIS_REPOSITORIES")
    readable: Folders = Field((), alias="IRIIS_WORKSPACE_READABLE")
    workspaces: Folder | None = Field(None, alias="IRIIS_WORKSPACES")

    search_url: HttpUrl | None = Field(None, alias="IRIIS_SEARCH_URL")
    web_allow: Names = Field((), alias="IRIIS_WEB_ALLOW")

    telegram_token: BotToken | None = Field(None, alias="TELEGRAM_BOT_TOKEN")
    telegram_url: HttpUrl = Field("https://api.telegram.org", alias="TELEGRAM_API_URL")

    database_url: PostgresUrl | None = Field(None, alias="DATABASE_URL")
    temporal_address: str | None = Field(None, alias="TEMPORAL_ADDRESS")
    temporal_namespace: str = Field("default", alias="TEMPORAL_NAMESPACE")
    temporal_ui_url: HttpUrl | None = Field(None, alias="TEMPORAL_UI_URL")
    confirm_seconds: Seconds = Field(24 * 3600, alias="IRIIS_CONFIRM_SECONDS", le=365 * 24 * 3600)
    sweep_seconds: Seconds = Field(60, alias="IRIIS_SWEEP_SECONDS")
    log_days: int = Field(30, alias="IRIIS_LOG_DAYS", ge=2, le=36_500)

    # Every variable, for `${NAME}` in mcp_servers.yaml.
    variables: Mapping[str, str] = Field(default_factory=dict)
    # Those that the process was given, which no change to `.env` can override.
    environment: Mapping[str, str] = Field(default_factory=dict)

    def __repr__(self) -> str:
        return f"Settings(home={self.home})"  # The rest holds keys.

    __str__ = __repr__

    @property
    def env_file(self) -> Path:
        return self.home / ".env"

    @property
    def certificate(self) -> Path | None:
        return self.home / self.tls_cert if self.tls_cert else None

    @property
    def timezone_locked(self) -> bool:
        return "timezone" in self.model_fields_set

    @property
    def sitting_pause(self) -> timedelta:
        return timedelta(seconds=self.sitting_seconds)

    def locked_variables(self, provider: HostedProvider) -> list[str]:
        return [name for name in PROVIDER_VARIABLES[provider] if name in self.environment]

    @property
    def configured_providers(self) -> tuple[Provider, ...]:
        present: dict[Provider, str | None] = {
            "gemini": self.gemini_key,
            "groq": self.groq_key,
            "openrouter": self.openrouter_key,
            "openai": self.openai_key or self.openai_url,
        }
        return tuple(provider for provider, key in present.items() if key)

    @property
    def model_choices(self) -> tuple[ModelChoice, ...]:
        from_keys = tuple(map(ModelChoice, self.configured_providers))
        return self.models or from_keys or (ModelChoice("local"),)

    @property
    def only_local(self) -> bool:
        return self.model_choices == (self.local_choice,)

    @property
    def local_choice(self) -> ModelChoice | None:
        return next((each for each in self.model_choices if each.provider == "local"), None)


_NAMES = [field.alias for field in Settings.model_fields.values() if field.alias]


def load_settings(
    environment: Mapping[str, str] = os.environ, changes: Mapping[str, str | None] | None = None
) -> Settings:
    """Raises `SettingsError`, which names each wrong variable and where it was set.

    `changes` are read as if they had been made to `.env`.
    """
    given = {name: value.strip() for name, value in environment.items() if value.strip()}
    home = Path(given.get("IRIIS_HOME", "~/.iriis")).expanduser()
    if home.exists() and not home.is_dir():
        raise SettingsError(f"IRIIS_HOME is {home}, which is a file. Point it at a folder.")
    values, places = read_env_file(home / ".env")
    given["IRIIS_HOME"] = str(home)
    changed = {**values, **(changes or {}), **given}
    values = {name: value for name, value in changed.items() if value}

    def fault(name: str, problem: str) -> str:
        place = "The environment" if name in given else places.get(name, home / ".env")
        return f"{place}: {name} is wrong: {problem}."

    try:
        known = {name: values[name] for name in _NAMES if name in values}
        settings = Settings.model_validate(known | {"variables": values, "environment": given})
    except ValidationError as error:
        faults = (
            fault(str(each["loc"][0]), each["msg"].removeprefix("Value error, "))
            for each in error.errors()
        )
        raise SettingsError("\n".join(faults)) from None
    for name, choices in (
        ("IRIIS_MODELS", settings.models),
        ("IRIIS_HEARING", settings.hearing),
        ("IRIIS_SPEAKING", settings.speaking),
    ):
        for choice in choices:
            if choice.provider not in (*settings.configured_providers, "local"):
                key = f"{choice.provider.upper()}_API_KEY"
                problem = f"it names {choice.provider}, which has no key. Set {key}, or take it out"
                raise SettingsError(fault(name, problem))
    return settings


def read_env_file(path: Path) -> tuple[dict[str, str], dict[str, str]]:
    """The file's values, and the place of each."""
    values: dict[str, str] = {}
    places: dict[str, str] = {}
    for binding in parse_stream(io.StringIO(read_text(path) if path.exists() else "")):
        place, name = f"{path}, line {_line(binding)}", binding.key
        if binding.error or (name and binding.value is None):
            raise SettingsError(f"{place}: write NAME=value, and close any quotes.")
        if not name or not binding.value or not binding.value.strip():
            continue
        close = difflib.get_close_matches(name.upper(), _NAMES, n=1, cutoff=0.9)
        if close and name not in _NAMES and name.upper().startswith("IRI"):
            raise SettingsError(f"{place}: there is no setting {name}. Did you mean {close[0]}?")
        values[name], places[name] = binding.value.strip(), place
    return values, places


def _line(binding: Binding) -> int:
    # The parser counts from the blank lines before an entry.
    text = binding.original.string
    return binding.original.line + text[: len(text) - len(text.lstrip())].count("\n")
