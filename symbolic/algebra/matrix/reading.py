"""SymPy's matrix expressions as values of a ring."""

from collections.abc import Mapping

import sympy as sp
from sympy.matrices.expressions.matexpr import MatrixElement

from symbolic.algebra.building import (
    NONNEGATIVE,
    build,
    conjuncts,
    is_infinity,
    piecewise,
    relation,
    subexpressions,
    substitute,
    unevaluated,
)
from symbolic.algebra.matrix.assumptions import assume_definite, assume_invertible, assume_symmetric
from symbolic.algebra.matrix.blocks import from_blocks
from symbolic.algebra.matrix.definiteness import informed
from symbolic.algebra.matrix.determinants import determinant
from symbolic.algebra.matrix.expressions import MatrixSum, Member, Unit
from symbolic.algebra.matrix.inverses import power
from symbolic.algebra.matrix.ring import Ring, named, trace, unit
from symbolic.algebra.matrix.sums import diagonal_matrix, entry, ones, product_over, total
from symbolic.algebra.matrix.words import Matrix, Range, Value, added, identity, zeros
from symbolic.algebra.scalar.normal_form import logarithm
from symbolic.algebra.types import Condition, Expr, Symbol
from symbolic.errors import Undecided

Bound = Mapping[Symbol, Expr]
_ASSUME = {
    sp.Q.positive_definite: assume_definite,
    sp.Q.symmetric: assume_symmetric,
    sp.Q.invertible: assume_invertible,
}


class Reader:
    """What it reads is taken to be defined. A condition on a member of a sequence holds for every index."""

    def __init__(self, ring: Ring, conditions: tuple[Condition, ...]) -> None:
        self.ring = ring
        # The caller's symbol for each label of ours, and the caller's name for each index.
        self.originals: dict[Symbol, Expr] = {}
        self._labels: dict[Expr, Symbol] = {}
        self._met: set[Expr] = set()
        self._general = [(member, c) for c in conjuncts(*conditions) for member in _members(c)]
        for condition in sorted(conjuncts(*conditions), key=lambda c: len(subexpressions(c))):
            self.assume(condition, {})

    def assume(self, condition: Condition, bound: Bound) -> None:
        if not isinstance(condition, sp.AppliedPredicate):
            self.ring.assume(self.read(condition, bound))
        elif condition.function in _ASSUME:
            _ASSUME[condition.function](self.ring, self.read(condition.arguments[0], bound))

    def read(self, expr: Expr, bound: Bound) -> Value:
        ring = self.ring
        if isinstance(expr, sp.MatrixExpr | sp.MatrixBase):
            return self._array(expr, bound)
        if not expr.args or isinstance(expr, sp.IndexedBase):
            return bound.get(expr, expr)
        if isinstance(expr, sp.Trace | sp.Determinant):
            value = self.read(expr.arg, bound)
            if isinstance(expr, sp.Trace):
                return ring.built(trace(ring, value), "like", value)
            return determinant(ring, value)
        if isinstance(expr, MatrixElement):
            value, row, column = (self.read(arg, bound) for arg in expr.args)
            return entry(ring, value, row + 1, column + 1)
        if isinstance(expr, sp.Sum | sp.Product) and not any(
            is_infinity(e) for ends in expr.limits for e in ends
        ):
            return self._accumulated(expr, expr.limits, bound)
        if hasattr(expr, "limits") or isinstance(expr, sp.AppliedPredicate):
            if expr.has(sp.MatrixExpr):
                raise Undecided(f"there is no rule for the matrices in {expr}")
            return substitute(expr, bound)
        if expr.is_Piecewise:
            return piecewise([(self.read(value, bound), self.read(when, bound)) for value, when in expr.args])
        result = build(expr.func, *(self.read(arg, bound) for arg in expr.args))
        if isinstance(result, sp.Indexed):
            self._meet(result)
        return result

    def logarithm(self, expr: Expr, bound: Bound) -> Expr:
        """The log of a product of positive factors."""
        if expr.is_Mul and expr.has(sp.Product):
            return sp.Add(*(self.logarithm(factor, bound) for factor in expr.args))
        if isinstance(expr, sp.Product):
            *inner, last = expr.limits
            over = self._range(last, expr, bound)
            body = unevaluated(sp.Product, expr.function, *inner) if inner else expr.function
            return total(self.ring, self.logarithm(body, {**bound, last[0]: over.variable}), over)
        value = self.read(expr, bound)
        return logarithm(value, informed(self.ring, value))

    def _range(self, limit: tuple[Expr, ...], whole: Expr, bound: Bound) -> Range:
        lower, upper = (self.read(end, bound) for end in limit[1:])
        over = self.ring.range(lower, upper, (i for name, i in bound.items() if name in whole.free_symbols))
        self.originals.setdefault(over.variable, limit[0])
        return over

    def _accumulated(self, expr: Expr, limits: tuple[Expr, ...], bound: Bound) -> Value:
        if not limits:
            return self.read(expr.function, bound)
        over = self._range(limits[-1], expr, bound)
        if len(expr.limits) > 1:
            over = self.ring.range(*over[1:], bound.values())
        body = self._accumulated(expr, limits[:-1], {**bound, limits[-1][0]: over.variable})
        return (product_over if isinstance(expr, sp.Product) else total)(self.ring, body, over)

    def _array(self, expr: Expr, bound: Bound) -> Value:
        ring = self.ring
        rows, columns = (sp.S(size) for size in expr.shape)
        for size in (rows, columns):
            if not size.is_Integer and not (size.is_Symbol and size.is_positive and size.is_integer):
                ring.assume(relation(size, NONNEGATIVE, 1), sp.Contains(size, sp.S.Integers, evaluate=False))
        if isinstance(expr, sp.MatrixSymbol | Member):
            return self._variable(expr, bound)
        if isinstance(expr, MatrixSum):
            return self._accumulated(expr, expr.limits, bound)
        if isinstance(expr, sp.MatrixBase | sp.BlockMatrix):
            grid = expr.tolist() if isinstance(expr, sp.MatrixBase) else expr.blocks.tolist()
            return from_blocks(ring, [[self.read(block, bound) for block in row] for row in grid])
        args = [self.read(arg, bound) for arg in expr.args]
        match expr:
            case sp.MatAdd():
                return ring.built(added(*args), "sum", *args)
            case sp.MatMul():
                return ring.product(args)
            case sp.Transpose():
                return ring.transposed(args[0])
            case sp.MatPow() if expr.exp.is_number:
                return power(ring, args[0], expr.exp) if isinstance(args[0], Matrix) else args[0] ** expr.exp
            case sp.Identity():
                return identity(rows)
            case sp.ZeroMatrix():
                return zeros(rows, columns)
            case sp.OneMatrix():
                return ones(ring, rows, columns)
            case sp.DiagMatrix() if expr.args[0].cols == 1:
                return diagonal_matrix(ring, args[0])
            case Unit():
                return unit(ring, *args)
        raise Undecided(f"there is no rule for the matrix {expr}")

    def _variable(self, expr: Expr, bound: Bound) -> Value:
        base, *indices = expr.args if isinstance(expr, Member) else [expr]
        if base not in self._labels:
            self._labels[base] = sp.Dummy(base.name, real=True)
            self.originals[self._labels[base]] = base
        label, indices = self._labels[base], [self.read(index, bound) for index in indices]
        if base.shape == (1, 1):
            value = sp.IndexedBase(label, real=True)[tuple(indices)] if indices else label
        else:
            value = named(self.ring, label, *base.shape, *indices)
        if indices and self._meet(Member(base, *indices)):
            return self._variable(expr, bound)
        return value

    def _meet(self, member: Expr) -> bool:
        """Assume of a new member what is given of its sequence."""
        if member in self._met:
            return False
        self._met.add(member)
        for pattern, condition in self._general:
            if pattern.base == member.base and len(pattern.indices) == len(member.indices):
                self.assume(condition, dict(zip(pattern.indices, member.indices, strict=True)))
        return True


def _members(condition: Condition) -> list[Expr]:
    """The members of sequences in a condition whose indices are free symbols."""
    found = (part for part in subexpressions(condition) if isinstance(part, Member | sp.Indexed))
    return [member for member in found if set(member.indices) <= condition.free_symbols]
