"""Ties that depend on constants, and many arms at once."""

import numpy as np
import pytest
import sympy as sp
from scipy import stats

import symbolic as sy

mu, nu, a, b = sp.symbols("mu nu a b", real=True)
PRIOR = {mu: sy.Normal(1, sd=1), nu: sy.Normal(0, sd=1)}
ABOVE = stats.norm.cdf(1)


@pytest.mark.parametrize(
    ("means", "point", "expected"),
    [
        ([mu + a, mu], {a: 0}, [0.5, 0.5]),
        ([mu + a, mu], {a: -1}, [0, 1]),
        ([a * mu, mu], {a: 1}, [0.5, 0.5]),
        ([a * mu, mu], {a: 2}, [ABOVE, 1 - ABOVE]),
        ([a * mu, 0], {a: 0}, [0.5, 0.5]),
        ([a * mu, b * nu], {a: 0, b: 0}, [0.5, 0.5]),
        ([a * mu, b * nu], {a: 1, b: 0}, [ABOVE, 1 - ABOVE]),
        ([mu + a, mu + b, mu], {a: 0, b: 0}, [1 / 3] * 3),
        ([mu + a, mu + b, mu], {a: 1, b: 1}, [0.5, 0.5, 0]),
    ],
    ids=str,
)
def test_arms_that_tie_at_some_values_of_the_constants(means, point, expected):
    prior = {x: law for x, law in PRIOR.items() if sp.Tuple(*means).has(x)}
    found = (
        sy.Bandit([sy.Normal(mean, sd=1) for mean in means], prior, timeout=100)
        .posterior([])
        .probability_best()
    )
    assert [float(sy.evaluate(share, point)) for share in found.values()] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("arm", "prior", "oracle"),
    [
        (sy.Bernoulli, lambda k: sy.Beta(k + 0.5, k % 3 + 0.5), lambda k: stats.beta(k + 0.5, k % 3 + 0.5)),
        (
            lambda p: sy.Normal(p, sd=1),
            lambda k: sy.Normal(k / 8, sd=4.0**-k),
            lambda k: stats.norm(k / 8, 4.0**-k),
        ),
        (
            lambda p: sy.Exponential(rate=p),
            lambda k: sy.Gamma(k + 1, rate=k + 2),
            lambda k: stats.invgamma(k + 1, scale=k + 2),
        ),
    ],
    ids=["poles", "narrow", "heavy tails"],
)
def test_many_arms_share_one_grid(arm, prior, oracle):
    ps = sp.symbols("p:12", real=True)
    bandit = sy.Bandit(list(map(arm, ps)), {p: prior(k) for k, p in enumerate(ps)})
    found, laws = bandit.posterior([]).probability_best(), list(map(oracle, range(12)))
    assert float(sum(found.values())) == pytest.approx(1, abs=1e-8)
    levels, weights = np.polynomial.legendre.leggauss(2000)
    for k in (3, 11):
        beaten = np.prod(
            [law.cdf(laws[k].ppf((levels + 1) / 2)) for law in laws if law is not laws[k]], axis=0
        )
        assert float(found[k]) == pytest.approx(weights @ beaten / 2, abs=1e-6)
