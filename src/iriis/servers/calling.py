"""What the built-in tools that keep rows have in common."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from uuid import UUID, uuid5

import asyncpg
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, TextContent

from iriis.core.actions import turn_of
from iriis.core.errors import IriisError
from iriis.core.tools import ACTION_KEY, PENDING_KEY
from iriis.core.turns import DEFAULT_CONVERSATION, TurnState
from iriis.store import tasks, turns
from iriis.store.database import Db


def action_of(context: Context) -> str:
    """The call's id in the ledger, which is its idempotency key."""
    return str(dict(context.request_context.meta or {})[ACTION_KEY])


def row_of(context: Context) -> UUID:
    """The id of the row that a call adds, which is the same however often the call is tried."""
    action = action_of(context)
    return uuid5(turn_of(action), action)


def file_of(number: int) -> int:
    """The id of the file that a model names. One that Postgres cannot hold finds no file."""
    return max(0, min(number, 2**63 - 1))


async def state_of(db: Db, context: Context) -> TurnState:
    """The turn that makes the call."""
    if state := await turns.read(db, turn_of(action_of(context))):
        return state
    raise ToolError("The conversation has been deleted.")


async def home_of(db: Db, state: TurnState) -> str:
    """The conversation in which the owner hears of what a turn sets going."""
    if state.delegation:
        return state.delegation.home
    if state.turn.mode == "guest":
        return DEFAULT_CONVERSATION
    task = await tasks.get(db, state.turn.conversation)
    return task.conversation if task else await turns.conversation_name(db, state.turn.id)


def text_result(text: str, *, failed: bool = False) -> CallToolResult:
    return CallToolResult(content=[TextContent(text=text)], is_error=failed)


def pending() -> CallToolResult:
    """There is no result yet. The turn waits, and then makes the call again."""
    return CallToolResult(content=[], _meta={PENDING_KEY: True})


@asynccontextmanager
async def refusals() -> AsyncIterator[None]:
    """Only a `ToolError`'s text reaches the model."""
    try:
        yield
    except IriisError as error:
        raise ToolError(str(error)) from None
    except asyncpg.ForeignKeyViolationError:
        raise ToolError("The owner has just deleted some of that. Try again.") from None
