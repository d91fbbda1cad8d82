"""Opens pictures upright and in plain RGB, and shrinks them to what any model accepts."""

import io
import math
import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import IO

import numpy as np
import pi_heif  # type: ignore[import-untyped]
from PIL import ExifTags, Image, ImageCms, ImageOps

from iriis.core.errors import FileError

LONGEST_SIDE = 1568
MOST_BYTES = 1_000_000
MOST_PIXELS = 120_000_000

_WORKING_PIXELS = 8_000_000
# Pillow knows many more, and hands some to other programs.
_FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF", "AVIF", "HEIF")
_TOO_LARGE = f"It unpacks to more than {MOST_PIXELS // 10**6} megapixels. Send a smaller copy."
_DAMAGE = (OSError, EOFError, SyntaxError, ValueError, TypeError, RuntimeError, struct.error)

pi_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)


@contextmanager
def open_picture(file: Path | IO[bytes]) -> Iterator[Image.Image]:
    """Only the header is read: `upright` decodes."""
    with _explained():
        image = Image.open(file, formats=_FORMATS)
    with image:
        yield image


def frames_in(image: Image.Image) -> int:
    with _explained():
        return int(getattr(image, "n_frames", 1))


def upright(image: Image.Image, frame: int | None = None) -> Image.Image:
    """An RGB copy with no metadata, of 8 megapixels at most. What was transparent is white."""
    with _explained():
        if frame is not None:
            image.seek(frame)
        if image.width * image.height > MOST_PIXELS:
            raise FileError(_TOO_LARGE)
        image.draft(None, _working_size(image))
        image.load()
        picture = _eight_bit(image)
        if (size := _working_size(picture)) != picture.size:
            picture = picture.resize(size, Image.Resampling.BICUBIC, reducing_gap=1.5)
        with suppress(*_DAMAGE):  # Broken EXIF does not spoil the pixels.
            picture = ImageOps.exif_transpose(picture)
        picture = _on_paper(picture) if picture.has_transparency_data else picture
        picture = _in_srgb(picture, image.info.get("icc_profile"))
    picture.info = {}
    return picture


def taken(image: Image.Image) -> datetime | None:
    """By the camera's clock, whose zone is unknown."""
    with suppress(*_DAMAGE), warnings.catch_warnings(action="ignore"):
        stamp = image.getexif().get_ifd(ExifTags.IFD.Exif).get(ExifTags.Base.DateTimeOriginal)
        return datetime.strptime(str(stamp)[:19], "%Y:%m:%d %H:%M:%S")  # noqa: DTZ007
    return None


def as_jpeg(picture: Image.Image, *, side: int = LONGEST_SIDE) -> bytes:
    """At most `side` pixels on the long side and under 1 MB, with no metadata."""
    picture = picture.convert("RGB")
    picture.info = {}
    picture.thumbnail((side, side), Image.Resampling.LANCZOS)
    for quality in (85, 70, 50):
        picture.save(jpeg := io.BytesIO(), "JPEG", quality=quality)
        if jpeg.tell() < MOST_BYTES:
            return jpeg.getvalue()
    return as_jpeg(picture, side=max(picture.size) * 3 // 4)


@contextmanager
def _explained() -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except Image.DecompressionBombError:
        raise FileError(_TOO_LARGE) from None
    except _DAMAGE:
        raise FileError(
            "It is cut short or damaged, and does not open as a picture. "
            "Send it again, or as a JPEG or PNG."
        ) from None


def _working_size(image: Image.Image) -> tuple[int, int]:
    scale = min(1, math.sqrt(_WORKING_PIXELS / (image.width * image.height)))
    return max(1, int(image.width * scale)), max(1, int(image.height * scale))


def _eight_bit(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):
        # `convert` would clip these. Instruments seldom use the whole range, so stretch it.
        values = np.nan_to_num(np.array(image, np.float32), copy=False, posinf=0, neginf=0)
        values -= min(values.min(), 0)
        values *= 255 / (values.max() or 1)
        grey = Image.fromarray(values.astype(np.uint8))
        grey.info = image.info
        grey.info.pop("transparency", None)
        return grey
    if image.has_transparency_data:
        return image if image.mode == "RGBA" else image.convert("RGBA")
    if image.mode in ("RGB", "L", "CMYK"):
        return image
    return image.convert("L" if image.mode == "1" else "RGB")


def _on_paper(picture: Image.Image) -> Image.Image:
    paper = Image.new("RGB", picture.size, "white")
    paper.paste(picture, mask=picture)
    return paper


def _in_srgb(picture: Image.Image, profile: bytes | None) -> Image.Image:
    if profile and picture.mode != "L":
        with suppress(ImageCms.PyCMSError):
            srgb = ImageCms.createProfile("sRGB")
            converted = ImageCms.profileToProfile(
                picture, io.BytesIO(profile), srgb, outputMode="RGB"
            )
            return converted or picture
    return picture.convert("RGB")
