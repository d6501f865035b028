"""Proving propositions about a ring, assuming them, and listing those that a claim needs."""

from __future__ import annotations

from abc import ABC, abstractmethod

import sympy as sp

from symbolic.algebra.building import POSITIVE, SIGNS_OF, negation
from symbolic.algebra.matrix.assumptions import (
    assume_definite,
    assume_equal,
    assume_invertible,
    may_be_invertible,
)
from symbolic.algebra.matrix.definiteness import DEFINITE, SEMIDEFINITE, definiteness, informed
from symbolic.algebra.matrix.determinants import determinant, is_invertible
from symbolic.algebra.matrix.equality import is_zero_value
from symbolic.algebra.matrix.ring import Ring, trace
from symbolic.algebra.matrix.schur import is_definite
from symbolic.algebra.matrix.words import Value, scaled, subtracted
from symbolic.algebra.signs.facts import Facts
from symbolic.algebra.types import Condition, Expr
from symbolic.errors import Undecided
from symbolic.proving.matrix.scope import Scope
from symbolic.proving.scalar.from_terms import COMPARISONS, to_sympy
from symbolic.terms.building import ZERO, is_a, operands
from symbolic.terms.nodes import Bind, Term, Variable
from symbolic.terms.shapes import SCALAR, has_arrays, is_set, shape_of
from symbolic.terms.text import text

_LEVELS = {"definite": DEFINITE, "semidefinite": SEMIDEFINITE}


class Propositions(ABC):
    """The values of their terms come from a subclass."""

    def __init__(self, *, thorough: bool) -> None:
        self.ring = Ring(Facts(), thorough=thorough)
        self.conditions: list[Term] = []
        # What holds for every index, and is assumed of each element as it is met.
        self.general: list[Bind] = []

    @abstractmethod
    def value(self, term: Term, scope: Scope) -> Value: ...

    def assume(self, condition: Term, scope: Scope) -> None:
        ring = self.ring
        if is_a(condition, "and"):
            for part in condition.args:
                self.assume(part, scope)
        elif isinstance(condition, Bind):
            self.general += [condition] * (condition.binder == "all" and not scope.values)
        elif is_a(condition, *_LEVELS):
            assume_definite(ring, self.value(condition.args[0], scope), _LEVELS[condition.head])
        elif is_a(condition, "=") and shape_of(condition.args[0]) != SCALAR:
            assume_equal(ring, *(self.value(side, scope) for side in condition.args))
        elif is_a(condition, "!=") and shape_of(condition.args[0]) != SCALAR:
            gap = subtracted(*(self.value(side, scope) for side in condition.args))
            ring.learn(trace(ring, ring.times(ring.transposed(gap), gap)), POSITIVE)
        elif not any(is_a(part, "or") and has_arrays(part) for part in condition.walk()):
            stated = self.condition(condition, scope)
            ring.assume(stated)
            if type(stated) in SIGNS_OF:
                ring.learn(stated.lhs - stated.rhs, SIGNS_OF[type(stated)])
            for part in (part for part in condition.walk() if is_a(part, "det") and part in condition.parts):
                if ring.facts.nonzero(determinant(ring, matrix := self.value(part.args[0], scope))):
                    assume_invertible(ring, matrix)

    def condition(self, term: Term, scope: Scope) -> Condition:
        """A proposition about scalars."""
        if is_a(term, "and", "or"):
            return (sp.And if term.head == "and" else sp.Or)(
                *(self.condition(arg, scope) for arg in term.args)
            )
        if is_a(term, "not"):
            return negation(self.condition(term.args[0], scope))
        if not is_a(term, *COMPARISONS, "in", "true", "false") or any(
            shape_of(a) != SCALAR for a in term.parts
        ):
            raise Undecided(f"there is no rule for the condition {text(term)}")
        # The scalar reader knows the comparisons and the sets, and is given a stand-in for each number.
        values: dict[Term, Expr] = {}

        def hidden(part: Term) -> Term:
            if is_set(part):
                return part.with_parts(list(map(hidden, part.parts)))
            stand_in = Variable(str(len(values)), type="proposition")
            values[stand_in] = self.value(part, scope)
            return stand_in

        def known(part: Term) -> Expr:
            if part not in values:
                raise Undecided(f"there is no rule for the condition {text(term)}")
            return values[part]

        return to_sympy(term.with_parts(list(map(hidden, term.parts))), known)

    def proves(self, condition: Condition) -> bool:
        return informed(self.ring, condition).proves(condition)

    def holds(self, term: Term, scope: Scope) -> bool:
        """True only if the proposition holds."""
        ring = self.ring
        if is_a(term, "and"):
            return all(self.holds(part, scope) for part in term.args)
        if is_a(term, *_LEVELS):
            matrix = self.value(term.args[0], scope)
            return definiteness(ring, matrix) >= _LEVELS[term.head] or is_definite(ring, matrix)
        if is_a(term, "="):
            return is_zero_value(ring, subtracted(*(self.value(side, scope) for side in term.args)))
        if is_a(term, "!=") and is_a(term.args[0], "det") and term.args[1] == ZERO:
            return is_invertible(ring, self.value(term.args[0].args[0], scope))
        if isinstance(term, Bind) and term.binder == "all" and is_a(term.domain, "range"):
            return self.holds(term.body, self._at_any_index(term, scope))
        return not isinstance(term, Bind) and self.proves(self.condition(term, scope))

    def _at_any_index(self, binder: Bind, scope: Scope) -> Scope:
        lower, upper = (self.value(end, scope) for end in binder.domain.parts)
        taken = self.ring.free(tuple(scope.values.values()))
        return scope.binding(binder, self.ring.range(lower, upper, taken).variable)

    def require(self, condition: Term, scope: Scope) -> None:
        """Prove what a term needs, or else assume it and list it, if it can be true."""
        for part in operands(condition, "and") if scope.place != "near" else ():
            if self.holds(part, scope):
                continue
            if scope.place == "claim":
                outside = scope.outside(part)
                if not self.is_possible(part, scope):
                    raise Undecided(f"the claim needs {text(part)}, which does not hold in general")
                self.conditions.append(outside)
            if isinstance(part, Bind) and part.binder == "all" and is_a(part.domain, "range"):
                self.assume(part.body, self._at_any_index(part, scope))
            else:
                self.assume(part, scope)

    def is_possible(self, condition: Term, scope: Scope) -> bool:
        ring = self.ring
        if isinstance(condition, Bind):
            return True
        needs_rank = is_a(condition, "definite") or is_a(condition, ">", "!=") and condition.args[1] == ZERO
        regular = [part.args[0] for part in (condition, *condition.parts) if is_a(part, "det", "definite")]
        if needs_rank and not all(may_be_invertible(ring, self.value(matrix, scope)) for matrix in regular):
            return False
        if is_a(condition, *_LEVELS):
            matrix = self.value(condition.args[0], scope)
            return not definiteness(ring, scaled(matrix, sp.S.NegativeOne)) and not is_zero_value(
                ring, determinant(ring, matrix)
            )
        if is_a(condition, "=") and shape_of(condition.args[0]) != SCALAR:
            return True
        stated = self.condition(condition, scope)
        if type(stated) in SIGNS_OF and is_zero_value(ring, stated.lhs - stated.rhs):
            return False
        return not self.proves(negation(stated))
