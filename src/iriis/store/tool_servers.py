"""What the workers last saw of each MCP server, for the processes that hold no connections."""

from collections.abc import Collection

from pydantic import TypeAdapter

from iriis.core.tools import ServerState
from iriis.store.database import Db

_STATE = TypeAdapter(ServerState)


async def save(db: Db, state: ServerState) -> None:
    await db.execute(
        "INSERT INTO tool_servers VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET state = $2",
        state.name,
        _STATE.dump_python(state, mode="json"),
    )


async def keep_only(db: Db, names: Collection[str]) -> None:
    """A server's standing permissions go with it, or the next of that name would inherit them."""
    await db.execute(
        """
        WITH gone AS (DELETE FROM tool_servers WHERE NOT $1::jsonb ? name RETURNING state)
        DELETE FROM allowed_tools WHERE tool IN (
            SELECT each->>'name' FROM gone, json_array_elements(state->'tools') each)
        """,
        list(names),
    )


async def states(db: Db) -> list[ServerState]:
    rows = await db.fetch("SELECT state::text FROM tool_servers ORDER BY name")
    return [_STATE.validate_json(row["state"]) for row in rows]


async def version(db: Db) -> str:
    """Changes whenever `states` may have, and costs far less. `xmin` names a row's last write."""
    rows = await db.fetch("SELECT name, xmin::text FROM tool_servers ORDER BY name")
    return repr([tuple(row) for row in rows])
