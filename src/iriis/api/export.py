"""Every exchange, as JSON Lines."""

import json
from collections.abc import AsyncIterator

from fastapi import APIRouter
from fastapi.responses import StreamingResponse
from pydantic import TypeAdapter

from iriis.api.backend import BackendDep
from iriis.memory.export import Exported, every_exchange

router = APIRouter(prefix="/api", tags=["import and export"])

_EXCHANGE = TypeAdapter(Exported)
# JSON allows these bare, but many readers of lines break at them.
_LINE_BREAKS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


@router.get("/export", response_class=StreamingResponse)
async def export(backend: BackendDep) -> StreamingResponse:
    """A line for each: `{conversation, time, message, reply, receipts, corrected}`."""
    exchanges = every_exchange(backend.db)
    first = await anext(exchanges, None)  # While a failure can still be answered as one.

    async def lines() -> AsyncIterator[str]:
        if first:
            yield _line(first)
        async for each in exchanges:
            yield _line(each)

    headers = {
        "Content-Disposition": 'attachment; filename="iriis-exchanges.jsonl"',
        "Cache-Control": "no-store",
    }
    return StreamingResponse(lines(), media_type="application/x-ndjson", headers=headers)


def _line(exchange: Exported) -> str:
    fields = _EXCHANGE.dump_python(exchange, mode="json")
    return json.dumps(fields, ensure_ascii=False).translate(_LINE_BREAKS) + "\n"
