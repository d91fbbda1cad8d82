"""The messages of `WS /ws/desktop`."""

from typing import Annotated, Literal
from uuid import UUID

from pydantic import Field, TypeAdapter

from iriis.core.actions import Effect, Tier
from iriis.core.messages import JsonObject
from iriis.core.tools import ServerStatus
from iriis.core.wire import Message

PATH = "/ws/desktop"
# The server whose commands the owner confirms one by one, whatever any setting says.
SHELL = "shell"
# Each side gives the other up after this long without a message.
SILENCE_SECONDS = 8
# A desktop sends a longer message as binary pieces of this size, and then an empty one.
PIECE_BYTES = 64_000
LARGEST_MESSAGE = 40_000_000


class OfferedTool(Message):
    """`tier` and `effect` are what the desktop's YAML sets. `hinted` is what its server implies."""

    name: str = Field(min_length=1)
    description: str = ""
    parameters: JsonObject
    hinted: Effect = "destructive"
    tier: Tier | None = None
    effect: Effect | None = None


class OfferedServer(Message):
    name: str = Field(min_length=1, max_length=200)
    status: ServerStatus
    detail: str = ""
    tools: list[OfferedTool] = Field(default=[])
    keywords: list[str] = Field(default=[])
    timeout: float = Field(default=60, gt=0, le=3600)


class DesktopStart(Message):
    type: Literal["start"] = "start"
    system: str = Field(max_length=200)


class DesktopOffer(Message):
    """Follows `start`, and each change. It takes the place of the last one."""

    type: Literal["offer"] = "offer"
    servers: list[OfferedServer] = Field(max_length=200)


class DesktopFailure(Message):
    """`unsent` never reached the tool, `cut` may have, and `error` is its server's refusal."""

    fate: Literal["unsent", "cut", "error"]
    detail: str
    timed_out: bool = False


class DesktopAnswer(Message):
    """`result` is an MCP `CallToolResult`. An announcement has none."""

    type: Literal["answer"] = "answer"
    id: UUID
    result: JsonObject | None = None
    failure: DesktopFailure | None = None


class DesktopAlive(Message):
    """The reply to each `beat`."""

    type: Literal["alive"] = "alive"


class DesktopReady(Message):
    """`home` is the server's, which an agent on the same computer must keep its tools out of."""

    type: Literal["ready"] = "ready"
    name: str
    home: str


class DesktopCall(Message):
    type: Literal["call"] = "call"
    id: UUID
    server: str
    tool: str
    arguments: JsonObject
    action: str
    effect: Effect


class DesktopAnnouncement(Message):
    """One `notice` is announced once, however often it is sent."""

    type: Literal["announce"] = "announce"
    id: UUID
    notice: UUID
    title: str
    text: str


class DesktopBeat(Message):
    type: Literal["beat"] = "beat"


class DesktopProblem(Message):
    """After a `fatal` one, connecting again would not help."""

    type: Literal["error"] = "error"
    detail: str
    fatal: bool = False


DesktopRequest = DesktopCall | DesktopAnnouncement
FromDesktop = DesktopStart | DesktopOffer | DesktopAnswer | DesktopAlive
ToDesktop = DesktopReady | DesktopRequest | DesktopBeat | DesktopProblem

FROM_DESKTOP: TypeAdapter[FromDesktop] = TypeAdapter(
    Annotated[FromDesktop, Field(discriminator="type")]
)
TO_DESKTOP: TypeAdapter[ToDesktop] = TypeAdapter(Annotated[ToDesktop, Field(discriminator="type")])
