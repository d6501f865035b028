"""Elementary integrals against quadrature, and identities and limits from the books."""

import mpmath
import numpy as np
import pytest
import sympy as sp
from sympy import cos, oo, pi, sin, sqrt

import symbolic as sy
from symbolic.algebra.signs.facts import Facts
from symbolic.integration.tails import limit

x, s, t = sp.symbols("x s t", real=True)


@pytest.mark.parametrize(
    ("f", "lower", "upper"),
    [
        (x * sqrt(2 * x + 3), -1, 1),
        (x**2 * (x + 1) ** sp.Rational(-1, 3), 0, 3),
        (x**3 * (1 - x) / (x + 2) ** 2, 0, 1),
        (x**2 * sqrt(4 - x**2), 0, 1),
        ((1 + x**2) ** sp.Rational(-5, 2), 0, 2),
        (x * sqrt(x) / (3 - x) ** 2, 0, 2),
        (1 / ((x + 1) * (x + 2) * (x + 3)), 0, oo),
        (x**6 / ((x**2 + x + 1) ** 2 * (x - 3)), 0, 2),
        (1 / ((x**2 - 2) * (x**2 + 3)), 2, oo),
        (1 / (2 + cos(x)), 0, 2 * pi),
        (1 / (3 + sin(x) + cos(x)), -1, 9),
        (cos(2 * x) / (5 - 4 * cos(x)) ** 2, 0, 2 * pi),
        (1 / (1 + sin(3 * x) ** 2), 0, 2 * pi),
    ],
)
def test_elementary_integrals(f, lower, upper):
    value = sy.integrate(f, sy.Lebesgue(lower, upper), x).value
    assert not value.has(sp.Integral, sp.hyper)
    points = [lower, lower + 1, mpmath.inf] if upper is oo else mpmath.linspace(lower, float(upper), 13)
    assert float(value) == pytest.approx(float(mpmath.quad(sp.lambdify(x, f, "mpmath"), points)))


def test_a_pole_at_the_end_of_a_period():
    assert sy.integrate(1 / (1 - cos(x)), sy.Lebesgue(0, 2 * pi), x).finite_when is sp.false


def test_poles_that_may_coincide():
    result = sy.integrate(1 / ((x + s) * (x + 1) * (x + 2)), sy.Lebesgue(0, 1), x, given=s > 0)
    for at in (1, 2, 3):
        expected = mpmath.quad(lambda y, at=at: 1 / ((y + at) * (y + 1) * (y + 2)), [0, 1])
        assert float(result.value.subs(s, at)) == pytest.approx(float(expected))


@pytest.mark.parametrize(
    ("claim", "status"),
    [
        (r"\Gamma(1+x)\Gamma(1-x) = \frac{\pi x}{\sin(\pi x)}", "proved"),
        (r"\Gamma(x)\Gamma(-x) = -\frac{\pi}{x\sin(\pi x)}", "proved"),
        (r"\psi(2-x) - \psi(x) = \pi\cot(\pi x) + \frac{1}{1-x}", "proved"),
        (r"\lim_{n\to\infty} \sum_{k=1}^n \frac{n}{n^2+k^2} = \frac\pi4", "proved"),
        (r"\lim_{n\to\infty} \frac1n \sum_{k=0}^{n-1} \sin(\pi k/n) = \frac2\pi", "proved"),
        (r"\lim_{n\to\infty} \sum_{k=1}^{2n} \frac1{n+k} = \log 2", "refuted"),
        (r"\lim_{n\to\infty} \frac{1}{\log n} \sum_{k=1}^n \frac1k = 1", "proved"),
        (r"\lim_{n\to\infty} \sum_{k=1}^n \frac1{k^2} = \frac{\pi^2}6", "proved"),
    ],
)
def test_reflection_and_limits_of_sums(claim, status):
    assert sy.check(claim, given=["0 < x < 1"] * ("x" in claim), timeout=60).status == status


MILLS = sqrt(pi) * x * sp.exp(x**2) * sp.erfc(x)
RATIO = sp.besseli(1, x) / sp.besseli(0, x)


@pytest.mark.parametrize(
    ("f", "point"),
    [
        (x**6 * (MILLS - 1 + 1 / (2 * x**2) - 3 / (4 * x**4)), oo),
        (x**2 * (1 - RATIO - 1 / (2 * x)), oo),
        (x**2 * (sp.besselk(1, x) / sp.besselk(0, x) - 1 - 1 / (2 * x)), oo),
        ((RATIO - x / 2 + x**3 / 16) / x**5, 0),
        ((sp.besselj(0, x) - 1 + x**2 / 4) / x**4, 0),
        ((sp.LambertW(x) - x + x**2) / x**3, 0),
    ],
)
def test_limits_in_which_leading_terms_cancel(f, point):
    with mpmath.workdps(120):
        near = sp.lambdify(x, f, "mpmath")(mpmath.mpf(10) ** (8 if point is oo else -8))
    assert float(limit(f, x, point, -1 if point is oo else 1, Facts())) == pytest.approx(float(near))


def test_the_tail_of_bessels_j():
    # J1 is x/2 near zero, and a wave of height x**(-1/2) far out.
    region = sy.integrate(x**s * sp.besselj(1, x) ** 2, sy.Lebesgue(0, oo), x).finite_when
    assert region == (s > -3) & (s < 0)


def test_a_vector_prior_for_every_count():
    # The means of x and x**2 on the half-line; with n0 <= 0 the kernel's log is convex along s.
    prior = sy.ExponentialFamily(sy.Lebesgue(0, oo), [s, t], [x, x**2], x, [s, t]).conjugate_prior()
    names = prior.n0, *prior.x0
    for point, proper in [((1, 1, 2), True), ((1, 2, 1), False), ((0, 1, 2), False), ((-1, -1, -2), False)]:
        assert prior.proper_when.subs(dict(zip(names, point, strict=True))) == proper


def test_a_long_cauchy_likelihood():
    data = np.random.default_rng(0).standard_cauchy(70).round(2) + 1
    law = sy.Model(sy.Cauchy(t, scale=1), {t: sy.Normal(0, sd=10)}).posterior(data)[t]
    grid = np.linspace(-2, 4, 4001)
    weights = np.exp(-(grid**2) / 200 - np.log1p((grid[:, None] - data) ** 2).sum(axis=1))
    with sy.time_limit(120):
        assert float(sy.evaluate(law.mean, digits=8)) == pytest.approx(grid @ weights / weights.sum())
