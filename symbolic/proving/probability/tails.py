"""Bounds on a probability, from functions that are at least the indicator of its event."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from symbolic.deadline import attempt
from symbolic.proving.probability.expectations import mean
from symbolic.proving.probability.keys import is_array, is_total, key
from symbolic.proving.probability.occurrences import is_random, randoms
from symbolic.proving.probability.polynomials import Monomial, Polynomial
from symbolic.proving.probability.scope import Scope, all_distinct
from symbolic.proving.probability.theory import Limit, bound
from symbolic.terms.binding import depends, free_in, substitute
from symbolic.terms.building import (
    ONE,
    SUPPORT,
    TWO,
    ZERO,
    apply,
    difference,
    is_a,
    minus,
    number,
    operands,
    over,
    plus,
    power,
    times,
)
from symbolic.terms.nodes import Apply, Bind, Derivative, Number, Term, Variable

_MIRRORED = {"<": ">", "<=": ">="}


def tail_bounds(scope: Scope, term: Apply, context: Sequence[Term]) -> Iterator[tuple[str, Term]]:
    """Lemmas for the probability that the term is. The context suggests the powers and the rates to try."""
    if not is_a(term.args[0], "indicator"):
        return
    event, given = term.args[0].args[0], term.args[1:]
    for name, above in _bounds(scope, event, given, context):
        yield name, difference(above, term)
    if is_a(event, "<", "<=", ">", ">=", "and") or isinstance(event, Bind):
        for name, above in _bounds(scope, _negated(event), given, context):
            yield name, difference(above, difference(ONE, term))


def _negated(event: Term) -> Term:
    if is_a(event, "<", "<=", ">", ">="):
        return apply({"<": ">=", "<=": ">", ">": "<=", ">=": "<"}[event.head], *event.args)
    if is_a(event, "and"):
        return apply("or", *map(_negated, event.args))
    return event.args[0] if is_a(event, "not") else apply("not", event)


def _bounds(
    scope: Scope, event: Term, given: Sequence[Term], context: Sequence[Term]
) -> Iterator[tuple[str, Term]]:
    def probability(part: Term) -> Term:
        return mean(apply("indicator", part), given)

    if is_a(event, "not") and isinstance(every := event.args[0], Bind) and every.binder == "all":
        if is_a(every.domain, "range") and not randoms(every.domain):
            yield "the union bound", replace(every, binder="sum", body=probability(_negated(every.body)))
    if is_a(event, "or"):
        yield "the union bound", plus(*map(probability, event.args))
    if not is_a(event, "<", "<=", ">", ">=") or any(map(is_array, event.args)):
        return
    head, (large, small) = (
        _MIRRORED.get(event.head, event.head),
        event.args[:: -1 if event.head in _MIRRORED else 1],
    )
    for side, binder in ((large, "max"), (small, "min")):
        if (
            isinstance(side, Bind)
            and side.binder == binder
            and is_a(side.domain, "range")
            and not randoms(side.domain)
        ):
            limit, body = scope.opened(side)
            each = apply(head, body, small) if side is large else apply(head, large, body)
            yield "the union bound", bound([replace(limit, binder="sum")], probability(each))
    if is_a(large, "Abs"):
        sides = [
            [*_exponential(scope, difference(x, small), given, ())][-1:]
            for x in (large.args[0], minus(large.args[0]))
        ]
        if all(sides):
            yield "Chernoff's bound", plus(sides[0][0], sides[1][0])
    if randoms(small) and not randoms(large):
        large, small = minus(small), minus(large)
    elif randoms(small):
        large, small = difference(large, small), ZERO
    for name, above in _by_moments(scope, large, small, given, context):
        yield name, above
    for above in _exponential(scope, difference(large, small), given, context):
        yield "Chernoff's bound", above


def _by_moments(
    scope: Scope, x: Term, level: Term, given: Sequence[Term], context: Sequence[Term]
) -> Iterator[tuple[str, Term]]:
    """Where x is at least a positive level, so is each power of it; and likewise about its mean."""
    powers = [
        p.args[1]
        for term in context
        for p in term.walk()
        if is_a(p, "^") and not randoms(p.args[1]) and randoms(p.args[0])
    ]
    powers = [k for k in all_distinct([ONE, TWO, *powers]) if scope.is_positive(scope.simplified(k))]
    for centre in (ZERO, mean(x, given)):
        y, a = difference(x, centre) if centre != ZERO else x, scope.simplified(difference(level, centre))
        if not randoms(a) and scope.is_positive(a):
            for k in powers:
                name = "Markov's inequality" if k == ONE else "Chebyshev's inequality"
                yield (
                    name,
                    over(
                        mean(power(y if scope.proves(apply(">=", y, ZERO)) else apply("Abs", y), k), given),
                        power(a, k),
                    ),
                )


def _exponential(scope: Scope, gap: Term, given: Sequence[Term], context: Sequence[Term]) -> Iterator[Term]:
    """P(gap >= 0) is at most E exp(rate gap): at each rate that the context has, and at the best one."""
    exponents = [p.args[0] for term in context for p in term.walk() if is_a(p, "exp")]
    rates = [
        x for x in free_in(exponents) if not (is_random(x) or x.indices or is_array(x) or depends(gap, x))
    ]
    for rate in [*rates, *map(minus, rates), *[ONE] * bool(exponents)]:
        if scope.proves(apply(">=", rate, ZERO)):
            yield mean(apply("exp", times(rate, gap)), given)
    if (exponents or not context) and (best := attempt(lambda: _at_the_best_rate(scope, gap, given))):
        yield best


def _at_the_best_rate(scope: Scope, gap: Term, given: Sequence[Term]) -> Term | None:
    rate = scope.variable_like(Variable("λ"))
    inside = scope.within(Limit("at", rate, SUPPORT)).assuming(apply(">", rate, ZERO))
    log_bound = raised_to_bounds(
        inside, inside.normal(apply("log", mean(apply("exp", times(rate, gap)), given)))
    ).term
    if any(is_a(part, "E") and depends(part, rate) for part in log_bound.walk()):
        return None
    slope = inside.simplified(Derivative(log_bound, rate))
    bend = inside.simplified(Derivative(slope, rate))
    if depends(bend, rate) or not scope.is_positive(bend):
        return None
    best = scope.simplified(minus(over(substitute(slope, {rate: ZERO}), bend)))
    # The bound is a quadratic in the rate, so it passes to the limit at rate 0.
    return (
        apply("exp", substitute(log_bound, {rate: best})) if scope.proves(apply(">=", best, ZERO)) else None
    )


def raised_to_bounds(scope: Scope, value: Polynomial) -> Polynomial:
    """A value that is at least this one: each log of an expectation with a stated upper bound has the bound."""

    def raised(monomial: Monomial, weight: Number) -> Term:
        for atom in (f for f in monomial.factors if monomial.exponent(f) == 1):
            if scope.proves(apply(">=", times(weight, monomial.replacing(atom, ONE)), ZERO)):
                if (
                    is_a(atom, "log")
                    and is_a(atom.args[0], "E")
                    and (above := _stated_bound(scope, atom.args[0]))
                ):
                    return times(weight, monomial.replacing(atom, apply("log", above)))
                if is_total(atom) and atom.binder == "sum":
                    limit, body = scope.opened(atom)
                    inside = scope.within(limit)
                    return times(
                        weight,
                        monomial.replacing(
                            atom, bound([limit], raised_to_bounds(inside, inside.normal(body)).term)
                        ),
                    )
        return times(weight, monomial.term)

    return scope.normal(plus(*(raised(monomial, number(weight)) for monomial, weight in value)))


def _stated_bound(scope: Scope, moment: Term) -> Term | None:
    for condition in (c for c in scope.stated(moment) if is_a(c, "<", "<=", ">", ">=")):
        small, large = condition.parts[:: 1 if is_a(condition, "<", "<=") else -1]
        factors = operands(small, "*")
        others = times(*(f for f in factors if key(f) != key(moment)))
        if key(moment) in map(key, factors) and key(moment) not in key(large) and scope.is_positive(others):
            return over(large, others)
    return None
