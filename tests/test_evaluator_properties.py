"""The evaluator's numbers against SymPy's and mpmath's, and its veto against a corrupted table of kernels."""

import random
from dataclasses import replace
from fractions import Fraction

import mpmath
import pytest
import sympy as sp
from sympy import cos, exp, oo, pi

import symbolic as sy
from symbolic.integration.table import TABLE
from symbolic.numerics.evaluator.trials import trials
from symbolic.terms.building import MINUS_ONE, ONE, apply, number, plus, power, times
from symbolic.terms.claims import Claim
from symbolic.terms.functions import FUNCTIONS
from symbolic.terms.nodes import Array, Bind, Derivative, Variable

MPMATH = {
    "Abs": abs,
    "ceiling": mpmath.ceil,
    "Ei": mpmath.ei,
    "erfcinv": lambda z: mpmath.erfinv(1 - z),
    "LambertW": mpmath.lambertw,
    "RisingFactorial": mpmath.rf,
    "uppergamma": mpmath.gammainc,
    "lowergamma": lambda s, z: mpmath.gammainc(s, 0, z),
    "betainc_regularized": lambda *args: mpmath.betainc(*args, regularized=True),
}
PARAMETERS = {1: [], 2: [2], 3: [Fraction(1, 2), 2], 4: [2, 3, Fraction(1, 8)]}


def first(left, right=ONE, count=1, **options):
    return list(trials(Claim(left, "=", right), count, **options))[-1]


def as_float(text):
    return float(Fraction(text))


@pytest.mark.parametrize("name", FUNCTIONS)
def test_functions_and_their_derivatives_are_those_of_mpmath(name):
    x, parameters = Variable("x"), PARAMETERS[FUNCTIONS[name].arity]
    at = Fraction(11 if name == "acosh" else 3, 8)
    term = apply(name, *map(number, parameters), x)

    def exact(z):
        return mpmath.re((MPMATH.get(name) or getattr(mpmath, name))(*map(float, parameters), z))

    for order in range(1 if name == "lerchphi" else 3):
        found = as_float(first(Bind("at", x, number(at), term)).values[0])
        assert found == pytest.approx(float(mpmath.diff(exact, float(at), order)), rel=1e-6, abs=1e-9)
        term = Derivative(term, x)


def random_matrix(rng, letters, depth):
    """A square matrix as a term, and as a function of SymPy matrices."""
    if depth == 0:
        letter = rng.choice(letters)
        return letter, lambda values: values[letter.name]
    (a, f), (b, g) = (random_matrix(rng, letters, rng.randrange(depth)) for _ in range(2))
    return rng.choice(
        [
            (plus(a, b), lambda v: f(v) + g(v)),
            (times(a, b), lambda v: f(v) * g(v)),
            (times(apply("transpose", a), b), lambda v: f(v).T * g(v)),
            (times(power(a, MINUS_ONE), b), lambda v: f(v).adjugate() / f(v).det() * g(v)),
            (times(a, apply("det", b)), lambda v: f(v) * g(v).det()),
            (apply("hadamard", a, b), lambda v: f(v).multiply_elementwise(g(v))),
        ]
    )


@pytest.mark.parametrize("seed", range(20))
def test_a_matrix_witness_gives_its_values_and_its_gradient_in_sympy(seed):
    d = Variable("d")
    letters = [Variable(name, type=Array(d, d)) for name in "AB"]
    term, exact = random_matrix(random.Random(seed), letters, 3)
    scalar = apply("trace", times(term, *letters))
    corner = apply("entry", Derivative(scalar, letters[0]), ONE, number(2))
    trial = first(scalar, corner, generic=True)
    step, values = sp.Symbol("step"), {name: sp.Matrix(trial.point[name]) for name in "AB"}
    values["A"][0, 1] += step
    moved = (exact(values) * values["A"] * values["B"]).trace()
    expected = [float(value.subs(step, 0)) for value in (moved, moved.diff(step))]
    assert trial.rigorous
    assert [*map(as_float, trial.values)] == pytest.approx(expected, rel=1e-7)


x = sp.Symbol("x", real=True)
THIRD = sp.Rational(1, 3)
KERNELS = {
    "the Gamma integral": (x**THIRD * exp(-2 * x), 0, oo),
    "the Beta integral": (x**THIRD * (1 - x) ** THIRD, 0, 1),
    "the Beta integral on the half-line": (x**THIRD * (1 + x) ** (-10 * THIRD), 0, oo),
    "the Gaussian integral": (exp(x - x**2), -oo, oo),
    "the Gaussian integral on the half-line": (exp(x - x**2), 0, oo),
    "the Gaussian integral on an interval": (exp(3 * x - x**2), 0, 1),
    "the integral of an exponential": (exp(3 * x), 0, 1),
    "the Gamma integral in 1/x": (x**-3 * exp(-2 / x), 0, oo),
    "the integral for Bessel's K": (x**THIRD * exp(-x - 2 / x), 0, oo),
    "the integral for Bessel's I": (exp(2 * cos(x)), 0, 2 * pi),
    "Student's integral": ((1 + x**2) ** (-7 * THIRD), -oo, oo),
    "Cauchy's integral for Pearson's type IV": (exp(sp.atan(x)) / (1 + x**2) ** 2, -oo, oo),
    "Bose's integral": (x**2 / (exp(x) - 1), 0, oo),
    "Fermi's integral": (x**THIRD / (exp(x) + 1), 0, oo),
    "Kummer's integral": (x**THIRD * (1 - x) ** THIRD * exp(x), 0, 1),
    "Euler's integral": (x**THIRD * (1 - x) ** THIRD * (1 + x / 2) ** (-2 * THIRD), 0, 1),
    "Euler's integral on the half-line": (
        x**THIRD * (1 + x) ** (-7 * THIRD) * (2 + x) ** (-5 * THIRD),
        0,
        oo,
    ),
    "Tricomi's integral": (x**THIRD * (1 + x) ** (-2 * THIRD) * exp(-x), 0, oo),
    "the parabolic cylinder integral": (x**THIRD * exp(x - x**2), 0, oo),
    "Weber's integral": (x**THIRD * sp.besseli(1, x) * exp(-(x**2)), 0, oo),
    "the Laplace transform of Bessel's I": (x**THIRD * sp.besseli(1, x) * exp(-2 * x), 0, oo),
    "the Gaussian integral of an error function": (sp.erfc(x + 1) * exp(-(x**2)), -oo, oo),
    "the Mellin transform of Bessel's K": (x**2 * sp.besselk(THIRD, x), 0, oo),
}


@pytest.fixture
def corrupt():
    """Make one entry's value a thousandth too large, and leave none of its results in SymPy's cache."""
    sound = list(TABLE)

    def change(entry):
        def formula(*args, **features):
            found = entry.formula(*args, **features)
            return found and (found[0], lambda: found[1]() * sp.Rational(1001, 1000))

        TABLE[TABLE.index(entry)] = replace(entry, formula=formula)
        sp.core.cache.clear_cache()

    yield change
    TABLE[:] = sound
    sp.core.cache.clear_cache()


@pytest.mark.parametrize("entry", TABLE, ids=lambda entry: entry.name)
def test_a_corrupted_entry_proves_nothing(entry, corrupt):
    f, lower, upper = KERNELS[entry.name]
    right = sy.integrate(f, sy.Lebesgue(lower, upper), x).value
    corrupt(entry)
    wrong = sy.integrate(f, sy.Lebesgue(lower, upper), x).value
    assert float(sy.evaluate(wrong) / sy.evaluate(right)) == pytest.approx(1.001)
    integral = sp.Integral(f, (x, lower, upper))
    if wrong.has(sp.I):
        # A claim holds no complex number, so it says that the integral is beyond the halfway mark.
        halfway = sp.Rational(str(sy.evaluate((right + wrong) / 2, digits=8)))
        assert sy.check(sp.Gt(integral, halfway, evaluate=False)).status != "proved"
    else:
        assert sy.check(sp.Eq(integral, wrong, evaluate=False)).code == "veto"
