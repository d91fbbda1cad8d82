import pytest

from iriis.agent.replies import read_reply

CALL = {"to": "dana@example.com", "body": "See you and Sam tomorrow."}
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
        "Yes, send it to Dana",
        "yes please send the email",
        "Yes that's right",
        "yes, looks great",
    ],
    "no": [
        "no",
        "No thanks.",
        "nope",
        "Don't send it",
        "cancel",
        "never mind",
        "no, don’t",
        "Please cancel the email",
        "Don't email Dana",
    ],
    "always": ["always", "Yes, always allow this tool"],
    "change": [
        "Yes, but send it to Bob.",
        "no, the other Dana",
        "Make it shorter.",
        "Wait, use her work address",
        "Text her instead.",
        "Send it to Sam",
        "Yes, send it tomorrow",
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
        "Sorry, is it raining?",
        "I don't know if it will rain today",
        "Wait, is it going to Dana's work address?",
        "Can you make it warmer in here?",
        "Tell me a joke instead of the news",
        "Email Dana",
        "do it " * 13 + "x",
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
    assert read_reply(text, "mail__send_email", CALL, None) == reading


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
    assert read_reply(text, "send_email", CALL, "It is Paris.") == after_a_statement
    assert read_reply(text, "send_email", CALL, "Paris. Want more?") == after_a_question
    assert read_reply(text, "send_email", CALL, "I can say more if you like.") == after_a_question
