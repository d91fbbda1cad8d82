"""A finished turn, as something to learn from."""

import json
import re
from dataclasses import dataclass
from datetime import timedelta
from uuid import UUID

from iriis.core.actions import Action
from iriis.core.handles import attached, brings_outside_text
from iriis.core.mind import Origin, Source
from iriis.core.text import shorten
from iriis.core.turns import Exchange, TurnState
from iriis.memory.material import cut
from iriis.memory.wording import terms
from iriis.store import conversations, messages, turns
from iriis.store.database import Db

FAILURE_LESSON_LASTS = timedelta(days=3)

_CORRECTION = re.compile(
    r"""^\W*(?:no|nope|wrong|incorrect|correction|actually)\b
        (?!\ (?:problem|worries|thanks|thank|rush|idea|need|one|way)\b|,?\ thank|\W*\Z(?<=no))
    | \b(?:that(?:['’]s|\ is|\ was)|this\ is|you(?:['’]re|\ are|\ were)|you\ got\ (?:it|that))
        \ (?:wrong|incorrect|mistaken|not\ (?:right|true|correct|what|it))\b
    | \byou\ got\ (?:the|my)\ \w+\ wrong | \b(?:is|was)n['’]?t\ (?:what\ i|right|correct|true)\b
    | ^\W*not\ (?:that|this|quite)\b | ^it['’]?s\ \w+,\ not\ \w+\W*$
    | \b(?:i\ (?:said|meant|told\ you|asked\ for|didn['’]?t\ (?:say|ask|mean))|not\ what\ i
        |you\ (?:forgot|missed|misunderstood|misheard)|(?:doesn|didn)['’]?t\ work|try\ again)\b
    """,
    re.I | re.X,
)
_PERSONAL = re.compile(r"(?i)\b(?:i|im|my|me|mine|we|our|always|never)\b|\d")
_SHORT_BYTES = 24
_MOST_CALLS_SHOWN = 12
_READ_CHARACTERS = 6_000


def is_correction(message: str) -> bool:
    """Whether it tells Iriis that its last reply was wrong. It reads English."""
    return bool(_CORRECTION.search(message[:_READ_CHARACTERS]))


def is_trivial(state: TurnState) -> bool:
    text = state.turn.text.strip()
    if state.actions or is_correction(text) or len(text.encode()) > _SHORT_BYTES:
        return False
    return not (_PERSONAL.search(text) and terms(text))


@dataclass(frozen=True)
class Episode:
    state: TurnState
    message_id: int
    reply_id: int | None
    reply: str
    before: Exchange | None

    @classmethod
    async def of(cls, db: Db, turn: UUID) -> "Episode | None":
        """None if the owner's message is gone."""
        state, said = await turns.read(db, turn), await messages.of_turn(db, turn)
        if not state or "user" not in said:
            return None
        earlier = (await conversations.history(db, state.turn.conversation, turn)).exchanges
        reply_id, reply = said.get("assistant", (None, ""))
        reply = shorten(reply, _READ_CHARACTERS)
        return cls(state, said["user"][0], reply_id, reply, earlier[-1] if earlier else None)

    @property
    def message(self) -> str:
        return shorten(self.state.turn.request, _READ_CHARACTERS)

    @property
    def messages(self) -> tuple[int, ...]:
        return (self.message_id, self.reply_id) if self.reply_id else (self.message_id,)

    @property
    def shown(self) -> tuple[int, ...]:
        return self.messages + ((self.before.last_message,) if self.before else ())

    @property
    def actions(self) -> list[Action]:
        return [each for each in self.state.actions if not each.erased]

    @property
    def outside(self) -> list[Action]:
        """The calls whose outside text is in what a study reads, if only by way of a reply."""
        calls = [*(self.before.actions if self.before else ()), *self.state.actions]
        return [each for each in calls if each.gave_outside_text and each.status == "succeeded"]

    @property
    def saw_outside(self) -> bool:
        """Also by way of a task's report, of an attachment, or of the notes in its brief."""
        relayed = self.before and (self.before.relayed or attached(self.before.asked))
        return bool(self.outside or relayed or brings_outside_text(self.state.turn.text))

    def source(self, origin: Origin, *, of_reply: bool, outside: bool = False) -> Source:
        """A fact rests on the owner's message alone, and a lesson on the replies as well."""
        turn = self.state.turn
        calls = self.outside or [each for each in self.actions if each.gave_outside_text]
        label = ", ".join(dict.fromkeys(each.tool for each in calls)) if outside else None
        grounds = self.shown if of_reply else (self.message_id,)
        return Source(origin, str(turn.id), turn.created, label, grounds)

    def transcript(self, share: float) -> str:
        calls = self.actions[-_MOST_CALLS_SHOWN:]
        lines = [
            f"Iriis, before: …{self.before.reply[-int(300 * share) - 1 :]}" if self.before else "",
            f"Owner: {cut(self.message, 4000, share)}",
            *(_call(each, share) for each in calls),
            f"Iriis: {cut(self.reply, 1200, share)}",
        ]
        return "\n".join(filter(None, lines))


def _call(action: Action, share: float) -> str:
    arguments = cut(json.dumps(action.arguments, ensure_ascii=False), 200, share)
    # An outside error stays out, so that a lesson from a failure needs no review.
    hidden = action.outside and action.status != "succeeded"
    result = "" if hidden else cut(" ".join(action.result.split()), 300, share)
    return f"Tool {action.tool}({arguments}) {action.status}. {result}".rstrip()
