"""The markup that models leak into their text, as patterns. Most new formats need only a row."""

import regex

# DeepSeek writes its tokens with a full-width bar and a low block.
_BAR = "[|｜]"
_NAMESPACE = rf"(?:{_BAR}DSML{_BAR}|minimax:|seed:|antml:)?"
NAME = r"[\w.:-]"


def _any(*patterns: str) -> regex.Pattern[str]:
    return regex.compile("|".join(patterns))


def _token(names: str) -> str:
    return f"<{_BAR}(?:{names.replace('_', '[_▁]')}){_BAR}>"


def _opening(names: str) -> str:
    return f"<{_NAMESPACE}(?i:{names})>"


def _closing(names: str) -> str:
    return f"</{_NAMESPACE}(?i:{names})>"


# Every pattern that can interrupt prose begins with one of these.
FIRST_CHARACTERS = "<[◁"

_ENVELOPE_TAGS = "tool_calls?|toolcall|function_calls?|tool_use|invoke"

# Announces calls, in any of the notations that `CallReader` knows.
ENVELOPE = _any(
    _opening(_ENVELOPE_TAGS),  # Hermes, Qwen, SmolLM, GLM, DSML
    _token("python_tag|python_start"),  # Llama
    _token("tool_calls?_begin|tool_calls_section_begin"),  # DeepSeek, Kimi
    _token("tool_call|tool_call_start"),  # Granite, LFM
    r"\[TOOL_CALLS\]",  # Mistral
)

# Opens one call. The tool's name comes next, and then the rest of the tag.
NAMING_TAG = _any(
    "<function=",  # Qwen-coder, Llama
    rf"<{_NAMESPACE}(?:invoke|tool_call|tool_use)\s+name\s*=",
)
REST_OF_NAMING_TAG = _any(rf"""\s*["']?(?P<name>{NAME}+)["']?(?:\s[^<>]*?)?(?P<empty>/)?>""")

# Inside an envelope: a name in an element of its own, or what follows a bare name.
NAME_ELEMENT = _any(rf"<(?:tool_)?name>\s*(?P<name>{NAME}+)\s*</(?:tool_)?name>")
AFTER_NAME = _any(
    _token("tool_sep|tool_call_argument_begin"),  # DeepSeek, Kimi
    r"(?:\[CALL_ID\]\w+)?\[ARGS\]",  # Mistral
)

_ARGUMENT_TAGS = "arguments|parameters|input"
ARGUMENTS_OPENING = _any(_opening(_ARGUMENT_TAGS))
ARGUMENTS_CLOSING = _any(rf"\s*{_closing(_ARGUMENT_TAGS)}")

# The tags before and after one argument's text.
PARAMETERS = (
    (_any(r"<parameter=(?P<key>[^<>]+)>"), _any("</parameter>")),  # Qwen-coder
    (
        _any(rf"""<{_NAMESPACE}parameter\s+name=["']?(?P<key>[^<>"']+)["']?(?P<hint>[^<>]*)>"""),
        _any(_closing("parameter")),
    ),
    (_any(r"<arg_key>(?P<key>[^<>]+)</arg_key>\s*<arg_value>"), _any("</arg_value>")),  # GLM
)
PARAMETER_ELEMENT = _any(r"<(?P<key>[\w-]+)>")

CALL_CLOSING = _any(
    _closing(f"{_ENVELOPE_TAGS}|function"),
    _token("tool_calls?_end|tool_calls_section_end|python_end|/tool_call|call"),
    r"\[/TOOL_CALLS\]",
)

END_OF_TURN = _any(
    _token("im_end|eot_id|eom_id|eot|eom|end|return|endoftext|end_of_text|end_of_sentence"),
    _token("begin_of_text|begin_of_sentence|END_OF_TURN_TOKEN|START_RESPONSE|END_RESPONSE"),
    _token("observation|user|assistant"),
    _token("im_start") + "assistant",
    _token("start_header_id") + "assistant" + _token("end_header_id"),
    "<end_of_turn>|<eos>|</s>",
)

# gpt-oss: a header names the channel and, for a call, the tool.
HARMONY_OPENING = _any(_token("start|channel"))
_HEADER_TEXT = r"[\w .=:/-]*"
HARMONY_HEADER = _any(
    rf"{_HEADER_TEXT}(?:{_token('channel|constrain')}{_HEADER_TEXT}){{0,2}}{_token('message')}"
)
HARMONY_CLOSING = _any(_token("end|return|call|start|channel"))

_REASONING_TAGS = ("think|thinking", "thoughts?", "reasoning", "reflection", "scratchpad")

# The marks before and after text that is not for the owner.
REASONING = tuple(
    (_any(opening), _any(closing))
    for opening, closing in (
        *((_opening(names), _closing(names)) for names in _REASONING_TAGS),
        (r"\[THINK\]", r"\[/THINK\]"),  # Magistral
        ("◁think▷", "◁/think▷"),  # Kimi
        (_token("START_THINKING"), _token("END_THINKING")),  # Command
        (_token("begin_of_thought"), _token("end_of_thought")),
        (r"<\|channel>thought", r"<channel\|>"),  # Gemma
    )
)
REASONING_CLOSING = _any(*(closing.pattern for _, closing in REASONING))

CALL_OPENING = _any(ENVELOPE.pattern, NAMING_TAG.pattern, HARMONY_OPENING.pattern)
CLOSING = _any(CALL_CLOSING.pattern, END_OF_TURN.pattern)
ANY = _any(
    CALL_OPENING.pattern,
    CLOSING.pattern,
    REASONING_CLOSING.pattern,
    *(opening.pattern for opening, _ in REASONING),
)
