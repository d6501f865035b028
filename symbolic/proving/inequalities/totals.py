"""Inequalities with sums and integrals that have no closed form, each standing as a symbol."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import chain

import sympy as sp

from symbolic.algebra.building import SIGNS_OF, ZERO, between, relation, substitute, symbols_of
from symbolic.algebra.domain import requirements
from symbolic.algebra.polynomials import cancelled, expanded
from symbolic.algebra.scalar.cases import cases, one_case, sign_factors
from symbolic.algebra.scalar.normal_form import normal
from symbolic.algebra.signs.facts import Facts
from symbolic.algebra.signs.premises import difference
from symbolic.algebra.sums.reduction import Sums
from symbolic.algebra.sums.statistics import Largest
from symbolic.algebra.types import Condition, Expr, Symbol
from symbolic.deadline import attempt
from symbolic.proving.inequalities import lemmas
from symbolic.proving.inequalities.differentiating import spans
from symbolic.proving.inequalities.forms import comparisons, without_a_log
from symbolic.proving.inequalities.goals import Goal, known
from symbolic.proving.inequalities.lemmas import Lemma, Range
from symbolic.proving.inequalities.reals import real_proof
from symbolic.proving.inequalities.spans import KINKS

DEEPEST = 3
MOST_LEMMAS = 8

Methods = list[str] | None


def condition_proof(condition: Condition, facts: Facts, sums: Sums) -> Methods:
    """The methods of a proof of an inequality, which must be defined wherever the facts hold."""
    gap, signs = difference(condition), SIGNS_OF[type(condition)]
    proofs = (inequality_proof(Goal(way * gap, facts, 0 not in signs), sums) for way in sorted(signs - ZERO))
    return next((methods for methods in proofs if methods is not None), None)


def inequality_proof(goal: Goal, sums: Sums, depth: int = DEEPEST) -> Methods:
    """The methods of a proof of the goal, whose statistics are those of `sums`, or None."""
    goal = Goal(goal.gap, known(*sums.informed(goal.facts, goal.gap).conditions), goal.strict)
    goal = goal.assuming(*lemmas.of_single_terms(sums, goal))
    goal = Goal(goal.gap, sums.informed(goal.facts, *goal.facts.conditions), goal.strict)
    methods = attempt(partial(real_proof, goal), 0.5 if depth and _totals(goal.gap, sums) else None)
    terms = [sums.meanings[total].function for total in _totals(goal.gap, sums)]
    last = (_by_induction, _termwise) if any(t.has(sp.Sum) for t in terms) else (_termwise, _by_induction)
    for way in (_by_lemmas, _by_cases, *last) if depth and terms else ():
        if methods is None:
            methods = attempt(partial(way, goal, sums, depth - 1))
    return methods


def _all_of(goals: list[Goal], sums: Sums, depth: int, *names: str) -> Methods:
    found = list(names)
    for goal in goals:
        if (methods := inequality_proof(goal, sums, depth)) is None:
            return None
        found += methods
    return found


def _totals(gap: Expr, sums: Sums) -> list[Symbol]:
    return [symbol for symbol in sums.among(gap) if hasattr(sums.meanings[symbol], "limits")]


def _by_cases(goal: Goal, sums: Sums, depth: int) -> Methods:
    if not goal.gap.has(*KINKS):
        return None
    found = cases(partial(one_case, goal.gap), goal.facts)
    return _all_of([Goal(case.result, case.facts, goal.strict) for case in found], sums, depth)


def _linear_forms(goal: Goal) -> Iterator[Expr]:
    """Gaps of the same sign, in which a total may come out from under a log, a root or a power."""
    # An equation would put a total's value in its place, and so hide its terms.
    facts = known(*(condition for condition in goal.facts.conditions if not isinstance(condition, sp.Eq)))
    gap = expanded(normal(goal.gap, facts))
    found = [gap, *without_a_log(gap, facts)]
    sign, unknown = sign_factors(gap, facts)
    if len(unknown) == 1 and unknown[0][1] == 1:
        found.append(sign * unknown[0][0])
    for way in comparisons(gap, facts):
        if all(map(facts.positive if way.by_logs else facts.nonnegative, (way.larger, way.smaller))):
            found.append(way.undone(facts))
    defined = (form for form in found if all(map(goal.facts.proves, requirements(form))))
    yield from dict.fromkeys(map(expanded, defined))


def _termwise(goal: Goal, sums: Sums, depth: int) -> Methods:
    for gap in _linear_forms(goal):
        for over in lemmas.ranges_in(sums, goal):
            for goals in _term_goals(goal.of(gap), over):
                is_nested = any(over.varies(total) for g in goals for total in _totals(g.gap, sums))
                if (methods := _all_of(goals, sums, depth * is_nested, "a bound on each term")) is not None:
                    return methods
    return None


def _term_goals(goal: Goal, over: Range) -> Iterator[list[Goal]]:
    """The gap under one sign of summation. What stands outside is shared among the terms, or set aside."""
    term = rest = sp.S.Zero
    for part in sp.Add.make_args(goal.gap):
        powers = (factor.as_base_exp() for factor in sp.Mul.make_args(part))
        total = next((base for base, k in powers if base in over.totals and k.is_Integer and k > 0), None)
        if total is None:
            rest += part
        else:
            term += part / total * over.terms[total]
    is_strict = goal.strict and (over.size is None or goal.facts.positive(over.size))
    if term == 0:
        return
    if is_strict == goal.strict:
        for share in dict.fromkeys(_shares(rest, over) if rest != 0 else [rest]):
            yield [Goal(term + share, over.inside, is_strict)]
    if rest != 0:
        yield [Goal(rest, goal.facts, goal.strict and not is_strict), Goal(term, over.inside, is_strict)]
        yield from [[goal.of(rest), Goal(term, over.inside)]] * is_strict


def _shares(rest: Expr, over: Range) -> Iterator[Expr]:
    """Terms whose total is the rest: multiples of those of a total whose value is known."""
    for total, term in over.terms.items():
        if (value := normal(total, over.facts)) != 0 and (value != total or total == over.size):
            weight = cancelled(normal(rest, over.facts) / value)
            if all(map(over.facts.proves, requirements(weight))):
                yield weight * term


def _by_lemmas(goal: Goal, sums: Sums, depth: int) -> Methods:
    """Each classical inequality that applies, alone, and then with those before it."""
    found: list[Lemma] = []
    gap = next(_linear_forms(goal), goal.gap)
    for over in lemmas.ranges_in(sums, goal):
        for lemma in chain(
            lemmas.cauchy_schwarz(over), lemmas.integral_comparisons(over), lemmas.jensen(over, gap)
        ):
            found.append(lemma)
            for used in [[lemma], found][: 1 + (1 < len(found) <= MOST_LEMMAS)]:
                stronger = goal.assuming(*(condition for one in used for condition in one.conditions))
                if (methods := attempt(partial(real_proof, stronger), 0.5)) is not None:
                    return [*(one.name for one in used), *methods]
    return None


def _by_induction(goal: Goal, sums: Sums, depth: int) -> Methods:
    """Up to the end of the range, whose terms are all that the facts speak of."""
    totals = [
        m for s in sums.among(goal.gap) if isinstance(m := sums.meanings[s], sp.Sum | sp.Product | Largest)
    ]
    for n in dict.fromkeys(total.limits[0][2].as_coeff_Add()[1] for total in totals):
        if n.is_Symbol and goal.facts.is_integer(n) and not any(n in symbols_of(t.function) for t in totals):
            goals = _base_and_step(goal, sums, n, totals)
            if goals and (methods := _all_of(goals, sums, 0, f"induction on {n.name}")) is not None:
                return methods
    return None


def _base_and_step(goal: Goal, sums: Sums, n: Symbol, totals: list[Expr]) -> list[Goal]:
    facts, m = goal.facts, sp.Dummy(n.name, integer=True)
    found = spans(n, known(*(c for c in facts.conditions if not sums.among(c))))
    if len(found) != 1 or not (end := found[0].result.lower).closed or not facts.is_integer(first := end.at):
        return []
    for total in totals:
        _, lower, upper = total.limits[0]
        spare = substitute(upper - lower + int(not isinstance(total, Largest)), {n: first})
        is_short = n in symbols_of(upper) and not facts.nonnegative(spare)
        if is_short or n in symbols_of(lower) or n in symbols_of(upper) and not (upper - n).is_Integer:
            return []
    step = facts.assuming(*between(m, first, n - 1, closed=True))
    whole = sums.restored(goal.gap)
    base, before, after = (
        sums.reduced(substitute(whole, {n: value}), here)
        for value, here in ((first, facts), (m, step), (m + 1, step))
    )
    for gap, here in ((base, facts), (before, step), (after, step)):
        if not all(map(sums.informed(here, gap).proves, requirements(gap))):
            return []
    hypothesis = relation(before, goal.signs)
    return [goal.of(base), Goal(after, sums.informed(step, before).assuming(hypothesis), goal.strict)]
