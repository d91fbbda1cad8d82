"""Settings: the environment, over `IRIIS_HOME/.env`, over the defaults here."""

import difflib
import io
import ipaddress
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import time, timedelta
from pathlib import Path
from typing import Annotated, Literal, cast, get_args
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import platformdirs
import tzlocal
from dotenv.parser import Binding, parse_stream
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from iriis.core.errors import SettingsError
from iriis.core.files import read_text

HostedProvider = Literal["gemini", "groq", "openrouter", "openai"]
Provider = Literal[HostedProvider, "local"]

# The variables of which any one sets a provider up: its key, then its address.
PROVIDER_VARIABLES: dict[HostedProvider, tuple[str, ...]] = {
    "gemini": ("GEMINI_API_KEY",),
    "groq": ("GROQ_API_KEY",),
    "openrouter": ("OPENROUTER_API_KEY",),
    "openai": ("OPENAI_API_KEY", "OPENAI_BASE_URL"),
}
# The last is how IPv4's loopback looks to a socket that listens on "::".
_LOOPBACK = ("127.0.0.0/8", "::1/128", "::ffff:127.0.0.0/104")


@dataclass(frozen=True)
class ModelChoice:
    """One entry of a list such as `IRIIS_MODELS`. Without a name, Iriis picks the model."""

    provider: Provider
    name: str | None = None


def _split(value: object) -> object:
    if isinstance(value, str):
        return tuple(part.strip() for part in value.split(",") if part.strip())
    return value


def _model_choice(value: object) -> object:
    if not isinstance(value, str):
        return value
    provider, _, name = (part.strip() for part in value.partition(":"))
    if provider not in get_args(Provider):
        raise ValueError(
            f"“{provider}” is not a provider. Write entries as PROVIDER:MODEL, with one of "
            + ", ".join(get_args(Provider))
        )
    return ModelChoice(cast(Provider, provider), name or None)


def _can_hear(choices: tuple[ModelChoice, ...]) -> tuple[ModelChoice, ...]:
    if not choices or any(choice.provider == "openrouter" for choice in choices):
        raise ValueError("only local, gemini, groq and openai transcribe. Name one or more of them")
    return choices


def _can_speak(choices: tuple[ModelChoice, ...]) -> tuple[ModelChoice, ...]:
    if not choices or any(choice.provider in ("groq", "openrouter") for choice in choices):
        raise ValueError("only local, gemini and openai speak. Name one or more of them")
    return choices


def _hosted_voices(choices: tuple[ModelChoice, ...]) -> tuple[ModelChoice, ...]:
    if not all(choice.provider in ("gemini", "openai") and choice.name for choice in choices):
        raise ValueError(
            "write it like gemini:Kore,openai:nova. A local voice is named in IRIIS_SPEAKING"
        )
    return choices


def _language(value: str) -> str:
    if not (found := re.fullmatch(r"([a-z]{2,3})([-_]\w+)?", value.lower())):
        raise ValueError("it is not a language code. Write it like en or de")
    return found[1]


def _detector(value: str) -> str:
    if value.lower() == "off":
        return "off"
    if not re.fullmatch(r"[/~.].*|[\w-][\w.-]*/[\w.-]+(/.+\.(onnx|pt))?", value):
        raise ValueError(
            "write OWNER/NAME or OWNER/NAME/FILE.onnx for a model on the hub, "
            "a path that starts with /, ~ or ., or off"
        )
    return value


def _zone(value: object) -> object:
    try:
        return ZoneInfo(value) if isinstance(value, str) else value
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise ValueError(f"“{value}” is not a time zone. Use a name like Europe/Berlin") from None


def _clock_time(value: object) -> object:
    if not isinstance(value, str):
        return value
    if not re.fullmatch(r"([01]?\d|2[0-3])(:[0-5]\d){1,2}", value):
        raise ValueError("it is not a time of day. Write it like 03:30")
    return time.fromisoformat(value if value[2] == ":" else f"0{value}")


def _machine_zone() -> ZoneInfo:
    try:
        return tzlocal.get_localzone()
    except (ZoneInfoNotFoundError, ValueError):
        return ZoneInfo("UTC")


def check_http_url(value: str) -> str:
    parts = urlsplit(value)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("it is not a web address. Write it like https://example.com/v1")
    return value.rstrip("/")


def _origin(value: str) -> str:
    """Spelled as a browser spells it in an Origin header."""
    parts = urlsplit(value)
    if parts.path or parts.query or parts.fragment or "@" in parts.netloc:
        raise ValueError("Iriis needs a host of its own. Write it like https://iriis.example.com")
    usual_port = ":443" if parts.scheme == "https" else ":80"
    return f"{parts.scheme}://{parts.netloc.lower().removesuffix(usual_port)}"


def _ntfy_url(value: str) -> str:
    if not re.fullmatch(r"[\w-]{1,64}", urlsplit(value).path.rpartition("/")[2], re.ASCII):
        raise ValueError("it does not end in a topic. Write it like https://ntfy.sh/YOUR-TOPIC")
    return value


def _network(value: str) -> str:
    try:
        return str(ipaddress.ip_network(value, strict=False))
    except ValueError:
        raise ValueError(f"“{value}” is not an IP address, or a range like 10.0.0.0/8") from None


def _postgres_url(value: str) -> str:
    if not value.startswith(("postgres://", "postgresql://")):
        raise ValueError("it is not a Postgres address. Write postgresql://USER:PASSWORD@HOST/NAME")
    return value


def _full_path(path: Path) -> Path:
    if not (full := Path(os.path.expanduser(path))).is_absolute():  # noqa: PTH111
        raise ValueError(f"“{path}” is not a full path. Write it like ~/code/app or /srv/app")
    return full


def _key(value: str) -> str:
    if not (value.isascii() and value.isprintable()) or " " in value:
        raise ValueError("a key cannot hold spaces or non-ASCII characters. Paste it again")
    return value


def _bot_token(value: str) -> str:
    if not re.fullmatch(r"\d+:[\w-]+", value, re.A):
        raise ValueError("a bot's token looks like 123456:ABC-def. Paste it again from @BotFather")
    return value


Folder = Annotated[Path, AfterValidator(lambda path: path.expanduser().absolute())]
File = Annotated[Path, AfterValidator(Path.expanduser)]
HttpUrl = Annotated[str, AfterValidator(check_http_url)]
Choices = Annotated[
    tuple[Annotated[ModelChoice, BeforeValidator(_model_choice)], ...], BeforeValidator(_split)
]
Folders = Annotated[
    tuple[Annotated[Path, AfterValidator(_full_path)], ...], BeforeValidator(_split)
]
Key = Annotated[str, AfterValidator(_key)]
Seconds = Annotated[float, Field(gt=0, allow_inf_nan=False)]


class Settings(BaseModel):
    """Each field's alias is its variable. docs/configuration.md describes them."""

    model_config = ConfigDict(frozen=True, validate_by_name=True, hide_input_in_errors=True)

    home: Folder = Field(alias="IRIIS_HOME")
    cache: Folder = Field(platformdirs.user_cache_path("iriis"), alias="IRIIS_CACHE")
    host: str = Field("127.0.0.1", alias="IRIIS_HOST")
    port: int = Field(8420, alias="IRIIS_PORT", ge=1, le=65535)
    keys: Annotated[tuple[Key, ...], BeforeValidator(_split)] = Field((), alias="IRIIS_KEYS")
    public_url: Annotated[HttpUrl, AfterValidator(_origin)] | None = Field(
        None, alias="IRIIS_PUBLIC_URL"
    )
    trusted_proxies: Annotated[
        tuple[Annotated[str, AfterValidator(_network)], ...], BeforeValidator(_split)
    ] = Field(_LOOPBACK, alias="IRIIS_TRUSTED_PROXIES")
    tls_cert: File | None = Field(None, alias="IRIIS_TLS_CERT")
    tls_key: File | None = Field(None, alias="IRIIS_TLS_KEY")
    # The owner may have chosen another in the app, so ask `store.owner.timezone`.
    timezone: Annotated[ZoneInfo, BeforeValidator(_zone)] = Field(
        default_factory=_machine_zone, alias="IRIIS_TIMEZONE"
    )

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

    hearing: Annotated[Choices, AfterValidator(_can_hear)] = Field(
        (ModelChoice("local"),), alias="IRIIS_HEARING"
    )
    hearing_language: Annotated[str, AfterValidator(_language)] | None = Field(
        None, alias="IRIIS_HEARING_LANGUAGE"
    )
    speaking: Annotated[Choices, AfterValidator(_can_speak)] = Field(
        (ModelChoice("local"),), alias="IRIIS_SPEAKING"
    )
    speaking_voice: Annotated[Choices, AfterValidator(_hosted_voices)] = Field(
        (), alias="IRIIS_SPEAKING_VOICE"
    )

    # Unset, these are the owner's to choose in the app; ask `store.owner.in_force`.
    learning: bool | None = Field(None, alias="IRIIS_LEARNING")
    journal: bool | None = Field(None, alias="IRIIS_JOURNAL")
    sitting_seconds: Seconds = Field(30 * 60, alias="IRIIS_SITTING_SECONDS", le=24 * 3600)
    quiet_seconds: Seconds | None = Field(None, alias="IRIIS_QUIET_SECONDS", le=3600)
    night: Annotated[time, BeforeValidator(_clock_time)] = Field(time(3, 30), alias="IRIIS_NIGHT")

    autonomy: bool | None = Field(None, alias="IRIIS_AUTONOMY")
    day_sources: Annotated[tuple[str, ...], BeforeValidator(_split)] = Field(
        (), alias="IRIIS_DAY_SOURCES"
    )
    ring_seconds: Seconds = Field(120, alias="IRIIS_RING_SECONDS", le=3600)
    ring_again_seconds: Seconds = Field(300, alias="IRIIS_RING_AGAIN_SECONDS", le=24 * 3600)
    round_pause_seconds: Seconds = Field(60, alias="IRIIS_ROUND_PAUSE_SECONDS", le=24 * 3600)
    round_limit_seconds: Seconds = Field(15 * 60, alias="IRIIS_ROUND_LIMIT_SECONDS", le=6 * 3600)

    coach_seconds: Seconds = Field(10, alias="IRIIS_COACH_SECONDS")
    voice_idle_seconds: Seconds = Field(300, alias="IRIIS_VOICE_IDLE_SECONDS")

    detector: Annotated[str, AfterValidator(_detector)] = Field(
        "deepghs/yolos/yolo11n/model.onnx", alias="IRIIS_DETECTOR"
    )
    ocr: Literal["rapidocr", "paddleocr"] = Field("rapidocr", alias="IRIIS_OCR")

    ntfy_url: Annotated[HttpUrl, AfterValidator(_ntfy_url)] | None = Field(None, alias="NTFY_URL")
    ntfy_token: Key | None = Field(None, alias="NTFY_TOKEN")

    file_seconds: Seconds = Field(600, alias="IRIIS_FILE_SECONDS", le=3000)
    file_megabytes: int = Field(1500, alias="IRIIS_FILE_MEGABYTES", ge=50, le=100_000)

    repositories: Folders = Field((), alias="IRIIS_REPOSITORIES")
    readable: Folders = Field((), alias="IRIIS_WORKSPACE_READABLE")
    workspaces: Folder | None = Field(None, alias="IRIIS_WORKSPACES")

    search_url: HttpUrl | None = Field(None, alias="IRIIS_SEARCH_URL")
    web_allow: Annotated[tuple[str, ...], BeforeValidator(_split)] = Field(
        (), alias="IRIIS_WEB_ALLOW"
    )

    telegram_token: Annotated[str, AfterValidator(_bot_token)] | None = Field(
        None, alias="TELEGRAM_BOT_TOKEN"
    )
    telegram_url: HttpUrl = Field("https://api.telegram.org", alias="TELEGRAM_API_URL")

    database_url: Annotated[str, AfterValidator(_postgres_url)] | None = Field(
        None, alias="DATABASE_URL"
    )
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
