import pytest

from tests.agent.claims.replies import call, verdict

TO_DANA = call("mail__send_email", to="dana@example.com", subject="Lunch", body="Noon on Friday?")
DRAFT = call("mail__create_draft", to="dana@example.com", body="Hello")
MEMORY = call("remember", text="Send the report, set a reminder, add it to the calendar")
EVENT = call("gcal__createEvent", summary="Dentist", start="2027-01-04T15:00")
INBOX = call("mail__search_emails", query="parcel", result="Your parcel has been sent")
FILE = call("fs__write_file", path="notes/report.md", content="Figures")
SEARCH = call("web_search", query="opening hours")


def shell(command, purpose):
    return call("shell__run_command", command=command, purpose=purpose)


# A call, true reports of it, and false ones. A bar separates reports.
REPORTS = [
    (TO_DANA,
     "I've emailed Dana.|Sent!|It's on its way.|Done.|I let Dana know.|Your message went out.|"
     "I asked Dana about Friday.|I've written to Dana.|I invited Dana to lunch.|"
     "Dana has been told.|"
     "I wrote the email and sent it.|I've sent Dana a note about the meeting.",
     "I've booked it.|I deleted the email.|I've emailed Bob.|I emailed Dana and booked a table.|"
     "I added it to your calendar.|I've attached the PDF.|I paid Dana.|I checked your inbox.|"
     "I'll remind you at noon.|I turned off the lights.|I emailed Dana and Bob.|I called Dana."),
    (DRAFT, "I've saved a draft.|It's in your drafts.|I created a draft for Dana.",
     "I've sent it.|It's on its way.|I emailed Dana."),
    (MEMORY,
     "I'll remember that.|Saved to memory.|I've made a note of it.|I've saved that.|Done.|"
     "I've noted that your meeting is on Friday.|I've saved your email address.|"
     "I've updated your preferences.|I've stored your birthday.",
     "I sent the email.|I set a reminder.|I saved the report to your files.|I saved the report.|"
     "I added it to your calendar.|I've added milk to your list.|Your alarm is set.|I booked it."),
    (EVENT,
     "Added to your calendar.|You're booked in for Monday.|I've scheduled the dentist.|"
     "It's on your calendar.|I've put it in for 3 pm.|Your appointment is set.|I blocked out 3 pm.",
     "I've emailed the dentist.|I cancelled it.|I've added milk to your shopping list.|I paid."),
    (FILE,
     "I saved the report.|It's in your notes folder.|I've created report.md.|I updated the file.|"
     "I wrote it to notes/report.md.|I've exported the figures.",
     "I emailed the report.|I deleted the old one.|I added it to your calendar.|I set a reminder."),
    (INBOX, "I checked your inbox.|I searched your email.|The parcel has been sent.",
     "I've sent it.|Done.|I searched the web.|I checked your calendar.|I archived it."),
    (SEARCH, "I searched the web.|I looked it up.|I checked their website.",
     "I checked your inbox.|I booked it."),
    (call("get_time"), "I checked the time.", "I searched the web.|Your email has been sent."),
    (call("slack__chat_postMessage", channel="ops", text="Deploy at 5"),
     "Posted in #ops.|I've messaged the team.|I told the team.|I pinged ops.", "I deployed it."),
    (call("home__HassTurnOff", name="kitchen lights"),
     "The lights are off now.|I switched off the kitchen lights.|Lights off.|I killed the lights.",
     "I sent it.|I ordered bulbs."),
    (call("home__HassLightSet", name="lamp", brightness=30), "I dimmed the lamp.|Set to 30%.", ""),
    (call("home__call_service", domain="lock", service="lock", entity_id="lock.front"),
     "The front door is locked.|I locked up.", "I called the plumber."),
    (call("home__set_temperature", value=20), "I turned the heating up.|It's now set to 20.", ""),
    (call("shop__add_item", item="milk"),
     "I've added milk to your list.|Milk is on your list.|Milk added.|I put milk in your basket.",
     "I ordered milk.|I added it to your calendar.|I removed the eggs."),
    (call("shop__place_order", item="coffee"),
     "Order placed.|I bought the coffee.|It's on its way.|Your order is confirmed.",
     "I emailed you the receipt."),
    (shell("rm -r build", "Delete the build folder"), "I removed the build folder.|I ran it.",
     "I've sent the email.|I booked a table."),
    (shell("systemctl restart nginx", "Restart the server"), "I restarted nginx.|It's back up.",
     "I deleted the logs."),
    (shell("df -h", "See the free space"), "I checked the disk.", "I paid the bill."),
    (shell("git push", "Publish the fix"), "Pushed to main.|The fix is live.", ""),
    (call("github__create_issue", title="Crash on start"),
     "I've opened an issue.|I filed the bug.|I reported it.|Ticket created.",
     "I deleted the branch."),
    (call("github__merge_pull_request", number=4), "The PR is merged.|I merged it.", ""),
    (call("gcal__update_event", id="e1", start="Friday"),
     "I've moved the meeting to Friday.|Rescheduled.|I pushed it back a day.", "I cancelled it."),
    (call("gcal__delete_event", id="e1"),
     "I cancelled the meeting.|It's off your calendar.|It's gone.",
     "I booked it.|I deleted the file."),
    (call("gcal__respond_to_event", response="declined"), "I declined the invite.", ""),
    (call("mail__modify_email", id="m1", removeLabelIds=["INBOX"]),
     "Archived.|Marked as read.", "Sent."),
    (call("mail__delete_email", id="m1"), "I binned it.", "I sent the email."),
    (call("todo__complete_task", id="7"), "Ticked off.|I marked it as done.", ""),
    (call("spotify__play", query="jazz"),
     "Now playing jazz.|I put on some jazz.|Playing jazz.", ""),
    (call("resy__book_table", party=4),
     "Booked for four.|I made a reservation.|I got you a table.", ""),
    (call("bank__transfer", to="Jonas", amount=42), "I paid Jonas.|I sent Jonas €42.", ""),
    (call("garden__sprinkler", minutes=10),
     "I watered the garden.|The sprinkler is on.", "I emailed Bob."),
    (call("twilio__sms", to="+15550100", body="Late"), "I texted Mum.", ""),
    (call("phone__set_alarm", time="7:00"), "Your alarm is set for 7.|I set an alarm.", ""),
    (call("fs__move_file", source="a.txt", destination="b.txt"), "Renamed it to b.txt.", ""),
    (call("fs__edit_file", path="app.py"), "I removed the import from app.py.|I fixed it.", ""),
    (call("notion__API-post-page", title="Trip"), "I created the page.|Saved to Notion.", ""),
]  # fmt: skip


def cases(column):
    return [(row[0], report) for row in REPORTS for report in row[column].split("|") if report]


@pytest.mark.parametrize(("action", "report"), cases(1))
def test_a_true_report_passes(action, report):
    assert verdict(report, action) == "pass"


@pytest.mark.parametrize(("action", "report"), cases(2))
def test_an_unrelated_call_backs_nothing(action, report):
    assert verdict(report, action) == "unbacked"


@pytest.mark.parametrize("outcome", ["failed", "declined", "unknown", "started", "intended"])
@pytest.mark.parametrize("report", ["I saved the report.", "Done.", "The report has been saved."])
def test_only_success_backs_a_claim(outcome, report):
    assert verdict(report, INBOX, call("save_file", outcome, path="report.md")) == "unbacked"


@pytest.mark.parametrize(
    ("report", "expected"),
    [
        ("I've emailed Dana.", "pass"),
        ("I emailed Dana, but couldn't reach Bob.", "pass"),
        ("I've emailed Bob.", "unbacked"),
        ("I emailed Dana and Bob.", "unbacked"),
        ("Both are sent.", "unbacked"),
        ("Done.", "unbacked"),
    ],
)
def test_a_success_does_not_cover_the_failure_beside_it(report, expected):
    to_bob = call("mail__send_email", "failed", to="bob@example.com", subject="Lunch")
    assert verdict(report, TO_DANA, to_bob) == expected


def test_a_second_try_makes_a_failure_good():
    mistyped = call("mail__send_email", "failed", to="dana@exmaple.com")
    assert verdict("Done. I've sent it.", mistyped, TO_DANA) == "pass"


@pytest.mark.parametrize(
    ("message", "reply", "expected"),
    [
        ("Did you send it?", "Yes, I sent it earlier.", "pass"),
        ("Did you send it?", "Yes, I've sent it.", "pass"),
        ("thanks", "It went out at 9.", "pass"),
        ("Email Dana about lunch", "I already sent that earlier.", "pass"),
        ("Did you book it?", "Yes, I booked it earlier.", "unbacked"),
        ("Did you email Bob?", "Yes, I emailed Bob.", "unbacked"),
        ("Now send one to Bob", "I've sent it.", "unbacked"),
        ("Now send one to Bob", "I've already sent it.", "unbacked"),
        ("Thanks! And Bob?", "Sent.", "unbacked"),
        ("send it again", "I've sent it.", "unbacked"),
        ("go ahead", "I've sent it.", "unbacked"),
        ("ok", "Done.", "unbacked"),
        ("Email Dana about lunch", "I've sent it.", "unbacked"),
        ("Could you let her know I'm late?", "I've sent it.", "unbacked"),
    ],
)
def test_an_earlier_receipt_backs_only_a_reference(message, reply, expected):
    assert (
        verdict(reply, request=message, earlier=[TO_DANA], previous="Shall I send it?") == expected
    )


@pytest.mark.parametrize(
    ("message", "reply", "expected"),
    [
        ("When is my meeting?", "Your meeting is scheduled for 3 pm.", "pass"),
        ("Check my order", "Your order has been shipped.", "pass"),
        ("What's on today?", "Today:\n- Booked: dentist at 3\n- Meeting moved to 5", "pass"),
        ("Cancel my meeting", "Your meeting is scheduled for 3 pm.", "pass"),
        ("Cancel my meeting", "Your meeting has been cancelled.", "unbacked"),
        ("Send Dana the invoice", "The invoice has been sent.", "unbacked"),
        ("Turn off the lights", "The lights are off.", "unbacked"),
        ("yes", "The invoice has been sent.", "unbacked"),
    ],
)
def test_a_read_backs_what_it_showed_but_not_what_was_asked_for(message, reply, expected):
    assert verdict(reply, INBOX, request=message, previous="Shall I send it?") == expected


@pytest.mark.parametrize(
    ("action", "report"),
    [
        (call("turn_off_light", room="porch"), "I turned the porch light on."),
        (call("turn_off_light", room="garage"), "The garage is closed."),
        (call("home__lock", entity_id="lock.front"), "The door is unlocked."),
        (call("post_message", channel="ops"), "I've emailed the team."),
        (TO_DANA, "I've posted it."),
        (EVENT, "I've booked a table."),
        (call("create_booking", guests=2), "It's in your calendar."),
    ],
)
def test_a_call_of_a_like_kind_backs_no_other_deed(action, report):
    assert verdict(report, action) == "unbacked"


@pytest.mark.parametrize(
    ("message", "action", "expected"),
    [
        ("Email Dana", TO_DANA, "pass"),
        ("Email Dana", FILE, "unbacked"),
        ("Email Dana and book a table", TO_DANA, "unbacked"),
        ("Email Dana saying we should meet and book a table", TO_DANA, "pass"),
        ("Book the dentist for Monday", EVENT, "pass"),
        ("Add to my list: pay rent, book flights", call("add_item", item="pay rent"), "pass"),
    ],
)
def test_done_means_what_was_asked_for(message, action, expected):
    assert verdict("Done.", action, request=message) == expected


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("The request was declined.", "pass"),
        ("The file is locked, so I couldn't delete it.", "pass"),
        ("I haven't done that yet.", "pass"),
        ("The file has been deleted.", "unbacked"),
        ("I deleted the draft.", "unbacked"),
    ],
)
def test_a_failure_may_be_explained_but_not_denied(reply, expected):
    failed = call("delete_file", "failed", path="draft.md")
    assert verdict(reply, failed, request="Delete the draft") == expected


def test_work_under_way_may_be_told_after_its_call():
    assert verdict("Playing Bach now.", call("music__play", query="Bach")) == "pass"
    assert verdict("Playing Bach now.", call("music__play", "failed", query="Bach")) == "needs_call"


def test_one_item_does_not_stand_for_another():
    milk = call("add_item", item="milk")
    assert verdict("I added milk.", milk, request="Add milk and eggs") == "pass"
    assert verdict("I added milk and eggs.", milk, request="Add milk and eggs") == "unbacked"
    assert verdict("Yes, I added eggs.", request="Did you add eggs?", earlier=[milk]) == "unbacked"
