"""What experts change about a model step: its tools, and the role that it plays."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from uuid import uuid5

from iriis.activities.services import Services
from iriis.agent.policy import policy_of
from iriis.agent.rights import callable_by, may_use
from iriis.agent.role import SOURCE_BREAK, Role
from iriis.core.actions import action_id
from iriis.core.delegations import DELEGATE, READ_SKILL_FILE, TELL_EXPERT, Delegation
from iriis.core.errors import IriisError
from iriis.core.experts import Catalogue, Expert, Source
from iriis.core.messages import JsonObject, ToolSpec
from iriis.core.secrets import redact
from iriis.core.text import shorten
from iriis.core.turns import History, TurnState
from iriis.experts.bundled import bundled_files
from iriis.experts.sources import read_source
from iriis.flows.catalogue import with_flow_tools
from iriis.memory.requests import fit_of
from iriis.store import delegations, experts, ledger, turns
from iriis.store.experts import Score

_LISTED_EXPERTS = 10
_LISTED_FILES = 30
_NOTES = 20


class NoExpertError(IriisError):
    def __init__(self, name: str) -> None:
        super().__init__(
            f"The expert “{name}” is gone, or its folder has a mistake. Run `iriis experts check`, "
            "or choose another for this conversation."
        )


async def tools_for(
    services: Services, catalogue: Catalogue, state: TurnState, history: History
) -> list[ToolSpec]:
    """Those that routing chose and the turn may use. An expert gets all that it was granted."""
    turn, policy, known = state.turn, policy_of(state.turn), services.toolbox.tools
    routed = await services.routing.for_step(services.toolbox.servers, state, history)
    names = [each.name for each in routed] + list(known if turn.experts else ())
    names += [DELEGATE, TELL_EXPERT] if catalogue.experts else []
    names = with_flow_tools(names, catalogue, turn.request)
    usable = {
        name: tool.spec
        for name in names
        if (tool := known.get(name)) and tool.tier != "blocked"
        if policy.permits(tool) and may_use(catalogue, turn, tool)
    }
    # These say whom or what they can reach, and are left out where that is nothing.
    delegate, tell, read = (usable.pop(e, None) for e in (DELEGATE, TELL_EXPERT, READ_SKILL_FILE))
    first = []
    if delegate and (reachable := callable_by(catalogue, turn.experts)):
        scores = await experts.scorecard(services.db)
        first.append(_listing(delegate, _roster(reachable, scores, turn.request)))
    if tell and catalogue.experts:
        home = await turns.conversation_name(services.db, turn.id)
        if busy := await delegations.open_for(services.db, home):
            first.append(_listing(tell, sorted({await _at_work(services, each) for each in busy})))
    if read and (files := bundled_files(catalogue.experts[turn.experts[-1]])):
        first.append(_listing(read, files[:_LISTED_FILES]))
    return first + list(usable.values())


async def _at_work(services: Services, work: Delegation) -> str:
    is_asking = (await delegations.awaited(services.db, work.id)).seconds is not None
    return f"At work: {work.expert}" + (", which waits for the owner's answer" if is_asking else "")


def _listing(tool: ToolSpec, lines: Sequence[str]) -> ToolSpec:
    return replace(tool, description="\n".join([tool.description, *lines]))


def _roster(reachable: Sequence[Expert], scores: dict[str, Score], request: str) -> list[str]:
    if len(reachable) > _LISTED_EXPERTS:
        best = sorted(reachable, key=lambda e: -fit_of(request, f"{e.name} {e.description}"))
        reachable = best[:_LISTED_EXPERTS]
    lines = []
    for expert in reachable:
        score = scores.get(expert.name, Score())
        judged = score.good + score.poor + score.failed
        record = f" ({score.good} of {judged} went well)" if judged else ""
        lines.append(f"- {expert.name}: {shorten(expert.description, 200)}{record}")
    return lines


async def role_for(services: Services, state: TurnState) -> Role:
    catalogue, turn = services.library.current(), state.turn
    if missing := [name for name in turn.experts if name not in catalogue.experts]:
        raise NoExpertError(missing[-1])
    expert, grants = catalogue.experts[turn.experts[-1]], catalogue.grants_of(turn.experts)
    sources = state.briefing
    if sources is None and grants.sources:
        read = await asyncio.gather(*(_read(services, state, each) for each in grants.sources))
        sources = SOURCE_BREAK.join(read)
        await delegations.save_briefing(services.db, turn.id, sources)
    notes = await experts.notes_in_scope(services.db, expert, grants.memory)
    best = sorted(notes, key=lambda note: -fit_of(turn.request, note.text))[:_NOTES]
    return Role(expert, turn.mode == "expert", sources or "", tuple(each.text for each in best))


async def _read(services: Services, state: TurnState, source: Source) -> str:
    async def call_tool(name: str, arguments: JsonObject) -> str:
        turn = state.turn
        return await read_by_tool(
            services,
            action_id(uuid5(turn.id, f"{source.name} {turn.fence}"), 0, 0),
            name,
            arguments,
        )

    try:
        text = await read_source(source, services.settings, call_tool)
    except IriisError as error:
        text = f"It could not be read. {error}"
    return f"{source.name}:\n{redact(text).replace(SOURCE_BREAK, ' ')}"


async def read_by_tool(services: Services, action: str, name: str, arguments: JsonObject) -> str:
    """For a source, which is read unasked and so may only use a tool that reads unasked."""
    tool = await services.toolbox.find(name)
    if tool is None or (tool.effect, tool.tier) != ("read", "auto"):
        raise IriisError(
            f"A source needs a tool that only reads, with tier auto. “{name}” is none."
        )
    await ledger.start_alone(services.db, action, tool)
    outcome = await services.toolbox.call(tool, arguments, action)
    await ledger.end_alone(services.db, action, outcome.status)
    if outcome.status != "succeeded":
        raise IriisError(outcome.text)
    return outcome.text
