"""Iriis's character: written by itself at first, and changed a little each night."""

from dataclasses import dataclass, replace
from datetime import datetime

from pydantic import BaseModel

from iriis.core.messages import Budget, Prompt
from iriis.core.mind import Draft, Item, Source
from iriis.core.prompts import prompt
from iriis.core.text import shorten
from iriis.memory.answers import MalformedError, Several, read_answer
from iriis.memory.material import fitted, learn_if_fit, listing
from iriis.memory.tracing import drawn_from
from iriis.store import mind, sources
from iriis.store.database import Connection, Db

_CHANGED_IN_A_NIGHT = 2
_LEAST_FIELDS = 2
_LONGEST_FIELD = 140


class _Answer(BaseModel):
    purpose: Several[str] = []
    aesthetic: Several[str] = []
    voice: Several[str] = []
    vocabulary: Several[str] = []
    address: Several[str] = []
    rituals: Several[str] = []
    avoid: Several[str] = []


async def exists(db: Db) -> bool:
    return bool(await mind.foremost(db, {"persona": 1}))


async def gather(db: Db, study: int, now: datetime) -> "Portrait | None":
    current = next(iter(await mind.foremost(db, {"persona": 1})), None)
    if current:
        lessons = (await mind.newest(db, ["lesson", "preference"], "active", None, 12)).items
        known = [each for each in lessons if each.affirmed > current.created and not each.expires]
        if not known or "owner" in (await sources.origins(db, [current.id])).get(current.id, ()):
            return None
    else:
        known = await mind.foremost(db, {"preference": 8, "fact": 12})
    return Portrait(current, known, Source("consolidation", f"persona {study}", now))


@dataclass(frozen=True)
class Portrait:
    current: Item | None
    known: list[Item]
    source: Source

    def prompt(self, budget: Budget) -> Prompt:
        def write(share: float) -> str:
            if not self.current:
                return listing("What you know of the owner", self.known, share)
            lessons = listing("What you have learned since", self.known, share)
            return f"Your character so far:\n{self.current.text}\n\n{lessons}"

        return fitted(prompt(__file__, "persona"), write, budget)

    async def stands(self, db: Connection) -> bool:
        await mind.lock(db)
        current = next(iter(await mind.foremost(db, {"persona": 1})), None)
        same = (current and current.id) == (self.current and self.current.id)
        return same and await sources.all_stand(db, (), [each.id for each in self.known])

    async def apply(self, db: Connection, answer: str) -> None:
        proposed = {
            name.capitalize(): shorten(" ".join("; ".join(values).split()), _LONGEST_FIELD)
            for name, values in read_answer(answer, _Answer).model_dump().items()
            if values
        }
        old = self.current.text.splitlines() if self.current else []
        fields = {name: value for name, _, value in (line.partition(": ") for line in old)}
        changed = [(name, value) for name, value in proposed.items() if fields.get(name) != value]
        if not self.current and len(changed) < _LEAST_FIELDS:
            raise MalformedError("it said too little")
        changes = dict(changed[:_CHANGED_IN_A_NIGHT] if self.current else changed)
        if not changes:
            return
        grounds = set(drawn_from(" ".join(changes.values()), self.known))
        for each in await sources.of(db, self.current.id) if self.current else ():
            grounds.update(each.items)
        text = "\n".join(f"{name}: {value}" for name, value in (fields | changes).items())
        source = replace(self.source, items=tuple(grounds))
        await learn_if_fit(db, Draft("persona", text), source)
