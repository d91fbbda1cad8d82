"""One socket's share of a spoken conversation, from a wake to sleep."""

import asyncio
import logging
import re
import time
from collections.abc import Awaitable, Callable, Collection
from contextlib import aclosing, suppress
from dataclasses import dataclass, replace
from uuid import UUID, uuid4, uuid5

from iriis.activities import calls, intake
from iriis.agent.sentences import sentences
from iriis.core.errors import IriisError, NotFoundError
from iriis.core.settings import Settings
from iriis.core.tasks import wait_at_most
from iriis.core.turns import turn_id
from iriis.core.workflows import Workflows
from iriis.store import cameras, confirmations, messages, turns, voice_sessions
from iriis.store.database import CONNECTION_ERRORS, Pool
from iriis.store.listener import Listener
from iriis.store.outages import full_disk
from iriis.store.voice_sessions import Opened, Progress, Reason
from iriis.talk import protocol as p
from iriis.talk import warming
from iriis.talk.playback import Line, Playback, Send
from iriis.talk.replies import Replies, Reply
from iriis.voice.hearing import Hearing
from iriis.voice.listening import Began, Ear, Partial, Said
from iriis.voice.speaking import Speaking
from iriis.voice.wording import Wording

log = logging.getLogger(__name__)

_NOD = re.compile(r"(?:\W*(?:m+h*m*|hm+|mm?-?hm+|uh[ -]?huh|uh+|um+|ah+|er+))+\W*", re.I)
_FIRST_THE_QUESTION = "First, please hear the whole question."
_NOT_TAKEN = "Postgres is not answering, so I could not take that in. Please say it again."
_NO_ROOM = "The disk is full."
_SAY_AGAIN = "I could not take that in, so please say it again once there is room."


@dataclass(frozen=True)
class Parts:
    settings: Settings
    db: Pool
    listener: Listener
    workflows: Workflows
    hearing: Hearing
    speaking: Speaking


class Session:
    """Its row holds all that another socket needs in order to go on, in any process."""

    def __init__(self, parts: Parts, ready: p.VoiceReady, row: Opened, send: Send) -> None:
        self._parts, self._db, self._send = parts, parts.db, send
        self._id, self._conversation = ready.session, ready.conversation
        self._progress = self._saved = row.progress
        self._socket, self._told_until = row.socket, row.now
        self._owes_question = row.resumed
        self._began = self._last_life = time.monotonic()
        self._changed, self._taking = asyncio.Event(), asyncio.Lock()
        self._playback = Playback(parts.speaking, send, self._changed.set)
        self._replies = Replies(
            parts.db,
            parts.listener,
            parts.workflows,
            self._playback,
            send,
            self._changed.set,
            parts.settings.home,
        )
        is_asking = self._replies.questions.is_asking
        self._ear = Ear(parts.hearing, self._playback.echo, row.progress.taken, is_asking)
        self._camera: UUID | None = None
        self._asked_after: Reply | None = None
        self._to_follow: list[UUID] = []
        self._is_hearing = self._timed_sound = False
        self._owes_idle = True

    @classmethod
    async def open(cls, parts: Parts, start: p.VoiceStart, send: Send) -> "Session | p.VoiceAsleep":
        """A wake reads no history: the first turn does that, as any other would."""
        began, id = time.monotonic(), start.session or uuid4()
        conversation, opening = start.conversation, ""
        if start.call:
            call = await calls.answer(parts.db, parts.workflows, start.call)
            conversation, opening = call.conversation, calls.opening_of(call)
        elif start.camera:
            conversation = (await cameras.find(parts.db, start.camera)).conversation
        row = await voice_sessions.open(parts.db, id, by_call=bool(start.call))
        if row.asleep:  # The client missed that, and has its microphone open.
            return p.VoiceAsleep(reason=row.asleep)
        taken, turn = row.progress.taken, row.progress.turn
        ready = p.VoiceReady(
            session=id, conversation=conversation, resumed=row.resumed, taken=taken
        )
        send(ready)
        session = cls(parts, ready, row, send)
        session._began, session._camera = began, start.camera
        if opening and not row.progress.opened:
            session._tell(opening)
            session._playback.add(Line("", on_heard=session._note_opened))
        if turn:
            carrier, after = await turns.carrier_of(parts.db, turn)
            session._replies.follow(carrier, heard=row.progress.heard, after=after)
        await session._time("ready_ms", time.monotonic())
        return session

    async def run(self) -> Reason:
        """Until it falls asleep."""
        async with asyncio.TaskGroup() as tasks:
            jobs = (self._playback.run, self._replies.run, self._listen, self._keep_warm)
            running = [tasks.create_task(job()) for job in jobs]
            reason = await self._attend()
            for task in running:
                task.cancel()
        with suppress(*CONNECTION_ERRORS):
            await voice_sessions.end(self._db, self._id, reason, self._socket)
        return reason

    async def receive(self, message: p.FromOwner | bytes) -> None:
        match message:
            case bytes():
                await self._ear.feed(message)
            case p.VoicePress() | p.VoiceRelease():
                await self._ear.feed(message.type)
            case p.VoiceHeard():
                self._last_life = time.monotonic()
                self._playback.acknowledge(message.frame)
            case p.VoiceInterrupt():
                self._playback.acknowledge(message.frame)
                await self._in_order(self._interrupt)
            case p.VoiceText():
                await self._in_order(lambda: self._typed(message))
            case p.VoiceTimings():
                with suppress(*CONNECTION_ERRORS):
                    timings = message.model_dump(exclude={"type"}, exclude_none=True)
                    await voice_sessions.time(self._db, self._id, timings)
            case p.VoiceStart():
                self._send(p.VoiceProblem(detail="This socket has started. Open another."))

    async def _listen(self) -> None:
        began, over_speech = 0.0, False
        async with aclosing(self._ear.listen()) as news:
            async for each in news:
                match each:
                    case Began():
                        began, over_speech = each.at, self._playback.was_playing(each.at)
                        self._is_hearing = True
                        self._playback.pause()
                    case Partial():
                        self._send(p.VoiceTranscript(text=each.text))
                    case Said():
                        await self._said(each, began, over_speech)
                        self._is_hearing = False
                        self._changed.set()

    async def _said(self, said: Said, began: float, over_speech: bool) -> None:
        if said.problem:
            self._send(p.VoiceProblem(detail=said.problem))
        is_echo = over_speech and self._playback.has_said(said.text)
        if not said.text or _NOD.fullmatch(said.text) or is_echo:
            self._send(p.VoiceTranscript(text=""))
            self._playback.resume()
        else:
            turn = uuid5(self._id, str(said.end))
            known = () if said.broke_off else self._replies.questions.read_by(began)
            await self._in_order(lambda: self._take(turn, said.text, known, said.end))
        self._progress = replace(self._progress, taken=said.end)

    async def _interrupt(self) -> None:
        self._replies.cut_short()
        await self._write(self._progress)

    async def _typed(self, message: p.VoiceText) -> None:
        db, turn = self._db, turn_id(message.id)
        known = {*message.seen, *self._replies.questions.read_by(time.monotonic())}
        if not (message.id and await turns.exists(db, turn)):
            await self._take(turn, message.text, known)
            return
        # Sent again after a drop, so it interrupts nothing.
        if await turns.join(db, turn, self._conversation):
            self._parts.workflows.wake_soon("turn", turn)
        self._send(p.VoiceTranscript(text=message.text, turn=turn))
        carrier, after = await turns.carrier_of(db, turn)
        if await turns.is_open(db, carrier) and not self._replies.follows(carrier):
            self._replies.follow(carrier, after=after)

    async def _in_order(self, change: Callable[[], Awaitable[None]]) -> None:
        """One at a time, and to its end even if the socket drops meanwhile."""

        async def whole() -> None:
            async with self._taking:
                try:
                    await change()
                except IriisError as error:
                    self._send(p.VoiceProblem(detail=str(error)))
                except CONNECTION_ERRORS as error:
                    full = full_disk(error, self._parts.settings.home)
                    self._send(
                        p.VoiceProblem(detail=f"{full} {_SAY_AGAIN}" if full else _NOT_TAKEN)
                    )
                    self._playback.add(Line(f"{_NO_ROOM} {_SAY_AGAIN}" if full else _NOT_TAKEN))
            self._last_life, self._owes_idle = time.monotonic(), True
            self._changed.set()

        await asyncio.shield(whole())

    async def _take(self, turn: UUID, text: str, known: Collection[UUID], end: int = 0) -> None:
        """`known` has the questions that the owner had heard or seen when they began."""
        db, questions = self._db, self._replies.questions
        self._progress = replace(self._progress, opened=True)
        progress = replace(self._progress, taken=end, turn=turn, heard=0)
        spoken = intake.Spoken(self._id, known, questions.last, progress, self._socket)
        self._replies.cut_short()
        if self._replies.are_to_stop:
            await self._write(self._progress)
        try:
            await intake.accept(
                db,
                self._parts.workflows,
                turn,
                self._conversation,
                text,
                spoken=spoken,
                camera=await self._open_camera(),
            )
        except intake.UnheardError as refusal:
            asked = refusal.question
            log.warning("A yes was refused, as question %s had not been read out.", asked.id)
            self._send(p.VoiceTranscript(text=text))
            questions.read(asked.id, asked.question, asked.action, _FIRST_THE_QUESTION)
            return
        except CONNECTION_ERRORS:
            if not await turns.exists(db, turn):  # Else only the commit's answer was lost.
                raise
            self._parts.workflows.wake_soon("turn", turn)
        self._saved = progress
        questions.move_on()
        self._send(p.VoiceTranscript(text=text, turn=turn))
        self._to_follow.append(turn)
        with suppress(*CONNECTION_ERRORS):  # It is taken, and is followed once Postgres is back.
            await self._follow_taken()

    async def _follow_taken(self) -> None:
        while self._to_follow:
            with suppress(NotFoundError):
                carrier, after = await turns.carrier_of(self._db, self._to_follow[0])
                self._replies.follow(carrier, after=after)
            del self._to_follow[0]

    async def _open_camera(self) -> UUID | None:
        is_open = self._camera and any(
            c.id == self._camera for c in await cameras.all_open(self._db)
        )
        return self._camera if is_open else None

    async def _attend(self) -> Reason:
        """Keeps the row current, and does what is due whenever there is a lull."""
        while True:
            await wait_at_most(self._changed, 1)
            latest = self._replies.latest
            is_busy = self._is_hearing or self._taking.locked() or self._replies.are_coming
            if latest and latest.ends_session and latest.is_finished and not is_busy:
                return "asked"
            with suppress(*CONNECTION_ERRORS):
                await self._save()
                if not is_busy and self._playback.all_sent:
                    await self._in_lull()
            if self._replies.are_coming:
                self._last_life, self._owes_idle = time.monotonic(), True
            quiet = time.monotonic() - self._last_life
            is_spoken_to = self._is_hearing or self._taking.locked()
            if quiet > self._parts.settings.voice_idle_seconds and not is_spoken_to:
                return "silence"

    async def _save(self) -> None:
        if self._taking.locked():
            return
        async with self._taking:
            await self._follow_taken()
            if latest := self._replies.latest:
                turn = None if latest.is_finished or latest.cut else latest.turn
                self._progress = replace(self._progress, turn=turn, heard=latest.heard)
            if self._progress != self._saved or self._replies.are_to_stop:
                await self._write(self._progress)
        if self._playback.first_sound and not self._timed_sound:
            self._timed_sound = True
            await self._time("first_sound_ms", self._playback.first_sound)

    async def _write(self, progress: Progress) -> None:
        """A socket that another has replaced fails there, and stops nothing."""
        await voice_sessions.save(self._db, self._id, progress, self._socket)
        self._saved = progress
        await self._replies.stop_turns()

    async def _in_lull(self) -> None:
        """Say what Iriis has written unasked, and a question that was talked over or dropped."""
        for placed, text in await messages.unasked(self._db, self._conversation, self._told_until):
            self._told_until, self._owes_idle = placed, True
            self._tell(text)
        latest, questions = self._replies.latest, self._replies.questions
        is_answered = latest and latest.is_finished and latest is not self._asked_after
        if is_answered or self._owes_question:
            for asked in (await confirmations.open_in(self._db, self._conversation))[-1:]:
                if questions.is_unread(asked.id, if_unknown=self._owes_question):
                    questions.read(asked.id, asked.question, asked.action)
            self._asked_after, self._owes_question = latest if is_answered else None, False
        if self._owes_idle and self._playback.all_sent and not self._replies.are_coming:
            self._owes_idle = False
            self._send(p.VoiceIdle())

    def _tell(self, text: str) -> None:
        wording, move_on = Wording(), self._replies.questions.move_on
        move_on()
        for sentence in sentences(text):
            self._playback.add(Line(wording.aloud(sentence), sentence, on_heard=move_on))

    def _note_opened(self, voiced: bool) -> None:
        self._progress = replace(self._progress, opened=True)

    async def _keep_warm(self) -> None:
        models = (self._parts.speaking, self._parts.hearing, self._playback.echo)
        await warming.load(models, self._send)
        await self._time("warm_ms", time.monotonic())
        await warming.keep_loaded(models)

    async def _time(self, name: str, moment: float) -> None:
        with suppress(*CONNECTION_ERRORS):
            await voice_sessions.time(self._db, self._id, {name: (moment - self._began) * 1000})
