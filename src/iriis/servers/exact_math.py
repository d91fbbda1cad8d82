"""Operations on fractions of bounded size, which remember whether anything was rounded."""

import math
from collections.abc import Callable
from decimal import ROUND_HALF_UP, Context, Decimal, Underflow
from fractions import Fraction

MOST_DIGITS = 3000
_MOST_BITS = int(MOST_DIGITS / math.log10(2))
_WORKING_DIGITS = 50
_SHOWN_DIGITS = 14

PI = Fraction("3.14159265358979323846264338327950288419716939937510")
E = Fraction("2.71828182845904523536028747135266249775724709369996")


class Numbers:
    """One calculation's arithmetic. Raises `ArithmeticError` or `ValueError` as `math` does."""

    def __init__(self) -> None:
        self.exact = True

    def bounded(self, value: Fraction) -> Fraction:
        if _bits(value) <= _MOST_BITS:
            return value
        if not Fraction(1, 2**_MOST_BITS) < abs(value) < 2**_MOST_BITS:
            raise OverflowError
        return self.approximately(lambda _, number: number, value)

    def approximately(self, function: Callable[..., Decimal], *values: Fraction) -> Fraction:
        """`function` takes a decimal context, then the values."""
        self.exact = False
        # The spare digits absorb rounding, so that log(1000, 10) is 3 and not just below it.
        context = _context(_WORKING_DIGITS * 2)
        result = function(context, *(_decimal(value, context) for value in values))
        if not result.is_finite():
            raise ValueError
        return Fraction(_context(_WORKING_DIGITS).plus(result))

    def power(self, base: Fraction, exponent: Fraction) -> Fraction:
        if exponent.denominator == 1 and _bits(base) * abs(exponent) <= 2 * _MOST_BITS:
            return self.bounded(base**exponent.numerator)
        if base < 0 and exponent.denominator % 2:
            return (-1 if exponent.numerator % 2 else 1) * self.power(-base, exponent)
        if base != 1 and abs(exponent) > 10**_WORKING_DIGITS:
            raise OverflowError
        was_exact = self.exact
        result = self.approximately(Context.power, base, exponent)
        if max(abs(exponent.numerator), exponent.denominator) <= 10:
            self.exact = was_exact and result**exponent.denominator == base**exponent.numerator
        return result

    def logarithm(self, value: Fraction, base: Fraction | None = None) -> Fraction:
        if base is None:
            return self.approximately(Context.ln, value)
        if base <= 0:
            raise ValueError
        return self.approximately(lambda c, x, b: c.divide(c.ln(x), c.ln(b)), value, base)

    def through_float(self, function: Callable[..., float], *values: Fraction) -> Fraction:
        self.exact = False
        return Fraction(function(*map(float, values)))

    def sine(self, angle: Fraction) -> Fraction:
        if abs(angle) > 10**20:
            raise OverflowError
        # Measured from the nearest multiple of pi, so that sin(pi) is 0.
        half_turns = round(angle / PI)
        sine = self.through_float(math.sin, angle - half_turns * PI)
        return -sine if half_turns % 2 else sine

    def cosine(self, angle: Fraction) -> Fraction:
        return self.sine(angle + PI / 2)

    def settled(self, value: Fraction) -> Fraction:
        """A whole number that rounding has nudged, put back, so that floor() finds it."""
        nearest = round(value)
        nudged = not self.exact and abs(value - nearest) < Fraction(1, 10**_SHOWN_DIGITS)
        return Fraction(nearest) if nudged and nearest else value

    def divide(self, value: Fraction, divisor: Fraction) -> tuple[int, Fraction]:
        quotient = math.floor(self.settled(value / divisor))
        if not self.exact and abs(quotient) > 10**_SHOWN_DIGITS:
            raise OverflowError  # The remainder would be made of rounding error.
        return quotient, value - quotient * divisor

    def show(self, value: Fraction) -> str:
        """Like "= 0.25" or "≈ 0.33333333333333"."""
        if self.exact and value.denominator == 1:
            return f"= {value}"
        context = _context(_WORKING_DIGITS)
        number = _decimal(value, context)
        exact = self.exact and number == value
        number = number.normalize(context if exact else _context(_SHOWN_DIGITS))
        plain = -10 < number.adjusted() < (_WORKING_DIGITS if exact else _SHOWN_DIGITS)
        return f"{'=' if exact else '≈'} {number:{'f' if plain else 'e'}}"


def whole(value: Fraction, *, most: float = math.inf) -> int:
    if value.denominator != 1:
        raise ValueError
    if abs(value) > most:
        raise OverflowError
    return value.numerator


def factorial(value: Fraction) -> int:
    return math.factorial(whole(value, most=MOST_DIGITS))


def choices(function: Callable[[int, int], int], n: Fraction, k: Fraction) -> int:
    """`math.comb` or `math.perm`, unless it would take long."""
    factors = min(k, n - k) if function is math.comb else k
    if factors * _bits(n) > 10 * _MOST_BITS:
        raise OverflowError
    return function(whole(n), whole(k))


def round_half_up(value: Fraction, places: Fraction = Fraction(0)) -> Fraction:
    """As taught in school, where Python rounds a half to the even side."""
    scale = Fraction(10) ** whole(places, most=MOST_DIGITS)
    rounded = math.floor(abs(value) * scale + Fraction(1, 2)) / scale
    return -rounded if value < 0 else rounded


def _bits(value: Fraction) -> int:
    return max(value.numerator.bit_length(), value.denominator.bit_length())


def _context(digits: int) -> Context:
    context = Context(digits, ROUND_HALF_UP, Emin=-MOST_DIGITS, Emax=MOST_DIGITS)
    context.traps[Underflow] = True
    return context


def _decimal(value: Fraction, context: Context) -> Decimal:
    return context.divide(Decimal(value.numerator), Decimal(value.denominator))
