"""Verdicts as a notebook and an HTML report show them."""

import re

import pytest
import sympy as sp

import symbolic as sy
from symbolic.printing.plain import plain_latex
from symbolic.printing.sentences import Sentence

SQUARES = [r"A \in \mathbb{R}^{d \times d}", r"B \in \mathbb{R}^{d \times d}"]


def mathematics(verdict):
    """What is typeset, without the words, braces and spaces."""
    return re.sub(r"\\text\{[^{}]*\}|[{}\s]", "", verdict._repr_latex_())


@pytest.mark.parametrize(
    ("claim", "given", "shown"),
    [
        (r"t (1-t)^3 = 4 t", ["0 < t < 1"], [r"\left(1-t\right)^3=4t", r"\frac(1-t)^34", r"t=\frac1"]),
        (r"\sum_{k=0}^\infty e^{\eta k} = \frac{1}{1 - e^\eta}", [r"\eta \ne 0"], [r"\eta<0"]),
        (r"(AB)^\top = A^\top B^\top", SQUARES, [r"A^\topB^\top", r"A=\beginpmatrix"]),
        (
            r"\mathrm{Var}(X + Y) = \mathrm{Var}(X) + \mathrm{Var}(Y)",
            ["X \\text{ random}", "Y \\text{ random}"],
            [r"X\perpY"],
        ),
        (r"\int_0^\infty x^{a-1} e^{-x} dx = \Gamma(a)", ["a > 0"], [r"\int_0^\infty"]),
        (r"(a+b)^2 = a^2 + 2ab + b^2 = a^2 + b^2", [], [r"\left(a+b\right)^2=", r"=a^2+b^2"]),
    ],
)
def test_the_claim_the_reason_and_the_counterexample_are_mathematics(claim, given, shown):
    verdict = sy.check(claim, given)
    assert [part for part in shown if part not in mathematics(verdict)] == []
    assert rf"\text{{{verdict.status}: " in verdict._repr_latex_()
    assert "*" not in verdict._repr_latex_() and "Matrix" not in verdict._repr_latex_()


def test_the_report_typesets_the_same_parts():
    page = sy.check_text(
        r"\[ \frac{(1-t)^5}{(1-t)^2} \cdot t = 4 t^2 \cdot \frac{1}{t} \]"
        "\n"
        r"\[ \int_0^\infty e^{-a x} dx = \frac{1}{a} \]"
    ).html()
    words = re.sub(r"<math.*?</math>", "#", page)
    assert "holds if </span>#" in words and "**" not in words


def test_a_users_text_stays_text():
    name = sp.Symbol(r"$\input{a}%")
    shown = sy.check(sp.Eq(name**2, name))._repr_latex_()
    assert r"\input" not in shown and not re.search(r"(?<!\\)[$%]", shown.replace("$$", ""))
    assert Sentence("a $b$ ", sp.Rational(1, 2)).shown(str.upper, str.strip) == r"A $B$ \frac{1}{2}"


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        ("-3/4", r"-\frac{3}{4}"),
        ("1.5e+30", r"1.5 \cdot 10^{30}"),
        ("[[1, 2], [sqrt(3), 4]]", r"\begin{pmatrix} 1 & 2 \\ \sqrt{3} & 4 \end{pmatrix}"),
        ("1/2**2", "1/2^{2}"),
        ("p(x[1] | y)", r"{p}({x}_{1}\mid {y})"),
    ],
)
def test_a_witness_in_plain_text(text, latex):
    assert plain_latex(text) == latex


def test_ratios_at_two_points_do_not_pass_for_the_sides():
    verdict = sy.check(r"x^\top x \propto (x^\top x)^2", r"x \in \mathbb{R}^d", wrt="x")
    first, second = (1 / verdict.counterexample[name].norm() ** 2 for name in ("x", "then x"))
    assert verdict.reason.endswith(f"not constant: it is {first} and then {second}") and not verdict.values
