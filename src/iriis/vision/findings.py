"""What was found in an earlier frame, and how much of it holds in a later one."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import TypeAdapter

from iriis.core.sight import Box, Detection, Dial, Percept, Writing
from iriis.vision.change import Change
from iriis.vision.ocr import Line

Size = tuple[int, int]


@dataclass(frozen=True)
class Findings:
    """Like a `Percept`, but lines keep their corners, in pixels."""

    detections: tuple[Detection, ...] = ()
    lines: tuple[Line, ...] = ()
    digits: Writing | None = None
    dial: Dial | None = None

    def carried(self, change: Change, size: Size) -> "Findings":
        """Those that `change` leaves true, in their new places."""
        return Findings(
            tuple(
                replace(each, box=_box(change.follow(each.box)))
                for each in (() if change.anywhere else self.detections)
            ),
            tuple(filter(None, (_line(line, change, size) for line in self.lines))),
            self.digits and _digits(self.digits, change, size),
            self.dial and _dial(self.dial, change, size),
        )

    def percept(self, size: Size) -> Percept:
        lines = [
            Writing(line.text, line.confidence, _box(np.divide(line.corners, size)))
            for line in self.lines
        ]
        return Percept(self.detections, _in_order(lines), self.digits, self.dial)


FINDINGS = TypeAdapter(Findings)


def _line(line: Line, change: Change, size: Size) -> Line | None:
    corners = change.follow(np.divide(line.corners, size))
    first, second, _, last = line.corners
    # A character may have been added at either end.
    width, height = math.dist(first, second), math.dist(first, last)
    margin = (0, width / size[1]) if height > 2.5 * width else (height / size[0], 0)
    if change.within(corners, margin):
        return None
    return replace(line, corners=tuple((x, y) for x, y in (corners * size).tolist()))


def _digits(digits: Writing, change: Change, size: Size) -> Writing | None:
    corners = change.follow(digits.box)
    height = digits.box[3] - digits.box[1]
    # A sign may light up some blank places to the left.
    if change.within(corners, (2 * height * size[1] / size[0], height / 8)):
        return None
    return replace(digits, box=_box(corners))


def _dial(dial: Dial, change: Change, size: Size) -> Dial | None:
    centre, tip = change.follow([dial.centre, dial.tip])
    reach = 1.15 * float(np.linalg.norm((tip - centre) * size))
    # The pivot of a panel meter may lie outside the picture.
    if change.within(np.clip([centre], 0, 1), (reach / size[0], reach / size[1])):
        return None
    return replace(dial, centre=tuple(centre.tolist()), tip=tuple(tip.tolist()))


def _box(points: NDArray[Any]) -> Box:
    left, top, right, bottom = np.clip([*points.min(axis=0), *points.max(axis=0)], 0, 1).tolist()
    return left, top, right, bottom


def _in_order(lines: list[Writing]) -> tuple[Writing, ...]:
    rows: list[list[Writing]] = []
    for line in sorted(lines, key=lambda line: line.box[1] + line.box[3]):
        if rows and (line.box[1] + line.box[3]) / 2 < rows[-1][0].box[3]:
            rows[-1].append(line)
        else:
            rows.append([line])
    return tuple(line for row in rows for line in sorted(row, key=lambda line: line.box[0]))
