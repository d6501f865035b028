"""Textbook steps about densities and expectations, put to their prover with no evaluator there to veto it."""

from pathlib import Path

import pytest

import symbolic as sy
from symbolic.deadline import attempt, time_limit
from symbolic.elaboration import checking
from symbolic.proving.probability import prover
from symbolic.proving.verdict import Verdict
from symbolic.terms.binding import unfolded
from symbolic.terms.text import text

HERE = Path(__file__).parent
SHORT = {"P": r"p \text{ density}", "Q": r"q \text{ density}"} | {x: rf"{x} \text{{ random}}" for x in "XYZ"}
LINES = (HERE / "cases" / "probability_steps.txt").read_text(encoding="utf-8").splitlines()
STEPS = [line.split(" ¦ ") for line in LINES if line and not line.startswith("#")]


@pytest.fixture
def read(monkeypatch):
    """The claim that `check` would decide."""
    claims = []

    def keep(reading, **_):
        claims.append(reading.claim.mapped(unfolded))
        return Verdict("proved", "")

    def claim(latex, given="", wrt=""):
        claims.clear()
        sy.check(latex, given=[SHORT.get(g, g) for g in given.split(" & ") if g], wrt=wrt.split())
        return claims[0]

    monkeypatch.setattr(checking, "verdict_on", keep)
    return claim


def proof_of(claim):
    with time_limit(60):
        return attempt(lambda: prover.prove(claim))


@pytest.mark.parametrize("step", STEPS, ids=lambda step: step[1])
def test_textbook_steps(read, step):
    proof = proof_of(read(*step[1:]))
    outcome = "slip" if proof is None else "conditional" if proof.conditions else "true"
    assert outcome in (("slip", "conditional") if step[0] == "false" else (step[0],))


@pytest.mark.parametrize(
    ("step", "conditions"),
    [
        ((r"p(y|x, \theta) = p(y|\theta)", "P"), ["y is independent of x given theta"]),
        ((r"p(w|x, y) \propto p(y|x, w) p(w)", "P", "w"), ["w is independent of x"]),
        ((r"E[XY] + E[XZ] = E[X] E[Y] + E[XZ]", "X & Y & Z"), ["X is independent of Y"]),
        ((r"P(X \ge a) \le E[X] / a", "X & a > 0"), ["X >= 0"]),
    ],
)
def test_the_condition_is_the_weakest(read, step, conditions):
    assert list(map(text, proof_of(read(*step)).conditions)) == conditions


def test_a_proof_says_what_it_takes_for_granted(read):
    score = proof_of(read(r"\int p(x|t) \frac{\partial}{\partial t} \log p(x|t) dx = 0", "P"))
    assert any("differentiated" in words for words in score.granted)
    assert not proof_of(read(r"p(x, y) = p(x|y) p(y)", "P")).granted


def test_moments_of_several_named_laws_have_closed_forms_to_refute_with(read):
    claim = read(r"E[(X + Y)^2] = 2", r"X \sim \mathcal{N}(0, 1) & Y \sim \mathrm{Exp}(1) & X \perp Y")
    with time_limit(60):
        assert text(prover.closed(claim).left) == "3"
