"""The numbers that Word shows before headings, clauses and items. The file holds none of them."""

import re
from collections import defaultdict

from iriis.files.readers.package import Element, attribute, find, find_all, value, whole_number

_ROMAN = {1000: "m", 900: "cm", 500: "d", 400: "cd", 100: "c", 90: "xc", 50: "l", 40: "xl"}
_ROMAN |= {10: "x", 9: "ix", 5: "v", 4: "iv", 1: "i"}


class Lists:
    def __init__(self, numbering: Element | None) -> None:
        designs = {attribute(e, "abstractNumId"): e for e in find_all(numbering, "abstractNum")}
        by_style = {value(each, "styleLink"): key for key, each in designs.items()}
        self._lists: dict[str, tuple[str, dict[int, Element]]] = {}
        self._restarts: dict[tuple[str, int], int] = {}
        self._counts: dict[str, dict[int, int]] = defaultdict(dict)
        for each in find_all(numbering, "num"):
            name, design = attribute(each, "numId"), value(each, "abstractNumId")
            if style := value(designs.get(design), "numStyleLink"):
                design = by_style.get(style, design)
            levels = find_all(designs.get(design), "lvl") + find_all(each, "lvlOverride/lvl")
            self._lists[name] = design, {_level(level): level for level in levels}
            for change in find_all(each, "lvlOverride"):
                if find(change, "startOverride") is not None:
                    start = whole_number(value(change, "startOverride"))
                    self._restarts[name, _level(change)] = start

    def next_label(self, name: str, level: int) -> str:
        """Such as `-`, `3.` or `2.1(a)`. Asking counts the item."""
        design, levels = self._lists.get(name, ("", {}))
        if level not in levels:
            return ""
        counts = self._counts[design]
        for deeper in [each for each in counts if each > level]:
            del counts[deeper]

        def start(level: int) -> int:
            return whole_number(value(levels.get(level), "start"), 1)

        def written(place: re.Match[str]) -> str:
            level = int(place[1]) - 1
            return _written(counts.get(level, start(level)), value(levels.get(level), "numFmt"))

        following = counts[level] + 1 if level in counts else start(level)
        counts[level] = self._restarts.pop((name, level), following)
        if value(levels[level], "numFmt") == "bullet":
            return "-"
        return re.sub(r"%(\d)", written, value(levels[level], "lvlText")[:200])


def _level(element: Element) -> int:
    return whole_number(attribute(element, "ilvl"))


def _written(number: int, style: str) -> str:
    text = ""
    if style.endswith("Letter") and 0 < number < 800:
        text = chr(ord("a") + (number - 1) % 26) * ((number + 25) // 26)
    elif style.endswith("Roman") and 0 < number < 4000:
        for worth, letters in _ROMAN.items():
            times, number = divmod(number, worth)
            text += letters * times
    elif style != "none":
        text = str(number).zfill(2 if style == "decimalZero" else 1)
    return text.upper() if style.startswith("upper") else text
