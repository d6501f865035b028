"""A model finds its own update rule and proves it, and never proves a pair that is not conjugate."""

import pytest
import sympy as sp

import symbolic as sy
from symbolic import Bernoulli, Beta, Gamma, Model, Normal, Pareto, Poisson, Uniform

p, q, r, x, m = sp.symbols("p q r x m", real=True)
a, b = sp.symbols("a b", positive=True)
n = sp.Symbol("n", integer=True, positive=True)


@pytest.mark.parametrize(
    ("likelihood", "prior", "rule"),
    [
        (Bernoulli(p), {p: Beta(a, b)}, {a: a + x, b: b + 1 - x}),
        (Poisson(p), {p: Gamma(a, rate=b)}, {a: a + x, b: b + 1}),
        (Normal(p, sd=1), {p: Normal(m, variance=a)}, {m: (m + a * x) / (a + 1), a: a / (a + 1)}),
        (Uniform(0, p), {p: Pareto(scale=a, shape=b)}, {a: sp.Max(a, x), b: b + 1}),
        (Uniform(p, q), {(p, q): sy.BilateralPareto(m, r, a)}, {m: sp.Min(m, x), r: sp.Max(r, x), a: a + 1}),
    ],
    ids=str,
)
def test_the_rule_is_the_books(likelihood, prior, rule):
    verdict = Model(likelihood, prior).check_conjugacy()
    assert verdict.status == "proved"
    assert {old: sp.cancel(new - rule[old]) for old, new in verdict.update.items()} == dict.fromkeys(rule, 0)
    assert Model(likelihood, prior).check_conjugacy(n=n)


def test_the_rule_for_n_observations():
    verdict = Model(Uniform(0, p), {p: Pareto(scale=a, shape=b)}).check_conjugacy(n=n)
    assert verdict.update[b] == b + n
    assert sy.latex(verdict.update[a]) == r"\max\left(a, \max_{i=1}^n x_i\right)"


@pytest.mark.parametrize(
    ("likelihood", "prior"),
    [
        (Normal(p, precision=q), {p: Normal(0, precision=q), q: Gamma(2, rate=3)}),
        (sy.Categorical([p, q, r]), {(p, q, r): sy.Dirichlet(1, 1, 1)}),
        (sy.Exponential(rate=p), {p: sy.GeneralizedInverseGaussian(1, 1, 1)}),
        (Bernoulli(p), {p: Beta(1, 2) + Beta(2, 1) + sy.Dirac(0.5)}),
        (Bernoulli(p), {p: sy.Truncated(Beta(2, 2), 0, 0.5)}),
    ],
    ids=str,
)
def test_proved(likelihood, prior):
    assert Model(likelihood, prior).check_conjugacy().status == "proved"


@pytest.mark.parametrize(
    ("likelihood", "prior"),
    [
        (Bernoulli(p), {p: sy.LogitNormal(0, sd=1)}),
        (Bernoulli(p), {p: Uniform(0, 1)}),
        (Bernoulli(p**2), {p: Beta(1, 1)}),
        (Normal(p, sd=1), {p: sy.Laplace(0, scale=1)}),
        (Normal(0, sd=p), {p: sy.InverseGamma(1, scale=1)}),
        (Normal(p, precision=q), {p: Normal(0, sd=1), q: Gamma(2, rate=3)}),
        (Poisson(p), {p: sy.Exponential(rate=1)}),
        (Uniform(0, p), {p: Gamma(2, rate=1)}),
    ],
    ids=str,
)
def test_refuted(likelihood, prior):
    verdict = Model(likelihood, prior).check_conjugacy()
    assert verdict.status == "refuted"
    assert verdict.counterexample["x"].is_Rational


@pytest.mark.parametrize(
    ("likelihood", "prior"),
    [
        (Normal(p, sd=1), {p: sy.StudentT(3)}),
        (Normal(p, sd=1), {p: Normal(0, sd=1) + sy.Laplace(0, scale=1)}),
        (Normal(p, sd=1), {p: sy.Lebesgue()}),
    ],
    ids=str,
)
def test_never_proved(likelihood, prior):
    assert Model(likelihood, prior).check_conjugacy().status in ("refuted", "undecided")
