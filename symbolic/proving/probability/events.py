"""Indicators, as polynomials in those of simple events, and values that come in cases."""

from dataclasses import replace
from functools import reduce

from symbolic.proving.probability.elementary import comparable
from symbolic.proving.probability.keys import is_array
from symbolic.proving.probability.occurrences import is_probabilistic, randoms
from symbolic.proving.probability.polynomials import Monomial, Polynomial
from symbolic.proving.probability.scope import Scope
from symbolic.terms.binding import fresh, substitute
from symbolic.terms.building import (
    FALSE,
    INFINITY,
    MINUS_INFINITY,
    TRUE,
    ZERO,
    all_of,
    any_of,
    apply,
    difference,
    is_a,
)
from symbolic.terms.functions import COMPARISONS, INTERVALS
from symbolic.terms.nodes import Apply, Bind, Number, Term

CERTAIN = Polynomial.of(1)


def indicator(scope: Scope, event: Term) -> Polynomial:
    if event in (TRUE, FALSE):
        return Polynomial.of(int(event == TRUE))
    if is_a(event, "not"):
        return CERTAIN - indicator(scope, event.args[0])
    if is_a(event, "and"):
        return reduce(Polynomial.__mul__, (indicator(scope, part) for part in event.args))
    if is_a(event, "or"):
        return CERTAIN - reduce(Polynomial.__mul__, (CERTAIN - indicator(scope, part) for part in event.args))
    if is_a(event, *COMPARISONS) and not any(map(is_array, event.args)):
        return _comparison(scope, event.head, *event.args)
    if isinstance(event, Bind) and event.binder == "all" and is_a(event.domain, "range"):
        return scope.normal(replace(event, binder="product", body=apply("indicator", event.body)))
    if is_a(event, "in") and (spelt := _membership(scope, *event.args)):
        return indicator(scope, spelt)
    return _decided(scope, scope.simplified(event))


def _decided(scope: Scope, event: Term) -> Polynomial:
    if scope.proves(event):
        return CERTAIN
    return Polynomial() if scope.proves(apply("not", event)) else Polynomial.of(apply("indicator", event))


def _membership(scope: Scope, x: Term, members: Term) -> Term | None:
    if is_a(members, "set"):
        return any_of(*(apply("=", x, member) for member in members.args))
    if (
        is_a(members, *INTERVALS)
        or is_a(members, "range")
        and scope.proves(apply("in", scope.simplified(x), apply("integers")))
    ):
        lower, upper = members.args
        return all_of(
            apply(">" if "(" in members.head else ">=", x, lower),
            apply("<" if ")" in members.head else "<=", x, upper),
        )
    return None


def _of_extremes(head: str, large: Term, small: Term) -> Term | None:
    """A number is above a maximum if it is above each term, and a maximum is above it unless that is so."""
    opposite = ">" if head == ">=" else ">="
    if is_a(small, "Max"):
        return all_of(*(apply(head, large, term) for term in small.args))
    if is_a(large, "Min"):
        return all_of(*(apply(head, term, small) for term in large.args))
    for side, other, binder in ((small, large, "max"), (large, small, "min")):
        if isinstance(side, Bind) and side.binder == binder and is_a(side.domain, "range"):
            i = fresh(side.variable, [other, side])
            term = substitute(side.body, {side.variable: i})
            return Bind(
                "all", i, side.domain, apply(head, *((other, term) if side is small else (term, other)))
            )
    is_turned = is_a(large, "Max") or is_a(small, "Min")
    for side, binder in ((large, "max"), (small, "min")):
        is_turned |= isinstance(side, Bind) and side.binder == binder and is_a(side.domain, "range")
    return apply("not", apply(opposite, small, large)) if is_turned else None


def _comparison(scope: Scope, head: str, left: Term, right: Term) -> Polynomial:
    if head == "!=":
        return CERTAIN - _comparison(scope, "=", left, right)
    if head in ("<", "<="):
        return _comparison(scope, head.replace("<", ">"), right, left)
    if head != "=" and (spelt := _of_extremes(head, left, right)):
        return indicator(scope, spelt)
    if {left, right} & {INFINITY, MINUS_INFINITY}:
        return Polynomial.of(
            int(head != ">" if left == right else head != "=" and scope.at_most(right, left))
        )
    gap = comparable(scope, scope.normal(difference(left, right)))
    if gap.value is not None or gap.leading[1] > 0:
        return _decided(scope, apply(head, gap.term, ZERO))
    opposite = _decided(scope, apply({"=": "=", ">": ">=", ">=": ">"}[head], (gap * -1).term, ZERO))
    return opposite if head == "=" else CERTAIN - opposite


def is_impossible(scope: Scope, monomial: Monomial) -> bool:
    """Whether a product holds indicators of events that exclude each other."""
    events = [atom.args[0] for atom in monomial.factors if is_a(atom, "indicator")]
    return len(events) > 1 and scope.proves(apply("not", all_of(*events)))


def cases(scope: Scope, term: Apply) -> Polynomial:
    """A last case holds wherever the others fail and the term is defined."""
    outside, rows = scope, []
    for place in range(0, len(term.args), 2):
        value, condition = term.args[place], scope.simplified(term.args[place + 1])
        is_last = place + 2 == len(term.args) or scope.proves(condition)
        if not is_last and scope.proves(apply("not", condition)):
            continue
        if (
            term.args[place + 2 :] == (ZERO, TRUE)
            and not is_last
            and not scope.depth
            and not randoms(condition)
        ):
            scope.theory.wishes.append(condition)
        inside = branch(scope, condition, value)
        if is_last and not rows:
            return inside.normal(value)
        rows += [inside.simplified(value), TRUE if is_last else condition]
        if is_last:
            break
        scope = branch(scope, apply("not", condition), term)
    if len(rows) == 4 and isinstance(rows[0], Number) and isinstance(rows[2], Number):
        return indicator(outside, rows[1]) * (rows[0].value - rows[2].value) + Polynomial.of(rows[2].value)
    return Polynomial.of(apply("cases", *rows))


def branch(scope: Scope, condition: Term, value: Term) -> Scope:
    """Where a condition holds. An expectation there still averages over the values for which it fails."""
    return scope if randoms(condition) and is_probabilistic(value) else scope.assuming(condition)
