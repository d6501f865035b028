"""The main job for vectors and matrices, derived for symbolic sizes, against SciPy and the scalar engine."""

import pickle
from inspect import signature

import numpy as np
import pytest
import sympy as sp
from scipy import integrate, special, stats

import symbolic as sy
from symbolic import families
from symbolic.algebra.values import with_values
from symbolic.commands.listing import catalogued

d, k, n = sp.symbols("d k n", integer=True, positive=True)
x, mu = sp.MatrixSymbol("x", d, 1), sp.MatrixSymbol("mu", d, 1)
inv, R = np.linalg.inv, sp.Rational


def number(expr, values=None):
    return float(sy.evaluate(with_values(expr, values or {})))


def floats(matrix):
    return np.array(matrix, dtype=float).squeeze()


def vectors(size, count, seed=0):
    return np.random.default_rng(seed).integers(-15, 16, (count, size)) / 10


def definite(size, seed):
    root = np.random.default_rng(seed).integers(-9, 10, (size, size))
    return (root @ root.T + 40 * np.eye(size)) / 100


def test_the_normal_law_in_any_dimension():
    family = families.multivariate_normal()
    prior = family.conjugate_prior()
    (m, S), n0, (x0, X0) = family.theta, prior.n0, prior.x0
    assert isinstance(family, sy.ExponentialFamily) and family.domain == sp.Q.positive_definite(S)
    assert family.distribution == sy.MultivariateNormal(m, covariance=S)
    assert prior.distribution == sy.NormalInverseWishart(x0, n0, n0 - d - 2, scale=n0 * (X0 - x0 * x0.T))
    assert sy.latex(prior.proper_when) == r"n_0 > 2 d + 1 \text{ and } X_0 - x_0 x_0^\top \succ 0"
    assert prior.check_conjugacy(n=n).status == "proved"


@pytest.mark.parametrize(("n0", "second"), [(7, 3), (R(7, 2), 1), (3, 3), (7, R(1, 4)), (-1, 0)])
def test_one_dimension_agrees_with_the_scalar_engine(n0, second):
    general, scalar = families.multivariate_normal().conjugate_prior(), families.normal().conjugate_prior()
    arrays = {"n0": n0, "x0": [R(1, 2)], "X0": [[second]], "mu": [2], "Sigma": [[R(3, 2)]]}
    scalars = {"n0": n0, "x0_1": R(1, 2), "x0_2": second, "mu": 2, "v": R(3, 2)}
    proper = with_values(scalar.proper_when, scalars)
    assert with_values(general.proper_when, arrays) == proper
    assert number(general.family.A, arrays) == pytest.approx(number(scalar.family.A, scalars))
    for name in ["kernel", *["normalizer", "log_normalizer"] * bool(proper)]:
        assert number(getattr(general, name), arrays) == pytest.approx(number(getattr(scalar, name), scalars))


@pytest.mark.parametrize("size", [2, 3])
def test_the_posterior_of_a_mean_and_a_covariance_is_the_books(size):
    m, Psi, n0, data = vectors(size, 1, 1)[0], definite(size, 2), 10, vectors(size, 6)
    X0 = np.round(Psi / n0 + np.outer(m, m), 9)
    prior = families.multivariate_normal().conjugate_prior(n0=n0, x0=[m, X0])
    centre, nu = data.mean(axis=0), n0 - size - 2
    scale = Psi + (data - centre).T @ (data - centre) + n0 * 6 / (n0 + 6) * np.outer(centre - m, centre - m)
    location, posterior = (n0 * m + 6 * centre) / (n0 + 6), prior.update(data)
    at, S = vectors(size, 1, 3)[0], definite(size, 4)
    expected = stats.invwishart(nu + 6, scale).pdf(S) * stats.multivariate_normal(location, S / 16).pdf(at)
    assert number(posterior.density(at, S)) == pytest.approx(expected)
    assert number(posterior.distribution.density(at, S)) == pytest.approx(expected)
    t = stats.multivariate_t(m, Psi * (n0 + 1) / (n0 * (nu - size + 1)), nu - size + 1)
    assert number(prior.evidence([at])) == pytest.approx(t.pdf(at))
    assert number(prior.predictive.density(at)) == pytest.approx(t.pdf(at))


V, C = [0.5, -1.0], definite(2, 9)
MVN = stats.multivariate_normal
# The constants, a parameter from a seed, SciPy's law at it, and a mean of T.
CASES = {
    "multivariate_normal": (
        {},
        lambda s: [vectors(2, 1, s)[0], definite(2, s)],
        lambda t: MVN(*t),
        [[0.1, 0], C],
    ),
    "multivariate_normal_mean_precision": (
        {},
        lambda s: [vectors(2, 1, s)[0], definite(2, s)],
        lambda t: MVN(t[0], inv(t[1])),
        [[0.1, 0], C],
    ),
    "multivariate_normal_location": ({"Sigma": C}, lambda s: vectors(2, 1, s)[0], lambda t: MVN(t, C), V),
    "multivariate_normal_covariance": ({"mu": V}, lambda s: definite(2, s), lambda t: MVN(V, t), C),
    "multivariate_normal_precision": ({"mu": V}, lambda s: definite(2, s), lambda t: MVN(V, inv(t)), C),
    "wishart": ({"d": 2, "nu": 3.5}, lambda s: definite(2, s), lambda t: stats.wishart(3.5, t), C),
    "inverse_wishart": ({"d": 2, "nu": 3.5}, lambda s: definite(2, s), lambda t: stats.invwishart(3.5, t), C),
}


def test_every_family_of_matrices_is_tested():
    assert set(CASES) == {
        name for name, make in families.CATALOGUE.items() if "d" in signature(make).parameters
    }


@pytest.mark.parametrize("name", CASES)
def test_bayes_rule_holds_with_scipys_likelihood(name):
    constants, parameter, law, x0 = CASES[name]
    prior = families.CATALOGUE[name](**constants).conjugate_prior(n0=8, x0=x0)
    data = [definite(2, seed) for seed in (5, 6)] if "wishart" in name else list(vectors(2, 2, 5))
    posterior, evidence = prior.update(data), number(prior.evidence(data))
    for theta in map(parameter, (1, 2)):
        before = number(prior.distribution.density(theta))
        assert number(prior.density(theta)) == pytest.approx(before)
        after = before * np.prod([law(theta).pdf(row) for row in data]) / evidence
        assert number(posterior.distribution.density(theta)) == pytest.approx(after)
    assert prior.check_conjugacy().status == "proved"


def test_the_mean_and_the_divergence():
    family, (m, S), (other, T) = families.multivariate_normal(d=2), (V, C), ([0, 1], definite(2, 1))
    first, second = (floats(with_values(part, {"mu": m, "Sigma": S})) for part in family.mean)
    assert first == pytest.approx(m) and second == pytest.approx(S + np.outer(m, m))
    gap = np.subtract(m, other)
    expected = np.trace(inv(T) @ S) + gap @ inv(T) @ gap - 2 + np.log(np.linalg.det(T) / np.linalg.det(S))
    assert number(family.kl_divergence([other, T], [m, S])) == pytest.approx(expected / 2)
    mean = with_values(families.dirichlet(k=k).mean, {"alpha": [1, 2, 4]})
    assert floats(mean.evalf()) == pytest.approx(special.digamma([1, 2, 4]) - special.digamma(7))


def test_regression_has_a_normal_inverse_gamma_prior():
    y, X, v = sp.MatrixSymbol("y", n, 1), sp.MatrixSymbol("X", n, d), sp.Symbol("v", real=True)
    T, given = [X.T * y, sp.Trace(y.T * y)], sp.Q.positive_definite(X.T * X)
    family = sy.ExponentialFamily(sy.Lebesgue(), [mu / v, -1 / (2 * v)], T, y, [mu, v], given)
    design, data = vectors(2, 5), vectors(5, 1, 1)[0]
    prior = family.subs({"X": design}).conjugate_prior(n0=2, x0=[[0, 0], 3])
    assert isinstance(prior.distribution, sy.NormalInverseGamma)
    shape, scale = 3, 3
    spread = scale / shape * (np.eye(5) + design @ inv(2 * design.T @ design) @ design.T)
    assert number(prior.evidence([data])) == pytest.approx(stats.multivariate_t([0] * 5, spread, 6).pdf(data))


def test_the_natural_parameter_of_the_normal_law():
    H = sp.MatrixSymbol("H", d, d)
    family = sy.ExponentialFamily(sy.Lebesgue(), [mu, H], [x, x * x.T], x, [mu, H])
    a, b, s = sp.symbols("a b s", real=True)
    scalar = sy.ExponentialFamily(sy.Lebesgue(), [a, b], [s, s**2], s, [a, b])
    assert family.domain == sp.Q.positive_definite(-H)
    assert number(family.conjugate_prior(n0=3, x0=[[1], [[2]]]).normalizer) == pytest.approx(
        number(scalar.conjugate_prior(n0=3, x0=[1, 2]).normalizer)
    )


def test_independent_entries():
    h = sy.Counting(0, sp.oo, 1 / sy.product_of(sp.factorial, x))
    prior = sy.ExponentialFamily(h, mu.applyfunc(sp.log), x, x, mu).conjugate_prior(n0=2, x0=[1, 0.5, 3])
    expected = stats.nbinom([3, 2, 7], 2 / 3).pmf([0, 4, 2]).prod()
    assert number(prior.evidence([[0, 4, 2]])) == pytest.approx(expected)


@pytest.mark.parametrize("size", [k, 4])
def test_categories(size):
    prior = families.multinomial(m=6, k=size).conjugate_prior(n0=2, x0=[1, 0.5, 3])
    assert prior.distribution == sy.Dirichlet(3, 2, 7, 4)
    assert prior.update([[1, 2, 0], [0, 0, 6]]).distribution == sy.Dirichlet(4, 4, 13, 7)
    expected = stats.dirichlet_multinomial([3, 2, 7, 4], 6).pmf([1, 2, 0, 3])
    assert number(prior.evidence([[1, 2, 0]])) == pytest.approx(expected)
    draws = families.categorical(k=size).conjugate_prior(n0=4, x0=[0.25] * 3).update([3, 0, 3])
    assert draws.distribution == sy.Dirichlet(3, 2, 2, 4)
    A = with_values(
        families.dirichlet(k=size).A, {"alpha": [1, 2, 3, 4], **{f"alpha{j}": j for j in range(5)}}
    )
    assert number(A) == pytest.approx(special.gammaln([1, 2, 3, 4]).sum() - special.gammaln(10))


def test_two_hundred_categories():
    prior = families.categorical(k=200).conjugate_prior(n0=200, x0=[R(1, 200)] * 199)
    assert prior.update([0, 199, 0]).distribution.alpha == (4, *[2] * 198, 3)
    assert prior.check_conjugacy().status == "proved"


@pytest.mark.parametrize("family", [families.multivariate_normal_covariance(), families.multinomial(k=k)])
def test_update_rules(family):
    prior = family.conjugate_prior()
    assert prior.check_conjugacy(lambda n0, total, T: (n0 + 1, T + total), n=n).status == "proved"
    assert prior.check_conjugacy(lambda n0, total, T: (n0 + 2, total + T)).status == "refuted"
    assert prior.check_conjugacy(lambda n0, total, T: (n0 + 1, total + 2 * T)).status == "refuted"


def test_other_names():
    assert catalogued("gaussian") is families.normal
    assert catalogued("Multivariate Gaussian") is catalogued("mvn") is families.multivariate_normal
    assert catalogued("inverse-gaussian") is catalogued("wald") is families.inverse_gaussian


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: families.multivariate_normal().conjugate_prior(5, [[0, 0], C]), "improper"),
        (lambda: families.multivariate_normal().conjugate_prior(9, [[9, 0], C]), "improper"),
        (lambda: families.multivariate_normal().conjugate_prior(0, total=[[0, 0], C]), "improper"),
        (lambda: families.multivariate_normal().conjugate_prior(9, [[0, 0, 0], C]), "size must be"),
        (lambda: families.wishart().conjugate_prior(9, [[2, 1], [0, 2]]), "symmetric"),
        (lambda: families.wishart(d=3, nu=2), "needs"),
        (lambda: families.wishart(d=1.5), "d"),
        (lambda: families.wishart(d=2).conjugate_prior().update([C, -C]), "observation 2"),
        (lambda: families.multivariate_normal().conjugate_prior().update([[1, 2], [3]]), "observation 2"),
        (lambda: families.multivariate_normal(d=3).conjugate_prior().update([1, 2]), "size must be"),
        (lambda: families.multinomial(m=2, k=k).conjugate_prior().update([[1, 2]]), "observation 1"),
        (lambda: families.multivariate_normal_location(Sigma=[[1, 2], [2, 1]]), "positive definite"),
        (lambda: families.categorical(k=1), "from 2"),
        (lambda: sy.ExponentialFamily(sy.Lebesgue(), mu, x * x.T, x, mu), "d by 1"),
        (lambda: sy.ExponentialFamily(sy.Lebesgue(), mu + x, x, x, mu), "eta mentions x"),
        (lambda: sy.ExponentialFamily(sy.Dirac(0), mu, x, x, mu), "measure of a column"),
        (lambda: sy.ExponentialFamily(sy.Lebesgue(), mu, x, x, mu).A, "empty"),
    ],
)
def test_bad_input_is_named(call, words):
    with pytest.raises(sy.SymbolicError, match=words):
        call()


def test_a_matrix_of_numbers_is_a_constant():
    y, m = sp.MatrixSymbol("y", 2, 1), sp.MatrixSymbol("m", 2, 1)
    family = sy.ExponentialFamily(sy.MultivariateNormal([0, 0], covariance=C), m, y, y, m)
    assert number(family.A, {m: V}) == pytest.approx(V @ C @ V / 2)
    prior = pickle.loads(pickle.dumps(family.conjugate_prior(n0=2, x0=V)))
    assert floats(prior.distribution.mean) == pytest.approx(inv(C) @ V)


def test_the_mean_of_a_wishart_family():
    assert floats(with_values(families.wishart(nu=4).mean, {"V": C})) == pytest.approx(4 * C)
    assert floats(with_values(families.inverse_wishart(nu=4).mean, {"Psi": C})) == pytest.approx(4 * inv(C))


def test_two_categories_have_the_scalar_laws():
    assert families.categorical(k=2).conjugate_prior(n0=2, x0=0.5).distribution == sy.Beta(2, 2)


def test_the_family_of_a_law():
    a, b = sp.symbols("a b", real=True)
    family = sy.ExponentialFamily.from_law(sy.Gamma(a, rate=b), theta=b)
    assert family.conjugate_prior(n0=2, x0=3).distribution == sy.Gamma(2 * a + 1, rate=6)
    with pytest.raises(sy.SymbolicError, match="not a family"):
        sy.ExponentialFamily.from_law(sy.Beta(1, 2))


def test_a_hypergeometric_log_partition_in_two_parameters():
    s, a, b = sp.symbols("s a b", real=True)
    family = sy.ExponentialFamily(sy.Beta(1, 2), a * b, sp.log(s + 1), s, [a, b])
    for power in (1.5, -1, -2):
        expected = np.log(stats.beta(1, 2).expect(lambda t, power=power: (1 + t) ** power))
        assert float(sy.evaluate(family.A, {a: 1, b: power})) == pytest.approx(expected)
    assert family.conjugate_prior().check_conjugacy().status == "proved"


def test_a_scalar_observation_keeps_to_its_atoms():
    s = sp.Symbol("s", real=True)
    logistic = sy.ExponentialFamily(sy.Dirac(0) + sy.Dirac(1), mu.T * x, s, s, mu)
    prior = logistic.conjugate_prior()
    assert logistic.density(2) == 0
    assert prior.check_conjugacy(lambda n0, total, T: (n0 + 1, total + T**2)).status != "refuted"
    with pytest.raises(sy.SymbolicError, match="observation 2"):
        families.categorical(k=k).conjugate_prior().update([1, 0.5])


def test_a_scalar_parameter_on_two_intervals():
    t = sp.Symbol("t", real=True)
    family = sy.ExponentialFamily(sy.Lebesgue(), (1 - t**2) / 2, x.T * x, x, t).subs({d: 2})
    half = integrate.quad(lambda u: np.exp(-3 * (u * u - 1) / 2) * (u * u - 1) / (2 * np.pi), 1, 9)[0]
    assert number(family.conjugate_prior(n0=1, x0=3).normalizer) == pytest.approx(2 * half)
