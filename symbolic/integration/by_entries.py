"""Sums over the entries of vectors of any length, reduced to sums of monomials in one general entry."""

from collections import defaultdict
from typing import Any

import sympy as sp
from sympy.matrices.expressions.matexpr import MatrixElement

from symbolic.algebra.building import (
    NONZERO,
    SIGNS_OF,
    build,
    conjuncts,
    disjuncts,
    relation,
    substitute,
    symbols_of,
    unevaluated,
)
from symbolic.algebra.derivatives import derivative
from symbolic.algebra.domain import requirements
from symbolic.algebra.entries import Appended, ForAll, over, sum_of, total_of, vector_of
from symbolic.algebra.polynomials import expanded
from symbolic.algebra.scalar.normal_form import logarithm, normal
from symbolic.algebra.scalar.regions import simplify_condition
from symbolic.algebra.scalar.tidying import tidy, tidy_exp
from symbolic.algebra.types import Condition, Expr, Symbol
from symbolic.errors import Undecided
from symbolic.integration.stand_ins import StandIns

# The index of the general entry. No range is empty.
INDEX = sp.Dummy("j", integer=True, nonnegative=True)


class ByEntries(StandIns):
    def __init__(self, *conditions: Condition) -> None:
        super().__init__(*conditions)
        # The monomial and the number of terms of each sum.
        self.sums: dict[Symbol, tuple[Expr, Expr]] = {}
        self._of_each = [part for part in self.conditions if isinstance(part, ForAll)]
        for condition in self.conditions:
            if condition not in self._of_each:
                self._learn(condition)
            elif (signs := SIGNS_OF.get(type(gap := condition.function))) and not signs >= NONZERO:
                self._learn(relation(unevaluated(sp.Sum, gap.lhs - gap.rhs, *condition.limits), signs))

    def _learn(self, condition: Condition) -> None:
        scalar = self.scalar(condition)
        self.facts = self.facts.assuming(scalar)

    def entry(self, vector: Expr) -> Expr:
        return self.scalar(vector[INDEX, 0])

    def varies(self, scalar: Expr) -> bool:
        return self.mentions(scalar, INDEX)

    def pairing(self, first: Expr, second: Expr) -> Expr:
        if isinstance(second, sp.MatAdd):
            return sp.Add(*(self.pairing(first, term) for term in second.args))
        return sum_of(lambda a, b: a * b, first, second) if first.is_Matrix else first * second

    def logarithm(self, weight: Expr) -> Expr:
        scalar = self.scalar(weight)
        return self.restored(logarithm(scalar, self.facts))

    def scalar(self, expr: Expr) -> Expr:
        if isinstance(expr, MatrixElement):
            return self._element(expr)
        if isinstance(expr, sp.Trace) and expr.arg.shape == (1, 1):
            return self.scalar(expr.arg[0, 0])
        if isinstance(expr, sp.Sum | sp.Product):
            return self._sum(expr)
        if isinstance(expr, sp.Piecewise) and INDEX in symbols_of(expr):
            return self.stand_in(expr)
        if isinstance(expr, sp.MatrixExpr | ForAll | sp.AppliedPredicate):
            raise Undecided("sums over entries are not worked out together with the algebra of matrices")
        return substitute(expr, {arg: self.scalar(arg) for arg in expr.args if _has_arrays(arg)})

    def _element(self, element: Expr) -> Symbol:
        is_new, symbol = element not in self._symbols, self.stand_in(element)
        for condition in self._of_each if is_new else ():
            ((j, lower, upper),) = condition.limits
            if (lower, upper + 1) == (0, element.parent.rows) and condition.has(element.parent[j, 0]):
                self._learn(substitute(condition.function, {j: element.i}))
        return symbol

    def _sum(self, expr: Expr) -> Expr:
        (j, lower, upper), *outer = expr.limits
        if outer or lower != 0 or INDEX in symbols_of(expr):
            return self.stand_in(expr)
        body = self.scalar(substitute(expr.function, {j: INDEX}))
        if isinstance(expr, sp.Sum):
            return self.total(body, upper + 1)
        if not self.facts.positive(body):
            return self.stand_in(expr)
        return sp.exp(self.total(logarithm(body, self.facts), upper + 1), evaluate=False)

    def total(self, entry: Expr, size: Expr) -> Expr:
        """The sum of a general entry over a range, by linearity."""
        terms = []
        for term in sp.Add.make_args(expanded(normal(entry, self.facts))):
            varying, fixed = sp.sift(sp.Mul.make_args(term), self.varies, binary=True)
            terms.append(sp.Mul(*fixed, self._monomial_sum(sp.Mul(*varying), size) if varying else size))
        return sp.Add(*terms)

    def _monomial_sum(self, monomial: Expr, size: Expr) -> Symbol:
        symbol = self.stand_in(self.bound(sp.Sum, monomial.replace(_is_log_gamma, _log_gamma), size))
        if symbol not in self.sums:
            self.sums[symbol] = monomial, size
            if (signs := self.facts.signs(monomial)) <= {0, 1} or signs <= {0, -1}:
                self.facts = self.facts.assuming(relation(symbol, signs))
        return symbol

    def bound(self, head: Any, entry: Any, size: Expr) -> Any:
        """A Sum, a Product or a ForAll of a general entry, in the arrays."""
        general = over(lambda j: substitute(self.restored(entry), {INDEX: j}), size)
        return ForAll(*general) if head is ForAll else unevaluated(head, *general)

    def vector(self, entry: Expr, size: Expr) -> Expr:
        return vector_of(lambda j: substitute(self.restored(tidy(entry, self.facts)), {INDEX: j}), size)

    def simplified(self, expr: Expr) -> Expr:
        if expr.is_Matrix:
            return self.vector(self.entry(expr), expr.rows)
        scalar = self.scalar(expr)
        return self.restored(tidy(scalar, self.facts))

    def gradient(self, expr: Expr, x: Symbol) -> Expr:
        """By the chain rule through each sum, of which one term has the general entry."""
        scalar, u = self.scalar(expr), self.entry(x) if x.is_Matrix else x
        inner = [symbol for symbol in symbols_of(scalar) if symbol != x and self.mentions(symbol, x)]
        if not all(
            symbol in self.sums and self.sums[symbol][1] == getattr(x, "rows", None) for symbol in inner
        ):
            raise Undecided(f"there is no rule for this derivative in {x}")
        slope = sp.Add(*(derivative(scalar, s) * derivative(self.sums[s][0], u) for s in inner))
        return self.vector(slope, x.rows) if x.is_Matrix else self.restored(derivative(scalar, x))

    def separated(self, scalar: Expr, is_wanted: Any) -> tuple[dict[Expr, Expr], Expr]:
        """A normal form as the general entries of some sums, by their lengths, and a rest.

        `is_wanted(monomial, coefficient)` says which multiples of a sum go into them.
        """
        entries: dict[Expr, Expr] = defaultdict(lambda: sp.S.Zero)
        rest = []
        for term in sp.Add.make_args(expanded(normal(scalar, self.facts))):
            sums = [factor for factor in sp.Mul.make_args(term) if factor in self.sums]
            if found := [factor for factor in sums if is_wanted(self.sums[factor][0], term / factor)]:
                monomial, size = self.sums[found[0]]
                entries[size] += term / found[0] * monomial
            else:
                rest.append(term)
        return entries, sp.Add(*rest)

    def exponential(self, log: Expr) -> Expr:
        entries, rest = self.separated(self.scalar(log), lambda monomial, _: monomial.has(sp.log))
        products = (self.bound(sp.Product, tidy_exp(entry, self.facts), n) for n, entry in entries.items())
        return build(sp.Mul, *products, self.restored(tidy_exp(rest, self.facts)))

    def requirements(self, expr: Expr) -> list[Condition]:
        if isinstance(expr, Appended):
            return [ask for part in expr.args for ask in self.requirements(part)]
        if expr.is_Matrix:
            return self.requirements(total_of(expr))
        asks = []
        for part in sorted(expr.atoms(sp.Sum, sp.Product), key=sp.count_ops):
            j = part.variables[0]
            asks += [ForAll(ask, *part.limits) if ask.has(j) else ask for ask in requirements(part.function)]
        return [*asks, *requirements(expr)]

    def reduced(self, condition: Condition) -> Condition:
        if not isinstance(condition, ForAll):
            return super().reduced(condition)
        ((j, _, upper),) = condition.limits
        entry = self.scalar(substitute(condition.function, {j: INDEX}))
        general = tuple(symbol for symbol in sorted(symbols_of(entry), key=str) if self.varies(symbol))
        cases = []
        for case in disjuncts(simplify_condition(entry, self.facts, general)):
            each, fixed = sp.sift(conjuncts(case), self.varies, binary=True)
            cases.append((sp.And(*fixed), [self.bound(ForAll, part, upper + 1) for part in each]))
        # Entries could fall under different cases, unless what is fixed tells the cases apart.
        pairs = ((a, b) for place, (a, _) in enumerate(cases) for b, _ in cases[:place])
        if not all(self.facts.assuming(a).refutes(b) for a, b in pairs):
            return condition
        found = [(self.restored(fixed), each) for fixed, each in cases]
        return sp.Or(*(sp.And(self.assuming(*each).reduced(fixed), *each) for fixed, each in found))


def _has_arrays(expr: Expr) -> bool:
    return expr.has(sp.MatrixExpr, sp.Sum, sp.Product, INDEX)


def _is_log_gamma(expr: Expr) -> bool:
    return isinstance(expr, sp.log) and isinstance(expr.args[0], sp.gamma)


def _log_gamma(expr: Expr) -> Expr:
    return build(sp.loggamma, *expr.args[0].args)
