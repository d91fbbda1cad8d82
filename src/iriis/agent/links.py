"""Which addresses a turn was given. One that the model made up could carry the owner's data off."""

import re
from collections.abc import Iterator, Sequence
from urllib.parse import unquote

from pydantic import JsonValue

from iriis.core.actions import Action

_WRITTEN = re.compile(r"""(?:https?://|(?<![\w@.:/-])(?=[\w-]+[.:]\w))[^\s<>"`\\\]]+""", re.I)
_SCHEME = re.compile(r"\s*(?:[a-z][a-z0-9+.-]*:)?//", re.I)
_INSIDE = re.compile(r"""https?://[^\s<>"`]*[^\s<>"`.,;:!?)']""", re.I)
_BARE = re.compile(r"[\w-]+(?:\.[\w-]+)*\.[a-z]{2,}(?::\d+)?[/?]\S*", re.I)
_LINK_FIELDS = re.compile(r"(?i:url|uri|link|href|host|domain|endpoint|site)s?$")


def strange_link(action: Action, owner: Sequence[str], earlier: Sequence[Action]) -> str | None:
    """An address in the call that neither the owner's texts nor an earlier result holds."""
    wanted = list(_links(action.arguments))
    if action.outside and not action.writes:  # Some readers take their address in a sentence.
        for text in set(_strings(action.arguments)).difference(wanted):
            wanted += [text] if _BARE.fullmatch(text) else _INSIDE.findall(text)
    if not wanted:
        return None
    given = _given(owner, earlier)
    return next((link for link in wanted if _plain(link) not in given), None)


def was_given(link: str, owner: Sequence[str], calls: Sequence[Action]) -> bool:
    return _plain(link) in _given(owner, calls)


def given_among(text: str, owner: Sequence[str], earlier: Sequence[Action]) -> list[str]:
    given = _given(owner, earlier)
    return [link for link in _spellings_in(text) if _plain(link) in given]


def host_of(link: str) -> str:
    """What any text that gives this link must hold, in some case or other."""
    return re.split("[/?]", _plain(link))[0]


def _given(owner: Sequence[str], earlier: Sequence[Action]) -> set[str]:
    given = {form for text in owner for form in _forms_in(text)}
    invented: set[str] = set()
    for each in earlier:
        # A tool that echoes its arguments must not launder the model's own address.
        invented |= set(_forms_in(" ".join(_strings(each.arguments)))) - given
        if each.status == "succeeded":
            given |= set(_forms_in(each.result)) - invented
    return given


def _links(value: JsonValue, name: str = "") -> Iterator[str]:
    match value:
        case str() if value.strip() and (_SCHEME.match(value) or _LINK_FIELDS.search(name)):
            yield value
        case list():
            for item in value:
                yield from _links(item, name)
        case dict():
            for key, item in value.items():
                yield from _links(item, key)


def _strings(value: JsonValue) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)


def _forms_in(text: str) -> Iterator[str]:
    return map(_plain, _spellings_in(text))


def _spellings_in(text: str) -> Iterator[str]:
    """Each address with and without the punctuation after it, which may or may not be its own."""
    for link in _WRITTEN.findall(text):
        yield link
        for _ in range(4):
            if link[-1:] in tuple(".,;:!?)'*”’"):
                link = link[:-1]
                yield link


def _plain(link: str) -> str:
    scheme = _SCHEME.match(link)
    rest = link[scheme.end() if scheme else 0 :].strip().partition("#")[0]
    host, slash, path = rest.partition("/")
    return host.lower().removeprefix("www.") + unquote(slash + path).rstrip("/")
