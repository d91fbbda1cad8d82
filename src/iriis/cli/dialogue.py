"""The owner's side of a conversation in the terminal: messages, replies and questions."""

import sys
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote
from uuid import uuid4

from rich.filesize import decimal
from rich.panel import Panel
from rich.text import Text

from iriis.agent.closing import INTERRUPTED
from iriis.cli.attachments import Attachments, expanded, paths_in
from iriis.cli.client import Api
from iriis.cli.reply_view import ReplyView
from iriis.cli.saving import save
from iriis.cli.terminal import complain, err, inert, out
from iriis.core.errors import IriisError, UnavailableError
from iriis.core.handles import without_handles

if TYPE_CHECKING:
    from prompt_toolkit import PromptSession

# Other messages may have come after the reply.
_LOOKED_AT = 20


@dataclass(frozen=True)
class _Paused:
    """A message whose reply waits for the answer to an expert's question."""

    message: str
    text: str
    ask: dict[str, str]


class Dialogue:
    """A question is answered by typing, as on any channel, so it ends a reply as `done` does."""

    def __init__(self, api: Api, conversation: str, save_to: Path | None = None) -> None:
        self.attachments = Attachments(api)
        self.is_interactive = False
        self._api = api
        self._conversation = conversation
        self._path = f"/api/conversations/{quote(conversation, safe='')}"
        self._save_to = save_to
        # Of the last reply that had any.
        self._files: list[dict[str, Any]] = []
        self._question: dict[str, Any] | None = None
        self._receipts_shown: set[str] = set()
        self._asked: set[str] = set()
        self._paused: list[_Paused] = []

    @property
    def has_open_question(self) -> bool:
        return self._question is not None

    @property
    def awaits_answer(self) -> bool:
        """The open question came of a message sent from here."""
        is_ours = self._question is not None and self._question["id"] in self._asked
        return is_ours or bool(self._paused)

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
        command, _, rest = line.partition(" ")
        if command == "/attach":
            self.attach(paths_in(rest.strip()))
        elif command == "/save":
            folders = paths_in(rest.strip()) or [self._save_to or Path()]
            self._save(folders[0] if len(folders) == 1 else expanded(Path(rest.strip())))
        elif self._question and self._question["command"] and line.casefold() == "show":
            out.print(inert(self._question["command"]))
        elif line or self.attachments.waiting:
            self.send(line)

    def attach(self, paths: list[Path]) -> None:
        if not paths:
            raise IriisError("Name a file, or drag one here: /attach PATH")
        self.attachments.add(paths)
        if self.is_interactive:
            for file in self.attachments.waiting[-len(paths) :]:
                out.print(f"Attached {_named(file)}. Write a message, or press Enter.", style="dim")

    def send(self, text: str) -> None:
        self._show_reply(str(uuid4()), self.attachments.before(text))
        while self._paused and not self._is_open(self._paused[-1].ask):
            paused = self._paused.pop()
            self._show_reply(paused.message, paused.text, paused.ask)
        if self._paused:
            out.print(inert("The expert {expert} asks: {question}".format(**self._paused[-1].ask)))
        self.show_open_questions()

    def _is_open(self, ask: dict[str, str]) -> bool:
        work = self._api.call("GET", "/api/experts/work", open="true", expert=ask["expert"])
        return any(each["question"] == ask["question"] for each in work["items"])

    def _show_reply(self, message: str, text: str, after: dict[str, str] | None = None) -> None:
        """`after` is an expert's question, up to which the reply has been shown already."""
        turn, heard, has_files = message, 0, False
        try:
            with ReplyView(self._receipts_shown) as view:
                for event in self._api.chat(message, self._conversation, text):
                    match event.name, event.data:
                        case "session", {"turn": turn}:
                            self.attachments.waiting.clear()
                        case "screen", _:
                            has_files = True
                        case name, data if after:
                            heard += name == "sentence"
                            after = None if data == after else after
                        case "ask", ask:
                            self._paused.append(_Paused(message, text, ask))
                            break
                        case "sentence", {"text": sentence}:
                            words = _words(sentence)
                            view.sentence(words)
                            has_files |= words != sentence
                            heard += 1
                        case "status", {"text": status}:
                            view.status(status)
                        case "tool", call:
                            view.tool(call["id"], call["name"], call["status"], call["reason"])
                        case "confirm", {"id": question}:
                            self._asked.add(question)
                            break
                        case "done", {"receipts": receipts}:
                            view.receipts(receipts)
                        case "error", {"detail": detail}:
                            raise IriisError(detail)
        except KeyboardInterrupt:
            self.attachments.waiting.clear()
            # After an answer we joined the turn half-way, so our count is not its count.
            self._stop(message, turn, text, heard if turn == message else None)
            raise
        finally:
            if has_files:  # A reply that broke off may have made some too.
                self._offer_files(turn)

    def _offer_files(self, turn: str) -> None:
        latest = self._api.call("GET", f"{self._path}/messages", limit=_LOOKED_AT)["items"]
        replies = [each for each in latest if each["turn"] == turn and each["role"] == "assistant"]
        if not (replies and replies[0]["files"]):
            return
        self._files = replies[0]["files"]
        if self._save_to:
            self._save(self._save_to)
            return
        for file in self._files:
            out.print(f"{_named(file)}: {self._api.address}{file['url']}")
        way = "/save [FOLDER]" if self.is_interactive else "Next time, --save FOLDER"
        (out if self.is_interactive else err).print(f"{way} saves a reply's files.", style="dim")

    def _save(self, folder: Path) -> None:
        if not self._files:
            raise IriisError("No reply here has had a file yet. Earlier ones are in the app.")
        problems = []
        for file in self._files:
            try:
                path = save(folder, file["name"], self._api.download(file["url"]))
                out.print(inert(f"Saved {path}"))
            except IriisError as error:
                address = self._api.address + file["url"]
                problems.append(f"{file['name']} ({address}) was not saved. {error}")
        if problems:
            raise IriisError("\n".join(problems))

    def show_open_questions(self) -> None:
        """The latest, which is the one that a typed answer goes to."""
        questions = self._api.call("GET", f"{self._path}/state")["confirmations"]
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
        out.print("Stopped." + inert(_words(afterwards)), style="dim")
        with ReplyView(self._receipts_shown) as view:
            view.receipts(last.data.get("receipts", []))


def _named(file: dict[str, Any]) -> str:
    return f"{inert(file['name'])} ({decimal(file['size'])})"


def _words(sentence: str) -> str:
    """Without its markers, but with the space that joins it to its neighbours."""
    core = sentence.strip()
    words = without_handles(core)
    if words == core:
        return sentence
    return sentence.replace(core, words) if words else ""
