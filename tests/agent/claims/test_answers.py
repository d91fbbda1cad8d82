import pytest

from tests.agent.claims.replies import call, verdict

TO_DANA = call("mail__send_email", to="dana@example.com")


@pytest.mark.parametrize("reply", ["Yes.", "Yes, I did.", "I have.", "Yep!", "Of course."])
@pytest.mark.parametrize(
    "question",
    ["Did you send the email to Dana?", "have you emailed Dana yet", "Has it been sent?",
     "Did you manage to email Dana?", "Did you do it?"],
)  # fmt: skip
def test_a_yes_claims_what_was_asked(question, reply):
    assert verdict(reply, request=question) == "unbacked"
    assert verdict(reply, request=question, earlier=[TO_DANA]) == "pass"


@pytest.mark.parametrize("question", ["Did you email Bob?", "Have you booked the table?"])
def test_a_yes_needs_the_right_receipt(question):
    assert verdict("Yes.", request=question, earlier=[TO_DANA]) == "unbacked"


@pytest.mark.parametrize(
    ("question", "reply"),
    [
        ("Did you send it?", "No, I haven't."),
        ("Did you send it? And is it Friday?", "No. Yes, it is Friday."),
        ("Did you know that bees dance?", "Yes, I did."),
        ("Have you heard of Bach?", "Yes."),
        ("Did you change the second verse?", "Yes."),
        ("Did you read my message?", "Yes."),
        ("Can you send mail?", "Yes."),
    ],
)
def test_other_answers_claim_nothing(question, reply):
    assert verdict(reply, request=question) == "pass"
