"""All that follows from a verdict, committed together: readings, steps, alerts and the answer."""

from dataclasses import replace
from datetime import timedelta

from iriis.activities import procedures
from iriis.activities.services import Services
from iriis.agent.sentences import sentences
from iriis.core.camera import Look, Run, Verdict
from iriis.core.camera_events import CameraAlert, CameraAnswer, CameraRemark, CameraState
from iriis.core.events import SentenceEvent
from iriis.core.turns import LOOK_STEP
from iriis.looking.amounts import converted, out_of_range
from iriis.looking.verdicts import repeats
from iriis.store import cameras, events, looks, messages, progress, turns
from iriis.store.database import Connection, transaction

# How long the same remark is not made again.
_QUIET, _QUIET_IN_DANGER = timedelta(minutes=3), timedelta(seconds=30)
_LEAST_CONFIDENCE = 0.5


async def end_look(
    services: Services,
    look: Look,
    verdict: Verdict | None,
    problem: str = "",
    state: CameraState | None = None,
) -> None:
    """`state` is the camera's as the model was told it, if one was asked."""
    moved = report = None
    async with transaction(services.db) as db:
        asking = await turns.lock(db, look.turn) if look.turn else None
        await cameras.lock(db, look.camera)
        if not ((now := await looks.find(db, look.id)) and now.is_open):
            return
        if asking and (asking.turn.interrupted or asking.turn.status == "closed"):
            verdict = None
        if verdict and state and look.kind != "notice":
            verdict = await _measure(db, look, verdict, state)
        if verdict and look.is_background:
            verdict = await _unless_repeated(db, look, verdict)
        if verdict and state and look.kind in ("question", "coach"):
            verdict, moved = await _advance(db, look, verdict, state)
        await looks.finish(db, look.id, verdict, problem)
        await _tell(db, look, verdict or Verdict("", "unsure"), problem)
        if moved:
            report = await procedures.report_if_finished(db, moved, look.camera)
    if look.turn:
        await services.workflows.wake("turn", look.turn)
    if report:
        await services.workflows.start_or_retry("report", report)


async def _measure(db: Connection, look: Look, verdict: Verdict, state: CameraState) -> Verdict:
    """Whether a reading is in range is worked out here, whatever the model thinks."""
    reading, instrument = verdict.reading, state.instrument
    if not reading or verdict.status == "unsure" or reading.confidence < _LEAST_CONFIDENCE:
        return verdict
    value = converted(reading.value, reading.unit, instrument.unit) if instrument else None
    if instrument is None or value is None:
        instrument, amount = None, (reading.value, reading.unit)
    else:
        amount = (value if value == reading.value else float(f"{value:.4g}"), instrument.unit)
    was_out = await progress.was_out_of_range(db, look.camera, instrument)
    last = next((each for each in state.readings if each.source == "model"), None)
    is_known = look.is_background and last and (last.value, last.unit) == amount
    if last and is_known and last.step == (state.run.step if state.run else None):
        kept = last
    else:
        kept = await progress.measure(db, look.camera, state.run, instrument, amount, "model")
        await cameras.tell_state(db, look.camera)
    if not instrument or kept.in_range is not False:
        return verdict
    warning = out_of_range(kept, instrument)
    verdict = replace(verdict, step_complete=False)
    if verdict.status != "danger":
        verdict = replace(verdict, status="warning")
    if was_out and look.is_background:  # A model's reading wavers, and that is no news.
        return verdict
    if not (was_out or kept is last or verdict.status == "danger"):  # A danger has its own.
        alert = CameraAlert(say=warning, status="warning", reading=kept)
        await cameras.tell(db, look.camera, alert, look=look.id)
    return replace(verdict, say=f"{verdict.say} {warning}".strip())


async def _unless_repeated(db: Connection, look: Look, verdict: Verdict) -> Verdict:
    quiet = _QUIET_IN_DANGER if verdict.status == "danger" else _QUIET
    earlier = await looks.spoken(db, look.camera, ("question", "coach", "notice"), quiet)
    said = (each.verdict.say for each in earlier if each.verdict)
    return replace(verdict, say="") if repeats(verdict.say, said) else verdict


async def _advance(
    db: Connection, look: Look, verdict: Verdict, state: CameraState
) -> tuple[Verdict, Run | None]:
    """With the run, if this has moved it on."""
    if not (state.run and state.run.current):
        return verdict, None
    has_moved = await procedures.judge(db, state.run, verdict, look.picture, look.created)
    now = await cameras.state(db, look.camera)
    if now.run != state.run:
        await cameras.tell(db, look.camera, now)
    if not (has_moved and now.run):
        return verdict, None
    return replace(verdict, say=f"{verdict.say} {procedures.whats_next(now.run)}".strip()), now.run


async def _tell(db: Connection, look: Look, verdict: Verdict, problem: str) -> None:
    say, status = verdict.say, verdict.status
    if look.kind == "coach" or look.kind == "notice":
        if say:  # In the conversation it can be answered, and a voice session reads it out.
            camera = await cameras.find(db, look.camera)
            await looks.rest_on(db, look.id, await messages.add_own(db, camera.conversation, say))
            remark = CameraRemark(type=look.kind, say=say, status=status)
            await cameras.tell(db, look.camera, remark, look=look.id)
    else:
        answer = CameraAnswer(look=look.id, **vars(verdict), problem=problem or None)
        await cameras.tell(db, look.camera, answer, look=look.id)
    if say and status == "danger":
        await cameras.tell(db, look.camera, CameraAlert(say=say, status=status), look=look.id)
    if look.turn:
        for sentence in sentences(say):
            await events.emit(db, look.turn, SentenceEvent(sentence), LOOK_STEP)
