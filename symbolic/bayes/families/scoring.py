"""The maximum of eta . mean - A as Floats, where it has no closed form."""

from contextlib import suppress
from functools import partial
from typing import Any

import sympy as sp
from sympy.matrices.exceptions import NonInvertibleMatrixError

from symbolic.algebra.balls import holds
from symbolic.algebra.building import symbols_of
from symbolic.algebra.types import Condition, Expr, Point
from symbolic.bayes.families.edges import domain_of, inner_point
from symbolic.bayes.families.moments import Moments
from symbolic.bayes.families.partition import pairing
from symbolic.deadline import attempt
from symbolic.errors import Undecided, Undefined
from symbolic.integration.evaluation import evaluate

DIGITS = 15
MOST_STEPS = 100
_WORKING = DIGITS + 6


def by_scoring(moments: Moments, mean: list[Expr]) -> list[Expr]:
    """Fisher's scoring. The point counts only if its mean is the target, which makes it the maximum."""
    partition, domain = moments.partition, sp.And(*domain_of(moments))
    theta, objective = partition.theta, pairing(mean, partition.eta) - partition.A
    point: Any = inner_point(moments)
    if point is None or len(theta) != len(mean) or symbols_of(objective) - set(theta):
        raise Undecided(
            "the maximum has no closed form here; with numbers for every constant, "
            "a full family gives a Float"
        )
    # Evaluated whole, a residual keeps its digits however small it is, so rounding cannot pass for a
    # solution.
    residuals = [target - value for target, value in zip(mean, moments.mean, strict=True)]

    def at(rows: Any) -> Any:
        return sp.Matrix(rows).applyfunc(lambda entry: sp.N(evaluate(entry, point, _WORKING), _WORKING))

    for _ in range(MOST_STEPS):
        if any(abs(value) > 10**100 for value in point.values()):
            break
        try:
            step = dict(
                zip(
                    theta,
                    (at(moments.covariance) * at(moments.jacobian).T).LUsolve(at(residuals)),
                    strict=True,
                )
            )
        except NonInvertibleMatrixError:
            break
        if all(abs(step[s]) <= abs(point[s]) / 10 ** (DIGITS + 1) for s in theta):
            # Steps also shrink as the point is pressed against an edge.
            around = (
                point | {s: point[s] * (1 + way * sp.Rational(10) ** -DIGITS)}
                for s in theta
                for way in (1, -1)
            )
            if not all(holds(domain, near) for near in around):
                break
            return [sp.N(point[s], DIGITS) for s in theta]
        height = evaluate(objective, point, _WORKING)
        trials = ({s: _moved(point[s], step[s] / 2**halvings) for s in theta} for halvings in range(60))
        floor = height - abs(height) / 10 ** (DIGITS + 3)
        point = next(
            (trial for trial in trials if attempt(partial(_is_as_high, objective, floor, domain, trial))),
            None,
        )
        if point is None:
            break
    raise Undecided("no maximum was found; it may be approached only at the edge of the domain")


def _moved(value: Expr, change: Expr) -> Expr:
    """The sum, rounded; a value that all but cancels is tried at zero."""
    total = sp.N(value + change, _WORKING)
    return (
        sp.S.Zero
        if abs(total) < abs(value) / 10**10
        else sp.Rational(total)
        if abs(total) < 10**101
        else 10**101 * sp.sign(total)
    )


def _is_as_high(objective: Expr, floor: Expr, domain: Condition, point: Point) -> bool:
    with suppress(Undefined):
        return holds(domain, point) and bool(evaluate(objective, point, _WORKING) >= floor)
    return False
