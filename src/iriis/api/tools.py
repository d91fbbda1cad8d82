"""The tools on offer, and the ledger of their calls."""

from dataclasses import dataclass, field
from urllib.parse import quote

from fastapi import APIRouter

from iriis.api.backend import Backend, BackendDep
from iriis.api.fields import Limit, NumberCursor, number_of, page_of
from iriis.core.actions import Effect, Tier
from iriis.store import ledger
from iriis.store.pages import Page

router = APIRouter(prefix="/api", tags=["tools"])


@dataclass(frozen=True)
class ToolInfo:
    name: str
    server: str
    tier: Tier
    effect: Effect
    description: str


@dataclass(frozen=True, kw_only=True)
class LedgerItem(ledger.Listed):
    """`temporal_url` is its turn's workflow in the Temporal UI, if that has a known address."""

    temporal_url: str | None
    erased: bool = field()  # Without its default, so that the schema requires it.


@router.get("/tools")
async def tools(
    backend: BackendDep, q: str = "", cursor: NumberCursor = "", limit: Limit = 50
) -> Page[ToolInfo]:
    """Every tool, by server; or with `q`, those that match it, best first."""
    found = await backend.tool_search.search(q)
    shown = [ToolInfo(t.name, t.server, t.tier, t.effect, t.description) for t in found]
    return page_of(shown, cursor, limit)


@router.get("/actions")
async def actions(
    backend: BackendDep,
    conversation: str | None = None,
    cursor: NumberCursor = "",
    limit: Limit = 50,
) -> Page[LedgerItem]:
    """The ledger, newest first."""
    found = await ledger.recent(backend.db, conversation or None, number_of(cursor), limit)
    return Page([_item(backend, each) for each in found.items], found.next)


@router.get("/actions/{id}")
async def action(id: str, backend: BackendDep) -> LedgerItem:
    return _item(backend, await ledger.find(backend.db, id))


def _item(backend: Backend, action: ledger.Listed) -> LedgerItem:
    url = None
    if backend.temporal_ui:
        namespace = quote(backend.settings.temporal_namespace, safe="")
        workflow = backend.workflows.id_of("turn", action.turn)
        url = f"{backend.temporal_ui.rstrip('/')}/namespaces/{namespace}/workflows/{workflow}"
    return LedgerItem(**vars(action), temporal_url=url)
