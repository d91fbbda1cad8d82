import pytest
from PIL import Image

from iriis.core.sight import Detection, Dial, Scale, Writing
from iriis.vision.change import compare
from iriis.vision.findings import Findings
from iriis.vision.ocr import Line
from tests.vision.scenes import NEEDLE, PIVOT, SIZE, at, filmed, scene


def shares(*pixels):
    return tuple(each / SIZE[place % 2] for place, each in enumerate(pixels))


FOUND = Findings(
    (Detection("clock", 0.9, shares(375, 125, 585, 335)),),
    (Line("Boiler room", ((58, 52), (225, 52), (225, 84), (58, 84)), 1),),
    Writing("13", 1, shares(138, 395, 175, 422)),
    Dial(4, 0.9, Scale(0, 10), shares(*PIVOT), shares(*at(40, NEEDLE))),
)
SHAKE = {"shift": (9, -6), "turn": 1.2, "zoom": 1.01, "gain": 0.94, "seed": 1}


def carried(later):
    return FOUND.carried(compare(filmed(scene()), later), SIZE)


@pytest.mark.parametrize(
    ("picture", "filming", "holding"),
    [
        (scene(), {"seed": 1}, "detections lines digits dial"),
        (scene(), SHAKE, "detections lines digits dial"),
        (scene(), SHAKE | {"blur": 1}, "detections lines digits dial"),
        (scene("Level 18"), SHAKE, "lines dial"),
        (scene("Level 130"), SHAKE, "lines dial"),
        (scene(needle=42), SHAKE, "lines digits"),
        (scene(), {"shift": (0, -70)}, "digits dial"),
        (scene().rotate(180), {}, ""),
        (Image.new("RGB", SIZE), {}, ""),
        (scene().resize((480, 360)), {}, ""),
    ],
)
def test_only_what_is_unchanged_still_holds(picture, filming, holding):
    held = {part for part, found in vars(carried(filmed(picture, **filming))).items() if found}

    assert held == set(holding.split())


@pytest.mark.parametrize("printing", [{"print_size": 10}, {"ink": "#999"}])
def test_a_small_or_faint_digit_counts_as_change(printing):
    before = filmed(scene(**printing))

    assert not compare(before, filmed(scene(**printing), **SHAKE)).anywhere
    assert compare(before, filmed(scene("Level 18", **printing), **SHAKE)).anywhere


def test_findings_follow_a_shift():
    moved = carried(filmed(scene(), shift=(20, 10), seed=1))

    assert moved.lines[0].corners[0] == pytest.approx((78, 62), abs=1)
    assert moved.digits.box == pytest.approx(shares(158, 405, 195, 432), abs=0.003)
    assert moved.dial.centre == pytest.approx(shares(500, 240), abs=0.003)
    assert moved.detections[0].box == pytest.approx(shares(395, 135, 605, 345), abs=0.003)
