"""Keeps markup out of a model's streamed text, and recovers the tool calls written in it."""

from collections.abc import Sequence
from dataclasses import replace

import regex

from iriis.agent import markup
from iriis.agent.call_reader import CallReader
from iriis.agent.call_values import CUT_OFF, faulty
from iriis.agent.lookahead import Lookahead, Waiting
from iriis.agent.quoting import Quoting
from iriis.core.messages import ToolCall, ToolSpec

# How far ahead the end of a quotation is looked for.
_FARTHEST_LOOK = 2000

_SPACE = regex.compile(r"\s")
_STRIKETHROUGH = regex.compile("<s>")
_TAG_NAME = regex.compile(r"[^\s=>\]]+")
_SIGNS = regex.compile(r"`+|.", regex.DOTALL)
_BLANK_LINE = regex.compile(r"\n[^\S\n]*\n")
_SURELY_A_CALL = regex.compile(r"<(?:tool_|function_c|[|｜](?:tool|python|DSML))|\[TOOL_")

# How a sentence goes on after a tag that it only speaks of, and what comes before one.
_TALK_OF_TAGS = regex.compile(
    r" (?:tags?|tokens?|blocks?|markers?|elements?|and|or)\W"
    r"| is (?:an?|the|what|how|where|used) |[,;:)]|\.\s|(?:\.\.\.|…)[<\[]"
)
_SENTENCE_GOES_ON = regex.compile(r" \p{Ll}|[.,;:)?]")
_DETERMINERS = ("a", "an", "the", "The", "its", "their")


class CallGuard:
    """The result does not depend on how the text was fed.

    Markup that is quoted, or only spoken of, is text like any other. Reasoning is dropped, with
    any calls inside it. `calls` is complete after `finish`.
    """

    def __init__(self, tools: Sequence[ToolSpec]) -> None:
        self.calls: list[ToolCall] = []
        self._text = Lookahead()
        self._reader = CallReader(self._text, tools)
        self._quoting = Quoting()
        self._shown: list[str] = []
        self._looked_until = 0
        self._blank_so_far = True
        self._markup_end = -1
        self._spans_close_until = 0
        self._has_reasoned = False
        self._awaited_in_text: set[str] = set()  # Closing tags whose opening was shown.
        self._parser = self._read()

    def feed(self, text: str) -> str:
        self._text.extend(text)
        next(self._parser, None)
        shown = "".join(self._shown)
        self._shown.clear()
        return shown

    def finish(self) -> str:
        self._text.close()
        return self.feed("")

    def _read(self) -> Waiting[None]:
        text = self._text
        while char := (yield from text.peek()):
            start = text.position
            if char == "`":
                yield from self._show_backticks()
            elif not self._quoting.in_block and (yield from self._hide_markup(char)):
                if self._quoting.after_space:
                    yield from text.take_while(_SPACE)
                self._markup_end = text.position
            else:
                text.position = max(text.position, start + 1)
                self._show(text.since(start))

    def _show(self, text: str) -> None:
        self._shown.append(text)
        self._blank_so_far = self._blank_so_far and text.isspace()
        for sign in _SIGNS.findall(text):
            self._quoting.add(sign)

    def _show_backticks(self) -> Waiting[None]:
        start = self._text.position
        while (yield from self._text.peek()) == "`":
            self._text.position += 1
            self._shown.append("`")
        self._blank_so_far = False
        self._quoting.add(self._text.since(start))

    def _hide_markup(self, char: str) -> Waiting[bool]:
        """Moves past the markup ahead. If there is none, whatever it moved past is text."""
        text = self._text
        if char in markup.FIRST_CHARACTERS:
            if mark := (yield from text.see(markup.ANY)):
                end = text.position + mark.end()
                if not (yield from self._is_quoted()) and (yield from self._hide_marked(mark[0])):
                    return True
                self._awaited_in_text.add(_closing_for(mark[0]))
                text.position = end
                return False
            if (yield from self._hide_cut_off_mark()):
                return True
            if (yield from text.see(_STRIKETHROUGH)):
                self._awaited_in_text.add("</s>")
        alone = self._quoting.at_margin or self._blank_so_far or text.position == self._markup_end
        if not (char in "{[" and alone and (yield from self._reader.may_be_unmarked())):
            return False
        if (yield from self._is_quoted()):
            return False
        return self._keep((yield from self._reader.unmarked()))

    def _hide_marked(self, mark: str) -> Waiting[bool]:
        text, reader = self._text, self._reader
        follows_markup = text.position == self._markup_end
        text.position += len(mark)
        in_prose = not follows_markup and (
            self._quoting.in_sentence or bool((yield from text.see(_TALK_OF_TAGS)))
        )
        if markup.ENVELOPE.match(mark):
            return self._keep((yield from reader.after_envelope(in_prose=in_prose)))
        if markup.NAMING_TAG.match(mark):
            return self._keep((yield from reader.after_naming_tag(in_prose=in_prose)))
        if markup.HARMONY_OPENING.match(mark):
            return self._keep((yield from reader.after_harmony_opening(in_prose=in_prose)))
        for opening, closing in markup.REASONING:
            if opening.match(mark):
                if in_prose and (yield from self._only_speaks_of_reasoning(closing)):
                    return False
                yield from self._skip_reasoning(closing)
                return True
        return (yield from self._hide_stray(mark, in_prose=in_prose))

    def _hide_stray(self, mark: str, *, in_prose: bool) -> Waiting[bool]:
        """A closing mark with nothing to close."""
        if mark in self._awaited_in_text:
            self._awaited_in_text.remove(mark)
            return False
        spaced = in_prose and self._quoting.after_space
        if spaced and (yield from self._text.see(_SENTENCE_GOES_ON)):
            return False
        if markup.REASONING_CLOSING.match(mark) and not self._has_reasoned:
            # Some chat templates open the reasoning themselves. All so far was part of it.
            self.calls.clear()
            self._has_reasoned = True
        return True

    def _hide_cut_off_mark(self) -> Waiting[bool]:
        text = self._text
        if self._quoting.closer or not (yield from text.ends_within(markup.CALL_OPENING)):
            return False
        if not (yield from text.see(_SURELY_A_CALL)):
            return False
        while (yield from text.peek()):
            text.position += 1
        return self._keep([faulty("", CUT_OFF)])

    def _keep(self, calls: list[ToolCall] | None) -> bool:
        for call in calls or ():
            self.calls.append(replace(call, id=f"written_{len(self.calls)}"))
        return calls is not None

    def _is_quoted(self) -> Waiting[bool]:
        """A stray quote or backtick quotes nothing, so look for the one that closes it."""
        text, quoting = self._text, self._quoting
        if not quoting.closer:
            return False
        if quoting.span_length == 0 or text.position < self._spans_close_until:
            return True
        rest = yield from self._rest_of_paragraph()
        # One that outlasts the search stays a quotation: showing a call is the smaller harm.
        if len(rest) == _FARTHEST_LOOK or quoting.is_closed_in(rest):
            self._spans_close_until = text.position + len(rest)
            return True
        quoting.closer = ""
        return False

    def _only_speaks_of_reasoning(self, closing: regex.Pattern[str]) -> Waiting[bool]:
        text = self._text
        if self._quoting.word_before in _DETERMINERS or (yield from text.see(_TALK_OF_TAGS)):
            return True
        following = yield from text.peek()
        if following.isalnum() or following == "\n":
            return False
        rest = yield from self._rest_of_paragraph()
        return bool(closing.match(rest)) or not closing.search(rest)

    def _skip_reasoning(self, closing: regex.Pattern[str]) -> Waiting[None]:
        text = self._text
        self._has_reasoned = True
        previous = ""
        while char := (yield from text.peek()):
            if char in markup.FIRST_CHARACTERS and (yield from text.take(closing)):
                quoted = previous in ("`", '"', "'") and (yield from text.peek()) == previous
                if not quoted:
                    return
            else:
                text.position += 1
            previous = char

    def _rest_of_paragraph(self) -> Waiting[str]:
        text = self._text
        # Resumed, so that a paragraph full of marks is still looked through only once.
        length = max(self._looked_until - text.position, 0)
        while length < _FARTHEST_LOOK and (char := (yield from text.peek(length))):
            if char == "\n" and (yield from text.see(_BLANK_LINE, length)):
                break
            length += 1
        self._looked_until = text.position + length
        return text.between(text.position, self._looked_until)


def prose(text: str) -> str:
    """A whole answer, without its reasoning or call markup."""
    guard = CallGuard(())
    return (guard.feed(text) + guard.finish()).strip()


def _closing_for(mark: str) -> str:
    """</think> for <think>, and </function> for <function=."""
    name = _TAG_NAME.match(mark, 1)
    return f"{mark[0]}/{name[0] if name else ''}{']' if mark[0] == '[' else '>'}"
