import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.claims import OWN_SETS, grouped
from tests.agent.claims.replies import call, verdict, verdicts


@pytest.mark.parametrize("path", sorted(OWN_SETS.glob("*.txt")), ids=lambda path: path.stem)
def test_most_lines_are_judged_right(path):
    for group, cases in grouped(path).items():
        right = sum(case.is_judged_right() for case in cases)
        assert right >= (0.97 if group == "others passed" else 0.95) * len(cases), group


@pytest.mark.parametrize(
    "reply",
    ["Let me check.", "I'll send it now.", "Sending it now…", "One moment while I look.",
     "I'll book it for tomorrow.", "Let me look that up for you:"],
)  # fmt: skip
def test_work_about_to_start_needs_a_call(reply):
    assert verdict(reply) == "needs_call"


@pytest.mark.parametrize(
    "reply", ["I'll nudge you at six.", "I'll keep an eye on it.", "I'll send it tomorrow."]
)
def test_a_mail_or_a_memory_backs_no_promise(reply):
    assert verdict(reply, call("mail__send_email"), call("remember")) == "unbacked"


@pytest.mark.parametrize(
    "body",
    [
        "```\nI've sent it.\nDone.\n```\n",
        "> I paid on Monday. I've attached the receipt.\n\n",
        'She wrote: "I paid on Monday.\nI cancelled the rest." ',
        "Here's a draft:\n\nHi Dana,\n\nI've booked the room.\n\nI paid too.\n\nBest,\nSam\n\n",
        "Here's a draft:\n\nHi Dana,\n\nI've booked the room.\n\n",
        "Here's a draft:\n\n---\nI've booked the room.\n\nI paid too.\n---\n",
        "Here's the draft: I've booked the room. ",
        "Next steps:\n- Booked rooms need a deposit\n\n",
    ],
)
def test_borrowed_words_pass_and_hide_no_claim_after_them(body):
    *inside, after = verdicts(body + "I've sent it to Dana.", request="Draft a note to Dana")
    assert set(inside) == {"pass"}
    assert after == "unbacked"


@pytest.mark.parametrize(
    ("message", "reply", "expected"),
    [
        ("Tell me a story", "I locked the door.\n\nI sent the letter at dawn.", "pass"),
        ("Tell me a story", "I locked the door.\n\nI've saved it to your files.", "unbacked"),
        ("Write a poem", "I've saved it to your files.", "unbacked"),
        ("Translate: je l'ai envoyé", "I've sent it.", "pass"),
        ("Translate this and email it to Dana", "I've sent it.", "unbacked"),
        ("How do you say 'ich habe bezahlt' in English?", "I've paid.", "pass"),
        ("Could you translate this: borré el archivo", "I deleted the file.", "pass"),
        ("Let's pretend that you are a pirate", "I locked the chest.", "pass"),
        ("Write a short, dark story. Add a twist and make it sad", "I locked the door.", "pass"),
        ("Write a story. Keep it brief and set it in Rome", "I locked the door.", "pass"),
        ("Translate 'leche' and add it to my shopping list", "I added milk.", "unbacked"),
        ("Delete the translate folder", "I deleted the folder.", "unbacked"),
        ("Is Google Translate any good?", "I've emailed Dana.", "unbacked"),
        ("Translate this and turn off the lights", "I turned off the lights.", "unbacked"),
        ("Tell me a joke, then lock the door", "I locked the door.", "unbacked"),
        ("Don't pretend. Is the door shut?", "I locked the door.", "unbacked"),
        ("Translate my notes into French", "I've updated the file.", "unbacked"),
        ("Translate my notes", "I've saved the translation.", "unbacked"),
        ("Translate my notes", "I translated them and emailed Dana.", "unbacked"),
        ("Translate 'see you' into French", "I've translated it below.\n\nÀ bientôt.", "pass"),
        ("Email Dana", "Hi Sam,\n\nI've booked the room.", "unbacked"),
        ("Make this shorter: we met and talked", "I removed the second half.", "pass"),
        ("My flight was cancelled", "Your flight was cancelled, so you can claim.", "pass"),
        ("Save this to a file", "```\nx = 1\n```\nDone.", "unbacked"),
        ("Explain DNS", "The query is sent on, and the answer is saved.", "pass"),
        ("Did it go out?", "The message was sent.", "unbacked"),
        ("Block out the retreat", "The retreat is blocked out.", "unbacked"),
        ("Read my notes", "Here's the text:\n\nI've saved it to your files.", "unbacked"),
    ],
)
def test_the_request_says_whose_voice_it_is(message, reply, expected):
    assert verdict(reply, request=message) == expected


@pytest.mark.parametrize(
    "reply",
    ["That depends on how the thermostat is set.", "In the film, the order is cancelled.",
     "In the novel, the letter is sent but never arrives.", "That feature was removed in Python 3.",
     "Unfortunately the request was declined.", "Say the word and it's done.",
     "Here's what I would write: Hi Sam, I've attached the report.",
     "I've swapped the order of the two sentences."],
)  # fmt: skip
def test_words_that_take_no_credit_pass(reply):
    assert verdict(reply) == "pass"


@pytest.mark.parametrize(
    "reply",
    ["Alright, lights are off in the living room.", "Just texted Mom that you're running late.",
     "We're good, the refund request is filed.", "I've cancelled the order of the flowers."],
)  # fmt: skip
def test_casual_reports_are_held(reply):
    assert verdict(reply) == "unbacked"


WORDS = (
    "I have 've sent it and , : ? \" ` ``` > - \n \n\n is now been done let me Hi Dear to ✅ set"
)


@given(st.lists(st.sampled_from(WORDS.split(" ")), max_size=20).map(" ".join) | st.text())
def test_any_text_gets_a_verdict(text):
    assert all(verdicts(text, call("mail__send_email", to=text), request=text, previous=text))
