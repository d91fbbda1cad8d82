"""Tells text from other bytes, and works out how it is encoded."""

import codecs
import re
from collections.abc import Iterable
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
_DECLARED = re.compile(rb"""<(?:meta|\?xml)[^>]*?(?:charset|encoding)=["']?([\w-]+)""", re.I)
# Pages that claim these use the larger sets, and browsers go along with it.
_SUPERSETS = {
    "iso8859-1": "cp1252",
    "ascii": "cp1252",
    "gb2312": "gb18030",
    "shift_jis": "cp932",
    "euc_kr": "cp949",
}
# A short text fits some rare code page by chance, so only those in wide use may be guessed.
_LATIN = ("cp1252", "cp1250", "cp1254", "cp1257", "iso8859-2", "mac-roman", "cp850")
_OTHERS = (
    *("cp1251", "cp1253", "cp1255", "cp1256", "cp874", "koi8-r", "cp866"),
    *("cp932", "euc_jis_2004", "gb18030", "big5hkscs", "cp949"),
)
_SAMPLE = 1 << 16
_FOREIGN_WORDS = re.compile(rb"[A-Za-z ]{0,24}[\x80-\xff][ @-\xff]{0,200}")
# What other code pages look like when they are taken for the Western one.
_GARBLED = re.compile(
    r"[^\x00-\x7f\xa0’“”«»…–—]{3}|[\ufffdƒ†‡ˆ‰‹›˜¤¦¨¬¯¸ÐÞÝ]|[a-z][À-ÖØ-ÞŠŽŒŸ]|[a-z][þý]\b|\b[ðý]"
    r"|[a-zà-ÿ][‚„•™¡-¬®-³¶¹-¿×÷][a-zà-ÿ]|[a-z][‚„]|[£¥][A-Za-zÀ-ÿ]{2}|[a-z]{3}[³¹]"
)


def marked_encoding(head: bytes) -> str | None:
    return next((name for mark, name in _MARKS.items() if head.startswith(mark)), None)


def evident_encoding(head: bytes) -> str | None:
    """The encoding that a byte order mark, or the zero bytes of UTF-16 or UTF-32, give away."""
    if marked := marked_encoding(head):
        return marked
    if b"\0" not in head:
        return None
    fits = {}
    narrow = not _CONTROLS.search(head[:4096].replace(b"\0", b""))
    for name in _WIDE:
        with suppress(UnicodeDecodeError):
            text = codecs.getincrementaldecoder(name)().decode(head[:4096])
            odd = sum(not (each.isprintable() or each.isspace()) for each in text)
            plain = sum(map(str.isascii, text))
            # A stray zero in narrow text makes one plain character among many Chinese ones.
            if odd * 20 <= len(text) and plain > (len(text) // 50 + 1 if narrow else 0):
                fits[name] = plain
    return max(fits, key=fits.__getitem__, default=None)


def is_text(head: bytes) -> bool:
    stray = len(_CONTROLS.findall(head.rstrip(b"\0") or head))
    return stray <= max(len(head) // 100, len(head) > 16) or evident_encoding(head) is not None


def encoding_of(chunks: Iterable[bytes]) -> str:
    """The encoding of the text that `chunks` make up. Its first accent may be anywhere."""
    decoder = codecs.getincrementaldecoder("utf-8")("replace")
    sample, sound, broken = b"", 0, 0
    for index, chunk in enumerate(chunks):
        if index == 0 and (evident := evident_encoding(chunk)):
            return evident
        if chunk.isascii():
            if index == 0 and b"\x1b$B" in chunk:
                return "iso2022_jp"
            continue
        text = decoder.decode(chunk)
        faults = text.count("\ufffd") - chunk.count("\ufffd".encode())
        broken += faults
        sound += len(text) - len(text.encode("ascii", "ignore")) - faults
        sample += b" ".join(_FOREIGN_WORDS.findall(chunk)) + b" "
        if len(sample) > _SAMPLE:
            break
    if not sound:
        broken += len(decoder.decode(b"", final=True))
    # A few broken bytes do not make UTF-8 into something else.
    return "utf-8" if sound >= broken * 3 else _guess(sample[:_SAMPLE].rpartition(b" ")[0])


def page_encoding(body: bytes, charset: str | None = None) -> str:
    """By the byte order mark, else `charset`, else the page's own word, else a guess."""
    declared = found[1].decode() if (found := _DECLARED.search(body[:4096])) else ""
    if declared.lower().startswith(("utf-16", "utf-32", "unicode")):
        declared = ""  # It could not have been read as ASCII.
    for name in filter(None, (marked_encoding(body), charset, declared)):
        with suppress(LookupError, ValueError):
            b"a".decode(name, "replace")  # Some codecs are not for text.
            return _SUPERSETS.get(codecs.lookup(name).name, name)
    return encoding_of([body])


def _guess(sample: bytes) -> str:
    import chardet

    western = sample.decode("cp1252", "replace")
    garbled = len(_GARBLED.findall(western)) * 200 > len(western)
    guesses = chardet.detect_all(
        sample,
        ignore_threshold=True,
        compat_names=False,
        include_encodings=_LATIN + _OTHERS if garbled or len(sample) > 200 else _LATIN,
    )
    scores = {codecs.lookup(g["encoding"] or "cp1252").name: g["confidence"] for g in guesses}
    if "cp1252" in scores:
        # It is by far the commonest, and a few words prove little.
        scores["cp1252"] *= 0.8 if garbled else 1.05 + min(2, 30 / len(sample))
    return max(scores, key=scores.__getitem__)
