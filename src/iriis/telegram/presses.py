"""What the owner's press of a button does."""

from contextlib import suppress
from uuid import UUID

from iriis.activities import calls, intake
from iriis.channels.channel import SendError
from iriis.channels.telegram.buttons import Verb, read_button
from iriis.channels.telegram.parts import Span, Tag, split
from iriis.channels.telegram.updates import Press
from iriis.core.errors import ConflictError, NotFoundError
from iriis.store import telegram_chat
from iriis.telegram.commands import switch
from iriis.telegram.owner import Owner

_GONE = "That is no longer there."


async def take_press(owner: Owner, press: Press) -> None:
    pressed = read_button(press.data)
    if not (pressed and press.message):
        return
    message = press.message.message_id
    try:
        outcome = await _act(owner, *pressed)
    except ConflictError as error:
        outcome = str(error)
    except NotFoundError:
        outcome = _GONE
    with suppress(SendError):  # Telegram takes an answer only for a short while after the press.
        await owner.bot.answer_press(press.id, outcome)
    # The outbox removes them too, but knows nothing of a deleted question, or of a second copy.
    if pressed[0] != "command":
        with suppress(SendError):
            await owner.bot.remove_buttons(owner.chat, message)


async def _act(owner: Owner, verb: Verb, id: UUID) -> str:
    db, workflows = owner.db, owner.workflows
    match verb:
        case "approve" | "decline":
            answer = await intake.answer(
                db, workflows, id, approve=verb == "approve", always=False, channel="telegram"
            )
            return f"{answer.capitalize()}."
        case "hang-up":
            await calls.decline(db, workflows, id)
            return "Declined."
        case "command":
            command = await telegram_chat.command_of(db, id)
            await owner.show(split([Span(command or "", (Tag("pre"),))]))
            return "" if command else _GONE
        case "switch":
            name = await telegram_chat.conversation_name(db, id)
            if name:
                await switch(owner, name)
            return "" if name else _GONE
