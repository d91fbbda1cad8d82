import zlib

import pytest

from iriis.core.errors import FileError
from iriis.files.readers import pdf, pdf_scans
from iriis.files.readers.pdf_scripts import looks_garbled
from tests.files.pages import image_object, pdf_of, pieces_of, show, sign, stream, words_of

LEFT = ["The first column begins here and", "runs on over several lines until", "it ends at last."]
RIGHT = [
    "The second column takes it up and",
    "goes on for just as long before",
    "it stops as well.",
]
FILL = "q 160 0 0 48 0 0 cm /I Do Q\n"


@pytest.fixture
def read(tmp_path):
    return lambda content: words_of(pieces_of(pdf, tmp_path, content))


def column(x, lines, top=700):
    return [show(x, top - 12 * at, line) for at, line in enumerate(lines)]


def scan(over=""):
    return pdf_of(FILL + over, size=(160, 48), extra=[image_object(sign("Total due 482.10"))])


def test_each_page_is_a_piece(tmp_path):
    pieces = pieces_of(pdf, tmp_path, pdf_of(show(50, 700, "One"), "", show(50, 700, "## Page 9")))
    assert [piece.text for piece in pieces] == [
        "## Page 1\nOne",
        "## Page 2\n[No text was found.]",
        "## Page 3\n ## Page 9",
    ]


@pytest.mark.parametrize("order", [(0, 1, 2, 3, 4, 5), (0, 3, 1, 4, 2, 5), (5, 4, 3, 2, 1, 0)])
def test_columns_are_read_in_turn_however_they_were_drawn(read, order):
    lines = column(50, LEFT) + column(230, RIGHT)
    title = show(120, 716, "A title that spans both columns")
    text = read(pdf_of(title + "".join(lines[at] for at in order)))
    assert list(filter(None, text.splitlines()))[2:] == LEFT + RIGHT


@pytest.mark.parametrize("by_column", [False, True])
def test_a_borderless_table_keeps_its_rows_and_empty_cells(read, by_column):
    rows = [["Item", "Debit", "Credit"], ["Rent for May", "900.00", ""], ["", "", "2,000.00"]]
    cells = [(x, y, cell) for y, row in enumerate(rows) for x, cell in enumerate(row) if cell]
    cells = sorted(cells) if by_column else cells
    text = read(pdf_of("".join(show(50 + 90 * x, 700 - 16 * y, cell) for x, y, cell in cells)))
    assert text.splitlines()[1:] == [f"| {' | '.join(row)} |" for row in rows]


def test_a_sidebar_is_read_apart_from_the_text_beside_it(read):
    side = ["Skills", "Welding", "Spanish", "Driving"]
    text = read(pdf_of("".join(column(50, side, top=695) + column(150, LEFT + RIGHT))))
    assert list(filter(None, text.splitlines()))[1:] == side + LEFT + RIGHT


def test_a_table_of_sentences_is_not_taken_for_columns(read):
    rows = [(f"Where is key {n} kept", f"Under the mat of door {n}") for n in range(4)]
    drawn = [
        show(50, 700 - 14 * y, a) + show(230, 700 - 14 * y, b) for y, (a, b) in enumerate(rows)
    ]
    assert read(pdf_of("".join(drawn))).splitlines()[1:] == [f"| {a} | {b} |" for a, b in rows]


@pytest.mark.parametrize(
    ("lines", "word"),
    [
        (["an extraordi-", "nary day"], "extraordinary"),
        (["a well-", "known fact"], "well-known"),
        (["the Franco-", "German border"], "Franco-German"),
        (["send e-mail by e-", "mail today"], "by e-mail"),
    ],
)
def test_words_broken_at_a_line_end_are_joined(read, lines, word):
    assert word in read(pdf_of("".join(column(50, lines))))


@pytest.mark.parametrize(
    ("drawn", "typed"),
    [
        ("oﬃce ﬁle", "office file"),
        ("請求書の合計は三千円です。", "請求書の合計は三千円です。"),
        ("םילקש 120 ריחמה", "המחיר 120 שקלים"),
        ("he said םלוע םולש to them", "he said שלום עולם to them"),
        ("ﻡﻼﺳ", "سلام"),
        ("M¨uller", "Müller"),
    ],
)
def test_glyphs_become_text_as_it_is_typed(read, drawn, typed):
    assert read(pdf_of(show(50, 700, drawn, "U"))) == f"## Page 1\n{typed}"


def test_vertical_japanese_is_read_downwards_from_the_right(read):
    # PDFium drops text of which it can draw nothing, and there may be no Japanese font.
    lines = ["今日は晴れのA組です", "明日は雨のB組でした"]
    drawn = "".join(show(300 - 15 * at, 700, line, "U") for at, line in enumerate(lines))
    assert read(pdf_of(drawn).replace(b"Identity-H", b"Identity-V")).splitlines()[1:] == lines


@pytest.mark.parametrize("turn", ["0 1 -1 0 750 0", "0 -1 1 0 -400 700", "-1 0 0 -1 600 790"])
def test_a_turned_page_keeps_its_order(read, turn):
    assert read(pdf_of(f"{turn} cm " + "".join(column(50, LEFT)))).splitlines()[1:] == LEFT


def test_form_values_and_notes_are_read(read):
    widget = "/Type /Annot /Subtype /Widget /Rect [50 50 150 70]"
    extra = [
        f"<< {widget} /FT /Tx /T (f1) /TU (Town) /V <FEFF004B00F6006C006E> >>",
        f"<< {widget} /FT /Btn /T (Agreed) /V /Yes /AS /Yes /AP << /N << /Yes 5 0 R >> >> >>",
        f"<< {widget} /FT /Ch /Ff 131072 /T (Size) /V (l) /Opt [[(s) (Small)] [(l) (Large)]] >>",
        "<< /Subtype /Text /Rect [9 9 20 20] /T (Legal) /Contents (Check\\rthis) >>",
    ]
    form = "/AcroForm << /Fields [6 0 R 7 0 R 8 0 R] >>"
    annotations = "/Annots [6 0 R 7 0 R 8 0 R 9 0 R]"
    text = read(pdf_of(show(50, 700, "Order"), page=annotations, catalog=form, extra=extra))
    assert text.splitlines()[2:] == [
        "Form field Town: Köln",
        "Form field Agreed: ticked",
        "Form field Size: Large",
        "Note by Legal: Check this",
    ]


def test_a_scan_is_read_by_ocr_and_says_so(read):
    assert read(scan()) == "## Page 1\n[This page is a scan, read by OCR.]\nTotal due 482.10"


def test_a_stamp_does_not_hide_that_a_page_is_a_scan(read):
    text = read(scan(show(5, 5, "Received 3 May")))
    assert text.count("Received 3 May") == 1
    assert text.endswith("scan, read by OCR.]\nTotal due 482.10")


def test_a_garbled_layer_gives_way_to_ocr(read):
    text = read(scan("3 Tr " + show(5, 30, "7RWDO#G &*%$ GX@H kqzxwv")))
    assert text.endswith("garbled, so this page was read by OCR.]\nTotal due 482.10")


def test_a_searchable_scan_is_not_read_twice(read):
    text = read(scan("3 Tr " + "".join(column(2, LEFT + RIGHT, top=40))))
    assert "scanner's own OCR" in text
    assert "482.10" not in text


@pytest.mark.parametrize(
    "text",
    [
        "SKU-8847 $13,005.00 2024-10-15 Verified",
        "Größere Straßen, français! AT&T iPhone",
        "Сервер принимает только защищённые запросы: HTTPS SMTPS a=b&c",
    ],
)
def test_ordinary_text_is_not_garbled(text):
    assert not looks_garbled(text)


def test_pictures_are_read_up_to_a_limit(read, monkeypatch):
    drawn = show(50, 700, "Approval") + "q 320 0 0 96 50 500 cm /I Do Q"
    content = pdf_of(drawn, extra=[image_object(sign("Code 7842"))])
    assert read(content).endswith("Approval\n[In a picture, read by OCR:]\nCode 7842")
    monkeypatch.setattr(pdf_scans, "MOST_FIGURES", 0)
    assert read(content).endswith("a picture that was not read.]")


def test_an_owner_password_does_not_stop_the_reading(read):
    assert read(pdf_of(show(50, 700, "Statement"), password="")) == "## Page 1\nStatement"


def test_a_truncated_file_gives_what_is_left_and_says_so(read):
    whole = pdf_of(*(show(50, 700, f"Part {number}") for number in range(1, 5)))
    text = read(whole[: whole.index(b"10 0 obj") + 30])
    assert text.startswith("[This PDF is cut short.")
    assert "## Page 2\nPart 2" in text
    assert "## Page 4\n[This page was not read. It is" in text


def flate_bomb(layers):
    packer = zlib.compressobj(1)
    packed = b"".join(packer.compress(bytes(10**6)) for _ in range(65)) + packer.flush()
    packed = zlib.compress(packed) if layers == 2 else packed
    return pdf_of(stream(packed, f"/Filter [{'/FlateDecode ' * layers}]"))


def pixel_bomb():
    entries = "/Subtype /Image /Width 60000 /Height 60000 /ColorSpace /DeviceGray"
    return pdf_of(FILL, extra=[stream(b"\0", f"{entries} /BitsPerComponent 8")])


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (bytes, "empty"),
        (lambda: pdf_of(show(50, 700, "Secret"), password="pin"), "encrypted with a password"),
        (lambda: pdf_of(show(50, 700, "Lost"))[:40], "cut short"),
        (lambda: pdf_of(show(50, 700, "Lost"))[:400], "cut short"),
        (lambda: b"%PDF-1.4\nnothing\n%%EOF", "damaged"),
        (lambda: flate_bomb(1), "expands to more than 64 MB"),
        (lambda: flate_bomb(2), "expands to more than 64 MB"),
        (pixel_bomb, "150 megapixels"),
        (lambda: pdf_of("0 0 9 9 re f", size=(10**6, 10**6)), "five metres"),
    ],
)
def test_an_unreadable_file_names_the_cause(read, make, cause):
    with pytest.raises(FileError, match=cause):
        read(make())
