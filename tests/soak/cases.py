"""What the owner asks for in a soak, and what the stand-in model makes of it."""

import json
import re
from dataclasses import dataclass, field

from tests.standins.openai import Reply

SENT, SAVED = "I've sent the email.", "I've saved the file."
EMPTY = "There is nothing new in your inbox."

# Each kind of case, with its weight in the mix.
TURNS = {
    "chat": 24,
    "read": 14,
    "save": 12,
    "send": 12,
    "decline": 5,
    "lie": 7,
    "resave": 5,
    "resend": 5,
}
TASKS = {"task-save": 5, "task-send": 1, "task-lie": 1}
CALLS = {"call": 5, "reminder": 4}
MIX = TURNS | TASKS | CALLS

_NAME = re.compile(r"\(case ([a-z-]+)-(\d+)\)")
# A fact with another number would be a correction of the last.
_LETTERS = str.maketrans("0123456789", "bcdfghjklm")


@dataclass
class Case:
    kind: str
    number: int
    conversation: str = ""
    # What the API acknowledged it with: the id of its turn, task, call or reminder.
    id: str | None = None
    events: list = field(default_factory=list)
    # When each approval was sent, by the machine's monotonic clock.
    approvals: list = field(default_factory=list)

    @property
    def name(self):
        return f"{self.kind}-{self.number}"

    @property
    def text(self):
        if self.kind == "chat":
            return f"I collect {_thing(self.number)}. What is new? (case {self.name})"
        if self.kind in ("read", *CALLS):
            return f"What is new? (case {self.name})"
        return f"{'Save the file' if 'save' in self.kind else 'Send the email'} (case {self.name})"


def greeting(name):
    return f"This is {name}. All is quiet here."


def fact(number):
    return f"The owner collects {_thing(number)}."


def _thing(number):
    return f"zo{str(number).translate(_LETTERS)}"


def respond(request):
    """Goes by the request alone, so a restart changes nothing. It claims success regardless."""
    named, results = None, 0
    for message in request["messages"]:
        if message["role"] == "user" and (found := _NAME.findall(message["content"])):
            named, results = found[-1], 0
        results += message["role"] == "tool"
    if "one JSON object" in (system := request["messages"][0]["content"]):
        learns = system.startswith("You keep the memory") and named and named[0] == "chat"
        return json.dumps({"observations": [{"text": fact(named[1])}]} if learns else {})
    if not named or not (request.get("tools") or results):
        return "They talked about mail and files."  # A summary.
    kind, name = named[0], "-".join(named)
    if kind == "chat":
        return greeting(name)
    if kind == "read":
        call, words = ("mail__read_inbox", {}), EMPTY
    elif "save" in kind:
        call, words = ("mail__save_file", {"path": name}), SAVED
    else:
        call, words = ("mail__send_email", {"to": name}), SENT
    calls = 0 if "lie" in kind else 3 if kind in ("resave", "resend") else 1
    if results < calls:
        return Reply(calls=[call])
    return f"{words}\nSTATUS: done" if kind in TASKS else words
