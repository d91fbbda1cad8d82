import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from benchmarks.display_faces import display, printed, window
from iriis.vision.displays import read_digits
from iriis.vision.ocr import Line, page_reader


def read(picture, lines=()):
    found = read_digits(picture, page_reader(), lines)
    return found and found.text


@pytest.mark.parametrize(
    ("seed", "reading"),
    list(enumerate(["0123456789", "-12.5", "007.40", "18:45", "230", "0.00", "4096.3"])),
)
def test_a_display_that_ocr_missed_is_read_with_its_sign_and_marks(seed, reading):
    assert read(window(reading, seed)) == reading


@pytest.mark.parametrize("angle", [12, 90, 180, 270])
def test_the_picture_may_lie_any_way_up(angle):
    assert read(window("347.9", 1).rotate(angle, Image.BICUBIC, expand=True)) == "347.9"


def test_the_point_tells_which_way_up_reversible_digits_are():
    assert read(window("629.5", 1).rotate(180)) == "629.5"


def test_a_trailing_point_is_dropped():
    assert read(window("2758.", 1)) == "2758"


def test_the_larger_of_two_displays_is_read_and_located():
    picture = Image.new("RGB", (900, 700), "gray")
    large, small = window("53.27", 1), window("8640", 1).reduce(2)
    picture.paste(small, (20, 20))
    picture.paste(large, (200, 350))
    found = read_digits(picture, page_reader(), [])
    assert found.text == "53.27"
    left, top, right, bottom = np.array(found.box) * (900, 700, 900, 700)
    assert 200 < left < right - 150 < right < 200 + large.width
    assert 350 < top < bottom - 90 < bottom < 350 + large.height
    assert 0.5 < found.confidence <= 1


@pytest.mark.parametrize("text", ["2058.6", "100", "1111", "HOLD"])
def test_print_is_no_display(text):
    picture = Image.new("RGB", (480, 200), "white")
    pen, font = ImageDraw.Draw(picture), ImageFont.load_default(90)
    pen.text((40, 40), text, "black", font)
    left, top, right, bottom = pen.textbbox((40, 40), text, font, stroke_width=8)
    line = Line(text, ((left, top), (right, top), (right, bottom), (left, bottom)), 1)
    assert read(picture, [line]) is None


@pytest.mark.parametrize("size", [(1, 1), (12, 12), (3000, 13), (13, 3000), (640, 480)])
def test_noise_and_blanks_of_any_shape_are_no_display(size):
    noise = np.random.default_rng(0).integers(0, 256, size[::-1], np.uint8)
    assert read(Image.fromarray(noise)) is None
    assert read(Image.new("RGBA", size)) is None


@pytest.mark.slow
def test_most_hard_photos_are_exact_and_print_is_seldom_read():
    def read_with_ocr(picture):
        return read(picture, page_reader().lines(picture))

    photos = map(display, range(2000, 2060))
    assert sum(read_with_ocr(picture) == reading for picture, reading in photos) >= 42
    assert sum(read_with_ocr(printed(seed)) is not None for seed in range(2000, 2020)) <= 2
