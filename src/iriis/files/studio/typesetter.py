"""Typst, with fonts chosen for the text. Templates are ours; content reaches them only as data."""

import json
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import regex
import typst

from iriis.files.studio import design

# The last comes with matplotlib, so there is always one.
_BODY = ("Inter", "Noto Sans", "Helvetica Neue", "Liberation Sans", "Arial", "DejaVu Sans")
_INVISIBLE = regex.compile(r"[\s\p{Default_Ignorable_Code_Point}]")
# These have an entry for characters that they do not draw.
_PRETENDERS = regex.compile(r"(?i)last ?resort|^cm[a-z]+10$|^STIXNonUni|Adobe Blank")
_COLOURS = {"ink": design.INK, "muted": design.MUTED, "rule": design.RULE}
_COLOURS |= {"wash": design.WASH, "accent": design.ACCENT}


class Typesetter:
    """`root` is all that a template can read. `missing` is what no font has of `text`."""

    def __init__(self, text: str, folders: list[Path], root: Path) -> None:
        fonts = _fonts(*folders)
        self.families, self.missing = _choose(fonts, text)
        self._root = root
        self._compiler = typst.Compiler(
            root=root, font_paths=fonts, package_path=root, package_cache_path=root
        )

    def pdf(self, template: str, data: dict[str, object]) -> bytes:
        inputs = {"data": json.dumps({"fonts": self.families, "colours": _COLOURS} | data)}
        source = Path(__file__).with_name(template).read_bytes()
        pdf = self._compiler.compile(source, format="pdf", sys_inputs=inputs, root=self._root)
        assert isinstance(pdf, bytes)
        return pdf


@cache
def _fonts(*folders: Path) -> typst.Fonts:
    matplotlib = find_spec("matplotlib")  # Importing it takes half a second.
    assert matplotlib
    assert matplotlib.origin
    bundled = Path(matplotlib.origin).parent / "mpl-data" / "fonts" / "ttf"
    return typst.Fonts(font_paths=[*folders, bundled])


def _choose(fonts: typst.Fonts, text: str) -> tuple[list[str], str]:
    """The families to try in turn, and the characters that none of them has."""
    faces = sorted(fonts.fonts(), key=lambda f: (f.style == "normal", -abs(f.weight - 400)))
    paths = {f.family: f.path for f in faces if f.path and not _PRETENDERS.search(f.family)}
    body = next(family for family in _BODY if family in paths)
    wanted = {each for each in _INVISIBLE.sub("", text) if not each.isascii()}
    if not wanted:
        return [body], ""
    from matplotlib.ft2font import FT2Font

    chosen, region = [body], _region(text)
    for family in [body, *sorted(paths, key=lambda family: _preference(family, region))]:
        try:
            face = FT2Font(paths[family])
        except (OSError, RuntimeError):
            continue
        if found := {each for each in wanted if face.get_char_index(ord(each))}:
            chosen.append(family)
            wanted -= found
        if not wanted:
            break
    return list(dict.fromkeys(chosen)), "".join(sorted(wanted))


def _region(text: str) -> str:
    """The same Han character is drawn differently in Japan, Korea and China."""
    if regex.search(r"[\p{Hiragana}\p{Katakana}]", text):
        return "JP"
    return "KR" if regex.search(r"\p{Hangul}", text) else "SC"


def _preference(family: str, region: str) -> tuple[bool | int | str, ...]:
    return (
        "Color Emoji" not in family,
        not family.startswith("Noto Sans"),
        bool(regex.search("Mono|Math|Symbols|UI$", family)),
        "CJK" in family and not family.endswith(region),
        "Sans" not in family,
        len(family),
        family,
    )
