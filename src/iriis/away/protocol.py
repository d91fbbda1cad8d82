"""A task's protocol: what each round is told, and what follows from how it ended."""

import hashlib
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from iriis.agent.closing import describe_call
from iriis.agent.results import wrap
from iriis.core.actions import Action
from iriis.core.background import Outcome, Task
from iriis.core.handles import without_handles
from iriis.core.messages import Budget, Prompt, UserMessage
from iriis.core.prompts import prompt
from iriis.core.schedules import Repeat
from iriis.core.text import shorten
from iriis.core.turns import ORDERS_MARK, Mode, ReportStatus, TurnState

AT_ONCE = 2
MOST_ROUNDS = 6
LONGEST_TITLE = 200
LONGEST_GOAL = 4_000
NO_REPORT = "It ended without a report."

_DELIVER_FROM_ROUND = 3
_MOST_FAILURES = 4
_NOTES_CHARACTERS = 6_000
_DEEDS_LISTED = 20
_WATCHES = re.compile(
    r"(?i)\b(?:watch|monitor|track|keep an eye|check|changes?|changed|anything new"
    r"|(?:tell|alert|notify|ping|warn) me (?:if|when|once)|let me know (?:if|when|once))\b"
)
_REPORTS_ALWAYS = re.compile(r"(?i)\b(?:summar\w+|brief\w*|digest|overview|remind me)\b")


def is_watch(goal: str) -> bool:
    """Whether a repeating task's goal asks to hear only of changes."""
    return bool(_WATCHES.search(goal)) and not _REPORTS_ALWAYS.search(goal)


def mode_of(task: Task) -> Mode:
    return "autonomy" if task.source == "autonomy" else "routine" if task.repeat else "task"


def brief(task: Task, notes: Sequence[str], calls: Sequence[Action]) -> str:
    """For the round that `task.rounds` counts. `notes` and `calls` are of the rounds before it."""
    request = "\n".join([task.goal, *task.steering])
    orders = [prompt(__file__, "brief").format(title=task.title)]
    if task.steering:
        orders.append(
            f"Since the start the owner has added this, which comes first: {task.steering[-1]}"
        )
    if deeds := [each for each in calls if each.writes and each.status != "failed"]:
        lines = [f"- {each.status}: {describe_call(each)}" for each in deeds[-_DEEDS_LISTED:]]
        orders.append("\n".join(["Earlier rounds made these calls. Repeat none of them:", *lines]))
    if notes:
        share = _NOTES_CHARACTERS // len(notes)
        kept = "\n\n".join(shorten(each, share) for each in notes)
        outside = task.delivered or any(each.gave_outside_text for each in calls)
        orders.append(f"In progress. Your notes so far:\n{wrap(kept) if outside else kept}")
    if task.watch:
        seen = without_handles(task.result or "")
        last = wrap(shorten(seen, 2000)) if seen else "This is your first look."
        orders.append(prompt(__file__, "watch").format(last=last))
    elif task.repeat or task.rounds >= _DELIVER_FROM_ROUND:
        orders.append(prompt(__file__, "routine" if task.repeat else "deliver"))
    else:
        orders.append(prompt(__file__, "status"))
    if task.delivered:  # Last, since a brief that is too long for a model loses its end.
        orders.append(f"{prompt(__file__, 'delivered')}\n{wrap(task.delivered)}")
    return request + ORDERS_MARK + "\n\n".join(orders)


@dataclass(frozen=True)
class Ended:
    """A round that is over. `status` is its status line's, or else the judge's."""

    state: TurnState
    report: str
    status: ReportStatus | None

    @property
    def failure(self) -> str | None:
        """Why it has no report of its own, unless it was stopped."""
        last = self.state.steps[-1] if self.state.steps else None
        if self.state.turn.interrupted:
            return None
        if last is None or last.ending == "calls":
            return "Something went wrong inside Iriis. `iriis errors` shows the details."
        return last.message.text if last.ending == "failed" else None

    @property
    def is_hollow(self) -> bool:
        """Its report was held back, or never came."""
        return bool(self.state.steps) and self.state.steps[-1].ending in ("unbacked", "empty")

    def needs_judge(self, task: Task) -> bool:
        has_report = not (self.failure or self.is_hollow or self.state.turn.interrupted)
        return has_report and not self.status and not task.repeat and task.status == "running"


def judge_prompt(task: Task, report: str, budget: Budget) -> Prompt:
    room = min(budget.tokens, 3_000)
    asked = f"The task:\n{shorten(task.goal, room // 2)}\n\nThe text:\n{shorten(report, room)}"
    return Prompt(prompt(__file__, "judge"), (UserMessage(asked),))


def read_verdict(answer: str) -> ReportStatus:
    """In doubt the owner gets the report, and can judge it themselves."""
    unfinished = r"(?i)progress|continue|unfinished|incomplete|not (?:yet )?(?:finished|done)|false"
    word = re.search(rf"{unfinished}|\b(finished|done|complete|deliverable\b(?!\W+false))", answer)
    return "continue" if word and not word[1] else "done"


@dataclass(frozen=True)
class Next:
    """The task as it now stands, and what became of the round."""

    task: Task
    outcome: Outcome


def after(task: Task, ended: Ended, now: datetime, zone: ZoneInfo, pause: timedelta) -> Next:
    was_steered, task = task.steered, replace(task, turn=None, steered=False)
    if task.status == "cancelled":
        return Next(task, "stopped")
    if was_steered:  # That round is not held against it.
        return Next(replace(task, status="scheduled", due=now, rounds=task.rounds - 1), "stopped")
    if task.repeat:
        return _after_routine(task, ended, Repeat(task.repeat).next_after(now, task.at, zone), zone)
    if ended.failure:
        if task.failures >= _MOST_FAILURES:
            return Next(replace(task, status="failed", result=ended.failure), "failed")
        again = replace(task, rounds=task.rounds - 1, failures=task.failures + 1)
        due = now + pause * 2**task.failures
        return Next(replace(again, status="scheduled", due=due), "retried")

    task = replace(task, failures=0)
    unfinished = ended.status == "continue" or ended.state.turn.interrupted
    if unfinished and task.rounds < MOST_ROUNDS:
        return Next(replace(task, status="scheduled", due=now + pause), "continued")
    if unfinished:
        stopped = f"I stopped after {MOST_ROUNDS} rounds without finishing, and plan no more."
        result = f"{stopped} My last notes:\n\n{ended.report}"
        return Next(replace(task, status="failed", result=result), "failed")
    if ended.is_hollow:
        return Next(replace(task, status="failed", result=ended.report), "failed")
    result = ended.report or NO_REPORT
    return Next(replace(task, status="done", result=result), "reported")


def _after_routine(task: Task, ended: Ended, at: datetime, zone: ZoneInfo) -> Next:
    before = task
    task = replace(task, status="scheduled", at=at, due=at, zone=str(zone), rounds=0)
    task = replace(task, first_turn=None)
    reads = [each for each in ended.state.actions if each.outside and not each.writes]
    blind = task.watch and reads and all(each.status != "succeeded" for each in reads)
    if ended.failure or ended.is_hollow or ended.state.turn.interrupted or blind:
        # Once for each spell of trouble. A watch may miss one look without a word.
        tells = task.failures == (1 if task.watch else 0)
        return Next(replace(task, failures=task.failures + 1), "failed" if tells else "retried")
    seen = _digest(reads)
    task = replace(task, failures=0, seen=seen or task.seen, result=ended.report or task.result)
    if task.watch and not _has_changed(before, ended, seen):
        # What it compares with must stay a description, and not become "no change".
        return Next(replace(task, result=before.result or task.result), "unchanged")
    return Next(task, "reported")


def _has_changed(task: Task, ended: Ended, seen: str | None) -> bool:
    """If it read just what it read before, nothing that the model says makes that news."""
    if (seen and seen == task.seen) or not ended.report or ended.report == task.result:
        return False
    if ended.status in ("changed", "unchanged"):
        return ended.status == "changed"
    return task.result is not None


def _digest(reads: Sequence[Action]) -> str | None:
    results = sorted({each.result for each in reads if each.status == "succeeded"})
    return hashlib.sha256(json.dumps(results).encode()).hexdigest() if results else None
