"""Small text helpers that every layer needs."""

import re

from pydantic import JsonValue

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
_MARKUP = re.compile(r"[\\`*_\[\]<>|~#]|&(?=#?\w+;)|^[-+]")


def clean(text: str) -> str:
    """Replace NUL and lone surrogates, which neither Postgres nor UTF-8 can hold."""
    # Every step cleans a whole prompt, and most of that needs no pattern.
    if (text.isascii() and "\x00" not in text) or not _UNSTORABLE.search(text):
        return text
    paired = text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
    return paired.replace("\x00", "\ufffd")


def clean_json(value: JsonValue) -> JsonValue:
    """`clean` applied to every key and string in a JSON value."""
    match value:
        case str():
            return clean(value)
        case list():
            return [clean_json(item) for item in value]
        case dict():
            return {clean(key): clean_json(item) for key, item in value.items()}
    return value


def shorten(text: str, limit: int) -> str:
    """At most `limit` characters, ending in an ellipsis if any were cut."""
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"


def as_markdown(text: str) -> str:
    """One line of Markdown that shows `text` as it is."""
    escaped = _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))
    return re.sub(r"^(\d+)([.)])(?= |$)", r"\1\\\2", escaped)


def with_carets(expression: str) -> str:
    """x⁻² as x^(-2)."""
    return re.sub("[⁰¹²³⁴⁵⁶⁷⁸⁹⁻]+", lambda run: f"^({run[0].translate(_SUPERSCRIPTS)})", expression)


def estimate_tokens(text: str) -> int:
    """A slightly high guess that needs no tokenizer. Bytes keep it honest for non-Latin text."""
    return len(text.encode("utf-8", "replace")) * 2 // 7 + 1
