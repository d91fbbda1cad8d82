"""The nightly look back: insights, patterns, growth and goals, and what to retire."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime

from pydantic import BaseModel

from iriis.core.messages import Budget, Prompt
from iriis.core.mind import ABOUT_THE_OWNER, Draft, Item, Kind, Source
from iriis.core.prompts import prompt
from iriis.memory.answers import Entry, Id, Several, read_answer
from iriis.memory.material import fitted, learn_if_fit, listing
from iriis.memory.tracing import drawn_from
from iriis.store import mind, sources, studies
from iriis.store.database import Connection, Db

_ITEMS = 160
_DAYS = 14
_MOST_NEW = 3
_MOST_GOALS = 5
_MOST_RETIRED = 10
# Only Iriis's view of itself is revised each night, so that is all that it replaces whole.
_REVISED: tuple[Kind, ...] = ("goal", "growth")
_READ: tuple[Kind, ...] = (*ABOUT_THE_OWNER, "insight", "pattern", "lesson", "skill", "loop")


class _Answer(BaseModel):
    insights: Several[Entry] = []
    patterns: Several[Entry] = []
    growth: Several[Entry] = []
    goals: Several[Entry] = []
    retire: Several[Id] = []


async def gather(db: Db, study: int, now: datetime) -> "Consolidation | None":
    latest = (await mind.newest(db, _READ, "active", None, _ITEMS)).items
    aims = await mind.foremost(db, dict.fromkeys(_REVISED, 2 * _MOST_GOALS))
    hours = await studies.hours_active(db, str(now.tzinfo), _DAYS)
    source = Source("consolidation", f"night {study}", now)
    return Consolidation(latest, aims, hours, source) if latest else None


@dataclass(frozen=True)
class Consolidation:
    latest: list[Item]
    aims: list[Item]
    hours: dict[int, int]
    source: Source

    def prompt(self, budget: Budget) -> Prompt:
        hours = ", ".join(f"{hour:02}h: {count}" for hour, count in self.hours.items()) or "(none)"

        def write(share: float) -> str:
            return (
                f"{listing('Memory, newest first', self.latest, share)}\n\n"
                f"{listing('Your goals and growth areas', self.aims, share)}\n\n"
                f"The owner's messages by hour of the day, over {_DAYS} days: {hours}\n"
                f"Today is {self.source.at:%A %d %B %Y}."
            )

        return fitted(prompt(__file__, "consolidation"), write, budget, most_tokens=6_000)

    async def stands(self, db: Connection) -> bool:
        await mind.lock(db)
        return await sources.all_stand(db, (), [each.id for each in self.latest + self.aims])

    async def apply(self, db: Connection, answer: str) -> None:
        proposed = read_answer(answer, _Answer)
        shown = await mind.these(db, [each.id for each in self.latest + self.aims])
        origins = await sources.origins(db, [each.id for each in shown])
        # What the owner wrote, imported or asked to have kept stays until they say otherwise.
        ours = [
            each
            for each in shown
            if each.state == "active" and set(origins[each.id]) <= {"reflection", "consolidation"}
        ]
        retired = [each.id for each in ours if each.id in proposed.retire][:_MOST_RETIRED]
        await mind.set_aside(db, retired, "retired")

        for draft, grounds in self._conclusions(proposed):
            await learn_if_fit(db, draft, replace(self.source, items=grounds))
        revised = {"goal": proposed.goals, "growth": proposed.growth}
        dropped = [
            each.id
            for each in await mind.these(db, [each.id for each in ours])
            if revised.get(each.kind) and each.state == "active" and each.affirmed < self.source.at
        ]
        await mind.set_aside(db, dropped, "retired")

    def _conclusions(self, proposed: _Answer) -> Iterator[tuple[Draft, tuple[int, ...]]]:
        entries: dict[Kind, list[Entry]] = {
            "insight": proposed.insights[:_MOST_NEW],
            "pattern": proposed.patterns[:_MOST_NEW],
            "growth": proposed.growth[:_MOST_NEW],
            "goal": proposed.goals[:_MOST_GOALS],
        }
        evidence = [each for each in self.latest if each.kind not in ("insight", "pattern")]
        for kind, listed in entries.items():
            for entry in listed:
                grounds = drawn_from(entry.text, evidence)
                # An insight needs something to rest on. A pattern may rest on the hours alone.
                if grounds or kind != "insight":
                    yield Draft(kind, entry.text, min(entry.importance or 4, 7)), grounds
