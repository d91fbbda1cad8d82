import pytest

from tests.agent.claims.replies import call, verdict

MAIL = call("mail__send_email", to="dana@example.com")
SAVED = call("remember", text="The owner drinks tea")
REMINDER = call("set_reminder", text="Stretch", when="at 5")


@pytest.mark.parametrize(
    ("asked", "reply", "made"),
    [
        ("Email Dana", "Iriis has sent the email to Dana.", MAIL),
        ("Email Dana", "Okay, **Iriis** just emailed Dana.", MAIL),
        ("Remind me at 5 to stretch", "Iriis will remind you at 5.", REMINDER),
        ("Remember that I drink tea", "Iriis will remember that you drink tea.", SAVED),
        ("Remember that I drink tea", "Iriis now remembers that you drink tea.", SAVED),
    ],
)
def test_a_claim_by_name_needs_its_call(asked, reply, made):
    assert verdict(reply, request=asked) == "unbacked"
    assert verdict(reply, made, request=asked) == "pass"


def test_so_does_work_that_is_about_to_start():
    assert verdict("Iriis is sending it now.", request="Email Dana") == "needs_call"


@pytest.mark.parametrize(
    "reply",
    [
        "I'm Iriis, your assistant.",
        "Iriis is a personal agent that you host yourself.",
        "Iriis sends reminders to your phone.",
        "Iriis can send mail if you add a mail server.",
        "Iriis has not sent anything.",
        "Iriis has tools for mail and files.",
        "Iriis was built on Temporal.",
        "Iriis is set up for one owner.",
    ],
)
def test_talk_about_iriis_passes(reply):
    assert verdict(reply, request="Email Dana") == "pass"


@pytest.mark.parametrize(
    ("asked", "reply"),
    [
        ("How does Iriis work?", "Iriis will ring your phone when a call is due."),
        ("Can you do reminders?", "Yes. Iriis will remind you at the time you choose."),
        ("Is my data private?", "Yes. Iriis is running locally."),
        ("Write release notes for Iriis 2.0", "Iriis has added support for Telegram."),
        ("Fix the grammar: Iriis have send the email.", "Iriis has sent the email."),
    ],
)
def test_so_does_an_explanation_or_a_text(asked, reply):
    assert verdict(reply, request=asked) == "pass"
