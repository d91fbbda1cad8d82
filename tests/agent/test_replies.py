import pytest

from iriis.agent.replies import read_reply

CASES = {
    "yes": [
        "yes",
        "Y",
        "Yes, please!",
        "ok",
        "sure, go ahead",
        "send it",
        "Yep do it.",
        "👍",
        "ja",
    ],
    "no": ["no", "No thanks.", "nope", "Don't send it", "cancel", "never mind", "no, don’t"],
    "always": ["always", "Yes, always allow this tool"],
    "change": [
        "Yes, but send it to Bob.",
        "no, the other Dana",
        "Make it shorter.",
        "Wait, use her work address",
        "Text her instead.",
        "Don't send that until Monday.",
    ],
    None: [
        "yes?",
        "thanks",
        "Yesterday was fun.",
        "What is the weather like?",
        "Actually, what time is it?",
        "Is it a yes or no question?",
        "No problem, what else is new",
        "Sorry, email Bob too",
        "yes no",
        "delete it",
        "Tell me a joke.",
        "yes " * 20_000,
    ],
}


@pytest.mark.parametrize(
    ("text", "reading"),
    [(text, reading) for reading, texts in CASES.items() for text in texts],
    ids=lambda value: str(value)[:30],
)
def test_a_message_straight_after_the_question(text, reading):
    assert read_reply(text, "mail__send_email", None) == reading


@pytest.mark.parametrize(
    ("text", "after_a_statement", "after_a_question"),
    [
        ("ok", None, None),
        ("yes", "yes", None),
        ("no", "no", None),
        ("approve", "yes", "yes"),
        ("decline", "no", "no"),
    ],
)
def test_the_more_was_said_since_the_plainer_an_answer_must_be(
    text, after_a_statement, after_a_question
):
    assert read_reply(text, "send_email", "It is Paris.") == after_a_statement
    assert read_reply(text, "send_email", "Paris. Want more?") == after_a_question
