"""Decides what of a PDF page needs OCR, and reads that."""

import re
import zlib
from dataclasses import dataclass

import pypdfium2 as pdfium  # type: ignore[import-untyped]

from iriis.core.errors import FileError
from iriis.files.readers.pdf_scripts import looks_garbled
from iriis.files.readers.pdf_text import Layer

MOST_FIGURES = 6
MOST_PIXELS = 150_000_000
LONGEST_PAGE = 14_400  # In points: 200 inches, the format's own limit.

_RENDERED_PIXELS = 4_000_000
_STAMP = 600  # As many characters as a header, a footer and a stamp may have between them.
_OUTLINES = 300  # As many paths as suggest that the letters were turned into shapes.
_LEAST_FIGURE = 0.015  # Of the page. Logos and icons are smaller.

raw = pdfium.raw
_Bounds = tuple[float, float, float, float]


@dataclass(frozen=True)
class _Image:
    bounds: _Bounds
    share: float
    pixels: int
    fingerprint: int


class Scans:
    """Remembers the pictures of one document, since letterheads and backgrounds repeat."""

    def __init__(self) -> None:
        self._figures: dict[int, str] = {}
        self._wordless: set[tuple[int, ...]] = set()

    def read(self, page: pdfium.PdfPage, layer: Layer) -> list[str]:
        """The parts of the page's text, from its layer and from OCR. Changes the page."""
        objects = list(page.get_objects())
        texts = [each for each in objects if each.type == raw.FPDF_PAGEOBJ_TEXT]
        images = [_image(page, each) for each in objects if each.type == raw.FPDF_PAGEOBJ_IMAGE]
        if any(image.pixels > MOST_PIXELS for image in images):
            problem = f"A picture in it expands to more than {MOST_PIXELS // 10**6} megapixels."
            if layer.text:
                return [layer.text, f"[{problem} That was not read.]"]
            raise FileError(f"{problem} Scan it at a lower resolution.")
        if layer.unmapped > 0.3 or looks_garbled(layer.text):
            seen = _ocr(page)
            if not _agree(layer.text, seen):
                return ["[Its text layer is garbled, so this page was read by OCR.]", seen]
            return [layer.text]
        if not layer.text:
            seen = _ocr(page) if objects or raw.FPDFPage_GetAnnotCount(page) else ""
            return ["[This page is a scan, read by OCR.]", seen] if seen else []

        is_covered = sum(image.share for image in images) > 0.5
        if is_covered and len(layer.text) > 80 and 2 * sum(map(_is_hidden, texts)) > len(texts):
            return ["[This page is a scan. Its text is from the scanner's own OCR.]", layer.text]
        for text in texts:
            raw.FPDFPageObj_SetIsActive(text, False)  # So that OCR sees only the rest.
        is_outlined = len(objects) - len(texts) > _OUTLINES and len(layer.text) < 100
        if is_outlined or (is_covered and len(layer.text) < _STAMP):
            return [layer.text, *self._scan_under(page, images)]
        figures = sorted(images, key=lambda image: (-image.bounds[3], image.bounds[0]))
        found = [self._figure(page, each, layer) for each in figures if each.share > _LEAST_FIGURE]
        return [layer.text, *dict.fromkeys(found)]

    def _scan_under(self, page: pdfium.PdfPage, images: list[_Image]) -> list[str]:
        fingerprints = tuple(image.fingerprint for image in images)
        if images and fingerprints in self._wordless:
            return []
        if seen := _ocr(page):
            return ["[The rest of this page is a scan, read by OCR.]", seen]
        self._wordless.add(fingerprints)
        return []

    def _figure(self, page: pdfium.PdfPage, image: _Image, layer: Layer) -> str:
        if image.fingerprint not in self._figures:
            if len(self._figures) >= MOST_FIGURES:
                return "[This page has a picture that was not read.]"
            self._figures[image.fingerprint] = _ocr(page, image.bounds)
        seen = self._figures[image.fingerprint]
        # Some scanners put their own reading behind the picture.
        is_known = image.share > 0.5 and _agree(layer.text, seen, share=0.8)
        return f"[In a picture, read by OCR:]\n{seen}" if seen and not is_known else ""


def _image(page: pdfium.PdfPage, image: pdfium.PdfImage) -> _Image:
    bounds, container = image.get_bounds(), image.container
    while container:
        bounds, container = container.get_matrix().on_rect(*bounds), container.container
    whole = page.get_bbox()
    bounds = (*map(max, bounds[:2], whole[:2]), *map(min, bounds[2:], whole[2:]))
    width, height = image.get_px_size()
    share = _area(bounds) / (_area(whole) or 1)
    return _Image(bounds, share, width * height, zlib.crc32(image.get_data()))


def _area(bounds: _Bounds) -> float:
    return max(0, bounds[2] - bounds[0]) * max(0, bounds[3] - bounds[1])


def _is_hidden(text: pdfium.PdfObject) -> bool:
    return bool(raw.FPDFTextObj_GetTextRenderMode(text) == raw.FPDF_TEXTRENDERMODE_INVISIBLE)


def _agree(layer: str, seen: str, *, share: float = 0.5) -> bool:
    """Whether the layer has what OCR saw."""
    words = re.findall(r"\w{3,}", seen.lower())
    letters = "".join(layer.lower().split())
    return bool(words) and sum(word in letters for word in words) >= share * len(words)


def _ocr(page: pdfium.PdfPage, bounds: _Bounds | None = None) -> str:
    if max(page.get_size()) > LONGEST_PAGE:
        raise FileError("A page of it is over five metres long. Print it to a PDF of normal size.")
    whole = page.get_bbox()
    part = bounds or whole
    crop = [abs(edge - outer) for edge, outer in zip(part, whole, strict=True)]
    crop = (crop + crop)[page.get_rotation() // 90 :][:4]
    scale = min(3 if bounds else 6, (_RENDERED_PIXELS / (_area(part) or 1)) ** 0.5)
    if min(part[2] - part[0], part[3] - part[1]) * scale < 8:
        return ""
    picture = page.render(scale, crop=crop, may_draw_forms=False).to_pil()
    darkest, lightest = picture.convert("L").getextrema()
    if lightest - darkest < 16:
        return ""
    from iriis.vision.ocr import PAGE_SIDE, page_reader

    if bounds:  # All of a page's figures must be read within the time allowed between two pages.
        return page_reader().page(picture, side=PAGE_SIDE * 2 // 3, seconds=6)
    return page_reader().page(picture)
