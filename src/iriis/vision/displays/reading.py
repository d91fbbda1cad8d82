"""Turns a fitted row into a reading: geometry and the recogniser vote on its digits."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher

import cv2
import numpy as np

from iriis.core.sight import Box, Writing
from iriis.vision.displays import marks
from iriis.vision.displays.fitting import Row, against_hollows
from iriis.vision.displays.strips import BOTTOM, HEIGHT, TOP, Array, Strip, brightness
from iriis.vision.ocr import Line, Ocr

_LOOKALIKES = str.maketrans("OoDQIl|iZzSsbB,", "00001111225568.")
# Only the recogniser has this much weight alone, and only when it is all but certain.
_ENOUGH = 1.15
_LEAD = 0.15
_PLAIN_LEAD = 1.9  # No further witness could change the outcome.


@dataclass(frozen=True)
class _Vote:
    """`text` is digits, with any points and colons that the witness saw."""

    text: str
    weight: float

    @property
    def digits(self) -> str:
        return re.sub(r"[^0-9]", "", self.text)


def read_row(row: Row, ocr: Ocr, lines: Sequence[Line]) -> Writing | None:
    number = re.search(r"\d(.*\d)?", row.text)
    if not number:
        return None
    span = marks.reach(row)
    row = replace(row, cells=row.cells[number.start() : number.end()])
    margin = float(np.clip(min(cell.margin for cell in row.cells), 0, 0.4))
    shapes = [_Vote(row.text, 0.35 * row.fit + margin), _Vote(against_hollows(row), 0.45)]
    shapes = [vote for vote in shapes if vote.text.isdigit()]
    votes, heard = shapes, []
    for vote in _witnesses(row, span, ocr, lines):
        if SequenceMatcher(None, vote.digits, row.text).ratio() >= 0.4:
            heard.append(vote)
        tail = _small_digits(row, heard) if span[1] > row.span[1] + 3 else ""
        votes = [*(replace(vote, text=vote.text + tail) for vote in shapes), *heard]
        if _winner(votes, lead=_PLAIN_LEAD):
            break
    digits = _winner(votes, lead=_LEAD)
    if not digits or not heard:
        return None
    agreeing = [vote for vote in votes if vote.digits == digits]
    share = sum(vote.weight for vote in agreeing) / sum(vote.weight for vote in votes)
    box = _box(row.strip, row.span if digits == row.text else span)
    return Writing(_punctuated(row, agreeing), share * (1 + row.fit) / 2, box)


def _small_digits(row: Row, heard: list[_Vote]) -> str:
    """Decimals after the row that only the recogniser can read, being of another size."""
    for vote in reversed(heard):
        whole, _, decimals = vote.text.partition(".")
        if len(whole) == len(row.cells) and decimals.isdigit():
            return decimals
    return ""


def _winner(votes: list[_Vote], *, lead: float) -> str:
    totals: dict[str, float] = defaultdict(float)
    for vote in votes:
        totals[vote.digits] += vote.weight
    first, second, *_ = sorted([*totals.values(), 0, 0], reverse=True)
    return max(totals, key=totals.__getitem__) if first >= max(_ENOUGH, second + lead) else ""


def _witnesses(row: Row, span: tuple[int, int], ocr: Ocr, lines: Sequence[Line]) -> Iterator[_Vote]:
    """OCR's own line there; the row as it is; the row's ink, with its gaps closed."""
    strip = row.strip
    area = np.s_[TOP - 6 : BOTTOM + 6, max(span[0] - 7, 0) : span[1] + 7]

    def heard(grey: Array, trust: float) -> _Vote:
        return _vote(row, *ocr.read(np.dstack([grey] * 3).astype(np.uint8)), trust)

    yield from (
        _vote(row, line.text, line.confidence, 0.6) for line in lines if _lies_on(row, line)
    )
    shade = brightness(strip.pixels, strip.tone)[area]
    ground, lit = np.percentile(shade, (25, 99.5))
    yield heard(255 - 255 * np.clip((shade - ground) / max(lit - ground, 1), 0, 1), 1.25)
    ink = cv2.morphologyEx(strip.ink, cv2.MORPH_CLOSE, np.ones((4, 1), np.uint8))[area]
    yield heard(255 - 255 * np.clip(1.3 * ink - 0.3, 0, 1), 0.55)


def _lies_on(row: Row, line: Line) -> bool:
    """Whether a line of OCR lies on the row and reads the same way."""
    back = np.linalg.inv(row.strip.place)
    x, y = cv2.perspectiveTransform(np.array([line.corners], float), back)[0].T
    level = abs(y.mean() - (TOP + BOTTOM) / 2) < 9 and 0.8 * HEIGHT < np.ptp(y) < 2.2 * HEIGHT
    overlap = min(x.max(), row.span[1]) - max(x.min(), row.span[0])
    return bool(level and x[0] < x[2] and overlap > 0.7 * (row.span[1] - row.span[0]))


def _vote(row: Row, text: str, confidence: float, trust: float) -> _Vote:
    text = text.replace(" ", "").replace(",", ".")
    guessed = _Vote(text.translate(_LOOKALIKES), trust * confidence**2)
    if guessed.digits == row.text:
        return guessed
    # Letters at the ends are a label or a unit. Among the digits they are misread, or upside down.
    inner = re.search(r"[0-9](.*[0-9])?", text)
    number = inner[0].translate(_LOOKALIKES) if inner else ""
    return replace(guessed, text=number if re.fullmatch(r"[0-9.:]+", number) else "")


def _punctuated(row: Row, votes: list[_Vote]) -> str:
    """The votes' digits, with the marks that geometry finds or that it cannot deny."""
    digits = votes[0].digits
    dots = marks.dots(row)
    seen: dict[int, tuple[float, float]] = {}
    for kind, a, a_end, b, b_end in SequenceMatcher(None, row.text, digits).get_opcodes():
        if kind == "equal" or a_end - a == b_end - b:
            seen.update(zip(range(b, b_end), dots[a:a_end], strict=True))
    hints = [re.findall(r"[0-9]([.:]?)", vote.text) for vote in votes]
    after, points = [""] * len(digits), {}
    for gap in range(len(digits) - 1):
        hinted = [hint[gap] for hint in hints if hint[gap]]
        point, colon = seen.get(gap, (marks.CLEAR, marks.CLEAR * (":" in hinted)))
        least = (marks.CLEAR, marks.FAINT, -1)[min(len(hinted), 2)]
        timely = len(digits) - gap in (3, 5)
        if timely and colon > least and (colon > max(0.6 * point, marks.FAINT) or ":" in hinted):
            after[gap] = ":"
        elif point > least:
            points[gap] = point + 0.25 * len(hinted)
    if points and ":" not in after:
        after[max(points, key=points.__getitem__)] = "."
    return "-" * marks.has_minus(row) + "".join(map(str.__add__, digits, after))


def _box(strip: Strip, span: tuple[int, int]) -> Box:
    corners = [(x, y) for x in span for y in (TOP, BOTTOM)]
    shares = np.clip(strip.locate(corners) / strip.photo.size, 0, 1)
    (left, top), (right, bottom) = shares.min(axis=0).tolist(), shares.max(axis=0).tolist()
    return left, top, right, bottom
