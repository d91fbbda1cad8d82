"""What the owner's input does to turns, on any channel: change the row, then wake its workflow."""

from collections.abc import Awaitable, Callable, Collection
from contextlib import nullcontext
from dataclasses import dataclass, replace
from uuid import UUID

from iriis.activities.answers import close_question, stop_questions
from iriis.agent.closing import saved_reply
from iriis.agent.replies import Reading, read_reply
from iriis.core.errors import ConflictError, NotFoundError
from iriis.core.notices import ChannelName
from iriis.core.turns import Answer, TurnState
from iriis.core.workflows import Workflows
from iriis.store import (
    cameras,
    confirmations,
    delegations,
    looks,
    messages,
    retries,
    turns,
    voice_sessions,
)
from iriis.store.confirmations import OpenConfirmation
from iriis.store.database import Db, Pool, transaction

_ANSWERS: dict[Reading, Answer] = {
    "yes": "approved",
    "always": "approved",
    "no": "declined",
    "change": "withdrawn",
}
_TOO_LATE: dict[Answer, str] = {
    "approved": "It was already approved.",
    "declined": "It was already declined.",
    "expired": "It expired, and counts as declined.",
    "withdrawn": "A later message replaced it.",
    "stopped": "Its turn was stopped.",
}


@dataclass(frozen=True)
class Spoken:
    """`known` has the questions that were read out in full; `last`, one that nothing followed."""

    session: UUID
    known: Collection[UUID]
    last: UUID | None
    # Committed with the turn, so that its sound is neither lost nor taken twice.
    progress: voice_sessions.Progress | None = None
    socket: int | None = None


class UnheardError(ConflictError):
    def __init__(self, question: OpenConfirmation) -> None:
        super().__init__("A yes counts only once the question has been read out.")
        self.question = question


async def accept(
    db: Pool,
    workflows: Workflows,
    turn: UUID,
    conversation: str,
    text: str,
    channel: ChannelName | None = None,
    *,
    spoken: Spoken | None = None,
    camera: UUID | None = None,
    may_answer: bool = True,
) -> None:
    """A message is the next turn, unless it answers the latest open question.

    With a `camera` it is first asked of that, and the turn follows the answer up.
    """
    voice, reading = spoken.session if spoken else None, None

    async def enqueue(db: Db) -> bool:
        if camera:
            await cameras.lock(db, camera)
        added = await turns.enqueue(db, turn, conversation, text, channel=channel, voice=voice)
        if added and camera and reading in (None, "change"):
            await looks.ask(db, turn, camera, text, turn=turn)
        if spoken and spoken.progress:
            await voice_sessions.save(db, spoken.session, spoken.progress, spoken.socket)
        return added

    for asked in (await confirmations.open_in(db, conversation))[-1:] if may_answer else ():
        is_fresh = spoken and spoken.last == asked.id
        since = None if is_fresh else await confirmations.said_since(db, asked.id)
        reading = read_reply(text, asked.tool, asked.arguments, since)
        if spoken and reading in ("yes", "always") and asked.id not in spoken.known:
            raise UnheardError(asked)
        if reading and await _accept_reply(db, turn, enqueue, asked, reading, channel):
            workflows.wake_soon("turn", asked.turn)
    # The usual message is one statement, and a transaction would cost it two more trips.
    async with transaction(db) if camera or spoken else nullcontext(db) as adding:
        added = await enqueue(adding)
    if added or await turns.join(db, turn, conversation):
        if camera:
            await workflows.start_or_retry("look", turn)
        workflows.wake_soon("turn", turn)


async def _accept_reply(
    pool: Pool,
    turn: UUID,
    enqueue: Callable[[Db], Awaitable[bool]],
    asked: OpenConfirmation,
    reading: Reading,
    channel: ChannelName | None,
) -> bool:
    """The message and its effect are committed together, so a resent yes approves nothing more."""
    async with transaction(pool) as db:
        # An expert's question is followed by the rest of the turn that called on it.
        work = await delegations.get(db, asked.turn)
        carrier = (work and work.root) or asked.turn
        if carrier != asked.turn:
            await turns.lock(db, carrier)
        asking = await turns.lock(db, asked.turn)
        if not (asking and asking.confirmations):  # Deleted just now.
            return False
        if not await enqueue(db):
            return False
        if channel:
            await turns.reply_by(db, carrier, channel)
        if reading != "change":
            await turns.hand_over(db, turn, carrier)
        await close_question(db, asked.id, _ANSWERS[reading], always=reading == "always")
    return True


async def retry(pool: Pool, workflows: Workflows, old: UUID, new: UUID) -> None:
    """Say a turn's message again. It is never read as the answer to a question."""
    async with transaction(pool) as db:
        line = await retries.lock_line(db, old)
        if line is None and not await turns.was_deleted(db, old):
            raise NotFoundError("There is no such turn. Use the id from its session event.")
        if line and new != old and new in line.retries:
            await turns.join(db, new, line.conversation)
        elif line is None or line.text is None:
            raise ConflictError("That turn's message was deleted. Send a new message instead.")
        elif line.is_open:
            raise ConflictError("That turn, or a retry of it, is still open. Wait, or stop it.")
        elif line.is_answer:
            raise ConflictError("That message only answered a question. Retry the turn that asked.")
        else:
            await retries.supersede(db, line.first)
            if not await turns.enqueue(db, new, line.conversation, line.text, line.first):
                raise ConflictError("That id was used for another turn. Give the retry its own.")
    workflows.wake_soon("turn", new)


async def answer(
    pool: Pool,
    workflows: Workflows,
    confirmation: UUID,
    *,
    approve: bool,
    always: bool,
    channel: ChannelName | None = None,
) -> Answer:
    """The same answer again is accepted, and changes nothing."""
    given: Answer = "approved" if approve else "declined"
    async with transaction(pool) as db:
        turn = await confirmations.turn_of(db, confirmation)
        work = await delegations.get(db, turn)
        if channel and work and work.root:  # A caller's lock comes before its expert's.
            await turns.lock(db, work.root)
        standing, is_new = await close_question(db, confirmation, given, always=always)
        if is_new and channel:
            await turns.reply_by(db, (work and work.root) or turn, channel)
    if is_new:
        workflows.wake_soon("turn", turn)
    if standing != given:
        raise ConflictError(f"{_TOO_LATE[standing]} To have it otherwise, ask Iriis anew.")
    return standing


async def interrupt(
    pool: Pool,
    workflows: Workflows,
    turn: UUID,
    heard: int | None,
    *,
    spare_questions: bool = False,
) -> bool:
    """False if it was spared, because it has a question for the owner or is about to."""
    await turns.conversation_name(pool, turn)
    async with transaction(pool) as db:
        state = await turns.lock(db, turn)
        if state is None:
            return True
        if spare_questions and (_has_question(state) or await delegations.is_asking(db, turn)):
            return False
        if state.turn.status != "closed":
            await turns.interrupt(db, turn, heard)
            await stop_questions(db, state)
        elif heard is not None and heard < _sentences_kept(state):
            # Speech lags behind the model, so the owner can cut short a turn that has ended.
            await turns.interrupt(db, turn, heard)
            cut = replace(state, turn=replace(state.turn, interrupted=True, heard=heard))
            await messages.save_reply(db, turn, saved_reply(cut))
    if state.turn.status != "closed":
        workflows.wake_soon("turn", turn)
    return True


def _has_question(state: TurnState) -> bool:
    if any(each.status == "intended" and each.tier == "confirm" for each in state.delegated):
        return True
    following = next((each for each in state.actions if not each.settled), None)
    if following and following.status == "intended" and not state.confirmation_of(following):
        return following.tier == "confirm" and following.tool not in state.allowed
    return any(each.status == "open" for each in state.confirmations)


def _sentences_kept(state: TurnState) -> int:
    return len(state.sentences[: state.turn.heard])
