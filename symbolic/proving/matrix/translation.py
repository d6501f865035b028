"""Terms as values of a ring: sums and products, and what stays opaque."""

from __future__ import annotations

from dataclasses import replace

import sympy as sp

from symbolic.algebra.building import build, is_infinity
from symbolic.algebra.matrix.definiteness import informed
from symbolic.algebra.matrix.differentials import call
from symbolic.algebra.matrix.sums import product_over, total
from symbolic.algebra.matrix.words import Matrix, Range, Value, added, zeros
from symbolic.algebra.polynomials import cancelled
from symbolic.algebra.types import Expr
from symbolic.deadline import attempt, checkpoint
from symbolic.errors import Undecided
from symbolic.proving.matrix.calculus import Calculus
from symbolic.proving.matrix.scope import Scope
from symbolic.proving.matrix.spelling import opaque
from symbolic.terms.binding import free, free_in, substitute
from symbolic.terms.building import MINUS_ONE, apply, is_a, operands, plus
from symbolic.terms.claims import Claim
from symbolic.terms.nodes import Apply, Bind, Call, Density, Derivative, Number, Term, Variable
from symbolic.terms.text import text

MOST_UNROLLED, MOST_PEELED = 12, 3


class Translation(Calculus):
    def __init__(self, claim: Claim, *, thorough: bool, by_entries: bool = False) -> None:
        super().__init__(claim, thorough=thorough, by_entries=by_entries)
        parts = (part for side in (claim.left, claim.right) for part in side.walk())
        ranges = [
            p.domain.parts
            for p in parts
            if isinstance(p, Bind) and p.binder != "all" and is_a(p.domain, "range")
        ]
        # Every sum is cut back to the ends that they all share, so that the same statistics appear.
        self._first = max((lower.value for lower, _ in ranges if isinstance(lower, Number)), default=0)
        self._offset = min((_offset(upper) for _, upper in ranges if free(upper)), default=0)
        self._values: dict[object, Value] = {}
        self.read_givens()

    def value(self, term: Term, scope: Scope) -> Value:
        if isinstance(term, Number):
            return sp.Rational(term.value.numerator, term.value.denominator)
        if isinstance(term, Variable) and not any(is_a(index, "range") for index in term.indices):
            return self.variable(term, scope)
        key = (
            term,
            scope.place,
            scope.moving,
            tuple(scope.labels.values()),
            frozenset((v, scope.values[v]) for v in free(term) if v in scope.values),
        )
        if key not in self._values:
            checkpoint()
            self._values[key] = self._value(term, scope)
        return self._values[key]

    def _value(self, term: Term, scope: Scope) -> Value:
        match term:
            case Apply() if term.head != "E":
                return self.applied(term, scope)
            case Call():
                return call(
                    self.ring,
                    term.name,
                    *self.shape(term, scope),
                    *(self._argument(a, scope) for a in term.args),
                )
            case Derivative():
                return self.derivative(term, scope)
            case Bind(binder="at"):
                return self._at(term, scope)
            case Bind(binder="sum" | "product") if is_a(term.domain, "range"):
                lower, upper = (self.value(end, scope) for end in term.domain.args)
                if not is_infinity(lower) and not is_infinity(upper):
                    return self._accumulated(term, lower, upper, scope)
            case Bind():
                if (found := attempt(lambda: self.over_all(term, scope))) is not None:
                    return found
        return self._opaque(term, scope)

    def _argument(self, term: Term, scope: Scope) -> Value:
        value = self.value(term, scope)
        return value if isinstance(value, Matrix) else cancelled(value)

    def _opaque(self, term: Term, scope: Scope) -> Value:
        variables = dict.fromkeys(part for part in term.walk() if isinstance(part, Variable))
        bound = [v for v in variables if v in scope.values and v in free(term)]
        name = substitute(term, {v: replace(v, name=f"#{k}") for k, v in enumerate(bound)})
        others = (self.label(v, scope) for v in free_in([term]) if v not in bound)
        value = opaque(self.ring, name, *self.shape(term, scope), *(scope.values[v] for v in bound), *others)
        if isinstance(term, Density):
            self.ring.assume(value > 0)
        elif not isinstance(term, Variable):
            self.take_to_exist(term, scope)
        return value

    def _at(self, term: Bind, scope: Scope) -> Value:
        inner = scope.binding(term, self.value(term.domain, scope))
        moved = (term.variable,) * scope.moves(term.domain)
        return self.value(term.body, replace(inner, moving=scope.moving + moved))

    def _accumulated(self, term: Bind, lower: Expr, upper: Expr, scope: Scope) -> Value:
        ring, (first, last) = self.ring, term.domain.parts
        if not all(map(ring.facts.is_integer, (lower, upper))) or scope.moves(term.domain):
            raise Undecided(f"the ends of {text(term.domain)} are not known to be fixed whole numbers")
        alone: list[Expr] = []
        if (upper - lower).is_Integer and upper - lower < MOST_UNROLLED:
            alone, upper = [lower + k for k in range(upper - lower + 1)], lower - 1
        elif not ring.local_facts(upper - lower).nonnegative(upper - lower + 1):
            if scope.place == "given":
                raise Undecided("a range may be empty")
            self.require(apply(">=", last, plus(first, MINUS_ONE)), scope)
        while len(alone) < MOST_PEELED and ring.local_facts(upper - lower).nonnegative(upper - lower):
            if not upper.is_number and upper.as_coeff_Add()[0] > self._offset:
                alone, upper = [*alone, upper], upper - 1
            elif lower.is_Integer and self._first - MOST_PEELED <= lower < self._first:
                alone, lower = [*alone, lower], lower + 1
            else:
                break
        parts = [self.value(term.body, scope.binding(term, index)) for index in alone]
        if upper - lower != -1:
            taken = ring.free(tuple(scope.values[v] for v in free(term) if v in scope.values))
            parts.append(self._over_range(term, ring.range(lower, upper, taken), scope))
        if term.binder == "product":
            if any(isinstance(part, Matrix) for part in parts) or self.shape(term, scope) != (1, 1):
                raise Undecided("there is no rule for a product of matrices over a range")
            return build(sp.Mul, *parts)
        return ring.built(added(zeros(*self.shape(term, scope)), *parts), "sum", *parts)

    def _over_range(self, term: Bind, over: Range, scope: Scope) -> Value:
        ring, body = self.ring, self.value(term.body, scope.binding(term, over.variable))
        self.methods.append("sums over the data")
        if isinstance(body, Matrix):
            return total(ring, body, over) if term.binder == "sum" else body
        facts = informed(ring, body)
        if term.binder == "sum":
            return total(ring, body, over)
        if self.chosen(term, scope, lambda: facts.positive(body)) and scope.place == "near":
            return build(sp.exp, total(ring, sp.log(body, evaluate=False), over))
        return product_over(ring, body, over)


def _offset(end: Term) -> int:
    return int(sum(part.value for part in operands(end, "+") if isinstance(part, Number)))
