"""A file's text as a model is shown it: whole, in the passages that matter, or part by part."""

import asyncio
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from iriis.core.errors import IriisError
from iriis.core.text import shorten
from iriis.core.tools import StoredFile
from iriis.files.passages import Passage, cut, from_best_sentence, scores
from iriis.store.readings import Reading

# With its labels, a part fits into one tool result.
PASSAGES_IN_PART = 4

# A match this far behind the best is chance.
_WEAKEST_MATCH = 0.25
_LEADING_MATCHES = 3


@dataclass(frozen=True)
class View:
    """`order` has the passages' numbers, those first that bear most on the question."""

    file: StoredFile
    reading: Reading
    passages: list[Passage]
    order: list[int]
    matches: int
    question: str

    @classmethod
    async def of(cls, file: StoredFile, reading: Reading, question: str) -> "View":
        def build() -> View:
            passages = cut(reading.text)
            found = scores(passages, question)
            least = max(found, default=0) * _WEAKEST_MATCH
            best = sorted((n for n, s in enumerate(found) if s > least), key=lambda n: -found[n])
            order = list(dict.fromkeys(_order(best, len(passages))))
            return cls(file, reading, passages, order, len(best), question)

        return await asyncio.to_thread(build)

    @property
    def parts(self) -> int:
        return -(-len(self.passages) // PASSAGES_IN_PART)

    @property
    def title(self) -> str:
        """It begins "File N", by which a tool's result is found when the file is deleted."""
        file, problem = self.file, self.reading.problem
        title = f"File {file.id}, “{file.name}” ({file.media_type})."
        if not problem:
            return title
        if self.reading.text or self.reading.picture:
            return f"{title} It was read only in part: {problem}"
        return f"{title} It could not be read: {problem}"

    def within(self, room: int, size: Callable[[str], int] = len) -> tuple[str, str]:
        """As much as fits, and a note if that is not all."""
        if len(self.reading.text) <= room * 4 and size(self.reading.text) <= room:
            return self.reading.text, ""
        kept: list[int] = []
        for number in self.order:
            cost = size(self._label(number) + self.passages[number].text)
            if cost > room:
                break
            kept.append(number)
            room -= cost
        if kept:
            text = self._joined(sorted(kept))
        else:
            best = self.order[0]
            rest = from_best_sentence(self.passages[best].text, self.question)
            first = (self._label(best) + rest).strip()
            text = shorten(first, max(2, len(first) * room // size(first)))
        which = "that bear on the question" if self.matches else "from all through it"
        return text, (
            f"This is partial: only passages {which} are shown, of {self.parts:,} parts. "
            "Do not total or count from them. For more, call `inspect_file` with a `part` "
            "or another `question`."
        )

    def part(self, part: int) -> tuple[str, str]:
        """Its text, and a note of where it stands."""
        if not 1 <= part <= max(1, self.parts):
            raise IriisError(f"File {self.file.id} has parts 1 to {max(1, self.parts):,}.")
        numbers = range(len(self.passages))[(part - 1) * PASSAGES_IN_PART :][:PASSAGES_IN_PART]
        if self.parts <= 1:
            return self.reading.text, ""
        end = " It is the last." if part == self.parts else ""
        return self._joined(list(numbers)), f"This is part {part} of {self.parts:,}.{end}"

    def _joined(self, numbers: list[int]) -> str:
        pieces, previous = [], -1
        for number in numbers:
            label = "" if number == previous + 1 else self._label(number)
            pieces.append(label + self.passages[number].text)
            previous = number
        return "".join(pieces).strip()

    def _label(self, number: int) -> str:
        passage = self.passages[number]
        above = (line for line in (passage.heading, passage.columns) if line not in passage.text)
        return "\n".join(["", f"[… part {number // PASSAGES_IN_PART + 1}]", *above, ""])


def _order(best: list[int], count: int) -> Iterator[int]:
    """Matches, what the file says of itself at the start, their neighbours, then a sample."""
    if not count:
        return
    leading = best[:_LEADING_MATCHES]
    yield from (*leading, 0)
    yield from (n + step for step in (1, -1) for n in leading if 0 <= n + step < count)
    yield from best
    yield from (min(1, count - 1), count - 1)
    stride = count
    while stride > 1:
        stride //= 2
        yield from range(stride, count, stride)
