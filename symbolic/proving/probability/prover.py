"""Proves claims about expectations and densities, and says which unstated conditions a proof needs."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from symbolic.deadline import attempt, checkpoint
from symbolic.errors import Undecided
from symbolic.proving.probability.comparison import holds
from symbolic.proving.probability.definedness import defined, with_conventions
from symbolic.proving.probability.laws import laws
from symbolic.proving.probability.normal_form import scope_of
from symbolic.proving.probability.occurrences import densities, is_probabilistic, randoms
from symbolic.proving.probability.repairs import repaired
from symbolic.proving.probability.scope import Scope, all_distinct
from symbolic.terms.binding import free_in
from symbolic.terms.building import all_of, apply, is_a
from symbolic.terms.claims import Claim, Proof
from symbolic.terms.nodes import Bind, Term

MOST_WISHES = 6


def prove(claim: Claim) -> Proof | None:
    """A proof, whose conditions are signs, ranges and independences that `given` does not state."""
    claim, conditions = defined(with_conventions(claim))
    wishes: list[Term] = []
    obstacles: list[Undecided] = []
    proof = _direct(claim, wishes, obstacles) or _with_wishes(claim, wishes) or repaired(claim, _direct)
    if proof is None and obstacles:
        raise obstacles[0]
    return proof and replace(proof, conditions=(*conditions, *proof.conditions))


def _scopes(claim: Claim) -> Iterator[Scope]:
    """Densities first stay unknown and then take their formulas; expectations first stay so, then are integrals."""
    parts = [part for term in claim.terms for part in term.walk()]
    mixes = any(is_a(part, "E") for part in parts) and bool(densities(*claim.terms))
    for bridged in (False, True)[: 1 + mixes]:
        yield scope_of(claim, bridged=bridged)
        if densities(*claim.terms) and laws(scope := scope_of(claim, formulas=True, bridged=bridged)):
            yield scope


def _direct(
    claim: Claim, wishes: list[Term] | None = None, obstacles: list[Undecided] | None = None
) -> Proof | None:
    for scope in _scopes(claim):
        theory = scope.theory
        try:
            if holds(scope):
                return Proof(tuple(dict.fromkeys(theory.methods)), (), tuple(dict.fromkeys(theory.granted)))
        except Undecided as obstacle:
            checkpoint()
            if obstacles is not None:
                obstacles.append(obstacle)
        if wishes is not None:
            wishes += theory.wishes
    return None


def _with_wishes(claim: Claim, wishes: Sequence[Term]) -> Proof | None:
    """A proof under conditions of sign and range that the work asked for, with none that it can do without."""
    scope, own = scope_of(claim), set(free_in(claim.terms))
    needed = [
        wish
        for wish in all_distinct(wishes)
        if set(free_in([wish])) <= own or not any("#" in x.name for x in free_in([wish]))
    ]
    needed = [wish for wish in needed if not scope.proves(wish)][:MOST_WISHES]
    if (
        not needed
        or scope.proves(apply("not", all_of(*needed)))
        or not (proof := _direct(claim.assuming(*needed)))
    ):
        return None
    for wish in list(needed) if len(needed) > 1 else ():
        others = [other for other in needed if other != wish]
        if shorter := _direct(claim.assuming(*others)):
            needed, proof = others, shorter
    return replace(proof, conditions=tuple(needed))


def closed(claim: Claim) -> Claim:
    """The claim with its expectations and integrals in closed form, if both sides have one."""

    def worked() -> Claim | None:
        ready, conditions = defined(with_conventions(claim))
        scope = scope_of(ready, formulas=True)
        left, right = scope.simplified(claim.left), scope.simplified(claim.right)
        if is_probabilistic(apply("tuple", left, right)) or randoms(left, right):
            return None
        # A named law exists for all valid parameters, so a witness need not show one.
        given = [
            c
            for c in ready.given
            if not any(is_a(p, "~") for p in c.walk()) and not _is_about_a_law(c, claim)
        ]
        return replace(claim, left=left, right=right, given=tuple(given))

    return attempt(worked) or claim


def _is_about_a_law(condition: Term, claim: Claim) -> bool:
    is_structure = (
        is_a(condition, "perp") or isinstance(condition, Bind) and condition.binder in ("iid", "independent")
    )
    only_laws = not any(
        is_probabilistic(c)
        or randoms(c)
        and not any(
            is_a(p, "~", "perp") or isinstance(p, Bind) and p.binder in ("iid", "independent")
            for p in c.walk()
        )
        for c in claim.given
    )
    return only_laws and (is_structure or bool(randoms(condition)))
