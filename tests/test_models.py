"""Posteriors against the book's values, and against quadrature of prior times likelihood."""

import math
import pickle

import numpy as np
import pytest
import sympy as sp
from scipy import integrate, special, stats

import symbolic as sy
from symbolic import Bernoulli, Beta, Dirac, Gamma, Lebesgue, Model, Normal, Pareto, Poisson, Uniform

p, q, r, theta, mu, tau, x, x1, x2 = sp.symbols("p q r theta mu tau x x1 x2", real=True)
a, b = sp.symbols("a b", positive=True)
n = sp.Symbol("n", integer=True, positive=True)
R, oo = sp.Rational, sp.oo


def number(expr):
    return float(sy.evaluate(expr))


@pytest.mark.parametrize(
    ("likelihood", "prior", "data", "expected"),
    [
        (Bernoulli(theta), Beta(a, b), [x1, x2], Beta(a + x1 + x2, b + 2 - x1 - x2)),
        (Bernoulli(theta), Beta(2, 3), [], Beta(2, 3)),
        (Bernoulli(theta), Lebesgue(0, 1, 1 / (theta * (1 - theta))), [1, 1, 0], Beta(2, 1)),
        (Bernoulli(theta), Uniform(0, 0.5), [1, 0], sy.Truncated(Beta(2, 2), 0, 0.5)),
        (Bernoulli(theta), Beta(2, 1) + Beta(1, 2), [1], R(2, 3) * Beta(3, 1) + R(1, 3) * Beta(2, 2)),
        (Bernoulli(theta), Dirac(0) + Dirac(0.5) + Dirac(1), [1, 1], Dirac(0.5, 0.2) + Dirac(1, 0.8)),
        (Poisson(theta), Gamma(2, rate=3), [1, 4, 0], Gamma(7, rate=6)),
        (Normal(theta, variance=4), Normal(1, variance=2), [2, 4], Normal(2, variance=1)),
        (Normal(theta, sd=1), Lebesgue(), [1, 2], Normal(1.5, variance=0.5)),
        (Normal(0, variance=theta), sy.InverseGamma(3, scale=2), [1, -2], sy.InverseGamma(4, scale=4.5)),
        (Uniform(0, theta), Pareto(scale=1, shape=2), [3, R(1, 2), 2], Pareto(scale=3, shape=5)),
        (Uniform(0, theta), Pareto(scale=a, shape=b), [x1], Pareto(scale=sp.Max(a, x1), shape=b + 1)),
        (Uniform(0, theta), Lebesgue(0, oo, 1 / theta), [2, 1], Pareto(scale=2, shape=2)),
        (Lebesgue(0, 1, x ** (theta - 1)), Gamma(2, rate=1), [0.5], Gamma(3, rate=1 + sp.log(2))),
        (sy.families.poisson(), Gamma(1, rate=1), [2], Gamma(3, rate=2)),
    ],
    ids=str,
)
def test_named_posteriors(likelihood, prior, data, expected):
    parameter = getattr(likelihood, "theta", theta)
    assert Model(likelihood, {parameter: prior}).posterior(data)[parameter] == expected


def bernoulli(value, t):
    return stats.bernoulli.pmf(value, t)


# A likelihood and a prior, each beside its SciPy form; the data; and where to cut the integrals.
CASES = [
    (
        Bernoulli(theta),
        bernoulli,
        Beta(2, 5) + 3 * Beta(4.5, 1),
        lambda t: (stats.beta.pdf(t, 2, 5) + 3 * stats.beta.pdf(t, 4.5, 1)) / 4,
        [1, 0, 1],
        [0, 1],
    ),
    (
        Bernoulli(theta),
        bernoulli,
        sy.Truncated(Beta(2, 2), 0.25, 0.75),
        lambda t: 6 * t * (1 - t) / 0.6875,
        [1, 1],
        [0.25, 0.75],
    ),
    (
        Bernoulli(theta),
        bernoulli,
        Lebesgue(0, 0.25) + Lebesgue(0.5, 1, 2),
        lambda t: ((t < 0.25) + 2 * (t > 0.5)) / 1.25,
        [0, 1],
        [0, 0.25, 0.5, 1],
    ),
    (
        Bernoulli(1 / (1 + sp.exp(-theta))),
        lambda v, t: bernoulli(v, special.expit(t)),
        Normal(0, sd=2),
        stats.norm(0, 2).pdf,
        [1, 1, 0],
        [-30, 30],
    ),
    (
        sy.Binomial(5, theta),
        lambda v, t: stats.binom.pmf(v, 5, t),
        Beta(0.5, 2),
        stats.beta(0.5, 2).pdf,
        [1, 4],
        [0, 1],
    ),
    (
        sy.Geometric(theta),
        lambda v, t: stats.nbinom.pmf(v, 1, t),
        Beta(3, 2),
        stats.beta(3, 2).pdf,
        [0, 3],
        [0, 1],
    ),
    (
        Poisson(2 * theta),
        lambda v, t: stats.poisson.pmf(v, 2 * t),
        Uniform(0, 3),
        lambda t: 1 / 3,
        [1, 4],
        [0, 3],
    ),
    (Poisson(theta), stats.poisson.pmf, sy.LogNormal(0, sd=1), stats.lognorm(1).pdf, [2, 0], [0, 40]),
    (
        sy.Exponential(scale=theta),
        lambda v, t: stats.expon.pdf(v, 0, t),
        Gamma(2, rate=1),
        stats.gamma(2).pdf,
        [0.5, 2],
        [0, 60],
    ),
    (
        Normal(theta, sd=1),
        stats.norm.pdf,
        sy.Laplace(0, scale=2),
        stats.laplace(0, 2).pdf,
        [1, 2],
        [-20, 0, 20],
    ),
    (Normal(theta, sd=1), stats.norm.pdf, Lebesgue(0, oo), lambda t: 1, [-1, 2], [0, 20]),
    (
        Normal(1, sd=theta),
        lambda v, t: stats.norm.pdf(v, 1, t),
        Lebesgue(0, oo, 1 / theta),
        lambda t: 1 / t,
        [0, 3, 2, 1.5, 2],
        [0, 5, np.inf],
    ),
    (
        sy.Laplace(theta, scale=1),
        stats.laplace.pdf,
        Normal(0, sd=1),
        stats.norm.pdf,
        [1, -0.5],
        [-20, -0.5, 1, 2, 20],
    ),
    (
        Uniform(0, theta),
        lambda v, t: (v <= t) / t,
        Gamma(2, rate=1),
        stats.gamma(2).pdf,
        [0.3, 0.1],
        [0.3, 2, 60],
    ),
    (
        Uniform(theta - 1, theta + 1),
        lambda v, t: (abs(v - t) <= 1) / 2,
        Normal(0, sd=1),
        stats.norm.pdf,
        [0.5, 1.2],
        [0.2, 1, 1.5],
    ),
    (
        theta * Dirac(0) + (1 - theta) * Poisson(2),
        lambda v, t: t * (v == 0) + (1 - t) * stats.poisson.pmf(v, 2),
        Beta(1, 2),
        stats.beta(1, 2).pdf,
        [0, 0, 3],
        [0, 1],
    ),
    (
        sy.Truncated(Poisson(theta), 1),
        lambda v, t: stats.poisson.pmf(v, t) / -np.expm1(-t),
        Gamma(2, rate=1),
        stats.gamma(2).pdf,
        [1, 3],
        [0, 60],
    ),
]


@pytest.mark.parametrize(
    ("likelihood", "chance", "prior", "weight", "data", "cuts"), CASES, ids=range(len(CASES))
)
def test_against_quadrature(likelihood, chance, prior, weight, data, cuts):
    def total(f, upper=np.inf):
        def integrand(t):
            return f(t) * weight(t) * math.prod(chance(value, t) for value in data)

        pieces = ((low, min(high, upper)) for low, high in zip(cuts, cuts[1:], strict=False) if low < upper)
        return sum(integrate.quad(integrand, *piece, epsabs=0, epsrel=1e-9)[0] for piece in pieces)

    post, evidence = Model(likelihood, {theta: prior}).posterior(data), total(lambda t: 1)
    assert number(post.evidence) == pytest.approx(evidence)
    assert number(post.log_evidence) == pytest.approx(math.log(evidence))
    assert number(post.density(0.6)) == pytest.approx(
        weight(0.6) * math.prod(chance(v, 0.6) for v in data) / evidence
    )
    assert number(post.expectation(theta**2)) == pytest.approx(total(lambda t: t**2) / evidence)
    assert number(post.probability(theta < 0.6)) == pytest.approx(total(lambda t: 1, 0.6) / evidence)
    assert total(lambda t: 1, post.credible_interval(level=0.9)[1]) / evidence == pytest.approx(0.95)
    new = 1 if post.predictive.discrete else 2
    assert number(post.predictive.density(new)) == pytest.approx(total(lambda t: chance(new, t)) / evidence)


def test_an_atom_beside_a_density():
    post = Model(Bernoulli(p), {p: Dirac(0.5) + Beta(1, 1)}).posterior([1, 1, 0, 1])
    # The atom's evidence is 1/16 and the density's is B(4, 2) = 1/20.
    assert post.evidence == (R(1, 16) + R(1, 20)) / 2
    assert post.probability(sp.Eq(p, R(1, 2))) == post.density(0.5) == R(5, 9)
    assert post.probability(p > 0.5) == R(4, 9) * R(13, 16)


def test_a_whole_parameter():
    post = Model(sy.Binomial(n, 0.5), {n: sy.Counting(1, 10)}).posterior([3, 5])
    masses = np.array([stats.binom.pmf(3, k, 0.5) * stats.binom.pmf(5, k, 0.5) for k in range(1, 11)])
    assert number(post.evidence) == pytest.approx(masses.mean())
    assert number(post.probability(n <= 6)) == pytest.approx(masses[:6].sum() / masses.sum())
    assert number(post.predictive.density(2)) == pytest.approx(
        masses @ stats.binom.pmf(2, range(1, 11), 0.5) / masses.sum()
    )


@pytest.mark.parametrize(
    "prior",
    [{(mu, tau): sy.NormalGamma(0, 1, 2, rate=3)}, {mu: Normal(0, precision=tau), tau: Gamma(2, rate=3)}],
)
def test_normal_gamma(prior):
    post = Model(Normal(mu, precision=tau), prior).posterior([1, 2, 4])
    # Murphy, "Conjugate Bayesian analysis of the Gaussian distribution", section 3.
    rate = 3 + R(14, 3) / 2 + 3 * R(7, 3) ** 2 / 8
    assert post[mu, tau] == sy.NormalGamma(R(7, 4), 4, R(7, 2), rate=rate)
    assert post[tau] == Gamma(R(7, 2), rate=rate)
    assert post.predictive == sy.StudentT(7, location=R(7, 4), scale=sp.sqrt(rate * 5 / 14))
    assert number(post.evidence) == pytest.approx(
        math.gamma(3.5) * 9 / float(rate) ** 3.5 / 2 / (2 * math.pi) ** 1.5
    )


def test_other_joint_priors():
    post = Model(sy.Categorical([p, q, r]), {(p, q, r): sy.Dirichlet(1, 2, 3)}).posterior([0, 0, 2, 1])
    assert (post[p, q, r], post[r], post.expectation(r)) == (sy.Dirichlet(3, 3, 4), Beta(4, 6), R(2, 5))
    assert post.evidence == R(1 * 2 * 3 * 2, 6 * 7 * 8 * 9)
    ends = Model(Uniform(p, q), {(p, q): sy.BilateralPareto(0, 1, 2)}).posterior([3, -0.5, 2])
    assert ends[p, q] == sy.BilateralPareto(-0.5, 3, 5)
    coupled = Model(Bernoulli(p * q), {p: Beta(1, 1), q: Beta(2, 1)}).posterior([1, 0])
    assert (coupled.evidence, coupled.expectation(p)) == (R(1, 3) - R(1, 6), R(7, 12))


def test_named_predictives():
    assert Model(sy.Binomial(5, p), {p: Beta(2, 3)}).posterior([1, 4]).predictive == sy.BetaBinomial(5, 7, 8)
    assert Model(Poisson(p), {p: Gamma(a, rate=b)}).posterior([2]).predictive == sy.NegativeBinomial(
        a + 2, (b + 1) / (b + 2)
    )
    assert Model(sy.Exponential(rate=p), {p: Gamma(2, rate=1)}).posterior([2]).predictive == sy.Lomax(
        3, scale=3
    )


def test_symbolic_n_agrees_with_a_list():
    xs, values = sp.IndexedBase("x"), [1, 0, 4]
    for model in (Model(Poisson(p), {p: Gamma(a, rate=b)}), Model(Normal(p, sd=2), {p: Normal(1, sd=a)})):
        general, listed = model.posterior(xs, n=n), model.posterior(values)
        for first, second in ((general[p].mean, listed[p].mean), (general.evidence, listed.evidence)):
            first = first.subs(n, 3).doit().subs({xs[i + 1]: value for i, value in enumerate(values)})
            assert float(first.subs({a: 2, b: 3})) == pytest.approx(float(second.subs({a: 2, b: 3})))


def test_the_german_tank_problem():
    post = Model(sy.Counting(1, q), {q: sy.Counting(1, 20)}).posterior([3, 7, 2])
    assert post.evidence == sum(R(1, k**3) for k in range(7, 21)) / 20


def test_a_plain_measure_is_scaled_for_each_value_of_its_parent():
    post = Model(Bernoulli(q), {p: Beta(1, 1), q: Lebesgue(0, p)}).posterior([1])
    assert (post.evidence, post.expectation(p)) == (R(1, 4), R(2, 3))


def test_symbolic_data_that_may_be_impossible():
    evidence = Model(Uniform(0, p), {p: Uniform(0, 1)}).posterior([x1]).evidence
    assert (number(evidence.subs(x1, 0.5)), evidence.subs(x1, 2)) == (pytest.approx(math.log(2)), 0)
    with pytest.raises(sy.Undecided, match="x1 < 1"):
        Model(Uniform(0, p), {p: Uniform(0, 1) + Pareto(scale=1, shape=2)}).posterior([x1])[p]


def test_a_posterior_serves_as_a_prior():
    prior = {p: Dirac(0.5) + Beta(2, 1) + Uniform(0, 0.5)}
    later = Model(Bernoulli(p), Model(Bernoulli(p), prior).posterior([1, 0]).laws).posterior([1, 1])
    assert later[p] == Model(Bernoulli(p), prior).posterior([1, 0, 1, 1])[p]


def test_much_data_builds_no_huge_number():
    data = np.arange(300_000) % 3 == 0
    post = Model(Bernoulli(p), {p: Beta(1, 1) + Dirac(R(1, 3))}).posterior(data)
    logs = [special.betaln(100_001, 200_001), 100_000 * math.log(1 / 3) + 200_000 * math.log(2 / 3)]
    assert float(post.log_evidence) == pytest.approx(special.logsumexp(logs) - math.log(2), rel=1e-12)
    assert float(post.probability(sp.Eq(p, R(1, 3)))) == pytest.approx(special.softmax(logs)[1])
    assert float(pickle.loads(pickle.dumps(post)).log_evidence) == float(post.log_evidence)
    assert len(repr(post) + post.derivation.latex()) < 2000


@pytest.mark.parametrize(
    ("attempt", "error", "cause"),
    [
        (lambda: Model(Bernoulli(p), {p: Normal(0, sd=1)}), sy.SymbolicError, "needs 0 <= p <= 1"),
        (lambda: Model(Bernoulli(p), {p: Dirac(2) + Dirac(0.5)}), sy.SymbolicError, "needs 0 <= p <= 1"),
        (lambda: Model(Bernoulli(p), {q: Beta(1, 1)}), sy.SymbolicError, "none of the prior's parameters"),
        (lambda: Model(Bernoulli(p), {sp.Symbol("p"): Beta(1, 1)}), sy.SymbolicError, "both named p"),
        (lambda: Model(Bernoulli(p), Beta(1, 1)), sy.SymbolicError, "dict"),
        (lambda: Model(Bernoulli(p), {p: 0.5}), sy.SymbolicError, "a law or a measure"),
        (lambda: Model(Bernoulli(p), {p: Lebesgue(0, 1, p - 0.5)}), sy.SymbolicError, "negative"),
        (
            lambda: Model(Bernoulli(p), {p: Beta(1, 1)}).posterior([1, 2]),
            sy.SymbolicError,
            "observation 2 is 2",
        ),
        (lambda: Model(Bernoulli(p), {p: Beta(1, 1)}).posterior([p]), sy.SymbolicError, "must not mention"),
        (lambda: Model(Bernoulli(p), {p: Beta(1, 1)}).posterior([1])[q], sy.SymbolicError, "not a parameter"),
        (
            lambda: Model(Bernoulli(p), {p: Lebesgue(0, 1, 1 / (1 - p))}).posterior([1]),
            sy.Divergent,
            "improper",
        ),
        (lambda: Model(Normal(0, variance=p), {p: Beta(0.25, 1)}).posterior([0]), sy.Divergent, "improper"),
        (
            lambda: Model(Uniform(0, p), {p: Uniform(1, 2)}).posterior([1, 1.5, 3, 1]),
            sy.Divergent,
            "observation 3",
        ),
        (
            lambda: Model(Uniform(0, p), {p: Pareto(scale=1, shape=1)}).posterior([1]).expectation(p**2),
            sy.Divergent,
            "does not exist",
        ),
        (
            lambda: Model(Bernoulli(q), {q: sy.Counting(0, 1)}).posterior([0, 1]),
            sy.Divergent,
            "observation 2",
        ),
        (
            lambda: Model(Dirac(p - 1) + Dirac(p + 1), {p: Beta(1, 1)}).posterior([1.5]),
            sy.Divergent,
            "probability zero",
        ),
    ],
)
def test_bad_input(attempt, error, cause):
    with pytest.raises(error, match=cause):
        attempt()
