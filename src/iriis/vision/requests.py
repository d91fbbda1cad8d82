"""What the perception processes are asked. They keep nothing but caches between requests."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from typing import Any, Literal, Self

from pydantic import TypeAdapter

from iriis.core.sight import Percept, Scale
from iriis.embedded.resident_child import Packet

Part = Literal["detections", "lines", "digits", "dial"]
PERCEPT = TypeAdapter(Percept)


@dataclass(frozen=True)
class Note:
    """One reader's `Findings` in a frame, as JSON."""

    jpeg: bytes
    findings: Any


@dataclass(frozen=True)
class Request:
    """`look`, `snapshot` and `load` are for the quick process, and the rest for the slow one.

    `file` is the detector's graph, or for `still` the picture.
    """

    job: Literal["look", "snapshot", "load", "text", "dial", "still"]
    jpeg: bytes = b""
    notes: Mapping[Part, Note] = field(default_factory=dict)
    scale: Scale | None = None
    file: str | None = None

    def pack(self) -> Packet:
        frames = list(dict.fromkeys([self.jpeg, *(note.jpeg for note in self.notes.values())]))
        notes = {part: [frames.index(n.jpeg), n.findings] for part, n in self.notes.items()}
        scale = self.scale and [self.scale.minimum, self.scale.maximum]
        return Packet([self.job, list(map(len, frames)), notes, scale, self.file], b"".join(frames))

    @classmethod
    def unpack(cls, packet: Packet) -> Self:
        job, sizes, notes, scale, file = packet.value
        frames = [packet.data[start:end] for start, end in pairwise(accumulate(sizes, initial=0))]
        notes = {part: Note(frames[at], findings) for part, (at, findings) in notes.items()}
        return cls(job, frames[0], notes, scale and Scale(*scale), file)
