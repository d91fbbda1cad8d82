"""Sends what is in the outbox. Each send is tried on its own, until it is acknowledged."""

import asyncio
import logging
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from functools import partial
from uuid import UUID

from temporalio import activity

from iriis.activities.services import Services
from iriis.agent.sentences import sentences
from iriis.channels.channel import SendError, Sending
from iriis.core.flatten import flatten
from iriis.core.notices import ALERTS, ChannelName, Notice
from iriis.core.secrets import redact
from iriis.core.text import as_markdown
from iriis.store import deliveries
from iriis.store.database import CONNECTION_ERRORS, transaction
from iriis.store.deliveries import Send
from iriis.store.errors import log_unexpected

log = logging.getLogger(__name__)

_GIVE_UP_AFTER = timedelta(days=1)
_LONGEST_PAUSE = 300
# A ring is no use once it is over, so it is tried more often.
_LONGEST_PAUSE_OF_A_RING = 5
_TRIES_BEFORE_WARNING = 3
_READ_FOR_A_SENTENCE = 4_000


@dataclass(frozen=True)
class SendRef:
    id: int
    channel: ChannelName


class Deliveries:
    def __init__(self, services: Services) -> None:
        self._db = services.db
        self._channels = services.channels
        self._ring = timedelta(seconds=services.settings.ring_seconds)

    @activity.defn
    async def plan_delivery(self, delivery: UUID) -> list[SendRef]:
        """The sends that are still open."""
        unplanned, only = await deliveries.to_plan(self._db, delivery)
        if unplanned and (notice := await deliveries.notice(self._db, delivery)):
            targets = [
                (name, target)
                for name, channel in self._channels.items()
                if only is None or name in only
                for target in await channel.targets(notice)
            ]
            await deliveries.plan(self._db, delivery, targets)
        sends = await deliveries.open_sends(self._db, delivery)
        return [SendRef(each.id, each.channel) for each in sends]

    @activity.defn
    async def send(self, id: int) -> float | None:
        """One try, if it is due. Gives the seconds until the next, or None if there is none."""
        send = await deliveries.open_send(self._db, id)
        if send and send.wait <= 0 and (notice := await deliveries.notice(self._db, send.delivery)):
            try:
                if self._has_rung_out(send, notice):
                    async with transaction(self._db) as db:
                        await deliveries.withdraw(db, call=notice.call)
                else:
                    await self._try(send, notice)
            except SendError as error:
                await self._failed(send, notice, error)
            send = await deliveries.open_send(self._db, id)
        return send.wait if send else None

    def _has_rung_out(self, send: Send, notice: Notice) -> bool:
        """After downtime a send may come before the call's own workflow has ended the ringing."""
        is_ring = notice.kind == "ring" and notice.call is not None and send.status == "pending"
        return is_ring and datetime.now(UTC) - notice.created > self._ring

    async def _try(self, send: Send, notice: Notice) -> None:
        channel = self._channels.get(send.channel)
        if channel is None:
            raise SendError("That channel is no longer set up.", permanent=True)
        if notice.kind == "report" and send.channel in ALERTS:
            notice = replace(notice, text=first_sentence(notice.text))
        note_part = partial(deliveries.note_part, self._db, send.id)
        sending = Sending(notice, send.target, send.parts, note_part)
        is_new = send.status == "pending"
        try:
            await (channel.send if is_new else channel.withdraw)(sending)
        except (SendError, *CONNECTION_ERRORS):
            raise
        except Exception as error:
            id = log_unexpected(log, f"Sending by {send.channel}", error)
            raise SendError(f"Something went wrong (error {id}).") from None
        while True:
            try:
                return await deliveries.record(self._db, send, "sent" if is_new else "withdrawn")
            except CONNECTION_ERRORS:  # Letting go now would send it again.
                await asyncio.sleep(0.2)

    async def _failed(self, send: Send, notice: Notice, error: SendError) -> None:
        cause = redact(str(error))
        is_ring = notice.kind == "ring" and send.status == "pending"
        pause = min(
            2 ** min(send.tries, 10), _LONGEST_PAUSE_OF_A_RING if is_ring else _LONGEST_PAUSE
        )
        expired = datetime.now(UTC) - notice.created > _GIVE_UP_AFTER
        # The owner is waiting for a test's outcome, and would be puzzled by it hours later.
        is_final = error.permanent or notice.kind == "test"
        if is_final or (expired and send.tries >= _TRIES_BEFORE_WARNING):
            await deliveries.record(self._db, send, "failed", cause)
            log.warning("A %s could not be sent by %s. %s", notice.kind, send.channel, cause)
            return
        await deliveries.record(self._db, send, send.status, cause, max(pause, error.wait))
        if send.tries + 1 == _TRIES_BEFORE_WARNING:
            log.warning("A %s is still to be sent by %s. %s", notice.kind, send.channel, cause)


def first_sentence(report: str) -> str:
    """With any heading before it. Secrets are masked first, since half of one is not known."""
    text = redact(flatten(report[:_READ_FOR_A_SENTENCE]))
    return as_markdown(next(iter(sentences(text)), ""))
