import io
from datetime import date
from pathlib import Path
from zipfile import ZipFile

import pytest
import xlsxwriter

from iriis.files.readers.cell_values import shown
from tests.files.documents import office, open_document, refusal_of, relations, text_of, xml


def workbook(fill, **options):
    data = io.BytesIO()
    with xlsxwriter.Workbook(data, {"in_memory": True, **options}) as book:
        fill(book, book.add_worksheet("Costs"))
    return data.getvalue()


def bare(rows, **parts):
    book = xml("workbook", '<sheets><sheet name="S" r:id="worksheet"/></sheets>')
    sheet = xml("worksheet", f"<sheetData>{rows}</sheetData>")
    data = io.BytesIO(office("xl/workbook.xml", book, worksheet=sheet, **parts))
    with ZipFile(data, "a") as archive:
        archive.writestr("xl/_rels/worksheet.xml.rels", relations(comments="comments.xml"))
    return data.getvalue()


def test_numbers_are_as_a_person_reads_them():
    for number, code, expected in [
        (0.1 + 0.2, "General", "0.3"),
        (5.0, "", "5"),
        (0.00001, "0.00E+00", "0.00001"),
        (4915112345678.0, "", "4915112345678"),
        (0.07, "0%", "7%"),
        (0.125, "0%", "12.5%"),
        (1 / 3, "0.0%", "33.3%"),
        (1000 / 3, "#,##0.00;[Red]-#,##0.00", "333.33"),
        (12.5, "[$€-407]#,##0.00", "€12.5"),
        (3, '0 "days"', "3"),
        (2134, "00000", "02134"),
        (45352, "[$-409]d-mmm-yy", "2024-03-01"),
        (45352.5, "m/d/yy h:mm", "2024-03-01 12:00"),
        (0.75, "h:mm AM/PM", "18:00"),
        (1.5, "[h]:mm:ss", "36:00"),
        (1e12, "yyyy", "1000000000000"),
    ]:
        assert shown(number, code) == expected, code


@pytest.mark.parametrize("options", [{}, {"date_1904": True}])
def test_everything_on_every_sheet_is_kept(tmp_path, options):
    def fill(book, sheet):
        sheet.merge_range("B1:D1", "Spring")
        sheet.write_row("B3", ["Team", "Day", "Sum"])
        sheet.merge_range("B4:B5", "North")
        sheet.write_datetime("C4", date(2024, 3, 1), book.add_format({"num_format": 14}))
        sheet.write_formula("D4", "=1+1", None, 2)
        sheet.write_url("C5", "https://a.example", string="a|b\nc")
        sheet.write("D5", True)
        sheet.write_comment("D4", "Checked", {"author": "Ada"})
        sheet.insert_textbox("F2", "## Boxed")
        other = book.add_worksheet("Old")
        other.write("A1", 1.5)
        other.hide()

    assert text_of(tmp_path, "a", workbook(fill, **options)).split("\n\n") == [
        "## Costs",
        "Spring",
        "| Team | Day | Sum |\n| --- | --- | --- |\n"
        "| North | 2024-03-01 | 2 [Comment by Ada: Checked] |\n"
        "| North | [a\\|b<br>c](https://a.example) | TRUE |",
        "\\## Boxed",
        "## Old (hidden)",
        "| 1.5 |\n| --- |",
    ]


def test_a_formula_with_no_saved_result_is_shown(tmp_path):
    rows = '<row><c><f si="0">B1*$C$1</f><v/></c></row><row><c><f si="0"/></c></row>'
    assert text_of(tmp_path, "a", bare(rows)).endswith("| =B1*$C$1 |\n| --- |\n| =B2*$C$1 |")


def test_a_comment_outside_the_rows_is_kept(tmp_path):
    notes = xml("c", '<commentList><comment ref="AB9"><t>Alone</t></comment></commentList>')
    assert text_of(tmp_path, "a", bare("", comments=notes)) == "## S\n\nAB9: [Comment: Alone]"


def test_xls(tmp_path):
    data = Path(__file__).with_name("costs.xls").read_bytes()
    text = text_of(tmp_path, "a", data)
    assert "| North | 2024-03-03 | 21% | €0.3 [Comment: Checked] | 09:03 |\n| North |" in text
    assert "## Old (hidden)" in text
    assert "cut short" in refusal_of(tmp_path, "a", data[:3000])


def test_a_far_corner_costs_nothing(tmp_path):
    def fill(_, sheet):
        sheet.write_row("A1", ["a", "b"])
        sheet.write("XFD1048576", "far")

    assert text_of(tmp_path, "a", workbook(fill)).endswith(
        "| a | b |  |\n| --- | --- | --- |\n|  |  | far |"
    )


def test_one_long_text_used_in_many_cells_is_refused(tmp_path):
    strings = xml("sst", f"<si><t>{'a' * 30_000}</t></si>")
    data = bare('<row><c t="s"><v>0</v></c></row>' * 800, sharedStrings=strings)
    assert "expands" in refusal_of(tmp_path, "a", data)
    assert "empty" in refusal_of(tmp_path, "a", bare(""))


def test_ods_repeats_are_written_out_within_reason(tmp_path):
    def ods(times):
        return open_document(
            "spreadsheet",
            f'<table:table table:name="S"><table:table-row table:number-rows-repeated="{times}">'
            '<table:table-cell office:value-type="percentage" office:value="0.07" '
            'table:number-columns-repeated="2"/>'
            '<table:table-cell table:number-columns-repeated="16000"/></table:table-row>'
            '<table:table-row table:number-rows-repeated="1048000"><table:table-cell/>'
            "</table:table-row></table:table>",
        )

    assert text_of(tmp_path, "a", ods(2)) == "## S\n\n| 7% | 7% |\n| --- | --- |\n| 7% | 7% |"
    assert "expands" in refusal_of(tmp_path, "a", ods(10**9))
