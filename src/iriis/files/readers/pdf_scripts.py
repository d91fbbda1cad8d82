"""Turns glyphs as they stand on a page into text as it is typed, and tells text from garbage."""

import re
import unicodedata

import regex

from iriis.vision.rows import RIGHT_TO_LEFT

_BACKWARDS = RIGHT_TO_LEFT.pattern
_FORWARDS = rf"[\p{{L}}--{_BACKWARDS}]"
_NUMBER = r"[$€£₪]?\d+(?:[.,:/٫٬-]\d+)*%?"
_FORWARD_RUN = rf"{_FORWARDS}(?:(?:(?!{_BACKWARDS}).)*(?:{_FORWARDS}|\d))?|{_NUMBER}"
_UNIT = regex.compile(rf"{_FORWARD_RUN}|\X", regex.V1)
_BACKWARD_RUN = regex.compile(rf"{_BACKWARDS}(?:(?:(?!{_FORWARDS}).)*{_BACKWARDS})?", regex.V1)
_BRACKET = re.compile(r"(?<!\S)([)\]])(?=\S)|(?<=\S)([(\[])(?!\w)")
_MIRRORED = dict(zip("()[]", ")(][", strict=True))
_LAM_ALEF = re.compile("[اأإآ]ل")
# Ligatures, shaped Arabic letters, and radicals that fonts name in place of their ideographs.
_SHAPED = re.compile(r"[\ufb00-\ufdff\ufe70-\ufefc\u2e80-\u2fdf]+")
_HALVES = re.compile(r"[\ud800-\udfff]{2}")  # PDFium may give a surrogate pair backwards.
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ufeff\ufffe\uffff]")
_LOOSE_ACCENT = re.compile("([¨´ˆ˜ˇ])([a-zA-Zı])")
_ACCENTS = dict(zip("¨´ˆ˜ˇ", "\u0308\u0301\u0302\u0303\u030c", strict=True))
_LATIN = re.compile(r"[!-\u024f]+")
_FIGURE = re.compile(r"[\d.,:/%$£+()*_=-]+")
_ODD = re.compile(
    r"[b-df-hj-np-tv-xz]{6}|[B-DF-HJ-NP-TV-XZ]{5}|[À-ÿ]{4}|[a-z][A-Z].*[a-z][A-Z]"
    r"|[^\W\d][!#$%&*+;<=>?@^`{|}~\xa1-\xbf]+\w|[!#$%&*+;<=>?@^`{|}~\xa1-\xbf]{2}"
)


def is_backwards(text: str) -> bool:
    return not text.isascii() and bool(RIGHT_TO_LEFT.search(text))


def logical(runs: list[tuple[str, bool]]) -> str:
    """`runs` stand from left to right, each with whether a space comes before it."""
    text = "".join(" " * after_space + text for text, after_space in runs).strip()
    if not is_backwards(text):
        return plain(text).strip()
    text = "".join(" " * after_space + _visual(text) for text, after_space in runs).strip()
    if 2 * len(RIGHT_TO_LEFT.findall(text)) >= sum(map(str.isalpha, text)):
        text = _reverse(text)
    else:
        text = _BACKWARD_RUN.sub(lambda run: _reverse(run[0]), text)
    # Some writers mirror brackets and some do not. The spaces around them tell which is which.
    text = _BRACKET.sub(lambda bracket: _MIRRORED[bracket[0]], text)
    return plain(text).strip()


def _visual(glyph: str) -> str:
    """The letters of a ligature from left to right. PDFium gives them so, but for shaped forms."""
    return glyph[::-1] if _LAM_ALEF.fullmatch(glyph[::-1]) else glyph


def _reverse(text: str) -> str:
    return "".join(reversed(_UNIT.findall(text)))


def plain(text: str) -> str:
    if not text.isascii():
        text = _HALVES.sub(lambda pair: "".join(sorted(pair[0])), text)
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        text = _SHAPED.sub(lambda shaped: unicodedata.normalize("NFKC", shaped[0]), text)
        text = _LOOSE_ACCENT.sub(_accented, text)
        text = unicodedata.normalize("NFC", text)
    return _UNPRINTABLE.sub("", text)


def _accented(match: re.Match[str]) -> str:
    """TeX draws an accent, then its letter. People type ´ for an apostrophe, as in `it´s`."""
    if match[1] == "´" and match[2] not in "aeiıouAEIOU":
        return match[0]
    return match[2].replace("ı", "i") + _ACCENTS[match[1]]


def looks_garbled(text: str) -> bool:
    """Only a suspicion: code and keys look so too."""
    if len(re.findall(r"[\ue000-\uf8ff\ufffd]", text)) > 0.3 * len("".join(text.split())):
        return True
    words = [word for word in text.split() if len(word) > 3 and not _FIGURE.fullmatch(word)]
    odd = [word for word in words if _LATIN.fullmatch(word) and _ODD.search(word)]
    return len(odd) >= 3 and sum(map(len, odd)) > 0.4 * sum(map(len, words))
