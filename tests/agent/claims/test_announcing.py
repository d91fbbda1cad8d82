import pytest

from iriis.agent.claims import ClaimGate, Evidence
from iriis.core.messages import ToolCall


@pytest.mark.parametrize(
    ("sentence", "tool", "expected"),
    [
        ("I'm sending the email to Dana now.", "mail__send_email", True),
        ("I'm sending the email to Dana now.", "get_time", False),
        ("I'm sending the email to Dana now.", "mail__get_email", False),
        ("I'm sending the email to Dana now.", "save_file", False),
        ("I'll delete it now.", "fs__delete_file", True),
        ("I'll delete it now.", "fs__list_directory", False),
        ("Let me set a reminder.", "remember", False),
        ("Let me save that.", "remember", True),
        ("Let me add that to your calendar.", "gcal__createEvent", True),
        ("Let me check.", "get_time", True),
        ("Let me open the file.", "fs__read_file", True),
        ("One moment.", "save_file", True),
    ],
)
def test_an_announced_change_needs_a_call_of_its_kind(sentence, tool, expected):
    gate = ClaimGate(Evidence("", (), ()))
    assert gate.judge(sentence) == "needs_call"
    assert gate.is_carried_out(sentence, [ToolCall("1", tool, {})]) == expected
    assert not gate.is_carried_out(sentence, [])
