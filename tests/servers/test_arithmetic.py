from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from iriis.servers.arithmetic import CalculationError, calculate

seeded = settings(derandomize=True, deadline=None, max_examples=200, database=None)


@pytest.mark.parametrize(
    "line",
    [
        "1234 * 77 = 95018",
        "0.1 + 0.2 = 0.3",
        "1 / 3 * 3 = 1",
        "2 / 3 ≈ 0.66666666666667",
        f"2^200 + 1 = {2**200 + 1}",
        "2^3^2 = 512",
        "-2**2 = -4",
        "2^-2 = 0.25",
        "6 × 7 ÷ 2 − 1 = 20",
        "3x4 = 12",
        "$1,234.50 * 2 = 2469",
        "sqrt(1,000,000) = 1000",
        "round(1,234.565, 2) = 1234.57",
        "max(100,200) = 200",
        "15% of 80 = 12",
        "80 * 15% = 12",
        "80 - 15% = 68 (the percentage is of the amount before it)",
        "10% + 5% = 0.15",
        "17 % 5 = 2",
        "7 % -2 = -1",
        "17 // 5 = 3",
        "2(3 + 4) = 14",
        "2pi ≈ 6.2831853071796",
        "5! + 3² + √16 = 133",
        "1.5e3 = 1500",
        "math.sqrt(2) ≈ 1.4142135623731",
        "(-8)^(1/3) = -2",
        "round(2.5) = 3",
        "mean([1, 2, 6]) = 3",
        "comb(52, 5) = 2598960",
        "floor(log(1000, 10)) ≈ 3",
        "floor(sqrt(2)^2) ≈ 2",
        "sin(pi) ≈ 0",
        "cos(60°) ≈ 0.5",
        "sin(30) ≈ -0.98803162409286 (angles are in radians; write 30° for degrees)",
        "log(e) ≈ 1 (log is the natural logarithm; log10 is base 10)",
        "(1 + 1e-20)^1e20 ≈ 2.718281828459",
        "exp(-1000) ≈ 5.0759588975495e-435",
    ],
)
def test_results(line):
    expression = line.replace("≈", "=").partition(" = ")[0]
    assert calculate(expression) == calculate(f" {expression} =") == line


@pytest.mark.parametrize(
    ("cause", "expressions"),
    [
        ("too large", ["9**9**9", "1000000!", "2000!", "1e999999999", "0.5^1e9", "exp(1e9)"]),
        ("too large", ["comb(1e9, 5e8)", "round(1, 1e9)", "sin(1e99)", "1e2000 * 1e2000"]),
        ("too deeply", ["(" * 200 + "1" + ")" * 200, "-" * 500 + "1", "1^" * 200 + "1"]),
        ("too large", ["pi * 1e60 % 7"]),
        ("in parts", ["1+" * 5000 + "1"]),
        ("by zero", ["1/0", "5 % 0", "0^-1", "tan(90°)"]),
        ("no real value", ["sqrt(-1)", "ln(0)", "2.5!", "asin(2)"]),
        ("incomplete", ["", "2 +", "(1"]),
        ("comma", ["1,5 + 1", "12,34", "sqrt(1, 2)", "max(1,000, 5)"]),
        ("unclear", ["6/2(1+2)"]),
        ("not understood", ["2 3", "5 km", "0x10", "1.2.3", "5!!", "1 == 1", "open('a')"]),
    ],
)
def test_refusals_name_their_cause(cause, expressions):
    for expression in expressions:
        with pytest.raises(CalculationError, match=cause):
            calculate(expression)


@seeded
@given(st.integers(), st.integers(), st.integers(min_value=1))
def test_whole_numbers_agree_with_python(a, b, c):
    assert calculate(f"{a:,} - {b} * {c} // {c + 1}").endswith(f"= {a - b * c // (c + 1)}")


PARTS = [*"+-*/^%!(),.°√ 029e", "1e2999", "999", "pi", "sqrt(", "log(", "tan(", "perm(", "lcm("]


@seeded
@given(st.lists(st.sampled_from(PARTS) | st.text(max_size=1), max_size=12).map("".join))
def test_any_input_gives_a_short_answer_or_a_reason(expression):
    with suppress(CalculationError):
        assert len(calculate(expression)) < 3800
