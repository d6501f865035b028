"""Long sums of logs of polynomials, such as a Cauchy or a Student log-likelihood, as logs of products."""

import math
from collections.abc import Callable
from functools import cache

import sympy as sp
from flint import arb, arb_poly, ctx, fmpq

from symbolic.algebra.arithmetic import LONGEST_SUM, sum_of
from symbolic.algebra.balls import Program, Values
from symbolic.algebra.building import symbols_of
from symbolic.algebra.polynomials import coefficients
from symbolic.algebra.types import Expr, Symbol

HIGHEST_DEGREE = 2


def log_products(total: Expr, plainly: Callable[[Expr], Program]) -> Program | None:
    """A program for a sum in one symbol, if many of its terms are such logs. `plainly` compiles the rest."""
    if len(total.args) <= LONGEST_SUM or len(symbols_of(total)) != 1:
        return None
    (x,), rest = symbols_of(total), []
    groups: dict[Expr, list[list[fmpq]]] = {}
    for term in total.args:
        weight, log = term.as_coeff_Mul(rational=True)
        if (polynomial := _under_log(log, x)) is None:
            rest.append(term)
        else:
            groups.setdefault(weight, []).append(polynomial)
    if len(total.args) - len(rest) <= LONGEST_SUM:
        return None
    others, whole = plainly(sum_of(*rest)), cache(lambda: plainly(total))

    @cache
    def rounded(bits: int) -> list[tuple[fmpq, list[arb_poly]]]:
        return [(fmpq(w.p, w.q), list(map(arb_poly, group))) for w, group in groups.items()]

    def run(values: Values) -> arb:
        at, found = arb(values[x]), arb(others(values))
        for weight, polynomials in rounded(ctx.prec):
            factors = [polynomial(at) for polynomial in polynomials]
            if not all(factor > 0 for factor in factors):
                return whole()(values)
            product = math.prod(factors, start=arb(1))
            # A product of wide balls soon holds zero.
            is_sharp = product.rel_accuracy_bits() > 4
            found += weight * (product.log() if is_sharp else sum(map(arb.log, factors)))
        return found

    return run


def _under_log(log: Expr, x: Symbol) -> list[fmpq] | None:
    found = coefficients(log.args[0], x, HIGHEST_DEGREE) if isinstance(log, sp.log) else None
    return [fmpq(c.p, c.q) for c in found] if found and all(c.is_Rational for c in found) else None
