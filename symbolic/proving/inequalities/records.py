"""The record of a search for an inequality's proof, as the lines of a derivation."""

from collections import Counter
from dataclasses import replace

import sympy as sp

from symbolic.algebra.scalar.tidying import tidy
from symbolic.algebra.signs.facts import Facts
from symbolic.printing.shortest import length
from symbolic.printing.steps import Step, opened
from symbolic.printing.textbook import textbook
from symbolic.proving.inequalities.goals import Goal
from symbolic.proving.inequalities.reals import DEPTH, TACTICS
from symbolic.proving.inequalities.search import Search

MOST_LINES = 24
LONGEST_REPEATED = 8
_REASONS = {"": "by the lines above", "differentiating": "by its slopes and limits above"}


def lines_for(goal: Goal) -> list[Step]:
    """What the proof of a goal shows on its way there. None of it, if that is too long to read."""
    search = Search(TACTICS)
    if not search.shows(goal, DEPTH):
        return []
    lines = dict.fromkeys(_line(entry, goal.facts) for entry in search.record[:-1])
    kept = [line for line in lines if not line.left.is_number]
    if len(kept) > MOST_LINES:
        return []
    repeats = Counter(line.left for line in kept if length(line.left) > LONGEST_REPEATED)
    if not repeats or max(repeats.values()) < 2:
        return opened("The proof shows in turn that", kept)
    ((gap, _),) = repeats.most_common(1)
    letter = next((name for name in "fgh" if name not in map(str, goal.variables)), "gap")
    f = sp.Function(letter)(*goal.of(gap).variables)
    named = (replace(line, left=line.left.xreplace({gap: f})) for line in kept)
    return [Step(f, textbook(gap, goal.facts), opening="Write"), *opened("Then", named)]


def _line(entry: tuple[Goal, str] | Step, given: Facts) -> Step:
    if isinstance(entry, Step):
        facts = Facts(*entry.condition)
        line = replace(entry, right=tidy(entry.right, facts))
    else:
        (goal, method), facts = entry, entry[0].facts
        line = Step(
            goal.gap if goal.gap.has(sp.Function) else tidy(goal.gap, facts),
            sp.S.Zero,
            _REASONS.get(method, method),
            ">" if goal.strict else "≥",
        )
    return replace(line, condition=sp.And(*(c for c in facts.conditions if not given.proves(c))))
