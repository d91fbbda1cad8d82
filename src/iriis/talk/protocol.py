"""The messages of `/ws/voice`. docs/reference/voice.md tells how they follow one another.

Binary messages are mono PCM16 at 16 kHz. Those from Iriis begin with their frame's number.
"""

import struct
from typing import Annotated, Literal
from uuid import UUID

from pydantic import Field, JsonValue, StringConstraints, TypeAdapter

from iriis.core.turns import DEFAULT_CONVERSATION
from iriis.core.wire import NAME, Message

FRAME_NUMBER = struct.Struct("!I")

Milliseconds = Annotated[float, Field(ge=0, le=3_600_000)]


class VoiceStart(Message):
    """First. The same `session` again resumes it. A `call` is answered, and Iriis opens."""

    type: Literal["start"] = "start"
    session: UUID | None = None
    conversation: str = Field(DEFAULT_CONVERSATION, max_length=200, pattern=NAME)
    call: UUID | None = None
    camera: UUID | None = Field(None, description="What is said is asked of this open camera.")


class VoiceTimings(Message):
    """For the log of wakes: how long after the owner's tap each was ready."""

    type: Literal["timings"] = "timings"
    socket_ms: Milliseconds | None = None
    microphone_ms: Milliseconds | None = None


class VoiceHeard(Message):
    """Every frame up to this one has been played."""

    type: Literal["heard"] = "heard"
    frame: int = Field(ge=0)


class VoiceInterrupt(Message):
    """Stop talking, and stop the turn. `frame` is the last one played."""

    type: Literal["interrupt"] = "interrupt"
    frame: int = Field(0, ge=0)


class VoicePress(Message):
    """Push to talk: no pause ends what the owner says until `release`."""

    type: Literal["press"] = "press"


class VoiceRelease(Message):
    """The owner has finished speaking, pressed or not."""

    type: Literal["release"] = "release"


class VoiceText(Message):
    """A typed message, answered aloud. `id` and `seen` are as in `POST /api/chat`."""

    type: Literal["text"] = "text"
    text: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100_000)]
    id: str | None = Field(None, max_length=200)
    seen: tuple[UUID, ...] = ()


FromOwner = (
    VoiceStart | VoiceTimings | VoiceHeard | VoiceInterrupt | VoicePress | VoiceRelease | VoiceText
)
FROM_OWNER: TypeAdapter[FromOwner] = TypeAdapter(Annotated[FromOwner, Field(discriminator="type")])


class VoiceReady(Message):
    """`taken` is how many bytes of the session's sound are dealt with. Send on from there."""

    type: Literal["ready"] = "ready"
    session: UUID
    conversation: str
    resumed: bool
    taken: int


class VoicePause(Message):
    """The owner seems to be speaking: stop playing at once, and keep what is queued."""

    type: Literal["pause"] = "pause"


class VoiceResume(Message):
    """It was nothing: play on."""

    type: Literal["resume"] = "resume"


class VoiceClear(Message):
    """Drop what is queued, and end any pause."""

    type: Literal["clear"] = "clear"


class VoiceTranscript(Message):
    """What the owner said. Without a `turn` it is not final, or was not accepted."""

    type: Literal["transcript"] = "transcript"
    text: str
    turn: UUID | None = None


class VoiceSay(Message):
    """A caption in Markdown, for the sound that follows from `frame` on. Code has no sound."""

    type: Literal["say"] = "say"
    text: str
    frame: int
    turn: UUID | None = None


class VoiceEvent(Message):
    """One of a turn's events other than `sentence`, with its name and data as in its stream."""

    type: Literal["event"] = "event"
    turn: UUID
    name: str
    data: dict[str, JsonValue]


class VoiceIdle(Message):
    """Nothing is being thought of, and all that there is to say has been sent."""

    type: Literal["idle"] = "idle"


class VoiceBeat(Message):
    """Every three seconds after `ready`. A socket that is silent for ten is dead."""

    type: Literal["beat"] = "beat"


class VoiceNote(Message):
    """What Iriis is waiting for, such as a model's download. Empty once that is over."""

    type: Literal["note"] = "note"
    text: str


class VoiceProblem(Message):
    """With `fatal` the socket closes, and connecting again would not help."""

    type: Literal["problem"] = "problem"
    detail: str
    fatal: bool = False


class VoiceAsleep(Message):
    """Last. Close the microphone, and do not connect again unasked."""

    type: Literal["asleep"] = "asleep"
    reason: Literal["asked", "silence"]


ToOwner = (
    VoiceReady
    | VoicePause
    | VoiceResume
    | VoiceClear
    | VoiceTranscript
    | VoiceSay
    | VoiceEvent
    | VoiceIdle
    | VoiceBeat
    | VoiceNote
    | VoiceProblem
    | VoiceAsleep
)
