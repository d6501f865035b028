"""Gauss-Hermite rules, for a polynomial times a Gaussian bell in a few dimensions."""

import math
from collections.abc import Callable
from functools import lru_cache
from itertools import product

from flint import arb, fmpq, fmpz_poly

from symbolic.algebra.precision import precision
from symbolic.numerics.evaluator import matrices
from symbolic.numerics.evaluator.estimates import Function, estimated
from symbolic.numerics.evaluator.numbers import ZERO, Dual, Real, Unknown, Value, log, parts, plain
from symbolic.numerics.evaluator.point import Point
from symbolic.numerics.evaluator.roots import real_roots

MOST_DIMENSIONS = 4


@lru_cache(maxsize=16)
def _rule(order: int) -> list[tuple[arb, arb]]:
    """Nodes and weights for the integral of f(z) dz, where f is a polynomial times exp(-z^2/2)."""
    before, polynomial = fmpz_poly([1]), fmpz_poly([0, 1])
    for n in range(1, order):
        before, polynomial = polynomial, fmpz_poly([0, 1]) * polynomial - n * before
    with precision(160):
        scale = math.factorial(order) * (2 * arb.pi()).sqrt()
        nodes = real_roots(polynomial)
        return [(z, scale * (z * z / 2).exp() / (order * before(z)) ** 2) for z in nodes]


def _fitted(bell: Callable[[list[Real]], Real], d: int) -> tuple[Value, Value]:
    """The centre of the bell, and a square root of its covariance, from a quadratic through its logs."""

    def level(*steps: tuple[int, int]) -> Real:
        return log(plain(bell([sum((fmpq(by) for k, by in steps if k == j), ZERO) for j in range(d)])))

    base, up, down = level(), [level((k, 1)) for k in range(d)], [level((k, -1)) for k in range(d)]
    bends = {(r, c): up[r] + up[c] - base - level((r, 1), (c, 1)) for r in range(d) for c in range(r + 1)}
    covariance = matrices.inverse(matrices.filled(d, d, lambda r, c: bends[max(r, c), min(r, c)]))
    slope = matrices.filled(d, 1, lambda r, _: (up[r] - down[r]) / 2)
    rows = matrices.rows_of(covariance)
    factor: list[list[Real]] = [[ZERO] * d for _ in range(d)]
    for r in range(d):
        for c in range(r + 1):
            rest = rows[r][c] - sum(factor[r][k] * factor[c][k] for k in range(c))
            if r == c and not rest > 0:
                raise Unknown("an integrand is no Gaussian bell")
            factor[r][c] = arb(rest).sqrt() if r == c else rest / factor[c][c]
    return matrices.product([covariance, slope]), matrices.matrix(factor)


def gaussian_integral(point: Point, f: Function, bell: Function, height: int, width: int) -> Value:
    """The integral over all arrays of this size. Two rules agree only if f is a polynomial times the bell."""
    d = height * width
    if d > MOST_DIMENSIONS:
        raise Unknown("an integral has too many dimensions")

    def shaped(numbers: list[Real]) -> Value:
        return matrices.filled(height, width, lambda r, c: numbers[r * width + c])

    def compute() -> Value:
        with point.having(branches=None):
            centre, factor = _fitted(lambda numbers: bell(shaped(numbers)), d)
            volume, previous = matrices.determinant(factor), None
            for order in (2, 3, 4, 5) if d > 1 else (2, 3, 6, 7):
                point.spend(order**d * d * d)
                total = ZERO
                for nodes in product(_rule(order), repeat=d):
                    step = matrices.product([factor, matrices.matrix([[z] for z, _ in nodes])])
                    value = f(shaped(matrices.entries(matrices.add(centre, step))))
                    total = matrices.add(
                        total, matrices.scaled(math.prod(w for _, w in nodes) * volume, value)
                    )
                if previous is not None and all(
                    map(_agree, matrices.entries(total), matrices.entries(previous))
                ):
                    return total
                previous = total
        raise Unknown("an integrand is no polynomial times a Gaussian bell")

    return estimated(point, compute)


def _agree(x: Real, y: Real) -> bool:
    if orders := [z.order for z in (x, y) if isinstance(z, Dual)]:
        return all(map(_agree, parts(x, max(orders)), parts(y, max(orders))))
    return arb(x - y).contains(0) and arb(x - y).rad() < 1e-18 * (1 + abs(arb(x)))
