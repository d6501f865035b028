"""What any law answers, against SciPy and against values worked out by hand."""

import math

import numpy as np
import pytest
import sympy as sp
from scipy import integrate, optimize, stats
from sympy import Rational, oo

import symbolic as sy

x, a, b, m = sp.symbols("x a b m", real=True)
s = sp.Symbol("s", positive=True)
NARROW = sy.Truncated(sy.Normal(1000, sd=0.01), lower=0)
SPIKE_AND_SLAB = sy.Mixture([1, 3], [sy.Dirac(0), sy.Exponential(rate=2)])
PAIRS = [
    (sy.Gamma(3, rate=2), stats.gamma(3, scale=0.5)),
    (sy.LogNormal(1, sd=0.5), stats.lognorm(0.5, scale=math.e)),
    (sy.Truncated(sy.Normal(1, sd=2), 0, oo), stats.truncnorm(-0.5, 50, 1, 2)),
    (sy.LogisticBeta(1, 1), stats.logistic()),
    (sy.Truncated(sy.Beta(2, 0.5), 0, 1), stats.beta(2, 0.5)),
    (NARROW, stats.norm(1000, 0.01)),
    (sy.Binomial(10, 0.3), stats.binom(10, 0.3)),
    (sy.Poisson(3.5), stats.poisson(3.5)),
    (sy.Truncated(sy.Geometric(0.2), 3), stats.geom(0.2, loc=2)),
]


def number(expr, point=None):
    return float(sy.evaluate(expr, point))


@pytest.mark.parametrize(("law", "oracle"), PAIRS, ids=[str(law) for law, _ in PAIRS])
def test_a_law_and_its_export_agree_with_scipy(law, oracle):
    levels = [1e-9, 0.2, 0.5, 0.9]
    points, frozen = oracle.ppf(levels[:3]) + law.discrete / 2, law.to_scipy()
    assert [number(law.cdf(x), {x: at}) for at in points] == pytest.approx(oracle.cdf(points))
    assert frozen.cdf(points) == pytest.approx(oracle.cdf(points), rel=1e-6, abs=0)
    assert [law.quantile(q) for q in levels] == pytest.approx(oracle.ppf(levels))
    assert number(law.median) == pytest.approx(oracle.median())
    assert number(law.entropy) == pytest.approx(oracle.entropy())
    assert (frozen.expect(), frozen.std()) == pytest.approx((oracle.mean(), oracle.std()))
    share = np.mean(law.sample(4000, seed=1) <= points[1])
    assert share == pytest.approx(oracle.cdf(points[1]), abs=0.03)


@pytest.mark.parametrize(
    ("law", "q", "expected"),
    [
        (sy.Categorical([0.7, 0.1, 0.2]), 0.8, 1),
        (sy.Categorical([0.7, 0.1, 0.2]), 0.8000000001, 2),
        (sy.Bernoulli(0.9), 0.1, 0),
        (sy.Binomial(3, 0.1), 0.972, 1),
        (sy.Binomial(3, 0.1), Rational(972, 1000) + Rational(1, 10**20), 2),
        (sy.Geometric(0.3), 0.51, 1),
        (sy.BetaBinomial(9, 1, 1), 0.7, 6),
        (sy.Truncated(sy.Geometric(0.1), 2), 0.19, 3),
        (sy.Mixture([1, 1], [sy.Dirac(0.5), sy.Poisson(2)]), 0.3, 0.5),
        (SPIKE_AND_SLAB, 0.25, 0),
        (SPIKE_AND_SLAB, 0.625, math.log(2) / 2),
        (sy.Mixture([7, 1, 2], [sy.Uniform(0, 1), sy.Uniform(2, 3), sy.Uniform(4, 5)]), 0.8, 3),
        (sy.Mixture([1, 1], [sy.Normal(-99, sd=1), sy.Normal(101, sd=1)]), 0.5, 1),
        (sy.Exponential(rate=1), 1 - Rational(1, 10**30), 30 * math.log(10)),
    ],
    ids=str,
)
def test_quantiles_on_steps_in_gaps_and_far_out(law, q, expected):
    assert law.quantile(q) == pytest.approx(expected, abs=1e-12)


def test_an_export_keeps_its_atoms():
    frozen = SPIKE_AND_SLAB.to_scipy()
    assert frozen.cdf([-0.1, 0]) == pytest.approx([0, 0.25])
    assert frozen.expect(np.cos) == pytest.approx(0.25 + 0.75 * 4 / 5)
    assert frozen.expect(lb=1, conditional=True) == pytest.approx(1.5)
    assert np.mean(frozen.rvs(4000, random_state=1) == 0) == pytest.approx(0.25, abs=0.03)
    assert sy.Mixture([1, 3], [sy.Dirac(0.5), sy.Dirac(2)]).to_scipy().pmf(0.5) == 0.25
    far = sy.Mixture([1, 1, 2], [sy.Dirac(0.5), sy.Dirac(10**6), sy.Poisson(2)]).to_scipy()
    assert (far.expect(), far.cdf(0.5)) == pytest.approx((0.125 + 250_000 + 1, 0.25 + math.exp(-2) / 2))


@pytest.mark.parametrize(
    ("law", "point", "expected"),
    [
        (sy.Gamma(a, rate=b), {a: 3, b: 4}, 0.5),
        (sy.Gamma(a, rate=b), {a: 0.5, b: 4}, 0),
        (sy.Beta(a, b), {a: 3, b: 5}, 1 / 3),
        (sy.Beta(a, b), {a: 3, b: 0.5}, 1),
        (sy.LogNormal(m, sd=s), {m: 1, s: 2}, math.exp(-3)),
        (sy.Weibull(a, scale=b), {a: 2, b: 3}, 3 / math.sqrt(2)),
        (sy.Poisson(s), {s: 3.5}, 3),
        (sy.Poisson(s), {s: 3}, 2),
        (sy.Poisson(s), {s: 0.7}, 0),
        (sy.Binomial(10, a), {a: 0.35}, 3),
        (sy.Binomial(10, a), {a: 0.99}, 10),
        (sy.Categorical([0.2, 0.3, 0.1, 0.4]), {}, 3),
        (sy.Mixture([9, 1], [sy.Normal(0, sd=1), sy.Normal(50, sd=0.01)]), {}, 50),
        (sy.Mixture([1, 1], [sy.Normal(1, sd=2), sy.Normal(2, sd=2)]), {}, 1.5),
    ],
    ids=str,
)
def test_modes(law, point, expected):
    assert number(law.mode, point) == pytest.approx(expected, rel=1e-9)


def test_the_shortest_interval():
    oracle = stats.gamma(3, scale=0.5)
    below = optimize.minimize_scalar(
        lambda q: oracle.ppf(q + 0.9) - oracle.ppf(q), bounds=(0, 0.1), options={"xatol": 1e-10}
    ).x
    assert sy.Gamma(3, rate=2).highest_density_interval(0.9) == pytest.approx(
        oracle.ppf([below, below + 0.9])
    )
    assert sy.Exponential(rate=1).highest_density_interval(0.9) == pytest.approx((0, math.log(10)))
    assert sy.Beta(2, 1).highest_density_interval(0.75) == pytest.approx((0.5, 1))
    assert sy.Categorical([0.1, 0.05, 0.4, 0.3, 0.15]).highest_density_interval(0.7) == (2, 3)
    assert sy.Geometric(0.5).highest_density_interval(0.9) == (0, 3)
    two = sy.Mixture([1, 1], [sy.Normal(0, sd=1), sy.Normal(50, sd=0.1)])
    assert two.highest_density_interval(0.1) == pytest.approx(stats.norm(50, 0.1).ppf([0.4, 0.6]))


def test_divergences():
    assert sp.expand(sy.Normal(m, sd=s).kl_divergence(sy.Normal(0, sd=1))) == (m**2 + s**2 - 1) / 2 - sp.log(
        s
    )
    p, q = stats.gamma(3, scale=0.5), stats.lognorm(1)
    expected = integrate.quad(lambda t: p.pdf(t) * (p.logpdf(t) - q.logpdf(t)), 0, 60)[0]
    assert number(sy.Gamma(3, rate=2).kl_divergence(sy.LogNormal(0, sd=1))) == pytest.approx(expected)
    uniform, coins = (
        sy.Uniform(0, a).kl_divergence(sy.Uniform(0, b)),
        sy.Bernoulli(a).kl_divergence(sy.Bernoulli(b)),
    )
    assert (uniform.subs({a: 1, b: 2}), uniform.subs({a: 2, b: 1})) == (sp.log(2), oo)
    assert number(coins, {a: 0, b: 0.5}) == pytest.approx(math.log(2))
    assert (sy.Poisson(0).kl_divergence(sy.Poisson(1)), sy.Poisson(0).entropy) == (1, 0)
    for first, second in [
        (sy.Cauchy(0, scale=1), sy.Normal(0, sd=1)),
        (sy.Normal(0, sd=1), sy.Gamma(2, rate=1)),
        (sy.Poisson(1), sy.Binomial(3, 0.5)),
        (sy.Poisson(1), sy.Normal(0, sd=1)),
        (sy.Bernoulli(0.5), sy.Bernoulli(1)),
    ]:
        assert first.kl_divergence(second) == oo


@pytest.mark.parametrize(
    ("law", "f", "expected"),
    [
        (sy.Normal(m, sd=s), 3 - 2 * x, sy.Normal(3 - 2 * m, sd=2 * s)),
        (sy.Normal(m, sd=s), sp.exp(x), sy.LogNormal(m, sd=s)),
        (sy.Gamma(a, rate=b), 1 / x, sy.InverseGamma(a, scale=b)),
        (sy.Beta(a, b), x / (1 - x), sy.BetaPrime(a, b)),
        (sy.Uniform(0, 1), -sp.log(x) / s, sy.Exponential(rate=s)),
        (sy.Cauchy(0, scale=1), 1 / x, sy.Cauchy(0, scale=1)),
        (sy.Normal(0, sd=1), sp.Max(x, 0), sy.Mixture([1, 1], [sy.Dirac(0), sy.Nakagami(0.5, spread=1)])),
        (sy.Binomial(2, 0.5), (x - 1) ** 2, sy.Mixture([1, 1], [sy.Dirac(0), sy.Dirac(1)])),
    ],
    ids=str,
)
def test_the_law_of_a_function(law, f, expected):
    assert sy.transformed(law, f, x) == expected


def test_the_law_of_a_function_that_has_no_name():
    square = sy.transformed(sy.Uniform(-1, 2), x**2, x)
    assert [number(square.cdf(at)) for at in (0.25, 2.25)] == pytest.approx([1 / 3, 5 / 6])
    assert sy.transformed(sy.Poisson(2), 5 - x, x).mean == 3


def test_draws_from_joint_laws():
    draws = sy.Mixture([1, 1], [sy.Dirichlet([9, 1, 1]), sy.Dirichlet([1, 1, 9])]).sample(2000, seed=1)
    assert draws.mean(axis=0) == pytest.approx([5 / 11, 1 / 11, 5 / 11], abs=0.03)
    assert sy.MultivariateNormal([0, 0], covariance=[[1, 0], [0, 1]]).sample(1).shape == (1, 2)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: SPIKE_AND_SLAB.mode, "both atoms and a density"),
        (lambda: SPIKE_AND_SLAB.entropy, "both atoms and a density"),
        (lambda: sy.Gamma(a, rate=1).median, "no closed form"),
        (lambda: sy.Gamma(a, rate=1).sample(), "numbers in place of a"),
        (lambda: NARROW.sample(-1), "whole number"),
        (lambda: NARROW.highest_density_interval(95), "between 0 and 1"),
        (lambda: NARROW.kl_divergence(stats.norm()), "between two laws"),
        (lambda: sy.transformed(sy.Normal(0, sd=1), sp.log(x), x), "not real"),
        (lambda: sy.transformed(sy.Normal(0, sd=1), a * x, x), "constant if a is 0"),
    ],
)
def test_refusals(call, cause):
    with pytest.raises(sy.SymbolicError, match=cause):
        call()
