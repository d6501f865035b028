"""Each named law against SciPy, and its recognition from a bare kernel."""

import pickle

import numpy as np
import pytest
import sympy as sp
from scipy import integrate, special, stats

import symbolic as sy
from symbolic.algebra.signs.facts import Facts
from symbolic.probability.laws.recognition import LAWS, SPECIAL_CASES, recognise

x, y, a, b, n0, x0 = sp.symbols("x y a b n0 x0", real=True)
R = sp.Rational

PAIRS = [
    (sy.Beta(2.5, 3), stats.beta(2.5, 3)),
    (sy.Gamma(2.5, scale=2), stats.gamma(2.5, scale=2)),
    (sy.Exponential(rate=4), stats.expon(scale=0.25)),
    (sy.InverseGamma(3.5, scale=2), stats.invgamma(3.5, scale=2)),
    (sy.BetaPrime(2, 3.5), stats.betaprime(2, 3.5)),
    (sy.Normal(-1, precision=4), stats.norm(-1, 0.5)),
    (sy.LogNormal(1, sd=0.5), stats.lognorm(0.5, scale=np.e)),
    (sy.LogitNormal(1, sd=0.5), stats.johnsonsb(-2, 2)),
    (sy.Uniform(-1, 3), stats.uniform(-1, 4)),
    (sy.Pareto(scale=2, shape=3), stats.pareto(3, scale=2)),
    (sy.Lomax(3, scale=2), stats.lomax(3, scale=2)),
    (sy.StudentT(5, location=1, scale=2), stats.t(5, 1, 2)),
    (sy.Cauchy(1, scale=2), stats.cauchy(1, 2)),
    (sy.Laplace(0.5, scale=2), stats.laplace(0.5, 2)),
    (sy.Weibull(3, scale=2), stats.weibull_min(3, scale=2)),
    (sy.Nakagami(2, spread=4), stats.nakagami(2, scale=2)),
    (sy.InverseGaussian(2, shape=4), stats.invgauss(0.5, scale=4)),
    (sy.GeneralizedInverseGaussian(2, 1, 4), stats.geninvgauss(2, 2, scale=2)),
    (sy.LogGamma(2, rate=np.int64(1)), stats.loggamma(2)),
    (sy.LogisticBeta(2, 1), stats.genlogistic(2)),
    (sy.Bernoulli(0.3), stats.bernoulli(0.3)),
    (sy.Binomial(7, 0.3), stats.binom(7, 0.3)),
    (sy.BetaBinomial(7, 2, 3.5), stats.betabinom(7, 2, 3.5)),
    (sy.Poisson(2.5), stats.poisson(2.5)),
    (sy.Geometric(0.3), stats.nbinom(1, 0.3)),
    (sy.NegativeBinomial(2.5, 0.3), stats.nbinom(2.5, 0.3)),
    (sy.CompoundGamma(2, 3.5, scale=3), stats.betaprime(2, 3.5, scale=3)),
    (sy.BetaNegativeBinomial(2, 5.5, 3), stats.betanbinom(2, 5.5, 3)),
    (sy.Hypergeometric(population=12, successes=9, draws=5), stats.hypergeom(12, 9, 5)),
    (sy.DiscreteUniform(1, 6), stats.randint(1, 7)),
    (sy.Categorical([0.5, 0.1, 0.4]), stats.rv_discrete(values=([0, 1, 2], [0.5, 0.1, 0.4]))),
]
OTHERS = [
    (sy.Truncated(sy.Normal(1, sd=2), 0, 3), stats.truncnorm(-0.5, 1, 1, 2)),
    (sy.Mixture([1, 1], [sy.Uniform(0, 1), sy.Uniform(1, 2)]), stats.uniform(0, 2)),
]
JOINT = [
    (sy.Dirichlet(2, 3, 1.5), (0.2, 0.3), stats.dirichlet([2, 3, 1.5]).pdf([0.2, 0.3, 0.5])),
    (sy.Multinomial(5, [0.2, 0.3, 0.5]), (1, 2), stats.multinomial(5, [0.2, 0.3, 0.5]).pmf([1, 2, 2])),
    (
        sy.NormalGamma(1, 2, 3, rate=4),
        (0.5, 2),
        stats.norm(1, 0.5).pdf(0.5) * stats.gamma(3, scale=0.25).pdf(2),
    ),
    (
        sy.NormalGamma(1, 2, 3, rate=4, spread_first=True),
        (2, 0.5),
        stats.norm(1, 0.5).pdf(0.5) * stats.gamma(3, scale=0.25).pdf(2),
    ),
    (
        sy.NormalInverseGamma(1, 2, 3, scale=4),
        (0.5, 2),
        stats.norm(1, 1).pdf(0.5) * stats.invgamma(3, scale=4).pdf(2),
    ),
    (
        sy.MultivariateNormal([1, 0], covariance=[[2, 1], [1, 3]]),
        (0, 1),
        stats.multivariate_normal([1, 0], [[2, 1], [1, 3]]).pdf([0, 1]),
    ),
    (
        sy.DirichletMultinomial(5, [2, 3, 1.5]),
        (1, 2),
        stats.dirichlet_multinomial([2, 3, 1.5], 5).pmf([1, 2, 2]),
    ),
    (sy.BilateralPareto(0, 2, 3), (-1, 3), 3 * 4 * 2**3 / 4**5),
]


def test_every_named_law_is_tested():
    assert {type(law) for law, *_ in PAIRS + JOINT} == set(LAWS)


@pytest.mark.parametrize(("law", "oracle"), PAIRS + OTHERS, ids=lambda value: type(value).__name__)
def test_density_moments_and_quantiles(law, oracle):
    density = oracle.pmf if law.discrete else oracle.pdf
    for at in (-2, 0.4, 1.5, 2.5, *([0, 1, 2, 9] if law.discrete else [])):
        assert float(sy.evaluate(law.density(at))) == pytest.approx(density(at))
        assert float(sy.evaluate(law.density(x), {x: at})) == pytest.approx(density(at))
    if isinstance(law, sy.Cauchy):
        with pytest.raises(sy.Divergent):
            _ = law.mean
    else:
        assert [float(sy.evaluate(v)) for v in (law.mean, law.variance)] == pytest.approx(
            [oracle.mean(), oracle.var()]
        )
    assert law.credible_interval(0.86) == pytest.approx(oracle.ppf([0.07, 0.93]))
    assert pickle.loads(pickle.dumps(law)).density(1.5) == law.density(1.5)


@pytest.mark.parametrize(("law", "point", "expected"), JOINT, ids=lambda value: type(value).__name__)
def test_joint_densities(law, point, expected):
    assert float(law.density(*point)) == pytest.approx(expected)


@pytest.mark.parametrize("law", [law for law, *_ in PAIRS + JOINT], ids=lambda law: type(law).__name__)
def test_a_law_is_recognised_from_its_kernel_and_a_bent_one_is_not(law):
    xs = [x, y][: law.dimension]
    assert recognise(7 * law.kernel(*xs), xs, law.support(xs), Facts(), law.discrete, [type(law)]) == law
    bent = recognise(law.kernel(*xs) * (3 + sp.sin(x)), xs, law.support(xs), Facts(), law.discrete)
    assert bent is None or isinstance(bent, sy.Bernoulli | sy.Categorical) and bent != law


def test_recognition_needs_the_same_support_and_valid_parameters():
    assert recognise(x * (1 - x), [x], (x > 0) & (x < R(1, 2)), Facts()) is None
    assert recognise(sp.exp(-x) / x**2, [x], x > 0, Facts()) is None
    assert recognise(sp.exp(x**2), [x], sp.true, Facts()) is None
    assert recognise(x * y, [x, y], (x > 0) & (y > 0) & (x < 1) & (y < 1), Facts()) is None


def test_names_for_priors_and_for_observations():
    kernel, unit = x ** (n0 * x0) * (1 - x) ** (n0 - n0 * x0), (x > 0) & (x < 1)
    assert repr(recognise(kernel, [x], unit, Facts())) == "Beta(1 + n0*x0, 1 + n0*(1 - x0))"
    assert recognise(sp.exp(-a * x), [x], x > 0, Facts(a > 0)) == sy.Gamma(1, rate=a)
    assert recognise(sp.exp(-a * x), [x], x >= 0, Facts(a > 0), prefer=SPECIAL_CASES) == sy.Exponential(
        rate=a
    )


def test_equality_is_of_parameters():
    assert sy.Beta(a * (b + 1), 1) == sy.Beta(a * b + a, 1.0) != sy.Beta(1, a * b + a)
    assert sy.Normal(0, sd=2) == sy.Normal(0, precision=0.25) != sy.Normal(0, variance=2)
    assert len({sy.Gamma(2, rate=2), sy.Gamma(2, scale=0.5)}) == 1
    assert sy.Mixture([1, 3], [sy.Beta(1, 2), sy.Dirac(0)]) == sy.Dirac(0, 0.75) + 0.25 * sy.Beta(1, 2)


def test_a_moment_that_may_not_exist_says_when_it_does():
    mean = sy.Pareto(scale=2, shape=a).mean
    assert sy.evaluate(mean, {a: 3}) == 3
    with pytest.raises(sy.SymbolicError):
        sy.evaluate(mean, {a: 0.5})
    assert (sy.Binomial(4, 1).mean, sy.Binomial(4, 0).variance, sy.Poisson(0).density(0)) == (4, 0, 1)


def test_a_law_is_a_measure():
    assert sy.integrate(x**2, sy.Normal(1, sd=2) + sy.Bernoulli(0.5), x).value == R(11, 2)
    assert sy.integrate(x * y, sy.Dirichlet(1, 2, 3), [x, y]).value == R(2, 42)


def test_large_parameters_stay_cheap():
    law = sy.Beta(10**7, 3 * 10**7)
    assert law.mean == R(1, 4)
    assert float(sy.evaluate(law.density(0.25))) == pytest.approx(stats.beta(1e7, 3e7).pdf(0.25))


def test_a_marginal_with_no_name():
    lower = sy.BilateralPareto(0, 2, 3).marginals()[0]
    assert float(lower.density(-1)) == pytest.approx(
        integrate.quad(lambda u: 96 / (u + 1) ** 5, 2, np.inf)[0]
    )


def test_sympy_counterparts():
    from sympy.stats import density

    assert float(density(sy.Gamma(2, rate=3).to_sympy("X"))(1)) == pytest.approx(
        stats.gamma(2, scale=1 / 3).pdf(1)
    )
    assert float(density(sy.LogisticBeta(1, 1).to_sympy("X"))(1)) == pytest.approx(
        special.expit(1) * special.expit(-1)
    )


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: sy.Normal(0, 1), "variance= or sd= or precision="),
        (lambda: sy.Gamma(1, rate=1, scale=1), "rate= or scale="),
        (lambda: sy.Normal(0, sd=-1), "sd > 0"),
        (lambda: sy.Beta(0, 1), "a > 0"),
        (lambda: sy.Bernoulli(1 + sp.exp(a)), "0 <= p <= 1"),
        (lambda: sy.Binomial(2.5, 0.5), "whole n"),
        (lambda: sy.Normal(sp.I, sd=1), "not a law"),
        (lambda: sy.Uniform(2, 1), "a < b"),
        (lambda: sy.Categorical([0.5, 0.6]), "add up to 1"),
        (lambda: sy.MultivariateNormal([0, 0], covariance=[[1, 2], [2, 1]]), "positive definite"),
        (lambda: sy.Poisson("2"), "must be a number"),
        (lambda: sy.Truncated(sy.Beta(1, 1), 2, 3), "no mass"),
        (lambda: sy.Beta(a, 1).to_scipy(), "numbers in place of a"),
    ],
)
def test_bad_parameters(make, cause):
    with pytest.raises(sy.SymbolicError, match=cause):
        make()
