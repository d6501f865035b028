"""Decides a claim about terms. Every "proved" and every "refuted" is given here."""

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache, partial
from typing import Any, Literal, TypeGuard

import sympy as sp

from symbolic.algebra.types import Condition, Expr
from symbolic.deadline import attempt, checkpoint, seconds_left, time_limit
from symbolic.errors import Undecided
from symbolic.numerics.evaluator.point import MOST_WORK
from symbolic.numerics.evaluator.trials import FIRST_LOOK, Trial, trials
from symbolic.numerics.evaluator.variants import Variants
from symbolic.printing.derivation import Derivation
from symbolic.printing.sentences import Formula, Sentence
from symbolic.proving.matrix import prover as matrix_prover
from symbolic.proving.probability import prover as probability_prover
from symbolic.proving.scalar import deciding as scalar_prover
from symbolic.proving.scalar.calculus import Diverges
from symbolic.proving.scalar.claims import prepared
from symbolic.proving.scalar.from_terms import scalar_claim, to_sympy
from symbolic.proving.scalar.outline import outline
from symbolic.proving.scalar.to_terms import to_term
from symbolic.proving.scalar.unevaluated import worked_out
from symbolic.proving.verdict import UNPROVED, Counterexample, Verdict
from symbolic.terms.binding import depends, rewritten, unfolded
from symbolic.terms.building import SUPPORT, ZERO, apply, is_a
from symbolic.terms.claims import EQUAL, PROPORTIONAL, UP_TO_A_CONSTANT, Claim, Proof
from symbolic.terms.nodes import Bind, Call, Density, Term
from symbolic.terms.shapes import has_arrays
from symbolic.terms.text import text, without_marks

SECONDS = 4.5
FIRST_POINTS, MOST_POINTS = 3, 30
# The evaluator's work in one search among the variants of a claim.
SEARCH = 8 * FIRST_LOOK
Theory = Literal["scalar", "matrix", "probability"]
Evidence = Literal["agrees", "differs", "mixed", "unknown"]
_CONSTANT = {PROPORTIONAL: "ratio", UP_TO_A_CONSTANT: "difference"}
_PROVERS = {"matrix": matrix_prover, "probability": probability_prover}


@dataclass(frozen=True)
class _Argument:
    """A proof, the integrals and series that it needs to converge, and its outline."""

    proof: Proof
    convergent: tuple[Expr, ...] = ()
    derivation: Derivation | None = None

    @property
    def needs(self) -> str:
        converging = (Sentence(part, " converges absolutely") for part in self.convergent)
        return Sentence.joined(" and ", [*self.proof.conditions, *converging])


@lru_cache(maxsize=1024)
def theory_of(claim: Claim) -> Theory:
    sides = claim.left, claim.right
    parts = (part for side in sides for part in side.walk())
    if any(isinstance(part, Density) or part == SUPPORT or is_a(part, "E", "named set") for part in parts):
        return "probability"
    return "matrix" if any(map(has_arrays, sides)) else "scalar"


def has_unknown_functions(claim: Claim) -> bool:
    return any(isinstance(part, Call) for side in (claim.left, claim.right) for part in unfolded(side).walk())


def tested(claim: Claim, points: int = FIRST_POINTS, budget: int = FIRST_LOOK) -> Evidence:
    """What a few generic points say. This takes milliseconds, and settles nothing."""
    claim = claim.mapped(unfolded)
    # Signs and ranges can make a scalar claim fail at some points only. Tables and matrices fail at all.
    outcomes, work = set(), 0
    for trial in trials(claim, points, generic=True, budget=budget, is_shown=False):
        if trial.outcome == "differs" and not outcomes and theory_of(claim) != "scalar":
            return "differs"
        outcomes.add(trial.outcome)
        if (work := work + trial.work) > budget:
            break
    if "differs" in outcomes:
        return "mixed" if "agrees" in outcomes else "differs"
    return "agrees" if "agrees" in outcomes else "unknown"


def agrees(claim: Claim) -> bool:
    """Whether it holds at generic points. One is tried first, since most claims that are asked about fail."""
    return tested(claim, 1) == tested(claim) == "agrees"


def fails_somewhere(claim: Claim) -> bool:
    """Whether the sides differ at one of a few points, which need not be generic."""
    found = trials(claim.mapped(unfolded), 4 * FIRST_POINTS, generic=False, budget=FIRST_LOOK, is_shown=False)
    return any(trial.outcome == "differs" for trial in found)


class Glances:
    """One point each for many variants of a claim, within a budget of work for each and for all."""

    def __init__(self, claim: Claim) -> None:
        self._variants = Variants(claim.mapped(unfolded), FIRST_LOOK)
        self._each = min(4 * self._variants.first_work + FIRST_LOOK // 20, FIRST_LOOK)

    @property
    def are_spent(self) -> bool:
        return self._variants.work >= SEARCH

    def agree(self, variant: Claim) -> bool:
        return self._variants.outcome(variant.mapped(unfolded), self._each) == "agrees"


def prove(claim: Claim, *, generic: bool = False) -> Verdict:
    """Proved, conditional or undecided.

    A `generic` claim, as in a document, may lean on conditions that it does not state. It is then
    `conditional`, and it is refuted only away from the edges of its natural domain.
    """
    claim = claim.mapped(unfolded)
    try:
        checkpoint()
        with time_limit(max(seconds_left() * (0.3 if tested(claim) == "differs" else 0.7), 1e-3)):
            argument = _argument(claim)
    except Undecided as obstacle:
        checkpoint()
        code = "diverges" if isinstance(obstacle, Diverges) else "no-proof"
        return Verdict("undecided", without_marks(str(obstacle)), code=code)
    if argument is None:
        return UNPROVED
    proof, conditions = argument.proof, tuple(map(_shown, argument.proof.conditions))
    # Neither the claim itself nor what it denies is a condition for it.
    pairs = [claim.terms[:2], *(given.args for given in claim.given if is_a(given, "!="))]
    if {apply("=", *sides) for pair in pairs for sides in (pair, pair[::-1])} & set(proof.conditions):
        return UNPROVED
    if proof.conditions and _is_emptied(claim, claim.assuming(*proof.conditions)):
        return UNPROVED
    budget = 2 * FIRST_LOOK if generic and proof.conditions else MOST_WORK
    if trial := _veto(claim.assuming(*proof.conditions), budget):
        values = " and ".join(trial.values)
        reason = f"a proof was found, but the sides are {values} at one point; this is our fault"
        return Verdict("undecided", reason, code="veto")
    if not argument.needs:
        granted = Sentence(", taking " * bool(proof.granted), Sentence.joined(" and ", proof.granted))
        reason = f"by {', '.join([*proof.methods, *['algebra'] * ('algebra' not in proof.methods)])}"
        return Verdict("proved", Sentence(reason, granted), derivation=argument.derivation, code="proved")
    if not generic:
        return Verdict(
            "undecided",
            Sentence("it is proved only if ", argument.needs),
            conditions=conditions,
            code="needs-conditions",
        )
    reason = Sentence("holds if ", argument.needs)
    return Verdict(
        "conditional", reason, derivation=argument.derivation, conditions=conditions, code="needs-conditions"
    )


def _is_emptied(claim: Claim, narrowed: Claim) -> bool:
    """Whether the conditions of a proof only rule out the events on both of its sides."""
    has_events = (any(is_a(part, "indicator") for part in side.walk()) for side in claim.terms[:2])
    if claim.relation != EQUAL or not all(has_events):
        return False
    return [tested(replace(own, right=ZERO)) == "agrees" for own in (narrowed, claim)] == [True, False]


def _veto(claim: Claim, budget: int) -> Trial | None:
    """A point against a proof. Where one that agrees is as costly as a double integral, it is the last."""
    for trial in trials(claim, FIRST_POINTS, generic=True, budget=budget, is_shown=False):
        if trial.outcome == "differs":
            return trial
        if trial.outcome == "agrees" and trial.work > 2 * FIRST_LOOK:
            break
    return None


def _argument(claim: Claim) -> _Argument | None:
    if (theory := theory_of(claim)) != "scalar":
        proof = _PROVERS[theory].prove(claim)
        return proof and _Argument(proof)
    scalar = scalar_claim(claim)
    found = scalar_prover.prove(scalar)
    if found is None:
        return None
    proof = Proof(found.methods, tuple(map(to_term, found.conditions)), found.granted)
    return _Argument(proof, found.convergent, outline(prepared(scalar), found))


def _shown(condition: Term) -> Condition | str:
    """A condition as SymPy's, where it has one."""
    scalar = attempt(lambda: to_sympy(condition))
    return text(condition) if scalar is None else worked_out(scalar)


def refute(claim: Claim, *, generic: bool = False, unproved: Verdict) -> Verdict:
    """Refuted or supported, or else the verdict that no proof was found."""
    claim, theory = claim.mapped(unfolded), theory_of(claim.mapped(unfolded))
    needs = unproved.reason.removeprefix("it is proved only if ")
    hint = Sentence("; it holds if ", needs) if unproved.code == "needs-conditions" else ""
    agreements = 0
    if theory == "scalar" and (evidence := attempt(lambda: _scalar_evidence(claim, generic), 0.8)):
        if trial := evidence.refutation:
            if generic and tested(claim) == "agrees" and claim.relation not in ("<", "<=", ">", ">="):
                return Verdict("undecided", "two evaluations of it disagree; this is our fault", code="veto")
            reason = Sentence(trial.reason, hint or evidence.how_wrong)
            return Verdict("refuted", reason, trial.counterexample, values=trial.values, code=trial.outcome)
        agreements = evidence.agreements * evidence.supports
    closed = [attempt(lambda: _PROVERS[theory].closed(claim), 0.5)] if theory != "scalar" else []
    for form in dict.fromkeys(
        filter(None, [claim, claim.mapped(partial(rewritten, rule=_hoisted)), *closed])
    ):
        if found := _witness(form, MOST_POINTS, generic):
            return _refuted(claim, found, hint)
    if agreements and not hint and not _witness(claim, FIRST_POINTS, generic, rigorous=False):
        reason = f"it holds at {agreements} points, to 30 digits, but {unproved.reason}"
        return Verdict("supported", reason, code="supported")
    return unproved


def _hoisted(term: Term) -> Term:
    """An integral of a density is undefined where its parameters are not valid, with no need to try it."""
    if isinstance(term, Bind) and term.binder == "integral" and is_a(term.body, "cases"):
        value, condition, *others = term.body.args
        if not others and not depends(condition, term.variable):
            return apply("cases", replace(term, body=value), condition)
    return term


def _refuted(claim: Claim, trial: Trial, hint: str) -> Verdict:
    point = Counterexample({sp.Symbol(name): _exact(value) for name, value in trial.point.items()})
    reason, values = trial.reason, trial.values
    if not reason and claim.relation in _CONSTANT:
        # The trial's values are not those of the sides.
        both = Sentence.joined(" and then ", map(Formula, values))
        reason, values = (
            Sentence(f"the {_CONSTANT[claim.relation]} of the sides is not constant: it is ", both),
            None,
        )
    reason = reason or ("the sides differ" if claim.relation == EQUAL else "the inequality fails")
    return Verdict("refuted", Sentence(reason, hint), point, values=values, code=trial.outcome)


def _scalar_evidence(claim: Claim, generic: bool) -> scalar_prover.Evidence | None:
    """An exact point must meet every assumption, so none may be lost on the way to SymPy."""
    for condition in claim.given:
        to_sympy(condition)
    return scalar_prover.refute(scalar_claim(claim), generic=generic)


def _witness(claim: Claim, points: int, generic: bool, rigorous: bool = True) -> Trial | None:
    """A point where the evaluator finds the claim false. Only a `rigorous` one is a counterexample."""
    faults = ("differs",) if generic else ("differs", "undefined")
    found = (trial for trial in trials(claim, points, generic=generic) if trial.outcome in faults)
    return next((trial for trial in found if trial.rigorous or not rigorous), None)


def _exact(value: Any) -> Any:
    if isinstance(value, list) and not any(isinstance(entry, bool | str) for entry in sp.flatten(value)):
        return sp.ImmutableMatrix(
            [[*map(_exact, row)] if isinstance(row, list) else _exact(row) for row in value]
        )
    return sp.Rational(*Fraction(value).as_integer_ratio()) if _is_rational(value) else value


def _is_rational(value: Any) -> TypeGuard[Fraction | int]:
    return type(value) in (Fraction, int)
