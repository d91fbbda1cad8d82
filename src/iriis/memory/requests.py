"""What a turn asks of memory with a tool call. Each is safe to repeat."""

import re
from dataclasses import dataclass

from iriis.core.actions import OUTSIDE_MARK, turn_of
from iriis.core.handles import attached
from iriis.core.mind import OF_THE_SELF, Draft, Item, Kind, Source
from iriis.core.turns import TurnState
from iriis.memory.mind import Learned, UnfitError, learn
from iriis.memory.tracing import Hearing
from iriis.memory.wording import terms
from iriis.store import conversations, ledger, messages, mind, turns
from iriis.store.database import Connection, Pool, transaction

LEAST_FIT = 0.6

# These bear on every reply, whatever it is about.
_INSTRUCTION = re.compile(
    r"(?i)\b(?:repl(?:y|ies)|answers?|respon(?:d|ses?)|call (?:me|them|him|her)|be called"
    r"|from now on|wants? (?:you|iriis))\b|^(?:always|never)\b"
)
_DROPS = re.compile(r"(?i)\b(?:forget|remove|delete|erase|drop|no longer|any ?more)\b")


@dataclass(frozen=True)
class _Asking:
    """`outside` names the tools whose outside text the model had before it."""

    state: TurnState
    message: int
    outside: list[str]

    def is_doubtful(self, text: str) -> bool:
        return bool(self.outside) and not Hearing(self.state.turn.text).quotes(text)


async def remember(pool: Pool, action: str, text: str, replaces: str) -> Learned:
    async with transaction(pool) as db:
        asking = await _asking(db, action)
        turn, outside = asking.state.turn, asking.is_doubtful(text)
        kind: Kind = "preference" if _INSTRUCTION.search(text) else "fact"
        label = ", ".join(asking.outside) if outside else None
        source = Source("request", str(turn.id), turn.created, label, (asking.message,))
        old = await _meant(db, replaces) if replaces.strip() else []
        replaced = old[0] if len(old) == 1 else None
        return await learn(db, Draft(kind, text, 7, outside), source, replaced)


async def forget(pool: Pool, action: str, fact: str) -> Item:
    async with transaction(pool) as db:
        asking = await _asking(db, action)
        if asking.outside and not _DROPS.search(asking.state.turn.text):
            raise UnfitError("After outside text, only the owner's own words can drop a fact.")
        found = await _meant(db, fact) or await _meant(db, fact, retired=True)
        if len(found) != 1:
            problem = "Several saved facts match" if found else "No saved fact matches"
            raise UnfitError(f"{problem} that. Use `recall`, and give the fact's own words.")
        await mind.set_aside(db, [found[0].id], "retired")
        return found[0]


async def _asking(db: Connection, action: str) -> _Asking:
    await mind.lock(db)
    turn = turn_of(action)
    state, said = await turns.read(db, turn), await messages.of_turn(db, turn)
    if not state or "user" not in said:
        raise UnfitError("The message that asked for this has been deleted.")
    history = await conversations.history(db, state.turn.conversation, turn)
    call = next(each for each in state.actions if each.id == action)
    # Iriis's own words can pass it on long after: in a summary, a report, or what a search finds.
    outside = await ledger.outside_tools(db, state.turn.conversation, call)
    outside += ["a task's report"] * any(each.relayed for each in history.exchanges)
    if state.turn.mode == "chat":
        texts = (state.turn.text, *(each.asked for each in history.exchanges))
        outside += ["a forwarded message"] * any(OUTSIDE_MARK in text for text in texts)
        outside += ["an attachment"] * any(map(attached, texts))
    outside += {each.tool for each in state.actions} & {"search_conversation"}
    return _Asking(state, said["user"][0], outside)


def fit_of(wanted: str, text: str) -> float:
    """The share of the wanted words that a text has."""
    own = set(terms(wanted))
    return len(own.intersection(terms(text))) / max(1, len(own))


async def _meant(db: Connection, text: str, *, retired: bool = False) -> list[Item]:
    """The items that have most of these words, and of those the ones that fit them best."""
    wanted = set(terms(text))
    found = await mind.with_terms(db, list(wanted), "retired" if retired else "active", 20)
    own = {each: set(terms(each.text)) for each in found if each.kind not in OF_THE_SELF}
    fits = {each: fit_of(text, each.text) for each in own}
    best = [each for each, fit in fits.items() if fit == max(fits.values()) and fit > LEAST_FIT]
    return [each for each in best if own[each] == wanted][:1] or best
