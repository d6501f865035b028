"""Inequalities, suprema, and the calculus and sums that lead to them."""

import math
import random
from fractions import Fraction
from pathlib import Path

import pytest
import sympy as sp

import symbolic as sy
from symbolic.algebra.signs.facts import Facts
from symbolic.proving.inequalities.convexity import AFFINE, CONCAVE, CONVEX, curvature
from symbolic.proving.inequalities.goals import Goal
from symbolic.proving.inequalities.reals import real_proof

CASES = Path(__file__).parent / "cases"
SECONDS = 120
x, y = sp.symbols("x y", real=True)


@pytest.fixture(autouse=True)
def ample_time():
    with sy.time_limit(SECONDS):
        yield


def from_file(name):
    for number, line in enumerate((CASES / f"{name}.txt").read_text(encoding="utf-8").splitlines(), 1):
        if line and not line.startswith("#"):
            truth, claim, given = (*line.split("@"), "")[:3]
            status = "proved" if truth == "true " else "refuted"
            yield pytest.param(
                claim, [g for g in given.split(";;") if g.strip()], status, id=f"{name}{number}"
            )


@pytest.mark.parametrize(("claim", "given", "status"), [*from_file("inequalities"), *from_file("calculus")])
def test_true_steps_are_proved_and_false_ones_refuted(claim, given, status):
    assert sy.check(claim, given, timeout=SECONDS).status == status


# Each holds with C = 1, and fails for every C < 1.
SHARP = [
    (r"\log(1+x) \ge x - C \frac{x^2}{2}", ["x > 0"]),
    (r"e^x \le 1 + x + C (e-2) x^2", [r"x \le 1"]),
    (r"\log x \le C \frac{x}{e}", ["x > 0"]),
    (r"1 - \Phi(x) \le \frac{C}{x\sqrt{2\pi}} e^{-x^2/2}", ["x > 0"]),
    (r"-p\log p - (1-p)\log(1-p) \le C \log 2", ["0 < p < 1"]),
    (r"-\sum_{i=1}^K p_i \log p_i \le C \log K", ["p_i > 0", r"\sum_{i=1}^K p_i = 1"]),
]


@pytest.mark.parametrize(("claim", "given"), SHARP)
def test_a_constant_nudged_past_its_sharp_value_is_refuted(claim, given):
    draw = random.Random(claim)
    nudge = Fraction(draw.randint(1, 9), 10 ** draw.randint(3, 5))
    for constant, status in ((1 + nudge, "proved"), (1 - nudge, "refuted")):
        written = claim.replace("C", rf"\frac{{{constant.numerator}}}{{{constant.denominator}}}")
        assert sy.check(written, given, timeout=SECONDS).status == status


FALSE_GOALS = [
    Goal(sp.log(1 + x) - x + x**2 / 2, Facts(x > -1)),
    Goal(sp.exp(x) - 1 - x, Facts(), strict=True),
    Goal(x - sp.atan(x), Facts(x >= 0), strict=True),
    Goal(sp.exp(x) - 1 - x * y, Facts(y > 0)),
    Goal(x * sp.log(x) + sp.Rational(36, 100), Facts(x > 0)),
    Goal(2**x - x**2, Facts(x >= 0, sp.Contains(x, sp.S.Integers))),
    Goal(sp.sqrt(x) - sp.log(x) - sp.Rational(62, 100), Facts(x > 0)),
]


@pytest.mark.parametrize("goal", FALSE_GOALS, ids=str)
def test_no_proof_leans_on_the_sample_points(goal, monkeypatch):
    monkeypatch.setattr(Goal, "is_plausible", True)
    monkeypatch.setattr("symbolic.proving.inequalities.search.MOST_GOALS", 60)
    assert real_proof(goal) is None


@pytest.mark.parametrize(
    ("f", "given", "expected"),
    [
        (x * sp.log(x), [x > 0], CONVEX),
        (sp.sqrt(x), [x >= 0], CONCAVE),
        (x * y + 1, [], AFFINE),
        (abs(x - y) + sp.Max(x**2, sp.exp(x)), [], CONVEX),
        (x**3, [], None),
        (x**-2, [sp.Ne(x, 0)], None),
        (y * sp.exp(x), [], None),
        (sp.sqrt(abs(x)), [], None),
        (sp.Min(x**2, 1), [], None),
    ],
)
def test_curvature(f, given, expected):
    assert curvature(f, x, Facts(*given)) == expected


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        (r"\lim_{n\to\infty} \frac{a_n}{n} = 0", [r"a_n \ge n"]),
        (r"\int_0^2 \mathbb{I}\{x \in \mathbb{Z}\} dx = 2", []),
        (r"\arg\max_{x \in [-1,1]} x^2 = 1", []),
        (r"\frac{d^2}{dt^2} \int_0^1 f(x) |x - t| dx = 0", ["0 < t < 1"]),
    ],
)
def test_what_has_no_known_value_is_not_proved(claim, given):
    assert sy.check(claim, given).status in ("undecided", "refuted")


def test_a_conjugate_at_the_edge_is_a_supremum():
    coin, (p, theta) = sy.families.bernoulli(), sp.symbols("p theta")
    assert [coin.convex_conjugate(mean) for mean in (0, 1, 2)] == [0, 0, sp.oo]
    tilted = sy.ExponentialFamily(h=sy.Bernoulli(p), eta=theta, T=x, x=x, theta=theta)
    for mean, expected in ((1, sp.log(4)), (sp.S.Half, sp.log(sp.Rational(4, 3)) / 2)):
        value = tilted.convex_conjugate(mean)
        assert float(value.subs(dict.fromkeys(value.free_symbols, sp.Rational(1, 4)))) == pytest.approx(
            float(expected)
        )


def test_a_conjugate_on_a_face_of_the_simplex():
    assert sy.families.categorical(k=3).convex_conjugate([sp.S.Half, sp.S.Half]) == -sp.log(2)


def test_a_divergence_from_the_edge_is_a_limit():
    coin, third = sy.families.bernoulli(), sp.Rational(1, 3)
    assert float(coin.kl_divergence(third, 0)) == pytest.approx(math.log(3 / 2))
    assert [coin.kl_divergence(*pair) for pair in ((0, 0), (1, 0), (0, third))] == [0, sp.oo, sp.oo]
    with pytest.raises(sy.SymbolicError, match="outside the domain"):
        coin.kl_divergence(third, 2)


def test_a_divergence_refuses_a_symbol_that_shares_a_name_with_the_family():
    with pytest.raises(sy.SymbolicError, match="both named"):
        sy.families.gamma().kl_divergence(list(sp.symbols("a b", positive=True)))


def test_a_bound_on_each_element_is_never_met_by_having_no_elements():
    assert sy.check(r"\theta > 0", r"0 < x_i < \theta").status != "refuted"
