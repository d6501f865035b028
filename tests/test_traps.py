"""Notation that invites a misreading must draw no wrong verdict."""

from pathlib import Path

import pytest
import sympy as sp

import symbolic as sy

ALLOWED = {
    "proved": {"proved"},
    "true": {"proved", "conditional", "supported", "definition", "undecided", "unreadable"},
    "false": {"refuted", "undecided", "unreadable"},
    "unproved": {"refuted", "undecided", "unreadable", "definition"},
    "guess": {"conditional", "undecided"},
}
LINES = (Path(__file__).parent / "cases" / "traps.txt").read_text(encoding="utf-8").splitlines()
CASES = [[part.strip() for part in line.split("::")] for line in LINES if line and line[0] != "#"]
x, n = sp.symbols("x n")


def verdicts_on(label, claim, givens="", wrt=""):
    if r"\[" not in claim:
        return [sy.check(claim, [given for given in givens.split("&&") if given], wrt.split())]
    steps = sy.check_text(claim).steps
    return steps if label == "true" else steps[-1:]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case[0].split()[1])
def test_no_wrong_verdict(case):
    label = case[0].split()[0]
    verdicts = verdicts_on(label, *case[1:])
    assert verdicts
    for verdict in verdicts:
        assert verdict.status in ALLOWED[label], verdict
        assert verdict.code not in ("veto", "internal-error"), verdict


def test_a_dummy_is_not_the_symbol_of_its_name():
    assert sy.check(sp.Eq(sp.Dummy("x"), x)).status == "refuted"


def test_a_rounded_float_refutes_nothing():
    assert sy.check(sp.Eq(0.1 * x + 0.2 * x, 0.3 * x, evaluate=False)).status == "undecided"
    assert sy.check(sp.Eq(0.4 * x, 0.3 * x, evaluate=False)).status == "refuted"


@pytest.mark.parametrize(
    ("side", "cause"),
    [(sp.Derivative(sp.exp(x), (x, n)), "order"), (sp.LambertW(x, -1), "branch"), (sp.Tuple(1, x), "sides")],
)
def test_objects_that_are_not_checked_are_refused(side, cause):
    with pytest.raises(sy.SymbolicError, match=cause):
        sy.check(sp.Eq(side, x, evaluate=False))


@pytest.mark.parametrize(
    "words", ["if $a > 0$", "provided that $a > 0$", "if we expand the square", "for identical arms"]
)
def test_words_after_a_slip_that_do_not_mend_it_leave_it_refuted(words):
    (step,) = sy.check_text(rf"We have \[ (a + b)^2 = a^2 + b^2 \] {words}.").steps
    assert step.status == "refuted"


NOTATIONS = (Path(__file__).parent / "cases" / "notations.txt").read_text(encoding="utf-8").splitlines()[2:]


@pytest.mark.parametrize("formula", NOTATIONS)
def test_an_ordinary_notation_is_read(formula):
    (step,) = sy.check_text(rf"\[ {formula} \]").steps
    assert step.status in ("proved", "conditional"), step


def test_backslashes_that_markdown_wants_doubled_are_read_as_single():
    page = r"$$ \\begin{aligned} \\frac{a}{2} + a &= \\frac{3a}{2} \\\\ &= 2a \\end{aligned} $$"
    assert [step.status for step in sy.check_text(page, "page.md").steps] == ["proved", "refuted"]


def test_a_formula_for_a_square_leaves_the_sign_open():
    (step,) = sy.check_text(r"Let $u^2 = 9$. Then \[ u^3 + 1 = 28 \]").steps
    assert step.status == "conditional"
    assert "u is not negative" in step.reason
