"""The flows that the experts' folders now hold, and how a job of one begins."""

import ast
import re
from dataclasses import replace
from pathlib import Path

from iriis.core.errors import ConflictError, IriisError, NotFoundError
from iriis.core.experts import Catalogue
from iriis.core.jobs import Flow, Job, check_value
from iriis.core.text import clean_json, shorten
from iriis.core.workflows import Workflows
from iriis.store import jobs
from iriis.store.database import Pool

_TOOLS = ("list_flows", "start_flow")


def files_of(catalogue: Catalogue) -> dict[str, Path]:
    return {
        f"{expert.name}/{name}": file
        for expert in catalogue.experts.values()
        for name, file in expert.flows.items()
    }


def flows_of(catalogue: Catalogue) -> list[Flow]:
    """Reads each file, and runs none."""
    return [
        Flow(name, name.partition("/")[0], _description(file))
        for name, file in sorted(files_of(catalogue).items())
    ]


def _description(file: Path) -> str:
    try:
        docstring = ast.get_docstring(ast.parse(file.read_bytes())) or ""
    except (OSError, SyntaxError, ValueError):  # A job of it will say what is wrong.
        return ""
    return shorten(" ".join(docstring.partition("\n\n")[0].split()), 500)


def with_flow_tools(tools: list[str], catalogue: Catalogue, request: str) -> list[str]:
    """They are never offered while there is no flow, and always if the request names one."""
    names = [name for expert in catalogue.experts.values() for name in expert.flows]
    if not names:
        return [each for each in tools if each not in _TOOLS]
    said = _spaced(request)
    return [*tools, *_TOOLS] if any(_spaced(name) in said for name in names) else tools


def _spaced(text: str) -> str:
    return re.sub(r"[\W_]+", " ", f" {text.casefold()} ")


def full_name(catalogue: Catalogue, name: str) -> str:
    """The expert may be left out of `name` where only one has such a flow."""
    known = sorted(files_of(catalogue))
    match [each for each in known if name in (each, each.partition("/")[2])]:
        case [found]:
            return found
        case []:
            raise NotFoundError(
                f"There is no flow “{name}”. The flows are: {', '.join(known) or 'none'}. "
                "`iriis experts check` says whether a folder has a mistake."
            )
        case several:
            raise IriisError(f"Several experts have that flow. Choose from {', '.join(several)}.")


async def start(db: Pool, workflows: Workflows, catalogue: Catalogue, job: Job) -> Job:
    """The same id again gives the job that it began."""
    check_value(job.input, "The input")
    job = replace(job, flow=full_name(catalogue, job.flow), input=clean_json(job.input))
    await jobs.add(db, job)
    kept = await jobs.find(db, job.id)
    if (kept.flow, kept.input) != (job.flow, job.input):
        raise ConflictError("That id began a job with another flow or input. Use a new id.")
    await workflows.start_or_retry("flow", job.id)
    return kept
