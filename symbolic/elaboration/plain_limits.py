"""The limits on what is computed while plain text is read."""

from typing import Any

import sympy as sp

from symbolic.algebra.types import Expr
from symbolic.errors import SymbolicError

MOST_BITS = 10_000
LARGEST_FACTORIAL, LARGEST_ORDER = 1000, 50

_FACTORIALS = (sp.gamma, sp.loggamma, sp.factorial, sp.beta, sp.binomial)
# SymPy works these out at once for one number, however large, as it does every function of several.
_EAGER = (sp.gamma, sp.loggamma, sp.factorial)


def applied(function: Any, arguments: list[Expr]) -> Expr:
    if function not in (sp.log, sp.Abs, sp.Max, sp.Min):
        if function in _EAGER or len(arguments) > 1:
            _require_modest(function, arguments)
        for argument in arguments:
            _require_small(sp.E, argument)
    return function(*arguments)


def _require_modest(function: Any, arguments: list[Expr]) -> None:
    plain = all(argument.is_Rational or not argument.is_number for argument in arguments)
    largest = LARGEST_FACTORIAL if plain and function in _FACTORIALS else LARGEST_ORDER
    for argument in arguments:
        if argument.has(sp.oo, -sp.oo) or any(
            abs(number) > largest for number in argument.atoms(sp.Rational)
        ):
            raise SymbolicError(f"too large: numbers inside {function.__name__}(...) are at most {largest}")


def power(base: Expr, exponent: Expr) -> Expr:
    _require_small(base, exponent)
    # SymPy factors a number to take its root.
    if exponent.is_Rational and not exponent.is_Integer and _bits(base) > MOST_BITS // 10:
        raise SymbolicError(f"too large: a number under a root has at most {MOST_BITS // 10} bits")
    return base**exponent


def checked(expr: Expr) -> Expr:
    """The expression, unless one of its numbers has grown past the limit."""
    if _bits(expr.as_coeff_Mul()[0]) > MOST_BITS or _bits(expr.as_coeff_Add()[0]) > MOST_BITS:
        raise SymbolicError(f"too large: a number has more than {MOST_BITS} bits")
    return expr


def _require_small(base: Expr, exponent: Expr) -> None:
    huge = exponent.is_number and exponent.is_finite and abs(exponent.evalf(5)) > MOST_BITS
    if huge or _power_bits(base, exponent) > MOST_BITS:
        raise SymbolicError(f"too large: a power could have more than {MOST_BITS} bits")


def _power_bits(base: Expr, exponent: Any) -> int:
    numbers = exponent.atoms(sp.Rational)
    # exp(c*log(b)) is b**c.
    if base is sp.E:
        return sum(_power_bits(log.args[0], exponent) for log in exponent.atoms(sp.log))
    # To take a root of a number, SymPy raises its factors to the exponent's numerator.
    rooted = any(factor.is_number for factor in sp.Mul.make_args(base))
    return _bits(base) * max([1, *(abs(n.p) if rooted else abs(n.p) // n.q for n in numbers)])


def _bits(expr: Expr) -> int:
    """A bound on the size of the numbers that simplifying the expression can produce."""
    if expr.is_Rational:
        return max(abs(expr.p), expr.q).bit_length()
    if expr.is_Pow or isinstance(expr, sp.exp):
        return max(1, _power_bits(*expr.as_base_exp()))
    return max([1, *map(_bits, expr.args)])
