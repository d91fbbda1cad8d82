"""Digests that change when a step would do something else, and not when it is only laid out anew.

They are made from source and not from bytecode, which differs between versions of Python.
"""

import ast
import hashlib
import inspect
import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import asdict, is_dataclass
from datetime import date, time, timedelta
from functools import cache, partial
from importlib.util import decode_source
from pathlib import Path, PurePath
from types import CodeType, FunctionType
from typing import Any

_Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
_Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda


def digest(value: Any) -> str:
    try:
        return hashlib.sha256(json.dumps(value, default=_plain).encode()).hexdigest()
    except (TypeError, ValueError) as error:
        raise TypeError(f"A step's arguments must be plain data. {error}.") from None


def _plain(value: Any) -> Any:
    match value:
        case PurePath() | date() | time() | timedelta() | bytes():
            return str(value)
        case set() | frozenset():
            return sorted(map(digest, value))
    if is_dataclass(value) and not isinstance(value, type):
        return asdict(value)
    raise TypeError(f"One is of the type {type(value).__name__}")


class Fingerprints:
    """Code inside `folder` counts by what it says, and any other by its name."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._codes: dict[CodeType, str] = {}

    def of(self, fn: Callable[..., Any], within: tuple[object, ...] = ()) -> Any:
        if not callable(fn):
            raise TypeError(f"Give the function itself, not {fn!r:.60}.")
        if isinstance(fn, partial):
            return [self.of(fn.func, within), fn.args, sorted(fn.keywords.items())]
        if inspect.ismethod(fn):
            return [self.of(fn.__func__, within), self._held(fn.__self__, within)]
        fn = inspect.unwrap(fn)
        if fn in within or not self._is_own(fn):
            return getattr(fn, "__qualname__", type(fn).__qualname__)
        held = [*(fn.__defaults__ or ()), *(fn.__kwdefaults__ or {}).values()]
        for cell in fn.__closure__ or ():
            with suppress(ValueError):  # It has no value yet.
                held.append(cell.cell_contents)
        return [self._code(fn.__code__), [self._held(each, (*within, fn)) for each in held]]

    def _is_own(self, fn: object) -> bool:
        return isinstance(fn, FunctionType) and Path(fn.__code__.co_filename).is_relative_to(
            self._folder
        )

    def _held(self, value: Any, within: tuple[object, ...]) -> Any:
        """What a function has captured is as good as an argument, as far as it is plain data."""
        with suppress(TypeError):
            return digest(self.of(value, within) if callable(value) else value)
        return None

    def _code(self, code: CodeType) -> str:
        if code not in self._codes:
            self._codes[code] = digest(parsed(Path(code.co_filename)).words_of(code))
        return self._codes[code]


@cache
def source_of(file: Path) -> str:
    """Read once, so that an edit during a run cannot part the fingerprints from what runs."""
    return decode_source(file.read_bytes())


@cache
def parsed(file: Path) -> "Parsed":
    return Parsed(file)


class Parsed:
    def __init__(self, path: Path) -> None:
        self._tree = ast.parse(source_of(path), str(path))
        for node in ast.walk(self._tree):
            if isinstance(node, _Definition) and ast.get_docstring(node) is not None:
                node.body = node.body[1:] or [ast.Pass()]

    def phrases(self) -> list[str]:
        """The texts of several words that are written out in it."""
        values = (node.value for node in ast.walk(self._tree) if isinstance(node, ast.Constant))
        return [each for each in values if isinstance(each, str) and len(each.split()) > 1]

    def words_of(self, code: CodeType) -> list[str]:
        """The function, and whatever it uses from the top level of its file."""
        found: list[ast.AST] = [self._node_of(code)]
        for node in found:
            used = {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}
            used -= _locals_of(node)
            found += [e for e in self._tree.body if e not in found and used & set(_bound_by(e))]
        return sorted(map(ast.unparse, found))

    def _node_of(self, code: CodeType) -> ast.AST:
        candidates = [
            node
            for node in ast.walk(self._tree)
            if isinstance(node, _Function)
            and getattr(node, "name", "<lambda>") == code.co_name
            and [*getattr(node, "decorator_list", ()), node][0].lineno == code.co_firstlineno
        ]
        # Several lambdas can begin on one line. Ours is the innermost around all of the code.
        spots = [
            (line, column)
            for line, _, column, end in code.co_positions()
            if line and column is not None and end
        ]
        around = [node for node in candidates if all(_holds(node, spot) for spot in spots)]
        fitting = around or candidates
        return fitting[-1] if fitting else self._tree


def _holds(node: _Function, spot: tuple[int, int]) -> bool:
    part = node.body if isinstance(node, ast.Lambda) else node
    return (part.lineno, part.col_offset) <= spot < (part.end_lineno or 0, part.end_col_offset or 0)


def _locals_of(node: ast.AST) -> set[str]:
    if not isinstance(node, _Function):
        return set()
    return {each.arg for each in ast.walk(node.args) if isinstance(each, ast.arg)}


def _bound_by(statement: ast.stmt) -> Iterator[str]:
    """Imports are left out, since one more name on the line changes no step."""
    if isinstance(statement, _Definition):
        yield statement.name
        return
    for node in ast.walk(statement):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield node.id
