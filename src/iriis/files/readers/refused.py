"""Kinds of file that are recognised, and cannot be read."""

from collections.abc import Iterator
from zipfile import is_zipfile

from iriis.core.errors import FileError
from iriis.files import kinds
from iriis.files.pieces import Piece, Source

ENCRYPTED = "It is encrypted. Save a copy without a password."
CUT_SHORT = "It is damaged or cut short. Save or download it again."
EXPANDS = "It expands to far more than its own size. Save the part that matters as a new file."
EMPTY = "It is empty: there is no text in it. Check that it is the right file."

_REASONS = {
    kinds.DOC: "It is in Word's old format, DOC. Save it as DOCX or PDF.",
    kinds.PPT: "It is in PowerPoint's old format, PPT. Save it as PPTX or PDF.",
    kinds.XLSB: "It is a binary workbook, XLSB. Save it as XLSX.",
    kinds.ENCRYPTED_OFFICE: ENCRYPTED,
    kinds.OLD_OFFICE: "It is cut short, or in an old Office format. Save it again, or as PDF.",
    kinds.ZIP: "It is a zip archive. Unpack it, and send the files that it holds.",
}


def read(source: Source) -> Iterator[Piece]:
    if source.media_type == kinds.ZIP and not is_zipfile(source.path):
        raise FileError(CUT_SHORT)
    raise FileError(_REASONS[source.media_type])
