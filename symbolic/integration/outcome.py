"""What the engine finds for one integral or sum, in one case."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import sympy as sp

from symbolic.algebra.building import all_of, build
from symbolic.algebra.types import Condition, Expr
from symbolic.printing.steps import Words


class Move(NamedTuple):
    """A rule that the search applied. It holds only what the search had made anyway, so it costs no time."""

    reason: Words
    # What it led to, if that is worth showing: an integral, weighted integrals, or the table's `Shape`.
    result: Any = None
    # A change of variable, as the new variable and what it stands for.
    variable: tuple[Expr, Expr] | None = None
    # The constants that were taken out before it.
    factors: tuple[Expr, ...] = ()
    # The condition of an entry in the table.
    needs: Condition = sp.true
    lemmas: tuple["Lemma", ...] = ()


class Lemma(NamedTuple):
    """Another integral that a move rests on, with its own moves."""

    whole: Expr
    value: Expr
    valid: Condition
    moves: tuple[Move, ...]


def reasons_of(moves: Iterable[Move]) -> tuple[Move, ...]:
    """The rules that gave values, once each and without their lines."""
    return tuple(map(Move, dict.fromkeys(move.reason for move in moves if move.result is None)))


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
        moves = tuple(m if m.result is None else m._replace(factors=(*m.factors, factor)) for m in self.moves)
        return replace(self, value=build(sp.Mul, factor, self.value), moves=moves)

    def lemma(self, whole: Expr) -> Lemma:
        return Lemma(whole, self.value, self.valid, self.moves)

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
    reasons = reasons_of(move for outcome in outcomes for move in outcome.moves)
    return Outcome(finite, build(sp.Add, *(o.value for o in outcomes)), reasons)
