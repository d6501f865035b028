"""Tells an assumption that a step relies on from one that would only hide a slip in it."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from symbolic.deadline import attempt
from symbolic.proving.probability.guesses import family_of, in_cells
from symbolic.proving.probability.independence import Family, are_independent, local_statements
from symbolic.proving.probability.keys import is_total
from symbolic.proving.probability.normal_form import scope_of
from symbolic.proving.probability.occurrences import densities, outcomes_at
from symbolic.proving.probability.polynomials import Polynomial
from symbolic.proving.probability.runs import part
from symbolic.proving.probability.scope import Scope, all_distinct
from symbolic.terms.building import operands
from symbolic.terms.claims import EQUAL, PROPORTIONAL, UP_TO_A_CONSTANT, Claim
from symbolic.terms.nodes import JOINT, Bind, Density, Outcome, Term

Outcomes = Sequence[Outcome]


def is_plausible(
    claim: Claim, family: Family, conditions: Sequence[Term], written: Sequence[Density]
) -> bool:
    """Whether an author who assumed these independences would have written the step's densities."""
    if _is_the_assumption(claim):
        return True
    before, after = scope_of(claim), scope_of(claim.assuming(*conditions))
    own = in_cells(before, [d for d in written if family_of(d) == family])
    variables = all_distinct(o for d in own for o in (*d.of, *d.given))
    background = [x for x in variables if all(x in d.given for d in own)]

    def is_new(a: Outcomes, b: Outcomes, given: Outcomes) -> bool:
        return are_independent(after, a, b, given, family) and not are_independent(
            before, a, b, given, family
        )

    for density in own:
        idle = [o for o in density.given if is_new(density.of, [o], [g for g in density.given if g != o])]
        if idle and not _is_dropped(before, density, idle, own, background):
            return False
    for x in (x for x in variables if x not in background):
        others = [y for y in variables if y != x and y not in background]
        if others and is_new([x], others, background) and not _may_stand_alone(claim, family, written):
            return False
        # Past data tell of the parameters, as the data of their kind do. Only an input need not.
        is_past = all(x not in d.of for d in own) and any(_kind(x) == _kind(o) for d in own for o in d.of)
        if is_past and any(is_new([x], [y], background) for y in others):
            return False
    return True


def _is_the_assumption(claim: Claim) -> bool:
    """Whether the step says no more than that a density is a product of conditionals."""
    for joint, product in ((claim.left, claim.right), (claim.right, claim.left)):
        factors = [f for f in operands(product, "*") if isinstance(f, Density)]
        is_a_product = claim.relation == EQUAL and len(factors) == len(operands(product, "*"))
        if is_a_product and isinstance(joint, Density) and local_statements(joint, factors) is not None:
            return True
    return False


def _is_dropped(
    scope: Scope, density: Density, idle: Outcomes, own: Sequence[Density], background: Outcomes
) -> bool:
    """Nobody conditions on what makes no difference, but to drop it and keep what screens it off.

    The longer factor is on one side, and the shorter on the other. No posterior forgets its data so.
    """
    claim, kept = scope.theory.claim, set(density.given) - set(idle)
    totals = (p for side in (claim.left, claim.right) for p in side.walk() if is_total(p))
    averaged = {part(o) for total in totals for o in outcomes_at(total.body, total.variable)}
    if kept <= set(background) or {*map(part, idle)} & averaged and not {*map(part, kept)} & averaged:
        return False
    for here, there in ((claim.left, claim.right), (claim.right, claim.left)):
        near, far = (in_cells(scope, densities(side), own) for side in (here, there))
        shorter = [d for d in own if (set(d.of), set(d.given)) == (set(density.of), kept)]
        is_a_posterior = len(near) == 1 and any(set(idle) & set(d.of) for d in far)
        if density in near and not is_a_posterior and any(d in far and d not in near for d in shorter):
            return True
    return False


def _kind(outcome: Outcome) -> str:
    """The letter of a name, without its accents and scripts."""
    return re.split(r"[_^'*]", outcome.name)[0]


def _may_stand_alone(claim: Claim, family: Family, written: Sequence[Density]) -> bool:
    """A variable that is independent of all else is a mean field, but in Bayes' rule it is a lost factor."""
    if family[0] != JOINT:
        return True
    names = {d.name for d in written}
    spans = {
        frozenset(part(o) for d in written if d.name == name for o in (*d.of, *d.given)) for name in names
    }
    is_inferred = any(d.given and d.name != JOINT for d in written)
    return claim.relation not in (PROPORTIONAL, UP_TO_A_CONSTANT) and len(spans) == 1 and not is_inferred


def _forms(claim: Claim, conditions: Sequence[Term] = ()) -> list[Polynomial | None]:
    scope = scope_of(claim.assuming(*conditions))
    return [attempt(partial(scope.normal, side)) for side in (claim.left, claim.right)]


def is_used_one_way(claim: Claim, conditions: Sequence[Term]) -> bool:
    """A step that uses an independence ends, or starts, where none is left to use.

    Var(X + Y) = Var X + Var Y + Cov(X, Y) holds by an independence that its author did not assume.
    """
    weakest = [replace(c, binder="independent") if isinstance(c, Bind) else c for c in conditions]
    return any(
        old is not None and old == new for old, new in zip(_forms(claim), _forms(claim, weakest), strict=True)
    )


def is_degenerate(claim: Claim, conditions: Sequence[Term]) -> bool:
    """Whether both sides become zero, or a bound becomes an equality, as its reverse would too."""
    old, new = _forms(claim), _forms(claim, conditions)
    emptied = [bool(a) and b == Polynomial() for a, b in zip(old, new, strict=True)]
    if claim.relation in (EQUAL, PROPORTIONAL, UP_TO_A_CONSTANT):
        return all(emptied)
    return any(emptied) or new[0] == new[1]
