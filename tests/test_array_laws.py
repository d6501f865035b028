"""Laws of vectors and matrices, made for symbolic sizes and then given numbers, against SciPy."""

import itertools

import numpy as np
import pytest
import sympy as sp
from scipy import stats

import symbolic as sy
from symbolic.algebra.building import indicator, unevaluated
from symbolic.algebra.values import with_values

d, n, i, k = sp.symbols("d n i k", integer=True, positive=True)
nu, kappa, a, b = sp.symbols("nu kappa a b", positive=True)
m, x, alpha, p = (sp.MatrixSymbol(name, d, 1) for name in ("m", "x", "alpha", "p"))
S, X = sp.MatrixSymbol("S", d, d), sp.MatrixSymbol("X", d, d)
inv = np.linalg.inv


def numbers(size):
    random = np.random.default_rng(size)

    def definite():
        root = random.integers(-9, 10, (size, size))
        return (root @ root.T + 30 * np.eye(size)) / 100

    def shares():
        return random.multinomial(20 - size, [1 / size] * size) + 1

    values = {name: random.integers(-20, 20, size) / 10 for name in "mx"}
    values |= {
        "S": definite(),
        "X": definite(),
        "alpha": shares() / 4,
        "p": shares() / 20,
        "counts": shares(),
    }
    return values | {"nu": size + 4.5, "kappa": 1.5, "a": 3.25, "b": 0.7}


class Numbers:
    def __init__(self, size):
        self.values = numbers(size)
        vars(self).update(self.values)


# A law, its point, and SciPy's counterpart.
SINGLE = [
    (sy.MultivariateNormal(m, covariance=S), "x", lambda v: stats.multivariate_normal(v.m, v.S)),
    (
        sy.MultivariateNormal(S * m, precision=S / kappa),
        "x",
        lambda v: stats.multivariate_normal(v.S @ v.m, v.kappa * inv(v.S)),
    ),
    (sy.MultivariateT(nu, m, scale=S), "x", lambda v: stats.multivariate_t(v.m, v.S, v.nu)),
    (sy.Wishart(nu, scale=S), "X", lambda v: stats.wishart(v.nu, v.S)),
    (sy.InverseWishart(nu, scale=S), "X", lambda v: stats.invwishart(v.nu, v.S)),
    (sy.Dirichlet(alpha), "p", lambda v: stats.dirichlet(v.alpha)),
    (sy.Multinomial(20, p), "counts", lambda v: stats.multinomial(20, v.p)),
]
PRIORS = [
    (sy.NormalWishart(m, kappa, nu, scale=S), "X", lambda v: (stats.wishart(v.nu, v.S), inv(v.kappa * v.X))),
    (
        sy.NormalInverseWishart(m, kappa, nu, scale=S),
        "X",
        lambda v: (stats.invwishart(v.nu, v.S), v.X / v.kappa),
    ),
    (
        sy.NormalGamma(m, S, a, rate=b),
        "kappa",
        lambda v: (stats.gamma(v.a, scale=1 / v.b), inv(v.kappa * v.S)),
    ),
    (
        sy.NormalInverseGamma(m, S, a, scale=b),
        "kappa",
        lambda v: (stats.invgamma(v.a, scale=v.b), v.kappa * inv(v.S)),
    ),
]


def name_of(value):
    return type(value).__name__ if hasattr(value, "density") else ""


def floats(value, values):
    return np.array(with_values(value, values), dtype=float).squeeze()


def density_of(frozen):
    return frozen.pmf if hasattr(frozen, "pmf") else frozen.pdf


@pytest.mark.parametrize("size", [1, 2, 3])
@pytest.mark.parametrize(("law", "point", "oracle"), SINGLE, ids=name_of)
def test_densities_agree_with_scipy(law, point, oracle, size):
    v = Numbers(size + isinstance(law, sy.Dirichlet | sy.Multinomial))
    at, concrete = v.values[point], law.subs(v.values)
    expected = pytest.approx(density_of(oracle(v))(at))
    symbol = sp.MatrixSymbol(point, d, d if point == "X" else 1)
    assert float(sy.evaluate(concrete.density(at))) == expected
    assert float(sy.evaluate(law.density(symbol), v.values)) == expected
    assert np.exp(float(sy.evaluate(law.log_density(symbol), v.values))) == expected
    assert density_of(concrete.to_scipy())(at) == expected


@pytest.mark.parametrize("size", [1, 3])
@pytest.mark.parametrize(("law", "point", "oracle"), PRIORS, ids=name_of)
def test_a_joint_prior_is_its_spread_times_a_normal_law(law, point, oracle, size):
    v = Numbers(size)
    (spread, covariance), at = oracle(v), v.values[point]
    expected = pytest.approx(spread.pdf(at) * stats.multivariate_normal(v.m, covariance).pdf(v.x))
    assert float(sy.evaluate(law.subs(v.values).density([v.x, at]))) == expected
    assert float(sy.evaluate(law.density(x, X if point == "X" else kappa), v.values)) == expected


@pytest.mark.parametrize(("law", "point", "oracle"), PRIORS, ids=name_of)
def test_the_mean_of_a_joint_prior_has_the_covariance_of_its_draws(law, point, oracle):
    v = Numbers(2)
    covariances = []
    for draw in oracle(v)[0].rvs(600, random_state=0):
        setattr(v, point, draw)
        covariances.append(oracle(v)[1])
    centre = law.marginals()[0]
    assert floats(centre.covariance, v.values) == pytest.approx(
        np.mean(covariances, axis=0), rel=0.1, abs=0.01
    )
    assert floats(law.mean[0], v.values) == pytest.approx(v.m)


@pytest.mark.parametrize(("law", "point", "oracle"), SINGLE, ids=name_of)
def test_moments_agree_with_scipy(law, point, oracle):
    v = Numbers(3)
    frozen = oracle(v)
    if isinstance(law, sy.MultivariateT):
        expected = {"mean": v.m, "covariance": v.S * stats.t(v.nu).var()}
    elif isinstance(law, sy.MultivariateNormal):
        expected = {"mean": frozen.mean, "covariance": frozen.cov}
    else:
        expected = {"mean": frozen.mean()} | (
            {"variance": frozen.var()} if point == "X" else {"covariance": frozen.cov()}
        )
    if "covariance" in expected:
        expected["variance"] = np.diag(expected["covariance"])
    for name, value in expected.items():
        assert floats(getattr(law, name), v.values) == pytest.approx(value)
        assert floats(getattr(law.subs(v.values), name), {}) == pytest.approx(value)


def test_moments_that_do_not_exist():
    for read in (
        lambda: sy.MultivariateT(2, m, scale=S).covariance,
        lambda: sy.InverseWishart(3, scale=[[1, 0], [0, 1]]).mean,
    ):
        with pytest.raises(sy.Divergent):
            read()


def test_a_density_is_zero_off_the_support():
    unit = [[1, 0], [0, 1]]
    for matrix in ([[1, 2], [2, 1]], [[1, 1], [1, 1]], [[2, 1], [0, 2]], [[-1, 0], [0, -1]]):
        assert sy.InverseWishart(3, scale=unit).density(matrix) == 0
        assert sy.evaluate(sy.InverseWishart(3, scale=S).density(X), {S: unit, X: matrix}) == 0
    assert sy.evaluate(sy.Dirichlet(alpha).density(p), {alpha: [1, 2], p: [0.5, 0.6]}) == 0
    assert sy.evaluate(sy.Categorical(p).density(k), {p: [0.5, 0.5], k: 2}) == 0


def test_a_vector_given_by_its_entries_takes_data():
    z = sp.IndexedBase("z", shape=(sp.Tuple(1, n),))
    counts = unevaluated(sp.Sum, indicator(sp.Eq(z[i], k)), (i, 1, n))
    entries = sp.FunctionMatrix(d, 1, sp.Lambda((k, sp.Dummy()), alpha[k, 0] + counts))
    assert sy.Dirichlet(entries).subs({"alpha": [1, 2, 3], "z": [0, 2, 2, 2]}) == sy.Dirichlet(2, 2, 6)
    assert sy.Categorical(p).subs({"p": [0.25, 0.75]}).density(1) == sp.Rational(3, 4)
    assert sy.evaluate(sy.Categorical(p).variance, {p: [0.25, 0.75]}) == sp.Rational(3, 16)
    assert sy.Gamma(a + n, rate=sp.Trace(m.T * m)).subs({"m": [1, 2], "n": 3, "a": 1}) == sy.Gamma(4, rate=5)


def test_values_may_come_in_stages():
    law = sy.MultivariateNormal(S * m, precision=kappa * S).subs({d: 2}).subs({"m": [1, 0]})
    expected = sy.MultivariateNormal([2, 0], covariance=[[0.25, 0], [0, 0.5]])
    assert law.subs({"S": [[2, 0], [0, 1]], kappa: 2, "unused": 1}) == expected


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: sy.MultivariateNormal(m, covariance=S).subs({"m": [1, 2], "d": 3}), "d = 3"),
        (lambda: sy.MultivariateNormal(m, covariance=S).subs({"S": [[1, 2], [2, 1]]}), "positive definite"),
        (lambda: sy.MultivariateNormal(m, covariance=S, precision=S), "covariance= or precision="),
        (lambda: sy.MultivariateNormal(m, covariance=sp.MatrixSymbol("B", n, n)), "d by d"),
        (lambda: sy.MultivariateNormal([0, 0], precision=[[1, 1], [1, 1]]), "positive definite"),
        (lambda: sy.MultivariateNormal(S, covariance=S), "a vector"),
        (lambda: sy.MultivariateNormal(m, covariance=S).density(X), "length d"),
        (lambda: sy.MultivariateNormal(m, covariance=S).to_scipy(), "S, d, m"),
        (lambda: sy.Wishart(1, scale=[[1, 0], [0, 1]]), "df above"),
        (lambda: sy.Wishart(3, scale=[[1, 0], [0]]), "one length"),
        (lambda: sy.Wishart(3, scale="S"), "list"),
        (lambda: sy.Dirichlet(alpha).subs({alpha: [1, -1]}), "alpha > 0"),
    ],
)
def test_bad_input_is_named(call, words):
    with pytest.raises(sy.SymbolicError, match=words):
        call()


@pytest.mark.parametrize(("law", "point", "oracle"), SINGLE[:2] + SINGLE[3:6], ids=name_of)
def test_entropy_and_divergence(law, point, oracle):
    v, w = Numbers(2), Numbers(2)
    w.values |= {"S": v.X, "m": v.x, "nu": 5.5, "alpha": [2, 1.5]}
    vars(w).update(w.values)
    draws = oracle(v).rvs(3000, random_state=0)
    own, other = (oracle(u).logpdf(draws.T if point != "x" else draws) for u in (v, w))
    close = {"abs": 4 * (np.std(own) + np.std(other)) / len(draws) ** 0.5}
    assert float(sy.evaluate(law.entropy, v.values)) == pytest.approx(-own.mean(), abs=0.15)
    divergence = law.subs(v.values).kl_divergence(law.subs(w.values))
    assert float(sy.evaluate(divergence)) == pytest.approx((own - other).mean(), **close)


@pytest.mark.parametrize("law", [law for law, *_ in SINGLE[:6] + PRIORS], ids=name_of)
def test_the_density_falls_away_from_the_mode(law):
    law = law.subs(numbers(2) | {"alpha": [2, 3.5]})
    parts = law.mode if len(law.shapes) > 1 else [law.mode]
    top = float(sy.evaluate(law.density(*parts)))
    for place, step in itertools.product(range(len(parts)), (-0.02, 0.02)):
        moved = [np.array(part, dtype=float)[()] for part in parts]
        moved[place] = (
            moved[place] + [step, -step] if np.ndim(moved[place]) == 1 else moved[place] * (1 + step)
        )
        assert 0 < float(sy.evaluate(law.density(*(np.round(part, 6) for part in moved)))) < top
