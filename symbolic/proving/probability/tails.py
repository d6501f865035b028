"""Bounds on a probability, from functions that are at least the indicator of its event."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import product

from symbolic.deadline import attempt
from symbolic.proving.probability.conditioning import mean
from symbolic.proving.probability.elementary import logarithm
from symbolic.proving.probability.equations import coefficient
from symbolic.proving.probability.keys import is_array, is_total, key
from symbolic.proving.probability.occurrences import is_random, randoms
from symbolic.proving.probability.polynomials import Monomial, Polynomial
from symbolic.proving.probability.scope import Scope, all_distinct
from symbolic.proving.probability.theory import Fact, Limit, bound
from symbolic.terms.binding import depends, free_in, substitute
from symbolic.terms.building import (
    INFINITY,
    MINUS_INFINITY,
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

    every = event.args[0] if is_a(event, "not") else None
    if (
        isinstance(every, Bind)
        and every.binder == "all"
        and is_a(every.domain, "range")
        and not randoms(every.domain)
    ):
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
    scope.theory.wishes += [apply(">", level, ZERO)] * isinstance(level, Variable)
    scope.theory.wishes += [apply(">=", x, ZERO)] * isinstance(x, Variable)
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


def rates_in(context: Sequence[Term], x: Term) -> list[Term]:
    """The constants that stand in exponents, other than those of x itself, and 1."""
    exponents = [p.args[0] for term in context for p in term.walk() if is_a(p, "exp")]
    loose = free_in(context)
    found = [
        r
        for r in free_in(exponents)
        if r in loose and not (is_random(r) or r.indices or is_array(r) or depends(x, r))
    ]
    return [*found, *[ONE] * bool(exponents)]


def _exponential(scope: Scope, gap: Term, given: Sequence[Term], context: Sequence[Term]) -> Iterator[Term]:
    """P(gap >= 0) is at most E exp(rate gap): at each rate that the context has, and at the best one."""
    rates = rates_in(context, gap)
    scope.theory.wishes += [apply(">", rate, ZERO) for rate in rates]
    for rate in [*rates, *map(minus, rates)]:
        if scope.proves(apply(">=", rate, ZERO)):
            yield mean(apply("exp", times(rate, gap)), given)
    if (rates or not context) and (best := attempt(lambda: _at_the_best_rate(scope, gap, given))):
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
    """A value at least this one, with each log of an expectation raised to its upper bound."""

    def raised(monomial: Monomial, weight: Number) -> Term:
        for atom in (f for f in monomial.factors if monomial.exponent(f) == 1):
            if scope.proves(apply(">=", times(weight, monomial.replacing(atom, ONE)), ZERO)):
                if (
                    is_a(atom, "log")
                    and is_a(atom.args[0], "E")
                    and (above := _upper_bound(scope, atom.args[0]))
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


def _upper_bound(scope: Scope, moment: Apply) -> Term | None:
    """A bound that is stated, perhaps for every rate, or else Hoeffding's."""
    conditions = scope.stated(moment)
    for fact in (f for f in scope.facts if len(f.limits) > 0 and is_a(f.condition, "<", "<=", ">", ">=")):
        conditions += _at_its_rate(scope.without(fact), fact, moment)
    for condition in (c for c in conditions if is_a(c, "<", "<=", ">", ">=")):
        small, large = condition.parts[:: 1 if is_a(condition, "<", "<=") else -1]
        factors = operands(small, "*")
        others = times(*(f for f in factors if key(f) != key(moment)))
        if key(moment) in map(key, factors) and key(moment) not in key(large) and scope.is_positive(others):
            return over(large, others)
    return by_hoeffding(scope, moment)


def _at_its_rate(scope: Scope, fact: Fact, moment: Apply) -> Iterator[Term]:
    """A bound on E exp(r X) for all r, at the rate that a moment has."""
    for rate in fact.variables:
        others = replace(fact, limits=tuple(limit for limit in fact.limits if limit.variable != rate))
        for point in scope.points(others, fact.condition, moment):
            stated = (p for p in substitute(fact.condition, point).walk() if is_a(p, "E"))
            for pattern, x in product(stated, randoms(moment.args[0])):
                guess = coefficient(scope, pattern.parts[0], rate, moment.args[0], x)
                if guess and scope.admits(fact, point | {rate: guess}):
                    yield scope.simplified(substitute(fact.condition, point | {rate: guess}))


def bounds_on(scope: Scope, x: Term, varies: Callable[[Term], bool]) -> list[tuple[str, Term]]:
    """The comparisons of a term with constants that the assumptions name, and with 0 and 1."""
    stated = (c for c in scope.stated(x) if is_a(c, "<", "<=", ">", ">=", "in"))
    ends = [end for c in stated for end in (c.parts[1].parts if is_a(c, "in") else c.parts)]
    levels = [
        b
        for b in all_distinct([*ends, ZERO, ONE])
        if not varies(b) and b not in (INFINITY, MINUS_INFINITY) and not is_array(b)
    ]
    return [(head, b) for b in levels for head in ("<", "<=", ">", ">=") if scope.proves(apply(head, x, b))]


def tightest(scope: Scope, bounds: Sequence[tuple[str, Term]]) -> tuple[Term | None, Term | None]:
    lower, upper = ([b for head, b in bounds if head == wanted] for wanted in (">=", "<="))
    return (
        next((a for a in lower if all(scope.at_most(b, a) for b in lower)), lower[0] if lower else None),
        next((a for a in upper if all(scope.at_most(a, b) for b in upper)), upper[0] if upper else None),
    )


def by_hoeffding(scope: Scope, moment: Apply) -> Term | None:
    """E exp(r X + c) is at most exp(r E X + c + r^2 (b - a)^2 / 8), for X between a and b."""
    own, given = randoms(moment.args[0]), moment.args[1:]
    body = (
        scope.normal(moment.args[0]) if len(own) == 1 and not given and not is_array(moment) else Polynomial()
    )
    if (
        len(body) != 1
        or body.leading[1] < 0
        or not all(is_a(atom, "exp") for atom in body.atoms)
        or is_array(own[0])
    ):
        return None
    exponent = logarithm(scope, body)
    slopes = Polynomial((m * Monomial.of(own[0]) ** -1, w) for m, w in exponent if randoms(m.term))
    lower, upper = tightest(scope, bounds_on(scope, own[0], lambda b: bool(randoms(b))))
    if randoms(slopes.term) or lower is None or upper is None:
        return None
    spread = over(power(times(slopes.term, difference(upper, lower)), TWO), number(8))
    return apply("exp", plus(mean(exponent.term), spread))
