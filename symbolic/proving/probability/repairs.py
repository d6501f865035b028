"""Finds the unstated independence under which a step holds. One that would only hide a slip is refused."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

from symbolic.deadline import attempt
from symbolic.proving.probability import guesses
from symbolic.proving.probability.densities import written
from symbolic.proving.probability.independence import (
    Family,
    Statement,
    are_independent,
    local_statements,
    perp,
)
from symbolic.proving.probability.keys import key
from symbolic.proving.probability.normal_form import scope_of
from symbolic.proving.probability.occurrences import densities, randoms
from symbolic.proving.probability.runs import lie_in, part
from symbolic.proving.probability.scope import all_distinct
from symbolic.terms.building import ZERO, apply, is_a, operands
from symbolic.terms.claims import EQUAL, PROPORTIONAL, UP_TO_A_CONSTANT, Claim, Proof
from symbolic.terms.nodes import JOINT, Bind, Density, Outcome, Term, Variable

T = TypeVar("T")
Prove = Callable[[Claim], Proof | None]


def repaired(claim: Claim, prove: Prove) -> Proof | None:
    """A proof whose conditions are the fewest assumptions of the first guess that works."""
    for conditions in _repairs(
        claim, lambda extra: attempt(lambda: prove(claim.assuming(*extra))) is not None
    ):
        if not _empties_a_side(claim, conditions) and (proof := prove(claim.assuming(*conditions))):
            return replace(proof, conditions=tuple(conditions))
    return None


def _fewest(items: Sequence[T], suffice: Callable[[list[T]], bool]) -> list[T]:
    kept = list(items)
    for item in items if len(items) > 1 else ():
        if len(kept) > 1 and suffice(others := [other for other in kept if other != item]):
            kept = others
    return kept


def _repairs(claim: Claim, works: Callable[[Sequence[Term]], bool]) -> Iterator[list[Term]]:
    sides = claim.right, claim.left
    notation = [
        c for c in (*guesses.shared_parameters(sides), *guesses.whole_ranges(sides)) if c not in claim.given
    ]
    if notation and works(notation):
        yield _fewest(notation, works)
    for conditions in _independences(claim, lambda extra: works([*notation, *extra])):
        yield _fewest([*notation, *conditions], works)


def _independences(claim: Claim, works: Callable[[Sequence[Term]], bool]) -> Iterator[list[Term]]:
    scope, sides = scope_of(claim), (claim.right, claim.left)
    everything = [d for side in sides for d in guesses.outside_plates(side)]
    for side in sides:
        found = list(guesses.chains(scope, side))
        chained, joints = [condition for condition, _ in found], [joint for _, joint in found]
        if chained and works(chained):
            yield chained
        for family, model in guesses.models(
            scope, [*guesses.outside_plates(side), *joints], [*everything, *joints]
        ):

            def suffice(
                model: Sequence[Statement], family: Family = family, chained: Sequence[Term] = chained
            ) -> bool:
                return works([*chained, *(_stated(claim, family, s) for s in model)])

            if suffice(model):
                conditions = [_stated(claim, family, s) for s in _weakest(model, suffice)]
                if _is_natural(claim, family, conditions, [*everything, *joints]):
                    yield [*chained, *conditions]
    for conditions in (*_forgotten_conditions(claim), *guesses.samples(sides)):
        if works(conditions) and _is_used_one_way(claim, fewest := _fewest(conditions, works)):
            yield fewest


def _weakest(model: Sequence[Statement], suffice: Callable[[Sequence[Statement]], bool]) -> list[Statement]:
    kept = _fewest(model, suffice)
    for place, (a, b, given) in enumerate(kept):

        def with_fewer(
            some: list[Variable],
            place: int = place,
            a: tuple[Variable, ...] = a,
            given: tuple[Variable, ...] = given,
        ) -> bool:
            return suffice([*kept[:place], (a, tuple(some), given), *kept[place + 1 :]])

        kept[place] = a, tuple(_fewest(b, with_fewer)), given
    return kept


def _stated(claim: Claim, family: Family, statement: Statement) -> Term:
    """An independence, as such for the density of the random variables, and as an equation for any other."""
    values = {o.name: o.value for d in densities(claim.left, claim.right) for o in (*d.of, *d.given)}

    def typed(x: Variable) -> Variable:
        value = values.get(x.name)
        return replace(value, name=x.name, indices=x.indices) if isinstance(value, Variable) else x

    a, b, given = (tuple(map(typed, group)) for group in statement)
    if family[0] == JOINT:
        return perp((a, b, given))
    a, b, given = ([Outcome(x.name, x.indices, x) for x in group] for group in (a, b, given))
    longer, shorter = (guesses.in_general(written(family, a, known)) for known in (b + given, given))
    return guesses.for_all_values(apply("=", longer, shorter), also=family[1])


def _is_the_assumption(claim: Claim) -> bool:
    """Whether the step says no more than that a density is a product of conditionals."""
    for joint, product in ((claim.left, claim.right), (claim.right, claim.left)):
        factors = [f for f in operands(product, "*") if isinstance(f, Density)]
        is_a_product = claim.relation == EQUAL and len(factors) == len(operands(product, "*"))
        if is_a_product and isinstance(joint, Density) and local_statements(joint, factors) is not None:
            return True
    return False


def _is_natural(
    claim: Claim, family: Family, conditions: Sequence[Term], everything: Sequence[Density]
) -> bool:
    """Whether the step would have been written as it is by an author who assumed the independences."""
    if _is_the_assumption(claim):
        return True
    scope, own = (
        scope_of(claim.assuming(*conditions)),
        [d for d in everything if guesses.family_of(d) == family],
    )
    before = scope_of(claim)
    variables = all_distinct(part(o) for d in own for o in (*d.of, *d.given))
    background = [x for x in variables if all(lie_in(scope, [x], list(map(part, d.given))) for d in own)]

    def is_new(
        a: Sequence[Variable | Outcome], b: Sequence[Variable | Outcome], given: Sequence[Variable | Outcome]
    ) -> bool:
        return are_independent(scope, a, b, given, family) and not are_independent(
            before, a, b, given, family
        )

    # Nobody conditions on what makes no difference, unless the step is there to drop it and keep the rest.
    for density in own:
        kept = [o for o in density.given if not is_new(density.of, [o], [g for g in density.given if g != o])]
        if len(kept) < len(density.given):
            shorter = any(_names(d.of) == _names(density.of) and _names(d.given) == _names(kept) for d in own)
            if not shorter or all(part(o) in background for o in kept):
                return False
    foreground = [x for x in variables if x not in background]
    for x in foreground:
        others = [y for y in foreground if not lie_in(scope, [y], [x]) and not lie_in(scope, [x], [y])]
        if others and is_new([x], others, background) and not _may_stand_alone(claim, family, x, everything):
            return False
        # Data that are of a kind with other data tell of the parameters too.
        is_data = any(_kind(x) == _kind(o) and x != part(o) for d in own for o in d.of) and not any(
            x in map(part, d.of) for d in own
        )
        if is_data and any(is_new([x], [y], background) for y in others):
            return False
    return True


def _kind(named: Variable | Outcome) -> str:
    """The letter of a name, without its accents and scripts."""
    return max(
        re.findall(r"[^\W\d_]+", re.sub(r"tilde|hat|bar|new|star|[_^].*", "", named.name)) or [named.name],
        key=len,
    )


def _names(outcomes: Sequence[Outcome]) -> set[str]:
    return {key(part(outcome)) for outcome in outcomes}


def _may_stand_alone(claim: Claim, family: Family, x: Variable, everything: Sequence[Density]) -> bool:
    """A variable that is independent of all else is a lost factor in Bayes' rule, but is what a mean field assumes."""
    if family[0] != JOINT:
        return True
    spans = {
        frozenset(name for d in everything if d.name == other.name for name in _names((*d.of, *d.given)))
        for other in everything
    }
    is_conditional = any(d.given and d.name != JOINT for d in everything)
    return claim.relation not in (PROPORTIONAL, UP_TO_A_CONSTANT) and len(spans) == 1 and not is_conditional


def _forgotten_conditions(claim: Claim) -> Iterator[list[Term]]:
    """E[f | X, Y] on one side and E[f | Y] on the other."""
    left, right = ([p for p in side.walk() if is_a(p, "E")] for side in (claim.left, claim.right))
    for longer, shorter in (way for a in left for b in right for way in ((a, b), (b, a))):
        dropped = [c for c in longer.parts[1:] if c not in shorter.parts[1:]]
        is_whole = {longer, shorter} == {claim.left, claim.right}
        if (
            longer.parts[0] == shorter.parts[0]
            and dropped
            and len(longer.parts) == len(shorter.parts) + len(dropped)
            and (is_whole or shorter.parts[1:])
        ):
            own, extra, kept = (
                tuple(randoms(*terms)) for terms in (longer.parts[:1], dropped, shorter.parts[1:])
            )
            if extra and set(own).isdisjoint(extra):
                yield [perp((tuple(x for x in own if x not in kept), extra, kept))]


def _values(claim: Claim, conditions: Sequence[Term]) -> list[tuple[Term, Term | None, Term | None]]:
    """Each side, with its normal form without the conditions and with them."""
    scopes = scope_of(claim), scope_of(claim.assuming(*conditions))
    return [
        (side, *(attempt(lambda scope=scope, side=side: scope.normal(side).term) for scope in scopes))
        for side in (claim.left, claim.right)
    ]


def _is_used_one_way(claim: Claim, conditions: Sequence[Term]) -> bool:
    """A step that uses an independence ends, or starts, where none is left to use.

    Var(X + Y) = Var X + Var Y + Cov(X, Y) holds for independent variables, but its author did not assume them so.
    """
    weakest = [replace(c, binder="independent") if isinstance(c, Bind) else c for c in conditions]
    return any(
        old is not None and new is not None and key(old) == key(new)
        for _, old, new in _values(claim, weakest)
    )


def _empties_a_side(claim: Claim, conditions: Sequence[Term]) -> bool:
    """Whether the sides only agree because the conditions make both of them zero."""
    values = _values(claim, conditions)
    return all(new == ZERO and old != ZERO for _, old, new in values)
