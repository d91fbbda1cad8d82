import io
from itertools import combinations

import numpy as np
import pytest
from PIL import Image, ImageColor

from iriis.core.errors import FileError
from iriis.files.studio.design import SERIES
from iriis.files.studio.expressions import read_function
from iriis.files.studio.flow import Edge, Node, lay_out
from iriis.files.studio.job import make
from iriis.files.studio.plots import extent, trace
from iriis.files.studio.requests import Chart
from iriis.files.studio.typesetter import Typesetter

X = np.linspace(-5, 5, 1001)


@pytest.fixture
def draw(tmp_path, monkeypatch):
    """Gives a picture's pixels, and every text that was set for it."""
    texts, pdf = set(), Typesetter.pdf

    def watched(self, template, data):
        texts.add(data["text"])
        return pdf(self, template, data)

    def draw(tool, **arguments):
        image = Image.open(io.BytesIO(make(tool, arguments, tmp_path, []).content))
        return np.array(image.convert("RGB")), texts

    monkeypatch.setattr(Typesetter, "pdf", watched)
    return draw


def area(pixels, series):
    return (pixels == ImageColor.getrgb(SERIES[series])).all(axis=2).sum()


def test_bars_are_in_proportion_and_text_is_literal(draw):
    series = [{"name": "_a", "values": ["1,000", None]}, {"name": "ب", "values": [-500, 2500]}]
    pixels, texts = draw("chart", title="$x^$ #read(1)", labels=["A", "\x07"], series=series)
    assert area(pixels, 1) / area(pixels, 0) == pytest.approx(3, rel=0.05)
    assert {"$x^$ #read(1)", "_a", "ب", r"\x07", "−500", "2,500"} <= texts
    assert (pixels[:130] < 100).any(), "The title is above the chart."
    assert (pixels[:20] == 255).all() and (pixels[:, :20] == 255).all(), "Nothing is cut off."


def test_a_pie_gives_shares(draw):
    pixels, texts = draw("chart", kind="donut", labels=["a", "b"], series=[30, 10])
    assert area(pixels, 0) / area(pixels, 1) == pytest.approx(3, rel=0.05)
    assert "a  ·  75.0% (30)" in texts


def test_a_line_over_dates_stops_at_a_gap(draw):
    labels = [f"2026-{month:02}-01" for month in range(1, 6)]
    pixels, texts = draw("chart", kind="line", labels=labels, series=[1, 2, "n/a", 4, 5])
    inked = np.flatnonzero((pixels == ImageColor.getrgb(SERIES[0])).all(axis=2).any(axis=0))
    assert np.diff(inked).max() > np.ptp(inked) * 0.4
    assert "Mar" in texts


def test_a_plot_draws_each_function(draw):
    pixels, texts = draw("plot", functions=["x^2", "tan x"], x_min="-pi", x_max=3)
    assert area(pixels, 0) > 1000 and area(pixels, 1) > 1000
    assert {"y = x²", "y = tan x"} <= texts


def test_sketches_have_their_labels(draw):
    _, texts = draw("sketch", arrows=["One -> Two", ["two", "One", "back"], ["Two", "Two"]])
    assert texts == {"One", "Two", "back"}
    shapes = [{"type": "circle", "cx": 1, "cy": 1, "r": "1", "label": "Sun", "color": "?"}]
    shapes += [{"kind": "arrow", "points": [[2, 1], [5, 1]], "label": "<svg>"}]
    assert {"Sun", "<svg>"} <= draw("sketch", shapes=shapes)[1]


def test_no_two_boxes_overlap():
    boxes = [Node(60 + 9 * n, 30) for n in range(12)]
    edges = [Edge(boxes[n % 12], boxes[n * n % 11], Node(20, 10)) for n in range(20)]
    lay_out(boxes, edges)
    for a, b in combinations(boxes + [edge.label for edge in edges], 2):
        assert abs(a.x - b.x) >= (a.width + b.width) / 2 or abs(a.y - b.y) >= 20


def test_slips_in_arguments_are_mended():
    chart = Chart.model_validate(
        {"type": "Stacked Bar", "title": None, "labels": [1], "series": '[{"data": ["$5"]}]'}
    )
    assert (chart.kind, chart.stacked, chart.labels) == ("bar", True, ["1"])
    assert chart.series[0].values == [5]


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("y = 2x^2 - 3x", 2),
        ("-x²", -4),
        ("2^-x", 0.25),
        ("2^x^3", 256),
        ("sin 2x cos x", np.sin(4) * np.cos(2)),
        ("sin^2 x + cos(x)**2", 1),
        ("f(x) = xe^x", 2 * np.e**2),
        ("(x+1)(x-1)", 3),
        ("2|1-x|", 2),
        ("(-4x)^(1/3)", -2),
        ("log(8, x) + max(x, 1e1)", 13),
        ("np.sqrt(2πx)", np.sqrt(4 * np.pi)),
    ],
)
def test_expressions(expression, value):
    assert read_function(expression)(np.array([2.0]))[0] == pytest.approx(value)


@pytest.mark.parametrize(
    "expression", ["__import__('os')", "x.real", "x +", "a*x", "x t", "sin^-1 x", "x^2+y^2=1", ""]
)
def test_what_is_not_a_function_is_refused(expression):
    with pytest.raises(FileError, match="Write"):
        read_function(expression)


@pytest.mark.parametrize(
    ("expression", "pieces", "highest"),
    [
        ("tan x", 5, 30),
        ("1/x", 2, 30),
        ("1/(x-0.1234)", 2, 30),
        ("sqrt(x^2-1)", 2, 5),
        ("floor(x/3)", 4, 1),
        ("atan(500x)", 1, 2),
    ],
)
def test_the_pen_lifts_only_where_it_must(expression, pieces, highest):
    function = read_function(expression)
    with np.errstate(all="ignore"):
        low, high = extent(function, X)
        drawn = np.isfinite(trace(function, X, high - low)[1])
    assert drawn[0] + (np.diff(drawn.astype(int)) == 1).sum() == pieces
    assert high <= highest


def test_a_narrow_peak_is_not_taken_for_a_pole():
    assert extent(read_function("exp(-400x^2)"), X)[1] == pytest.approx(1)


@pytest.mark.parametrize(
    ("tool", "arguments", "remedy"),
    [
        ("chart", {"labels": ["a"], "series": [1, 2]}, "Give each a label"),
        ("chart", {"kind": "pie", "labels": ["a"], "series": [-1]}, "Use a bar chart"),
        ("plot", {"functions": "ln(-1-x^2)"}, "no real value"),
        ("plot", {"functions": "x", "x_min": 2, "x_max": 1}, "x_min the smaller"),
        ("sketch", {"shapes": [{"kind": "polygon", "points": [1, 2]}]}, "3 or more"),
    ],
)
def test_refusals_say_what_to_do(draw, tool, arguments, remedy):
    with pytest.raises(FileError, match=remedy):
        draw(tool, **arguments)
