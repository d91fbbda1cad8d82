"""Tells text from other bytes, and works out how it is encoded."""

import codecs
import re
from contextlib import suppress

# UTF-32 comes first, as its little-endian mark begins with that of UTF-16.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF8: "utf-8-sig",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_WIDE = ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be")
_CONTROLS = re.compile(rb"[\x00-\x06\x0e-\x19]")


def marked_encoding(head: bytes) -> str | None:
    return next((name for mark, name in _MARKS.items() if head.startswith(mark)), None)


def evident_encoding(head: bytes) -> str | None:
    """The encoding that a byte order mark, or the zero bytes of UTF-16 or UTF-32, give away."""
    if marked := marked_encoding(head):
        return marked
    if b"\0" not in head:
        return None
    fits = {}
    for name in _WIDE:
        with suppress(UnicodeDecodeError):
            text = codecs.getincrementaldecoder(name)().decode(head[:4096])
            odd = sum(not (each.isprintable() or each.isspace()) for each in text)
            plain = sum(map(str.isascii, text))
            # A stray zero in narrow text makes one plain character among many Chinese ones.
            if odd * 20 <= len(text) and plain * 50 >= len(text) > 0:
                fits[name] = plain
    return max(fits, key=fits.__getitem__, default=None)


def is_text(head: bytes) -> bool:
    stray = len(_CONTROLS.findall(head.rstrip(b"\0") or head))
    return stray * 100 <= len(head) or evident_encoding(head) is not None
