"""`integrate` and `evaluate` where plain SymPy and plain quadrature go wrong."""

import math
from concurrent.futures import ThreadPoolExecutor

import mpmath
import pytest
import scipy.special
import scipy.stats
import sympy as sp
from sympy import Integral, Rational, Sum, binomial, exp, factorial, log, oo, sqrt

import symbolic as sy

x, y, t = sp.symbols("x y t", real=True)
a, b = sp.symbols("a b", positive=True)
k = sp.Symbol("k", integer=True)
n = sp.Symbol("n", integer=True, positive=True)


@pytest.mark.parametrize(
    ("expr", "expected"),
    [
        (Integral(exp(-((x - 1000) ** 4)), (x, -oo, oo)), 2 * math.gamma(1.25)),
        (
            Integral(exp(-(10**12) * (x - 10**6) ** 2) / (1 + x**2), (x, -oo, oo)),
            math.sqrt(math.pi) / 1e6 / (1 + 1e12),
        ),
        (
            Integral(x ** Rational(-99, 100) * sp.cos(x), (x, 0, 1)),
            sum((-1) ** j / math.factorial(2 * j) / (2 * j + 0.01) for j in range(12)),
        ),
        (
            Integral((1 - x) ** Rational(-99, 100) * sp.cos(1 - x), (x, 0, 1)),
            sum((-1) ** j / math.factorial(2 * j) / (2 * j + 0.01) for j in range(12)),
        ),
        (
            Integral(sqrt(exp(-4 * x**4) + exp(-4 * (x - 50) ** 4)), (x, -oo, oo)),
            4 * math.gamma(1.25) / 2**0.25,
        ),
        (Sum(exp(-((k - 5000) ** 2)), (k, 0, oo)), sum(math.exp(-(j**2)) for j in range(-9, 10))),
        (
            Sum(500**k * exp(-500) / factorial(k) * sqrt(k + 1), (k, 0, oo)),
            scipy.stats.poisson(500).expect(
                lambda j: (j + 1) ** 0.5, lb=0, ub=2000, tolerance=0, maxcount=5000
            ),
        ),
        (Sum(log(k) / k ** Rational(3, 2), (k, 1, oo)), -mpmath.zeta(1.5, derivative=1)),
        (Sum(log(k), (k, 1, 10**12)), math.lgamma(1e12 + 1)),
        (
            Integral(Integral(exp(-(x**4) - y**2 * (1 + x**2)), (y, -oo, oo)) * sqrt(1 + x**2), (x, -oo, oo)),
            2 * math.gamma(1.25) * math.sqrt(math.pi),
        ),
        (Integral(x, (x, 1, 0)), -0.5),
        (sp.loggamma(10**9, evaluate=False), math.lgamma(1e9)),
        (exp(t**2) * sp.erfc(t), scipy.special.erfcx(1e8)),
    ],
)
def test_hard_numbers(expr, expected):
    assert float(sy.evaluate(expr, {t: 10**8})) == pytest.approx(float(expected), rel=1e-11)


@pytest.mark.parametrize(
    "expr",
    [
        Integral(1 / x, (x, 0, 1)),
        Integral(exp(-((x - 15) ** 2) / 2) / x, (x, 0, oo)),
        Integral(1 / (x - Rational(1, 2)) ** 2, (x, 0, 1)),
        Integral(log(x) * exp(-(x**2)), (x, -oo, oo)),
        Sum(2**k, (k, 0, oo)),
        Sum(1 / (k * log(k)), (k, 2, oo)),
    ],
)
def test_divergence_is_an_error(expr):
    with pytest.raises(sy.Divergent):
        sy.evaluate(expr)


@pytest.mark.parametrize(
    ("expr", "point"), [(t / y, {t: 0, y: 0}), (log(t), {t: -1}), (sqrt(t), {t: -1}), (sp.gamma(t), {t: -2})]
)
def test_no_real_value_is_an_error(expr, point):
    with pytest.raises(sy.Undefined):
        sy.evaluate(expr, point)


def test_the_point_must_suit_the_symbols():
    with pytest.raises(sy.SymbolicError, match="declared positive"):
        sy.evaluate(sqrt(a**2), {a: -1})
    with pytest.raises(sy.SymbolicError, match="no value was given for b"):
        sy.evaluate(a + b, {a: 1})


def test_more_digits():
    value = sy.evaluate(
        Integral(exp(-(x**4)) * sp.cos(x) ** 2, (x, -oo, oo))
        + Integral(exp(-(x**4)) * sp.sin(x) ** 2, (x, -oo, oo)),
        digits=30,
    )
    assert abs(value - (2 * sp.gamma(Rational(5, 4))).evalf(40)) < 1e-28


def test_an_interior_pole_bounds_the_region():
    result = sy.integrate(1 / (x - t) ** 2, sy.Lebesgue(0, 1), x)
    assert [bool(result.finite_when.subs(t, at)) for at in (-1, 0, Rational(1, 2), 1, 2)] == [
        True,
        False,
        False,
        False,
        True,
    ]
    assert sy.evaluate(result.value, {t: 2}) == Rational(1, 2)


def test_an_integrand_that_may_vanish_converges_there():
    assert sy.integrate(t / x, sy.Lebesgue(0, 1), x).finite_when == sp.Eq(t, 0)


def test_convergence_is_absolute():
    assert sy.integrate((-1) ** k / k, sy.Counting(1, oo), k).finite_when is sp.false
    odd = sy.integrate(
        y * exp(-(y**2) * (1 + x**2)) * (1 + x**2), [sy.Lebesgue(0, oo), sy.Lebesgue()], [x, y]
    )
    assert odd.finite_when is sp.false


def test_terms_that_diverge_alone():
    result = sy.integrate((exp(-a * x) - exp(-b * x)) / x, sy.Lebesgue(0, oo), x)
    assert result.finite_when is sp.true
    assert float(sy.evaluate(result.value, {a: 1, b: 3})) == pytest.approx(math.log(3))


def test_moments_of_a_terminating_series():
    mass = binomial(n, k) * sp.beta(a + k, b + n - k) / sp.beta(a, b)
    for power in (1, 2, 3):
        value = sy.integrate(k**power * mass, sy.Counting(0, n), k).value
        assert float(sy.evaluate(value, {n: 5, a: 2, b: 0.5})) == pytest.approx(
            scipy.stats.betabinom(5, 2, 0.5).moment(power)
        )


def test_joint_entries_agree_with_one_variable_at_a_time():
    f, measures = x ** (a - 1) * y**t * (2 - x - y), [sy.Lebesgue(0, 2), sy.Lebesgue(0, 2 - x)]
    inner = sy.integrate(f, measures[1], y, given=[x > 0, x < 2, t > -1]).value
    nested, joint = sy.integrate(inner, measures[0], x, given=t > -1).value, sy.integrate(f, measures, [x, y])
    assert joint.finite_when == (t > -1)
    assert float(sy.evaluate(joint.value - nested + 1, {a: 0.7, t: -0.3})) == pytest.approx(1)


def test_huge_input_is_answered_or_refused():
    assert sy.integrate(k, sy.Counting(1, 10**12), k).value == 10**12 * (10**12 + 1) // 2
    assert float(sp.log(sy.evaluate(sp.Pow(9, 9**9, evaluate=False)))) == pytest.approx(9**9 * math.log(9))
    assert sy.integrate(x ** (10**9) * exp(-x), sy.Lebesgue(0, oo), x).value == sp.gamma(
        10**9 + 1, evaluate=False
    )
    deep = x
    for _ in range(150):
        deep = sp.exp(deep, evaluate=False)
    with pytest.raises(sy.SymbolicError, match="nested"):
        sy.integrate(deep, sy.Lebesgue(0, 1), x)


def test_the_time_limit_holds_in_a_thread_and_leaves_the_library_usable():
    def region(seconds):
        return sy.integrate(x**t * exp(-y * x), sy.Lebesgue(0, oo), x, timeout=seconds).finite_when

    with ThreadPoolExecutor(1) as pool:
        with pytest.raises(sy.Undecided, match="time limit"):
            pool.submit(region, 1e-9).result()
        assert pool.submit(region, 60).result() == (t > -1) & (y > 0)
