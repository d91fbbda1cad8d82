"""Text in any script: what can be shown, which way it runs, and about how wide it is."""

import unicodedata
from functools import cache

import regex

from iriis.core.text import clean

_UNPRINTABLE = regex.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ufffe\uffff]")
_ADDRESS = regex.compile(r"https?://\S+")
_WIDE = r"[\p{Han}\p{Hiragana}\p{Katakana}]"
_UNSPACED = r"[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
# What stays on one line if it can, with the spaces after it.
_WORD = regex.compile(
    rf"{_WIDE}[、。，！？）」ー]*\s*|(?:(?={_UNSPACED})\X){{1,6}}\s*|(?:(?!{_WIDE})\S)+\s*|\s+"
)
_EMS = {
    **dict.fromkeys(" .,:;'!|iIjlft/\\[]", 0.29),
    **dict.fromkeys('r-()"*{}', 0.37),
    **dict.fromkeys("mwM%&", 0.86),
    **dict.fromkeys("W@—…жшщюыфм", 1.0),
}


def printable(text: str) -> str:
    """Control characters, which XML cannot hold and no font draws, are spelled out."""
    text = regex.sub(r"\r\n?|[\u2028\u2029]", "\n", text)
    return clean(_UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text))


def runs_leftward(text: str, otherwise: bool = False) -> bool:
    """Most letters decide, as an Arabic sentence may well open with a Latin name."""
    kinds = [unicodedata.bidirectional(each) for each in _ADDRESS.sub("", text)]
    strong = [kind != "L" for kind in kinds if kind in ("L", "R", "AL")]
    if not strong:
        return otherwise
    return sum(strong) / len(strong) > (0.25 if strong[0] else 0.5)


def words(text: str) -> list[str]:
    return _WORD.findall(text)


def width(text: str) -> float:
    """In ems, a little on the wide side of Arial."""
    return sum(map(_width, text))


@cache
def _width(character: str) -> float:
    if unicodedata.category(character) in ("Mn", "Me", "Cf"):
        return 0
    if character >= "\u2600" and unicodedata.category(character) == "So":
        return 1.3
    if unicodedata.east_asian_width(character) in "WF":
        return 1.02
    if "\u0900" <= character < "\u0e00":  # The scripts of India.
        return 0.8
    return _EMS.get(character, 0.76 if character.isupper() else 0.57)


def wrap(text: str, ems: float) -> list[str]:
    """Lines which, joined, are the text again. A word is cut only if it is longer than a line."""
    lines = []
    for paragraph in text.splitlines(keepends=True) or [""]:
        line, used = "", 0.0
        for word in words(paragraph):
            for part in [word] if width(word.rstrip()) <= ems else regex.findall(r"\X", word):
                if line and used + width(part.rstrip()) > ems:
                    lines.append(line)
                    line, used = "", 0
                line, used = line + part, used + width(part)
        lines.append(line)
    return lines


def folded(text: str, ems: float) -> str:
    return "\n".join(line.strip() for line in wrap(text, ems))
