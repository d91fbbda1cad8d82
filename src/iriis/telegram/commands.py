"""The commands in the bot's menu."""

import re
from contextlib import suppress

from iriis.activities import intake
from iriis.channels.telegram.buttons import button
from iriis.core.errors import NotFoundError
from iriis.core.handles import without_handles
from iriis.core.text import shorten
from iriis.core.turns import DEFAULT_CONVERSATION
from iriis.store import overviews, telegram, telegram_chat
from iriis.store.overviews import Overview
from iriis.telegram.owner import Owner

COMMANDS = {
    "stop": "Stop what Iriis is doing",
    "switch": "Choose a conversation, or name one: /switch NAME",
    "help": "How this chat works",
}
HELP = (
    "Write to me here as you do in the app. A reply to one of my messages goes to that message's "
    "conversation.\n\n" + "\n".join(f"/{name} – {text}" for name, text in COMMANDS.items())
)

# A path such as /etc/hosts is no command.
_COMMAND = re.compile(r"/([A-Za-z]\w{0,31})(?:@\w+)?(?:\s+(.*))?", re.S)
_LISTED = 8
_LONGEST_NAME = 200


def read_command(text: str) -> tuple[str, str] | None:
    """Its name, and whatever follows. An unknown one with more words is an ordinary message."""
    found = _COMMAND.fullmatch(text.strip())
    if not found:
        return None
    name, rest = found[1].lower(), found[2] or ""
    return (name, rest) if name in (*COMMANDS, "start") or not rest else None


async def run_command(owner: Owner, conversation: str, name: str, rest: str) -> None:
    if name == "stop":
        await _stop(owner, conversation)
    elif name == "switch":
        await (switch(owner, rest) if rest else _offer_conversations(owner, conversation))
    else:
        await owner.say(HELP)


async def switch(owner: Owner, name: str) -> None:
    if len(name) > _LONGEST_NAME or len(name.splitlines()) > 1:
        await owner.say(f"A conversation's name is one line, of up to {_LONGEST_NAME} characters.")
        return
    await telegram.switch(owner.db, name)
    known = await telegram_chat.conversation_ids(owner.db, [name])
    new = "" if name in known or name == DEFAULT_CONVERSATION else ", a new conversation"
    await owner.say(f"Your messages now go to “{name}”{new}.")


async def _offer_conversations(owner: Owner, conversation: str) -> None:
    latest = (await overviews.latest(owner.db, None, _LISTED)).items
    ids = await telegram_chat.conversation_ids(owner.db, [each.name for each in latest])
    await owner.say(
        f"Your messages go to “{conversation}”. To change that, choose one or send /switch NAME.",
        [[button(_label(each), "switch", ids[each.name])] for each in latest if each.name in ids],
    )


def _label(conversation: Overview) -> str:
    if conversation.name == DEFAULT_CONVERSATION:
        return conversation.title or conversation.name
    opening = " ".join(without_handles(conversation.first).split())
    return shorten(conversation.title or opening or conversation.name, 40)


async def _stop(owner: Owner, conversation: str) -> None:
    # Newest first, so that none starts up in the place of one that has stopped.
    turns = await telegram_chat.open_turns(owner.db, conversation)
    for turn in turns:
        with suppress(NotFoundError):
            await intake.interrupt(owner.db, owner.workflows, turn, None)
    await owner.say("Stopped." if turns else "There is nothing to stop.")
