"""Sums up to n, for large n."""

import sympy as sp

from symbolic.algebra.building import depends, subexpressions, substitute, unevaluated
from symbolic.algebra.domain import requirements
from symbolic.algebra.functions import known
from symbolic.algebra.polynomials import cancelled, coefficients, expanded, factored, product
from symbolic.algebra.scalar.normal_form import normal
from symbolic.algebra.signs.facts import Facts
from symbolic.algebra.sums.statistics import Limit
from symbolic.algebra.types import Expr, Symbol
from symbolic.integration.asymptotes import BigO
from symbolic.integration.definite import closed_form
from symbolic.proving.scalar.unevaluated import worked_out


def as_series(expr: Expr, n: Symbol) -> Expr | None:
    """The series of which expr is the nth partial sum, if it is one."""
    if not isinstance(expr, sp.Sum) or len(expr.limits) > 1:
        return None
    k, lower, upper = expr.limits[0]
    line = coefficients(worked_out(upper), n, 1)
    if depends(sp.Tuple(expr.function, lower), n) or not line or not all(c.is_Integer for c in line):
        return None
    return unevaluated(sp.Sum, expr.function, (k, lower, sp.oo)) if line[1] > 0 else None


def asymptotic_sum(term: Expr, limit: Limit, n: Symbol, facts: Facts) -> Expr | None:
    """The sum as n grows, perhaps with an `BigO` for its error. The term is defined throughout the range."""
    harmonic = _harmonic(term, limit, facts)
    return _riemann(term, limit, n, facts) if harmonic is None else harmonic


def _harmonic(term: Expr, limit: Limit, facts: Facts) -> Expr | None:
    """The reciprocals of a line sum to a difference of digammas."""
    k, lower, upper = limit
    line = term != 0 and coefficients(cancelled(1 / term), k, 1)
    if not line or not facts.nonzero(line[1]):
        return None
    first, past = (expanded(end + line[0] / line[1]) for end in (lower, upper + 1))
    if not (facts.positive(first) and facts.nonnegative(past - first)):
        return None
    return (sp.polygamma(0, past, evaluate=False) - sp.polygamma(0, first)) / line[1]


def _riemann(term: Expr, limit: Limit, n: Symbol, facts: Facts) -> Expr | None:
    """A sum of w(n) * g(k/n) is n * w(n) times the integral of g, but for an error that vanishes."""
    k, *ends = limit
    first, last = (coefficients(end, n, 1) for end in ends)
    if first is None or last is None or not facts.positive(last[1] - first[1]):
        return None
    u, (start, stop) = sp.Dummy("u", real=True), (first[1], last[1])
    if not (facts.nonnegative(first[0]) and facts.nonnegative(-last[0])):
        return None
    closed = facts.within(u, start, stop, closed=True)
    # The normal form must be the term itself at the ends too, so it is made on the closed range.
    number, factors = factored(normal(substitute(term, {k: u * n}), closed))
    g = product(sp.S.One, [(f, power) for f, power in factors if depends(f, u)])
    weight = product(number, [(f, power) for f, power in factors if not depends(f, u)])
    if depends(g, n) or not _is_continuous(g, u, closed):
        return None
    value, finite = closed_form(g, sp.Integral, (u, start, stop), facts.unbound())
    if finite is None or not facts.proves(finite) or value.has(sp.Integral):
        return None
    # Our continuous functions are Hölder continuous, so the error is some negative power of n.
    return n * weight * (value + BigO(1 / sp.log(n)))


def _is_continuous(g: Expr, u: Symbol, facts: Facts) -> bool:
    for part in subexpressions(g):
        if not depends(part, u) or part.is_Symbol or part.is_Add or part.is_Mul:
            continue
        if part.is_Pow:
            if depends(part.exp, u) and not facts.positive(part.base):
                return False
        elif (function := known(part)) is None or function.jumps:
            return False
    return all(map(facts.proves, requirements(g)))
