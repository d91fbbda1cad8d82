"""From a model's raw stream to the sentences that the owner is given."""

from collections.abc import Sequence
from functools import reduce

from iriis.agent.fences import fence_after
from iriis.agent.guard import CallGuard
from iriis.agent.sentences import SentenceChunker
from iriis.core.messages import ToolCall, ToolSpec
from iriis.core.turns import Sentence


class Speech:
    """One step's speech, across however many attempts it takes to finish it.

    A sentence that is out cannot be taken back, so a later attempt adds to what was said and
    leaves out what it would repeat.
    """

    def __init__(self, step: int, so_far: Sequence[Sentence], tools: Sequence[ToolSpec]) -> None:
        self._tools = tools
        self._last = so_far[-1].text if so_far else ""
        self._sentences = [each.text for each in so_far if each.step == step]
        self.restart()

    @property
    def said(self) -> str:
        return "".join(self._sentences).strip()

    @property
    def written_calls(self) -> list[ToolCall]:
        """The tool calls that this attempt wrote as text."""
        return self._guard.calls

    def restart(self) -> None:
        """Begin an attempt. Whatever the last one left unfinished is dropped."""
        self._guard = CallGuard(self._tools)
        self._chunker = SentenceChunker()
        self._repeats = [_gist(sentence) for sentence in self._sentences]
        self._retold = _gist(self.said)
        self._has_news = False
        # Whether this attempt has given any words, new or not.
        self.spoke = False
        if fence := reduce(lambda fence, line: fence_after(line, fence), self.said.split("\n"), ""):
            # It will go on inside a code block, which its readers must know to be open.
            self._chunker.feed(self._guard.feed(fence + "\n"))
            self._repeats.append(fence)

    def feed(self, text: str) -> list[str]:
        return self._release(self._chunker.feed(self._guard.feed(text)))

    def finish(self) -> list[str]:
        return self._release(self._chunker.feed(self._guard.finish()) + self._chunker.finish())

    def _release(self, sentences: list[str]) -> list[str]:
        released = []
        for sentence in sentences:
            self.spoke = self.spoke or bool(sentence.strip())
            if not sentence.strip() or self._is_repeat(sentence):
                continue
            if not self._has_news:
                sentence = joined_to(self._last, sentence, new_paragraph=not self._sentences)
            self._has_news, self._last = True, sentence
            self._sentences.append(sentence)
            released.append(sentence)
        return released

    def _is_repeat(self, sentence: str) -> bool:
        # Past the part that it retells, a line of code or of a table may rightly occur again.
        is_prose = sentence.rstrip().endswith((".", "!", "?", "。"))
        gist = _gist(sentence)
        if gist in self._repeats and (is_prose or not self._has_news):
            self._repeats.remove(gist)
            return True
        # A retelling may be cut at other places than the first telling was.
        return is_prose and not self._has_news and " " in gist and gist in self._retold


def joined_to(previous: str, sentence: str, *, new_paragraph: bool = True) -> str:
    """`sentence`, led by the whitespace that it needs in order to follow `previous`."""
    if not previous:
        return sentence.lstrip()
    if previous[-1].isspace() and not new_paragraph:
        return sentence
    if not new_paragraph:
        return " " + sentence.lstrip()
    breaks = previous[len(previous.rstrip()) :].count("\n")
    return "\n" * max(0, 2 - breaks) + sentence.lstrip()


def _gist(sentence: str) -> str:
    return " ".join(sentence.casefold().split())
