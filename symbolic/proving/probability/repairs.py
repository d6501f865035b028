"""Finds the fewest unstated assumptions, among those that the step suggests, under which it holds."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import TypeVar

from symbolic.proving.probability import guesses
from symbolic.proving.probability.chains import chains
from symbolic.proving.probability.densities import written
from symbolic.proving.probability.independence import Family, Statement, perp
from symbolic.proving.probability.normal_form import scope_of
from symbolic.proving.probability.occurrences import densities
from symbolic.proving.probability.plausibility import is_degenerate, is_plausible, is_used_one_way
from symbolic.terms.binding import free_in
from symbolic.terms.building import apply
from symbolic.terms.claims import Claim, Proof
from symbolic.terms.nodes import JOINT, Outcome, Term, Variable

T = TypeVar("T")
Test = Callable[[Sequence[T]], object]


def repaired(claim: Claim, prove: Callable[[Claim], Proof | None]) -> Proof | None:
    proofs = cache(lambda *conditions: prove(claim.assuming(*conditions)) if conditions else None)
    for conditions in _repairs(claim, lambda extra: proofs(*extra)):
        if not is_degenerate(claim, conditions) and (proof := proofs(*conditions)):
            return replace(proof, conditions=tuple(conditions))
    return None


def under_fewest(conditions: Sequence[Term], prove: Callable[[Sequence[Term]], Proof | None]) -> Proof | None:
    proofs = cache(lambda *some: prove(some))
    if not proofs(*conditions):
        return None
    needed = fewest(conditions, lambda some: proofs(*some))
    return (proof := proofs(*needed)) and replace(proof, conditions=tuple(needed))


def fewest(items: Sequence[T], suffice: Test[T]) -> list[T]:
    """Some of the items, which suffice and of which none can be spared. At least one is needed."""
    kept = list(items)
    for item in items:
        if len(kept) > 1 and suffice(others := [other for other in kept if other != item]):
            kept = others
    return kept


def _repairs(claim: Claim, works: Test[Term]) -> Iterator[list[Term]]:
    sides = claim.right, claim.left
    notation = [*guesses.shared_parameters(sides), *guesses.whole_ranges(sides)]
    if works(notation):
        yield fewest(notation, works)
        return
    for conditions in _independences(claim, lambda extra: works([*notation, *extra])):
        yield fewest([*notation, *conditions], works)


def _independences(claim: Claim, works: Test[Term]) -> Iterator[list[Term]]:
    sides = claim.right, claim.left
    for side in sides:
        yield from _of_densities(claim, side, works)
    for conditions in (*guesses.forgotten_conditions(claim), *guesses.samples(sides)):
        if works(conditions) and is_used_one_way(claim, needed := fewest(conditions, works)):
            yield needed


def _of_densities(claim: Claim, side: Term, works: Test[Term]) -> Iterator[list[Term]]:
    """That the densities on one side are the factors of the model."""
    scope = scope_of(claim)
    products = dict(chains(scope, side))
    if works(list(products)):
        yield list(products)
        return
    present = [*guesses.outside_plates(claim.left), *guesses.outside_plates(claim.right), *products.values()]

    def suffice(family: Family, model: Sequence[Statement]) -> object:
        return works([*products, *(_stated(claim, family, statement) for statement in model)])

    for family, model in guesses.models(scope, [*guesses.outside_plates(side), *products.values()], present):
        if suffice(family, model):
            conditions = [_stated(claim, family, s) for s in _weakest(model, partial(suffice, family))]
            if is_plausible(claim, family, conditions, present):
                yield [*products, *conditions]


def _weakest(model: Sequence[Statement], suffice: Test[Statement]) -> list[Statement]:
    kept = fewest(model, suffice)

    def with_only(place: int, forgotten: Sequence[Variable]) -> list[Statement]:
        return [*kept[:place], (kept[place][0], tuple(forgotten), kept[place][2]), *kept[place + 1 :]]

    for place in range(len(kept)):
        kept = with_only(
            place, fewest(kept[place][1], lambda some, place=place: suffice(with_only(place, some)))
        )
    return kept


def _stated(claim: Claim, family: Family, statement: Statement) -> Term:
    """An independence: as such for the density of the random variables, and as an equation for any other."""
    values = {o.name: o.value for d in densities(claim.left, claim.right) for o in (*d.of, *d.given)}

    # A range that is assumed beside the independence must speak of the same variable.
    ranged = {v.name for v in free_in(guesses.whole_ranges(claim.terms[:2])) if v.random}

    def typed(x: Variable) -> Variable:
        value = values.get(x.name)
        own = replace(value, name=x.name, indices=x.indices) if isinstance(value, Variable) else x
        return replace(own, random=True) if family[0] == JOINT and x.name in ranged else own

    a, b, given = (tuple(map(typed, group)) for group in statement)
    if family[0] == JOINT:
        return perp((a, b, given))
    of, forgotten, kept = ([Outcome(x.name, x.indices, x) for x in group] for group in (a, b, given))
    longer, shorter = (guesses.in_general(written(family, of, known)) for known in (forgotten + kept, kept))
    return guesses.for_all_values(apply("=", longer, shorter), also=family[1])
