"""Markdown files with YAML front matter, whose mistakes are noted with their lines."""

import difflib
import json
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.constructor import DuplicateKeyError
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from iriis.core.errors import SettingsError
from iriis.core.files import read_text
from iriis.core.text import clean, shorten
from iriis.core.yaml import YamlFile

LARGEST_FILE = 200_000  # In bytes.
_LONGEST_FRONT_MATTER = 20_000  # In characters. YAML is slow to read.

Keys = tuple[str | int, ...]

_OPENING = re.compile(r"\s*-{3,}[ \t]*$", re.MULTILINE)
_CLOSING = re.compile(r"^(?:-{3,}|\.\.\.)[ \t]*$", re.MULTILINE)
_FIELD = re.compile(r"^([\w-]+):[ \t]+(\S.*)$(?!\n[ \t]+\S)", re.MULTILINE)
_UNREADABLE = (YAMLError, ValueError, TypeError, RecursionError)


def closest(word: object, known: Collection[str], cutoff: float = 0.6) -> str | None:
    by_case = {each.casefold(): each for each in known}
    close = difflib.get_close_matches(str(word).casefold(), by_case, n=1, cutoff=cutoff)
    return by_case[close[0]] if close else None


def remedy(word: object, known: Collection[str]) -> str:
    if close := closest(word, known):
        return f"Did you mean `{close}`?"
    return f"Use one of: {shorten(', '.join(sorted(known)), 300)}." if known else "Take it out."


@dataclass
class Page:
    """`fields` is None where the front matter could not be read."""

    path: Path
    fields: Mapping[Any, Any] | None = None
    has_front_matter: bool = False
    body: str = ""
    body_line: int = 1
    problems: list[str] = field(default_factory=list)

    def fault(self, keys: Keys, problem: str) -> None:
        name = ".".join(str(key) for key in keys if not isinstance(key, int))
        place = YamlFile(self.path, self.fields).place(keys)
        self.problems.append(clean(f"{place}: {f'`{name}`: ' if name else ''}{problem}"))

    def fault_at(self, line: int, problem: str) -> None:
        self.problems.append(clean(f"{self.path}, line {line}: {problem}"))

    def get(self, keys: Keys) -> Any:
        value: Any = self.fields
        for key in keys:
            value = value.get(key) if isinstance(value, Mapping) else None
        return value

    def mapping(self, keys: Keys, known: Collection[str] | None = None) -> Mapping[Any, Any]:
        value = self.get(keys)
        if not isinstance(value, Mapping):
            if value is not None:
                self.fault(keys, "It should hold `name: value` lines, indented under it.")
            return {}
        for key in value:
            if known is not None and key not in known:
                self.fault((*keys, key), f"There is no such field. {remedy(key, known)}")
        return value

    def text(self, keys: Keys) -> str | None:
        value = self.get(keys)
        if isinstance(value, str) and value.strip():
            return clean(value.strip())
        empty = value is None or isinstance(value, str)
        self.fault(keys, "It is empty. Fill it in." if empty else "It should be text. Quote it.")
        return None

    def choice(self, keys: Keys, known: Sequence[str]) -> Any:
        value = self.get(keys)
        if value in known:
            return str(value)
        if isinstance(value, str):
            self.fault(keys, f"There is no `{value}`. {remedy(value, known)}")
        else:
            self.fault(keys, f"It should be one of: {', '.join(known)}.")
        return None

    def names(self, keys: Keys) -> Iterator[tuple[Keys, str]]:
        """Each name in a list, with its place."""
        value = self.get(keys)
        if not isinstance(value, list):
            self.fault(keys, "It should be a list, written like [one, two], or [] for none.")
            return
        for index, name in enumerate(value):
            if isinstance(name, str | int) and not isinstance(name, bool):
                yield (*keys, index), str(name)
            else:
                self.fault((*keys, index), "Each entry should be a name.")


def read_small(path: Path) -> str:
    """Raises `SettingsError`, whose text leaves the file for the caller to name."""
    try:
        if not path.is_file():
            raise SettingsError("It is a folder or a broken link. Make it a file.")
        if path.stat().st_size > LARGEST_FILE:
            raise SettingsError(f"It is over {LARGEST_FILE // 1000} kB. Move some to other files.")
        return read_text(path)
    except OSError as error:
        raise SettingsError(f"{error.strerror}. Make it a readable file.") from None
    except SettingsError as error:
        raise SettingsError(str(error).removeprefix(f"{path}: ")) from None


def read_page(path: Path, *, lenient: bool = False) -> Page:
    """`lenient` takes a value that is not YAML, such as `Use when: asked`, as text."""
    page = Page(path)
    try:
        text = read_small(path).lstrip("\ufeff")
    except SettingsError as error:
        page.fault_at(1, str(error))
        return page
    if "\x00" in text:
        page.fault_at(1, "It is not plain text. Save it as UTF-8.")
    elif not (opening := _OPENING.match(text)):
        page.fields, page.body = {}, text
    elif not (closing := _CLOSING.search(text, opening.end())):
        page.fault_at(1, "The front matter never ends. Put a line of `---` after it.")
    else:
        page.has_front_matter = True
        page.body, page.body_line = text[closing.end() :], text.count("\n", 0, closing.end()) + 1
        # Blank lines stand in for the opening, so that YAML's line numbers are the file's.
        front = "\n" * opening[0].count("\n") + text[opening.end() : closing.start()]
        page.fields, faults = _parse(front, lenient)
        for line, problem in faults:
            page.fault_at(line, problem)
    return page


@lru_cache(maxsize=1024)  # An edit to one file then costs the parsing of that file alone.
def _parse(front: str, lenient: bool) -> tuple[Mapping[Any, Any] | None, list[tuple[int, str]]]:
    if len(front) > _LONGEST_FRONT_MATTER:
        return None, [
            (1, f"The front matter is over {_LONGEST_FRONT_MATTER:,} characters. Cut it.")
        ]
    faults = []
    try:
        try:
            fields = YAML().load(front)
        except DuplicateKeyError as error:
            faults.append(_explain(error))
            yaml = YAML()
            yaml.allow_duplicate_keys = True  # To find the file's other mistakes too.
            fields = yaml.load(front)
    except _UNREADABLE as error:
        if lenient:
            return _parse(_FIELD.sub(_quoted_if_need_be, front), False)
        return None, [*faults, _explain(error)]
    if fields is not None and not isinstance(fields, Mapping):
        return None, [(2, "The front matter should hold `name: value` lines, with the space.")]
    return fields or {}, faults


def _quoted_if_need_be(line: re.Match[str]) -> str:
    try:
        YAML().load(line[0])
    except _UNREADABLE:
        return f"{line[1]}: {json.dumps(line[2].strip(), ensure_ascii=False)}"
    return line[0]


def _explain(error: Exception) -> tuple[int, str]:
    if not isinstance(error, MarkedYAMLError):
        return 1, f"The front matter is not YAML ({str(error).splitlines()[0]}). Correct it."
    mark = error.problem_mark or error.context_mark
    problem = str(error.problem).split(" with value")[0]
    if isinstance(error, DuplicateKeyError):
        return mark.line + 1, f"{problem}. Keep one of the two."
    return mark.line + 1, f"{problem}. Indent with spaces, and quote a value with : {{ [ # or *."
