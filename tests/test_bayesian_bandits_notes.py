"""The source's two derivations, with the measure, the family, the policy and the prior left general."""

from pathlib import Path

import pytest

import symbolic as sy

NOTES = Path(__file__).parent / "documents" / "bayesian_bandits.tex"
LINES = NOTES.read_text(encoding="utf-8").splitlines()
DERIVED = [number for number, line in enumerate(LINES, 1) if line.startswith("  &=")]
# For each derived step in turn, the first text in it to change, and the slip.
SLIPS = [
    (r"\exp(-A(\theta))", r"\exp(A(\theta))"),
    ("1", "0"),
    (r"\eta'(\theta) T(x)", "T(x)"),
    (r"\eta'(\theta)", r"\eta(\theta)"),
    ("(n_0 + 1)", "n_0"),
    ("n_1 x_1", "n_0 x_1"),
    ("{t=1}", "{t=2}"),
    ("a_{1:t},", "a_{1:t-1},"),
    (r"p(\nu) \, p", "p"),
    (r"p(\nu) \prod", r"\prod"),
    (r"p(r_t \mid a_t, \nu)", r"p(a_t \mid r_t, \nu)"),
    (r"\prod", r"\sum"),
]


def formula(line):
    return (
        line.strip()
        .removeprefix("&=")
        .removeprefix(r"\[")
        .removesuffix(r"\]")
        .removesuffix("\\\\")
        .strip(" ,.")
    )


def section_of(number):
    starts = [k for k, line in enumerate(LINES) if line.startswith((r"\section", r"\end{document}"))]
    return max(k for k in starts if k < number), min(k for k in starts if k > number)


def given_at(number):
    """The displayed definitions of a step's own section, and what its prose says."""
    start, _ = section_of(number)
    displayed = [formula(line) for line in LINES[start:number] if line.startswith(r"\[")]
    if "exponential" in LINES[start]:
        return [*displayed, "n_0 > 0", "n_1 = n_0 + 1", r"x_1 = \frac{n_0 x_0 + T(x)}{n_0 + 1}"]
    return [r"p \text{ density}"] if "policy" in LINES[start] else ["w_t > 0", r"\ell(y, z) > 0"]


def test_every_derived_step_holds():
    found = {step.line: step.status for step in sy.check_file(NOTES, timeout=20).steps}
    assert {found[number] for number in DERIVED} == {"proved", "conditional"}


@pytest.mark.parametrize(("number", "slip"), list(zip(DERIVED, SLIPS, strict=True)))
def test_a_slip_in_the_document_is_refuted_once_and_on_its_own_line(number, slip):
    lines = [*LINES[: number - 1], LINES[number - 1].replace(*slip, 1), *LINES[number:]]
    start, end = section_of(number)
    text = "\n".join([*[""] * start, *lines[start:end]])
    (step,) = sy.check_text(text, timeout=20).refuted
    assert step.blamed.start.line == number


@pytest.mark.parametrize(("number", "slip"), list(zip(DERIVED, SLIPS, strict=True)))
def test_a_slip_in_any_step_is_refuted_and_no_condition_saves_it(number, slip):
    left, right = formula(LINES[number - 2]), formula(LINES[number - 1])
    step, slipped = (
        sy.check(f"{left} = {side}", given=given_at(number), timeout=30)
        for side in (right, right.replace(*slip, 1))
    )
    assert step.status == "proved" or "it holds if" in step.reason
    assert slipped.status == "refuted"
    assert "it holds if" not in slipped.reason
