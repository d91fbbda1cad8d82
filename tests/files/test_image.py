import io
import struct
import zlib

import numpy as np
import pillow_heif
import pytest
from PIL import ExifTags, Image

from iriis.core.errors import FileError
from iriis.files.readers import image
from iriis.vision.pictures import as_jpeg, open_picture, upright
from tests.files.pages import encoded, pieces_of, sign, words_of

HALVES = Image.new("RGB", (64, 32), "white")
HALVES.paste("black", (0, 0, 32, 16))


def opened(content):
    with open_picture(io.BytesIO(content)) as picture:
        return upright(picture)


def corners(picture):
    return [round(picture.getpixel(at)[1] / 255) for at in ((4, 4), (60, 4), (4, 28), (60, 28))]


def from_a_phone(picture, kind):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = "2024:05:03 14:07:09"
    exif.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSLatitudeRef] = "N"
    sideways = picture.rotate(90, expand=True)
    if kind != "HEIF":
        return encoded(sideways, kind, exif=exif.tobytes())
    pillow_heif.from_pillow(sideways).save(file := io.BytesIO(), exif=exif.tobytes())
    return file.getvalue()


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF", "AVIF", "HEIF"])
def test_a_picture_is_turned_upright(kind):
    assert corners(opened(from_a_phone(HALVES, kind))) == [0, 1, 1, 1]


@pytest.mark.parametrize(
    ("mode", "kind"), [("P", "GIF"), ("1", "BMP"), ("CMYK", "JPEG"), ("LA", "PNG"), ("F", "TIFF")]
)
def test_any_mode_becomes_rgb(mode, kind):
    assert corners(opened(encoded(HALVES.convert(mode), kind))) == [0, 1, 1, 1]


def test_sixteen_bits_are_scaled_and_not_clipped():
    greys = Image.fromarray(np.array([[0, 32768, 65535]], np.uint16))
    assert np.array(opened(encoded(greys, "PNG")))[0, :, 0] == pytest.approx([0, 127, 255], abs=1)


@pytest.mark.parametrize("kind", ["PNG", "WEBP", "GIF"])
def test_transparency_is_white(kind):
    picture = Image.new("RGBA", (64, 32))
    picture.paste("black", (0, 0, 32, 16))
    assert corners(opened(encoded(picture, kind))) == [0, 1, 1, 1]


def test_even_noise_is_shrunk_to_fit_any_model():
    noise = np.random.default_rng(0).integers(0, 2, (1600, 1600, 3), np.uint8) * 255
    jpeg = as_jpeg(Image.fromarray(noise))
    assert len(jpeg) < 10**6
    assert 800 < max(Image.open(io.BytesIO(jpeg)).size) <= 1568


def test_a_heic_gives_a_picture_without_metadata_then_its_date_and_text(tmp_path):
    picture, *texts = pieces_of(image, tmp_path, from_a_phone(sign("Meter 04817"), "HEIF"))
    with Image.open(picture.path) as shown:
        assert (shown.format, shown.size, dict(shown.getexif())) == ("JPEG", (320, 96), {})
    assert words_of(texts).splitlines() == [
        "A picture of 320 × 96 pixels, taken 2024-05-03 14:07.",
        "[Read by OCR.]",
        "Meter 04817",
    ]


def test_every_page_of_a_tiff_is_read(tmp_path):
    tiff = encoded(HALVES, "TIFF", save_all=True, append_images=[sign("Second sheet")])
    assert words_of(pieces_of(image, tmp_path, tiff)).endswith(
        "## Page 1\n[No text was found.]\n## Page 2\n[Read by OCR.]\nSecond sheet"
    )


def png_claiming(side):
    png = encoded(HALVES, "PNG")
    header = b"IHDR" + struct.pack(">II", side, side) + png[24:29]
    return png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:]


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (bytes, "empty"),
        (lambda: png_claiming(12_000), "120 megapixels"),
        (lambda: png_claiming(90_000), "120 megapixels"),
        (lambda: encoded(sign("Cut"), "JPEG")[:900], "cut short"),
        (lambda: encoded(sign("Cut"), "PNG")[:300], "cut short"),
        (lambda: encoded(sign("Cut"), "AVIF")[:-60], "cut short"),
        (lambda: from_a_phone(HALVES, "HEIF")[:-60], "cut short"),
        (lambda: encoded(HALVES, "EPS"), "does not open as a picture"),
    ],
)
def test_an_unreadable_picture_names_the_cause(tmp_path, make, cause):
    with pytest.raises(FileError, match=cause):
        pieces_of(image, tmp_path, make())
