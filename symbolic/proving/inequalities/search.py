"""The search for a proof of an inequality in real variables."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

import sympy as sp

from symbolic.algebra.building import (
    NEGATIVE,
    NONNEGATIVE,
    NONZERO,
    POSITIVE,
    SIGNS_OF,
    ZERO,
    depends,
    relation,
    subexpressions,
    symbols_of,
)
from symbolic.algebra.domain import requirements
from symbolic.algebra.polynomials import coefficients, expanded
from symbolic.algebra.scalar.cases import cases, one_case, sign_factors
from symbolic.algebra.scalar.gammas import aligned
from symbolic.algebra.scalar.normal_form import is_zero, normal
from symbolic.algebra.scalar.tidying import size
from symbolic.algebra.signs.facts import Facts
from symbolic.algebra.signs.premises import difference
from symbolic.algebra.types import Condition, Expr
from symbolic.deadline import attempt, checkpoint
from symbolic.printing.steps import Step
from symbolic.proving.inequalities.forms import Comparison, comparisons
from symbolic.proving.inequalities.goals import Goal, is_transcendental, known
from symbolic.proving.inequalities.spans import KINKS, solved

MOST_GOALS = 400
SHORT_FAILURE = 4
LARGEST_GAP = 900
HIGHEST_ROOT = 6
_NOT_FINITE = (sp.nan, sp.zoo, sp.oo, -sp.oo, sp.I)

# A way to show a goal, with so many steps that make it no simpler.
Tactic = Callable[["Search", Goal, int], bool]


class Search:
    """Algebra and cases are done here; `tactics` are tried on what is left. `methods` names what worked.

    `record` has each goal that was shown, with its method, after the goals and the steps that it rests on.
    """

    def __init__(self, tactics: Sequence[Tactic]) -> None:
        self.tactics = tactics
        self.methods: list[str] = []
        self.record: list[tuple[Goal, str] | Step] = []
        self._shown: dict[Goal, tuple[list[str], list[tuple[Goal, str] | Step]]] = {}
        self._failed: dict[Goal, int] = {}
        self._left = MOST_GOALS

    def shows(self, goal: Goal, depth: int) -> bool:
        """True only if the goal holds."""
        if goal in self._shown:
            self.methods += self._shown[goal][0]
            self.record += self._shown[goal][1]
            return True
        if depth < 0 or self._failed.get(goal, -1) >= depth or self._left <= 0:
            return False
        checkpoint()
        # A goal that leads back to itself fails there.
        self._failed[goal], self._left, before = depth, self._left - 1, len(self.methods)
        recorded = len(self.record)
        if self.tries(lambda: self._shows(goal, depth)):
            own = self.methods[before:]
            is_direct = len(self.record) == recorded
            self.record.append((goal, "algebra" if is_direct and not own else own[0] if own else ""))
            self._shown[goal] = own, self.record[recorded:]
        return goal in self._shown

    def tries(self, prove: Callable[[], bool], method: str = "") -> bool:
        """Whether a proof succeeds. The methods of one that fails are forgotten."""
        before, recorded = len(self.methods), len(self.record)
        self.methods += [method] * bool(method)
        if not (proved := bool(attempt(prove))):
            del self.methods[before:], self.record[recorded:]
        return proved

    def one_of(self, ways: Iterable[Callable[[int], bool]], depth: int, method: str = "") -> bool:
        """The likeliest ways come first, so each long failure leaves the rest less depth."""
        for way in ways:
            left = self._left
            if self.tries(partial(way, depth), method):
                return True
            depth -= depth // 3 if left - self._left > SHORT_FAILURE else 0
        return False

    def shows_all(self, goals: Iterable[Goal], depth: int) -> bool:
        goals = list(goals)
        return all(goal.is_plausible for goal in goals) and all(self.shows(goal, depth) for goal in goals)

    def holds(self, condition: Condition, facts: Facts, depth: int) -> bool:
        if facts.proves(condition):
            return True
        if isinstance(condition, sp.And | sp.Or):
            joined = all if isinstance(condition, sp.And) else any
            return joined(self.holds(part, facts, depth) for part in condition.args)
        if type(condition) not in SIGNS_OF:
            return False
        gap, signs = difference(condition), SIGNS_OF[type(condition)]
        return any(self.shows(Goal(way * gap, facts, 0 not in signs), depth) for way in sorted(signs - ZERO))

    def _shows(self, goal: Goal, depth: int) -> bool:
        facts = goal.facts
        if facts.contradictory:
            return True
        if (simpler := _without_an_equation(goal)) is not None:
            return self.shows(simpler, depth)
        if goal.gap.has(*_NOT_FINITE) or not goal.is_plausible:
            return False
        gap = normal(goal.gap, facts)
        if gap.has(sp.gamma, sp.polygamma):
            gap = normal(aligned(gap), facts)
        if gap.has(*_NOT_FINITE) or size(gap) > LARGEST_GAP:
            return False
        if gap.has(*KINKS) or any(c.has(*KINKS) for c in _bearing(goal)):
            return self._is_plain(goal) or self.shows_all(
                _without_kinks(self._signed(goal.of(gap), depth)), depth
            )
        if not all(self.holds(need, facts, depth - 1) for need in requirements(gap)):
            # The normal form of a power may have no value where its base is zero.
            bases = (
                part.base for part in subexpressions(goal.gap) if part.is_Pow and not part.exp.is_Integer
            )
            base = next((base for base in bases if facts.signs(base) == NONNEGATIVE), None)
            return base is not None and self.shows_all(by_sign(goal, base), depth - 1)
        goal = goal.of(gap)
        if self._is_plain(goal):
            return True
        if (simpler := _without_roots(goal)) is not None and self.shows(simpler, depth):
            return True
        if (factored := self._by_factors(goal, depth)) is not None:
            return factored
        if choices := _choices(goal):
            return self.shows_all(choices, depth)
        return depth > 0 and self.one_of((partial(tactic, self, goal) for tactic in self.tactics), depth)

    def _signed(self, goal: Goal, depth: int) -> Goal:
        """The goal, knowing the sign of what is under an absolute value, where a search shows that."""
        for part in subexpressions(goal.gap):
            if isinstance(part, sp.Abs) and any(map(is_transcendental, subexpressions(part))):
                signed = (way * part.args[0] for way in (1, -1))
                found = next((u for u in signed if self.shows(Goal(u, goal.facts), depth // 2)), sp.S.Zero)
                goal = goal.assuming(relation(found, NONNEGATIVE))
        return goal

    def _is_plain(self, goal: Goal) -> bool:
        return goal.facts.signs(goal.gap) <= goal.signs or not goal.strict and is_zero(goal.gap, goal.facts)

    def _by_factors(self, goal: Goal, depth: int) -> bool | None:
        """None if the gap has no factor to drop."""
        facts = goal.facts
        sign, unknown = sign_factors(goal.gap, facts)
        if goal.strict and not all(
            self.holds(relation(f, NONZERO), facts, depth) for f, k in unknown if k % 2 == 0
        ):
            return False
        odd = []
        for factor in (factor for factor, power in unknown if power % 2):
            if goal.strict or (signs := facts.signs(factor)) >= NONZERO:
                odd.append(factor)
            elif -1 in signs:
                sign = -sign
        if not odd:
            return sign >= goal.strict
        if len(odd) == 1:
            rest = expanded(sign * odd[0])
            return None if rest == goal.gap else self.shows(goal.of(rest), depth)
        first, *others = sorted(odd, key=size)
        rest = sign * sp.Mul(*others)
        for way in (1, -1):
            if self.tries(partial(self.shows_all, [goal.of(way * first), goal.of(way * rest)], depth)):
                return True
        return self.shows_all(
            [goal.of(way * rest).assuming(relation(way * first, POSITIVE)) for way in (1, -1)], depth
        ) and (not goal.strict or self.holds(relation(first, NONZERO), facts, depth))


def by_sign(goal: Goal, expr: Expr) -> list[Goal]:
    """The goal for each sign that an expression may have."""
    return [goal.assuming(relation(expr, signs)) for signs in (ZERO, POSITIVE, NEGATIVE)]


def _without_an_equation(goal: Goal) -> Goal | None:
    facts = goal.facts
    for equation in (condition for condition in facts.conditions if isinstance(condition, sp.Eq)):
        rest = Goal(goal.gap, known(*(other for other in facts.conditions if other != equation)), goal.strict)
        # The least constrained variable goes, so that bounds and whole numbers stay in sight.
        bounds = [c for c in rest.facts.conditions if not isinstance(c, sp.Ne)]
        variables = rest.of(difference(equation)).variables
        ranks = {
            x: (facts.is_integer(x), x != equation.lhs, sum(depends(c, x) for c in bounds)) for x in variables
        }
        for x in sorted(variables, key=ranks.__getitem__):
            if found := solved(equation, x, facts):
                return rest.at({x: found[0]})
    return None


def _without_roots(goal: Goal) -> Goal | None:
    """The goal in the roots of its variables, if that makes it rational."""
    powers = [p for p in subexpressions(goal.gap) if p.is_Pow and not p.exp.is_Integer and symbols_of(p)]
    if (
        not powers
        or goal.gap.has(sp.Function)
        or not all(p.base.is_Symbol and p.exp.is_Rational for p in powers)
    ):
        return None
    degrees = {p.base: math.lcm(*(q.exp.q for q in powers if q.base == p.base)) for p in powers}
    if max(degrees.values()) > HIGHEST_ROOT or any(map(goal.facts.is_integer, degrees)):
        return None
    roots = {x: sp.Dummy(x.name, real=True) for x in degrees}
    signs = [relation(root, goal.facts.signs(x) & NONNEGATIVE) for x, root in roots.items()]
    point = {p: roots[p.base] ** (p.exp * degrees[p.base]) for p in powers}
    return goal.at(point | {x: root ** degrees[x] for x, root in roots.items()}).assuming(*signs)


def _bearing(goal: Goal) -> list[Condition]:
    return [c for c in goal.facts.conditions if not symbols_of(c).isdisjoint(goal.variables)]


def _without_kinks(goal: Goal) -> Iterator[Goal]:
    kinked = [condition for condition in goal.facts.conditions if condition.has(*KINKS)]
    for case in cases(lambda here: [one_case(part, here) for part in (goal.gap, *kinked)], goal.facts):
        gap, *conditions = case.result
        smooth = (condition for condition in case.facts.conditions if condition not in kinked)
        yield Goal(gap, known(*smooth, *conditions), goal.strict)


def _choices(goal: Goal) -> list[Goal]:
    """The goal under each option of a fact such as x = 0 or x = 1, or x != 1."""
    for condition in _bearing(goal):
        if isinstance(condition, sp.Or | sp.Ne):
            rest = [other for other in goal.facts.conditions if other != condition]
            sides = (
                [relation(condition.args[0], s, condition.args[1]) for s in (POSITIVE, NEGATIVE)]
                if isinstance(condition, sp.Ne)
                else condition.args
            )
            return [Goal(goal.gap, known(*rest, option), goal.strict) for option in sides]
    return []


def _undone(search: Search, goal: Goal, comparison: Comparison, depth: int) -> bool:
    above = Goal(comparison.larger, goal.facts, goal.strict or comparison.by_logs)
    below = Goal(comparison.smaller, goal.facts, comparison.by_logs)
    if not search.shows(below, depth // 2):
        if any(map(is_transcendental, subexpressions(below.gap))):
            return False
        # Where the smaller side is not positive, the sign of the larger is enough.
        goal = goal.assuming(relation(below.gap, POSITIVE))
    if not search.shows(above, depth // 2):
        return False
    signed = goal.facts.assuming(*(relation(side.gap, side.signs) for side in (above, below)))
    undone = goal.of(comparison.undone(signed))
    return search.tries(
        partial(search.shows, undone, depth - 1), "logs" if comparison.by_logs else "squaring"
    )


def by_undoing(search: Search, goal: Goal, depth: int) -> bool:
    """Takes logs, or squares, of both sides."""
    ways = comparisons(goal.gap, goal.facts)
    return search.one_of((partial(_undone, search, goal, way) for way in ways), depth)


def by_undoing_first(search: Search, goal: Goal, depth: int) -> bool:
    """Logs and squares come before derivatives, where no derivative would do away with a power or a root."""
    parts = [part for part in subexpressions(goal.gap) if symbols_of(part)]
    has_root = any(p.is_Pow and not p.exp.is_Integer and p.base.has(sp.Function) for p in parts)
    has_power = not goal.gap.has(sp.erf, sp.erfc, sp.log) and any(map(_outlasts, parts))
    # So too where it has just two sides, each a product of powers.
    sides = {frozenset(filter(is_transcendental, sp.Mul.make_args(t))) for t in sp.Add.make_args(goal.gap)}
    is_pair = len(sides) == 2 and all(f.is_Pow for side in sides for f in side) and all(sides)
    return (has_root or has_power or is_pair) and by_undoing(search, goal, depth)


def _outlasts(part: Expr) -> bool:
    if not (part.is_Pow or isinstance(part, sp.exp)):
        return isinstance(part, sp.gamma)
    shared = not symbols_of(part.base).isdisjoint(symbols_of(part.exp))
    return shared or any(coefficients(part.exp, x, 1) is None for x in symbols_of(part.exp))
