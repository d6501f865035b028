"""What a claim gives, and what its proof has to assume besides."""

from __future__ import annotations

from abc import ABC, abstractmethod
from functools import partial

import sympy as sp

from symbolic.algebra.building import NONNEGATIVE, SIGNS_OF, between, negation, relation
from symbolic.algebra.matrix.assumptions import (
    assume_definite,
    assume_equal,
    assume_invertible,
    may_be_invertible,
)
from symbolic.algebra.matrix.definiteness import DEFINITE, SEMIDEFINITE, definiteness, informed
from symbolic.algebra.matrix.determinants import determinant, is_invertible
from symbolic.algebra.matrix.equality import is_zero_value
from symbolic.algebra.matrix.inverses import is_definite
from symbolic.algebra.matrix.ring import Ring
from symbolic.algebra.matrix.words import Value, scaled, subtracted
from symbolic.algebra.signs.facts import Facts
from symbolic.algebra.types import Condition, Expr, Symbol
from symbolic.deadline import attempt
from symbolic.errors import Undecided
from symbolic.proving.matrix.scope import Scope
from symbolic.proving.scalar.from_terms import COMPARISONS, to_sympy
from symbolic.terms.binding import depends, free, free_in
from symbolic.terms.building import INTEGERS, ZERO, apply, is_a, operands
from symbolic.terms.claims import Claim
from symbolic.terms.nodes import Array, Bind, Call, Number, Term, Variable
from symbolic.terms.shapes import SCALAR, has_arrays, is_set, shape_of
from symbolic.terms.text import text

_LEVELS = {"definite": DEFINITE, "semidefinite": SEMIDEFINITE}
GIVEN = Scope("given")


class Premises(ABC):
    """Propositions, as facts about a ring. The values of their terms come from a subclass."""

    def __init__(self, claim: Claim, *, thorough: bool) -> None:
        self.claim, self.ring = claim, Ring(Facts(), thorough=thorough)
        self.variables: dict[Symbol, Variable] = {}
        self.conditions: list[Term] = []
        self.granted: list[str] = []
        # That the integrals and the extrema with no closed form are finite, which the scalar prover may show.
        self.finite: list[Term] = []
        self.methods: list[str] = []
        self._general: list[Bind] = []
        self._met: set[tuple[object, tuple[Expr, ...]]] = set()
        self._depth = 0

    @abstractmethod
    def value(self, term: Term, scope: Scope) -> Value: ...

    def read_givens(self) -> None:
        given = [part for condition in self.claim.given for part in operands(condition, "and")]
        self._general = [part for part in given if isinstance(part, Bind) and part.binder == "all"]
        plain = sorted((part for part in given if part not in self._general), key=_urgency)
        self._dimensions()
        simple = [part for part in plain if not has_arrays(part) and not any(map(_is_binder, part.walk()))]
        for part in simple:
            attempt(partial(self.assume, part, GIVEN))
        self._conventions(simple)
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

    def _conventions(self, given: list[Term]) -> None:
        """The ends of a range are whole, and it is not empty unless a least value is stated."""
        outer = set(free_in(self.claim.terms))
        stated = {
            v
            for c in given
            if not (is_a(c, "in") and c.args[1] == INTEGERS)
            for v in free(c)
            if len(free(c)) == 1
        }
        for part in (part for term in self.claim.terms for part in term.walk()):
            if isinstance(part, Bind) and part.binder in ("sum", "product") and is_a(part.domain, "range"):
                ends = free(part.domain)
                if ends <= outer and ends and _is_linear(part.domain):
                    self.ring.assume(*(_whole(self.value(v, GIVEN)) for v in ends))
                    lower, upper = (self.value(end, GIVEN) for end in part.domain.args)
                    if not ends <= stated and len(self.ring.facts.signs(upper - lower + 1)) == 3:
                        self.ring.assume(relation(upper, NONNEGATIVE, lower))
                        self.granted.append(text(apply(">=", *reversed(part.domain.args))))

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

    def assume(self, condition: Term, scope: Scope) -> None:
        ring = self.ring
        if is_a(condition, "and"):
            for part in condition.args:
                self.assume(part, scope)
        elif isinstance(condition, Bind):
            self._general += [condition] * (condition.binder == "all" and not scope.values)
        elif is_a(condition, *_LEVELS):
            assume_definite(ring, self.value(condition.args[0], scope), _LEVELS[condition.head])
        elif is_a(condition, "=") and shape_of(condition.args[0]) != SCALAR:
            assume_equal(ring, *(self.value(side, scope) for side in condition.args))
        elif not any(is_a(part, "or") and has_arrays(part) for part in condition.walk()):
            stated = self.condition(condition, scope)
            ring.assume(stated)
            if type(stated) in SIGNS_OF:
                ring.learn(stated.lhs - stated.rhs, SIGNS_OF[type(stated)])
            for part in (part for part in condition.walk() if is_a(part, "det") and part in condition.parts):
                if ring.facts.nonzero(determinant(ring, matrix := self.value(part.args[0], scope))):
                    assume_invertible(ring, matrix)

    def meet(self, element: Term, indices: tuple[Expr, ...]) -> None:
        """Assume of a new element of a sequence, or a new entry of an array, what is given of them all."""
        whole = _whole_of(element)
        if (whole, indices) in self._met or self._depth > 1:
            return
        self._met.add((whole, indices))
        self._depth += 1
        try:
            for general in list(self._general):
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
            over = ring.range(
                *(self.value(end, scope) for end in term.domain.args), ring.free(tuple(scope.values.values()))
            )
            return self.holds(term.body, scope.binding(term, over.variable))
        return not isinstance(term, Bind) and self.proves(self.condition(term, scope))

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
            if isinstance(part, Bind) and is_a(part.domain, "range"):
                ends = (self.value(end, scope) for end in part.domain.args)
                over = self.ring.range(*ends, self.ring.free(tuple(scope.values.values())))
                self.assume(part.body, scope.binding(part, over.variable))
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


def _whole(value: Expr) -> Condition:
    return sp.true if value.is_integer else sp.Contains(value, sp.S.Integers, evaluate=False)


def _whole_of(term: Term) -> object:
    """The sequence or the array of which a term is an element."""
    if isinstance(term, Variable):
        return term.name, len(term.indices)
    return term.args[0] if is_a(term, "entry") else None


def _is_binder(term: Term) -> bool:
    return isinstance(term, Bind)


def _is_linear(domain: Term) -> bool:
    """Whether the ends of a range are sums of variables and whole numbers."""
    parts = (part for end in domain.parts for part in operands(end, "+"))
    return all(isinstance(p, Variable) or isinstance(p, Number) and p.value.denominator == 1 for p in parts)


def _urgency(condition: Term) -> tuple[int, bool]:
    """Small conditions come first, since large ones are built on them."""
    return sum(1 for _ in condition.walk()) * (not _is_symmetry(condition)), not is_a(condition, "definite")


def _is_symmetry(condition: Term) -> bool:
    return is_a(condition, "=") and any(
        b == apply("transpose", a) and isinstance(a, Variable)
        for a, b in (condition.args, condition.args[::-1])
    )
