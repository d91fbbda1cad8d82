import io
import zipfile
from datetime import datetime

import docx
import openpyxl
import pillow_heif
import pptx
import pypdfium2
import pytest
from PIL import Image

from iriis.core.errors import FileError
from iriis.files.studio.job import make
from iriis.files.studio.markdown import read_markdown
from iriis.files.studio.pictures import prepare

LITERAL = '$x$ #read("1") <script>{}</script> @ref'
REPORT = f"""# Report

## Findings
{LITERAL} \x07 **bold** [site](https://example.com/) [local](file:///notes.txt)

3. Third
   - Inner

Notes: slowly

## Figures
| Name | Sum |
|---|---|
| Ελλάδα | 1,200 |

![Photo](file:1) ![Remote](http://127.0.0.1:9/a.png)

## שלום
مرحبا Iriis بالعالم
"""


@pytest.fixture
def folder(tmp_path):
    """With file 1, a photo that was taken on its side."""
    exif = Image.Exif()
    exif[0x0112], exif[0x010F] = 6, "Maker"
    Image.new("RGB", (80, 40), "red").save(tmp_path / "1", "JPEG", exif=exif)
    return tmp_path


def reopen(opener, tool, folder, **arguments):
    return opener(io.BytesIO(make(tool, arguments, folder, []).content))


def test_pdf(folder):
    made = make("pdf", {"markdown": REPORT}, folder, [])
    pdf = pypdfium2.PdfDocument(made.content)
    text = " ".join(pdf[0].get_textpage().get_text_range().split())
    for expected in (LITERAL, r"\x07", "3. Third", "Ελλάδα 1,200", "[Remote]", "file:///notes.txt"):
        assert expected in text
    [photo] = pdf[0].get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE])
    assert photo.get_px_size() == (40, 80)
    assert (made.title, made.missing) == ("Report", "")
    assert "only file:N" in made.notes[0]


def test_nothing_runs_off_a_page(folder):
    row = f"|{'W' * 50}" * 9
    markdown = f"{'m' * 300}\n\n```\n{'x' * 300}\n```\n\n{row}\n{'|-' * 9}\n{row}"
    for page in reopen(pypdfium2.PdfDocument, "pdf", folder, markdown=markdown):
        text = page.get_textpage()
        assert max(text.get_rect(n)[2] for n in range(text.count_rects())) < page.get_width() - 60


def test_word(folder):
    document = reopen(docx.Document, "word_document", folder, markdown=REPORT)
    title, heading, body, third, inner, *_, arabic = document.paragraphs
    styles = [each.style.name for each in (title, heading, third, inner)]
    assert styles == ["Title", "Heading 1", "List Number", "List Bullet"]
    assert body.text.startswith(rf"{LITERAL} \x07 bold site")
    assert [link.address for link in body.hyperlinks] == ["https://example.com/"]
    assert inner._p.pPr.numPr.ilvl.val == 1
    assert [cell.text for cell in document.tables[0].rows[1].cells] == ["Ελλάδα", "1,200"]
    assert document.inline_shapes[0].height == 2 * document.inline_shapes[0].width
    assert arabic._p.xpath("w:pPr/w:bidi") and not body._p.xpath("w:pPr/w:bidi")
    assert [run.text for run in arabic.runs if not run.font.rtl] == ["Iriis"]
    assert document.sections[0].footer._element.xpath(".//w:fldSimple/@w:instr") == ["PAGE"]


def test_slides(folder):
    deck = reopen(pptx.Presentation, "slides", folder, markdown=REPORT)
    cover, findings, figures, *_, arabic = deck.slides
    assert deck.slide_width / deck.slide_height == 16 / 9
    assert (cover.slide_layout.name, cover.shapes.title.text) == ("Title Slide", "Report")
    assert findings.placeholders[1].text.startswith(LITERAL)
    assert findings.placeholders[1].element.xpath(".//a:buAutoNum/@startAt") == ["3"]
    assert findings.notes_slide.notes_text_frame.text == "slowly"
    [table] = (shape.table for shape in figures.shapes if shape.has_table)
    assert table.cell(1, 1).text == "1,200"
    assert arabic.placeholders[1].element.xpath(".//a:pPr/@rtl") == ["1"]


def test_what_is_too_long_for_a_slide_continues_on_the_next(folder):
    words, rows = [f"word{n}" for n in range(400)], [f"row{n}" for n in range(25)]
    markdown = f"## Long\n{' '.join(words)}\n\n|Head|\n|-|\n" + "\n".join(f"|{r}|" for r in rows)
    deck = reopen(pptx.Presentation, "slides", folder, markdown=markdown)
    shapes = [shape for slide in deck.slides for shape in slide.shapes]
    texts = [s.text for s in shapes if s.has_text_frame and s.text.startswith("word")]
    tables = [[row.cells[0].text for row in s.table.rows] for s in shapes if s.has_table]
    assert " ".join(texts).split() == words and max(map(len, texts)) < 1500
    assert [row for table in tables for row in table[1:]] == rows
    assert {table[0] for table in tables} == {"Head"}
    assert all(shape.top + shape.height <= deck.slide_height for shape in shapes)


def test_pictures_lose_their_metadata_and_may_be_heic(folder):
    pillow_heif.from_pillow(Image.new("RGB", (64, 32))).save(folder / "2")
    pictures = prepare(read_markdown("![](file:1) ![](file:2)", []), folder)
    assert not Image.open(pictures[1].path).getexif()
    assert Image.open(pictures[2].path).size == (64, 32)


def test_spreadsheet(folder):
    texts = ["=SUM(A1)", "+1", "@x", "https://example.com", "007", "94105", "<r>x</r>", "1" * 16]
    rows = [["Day", "Cost", "Share"], ["2026-01-31", "$1,200.50", "12.5%"], [None, -0.5], []]
    sheets = [{"name": "a/b", "rows": rows, "totals": ["cost"]}]
    sheets += [{"name": "A B", "rows": [{"Text": each} for each in texts]}]
    content = io.BytesIO(make("spreadsheet", {"sheets": sheets}, folder, []).content)
    costs, other = openpyxl.load_workbook(content)
    assert (costs.title, other.title) == ("a b", "A B (2)")
    assert [cell.value for cell in costs[2]] == [
        datetime.fromisoformat("2026-01-31"),
        1200.5,
        0.125,
    ]
    assert costs["B2"].number_format == '"$"#,##0.00'
    assert (costs.freeze_panes, costs.auto_filter.ref, costs["A1"].font.b) == ("A2", "A1:C4", True)
    assert costs["B5"].value == "=SUBTOTAL(109,B2:B4)"
    assert openpyxl.load_workbook(content, data_only=True).active["B5"].value == 1200
    assert [(cell.value, cell.data_type) for cell in other["A"][1:]] == [(t, "s") for t in texts]
    assert b"hyperlink" not in zipfile.ZipFile(content).read("xl/worksheets/sheet2.xml")


@pytest.mark.parametrize(
    ("tool", "arguments", "remedy"),
    [
        ("pdf", {"markdown": " "}, "Put the whole text"),
        ("pdf", {"markdown": "![](file:9)"}, "no file 9"),
        ("pdf", {"markdown": "![](file:3)"}, "not a picture"),
        ("pdf", {"markdown": "|a|\n|-|\n|1|2|"}, "more cells"),
        ("slides", {"markdown": "## a\n|a|\n|-|\n|" + "word " * 999}, "too long for a slide"),
        ("spreadsheet", {"rows": [["a", "b"], ["x", 1]], "totals": "a"}, "one unit: b"),
        ("spreadsheet", {"rows": [["a"], ["$1"], ["€1"]], "totals": "a"}, "one unit"),
        ("spreadsheet", {"rows": [["a"], ["x" * 40_000]]}, "Split it"),
    ],
)
def test_refusals_say_what_to_do(folder, tool, arguments, remedy):
    (folder / "3").write_text("<svg/>")
    with pytest.raises(FileError, match=remedy):
        make(tool, arguments, folder, [])
