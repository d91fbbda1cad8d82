"""How the providers differ, as data, and where each one is reached."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from urllib.parse import urlsplit

from iriis.core.messages import JsonObject
from iriis.core.settings import Provider, Settings
from iriis.models.schemas import GEMINI, PLAIN, WITH_UNIONS, Dialect

_BACKUPS = 3
_NOT_FOR_CHAT = re.compile(
    r"embed|rerank|guard|moderation|whisper|tts|audio|transcribe|realtime|image|dall-e", re.I
)


@dataclass(frozen=True)
class Quirks:
    # Used when the owner names no model.
    defaults: tuple[str, ...] = ()
    # Which of the listed models are fit to be backups.
    backups: str = ""
    newest_first: bool = False
    dialect: Dialect = PLAIN
    # Far below most context windows, because every token costs quota and time.
    prompt_tokens: int = 24_000
    output_tokens: int = 4096
    output_field: str = "max_tokens"
    # Further request fields, for the models whose names match.
    options: tuple[tuple[str, JsonObject], ...] = ()

    def options_for(self, name: str) -> JsonObject:
        return next((fields for pattern, fields in self.options if re.search(pattern, name)), {})

    def choose(self, listed: Sequence[str]) -> tuple[str, ...]:
        """The defaults that are still offered, then a few backups."""
        fit = [n for n in listed if re.search(self.backups, n) and not _NOT_FOR_CHAT.search(n)]
        if self.newest_first:
            fit.sort(key=_version, reverse=True)
        defaults = [name for name in self.defaults if name in listed]
        backups = [name for name in fit if name not in defaults][:_BACKUPS]
        return (*defaults, *backups) or self.defaults


def _version(name: str) -> tuple[int, ...]:
    found = re.search(r"\d+(\.\d+)*", name)
    return tuple(map(int, found[0].split("."))) if found else ()


_QUIRKS: dict[Provider, Quirks] = {
    "gemini": Quirks(
        defaults=("gemini-3.5-flash-lite", "gemini-3.8-flash"),
        # The fast model of Gemini 4 is not called Flash, and 2.x names only reroute to 3.5.
        backups=r"^gemini-(?![12]\.)([\d.]+-)?(flash(-lite)?|hydrogen)(-latest|-preview)?$",
        newest_first=True,
        dialect=GEMINI,
        output_tokens=8192,  # Thinking counts as output.
        # Flash-Lite does not think unless asked, and the newer models refuse MINIMAL.
        options=((r"^gemini-(?![12]\.|.*flash-lite)", {"thinking_level": "LOW"}),),
    ),
    "groq": Quirks(
        defaults=("openai/gpt-oss-120b", "openai/gpt-oss-20b"),
        backups=r"gpt-oss|llama|qwen|kimi",
        output_tokens=2048,  # Charged against the minute's allowance, used or not.
        output_field="max_completion_tokens",
        options=(("gpt-oss", {"reasoning_effort": "low"}),),
    ),
    # Only free models are picked unasked, since the prices of the rest vary a hundredfold.
    "openrouter": Quirks(defaults=("openrouter/free",), backups=r":free$"),
    "openai": Quirks(
        defaults=("gpt-5.4-mini",),
        backups=r"^gpt-[\d.]+o?-(mini|nano|luna)$",
        newest_first=True,
        dialect=WITH_UNIONS,
        output_field="max_completion_tokens",
    ),
    "local": Quirks(output_tokens=1024),
}
_OPENAI_URL = "https://api.openai.com/v1"
_GEMINI_URL = "https://generativelanguage.googleapis.com"


@dataclass(frozen=True)
class Endpoint:
    provider: Provider
    url: str
    key: str | None = field(repr=False)
    quirks: Quirks

    @cached_property
    def source(self) -> str:
        """Names this address and key in stored health, and reveals neither."""
        if self.provider == "local":
            return "local"  # Its port changes with each start.
        return hashlib.sha256(f"{self.url} {self.key}".encode()).hexdigest()[:16]

    @property
    def host(self) -> str:
        return urlsplit(self.url).netloc.rpartition("@")[2]

    @property
    def key_variable(self) -> str:
        return f"{self.provider.upper()}_API_KEY"

    @property
    def url_variable(self) -> str:
        unusual = {"gemini": "GOOGLE_GEMINI_BASE_URL", "local": "OLLAMA_URL"}
        return unusual.get(self.provider, f"{self.provider.upper()}_BASE_URL")

    def redact(self, text: str) -> str:
        for secret in (self.key, urlsplit(self.url).password):
            # Servers that need no key are often given a placeholder such as "x".
            if secret and len(secret) > 3:
                text = text.replace(secret, "[key]")
        return text


def hosted_endpoint(provider: Provider, settings: Settings) -> Endpoint:
    url, key = {
        "gemini": (settings.gemini_url or _GEMINI_URL, settings.gemini_key),
        "groq": (settings.groq_url, settings.groq_key),
        "openrouter": (settings.openrouter_url, settings.openrouter_key),
        "openai": (settings.openai_url or _OPENAI_URL, settings.openai_key),
    }[provider]
    # Another server at OPENAI_BASE_URL shares OpenAI's wire format and nothing else.
    unknown = provider == "openai" and url != _OPENAI_URL
    return Endpoint(provider, url, key, Quirks() if unknown else _QUIRKS[provider])


def custom_url(settings: Settings) -> str | None:
    """The address of an OpenAI-compatible server, without the parts that may be secret."""
    endpoint = hosted_endpoint("openai", settings)
    parts = urlsplit(endpoint.url)
    return None if endpoint.url == _OPENAI_URL else f"{parts.scheme}://{endpoint.host}{parts.path}"


def lineup(settings: Settings) -> str:
    """A digest of all that chooses the models, by which a change is noticed."""
    sources = [
        settings.ollama_url
        if choice.provider == "local"
        else hosted_endpoint(choice.provider, settings).source
        for choice in settings.model_choices
    ]
    facts = repr((settings.model_choices, sources, settings.first_token_seconds))
    return hashlib.sha256(facts.encode()).hexdigest()[:16]


def local_endpoint(url: str) -> Endpoint:
    return Endpoint("local", url, None, _QUIRKS["local"])
