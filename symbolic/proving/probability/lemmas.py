"""The classical inequalities, at the means that a claim holds. Each lemma is a term that is not negative."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations

from symbolic.deadline import attempt
from symbolic.proving.probability.averages import Average, under_expectation, under_limits
from symbolic.proving.probability.conditioning import events_of, mean
from symbolic.proving.probability.keys import is_array, is_explicit, is_total, key, transposed
from symbolic.proving.probability.letters import Letters
from symbolic.proving.probability.occurrences import randoms, replaced
from symbolic.proving.probability.scope import Scope, all_distinct
from symbolic.proving.probability.tails import bounds_on, by_hoeffding, rates_in, tail_bounds, tightest
from symbolic.proving.probability.theory import Limit, bound
from symbolic.terms.binding import depends, free, substitute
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
    over,
    plus,
    power,
    times,
)
from symbolic.terms.functions import FUNCTIONS
from symbolic.terms.nodes import Bind, Call, Density, Derivative, Term, Variable
from symbolic.terms.shapes import is_proposition

Lemma = tuple[str, Term]
MOST_ROOTS = 4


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
    if not limits or not all(scope.is_filled(limit.domain) for limit in limits):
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
    """The last of the terms is the gap, in normal form."""
    found = all_distinct(part for term in terms for part in _outermost(term))
    means = [pair for term in found if (pair := _as_a_mean(scope, term))]
    for _, average in means:
        yield from _at_each_point(average)
        yield from _by_convexity(average) if average.is_mean else ()
    for term in found:
        yield from _of_maxima(scope, term, terms)
        yield from _hoelder(scope, term)
        if is_a(term, "E"):
            yield from tail_bounds(scope, term, terms)
            if above := by_hoeffding(scope, term):
                yield "Hoeffding's lemma", difference(above, term)
    yield from _of_quadratic_forms(scope, terms[-1])
    for name in dict(means):
        yield from _cauchy_schwarz([average for other, average in means if other == name])


def _at_each_point(average: Average) -> Iterator[Lemma]:
    """A body of known sign, and the terms that a maximum, a minimum or an absolute value lies beyond."""
    body = average.body
    gaps = [f for f in (body, minus(body)) if average.inside.proves(apply(">=", f, ZERO))]
    if is_a(body, "Max", "Abs"):
        gaps += [difference(body, f) for f in (*body.args, *[minus(body.args[0])] * (body.head == "Abs"))]
    if is_a(body, "Min"):
        gaps += [difference(f, body) for f in body.args]
    return (("monotonicity of the mean", average.of(gap)) for gap in gaps)


def _by_convexity(average: Average) -> Iterator[Lemma]:
    """A convex function lies above its tangent at the mean, and below its chord between the bounds."""
    inside, body = average.inside, average.body
    y = inside.variable_like(Variable("y"))
    for inner in all_distinct(p for p in body.walk() if _is_a_number(p) and average.varies(p)):
        function = replaced(body, inner, y)
        if average.varies(function):
            continue
        # The mean lies in any interval that holds the values.
        known = bounds_on(inside, inner, average.varies)
        lower, upper = tightest(inside, known)
        if inner == body and lower and upper:
            yield (
                "monotonicity of the mean",
                average.of(times(difference(upper, inner), difference(inner, lower))),
            )
        there = inside.within(Limit("at", y, SUPPORT)).assuming(*(apply(head, y, b) for head, b in known))
        way = inner != body and attempt(partial(_curvature, there, function, y))
        if way:
            at_the_mean = replaced(body, inner, average.of(inner))
            yield "Jensen's inequality", times(number(way), difference(average.of(body), at_the_mean))
        if way and lower and upper and not any(head in ("<", ">") for head, _ in known):
            low, high = (substitute(function, {y: end}) for end in (lower, upper))
            chord = plus(times(difference(upper, inner), low), times(difference(inner, lower), high))
            yield (
                "convexity",
                times(number(way), average.of(difference(chord, times(difference(upper, lower), body)))),
            )


def _is_a_number(term: Term) -> bool:
    is_a_value = isinstance(term, Variable | Call | Density | Bind) or is_a(
        term, "+", "*", "^", "E", *FUNCTIONS
    )
    return is_a_value and not is_proposition(term) and not is_array(term)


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
    if len(value) != 1:
        return None
    monomial = value.leading[0]
    is_square = all(
        e % 2 == 0 or is_a(atom, "indicator") or average.inside.is_positive(atom)
        for atom, e in monomial.powers
    )
    return (monomial**HALF.value).term if is_square else None


def _of_quadratic_forms(scope: Scope, term: Term) -> Iterator[Lemma]:
    """A covariance matrix is semidefinite, so the trace of w' Cov(x) w is not negative."""
    for word in (operands(p.args[0], "*") for p in term.walk() if is_a(p, "trace") and free(p) <= free(term)):
        for k, moment in enumerate(word):
            inner = operands(moment.args[0], "*") if is_a(moment, "E") else ()
            if len(inner) == 2 and is_array(inner[0]) and key(transposed(inner[0])) == key(inner[1]):
                x, given, others = inner[0], moment.parts[1:], word[k + 1 :] + word[:k]
                form = apply("trace", times(*others, x, transposed(x)))
                if not randoms(*others) and scope.proves(apply(">=", scope.simplified(form), ZERO)):
                    centre = mean(x, given)
                    spread = difference(moment, times(centre, apply("transpose", centre)))
                    yield "the Cauchy–Schwarz inequality", apply("trace", times(*others, spread))


def _cauchy_schwarz(means: Sequence[Average]) -> Iterator[Lemma]:
    """For the functions whose squares are averaged, as they are and less their means."""
    of, is_mean = means[0].of, means[0].is_mean
    roots = all_distinct(filter(None, map(_root, means)))[:MOST_ROOTS]
    pairs = [*combinations(roots, 2), *((u, ONE) for u in roots if is_mean)]
    pairs += [(difference(u, of(u)), difference(v, of(v))) for u, v in combinations(roots, 2) if is_mean]
    if any(is_a(part, "Abs") for average in means for part in average.body.walk()):
        pairs += [(u, v, apply("Abs", times(u, v))) for u, v in pairs]
    for u, v, *product in pairs:
        squares = times(of(times(u, u)), of(times(v, v)))
        yield "the Cauchy–Schwarz inequality", difference(squares, power(of(times(*product or (u, v))), TWO))


def _hoelder(scope: Scope, term: Term) -> Iterator[Lemma]:
    """The total of f^a g^(1-a) is at most that product of totals if 0 < a < 1, and else at least that."""
    if not is_total(term) or is_array(term):
        return
    limit, body = scope.opened(term)
    inside = scope.inside(limit, body)
    kernel = inside.normal(body)
    powers = kernel.leading[0].powers if len(kernel) == 1 and scope.is_filled(limit.domain) else ()
    if len(powers) == 2 and sum(e for _, e in powers) == 1 and all(inside.is_positive(f) for f, _ in powers):
        whole = times(*(power(bound([limit], f), number(e)) for f, e in powers))
        way = 1 if all(e > 0 for _, e in powers) else -1
        yield (
            "Hölder's inequality",
            times(number(way), difference(whole, bound([limit], kernel.leading[0].term))),
        )


def _of_maxima(scope: Scope, term: Term, context: Sequence[Term]) -> Iterator[Lemma]:
    """A maximum is at least each term, and at most the sum of positive terms or of exponentials."""
    extreme = term.args[0] if is_a(term, "E") else None
    if (
        not isinstance(extreme, Bind)
        or extreme.binder not in ("max", "min", "sup", "inf")
        or randoms(extreme.domain)
    ):
        return
    limit, body = scope.opened(extreme)
    given, way = term.parts[1:], 1 if extreme.binder in ("max", "sup") else -1
    yield "monotonicity of the mean", times(number(way), difference(term, bound([limit], mean(body, given))))
    if way > 0 and is_a(limit.domain, "range"):
        each = [replace(limit, binder="sum")]
        if scope.within(limit).proves(apply(">=", body, ZERO)):
            yield "monotonicity of the mean", difference(bound(each, mean(body, given)), term)
        for rate in filter(scope.is_positive, rates_in(context, body)):
            moments = bound(each, mean(apply("exp", times(rate, body)), given))
            yield "Jensen's inequality", difference(over(apply("log", moments), rate), term)
