"""One definite integral or series, in closed form."""

import sympy as sp

from symbolic.algebra.building import unevaluated
from symbolic.algebra.signs.facts import Facts
from symbolic.algebra.sums.statistics import Limit
from symbolic.algebra.types import Condition, Expr
from symbolic.integration import iterated
from symbolic.integration.measures import Counting, Lebesgue


@sp.cacheit
def closed_form(f: Expr, head: type, limit: Limit, facts: Facts) -> tuple[Expr, Condition | None]:
    """The engine's value, and exactly where it converges, or None."""
    measure = (Counting if head is sp.Sum else Lebesgue)(*limit[1:])
    solution = iterated.solve(f, [(limit[0], measure.parts(limit[0]))], facts)
    if any(case.result.finite is None for case in solution.cases):
        return unevaluated(head, f, limit), None
    if not solution.branches:
        return sp.oo, sp.false
    return iterated.assembled(solution.branches), solution.finite_when
