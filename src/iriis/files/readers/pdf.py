"""PDF, a page at a time: the text layer, scans by OCR, form fields and notes."""

from collections.abc import Iterator
from contextlib import closing

import pypdfium2 as pdfium  # type: ignore[import-untyped]

from iriis.core.errors import FileError
from iriis.files.pieces import Piece, Source, Text
from iriis.files.readers.pdf_file import CUT_SHORT, open_pdf
from iriis.files.readers.pdf_notes import notes_on
from iriis.files.readers.pdf_scans import Scans
from iriis.files.readers.pdf_text import MOST_GLYPHS, text_layer

MOST_PAGES = 5000


def read(source: Source) -> Iterator[Piece]:
    document, is_cut = open_pdf(source.path, source.scratch)
    with closing(document):
        if is_cut:
            yield Text("[This PDF is cut short. What follows is what could be recovered.]")
        if document.get_formtype() == pdfium.raw.FORMTYPE_XFA_FULL:
            yield Text("[This is an XFA form, whose fields cannot be read. Print it to a PDF.]")
        elif document.get_formtype() != pdfium.raw.FORMTYPE_NONE:
            document.init_forms()
        scans = Scans()
        has_text, problem = False, CUT_SHORT if is_cut else None
        for at in range(min(len(document), MOST_PAGES)):
            try:
                text = _page(document, at, scans)
                has_text |= bool(text)
            except FileError as error:
                problem = problem or str(error)
                text = f"[This page was not read. {error}]"
            yield Text(f"## Page {at + 1}\n{text or '[No text was found.]'}")
        if problem and not has_text:
            raise FileError(problem)
        if len(document) > MOST_PAGES:
            yield Text(f"[Only the first {MOST_PAGES:,} of {len(document):,} pages were read.]")


def _page(document: pdfium.PdfDocument, at: int, scans: Scans) -> str:
    try:
        with closing(document[at]) as page:
            layer = text_layer(page)
            parts = [*scans.read(page, layer), *dict.fromkeys(notes_on(page))]
    except pdfium.PdfiumError:
        raise FileError("It is damaged or missing. Export or send the PDF again.") from None
    if not layer.is_whole:
        parts.append(f"[Only the first {MOST_GLYPHS:,} characters of this page were read.]")
    return "\n".join(filter(None, parts))
