"""Comparisons made simpler by applying log or exp to both sides."""

import math
from collections.abc import Callable

import sympy as sp

from symbolic.algebra.arithmetic import is_huge_power
from symbolic.algebra.building import NEGATIVE, POSITIVE, Signs, symbols_of
from symbolic.algebra.types import Expr


def same_sign(expr: Expr, signs: Callable[[Expr], Signs]) -> Expr | None:
    """A simpler expression that has the sign of expr wherever expr is defined, or None."""
    terms = sp.Add.make_args(expr)
    varying = [term.as_coeff_Mul(rational=True) for term in terms if symbols_of(term)]
    if varying and all(isinstance(rest, sp.log) for _, rest in varying):
        scale = sp.Rational(math.lcm(*(c.q for c, _ in varying)), math.gcd(*(c.p for c, _ in varying)))
        constant = scale * sp.Add(*(term for term in terms if not symbols_of(term)))
        if all(abs(c * scale) <= 12 for c, _ in varying) and not any(
            is_huge_power(sp.S(2), term.as_coeff_Mul()[0]) for term in sp.Add.make_args(constant)
        ):
            return sp.Mul(*(rest.args[0] ** (c * scale) for c, rest in varying)) - sp.exp(-constant)
    if len(terms) == 2 and any(
        map(_is_transcendental_power, (f for t in terms for f in sp.Mul.make_args(t)))
    ):
        first, second = terms if signs(terms[0]) == POSITIVE else reversed(terms)
        if signs(first) == POSITIVE and signs(second) == NEGATIVE:
            logs = _log(first, signs) - _log(-second, signs)
            inner = {log for log in logs.atoms(sp.log) if symbols_of(log)}
            if not inner or all(term.has(*inner) or not symbols_of(term) for term in sp.Add.make_args(logs)):
                return logs
    return None


def _is_transcendental_power(expr: Expr) -> bool:
    return bool(symbols_of(expr)) and (isinstance(expr, sp.exp) or (expr.is_Pow and not expr.exp.is_Integer))


def _log(expr: Expr, signs: Callable[[Expr], Signs]) -> Expr:
    if isinstance(expr, sp.exp):
        return expr.exp
    if expr.is_Pow and signs(expr.base) == POSITIVE:
        return expr.exp * sp.log(expr.base)
    if expr.is_Mul and all(signs(factor) == POSITIVE for factor in expr.args):
        return sp.Add(*(_log(factor, signs) for factor in expr.args))
    return sp.log(expr)
