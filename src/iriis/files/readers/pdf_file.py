"""Opens a PDF, or says why it cannot be opened."""

import mmap
import re
import shutil
import zlib
from pathlib import Path

import pypdfium2 as pdfium  # type: ignore[import-untyped]

from iriis.core.errors import FileError

MOST_STREAM_BYTES = 64 * 10**6
CUT_SHORT = "It is cut short: the end of the PDF is missing. Download or send it again."

_STREAM = re.compile(rb">>\s{0,8}stream\r?\n?")
_CATALOG = re.compile(rb"/Type\s{0,8}/Catalog\b")
_OBJECT = re.compile(rb"(\d+)\s+(\d+)\s+obj\b")
_NOT_PARSED = re.compile(rb"/Subtype\s*/Image\b|/EmbeddedFile\b")
_BEST_RATIO = 1032  # Of deflate.
_LOCKED = {
    pdfium.raw.FPDF_ERR_PASSWORD: "It is encrypted with a password. Send a copy without one.",
    pdfium.raw.FPDF_ERR_SECURITY: "It is encrypted for certain readers. Send an unprotected copy.",
}


def open_pdf(path: Path, scratch: Path) -> tuple[pdfium.PdfDocument, bool]:
    """The document, and whether its end is missing."""
    if not path.stat().st_size:
        raise FileError("It is empty. Send it again.")
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        _refuse_bombs(data)
        is_cut = data.rfind(b"%%EOF") < max(0, data.rfind(b"endobj"))
        trailer = _trailer(data)
    try:
        return pdfium.PdfDocument(path), is_cut
    except pdfium.PdfiumError as error:
        if error.err_code in _LOCKED:
            raise FileError(_LOCKED[error.err_code]) from None
    if trailer:
        # PDFium finds the objects of a broken file by itself, if it is told which is the root.
        mended = shutil.copyfile(path, scratch / "mended.pdf")
        with mended.open("ab") as copy:
            copy.write(trailer)
        try:
            return pdfium.PdfDocument(mended), is_cut
        except pdfium.PdfiumError:
            pass
    raise FileError(CUT_SHORT if is_cut else "It is damaged or has no pages. Export it again.")


def _trailer(data: mmap.mmap) -> bytes | None:
    catalog = _CATALOG.search(data)
    objects = catalog and _OBJECT.findall(data[max(0, catalog.start() - 4096) : catalog.start()])
    if not objects:
        return None
    return b"\nendstream\nendobj\ntrailer\n<< /Root %b %b R >>\n%%%%EOF\n" % objects[-1]


def _refuse_bombs(data: mmap.mmap) -> None:
    """PDFium would unpack a gigabyte before it gave up. Pictures are judged by their pixels."""
    end = 0
    while stream := _STREAM.search(data, end):
        head = data[max(end, stream.start() - 2048) : stream.start()].rpartition(b" obj")[2]
        if (end := data.find(b"endstream", stream.end())) < 0:
            end = len(data)
        if _NOT_PARSED.search(head):
            continue
        content = data[stream.end() : end]
        for layers in range(head.count(b"/Fl"), 0, -1):
            if layers == 1 and len(content) * _BEST_RATIO < MOST_STREAM_BYTES:
                break
            try:
                content = zlib.decompressobj().decompress(content, MOST_STREAM_BYTES)
            except zlib.error:
                break
            if len(content) == MOST_STREAM_BYTES:
                raise FileError(
                    f"A part of it expands to more than {MOST_STREAM_BYTES // 10**6} MB. "
                    "Print it to a new PDF, or send pictures of its pages."
                )
