"""What integrals, series, limits and suprema by floating point share. Each is a ball with a wide margin.

None of this is proof, so whatever looks irregular is `Unknown`.
"""

from collections.abc import Callable
from typing import Any, TypeVar

from flint import arb

from symbolic.deadline import checkpoint
from symbolic.errors import Undecided, Undefined
from symbolic.numerics.evaluator import matrices
from symbolic.numerics.evaluator.numbers import (
    Dual,
    Real,
    Unknown,
    Value,
    finite,
    parts,
)
from symbolic.numerics.evaluator.point import Point

MARGIN = 1e-8

Function = Callable[[Real], Value]
R = TypeVar("R")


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


def linearly(operation: Callable[[Function], Real], f: Function, samples: list[Value]) -> Value:
    """A linear operation on each entry of a matrix, and on each part of a dual number."""
    first = samples[0]
    if isinstance(first, matrices.Matrix):

        def at(k: int) -> Real:
            return linearly(
                operation, lambda x: matrices.entries(f(x))[k], [matrices.entries(s)[k] for s in samples]
            )

        return matrices.shaped_like(first, map(at, range(len(matrices.entries(first)))))
    if orders := [sample.order for sample in samples if isinstance(sample, Dual)]:
        order = max(orders)

        def part(k: int) -> Real:
            return linearly(operation, lambda x: parts(f(x), order)[k], [parts(s, order)[k] for s in samples])

        return Dual(order, part(0), part(1))
    return operation(f)


def within(lower: Real | None, upper: Real | None, share: arb) -> arb:
    """The place at this share of a range, which may be infinite."""
    if lower is None:
        return 1 / (1 - share) - 1 / share if upper is None else upper + 1 - 1 / share
    return lower + share / (1 - share) if upper is None else lower + (upper - lower) * share


def traced(point: Point, f: Function, x: Real) -> tuple[Value, Any]:
    """The value, and the signs of the comparisons that led to it."""
    point.spend()
    outer, point.branches = point.branches, []
    try:
        return f(x), point.branches
    finally:
        point.branches = outer
