"""The maximum of eta . mean - A: the estimate for data with that mean, and the mode of a prior."""

from functools import partial
from typing import Any

import sympy as sp

from symbolic.algebra.balls import holds
from symbolic.algebra.building import POSITIVE, depends, piecewise, relation, substitute, symbols_of
from symbolic.algebra.cases import cases, truth
from symbolic.algebra.domain import requirements
from symbolic.algebra.facts import Facts
from symbolic.algebra.normal import is_zero, normal
from symbolic.algebra.polynomials import factored
from symbolic.algebra.regions import LINE, intervals, simplify_condition
from symbolic.algebra.roots import preimages
from symbolic.algebra.solver import witness
from symbolic.algebra.tidying import size, tidy
from symbolic.algebra.types import Condition, Expr, Point, Symbol
from symbolic.bayes.moments import Moments
from symbolic.bayes.partition import pairing
from symbolic.deadline import checkpoint
from symbolic.errors import SymbolicError, Undecided, Undefined
from symbolic.integration.evaluation import evaluate
from symbolic.integration.regions import declared_range
from symbolic.deadline import attempt
from symbolic.printing.text import text

DIGITS = 15


def maximiser(moments: Moments, mean: list[Expr]) -> list[Expr]:
    """A formula in the mean holds where it gives a point of the domain; elsewhere there is no maximum."""
    partition = moments.partition
    search = _on_a_line if len(partition.theta) == 1 else _by_elimination
    found = attempt(lambda: cases(partial(search, moments, mean), partition.constants))
    if found is None:
        return _by_scoring(moments, mean)
    found = [case for case in found if case.result is not None]
    if not found:
        raise SymbolicError(
            f"with the mean of T at {text(mean[0] if len(mean) == 1 else mean)} there is no maximum in the domain "
            f"{text(partition.domain)}: the supremum is approached only at its edge"
        )
    values = [[tidy(value, case.facts) for value in case.result] for case in found]
    if all(is_zero(a - b, case.facts) for case, own in zip(found, values, strict=True) for a, b in zip(own, values[0], strict=True)):
        return values[0]
    conditions = [simplify_condition(sp.And(*case.conditions), partition.constants) for case in found]
    return [piecewise(list(zip(column, conditions, strict=True))) for column in zip(*values, strict=True)]


def maximum(moments: Moments, mean: list[Expr]) -> Expr:
    partition = moments.partition
    point = dict(zip(partition.theta, maximiser(moments, mean), strict=True))
    value = substitute(pairing(mean, partition.eta) - partition.A, point)
    if value.has(sp.Float):
        return evaluate(value)
    return tidy(value, partition.constants.assuming(*(substitute(c, point) for c in _domain(moments))))


def _domain(moments: Moments) -> list[Condition]:
    declared = (relation(theta, Facts().signs(theta)) for theta in moments.partition.theta)
    return [*declared, moments.partition.domain]


def _is_inside(moments: Moments, point: Point, facts: Facts) -> bool:
    asks = [part for value in point.values() for part in requirements(value)]
    return all(truth(ask, facts) for ask in (*asks, *(substitute(c, point) for c in _domain(moments))))


def _on_a_line(moments: Moments, mean: list[Expr], facts: Facts) -> list[Expr] | None:
    """The point before which the score is positive, and after which it is negative."""
    partition = moments.partition
    (theta,) = partition.theta
    score = pairing(moments.jacobian[0], [target - value for target, value in zip(mean, moments.mean, strict=True)])
    domain = intervals(partition.domain, theta, facts, declared_range(theta))
    if len(domain) != 1 or score.has(sp.Piecewise, sp.Integral, sp.Sum):
        raise Undecided("the score has no single formula")
    ((lower, upper),) = domain
    score = normal(score, facts.within(theta, lower, upper))
    rising, falling = (intervals(relation(way * score, POSITIVE), theta, facts, (lower, upper)) for way in (1, -1))
    if len(rising) == len(falling) == 1 and rising[0][0] == lower and falling[0] == (rising[0][1], upper):
        return [rising[0][1]]
    if domain not in (rising, falling):
        raise Undecided("the score changes sign more than once")
    end = upper if rising else lower
    return [end] if end.is_finite is not False and _is_inside(moments, {theta: end}, facts) else None


def _by_elimination(moments: Moments, mean: list[Expr], facts: Facts) -> list[Expr] | None:
    """Solve E[T] = mean. Since A is convex in eta, any solution is a maximum."""
    theta = list(moments.partition.theta)
    if len(theta) != len(mean) or any(value.has(sp.Piecewise, sp.Integral, sp.Sum) for value in moments.mean):
        raise Undecided("the family is curved, or its mean has no single formula")
    equations = [value - target for target, value in zip(mean, moments.mean, strict=True)]
    for point in _solutions(equations, theta, facts):
        if _is_inside(moments, point, facts) and all(is_zero(substitute(equation, point), facts) for equation in equations):
            return [point[symbol] for symbol in theta]
    return None


def _solutions(equations: list[Expr], unknowns: list[Symbol], facts: Facts) -> list[dict[Symbol, Expr]]:
    """The solutions at which no coefficient met on the way is zero."""
    if not unknowns:
        return [{}]
    for equation in sorted(equations, key=size):
        for x in (x for x in unknowns if depends(equation, x)):
            others = [y for y in unknowns if y != x]
            generic = attempt(partial(cases, partial(preimages, equation, sp.S.Zero, x, LINE), facts))
            roots = [root for case in generic or () if not any(isinstance(c, sp.Eq) for c in case.conditions) for root in case.result]
            if roots or (generic is not None and len(generic) == 1):
                rest = [other for other in equations if other is not equation]
                return [
                    {**point, x: normal(substitute(root, point), facts)}
                    for root in dict.fromkeys(roots)
                    for point in _solutions([_numerator(substitute(other, {x: root}), facts) for other in rest], others, facts)
                ]
    raise Undecided("the equations for the mean could not be solved")


def _numerator(equation: Expr, facts: Facts) -> Expr:
    return sp.Mul(*(factor for factor, power in factored(normal(equation, facts))[1] if power > 0))


def _by_scoring(moments: Moments, mean: list[Expr]) -> list[Expr]:
    """Fisher's scoring. The point counts only if its mean is the target, which makes it the maximum."""
    partition, domain = moments.partition, sp.And(*_domain(moments))
    theta, objective = partition.theta, pairing(mean, partition.eta) - partition.A
    start = witness(domain.replace(sp.Ge, sp.Gt).replace(sp.Le, sp.Lt))
    if start is None or len(theta) != len(mean) or symbols_of(objective) - set(theta):
        raise Undecided("the maximum has no closed form here; with numbers for every constant, a full family gives a Float")
    point: Any = {symbol: start.get(symbol, sp.S.One) for symbol in theta}

    def at(rows: Any) -> Any:
        return sp.Matrix(rows).applyfunc(lambda entry: sp.N(evaluate(entry, point, DIGITS + 6), DIGITS + 6))

    target = at(mean)
    for _ in range(200):
        checkpoint()
        step = (at(moments.covariance) * at(moments.jacobian).T).LUsolve(target - at(moments.mean))
        if all(abs(change) <= abs(point[symbol]) / 10 ** (DIGITS + 1) + sp.Rational(1, 10**40) for symbol, change in zip(theta, step, strict=True)):
            return [sp.N(point[symbol], DIGITS) for symbol in theta]
        height = evaluate(objective, point, DIGITS + 6)
        for halvings in range(60):
            trial = {s: sp.Rational(sp.N(point[s] + change / 2**halvings, DIGITS + 6)) for s, change in zip(theta, step, strict=True)}
            try:
                if holds(domain, trial) and evaluate(objective, trial, DIGITS + 6) >= height - abs(height) / 10 ** (DIGITS + 3):
                    point = trial
                    break
            except (Undecided, Undefined):
                checkpoint()
        else:
            break
    raise Undecided("no maximum was found; it may be approached only at the edge of the domain")
