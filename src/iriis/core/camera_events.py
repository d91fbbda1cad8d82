"""What `/ws/camera` sends. Any process may tell a camera's sockets something."""

from typing import Literal
from uuid import UUID

from pydantic import JsonValue

from iriis.core.camera import Instrument, LookKind, Measurement, Run, Safety, Value
from iriis.core.sight import Percept
from iriis.core.wire import Message


class CameraHello(Message):
    """First. `peer` names this socket in signals. `problem` says why there is no `detector`."""

    type: Literal["hello"] = "hello"
    camera: UUID
    conversation: str
    peer: UUID
    watching: bool
    detector: str | None
    problem: str | None


class CameraFrameAck(Message):
    """Send the next frame. They are counted from 1 on each socket."""

    type: Literal["frame_ack"] = "frame_ack"
    frame: int


class CameraPerception(Message):
    """`age_ms` is the time since `frame` arrived. `problem` is why a part of it is missing."""

    type: Literal["perception"] = "perception"
    frame: int
    age_ms: float
    percept: Percept
    problem: str | None = None


class CameraState(Message):
    """After `hello`, and at each change. `instrument` is the step's, or else the one chosen."""

    type: Literal["state"] = "state"
    goal: str
    coach: bool
    notice: bool
    instrument: Instrument | None
    run: Run | None
    readings: list[Measurement]


class CameraThinking(Message):
    """A question was taken. One from the owner has a `turn`, which the follow-up belongs to."""

    type: Literal["thinking"] = "thinking"
    look: UUID
    kind: LookKind
    question: str
    turn: UUID | None


class CameraAnswer(Message):
    """With a `problem`, no model could look."""

    type: Literal["answer"] = "answer"
    look: UUID
    say: str
    status: Safety
    reading: Value | None
    step_complete: bool
    problem: str | None = None


class CameraRemark(Message):
    """Said unasked: by the coach, or about writing that was noticed."""

    type: Literal["coach", "notice"]
    say: str
    status: Safety


class CameraAlert(Message):
    type: Literal["alert"] = "alert"
    say: str
    status: Safety
    reading: Measurement | None = None


class CameraFollowUp(Message):
    """An event of the turn that follows an answer, with its name and data as in its stream.

    The sentences that repeat the answer are left out.
    """

    type: Literal["follow_up"] = "follow_up"
    turn: UUID
    name: str
    data: dict[str, JsonValue]


class CameraJob(Message):
    """`detail` is a review's result in Markdown, or why the job failed."""

    type: Literal["job"] = "job"
    id: UUID
    kind: Literal["review", "report"]
    status: Literal["running", "done", "failed"]
    detail: str = ""


class CameraReport(Message):
    """A procedure's report is ready, as a stored file."""

    type: Literal["report"] = "report"
    job: UUID
    run: UUID
    file: int
    name: str
    url: str


class CameraPeer(Message):
    """To the socket with the camera: a viewer has come, and wants an offer, or has gone.

    To a viewer: the same of the camera's socket.
    """

    type: Literal["peer"] = "peer"
    peer: UUID
    present: bool


class CameraSignalled(Message):
    """Another socket's WebRTC offer, answer or candidate, passed on unread."""

    type: Literal["signal"] = "signal"
    peer: UUID
    data: JsonValue


class CameraBeat(Message):
    """Every three seconds."""

    type: Literal["beat"] = "beat"


class CameraProblem(Message):
    """With `fatal` the socket closes, and connecting again would not help."""

    type: Literal["problem"] = "problem"
    detail: str
    fatal: bool = False


CameraEvent = (
    CameraHello
    | CameraFrameAck
    | CameraPerception
    | CameraState
    | CameraThinking
    | CameraAnswer
    | CameraRemark
    | CameraAlert
    | CameraFollowUp
    | CameraJob
    | CameraReport
    | CameraPeer
    | CameraSignalled
    | CameraBeat
    | CameraProblem
)
