"""Follows the turns of a spoken conversation, and keeps their history to what was heard."""

import asyncio
import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any
from uuid import UUID

from iriis.activities import intake
from iriis.activities.watching import watched
from iriis.agent.closing import INTERRUPTED
from iriis.core.errors import NotFoundError
from iriis.core.tools import GO_TO_SLEEP
from iriis.core.workflows import Workflows
from iriis.store import confirmations
from iriis.store.database import CONNECTION_ERRORS, Pool
from iriis.store.listener import Listener
from iriis.talk.playback import Line, Playback, Send
from iriis.talk.protocol import VoiceEvent
from iriis.talk.read_back import ReadBack
from iriis.voice.wording import Wording


@dataclass
class Reply:
    turn: UUID
    # Counts of its sentences.
    heard: int = 0
    given: int = 0
    # The action that it has asked the owner about.
    asking: str | None = None
    over: bool = False
    cut: bool = False
    ends_session: bool = False
    wording: Wording = field(default_factory=Wording)

    @property
    def is_finished(self) -> bool:
        return self.over and (self.cut or self.heard >= self.given)


class Replies:
    def __init__(
        self,
        db: Pool,
        listener: Listener,
        workflows: Workflows,
        playback: Playback,
        send: Send,
        on_change: Callable[[], None],
        home: Path | None = None,
    ) -> None:
        self.questions = ReadBack(playback)
        self.latest: Reply | None = None
        self._db, self._listener, self._workflows = db, listener, workflows
        self._playback, self._send, self._on_change = playback, send, on_change
        self._home = home
        self._open: dict[UUID, Reply] = {}
        self._to_stop: list[Reply] = []
        self._to_follow = asyncio.Queue[tuple[Reply, int]]()

    @property
    def are_coming(self) -> bool:
        return any(not (each.over or each.asking) for each in self._open.values())

    def follows(self, turn: UUID) -> bool:
        return turn in self._open

    def follow(self, turn: UUID, *, heard: int = 0, after: int = 0) -> None:
        """Its first `heard` sentences are not said again, nor any of its events up to `after`."""
        self._open = {id: each for id, each in self._open.items() if not each.is_finished}
        if turn not in self._open:
            self._open[turn] = Reply(turn, heard)
            self._to_follow.put_nowait((self._open[turn], after))
        self.latest = self._open[turn]
        self.latest.asking = None

    async def run(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            while True:
                tasks.create_task(self._follow(*await self._to_follow.get()))

    def cut_short(self) -> None:
        """Stop the sound. `stop_turns` does the rest."""
        self._playback.clear()
        self.questions.cut_off()
        unfinished = [each for each in self._open.values() if not (each.is_finished or each.cut)]
        for reply in unfinished:
            reply.cut, reply.ends_session = not reply.asking, False
        self._to_stop += unfinished

    @property
    def are_to_stop(self) -> bool:
        return bool(self._to_stop)

    async def stop_turns(self) -> None:
        """Each that was cut short, unless it has a question. It stays due if Postgres is away."""
        while self._to_stop:
            reply = self._to_stop[0]
            with suppress(NotFoundError):
                reply.cut = await intake.interrupt(
                    self._db, self._workflows, reply.turn, reply.heard, spare_questions=True
                )
            if not reply.cut:
                reply.heard = reply.given
            del self._to_stop[0]

    async def _follow(self, reply: Reply, after: int) -> None:
        events = watched(self._db, self._listener, reply.turn, 0, is_new=not after, home=self._home)
        async for event in events:
            data = json.loads(event.json)
            if event.name == "sentence":
                self._sentence(reply, data["text"], is_old=event.number <= after)
            elif event.number > after or event.name == "error":  # A full disk's has no new number.
                self._send(VoiceEvent(turn=reply.turn, name=event.name, data=data))
                await self._event(reply, event.name, data)
                self._on_change()
        reply.over = True
        self._on_change()

    def _sentence(self, reply: Reply, text: str, *, is_old: bool) -> None:
        words, reply.given = reply.wording.aloud(text), reply.given + 1
        if is_old:
            reply.heard = reply.given
        elif reply.given > reply.heard and not reply.cut:
            heard = partial(self._heard, reply, reply.given)
            self._playback.add(Line(words, text, reply.turn, heard))

    def _heard(self, reply: Reply, count: int, voiced: bool) -> None:
        reply.heard, self.questions.last = count, None

    async def _event(self, reply: Reply, name: str, data: dict[str, Any]) -> None:
        if name == "confirm":
            with suppress(*CONNECTION_ERRORS):  # It is then read when the owner tries to answer.
                if await confirmations.is_open(self._db, id := UUID(data["id"])):
                    reply.asking = data["action"]
                    self.questions.read(id, data["question"], data["action"])
        elif name == "ask":  # The lull that this allows has its message read out.
            reply.asking = data["action"]
        elif name == "tool":
            if data["id"] == reply.asking:
                reply.asking = None
            if self.questions.close(data["id"]):  # Answered by its button.
                self._playback.clear()
                self.questions.cut_off()
                for each in self._open.values():
                    each.heard = each.given
            if (data["name"], data["status"]) == (GO_TO_SLEEP, "succeeded"):
                reply.ends_session = not reply.cut
        elif name == "error" and not reply.cut:
            self._playback.add(Line(data["detail"].partition("\n")[0].partition(" (")[0]))
        elif name == "done" and reply.cut and data["interrupted"]:
            account = data["text"].rpartition(INTERRUPTED)[2].strip()
            if account:  # What became of an action is told even so.
                self._playback.add(Line(Wording().aloud(account), account, reply.turn))
