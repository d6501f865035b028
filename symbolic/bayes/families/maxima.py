"""The maximum of eta . mean - A: the estimate for data with that mean, and the mode of a prior."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import sympy as sp

from symbolic.algebra.building import POSITIVE, depends, piecewise, relation, substitute, symbols_of
from symbolic.algebra.domain import requirements
from symbolic.algebra.inputs import one_or_list, require_distinct_names
from symbolic.algebra.polynomials import factored
from symbolic.algebra.scalar.cases import Case, cases, truth
from symbolic.algebra.scalar.normal_form import is_zero, normal
from symbolic.algebra.scalar.regions import LINE, intervals
from symbolic.algebra.scalar.roots import preimages
from symbolic.algebra.scalar.tidying import size, tidy
from symbolic.algebra.signs.facts import Facts
from symbolic.algebra.types import Expr, Point, Symbol
from symbolic.bayes.families.edges import domain_of, inner_point, joined, limit_at_edge, toward
from symbolic.bayes.families.moments import Moments
from symbolic.bayes.families.partition import pairing
from symbolic.bayes.families.scoring import by_scoring
from symbolic.deadline import attempt
from symbolic.errors import SymbolicError, Undecided
from symbolic.integration.evaluation import evaluate
from symbolic.integration.regions import almost_everywhere, declared_range
from symbolic.printing.text import text
from symbolic.proving.inequalities.extrema import supremum
from symbolic.proving.inequalities.spans import End

# The cases that have a maximum, with where it is, and the cases that have none.
Maxima = tuple[list[Case[Any]], list[Facts]]


def maximiser(moments: Moments, mean: list[Expr]) -> list[Expr]:
    """A formula in the mean holds where it gives a point of the domain; elsewhere there is no maximum."""
    theta = moments.partition.theta
    found, without = _exact_maxima(moments, mean) or _numerical_maxima(moments, mean)
    if not found:
        raise SymbolicError(_no_maximum(moments, mean) + ": the supremum is approached only at its edge")
    return _assembled(
        found,
        without,
        lambda values, facts: _is_inside(moments, dict(zip(theta, values, strict=True)), facts),
    )


def maximum(moments: Moments, mean: list[Expr]) -> Expr:
    """The supremum. A formula in the mean holds where that is attained, if it is anywhere."""
    partition = moments.partition
    objective = pairing(mean, partition.eta) - partition.A
    exact = _exact_maxima(moments, mean)
    # Equations for the mean may break down on the edge itself.
    is_unsolved = len(partition.theta) > 1 and not (exact and exact[0])
    if is_unsolved and (value := attempt(partial(_along_a_segment, moments, mean), 0.5)) is not None:
        return value
    found, without = exact or _numerical_maxima(moments, mean)
    if not found:
        return _on_the_edge(moments, mean, objective)
    values = [
        replace(c, result=[substitute(objective, dict(zip(partition.theta, c.result, strict=True)))])
        for c in found
    ]
    if values[0].result[0].has(sp.Float):
        return evaluate(values[0].result[0])
    return _assembled(
        values, without, lambda value, facts: all(truth(ask, facts) for ask in requirements(value[0]))
    )[0]


def _no_maximum(moments: Moments, mean: list[Expr]) -> str:
    domain = text(moments.partition.domain)
    return f"with the mean of T at {text(one_or_list(mean))} there is no maximum in the domain {domain}"


def _on_the_edge(moments: Moments, mean: list[Expr], objective: Expr) -> Expr:
    """A supremum over a line that is not attained, and may be infinite."""
    partition = moments.partition
    theta, *others = partition.theta
    if others:
        raise SymbolicError(_no_maximum(moments, mean) + ", nor was that shown to be a limit of means")

    def in_a_case(here: Facts) -> Expr:
        ((lower, upper),) = intervals(partition.domain, theta, here, declared_range(theta))
        return supremum(_generic(objective, theta), theta, End(lower), End(upper), here).value

    return joined(cases(in_a_case, partition.constants))


def _along_a_segment(moments: Moments, mean: list[Expr]) -> Expr | None:
    """A conjugate is continuous along a segment from inside its domain to the edge."""
    partition, s = moments.partition, sp.Dummy("s", positive=True)
    free = [sp.Dummy("m", real=True) for _ in mean]
    if (start := inner_point(moments)) is None or not (exact := _exact_maxima(moments, free)):
        return None
    inner = (substitute(value, start) for value in moments.mean)
    segment = {m: toward(edge, value, s) for m, edge, value in zip(free, mean, inner, strict=True)}
    for case in exact[0]:
        if all(partition.constants.proves(substitute(condition, segment)) for condition in case.conditions):
            point = dict(zip(partition.theta, case.result, strict=True))
            value = normal(substitute(pairing(free, partition.eta) - partition.A, point), case.facts)
            return limit_at_edge(substitute(value, segment), s, partition.constants)
    return None


def _numerical_maxima(moments: Moments, mean: list[Expr]) -> Maxima:
    return [Case((), moments.partition.constants, by_scoring(moments, mean))], []


def _exact_maxima(moments: Moments, mean: list[Expr]) -> Maxima | None:
    partition = moments.partition
    if whole := [theta for theta in partition.theta if theta.is_integer]:
        raise Undecided(f"{whole[0]} is declared an integer, and maxima are found only over the reals")
    require_distinct_names(*mean, *(symbols_of(partition.A) - set(partition.theta)))
    search = _on_a_line if len(partition.theta) == 1 else _by_elimination
    found = attempt(lambda: cases(partial(search, moments, mean), partition.constants), share=0.5)
    if found is None:
        return None
    return [case for case in found if case.result is not None], [
        case.facts for case in found if case.result is None
    ]


def _assembled(
    found: list[Case[Any]], without: list[Facts], misleads: Callable[[list[Expr], Facts], bool]
) -> list[Expr]:
    """One formula, bare if it cannot be taken for an answer where there is none, and else with its cases."""
    values = [
        [value if value.is_Float else tidy(value, case.facts) for value in case.result] for case in found
    ]
    pairs = (
        (a - b, case.facts)
        for case, own in zip(found, values, strict=True)
        for a, b in zip(own, values[0], strict=True)
    )
    if all(gap == 0 or is_zero(gap, facts) for gap, facts in pairs):
        checks = (attempt(partial(cases, partial(misleads, values[0]), facts)) for facts in without)
        if all(check is not None and not any(case.result for case in check) for check in checks):
            return values[0]
    conditions = [sp.And(*case.conditions) for case in found]
    return [piecewise(list(zip(column, conditions, strict=True))) for column in zip(*values, strict=True)]


def _is_inside(moments: Moments, point: Point, facts: Facts) -> bool:
    asks = [part for value in point.values() for part in requirements(value)]
    return all(truth(ask, facts) for ask in (*asks, *(substitute(c, point) for c in domain_of(moments))))


def _on_a_line(moments: Moments, mean: list[Expr], facts: Facts) -> list[Expr] | None:
    """The point before which the score is positive, and after which it is negative."""
    partition = moments.partition
    (theta,) = partition.theta
    score = pairing(
        moments.jacobian[0],
        [target - _generic(value, theta) for target, value in zip(mean, moments.mean, strict=True)],
    )
    domain = intervals(partition.domain, theta, facts, declared_range(theta))
    if len(domain) != 1 or score.has(sp.Piecewise, sp.Integral, sp.Sum):
        raise Undecided("the score has no single formula")
    ((lower, upper),) = domain
    score = normal(score, facts.within(theta, lower, upper))
    rising, falling = (
        intervals(relation(way * score, POSITIVE), theta, facts, (lower, upper)) for way in (1, -1)
    )
    if len(rising) == len(falling) == 1 and rising[0][0] == lower and falling[0] == (rising[0][1], upper):
        return [rising[0][1]]
    if not rising and not falling:
        return None
    if domain not in (rising, falling):
        raise Undecided("the score changes sign more than once")
    end = upper if rising else lower
    return [end] if end.is_finite is not False and _is_inside(moments, {theta: end}, facts) else None


def _generic(value: Expr, theta: Symbol) -> Expr:
    """The formula that holds at all but isolated points."""
    if not isinstance(value, sp.Piecewise):
        return value
    return piecewise([(formula, almost_everywhere(condition, [theta])) for formula, condition in value.args])


def _by_elimination(moments: Moments, mean: list[Expr], facts: Facts) -> list[Expr] | None:
    """Solve E[T] = mean. Since A is convex in eta, any solution is a maximum."""
    theta = list(moments.partition.theta)
    if len(theta) != len(mean) or any(value.has(sp.Piecewise, sp.Integral, sp.Sum) for value in moments.mean):
        raise Undecided("the family is curved, or its mean has no single formula")
    equations = [value - target for target, value in zip(mean, moments.mean, strict=True)]
    for point in _solutions(equations, theta, facts):
        if _is_inside(moments, point, facts) and all(
            is_zero(substitute(equation, point), facts) for equation in equations
        ):
            return [point[symbol] for symbol in theta]
    # With no solution, a maximum could still lie on a closed edge, or where eta stalls.
    is_open = not sp.And(*domain_of(moments)).has(sp.Ge, sp.Le, sp.Eq)
    if not is_open or not moments.facts.nonzero(sp.Matrix(moments.jacobian).det()):
        raise Undecided("the maximum, if there is one, is at an edge of the domain")
    return None


def _solutions(equations: list[Expr], unknowns: list[Symbol], facts: Facts) -> list[dict[Symbol, Expr]]:
    """The solutions at which no coefficient met on the way is zero."""
    if not unknowns:
        return [{}]
    for equation in sorted(equations, key=size):
        for x in (x for x in unknowns if depends(equation, x)):
            others = [y for y in unknowns if y != x]
            generic = attempt(partial(cases, partial(preimages, equation, sp.S.Zero, x, LINE), facts))
            roots = [
                root
                for case in generic or ()
                if not any(isinstance(c, sp.Eq) for c in case.conditions)
                for root in case.result
            ]
            if roots or (generic is not None and len(generic) == 1):
                rest = [other for other in equations if other is not equation]
                return [
                    {**point, x: normal(substitute(root, point), facts)}
                    for root in dict.fromkeys(roots)
                    for point in _solutions(
                        [_numerator(substitute(other, {x: root}), facts) for other in rest], others, facts
                    )
                ]
    raise Undecided("the equations for the mean could not be solved")


def _numerator(equation: Expr, facts: Facts) -> Expr:
    return sp.Mul(*(factor for factor, power in factored(normal(equation, facts))[1] if power > 0))
