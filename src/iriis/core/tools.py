"""The catalogue's types: each MCP server, and the tools that it offers."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from iriis.core.actions import Effect, Tier
from iriis.core.messages import JsonObject, ToolSpec

ServerStatus = Literal["starting", "ready", "down", "off"]

# The key in an MCP request's `_meta` that carries the call's ledger id.
ACTION_KEY = "iriis/action"
# In a built-in read's result: there is none yet, and the turn is to wait out of line for it.
PENDING_KEY = "iriis/pending"
# In a built-in write's result: an earlier attempt was cut off, and what it did is not known.
UNKNOWN_KEY = "iriis/unknown"

# One page of a long text, which leaves room for a note in what a model is shown of a result.
PAGE_CHARACTERS = 3_500

LOOK_THROUGH_CAMERA = "look_through_camera"
GO_TO_SLEEP = "go_to_sleep"
RUN_IN_WORKSPACE = "run_in_workspace"
OFFER_CHANGES = "offer_changes"
WORKSPACE_WRITES = frozenset(
    (
        "open_workspace",
        "write_workspace_file",
        "edit_workspace_file",
        RUN_IN_WORKSPACE,
        OFFER_CHANGES,
    )
)
# No tool has this name. It is how the ledger knows the owner's applying of an offer.
APPLY_CHANGES = "apply_changes"
STUDIO_TOOLS = frozenset(
    f"create_{kind}"
    for kind in ("chart", "plot", "sketch", "pdf", "word_document", "slides", "spreadsheet")
)


@dataclass(frozen=True)
class Tool:
    """`name` is what the model calls it, and `own_name` what its server does."""

    name: str
    server: str
    own_name: str
    description: str
    parameters: JsonObject
    tier: Tier
    effect: Effect
    builtin: bool
    # Its results are text that someone other than the owner may have written.
    outside: bool
    # Its `purpose` parameter is ours, and unknown to its server.
    added_purpose: bool = False
    # The owner says that it can be undone and reaches nobody, so Iriis may use it on its own.
    reversible: bool = False
    # The owner cannot allow it for good.
    always_asks: bool = False

    @cached_property
    def spec(self) -> ToolSpec:
        return ToolSpec(self.name, self.description, self.parameters)

    @property
    def repeatable(self) -> bool:
        """Safe to run again after a crash. Built-in tools use the call's id to make it so."""
        return self.effect == "read" or self.builtin


@dataclass(frozen=True)
class ServerState:
    """`detail` says why a server is not ready, and what to do about it."""

    name: str
    status: ServerStatus
    detail: str = ""
    tools: tuple[Tool, ...] = ()
    core: bool = False
    keywords: tuple[str, ...] = ()


@dataclass(frozen=True)
class StoredFile:
    """A file that the owner sent or a tool returned. `size` is in bytes."""

    id: int
    name: str
    media_type: str
    size: int = field(default=0, compare=False)

    @property
    def url(self) -> str:
        return f"/api/files/{self.id}"
