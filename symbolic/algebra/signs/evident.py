"""Signs that need no facts: those of constants, and of quadratics with no real root."""

import sympy as sp
from flint import fmpq

from symbolic.algebra.balls import enclose
from symbolic.algebra.building import ANY_SIGN, NEGATIVE, POSITIVE, ZERO, Signs, symbols_of
from symbolic.algebra.inspection import memoized
from symbolic.algebra.types import Expr
from symbolic.errors import Undecided, Undefined


def definite_signs(expr: Expr) -> Signs:
    """The sign of a quadratic in one symbol that has rational coefficients and no real root."""
    found = {}
    for term in expr.args if len(symbols_of(expr)) == 1 and len(expr.args) <= 3 else ():
        number, rest = term.as_coeff_Mul(rational=True)
        base, degree = (rest.base, rest.exp) if rest.is_Pow else (rest, int(rest is not sp.S.One))
        if degree in found or degree not in (0, 1, 2) or degree and not base.is_Symbol:
            return ANY_SIGN
        found[degree] = fmpq(number.p, number.q)
    c, b, a = (found.get(degree, 0) for degree in range(3))
    return ANY_SIGN if b * b >= 4 * a * c else POSITIVE if a > 0 else NEGATIVE


@memoized
def constant_signs(expr: Expr) -> Signs:
    for bits in (64, 512):
        try:
            ball = enclose(expr, bits=bits)
        except (Undecided, Undefined):
            continue
        if ball != 0 or ball.is_zero():
            return POSITIVE if ball > 0 else NEGATIVE if ball < 0 else ZERO
    return ANY_SIGN
