"""Series, limits and suprema, from values that settle."""

from collections.abc import Sequence
from functools import partial

from flint import arb, fmpq

from symbolic.algebra.precision import precision
from symbolic.numerics.evaluator import matrices
from symbolic.numerics.evaluator.estimates import Function, estimated, linearly, traced, with_margin, within
from symbolic.numerics.evaluator.numbers import (
    ONE,
    ZERO,
    Dual,
    Real,
    Unknown,
    Value,
    plain,
    whole,
)
from symbolic.numerics.evaluator.point import Point

MOST_TERMS = 1024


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
        return linearly(partial(_series, point, first, least), f, samples)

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
            within(lower, upper, 1 / (1 + arb(k * abs(k) / 70 + k / 9 + 0.0137).exp())).mid()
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
