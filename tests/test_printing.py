"""LaTeX and text: an author's order, unambiguous names, and derivations that compile."""

import random
import shutil
import subprocess

import pytest
import sympy as sp

import symbolic as sy
from symbolic.elaboration.plain import parse_expression
from symbolic.printing.derivation import Derivation, Step
from symbolic.printing.latex import latex
from symbolic.printing.text import text

theta, n0, x0, x, a, b, mu, sigma = sp.symbols("theta n0 x0 x a b mu sigma", real=True)
X, i, n = sp.IndexedBase("x"), sp.Dummy("i"), sp.Symbol("n", integer=True)


@pytest.mark.parametrize(
    ("thing", "expected"),
    [
        (
            theta ** (n0 * x0) * (1 - theta) ** (n0 * (1 - x0)),
            r"\theta^{n_0 x_0} (1 - \theta)^{n_0 (1 - x_0)}",
        ),
        ((theta > 0) & (theta < 1), r"0 < \theta < 1"),
        (sp.Le(0, x) & (x < a) & (b > 0), r"b > 0 \text{ and } 0 \le x < a"),
        (sy.Beta(1 + n0 * x0, 1 + n0 * (1 - x0)), r"\mathrm{Beta}(1 + n_0 x_0, 1 + n_0 (1 - x_0))"),
        (sy.Gamma(a, scale=b), r"\mathrm{Gamma}(a, \text{scale} = b)"),
        (sp.KroneckerDelta(X[n], a), r"\mathbb{I}\{x_n = a\}"),
        (sp.loggamma(a) - a * sp.log(b), r"\log \Gamma(a) - a \log b"),
        (sp.log(x) ** a, r"(\log x)^a"),
        (sp.log(1 + sp.exp(theta)), r"\log(1 + e^{\theta})"),
        (x**2 - 2 * mu * x + mu**2, r"x^2 - 2 \mu x + \mu^2"),
        ((n0 * x0 + x) / (n0 + 1), r"\frac{n_0 x_0 + x}{n_0 + 1}"),
        (sp.Sum(X[i], (i, 1, n)) / n, r"\bar{x}"),
        (3 * 2**x, r"3 \cdot 2^x"),
        (sp.Integral(sp.exp(-x / b), (x, 0, sp.oo)), r"\int_0^{\infty} e^{-x/b} \, \mathrm{d}x"),
        (sp.Symbol("xabs") + sp.Symbol("local"), r"\mathrm{local} + \mathrm{xabs}"),
        (sp.Symbol("a%b"), r"\text{a}\%\text{b}"),
        (sp.Symbol("θ_hat"), r"\hat{\theta}"),
    ],
)
def test_latex_reads_as_a_book_does(thing, expected):
    assert latex(thing) == expected


@pytest.mark.parametrize(
    "pair",
    [
        (sp.Symbol("x1"), sp.Symbol("x_1")),
        (sp.Symbol("x1"), X[1]),
        (sp.Dummy("x"), sp.Dummy("x")),
        (sp.Symbol("x"), sp.Symbol("x", positive=True)),
        (sp.Symbol("theta"), sp.Symbol("θ")),
        (sp.Symbol("pi"), sp.pi),
        (sp.Symbol("e") ** x, sp.exp(x)),
    ],
)
def test_distinct_things_never_print_alike(pair):
    for printer in (latex, text):
        first, second = printer(pair)[1:-1].split(", ")
        assert first != second


def random_expression(rng, depth):
    if not depth:
        return rng.choice(
            [a, b, theta, n0, sp.Integer(rng.randint(-3, 5) or 7), sp.Rational(rng.randint(1, 5), 3)]
        )
    left, right = random_expression(rng, depth - 1), random_expression(rng, rng.randrange(depth))
    options = [
        left + right,
        left - right,
        left * right,
        left / right,
        left ** sp.Rational(rng.randint(-3, 3), 2),
    ]
    return rng.choice([*options, sp.exp(left / 9), sp.log(1 + left**2), (1 + a**2) ** (right / 9)])


def test_text_reads_back_with_the_same_value():
    rng, point, compared = random.Random(1), {a: 0.7, b: 1.3, theta: 0.4, n0: 2.1}, 0
    for _ in range(150):
        expr = random_expression(rng, 3)
        if not expr.has(sp.I, sp.zoo, sp.nan) and (value := expr.subs(point)).is_real:
            back = parse_expression(text(expr), {s.name: s for s in point})
            assert float(back.subs(point)) == pytest.approx(float(value)), text(expr)
            compared += 1
    assert compared > 80


A = sp.Function("A")(theta)
DERIVATION = Derivation(
    "A title",
    [
        Step(A, sp.log(1 + theta / (1 - theta)), "the definition", "∝", detail=True),
        Step(None, -sp.log(1 - theta), "simplify"),
    ],
    (theta > 0) & (theta < 1),
)


def test_a_hidden_line_hands_on_its_left_side_and_its_relation():
    assert "A(theta) ∝ -log(1 - theta)" in DERIVATION.text()
    assert "the definition" not in DERIVATION.text()
    assert "the definition" in DERIVATION.text("full")
    with pytest.raises(sy.SymbolicError, match="brief"):
        DERIVATION.text("long")


def test_assumptions_are_stated_for_the_checker():
    assert r"% symbolic: given 0 < \theta < 1" in DERIVATION.latex()
    assert r"<!-- symbolic: given 0 < \theta < 1 -->" in DERIVATION.markdown()


def test_words_stay_text():
    hostile = r"\input{x} <b>100%</b> $y$ _z_"
    derivation = Derivation(hostile, [Step(sp.Symbol(hostile), x, hostile)])
    for output in (derivation.latex(), derivation.markdown(), derivation._repr_latex_()):
        assert r"\input" not in output
        assert "<b>" not in output


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_long_lines_and_odd_names_compile_and_fit(tmp_path):
    long = sp.expand((a + b + x + 1) ** 5)
    odd = sp.Add(
        *(sp.Symbol(name) for name in ("a%b", "#1", "x^y", "é", "变量", "a b", "{", "\\", "x__2", "~"))
    )
    steps = [
        Step(
            A,
            long,
            "a reason that goes on " * 9,
            condition=sp.And(*(s > k for k, s in enumerate(sp.symbols("c:20")))),
        ),
        Step(None, sp.exp(long / sigma) / long, "θ ≤ 1 & more", "∝"),
        Step(long, odd, "odd names"),
        Step(None, sp.sqrt(long), "a root"),
    ]
    (tmp_path / "steps.tex").write_text(Derivation("100% of θ", steps).latex(document=True), encoding="utf-8")
    run = subprocess.run(
        ["pdflatex", "-interaction=nonstopmode", "steps.tex"], cwd=tmp_path, capture_output=True
    )
    assert run.returncode == 0
    assert b"Overfull" not in run.stdout
