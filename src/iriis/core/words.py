"""Text as words and their stems."""

import re

from Stemmer import Stemmer  # type: ignore[import-not-found]

_WORD = re.compile(r"[^\W_]+")
# Chinese and Japanese have no spaces, so each character counts as a word.
_UNSPACED = re.compile(r"[\u3040-\u30ff\u4e00-\u9fff]")


def words(text: str) -> list[str]:
    return _WORD.findall(_UNSPACED.sub(r" \g<0> ", text.casefold()))


def stems(words: list[str]) -> list[str]:
    # A stemmer cannot be shared between threads, and costs little to make.
    found: list[str] = Stemmer("english", 0).stemWords(words)
    return found
