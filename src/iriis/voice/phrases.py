"""Cuts text into phrases to synthesise: a short one first, so that its sound starts soon."""

import re
from collections.abc import Iterator

# In letters. A phrase is made while the one before it plays, which takes many times as long.
_FIRST, _GROWTH, _LONGEST = 48, 3, 200
_SHORTEST = 8
_DIGIT = 6  # What a digit costs once it is spelled out.
# Where a speaker would pause, best first.
_BREAKS = [
    re.compile(pattern)
    for pattern in (
        r"(?<=[^\W\d]{4}[.!?]) |(?<=[。！？])",
        r"(?<=[,;:—–]) |(?<=[，；、])",
        r" (?=(?:and|but|or|so|because|that|which|who|when|while|if|before|after|until)\b)",
        r" (?=(?:at|in|on|to|for|from|with|about|by|is|are|was|has|will)\b)",
        r" ",
    )
]


def phrases(text: str) -> Iterator[str]:
    text, room = " ".join(text.split()), _FIRST
    while text:
        end = _end(text, _fitting(text, room))
        yield text[:end]
        text, room = text[end:].lstrip(), min(room * _GROWTH, _LONGEST)


def _fitting(text: str, room: int) -> int:
    for count, char in enumerate(text):
        if (room := room - (_DIGIT if char.isdigit() else 1)) < 0:
            return count
    return len(text)


def _end(text: str, limit: int) -> int:
    if len(text) <= limit + _SHORTEST:
        return len(text)
    for pattern in _BREAKS:
        places = [found.start() for found in pattern.finditer(text, _SHORTEST, limit + _SHORTEST)]
        if places := [place for place in places if place <= limit]:
            return places[-1]
    # A word is kept whole unless it is longer than any phrase.
    space = text.find(" ", limit, _LONGEST)
    return space if space > 0 else min(len(text), _LONGEST)
