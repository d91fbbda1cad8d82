"""PDFs and pictures made in code, and a way to run a reader on them."""

import hashlib
import io
import tempfile
import zlib
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from iriis.files.pieces import Source, Text

_PADDING = bytes.fromhex("28BF4E5E4E758A4164004E56FFFA01082E2E00B6D0683E802F0CA9FE6453697A")


def pieces_of(reader, folder, content):
    (path := folder / "upload").write_bytes(content)
    scratch = Path(tempfile.mkdtemp(dir=folder))
    return list(reader.read(Source(path, "upload", "", scratch, folder)))


def words_of(pieces):
    return "\n".join(piece.text for piece in pieces if isinstance(piece, Text) and piece.text)


def sign(*lines, size=(320, 96), font=24):
    """A line is a text, or texts by their distance from the left."""
    picture = Image.new("RGB", size, "white")
    draw, face = ImageDraw.Draw(picture), ImageFont.load_default(font)
    for at, line in enumerate(lines):
        for x, text in (line if isinstance(line, dict) else {12: line}).items():
            draw.text((x, 12 + at * font * 1.5), text, "black", face)
    return picture


def encoded(picture, kind, **options):
    picture.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def show(x, y, text, font="F"):
    codes = text.encode("cp1252" if font == "F" else "utf-16-be").hex()
    return f"BT /{font} 10 Tf {x} {y} Td <{codes}> Tj ET\n"


def stream(content, entries=""):
    return b"<< /Length %d %b >>\nstream\n%b\nendstream" % (len(content), entries.encode(), content)


def image_object(picture):
    grey = f"/Width {picture.width} /Height {picture.height} /ColorSpace /DeviceGray"
    entries = f"/Subtype /Image {grey} /BitsPerComponent 8 /Filter /FlateDecode"
    return stream(zlib.compress(picture.convert("L").tobytes()), entries)


def pdf_of(*pages, size=(612, 792), page="", catalog="", extra=(), password=None):
    """Font F is Helvetica, and U takes any character. `extra` objects count from 6; 6 is `/I`."""
    ranges = "".join(f"<{high:02x}00> <{high:02x}ff> <{high:02x}00>\n" for high in range(256))
    first = 6 + len(extra)
    kids = " ".join(f"{first + 2 * at} 0 R" for at in range(len(pages)))
    objects = [
        f"<< /Type /Catalog /Pages 2 0 R {catalog} >>",
        f"<< /Type /Pages /Count {len(pages)} /Kids [{kids}] >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>",
        "<< /Type /Font /Subtype /Type0 /BaseFont /Any /Encoding /Identity-H /ToUnicode 5 0 R"
        " /DescendantFonts [<< /Subtype /CIDFontType2 /BaseFont /Any /DW 1000 /W [32 [300]]"
        " /FontDescriptor << /Flags 4 /Ascent 880 /Descent -120 /FontBBox [0 -120 1000 880] >>"
        " >>] >>",
        stream(f"256 beginbfrange\n{ranges}endbfrange".encode()),
        *extra,
    ]
    key, encryption = _encryption(password) if password is not None else (None, "")
    for content in pages:
        number = len(objects) + 2
        objects.append(
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 {size[0]} {size[1]}] {page} /Resources"
            f" << /Font << /F 3 0 R /U 4 0 R >> /XObject << /I 6 0 R >> >>"
            f" /Contents {number} 0 R >>"
        )
        if key:
            own = hashlib.md5(key + number.to_bytes(5, "little")).digest()[:10]
            objects.append(stream(_rc4(own, content.encode())))
        else:
            objects.append(content if isinstance(content, bytes) else stream(content.encode()))
    file, places = io.BytesIO(), []
    file.write(b"%PDF-1.7\n")
    for number, body in enumerate(objects, start=1):
        places.append(f"{file.tell():010} 00000 n \n")
        body = body if isinstance(body, bytes) else body.encode()
        file.write(b"%d 0 obj\n%b\nendobj\n" % (number, body))
    count = len(objects) + 1
    end = (
        f"xref\n0 {count}\n0000000000 65535 f \n{''.join(places)}trailer\n"
        f"<< /Size {count} /Root 1 0 R {encryption} >>\nstartxref\n{file.tell()}\n%%EOF\n"
    )
    return file.getvalue() + end.encode()


def _encryption(password):
    """40-bit RC4, with copying forbidden."""
    padded = (password.encode() + _PADDING)[:32]
    owner = _rc4(hashlib.md5((b"owner" + _PADDING)[:32]).digest()[:5], padded)
    key = hashlib.md5(padded + owner + (-64).to_bytes(4, "little", signed=True) + b"id").digest()
    entries = f"/V 1 /R 2 /P -64 /O <{owner.hex()}> /U <{_rc4(key[:5], _PADDING).hex()}>"
    return key[:5], f"/ID [(id) (id)] /Encrypt << /Filter /Standard {entries} >>"


def _rc4(key, data):
    state, j = list(range(256)), 0
    for i in range(256):
        j = (j + state[i] + key[i % len(key)]) % 256
        state[i], state[j] = state[j], state[i]
    result, i, j = bytearray(), 0, 0
    for byte in data:
        i = (i + 1) % 256
        j = (j + state[i]) % 256
        state[i], state[j] = state[j], state[i]
        result.append(byte ^ state[(state[i] + state[j]) % 256])
    return bytes(result)
