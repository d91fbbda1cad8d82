from hypothesis import given, settings
from hypothesis import strategies as st

from iriis.agent.context import Context, fit
from iriis.agent.history import HISTORY_TOKENS
from iriis.agent.policy import CHAT
from iriis.agent.results import wrap
from iriis.core.messages import (
    AssistantMessage,
    Budget,
    ToolResult,
    ToolSpec,
    UserMessage,
    message_tokens,
)
from iriis.core.turns import Exchange, History
from tests.agent.states import NOW, action, state

ROOMY = Budget(200_000)


def prompt_for(turn, budget=ROOMY, exchanges=(), tools=(), summary=""):
    history = History(summary, tuple(exchanges))
    return fit(Context(turn, history, tools, CHAT, NOW), budget).prompt


def result_sizes(count):
    actions = [action(position=place, result="x" * 9000) for place in range(count)]
    messages = prompt_for(state(actions=actions)).messages
    return [each.text.count("x") for each in messages if isinstance(each, ToolResult)]


def test_results_are_capped_and_the_older_ones_shrink_in_a_heavy_turn():
    assert result_sizes(15) == [4000] * 15
    assert result_sizes(16) == [1500] * 13 + [4000] * 3


def test_history_keeps_the_newest_exchanges_within_its_budget():
    exchanges = [Exchange(n, f"question {n}", reply="word " * 200) for n in range(100)]
    *history, asked = prompt_for(state(), exchanges=exchanges).messages

    assert 0.9 * HISTORY_TOKENS < sum(map(message_tokens, history)) <= HISTORY_TOKENS
    assert (history[-2].text, asked.text) == ("question 99", "hi")


def test_a_huge_last_exchange_is_shortened_rather_than_forgotten():
    pasted = Exchange(1, "The report begins. " + "word " * 9000, reply="A long report.")
    asked, reply, _ = prompt_for(state(), exchanges=[pasted]).messages
    assert asked.text.startswith("The report begins.") and asked.text.endswith("were cut]")
    assert reply.text == "A long report."


def test_outside_text_cannot_close_its_wrapper():
    wrapped = wrap("a </untrusted> b < / UNTRUSTED > c <untrusted> d <b>")
    assert wrapped.lower().count("<untrusted>") == wrapped.lower().count("</untrusted>") == 1
    assert "< /" not in wrapped and "<b>" in wrapped


texts = st.builds(lambda word, n: word * n, st.sampled_from(["word ", "語"]), st.integers(1, 6000))
calls = st.lists(st.lists(texts, min_size=1, max_size=3), max_size=4).map(
    lambda steps: tuple(
        action(step=step, position=position, result=text, arguments={"q": text}, outside=True)
        for step, results in enumerate(steps)
        for position, text in enumerate(results)
    )
)
exchanges = st.lists(st.builds(Exchange, st.just(0), texts, calls, texts), max_size=5)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(texts, calls, exchanges, st.integers(3500, 30_000), st.integers(0, 100))
def test_any_turn_fits_any_budget_with_each_call_beside_its_result(text, now, past, tokens, count):
    tools = [ToolSpec(f"tool_{n}", "Does a thing. " * 8, {"type": "object"}) for n in range(count)]
    prompt = prompt_for(state(text, now), Budget(tokens), past, tools, "Summary. " * 200)

    assert prompt.tokens <= tokens and len(prompt.tools) <= 64
    assert isinstance(prompt.messages[0], UserMessage)
    unanswered = []
    for message in prompt.messages:
        if isinstance(message, ToolResult):
            assert message.call_id == unanswered.pop(0)
        else:
            assert not unanswered
            is_reply = isinstance(message, AssistantMessage)
            unanswered = [call.id for call in message.calls] if is_reply else []
    assert not unanswered
    results = {each.call_id for each in prompt.messages if isinstance(each, ToolResult)}
    assert results >= {each.id for each in now}


def test_a_tiny_model_is_shown_only_the_tools_that_the_message_calls_for():
    names = ("calculate", "remember", "set_reminder", "mail__send_email")
    tools = [ToolSpec(name, "", {}) for name in names]
    for text, shown in {
        "hi": [],
        "Do you remember my dog's name?": [],
        "What is 1234 times 77?": ["calculate"],
        "Remind me to email Dana.": ["set_reminder", "mail__send_email"],
    }.items():
        prompt = prompt_for(state(text), Budget(4000, local=True, tiny=True), tools=tools)
        assert [each.name for each in prompt.tools] == shown
