"""The interior of the convex hull of a statistic's values: for finitely many points, a circle, or a convex
arc.
"""

import math
from itertools import combinations

import sympy as sp

from symbolic.algebra.building import between, is_infinity, less, positive, substitute
from symbolic.algebra.derivatives import derivative
from symbolic.algebra.scalar.cases import sign_of
from symbolic.algebra.scalar.normal_form import normal
from symbolic.algebra.signs.facts import Facts
from symbolic.algebra.types import Condition, Expr, Point, Symbol
from symbolic.deadline import checkpoint
from symbolic.errors import Undecided
from symbolic.integration.iterated import Axis
from symbolic.integration.measures import Counting, Dirac, Lebesgue
from symbolic.integration.smoothing import smooth_pieces
from symbolic.integration.substitutions import changed
from symbolic.integration.tails import limit
from symbolic.integration.univariate import term_count

MOST_FACETS = 3_000


def inside_hull(axes: list[Axis], T: list[Expr], point: list[Expr], facts: Facts) -> Condition:
    """Where the point is interior to the convex hull of the values that T takes on the measure's support."""
    if (found := atoms_of(axes, facts)) is not None:
        return _polytope([tuple(normal(substitute(t, at), facts) for t in T) for at in found], point)
    (x, (part, *others)), *later = axes
    if others or later or len(T) != 2 or not isinstance(part, Lebesgue):
        raise Undecided("the convex hull of the statistic is not known")
    interval = part.lower, part.upper
    smooth = all(smooth_pieces(f, x, interval, facts) == [(f, interval)] for f in (*T, part.weight))
    if not smooth or not facts.within(x, *interval).positive(part.weight):
        raise Undecided("the statistic or the weight has cases")
    if set(T) == {sp.cos(x), sp.sin(x)} and facts.nonnegative(part.upper - part.lower - 2 * sp.pi):
        return less(point[0] ** 2 + point[1] ** 2, 1)
    u = sp.Dummy("u", real=True)
    for first, second in ((0, 1), (1, 0)):
        # The graph of the other component over this one.
        if change := changed(
            T[second] * sp.Abs(derivative(T[first], x), evaluate=False), x, interval, T[first], u, facts
        ):
            return _above_arc(
                normal(change[0], facts.within(u, *change[1])),
                u,
                change[1],
                point[first],
                point[second],
                facts,
            )
    raise Undecided("neither component of the statistic is monotone")


def atoms_of(axes: list[Axis], facts: Facts, most: int = 64) -> list[Point] | None:
    """The points of a measure that has just a few, each with some mass; None for any other measure."""
    found: list[Point] = [{}]
    for x, parts in axes:
        extended = []
        for known, part in ((known, part.with_values(known)) for known in found for part in parts):
            count = term_count(part.lower, part.upper) if isinstance(part, Counting) else None
            if not isinstance(part, Dirac) and (count is None or count > most):
                return None
            for at in [part.at] if isinstance(part, Dirac) else [part.lower + j for j in range(count or 0)]:
                weight = substitute(part.weight, {x: at})
                if weight != 0 and not facts.positive(weight):
                    return None
                extended += [{**known, x: at}] * (weight != 0)
        if len(found := extended) > most:
            return None
    return found


def _polytope(vertices: list[tuple[Expr, ...]], point: list[Expr]) -> Condition:
    vertices = list(dict.fromkeys(vertices))
    if (
        not all(value.is_Rational for vertex in vertices for value in vertex)
        or math.comb(len(vertices), len(point)) > MOST_FACETS
    ):
        raise Undecided("the statistic takes too many values, or values that are not rational")
    rows, facets = sp.Matrix([[1, *vertex] for vertex in vertices]), []
    if rows.rank() <= len(point):
        return sp.false
    for chosen in combinations(range(len(vertices)), len(point)):
        checkpoint()
        if len(planes := rows[list(chosen), :].nullspace()) == 1:
            sides = {sp.sign(height) for height in rows * planes[0]} - {0}
            facets += [positive(sides.pop() * planes[0].dot([1, *point]))] if len(sides) == 1 else []
    return sp.And(*facets)


def _above_arc(
    g: Expr, u: Symbol, ends: tuple[Expr, Expr], across: Expr, height: Expr, facts: Facts
) -> Condition:
    """Between a convex or concave graph and its chord, which may lie at infinity."""
    inside = facts.within(u, *ends)
    way = sign_of(derivative(derivative(g, u), u), inside)
    if way == 0:
        return sp.false
    g, height = way * g, way * height
    found = [*between(across, *ends), less(substitute(g, {u: across}), height)]
    finite = [
        (end, limit(g, u, end, side, facts))
        for end, side in zip(ends, (1, -1), strict=True)
        if not is_infinity(end)
    ]
    if finite and not any(is_infinity(value) for _, value in finite):
        start, value = finite[0]
        if len(finite) == 2:
            slope = (finite[1][1] - value) / (finite[1][0] - start)
        else:
            slope = limit(derivative(g, u), u, next(filter(is_infinity, ends)), 1, facts)
        found += [] if is_infinity(slope) else [less(height, value + slope * (across - start))]
    return sp.And(*found)
