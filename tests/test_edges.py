"""Zero bases, empty ranges, boundaries of a domain and maxima that do not exist. Values are from calculus."""

import math

import pytest
import sympy as sp
from sympy import Integral, Rational, Sum, exp, factorial, log, oo, sqrt

import symbolic as sy
from symbolic import Counting, Dirac, ExponentialFamily, Lebesgue, evaluate, integrate

x, y, a, b, t = sp.symbols("x y a b t", real=True)
k = sp.Symbol("k", integer=True)
n = sp.Symbol("n", integer=True, nonnegative=True)


def tilted(h, eta=t, T=x):
    return ExponentialFamily(h, eta, T, x, t)


def test_a_base_that_may_be_zero():
    assert evaluate(integrate(a**x, Lebesgue(0, 1), x).value, {a: 0}) == 0
    assert integrate((a**2) ** x / x, Lebesgue(0, 1), x).finite_when == sp.Eq(a, 0)


def test_a_null_factor_makes_a_product_converge_but_a_cancelled_one_does_not():
    region = integrate(x * exp(y), [Counting(0, n), Lebesgue(0, oo)], [x, y]).finite_when
    assert [evaluate(region, {n: count}) for count in (0, 1)] == [True, False]
    with pytest.raises(sy.Divergent):
        _ = integrate(x / y, [Lebesgue(-1, 1), Lebesgue(0, 1)], [x, y]).value


def test_an_atom_of_no_mass_asks_nothing_of_the_integrand():
    value = integrate(log(x), Counting(0, 3, x), x).value
    assert float(value) == pytest.approx(2 * math.log(2) + 3 * math.log(3))


@pytest.mark.parametrize(
    ("expr", "expected"),
    [
        (Integral(y, (y, x, 0), (x, -1, 2)), -1.5),
        (
            Sum(exp(-(k**2)) + exp(-((log(k + 1) - 6) ** 2) * 10**4), (k, 0, oo)),
            sum(math.exp(-(j**2)) + math.exp(-((math.log(j + 1) - 6) ** 2) * 1e4) for j in range(900)),
        ),
        (sp.Derivative(t**2, t), 6),
    ],
)
def test_evaluate(expr, expected):
    assert float(evaluate(expr, {t: 3})) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("expr", "error"),
    [
        (Integral(x / y, (x, -1, 1), (y, 0, 1)), sy.Divergent),
        (Integral(exp(-(x**2)) / sp.cos(x / 10) ** 2, (x, 0, oo)), sy.Undecided),
        (Integral(exp(-(x**2)) / (exp(x) - 100 * x - 500) ** 2, (x, 0, oo)), sy.Undecided),
        (Sum((-1) ** k / k, (k, 1, oo)), sy.Undecided),
        (t * Integral(1 / x, (x, 0, 1)), sy.Divergent),
        (t * log(t - 1) * Integral(x**x, (x, 0, 1)), sy.Undefined),
    ],
)
def test_evaluate_gives_no_number(expr, error):
    with pytest.raises(error):
        evaluate(expr, {t: 0})


def test_weights_of_a_counting_measure_bound_the_constants():
    assert tilted(Counting(0, 3, a - x)).domain == (a >= 3)
    region = integrate(1, Counting(0, n, 3 - x), x).finite_when
    assert [evaluate(region, {n: count}) for count in (3, 4)] == [True, False]
    for measure, xs in (
        (Counting(0, oo, (100 - x) / 2**x), x),
        ([Lebesgue(-1, 1), Lebesgue(0, 1, x)], [x, y]),
    ):
        with pytest.raises(sy.SymbolicError, match="negative"):
            _ = integrate(1, measure, xs).finite_when


def test_moments_at_a_boundary_where_they_may_be_infinite():
    power = tilted(Lebesgue(1, oo, x**a))
    assert evaluate(power.mean, {t: 0, a: -3}) == 2
    with pytest.raises(sy.Undefined):
        evaluate(power.mean, {t: 0, a: Rational(-3, 2)})
    assert float(evaluate(tilted(Lebesgue(1, oo, x**-2)).entropy, {t: 0})) == pytest.approx(2)
    assert float(tilted(Lebesgue(weight=1 / (1 + x**2))).entropy) == pytest.approx(math.log(4 * math.pi))


def test_induction_needs_the_step_from_every_prior():
    prior = sy.families.bernoulli().conjugate_prior(n0=1, x0=0.5)
    assert prior.check_conjugacy(update=lambda n0, total, T: (2 * n0, total + T))
    assert not prior.check_conjugacy(update=lambda n0, total, T: (2 * n0, total + T), n=5)
    assert prior.check_conjugacy(update=lambda n0, total, T: (n0 + 1, total + T), n=5)


@pytest.mark.parametrize(
    ("family", "data"),
    [
        (tilted(Counting(1, oo, 1 / factorial(x))), [1, 1]),
        (tilted(Lebesgue(0, 1)), [1]),
        (sy.families.gamma(), [2, 2]),
        (ExponentialFamily(Counting(0, oo, 1 / factorial(x)), log(k), x, x, k), [1, 2]),
    ],
)
def test_no_estimate_is_made_up(family, data):
    with pytest.raises(sy.SymbolicError):
        family.mle(data)


def test_a_maximum_on_a_closed_edge_is_not_denied():
    with pytest.raises(sy.Undecided):
        ExponentialFamily(Lebesgue(), [a, b], [x, x**2], x, [a, b], given=a >= 0).mle([-1, -3])


def test_an_estimate_of_zero():
    assert abs(tilted(Lebesgue(0, 1)).mle([0.5])) == pytest.approx(0, abs=1e-300)


def test_a_formula_for_the_maximum_keeps_its_condition():
    wald = tilted(Lebesgue(0, oo, exp(-1 / x) / x ** Rational(3, 2)))
    assert evaluate(wald.from_mean(a), {a: 2}) == Rational(-1, 4)
    assert wald.kl_divergence(0, 0) == 0
    for formula in (wald.from_mean(a), wald.convex_conjugate(a)):
        with pytest.raises(sy.Undefined):
            evaluate(formula, {a: -1})


@pytest.mark.parametrize("density", [x * exp(t * x), sqrt(x) * exp(t * x)])
def test_a_density_must_be_positive(density):
    with pytest.raises(sy.SymbolicError, match="negative or not real"):
        ExponentialFamily.from_density(density, Lebesgue(-1, 1), x, t)


def test_any_density_on_two_points_is_a_family():
    cases = sp.Piecewise((t, sp.Eq(x, 1)), (1 - t, True))
    assert ExponentialFamily.from_density(cases, Dirac(0) + Dirac(1), x, t).distribution == sy.Bernoulli(t)
    assert ExponentialFamily.from_density((1 + t * x) / 2, Dirac(-1) + Dirac(1), x, t).mean == (1 + t) / 2


def test_an_empty_range_is_no_part_of_the_support():
    prior = tilted(Lebesgue(0, 1, exp(-(x**3))) + Lebesgue(2, a)).conjugate_prior(1, total=b)
    points = [(1, 0.5), (1, 1.5), (3, 1.5), (-1, -0.5)]
    assert [evaluate(prior.proper_when, {a: end, b: total}) for end, total in points] == [
        True,
        False,
        True,
        False,
    ]


def test_the_least_value_of_a_statistic_may_lie_beside_a_jump():
    T = sp.Piecewise((x - 9, x > 3), (x, True))
    prior = tilted(Counting(0, oo, 1 / (x**2 + 1)), T=T).conjugate_prior(1, total=b)
    assert [evaluate(prior.proper_when, {b: total}) for total in (-5, -4.5)] == [False, True]


def test_a_constant_factor_that_may_be_zero():
    result = integrate(a / y, [Lebesgue(0, 1), Lebesgue(0, 1)], [x, y])
    assert (result.finite_when, result.value) == (sp.Eq(a, 0), 0)


def test_periodic_factors_and_negative_bases():
    assert integrate((2 + sp.sin(x)) * x**a, Lebesgue(1, oo), x).finite_when == (a < -1)
    assert integrate(sp.sin(x) / x, Lebesgue(0, oo), x).finite_when is sp.false
    assert tilted(Lebesgue(0, oo, sp.sin(x) ** 2)).domain == (t < 0)
    region = integrate(a**x, Lebesgue(0, oo), x).finite_when
    assert [evaluate(region, {a: base}) for base in (-0.5, 0, 0.5, 1)] == [False, True, True, False]
