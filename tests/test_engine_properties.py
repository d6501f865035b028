"""Random products of the factors that densities are made of, against mpmath."""

import random

import oracle
import pytest
import sympy as sp
from sympy import Abs, atan, binomial, cosh, exp, factorial, gamma, log, oo, sqrt

import symbolic as sy

x, a, b = sp.symbols("x a b", real=True)
k = sp.Symbol("k", integer=True)
n = sp.Symbol("n", integer=True, nonnegative=True)
c = sp.Symbol("c", positive=True)
VALUES = [
    sp.Rational(v) for v in ["-3", "-2", "-3/2", "-1", "-1/2", "0", "0", "1/3", "1/2", "1", "1", "2", "5/2"]
]

# The factors on each range, given as its ends and the kinks between them.
FACTORS = {
    (0, 1): lambda p: [
        x**p, (1 - x) ** p, (1 + x) ** p, (1 - x**2) ** p, exp(p * x), (-log(x)) ** p, log(x), x - p,
        exp(p * x**2), (2 - x) ** p, exp(p / x), (1 - sqrt(x)) ** p, log(1 - x), exp(p * x / (1 - x)),
    ],
    (0, oo): lambda p: [
        x**p, x**p, exp(p * x), exp(p * x), (1 + x) ** p, (c + x) ** p, exp(p / x), exp(p * x**2),
        (1 + x**2) ** p, log(x), x - p, (exp(x) - 1) ** p, 1 / (exp(x) + 1), exp(p * sqrt(x)),
        exp(p * log(x) ** 2), log(1 + x) ** p, exp(p * x**c), exp(-x),
    ],
    (1, oo): lambda p: [
        x**p, (x - 1) ** p, exp(p * x), log(x) ** p, (x + 1) ** p, exp(p * x**2), x - p, exp(p / x),
        (x**2 - 1) ** p,
    ],
    (-oo, 0, oo): lambda p: [
        exp(p * x), exp(p * x**2), exp(p * Abs(x)), (1 + x**2) ** p, (1 + exp(x)) ** p, cosh(x) ** p, x,
        x - p, Abs(x) ** p, exp(p * atan(x)), exp(-(x**2)), (x**2 + x + 1) ** p, exp(p * x**4),
    ],
    (-2, 0, 1): lambda p: [
        (x + 2) ** p, (1 - x) ** p, Abs(x) ** p, exp(p * x), x, x**2, (3 - x) ** p, exp(p * x**2),
    ],
    (-oo, -1): lambda p: [
        (-x) ** p, (-1 - x) ** p, exp(p * x), x, (1 - exp(x + 1)) ** p, exp(p * x**2),
    ],
}  # fmt: skip
TERMS = {
    (0, oo): lambda p: [
        exp(p * k), p**k, (p / 3) ** k, 1 / factorial(k), k, k - p, (k + 1) ** p, (k + c) ** p,
        gamma(k + c) / factorial(k), binomial(2 * k, k) / 4**k, 1 / (k + 2), (-1) ** k,
        1 / factorial(2 * k), 1 / gamma(k + c), k**2, 1 / (k + c),
    ],
    (2, oo): lambda p: [
        exp(p * k), p**k, 1 / factorial(k), k**p, k, (k - 1) ** p, log(k) ** p,
        gamma(k + c) / factorial(k), 1 / factorial(k - 2), exp(p * Abs(k - 4)),
    ],
    (0, n): lambda p: [
        binomial(n, k), binomial(n, k), p**k, exp(p * k), k, k - p, (n - k) ** 2, gamma(k + c),
        gamma(n - k + c), 1 / factorial(k), 1 / (k + 1), c ** (n - k), 1 / factorial(n - k),
        binomial(k, 2),
    ],
    (1, n + 1): lambda p: [
        binomial(n + 1, k), p**k, k, 1 / k, binomial(n, k - 1), binomial(n + 3, k), exp(p * k),
    ],
}  # fmt: skip


def random_product(table, seed):
    generator = random.Random(seed)
    ends = generator.choice(list(table))
    picks = [
        generator.choice(table[ends](p)) for p in (a, b, generator.choice([a, a + b, *VALUES[:5], 1 - b]))
    ]
    points = [
        {s: generator.choice(VALUES) for s in (a, b)}
        | {c: generator.choice(VALUES[7:]), n: generator.randrange(6)}
        for _ in range(5)
    ]
    return sp.Mul(*picks[: generator.choice([2, 2, 3])]), ends, points


# The seeds whose value may stay unevaluated. Every region must be decided.
OPEN_INTEGRALS = {1, 2, 3, 8, 10, 13, 14, 16, 19, 21}
OPEN_SUMS = {4, 5, 7, 8, 13, 16, 18, 19, 26, 27, 30, 34, 35, 38, 39}


def compare(result, points, expected_at, may_stay_open):
    region = result.finite_when
    assert may_stay_open or region is sp.false or not result.value.has(sp.Integral, sp.Sum)
    for point in points:
        expected = expected_at(point)
        assert bool(sy.evaluate(region, point)) == (expected is not None), (result, region, point)
        if expected is not None and not oracle.mp.isnan(expected):
            assert oracle.agrees(sy.evaluate(result.value, point), expected), (
                result,
                result.value,
                point,
                expected,
            )


@pytest.mark.parametrize("seed", range(24))
def test_random_integral(seed):
    f, cuts, points = random_product(FACTORS, seed)
    result = sy.integrate(f, sy.Lebesgue(cuts[0], cuts[-1]), x, timeout=100)
    compare(result, points[:3], lambda point: oracle.integral(f.subs(point), x, cuts), seed in OPEN_INTEGRALS)


@pytest.mark.parametrize("seed", range(40))
def test_random_sum(seed):
    f, (lower, upper), points = random_product(TERMS, seed)
    result = sy.integrate(f, sy.Counting(lower, upper), k, timeout=100)
    compare(
        result,
        points,
        lambda point: oracle.series(f.subs(point), k, lower, sp.S(upper).subs(point)),
        seed in OPEN_SUMS,
    )
