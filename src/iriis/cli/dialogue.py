"""The owner's side of a conversation in the terminal: messages, replies and questions."""

import sys
from functools import cached_property
from typing import TYPE_CHECKING, Any
from urllib.parse import quote
from uuid import uuid4

from rich.panel import Panel
from rich.text import Text

from iriis.agent.closing import INTERRUPTED
from iriis.cli.client import Api
from iriis.cli.reply_view import ReplyView
from iriis.cli.terminal import complain, inert, out
from iriis.core.errors import IriisError, UnavailableError

if TYPE_CHECKING:
    from prompt_toolkit import PromptSession


class Dialogue:
    """A question is answered by typing, as on any channel, so it ends a reply as `done` does."""

    def __init__(self, api: Api, conversation: str) -> None:
        self._api = api
        self._conversation = conversation
        self._question: dict[str, Any] | None = None
        self._receipts_shown: set[str] = set()
        self._asked: set[str] = set()

    @property
    def has_open_question(self) -> bool:
        return self._question is not None

    @property
    def awaits_answer(self) -> bool:
        """The open question came of a message sent from here."""
        return self._question is not None and self._question["id"] in self._asked

    @cached_property
    def _prompt(self) -> "PromptSession[str]":
        from prompt_toolkit import PromptSession

        return PromptSession([("bold", "› ")])

    def read_line(self) -> str:
        if not sys.stdin.isatty():
            return input().strip()
        out.print()
        return self._prompt.prompt().strip()

    def respond_to(self, line: str) -> None:
        if self._question and self._question["command"] and line.casefold() == "show":
            out.print(inert(self._question["command"]))
        elif line:
            self.send(line)

    def send(self, text: str) -> None:
        message = turn = str(uuid4())
        heard = 0
        try:
            with ReplyView(self._receipts_shown) as view:
                for event in self._api.chat(message, self._conversation, text):
                    match event.name, event.data:
                        case "session", {"turn": turn}:
                            pass
                        case "sentence", {"text": sentence}:
                            view.sentence(sentence)
                            heard += 1
                        case "status", {"text": status}:
                            view.status(status)
                        case "tool", call:
                            view.tool(call["id"], call["name"], call["status"], call["reason"])
                        case "screen", file:
                            view.note(f"{file['name']}: {self._api.address}{file['url']}")
                        case "confirm", {"id": question}:
                            self._asked.add(question)
                            break
                        case "done", {"receipts": receipts}:
                            view.receipts(receipts)
                        case "error", {"detail": detail}:
                            raise IriisError(detail)
        except KeyboardInterrupt:
            # After an answer we joined the turn half-way, so our count is not its count.
            self._stop(message, turn, text, heard if turn == message else None)
            raise
        self.show_open_questions()

    def show_open_questions(self) -> None:
        """The latest, which is the one that a typed answer goes to."""
        path = f"/api/conversations/{quote(self._conversation, safe='')}/state"
        questions = self._api.call("GET", path)["confirmations"]
        self._question = questions[-1] if questions else None
        if not self._question:
            return
        question = inert(self._question["question"])
        choices = "approve (yes), decline (no), always allow"
        choices += ", or show the command (show)" if self._question["command"] else ""
        if out.is_terminal:
            out.print(Panel(Text(question), border_style="yellow", expand=False), soft_wrap=False)
        else:
            out.print(question)
        out.print(f"Answer: {choices}.", style="dim")

    def _stop(self, message: str, turn: str, text: str, heard: int | None) -> None:
        try:
            self._api.call("POST", f"/api/turns/{turn}/interrupt", {"heard": heard})
        except UnavailableError:
            complain("Iriis is down, so the reply was not stopped. It goes on once Iriis is back.")
            return
        # A write that was under way runs to its end, and the owner must learn how it went.
        *_, last = self._api.chat(message, self._conversation, text)
        afterwards = last.data.get("text", "").partition(INTERRUPTED)[2]
        out.print("Stopped." + inert(afterwards), style="dim")
        with ReplyView(self._receipts_shown) as view:
            view.receipts(last.data.get("receipts", []))
