"""Families and priors: Examples 34.3 to 34.5 of Lattimore and Szepesvári, updates, and bad input."""

import math
import pickle
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import scipy.special
import scipy.stats
import sympy as sp
from sympy import Rational, exp, log, oo

import symbolic as sy

x, theta, n0, x0, y = sp.symbols("x theta n0 x0 y", real=True)
sigma = sp.Symbol("sigma", positive=True)
COIN = sy.Dirac(0) + sy.Dirac(1)
HALF = Rational(1, 2)


def family(h=COIN, eta=log(theta / (1 - theta)), T=x, **more):  # noqa: B008
    return sy.ExponentialFamily(h=h, eta=eta, T=T, **{"x": x, "theta": theta, **more})


def test_example_34_3():
    normal = family(sy.Normal(0, variance=sigma**2), theta / sigma, x / sigma)
    assert (normal.A, normal.domain) == (theta**2 / (2 * sigma**2), sp.true)
    assert normal.distribution == sy.Normal(theta, variance=sigma**2)


def test_example_34_4():
    coin = family(eta=theta)
    assert (coin.A, coin.domain) == (log(1 + exp(theta)), sp.true)
    assert coin.distribution == sy.Bernoulli(exp(theta) / (1 + exp(theta)))


def test_example_34_5():
    coin = family()
    assert (coin.A, coin.domain) == (-log(1 - theta), (theta > 0) & (theta < 1))
    assert coin.distribution == sy.Bernoulli(theta)
    prior = coin.conjugate_prior(n0=n0, x0=x0)
    assert prior.kernel == theta ** (n0 * x0) * (1 - theta) ** (n0 * (1 - x0))
    assert prior.proper_when == (n0 * x0 + 1 > 0) & (n0 * (1 - x0) + 1 > 0)
    assert prior.distribution == sy.Beta(1 + n0 * x0, 1 + n0 * (1 - x0))
    assert len(prior.derivation.chains()) <= 8


def test_plain_symbols_count_as_real():
    u, t, m = sp.symbols("u t m")
    laplace = sy.ExponentialFamily(sy.Lebesgue(), -1 / t, abs(u - m), u, t)
    assert (laplace.A, laplace.domain) == (log(2 * t), t > 0)


def test_a_constant_of_unknown_sign_is_not_taken_for_positive():
    s = sp.Symbol("s", real=True)
    normal = family(sy.Lebesgue(weight=exp(-(x**2) / (2 * s**2))), theta, x)
    assert normal.domain == sp.Ne(s, 0)
    assert float(sy.evaluate(normal.A, {s: -2, theta: 1})) == pytest.approx(
        2 + math.log(2 * math.sqrt(2 * math.pi))
    )


def test_the_ratio_of_a_series_may_be_a_difference():
    assert family(sy.Counting(0, oo), log(1 - theta)).domain == (theta > 0) & (theta < 1)


def test_a_positive_parameter_under_a_symbolic_power():
    t, k = sp.symbols("t k", positive=True)
    prior = family(sy.Lebesgue(0, oo, x ** (k - 1)), -(t**-k), x**k, theta=t).conjugate_prior(n0=3, x0=1)
    assert float(sy.evaluate(prior.normalizer, {k: 2})) == pytest.approx(4 * math.gamma(2.5) / 3**2.5)


def test_the_domain_keeps_its_boundary():
    assert family(sy.Lebesgue(1, oo, x**-2), -theta).domain == (theta >= 0)
    assert log(sp.pi) == family(sy.Lebesgue(weight=1 / (1 + x**2)), theta).A


def test_an_empty_family():
    empty = family(sy.Lebesgue(), theta)
    assert empty.domain is sp.false
    with pytest.raises(sy.Divergent):
        _ = empty.A


def test_a_prior_that_is_never_proper():
    prior = family(sy.Dirac(3), theta).conjugate_prior()
    assert prior.proper_when is sp.false
    with pytest.raises(sy.Divergent, match="never proper"):
        _ = prior.normalizer


def test_jeffreys_prior_updates_through_n0_zero():
    posterior = family().conjugate_prior(n0=-1, x0=HALF).update([1])
    assert posterior.distribution == sy.Beta(Rational(3, 2), HALF)
    assert (posterior.n0, posterior.total) == (0, HALF)
    assert posterior.update([0]).distribution == sy.Beta(Rational(3, 2), Rational(3, 2))
    with pytest.raises(sy.SymbolicError, match="total"):
        _ = posterior.x0


@pytest.mark.parametrize("wrap", [list, tuple, iter, np.array, pd.Series, lambda d: np.array(d, bool)])
def test_update_takes_any_container(wrap):
    assert family().conjugate_prior(n0=0, x0=0).update(wrap([1, 0, 1])).distribution == sy.Beta(3, 2)


def test_update_is_exact_for_floats_and_symbols():
    prior = sy.families.exponential().conjugate_prior(n0=1, x0=2)
    assert prior.update([0.1, Fraction(1, 3), y]).total == 2 + Rational(13, 30) + y


def test_an_exceptional_observation_makes_the_posterior_improper():
    # The kernel exp(sqrt(theta) * n0 - total * theta) has total = 0 still, and n0 = 0, after x = 0.
    h = sy.Lebesgue(0, oo, sp.Piecewise((x ** -Rational(3, 2) * exp(-1 / x), x > 0), (1, True)))
    prior = family(h, -theta).conjugate_prior(n0=-1, total=0)
    assert prior.update([2]).total == 2
    with pytest.raises(sy.Divergent):
        prior.update([0])


def test_a_million_observations_stay_small():
    data = np.random.default_rng(0).integers(0, 2, 10**6)
    prior, successes = family().conjugate_prior(n0=0, x0=0), int(data.sum())
    posterior = prior.update(data)
    assert posterior.distribution == sy.Beta(successes + 1, 10**6 - successes + 1)
    assert float(sy.evaluate(prior.log_evidence(data))) == pytest.approx(
        scipy.special.betaln(successes + 1, 10**6 - successes + 1)
    )
    expected = scipy.stats.beta(successes + 1, 10**6 - successes + 1).pdf(0.5)
    assert float(sy.evaluate(posterior.density(HALF))) == pytest.approx(expected)


def test_density_is_zero_off_the_domain():
    prior = family().conjugate_prior(n0=2, x0=HALF)
    assert [prior.density(at) for at in (-1, HALF, 1, 2)] == [0, Rational(3, 2), 0, 0]
    assert [family().density(at) for at in (0, 1, 2)] == [1 - theta, theta, 0]


@pytest.mark.parametrize("n", [None, 3, sp.Symbol("n", integer=True, positive=True)])
def test_closure_is_proved(n):
    verdict = family().conjugate_prior().check_conjugacy(n=n)
    assert verdict.status == "proved"
    assert "Beta" in verdict.derivation.latex()


@pytest.mark.parametrize(
    "rule",
    [
        lambda n0, total, T: (n0 + 2, total + T),
        lambda n0, total, T: (n0, total),
        lambda n0, total, T: (n0 + 1, total + 1 - T),
        lambda n0, total, T: (n0 + 1, total + T + Rational(1, 10**12)),
        lambda n0, total, T: (n0 + 1, total + T + (T - 1) * n0),
    ],
)
def test_a_wrong_rule_is_refuted_at_a_proper_prior(rule):
    prior = family().conjugate_prior(n0, x0)
    verdict = prior.check_conjugacy(update=rule)
    assert verdict.status == "refuted"
    at = verdict.counterexample
    assert prior.proper_when.subs(at) and at[x] in (0, 1)
    assert sp.Tuple(*rule(n0, n0 * x0, x)).subs(at) != sp.Tuple(n0 + 1, n0 * x0 + x).subs(at)


def test_a_rule_need_only_hold_on_the_support():
    def squared(n0, total, T):
        return n0 + 1, total + T**2

    assert family().conjugate_prior().check_conjugacy(update=squared).status == "proved"
    assert sy.families.poisson().conjugate_prior().check_conjugacy(update=squared).status == "refuted"


def test_a_rule_with_a_hole_is_not_proved():
    def through_the_mean(n0, total, T):
        return n0 + 1, sp.Mul(n0 + 1, (total + T) / (n0 + 1), evaluate=False)

    assert not family().conjugate_prior().check_conjugacy(update=through_the_mean)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: family(eta=theta * x), "eta mentions x"),
        (lambda: family(T=x * theta), "T mentions theta"),
        (lambda: family(sy.Lebesgue(0, theta)), "h mentions theta"),
        (lambda: family(sy.Dirac(0, -1) + sy.Dirac(1)), "negative"),
        (lambda: family(sy.Lebesgue(-1, 1, x)), "negative"),
        (lambda: family(sy.Counting(0, oo, x - 3)), "negative"),
        (lambda: sy.Lebesgue(1, 0), "reversed"),
        (lambda: family(sy.Lebesgue(sigma, 0)), "reversed"),
        (lambda: family(eta=[theta, theta**2]), "2 components"),
        (lambda: family(x=[x, y]), "components"),
        (lambda: family(eta="theta"), "SymPy expression"),
        (lambda: family(eta=sp.Symbol("theta")), "both named theta"),
        (lambda: family(T=sp.Symbol("x")), "both named x"),
        (lambda: family(sy.Dirac(math.nan)), "NaN"),
        (lambda: family(sy.Lebesgue(), theta, sigma, x=sigma), "declare it real"),
        (lambda: family().conjugate_prior(n0=3, x0=2), "improper"),
        (lambda: family().conjugate_prior(x0=1, total=1), "not both"),
        (lambda: family().conjugate_prior(x0=[1, 2]), "1 component"),
        (lambda: family().conjugate_prior().update([0, 2]), "observation 2"),
        (lambda: family().conjugate_prior().update([math.nan]), "NaN"),
        (lambda: sy.families.binomial(m=2.5), "whole"),
        (lambda: sy.families.poisson(rate=2), "constants"),
    ],
)
def test_bad_input_names_its_cause(make, cause):
    with pytest.raises(sy.SymbolicError, match=cause):
        make()


def test_results_pickle():
    prior = family().conjugate_prior()
    verdict = prior.check_conjugacy()
    copy, proof = pickle.loads(pickle.dumps((prior, verdict)))
    assert copy.update([1]).distribution == prior.update([1]).distribution
    assert copy.derivation.latex() == prior.derivation.latex() and proof.status == "proved"


def test_reparametrising_changes_the_prior():
    logit = family().reparametrize(1 / (1 + exp(-y)), y)
    assert (logit.A, logit.domain) == (log(1 + exp(y)), sp.true)
    assert logit.conjugate_prior(n0=2, x0=HALF).distribution == sy.LogisticBeta(1, 1)
    assert family().conjugate_prior(n0=2, x0=HALF).distribution == sy.Beta(2, 2)


def test_named_predictives():
    assert sy.families.binomial(m=5).conjugate_prior(1, 2).predictive == sy.BetaBinomial(5, 3, 4)
    assert sy.families.poisson().conjugate_prior(2, 1).predictive == sy.NegativeBinomial(3, Rational(2, 3))
    assert sy.families.exponential().conjugate_prior(2, 3).predictive == sy.Lomax(3, scale=6)
    assert isinstance(sy.families.normal().conjugate_prior(7, [0, 1]).predictive, sy.StudentT)


def test_evidence_counts_the_weights_of_h():
    evidence = sy.families.poisson().conjugate_prior(2, 1).evidence(iter([4]))
    assert float(evidence) == pytest.approx(scipy.stats.nbinom(3, 2 / 3).pmf(4))


def test_mean_and_mode_of_a_posterior():
    posterior = family().conjugate_prior(0, 0).update([1, 1, 0])
    assert (posterior.mean, posterior.mode) == (Rational(3, 5), Rational(2, 3))


def test_estimates():
    data = [1.2, 0.7, 3.1, 2.2, 0.4]
    assert list(map(float, sy.families.normal().mle(data))) == pytest.approx([np.mean(data), np.var(data)])
    shape, _, scale = scipy.stats.gamma.fit(data, floc=0)
    assert list(map(float, sy.families.gamma().mle(data))) == pytest.approx([shape, 1 / scale])
    with pytest.raises(sy.SymbolicError, match="edge"):
        family().mle([1, 1])


def test_a_curved_family():
    curved = family(sy.Lebesgue(), [1 / theta, -1 / (2 * theta**2)], [x, x**2], given=theta > 0)
    assert curved.distribution == sy.Normal(theta, variance=theta**2)
    assert curved.fisher_information == 3 / theta**2
    # The root of theta**2 + 1.5*theta - 2.5.
    assert curved.mle([1, 2]) == 1


def test_divergence_and_conjugate():
    p, q = Rational(1, 3), Rational(3, 4)
    assert float(family().kl_divergence(q, p)) == pytest.approx(
        scipy.stats.entropy([1 / 3, 2 / 3], [3 / 4, 1 / 4])
    )
    assert sp.expand(sy.families.poisson().convex_conjugate(y) - (y * log(y) - y)) == 0
    assert [sy.families.exponential().cumulant(k) for k in (1, 3)] == [1 / theta, 2 / theta**3]
    assert family().jeffreys_prior() == sy.Beta(HALF, HALF)


def test_moments_at_a_removable_singularity():
    uniform = sy.families.continuous_bernoulli()
    assert [sy.evaluate(value, {theta: 0}) for value in (uniform.mean, uniform.covariance)] == [
        HALF,
        Rational(1, 12),
    ]


@pytest.mark.parametrize(
    ("density", "measure", "parameter", "law"),
    [
        (theta**x * (1 - theta) ** (1 - x), COIN, theta, sy.Bernoulli(theta)),
        (theta**x * exp(-theta) / sp.factorial(x), sy.Counting(0, oo), theta, sy.Poisson(theta)),
        (
            sp.Piecewise((exp(-x / theta) / theta, x > 0), (0, True)),
            sy.Lebesgue(),
            theta,
            sy.Exponential(rate=1 / theta),
        ),
        (
            exp(-((x - y) ** 2) / (2 * theta)) / sp.sqrt(2 * sp.pi * theta),
            sy.Lebesgue(),
            theta,
            sy.Normal(y, variance=theta),
        ),
        (
            exp(-((x - y) ** 2) / (2 * theta)) / sp.sqrt(2 * sp.pi * theta),
            sy.Lebesgue(),
            [y, theta],
            sy.Normal(y, variance=theta),
        ),
        (
            theta**y * x ** (y - 1) * exp(-theta * x) / sp.gamma(y),
            sy.Lebesgue(0, oo),
            [y, theta],
            sy.Gamma(y, rate=theta),
        ),
    ],
)
def test_from_density(density, measure, parameter, law):
    found = sy.ExponentialFamily.from_density(density, measure, x=x, theta=parameter)
    assert found.distribution == law
    assert len(found.etas) == len(found.thetas)


@pytest.mark.parametrize(
    ("density", "measure", "cause"),
    [
        (1 / (sp.pi * (1 + (x - theta) ** 2)), sy.Lebesgue(), "does not separate"),
        (exp(-abs(x - theta)) / 2, sy.Lebesgue(), "does not separate"),
        (1 / theta, sy.Lebesgue(0, theta), "support moves"),
        (sp.Piecewise((exp(theta - x), x > theta), (0, True)), sy.Lebesgue(), "support moves"),
    ],
)
def test_from_density_says_why_not(density, measure, cause):
    with pytest.raises(sy.SymbolicError, match=cause):
        sy.ExponentialFamily.from_density(density, measure, x=x, theta=theta)


@pytest.mark.parametrize(
    ("h", "T", "inside", "outside"),
    [
        (sy.Lebesgue(0, 1), [x, x**2], ["1/2 1/3", "9/10 41/50"], ["1/2 1/4", "1/2 1/2", "2 5", "-1 2"]),
        (sy.Lebesgue(-sp.pi, sp.pi), [sp.cos(x), sp.sin(x)], ["0 0", "-1/2 4/5"], ["3/5 4/5", "1 1"]),
        (sy.Counting(0, 3), [x, x**2], ["1 2", "3/2 13/5"], ["3/2 5/2", "1 3", "1 1"]),
        (sy.Lebesgue(0, 1), [log(x), log(1 - x)], ["-1 -1", "-9 -1/10"], ["-1/2 -1/2", "1 -1", "-9 0"]),
        (sy.Lebesgue(0, oo, exp(-(x**2))), [x, exp(-x)], ["1 1/2", "9 9/10"], ["1 1/3", "1 1", "0 1"]),
    ],
)
def test_a_natural_prior_is_proper_inside_the_convex_hull(h, T, inside, outside):
    natural = family(h, [theta, y], T, theta=[theta, y])
    for means in inside:
        assert natural.conjugate_prior(2, list(map(Rational, means.split()))).proper_when is sp.true
    for means in outside:
        with pytest.raises(sy.Divergent):
            natural.conjugate_prior(2, list(map(Rational, means.split())))
