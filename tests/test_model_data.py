"""Data and priors as people have them, for a model with one likelihood."""

import numpy as np
import pytest
import sympy as sp
from scipy import stats

import symbolic as sy

x, mu, tau, theta, N = sp.symbols("x mu tau theta N", real=True)
n, i = sp.symbols("n i", integer=True, positive=True)
RATE = {theta: sy.Gamma(2, rate=1)}


def test_a_covariate_is_not_one_constant():
    w, y = sp.IndexedBase("w", positive=True), sp.IndexedBase("y")
    law = sy.Model(sy.Poisson(w[i] * theta), RATE).posterior(y, n=n)[theta]
    assert law.subs({w: [1, 3], y: [2, 5]}) == sy.Gamma(9, rate=5)


def test_an_atom_that_moves_beside_a_density_is_refused():
    with pytest.raises(sy.SymbolicError, match="atom that moves"):
        sy.Model(sy.Mixture([1, 1], [sy.Dirac(theta), sy.Uniform(0, 1)]), {theta: sy.Beta(1, 1)})


def test_a_measure_that_mentions_a_parameter_leaves_its_prior_alone():
    prior = {tau: sy.Gamma(2, rate=3), mu: sy.Lebesgue(weight=sp.exp(-tau * mu**2 / 2))}
    assert sy.Model(sy.Normal(mu, precision=tau), prior).posterior([])[tau] == sy.Gamma(2, rate=3)
    text = "tau ~ Gamma(2, rate=3)\nmu ~ lebesgue(-oo, oo, exp(-tau*mu^2/2))"
    assert sy.Model.parse(text).conditional("tau", without="mu") == sy.Gamma(2, rate=3)


def test_censored_observations_and_summaries():
    assert sy.Model(sy.Exponential(rate=theta), RATE).posterior([3, x >= 100, 5])[theta] == sy.Gamma(
        4, rate=109
    )
    model = sy.Model(sy.Poisson(theta), RATE)
    assert model.posterior({"n": 10, "mean": 2.5})[theta] == sy.Gamma(27, rate=11)
    with pytest.raises(sy.SymbolicError, match="have the mean"):
        model.posterior({"n": 10, "mean": -1})


def test_the_hypergeometric_row_of_the_table():
    model = sy.Model(sy.Hypergeometric(population=20, successes=N, draws=5), {N: sy.BetaBinomial(20, 2, 3)})
    counts = np.arange(21)
    masses = stats.betabinom.pmf(counts, 20, 2, 3) * stats.hypergeom.pmf(2, 20, counts, 5)
    law = model.posterior([2])[N]
    assert law == sy.Shifted(sy.BetaBinomial(15, 4, 6), 2)
    assert float(law.density(7)) == pytest.approx(masses[7] / masses.sum())


def test_some_of_the_parameters_together():
    q = sp.symbols("q0:4", real=True)
    post = sy.Model(sy.Categorical(list(q)), {q: sy.Dirichlet(1, 2, 3, 4)}).posterior([0, 1])
    assert post[q[0], q[2]] == sy.Dirichlet(2, 3, 7)


def test_a_normal_mean_in_three_dimensions():
    m, C = sp.symbols("m0:3", real=True), np.array([[1.2, 0.3, 0.1], [0.3, 2.1, 0.5], [0.1, 0.5, 1.7]])
    prior = {m: sy.MultivariateNormal([0, 0, 0], covariance=np.eye(3))}
    law = sy.Model(sy.MultivariateNormal(list(m), covariance=C), prior).posterior([[1, 2, 3], [2, 1, 0]])[m]
    assert list(map(float, law.mean)) == pytest.approx(np.linalg.solve(C + 2 * np.eye(3), [3, 3, 3]))


def test_very_many_floats_far_from_zero():
    data = np.random.default_rng(0).normal(1e6, 1, 600_000)
    prior = {mu: sy.Lebesgue(), tau: sy.Lebesgue(0, sp.oo, 1 / tau)}
    law = sy.Model(sy.Normal(mu, precision=tau), prior).posterior(data)[tau]
    assert float(law.mean) == pytest.approx(1 / data.var(ddof=1), rel=1e-9)
