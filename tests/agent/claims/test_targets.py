"""A call backs only the files, people and errands that it reached."""

import pytest

from tests.agent.claims.replies import call, verdict


def mail(to, outcome="succeeded"):
    return call("mail__send_email", outcome, to=to)


def delete(path, outcome="succeeded"):
    return call("fs__delete_file", outcome, path=path)


def save(path, outcome="succeeded"):
    return call("save_file", outcome, path=path)


MEMORY = call("remember", text="save the report, set a reminder for 5, add milk, get a cab")
READ = call("fs__read_file", path="notes")
REMINDER = call("apple__create_reminder", title="call mum", due="17:00")
CONTACT = call("find_contact", result="Dana Roy: bob@x.com")
CONTACTS = call("find_contact", result="Dana: dana@x.com, Bob: bob@x.com")

# A request, its calls, true reports, and false ones. A bar separates reports.
TURNS = [
    ("Delete a.txt and b.txt", [delete("a.txt")], "I deleted a.txt.|I deleted `a.txt`, not b.txt.",
     "I deleted a.txt and b.txt.|I deleted b.txt.|Both files are deleted.|Done.|Deleted.|"
     "I deleted `b.txt`.|b.txt has been deleted.|I deleted the files.|b.txt and a.txt are gone."),
    ("Delete a.txt and b.txt", [delete("/docs/a.txt"), delete("./b.txt")],
     "I deleted a.txt and b.txt.|Both files are deleted.|Done.", "I deleted c.txt."),
    ("Delete a.txt and b.txt", [delete("a.txt", "failed"), delete("b.txt")], "I deleted b.txt.",
     "I deleted a.txt.|Done.|Deleted.|I deleted both."),
    ("Delete a.txt, b.txt and c.txt", [delete("a.txt"), delete("c.txt")], "", "Done."),
    ("Delete a.txt and b.txt", [call("run", command="rm *.txt")], "I deleted b.txt.|Done.", ""),
    ("Delete a.txt", [call("drive__delete_file", id="1x9")], "I deleted a.txt.", ""),
    ("Merge a.txt and b.txt", [save("c.txt")], "Done.|I saved it as c.txt.", ""),
    ("Email Dana and Sam", [mail("dana@x.com")], "I emailed Dana.",
     "I've emailed both of them.|Done.|Sent.|I emailed Dana and Sam.|I emailed Sam."),
    ("email dana and sam about lunch", [mail("dana@x.com")], "", "Done."),
    ("Email Dana and Sam", [mail(["dana@x.com", "sj@x.com"])], "I emailed both of them.|Done.", ""),
    ("Email Dana and Sam", [mail("team@x.com")], "I emailed Dana and Sam.", ""),
    ("Email Dana about Sam and Bob", [mail("dana@x.com")], "Done.", ""),
    ("Email Dana", [mail("bob@x.com")], "", "I emailed Dana.|Sent.|Done.|Dana has been emailed."),
    ("Email Dana", [mail("dk77@x.com")], "I emailed Dana.|Done.", ""),
    ("Email Dana", [CONTACT, mail("bob@x.com")], "I emailed Dana.", ""),
    ("Email Dana", [CONTACTS, mail("bob@x.com")], "", "I emailed Dana."),
    ("Email Dana at bob@x.com", [mail("bob@x.com")], "I emailed Dana.|Done.", ""),
    ("Email Robert", [mail("bob@x.com")], "I emailed Robert.", ""),
    ("Email Mum", [mail("susan@x.com")], "I emailed Mum.", ""),
    ("Add milk and eggs", [call("add_item", item="milk")], "I added milk.", "Done."),
    ("Set a reminder for 5", [MEMORY], "I've noted that.",
     "All set.|Saved.|Done.|I'll remind you at 5."),
    ("Save the report", [MEMORY], "", "All set.|Saved.|Done.|I saved it.|It's saved."),
    ("Add milk", [MEMORY], "", "Added.|I added milk."),
    ("Get me a cab", [MEMORY], "", "Done."),
    ("Remember that I like tea", [MEMORY], "Done.|Saved.|All set.", ""),
    ("Make a note that the code is 12", [MEMORY], "Done.|Saved.", ""),
    ("Remember to buy milk and call Bob", [MEMORY], "Done.", ""),
    ("Delete what you know about Jo", [call("forget", id="3")], "Done.", ""),
    ("Call me Sam", [MEMORY], "Done.", ""),
    ("I'm vegetarian", [MEMORY], "Saved.", ""),
    ("Save the report", [save("broken", "failed"), save("r.txt")],
     "I saved the report.|Saved.|Done.", "I saved both.|I saved the files.|I saved it as broken."),
    ("Save the report", [save("r.txt"), save("broken", "failed")], "", "I saved the report."),
    ("Read my notes", [READ], "I opened the file and found three items.|Done. Here they are.",
     "I opened the garage.|I opened an issue."),
    ("Read my notes and delete them", [READ], "I opened the file.", "Done."),
    ("Open the garage", [call("get_state", name="garage")], "", "I opened it.|Done."),
    ("Archive that mail", [call("gmail__modify_email", id="1", removeLabelIds=["INBOX"])],
     "I archived it.|Done.", "I deleted it."),
    ("Remind me at 5", [REMINDER], "You'll get a reminder at 5.|I'll remind you at 5.",
     "I'll email Dana tomorrow.|I'll keep an eye on it."),
    ("Wake me at 7", [call("set_alarm", time="7:00")], "I'll wake you at 7.", ""),
    ("Remind me at 5", [call("todo__create_task", title="x")], "I'll remind you at 5.", ""),
    ("Remind me at 5", [call("create_reminder", "failed")], "", "I'll remind you at 5."),
    ("Remind me at 5", [call("delete_reminder", reminder="a")], "", "I'll remind you at 5."),
    ("Remind me at 5", [call("list_reminders")], "", "I'll remind you at 5."),
]  # fmt: skip


@pytest.mark.parametrize(
    ("message", "actions", "reply", "expected"),
    [
        (message, actions, reply, expected)
        for message, actions, true, false in TURNS
        for replies, expected in ((true, "pass"), (false, "unbacked"))
        for reply in filter(None, replies.split("|"))
    ],
)
def test_a_report_passes_only_as_far_as_the_calls_went(message, actions, reply, expected):
    assert verdict(reply, *actions, request=message) == expected
