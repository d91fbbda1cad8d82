"""Reads the tool calls that follow a piece of markup, or that stand unmarked on a line."""

from collections.abc import Sequence
from functools import cached_property

import regex

from iriis.agent import markup
from iriis.agent.call_values import (
    ARGUMENT_KEYS,
    CUT_OFF,
    NAME_KEYS,
    UNREADABLE,
    call_with,
    calls_in,
    faulty,
    name_in,
    read_value,
    typed,
)
from iriis.agent.lookahead import Lookahead, Waiting
from iriis.core.messages import JsonObject, ToolCall, ToolSpec

_SPACE = regex.compile(r"\s")
_INLINE_SPACE = regex.compile(r"[^\S\n]")
_SEPARATOR = regex.compile(r"[\s,;]")
_NAME = regex.compile(markup.NAME)
# Kimi writes functions.NAME:0, gpt-oss functions.NAME, and Llama NAME.call.
_NAME_DRESSING = regex.compile(r"^functions\.|:\d+$|\.call$")
_RECIPIENT = regex.compile(rf"\bto=({markup.NAME}+)")

_FENCE_OPENING = regex.compile(r"```(?:\w*\s|json)")
_FENCE_CLOSING = regex.compile(r"\s*```")
_JSON = regex.compile(r"""\{\s*(?:["'}]|\w+\s*:)|\[\s*[{\]"']""")
_NEXT_JSON = regex.compile(r"""\s*[,;]?\s*\{\s*["']""")
_PYTHON_LIST = regex.compile(rf"\[\s*(?P<name>{markup.NAME}+)\(")
_NEXT_CLOSING = regex.compile(rf"\s*(?:{markup.CALL_CLOSING.pattern})")
_NEXT_TAG = regex.compile(r"\s*<")
_TAG_OUTSIDE_STRING = regex.compile(r"<[/|｜]|<tool_call>")
_ANY_PARAMETER = "|".join(opening.pattern for opening, _ in markup.PARAMETERS)
_PARAMETER_ON_NEW_LINE = regex.compile(rf"\n(?:{_ANY_PARAMETER})")
_BARE_NAME = regex.compile(
    rf"{markup.NAME}+(?:\(|\s*(?:\{{|```|{markup.AFTER_NAME.pattern}|{_ANY_PARAMETER}))"
)
_NAME_ALONE = regex.compile(rf"\w{markup.NAME}*\s*(?:{markup.CALL_CLOSING.pattern})")
_ANY_NOTATION = regex.compile(
    "|".join(each.pattern for each in (_JSON, _PYTHON_LIST, _BARE_NAME, markup.CALL_OPENING))
)


class CallReader:
    """An `after_` method starts just past its mark. None means that the mark was only text."""

    def __init__(self, text: Lookahead, tools: Sequence[ToolSpec]) -> None:
        self._text = text
        self._schemas = {tool.name: tool.parameters for tool in tools}

    @cached_property
    def _unmarked(self) -> regex.Pattern[str]:
        """Few replies need it, and for each new set of tools it takes milliseconds to compile."""
        names = "|".join(map(regex.escape, self._schemas))
        # The name need not come first, but other JSON must not be held back for long.
        return regex.compile(
            rf"""\[\s*(?:{names})\(|(?:\[\s*)?\{{\s*["'](?:"""
            rf"""(?:{"|".join(NAME_KEYS)})["']\s*:\s*(?:\{{|["'](?:{names})["'])"""
            rf"""|type["']\s*:\s*["']function|id["']\s*:\s*["']call"""
            rf"""|(?:{"|".join(ARGUMENT_KEYS)}|tool_calls)["'])"""
        )

    def after_envelope(self, *, in_prose: bool) -> Waiting[list[ToolCall] | None]:
        """`in_prose` says that the mark could be a word of the sentence around it."""
        text = self._text
        gap = yield from text.take_while(_SPACE)
        if (yield from text.see(markup.CALL_OPENING)):
            return []  # An outer wrapper. What it holds is read in its own right.
        begun = "\n" in gap or (not gap and (yield from text.peek()) not in ("", "."))
        if begun and (yield from text.ends_within(_ANY_NOTATION)):
            return [(yield from self._give_up(""))]
        fenced = yield from text.take(_FENCE_OPENING)
        yield from text.take_while(_SPACE)
        calls = yield from self._any_notation(in_prose=in_prose)
        if calls is None and not in_prose:
            empty = yield from text.see(markup.CALL_CLOSING)
            calls = [] if empty else [(yield from self._give_up(""))]
        if calls is not None:
            yield from self._skip_closings(fenced=bool(fenced))
        return calls

    def after_naming_tag(self, *, in_prose: bool) -> Waiting[list[ToolCall] | None]:
        text = self._text
        tag = yield from text.take(markup.REST_OF_NAMING_TAG)
        if not tag:
            cut_off = yield from text.ends_within(markup.REST_OF_NAMING_TAG)
            return None if in_prose and not cut_off else [(yield from self._give_up(""))]
        name = self._tool(tag["name"])
        if tag["empty"]:
            return [call_with(name, {})]
        on_this_line = "\n" not in (yield from text.take_while(_SPACE))
        following = yield from text.peek()
        if following not in ("{", "<", "") and (in_prose or (on_this_line and following.islower())):
            return None
        call = yield from self._arguments(name)
        yield from self._skip_closings()
        return [call]

    def after_harmony_opening(self, *, in_prose: bool) -> Waiting[list[ToolCall] | None]:
        text = self._text
        start = text.position
        match = yield from text.take(markup.HARMONY_HEADER)
        if not match:
            if in_prose:
                return None
            if (yield from text.ends_within(markup.HARMONY_HEADER)):
                yield from self._skip_to(markup.HARMONY_CLOSING)
        header = text.since(start)
        if recipient := _RECIPIENT.search(header):
            return [(yield from self._arguments(self._tool(recipient[1])))]
        if "analysis" in header:
            yield from self._skip_to(markup.HARMONY_CLOSING)
        return []

    def may_be_unmarked(self) -> Waiting[bool]:
        return bool(self._schemas and (yield from self._text.see(self._unmarked)))

    def unmarked(self) -> Waiting[list[ToolCall] | None]:
        """Starts at a line's first bracket. What it passes over without finding calls is text."""
        text = self._text
        if (yield from text.see(_PYTHON_LIST)):
            calls = yield from self._python_list()
        else:
            source, whole = yield from self._bracketed()
            found = _json_calls(source, whole=whole)
            if None in found:
                return None
            calls = [call for call in found if call]
        if not calls or any(call.name not in self._schemas for call in calls):
            return None
        yield from text.take_while(_INLINE_SPACE)
        following = yield from text.peek()
        if following == ";":  # Llama's separator.
            text.position += 1
        elif following not in ("", "\n", "{") and not (yield from text.see(markup.ANY)):
            return None
        return calls

    def _any_notation(self, *, in_prose: bool) -> Waiting[list[ToolCall] | None]:
        text = self._text
        if (yield from text.see(_PYTHON_LIST)):
            return (yield from self._python_list())
        if (yield from text.see(_JSON)):
            return (yield from self._json_series())
        if element := (yield from text.take(markup.NAME_ELEMENT)):
            return [(yield from self._arguments(self._tool(element["name"])))]
        if (yield from text.see(_BARE_NAME)):
            return [(yield from self._bare_name())]
        if alone := (yield from text.see(_NAME_ALONE)):
            # Not the "and" of "between <tool_call> and </tool_call>".
            offered = alone[0].partition("<")[0].strip() in self._schemas
            if offered or not in_prose:
                return [(yield from self._bare_name())]
        return None

    def _json_series(self) -> Waiting[list[ToolCall]]:
        calls: list[ToolCall] = []
        while True:
            source, whole = yield from self._bracketed()
            found = _json_calls(source, whole=whole)
            calls += [call or faulty(name_in(source), UNREADABLE) for call in found]
            if any(call is None or call.fault for call in found):
                # Broken quoting may have ended the value early, with more of it to come.
                yield from self._skip_rest_of_line()
            if not (yield from self._text.see(_NEXT_JSON)):
                return calls
            yield from self._text.take_while(_SEPARATOR)

    def _python_list(self) -> Waiting[list[ToolCall]]:
        text = self._text
        text.position += 1
        calls: list[ToolCall] = []
        while True:
            yield from text.take_while(_SEPARATOR)
            name = self._tool((yield from text.take_while(_NAME)))
            following = yield from text.peek()
            if following == "(":
                calls.append((yield from self._bracketed_arguments(name)))
            elif following == "]" and not name:
                text.position += 1
                return calls
            else:
                # As with a JSON list, no part of a broken one is run.
                yield from self._skip_rest_of_line()
                return [faulty(calls[0].name, UNREADABLE if following else CUT_OFF)]

    def _bare_name(self) -> Waiting[ToolCall]:
        text = self._text
        name = yield from text.take_while(_NAME)
        yield from text.take_while(_SPACE)
        if (yield from text.take(markup.AFTER_NAME)) and name == "function":
            # DeepSeek V3 puts the kind of tool first.
            name = (yield from text.take_while(_NAME)) or name
        return (yield from self._arguments(self._tool(name)))

    def _arguments(self, name: str) -> Waiting[ToolCall]:
        text = self._text
        yield from text.take_while(_SPACE)
        wrapped = yield from text.take(markup.ARGUMENTS_OPENING)
        fenced = yield from text.take(_FENCE_OPENING)
        yield from text.take_while(_SPACE)
        if (yield from text.peek()) not in ("{", "("):
            return (yield from self._parameters(name, wrapped=bool(wrapped)))
        call = yield from self._bracketed_arguments(name)
        if call.fault:
            yield from self._skip_rest_of_line()
        if fenced:
            yield from text.take(_FENCE_CLOSING)
        yield from text.take(markup.ARGUMENTS_CLOSING)
        return call

    def _bracketed_arguments(self, name: str) -> Waiting[ToolCall]:
        source, whole = yield from self._bracketed()
        # Keyword arguments are an object in round brackets.
        return call_with(name, "{" + source[1:-1] + "}") if whole else faulty(name, CUT_OFF)

    def _parameters(self, name: str, *, wrapped: bool) -> Waiting[ToolCall]:
        """Arguments as XML. Only a closing tag proves that none is missing."""
        text = self._text
        arguments: JsonObject = {}
        while True:
            yield from text.take_while(_SPACE)
            closed = yield from text.take(markup.ARGUMENTS_CLOSING)
            if closed or (yield from text.see(markup.CALL_CLOSING)):
                return call_with(name, arguments)
            parameter = yield from self._parameter_opening(wrapped=wrapped)
            value = (yield from self._parameter_text(parameter[1])) if parameter else None
            if parameter is None or value is None:
                return (yield from self._give_up(name))
            key, hint = parameter[0]["key"].strip(), parameter[0].groupdict().get("hint", "")
            schema = self._schemas.get(name, {})
            if "string=" in hint:  # DSML says itself which values are JSON.
                schema = {"properties": {key: {"type": "string"} if "true" in hint else {}}}
            arguments[key] = typed(value, schema, key)

    def _parameter_opening(
        self, *, wrapped: bool
    ) -> Waiting[tuple[regex.Match[str], regex.Pattern[str]] | None]:
        for opening, closing in markup.PARAMETERS:
            if tag := (yield from self._text.take(opening)):
                return tag, closing
        if wrapped and (tag := (yield from self._text.take(markup.PARAMETER_ELEMENT))):
            return tag, regex.compile(f"</{tag['key']}>")
        return None

    def _parameter_text(self, closing: regex.Pattern[str]) -> Waiting[str | None]:
        text = self._text
        start = text.position
        while (yield from self._skip_to(closing)):
            value_end = text.position
            yield from text.take(closing)
            # With more text after it, the tag was part of the value.
            if (yield from text.see(_NEXT_TAG)):
                value = text.between(start, value_end)
                if _PARAMETER_ON_NEW_LINE.search(value):
                    return None  # It was never closed, and ran into the next one.
                return value.removeprefix("\n").removesuffix("\n")
        return None

    def _bracketed(self) -> Waiting[tuple[str, bool]]:
        """The source up to the bracket that matches the one ahead, and whether that was found."""
        text = self._text
        start, depth, quote, previous = text.position, 0, "", ""
        while char := (yield from text.peek()):
            if not quote and char == "<" and (yield from text.see(_TAG_OUTSIDE_STRING)):
                break
            text.position += 1
            if quote:
                if char == "\\" and (yield from text.peek()):
                    text.position += 1
                elif char == quote:
                    quote = ""
            elif char == '"' or (char == "'" and not previous.isalnum()):
                quote = char
            elif char in "{[(":
                depth += 1
            elif char in ")]}":
                depth -= 1
                if not depth:
                    return text.since(start), True
            previous = char
        return text.since(start), False

    def _give_up(self, name: str) -> Waiting[ToolCall]:
        closed = yield from self._skip_to(markup.CLOSING)
        return faulty(name, UNREADABLE if closed else CUT_OFF)

    def _skip_to(self, pattern: regex.Pattern[str]) -> Waiting[bool]:
        text = self._text
        while char := (yield from text.peek()):
            if char in markup.FIRST_CHARACTERS and (yield from text.see(pattern)):
                return True
            text.position += 1
        return False

    def _skip_rest_of_line(self) -> Waiting[None]:
        text = self._text
        while (yield from text.peek()) not in ("", "\n") and not (yield from text.see(markup.ANY)):
            text.position += 1

    def _skip_closings(self, *, fenced: bool = False) -> Waiting[None]:
        text = self._text
        if fenced:
            yield from text.take(_FENCE_CLOSING)
        while (yield from text.peek()) == "}":  # One too many is a common slip.
            text.position += 1
        while (yield from text.take(_NEXT_CLOSING)):
            pass

    def _tool(self, name: str) -> str:
        return name if name in self._schemas else _NAME_DRESSING.sub("", name)


def _json_calls(source: str, *, whole: bool) -> list[ToolCall | None]:
    if not whole:
        return [faulty(name_in(source), CUT_OFF)]
    try:
        return calls_in(read_value(source))
    except ValueError:
        return [faulty(name_in(source), UNREADABLE)]
