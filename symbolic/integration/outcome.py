"""What the engine finds for one integral or sum, in one case."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import sympy as sp

from symbolic.algebra.building import all_of, build
from symbolic.algebra.types import Condition, Expr


class Move(NamedTuple):
    """A step on the way to a value: its reason, and the expression that it led to, if that is worth
    showing.
    """

    reason: str
    result: Expr | None = None
    # A change of variable, as the new variable and what it stands for.
    variable: tuple[Expr, Expr] | None = None


@dataclass(frozen=True)
class Closed:
    """A closed form that holds under `valid`. If `exact`, there is absolute convergence nowhere else."""

    valid: Condition
    value: Expr
    exact: bool = True
    moves: tuple[Move, ...] = ()

    def times(self, factor: Expr) -> "Closed":
        if factor == 1:
            return self
        moves = tuple(m if m.result is None else m._replace(result=factor * m.result) for m in self.moves)
        return replace(self, value=build(sp.Mul, factor, self.value), moves=moves)

    def after(self, move: Move) -> "Closed":
        return replace(self, moves=(move, *self.moves))


@dataclass(frozen=True)
class Outcome:
    """`finite` is exactly where there is absolute convergence, or None if that is not known."""

    finite: Condition | None
    value: Expr
    moves: tuple[Move, ...] = ()


NOTHING = Outcome(sp.true, sp.S.Zero)
INFINITE = Outcome(sp.false, sp.oo)


def total(outcomes: list[Outcome]) -> Outcome:
    """The outcome over disjoint parts of a measure."""
    outcomes = [outcome for outcome in outcomes if outcome != NOTHING]
    if len(outcomes) == 1:
        return outcomes[0]
    conditions = [outcome.finite for outcome in outcomes]
    if any(condition is sp.false for condition in conditions):
        return INFINITE
    finite = None if any(condition is None for condition in conditions) else all_of(*conditions)
    reasons = dict.fromkeys(
        move.reason for outcome in outcomes for move in outcome.moves if not move.variable
    )
    return Outcome(finite, build(sp.Add, *(o.value for o in outcomes)), tuple(map(Move, reasons)))
