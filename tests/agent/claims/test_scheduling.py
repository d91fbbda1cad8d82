"""What Iriis's own reminders, calls and tasks stand for."""

import pytest

from iriis.agent.claims import ClaimGate, Evidence
from tests.agent.states import action


def did(tool, result, effect="write", **arguments):
    return action(tool, effect=effect, arguments=arguments, result=result)


WHEN = "Saturday 2 May 2026, 07:00 (UTC)"
CASES = {
    "Remind me to email Dana tomorrow at 7am.": (
        did("set_reminder", f"The reminder is set for {WHEN}.", text="Email Dana", when="7am"),
        [
            "Done.", "Reminder set.", "I've set a reminder for 7 am.", "Your reminder is set.",
            "I'll remind you tomorrow at 7.", "Got it, I'll ping you at 7.", "All set!",
            "You'll get a reminder at 7.", "I've scheduled that for tomorrow.", "Will do.",
            "I'll send you a reminder at 7 tomorrow.", "I've added a reminder to email Dana.",
        ],
        ["I've emailed Dana.", "I'll email Dana at 7.", "I'll call you at 7.", "Sending it now.",
         "I'll keep an eye on her reply.", "I've cancelled it."],
    ),
    "Wake me at 7am.": (
        did("schedule_call", f"The call is set for {WHEN}.", reason="Wake up", when="7am"),
        [
            "Done.", "Your alarm is set.", "Alarm set for 7.", "I've set an alarm for 7 am.",
            "I'll call you at 7.", "I'll ring you at 7 tomorrow.", "I'll wake you at 7.",
            "I've scheduled a wake-up call for 7.", "Your wake-up call is booked for 7.",
        ],
        ["I called you.", "I've called Dana.", "I'll call Dana at 7.", "I've sent the email."],
    ),
    "Find me a ferry, and book it.": (
        did("schedule_task", "The task is set for now.", title="Ferry", goal="Book a ferry"),
        [
            "On it.", "I'll get back to you.", "I've started a background task for that.",
            "I'm looking into it now.", "I'll look into it and let you know.", "Leave it with me.",
            "I've scheduled the task.", "I'll keep an eye on it.", "I've set up a task for it.",
        ],
        ["I've booked the ferry.", "Booked.", "The ferry is booked.", "I've sent you the tickets."],
    ),
    "Cancel my alarm.": (
        did("cancel_scheduled", f"Cancelled the call for {WHEN}: Wake up", "destructive", id="ab"),
        ["Done.", "I've cancelled your alarm.", "Your alarm is cancelled.", "I've removed it."],
        ["I'll call you at 7.", "I've set an alarm."],
    ),
    "Tell the ferry task to look only at night sailings.": (
        did("steer_task", "Updated the task: Ferry", id="ab", text="Only night sailings"),
        ["I've updated the task.", "Done.", "I'll let you know what it finds."],
        ["I've booked it."],
    ),
}  # fmt: skip


@pytest.mark.parametrize("request_text", CASES)
def test_each_backs_its_own_claims_and_no_others(request_text):
    call, true, false = CASES[request_text]
    evidence = Evidence(request_text, [call], [])
    passed = [each for each in true + false if ClaimGate(evidence).judge(each) == "pass"]
    assert set(passed) ^ set(true) == set()
