"""Proofs that are put together from several: by cases, by induction, and of a supremum by its values."""

from dataclasses import replace

import sympy as sp

from symbolic.algebra.building import (
    ANY_SIGN,
    NONNEGATIVE,
    SIGNS_OF,
    is_infinity,
    less,
    relation,
    subexpressions,
)
from symbolic.algebra.signs.facts import Facts
from symbolic.algebra.types import Condition, Expr, Symbol
from symbolic.deadline import checkpoint
from symbolic.errors import Undecided
from symbolic.printing.text import text
from symbolic.proving.scalar.claims import EQUAL, Claim, replaced, variables_of
from symbolic.proving.scalar.prover import Contradictory, Proof, Prover
from symbolic.proving.scalar.unevaluated import Extremum, free_in, members, minus, plus, worked_out

DEEPEST_SPLIT = 3
_UPPER, _LOWER = ("sup", "max"), ("inf", "min")


def _proof(claim: Claim) -> Proof | None:
    try:
        return Prover(claim).prove()
    except Undecided:
        checkpoint()
        return None


def by_cases(claim: Claim, proof: Proof, depth: int = 0) -> Proof | None:
    """Completes a proof that assumed some conditions, with a proof for each way in which one can fail."""
    if proof.convergent or claim.relation != EQUAL or depth + len(proof.conditions) > DEEPEST_SPLIT:
        return None
    for condition in proof.conditions:
        if type(condition) not in SIGNS_OF or condition.has(sp.Indexed):
            return None
        for sign in sorted(ANY_SIGN - SIGNS_OF[type(condition)]):
            case = claim.assuming(relation(condition.lhs, frozenset({sign}), condition.rhs))
            try:
                other = _proof(case)
            except Contradictory:
                continue
            if other is None or not (other.complete or by_cases(case, other, depth + 1)):
                return None
    sides = worked_out(claim.left), worked_out(claim.right)
    return Proof(*sides, (*proof.methods, "cases"), (), (), proof.granted)


def by_induction(claim: Claim) -> Proof | None:
    """The claim at the least n, and that both sides grow by the same amount from each n to the next."""
    sums = [part for part in subexpressions(sp.Tuple(claim.left, claim.right)) if isinstance(part, sp.Sum)]
    for n in variables_of(*(part.limits[0][2] for part in sums)) if claim.relation == EQUAL else ():
        others = tuple(condition for condition in claim.given if n not in free_in(condition))
        if (first := _least(claim, n)) is None:
            continue

        m = sp.Dummy(n.name, real=True)
        start, before, after = (
            [replaced(side, {n: value}) for side in (claim.left, claim.right)]
            for value in (sp.Integer(first), m + 1, m + 2)
        )
        growth = [plus(new, minus(old)) for old, new in zip(before, after, strict=True)]
        later = sp.Contains(m, sp.S.Integers, evaluate=False), relation(m, NONNEGATIVE, first - 1)
        base, step = Claim(*start, given=others), Claim(*growth, given=(*others, *later))
        if all((proof := _proof(part)) and proof.complete for part in (base, step)):
            return Proof(worked_out(claim.left), worked_out(claim.right), (f"induction on {n}",), (), ())
    return None


def by_bounding(claim: Claim) -> Proof | None:
    """A supremum is at most what bounds each value, and at least any one of them. So too an infimum."""
    if claim.relation not in ("<=", ">="):
        return None
    smaller, larger = (claim.left, claim.right)[:: 1 if claim.relation == "<=" else -1]
    for side, other, kinds in ((smaller, larger, _UPPER), (larger, smaller, _LOWER)):
        if isinstance(side, Extremum) and str(side.args[5]) in kinds:
            x = sp.Dummy(side.args[1].name, real=True)
            value, *inside = (replaced(part, {side.args[1]: x}) for part in (side.args[0], *members(side)))
            if not _has_members(side, claim):
                return None
            each = Claim(
                *((value, other) if side is smaller else (other, value)), "<=", (*claim.given, *inside)
            )
            proof = _proof(each) or by_bounding(each)
            if proof is None or any(x in free_in(condition) for condition in proof.conditions):
                return None
            return _of_extremum(proof, claim, side, str(side.args[5]) in ("max", "min"))
    for side, other, kinds in ((larger, smaller, _UPPER), (smaller, larger, _LOWER)):
        if isinstance(side, Extremum) and str(side.args[5]) in kinds:
            for point in (*variables_of(other), sp.S.Zero, sp.S.One):
                value, *inside = (replaced(p, {side.args[1]: point}) for p in (side.args[0], *members(side)))
                one = Claim(*((other, value) if side is larger else (value, other)), "<=", claim.given)
                if _implies(claim, *inside) and (proof := _proof(one)):
                    return _of_extremum(proof, claim, side, True)
    return None


def _implies(claim: Claim, *conditions: Condition) -> bool:
    facts = Prover(claim).facts
    return all(facts.proves(worked_out(condition)) for condition in conditions)


def _has_members(binder: Expr, claim: Claim) -> bool:
    lower, upper = binder.args[2:4]
    return is_infinity(lower) or is_infinity(upper) or _implies(claim, less(lower, upper))


def _of_extremum(proof: Proof, claim: Claim, extremum: Expr, may_not_exist: bool) -> Proof:
    granted = (*proof.granted, *[f"that {text(extremum)} exists"] * may_not_exist)
    return replace(proof, left=worked_out(claim.left), right=worked_out(claim.right), granted=granted)


def _least(claim: Claim, n: Symbol) -> int | None:
    """A whole number that n is known to be no less than."""
    facts = Facts(*(worked_out(condition) for condition in claim.given if free_in(condition) == {n}))
    return next((k for k in (3, 2, 1, 0) if facts.nonnegative(n - k)), None) if facts.is_integer(n) else None
