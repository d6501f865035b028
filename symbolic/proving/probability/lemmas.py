"""The classical inequalities, at the means that a claim holds. Each lemma is a term that is not negative."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

from symbolic.deadline import attempt
from symbolic.proving.probability.averages import Average, is_forward, under_expectation, under_limits
from symbolic.proving.probability.expectations import events_of, mean
from symbolic.proving.probability.keys import is_array, is_explicit, is_total, key
from symbolic.proving.probability.letters import Letters
from symbolic.proving.probability.occurrences import randoms
from symbolic.proving.probability.polynomials import Polynomial
from symbolic.proving.probability.scope import Scope, all_distinct
from symbolic.proving.probability.tails import tail_bounds
from symbolic.proving.probability.theory import Limit, bound
from symbolic.terms.binding import depends
from symbolic.terms.building import (
    HALF,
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
    power,
    times,
)
from symbolic.terms.nodes import Bind, Call, Density, Derivative, Term, Variable

Lemma = tuple[str, Term]


def _outermost(term: Term) -> Iterator[Term]:
    """The expectations and the binders that no binder encloses."""
    if isinstance(term, Bind) or is_a(term, "E"):
        yield term
    if not isinstance(term, Bind):
        yield from (found for part in term.parts for found in _outermost(part))


def _as_a_mean(scope: Scope, term: Term) -> tuple[str, Average] | None:
    """An expectation or a weighted total, with a key that is the same for the same weights."""
    if is_array(term):
        return None
    if is_a(term, "E"):
        given = term.args[1:]
        return (
            None
            if events_of(term)
            else (key(mean(ONE, given)), under_expectation(scope, term.args[0], given))
        )
    limits, inside = [], scope
    while is_total(term):
        limit, term = inside.opened(term)
        limits, inside = [*limits, limit], inside.inside(limit, term)
    if not limits or not all(is_forward(scope, limit) for limit in limits):
        return None
    factors = operands(term, "*")
    weight = [f for f in factors if isinstance(f, Density)] or [
        f for f in factors if isinstance(f, Call | Variable) and f.parts and inside.is_positive(f)
    ][:1]
    body = times(*(f for f in factors if f not in weight))
    is_mean = bool(weight) or all(
        is_a(x.domain, "range") and scope.at_most(*x.domain.parts) and not is_a(x.domain.parts[1], "infinity")
        for x in limits
    )
    return key(bound(limits, times(*weight))), under_limits(scope, body, limits, times(*weight), is_mean)


def lemmas(scope: Scope, terms: Sequence[Term]) -> Iterator[Lemma]:
    found = all_distinct(part for term in terms for part in _outermost(term))
    means = [pair for term in found if (pair := _as_a_mean(scope, term))]
    for _, average in means:
        yield from _signs(average)
        yield from _jensen(average) if average.is_mean else ()
    for term in found:
        yield from _of_maxima(scope, term)
        yield from tail_bounds(scope, term, terms) if is_a(term, "E") else ()
    for name in dict(means):
        yield from _cauchy_schwarz([average for other, average in means if other == name])


def _signs(average: Average) -> Iterator[Lemma]:
    for body in (average.body, minus(average.body)):
        if average.inside.proves(apply(">=", body, ZERO)):
            yield "monotonicity of the mean", average.of(body)


def _abstracted(term: Term, inner: Term, y: Term) -> Term:
    if term == inner:
        return y
    return (
        term
        if isinstance(term, Bind) or is_a(term, "E")
        else term.with_parts([_abstracted(part, inner, y) for part in term.parts])
    )


def _jensen(average: Average) -> Iterator[Lemma]:
    """The mean of a convex function of Y is at least its value at the mean of Y."""
    inside, body = average.inside, average.body
    y = inside.variable_like(Variable("y"))
    for inner in all_distinct(
        p for p in body.walk() if p != body and not is_array(p) and _is_a_number(p) and average.varies(p)
    ):
        function = _abstracted(body, inner, y)
        if average.varies(function):
            continue
        # The mean lies in any interval that holds the values.
        bounds = [
            ZERO,
            ONE,
            *(side for c in inside.stated(inner) if is_a(c, "<", "<=", ">", ">=") for side in c.args),
        ]
        bounds = [b for b in all_distinct(bounds) if not average.varies(b)]
        known = [
            apply(head, y, b)
            for b in bounds
            for head in ("<", "<=", ">", ">=")
            if inside.proves(apply(head, inner, b))
        ]
        there = inside.within(Limit("at", y, SUPPORT)).assuming(*known)
        if way := attempt(lambda function=function, there=there: _curvature(there, function, y)):
            yield (
                "Jensen's inequality",
                times(number(way), difference(average.of(body), _abstracted(body, inner, average.of(inner)))),
            )


def _is_a_number(term: Term) -> bool:
    return (
        isinstance(term, Variable | Call | Density | Bind)
        and getattr(term, "type", "") != "proposition"
        or is_a(term, "+", "*", "^", "exp", "log", "Abs", "E")
    )


def _curvature(scope: Scope, function: Term, y: Variable) -> int | None:
    if is_explicit(function, y):
        letters = Letters()
        return letters.curvature(function, y, scope.known(apply("tuple", function), letters))
    if not (
        isinstance(function, Call)
        and y in function.args
        and all(a == y or not depends(a, y) for a in function.args)
    ):
        return None
    bend = scope.simplified(Derivative(Derivative(function, y), y))
    return next((way for way, head in ((1, ">="), (-1, "<=")) if scope.proves(apply(head, bend, ZERO))), None)


def _root(average: Average) -> Term | None:
    """A function whose square is the body."""
    body = average.body
    if is_a(body, "^") and body.args[1] == TWO:
        return body.args[0]
    if is_a(body, "*") and len(body.args) == 2 and body.args[0] == body.args[1]:
        return body.args[0]
    value = average.inside.normal(body)
    if len(value) != 1 or value.leading[0].word:
        return None
    monomial = value.leading[0]
    is_square = all(
        e % 2 == 0 or is_a(atom, "indicator") or average.inside.is_positive(atom)
        for atom, e in monomial.powers
    )
    return Polynomial.of(monomial**HALF.value).term if is_square else None


def _cauchy_schwarz(means: Sequence[Average]) -> Iterator[Lemma]:
    of = means[0].of
    roots = all_distinct([*filter(None, map(_root, means)), *[ONE] * means[0].is_mean])
    has_size = any(is_a(part, "Abs") for average in means for part in average.body.walk())
    for u, v in combinations(roots[:5], 2):
        for product in (times(u, v), *[apply("Abs", times(u, v))] * has_size):
            yield (
                "the Cauchy–Schwarz inequality",
                difference(times(of(times(u, u)), of(times(v, v))), power(of(product), TWO)),
            )


def _of_maxima(scope: Scope, term: Term) -> Iterator[Lemma]:
    """A maximum is at least each of its terms, and at most their sum if none is negative."""
    if not (
        is_a(term, "E")
        and isinstance(extreme := term.args[0], Bind)
        and extreme.binder in ("max", "min", "sup", "inf")
    ) or randoms(extreme.domain):
        return
    limit, body = scope.opened(extreme)
    each, way = mean(body, term.args[1:]), 1 if extreme.binder in ("max", "sup") else -1
    yield "monotonicity of the mean", times(number(way), difference(term, bound([limit], each)))
    if way > 0 and is_a(limit.domain, "range") and scope.within(limit).proves(apply(">=", body, ZERO)):
        yield "monotonicity of the mean", difference(bound([replace(limit, binder="sum")], each), term)
