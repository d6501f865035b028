"""`check`, on textbook steps and on what its verdicts say."""

import json
import pickle
import time
from pathlib import Path

import pytest
import sympy as sp

import symbolic as sy

CASES = Path(__file__).parent / "cases"
# These agree at every point tried, and no rule proves them.
ONLY_SUPPORTED = {"beta-binomial-tail"}


def published():
    for case in json.loads((CASES / "claims.json").read_text(encoding="utf-8")):
        status = "supported" if case["id"] in ONLY_SUPPORTED else "proved" if case["true"] else "refuted"
        yield pytest.param(case["latex"], case["given"], case.get("in", []), status, id=case["id"])


def from_textbooks():
    for number, line in enumerate(
        (CASES / "textbook_claims.txt").read_text(encoding="utf-8").splitlines(), 1
    ):
        if line and not line.startswith("#"):
            truth, claim, *lists = (*line.split("@"), "", "")[:4]
            given, wrt = ([item.strip() for item in items.split(";;") if item.strip()] for items in lists)
            yield pytest.param(
                claim, given, wrt, "proved" if truth == "true " else "refuted", id=f"line{number}"
            )


@pytest.mark.parametrize(("claim", "given", "wrt", "status"), [*published(), *from_textbooks()])
def test_true_steps_are_proved_and_false_ones_refuted(claim, given, wrt, status):
    verdict = sy.check(claim, given, wrt, timeout=20)
    assert verdict.status in (status, "proved" if status == "supported" else status), verdict
    assert bool(verdict) == (verdict.status == "proved")


@pytest.mark.parametrize(
    ("claim", "given", "wrt"),
    [
        (r"\prod_{t=1}^n \frac{W_t}{W_{t-1}} = \frac{W_n}{W_0}", "W_t > 0", []),
        (r"\sum_{k=1}^\infty \frac{(-1)^{k+1}}{k} = \log 2", [], []),
        (r"\int_0^\infty \frac{\sin x}{x} dx = \frac\pi2", [], []),
        (r"\prod_{i=1}^k \theta_i^{a_i} \propto \theta_j^{a_j}", r"\theta_i > 0", r"\theta_j"),
        (r"\mathrm{Beta}(p; 1, 1) = 1", r"0 \le p \le 1", []),
        (r"e^{i\pi} = -1", [], []),
        (r"\sqrt[3]{-8} = -2", [], []),
    ],
)
def test_true_steps_beyond_the_prover_are_not_refuted(claim, given, wrt):
    assert sy.check(claim, given, wrt).status in ("proved", "supported", "undecided")


def test_a_variable_that_an_equation_ties_to_another_moves_with_it():
    claim = r"\mathcal{N}(x; 0, \sigma^2) \propto e^{-\tau x^2/2}"
    assert not sy.check(claim, [r"\sigma > 0", r"\tau = 1/\sigma^2"], r"\tau")


@pytest.mark.parametrize(
    ("claim", "given", "words"),
    [
        (r"\sqrt{x^2} = x", [], "holds if x > 0"),
        (r"\int_0^\infty e^{tx} e^{-x} dx = \frac{1}{1-t}", [], "diverges; it holds if t < 1"),
        (r"\frac{x}{\Gamma(a)} = \frac{x}{\Gamma(b)}", "a, b, x > 0", "factor gamma(b)/gamma(a)"),
        (r"\mathrm{Beta}(p; a, 2) = p^{a-1}(1-p)", "0 < p < 1, a > 0", "holds as ∝ in p, not as ="),
        (r"(a+b)^2 = a^2 + b^2", [], "off by the term 2*a*b"),
    ],
)
def test_a_refutation_says_how_the_step_is_wrong(claim, given, words):
    assert words in sy.check(claim, given).reason


def test_a_counterexample_is_small_and_exact_and_has_both_values():
    verdict = sy.check(
        r"\frac{\Gamma(a+n)}{\Gamma(a)} = a^n + \binom{n}{2} a^{n-1}", r"a > 0, n \in \mathbb{N}"
    )
    a, n = verdict.counterexample["a"], verdict.counterexample["n"]
    assert 3 <= n <= 7 and a.is_Rational and a.q < 20
    assert [float(sp.Rational(v)) for v in verdict.values] == pytest.approx(
        [float(sp.rf(a, n)), float(a**n + sp.binomial(n, 2) * a ** (n - 1))]
    )


def test_an_integral_with_no_closed_form_is_refuted_by_bounds():
    verdict = sy.check(r"\int_0^1 e^{-x^3} \cos(x^2) \, dx = \frac13", timeout=3)
    assert verdict.status == "refuted"
    assert float(verdict.values[0]) == pytest.approx(0.755, abs=0.01)


def test_a_chain_names_the_first_step_that_fails():
    verdict = sy.check(r"(a+b)^2 = a^2 + 2ab + b^2 = a^2 + b^2 = b^2 + a^2 = 0")
    assert [step.status for step in verdict.steps] == ["proved", "refuted", "proved", "refuted"]
    assert verdict.reason.startswith("step 2:")
    assert verdict.counterexample == verdict.steps[1].counterexample
    assert sy.check(r"\begin{align} 2x &= x + x \\ &= 3x - x \end{align}").reason == "all 2 steps are proved"


def test_claims_may_be_sympy_objects():
    t, a = sp.symbols("t a")
    n, i = sp.symbols("n i", integer=True, positive=True)
    x = sp.IndexedBase("x", positive=True)
    total = sp.Sum(sp.log(x[i]), (i, 1, n))
    assert sy.check(sp.Eq(sp.log(sp.Product(x[i], (i, 1, n))), total))
    assert sy.check(sp.Eq(sp.Derivative(t**a, t), a * t ** (a - 1)), t > 0)
    assert sy.check(sp.Eq(sp.Integral(t**a, (t, 0, 1)), 1 / (a + 1)), a > -1)
    assert sy.check(sp.Eq(3 * t**a, t**a), t > 0, wrt=t)
    assert sy.check(sp.Eq(sp.Function("A")(t), 2 * t), sp.Eq(sp.Function("A")(a), 2 * a))
    assert sy.check(r"\sqrt{n^2 t^2} = n t", [t > 0, n > t])
    wrong = sy.check(sp.Eq(total, n * sp.log(x[1])))
    assert wrong.counterexample[x[1]] != wrong.counterexample[x[wrong.counterexample[n]]]
    assert sy.check(sp.Eq(sp.sqrt(t**2), t)).counterexample[t] < 0


@pytest.mark.parametrize(
    "given", [["x > 1", "x < 0"], ["x_i > 1", "x_i < 0"], ["x = 1", "x = 2"], ["x^2 < 0"]]
)
def test_contradictory_assumptions_are_an_error(given):
    with pytest.raises(sy.SymbolicError, match="contradict"):
        sy.check("1 = 2", given)


@pytest.mark.parametrize(
    ("claim", "words"),
    [
        (r"a/bc = \frac{a}{bc}", "reads two ways"),
        (r"\log(x)^2 = 2 \log x", "reads two ways"),
        (r"\prod_{i=1}^n x_i \cdot c = c \prod_{i=1}^n x_i", "reads two ways"),
        (r"x + \foo{x} = x", r"cannot read `\foo`, at character 5"),
        (r"2{a+b} = 2a + 2b", "needs brackets"),
        (r"frac{1}{2} = 0.5", "`frac`"),
        (r"(a + b = c", "expected"),
        (r"x^2^3 = x^8", "character 4"),
        (r"a = a \text{ almost surely}", "almost surely"),
        (r"a = b, \quad a > 0", "`given`"),
        ("x + 1", "expected a relation"),
        ("", "no formula"),
    ],
)
def test_text_is_never_dropped_or_guessed(claim, words):
    verdict = sy.check(claim, "a, b, c, x > 0")
    assert verdict.status == "unreadable"
    assert words in verdict.reason


def test_the_reading_shows_the_convention_and_an_option_changes_it():
    claim, given = r"\int_0^\infty x \, \mathrm{Gam}(x; a, b) \, dx = ab", "a, b > 0"
    assert "rate=b" in sy.check(claim, given).reading
    assert sy.check(claim, given).status == "refuted"
    assert "scale=b" in sy.check(claim, given, conventions={"Gam": "scale"}).reading
    assert sy.check(claim, given, conventions={"Gam": "scale"})


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ((r"x \propto 2x",), "wrt"),
        ((r"x \propto 2x", [], "y"), "does not mention y"),
        (("\frac{1}{2} = 1",), "raw string"),
        ((True,), "evaluate=False"),
        (("x = x", [3]), "assumption"),
    ],
)
def test_misuse_is_an_error_that_names_the_cause(arguments, words):
    with pytest.raises(sy.SymbolicError, match=words):
        sy.check(*arguments)


@pytest.mark.parametrize(
    ("claim", "statuses"),
    [
        ("9^{9^9} = 1", {"refuted"}),
        ("(10^9)! = 1", {"refuted"}),
        (r"\sum_{k=1}^{10^{12}} k = \frac{10^{12}(10^{12}+1)}{2}", {"proved"}),
        (r"\sum_{k=1}^{10^{12}} k^{-k} = 1", {"undecided"}),
        ("(" * 10_000 + "x" + ")" * 10_000 + " = x", {"unreadable"}),
        (r"\sqrt" * 5_000 + " x = x", {"unreadable"}),
    ],
    ids=range(6),
)
def test_huge_input_gets_an_answer_or_a_refusal(claim, statuses):
    assert sy.check(claim).status in statuses


def test_past_the_time_limit_the_answer_is_undecided():
    with sy.time_limit(0.01):
        time.sleep(0.02)
        assert sy.check("x + x = 2x").status == "undecided"


def test_verdicts_pickle_and_proofs_print():
    proved = sy.check(r"\int_0^\infty x^{a-1} e^{-x} dx = \Gamma(a)", "a > 0")
    refuted = sy.check(r"\sum_{i=1}^n x_i^2 = \sum_{i=1}^n x_i")
    for verdict in (proved, refuted):
        assert repr(pickle.loads(pickle.dumps(verdict))) == repr(verdict)
    assert r"\Gamma(a)" in pickle.loads(pickle.dumps(proved)).derivation.latex()
    assert pickle.loads(pickle.dumps(refuted))._repr_latex_() == refuted._repr_latex_()


@pytest.mark.parametrize(
    ("claim", "given", "wrt"),
    [
        (r"|x_1| = x_1", ["x_i > 0", r"i \ge 2"], []),
        (r"|x_{n+1}| + \sum_{i=1}^n x_i = \sum_{i=1}^{n+1} x_i", [r"x_i > 0, i = 1, \dots, n"], []),
        (r"\sum_{i=1}^n x_i = 0", [r"x_i = 0, i = 2, \dots, n"], []),
        (r"\sum_{j=1}^k p_j = 1", [r"p_j = 1/k, j = 1, \dots, k-1"], []),
        (r"x_i = 0", ["x_j = 0", r"j \ne i"], []),
        (r"p_1 p_2 \propto p_1", ["p_i > 0", "p_1 + p_2 = 1"], ["p_1"]),
        (r"\binom{n}{k} m! \propto \binom{n}{k}", [r"n, k, m \in \mathbb{N}", "k + m = n"], ["k"]),
        (r"\frac{d}{dp}(p q) = q", ["p + q = 1"], []),
        (r"\max_{0 \le p \le 1} p(1-p) = 0", [], []),
        (r"\sum_{i=1}^n i x_{(i)} = \sum_{i=1}^n i x_i", [], []),
        (r"\sum_{i=1}^n i x_{[i]} = \sum_{i=1}^n i x_i", [], []),
        (r"\int_0^1 W_t dt = W_t", [], []),
        (r"\sum_{k=0}^{n-1} 1 = \max(n, 1)", [r"n \ge 0"], []),
        (r"\sum_{i=2}^n 1 + \mathbb{I}\{n = 1\} = n - 1", [r"n \ge 1"], []),
        (r"\sum_{k=m}^n 1 = n - m + 1", ["m > 0", "n > 0"], []),
    ],
)
def test_what_notation_hides_proves_nothing(claim, given, wrt):
    assert sy.check(claim, given, wrt).status not in ("proved", "supported")


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        (r"s_{n+1} = s_n + x_{n+1}", [r"s_n = \sum_{i=1}^n x_i"]),
        (r"a_2 = 4", ["a_0 = 1", "a_{n+1} = 2 a_n"]),
        (r"\max_{0 \le p \le 1} p(1-p) = 1/4", []),
        (r"x_{(1)} = \min_i x_i", []),
        (r"\overline{x^2} - \bar x^2 = \frac1n \sum_{i=1}^n (x_i - \bar x)^2", []),
        (r"\psi(1) = -\gamma", []),
        (r"\Gamma'(1) = -\gamma", []),
        (r"\sum_{i=1}^{n+1} x_i = n \bar x + x_{n+1}", []),
        (r"\frac{d}{dp} (p + q) = 0", ["p + q = 1"]),
        (r"\max(0, x) = x^+", []),
        (r"I_x(1, 1) = x", ["0 < x < 1"]),
        (r"\int_0^1 2x \, du = 1/2", ["u = 2x"]),
        (r"\log \frac1n \sum_{i=1}^n x_i = \log \bar x", ["x_i > 0"]),
    ],
)
def test_what_notation_hides_refutes_nothing(claim, given):
    assert sy.check(claim, given).status != "refuted"


def test_an_assumption_reaches_its_whole_range():
    assert sy.check(r"\sum_{i=1}^n |x_i| + |x_2| = \sum_{i=1}^n x_i + x_2", r"x_i > 0, i = 1, \dots, n")
    assert sy.check(r"|n - k| = n - k", r"k = 0, 1, \dots, n")


def test_a_proof_says_what_it_took_for_granted():
    assert sy.check(r"\sum_{k=m}^n 1 = n - m + 1", r"n \in \mathbb{N}").reason.endswith(
        "m in integers and n >= m"
    )


def test_a_proof_shows_a_density_without_its_settled_cases():
    verdict = sy.check(r"\int_0^1 p \, \mathrm{Beta}(p; a, b) \, dp = \frac{a}{a+b}", "a, b > 0")
    assert "cases" not in verdict.derivation.latex()
