"""Integrals in one variable by quadrature, cut wherever a comparison in the integrand changes its sign."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from flint import arb, fmpq

from symbolic.errors import Undefined
from symbolic.numerics import quadrature
from symbolic.numerics.evaluator import matrices
from symbolic.numerics.evaluator.estimates import Function, estimated, linearly, traced, with_margin, within
from symbolic.numerics.evaluator.numbers import (
    ONE,
    ZERO,
    Dual,
    Real,
    Unknown,
    Value,
    is_zero,
    plain,
    reciprocal,
)
from symbolic.numerics.evaluator.point import Point

BITS = 28
MOST_BREAKS = 8
# Irrational shares of a range, at which no comparison ties.
_SHARES = [1 / (1 + (arb(k) * abs(k) / 5 + 0.0137).exp()).mid() for k in range(10, -11, -1)]


def _pieces(point: Point, f: Function, lower: Real | None, upper: Real | None) -> list[tuple[Any, Any]]:
    """The stretches on which no comparison changes its sign."""
    places = [within(lower, upper, share).mid() for share in _SHARES]
    signs = [traced(point, f, x)[1] for x in places]
    edges = [lower]
    for a, b, left, last in zip(places, places[1:], signs, signs[1:], strict=False):
        while left != last:
            a, past, right = _break(point, f, a, b, left, last)
            if len(edges) > 2 * MOST_BREAKS or any(s[1] for s, t in zip(left, right, strict=False) if s != t):
                raise Unknown("an integrand has many jumps, or one that moves with a derivative")
            edges += [a, past]
            a, left = past, right
    edges.append(upper)
    return list(zip(edges[::2], edges[1::2], strict=True))


def _break(point: Point, f: Function, a: arb, b: arb, left: Any, right: Any) -> tuple[arb, arb, Any]:
    for _ in range(100):
        try:
            signs = traced(point, f, middle := (a + (b - a) * 0.4999).mid())[1]
        except Unknown:
            point.spend(0)
            if b - a < 1e-20 * (1 + abs(a)):
                break
            raise
        a, b, right = (middle, b, right) if signs == left else (a, middle, signs)
    return a, b, right


def integral(
    point: Point, f: Function, lower: Real | None, upper: Real | None, marks: Sequence[Real]
) -> Value:
    """`marks` are places where a narrow peak may hide."""
    if isinstance(lower, Dual) or isinstance(upper, Dual):
        # On a fixed range, the derivative goes under the integral.
        start = upper if lower is None else lower
        scale = -ONE if lower is None else ONE if upper is None else upper - lower
        end = None if lower is None or upper is None else ONE
        moved = [plain(mark - start) * plain(reciprocal(scale)) for mark in marks]
        value = integral(point, lambda t: f(start + scale * t), ZERO, end, moved)
        return value if end is None else matrices.scaled(scale, value)
    if lower is not None and upper is not None and not lower < upper:
        if lower == upper:
            return ZERO
        if not lower > upper:
            raise Unknown("the ends of an integral are too close to compare")
        return matrices.scaled(fmpq(-1), integral(point, f, upper, lower, marks))

    def compute() -> Value:
        total = ZERO
        for a, b in _pieces(point, f, lower, upper):
            total = matrices.add(total, _smooth_integral(point, f, a, b, marks))
        return total

    return estimated(point, compute)


def _smooth_integral(
    point: Point, f: Function, lower: Real | None, upper: Real | None, marks: Sequence[Real]
) -> Value:
    probes = [within(lower, upper, _SHARES[k]) for k in (8, 11)]
    samples, (signs, _) = zip(*(traced(point, f, x) for x in probes), strict=True)
    if lower is not None and upper is not None and upper - lower < arb(1e-20) * (1 + abs(lower)):
        return ZERO

    def steady(x: Real) -> Value:
        value, own = traced(point, f, x)
        if own != signs:
            raise Unknown("an integrand jumps inside its range")
        return value

    def operation(g: Function) -> Real:
        if all(is_zero(g(x)) for x in probes):
            return ZERO
        low, high = (None if end is None else partial(arb, arb(end).mid()) for end in (lower, upper))
        inside = [m for m in marks if (lower is None or m > lower) and (upper is None or m < upper)]
        survey = quadrature.Survey(40 if any(_is_sharp(point, g, arb(m)) for m in inside) else 2, inside)
        inner = point.estimates > 1
        value = quadrature.integral(lambda x: arb(g(x)), low, high, BITS + 6 * inner, survey)
        # An inner integral must be narrow enough to integrate again, and the outer margin covers it.
        return value if inner else with_margin(value)

    return linearly(operation, steady, list(samples))


def _is_sharp(point: Point, f: Function, x: arb) -> bool:
    """Whether a spike may stand at x, which only a long scan towards x would find."""
    try:
        before, middle, after = (f(x + k * (1 + abs(x)) / 64) for k in (-1, 0, 1))
    except (Unknown, Undefined):
        point.spend(0)
        return True
    return abs(middle) > 2 * abs(before + after)
