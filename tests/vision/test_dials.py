import numpy as np
import pytest
from PIL import Image

from benchmarks.dial_faces import Canvas, clutter, dial_photo, draw_clock, photograph, ray
from iriis.core.sight import Scale
from iriis.vision.dials import read_dial
from iriis.vision.dials.numbers import Word, numbers_in
from iriis.vision.dials.scales import find_runs
from iriis.vision.dials.units import unit_of
from iriis.vision.ocr import Ocr


@pytest.fixture(scope="module")
def ocr():
    return Ocr()


class BlindOcr:
    def find(self, pixels, scale):
        return []

    def read(self, crop):
        return "", 0


def gauge(share, outer=(), inner=(), words=(), sweep=270):
    """A needle with a fat tail at `share` of the sweep. None leaves the needle out."""
    canvas = Canvas()
    canvas.disc(0j, 1.3, "grey")
    canvas.disc(0j, 1.22, "white")
    start = -90 - sweep / 2
    for index in range(41):
        canvas.tick(start + sweep * index / 40, 0.8, 0.87 if index % 10 else 0.92, 0.014, "black")
    for texts, radius in ((outer, 1.07), (inner, 0.62)):
        for part, text in texts:
            canvas.write(text, radius * ray(start + sweep * part), 0.15, "black")
    for text, place in zip(words, (0.35j, 0.6j), strict=False):
        canvas.write(text, place, 0.13, "black")
    if share is not None:
        needle = np.array([-0.45 - 0.045j, 0.8 - 0.006j, 0.8 + 0.006j, -0.45 + 0.045j])
        canvas.shape(needle * ray(start + sweep * share), "black")
    return canvas.picture


def evenly(*texts):
    return [(index / (len(texts) - 1), text) for index, text in enumerate(texts)]


def printed(texts, start=135, step=45, radius=0.8):
    places = radius * ray(start + step * np.arange(len(texts)))
    return [Word(text, 1, place, 0.15) for text, place in zip(texts, places, strict=True)]


def test_a_double_scale_is_read_on_the_outer_ring_unless_the_inner_is_given(ocr):
    inner = [(value / 58, str(value)) for value in (0, 20, 40)] + [(1, "58")]
    face = gauge(0.6, evenly("0", "100", "200", "300", "400"), inner, ["kPa", "psi"])

    outer = read_dial(face, ocr)
    assert (outer.scale, outer.unit) == (Scale(0, 400), "kPa")
    assert outer.value == pytest.approx(240, abs=6)
    assert outer.confidence > 0.8
    assert outer.centre == pytest.approx((0.5, 0.5), abs=0.01)
    assert outer.tip[0] > 0.6 and outer.tip[1] < 0.3

    given = read_dial(face, ocr, Scale(0, 58))
    assert (given.value, given.unit) == (pytest.approx(34.8, abs=1), "psi")


@pytest.mark.parametrize(("share", "sweep"), [(0.1, 270), (0.7, 100)])
def test_with_no_legible_numbers_a_given_scale_runs_between_the_end_ticks(share, sweep):
    dial = read_dial(photograph(gauge(share, sweep=sweep), 3), BlindOcr(), Scale(-20, 80))
    assert dial.value == pytest.approx(-20 + 100 * share, abs=3)
    assert dial.confidence <= 0.7


def test_it_does_not_guess_a_scale_or_a_needle():
    assert read_dial(gauge(0.4), BlindOcr()) is None
    assert read_dial(gauge(None), BlindOcr(), Scale(0, 10)) is None


@pytest.mark.parametrize(
    "picture",
    [
        clutter(1),
        clutter(2),
        Image.new("L", (640, 480)),
        Image.new("RGB", (1, 1)),
        Image.new("P", (4000, 50)),
    ],
)
def test_a_picture_without_a_dial_costs_no_ocr(picture):
    assert read_dial(picture, None, Scale(0, 10)) is None


@pytest.mark.parametrize(
    ("texts", "values", "way"),
    [
        (["0", "20", "", "60", "30", "100"], [0, 20, 60, 100], 1),
        (["O", "10", "20", "30", "40", "50", "4471"], [0, 10, 20, 30, 40, 50], 1),
        (["20", "-10", "0", "-10", "20"], [-20, -10, 0, 10, 20], 1),
        (["0", "05", "1", "15", "2", "2,5"], [0, 0.5, 1, 1.5, 2, 2.5], 1),
        (["30", "20", "10", "0"], [0, 10, 20, 30], -1),
    ],
)
def test_the_scale_survives_misread_numbers(texts, values, way):
    run = find_runs(numbers_in(printed(texts)))[0]
    assert (run.values, run.way) == (values, way)


def test_an_uneven_scale_is_read_between_its_nearest_numbers():
    angles = {"0": 200, "10": 240, "20": 272, "30": 298, "40": 319}
    words = [Word(text, 1, 0.8 * ray(angle), 0.15) for text, angle in angles.items()]
    run = find_runs(numbers_in(words))[0]
    assert run.value(run.place(285)) == pytest.approx(25)


def test_the_ticks_extend_a_scale_whose_last_numbers_are_unread():
    run = find_runs(numbers_in(printed(["", "1", "2", "3", "4", "", ""])))[0]
    assert run.ends(135, 270) == Scale(0, 6)


@pytest.mark.parametrize(
    ("texts", "unit"), [(["(PSI)"], "psi"), (["bar", "psi"], ""), (["CL 1.6"], "")]
)
def test_the_unit_is_named_only_when_it_is_plain(texts, unit):
    runs = find_runs(numbers_in(printed(["0", "2", "4", "6"])))
    assert unit_of(runs[0], runs, printed(texts, radius=0.3)) == unit


def test_hours_are_not_a_scale():
    hours = [str(hour) for hour in range(1, 13)]
    assert find_runs(numbers_in(printed(hours, start=-60, step=30)))[0].is_clock
    assert not find_runs(numbers_in(printed(hours, start=150, step=22)))[0].is_clock


@pytest.mark.slow
def test_most_badly_photographed_dials_are_read_and_no_clock(ocr):
    read = [(case, read_dial(case.picture, ocr)) for case in map(dial_photo, range(20))]
    errors = [abs(dial.value - case.value) / case.scale.span for case, dial in read if dial]
    assert sum(error <= 0.05 for error in errors) >= 12
    assert sum(error > 0.05 for error in errors) <= 1
    assert not any(read_dial(photograph(draw_clock(seed), seed), ocr) for seed in range(3))
