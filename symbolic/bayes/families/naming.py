"""From a density with respect to a measure to a law."""

from dataclasses import replace
from typing import Any

import sympy as sp

from symbolic.algebra.building import ZERO, between, piecewise, relation, substitute
from symbolic.algebra.signs.facts import Facts
from symbolic.algebra.types import Expr, Symbol
from symbolic.integration.iterated import Axis
from symbolic.integration.measures import Counting, Dirac, MeasureSum, Range

MOST_WEIGHTS = 20


def _as_range(x: Symbol, parts: tuple[Any, ...]) -> Any:
    """A measure as one weight on one range, or None."""
    if len(parts) == 1 and isinstance(parts[0], Range):
        return parts[0]
    if not all(isinstance(part, Dirac) and part.at.is_Integer for part in parts):
        return None
    masses = {part.at: substitute(part.weight, {x: part.at}) for part in parts}
    if len(masses) != len(parts) or max(masses) - min(masses) + 1 != len(parts):
        return None
    if len(set(masses.values())) > MOST_WEIGHTS:
        return None
    *first, last = [(mass, relation(x, ZERO, at)) for at, mass in masses.items()]
    return Counting(
        min(masses),
        max(masses),
        piecewise([*(case for case in first if case[0] != last[0]), (last[0], sp.true)]),
    )


def named_law(density: Expr, axes: list[Axis], facts: Facts) -> Any:
    """The named law whose density with respect to the measure is proportional to this one, or None."""
    from symbolic.probability.laws.recognition import SPECIAL_CASES, recognise

    xs, ranges = [x for x, _ in axes], [_as_range(*axis) for axis in axes]
    if None in ranges or len({type(part) for part in ranges}) > 1:
        return None
    discrete = isinstance(ranges[0], Counting)
    support = (
        c
        for x, part in zip(xs, ranges, strict=True)
        for c in between(x, part.lower, part.upper, closed=discrete)
    )
    kernel = sp.Mul(density, *(part.weight for part in ranges))
    return recognise(kernel, xs, sp.And(*support), facts, discrete, SPECIAL_CASES)


def unnamed_law(density: Expr, axes: list[Axis], facts: Facts, mass: Expr) -> Any:
    """The law with this density, whose integral against the measure is `mass`."""
    from symbolic.probability.laws.unnamed import Unnamed, law_on

    xs, ranges, given = [x for x, _ in axes], [_as_range(*axis) for axis in axes], sp.And(*facts.conditions)
    if None in ranges:
        return law_on(density, xs, [MeasureSum(parts) for _, parts in axes], given)
    kernel = sp.Mul(density, *(part.weight for part in ranges))
    return Unnamed(kernel, xs, [replace(part, weight=1) for part in ranges], given, mass)
