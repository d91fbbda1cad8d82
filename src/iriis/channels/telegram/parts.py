"""Styled text, cut into messages that Telegram takes.

The text is cut first and given its tags afterwards, so no cut can leave a tag open.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape
from itertools import takewhile

import regex

# In UTF-16 code units, once the tags are gone.
LONGEST = 4096
# Telegram drops the styles and links past about this many in one message.
_MOST_TAGS = 100
_BREAKS = [regex.compile(each) for each in (r"\n\n+", r"\n", r"[.!?] +|[。！？]", r" +")]
_CHARACTER = regex.compile(r"\X")


@dataclass(frozen=True)
class Tag:
    name: str
    # A link's address, or a code block's language.
    value: str = ""

    @property
    def opening(self) -> str:
        attribute = {"a": ' href="{}"', "code": ' class="language-{}"'}.get(self.name, "")
        return f"<{self.name}{attribute.format(escape(self.value)) if self.value else ''}>"


@dataclass(frozen=True)
class Span:
    """`tags` are in order from the outermost."""

    text: str
    tags: tuple[Tag, ...] = ()


@dataclass(frozen=True)
class Part:
    """One message. `plain` is sent if there is no `html`, or if Telegram refuses that."""

    plain: str
    html: str | None = None


def length(text: str) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def split(spans: Sequence[Span]) -> list[Part]:
    parts, rest = [], list(spans)
    while rest:
        first, rest = _cut(rest, _end_of_first(rest))
        text = "".join(span.text for span in first)
        if text.strip():
            with_links = "".join(_plain(first))
            plain = with_links if length(with_links) <= LONGEST else text
            parts.append(Part(plain, "".join(_html(first))))
    return parts


def split_plain(text: str) -> list[Part]:
    return [Part(part.plain) for part in split([Span(text)])]


def _end_of_first(spans: Sequence[Span]) -> int:
    """How many code points go in the first message."""
    text, tags, before = "", 0, tuple[Tag, ...]()
    for span in spans:
        tags += len(span.tags) - _shared(before, span.tags)
        if tags > _MOST_TAGS or len(text) > LONGEST:
            break
        text, before = text + span.text, span.tags
    else:
        if length(text) <= LONGEST:
            return len(text)
    ends, used = [], 0
    # A flag or a family is several code points, and is kept whole.
    for character in _CHARACTER.finditer(text):
        used += length(character[0])
        if used > LONGEST:
            break
        ends.append(character.end())
    if not ends:  # One letter under thousands of accents.
        return LONGEST // 2
    for pattern in _BREAKS:
        breaks = {found.end() for found in pattern.finditer(text, ends[-1] // 2, ends[-1])}
        if safe := breaks.intersection(ends):
            return max(safe)
    return ends[-1]


def _cut(spans: Sequence[Span], at: int) -> tuple[list[Span], list[Span]]:
    for index, span in enumerate(spans):
        if at < len(span.text):
            first = [*spans[:index], Span(span.text[:at], span.tags)] if at else [*spans[:index]]
            return first, [Span(span.text[at:], span.tags), *spans[index + 1 :]]
        at -= len(span.text)
    return list(spans), []


def _shared(ours: Sequence[Tag], theirs: Sequence[Tag]) -> int:
    return len(list(takewhile(lambda pair: pair[0] == pair[1], zip(ours, theirs, strict=False))))


def _html(spans: Sequence[Span]) -> Iterator[str]:
    before: tuple[Tag, ...] = ()
    for span in (*spans, Span("")):
        kept = _shared(before, span.tags)
        yield from (f"</{tag.name}>" for tag in reversed(before[kept:]))
        yield from (tag.opening for tag in span.tags[kept:])
        yield escape(span.text, quote=False)
        before = span.tags


def _plain(spans: Sequence[Span]) -> Iterator[str]:
    for span, following in zip(spans, (*spans[1:], Span("")), strict=True):
        yield span.text
        for tag in span.tags:
            if tag.name == "a" and tag not in following.tags and tag.value != span.text:
                yield f" ({tag.value})"
