"""What a client sends on `/ws/camera`, beside JPEG frames. `core.camera_events` has the rest."""

from typing import Annotated, Literal
from uuid import UUID

from pydantic import Field, JsonValue, StringConstraints, TypeAdapter

from iriis.core.wire import NAME, Message

Words = Annotated[str, StringConstraints(strip_whitespace=True, max_length=2000)]


class CameraStart(Message):
    """First. The same `camera` again resumes it. A viewer without one gets the latest."""

    type: Literal["start"] = "start"
    camera: UUID | None = None
    conversation: str = Field("camera", max_length=200, pattern=NAME)
    watch: bool = False


class CameraAsk(Message):
    """`id` and `seen` are as in `POST /api/chat`."""

    type: Literal["ask"] = "ask"
    text: Annotated[Words, Field(min_length=1)]
    id: str | None = Field(None, max_length=200)
    seen: tuple[UUID, ...] = ()


class CameraSet(Message):
    """What is left out stays as it is. A null `instrument` chooses none."""

    type: Literal["set"] = "set"
    goal: Words | None = None
    coach: bool | None = None
    notice: bool | None = None
    instrument: UUID | None = None


class CameraBegin(Message):
    """Start a run of a procedure, and end any other."""

    type: Literal["begin"] = "begin"
    procedure: UUID


class CameraMove(Message):
    """`step` is the one on show, so that a late tap cannot pass over another."""

    type: Literal["move"] = "move"
    to: Literal["done", "skip", "back", "end"]
    step: int


class CameraReview(Message):
    """Review the last 90 seconds."""

    type: Literal["review"] = "review"
    question: Words = ""


class CameraAskReport(Message):
    """A report of the latest run. One is made unasked when a run is finished."""

    type: Literal["report"] = "report"


class CameraSignal(Message):
    """For WebRTC. It is all that a viewer may send."""

    type: Literal["signal"] = "signal"
    peer: UUID
    data: JsonValue


FromCamera = (
    CameraStart
    | CameraAsk
    | CameraSet
    | CameraBegin
    | CameraMove
    | CameraReview
    | CameraAskReport
    | CameraSignal
)
FROM_CAMERA: TypeAdapter[FromCamera] = TypeAdapter(
    Annotated[FromCamera, Field(discriminator="type")]
)
