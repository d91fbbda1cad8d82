"""What the built-in tools that keep rows have in common."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import asyncpg
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError

from iriis.core.errors import IriisError
from iriis.core.tools import ACTION_KEY
from iriis.core.turns import DEFAULT_CONVERSATION, TurnState
from iriis.store import tasks, turns
from iriis.store.database import Db


def action_of(context: Context) -> str:
    """The call's id in the ledger, which is its idempotency key."""
    return str(dict(context.request_context.meta or {})[ACTION_KEY])


async def home_of(db: Db, state: TurnState) -> str:
    """The conversation in which the owner hears of what a turn sets going."""
    if state.delegation:
        return state.delegation.home
    if state.turn.mode == "guest":
        return DEFAULT_CONVERSATION
    task = await tasks.get(db, state.turn.conversation)
    return task.conversation if task else await turns.conversation_name(db, state.turn.id)


@asynccontextmanager
async def refusals() -> AsyncIterator[None]:
    """Only a `ToolError`'s text reaches the model."""
    try:
        yield
    except IriisError as error:
        raise ToolError(str(error)) from None
    except asyncpg.ForeignKeyViolationError:
        raise ToolError("The owner has just deleted some of that. Try again.") from None
