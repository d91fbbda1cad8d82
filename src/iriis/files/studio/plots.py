"""Graphs of functions, with no line across a pole, a jump or an undefined range."""

import re

import numpy as np

from iriis.core.errors import FileError
from iriis.files.studio.canvas import add_legend, drawing, finish, resize
from iriis.files.studio.design import MUTED, SERIES
from iriis.files.studio.expressions import Function, Values, read_function
from iriis.files.studio.requests import Plot
from iriis.files.studio.typesetter import Typesetter

_SAMPLES = 4001
_HALVINGS = 36
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def draw_plot(plot: Plot, typesetter: Typesetter, notes: list[str]) -> bytes:
    with drawing(typesetter) as axes:
        resize(axes, 540, 330)
        left, right = _range("x", plot.x_min, plot.x_max, -10, 10)
        x = np.linspace(left, right, _SAMPLES)
        functions = {}
        for expression in plot.functions:
            function = read_function(expression)
            if np.isfinite(function(x)).any():
                functions[expression] = function
            else:
                notes.append(f"{expression} has no real value from x = {left:g} to {right:g}.")
        if not functions:
            raise FileError(f"{' '.join(notes)} Choose another x_min and x_max.")
        lows, highs = zip(*(extent(each, x) for each in functions.values()), strict=True)
        margin = (max(highs) - min(lows)) * 0.07 or abs(max(highs)) / 2 or 1
        low, high = _range("y", plot.y_min, plot.y_max, min(lows) - margin, max(highs) + margin)
        axes.set(xlim=(left, right), ylim=(low, high))
        axes.grid(True)
        axes.axhline(0, color=MUTED, linewidth=0.9)
        axes.axvline(0, color=MUTED, linewidth=0.9)
        lines = []
        for colour, function in zip(SERIES, functions.values(), strict=False):
            across, up = trace(function, x, high - low)
            up = np.clip(up, low - 100 * (high - low), high + 100 * (high - low))
            lines += axes.plot(across, up, color=colour, linewidth=2.1)
        add_legend(axes, list(zip(lines, map(_name, functions), strict=True)))
        return finish(axes, plot.title)


def _range(axis: str, start: str, end: str, low: float, high: float) -> tuple[float, float]:
    """The ends may be expressions, like 2pi."""
    span = high - low
    first, last = (
        float(read_function(each)(np.array([np.nan]))[0]) if each.strip() else None
        for each in (start, end)
    )
    if first is None:
        first = low if last is None or last > low else last - span
    if last is None:
        last = high if high > first else first + span
    if not (max(abs(first), abs(last)) * 1e-12 < last - first < 1e200):
        raise FileError(f"Give {axis}_min and {axis}_max as numbers, with {axis}_min the smaller.")
    return first, last


def extent(function: Function, x: Values) -> tuple[float, float]:
    """The values worth showing: all of them, unless a pole would flatten the rest."""
    y = function(x)
    finite = y[np.isfinite(y)]
    middle = np.median(finite)
    peak = int(np.argmax(np.where(np.isfinite(y), np.abs(y - middle), -1)))
    # A peak keeps its height when looked at closely. A pole grows.
    around = x[max(peak - 1, 0)], x[min(peak + 1, len(x) - 1)]
    close = np.abs(function(np.linspace(*around, 2000)) - middle)
    height = abs(y[peak] - middle)
    # So close to a pole that rounding alone keeps the value finite, it stands alone instead.
    alone = height > 1e9 * np.abs(function(np.array(around)) - middle).min()
    if not (alone or np.nanmax(close, initial=0) > 20 * height):
        return finite.min(), finite.max()
    low, high = np.percentile(finite, [5, 95])
    return max(finite.min(), low - (high - low) / 4), min(finite.max(), high + (high - low) / 4)


def trace(function: Function, x: Values, height: float) -> tuple[Values, Values]:
    """The curve's points, with NaN wherever the pen must lift.

    Each step is halved again and again toward its steeper half. Where the function is continuous,
    the rise vanishes. Where it is left, there is a jump or an edge, now known closely.
    """
    left, right = x[:-1], x[1:]
    for _ in range(_HALVINGS):
        middle = (left + right) / 2
        start, half, end = function(left), function(middle), function(right)
        in_first = _rise(start, half) >= _rise(half, end)
        left, right = np.where(in_first, left, middle), np.where(in_first, middle, right)
    broken = np.flatnonzero(_rise(function(left), function(right)) > height / 500)
    added = np.column_stack([left[broken], np.full(len(broken), np.nan), right[broken]])
    across = np.insert(x, np.repeat(broken + 1, 3), added.ravel())
    up = function(across)
    return across, np.where(np.isfinite(up) & np.isfinite(across), up, np.nan)


def _rise(start: Values, end: Values) -> Values:
    edge = np.isfinite(start) != np.isfinite(end)
    return np.where(edge, np.inf, np.nan_to_num(np.abs(end - start)))


def _name(expression: str) -> str:
    text = expression.strip().replace("**", "^").replace("*", "·").replace("-", "−")
    text = re.sub(r"\^([0-9]+)(?![.0-9^])", lambda power: power[1].translate(_RAISED), text)
    return text if "=" in text else f"y = {text}"
