"""What kind of file some bytes are, and which reader takes it. Only its two ends are looked at."""

import csv
import os
import re
import zipfile
from contextlib import suppress
from pathlib import Path
from typing import IO

import filetype  # type: ignore[import-untyped]

from iriis.core.encodings import evident_encoding, is_text

PDF = "application/pdf"
DOCX = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
PPTX = "application/vnd.openxmlformats-officedocument.presentationml.presentation"
XLSB = "application/vnd.ms-excel.sheet.binary.macroenabled.12"
ODT = "application/vnd.oasis.opendocument.text"
ODS = "application/vnd.oasis.opendocument.spreadsheet"
ODP = "application/vnd.oasis.opendocument.presentation"
DOC = "application/msword"
XLS = "application/vnd.ms-excel"
PPT = "application/vnd.ms-powerpoint"
# Encryption hides whether an Office file is a document, a workbook or slides.
ENCRYPTED_OFFICE = "application/encrypted"
OLD_OFFICE = "application/x-ole-storage"
RTF = "application/rtf"
ZIP = "application/zip"
SVG = "image/svg+xml"
HTML = "text/html"
CSV = "text/csv"
TSV = "text/tab-separated-values"
JSON = "application/json"
UNKNOWN = "application/octet-stream"

# A media type, or its first half, and the module in `readers` that takes it.
READERS: dict[str, str] = {
    PDF: "pdf",
    **dict.fromkeys((DOCX, ODT, RTF), "word"),
    **dict.fromkeys((XLSX, XLS, ODS), "sheets"),
    **dict.fromkeys((PPTX, ODP), "slides"),
    **dict.fromkeys((HTML, SVG), "web_page"),
    **dict.fromkeys((JSON, "text/"), "plain"),
    **dict.fromkeys((DOC, PPT, XLSB, ENCRYPTED_OFFICE, OLD_OFFICE, ZIP), "refused"),
    **dict.fromkeys(("audio/", "video/"), "media"),
    "image/": "image",
}

_LOOK = 1 << 16
_LARGEST_ZIP_INDEX = 2 << 20
_FOLDERS = {"word": DOCX, "xl": XLSX, "ppt": PPTX}
_STREAMS = {
    "EncryptedPackage": ENCRYPTED_OFFICE,
    "EncryptionInfo": ENCRYPTED_OFFICE,
    "WordDocument": DOC,
    "PowerPoint Document": PPT,
    "Workbook": XLS,
    "Book": XLS,
}
_USUAL_NAMES = {
    "audio/x-wav": "audio/wav",
    "audio/x-flac": "audio/flac",
    "image/apng": "image/png",
    "video/x-m4v": "video/mp4",
}
# The variants that `filetype` does not know.
_RARER = {
    rb".{4}ftyp(?:hei[cxms]|hev[cx]|mif1|msf1)": "image/heic",
    rb".{4}ftypavis": "image/avif",
    rb".{4}ftyp": "video/mp4",
    rb"\0.{3}(?:moov|mdat|wide)": "video/quicktime",
    rb"\x1aE\xdf\xa3": "video/x-matroska",
    rb"\xff[\xe2\xe3\xfa]": "audio/mpeg",
    rb"#!AMR-WB": "audio/amr",
    rb"caff\0": "audio/x-caf",
    rb"II\+\0|MM\0\+": "image/tiff",
}
_SUFFIXES = {
    ".csv": CSV,
    ".tsv": TSV,
    ".tab": TSV,
    ".json": JSON,
    **dict.fromkeys((".md", ".markdown"), "text/markdown"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), HTML),
}
_FIRST_TAG = re.compile(
    r"(?:\s|<\?[^>]*+>|(?><!--.*?-->))*+<(?:!doctype\s+)?(?:\w+:)?(\w+)", re.I | re.S
)


def reader_of(media_type: str) -> str | None:
    return READERS.get(media_type) or READERS.get(media_type.partition("/")[0] + "/")


def media_type_of(path: Path, name: str) -> str:
    """The bytes decide. `name` only chooses among kinds of text."""
    try:
        with path.open("rb") as file:
            head, tail = file.read(_LOOK), _tail(file)
            if head.startswith((b"PK\3\4", b"PK\5\6")):
                return _zip_type(file, head, tail)
            if head.startswith(b"\xd0\xcf\x11\xe0"):
                return _old_office_type(file, head, tail)
    except OSError:
        return UNKNOWN
    start = head.removeprefix(b"\xef\xbb\xbf").lstrip()
    if start.startswith(b"%PDF-") or (b"%PDF-" in head[:1024] and b"%%EOF" in tail[-32:]):
        return PDF
    if start.startswith(b"{\\rtf"):
        return RTF
    # Some magic numbers are ordinary letters: a table may well begin with "BMI" or "ID3".
    binary = _media_type(head)
    if is_text(head[:8192]) and (not binary or _begins_as_text(head)):
        text = head.decode(evident_encoding(head) or "latin-1", "replace")
        return _text_type(text, Path(name).suffix.lower())
    return binary or UNKNOWN


def _tail(file: IO[bytes]) -> bytes:
    file.seek(max(0, file.seek(0, os.SEEK_END) - _LOOK))
    return file.read()


def _begins_as_text(head: bytes) -> bool:
    return not re.match(rb"\xff|#!AMR|.{0,63}[\0-\x08\x1a]", head, re.S)


def _media_type(head: bytes) -> str | None:
    for match in (filetype.image_match, filetype.audio_match, filetype.video_match):
        with suppress(IndexError):
            if head and (kind := match(head)):
                return _USUAL_NAMES.get(kind.mime, str(kind.mime))
    return next((kind for magic, kind in _RARER.items() if re.match(magic, head, re.S)), None)


def _zip_type(file: IO[bytes], head: bytes, tail: bytes) -> str:
    names = _zip_names(file, tail)
    if names is None:  # It is cut short, but each part is also named where it begins.
        starts = re.findall(rb"PK\x03\x04.{26}([\w/.]+)", head + tail, re.S)
        names = [each.decode() for each in starts]
    elif "[content_types].xml" not in names and "content.xml" not in names:
        return ZIP
    if "xl/workbook.bin" in names:
        return XLSB
    for name in names:
        if kind := _FOLDERS.get(name.partition("/")[0]):
            return kind
    if "content.xml" in names and b"opendocument" not in head[:200]:  # Zipped again by hand.
        with suppress(Exception), zipfile.ZipFile(file) as archive:
            if archive.getinfo("mimetype").compress_type <= zipfile.ZIP_DEFLATED:
                head = archive.open("mimetype").read(200)
    return next((kind for kind in (ODT, ODS, ODP) if kind.encode() in head[:200]), ZIP)


def _zip_names(file: IO[bytes], tail: bytes) -> list[str] | None:
    """None unless its index is sound, and small enough to load."""
    end = tail.rfind(b"PK\5\6")
    size = int.from_bytes(tail[end + 12 : end + 16], "little")
    if (wide := tail.rfind(b"PK\6\6")) >= 0:
        size = int.from_bytes(tail[wide + 40 : wide + 48], "little")
    if end >= 0 and size <= _LARGEST_ZIP_INDEX:
        with suppress(Exception):  # A damaged index raises errors of many kinds.
            return [name.lower().replace("\\", "/") for name in zipfile.ZipFile(file).namelist()]
    return None


def _old_office_type(file: IO[bytes], head: bytes, tail: bytes) -> str:
    sector = 4096 if head[30:31] == b"\x0c" else 512
    file.seek((int.from_bytes(head[48:52], "little") + 1) * sector)
    for block in (file.read(_LOOK), head, tail):
        for start in range(0, len(block), 128):
            stream = block[start : start + 64].decode("utf-16-le", "replace").partition("\0")[0]
            if stream in _STREAMS:
                return _STREAMS[stream]
    return OLD_OFFICE


def _text_type(text: str, suffix: str) -> str:
    tag = match[1].lower() if (match := _FIRST_TAG.match(text)) else ""
    named = _SUFFIXES.get(suffix)
    if tag in ("html", "head", "body"):
        return HTML
    if named == "text/markdown" or named == HTML:
        return named
    if tag == "svg":
        return SVG
    if tag in ("table", "meta", "div", "style", "title") and suffix in ("", ".xls", ".doc", ".csv"):
        return HTML  # What many sites offer as a download for Excel or Word.
    if named:
        return named
    if suffix in ("", ".txt", ".dat", ".xls", ".xlsx") and (separator := _even_separator(text)):
        return TSV if separator == "\t" else CSV
    return "text/plain"


def _even_separator(text: str) -> str | None:
    """One that splits the first lines evenly, and not as the commas of prose or an indent do."""
    lines = [line for line in text[:8192].splitlines()[:20] if line.strip()]
    for separator in "\t;,":
        with suppress(csv.Error):
            rows = list(csv.reader(lines, delimiter=separator))
            even = len(rows) > 2 and len({len(row) for row in rows[: max(3, len(rows) - 1)]}) == 1
            if even and len(rows[0]) > 1 and all(each[:1].strip() for each in rows[0]):
                return separator
    return None
