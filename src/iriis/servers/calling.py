"""What the built-in tools that keep rows have in common."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import asyncpg
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError

from iriis.core.errors import IriisError
from iriis.core.tools import ACTION_KEY


def action_of(context: Context) -> str:
    """The call's id in the ledger, which is its idempotency key."""
    return str(dict(context.request_context.meta or {})[ACTION_KEY])


@asynccontextmanager
async def refusals() -> AsyncIterator[None]:
    """Only a `ToolError`'s text reaches the model."""
    try:
        yield
    except IriisError as error:
        raise ToolError(str(error)) from None
    except asyncpg.ForeignKeyViolationError:
        raise ToolError("The owner has just deleted some of that. Try again.") from None
