"""The scalar prover and refuter, on SymPy expressions as written."""

import pytest
import sympy as sp

from symbolic.algebra.sums.statistics import Largest
from symbolic.errors import Undecided
from symbolic.proving.scalar.claims import Claim, replaced
from symbolic.proving.scalar.deciding import prove, refute
from symbolic.proving.scalar.unevaluated import ForAll, Label, Slope, for_all, written

a, b, i, j, k, m, n, t, u, z = sp.symbols("a b i j k m n t u z", real=True)
x, y, mu, arm = (sp.IndexedBase(Label(name, real=True)) for name in ("x", "y", "mu", "arm"))
f, g = sp.Function("f", real=True), sp.Function("g", real=True)


def total(body, index=i, lower=1, upper=n):
    return written(sp.Sum, body, (index, lower, upper))


def integral(body, variable, lower, upper):
    return written(sp.Integral, body, (variable, lower, upper))


def whole(value):
    return written(sp.Contains, value, sp.S.Integers)


def is_proved(left, right, *given, relation="="):
    try:
        proof = prove(Claim(sp.S(left), sp.S(right), relation, given))
    except Undecided:
        return False
    return proof is not None and proof.complete


def refutation(left, right, *given, generic=False):
    return refute(Claim(sp.S(left), sp.S(right), "=", given), generic=generic).refutation


POSITIVE_DATA = for_all(x[i] > 0, i, 1, n)


@pytest.mark.parametrize(("lower", "upper"), [(1, n), (2, n), (1, n - 1)])
def test_an_assumption_reaches_the_elements_in_its_range(lower, upper):
    assert is_proved(total(abs(x[i]), i, lower, upper), total(x[i], i, lower, upper), POSITIVE_DATA)


@pytest.mark.parametrize(("lower", "upper"), [(1, n + 1), (0, n), (1, 2 * n)])
def test_an_assumption_says_nothing_outside_its_range(lower, upper):
    sides = total(abs(x[i]), i, lower, upper), total(x[i], i, lower, upper)
    assert not is_proved(*sides, POSITIVE_DATA)
    assert refutation(*sides, POSITIVE_DATA)


def test_a_numbered_element_needs_a_range_that_is_long_enough():
    assert prove(Claim(x[100], sp.S.Zero, ">", (POSITIVE_DATA,))).conditions == (n >= 100,)
    assert is_proved(x[1], 0, POSITIVE_DATA, relation=">")


@pytest.mark.parametrize(("first", "holds"), [(1, True), (0, False)])
def test_an_index_that_is_data_must_lie_in_the_range(first, holds):
    arms = for_all(whole(arm[u]) & (arm[u] >= first) & (arm[u] <= k), u, 1, t)
    sides = total(abs(mu[arm[u]]), u, 1, t), total(mu[arm[u]], u, 1, t)
    assert is_proved(*sides, arms, for_all(mu[i] > 0, i, 1, k)) == holds


def test_a_definition_holds_on_its_range_only():
    doubled = for_all(sp.Eq(y[i], 2 * x[i]), i, 1, n)
    assert is_proved(total(y[i]), 2 * total(x[i]), doubled)
    assert not is_proved(total(y[i], upper=n + 1), 2 * total(x[i], upper=n + 1), doubled)
    assert refutation(total(y[i], upper=n + 1), 2 * total(x[i], upper=n + 1), doubled)


def test_a_condition_on_one_element_is_not_about_the_others():
    assert not is_proved(total(abs(x[i])), total(x[i]), x[k] > 0)


def test_a_condition_on_a_function_holds_on_its_interval():
    positive = for_all(f(u) > 0, u, 0, 1, "interval()")
    assert is_proved(abs(f(t)), f(t), positive, t > 0, t < 1)
    assert not is_proved(abs(f(t)), f(t), positive, t > 0, t <= 1)


def test_what_a_proof_needs_of_the_data_is_stated_for_their_range():
    (condition,) = prove(
        Claim(total(sp.log(x[i] * a)), total(sp.log(x[i])) + n * sp.log(a), "=", (a > 0,))
    ).conditions
    assert isinstance(condition, ForAll)
    assert condition.args[2:4] == (1, n)


def test_a_product_that_bounds_a_sum_does_not_make_its_factors_whole():
    given = whole(n), n >= 1, a > 0, a <= 1
    assert not is_proved(total(1 / n, k, 1, a * n), 1, *given)
    assert is_proved(total(1 / n, k, 1, a * n), a, *given)


@pytest.mark.parametrize("head", [sp.Sum, sp.Product, sp.Integral, Largest])
def test_a_definition_is_not_captured_by_a_bound_variable(head):
    result = replaced(written(head, a * k, (k, 1, n)), {a: k / n})
    assert result.limits[0][0] != k
    assert result.function.has(k)


def test_an_equation_that_ties_a_variable_stops_a_derivative():
    assert not is_proved(Slope(t * u, t, t), u, sp.Eq(t, sp.exp(u)))
    assert is_proved(Slope(u, t, t), 2 * t, sp.Eq(u, t**2))


def test_a_generic_refutation_ignores_the_edge_of_the_domain():
    root = written(sp.Pow, (a - b) ** 2, sp.S.Half)
    assert refutation(root, a - b)
    assert not refutation(root, a - b, generic=True)
    assert "off by the factor 2" in refute(Claim(2 * sp.exp(a), sp.exp(a), "="), generic=True).how_wrong


def test_agreeing_points_are_counted():
    assert refute(Claim(sp.atan(a) + sp.atan(1 / a), sp.pi / 2, "=", (a > 0,))).supports


def test_a_generic_inequality_is_refuted_near_equality_but_not_at_the_first_n():
    almost = Claim(sp.log(a), a * sp.Rational(3678, 10000), "<=", (a > 0,))
    assert refute(almost, generic=True).refutation
    eventually = Claim(1 + sp.log(n), 3 * sp.log(n), "<=", (whole(n), n >= 1))
    assert refute(eventually).refutation
    assert not refute(eventually, generic=True).refutation
