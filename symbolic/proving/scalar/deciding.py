"""Decides a claim: by a proof, or else by a counterexample."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import TypeVar

import sympy as sp

from symbolic.algebra.building import conjuncts
from symbolic.algebra.sums.statistics import elements
from symbolic.algebra.types import Condition, Expr
from symbolic.deadline import attempt, checkpoint, seconds_left, time_limit
from symbolic.errors import SymbolicError, Undecided, UndecidedInTime
from symbolic.printing.text import text
from symbolic.proving.scalar.claims import (
    EQUAL,
    INEQUALITIES,
    PROPORTIONAL,
    UP_TO_A_CONSTANT,
    Claim,
    prepared,
    separate,
    unspoken,
    variables_of,
)
from symbolic.proving.scalar.explaining import how_wrong
from symbolic.proving.scalar.from_sympy import imported
from symbolic.proving.scalar.index_ranges import generalised, out_of_reach
from symbolic.proving.scalar.outline import outline
from symbolic.proving.scalar.prover import Proof, Prover
from symbolic.proving.scalar.refuter import Refuter, Trial
from symbolic.proving.scalar.strategies import by_bounding, by_cases, by_induction
from symbolic.proving.scalar.unevaluated import (
    UNKNOWN,
    Extremum,
    ForAll,
    Slope,
    free_in,
    quantified,
    worked_out,
)
from symbolic.proving.verdict import Verdict

T = TypeVar("T")
SECONDS = 4.5
FEWEST_AGREEMENTS = 12
# What SymPy and FLINT raise on degenerate input, such as the larger of 1 and 0/0.
ALGEBRA_FAILURES = (ArithmeticError, TypeError, ValueError, NotImplementedError, RecursionError)


@dataclass(frozen=True)
class Evidence:
    """What exact points show: a `refutation`, or else how many of them agree and how many tell nothing."""

    refutation: Trial | None = None
    agreements: int = 0
    unknown: int = 0

    @property
    def supports(self) -> bool:
        enough = self.agreements >= FEWEST_AGREEMENTS and self.unknown <= self.agreements / 4
        return enough and self.refutation is None


def prove(claim: Claim) -> Proof | None:
    """A proof, which may have conditions. `Undecided` says what stood in the way, where that is known.

    Raises `Contradictory` if the assumptions would prove anything.
    """
    if tie := _tied_variable(claim):
        raise Undecided(tie)
    ready = prepared(claim)
    proof = _best_proof(ready)
    if proof is None:
        return None
    if ready.given and not _is_consistent(ready):
        raise Undecided("no point was found that meets all the assumptions")
    return replace(proof, granted=(*_conventions(claim), *proof.granted))


def _best_proof(claim: Claim) -> Proof | None:
    direct = within(0.6 if claim.relation == EQUAL else 0.9, lambda: _direct_proof(claim))
    if isinstance(direct, Proof):
        return direct if direct.complete else attempt(lambda: by_cases(claim, direct), 0.6) or direct
    proof = attempt(lambda: by_induction(claim) or by_bounding(claim), 0.9)
    if proof is None and direct is not None:
        raise direct
    return proof


def _direct_proof(claim: Claim) -> Proof | None:
    """With closed forms of integrals and series, or failing that with fewer of them."""
    sides = claim.left, claim.right
    # The terms of a sum say more of its size than a closed form does.
    by_terms = claim.relation in INEQUALITIES and any(map(_has_explicit_sum, sides))
    if by_terms and (proof := attempt(Prover(claim, (sp.Integral,)).prove, 0.6)):
        return proof
    prover = Prover(claim)
    proof = prover.prove()
    used_a_table = any("table" in method for method in prover.settler.methods)
    is_linear = claim.relation in INEQUALITIES or all(side.has(sp.Integral, sp.Sum) for side in sides)
    return Prover(claim, ()).prove() if proof is None and used_a_table and is_linear else proof


def _has_explicit_sum(side: Expr) -> bool:
    return any(not total.has(sp.Indexed, sp.oo) for total in side.atoms(sp.Sum))


def _conventions(claim: Claim) -> list[str]:
    """What goes without saying of bounds and indices."""
    given = separate(claim.given)
    taken = dict.fromkeys(map(worked_out, unspoken([claim.left, claim.right], given)))
    return [text(c) for c in taken if c is not sp.true and c not in given]


def refute(claim: Claim, *, generic: bool = False) -> Evidence:
    """Seeks an exact point where the claim fails.

    A `generic` refutation lies inside the natural domain, off every edge, and an equation must fail nearly
    everywhere: what fails only somewhere may be meant for the rest.
    """
    ready = prepared(claim)
    if _tied_variable(claim) or sp.Tuple(ready.left, ready.right).has(*UNKNOWN):
        return Evidence()
    refuter, settled = Refuter(ready), cache(lambda: attempt(lambda: _settled(ready), 0.3))

    def suspects() -> tuple[Condition, ...]:
        prover = settled()
        return tuple(map(prover.settler.stated, dict.fromkeys(prover.settler.assumed))) if prover else ()

    def trials() -> Iterator[Trial]:
        yield from refuter.generic_search(suspects) if generic else refuter.search(suspects)
        if ready.relation in INEQUALITIES and (not generic or outcomes["agrees"] and _is_confined(ready)):
            yield from refuter.closest(_quick_sides(ready, settled()), defined=generic)

    outcomes: Counter[str] = Counter()
    for trial in trials():
        if trial.refutes:
            hint = (prover := settled()) and attempt(lambda: how_wrong(prover), 0.3)
            return Evidence(replace(trial, reason=f"{trial.reason}; {hint}") if hint else trial)
        outcomes[trial.outcome] += 1
        if outcomes["unknown"] > 6 + 4 * outcomes["agrees"]:
            break
    return Evidence(None, outcomes["agrees"], outcomes["unknown"])


def _is_confined(claim: Claim) -> bool:
    """Whether the assumptions speak of each variable, so that no range has gone without saying."""
    return set(variables_of(claim.left, claim.right)) <= set(variables_of(*claim.given))


def _quick_sides(claim: Claim, prover: Prover | None) -> list[Expr]:
    """The sides with closed forms for their integrals. They steer a search, and prove nothing."""
    sides = [claim.left, claim.right]
    if prover and prover.sides and sp.Tuple(*sides).has(sp.Integral, sp.Limit, Extremum, sp.oo):
        return list(map(prover.sums.restored, prover.sides))
    return sides


def _settled(claim: Claim) -> Prover:
    """A prover that has worked both sides out, or as much of them as it could."""
    prover = Prover(claim)
    attempt(prover.settle)
    return prover


def check_equal(
    left: Expr, right: Expr, given: Iterable[Condition] = (), timeout: float | None = None
) -> Verdict:
    """Whether two SymPy expressions are defined and equal wherever all of `given` holds."""
    return decide(imported(Claim(sp.S(left), sp.S(right), EQUAL, tuple(map(sp.S, given)))), timeout)


def check_proportional(
    left: Expr,
    right: Expr,
    wrt: Iterable[Expr],
    given: Iterable[Condition] = (),
    timeout: float | None = None,
) -> Verdict:
    """Whether left = c * right for a finite, positive c that is free of the variables `wrt`."""
    return decide(
        imported(Claim(sp.S(left), sp.S(right), PROPORTIONAL, tuple(map(sp.S, given)), tuple(wrt))), timeout
    )


def within(share: float, compute: Callable[[], T]) -> T | Undecided:
    """The result, or why there is none, using at most a share of the time that is left."""
    try:
        checkpoint()
        with time_limit(max(seconds_left() * share, 1e-3)):
            return compute()
    except Undecided as error:
        return error


class Inquiry:
    """The attempts on one claim."""

    def __init__(self, claim: Claim) -> None:
        general = replace(claim, given=generalised(claim, *claim.given))
        self.stated, self.claim = claim, prepared(general)
        self.tie = _tied_variable(general)
        self.refuter = Refuter(self.claim)
        self.prover: Prover | None = None
        self.obstacle = "no proof was found"

    def proof(self) -> Proof | None:
        """The best proof: with closed forms of integrals, or failing that with their linearity alone."""
        self.prover = attempt(lambda: _settled(self.claim), 0.6)
        proof = within(0.6, lambda: _direct_proof(self.claim))
        if isinstance(proof, Undecided):
            self.obstacle = str(proof)
            return None
        return proof

    def suspects(self) -> tuple[Condition, ...]:
        """The conditions that a proof would need, on the claim's own symbols."""
        assumed = self.prover.settler.assumed if self.prover else []
        conditions = (self.prover.settler.stated(c) for c in dict.fromkeys(assumed) if self.prover)
        return tuple(conditions)

    def proved(self, proof: Proof) -> Verdict:
        if gap := self.tie or out_of_reach(self.stated):
            return Verdict("undecided", gap)
        means, derivation = ", ".join([*proof.methods, "algebra"]), outline(self.claim, proof)
        if proof.complete:
            return Verdict("proved", f"by {means}{self.conventions()}", derivation=derivation)
        return Verdict(
            "conditional", f"holds if {needs(proof)}", derivation=derivation, conditions=_bare(proof)
        )

    def conventions(self) -> str:
        """What the proof takes for granted of limits and indices."""
        given = list(conjuncts(*self.stated.given))
        taken = dict.fromkeys(map(worked_out, unspoken([self.stated.left, self.stated.right], given)))
        words = [text(c) for c in taken if c is not sp.true and c not in given]
        return f", taking {' and '.join(words)}" if words else ""

    def refuted(self, trial: Trial, proof: Proof | None = None) -> Verdict:
        prover = self.prover
        hint = f"it holds if {needs(proof)}" if proof else prover and within(0.3, lambda: how_wrong(prover))
        reason = f"{trial.reason}; {hint}" if isinstance(hint, str) and hint else trial.reason
        return Verdict("refuted", reason, trial.counterexample, values=trial.values)

    def unknowns(self) -> str:
        found = {text(part) for side in (self.claim.left, self.claim.right) for part in side.atoms(*UNKNOWN)}
        return f"nothing defines {', '.join(sorted(found)[:3])}" if found else ""


def _bare(proof: Proof) -> tuple[Condition, ...]:
    return tuple(quantified(condition).holds for condition in proof.conditions)


def needs(proof: Proof) -> str:
    conditions = [text(sp.And(*_bare(proof)))] * bool(proof.conditions)
    return " and ".join([*conditions, *(f"{text(part)} converges absolutely" for part in proof.convergent)])


def decide(claim: Claim, timeout: float | None = None) -> Verdict:
    """The verdict on a claim, which must hold at every point where its assumptions do."""
    with time_limit(timeout if timeout is not None else min(SECONDS, max(seconds_left(), 1e-3))):
        try:
            return replace(_decide(claim), reading=reading(claim))
        except UndecidedInTime as error:
            return Verdict("undecided", str(error), reading=reading(claim))


def _decide(claim: Claim) -> Verdict:
    inquiry = Inquiry(claim)
    if inquiry.tie:
        return Verdict("undecided", inquiry.tie)
    if claim.relation in (PROPORTIONAL, UP_TO_A_CONSTANT):
        _require_variables(inquiry.claim)
    proof = inquiry.proof()
    if proof and proof.complete:
        if inquiry.claim.given and not _is_consistent(inquiry.claim):
            return Verdict("undecided", "no point was found that meets all the assumptions")
        return inquiry.proved(proof)
    if unknowns := inquiry.unknowns():
        return Verdict("undecided", f"holds if {needs(proof)}" if proof else unknowns)
    outcomes: Counter[str] = Counter()
    for trial in inquiry.refuter.search(inquiry.suspects):
        if trial.refutes:
            return inquiry.refuted(trial, proof)
        outcomes[trial.outcome] += 1
        if outcomes["unknown"] > 6 + 4 * outcomes["agrees"] and not proof:
            break
    if claim.relation in INEQUALITIES:
        for trial in inquiry.refuter.closest(_quick_sides(inquiry.claim, inquiry.prover)):
            return inquiry.refuted(trial, proof)
    if proof and not proof.convergent and (whole := by_cases(inquiry.claim, proof)):
        return inquiry.proved(whole)
    if not proof and not outcomes["unknown"] and (whole := by_induction(inquiry.claim)):
        return inquiry.proved(whole)
    why = f"it is proved only if {needs(proof)}" if proof else inquiry.obstacle
    if (
        outcomes["agrees"] >= FEWEST_AGREEMENTS
        and outcomes["unknown"] <= outcomes["agrees"] / 4
        and not proof
    ):
        if gap := out_of_reach(claim):
            return Verdict("undecided", gap)
        return Verdict("supported", f"it holds at {outcomes['agrees']} points, to 30 digits, but {why}")
    return Verdict("undecided", why)


def _tied_variable(claim: Claim) -> str:
    """Given p + q = 1, a derivative in p, or a limit, may hold q fixed or not."""
    equations = [c for c in conjuncts(*claim.given) if isinstance(c, sp.Eq)]
    for part in sp.Tuple(claim.left, claim.right).atoms(Slope, sp.Limit) if equations else ():
        body, x = part.args[:2]
        for equation in equations:
            tied = free_in(equation) & {x, *variables_of(body)}
            is_defined = isinstance(part, Slope) and equation.lhs.is_Symbol and equation.lhs != x
            if x in tied and len(tied) > 1 and not is_defined:
                kind = "derivative" if isinstance(part, Slope) else "limit"
                return f"an assumption ties {text(x)} to a symbol that its {kind} would hold fixed"
    return ""


def _is_consistent(claim: Claim) -> bool:
    """Whether some point meets the assumptions, or they are such that no rational point need do."""
    for condition in claim.given:
        holds = quantified(condition).holds
        if holds.has(*UNKNOWN) or isinstance(holds, sp.Eq) and holds.lhs != holds.rhs:
            return True
        if isinstance(condition, ForAll) and len({e.base for e in elements(holds)}) < len(elements(holds)):
            return True
    return Refuter(claim).has_a_point()


def _require_variables(claim: Claim) -> None:
    if not claim.wrt:
        raise SymbolicError("a ∝ needs its variables: name them with wrt")
    present = free_in(sp.Tuple(claim.left, claim.right, *(c for c in claim.given if isinstance(c, sp.Eq))))
    for x in claim.wrt:
        if (x.base.label if isinstance(x, sp.Indexed) else x) not in present:
            raise SymbolicError(f"the claim does not mention {text(x)}, which wrt names")


def reading(claim: Claim) -> str:
    """The claim in plain text, with every bracket that the reader understood."""
    variables = (
        f", in {', '.join(map(text, claim.wrt))}"
        if claim.relation in (PROPORTIONAL, UP_TO_A_CONSTANT)
        else ""
    )
    return f"{text(claim.left)} {claim.relation} {text(claim.right)}{variables}"
