"""Where in a claim a subterm stands."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from symbolic.algebra.matrix.words import Value
from symbolic.algebra.types import Symbol
from symbolic.errors import Undecided
from symbolic.terms.binding import depends, substitute
from symbolic.terms.nodes import Bind, Term, Variable
from symbolic.terms.text import text


@dataclass(frozen=True)
class Scope:
    """What a subterm needs is proved or listed in a `claim`, and true in a `given`.

    A term that is differentiated is read twice: at the point, where it must be smooth in the `moving`
    variables, and `near` it, with a new label for the variable, of which nothing is known.
    """

    place: Literal["claim", "given", "near"] = "claim"
    values: Mapping[Variable, Value] = field(default_factory=dict)
    binders: tuple[Bind, ...] = ()
    moving: tuple[Variable, ...] = ()
    labels: Mapping[tuple[str, int], Symbol] = field(default_factory=dict)

    def binding(self, binder: Bind, value: Value) -> Scope:
        return replace(self, values={**self.values, binder.variable: value}, binders=(*self.binders, binder))

    def moves(self, term: Term) -> bool:
        return any(depends(term, variable) for variable in self.moving)

    def outside(self, condition: Term) -> Term:
        """What must hold at the top for a condition to hold here."""
        for binder in reversed(self.binders):
            if not depends(condition, binder.variable):
                continue
            if binder.binder == "at":
                condition = substitute(condition, {binder.variable: binder.domain})
            elif binder.binder in ("sum", "product", "all"):
                condition = Bind("all", binder.variable, binder.domain, condition)
            else:
                raise Undecided(f"it was not shown that {text(condition)}, which the claim needs")
        return condition
