"""What local perception finds in a picture. Places are shares of its width and height, 0 to 1."""

from dataclasses import dataclass

Point = tuple[float, float]
# Left, top, right, bottom.
Box = tuple[float, float, float, float]


@dataclass(frozen=True)
class Detection:
    label: str
    confidence: float
    box: Box


@dataclass(frozen=True)
class Writing:
    """A line of text, or the digits of a segment display with their sign and decimal point."""

    text: str
    confidence: float
    box: Box


@dataclass(frozen=True)
class Scale:
    """The values at the two ends of a dial."""

    minimum: float
    maximum: float

    @property
    def span(self) -> float:
        return abs(self.maximum - self.minimum)


@dataclass(frozen=True)
class Dial:
    """`scale` is the one that `value` was read on. `unit` is empty unless the face gives it."""

    value: float
    confidence: float
    scale: Scale
    centre: Point
    tip: Point
    unit: str = ""


@dataclass(frozen=True)
class Percept:
    """`digits` and `dial` are None where there is none, or no telling."""

    detections: tuple[Detection, ...] = ()
    lines: tuple[Writing, ...] = ()
    digits: Writing | None = None
    dial: Dial | None = None

    @property
    def text(self) -> str:
        return "\n".join(line.text for line in self.lines)
