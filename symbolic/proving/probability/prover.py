"""Proves claims about expectations and densities, and says which unstated conditions a proof needs."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from symbolic.deadline import attempt, checkpoint
from symbolic.errors import Undecided
from symbolic.proving.probability.comparison import holds
from symbolic.proving.probability.conventions import with_conventions
from symbolic.proving.probability.definedness import defined
from symbolic.proving.probability.laws import is_named, laws
from symbolic.proving.probability.normal_form import scope_of
from symbolic.proving.probability.occurrences import densities, is_probabilistic, randoms
from symbolic.proving.probability.repairs import repaired, under_fewest
from symbolic.proving.probability.scope import Scope, all_distinct
from symbolic.proving.probability.theory import is_bound
from symbolic.terms.binding import free_in
from symbolic.terms.building import apply, is_a
from symbolic.terms.claims import Claim, Proof
from symbolic.terms.functions import INTERVALS
from symbolic.terms.nodes import Derivative, Term

MOST_WISHES = 6
INEQUALITIES = "<", "<=", ">", ">="


def prove(claim: Claim) -> Proof | None:
    """A proof, whose conditions are signs, ranges and independences that `given` does not state."""
    claim, conditions = defined(with_conventions(claim))
    if scope_of(claim).is_contradictory:
        raise Undecided("the assumptions contradict each other, so they would prove anything")
    first = _Attempt(claim)
    proof = first.proof or first.with_wishes()
    if claim.relation in INEQUALITIES and not first.proof:
        second = attempt(lambda: _Attempt(claim, thorough=True), 0.6)
        proof = second and (second.proof or proof or attempt(second.with_wishes, 0.5)) or proof
    proof = proof or repaired(claim, lambda assuming_more: _Attempt(assuming_more).proof)
    if proof is None and first.obstacles:
        raise first.obstacles[0]
    return proof and replace(proof, conditions=_strongest([*conditions, *proof.conditions]))


def _strongest(conditions: Sequence[Term]) -> tuple[Term, ...]:
    """The conditions, without Z != 0 or Z >= 0 beside Z > 0."""
    return tuple(c for c in conditions if not (is_a(c, "!=", ">=") and apply(">", *c.args) in conditions))


class _Attempt:
    """A proof from the assumptions as they stand, or else what stood in its way."""

    def __init__(self, claim: Claim, thorough: bool = False) -> None:
        self.claim, self.thorough = claim, thorough
        self.wishes: list[Term] = []
        self.obstacles: list[Undecided] = []
        self.proof = next(filter(None, map(self._in, _scopes(claim))), None)

    def _in(self, scope: Scope) -> Proof | None:
        theory = scope.theory
        try:
            if holds(scope, self.thorough):
                return Proof(tuple(dict.fromkeys(theory.methods)), (), tuple(dict.fromkeys(theory.granted)))
        except Undecided as obstacle:
            checkpoint()
            self.obstacles.append(obstacle)
        self.wishes += theory.wishes
        return None

    def with_wishes(self) -> Proof | None:
        """A proof under the fewest of the conditions of sign and range that the work asked for."""
        scope = scope_of(self.claim)
        wanted = [
            w
            for w in all_distinct(self.wishes)
            if not any(map(is_bound, free_in([w]))) and not scope.proves(w)
        ]
        if not wanted or scope_of(self.claim.assuming(*wanted)).is_contradictory:
            return None
        return under_fewest(
            wanted[:MOST_WISHES], lambda some: _Attempt(self.claim.assuming(*some), self.thorough).proof
        )


def _scopes(claim: Claim) -> Iterator[Scope]:
    """Densities first stay unknown, then take their formulas. Means first stay, then are integrals."""
    parts = [part for term in claim.terms for part in term.walk()]
    has_densities = bool(densities(*claim.terms))
    known = laws(scope_of(claim, formulas=True)) if has_densities else []
    # An integral cannot be differentiated term by term if its support moves.
    is_irregular = any(law.moves for law in known) and any(isinstance(part, Derivative) for part in parts)
    for bridged in (False, True)[
        : 1 + (has_densities and any(is_a(part, "E", "named set", *INTERVALS) for part in parts))
    ]:
        for formulas in (False, True)[is_irregular : 1 + bool(known)]:
            yield scope_of(claim, formulas=formulas, bridged=bridged)


def closed(claim: Claim) -> Claim:
    """The claim with its expectations and integrals in closed form, if both sides have one."""
    return attempt(lambda: _closed(claim)) or claim


def _closed(claim: Claim) -> Claim | None:
    ready, conditions = defined(with_conventions(claim))
    scope = scope_of(ready, formulas=True)
    sides = scope.simplified(claim.left), scope.simplified(claim.right)
    if any(map(is_probabilistic, sides)) or randoms(*sides):
        return None
    given = claim.assuming(*conditions).given
    # Named laws exist for all valid parameters, so a witness need not show them.
    named = {
        x.name for fact in scope.facts if is_named(fact.condition) for x in randoms(fact.condition.parts[0])
    }
    if all(x.name in named for x in randoms(*given)) and not any(map(is_probabilistic, given)):
        given = tuple(
            fact.term for fact in scope_of(replace(claim, given=given)).facts if not randoms(fact.term)
        )
    return replace(claim, left=sides[0], right=sides[1], given=given)
