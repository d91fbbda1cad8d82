"""Handing a brief to an expert."""

from uuid import UUID

from iriis.agent.rights import callable_by
from iriis.core.delegations import DEEPEST, LONGEST_BRIEF, MOST_DELEGATIONS
from iriis.core.errors import IriisError
from iriis.core.experts import Catalogue
from iriis.core.handles import without_handles
from iriis.core.turns import Caller
from iriis.store import delegations, turns
from iriis.store.database import Connection


async def delegate(
    db: Connection, catalogue: Catalogue, id: UUID, caller: Caller, expert: str, brief: str
) -> None:
    """Nothing happens if its id is taken. Once it is committed, its turn needs a workflow."""
    if caller.turns:  # Those of one request are counted one at a time.
        await turns.lock(db, caller.turns[0])
    if await delegations.get(db, id):
        return
    names = [each.name for each in callable_by(catalogue, caller.experts)]
    is_own = caller.line_to(expert) == caller.experts and expert in catalogue.experts
    if not is_own and len(caller.experts) >= DEEPEST:
        raise IriisError(f"Work can be passed on {DEEPEST} deep at most. Do this yourself.")
    if not is_own and expert not in names:
        others = f"Use one of: {', '.join(names)}." if names else "There is none to call on."
        raise IriisError(f"There is no expert “{expert}” for this work. {others}")
    if caller.turns and await delegations.count_below(db, caller.turns[0]) >= MOST_DELEGATIONS:
        raise IriisError(f"One request may call on experts {MOST_DELEGATIONS} times at most.")
    if caller.experts and "attachments" not in catalogue.grants_of(caller.experts).servers:
        # An attachment line would have the file read for it, and removing one may join up another.
        while brief != (shorter := without_handles(brief)):
            brief = shorter
    if not 0 < len(brief.strip()) <= LONGEST_BRIEF:
        raise IriisError(f"Give a brief of 1 to {LONGEST_BRIEF:,} characters.")
    await delegations.add(db, id, caller, expert, brief.strip())
