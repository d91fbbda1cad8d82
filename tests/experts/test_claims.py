import pytest

from iriis.agent.claims import ClaimGate, Evidence
from iriis.core.messages import ToolCall
from tests.agent.states import action

ASKED = action("delegate", outside=True, arguments={"expert": "fact-checker"}, result="All sent.")
TOLD = action("tell_expert", effect="write", result="Sent the owner's message to the expert.")
NOTED = action("keep_note", effect="write", arguments={"text": "The report is for Dana."})
REFUSED = action("delegate", "failed", arguments={"expert": "clerk"}, result="There is no expert.")


@pytest.mark.parametrize(
    ("did", "said", "verdict"),
    [
        (ASKED, "I asked the fact-checker to email Dana.", "pass"),
        (ASKED, "I've passed your question on to the fact checker.", "pass"),
        (ASKED, "I handed it to an expert.", "pass"),
        (ASKED, "I asked Dana.", "unbacked"),
        (ASKED, "I told the fact-checker's boss.", "unbacked"),
        (ASKED, "I've sent the email.", "unbacked"),
        (ASKED, "I asked the fact-checker and sent the report to Dana.", "unbacked"),
        (ASKED, "Done.", "unbacked"),
        (ASKED, "The report has been sent.", "unbacked"),
        (REFUSED, "I asked the clerk.", "unbacked"),
        (TOLD, "I've told the expert.", "pass"),
        (TOLD, "I passed that along.", "pass"),
        (TOLD, "I sent it.", "unbacked"),
        (TOLD, "I've sent the report to Dana.", "unbacked"),
        (NOTED, "I made a note of that.", "pass"),
        (NOTED, "I saved the report.", "unbacked"),
    ],
)
def test_a_word_with_an_expert_backs_only_that(did, said, verdict):
    gate = ClaimGate(Evidence("Save the report and send it to Dana.", [did], ()))
    assert gate.judge(said) == verdict


def test_asking_an_expert_carries_out_the_word_that_it_is_being_asked():
    gate, said = ClaimGate(Evidence("Check this.", [], ())), "I'm asking the clerk now."
    assert gate.judge(said) == "needs_call"
    assert gate.is_carried_out(said, [ToolCall("a", "delegate", {"expert": "clerk"})])
    assert not gate.is_carried_out(said, [ToolCall("a", "get_time", {})])
