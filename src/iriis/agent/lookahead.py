"""Lets a parser read streamed text as if all of it had arrived.

The parser is a generator. When it asks for a character that is not here yet, it is suspended until
more is fed. So it cannot tell how the stream was cut, and it never has to start over.
"""

from collections.abc import Generator
from typing import TypeAlias, TypeVar

from regex import Match, Pattern

T = TypeVar("T")

# A result that may have to wait for more text. Take it with `yield from`.
Waiting: TypeAlias = Generator[None, None, T]

_LONGEST_MATCH = 200


class Lookahead:
    def __init__(self) -> None:
        self.position = 0
        self._characters: list[str] = []
        self._closed = False

    def extend(self, text: str) -> None:
        self._characters.extend(text)

    def close(self) -> None:
        self._closed = True

    def between(self, start: int, end: int) -> str:
        return "".join(self._characters[max(start, 0) : end])

    def since(self, start: int) -> str:
        return self.between(start, self.position)

    def peek(self, offset: int = 0) -> Waiting[str]:
        """The character `offset` places ahead, or "" beyond the end of the stream."""
        index = self.position + offset
        while index >= len(self._characters):
            if self._closed:
                return ""
            yield
        return self._characters[index]

    def see(self, pattern: Pattern[str], offset: int = 0) -> Waiting[Match[str] | None]:
        """The shortest match ahead. Waits only for as long as one is still possible."""
        window = ""
        while len(window) < _LONGEST_MATCH and (char := (yield from self.peek(offset))):
            window += char
            offset += 1
            match = pattern.match(window, partial=True)
            if not match or not match.partial:
                return match
        return None

    def take(self, pattern: Pattern[str]) -> Waiting[Match[str] | None]:
        """Like `see`, and moves past the match."""
        if match := (yield from self.see(pattern)):
            self.position += match.end()
        return match

    def take_while(self, pattern: Pattern[str]) -> Waiting[str]:
        """Moves past the characters that each match `pattern`."""
        start = self.position
        while pattern.match((yield from self.peek())):
            self.position += 1
        return self.since(start)

    def ends_within(self, pattern: Pattern[str]) -> Waiting[bool]:
        """Whether the stream stops before `pattern` can either match or fail."""
        window = ""
        while char := (yield from self.peek(len(window))):
            window += char
            match = pattern.match(window, partial=True)
            if not match or not match.partial or len(window) == _LONGEST_MATCH:
                return False
        return True
