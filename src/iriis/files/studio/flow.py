"""Lays out boxes and arrows in rows, from the top down."""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import fmean

_GAP_ACROSS, _GAP_DOWN = 26, 17
_SWEEPS = 12


@dataclass(eq=False)
class Node:
    """A box, or a point that an arrow passes. `x` and `y` are its centre."""

    width: float = 0
    height: float = 0
    x: float = 0
    y: float = 0
    row: int = 0
    neighbours: list["Node"] = field(default_factory=list, repr=False)


@dataclass(eq=False)
class Edge:
    """`label` is one of the points in `route`, and takes up the room that its text needs."""

    start: Node
    end: Node
    label: Node
    route: list[Node] = field(default_factory=list)


def lay_out(boxes: list[Node], edges: list[Edge]) -> None:
    """Boxes take the even rows. Arrows have a point in each row that they cross."""
    _rank(boxes, edges)
    for edge in edges:
        step = 1 if edge.end.row >= edge.start.row else -1
        crossed = range(edge.start.row + step, edge.end.row, step) or [edge.start.row + 1]
        edge.label.row = crossed[0]
        edge.route = [edge.label, *(Node(row=row) for row in crossed[1:])]
        for one, other in pairwise([edge.start, *edge.route, edge.end]):
            one.neighbours.append(other)
            other.neighbours.append(one)
    rows: dict[int, list[Node]] = defaultdict(list)
    for node in [*boxes, *(point for edge in edges for point in edge.route)]:
        rows[node.row].append(node)
    top = 0.0
    for number in sorted(rows):
        height = max(node.height for node in rows[number])
        for node in rows[number]:
            node.y = top + height / 2
        top += height + _GAP_DOWN + 2.5 * len(rows.get(number | 1, []))
        _spread(rows[number], [0] * len(rows[number]))
    for sweep in range(_SWEEPS):
        side = 1 if sweep % 2 else -1
        for number in sorted(rows, reverse=side == 1):
            wishes = {node: _wish(node, side) for node in rows[number]}
            rows[number].sort(key=wishes.__getitem__)
            _spread(rows[number], [wishes[node] for node in rows[number]])
    for number in sorted(rows) * _SWEEPS:
        _spread(rows[number], [_wish(node, -1, 1) for node in rows[number]])


def _rank(boxes: list[Node], edges: list[Edge]) -> None:
    """Each box goes below those that point to it, except along an arrow that closes a loop."""
    seen: set[Node] = set()
    finished: list[Node] = []

    def visit(box: Node) -> None:
        if box not in seen:
            seen.add(box)
            for edge in edges:
                if edge.start is box:
                    visit(edge.end)
            finished.append(box)

    for box in [edge.start for edge in edges] + boxes:
        visit(box)
    forward = [edge for edge in edges if finished.index(edge.end) < finished.index(edge.start)]
    for box in reversed(finished):
        box.row = max((edge.start.row + 2 for edge in forward if edge.end is box), default=0)
    for box in finished:
        if not box.row:
            box.row = min((edge.end.row - 2 for edge in forward if edge.start is box), default=0)


def _wish(node: Node, *sides: int) -> float:
    return fmean([each.x for each in node.neighbours if each.row - node.row in sides] or [node.x])


def _spread(row: list[Node], wishes: list[float]) -> None:
    """As near to the wishes as their order and widths allow: those that collide move as one."""
    offsets = [0.0]
    for one, other in pairwise(row):
        offsets.append(offsets[-1] + (one.width + other.width) / 2 + _GAP_ACROSS)
    groups: list[list[float]] = []
    for wish, offset in zip(wishes, offsets, strict=True):
        groups.append([wish - offset])
        while len(groups) > 1 and fmean(groups[-2]) > fmean(groups[-1]):
            groups[-2:] = [groups[-2] + groups[-1]]
    shifts = [fmean(group) for group in groups for _ in group]
    for node, shift, offset in zip(row, shifts, offsets, strict=True):
        node.x = shift + offset
