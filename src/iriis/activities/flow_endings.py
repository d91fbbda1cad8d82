"""How a job parks or ends, and what the owner is told of it. Callers hold the job's lock."""

import json
from dataclasses import replace
from datetime import UTC, datetime
from typing import Literal
from uuid import UUID

from iriis.activities.answers import stop_questions
from iriis.activities.notices import tell
from iriis.agent.closing import account_of, code, describe_call
from iriis.core.delegations import GO_AHEAD
from iriis.core.jobs import UNFINISHED, Job, JobStep
from iriis.core.messages import JsonObject
from iriis.core.secrets import redact
from iriis.core.text import as_markdown, shorten
from iriis.store import jobs, turns
from iriis.store.database import Connection

_LONGEST_RESULT = 4_000
_MOST_CALLS = 20
_SETTLED = {"check": "its check then saw the result", "owner": "you took it as done"}


def effect_result(text: str, confirmed_by: Literal["check", "owner"] | None) -> JsonObject:
    return {"text": text, "confirmed_by": confirmed_by}


async def stop_work(db: Connection, work: UUID) -> None:
    """Gently, so that a write that is under way is seen to its end. Wake its turn afterwards."""
    if state := await turns.lock_if_open(db, work):
        await turns.interrupt(db, work, None)
        await stop_questions(db, state)


async def park(db: Connection, job: Job, problem: str, doubt: JobStep | None) -> None:
    in_doubt = doubt.id if doubt else None
    job = replace(job, status="parked", due=None, problem=redact(problem), doubt=in_doubt)
    await jobs.update(db, job)
    how = f"{job.on_resume} Resume or cancel it under Activity, or with `iriis flows`."
    await _report(db, job, " is parked", as_markdown(job.problem or ""), how)


async def conclude(db: Connection, job: Job) -> list[UUID]:
    """For one that is done or cancelled. Gives the turns that it has stopped.

    The owner is told only once those have ended, so until then this is called again.
    """
    stopped = await jobs.work_of(db, job.id, only_open=True)
    for work in stopped:
        await stop_work(db, work)
    for step in await jobs.steps(db, job.id):
        if step.status in UNFINISHED:
            await jobs.save_step(db, step.void())
    await jobs.update(db, replace(job, due=datetime.now(UTC) if stopped else None))
    if not stopped:
        await _report(db, job, " was cancelled" if job.status == "cancelled" else "", _result(job))
    return stopped


def _result(job: Job) -> str:
    if job.status == "cancelled":
        return "It takes no further step."
    if job.result is None or job.result == "":
        return "It has finished."
    if isinstance(job.result, str):
        return shorten(job.result, _LONGEST_RESULT)
    result = shorten(json.dumps(job.result, ensure_ascii=False), _LONGEST_RESULT)
    return f"It has finished, with the result {code(result)}."


async def _report(db: Connection, job: Job, state: str, news: str, *advice: str) -> None:
    """Whatever the flow says of itself, the ledger says which writes did not go through."""
    calls = [e for e in await jobs.calls_of(db, job.id) if e.tool != GO_AHEAD and e.settled]
    witnesses = {
        step.id: _SETTLED.get(str(step.result.get("confirmed_by")))
        for step in await jobs.steps(db, job.id)
        if step.kind == "effect" and isinstance(step.result, dict)
    }
    settled = [each for each in calls if each.status == "unknown" and witnesses.get(each.turn)]
    rest = [each for each in calls if each not in settled]
    lines = account_of(rest, with_successes=job.status == "cancelled")
    lines += [
        f"This was cut off, but {witnesses[each.turn]}: {code(describe_call(each))}."
        for each in settled
    ]
    if len(lines) > _MOST_CALLS:
        lines[_MOST_CALLS:] = [f"There are {len(lines) - _MOST_CALLS:,} more in the ledger."]
    # The job's own id marks the message as one that may pass outside text on.
    work = [job.id, *dict.fromkeys(each.turn for each in calls if each.writes or each.is_setback)]
    title = f"Flow “{job.flow}”{state}"
    text = "\n\n".join([news, *lines, *advice, f"({title}.)"])
    await tell(db, job.conversation, "report", title, text, work=work)
