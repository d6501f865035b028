"""Where an expression is real and finite."""

import sympy as sp

from symbolic.algebra.arithmetic import product_of
from symbolic.algebra.building import (
    NONNEGATIVE,
    NONZERO,
    ZERO,
    all_of,
    any_of,
    build,
    conjuncts,
    may_be_whole,
    negation,
    positive,
    relation,
)
from symbolic.algebra.functions import known
from symbolic.algebra.inspection import has, memoized
from symbolic.algebra.types import Condition, Expr

_RECIPROCAL_OF = {sp.cot: sp.sin, sp.csc: sp.sin, sp.sec: sp.cos}


def defined_when(expr: Expr) -> Condition:
    """The condition under which every subterm is real and finite, with 0**0 = 1.

    Integrals, sums and products count as opaque: their convergence is the engine's question.
    """
    return all_of(*requirements(expr))


@memoized
def requirements(expr: Expr) -> tuple[Condition, ...]:
    """The parts of `defined_when`, those of inner terms first."""
    if expr is sp.nan or expr is sp.zoo or expr is sp.I:
        return (sp.false,)
    if not expr.args or isinstance(expr, sp.Integral | sp.Sum | sp.Product):
        return ()
    if isinstance(expr, sp.Abs) and isinstance(expr.args[0], sp.gamma) and has(expr, sp.I):
        return (positive(expr.args[0].args[0].as_independent(sp.I, as_Add=True)[0]),)
    if isinstance(expr, sp.Piecewise):
        found, earlier = [], []
        for value, condition in expr.args:
            found += [any_of(*earlier, part) for part in requirements(condition)]
            found += [any_of(*earlier, negation(condition), part) for part in requirements(value)]
            earlier.append(condition)
        found.append(any_of(*earlier))
    else:
        found = [part for arg in expr.args for part in requirements(arg)]
        found += conjuncts(own_domain(expr))
    return tuple(part for part in dict.fromkeys(found) if part is not sp.true)


def own_domain(expr: Expr) -> Condition:
    """What the outermost operation asks of its arguments."""
    if expr.is_Pow:
        base, exponent = expr.args
        if exponent.is_Integer:
            return relation(base, NONZERO) if exponent.p < 0 else sp.true
        if exponent.is_Rational:
            return relation(base, NONNEGATIVE) if exponent.p > 0 else positive(base)
        if base.is_number and base.is_positive:
            return sp.true
        allowed = any_of(relation(base, NONZERO), relation(exponent, NONNEGATIVE))
        if may_be_whole(exponent) and exponent.is_integer:
            return allowed
        whole = relation(build(sp.sin, product_of(sp.pi, exponent)), ZERO)
        return all_of(allowed, any_of(relation(base, NONNEGATIVE), whole))
    if type(expr) in _RECIPROCAL_OF:
        return relation(_RECIPROCAL_OF[type(expr)](expr.args[0]), NONZERO)
    function = known(expr)
    return function.domain(*expr.args) if function else sp.true
