"""Why a request failed, how long its model should rest, and what the owner can do."""

import math
import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from enum import StrEnum

from iriis.core.text import clean, shorten
from iriis.models.providers import Endpoint


class Kind(StrEnum):
    TIMEOUT = "timeout"
    SERVER = "server"
    CONNECTION = "connection"
    BROKEN = "broken"
    RATE = "rate"  # A 429 that says how long to wait,
    BUSY = "busy"  # and one that does not.
    QUOTA = "quota"
    KEY = "key"
    CREDIT = "credit"
    FORBIDDEN = "forbidden"
    ADDRESS = "address"
    MISSING = "missing"
    # The rest concern one request, and say nothing of the model's health.
    TOKENS = "tokens"
    IMAGES = "images"
    REFUSED = "refused"
    BLOCKED = "blocked"
    GARBLED = "garbled"
    YIELDED = "yielded"


# Only the owner can mend these.
LASTING = (Kind.KEY, Kind.CREDIT, Kind.FORBIDDEN, Kind.MISSING)

_REST_SECONDS = {
    Kind.TIMEOUT: 120,
    Kind.SERVER: 15,
    Kind.CONNECTION: 15,
    Kind.BROKEN: 15,
    Kind.RATE: 30,
    Kind.BUSY: 30,
    Kind.QUOTA: 3600,
    Kind.KEY: 600,
    Kind.CREDIT: 600,
    Kind.FORBIDDEN: 600,
    Kind.ADDRESS: 60,
    Kind.MISSING: 0,  # It is retired instead.
}
_LONGEST_REST_SECONDS = 25 * 3600

_LATER = "Try again soon, or add another provider as a backup."
_WORDS = {
    Kind.TIMEOUT: ("It took too long", "Try again, or raise IRIIS_FIRST_TOKEN_SECONDS."),
    Kind.SERVER: ("The provider is overloaded or down", _LATER),
    Kind.CONNECTION: ("{host} cannot be reached", "Check the network, and {url} if you set it."),
    Kind.BROKEN: ("The reply broke off", _LATER),
    Kind.RATE: ("It hit a rate limit", _LATER),
    Kind.BUSY: ("It hit a rate limit", _LATER),
    Kind.QUOTA: ("Its quota is used up", "Wait for the reset, upgrade, or add another provider."),
    Kind.KEY: ("The key was refused", "Check {key}, or replace it in Settings."),
    Kind.CREDIT: ("The account is out of credit", "Add credit, or choose a free model."),
    Kind.FORBIDDEN: ("Access was denied", "Check that {key} may use this model from here."),
    Kind.ADDRESS: ("There is no model API at that address on {host}", "Check {url}."),
    Kind.MISSING: ("The provider has no such model", "Name another in IRIIS_MODELS."),
    Kind.TOKENS: ("The request is too large for it", "Send less, or use a larger model."),
    Kind.IMAGES: ("It cannot take these images", "Send fewer, or add a model with vision."),
    Kind.REFUSED: ("It refused the request", "If this goes on, name another in IRIIS_MODELS."),
    Kind.BLOCKED: ("The provider's content filter stopped it", "Try other words."),
    Kind.GARBLED: ("It wrote a tool call that cannot be read", "Ask again, perhaps more simply."),
    Kind.YIELDED: ("It was needed for a conversation", "Try again later."),
}


class Failure(Exception):
    """`wait` is the provider's hint in seconds; `limit` is the token or image limit it states."""

    def __init__(
        self, kind: Kind, detail: str = "", *, wait: float | None = None, limit: int | None = None
    ) -> None:
        super().__init__(kind)  # The detail may quote a key, so it stays out of tracebacks.
        self.kind = kind
        self.detail = detail
        self.wait = wait
        self.limit = limit

    @property
    def rest_seconds(self) -> float | None:
        """None when the model is not to blame."""
        if self.kind not in _REST_SECONDS:
            return None
        rest = _REST_SECONDS[self.kind] if self.wait is None else self.wait
        return min(rest, _LONGEST_REST_SECONDS)

    def explain(self, endpoint: Endpoint) -> str:
        names = {"host": endpoint.host, "key": endpoint.key_variable, "url": endpoint.url_variable}
        cause, remedy = (words.format(**names) for words in _WORDS[self.kind])
        detail = shorten(" ".join(endpoint.redact(clean(self.detail)).split()), 240).rstrip(".")
        return f"{cause} ({detail}). {remedy}" if detail else f"{cause}. {remedy}"


def _any(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.I)


_BAD_KEY = _any(r"api.key.(not.valid|invalid|expired)", r"(invalid|incorrect).api.key")
_NO_CREDIT = _any("insufficient_quota", "credit balance", "insufficient (credit|balance)")
_DAILY = _any(r"per.?day", r"\blimit: 0\b")
_FILTERED = _any("content.?(filter|policy)", "flagged", "moderation")
_NO_MODEL = _any("model_not_found", "decommissioned", "not a valid model")
_NO_VISION = _any(
    r"(not|n't|no endpoints found that) support\w* (image|vision|multimodal)",
    r"(image|vision)[\w ]* (not|only) supported",
    r"not a multimodal",
    r"content must be a string",
)
_MANY_IMAGES = _any(r"too many images", r"(at most|up to|maximum of|more than) \d+ image")
_OVERFLOW = _any(
    r"context.(length|size|window)",
    r"request too large",
    r"(prompt|input) is too long",
    r"input token count",
    r"reduce the length",
)
_TOKEN_LIMIT = _any(
    r"\blimit:? (\d+)",
    r"context (?:length|size|window)(?: is| of)?(?: only)? \(?(\d+)",
    r"tokens allowed \((\d+)",
    r"n_ctx\W+(\d+)",
    r"> (\d+) maximum",
)
_IMAGE_LIMIT = _any(r"(?:at most|up to|maximum of|more than) (\d+) image")
_UNIT_SECONDS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600}


def classify(
    status: int | None, message: str, *, extra: str = "", wait: float | None = None
) -> Failure:
    """The failure behind an error response. `extra` is searched too, but never shown."""
    text = f"{message} {extra}"
    if message.lstrip().startswith("<"):
        message = ""  # A proxy's error page.
    detail = ": ".join(str(part) for part in (status, message) if part)
    wait = _wait_in(text) if wait is None else wait
    if status == 401 or _BAD_KEY.search(text):
        return Failure(Kind.KEY, str(status or ""))  # Providers quote parts of the key.
    if status == 402 or _NO_CREDIT.search(text):
        return Failure(Kind.CREDIT, detail)
    if status == 429 and "request too large" not in text.lower():
        if _DAILY.search(text):
            return Failure(Kind.QUOTA, detail, wait=wait)
        return Failure(Kind.BUSY if wait is None else Kind.RATE, detail, wait=wait)
    if _NO_VISION.search(text):
        return Failure(Kind.IMAGES, detail, limit=0)
    if _MANY_IMAGES.search(text):
        return Failure(Kind.IMAGES, detail, limit=_number(_IMAGE_LIMIT, text))
    if status == 413 or _OVERFLOW.search(text):
        return Failure(Kind.TOKENS, detail, limit=_number(_TOKEN_LIMIT, text))
    if status is None or status >= 500 or status in (408, 409, 498):
        return Failure(Kind.SERVER, detail, wait=wait)
    # A 404 that is not about a model comes from a wrong base URL, and retires nothing.
    if _NO_MODEL.search(text) or (status == 404 and _names_a_model(message)):
        return Failure(Kind.MISSING, detail)
    if status in (404, 405) or status < 400:
        return Failure(Kind.ADDRESS, detail)
    if _FILTERED.search(text):
        return Failure(Kind.BLOCKED, detail)
    return Failure(Kind.FORBIDDEN if status == 403 else Kind.REFUSED, detail)


def _names_a_model(message: str) -> bool:
    return bool(re.search(r"(?<!/)\bmodel|no endpoints", message, re.I))


def _number(pattern: re.Pattern[str], text: str) -> int | None:
    found = pattern.search(re.sub(r"(?<=\d),(?=\d{3}\b)", "", text))
    return int(next(filter(None, found.groups()))) if found else None


def _wait_in(text: str) -> float | None:
    found = re.search(r"(?:try again|retry) in ((?:\d+(?:\.\d+)? ?(?:ms|[smh]))+)", text, re.I)
    if not found:
        return None
    parts = re.findall(r"([\d.]+) ?(ms|[smh])", found[1].lower())
    return sum(float(number) * _UNIT_SECONDS[unit] for number, unit in parts)


def wait_in_headers(headers: Mapping[str, str]) -> float | None:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            if math.isfinite(seconds := float(headers[name]) * unit):
                return max(seconds, 0)
    with suppress(KeyError, ValueError, TypeError):
        until = parsedate_to_datetime(headers["retry-after"])
        return max((until - datetime.now(UTC)).total_seconds(), 0)
    return None
