"""The matrix algebra's SymPy face, against SciPy and against explicit matrices."""

import numpy as np
import pytest
import sympy as sp
from scipy import special, stats

from symbolic.algebra.matrix.expressions import MatrixSum, Member, definite
from symbolic.algebra.matrix.matrices import Matrices
from symbolic.algebra.matrix.multigamma import multigamma

d, n, i, k = sp.symbols("d n i k", integer=True, positive=True)
kappa, nu = sp.symbols("kappa nu", positive=True)
a = sp.Symbol("a", real=True)
x, mu, m = (sp.MatrixSymbol(name, d, 1) for name in ("x", "mu", "m"))
A, P, S = (sp.MatrixSymbol(name, d, d) for name in "APS")
X, y = sp.MatrixSymbol("X", n, d), sp.MatrixSymbol("y", n, 1)
KNOWN = Matrices(definite(P), definite(S))
VALUES = {
    d: 2,
    n: 3,
    kappa: 1.5,
    nu: 4.5,
    m: np.array([[1.0], [-2.0]]),
    P: np.array([[2.0, 0.5], [0.5, 1.0]]),
    X: np.array([[1.0, 2.0], [0.0, -1.0], [3.0, 1.0]]),
    y: np.array([[0.5], [1.0], [-1.0]]),
}


def number(expr):
    """The value at VALUES, by NumPy."""
    if expr in VALUES or not expr.args:
        return VALUES[expr] if expr in VALUES else float(expr)
    first, *others = args = [number(arg) for arg in expr.args]
    if isinstance(expr, sp.MatMul):
        arrays = [arg for arg in args if np.ndim(arg)]
        return np.prod([arg for arg in args if not np.ndim(arg)]) * np.linalg.multi_dot(
            [*arrays, np.eye(arrays[-1].shape[1])]
        )
    rules = {
        sp.MatAdd: lambda: sum(others, first),
        sp.Inverse: lambda: np.linalg.inv(first),
        sp.Transpose: lambda: first.T,
        sp.Trace: lambda: np.trace(first),
        sp.Determinant: lambda: np.linalg.det(first),
        multigamma: lambda: np.exp(special.multigammaln(*args)),
    }
    return rules.get(type(expr), lambda: float(expr.func(*map(sp.Float, args))))()


def log_normal(point, mean, covariance):
    gap = point - mean
    return -sp.Trace(gap.T * covariance.I * gap) / 2 - sp.log(sp.Determinant(2 * sp.pi * covariance)) / 2


def test_the_evidence_of_a_regression_is_a_normal_density():
    joint = log_normal(y, X * x, kappa * sp.Identity(n)) + log_normal(x, m, P)
    value, condition = KNOWN.log_integral(joint, x)
    design = VALUES[X]
    law = stats.multivariate_normal(
        (design @ VALUES[m]).ravel(), 1.5 * np.eye(3) + design @ VALUES[P] @ design.T
    )
    assert condition is sp.true
    assert number(value) == pytest.approx(law.logpdf(VALUES[y].ravel()))


@pytest.mark.parametrize("inverted", [False, True])
def test_a_wishart_integral_normalises_its_kernel(inverted):
    power, against = (-(nu + d + 1) / 2, S.I) if inverted else ((nu - d - 1) / 2, S)
    kernel = power * sp.log(sp.Determinant(S)) - sp.Trace(P * against) / 2
    value, condition = KNOWN.log_integral(kernel, S)
    law = stats.invwishart(4.5, VALUES[P]) if inverted else stats.wishart(4.5, np.linalg.inv(VALUES[P]))
    assert number(value) == pytest.approx(-np.trace(VALUES[P]) / 2 - law.logpdf(np.eye(2)))
    assert [bool(condition.subs({d: 3, nu: df})) for df in (2, 2.1)] == [False, True]


def test_a_gaussian_integral_needs_the_symmetric_part_to_be_definite():
    _, condition = Matrices().log_integral(-sp.Trace(x.T * A * x), x)
    assert condition.function == sp.Q.positive_definite
    assert Matrices().equal(condition.arguments[0], A + A.T)
    assert KNOWN.log_integral(sp.Trace(x.T * P * x), x) == (sp.oo, sp.false)


def test_integrating_out_a_mean_leaves_the_scatter_about_the_sample_mean():
    joint = sp.Sum(log_normal(Member(x, i), mu, S), (i, 1, n)) + log_normal(mu, m, S / kappa)
    kernel = KNOWN.in_definite(KNOWN.log_integral(joint, mu)[0], S)
    mean = MatrixSum(Member(x, k), (k, 1, n)) / n
    scatter = MatrixSum((Member(x, i) - mean) * (Member(x, i) - mean).T, (i, 1, n))
    assert kernel.power == -n / 2
    assert KNOWN.equal(kernel.inverse, scatter + kappa * n / (kappa + n) * (mean - m) * (mean - m).T)
    assert KNOWN.proves(definite(P + kernel.inverse))
    assert not KNOWN.proves(definite(kernel.inverse))


def test_one_component_of_a_mixture_sees_only_its_own_data():
    z = sp.IndexedBase("z", integer=True)
    form = KNOWN.quadratic(sp.Sum(log_normal(Member(x, i), Member(mu, z[i]), S), (i, 1, n)), Member(mu, k))
    own = sp.Piecewise((1, sp.Eq(k, z[i])), (0, True))
    assert KNOWN.equal(form.precision, sp.Sum(own, (i, 1, n)) * S.I)
    assert KNOWN.equal(form.linear, S.I * MatrixSum(own * Member(x, i), (i, 1, n)))


@pytest.mark.parametrize(
    "kernel", [sp.Trace(x.T * x) ** 2, sp.Abs(sp.Trace(m.T * x)), sp.log(sp.Determinant(P + x * x.T))]
)
def test_what_is_not_quadratic_is_refused(kernel):
    assert KNOWN.quadratic(kernel, x) is None


@pytest.mark.parametrize("kernel", [sp.Trace(S * S), sp.log(sp.Determinant(P + S)), sp.Determinant(S)])
def test_what_is_no_wishart_kernel_is_refused(kernel):
    assert KNOWN.in_definite(kernel, S) is None


def test_common_scalars_come_out_of_inverses_and_determinants():
    assert KNOWN.simplified((kappa * S.I + n * S.I).I).doit() == S / (kappa + n)
    assert KNOWN.simplified(sp.log(sp.Determinant(kappa * sp.Identity(n)))) == n * sp.log(kappa)


def test_conditions_are_reduced_to_what_is_open():
    assert Matrices().reduced(definite(kappa * A.I)) == definite(A)
    assert KNOWN.reduced(definite(a * S)) == (a > 0)
    assert KNOWN.reduced(definite(X.T * X)) == definite(X.T * X)


def test_the_multivariate_gamma_function_agrees_with_scipy():
    for size in (1, 3, 20):
        assert float(sp.log(multigamma(sp.Rational(25, 2), size).evalf())) == pytest.approx(
            special.multigammaln(12.5, size)
        )
