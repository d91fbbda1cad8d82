"""Follows the text that has been shown, to tell whether what comes next is being quoted."""

import re

from iriis.core.fences import fence_after

_QUOTES = dict(zip("\"'“‘„«「", "\"'”’“»」", strict=True))
_APOSTROPHES = ("'", "’")


class Quoting:
    def __init__(self) -> None:
        # The mark that would close the open code span or quotation, and how much that holds.
        self.closer = ""
        self.span_length = 0
        self._fence = ""
        self._line: list[str] = []
        self._first_sign = ""
        self._last_sign = ""
        self._previous = "\n"

    @property
    def in_block(self) -> bool:
        """Inside fenced code or a block quote."""
        return bool(self._fence) or self._first_sign == ">"

    @property
    def at_margin(self) -> bool:
        return not self._line

    @property
    def after_space(self) -> bool:
        return self._previous.isspace()

    @property
    def in_sentence(self) -> bool:
        """Whether this line has begun a sentence, and not ended it."""
        return self._last_sign.isalnum() or self._last_sign in (",", "(", "*", "/")

    @property
    def word_before(self) -> str:
        words = "".join(self._line[-20:]).split()
        return words[-1] if words and self.after_space else ""

    def add(self, sign: str) -> None:
        """`sign` is one character, or a whole run of backticks."""
        if sign == "\n":
            self._end_line()
        else:
            self._line.append(sign)
            if not sign.isspace():
                self._first_sign, self._last_sign = self._first_sign or sign, sign
        if not self.in_block:
            self._track_span(sign)
        self._previous = sign

    def is_closed_in(self, rest: str) -> bool:
        """Whether the open span closes in `rest`, the remainder of its paragraph."""
        if self.closer == '"':
            # JSON brings its own, in pairs.
            return len(re.findall(r'(?<!\\)"', rest)) % 2 == 1
        if self.closer in _APOSTROPHES:
            return bool(re.search(rf"{self.closer}(?!\w)", rest))
        return self.closer in rest

    def _end_line(self) -> None:
        self._fence = fence_after("".join(self._line), self._fence)
        if self._fence or not self._first_sign or self._first_sign.startswith("```"):
            self.closer = ""
        self._line.clear()
        self._first_sign = self._last_sign = ""

    def _track_span(self, sign: str) -> None:
        self.span_length += 1
        if self.closer in _APOSTROPHES:
            # Only the next character tells a closing quote from the mark in "it's".
            if self._previous == self.closer and self.span_length > 1 and not sign.isalnum():
                self.closer = ""
            elif sign.startswith("`") or (self.span_length == 1 and sign.isdigit()):
                self.closer = ""  # It was the mark in "'em" or "'90s".
        elif self.closer:
            if sign == self.closer and (sign != '"' or self._previous != "\\"):
                self.closer = ""
            return
        if self.closer:
            return
        if sign.startswith("`"):
            self.closer, self.span_length = sign, 0
        elif sign in _QUOTES and not self._is_part_of_word(sign):
            self.closer, self.span_length = _QUOTES[sign], 0

    def _is_part_of_word(self, sign: str) -> bool:
        if sign == "'":
            return not (self.after_space or self._previous in "([*")
        return sign == '"' and self._previous.isdigit()  # Inches.
