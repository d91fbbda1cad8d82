"""Labelled diagrams: shapes where they were put, or boxes and arrows laid out for the asker."""

import math
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import is_color_like, to_rgb
from matplotlib.patches import Ellipse, FancyArrowPatch, FancyBboxPatch, Patch, Polygon
from matplotlib.path import Path

from iriis.core.errors import FileError
from iriis.files.studio.canvas import drawing, finish, resize
from iriis.files.studio.design import ACCENT, INK, MUTED, PAPER
from iriis.files.studio.flow import Edge, Node, lay_out
from iriis.files.studio.requests import Arrow, Shape, Sketch
from iriis.files.studio.text import folded, width, words
from iriis.files.studio.typesetter import Typesetter

Point = tuple[float, float]

_SIZE = 11.5
_LINE = 1.25
_ACROSS, _DOWN = 560, 520
_MOST_BOXES = 40
_STROKES = ("line", "arrow", "polygon")
# How much larger than its label a shape has to be.
_ROOM = {"ellipse": 1.25, "diamond": 1.6}


@dataclass(eq=False)
class _Box(Node):
    shape: Shape = field(kw_only=True)


def draw_sketch(sketch: Sketch, typesetter: Typesetter) -> bytes:
    if not (sketch.shapes or sketch.arrows):
        raise FileError("There is nothing to draw. Give `arrows` or `shapes`.")
    with drawing(typesetter) as axes:
        axes.set_axis_off()
        placed = any(each.x is not None or each.points for each in sketch.shapes)
        (_as_placed if placed else _as_flow)(axes, sketch)
        box = axes.dataLim.padded(6)
        axes.set(xlim=(box.x0, box.x1), ylim=(box.y1, box.y0))
        resize(axes, box.width, box.height)
        return finish(axes, sketch.title)


def _key(label: str) -> str:
    return " ".join(label.casefold().split())


def _as_flow(axes: Axes, sketch: Sketch) -> None:
    shapes = {_key(each.label): each for each in sketch.shapes}
    if "" in shapes or any(each.kind in _STROKES for each in sketch.shapes):
        raise FileError("Give each shape a `label` and join them by `arrows`, or give positions.")
    for label in (end for arrow in sketch.arrows for end in (arrow.start, arrow.end)):
        shapes.setdefault(_key(label), Shape(label=label))
    if len(shapes) > _MOST_BOXES:
        raise FileError(f"A diagram takes {_MOST_BOXES} boxes. Split it into several.")
    boxes = {key: _fitted(shape) for key, shape in shapes.items()}
    edges = [
        Edge(boxes[_key(arrow.start)], boxes[_key(arrow.end)], Node(*_extent(arrow.label, 10)))
        for arrow in sketch.arrows
    ]
    for edge in edges:
        if edge.start is edge.end:
            edge.label.width = max(edge.label.width, 20) + 24
    lay_out([*boxes.values()], edges)
    for box in boxes.values():
        _draw_box(axes, box)
    for arrow, edge in zip(sketch.arrows, edges, strict=True):
        route = [(point.x, point.y) for point in edge.route]
        if edge.start is edge.end:
            route = [(edge.label.x + side * edge.label.width, edge.label.y) for side in (-0.6, 0.6)]
        start, end = _rim(edge.start, route[0]), _rim(edge.end, route[-1])
        _draw_stroke(axes, _curve([start, *route, end]), "-|>", MUTED)
        _write_over(axes, (edge.label.x, edge.label.y), arrow.label)


def _extent(label: str, size: float, ems: float = 12) -> Point:
    lines = folded(label, ems).splitlines()
    return max(map(width, lines), default=0) * size, len(lines) * size * _LINE


def _fitted(shape: Shape) -> _Box:
    across, down = _extent(shape.label, _SIZE)
    room = _ROOM.get(shape.kind, 1)
    return _Box(max(80, (across + 26) * room), (down + 20) * room, shape=shape)


def _as_placed(axes: Axes, sketch: Sketch) -> None:
    outlines = [_outline(shape, number) for number, shape in enumerate(sketch.shapes, 1)]
    everything = np.concatenate(outlines)
    across, down = np.ptp(everything, axis=0)
    scale = 1 / (max(across / _ACROSS, down / _DOWN) or 1)
    boxes = []
    for shape, outline in zip(sketch.shapes, outlines, strict=True):
        points = (np.array(outline) - everything.min(axis=0)) * scale
        if shape.kind in _STROKES:
            _draw_outline(axes, shape, [(x, y) for x, y in points])
            continue
        size = np.ptp(points, axis=0)
        box = _Box(*size, shape=shape) if size.all() else _fitted(shape)
        box.x, box.y = points.mean(axis=0)
        boxes.append(box)
    for box in sorted(boxes, key=lambda each: -each.width * each.height):
        _draw_box(axes, box, holds_others=any(_covers(box, other) for other in boxes))
    for arrow in sketch.arrows:
        _join(axes, arrow, {_key(box.shape.label): box for box in boxes})


def _outline(shape: Shape, number: int) -> list[Point]:
    """A stroke's points, or the opposite corners of anything else."""
    given = [each for each in shape.points if each is not None]
    points = list(zip(given[::2], given[1::2], strict=False))
    if shape.x is not None and shape.y is not None and not points:
        across = shape.width or 0
        down = shape.height or (0 if shape.kind in _STROKES else across)
        points = [(shape.x, shape.y), (shape.x + across, shape.y + down)]
    least = {"polygon": 3, "line": 2, "arrow": 2}.get(shape.kind, 1)
    if len(set(points)) < least or len(given) % 2:
        needs = f"{least} or more `points`, as x, y, x, y…" if least > 1 else "`x` and `y`"
        raise FileError(f"Shape {number} ({shape.kind}) needs {needs}.")
    return points


def _covers(box: Node, other: Node) -> bool:
    """Whether the other is smaller, and in the way of a label in the middle."""
    near_x = abs(box.x - other.x) < other.width / 2 + min(40, box.width / 4)
    near_y = abs(box.y - other.y) < other.height / 2 + min(12, box.height / 4)
    return near_x and near_y and other.width * other.height < box.width * box.height


def _join(axes: Axes, arrow: Arrow, boxes: dict[str, _Box]) -> None:
    one, other = boxes.get(_key(arrow.start)), boxes.get(_key(arrow.end))
    if not one or not other or one is other:
        raise FileError(
            f"The arrow from “{arrow.start}” to “{arrow.end}” must name two shapes' labels. "
            "Or leave out all positions, and the boxes are made for you."
        )
    start, end = _rim(one, (other.x, other.y)), _rim(other, (one.x, one.y))
    _draw_outline(axes, Shape(kind="arrow", label=arrow.label, color=MUTED), [start, end])


def _rim(box: Node, toward: Point) -> Point:
    """Where a line from the centre leaves the shape."""
    assert isinstance(box, _Box)
    x, y = toward[0] - box.x, toward[1] - box.y
    across, down = abs(x) / (box.width / 2 + 1.5), abs(y) / (box.height / 2 + 1.5)
    reaches = {"ellipse": math.hypot(across, down), "diamond": across + down}
    reach = reaches.get(box.shape.kind, max(across, down)) or 1
    return box.x + x / reach, box.y + y / reach


def _curve(points: list[Point]) -> Path:
    """Through the points, with rounded corners."""
    corners = np.array(points)
    vertices, codes = [corners[0]], [Path.MOVETO]
    for before, corner, after in zip(corners, corners[1:], corners[2:], strict=False):
        vertices += [corner + (before - corner) * 0.4, corner, corner + (after - corner) * 0.4]
        codes += [Path.LINETO, Path.CURVE3, Path.CURVE3]
    return Path([*vertices, corners[-1]], [*codes, Path.LINETO])


def _colour(shape: Shape, otherwise: str) -> str:
    colour = shape.color.lower().replace(" ", "")
    return colour if is_color_like(colour) and colour != "none" else otherwise


def _paint(axes: Axes, patch: Patch, shape: Shape) -> None:
    """A pale fill, so that any label can be read on it, and an outline that shows on white."""
    colour = np.array(to_rgb(_colour(shape, ACCENT)))
    pale = colour.mean() > 0.7
    fill = (*colour, 0.6 if pale else 0.2 if shape.color else 0.09)
    patch.set(facecolor=fill, edgecolor=colour * (0.6 if pale else 0.85), linewidth=1.3)
    axes.add_patch(patch)


def _draw_box(axes: Axes, box: _Box, *, holds_others: bool = False) -> None:
    x, y, across, down, shape = box.x, box.y, box.width, box.height, box.shape
    left, top = x - across / 2, y - down / 2
    axes.update_datalim([(left, top), (left + across, top + down)])
    if shape.kind == "text":
        return _write(
            axes, (x, y), folded(shape.label, max(24, across / _SIZE)), _SIZE, _colour(shape, INK)
        )
    if shape.kind == "ellipse":
        _paint(axes, Ellipse((x, y), across, down), shape)
    elif shape.kind == "diamond":
        _paint(axes, Polygon([(left, y), (x, top), (left + across, y), (x, top + down)]), shape)
    else:
        style = f"round,pad=0,rounding_size={min(4, across / 4, down / 4):f}"
        _paint(axes, FancyBboxPatch((left, top), across, down, style), shape)
    room = _ROOM.get(shape.kind, 1)
    for size in (_SIZE, 10, 8.5):
        ems = (across / room - 6) / size
        tall = _extent(shape.label, size, ems)[1]
        if tall <= down / room and all(width(each.strip()) <= ems for each in words(shape.label)):
            place = (x, top + tall / 2 + 7 * room**4) if holds_others else (x, y)
            return _write(axes, place, folded(shape.label, ems), size)
    below = top + down + 4 + _extent(shape.label, 10)[1] / 2
    return _write(axes, (x, below), folded(shape.label, 12), 10)


def _draw_outline(axes: Axes, shape: Shape, points: list[Point]) -> None:
    if shape.kind == "polygon":
        _paint(axes, Polygon(points), shape)
        x, y = np.mean(list(set(points)), axis=0)
        return _write(axes, (x, y), folded(shape.label, 12), _SIZE)
    _draw_stroke(axes, Path(points), "-|>" if shape.kind == "arrow" else "-", _colour(shape, INK))
    start, end = max(pairwise(points), key=lambda ends: math.dist(*ends))
    # Beside the line, above or to its right, so that a short one is not hidden.
    along = np.subtract(end, start) / (math.dist(start, end) or 1)
    aside = np.array([along[1], -along[0]]) * (-1 if (along[0], along[1]) < (0, 0) else 1)
    clearance = np.abs(aside) @ _extent(shape.label, 10) / 2 + 4
    x, y = np.add(start, end) / 2 + aside * clearance
    return _write(axes, (x, y), folded(shape.label, 12), 10)


def _draw_stroke(axes: Axes, path: Path, style: str, colour: str) -> None:
    axes.update_datalim(path.vertices)
    arrow = FancyArrowPatch(path=path, arrowstyle=style, mutation_scale=13, color=colour, lw=1.3)
    arrow.set_zorder(2)
    axes.add_artist(arrow)


def _write(axes: Axes, place: Point, text: str, size: float, colour: str = INK) -> None:
    axes.text(*place, text, size=size, color=colour, ha="center", va="center")


def _write_over(axes: Axes, place: Point, label: str) -> None:
    backing = {"facecolor": PAPER, "linewidth": 0, "pad": 1.5}
    axes.text(*place, folded(label, 12), size=10, ha="center", va="center", bbox=backing)
