"""Exact numbers as a reader takes them in: short ones as they are, and long ones as decimals."""

import decimal
from typing import NamedTuple

from symbolic.algebra.types import Expr

# A fraction with more digits than this is not read as one, and nor is a decimal.
MOST_DIGITS = 12
SHOWN_DIGITS = 6
# Below this denominator, a fraction such as 59/8 is as plain as its decimal.
LEAST_DECIMAL = 50


class Digits(NamedTuple):
    """The size of a number is digits * 10**power. If it `is_cut`, more digits follow."""

    digits: str
    is_cut: bool
    power: int


def as_decimal(number: Expr) -> Digits | None:
    """The size of a rational number as a decimal, if that reads better."""
    p, q = abs(number.p), number.q
    is_long = p * q >= 10**MOST_DIGITS
    if not is_long and (q < LEAST_DECIMAL or p == 1):
        return None
    value, is_cut = _quotient(p, q, MOST_DIGITS)
    if not is_long and (is_cut or len(f"{value:f}") > len(f"{p}{q}")):
        return None
    value = _quotient(p, q, SHOWN_DIGITS)[0] if is_cut else value.normalize()
    power = value.adjusted()
    if -5 < power < (SHOWN_DIGITS - 1 if is_cut else MOST_DIGITS):
        return Digits(f"{value:f}", is_cut, 0)
    first, *others = map(str, value.as_tuple().digits)
    return Digits(f"{first}.{''.join(others)}".rstrip("."), is_cut, power)


def _quotient(p: int, q: int, digits: int) -> tuple[decimal.Decimal, bool]:
    context = decimal.Context(digits, decimal.ROUND_DOWN, decimal.MIN_EMIN, decimal.MAX_EMAX)
    return context.divide(p, q), bool(context.flags[decimal.Inexact])
