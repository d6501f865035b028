"""Narrow features that lie between the nodes. The expected values come from mpmath, told where they are."""

import mpmath
import pytest
import sympy as sp
from sympy import Integral, Rational, Sum, cos, exp, oo, sin

import symbolic as sy

x, y = sp.symbols("x y", real=True)
k = sp.Symbol("k", integer=True)
DOTTIE = 0.7390851332151607
BASE = exp(-(x**4))
TWO_ZEROS = sp.expand((x - Rational(3, 5)) * (x - Rational(61, 100)) * (x**2 + 1))


def step(at):
    return sp.tanh(10**6 * (x**3 - at**3))


def reference(f, lower, upper, places):
    cuts = {place + way * 10.0**-power for place in places for way in (-1, 1) for power in range(1, 8)}
    ends = sorted({lower, upper, *places, *(cut for cut in cuts if lower < cut < upper)})
    return float(mpmath.quad(sp.lambdify(x, f, "mpmath"), ends))


@pytest.mark.parametrize(
    ("f", "places"),
    [
        (BASE * (1 + 10**4 * exp(-(10**8) * (cos(x) - x) ** 2)), [DOTTIE]),
        (BASE * (1 + exp(-(10**8) * (cos(x) - x) ** 2) / 100), [DOTTIE]),
        (BASE * (1 - exp(-(10**8) * (x - Rational(7, 10)) ** 2)), [0.7]),
        (BASE * (1 + 1 / (10**10 * (x * exp(x) - 1) ** 2 + 1)), [0.5671432904097838]),
        (BASE * (1 + 100 * exp(10**8 * (cos(x / 2 - Rational(1, 3)) - 1))), [2 / 3]),
        (BASE * (3 + step(Rational(1, 2)) - step(Rational(501, 1000))), [0.5, 0.501]),
        (BASE * exp(-(10**12) * TWO_ZEROS**2), [0.6, 0.61]),
        (BASE * (1 + 1000 * sin(x / 2 + 1) ** 10**8), [float(sp.pi - 2)]),
        (BASE + sp.erf(x) * exp(-(10**8) * (x + sin(x) - 3) ** 2), [2.179757066480030]),
    ],
    ids=["spike", "low bump", "dip", "pole nearby", "double zero", "box", "twins", "wave", "far"],
)  # fmt: skip
def test_a_narrow_feature_is_not_missed(f, places):
    value = sy.evaluate(Integral(f, (x, -oo, oo)), digits=12, timeout=100)
    assert float(value) == pytest.approx(reference(f, -4, 4, [0, *places]), rel=1e-9)


def test_a_narrow_ridge_in_two_variables():
    spiked = BASE * (1 + 10**4 * exp(-(10**8) * (cos(x) - x) ** 2))
    section = mpmath.quad(lambda t: mpmath.exp(-(t**4) - t), [0, 1])
    value = sy.evaluate(Integral(spiked * exp(-(y**4) - y), (y, 0, 1), (x, 0, 1)), digits=4, timeout=100)
    assert float(value) == pytest.approx(float(section) * reference(spiked, 0, 1, [DOTTIE]), rel=1e-3)


@pytest.mark.parametrize("tail", [exp(-(k**2)), 1 / (k**3 + k + 1) ** 2])
def test_a_lone_large_term_far_out(tail):
    term = tail + exp(-((k + sp.log(k) - 5000) ** 2))
    at = sp.lambdify(k, term, "mpmath")
    expected = mpmath.fsum(at(mpmath.mpf(j)) for j in [*range(1, 400), *range(4970, 5010)])
    assert float(sy.evaluate(Sum(term, (k, 1, oo)), timeout=100)) == pytest.approx(float(expected), rel=1e-9)


def test_terms_that_jump_are_not_taken_for_a_smooth_curve():
    rare = sp.Piecewise((1, sp.Eq(sp.Mod(k, 1000), 1)), (0, True))
    assert float(sy.evaluate(Sum(rare * exp(-k / 200), (k, 1, oo)))) == pytest.approx(
        mpmath.exp(-1 / 200) / (1 - mpmath.exp(-5))
    )
    with pytest.raises(sy.Undecided):
        sy.evaluate(Sum(rare / k**2, (k, 1, oo)))


def test_a_fast_wave_is_not_taken_for_many_spikes():
    f = BASE * (2 + cos(30 * x))
    expected = mpmath.quad(sp.lambdify(x, f, "mpmath"), mpmath.linspace(-3, 3, 31))
    assert float(sy.evaluate(Integral(f, (x, -oo, oo)), digits=8, timeout=100)) == pytest.approx(
        float(expected)
    )
