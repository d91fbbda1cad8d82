"""What the model answers at a wake, and what is left of it once the bounds have had their say."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Literal

from pydantic import AliasChoices, BaseModel, BeforeValidator, Field

from iriis.agent.claims import Evidence, first_unbacked
from iriis.away.bounds import LEAST_MINUTES, MOST_MINUTES
from iriis.away.situation import Situation
from iriis.core.actions import Action
from iriis.core.secrets import redact
from iriis.core.text import shorten
from iriis.core.wakes import REACH_OUTS, Project, Wake
from iriis.memory.answers import Id, Maybe, Number, Several
from iriis.memory.wording import wording_of

_LONGEST_THOUGHT = 1_000
_LONGEST_TEXT = 1_500


def _word(value: object) -> object:
    return (value.strip().lower() or "none") if isinstance(value, str) else value or "none"


class Mood(BaseModel):
    feeling: str
    valence: Maybe[Number] = None


class Decision(BaseModel):
    thought: Maybe[str] = None
    action: Annotated[
        Literal["none", "message", "call", "task", "work", "practice", "emergency"],
        BeforeValidator(_word),
    ] = "none"
    text: Maybe[str] = Field(
        None, validation_alias=AliasChoices("text", "message", "goal", "opening", "reason")
    )
    project: Maybe[int | str] = Field(None, validation_alias=AliasChoices("project", "hobby"))
    close_loops: Several[Id] = []
    mood: Maybe[Mood] = None
    next_check_minutes: Maybe[Number] = None


class Plan(BaseModel):
    thought: Maybe[str] = None
    plan: Several[str] = []
    projects: Several[str] = []
    hobbies: Several[str] = []
    finished: Several[Id] = []


def bounded(decision: Decision, situation: Situation, done: Sequence[Action]) -> Wake:
    """`done` is what its own recent work did, which is all that it may lay claim to."""
    minutes = int(min(MOST_MINUTES, max(LEAST_MINUTES, decision.next_check_minutes or 60)))
    thought = shorten(redact(decision.thought or ""), _LONGEST_THOUGHT)
    text = shorten(redact(decision.text or "").strip(), _LONGEST_TEXT)
    wake = Wake(situation.standing.now, thought, decision.action, text, minutes=minutes)
    if wake.action == "none":
        return replace(wake, detail="")
    if wake.action in ("work", "practice"):
        project = _meant(decision.project, situation.projects)
        if wake.action == "work" and not project:
            return replace(wake, withheld="It named no project of the agenda.")
        if project:
            wake = replace(wake, project=project.id, detail=text or project.title)
    return replace(wake, withheld=_objection(wake, situation, done))


def _objection(wake: Wake, situation: Situation, done: Sequence[Action]) -> str | None:
    if not wake.detail:
        return "It did not say what to say or do."
    if objection := situation.standing.objection(wake.action):
        return objection
    if wake.action not in REACH_OUTS:
        is_busy = any(each.source == "autonomy" for each in situation.open_tasks)
        return "Its last work session is not over." if is_busy else None
    new = wording_of(wake.detail)
    if any(new.repeats(wording_of(each.text)) for each in situation.standing.reach_outs[-5:]):
        return "It has said that already."
    if first_unbacked(Evidence("", done, ()), wake.detail):
        return "It claimed or promised something that the ledger does not show."
    return None


def _meant(given: int | str | None, projects: Sequence[Project]) -> Project | None:
    name = str(given).strip().casefold()
    return next((each for each in projects if name in (str(each.id), each.title.casefold())), None)
