"""Plain text means what a statistician means, or is refused."""

import random

import pytest
import sympy as sp

import symbolic as sy
from symbolic.deadline import time_limit
from symbolic.elaboration.plain import parse_condition, parse_expression, parse_measure

x, y, n, m, theta, beta, gamma, lam, sigma, E, N = sp.symbols(
    "x y n m theta beta gamma lambda sigma E N", real=True
)
WHOLE = sp.Contains(m, sp.S.Integers)


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("log(theta/(1-theta))", sp.log(theta / (1 - theta))),
        ("beta*x + gamma - lambda", beta * x + gamma - lam),
        ("ln(θ) + λ²", sp.log(theta) + lam**2),
        ("0.1 + 1e-3", sp.Rational(101, 1000)),
        ("-x^2", -(x**2)),
        ("2^-x", 2**-x),
        ("2**3**2", 512),
        ("e^x", sp.exp(x)),
        ("E*N", E * N),
        ("2x + n(1 - θ)", 2 * x + n * (1 - theta)),
        ("θ^x (1-θ)^(1-x)", theta**x * (1 - theta) ** (1 - x)),
        ("x/2/y", x / (2 * y)),
        ("1/x!", 1 / sp.factorial(x)),
        ("|x - 1| |y|", abs(x - 1) * abs(y)),
        ("Gamma(x)/beta(x, y)", sp.gamma(x) / sp.beta(x, y)),
        ("x, x^2", [x, x**2]),
        ("[x, max(x, 1)]", [x, sp.Max(x, 1)]),
        ("indicator(x = 0)", sp.Piecewise((1, sp.Eq(x, 0)), (0, True))),
    ],
)
def test_expressions(words, expected):
    assert parse_expression(words, {}) == expected


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("0 < θ ≤ 1", (theta > 0) & (theta <= 1)),
        ("x, y > 0", (x > 0) & (y > 0)),
        ("x > 0, y != 1", (x > 0) & sp.Ne(y, 1)),
        ("(x + 1) > 0 and (y < 0 or y > 2)", (x + 1 > 0) & ((y < 0) | (y > 2))),
        ("m integer", WHOLE),
        ("m is a positive integer", WHOLE & (m > 0)),
        ("m in N", WHOLE & (m >= 1)),
        ("x in [0, 1)", (x >= 0) & (x < 1)),
        ("not x > 0", x <= 0),
    ],
)
def test_conditions(words, expected):
    def canonical(condition):
        return condition.replace(lambda part: part.is_Relational, lambda part: part.canonical)

    assert canonical(parse_condition(words, {})) == canonical(expected)


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("dirac(0) + dirac(1)", sy.Dirac(0) + sy.Dirac(1)),
        ("dirac(0)/2 + lebesgue(0, oo, exp(-x))", sy.Dirac(0, 0.5) + sy.Lebesgue(0, sp.oo, sp.exp(-x))),
        ("counting(0, inf, weight=1/x!)", sy.Counting(0, sp.oo, 1 / sp.factorial(x))),
        ("x^2 lebesgue(-1, 1)", sy.Lebesgue(-1, 1, x**2)),
        ("normal(0, variance=sigma^2)", sy.Normal(0, variance=sigma**2)),
        ("0.3 Beta(2, 1) + 0.7 Gamma(2, rate=beta)", 0.3 * sy.Beta(2, 1) + 0.7 * sy.Gamma(2, rate=beta)),
        ("Categorical([0.5, 0.5])", sy.Bernoulli(0.5)),
    ],
)
def test_measures(words, expected):
    assert parse_measure(words, {}).parts(x) == expected.parts(x)


def test_a_list_of_measures_and_known_symbols():
    positive = sp.Symbol("pi", positive=True)
    assert parse_measure("lebesgue(), counting(0, pi)", {"pi": positive}) == [
        sy.Lebesgue(),
        sy.Counting(0, positive),
    ]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("__import__('os').getpid()", "unexpected"),
        ("1/2x", "above or below"),
        ("e^2x", "exponent"),
        ("foo(x)", "no function foo"),
        ("log x", "brackets"),
        ("(x", r"expected '\)'"),
        ("", "ends too soon"),
        ("1/0", "no real value"),
        ("sqrt(-2)", "no real value"),
        ("9**9**9", "too large"),
        ("(2x)^(10^9)", "too large"),
        ("exp(10^9 log(9))", "too large"),
        ("exp(exp(exp(exp(9))))", "too large"),
        ("factorial(10**9)", "too large"),
        ("polygamma(999, 999)", "too large"),
        ("binomial(pi, 999)", "too large"),
        ("sqrt(999! + 1)", "too large"),
        ("1e999999999", "too large"),
        ("(" * 10_000 + "x" + ")" * 10_000, "too deep"),
        ("x+" * 100_000, "too long"),
    ],
    ids=lambda value: value[:20],
)
def test_refusals_name_the_cause(words, cause):
    with pytest.raises(sy.SymbolicError, match=cause):
        parse_expression(words, {})


@pytest.mark.parametrize(
    ("words", "cause"),
    [("x", "expected a measure"), ("dirac(0) + 1", "only to another"), ("Normal(0, 1)", "variance=")],
)
def test_what_is_not_a_measure_is_refused(words, cause):
    with pytest.raises(sy.SymbolicError, match=cause):
        parse_measure(words, {})


VOCABULARY = """x y θ 0 1 2 9 0.5 999 oo e + - * / ^ ! ( ) ( ) [ ] { } | , < = >= and or not in integer ² sd=
log( exp( sqrt( gamma( max( indicator( zeta( binomial( dirac( lebesgue( counting( Beta( Dirichlet( Normal("""
WORDS = VOCABULARY.split()


def test_fuzzed_text_raises_only_our_errors():
    rng, read = random.Random(0), 0
    for _ in range(6000):
        words = " ".join(rng.choices(WORDS, k=rng.randint(1, 7)))
        words += ")" * (words.count("(") - words.count(")"))
        try:
            with time_limit(5):
                rng.choice([parse_expression, parse_condition, parse_measure])(words, {})
            read += 1
        except sy.SymbolicError:
            continue
    assert read > 100
