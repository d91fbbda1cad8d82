"""Functions of x as people write them, read into calls of numpy. Nothing is run as code."""

import re
from collections.abc import Callable
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from iriis.core.errors import FileError
from iriis.core.text import with_carets

Values = NDArray[np.float64]
Function = Callable[[Values], Values]

_ARCS = ("sin", "cos", "tan", "sinh", "cosh", "tanh")
_UNARY: dict[str, Function] = {
    **{name: getattr(np, name) for name in (*_ARCS, "exp", "log", "log2", "log10", "sqrt")},
    **{name: getattr(np, name) for name in ("cbrt", "abs", "floor", "ceil", "round", "sign")},
    **{prefix + name: getattr(np, f"arc{name}") for name in _ARCS for prefix in ("a", "arc")},
    "ln": np.log,
    "sgn": np.sign,
    "sec": lambda x: 1 / np.cos(x),
    "csc": lambda x: 1 / np.sin(x),
    "cot": lambda x: 1 / np.tan(x),
    "sinc": lambda x: np.sinc(x / np.pi),
}


def _power(base: Values, exponent: Values) -> Values:
    """With real odd roots: (-8)^(1/3) is -2."""
    if exponent.size and np.isfinite(first := exponent.flat[0]) and (exponent == first).all():
        ratio = Fraction(first).limit_denominator(15)
        if ratio.denominator % 2 and abs(float(ratio) - first) < 1e-12:
            size: Values = np.abs(base) ** exponent
            return np.copysign(size, base) if ratio.numerator % 2 else size
    return base**exponent


_BINARY: dict[str, Callable[[Values, Values], Values]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "%": np.mod,
    "min": np.minimum,
    "max": np.maximum,
    "mod": np.mod,
    "pow": _power,
    "log": lambda x, base: np.log(x) / np.log(base),
}
_CONSTANTS = {"pi": np.pi, "tau": 2 * np.pi, "e": np.e}
_VARIABLES = ("x", "t", "θ", "theta")
_FUNCTIONS = {name for name in (*_UNARY, *_BINARY) if name.isalnum()}
_NAMES = sorted([*_FUNCTIONS, *_CONSTANTS, *_VARIABLES], key=len, reverse=True)
_NUMBER = re.compile(r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[+-]?[0-9]+(?![0-9]*[a-z(]))?")
_TOKEN = re.compile(rf"{_NUMBER.pattern}|{'|'.join(_NAMES)}|[a-z_]+|\S")
_SPELLINGS = str.maketrans(
    {"×": "*", "·": "*", "⋅": "*", "÷": "/", "−": "-", "–": "-", "π": " pi ", "√": " sqrt "}
    | {"[": "(", "]": ")", "{": "(", "}": ")"}
)


def read_function(expression: str) -> Function:
    return _Reader(expression).whole()


def _apply(name: str, left: Function, right: Function) -> Function:
    return lambda x: _BINARY[name](left(x), right(x))


def _constant(value: float) -> Function:
    return lambda x: np.full_like(x, value)


class _Reader:
    """Recursive descent, from the loosest operator to the tightest."""

    def __init__(self, expression: str) -> None:
        self._expression = expression
        text = re.sub(r"^\s*(?:y\d?|\w+'*\(\w\))\s*=|\b(?:np|numpy|math)\.", "", expression.lower())
        text = with_carets(text)
        self._tokens: list[str] = _TOKEN.findall(text.translate(_SPELLINGS).replace("**", "^"))
        self._open_bars = 0

    def whole(self) -> Function:
        if len({*self._tokens} & {*_VARIABLES}) > 1:
            raise FileError(f"{self._expression} has two variables. Write it in x alone.")
        try:
            function = self._sum()
        except RecursionError:
            raise FileError(f"{self._expression} is nested too deeply. Simplify it.") from None
        if self._tokens:
            raise self._unexpected()
        return function

    @property
    def _next(self) -> str:
        return self._tokens[0] if self._tokens else ""

    def _take(self, *tokens: str) -> str:
        return self._tokens.pop(0) if self._next in tokens else ""

    def _sum(self) -> Function:
        total = self._product()
        while sign := self._take("+", "-"):
            total = _apply(sign, total, self._product())
        return total

    def _product(self) -> Function:
        product = self._signed()
        while (operator := self._take("*", "/", "%")) or self._at_factor():
            product = _apply(operator or "*", product, self._signed())
        return product

    def _at_factor(self) -> bool:
        return self._next in (*_NAMES, "(") or (self._next == "|" and not self._open_bars)

    def _signed(self) -> Function:
        if sign := self._take("+", "-"):
            return _apply("*", _constant(-1 if sign == "-" else 1), self._signed())
        base = self._atom()
        return _apply("pow", base, self._signed()) if self._take("^") else base

    def _atom(self) -> Function:
        if _NUMBER.fullmatch(self._next):
            return _constant(float(self._tokens.pop(0)))
        if name := self._take(*_CONSTANTS):
            return _constant(_CONSTANTS[name])
        if self._take(*_VARIABLES):
            return lambda x: x
        if name := self._take(*_FUNCTIONS):
            return self._call(name)
        if self._take("|"):
            self._open_bars += 1
            inner = self._sum()
            self._open_bars -= 1
            self._expect("|")
            return lambda x: np.abs(inner(x))
        self._expect("(")
        inner = self._sum()
        self._expect(")")
        return inner

    def _call(self, name: str) -> Function:
        if self._take("^"):  # sin^2 x
            if not (self._next.isdecimal() or (self._next == "(" and self._tokens[1:2] != ["-"])):
                raise FileError(f"{name}^-1 has two meanings. Write arc{name}(x) or 1/{name}(x).")
            exponent = self._atom()
            return _apply("pow", self._call(name), exponent)
        if self._take("("):
            argument = self._sum()
            if name in _BINARY and self._take(","):
                function = _apply(name, argument, self._sum())
                self._expect(")")
                return function
            self._expect(")")
        else:  # sin 2x cos x is sin(2x) cos(x).
            argument = self._signed()
            while self._next in (*_CONSTANTS, *_VARIABLES):
                argument = _apply("*", argument, self._signed())
        if name not in _UNARY:
            raise FileError(f"{name} takes two values, as in {name}(x, 2).")
        return lambda x: _UNARY[name](argument(x))

    def _expect(self, token: str) -> None:
        if not self._take(token):
            raise self._unexpected()

    def _unexpected(self) -> FileError:
        problem = f"is not understood at “{self._next}”" if self._next else "is incomplete"
        return FileError(
            f"“{self._expression}” {problem}. Write y as a function of x, with numbers, "
            "+ - * / ^ ( ), pi, e, and sin, cos, tan, asin, sinh, exp, ln, log10, sqrt, abs, "
            "floor, min or max."
        )
