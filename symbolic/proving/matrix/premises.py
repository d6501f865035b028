"""What a claim gives, and what goes without saying of its dimensions and indices."""

from __future__ import annotations

from functools import partial

import sympy as sp

from symbolic.algebra.building import NONNEGATIVE, between, relation
from symbolic.algebra.types import Condition, Expr, Symbol
from symbolic.deadline import attempt
from symbolic.proving.matrix.propositions import Propositions
from symbolic.proving.matrix.scope import Scope
from symbolic.proving.scalar.from_terms import COMPARISONS
from symbolic.terms.binding import depends, free, free_in
from symbolic.terms.building import INTEGERS, apply, is_a, operands
from symbolic.terms.claims import Claim
from symbolic.terms.nodes import Array, Bind, Call, Term, Variable
from symbolic.terms.shapes import has_arrays, shape_of

GIVEN = Scope("given")


class Premises(Propositions):
    def __init__(self, claim: Claim, *, thorough: bool) -> None:
        super().__init__(thorough=thorough)
        self.claim = claim
        self.variables: dict[Symbol, Variable] = {}
        self.granted: list[str] = []
        self._met: set[tuple[object, tuple[Expr, ...]]] = set()
        self._depth = 0

    def read_givens(self) -> None:
        given = [part for condition in self.claim.given for part in operands(condition, "and")]
        self.general = [part for part in given if isinstance(part, Bind) and part.binder == "all"]
        plain = sorted((part for part in given if part not in self.general), key=_urgency)
        self._dimensions()
        simple = [
            part
            for part in plain
            if not has_arrays(part) and not any(isinstance(p, Bind) for p in part.walk())
        ]
        for part in simple:
            attempt(partial(self.assume, part, GIVEN))
        self._free_indices()
        for part in (part for part in plain if part not in simple):
            attempt(partial(self.assume, part, GIVEN))

    def _dimensions(self) -> None:
        parts = [part for term in self.claim.terms for part in term.walk()]
        sizes = [
            s
            for p in parts
            if isinstance(p, Variable | Call) and isinstance(p.type, Array)
            for s in shape_of(p)
        ]
        sizes += [size for p in parts if is_a(p, "identity", "zeros", "ones") for size in p.args]
        sizes += [p.args[1] for p in parts if is_a(p, "multigamma")]
        outer = set(free_in(self.claim.terms)) | set(free_in(sizes)) - {
            p.variable for p in parts if isinstance(p, Bind)
        }
        for size in dict.fromkeys(size for size in sizes if free(size) and free(size) <= outer):
            value = self.value(size, GIVEN)
            self.ring.assume(relation(value, NONNEGATIVE, 1), _whole(value))

    def _free_indices(self) -> None:
        """A free index of a sequence lies in the range over which that sequence is summed."""
        sides = [self.claim.left, self.claim.right]
        outer = set(free_in(sides))
        parts = [part for side in sides for part in side.walk()]
        elements = [part for part in parts if isinstance(part, Variable) and part.indices]
        for binder in parts:
            if isinstance(binder, Bind) and is_a(binder.domain, "range") and free(binder.domain) <= outer:
                places = {
                    (e.name, k)
                    for e in free(binder.body)
                    for k, i in enumerate(e.indices)
                    if i == binder.variable
                }
                indices = (
                    i
                    for e in elements
                    for k, i in enumerate(e.indices)
                    if (e.name, k) in places and i in outer
                )
                for index in dict.fromkeys(indices):
                    self.is_index(
                        self.value(index, GIVEN), *(self.value(end, GIVEN) for end in binder.domain.args)
                    )

    def meet(self, element: Term, indices: tuple[Expr, ...]) -> None:
        """Assume of a new element of a sequence, or a new entry of an array, what is given of them all."""
        whole = _whole_of(element)
        if (whole, indices) in self._met or self._depth > 1:
            return
        self._met.add((whole, indices))
        self._depth += 1
        try:
            for general in list(self.general):
                for pattern in dict.fromkeys(part for part in general.walk() if _whole_of(part) == whole):
                    values = dict(zip(pattern.parts[-len(indices) :], indices, strict=True))
                    attempt(partial(self._instance, general, values, GIVEN))
        finally:
            self._depth -= 1

    def _instance(self, condition: Term, values: dict[Term, Expr], scope: Scope) -> None:
        if not (isinstance(condition, Bind) and condition.binder == "all"):
            self.assume(condition, scope)
            return
        index, domain = values.get(condition.variable), condition.domain
        if index is None or not is_a(domain, "integers", "range"):
            return
        if domain != INTEGERS:
            lower, upper = (self.value(end, scope) for end in domain.args)
            # Over a range that may be empty, it must say nothing of what has no index.
            is_local = all(v.indices for v in free(condition.body) - {condition.variable, *scope.values})
            may_be_empty = upper is not sp.oo and not self.ring.facts.nonnegative(upper - lower)
            if may_be_empty and not is_local or not self.is_index(index, lower, upper):
                return
        self._instance(condition.body, values, scope.binding(condition, index))

    def is_index(self, index: Expr, lower: Expr, upper: Expr) -> bool:
        """Whether it lies in a range. A free index of which nothing is given is taken to."""
        variable = self.variables.get(index)
        if variable is not None and not self.ring.is_within(index, lower, upper):
            ends = (part.domain for t in self.claim.terms for part in t.walk() if isinstance(part, Bind))
            said = [
                c
                for c in self.claim.given
                if is_a(c, *COMPARISONS, "in") and c.args[1] != INTEGERS and variable in c.args
            ]
            if (
                not said
                and not any(depends(end, variable) for end in ends)
                and len(self.ring.facts.signs(index)) == 3
            ):
                inside = between(index, lower, upper, closed=True)
                if self.ring.facts.nonnegative(upper - lower) or upper is sp.oo:
                    self.ring.assume(_whole(index), *inside)
                    self.granted.append(f"{variable.name} is in the range of its index")
        return self.ring.is_within(index, lower, upper)


def _whole(value: Expr) -> Condition:
    return sp.true if value.is_integer else sp.Contains(value, sp.S.Integers, evaluate=False)


def _whole_of(term: Term) -> object:
    """The sequence or the array of which a term is an element."""
    if isinstance(term, Variable):
        return term.name, len(term.indices)
    return term.args[0] if is_a(term, "entry") else None


def _urgency(condition: Term) -> tuple[int, bool]:
    """Small conditions come first, since large ones are built on them."""
    return sum(1 for _ in condition.walk()) * (not _is_symmetry(condition)), not is_a(condition, "definite")


def _is_symmetry(condition: Term) -> bool:
    return is_a(condition, "=") and any(
        b == apply("transpose", a) and isinstance(a, Variable)
        for a, b in (condition.args, condition.args[::-1])
    )
