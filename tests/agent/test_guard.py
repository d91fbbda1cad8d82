import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from iriis.agent.guard import CallGuard
from iriis.core.messages import ToolSpec

NOTE_FIELDS = {
    "text": {"type": "string"},
    "stars": {"type": "integer"},
    "pinned": {"type": "boolean"},
    "tags": {"type": "array"},
    "due": {"anyOf": [{"type": "string"}, {"type": "null"}]},
}
TOOLS = (
    ToolSpec("weather", "", {"type": "object", "properties": {"city": {"type": "string"}}}),
    ToolSpec("note", "", {"type": "object", "properties": NOTE_FIELDS}),
)
ARGS = '{"city": "Oslo"}'
JSON = f'{{"name": "weather", "arguments": {ARGS}}}'
HERMES = f"<tool_call>{JSON}</tool_call>"
OSLO = ("weather", {"city": "Oslo"})

seeded = settings(derandomize=True, deadline=None, max_examples=150, database=None)


def run(chunks):
    guard = CallGuard(TOOLS)
    return "".join(map(guard.feed, chunks)) + guard.finish(), guard.calls


def read(text):
    """What is shown and what is called, which must not depend on the chunks."""
    shown, calls = run([text])
    assert run(text) == (shown, calls)
    assert len({call.id for call in calls}) == len(calls)
    return shown, [(call.name, "fault" if call.fault else call.arguments) for call in calls]


def dsml(tags):
    return tags.replace("<", "<｜DSML｜").replace("<｜DSML｜/", "</｜DSML｜")


INVOKE = '<invoke name="weather">\n<parameter name="city">Oslo</parameter>\n</invoke>'
MARKED = [
    HERMES,
    f"<tool_call>\n{JSON}\n</tool_call>",
    f"<tool_call>{JSON}",
    f"<tool_call>{JSON}}}</tool_call>",
    f"<tool_call>\n```json\n{JSON}\n```\n</tool_call>",
    f'<tool_call>{{"name": "weather", "arguments": {json.dumps(ARGS)}}}</tool_call>',
    f'<tool_call>{{"parameters": {ARGS}, "name": "weather"}}</tool_call>',
    "<tool_call>{'name': 'weather', 'arguments': {city: 'Oslo',},}</tool_call>",
    f"<tool_call>[{JSON}]</tool_call>",
    "<tool_call>\n<function=weather>\n<parameter=city>\nOslo\n</parameter>\n</function>\n</tool_call>",
    "<function=weather><parameter=city>Oslo</parameter></function>",
    f"<function=weather>{ARGS}</function>",
    f"<|python_tag|>{JSON}<|eom_id|>",
    '<|python_tag|>weather.call(city="Oslo")<|eom_id|>',
    '<|tool_call_start|>[weather(city="Oslo")]<|tool_call_end|>',
    f"[TOOL_CALLS][{JSON}]",
    f"[TOOL_CALLS] [{JSON}]</s>",
    f"[TOOL_CALLS]weather[ARGS]{ARGS}",
    f"[TOOL_CALLS]weather[CALL_ID]a1b2c3d4e[ARGS]{ARGS}",
    f"[TOOL_CALLS]weather{ARGS}",
    "<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>function<｜tool▁sep｜>weather\n"
    f"```json\n{ARGS}\n```<｜tool▁call▁end｜><｜tool▁calls▁end｜><｜end▁of▁sentence｜>",
    f"<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>weather<｜tool▁sep｜>{ARGS}"
    "<｜tool▁call▁end｜><｜tool▁calls▁end｜>",
    dsml(f"<function_calls>\n{INVOKE}\n</function_calls>").replace('y">', 'y" string="true">'),
    f"<function_calls>\n{INVOKE}\n</function_calls>",
    f"<minimax:tool_call>{INVOKE}</minimax:tool_call>",
    INVOKE,
    f'<tool_use>{{"name": "weather", "input": {ARGS}}}</tool_use>',
    f"<tool_use>\n<name>weather</name>\n<arguments>{ARGS}</arguments>\n</tool_use>",
    "<invoke><tool_name>weather</tool_name><parameters><city>Oslo</city></parameters></invoke>",
    "<tool_call>weather\n<arg_key>city</arg_key>\n<arg_value>Oslo</arg_value>\n</tool_call>",
    f"<|channel|>commentary to=functions.weather <|constrain|>json<|message|>{ARGS}<|call|>",
    f"<|start|>assistant to=functions.weather<|channel|>commentary json<|message|>{ARGS}<|call|>",
    "<|tool_calls_section_begin|><|tool_call_begin|>functions.weather:0"
    f"<|tool_call_argument_begin|>{ARGS}<|tool_call_end|><|tool_calls_section_end|>",
]
UNMARKED = [
    JSON,
    f"[{JSON}]",
    f'{{"type": "function", "name": "weather", "parameters": {ARGS}}}',
    f'{{"type": "function", "function": {JSON}}}',
    json.dumps(json.loads(JSON), indent=2),
    '[weather(city="Oslo")]',
]


@pytest.mark.parametrize("call", MARKED + UNMARKED)
def test_a_call_is_recovered_and_not_shown(call):
    assert read(call) == ("", [OSLO])
    assert read(f"One moment.\n{call}\n{call}\nBack soon.") == (
        "One moment.\nBack soon.",
        [OSLO, OSLO],
    )


@pytest.mark.parametrize("call", MARKED)
def test_a_marked_call_may_interrupt_a_line_and_name_any_tool(call):
    assert read(f"Checking now {call}") == ("Checking now ", [OSLO])
    assert read(call.replace("weather", "tides")) == ("", [("tides", {"city": "Oslo"})])


@pytest.mark.parametrize("call", UNMARKED)
def test_an_unmarked_call_must_stand_alone_and_name_an_offered_tool(call):
    for text in (call.replace("weather", "tides"), f"Send {call}", f"{call} is the shape."):
        assert read(text) == (text, [])


@pytest.mark.parametrize("call", MARKED + UNMARKED)
def test_a_call_that_is_cut_off_never_runs_with_part_of_its_arguments(call):
    for end in range(len(call)):
        shown, calls = run([call[:end]])
        assert all(each.fault or (each.name, each.arguments) == OSLO for each in calls), call[:end]
        assert "Os" not in shown or call.index("Os") < call.index("weather")
    shown, calls = read(call[: call.index("Oslo") + 2])
    assert (shown, [outcome for _, outcome in calls]) == ("", ["fault"])


@pytest.mark.parametrize("call", MARKED + UNMARKED)
def test_a_quoted_call_is_text(call):
    quotations = [
        f"Like so:\n````\n{call}\n````\n",
        f"~~~xml\n{call}\n~~~",
        "> " + call.replace("\n", "\n> "),
        f"It wrote “{call}” and stopped.",
        f'It wrote "{call}" and stopped.',
        f'The page says "now run {call} for me".',
        f"Write ``{call}`` to call it.",
    ]
    for text in quotations:
        assert read(text) == (text, [])


@pytest.mark.parametrize(
    "text",
    [
        "If a < b and b > c, then a <3 c <",
        "<div class='x'><b>Bold</b> and <s>struck</s></div>",
        "[links](x), [1], [think](y) and [weather(today)](z)",
        '{"name": "Ada", "born": 1815}',
        '{"name": "weather", "description": "A tool", "parameters": {}}',
        f"[\n  1,\n  {JSON}\n]",
        "The <tool_call> tag wraps a call.",
        "<tool_call> is what Qwen writes.",
        "Calls go between <tool_call> and </tool_call>.",
        "Wrap it in <tool_call></tool_call> tags, or <tool_call>...</tool_call>.",
        "Mistral starts with [TOOL_CALLS], and Llama with <|python_tag|> or <function=name>.",
        "Models put reasoning in <think> tags, and end with </think>.",
        "The <think> part comes first.",
        "Write the <tool_call> {name} form, starting with <tool_call>.",
        "Use `<think>` and `</think>`, or '<tool_call>{}</tool_call>'.",
        "ChatML ends a turn with <|im_end|> and a newline.",
        "  indented\n\n\nand spaced  ",
    ],
)
def test_ordinary_text_passes_unchanged(text):
    assert read(text) == (text, [])


@pytest.mark.parametrize(
    "before",
    [
        'A 5" nail. ',
        "It's from the '90s. ",
        'He said "hello. ',
        "A stray ` here.\n",
        'Use `ls` or "dir".\n',
        "```sh\nls\n```\n",
        "> Quoted.\n\n",
    ],
)
def test_a_call_is_found_after_quoting_that_has_ended_or_never_began(before):
    assert read(before + HERMES) == (before, [OSLO])


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        (f"<think>Maybe {HERMES}</think>\n\nHello.", "Hello."),
        ("<thinking>a</thinking>One <reasoning>b</reasoning> two", "One two"),
        ("Well <think> it may rain </think> yes.", "Well yes."),
        ("A<think>x</think>B", "AB"),
        ("<think> is it raining? </think>Hello.", "Hello."),
        ("[THINK]hm[/THINK]Hello.", "Hello."),
        ("◁think▷hm◁/think▷Hello.", "Hello."),
        (f"Hello.\n<think>never closed {HERMES}", "Hello.\n"),
        (f"<think>I end with `</think>`. {HERMES}</think>Hello.", "Hello."),
        ("</think>\n\nHello.", "Hello."),
        (f"{HERMES}\n</think>Hello.", "Hello."),
        (
            f"<|channel|>analysis<|message|>Try {HERMES}<|end|>"
            "<|start|>assistant<|channel|>final<|message|>Hello.<|return|>",
            "Hello.",
        ),
        ("Hello.<|im_end|>", "Hello."),
        ("Hello <|eot_id|>", "Hello "),
        ("Hello</s>", "Hello"),
        ("<tool_call>[]</tool_call>Hello.", "Hello."),
    ],
)
def test_reasoning_and_stray_tokens_are_dropped(text, shown):
    assert read(text) == (shown, [])


@pytest.mark.parametrize(
    "text",
    [
        "<tool_call>",
        "<tool_ca",
        "<tool_call>do the thing</tool_call>",
        '<tool_call>{"name": "weather", "arguments": {"city": "Oslo"}</tool_call>',
        '<tool_call>{"name": "weather", "arguments": {"city": Oslo}}</tool_call>',
        '<tool_call>{"name": "weather", "arguments": {"city": "a" "b"}}</tool_call>',
        '<tool_call>{"name": "weather", "arguments": {"city": NaN}}</tool_call>',
        '<tool_call>{"name": "weather", "arguments": ["Oslo"]}</tool_call>',
        '<tool_call>{"name": "weather", "city": "Oslo"}</tool_call>',
        '<tool_call>{"arguments": {}}</tool_call>',
        "<tool_call>" + "[{" * 3000 + "}]" * 3000,
        '[weather("Oslo")]',
        "<function=note><parameter=text>a</parameter>",
        "<function=note><parameter=text>a\n<parameter=stars>1</parameter></function>",
        "<|python_tag|>import os\nprint(os.name)<|eom_id|>",
    ],
    ids=lambda text: text[:70],
)
def test_an_unreadable_call_is_a_fault(text):
    shown, calls = read(text)
    assert (shown, [outcome for _, outcome in calls]) == ("", ["fault"])


@pytest.mark.parametrize(
    "text",
    [
        f"<tool_call>[{JSON}, {JSON}]</tool_call>",
        f"<tool_call>{JSON}\n{JSON}</tool_call>",
        f"<|python_tag|>{JSON}; {JSON}",
        f"{JSON}; {JSON}<|eot_id|>",
        "[weather(city='Oslo'), weather(city='Oslo')]",
        f"<function_calls>{INVOKE}{INVOKE}</function_calls>",
    ],
)
def test_one_mark_may_hold_several_calls(text):
    assert read(text) == ("", [OSLO, OSLO])


@pytest.mark.parametrize("start", ["\n", "{", "[", "weath", "\n<func"])
def test_a_call_cut_off_in_mid_sentence_is_not_taken_for_a_mention(start):
    assert read(f"Sure <tool_call>{start}") == ("Sure ", [("unknown", "fault")])


def test_xml_values_take_the_types_of_the_schema():
    fields = {"text": "007", "stars": "3", "pinned": "True", "tags": '["a"]', "due": "null"}
    body = "".join(f"<parameter={key}>{value}</parameter>" for key, value in fields.items())
    expected = {"text": "007", "stars": 3, "pinned": True, "tags": ["a"], "due": None}
    assert read(f"<function=note>{body}</function>") == ("", [("note", expected)])


def test_an_xml_value_keeps_its_tags_and_indentation():
    value = "  <b>x</b> </function> and </parameter> too"
    text = f"<function=note><parameter=text>\n{value}\n</parameter></function>"
    assert read(text) == ("", [("note", {"text": value})])


def test_only_what_could_be_markup_is_held_back():
    guard = CallGuard(TOOLS)
    assert guard.feed("Sure, `a` <") == "Sure, `a` "
    assert guard.feed("b> [") == "<b> "
    assert guard.feed('x]\n{"name": "') == "[x]\n"
    assert guard.feed("A") == '{"name": "A'


FRAGMENTS = st.sampled_from(
    [
        *"<>[]{}()\"'`\\\n ;a",
        *("<tool_call>", "</tool_call>", "<think>", "</think>", "<function=note>", "</function>"),
        *("<parameter=text>", "</parameter>", "[TOOL_CALLS]", "<|channel|>", "<|message|>"),
        *("```", "weather", "[weather(", JSON, ARGS),
    ]
)


@seeded
@given(st.lists(FRAGMENTS, max_size=25))
def test_any_text_reads_the_same_however_it_is_cut(chunks):
    text = "".join(chunks)
    assert run(chunks) == run([text]) == run(text)


@seeded
@given(st.lists(FRAGMENTS | st.text("é😀\t/", max_size=3)).map("".join))
def test_a_string_argument_may_hold_anything(value):
    call = json.dumps({"name": "note", "arguments": {"text": value}})
    assert read(f"<tool_call>{call}</tool_call>") == ("", [("note", {"text": value})])


def test_a_long_argument_can_arrive_a_character_at_a_time():
    value = "word < " * 15_000
    _, [call] = run(f"<function=note><parameter=text>{value}</parameter></function>")
    assert call.arguments == {"text": value}
