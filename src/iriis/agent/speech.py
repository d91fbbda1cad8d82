"""From a model's raw stream to the sentences that the owner is given."""

from collections.abc import Sequence
from functools import reduce

from iriis.agent.claims import ClaimGate, Evidence, Verdict
from iriis.agent.guard import CallGuard
from iriis.agent.sentences import SentenceChunker
from iriis.core.fences import fence_after
from iriis.core.messages import ToolCall, ToolSpec
from iriis.core.turns import LOOK_STEP, ReportStatus, TurnState


class Speech:
    """One step's speech, across however many attempts it takes to finish it.

    A sentence that is out cannot be taken back. So each must pass the claim gate first, and a
    later attempt adds to what was said and leaves out what it would repeat.
    """

    def __init__(self, state: TurnState, tools: Sequence[ToolSpec], evidence: Evidence) -> None:
        self.status: ReportStatus | None = None
        self._tools = tools
        self._evidence = evidence
        self._built_gate: ClaimGate | None = None
        step = len(state.steps)
        corrected = state.steps and state.steps[-1].ending == "unbacked"
        self._last = state.sentences[-1].text if state.sentences else ""
        self._sentences = [each.text for each in state.sentences if each.step == step]
        # A model that was corrected tends to start its reply over, or to echo the camera.
        retold = (LOOK_STEP, step - 1) if corrected else (LOOK_STEP,)
        self._before = [each.text for each in state.sentences if each.step in retold]
        self.restart()

    @property
    def said(self) -> str:
        return "".join(self._sentences).strip()

    @property
    def held(self) -> str:
        """The sentence at which the gate closed, if it did."""
        return self._held[0][0].strip() if self._held else ""

    @property
    def written_calls(self) -> list[ToolCall]:
        """The tool calls that this attempt wrote as text."""
        return self._guard.calls

    @property
    def _gate(self) -> ClaimGate:
        """Built on first use: it takes a millisecond, and a step of calls alone has no words."""
        self._built_gate = self._built_gate or ClaimGate(self._evidence)
        return self._built_gate

    def restart(self) -> None:
        """Begin an attempt. Whatever the last one left unfinished or held is dropped."""
        self._guard = CallGuard(self._tools)
        self._chunker = SentenceChunker()
        self._built_gate = None
        self._held: list[tuple[str, Verdict]] = []
        self._repeats = [_gist(sentence) for sentence in self._before + self._sentences]
        self._retold = _gist(self.said)
        self._has_news = False
        self._is_joined = False
        # Whether this attempt has given any words, new or not.
        self.spoke = False
        # It goes on from what was said, so its readers must know of a draft or code left open.
        for sentence in self._sentences:
            self._gate.judge(sentence)
        if fence := reduce(lambda fence, line: fence_after(line, fence), self.said.split("\n"), ""):
            self._chunker.feed(self._guard.feed(fence + "\n"))
            self._repeats.append(fence)

    def feed(self, text: str) -> list[str]:
        self._judge(self._chunker.feed(self._guard.feed(text)))
        return self._release()

    def finish(self, calls: Sequence[ToolCall]) -> list[str]:
        """“Let me check” goes out only now, and only if the step makes a call to match."""
        self._judge(self._chunker.feed(self._guard.finish()) + self._chunker.finish())
        return self._release(calls or self.written_calls)

    def _judge(self, sentences: list[str]) -> None:
        for sentence in filter(str.strip, sentences):
            self.spoke = True
            if not self._is_repeat(sentence):
                self._has_news = True
                self._held.append((sentence, self._gate.judge(sentence)))

    def _release(self, calls: Sequence[ToolCall] = ()) -> list[str]:
        """A held sentence holds all that follow it."""
        released = []
        while self._held and self._may_go(*self._held[0], calls):
            sentence, _ = self._held.pop(0)
            if not self._is_joined:
                sentence = joined_to(self._last, sentence, new_paragraph=not self._sentences)
            self._is_joined, self._last = True, sentence
            self._sentences.append(sentence)
            released.append(sentence)
        return released

    def _may_go(self, sentence: str, verdict: Verdict, calls: Sequence[ToolCall]) -> bool:
        if verdict == "needs_call":
            return self._gate.is_carried_out(sentence, calls)
        return verdict == "pass"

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
    if not new_paragraph:
        return sentence if previous[-1].isspace() else " " + sentence.lstrip()
    breaks = previous[len(previous.rstrip()) :].count("\n")
    return "\n" * max(0, 2 - breaks) + sentence.lstrip()


def _gist(sentence: str) -> str:
    return " ".join(sentence.casefold().split())
