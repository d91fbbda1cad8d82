"""A calculator for expressions as people and models write them. It refuses what is ambiguous."""

import decimal
import inspect
import math
import re
import statistics
from collections.abc import Callable
from fractions import Fraction

from iriis.core.errors import IriisError
from iriis.core.text import with_carets
from iriis.servers.exact_math import (
    MOST_DIGITS,
    PI,
    E,
    Numbers,
    choices,
    factorial,
    round_half_up,
    whole,
)

_LONGEST = 600
_DEEPEST = 50

_CONSTANTS = {"pi": PI, "tau": 2 * PI, "e": E}
_SPELLINGS = {
    **dict.fromkeys(("×", "·", "⋅", "x", "times"), "*"),
    **dict.fromkeys(("−", "–", "minus"), "-"),
    "÷": "/",
    "**": "^",
    "plus": "+",
    "percent": "%",
    "π": "pi",
    "deg": "°",
    **dict.fromkeys(("average", "avg"), "mean"),
}
# Between the brackets of these, a comma parts arguments. Anywhere else it groups thousands.
_LIST_FUNCTIONS = {"min", "max", "sum", "mean", "median", "gcd", "lcm", "comb", "perm", "pow"}
_LIST_FUNCTIONS |= {"hypot", "atan2"}

_GROUPED_NUMBER = re.compile(r"[1-9][0-9]{0,2}(?:,[0-9]{3})+(?![0-9])(?:\.[0-9]+)?")
_NUMBER = re.compile(r"(?:[0-9]+(?:_[0-9]+)*\.?[0-9]*|\.[0-9]+)(?:e[+-]?[0-9]+)?")
_TOKEN = re.compile(rf"0x\w+|{_NUMBER.pattern}|x(?![a-z])|[a-z][a-z0-9]*|\*\*|//|!!|\S")
# "7 % -2" is a remainder; "7% - 2" is not.
_SIGNED_REMAINDER = re.compile(r" % ?(?=[-−]\S)")


class CalculationError(IriisError):
    """The expression has no answer, or more than one reading."""


def calculate(expression: str) -> str:
    """The expression with its result, like "6 * 7 = 42". A rounded result has "≈" instead."""
    expression = " ".join(expression.split()).rstrip("=? ").lstrip("= ")
    if len(expression) > _LONGEST:
        raise CalculationError(f"The expression is over {_LONGEST} characters. Do it in parts.")
    try:
        return f"{expression} {_Calculation(_tokens(expression)).result()}"
    except ZeroDivisionError:
        raise CalculationError(f"{expression} divides by zero, so it has no value.") from None
    except (OverflowError, decimal.Overflow, decimal.Underflow):
        raise CalculationError(
            f"{expression} needs a number too large or too small to work with. "
            "Use smaller numbers, or logarithms."
        ) from None
    except (ValueError, ArithmeticError):
        raise CalculationError(
            f"{expression} has no real value. Check what each function is given."
        ) from None


def _tokens(expression: str) -> list[str]:
    text = re.sub(r"[$€£¥₹]|\bmath\.", "", expression.lower())
    text = with_carets(text)
    text = _SIGNED_REMAINDER.sub(" mod ", text)
    tokens: list[str] = []
    in_list = [False]
    position = 0
    while match := _TOKEN.search(text, position):
        grouped = _GROUPED_NUMBER.match(text, match.start())
        if grouped and in_list[-1] and (", " in text or ",0" in grouped[0]):
            raise CalculationError(f"{grouped[0]} could be one number or two. Drop its commas.")
        if grouped and not in_list[-1]:
            token, position = grouped[0].replace(",", ""), grouped.end()
        else:
            token, position = _SPELLINGS.get(match[0], match[0]), match.end()
        if token == "(":
            in_list.append(bool(tokens) and tokens[-1] in _LIST_FUNCTIONS)
        elif token == ")" and len(in_list) > 1:
            in_list.pop()
        tokens.append(token)
    return tokens


def _functions(numbers: Numbers) -> dict[str, Callable[..., Fraction | int]]:
    def of_float(function: Callable[[float], float]) -> Callable[[Fraction], Fraction]:
        return lambda x: numbers.through_float(function, x)

    return {
        "sqrt": lambda x: numbers.power(x, Fraction(1, 2)),
        "cbrt": lambda x: numbers.power(x, Fraction(1, 3)),
        "pow": numbers.power,
        "hypot": lambda x, y: numbers.power(x * x + y * y, Fraction(1, 2)),
        "exp": lambda x: numbers.approximately(decimal.Context.exp, x),
        "ln": lambda x: numbers.logarithm(x),
        "log": numbers.logarithm,
        "log2": lambda x: numbers.logarithm(x, Fraction(2)),
        "log10": lambda x: numbers.logarithm(x, Fraction(10)),
        "sin": numbers.sine,
        "cos": numbers.cosine,
        "tan": lambda x: numbers.sine(x) / numbers.cosine(x),
        **{
            name: of_float(getattr(math, name))
            for name in ("asin", "acos", "atan", "sinh", "cosh", "tanh")
        },
        "atan2": lambda y, x: numbers.through_float(math.atan2, y, x),
        "radians": lambda x: x * PI / 180,
        "degrees": lambda x: x * 180 / PI,
        "abs": lambda x: abs(x),
        "round": round_half_up,
        "floor": lambda x: math.floor(numbers.settled(x)),
        "ceil": lambda x: math.ceil(numbers.settled(x)),
        "min": lambda *values: min(values),
        "max": lambda *values: max(values),
        "sum": lambda *values: sum(values),
        "mean": lambda *values: statistics.mean(values),
        "median": lambda *values: statistics.median(values),
        "gcd": lambda *values: math.gcd(*map(whole, values)),
        "lcm": lambda *values: math.lcm(*map(whole, values)),
        "factorial": factorial,
        "comb": lambda n, k: choices(math.comb, n, k),
        "perm": lambda n, k: choices(math.perm, n, k),
    }


class _Calculation:
    """Recursive descent, from the loosest operator to the tightest, working as it reads."""

    def __init__(self, tokens: list[str]) -> None:
        self._tokens = tokens
        self._position = 0
        self._depth = 0
        self._numbers = Numbers()
        self._functions = _functions(self._numbers)
        # Conventions that the writer may not have meant.
        self._notes: set[str] = set()

    def result(self) -> str:
        value = self._sum()
        if self._next:
            raise self._unexpected()
        notes = "".join(f" ({note})" for note in sorted(self._notes))
        return self._numbers.show(value) + notes

    @property
    def _next(self) -> str:
        return self._ahead(0)

    def _ahead(self, offset: int) -> str:
        index = self._position + offset
        return self._tokens[index] if index < len(self._tokens) else ""

    def _take(self, *tokens: str) -> str:
        token = self._next if self._next in tokens else ""
        self._position += bool(token)
        return token

    def _sum(self) -> Fraction:
        total, total_is_percent = self._product()
        while sign := self._take("+", "-"):
            term, is_percent = self._product()
            if is_percent and not total_is_percent:
                self._notes.add("the percentage is of the amount before it")
                term *= total
            total = self._numbers.bounded(total + term if sign == "+" else total - term)
            total_is_percent &= is_percent
        return total

    def _product(self) -> tuple[Fraction, bool]:
        """The value, and whether it is a lone percentage."""
        value = self._signed()
        is_percent = self._tokens[self._position - 1] == "%"
        divided = False
        while (operator := self._take("*", "of", "/", "//", "%", "mod")) or self._at_factor():
            if divided and not operator:
                raise CalculationError("It is unclear what is being divided by. Add * or brackets.")
            operand = self._signed()
            divided = operator in ("/", "//", "%", "mod")
            if operator == "/":
                value /= operand
            elif divided:
                quotient, remainder = self._numbers.divide(value, operand)
                value = Fraction(quotient) if operator == "//" else remainder
            else:
                value *= operand
            value, is_percent = self._numbers.bounded(value), False
        return value, is_percent

    def _at_factor(self, offset: int = 0) -> bool:
        """Whether what follows multiplies without a sign, as in 2pi or 3(4 + 5)."""
        token = self._ahead(offset)
        return token in ("(", "√") or token in _CONSTANTS or token in self._functions

    def _signed(self) -> Fraction:
        self._depth += 1
        if self._depth > _DEEPEST:
            raise CalculationError("The expression is nested too deeply. Do it in parts.")
        if sign := self._take("+", "-"):
            value = self._signed() * (-1 if sign == "-" else 1)
        elif self._take("√"):
            value = self._numbers.power(self._signed(), Fraction(1, 2))
        else:
            value = self._suffixed()
            if self._take("^"):
                value = self._numbers.power(value, self._signed())
        self._depth -= 1
        return value

    def _suffixed(self) -> Fraction:
        value = self._atom()
        if self._take("!"):
            return self._numbers.bounded(Fraction(factorial(value)))
        if self._take("°", "degrees"):
            self._numbers.exact = False
            return value * PI / 180
        remainder = _NUMBER.match(self._ahead(1)) or self._at_factor(1)
        return value / 100 if not remainder and self._take("%") else value

    def _atom(self) -> Fraction:
        token = self._next
        if _NUMBER.fullmatch(token):
            self._position += 1
            if abs(int(token.partition("e")[2] or 0)) > MOST_DIGITS:
                raise OverflowError
            return self._numbers.bounded(Fraction(token))
        if self._take(*_CONSTANTS):
            self._numbers.exact = False
            return _CONSTANTS[token]
        if self._take(*self._functions):
            return self._call(token)
        closer = "]" if self._take("[") else ")"
        if closer == ")":
            self._expect("(")
        value = self._sum()
        self._expect(closer)
        return value

    def _call(self, name: str) -> Fraction:
        start = self._position
        self._expect("(")
        listed = self._take("[")
        arguments = [self._sum()]
        while self._take(","):
            arguments.append(self._sum())
        if listed:
            self._expect("]")
        self._expect(")")
        function = self._functions[name]
        try:
            inspect.signature(function).bind(*arguments)
        except TypeError:
            raise CalculationError(
                f"{name}() cannot take {len(arguments)} values. Check its commas."
            ) from None
        if name in ("radians", "degrees"):
            self._numbers.exact = False
        elif name == "log" and len(arguments) == 1:
            self._notes.add("log is the natural logarithm; log10 is base 10")
        elif name in ("sin", "cos", "tan"):
            units = {"°", "degrees", "radians", "pi"}
            if units.isdisjoint(self._tokens[start : self._position]):
                self._notes.add("angles are in radians; write 30° for degrees")
        return self._numbers.bounded(Fraction(function(*arguments)))

    def _expect(self, token: str) -> None:
        if not self._take(token):
            raise self._unexpected()

    def _unexpected(self) -> CalculationError:
        if not self._next:
            return CalculationError("The expression is incomplete. Write it like (2 + 3) * 4.")
        if self._next == ",":
            return CalculationError("A comma is out of place. Write decimals with a point: 1.5.")
        return CalculationError(
            f"“{self._next}” is not understood there. Use numbers without units, "
            "+ - * / ^ % ( ), pi, e, and functions like sqrt(x), round(x, 2), ln(x) or sin(x)."
        )
