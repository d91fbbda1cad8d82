import socket

import pytest
from PIL import Image

from iriis.vision.ocr import Line, Ocr, page_reader, text_of
from tests.files.pages import sign

TABLE = sign({12: "Green tea", 220: "4.20"}, {12: "Rye bread", 220: "3.15"})
ROWS = "| Green tea | 4.20 |\n| Rye bread | 3.15 |"


def test_lines_have_boxes_and_confidence_and_need_no_network(monkeypatch):
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: pytest.fail("It went online."))
    [line] = Ocr(threads=1).lines(sign("Gate 42 is open", size=(640, 192), font=48), side=320)
    assert line.text == "Gate 42 is open"
    assert line.confidence > 0.9
    (left, top), _, (right, bottom), _ = line.corners
    assert (left, top, right, bottom) == pytest.approx((12, 20, 345, 70), abs=20)


@pytest.mark.parametrize("degrees", [0, 90, 180, 270, 6])
def test_a_page_is_read_any_way_up(degrees):
    turned = TABLE.rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor="white")
    assert page_reader().page(turned) == ROWS


def test_lines_that_there_was_no_time_for_are_counted():
    assert page_reader().page(sign("Late"), seconds=0) == "[Lines left unread after 0 seconds: 1.]"


@pytest.mark.parametrize("size", [(1, 1), (900, 2)])
def test_a_sliver_has_no_text(size):
    assert page_reader().page(Image.new("RGB", size)) == ""


def test_skewed_columns_are_read_in_turn():
    texts = [f"words that run on in line {number}" for number in range(8)]
    lines = []
    for number, text in enumerate(texts):
        start = complex(330 * (number // 4) + number % 3, 24 * (number % 4))
        corners = [(start + corner) * (1 + 0.07j) for corner in (0, 300, 300 + 22j, 22j)]
        lines.append(Line(text, tuple((each.real, each.imag) for each in corners), 1))
    assert list(filter(None, text_of(lines[::-1]).splitlines())) == texts


@pytest.mark.slow
def test_small_print_on_a_long_screenshot_is_read():
    lines = [f"Message number {number} arrived" for number in range(120)]
    text = page_reader().page(sign(*lines, size=(700, 3700), font=20), seconds=150)
    assert sum(line in text for line in lines) >= 118
