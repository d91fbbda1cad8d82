"""The agent's hands on what the camera works with: procedures, instruments, manuals and video.

Each row's id comes from the call's own, so a call that runs again adds nothing.
"""

from typing import TypeVar
from uuid import UUID

from mcp.server.mcpserver import Context, MCPServer
from pydantic import BaseModel, ValidationError, model_validator

from iriis.core.camera import Instrument
from iriis.core.errors import IriisError
from iriis.core.settings import Settings
from iriis.core.text import shorten
from iriis.core.workflows import Workflows
from iriis.core.workshop import LONGEST_QUESTION, NewInstrument, NewProcedure
from iriis.files.manuals import search
from iriis.servers.calling import file_of, home_of, refusals, row_of, state_of
from iriis.store import camera_jobs, instruments, manuals, owner, procedures, records
from iriis.store.database import Pool

Form = TypeVar("Form", bound=BaseModel)

_LISTED = 30
_EXCERPTS, _EXCERPT_CHARACTERS = 4, 900
_RANGES = {True: ", in range", False: ", OUT OF RANGE", None: ""}


class Step(BaseModel):
    instruction: str
    criteria: str = ""
    instrument: str = ""

    @model_validator(mode="before")
    @classmethod
    def _mend(cls, given: object) -> object:
        if isinstance(given, dict):
            return {name: value for name, value in given.items() if value is not None}
        return {"instruction": given}


def build(settings: Settings, db: Pool, workflows: Workflows) -> MCPServer:
    server = MCPServer("workshop", log_level="WARNING")

    async def instrument_called(name: str) -> UUID | None:
        if not name.strip():
            return None
        if found := await instruments.named(db, name):
            return found.id
        known = ", ".join(each.name for each in (await instruments.listed(db, None, _LISTED)).items)
        raise IriisError(
            f"No instrument is called “{shorten(name, 60)}”. The saved ones: {known or 'none'}. "
            "Use one of those, save it first, or leave it out."
        )

    @server.tool(structured_output=False)
    async def save_procedure(title: str, steps: list[Step], context: Context) -> str:
        """Save steps for the camera to guide the owner through. `criteria`: what must be seen
        for a step to count as done. `instrument`: the name of a saved one to read in it."""
        async with refusals():
            given = [
                step.model_dump() | {"instrument": await instrument_called(step.instrument)}
                for step in steps
            ]
            new = _checked(NewProcedure, {"title": title, "steps": given})
            saved = await procedures.add(db, row_of(context), new)
        return f"Saved the procedure “{saved.title}”. Steps: {len(saved.steps)}."

    @server.tool(structured_output=False)
    async def save_instrument(
        name: str,
        context: Context,
        unit: str | None = None,
        minimum: float | None = None,
        maximum: float | None = None,
        low: float | None = None,
        high: float | None = None,
    ) -> str:
        """Save a gauge or meter for the camera to read, or change the one of that name.
        `minimum`, `maximum`: the ends of its scale. `low`, `high`: the acceptable range."""
        fields = {"unit": unit, "minimum": minimum, "maximum": maximum, "low": low, "high": high}
        given = {key: value for key, value in fields.items() if value is not None}
        async with refusals():
            if old := await instruments.named(db, name):
                new = _checked(NewInstrument, vars(old) | given)
                saved = await instruments.replace(db, old.id, new)
            else:
                new = _checked(NewInstrument, {"name": name, **given})
                saved = await instruments.add(db, row_of(context), new)
        return f"Saved the instrument “{saved.name}”. {_described(saved)}".strip()

    @server.tool(structured_output=False)
    async def save_manual(file: int) -> str:
        """Keep a stored file, by its number, as a manual that the camera consults."""
        async with refusals():
            manual = await manuals.add(db, file_of(file))
        workflows.wake_soon("manual", manual.id)
        wait = "" if manual.status == "ready" else " It can be searched once it has been read."
        return f"Saved “{manual.name}” as a manual.{wait}"

    @server.tool(structured_output=False)
    async def search_manuals(query: str) -> str:
        """Search the owner's equipment manuals by keywords."""
        # A result is found by its "(file N)" when that manual is deleted.
        found = await search(db, query, _EXCERPTS, _EXCERPT_CHARACTERS)
        if found:
            return "\n\n".join(f"(file {each.file}) {each.text}" for each in found)
        kept = [
            f"(file {each.file}) {each.name}: {each.status}. {each.problem}".strip()
            for each in (await manuals.listed(db, None, _LISTED)).items
        ]
        if not kept:
            return "The owner keeps no manuals."
        return "\n".join(["Nothing bears on that. Try fewer or other words. The manuals:", *kept])

    @server.tool(structured_output=False)
    async def list_readings(instrument: str = "") -> str:
        """The latest readings that the camera took of gauges and meters, or of the one named."""
        async with refusals():
            page = await records.readings(
                db, _LISTED, instrument=await instrument_called(instrument)
            )
        zone = await owner.timezone(db, settings)
        lines = [
            f"{each.at.astimezone(zone):%Y-%m-%d %H:%M} {each.name or 'Unnamed'}: "
            + f"{each.value:.12g} {each.unit}".strip()
            + _RANGES[each.in_range]
            for each in page.items
        ]
        lines += ["Earlier ones are not listed."] if page.next else []
        return "\n".join(lines) or "No reading has been taken."

    @server.tool(structured_output=False)
    async def review_video(file: int, context: Context, question: str = "") -> str:
        """Start a review of a stored video file, for a summary, problems and a timeline."""
        async with refusals():
            name = await home_of(db, await state_of(db, context))
            id, question = row_of(context), shorten(question, LONGEST_QUESTION)
            await camera_jobs.add(
                db, id, "review", conversation=name, clip=file_of(file), question=question
            )
        workflows.wake_soon("review", id)
        return "The review has started in the background. Its result will come as a message."

    return server


def _checked(form: type[Form], given: object) -> Form:
    try:
        return form.model_validate(given)
    except ValidationError as error:
        first = error.errors()[0]
        field = ".".join(map(str, first["loc"]))
        raise IriisError(f"`{field}`: {first['msg']}. Mend that and call again.") from None


def _described(instrument: Instrument) -> str:
    fields = {key: value for key, value in vars(instrument).items() if key not in ("id", "name")}
    return ", ".join(f"{key}: {value}" for key, value in fields.items() if value not in (None, ""))
