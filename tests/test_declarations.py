"""Whatever a SymPy object declares is honoured or refused."""

import math

import pytest
import sympy as sp
from scipy import stats
from sympy import Contains, FiniteSet, Interval, Q, S, oo
from sympy.stats import Normal as RandomNormal

import symbolic as sy

x, y, a = sp.symbols("x y a", real=True)
k, n = sp.symbols("k n", integer=True)
F, poisson = stats.norm.cdf, stats.poisson(3)


@pytest.mark.parametrize(
    ("event", "expected"),
    [
        (Contains(x, Interval(0, 1)), F(1) - F(0)),
        (Interval.open(0.5, oo), 1 - F(0.5)),
        (~Contains(x, Interval(0, 1)), 1 - F(1) + F(0)),
        (Contains(x**2, Interval(0, 1) | Interval(4, 9)), 2 * (F(1) - F(0) + F(3) - F(2))),
        (Contains(x, FiniteSet(0, 1)), 0),
        (Contains(x, sp.ConditionSet(y, y**2 > 1, Interval(0, 2)), evaluate=False), F(2) - F(1)),
        (sp.Xor(x > 0, x > 1), F(1) - F(0)),
        (sp.Equivalent(x > 0, x > 1), 1 - F(1) + F(0)),
        (sp.Implies(x > 0, x > 1), 1 - F(1) + F(0)),
        (sp.ITE(x > 0, x > 1, x < -2), 1 - F(1) + F(-2)),
        (Q.positive(x - 1), 1 - F(1)),
        (Q.le(x, 1), F(1)),
    ],
    ids=str,
)
def test_events_under_a_density(event, expected):
    assert float(sy.evaluate(sy.Normal(0, sd=1).probability(event, x))) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("event", "members"),
    [
        (Contains(x, FiniteSet(0, 1, 2.5)), [0, 1]),
        (Interval.Lopen(1, 3), [2, 3]),
        (Contains(x, sp.Range(2, 5)), [2, 3, 4]),
        (Contains(x, sp.Range(7, 0, -3)), [7, 4, 1]),
        (Contains(x, S.Naturals), range(1, 60)),
        (Contains(x, S.Naturals0 - FiniteSet(2)), [0, 1, *range(3, 60)]),
        (Contains(x, sp.Range(1, oo, 2)), range(1, 60, 2)),
        (Q.even(x), range(0, 60, 2)),
        (sp.Eq(sp.Mod(x, 3), 1), range(1, 60, 3)),
    ],
    ids=str,
)
def test_events_on_the_integers(event, members):
    value = sy.evaluate(sy.Poisson(3).probability(event, x))
    assert float(value) == pytest.approx(poisson.pmf(list(members)).sum())


def test_sets_wherever_a_condition_may_stand():
    inside = Contains(x, Interval(0, 0.5))
    assert sy.integrate(sp.Piecewise((x, inside), (0, True)), sy.Lebesgue(), x).value == S(1) / 8
    assert sy.integrate(x**a, sy.Lebesgue(0, 1), x, given=Contains(a, Interval(0, 2))).finite_when == True  # noqa: E712
    assert sy.evaluate(inside, {x: 0.7}) is sp.false
    assert sy.Model(sy.Bernoulli(x), {x: sy.Beta(1, 1)}).posterior([1]).probability(inside) == S(1) / 4
    assert sy.Dirichlet([1, 1, 1]).probability(Interval(0, 0.5) * Interval(0, 0.5), [x, y]) == S(1) / 2


def test_a_reversed_sum_or_product_and_the_range_of_an_idx():
    i = sp.Idx("i", (2, 4))
    assert sy.evaluate(sp.Sum(k, (k, 5, 1))) == -(2 + 3 + 4)
    assert sy.evaluate(sp.Product(k, (k, 5, 1))) == S(1) / 24
    assert sy.evaluate(sp.Sum(k, (k, 5, 4))) == 0
    assert sy.evaluate(sp.Sum(i**2, i)) == 4 + 9 + 16
    assert math.isclose(sy.evaluate(sy.Poisson(-sp.Sum(k, (k, 5, 1))).mean), 9)


def family(x=x, theta=a):
    return sy.ExponentialFamily(sy.Counting(1, oo), theta, x, x, theta)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: sy.Normal(sp.Symbol("A", commutative=False), sd=1), "noncommutative"),
        (lambda: sy.integrate(sp.exp(sp.Symbol("z", complex=True) * x), sy.Lebesgue(0, 1), x), "complex"),
        (lambda: sy.evaluate(sp.Symbol("z", imaginary=True) ** 2, {}), "complex"),
        (lambda: sy.Normal(sp.Function("f", commutative=False)(x), sd=1), "noncommutative"),
        (lambda: sy.Normal(RandomNormal("m", 0, 1), sd=1), "RandomSymbol"),
        (lambda: sy.Poisson(1 + x + sp.O(x**2)), "Order"),
        (lambda: sy.Poisson(sp.Idx("i", (1, 3))), "Idx with a range"),
        (lambda: family(x=sp.Symbol("m", prime=True)), "prime"),
        (lambda: family(theta=sp.Symbol("t", rational=True)), "rational"),
        (
            lambda: sy.Model(sy.Poisson(t := sp.Symbol("t", integer=False)), {t: sy.Gamma(1, rate=1)}),
            "not integer",
        ),
        (lambda: sy.Poisson(3).expectation((-1) ** (m := sp.Symbol("m", even=True)), m), "even"),
        (lambda: sy.Normal(0, sd=1).probability((s := sp.Symbol("s", positive=True)) > 0, s), "rule out"),
        (lambda: sy.Mixture([1, 1], [sy.Dirac(0.5), sy.Poisson(1)]).expectation(sp.floor(k), k), "integer"),
        (lambda: sy.Normal(0, sd=1).expectation(x, 2 * x), "symbol of its own"),
        (lambda: sy.evaluate((m := sp.Symbol("m", odd=True)) / 2, {m: 4}), "odd"),
        (lambda: sy.Normal(s := sp.Symbol("s", positive=True), sd=1).subs({s: -1}), "positive"),
        (lambda: sy.evaluate(sp.Sum(k, (k, 5, n)), {n: 1}), "runs backwards"),
        (lambda: sy.evaluate(sp.Product(k, (k, 5, n)), {n: 1}), "runs backwards"),
        (lambda: sy.Poisson(3).probability(x == 1, x), "write Eq"),
        (lambda: sy.Poisson(3).probability(Q.prime(x), x), "not understood"),
        (lambda: sy.Poisson(3).probability((x > 1) & sp.Symbol("P"), x), "not understood"),
        (lambda: sy.Normal(0, sd=1).probability(Contains(x, S.Rationals), x), "not understood"),
        (lambda: sy.evaluate(sy.Normal(0, sd=1).probability(Contains(x, S.Integers), x)), "jumps"),
    ],
)
def test_the_rest_is_refused(call, cause):
    with pytest.raises(sy.SymbolicError, match=cause):
        call()


def test_a_missing_value_is_named_in_any_container():
    import numpy as np
    import pandas as pd

    model = sy.Model(sy.Bernoulli(x), {x: sy.Beta(1, 1)})
    gappy = [pd.Series([1, None], dtype=kind) for kind in ("boolean", "object")]
    for data in [
        *gappy,
        gappy[0].to_frame(),
        [1, pd.NA],
        [(1,), (pd.NA,)],
        list(np.ma.masked_equal([1, 0], 0)),
    ]:
        with pytest.raises(sy.SymbolicError, match="observation 2.* is missing"):
            model.posterior(data)
