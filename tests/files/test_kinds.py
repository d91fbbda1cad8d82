import random

import pytest

from iriis.files import kinds
from tests.files.documents import compound, office, open_document, refusal_of, zipped

WORD = office("word/document.xml", "<a/>")


def boxed(brand):
    return b"\0\0\0\x10ftyp" + brand + bytes(40)


CASES = [
    (b"%PDF-1.7\n", "a.txt", kinds.PDF),
    (b"junk\n%PDF-1.4\n%%EOF\n", "a", kinds.PDF),
    (b"A PDF begins with %PDF-1.4", "a.pdf", "text/plain"),
    (WORD, "a.pdf", kinds.DOCX),
    (WORD[:-120], "a", kinds.DOCX),
    (office("xl/workbook.xml", "<a/>"), "a.xlsm", kinds.XLSX),
    (office("ppt/presentation.xml", "<a/>"), "a.potx", kinds.PPTX),
    (open_document("spreadsheet", ""), "a", kinds.ODS),
    (zipped({"content.xml": "", "mimetype": kinds.ODT}), "a", kinds.ODT),
    (zipped({"word/list.txt": "a"}), "a.docx", kinds.ZIP),
    (compound("Workbook"), "a", kinds.XLS),
    (b"{\\rtf1 a}", "a.doc", kinds.RTF),
    (b"\xff\xd8\xff\xe0\0\x10JFIF\0", "a.png", "image/jpeg"),
    (b"GIF89a\1\0\1\0", "a", "image/gif"),
    (boxed(b"heix"), "a", "image/heic"),
    (boxed(b"avif"), "a", "image/avif"),
    (boxed(b"M4A "), "a", "audio/mp4"),
    (boxed(b"iso5"), "a", "video/mp4"),
    (boxed(b"qt  "), "a", "video/quicktime"),
    (b"RIFF\x24\0\0\0WAVEfmt ", "a", "audio/wav"),
    (b"OggS\0\2" + bytes(30), "a", "audio/ogg"),
    (b"ID3\4\0\0" + b"long tag " * 900, "a", "audio/mpeg"),
    (b"#!AMR\n" + b"<" * 40, "a", "audio/amr"),
    (b"BMI,age\n22,30\n", "a.csv", kinds.CSV),
    (b"ID3,name\n1,a\n", "a.CSV", kinds.CSV),
    ("a\tb\n1\t2\n3\t4\n".encode("utf-16"), "a.txt", kinds.TSV),
    (b"Well, yes\nNo, never\nOh, why\n", "a.txt", "text/plain"),
    (b"<!-- saved --><!DOCTYPE html><p>a", "a.txt", kinds.HTML),
    ("<html>a".encode("utf-16-be"), "a", kinds.HTML),
    (b"<table><tr><td>1", "a.xls", kinds.HTML),
    (b"<?xml version='1.0'?>\n<svg/>", "a.png", kinds.SVG),
    (b"<div>a</div>\n# b", "a.md", "text/markdown"),
    (b"{}", "a.json", kinds.JSON),
    (b"", "a.docx", "text/plain"),
    (bytes(4000), "a.txt", kinds.UNKNOWN),
    (random.Random(1).randbytes(4000), "a.csv", kinds.UNKNOWN),
]


def test_the_bytes_decide_and_a_file_cut_anywhere_still_has_a_type(tmp_path):
    path = tmp_path / "upload"
    for data, name, expected in CASES:
        path.write_bytes(data)
        assert kinds.media_type_of(path, name) == expected, data[:40]
        for size in (1, 2, 3, 4, 8, 12, 31, 50):
            path.write_bytes(data[:size])
            assert "/" in kinds.media_type_of(path, name)


def test_a_whole_type_is_looked_up_before_its_first_half():
    types = (kinds.SVG, "image/png", kinds.HTML, kinds.CSV, "video/mp4", kinds.UNKNOWN)
    readers = ["web_page", "image", "web_page", "plain", "media", None]
    assert list(map(kinds.reader_of, types)) == readers


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (compound("EncryptionInfo", "EncryptedPackage"), "without a password"),
        (compound("WordDocument", "Workbook"), "Save it as DOCX"),
        (compound("PowerPoint Document"), "Save it as PPTX"),
        (compound(), "cut short"),
        (compound("Workbook"), "cut short"),
        (office("xl/workbook.bin", "a"), "Save it as XLSX"),
        (zipped({"a.txt": "a"}), "Unpack it"),
        (WORD[:60], "cut short"),
        (WORD[:-120], "cut short"),
        (open_document("text", "", "<encryption-data/>"), "without a password"),
        (b"", "empty"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_what_cannot_be_read_is_told_why(tmp_path, data, words):
    assert words in refusal_of(tmp_path, "a.docx", data)
