"""Every exchange, with whether the owner then corrected it."""

from collections.abc import AsyncIterator
from dataclasses import dataclass, replace
from datetime import datetime

from iriis.core.actions import Receipt
from iriis.memory.episode import is_correction
from iriis.store import exchanges
from iriis.store.database import Db
from iriis.store.exchanges import Said


@dataclass(frozen=True)
class Exported:
    conversation: str
    time: datetime
    message: str | None
    reply: str | None
    receipts: list[Receipt]
    corrected: bool


async def every_exchange(db: Db) -> AsyncIterator[Exported]:
    for id, name in await exchanges.conversations(db):
        last: Said | None = None
        async for said in exchanges.said_in(db, id):
            if last and last.imported and said.imported and said.message is None:
                last = replace(last, reply="\n\n".join(filter(None, (last.reply, said.reply))))
                continue
            if last:
                # A retry repeats old words, which were no answer to the reply before it.
                yield _exported(name, last, None if said.is_retry else said.message)
            last = said
        if last:
            yield _exported(name, last, None)


def _exported(conversation: str, said: Said, following: str | None) -> Exported:
    corrected = said.was_retried or bool(said.reply and following and is_correction(following))
    return Exported(conversation, said.created, said.message, said.reply, said.receipts, corrected)
