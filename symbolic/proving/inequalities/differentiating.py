"""Inequalities by differentiating until the sign is decided, anchored at a zero or at a limit.

Between two changes of its sign a function turns, so the signs of its derivative bound its own.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import product

import sympy as sp

from symbolic.algebra.building import NONZERO, depends, is_infinity, substitute, symbols_of
from symbolic.algebra.domain import requirements
from symbolic.algebra.polynomials import expanded
from symbolic.algebra.scalar.cases import Case, cases, sign_factors
from symbolic.algebra.scalar.normal_form import is_zero
from symbolic.algebra.scalar.roots import inner_point, zeros
from symbolic.algebra.scalar.tidying import size
from symbolic.algebra.signs.facts import Facts
from symbolic.algebra.types import Expr, Symbol
from symbolic.deadline import attempt
from symbolic.integration import tails
from symbolic.printing.notation import Approach, Slope
from symbolic.printing.steps import Step
from symbolic.proving.inequalities.enclosures import is_positive_on
from symbolic.proving.inequalities.forms import hardness, multiples
from symbolic.proving.inequalities.goals import Goal
from symbolic.proving.inequalities.search import Search, by_sign
from symbolic.proving.inequalities.spans import Span, analytic_when, span_of

MOST_VARIABLES = 4
# Subdividing is a last resort, left to the longer searches.
SUBDIVIDED_FROM = 4
_LANDMARKS = (sp.S.Zero, sp.S.One, sp.S.Half, sp.S.NegativeOne, sp.Integer(2), sp.E)


@sp.cacheit
def spans(x: Symbol, facts: Facts) -> list[Case[Span]]:
    return attempt(lambda: cases(partial(span_of, x), facts)) or []


@sp.cacheit
def _limits(f: Expr, x: Symbol, point: Expr, side: int, facts: Facts) -> list[Case[Expr]] | None:
    return attempt(lambda: cases(partial(tails.limit, f, x, point, side), facts))


def shows_at_end(search: Search, f: Expr, span: Span, side: int, depth: int, strict: bool = False) -> bool:
    """Whether the limit of f is not negative, at the lower end for side 1 and at the upper for -1."""
    found = _limits(f, span.x, (span.lower if side > 0 else span.upper).at, side, span.around)
    if found is None:
        return False
    end = Approach(f, span.x, (span.lower if side > 0 else span.upper).at, sp.Integer(side))
    search.record += [Step(end, c.result, condition=c.facts.conditions) for c in found]
    return search.shows_all((Goal(c.result, c.facts, strict) for c in found if c.result is not sp.oo), depth)


@dataclass
class _Line:
    """Functions of one variable on an open interval."""

    search: Search
    span: Span

    def is_analytic(self, f: Expr, depth: int) -> bool:
        needs = analytic_when(f, self.span.x)
        return needs is not None and all(self.search.holds(c, self.span.inside, depth) for c in needs)

    def slopes(self, f: Expr) -> list[tuple[Expr, Expr]]:
        """Functions with the sign of f, and their derivatives, the simplest first."""
        span = self.span
        pairs = [(g, span.slope(g)) for g in multiples(f, span.x, span.inside)]
        return sorted(pairs, key=lambda pair: hardness(expanded(pair[1]), span.x))[:2]

    def begins_positive(self, f: Expr, changes: int, depth: int) -> bool:
        """Whether the signs of f are +, -, +, ... with so many changes, where any stretch may be empty."""
        if changes == 0:
            return self.search.shows(Goal(f, self.span.inside), depth)
        sign, unknown = sign_factors(f, self.span.inside)
        odd = [g for g, power in unknown if power % 2 and self._is_open(g)]
        for g, power in unknown:
            if power % 2 and g not in odd and -1 in self.span.inside.signs(g):
                sign = -sign
        if not any(depends(g, self.span.x) for g in odd):
            return True
        first, *others = sorted(odd, key=size)
        if not others:
            return self.by_slope(expanded(sign * first), changes, depth)
        # A monotone factor accounts for one change.
        for way in (1, -1):
            if self.is_analytic(first, 0) and self.span.inside.nonnegative(-way * self.span.slope(first)):
                return self.begins_positive(way * sign * sp.Mul(*others), changes - 1, depth)
        return False

    def _is_open(self, f: Expr) -> bool:
        return self.span.inside.signs(f) >= NONZERO

    def by_slope(self, f: Expr, changes: int, depth: int) -> bool:
        if depth <= 0 or not self.is_analytic(f, depth - 1):
            return False
        return self.search.one_of(
            (partial(self._from_slope, *pair, changes) for pair in self.slopes(f)), depth - 1
        )

    def _from_slope(self, f: Expr, slope: Expr, changes: int, depth: int) -> bool:
        search, span = self.search, self.span
        search.record.append(Step(Slope(f, span.x), slope, condition=span.inside.conditions))
        starts = partial(shows_at_end, search, f, span, 1, depth)
        ends = partial(shows_at_end, search, (-1) ** changes * f, span, -1, depth)
        if not changes:
            rising, falling = (Goal(way * slope, span.inside) for way in (1, -1))
            if rising.is_plausible and starts() and search.shows(rising, depth):
                return True
            if falling.is_plausible and ends() and search.shows(falling, depth):
                return True
            return starts() and ends() and self.begins_positive(slope, 1, depth)
        # Each end at which f has the sign that it should lets the slope change once more.
        at_start, at_end = starts(), ends()
        return self.begins_positive(slope if at_start else -slope, changes - 1 + at_start + at_end, depth)

    def has_no_zero(self, f: Expr, depth: int) -> bool:
        """An analytic function that rises and then falls, and is zero between, is zero throughout."""
        search, span = self.search, self.span
        slope = span.slope(f)
        if span.inside.nonzero(slope) or span.inside.nonzero(span.slope(slope)):
            return True
        middle = substitute(f, {span.x: inner_point(span.lower.at, span.upper.at)})
        return any(
            shows_at_end(search, f, span, side, depth, strict=True) for side in (1, -1)
        ) or search.shows(Goal(middle, span.around, strict=True), depth)


def _is_inside(point: Expr, span: Span) -> bool:
    """Whether the point may lie strictly between the ends."""
    sides = ((point, span.lower.at), (span.upper.at, point))
    defined = all(map(span.around.proves, requirements(point)))
    return defined and all(any(map(is_infinity, (a, b))) or 1 in span.around.signs(a - b) for a, b in sides)


def _vanishes_at(point: Expr, goal: Goal, span: Span) -> bool:
    at = {span.x: point}
    if is_infinity(point) or any(substitute(need, at) is sp.false for need in requirements(goal.gap)):
        return False
    value = substitute(goal.gap, at)
    return all(Goal(way * value, span.around).is_plausible for way in (-1, 1)) and is_zero(value, span.around)


def _zero_inside(goal: Goal, span: Span) -> Expr | None:
    """A point of equality."""
    points = (*_LANDMARKS, *(y for y in goal.variables if y != span.x))
    return next((p for p in points if _vanishes_at(p, goal, span) and _is_inside(p, span)), None)


def _turns(slope: Expr, span: Span) -> Iterator[Expr]:
    for factor, power in sign_factors(slope, span.inside)[1]:
        if power % 2 and depends(factor, span.x):
            solve = partial(zeros, factor, span.x, (span.lower.at, span.upper.at))
            for case in attempt(partial(cases, solve, span.around)) or ():
                yield from (point for point in case.result if _is_inside(point, span))


def _throughout(search: Search, goal: Goal, span: Span, depth: int) -> bool:
    line = _Line(search, span)
    if (zero := _zero_inside(goal, span)) is not None:
        return search.shows_all(by_sign(goal, span.x - zero), depth)
    return (
        Goal(goal.gap, span.inside).is_plausible
        and line.by_slope(goal.gap, 0, depth)
        and (not goal.strict or line.has_no_zero(goal.gap, depth - 1))
        and search.shows_all((goal.at({span.x: end}) for end in span.closed_ends), depth)
    )


def _from_a_turn(search: Search, goal: Goal, span: Span, depth: int) -> bool:
    if analytic_when(goal.gap, span.x) is None or _zero_inside(goal, span) is not None:
        return False
    slopes = _Line(search, span).slopes(goal.gap)
    turn = next((point for _, slope in slopes for point in _turns(slope, span)), None)
    return turn is not None and search.shows_all(by_sign(goal, span.x - turn), depth - 1)


def by_differentiating(search: Search, goal: Goal, depth: int) -> bool:
    def effort(x: Symbol) -> tuple[int, int, int]:
        span = spans(x, goal.facts)[0].result
        if not (slopes := attempt(lambda: _Line(search, span).slopes(goal.gap))):
            return 1, 0, 0
        slope, ends = slopes[0][1], (span.lower.at, span.upper.at)
        anchors = 2 * (_zero_inside(goal, span) is not None) or any(_vanishes_at(e, goal, span) for e in ends)
        return -anchors, hardness(expanded(slope), x), size(slope)

    def in_each_case(way: Callable[[Search, Goal, Span, int], bool], x: Symbol, depth: int) -> bool:
        return all(way(search, goal.assuming(*c.conditions), c.result, depth) for c in spans(x, goal.facts))

    variables = [x for x in goal.variables if spans(x, goal.facts)]
    ranked = sorted(variables, key=effort)[:MOST_VARIABLES] if len(variables) > 1 else variables
    ways = product((_throughout, _from_a_turn), ranked)
    return search.one_of((partial(in_each_case, way, x) for way, x in ways), depth, "differentiating")


def _numerical_span(goal: Goal) -> Span | None:
    found = spans(goal.variables[0], goal.facts) if len(goal.variables) == 1 else []
    is_numerical = len(found) == 1 and not symbols_of(
        sp.Tuple(found[0].result.lower.at, found[0].result.upper.at)
    )
    return (
        found[0].result if is_numerical and analytic_when(goal.gap, found[0].result.x) is not None else None
    )


def by_enclosing(search: Search, goal: Goal, depth: int) -> bool:
    span = _numerical_span(goal)
    if span is None or is_infinity(span.lower.at) or is_infinity(span.upper.at):
        return False
    return search.tries(
        partial(is_positive_on, goal.gap, span.x, span.lower.at, span.upper.at), "Taylor bounds"
    )


def by_subdividing(search: Search, goal: Goal, depth: int) -> bool:
    """Cuts off an end, where the gap may vanish, from the rest, where Taylor bounds may serve."""
    if depth < SUBDIVIDED_FROM or (span := _numerical_span(goal)) is None:
        return False
    lower, upper = span.lower.at, span.upper.at
    if is_infinity(lower) and is_infinity(upper):
        cut = sp.S.Zero
    elif is_infinity(lower) or is_infinity(upper):
        way, end = (1, lower) if is_infinity(upper) else (-1, upper)
        cut = sp.floor(end + way * (2 + 3 * abs(end)))
    else:
        weight = 1 if is_positive_on(goal.gap, span.x, upper, upper) else 3
        cut = lower + weight * (upper - lower) / 4
    return search.shows_all(by_sign(goal, span.x - cut), depth - 1)
