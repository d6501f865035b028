"""Inequalities in real variables: which methods are tried, and how far."""

from symbolic.proving.inequalities.differentiating import by_differentiating, by_enclosing, by_subdividing
from symbolic.proving.inequalities.goals import Goal, in_real_variables
from symbolic.proving.inequalities.induction import by_first_value, by_induction
from symbolic.proving.inequalities.search import Search, by_undoing, by_undoing_first

TACTICS = (
    by_enclosing,
    by_undoing_first,
    by_induction,
    by_differentiating,
    by_undoing,
    by_first_value,
    by_subdividing,
)
DEPTH = 9


def real_proof(goal: Goal) -> list[str] | None:
    """The methods of a proof, or None."""
    search = Search(TACTICS)
    return search.methods if search.shows(in_real_variables(goal), DEPTH) else None
