"""Integrals, series, limits and extremes by floating point. Each answer is a ball with a wide margin.

None of this is proof, so whatever looks irregular is `Unknown`.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeVar

from flint import arb, fmpq

from symbolic.algebra.precision import precision
from symbolic.deadline import checkpoint
from symbolic.errors import Undecided, Undefined
from symbolic.numerics import quadrature
from symbolic.numerics.evaluator import matrices
from symbolic.numerics.evaluator.numbers import (
    ONE,
    ZERO,
    Dual,
    Real,
    Unknown,
    Value,
    finite,
    is_zero,
    parts,
    plain,
    reciprocal,
    whole,
)
from symbolic.numerics.evaluator.point import Point

BITS = 28
MARGIN = 1e-8
MOST_BREAKS = 8
MOST_TERMS = 1024

Function = Callable[[Real], Value]
R = TypeVar("R")
# Irrational shares of a range, at which no comparison ties.
_SHARES = [1 / (1 + (arb(k) * abs(k) / 5 + 0.0137).exp()).mid() for k in range(10, -11, -1)]


def estimated(point: Point, compute: Callable[[], R]) -> R:
    """Nothing that goes wrong at a node says that the claim is undefined."""
    point.rigorous = False
    try:
        with point.having(estimates=point.estimates + 1):
            return compute()
    except (Undecided, Undefined) as error:
        checkpoint()
        point.spend(0)
        raise Unknown(str(error)) from None


def with_margin(value: Real, error: Real = 0) -> arb:
    value = arb(value)
    return finite(value + arb(0, 1) * (abs(value) * MARGIN + (value.rad() + abs(error)) * 100))


def _linearly(operation: Callable[[Function], Real], f: Function, samples: list[Value]) -> Value:
    """A linear operation on each entry of a matrix, and on each part of a dual number."""
    first = samples[0]
    if isinstance(first, matrices.Matrix):

        def at(k: int) -> Real:
            return _linearly(
                operation, lambda x: matrices.entries(f(x))[k], [matrices.entries(s)[k] for s in samples]
            )

        return matrices.shaped_like(first, map(at, range(len(matrices.entries(first)))))
    if orders := [sample.order for sample in samples if isinstance(sample, Dual)]:
        order = max(orders)

        def part(k: int) -> Real:
            return _linearly(
                operation, lambda x: parts(f(x), order)[k], [parts(s, order)[k] for s in samples]
            )

        return Dual(order, part(0), part(1))
    return operation(f)


def _within(lower: Real | None, upper: Real | None, share: arb) -> arb:
    """The place at this share of a range, which may be infinite."""
    if lower is None and upper is None:
        return 1 / (1 - share) - 1 / share
    if lower is None or upper is None:
        return upper + 1 - 1 / share if lower is None else lower + share / (1 - share)
    return lower + (upper - lower) * share


def traced(point: Point, f: Function, x: Real) -> tuple[Value, Any]:
    """The value, and the signs of the comparisons that led to it."""
    point.spend()
    outer, point.branches = point.branches, []
    try:
        return f(x), point.branches
    finally:
        point.branches = outer


def _pieces(point: Point, f: Function, lower: Real | None, upper: Real | None) -> list[tuple[Any, Any]]:
    """The stretches on which no comparison changes its sign."""
    places = [_within(lower, upper, share).mid() for share in _SHARES]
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
    probes = [_within(lower, upper, _SHARES[k]) for k in (8, 11)]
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

    return _linearly(operation, steady, list(samples))


def _is_sharp(point: Point, f: Function, x: arb) -> bool:
    """Whether a spike may stand at x, which only a long scan towards x would find."""
    try:
        before, middle, after = (f(x + k * (1 + abs(x)) / 64) for k in (-1, 0, 1))
    except (Unknown, Undefined):
        point.spend(0)
        return True
    return abs(middle) > 2 * abs(before + after)


def series(point: Point, f: Function, lower: Real | None, upper: Real | None, marks: Sequence[Real]) -> Value:
    """The sum over whole numbers, of which at least one end is infinite."""
    if lower is None:
        below = series(
            point, lambda k: f(-k), ONE if upper is None else -upper, None, [-mark for mark in marks]
        )
        return below if upper is not None else matrices.add(below, series(point, f, ZERO, None, marks))
    first = whole(lower)

    def compute() -> Value:
        if any(mark - first > MOST_TERMS // 8 for mark in marks):
            raise Unknown("a series may have a late peak")
        least = next(n for n in range(16, MOST_TERMS, 16) if all(2 * (mark - first) < n for mark in marks))
        samples = [traced(point, f, fmpq(first + k))[0] for k in range(3)]
        return _linearly(partial(_series, point, first, least), f, samples)

    return estimated(point, compute)


def _series(point: Point, first: int, least: int, f: Function) -> arb:
    """Terms are added until they vanish, or else the sums of 8, 16, 32, ... of them are extrapolated."""
    total, mass, sums, last = arb(0), arb(0), [], arb(0)

    def size(k: int) -> arb:
        return max(abs(arb(traced(point, f, fmpq(first + j))[0])).upper() for j in (k, k + 1)) * k

    def is_past_its_kinks(k: int) -> bool:
        return traced(point, f, fmpq(first + k))[1] == traced(point, f, fmpq(first + k * 2**10))[1]

    for count in range(1, MOST_TERMS + 1):
        last, before = arb(traced(point, f, fmpq(first + count - 1))[0]), last
        total, mass = total + last, mass + abs(last)
        vanishes = count % 16 == 0 and count >= least and (abs(last) + abs(before)) * count < mass * 1e-14
        if (
            vanishes
            and all(size(count * 2**j) < mass * 1e-14 for j in range(1, 9))
            and is_past_its_kinks(count)
        ):
            return with_margin(total, mass * 1e-14)
        if count >= 8 and count & (count - 1) == 0:
            sums.append(total)
    if not size(2**20) < size(2**10) * 2**9 or not is_past_its_kinks(MOST_TERMS // 8):
        raise Unknown("the terms of a series do not vanish steadily")
    return _extrapolated(sums)


def _extrapolated(values: list[arb]) -> arb:
    """The limit at 0 of values at steps h, h/2, h/4, ..., if they are a power series in it (Richardson)."""
    best = [values[-1]]
    for order in range(1, len(values)):
        values = [b + (b - a) / (2**order - 1) for a, b in zip(values, values[1:], strict=False)]
        best.append(values[-1])
    error = abs(best[-1] - best[-2]) + abs(best[-2] - best[-3]) / 10
    if not error < 1e-10 * (abs(best[-1]) + abs(best[0])):
        raise Unknown("a limit does not settle")
    return with_margin(best[-1], error)


def limit(point: Point, f: Function, place: Real | None, way: int, whole_steps: bool) -> Value:
    """From above (way 1) or below. With no place, the limit at plus infinity (way 1) or minus infinity."""

    def near(exponent: int, factor: int) -> Real:
        far = fmpq(factor * 3**exponent + exponent % 2)
        return way * far if place is None else place + way / far

    def scalar(x: Real) -> arb:
        if isinstance(value := traced(point, f, x)[0], Dual | matrices.Matrix):
            raise Unknown("a limit is differentiated, or is an array")
        return arb(value)

    def compute() -> Value:
        if whole_steps:
            runs = [_extrapolated([scalar(way * fmpq(start * 2**k)) for k in range(7)]) for start in (6, 7)]
            odd = abs(scalar(way * fmpq(385)) - scalar(way * fmpq(384)))
            if not runs[0].overlaps(runs[1]) or not odd < 1e-3 * (1 + abs(runs[0])):
                raise Unknown("a limit does not settle")
            return runs[0]
        with precision(2000), point.having(memo={}):
            values = [scalar(near(*step)) for step in ((80, 1), (121, 2), (160, 5), (201, 7), (202, 1))]
        gaps = [abs(value - values[-1]) for value in values[:-1]]
        if not max(gaps[1:], key=arb.upper) < 1e-12 * (1 + abs(values[-1])) or not gaps[0] < 1e-6 * (
            1 + abs(values[-1])
        ):
            raise Unknown("a limit does not settle")
        return with_margin(values[-1], sum(gaps[1:]))

    return estimated(point, compute)


def supremum(point: Point, f: Function, lower: Real | None, upper: Real | None) -> tuple[Real | None, Real]:
    """Where a function with one peak is highest, or None if that is at an end, and how high it is there."""

    def height(x: Real) -> arb:
        return arb(plain(traced(point, f, x)[0]))

    def compute() -> tuple[Real | None, Real]:
        if isinstance(lower, Dual) or isinstance(upper, Dual):
            raise Unknown("the range of a supremum is differentiated")
        places = [
            _within(lower, upper, 1 / (1 + arb(k * abs(k) / 70 + k / 9 + 0.0137).exp())).mid()
            for k in range(35, -36, -1)
        ]
        heights = list(map(height, places))
        steps = [1 if b > a else -1 for a, b in zip(heights, heights[1:], strict=False) if b > a or b < a]
        if not steps or sum(a != b for a, b in zip(steps, steps[1:], strict=False)) > 1:
            raise Unknown("a function is level, or has several peaks")
        if steps[0] < 0 or steps[-1] > 0:
            sides = [(lower, 1 if lower is not None else -1)] * (steps[0] < 0)
            sides += [(upper, -1 if upper is not None else 1)] * (steps[-1] > 0)
            limits = [limit(point, f, end, way, False) for end, way in sides]
            if heights[0] > limits[0] and steps[0] < 0 or heights[-1] > limits[-1] and steps[-1] > 0:
                raise Unknown("a peak lies too near an end")
            return None, limits[0].max(limits[-1])
        top = max(range(len(places)), key=lambda k: heights[k].mid())
        a, b = places[top - 1], places[top + 1]
        for _ in range(70):
            left, right = (a + (b - a) * 0.45).mid(), (a + (b - a) * 0.55).mid()
            rise = height(right) - height(left)
            if rise.contains(0):
                break
            a, b = (left, b) if rise > 0 else (a, right)
        if isinstance(traced(point, f, a)[0], Dual):
            raise Unknown("a supremum is differentiated")
        return with_margin(a, b - a), with_margin(
            height(left), abs(height(a) - height(b)) + abs(height(left) - height(a))
        )

    return estimated(point, compute)
