"""What was typed onto a PDF page: the values of form fields, and notes."""

import ctypes
from collections.abc import Callable, Iterator

import pypdfium2 as pdfium  # type: ignore[import-untyped]

from iriis.files.readers.pdf_scripts import plain

raw = pdfium.raw


def notes_on(page: pdfium.PdfPage) -> Iterator[str]:
    for at in range(raw.FPDFPage_GetAnnotCount(page)):
        if not (annotation := raw.FPDFPage_GetAnnot(page, at)):
            continue
        try:
            kind = raw.FPDFAnnot_GetSubtype(annotation)
            if kind == raw.FPDF_ANNOT_WIDGET:
                yield from _field(page.formenv, annotation)
            elif kind not in (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP) and (
                note := _entry(annotation, b"Contents")
            ):
                author = _entry(annotation, b"T")
                yield f"Note by {author}: {note}" if author else f"Note: {note}"
        finally:
            raw.FPDFPage_CloseAnnot(annotation)


def _field(form: object, widget: object) -> Iterator[str]:
    kind = raw.FPDFAnnot_GetFormFieldType(form, widget) if form else -1
    if kind < 0:  # Merging PDFs often loses the form and keeps its fields.
        name, value = _entry(widget, b"TU") or _entry(widget, b"T"), _entry(widget, b"V")
    else:
        name = _string(raw.FPDFAnnot_GetFormFieldAlternateName, form, widget)
        name = name or _string(raw.FPDFAnnot_GetFormFieldName, form, widget)
        value = _string(raw.FPDFAnnot_GetFormFieldValue, form, widget)
    if kind == raw.FPDF_FORMFIELD_CHECKBOX:
        value = "ticked" if raw.FPDFAnnot_IsChecked(form, widget) else "not ticked"
    elif kind == raw.FPDF_FORMFIELD_RADIOBUTTON and not raw.FPDFAnnot_IsChecked(form, widget):
        value = ""
    elif kind in (raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX):
        chosen = [
            _string(raw.FPDFAnnot_GetOptionLabel, form, widget, at)
            for at in range(raw.FPDFAnnot_GetOptionCount(form, widget))
            if raw.FPDFAnnot_IsOptionSelected(form, widget, at)
        ]
        value = ", ".join(chosen) or value
    if value:
        yield f"Form field {name}: {value}"


def _entry(annotation: object, key: bytes) -> str:
    return _string(raw.FPDFAnnot_GetStringValue, annotation, key)


def _string(get: Callable[..., int], *arguments: object) -> str:
    size = get(*arguments, None, 0)
    buffer = ctypes.create_string_buffer(size)
    get(*arguments, ctypes.cast(buffer, ctypes.POINTER(raw.FPDF_WCHAR)), size)
    return plain(" ".join(buffer.raw.decode("utf-16-le", "replace").split()))
