"""Finds a protected path in a shell command, or in a program's text."""

import re
from collections.abc import Iterator
from pathlib import Path

from iriis.tools.protected_paths import Place

_REMOVING = {"rm", "rmdir", "mv", "shred", "trash", "trash-put", "chmod", "chown", "-delete"}
_COPYING = {"cp", "mv", "ln", "install", "rsync"}
_UNPACKING = {"tar", "unzip", "7z", "rsync"}
_WRITING = {*_REMOVING, *_COPYING, "tee", "touch", "truncate", "sed", "dd", "unlink", "mkdir"}
_RUNNING = re.compile(r"(?:ba|z|da|k|fi)?sh|eval|su|python[\d.]*|node|perl|ruby|php|awk|sqlite3")
_DEEPEST = 4

# Unlike `shlex`, this goes on after a stray quote, and keeps the ends of lines.
_TOKEN = re.compile(
    r"""(?P<end>[;&|()`\n]+)|(?P<arrow>[<>]+[|&]?)"""
    r"""|(?:[^\s;&|()`<>'"\\]++|\\.|'[^']*+'|"(?:[^"\\]++|\\.)*+")++""",
    re.DOTALL,
)
_QUOTING = re.compile(r"""\\\n|\\(.)|'([^']*)'|"((?:[^"\\]|\\.)*)\"""", re.DOTALL)
_STRING = re.compile(r"""(?=(['"`])([^'"`\n]*[/.][^'"`\n]*)\1)""")
_ASSIGNMENT = re.compile(r"(\w+)=(.*)", re.DOTALL)


def in_code(code: str, place: Place) -> Path | None:
    strings = dict.fromkeys(text for _, text in _STRING.findall(code))
    return next(filter(None, map(place.find, strings)), None)


def in_command(command: str, place: Place, depth: int = _DEEPEST) -> Path | None:
    """What a program does with a path cannot be known, so naming it is enough."""
    for words, redirected in _simple_commands(command):
        programs = {word.rpartition("/")[2] for word in words}  # One may follow sudo or xargs.
        if found := next(filter(None, _in_words(words, redirected, programs, place)), None):
            return found
        runs_text = any(map(_RUNNING.fullmatch, programs))
        for word in words if depth else ():
            if "$(" in word or "`" in word or (runs_text and re.search(r"[\s(>]", word)):
                inner = word.replace("\\", "")
                if found := in_code(inner, place) or in_command(inner, place, depth - 1):
                    return found
            if assigned := _ASSIGNMENT.fullmatch(word):
                place = place.with_variable(*assigned.groups())
        for changer in {"cd", "pushd"}.intersection(words[:2]):
            folder = [*_operands(words[words.index(changer) :]), "~"][0]
            # A subshell's end or `cd -` may lead back.
            returns = re.search(r"\(|\bpopd\b|\bcd +-(?!\S)", command)
            place = place.also_in(folder) if returns else place.moved_to(folder)
    return None


def _simple_commands(command: str) -> Iterator[tuple[list[str], list[str]]]:
    """The words of each, and the files that it redirects."""
    words: list[str] = []
    redirected: list[str] = []
    arrow = False
    for token in _TOKEN.finditer(command + " \n;"):
        if token["end"]:
            if words or redirected:
                yield words, redirected
            words, redirected = [], []
        elif not token["arrow"]:
            word = _QUOTING.sub(lambda part: part[1] or part[2] or part[3] or "", token[0])
            (redirected if arrow else words).append(word)
        arrow = bool(token["arrow"])


def _operands(words: list[str]) -> list[str]:
    return [word for word in words[1:] if word and not word.startswith("-")]


def _in_words(
    words: list[str], redirected: list[str], programs: set[str], place: Place
) -> Iterator[Path | None]:
    yield from map(place.find, redirected)
    for word in dict.fromkeys(words):
        # As in of=FILE, --output=FILE and -oFILE.
        for text in {word, word.partition("=")[2], word[2:] if word.startswith("-") else ""}:
            # A bare word such as "key" is a path only for a program that is known to write.
            if programs & _WRITING or re.search(r"[/.~$]", text):
                yield place.find(text)
    operands = _operands(words)
    if programs & _COPYING and operands:
        folder = operands[-1]
        if "-t" in words[:-1]:
            folder = words[words.index("-t") + 1]
        operands = [each for each in operands if each != folder]
        yield from (place.find(f"{folder}/{Path(each).name}") for each in operands)
        if any(each.endswith(("/.", "*")) for each in operands):  # Contents, of unknown names.
            yield place.find_home(folder)
    if programs & _REMOVING:
        yield from (place.find(each, or_above=True) for each in operands)
    if programs & _UNPACKING:
        yield from map(place.find_home, _operands(words))
