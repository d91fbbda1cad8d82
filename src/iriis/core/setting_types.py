"""The kinds of value that a setting holds. Each check says how to write a wrong one."""

import ipaddress
import os
import re
from dataclasses import dataclass
from datetime import time
from pathlib import Path
from typing import Annotated, Literal, cast, get_args
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import AfterValidator, BeforeValidator, Field

HostedProvider = Literal["gemini", "groq", "openrouter", "openai"]
Provider = Literal[HostedProvider, "local"]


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
Keys = Annotated[tuple[Key, ...], BeforeValidator(_split)]
Names = Annotated[tuple[str, ...], BeforeValidator(_split)]
Origin = Annotated[HttpUrl, AfterValidator(_origin)]
Networks = Annotated[tuple[Annotated[str, AfterValidator(_network)], ...], BeforeValidator(_split)]
Zone = Annotated[ZoneInfo, BeforeValidator(_zone)]
ClockTime = Annotated[time, BeforeValidator(_clock_time)]
HearingChoices = Annotated[Choices, AfterValidator(_can_hear)]
SpeakingChoices = Annotated[Choices, AfterValidator(_can_speak)]
HostedVoices = Annotated[Choices, AfterValidator(_hosted_voices)]
Language = Annotated[str, AfterValidator(_language)]
DetectorSource = Annotated[str, AfterValidator(_detector)]
NtfyUrl = Annotated[HttpUrl, AfterValidator(_ntfy_url)]
BotToken = Annotated[str, AfterValidator(_bot_token)]
PostgresUrl = Annotated[str, AfterValidator(_postgres_url)]
