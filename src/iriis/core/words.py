"""Text as words and their stems."""

import re

from Stemmer import Stemmer  # type: ignore[import-not-found]

_FILLER = """
    a an the and or but if of to in on at by for with from as is are was were be been am do does did
    have has had i me my we our you your it its this that these those can could would should will
    what which who how when where why about any some there so not no just want need like help
    s t m d ll re ve please hi hello hey thanks thank ok okay yes yeah sure good great bye
"""
_STOP_WORDS = frozenset(_FILLER.split())
_WORD = re.compile(r"[^\W_]+")
# Chinese and Japanese have no spaces, so each character counts as a word.
_UNSPACED = re.compile(r"[\u3040-\u30ff\u4e00-\u9fff]")


def words(text: str) -> list[str]:
    return _WORD.findall(_UNSPACED.sub(r" \g<0> ", text.casefold()))


def telling(words: list[str]) -> list[str]:
    """Without those that say nothing of a request's subject."""
    return [word for word in words if word not in _STOP_WORDS]


def stems(words: list[str]) -> list[str]:
    # A stemmer cannot be shared between threads, and costs little to make.
    found: list[str] = Stemmer("english", 0).stemWords(words)
    return found
