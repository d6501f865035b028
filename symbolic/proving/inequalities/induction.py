"""Inequalities in a variable that moves in whole steps."""

from functools import partial

import sympy as sp

from symbolic.algebra.building import NONNEGATIVE, between, depends, is_infinity, relation, substitute
from symbolic.algebra.domain import requirements
from symbolic.algebra.polynomials import expanded
from symbolic.algebra.scalar.gammas import aligned
from symbolic.algebra.scalar.normal_form import normal
from symbolic.algebra.types import Expr, Symbol
from symbolic.proving.inequalities.differentiating import SUBDIVIDED_FROM, shows_at_end, spans
from symbolic.proving.inequalities.forms import multiples
from symbolic.proving.inequalities.goals import Goal, whole
from symbolic.proving.inequalities.search import Search
from symbolic.proving.inequalities.spans import Span

# Their values one step apart have a simple difference, or their logs do.
_RECURRING = (sp.gamma, sp.polygamma)


def _whole_spans(goal: Goal) -> list[Span]:
    found = (spans(x, goal.facts) for x in goal.variables)
    return [cases[0].result for cases in found if len(cases) == 1]


def by_induction(search: Search, goal: Goal, depth: int) -> bool:
    """The gap grows from a first value that is not negative, or shrinks to a last one or to a limit."""
    for span in _whole_spans(goal):
        if _recurs(goal.gap, span.x) and search.tries(
            partial(_by_steps, search, goal, span, depth - 1), "induction"
        ):
            return True
    return False


def _recurs(f: Expr, n: Symbol) -> bool:
    return any(depends(part, n) for part in f.atoms(*_RECURRING))


def _by_steps(search: Search, goal: Goal, span: Span, depth: int) -> bool:
    n, lower, upper = span.x, span.lower, span.upper
    is_whole = goal.facts.is_integer(n)
    bounds = [*between(n, lower.at, sp.oo, closed=lower.closed), *[whole(n)] * is_whole]
    everywhere = span.others.assuming(*bounds, *between(n, -sp.oo, upper.at, closed=upper.closed))
    if not all(map(everywhere.proves, requirements(goal.gap))):
        return False
    steps = everywhere.assuming(*between(n, -sp.oo, upper.at - 1, closed=True))
    for gap in multiples(goal.gap, n, everywhere):
        growth = expanded(normal(aligned(substitute(gap, {n: n + 1}) - gap), steps))
        if not _recurs(growth, n):
            break
    else:
        return False
    for way, end in ((1, lower), (-1, upper)):
        step = Goal(way * growth, steps)
        if end.at is sp.oo:
            anchored = partial(shows_at_end, search, gap, span, -1, depth)
            step = Goal(step.gap, steps, goal.strict)
        elif is_whole and end.closed and goal.facts.is_integer(end.at):
            anchored = partial(search.shows, Goal(gap, everywhere, goal.strict).at({n: end.at}), depth)
        else:
            continue
        if step.is_plausible and anchored() and search.shows(step, depth):
            return True
    return False


def by_first_value(search: Search, goal: Goal, depth: int) -> bool:
    """What fails between the first whole numbers may hold of all real numbers after them."""
    for span in _whole_spans(goal):
        n = span.x
        if Goal(goal.gap, span.inside).is_plausible and depth < SUBDIVIDED_FROM:
            continue
        for way, end in ((1, span.lower), (-1, span.upper)):
            if end.closed and not is_infinity(end.at) and all(map(goal.facts.is_integer, (n, end.at))):
                rest = goal.assuming(relation(way * (n - end.at), NONNEGATIVE, sp.S.One))
                if search.tries(partial(search.shows_all, [goal.at({n: end.at}), rest], depth - 1)):
                    return True
    return False
