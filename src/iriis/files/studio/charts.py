"""Bar, line, area, scatter and pie charts."""

import math
from collections.abc import Sequence
from datetime import datetime

import numpy as np
from matplotlib import dates
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator, ScalarFormatter
from numpy.typing import NDArray

from iriis.core.errors import FileError
from iriis.core.text import shorten
from iriis.files.studio.canvas import add_legend, drawing, figure_of, finish, resize
from iriis.files.studio.design import MUTED, PAPER, SERIES
from iriis.files.studio.requests import Chart
from iriis.files.studio.text import folded, width, words, wrap
from iriis.files.studio.typesetter import Typesetter
from iriis.files.studio.values import read_amount, read_moment

Values = NDArray[np.float64]

_ACROSS, _DOWN = 540, 280
_EM = 11.2  # Of a tick's label, with some to spare.
_MOST_BARS = 400
_MOST_NAMED_BARS = 80


def draw_chart(chart: Chart, typesetter: Typesetter, notes: list[str]) -> bytes:
    values = _values(chart, notes)
    with drawing(typesetter) as axes:
        resize(axes, _ACROSS, _DOWN)
        if chart.kind == "pie":
            _pie(axes, chart, values, notes)
            return finish(axes, chart.title)
        (_bars if chart.kind == "bar" else _lines)(axes, chart, values)
        names = [each.name or f"#{n}" for n, each in enumerate(chart.series, 1)]
        if len(names) > 1 or (chart.series[0].name and not chart.y_label):
            add_legend(axes, _keys(names))
        return finish(axes, chart.title)


def _values(chart: Chart, notes: list[str]) -> Values:
    """A row for each series. A gap is NaN."""
    count = len(chart.labels)
    values = np.full((len(chart.series), count), np.nan)
    for row, series in zip(values, chart.series, strict=True):
        name, given = series.name or "A series", len(series.values)
        if given > count:
            raise FileError(f"{name} has {given} values for {count} labels. Give each a label.")
        if given < count:
            notes.append(f"{name} has {given} values for {count} labels; the rest are gaps.")
        row[:given] = np.array(series.values, dtype=float)
    if np.isnan(values).all():
        raise FileError("There is nothing to draw. Give `labels`, and `values` in each series.")
    return values


def _keys(names: Sequence[str]) -> list[tuple[Artist, str]]:
    return [(Patch(color=colour), name) for colour, name in zip(SERIES, names, strict=False)]


def _bases(values: Values) -> Values:
    """Where each stacked value starts: gains pile upward and losses downward."""
    gains, losses = np.fmax(values, 0), np.fmin(values, 0)
    bases: Values = np.where(values < 0, losses.cumsum(0) - losses, gains.cumsum(0) - gains)
    return bases


def _bars(axes: Axes, chart: Chart, values: Values) -> None:
    count, abreast = len(chart.labels), 1 if chart.stacked else len(values)
    ordered = bool(_moments(chart.labels) or _numbers(chart.labels))
    if count > (_MOST_BARS if ordered and not chart.horizontal else _MOST_NAMED_BARS):
        raise FileError(
            f"A bar chart takes {_MOST_NAMED_BARS} names, or {_MOST_BARS} dates or numbers. "
            "Group the smaller ones, or use a line chart."
        )
    # Names that do not fit under their bars are easier to read beside them than turned.
    lying = chart.horizontal or not (ordered or _fit_upright(chart.labels))
    names, amounts = (axes.yaxis, axes.xaxis) if lying else (axes.xaxis, axes.yaxis)
    thickness = (0.62 if abreast == 1 else 0.78) / abreast
    bases = _bases(values) if chart.stacked else np.zeros_like(values)
    longest = max(width(figure_of(each)) for each in values[~np.isnan(values)])
    roomy = lying or longest * 9.5 < _ACROSS / count * (1 if abreast == 1 else thickness)
    for index, row in enumerate(values):
        places = np.arange(count) + (index % abreast - (abreast - 1) / 2) * thickness
        bars = (axes.barh if lying else axes.bar)(
            places, np.nan_to_num(row), thickness, bases[index], color=SERIES[index]
        )
        for bar in bars:
            bar.set_in_layout(False)
            bar.sticky_edges.x[:], bar.sticky_edges.y[:] = ([0], []) if lying else ([], [0])
        if roomy and abreast == len(values) and values.size <= _MOST_NAMED_BARS:
            figures = ["" if np.isnan(each) else figure_of(each) for each in row]
            axes.bar_label(bars, figures, padding=3, size=9.5)
    if lying:
        labels = [folded(label, 20) for label in chart.labels]
        lines = max(label.count("\n") + 1 for label in labels)
        resize(axes, 430, max(130, count * max(14 * lines + 8, 14 * abreast + 8)))
        axes.set_yticks(range(count), labels)
        axes.set_ylim(count - 0.4, -0.6)
        axes.margins(x=min(0.4, 0.04 + longest * 0.03))
        axes.axvline(0, color=MUTED, linewidth=0.8, clip_on=False)
    else:
        _name_ticks(axes, chart.labels)
        axes.set_xlim(-0.6, count - 0.4)
        axes.margins(y=0.09)
        axes.axhline(0, color=MUTED, linewidth=0.8, clip_on=False)
    names.set_label_text(folded(chart.x_label, 28 if lying else 46))
    _scale(amounts, values, folded(chart.y_label, 38 if lying else 26))


def _lines(axes: Axes, chart: Chart, values: Values) -> None:
    places = _places(axes, chart)
    order = np.argsort(places, kind="stable")
    places, values = places[order], values[:, order]
    stacked = chart.stacked and chart.kind != "scatter"
    bases = _bases(values) if stacked else np.zeros_like(values)
    for colour, row, base in zip(SERIES, values, bases, strict=False):
        if chart.kind == "scatter":
            size = 42 if len(row) < 200 else 12
            axes.scatter(places, row, size, color=colour, alpha=0.8, linewidths=0)
            continue
        # A value between two gaps has no line to show it.
        gaps = np.isnan(np.pad(row, 1, constant_values=np.nan))
        dotted = (gaps[:-2] & gaps[2:]) | (len(row) <= 24 and chart.kind == "line")
        thickness = 2.2 if len(row) < 150 else 1.2
        axes.plot(places, base + row, "o-", color=colour, lw=thickness, ms=4.5, markevery=dotted)
        if chart.kind == "area":
            opacity = 0.7 if stacked else 0.18
            axes.fill_between(places, base, base + row, color=colour, alpha=opacity, linewidth=0)
    if chart.kind == "area" and np.nanmin(values) >= 0:
        axes.set_ylim(bottom=0)
    axes.xaxis.grid(chart.kind == "scatter")
    axes.set_xlabel(folded(chart.x_label, 46))
    _scale(axes.yaxis, values, folded(chart.y_label, 26))


def _places(axes: Axes, chart: Chart) -> Values:
    """Dates and numbers are spaced by their values, and anything else evenly."""
    # Numbers that go back and forth, like the hours 22, 23, 0, 1, are names on a line.
    numbers = np.array(_numbers(chart.labels))
    steps = np.diff(numbers)
    if numbers.size > 1 and (chart.kind == "scatter" or (steps > 0).all() or (steps < 0).all()):
        whole = bool((numbers % 1 == 0).all())
        axes.xaxis.set_major_locator(MaxNLocator(12, steps=[1, 2, 5, 10], integer=whole))
        if whole and numbers.min() > 1000 and numbers.max() < 3000:
            axes.xaxis.set_major_formatter("{x:.0f}")
        else:
            axes.xaxis.set_major_formatter(_Figures())
        return numbers
    moments = _moments(chart.labels)
    if len(set(moments)) > 1:
        days = np.array(dates.date2num(moments))  # type: ignore[no-untyped-call]
        locator = dates.AutoDateLocator(minticks=3, maxticks=12)  # type: ignore[no-untyped-call]
        if np.ptp(days) >= 4 or (days % 1).any():
            axes.xaxis.set_major_locator(locator)
            axes.xaxis.set_major_formatter(dates.ConciseDateFormatter(locator))  # type: ignore[no-untyped-call]
            return days
    _name_ticks(axes, chart.labels)
    return np.arange(len(chart.labels), dtype=float)


def _moments(labels: list[str]) -> list[datetime]:
    found = [read_moment(each) or read_moment(f"{each}-01") for each in labels]
    return [each for each in found if each] if all(found) else []


def _numbers(labels: list[str]) -> list[float]:
    try:
        found = [amount.value if (amount := read_amount(each)) else float(each) for each in labels]
    except ValueError:
        return []
    return found if all(abs(each) < 1e100 for each in found) else []


def _fit_upright(labels: list[str]) -> bool:
    ems = _ACROSS / (len(labels) + 0.2) / _EM
    whole = all(width(word.strip()) <= ems for label in labels for word in words(label))
    return whole and all(len(wrap(label, ems)) <= 3 for label in labels)


def _name_ticks(axes: Axes, labels: list[str]) -> None:
    count = len(labels)
    if _fit_upright(labels):
        axes.set_xticks(range(count), [folded(each, _ACROSS / count / _EM) for each in labels])
    elif count <= 24:
        turned = [shorten(" ".join(each.split()), 40) for each in labels]
        axes.set_xticks(range(count), turned, rotation=35, ha="right", rotation_mode="anchor")
    else:
        ems = min(10, max(map(width, labels)))
        step = math.ceil(count * (ems + 1.5) * _EM / _ACROSS)
        axes.set_xticks(range(0, count, step), [folded(each, 10) for each in labels[::step]])


class _Figures(ScalarFormatter):
    """Ticks in full, with as many decimals as tell them apart."""

    def format_ticks(self, values: Sequence[float]) -> list[str]:
        step = abs(values[1] - values[0]) if len(values) > 1 else 1
        if not 1e-7 < step < 1e14:
            return [f"{each:.6g}".replace("-", "−") for each in values]
        decimals = next((n for n in range(9) if abs(round(step, n) - step) < step / 1000), 9)
        return [f"{each:z,.{decimals}f}".replace("-", "−") for each in values]


def _scale(axis: Axis, values: Values, label: str) -> None:
    whole = bool((np.nan_to_num(values) % 1 == 0).all())
    crowded = axis is axis.axes.xaxis and np.nanmax(np.abs(values)) >= 1e6
    locator = MaxNLocator(4 if crowded else 7, steps=[1, 2, 2.5, 5, 10], integer=whole)
    axis.set_major_locator(locator)
    axis.set_major_formatter(_Figures())
    axis.set_label_text(label)
    axis.grid(True)


def _pie(axes: Axes, chart: Chart, values: Values, notes: list[str]) -> None:
    amounts = np.nan_to_num(values[0])
    if len(values) > 1 or amounts.min() < 0 or not amounts.any():
        raise FileError(
            "A pie shows one series, with no negative value and a total above 0. Use a bar chart."
        )
    slices = list(zip(chart.labels, amounts, strict=True))
    if len(slices) > len(SERIES):
        slices.sort(key=lambda each: -each[1])
        rest = slices[len(SERIES) - 1 :]
        slices[len(SERIES) - 1 :] = [(f"… (+{len(rest)})", sum(amount for _, amount in rest))]
        notes.append(f"The {len(rest)} smallest values share one slice.")
    resize(axes, _DOWN, _DOWN)
    axes.pie(
        [amount / amounts.sum() for _, amount in slices],
        colors=SERIES,
        startangle=90,
        counterclock=False,
        radius=1.2,
        wedgeprops={"width": 0.5, "edgecolor": PAPER, "linewidth": 1.5},
    )
    in_percent = math.isclose(amounts.sum(), 100)
    names = [
        folded(f"{name}  ·  {amount / amounts.sum():.1%}", 24)
        + ("" if in_percent else f" ({figure_of(amount)})")
        for name, amount in slices
    ]
    keys = [key for key, _ in _keys(names)]
    axes.legend(
        keys, names, loc="center left", bbox_to_anchor=(1.04, 0.5), handlelength=1, labelspacing=0.8
    )
