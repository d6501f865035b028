"""What goes without saying in a claim: of its ranges, of its laws, and of what it conditions on."""

from collections.abc import Iterator
from dataclasses import replace

from symbolic.proving.probability.conditioning import events_of, mean
from symbolic.proving.probability.densities import values_of
from symbolic.proving.probability.laws import is_named
from symbolic.proving.probability.normal_form import scope_of
from symbolic.proving.probability.occurrences import densities, mentioned
from symbolic.proving.probability.runs import is_run
from symbolic.proving.probability.scope import Scope, all_distinct
from symbolic.proving.probability.theory import bound
from symbolic.terms.binding import depends, free, free_in
from symbolic.terms.building import INTEGERS, MINUS_ONE, ONE, REALS, ZERO, all_of, apply, is_a, operands, plus
from symbolic.terms.claims import Claim
from symbolic.terms.nodes import Bind, Call, Density, Number, Term, Variable


def with_conventions(claim: Claim) -> Claim:
    """The claim with what its notation implies, but for what its assumptions deny."""
    scope = scope_of(claim)
    ranges = [c for c in (*_of_ranges(claim), *_of_indices(claim)) if not scope.proves(apply("not", c))]
    conditioning = (c for side in (claim.left, claim.right) for c in _of_conditioning(side))
    return claim.assuming(*ranges, *_of_outcomes(scope), *_of_laws(scope), *conditioning)


def _ranges(claim: Claim) -> list[Term]:
    loose = set(free_in(claim.terms))
    return all_distinct(
        p for term in claim.terms for p in term.walk() if is_a(p, "range") and free(p) <= loose
    )


def _is_compared(claim: Claim, x: Term) -> bool:
    """Whether an assumption says where a whole number lies."""
    stated = (
        c for given in claim.given for c in operands(given, "and") if is_a(c, "in", "=", "<", "<=", ">", ">=")
    )
    return any(x in (c.args[:1] if c.head == "in" else c.args) and INTEGERS not in c.args for c in stated)


def _of_ranges(claim: Claim) -> Iterator[Term]:
    """The ends of a range are whole numbers. It is at worst empty, and a count such as n is at least 1."""
    for lower, upper in (span.parts for span in _ranges(claim)):
        ends = [
            e
            for e in (lower, upper)
            if all(is_a(p, "+") or isinstance(p, Variable | Number) for p in e.walk())
        ]
        yield from (apply("in", x, INTEGERS) for x in free_in(ends))
        if len(ends) == 2 and free_in(ends):
            is_a_count = isinstance(upper, Variable) and lower == ONE and not upper.random
            yield apply(
                "<=", lower, upper if is_a_count and not _is_compared(claim, upper) else plus(upper, ONE)
            )


def _of_indices(claim: Claim) -> Iterator[Term]:
    """A free index lies in the range that its sequence has elsewhere in the claim."""
    ranges = _ranges(claim)
    counts = set(free_in(span.parts[1] for span in ranges))
    runs = [x for term in claim.terms for x in mentioned(term)]
    for x in (x for side in (claim.left, claim.right) for x in mentioned(side)):
        for place, index in enumerate(x.indices):
            if isinstance(index, Variable) and index not in counts and not index.random:
                spans = (
                    y.indices[place] for y in runs if (y.name, len(y.indices)) == (x.name, len(x.indices))
                )
                span = next((s for s in spans if s in ranges and not depends(s, index)), INTEGERS)
                yield apply("in", index, INTEGERS if _is_compared(claim, index) else span)


def _of_outcomes(scope: Scope) -> Iterator[Term]:
    """A value that has a positive probability is one of its variable's values."""
    claim = scope.theory.claim
    loose = free_in([claim.left, claim.right])
    for outcome in (o for d in densities(claim.left, claim.right) for o in (*d.of, *d.given)):
        is_free = outcome.value in loose and set(free_in([outcome])) <= set(loose)
        if is_free and not is_run(outcome) and (members := values_of(scope, outcome)):
            yield apply("in", outcome.value, members)


def _of_laws(scope: Scope) -> Iterator[Term]:
    """A variable lies in the support of its law. A density is positive, and so is its one unknown factor."""
    for fact in scope.facts:
        condition = fact.condition
        if is_named(condition) and isinstance(law := condition.parts[1], Bind) and law.domain != REALS:
            yield bound(fact.limits, apply("in", condition.parts[0], law.domain))
        if is_a(condition, "=") and isinstance(condition.args[0], Density):
            unknown = [base_of(f) for f in operands(condition.args[1], "*") if not scope.is_positive(f)]
            if len(unknown) == 1 and isinstance(unknown[0], Call | Variable):
                yield bound(fact.limits, apply(">", unknown[0], ZERO))


def base_of(factor: Term) -> Term:
    """A factor, or what it divides by."""
    return factor.args[0] if is_a(factor, "^") and factor.args[1] == MINUS_ONE else factor


def _of_conditioning(term: Term) -> Iterator[Term]:
    """An event that is conditioned on has positive probability."""
    if is_a(term, "E") and (events := events_of(term)):
        rest = [c for c in term.args[1:] if c not in events]
        yield apply(">", mean(apply("indicator", all_of(*events)), rest), ZERO)
    for condition in (c for part in term.parts for c in _of_conditioning(part)):
        if isinstance(term, Bind) and depends(condition, term.variable):
            condition = replace(term, binder="all", body=condition)
        yield condition
