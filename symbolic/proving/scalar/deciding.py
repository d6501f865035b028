"""The scalar theory: a proof of a claim, or exact points that tell against it or for it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache

import sympy as sp
from sympy.core.function import AppliedUndef

from symbolic.algebra.building import conjuncts, subexpressions, substitute
from symbolic.algebra.polynomials import expanded
from symbolic.algebra.sums.statistics import elements
from symbolic.algebra.types import Condition, Expr
from symbolic.deadline import attempt, seconds_left, time_limit
from symbolic.errors import Undecided
from symbolic.printing.sentences import Sentence
from symbolic.printing.text import text
from symbolic.proving.scalar.claims import (
    EQUAL,
    INEQUALITIES,
    Claim,
    prepared,
    separate,
    unspoken,
    variables_of,
)
from symbolic.proving.scalar.explaining import how_wrong
from symbolic.proving.scalar.prover import Proof, Prover
from symbolic.proving.scalar.refuter import Refuter, Trial
from symbolic.proving.scalar.strategies import by_bounding, by_cases, by_induction
from symbolic.proving.scalar.unevaluated import (
    Extremum,
    ForAll,
    Slope,
    binding,
    free_in,
    quantified,
    worked_out,
)

FEWEST_AGREEMENTS = 12


@dataclass(frozen=True)
class Evidence:
    """What exact points show: a `refutation`, or else how many of them agree and how many tell nothing."""

    refutation: Trial | None = None
    agreements: int = 0
    unknown: int = 0
    # What to add to the refutation's reason.
    how_wrong: str = ""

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
    obstacle = None
    try:
        with time_limit(max(seconds_left() * (0.6 if claim.relation == EQUAL else 0.9), 1e-3)):
            direct = _direct_proof(claim)
    except Undecided as error:
        direct, obstacle = None, error
    if direct is not None:
        return direct if direct.complete else attempt(lambda: by_cases(claim, direct), 0.6) or direct
    proof = attempt(lambda: by_induction(claim) or by_bounding(claim), 0.9)
    if proof is None and obstacle is not None:
        raise obstacle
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
    return [Sentence(c) for c in taken if c is not sp.true and c not in given]


def refute(claim: Claim, *, generic: bool = False) -> Evidence:
    """Seeks an exact point where the claim fails.

    A `generic` refutation lies inside the natural domain, off every edge, and an equation must fail nearly
    everywhere: what fails only somewhere may be meant for the rest.
    """
    ready = prepared(claim)
    if _tied_variable(claim) or sp.Tuple(ready.left, ready.right).has(AppliedUndef):
        return Evidence()
    refuter, settled = Refuter(ready), cache(lambda: attempt(lambda: _settled(ready), 0.3))

    def suspects() -> tuple[Condition, ...]:
        prover = settled()
        return tuple(map(prover.settler.stated, dict.fromkeys(prover.settler.assumed))) if prover else ()

    def trials() -> Iterator[Trial]:
        yield from refuter.generic_search(suspects) if generic else refuter.search(suspects)
        if ready.relation in INEQUALITIES and (not generic or outcomes["agrees"] and _is_confined(ready)):
            far = replace(ready, left=_in_tails(ready.left), right=_in_tails(ready.right))
            yield from Refuter(far).closest(_quick_sides(far, settled), defined=generic)

    outcomes: Counter[str] = Counter()
    for trial in trials():
        if trial.refutes:
            hint = (prover := settled()) and attempt(lambda: how_wrong(prover), 0.3)
            return Evidence(trial, how_wrong=Sentence("; ", hint) if hint else "")
        outcomes[trial.outcome] += 1
        if outcomes["unknown"] > 6 + 4 * outcomes["agrees"]:
            break
    return Evidence(None, outcomes["agrees"], outcomes["unknown"])


def _is_confined(claim: Claim) -> bool:
    """Whether the assumptions bound each variable and sequence, so that no range has gone without saying."""
    bounded = free_in(sp.Tuple(*(c for c in claim.given if quantified(c).holds.is_Relational)))
    return all(x in bounded for x in free_in(sp.Tuple(claim.left, claim.right)) if x.is_Symbol)


def _in_tails(side: Expr) -> Expr:
    """An equal expression in which 1 - erf does not cancel, so that it can be followed far out."""
    if not side.has(sp.erf, sp.erfc) or any(map(binding, subexpressions(side))):
        return side
    side = worked_out(side)
    tails = {part: 1 - sp.erfc(*part.args) for part in side.atoms(sp.erf)}
    tails |= {part: sp.erfc(*part.args) for part in side.atoms(sp.erfc)}
    return side if side.has(sp.nan, sp.zoo) else expanded(substitute(side, tails))


def _quick_sides(claim: Claim, settled: Callable[[], Prover | None]) -> list[Expr]:
    """The sides with closed forms for their integrals. They steer a search, and prove nothing."""
    sides = [claim.left, claim.right]
    if (
        sp.Tuple(*sides).has(sp.Integral, sp.Limit, Extremum, sp.oo)
        and (prover := settled())
        and prover.sides
    ):
        return [_in_tails(prover.sums.restored(side)) for side in prover.sides]
    return sides


def _settled(claim: Claim) -> Prover:
    """A prover that has worked both sides out, or as much of them as it could."""
    prover = Prover(claim)
    attempt(prover.settle)
    return prover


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
        if holds.has(AppliedUndef) or isinstance(holds, sp.Eq) and holds.lhs != holds.rhs:
            return True
        if isinstance(condition, ForAll) and len({e.base for e in elements(holds)}) < len(elements(holds)):
            return True
    return Refuter(claim).has_a_point()
