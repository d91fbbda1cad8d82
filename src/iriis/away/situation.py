"""Everything that a wake is shown. Each part has a limit, so it never grows with time."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from iriis.agent.memory_block import memory_block
from iriis.agent.results import wrap
from iriis.away.bounds import SESSIONS_A_DAY, Standing
from iriis.core.background import Task
from iriis.core.calls import Call
from iriis.core.messages import Budget, Prompt
from iriis.core.mind import InMind, Item
from iriis.core.prompts import prompt
from iriis.core.text import shorten
from iriis.core.wakes import REACH_OUTS, SESSIONS, Project
from iriis.memory.material import cut, fitted
from iriis.memory.recall import Recall
from iriis.memory.selection import select
from iriis.store import calls, projects, tasks, wakes
from iriis.store.database import Pool
from iriis.store.wakes import Said

_MESSAGES = 12
_MESSAGE_CHARACTERS = 300
_LISTED = 8
_FEEDBACK = timedelta(days=5)
_RECENT = timedelta(days=1)
_MOST_TOKENS = 4_000


@dataclass(frozen=True)
class Situation:
    """`outside` is what the owner's chosen sources say of the day."""

    standing: Standing
    items: Sequence[Item]
    projects: Sequence[Project]
    upcoming: Sequence[Call]
    open_tasks: Sequence[Task]
    missed: Sequence[Call]
    finished: Sequence[Task]
    said: Sequence[Said]
    outside: Sequence[str]

    @property
    def loops(self) -> list[Item]:
        return [each for each in self.items if each.kind == "loop"]

    def prompt(self, name: str, budget: Budget) -> Prompt:
        tokens = min(budget.tokens, _MOST_TOKENS)
        return fitted(
            prompt(__file__, name), lambda share: self._text(share, tokens), budget, tokens
        )

    def _text(self, share: float, tokens: int) -> str:
        standing = self.standing
        others = InMind(tuple(each for each in self.items if each.kind != "loop"))
        block = memory_block(others, standing.now, int(tokens * share))
        plan = next((each.detail for each in standing.today if each.action == "plan"), "")
        thoughts = [each for each in standing.today if each.action != "plan"][-3:]
        recent = [each for each in standing.reach_outs if each.at > standing.now - _FEEDBACK]

        def part(heading: str, lines: Iterable[str], *, outside: bool = False) -> str:
            text = "\n".join(f"- {cut(' '.join(line.split()), 400, share)}" for line in lines)
            return text and f"{heading}:\n{wrap(text) if outside else text}"

        parts = [
            block.steady,
            block.recalled,
            part("Open loops, by id", (f"{each.id}: {each.text}" for each in self.loops)),
            part("Today's plan", [plan] if plan else []),
            part("Agenda, by id", (f"{e.id}: {e.title} ({e.kind})" for e in self.projects)),
            part(
                "Your latest notes",
                (f"{each.id}: {each.notes}" for each in self.projects if each.notes),
                outside=True,
            ),
            part("Already set, and needing nothing from you", self._upcoming()),
            part("The owner's day", self.outside, outside=True),
            part("Recent events", self._events(), outside=True),
            part(
                "Your reach-outs, and whether the owner replied within two hours",
                (
                    f"{self._when(e.at)} {e.action}, {'replied' if e.replied else 'no reply'}: "
                    + shorten(e.text, 120)
                    for e in recent[-_LISTED:]
                ),
            ),
            part(
                "Your last thoughts",
                (
                    f"{self._when(e.at)} {e.action}. {e.withheld or ''} {e.thought}"
                    for e in thoughts
                ),
            ),
            part(
                "The last messages",
                (
                    f"{self._when(e.created)} {'Owner' if e.role == 'user' else 'You'}: {e.text}"
                    for e in self.said
                ),
                outside=True,
            ),
            self._counts(),
        ]
        return "\n\n".join(filter(None, parts))

    def _upcoming(self) -> Iterable[str]:
        for call in self.upcoming:
            yield f"{self._when(call.at)} {call.kind}: {shorten(call.reason, 100)}"
        for task in self.open_tasks:
            when = "running" if task.turn else self._when(task.due)
            yield f"{when} task: {task.title}"

    def _events(self) -> Iterable[str]:
        for call in self.missed:
            yield f"{self._when(call.at)} missed call: {shorten(call.reason, 100)}"
        for task in self.finished:
            told = "not told to the owner" if task.source == "autonomy" else "already reported"
            yield f"Task “{task.title}” {task.status} ({told}): {task.result}"

    def _counts(self) -> str:
        standing, active = self.standing, self.standing.owner_active
        lines = [
            f"It is {standing.now:%A %d %B %Y, %H:%M} ({standing.zone}).",
            f"The owner was last heard from: {self._when(active) if active else 'never'}.",
            f"Today: {standing.count(*REACH_OUTS)} of {standing.bounds.daily_reach_outs} "
            "reach-outs, "
            f"{standing.count(*SESSIONS)} of {SESSIONS_A_DAY} work sessions, "
            f"{standing.tokens:,} of {standing.bounds.daily_tokens:,} tokens.",
        ]
        if objection := standing.objection("message"):
            lines.append(f"You may not message or call now. {objection}")
        return "\n".join(lines)

    def _when(self, time: datetime) -> str:
        return f"{time.astimezone(self.standing.zone):%a %d %b %H:%M}"


async def situation_of(
    db: Pool, recall: Recall, standing: Standing, outside: Sequence[str]
) -> Situation:
    said = await wakes.last_said(db, _MESSAGES, _MESSAGE_CHARACTERS)
    lately = " ".join([each.text for each in said if each.role == "user"][-2:])
    items, _ = await select(db, recall, lately)
    since = standing.now - _RECENT
    return Situation(
        standing,
        items,
        (await projects.listed(db, only_active=True))[: 2 * _LISTED],
        await calls.upcoming(db, _LISTED),
        (await tasks.listed(db, ["scheduled", "running"], None, _LISTED)).items,
        await calls.missed_since(db, since, 3),
        await tasks.finished_since(db, since, 4),
        said,
        outside,
    )
