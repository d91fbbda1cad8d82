"""The tools by which Iriis lists flows and starts their jobs."""

import asyncio
from dataclasses import replace
from typing import Any

from mcp.server.mcpserver import Context, MCPServer

from iriis.agent.policy import policy_of
from iriis.agent.rights import callable_by
from iriis.core.errors import IriisError
from iriis.core.experts import Catalogue
from iriis.core.jobs import OPEN, Job
from iriis.core.turns import TurnState
from iriis.core.workflows import Workflows
from iriis.experts.library import Library
from iriis.flows.catalogue import flows_of, full_name, start
from iriis.servers.calling import home_of, refusals, row_of, state_of
from iriis.store import jobs
from iriis.store.database import Pool

_LISTED = 20
# Of one flow, so that a task that repeats cannot pile them up.
_MOST_OPEN = 20


def build(db: Pool, workflows: Workflows, library: Library) -> MCPServer:
    server = MCPServer("flows", log_level="WARNING")

    def within_reach(state: TurnState) -> Catalogue:
        """The turn's own expert, and those that it may call on."""
        catalogue, line = library.current(), state.turn.experts
        names = {*line[-1:], *(each.name for each in callable_by(catalogue, line))}
        reachable = {name: each for name, each in catalogue.experts.items() if name in names}
        return replace(catalogue, experts=reachable)

    @server.tool(structured_output=False)
    async def list_flows(context: Context) -> str:
        """The owner's flows, which are fixed routines, and their jobs that are under way."""
        catalogue = within_reach(await state_of(db, context))
        flows = await asyncio.to_thread(flows_of, catalogue)
        under_way = (await jobs.listed(db, None, OPEN, None, _LISTED)).items
        lines = [f"{each.name}: {each.description}" for each in flows]
        lines += [
            f"A job of {each.flow} is {each.status}."
            for each in under_way
            if each.expert in catalogue.experts
        ]
        return "\n".join(lines) or "There are none."

    @server.tool(structured_output=False)
    async def start_flow(flow: str, context: Context, input: dict[str, Any] | None = None) -> str:
        """Start a job of one of the owner's flows, with the `input` that list_flows describes."""
        async with refusals():
            state = await state_of(db, context)
            id, catalogue = row_of(context), within_reach(state)
            if not (job := await jobs.get(db, id)):
                if state.delegation and state.delegation.job:
                    raise IriisError("A flow's job cannot start another.")
                name = full_name(catalogue, flow.strip())
                if (await jobs.count_open(db)).get(name, 0) >= _MOST_OPEN:
                    raise IriisError(f"{_MOST_OPEN} jobs of it are open. Cancel some first.")
                job = Job(
                    *(id, name, input or {}, await home_of(db, state)),
                    callers=list(state.turn.experts),
                    behalf="autonomy" if policy_of(state.turn).self_started else "flow",
                    outside=True,  # A model wrote the input, from whatever it had read.
                )
                await start(db, workflows, catalogue, job)
        return f"Started the flow {job.flow}. It has done nothing yet. The owner gets a report."

    return server
