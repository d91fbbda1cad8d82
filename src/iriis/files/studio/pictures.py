"""Stored pictures, made upright and small enough to go in a document."""

from dataclasses import dataclass
from pathlib import Path

from iriis.core.errors import FileError
from iriis.files.studio.markdown import Block, Picture

_FORMATS = ("PNG", "JPEG", "HEIF", "AVIF", "WEBP", "GIF", "BMP", "TIFF")
_LONGEST_SIDE = 2200


@dataclass(frozen=True)
class Prepared:
    path: Path
    width: int
    height: int

    def within(self, across: float, down: float) -> tuple[float, float]:
        """Its size in points. A small picture is not blown up."""
        scale = min(across / self.width, down / self.height, 0.75)
        return self.width * scale, self.height * scale


def prepare(blocks: list[Block], folder: Path) -> dict[int, Prepared]:
    """`folder` has each stored file under its number, and gets the prepared ones too."""
    files = {block.file for block in blocks if isinstance(block, Picture)}
    return {file: _prepare(folder / str(file)) for file in sorted(files)}


def _prepare(source: Path) -> Prepared:
    import pi_heif  # type: ignore[import-untyped]
    from PIL import Image, ImageOps

    if not source.exists():
        raise FileError(f"There is no file {source.name}. Use a number that you were given.")
    pi_heif.register_heif_opener()
    try:
        with Image.open(source, formats=_FORMATS) as opened:
            photo = opened.format not in ("PNG", "GIF", "BMP") and not opened.has_transparency_data
            opened.draft(None, (_LONGEST_SIDE, _LONGEST_SIDE))
            image = ImageOps.exif_transpose(opened)
            profile = image.info.get("icc_profile") if image.mode.startswith("RGB") else None
            if image.mode.startswith("I;16"):
                image = image.point(lambda value: value / 256)
            image = image.convert("RGBA" if image.has_transparency_data else "RGB")
    except (OSError, ValueError, SyntaxError, EOFError, Image.DecompressionBombError):
        raise FileError(
            f"File {source.name} is not a picture, or is damaged or too large. "
            "Use a PNG, JPEG, HEIC, WebP or GIF, or leave it out."
        ) from None
    image.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    image.info.clear()  # A photo says where it was taken.
    path = source.with_suffix(".jpg" if photo else ".png")
    image.save(path, quality=85, icc_profile=profile)
    return Prepared(path, *image.size)
