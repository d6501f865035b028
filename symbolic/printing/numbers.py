"""Exact numbers as a reader takes them in: short ones as they are, and long ones as decimals."""

import decimal
from typing import Any, NamedTuple

import sympy as sp

from symbolic.algebra.types import Expr

# A fraction with more digits than this is not read as one, and nor is a decimal.
MOST_DIGITS = 12
SHOWN_DIGITS = 6
# Below this denominator, a fraction such as 59/8 is as plain as its decimal.
LEAST_DECIMAL = 50
# In bits. Past this, a number is too large or too small to be made a fraction.
LARGEST_EXPONENT = 10_000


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


def as_one_number(expr: Any) -> Expr | None:
    """The first digits of a sum or a product of numbers, one of which would be shown by its digits anyway."""
    if not isinstance(expr, sp.Add | sp.Mul) or not expr.is_number or expr.has(sp.Integral, sp.Sum):
        return None
    if not any(getattr(atom, "is_long", False) for atom in expr.atoms()):
        return None
    value = expr.evalf(5 * SHOWN_DIGITS)
    return sp.Rational(value) if value.is_Float and abs(value._mpf_[2]) < LARGEST_EXPONENT else None


def _quotient(p: int, q: int, digits: int) -> tuple[decimal.Decimal, bool]:
    context = decimal.Context(digits, decimal.ROUND_DOWN, decimal.MIN_EMIN, decimal.MAX_EMAX)
    return context.divide(p, q), bool(context.flags[decimal.Inexact])
