"""Gives a look its picture. The owner's question keeps it, as if they had attached it."""

from datetime import datetime

from iriis.core.camera import Look
from iriis.core.handles import attachment_line
from iriis.core.sight import Percept
from iriis.looking.amounts import amount, on_a_dial
from iriis.looking.context import described
from iriis.store import files, looks, messages, readings, turns
from iriis.store.database import Pool, transaction
from iriis.store.readings import Reading


async def give(pool: Pool, look: Look, picture: bytes, percept: Percept, now: datetime) -> None:
    async with transaction(pool) as db:
        asking = await turns.lock(db, look.turn) if look.turn else None
        if await looks.give(db, look.id, picture, percept) and asking:
            name = f"Camera {now:%Y-%m-%d %H.%M.%S}.jpg"
            file = await files.add_own(db, name, "image/jpeg", picture)
            await readings.save(db, file.id, Reading(_text(percept), picture))
            await messages.attach(db, asking.turn.id, file.id, attachment_line(file))


def _text(percept: Percept) -> str:
    lines = ["A photo from the owner's camera.", described(percept)]
    if dial := percept.dial:
        value = amount(on_a_dial(dial.value, dial.scale.span), dial.unit)
        lines.insert(1, f"A dial's needle is at about {value}.")
    return "\n".join(filter(None, lines))
