"""Sums over plates: forming them, and finding in them the terms of one member."""

from collections.abc import Sequence
from functools import lru_cache

import sympy as sp

from symbolic.algebra.building import (
    NONNEGATIVE,
    NONPOSITIVE,
    NONZERO,
    ZERO,
    depends,
    negation,
    relation,
    subexpressions,
    substitute,
    symbols_of,
    unevaluated,
)
from symbolic.algebra.sums.statistics import Largest, Limit
from symbolic.algebra.types import Condition, Expr, Symbol
from symbolic.bayes.models.networks.indicators import Indicator, guarded, rewritten, with_truth
from symbolic.bayes.models.networks.knowledge import Knowledge
from symbolic.bayes.models.networks.references import indices_of, is_free, name_of, names_in, references_to
from symbolic.deadline import checkpoint
from symbolic.errors import Undecided


class Tangled(Undecided):
    """Some term holds several members of a plate."""


@lru_cache(maxsize=256)
def _bound_index(name: str, height: int) -> Symbol:
    """Equal sums have one index, which no sum inside them has, so that they are equal expressions."""
    return sp.Dummy(name, integer=True)


@sp.cacheit
def _height(expr: Expr) -> int:
    return hasattr(expr, "limits") + max(map(_height, expr.args), default=0)


def same(first: Sequence[Expr], second: Sequence[Expr]) -> Condition:
    return sp.And(*(relation(a, ZERO, b) for a, b in zip(first, second, strict=True)))


def _oriented(factor: Expr, i: Symbol) -> tuple[Expr, ...]:
    """A deviation from a mean, such as m - x[i], as -1 times x[i] - m."""
    base, power = factor.args if factor.is_Pow and factor.exp == 2 else (factor, 1)
    varying = [term for term in base.args if depends(term, i)] if base.is_Add else []
    if not varying or base.args[0].is_Number or not all(term.could_extract_minus_sign() for term in varying):
        return (factor,)
    return sp.S.NegativeOne**power, (-base) ** power


class Plates:
    """`letters` has the usual index of each range. `unknowns` are the variables whose law is sought."""

    def __init__(self, knowledge: Knowledge, letters: dict[tuple[Expr, Expr], str]) -> None:
        self.knowledge, self.letters = knowledge, letters
        self.ranges: dict[Symbol, tuple[Expr, Expr]] = {}
        self.unknowns: set[Expr] = set()
        # To ask for x[2] is to say that its plate reaches that far.
        self.reaches: dict[Expr, Expr] = {}

    def index(self, lower: Expr, upper: Expr) -> Limit:
        """A new index for a range."""
        i = sp.Dummy("i", integer=True)
        self.ranges[i] = lower, upper
        return i, lower, upper

    def opened(self, total: Expr) -> tuple[Expr, Limit]:
        """The body and the outermost limit of a sum, with an index that stands nowhere else."""
        limit = self.index(*total.limits[-1][1:])
        return self.body_at(total, limit[0]), limit

    def body_at(self, total: Expr, i: Expr) -> Expr:
        *inner, (old, *_) = total.limits
        return substitute(unevaluated(sp.Sum, total.function, *inner) if inner else total.function, {old: i})

    def closed(self, head: type, body: Expr, limit: Limit) -> Expr:
        i, lower, upper = limit
        index = _bound_index(self.letters.get((lower, upper), "k"), _height(body))
        body, limit = substitute(body, {i: index}), (index, lower, upper)
        return (
            unevaluated(head, body, limit) if head in (sp.Sum, sp.Product) else head(body, sp.Tuple(*limit))
        )

    def total(self, body: Expr, *limits: Limit) -> Expr:
        """The sum over some limits, of which the first is outermost."""
        for limit in reversed(limits):
            body = sp.Add(*(self._of_term(term, limit) for term in sp.Add.make_args(body)))
        return body

    def _of_term(self, term: Expr, limit: Limit) -> Expr:
        checkpoint()
        i, lower, upper = limit
        factors = [part for factor in sp.Mul.make_args(guarded(term)) for part in _oriented(factor, i)]
        constant = sp.Mul(*(factor for factor in factors if not depends(factor, i)))
        varying = [factor for factor in factors if depends(factor, i)]
        guards = [factor for factor in varying if isinstance(factor, Indicator)]
        others = [factor for factor in varying if factor not in guards]
        if not varying:
            return constant * (upper - lower + 1)
        if len(others) == 1 and others[0].is_Add:
            return self.total(sp.Add(*(sp.Mul(constant, *guards, t) for t in others[0].args)), limit)
        body = sp.Mul(*varying)
        found = (rule(body, limit) for rule in (self._picked, self._exchanged, self._fixed))
        total = next((total for total in found if total is not None), None)
        total = self.closed(sp.Sum, body, limit) if total is None else total
        return sp.Add(*(constant * part for part in sp.Add.make_args(total)))

    def _picked(self, body: Expr, limit: Limit) -> Expr | None:
        """The sum with the term set apart where the body asks whether the index is one value."""
        i, lower, upper = limit
        guards = [factor.args[0] for factor in sp.Mul.make_args(body) if isinstance(factor, Indicator)]
        tests = (
            [part for part in subexpressions(body) if isinstance(part, sp.Eq | sp.Ne)]
            if body.has(Indicator)
            else []
        )
        is_sought = not self.unknowns.isdisjoint(symbols_of(body))
        for test in (*guards, *tests):
            if isinstance(test, sp.Ne) and (
                body == Indicator(test) or is_sought and not sp.Tuple(*guards).has(test)
            ):
                test = negation(test)
            if not isinstance(test, sp.Eq) or not is_free(test, body):
                continue
            gap = test.lhs - test.rhs
            place = next((i - way * gap for way in (1, -1) if not depends(i - way * gap, i)), None)
            if place is None or not self.is_whole(place):
                continue
            here = self.within(place, lower, upper) * substitute(with_truth(body, test, True), {i: place})
            elsewhere = with_truth(body, test, False)
            if self.unknowns.isdisjoint(symbols_of(place)) and not elsewhere.is_Number:
                return guarded(here) + self.total(Indicator(negation(test)) * elsewhere, limit)
            # The other terms are then those of a whole sum, which is free of the unknown.
            missed = self.within(place, lower, upper) * substitute(elsewhere, {i: place})
            return here - missed + self.total(elsewhere, limit)
        return None

    def _exchanged(self, body: Expr, limit: Limit) -> Expr | None:
        """A double sum in the other order, if one sum then goes: counts by class add up to their number."""
        if not isinstance(body, sp.Sum) or depends(sp.Tuple(*body.limits), limit[0]):
            return None
        term, outer = self.opened(body)
        if _height(term) and not isinstance(term, sp.Sum):
            return None
        inner = self.total(term, limit)
        return self.total(inner, outer) if _height(inner) <= _height(term) else None

    def _fixed(self, body: Expr, limit: Limit) -> Expr | None:
        """The total of a vector of shares."""
        for factor in sp.Mul.make_args(body):
            if name_of(factor) in self.knowledge.totals and factor.indices[-1] == limit[0]:
                indices, span, whole = self.knowledge.totals[name_of(factor)]
                if span == limit[1:] and not depends(sp.Tuple(body / factor, *factor.indices[:-1]), limit[0]):
                    return substitute(whole, dict(zip(indices, factor.indices, strict=False)))
        return None

    def is_whole(self, value: Expr) -> bool:
        if value.is_Add or value.is_Mul or isinstance(value, sp.Max):
            return all(map(self.is_whole, value.args))
        if isinstance(value, sp.Sum | Largest):
            return self.is_whole(value.function)
        return (
            isinstance(value, Indicator) or bool(value.is_integer) or name_of(value) in self.knowledge.whole
        )

    def span(self, value: Expr) -> tuple[Expr, Expr]:
        """The least and the greatest that a whole number can be."""
        shift, rest = value.as_coeff_Add()
        least, most = self.ranges.get(rest) or self.knowledge.spans.get(name_of(rest), (rest, rest))
        return least + shift, most + shift

    def within(self, value: Expr, lower: Expr, upper: Expr) -> Expr:
        least, most = self.span(value)
        above = 1 if (least - lower).is_nonnegative else Indicator(relation(value, NONNEGATIVE, lower))
        is_below = any((end - most).is_nonnegative for end in (upper, self.reaches.get(upper, upper)))
        return above * (sp.S.One if is_below else Indicator(relation(value, NONPOSITIVE, upper)))

    def regrouped(self, expr: Expr, name: str, at: Sequence[Expr], x: Expr) -> tuple[Expr, Expr]:
        """The terms of the member at some indices, in x, and the terms of no member.

        The expression is the sum of the first over all members, and the second.
        """
        if name not in names_in(expr):
            return sp.S.Zero, expr
        if expr.is_Add:
            own, rest = zip(*(self.regrouped(term, name, at, x) for term in expr.args), strict=True)
            return sp.Add(*own), sp.Add(*rest)
        if isinstance(expr, sp.Sum):
            body, limit = self.opened(expr)
            own, rest = self.regrouped(body, name, at, x)
            return self.total(own, limit), self.total(rest, limit)
        holders = [factor for factor in sp.Mul.make_args(expr) if name in names_in(factor)]
        if len(holders) == 1 and isinstance(holders[0], sp.Add | sp.Sum):
            weight = sp.Mul(*(factor for factor in expr.args if factor is not holders[0]))
            own, rest = self.regrouped(holders[0], name, at, x)
            return weight * own, weight * rest
        reference, *others = references_to(name, expr)
        if others or not is_free(reference, expr):
            raise Tangled(f"the members of {name} depend on each other, so they cannot be taken one by one")
        return Indicator(same(indices_of(reference), at)) * substitute(expr, {reference: x}), sp.S.Zero

    def peeled(self, expr: Expr, name: str, at: Sequence[Expr], x: Expr) -> Expr:
        """The same expression, with x wherever the member at some indices is meant."""

        def cases(body: Expr, found: list[Expr]) -> Expr:
            if not found:
                return body
            indices = indices_of(found[0])
            differs = sp.Or(*(relation(a, NONZERO, b) for a, b in zip(indices, at, strict=True)))
            own = Indicator(same(indices, at))
            terms = own != 0 and own * cases(substitute(body, {found[0]: x}), found[1:])
            return (terms or 0) + Indicator(differs) * cases(body, found[1:])

        def free(body: Expr) -> list[Expr]:
            return [reference for reference in references_to(name, body) if is_free(reference, body)]

        def inside(part: Expr) -> Expr:
            if name not in names_in(part) or name_of(part):
                return part
            if not isinstance(part, sp.Sum):
                if hasattr(part, "limits") or isinstance(part, sp.Lambda):
                    raise Tangled(
                        f"the members of {name} stand together in a vector or a product; use sum(...)"
                    )
                return substitute(part, {arg: inside(arg) for arg in part.args})
            body, limit = self.opened(part)
            own = [r for r in free(body) if any(depends(index, limit[0]) for index in indices_of(r))]
            return self.total(cases(inside(body), own), limit)

        def apart(term: Expr) -> Expr:
            """A weight goes to the member and to the sum of the others, which can then be dropped."""
            mixed = [f for f in sp.Mul.make_args(term) if f.is_Add and f.has(x) and f.has(sp.Sum)]
            if len(mixed) != 1 or (weight := term / mixed[0]).has(x):
                return term
            return sp.Add(*(apart(weight * part) for part in mixed[0].args))

        return sp.Add(*(apart(cases(inside(term), free(term))) for term in sp.Add.make_args(expr)))

    def regathered(self, expr: Expr) -> Expr:
        """The expression with each sum formed anew, after a change inside it."""

        def again(part: Expr) -> Expr:
            return self.total(*self.opened(part)) if isinstance(part, sp.Sum) else part

        return rewritten(expr, again)
