"""Vectors of any length, entry by entry. For lists of entries, everything here is written out."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import sympy as sp
from sympy.logic.boolalg import Boolean
from sympy.matrices.expressions.matexpr import MatrixElement

from symbolic.algebra.building import ZERO, build, piecewise, relation, substitute, unevaluated
from symbolic.algebra.inputs import DEEPEST
from symbolic.algebra.types import Condition, Expr, Symbol


class Place(sp.Dummy):
    """An index that runs over the entries of a vector."""


class ForAll(Boolean):
    """`ForAll(condition, (j, lower, upper))` holds if the condition does at each whole j of the range."""

    def __new__(cls, condition: Condition, *limits: Any) -> Any:
        if condition is sp.true:
            return condition
        return super().__new__(cls, condition, *(sp.Tuple(*limit) for limit in limits))

    function = property(lambda self: self.args[0])
    limits = property(lambda self: self.args[1:])

    @property
    def free_symbols(self) -> set[Any]:
        ends = (end.free_symbols for _, *ends in self.limits for end in ends)
        return set().union(self.function.free_symbols - {index for index, *_ in self.limits}, *ends)


class Appended(sp.MatrixExpr):
    """`Appended(vector, last)` has one entry more than the vector."""

    shape = property(lambda self: (self.args[0].rows + 1, sp.S.One))

    def _entry(self, i: Expr, j: Expr, **_: Any) -> Expr:
        vector, last = self.args
        if (is_last := relation(sp.expand(i - vector.rows), ZERO)) is sp.true:
            return last
        return piecewise([(last, is_last), (vector[i, 0], sp.true)])


def appended(vector: Expr, last: Expr) -> Expr:
    """The vector with one entry more, by one formula if the last entry follows it too."""
    if isinstance(vector, sp.FunctionMatrix):
        j, formula = vector.lamda.variables[0], vector.lamda.expr
        ends = {entry: entry.parent[j, 0] for entry in last.atoms(MatrixElement) if entry.i == vector.rows}
        if ends and substitute(last, ends) == formula:
            return vector_of(lambda i: substitute(formula, {j: i}), vector.rows + 1)
    return Appended(vector, last)


def over(entry: Callable[[Symbol], Any], size: Expr) -> tuple[Any, tuple[Symbol, Expr, Expr]]:
    """A formula at a general index, and the range of that index. Equal formulas get the same index."""
    place = sp.Dummy(integer=True, nonnegative=True)
    formula = sp.S(entry(place))
    j = _index(_depth(formula))
    return substitute(formula, {place: j}), (j, sp.S.Zero, size - 1)


@lru_cache(maxsize=DEEPEST)
def _index(depth: int) -> Symbol:
    return Place("j", integer=True, nonnegative=True)


def _depth(expr: Expr) -> int:
    return max(map(_depth, expr.args), default=0) + (hasattr(expr, "limits") or isinstance(expr, sp.Lambda))


def vector_of(entry: Callable[[Symbol], Expr], size: Expr) -> Expr:
    formula, (j, _, _) = over(entry, size)
    if isinstance(formula, MatrixElement) and formula.indices == (j, 0) and formula.parent.shape == (size, 1):
        return formula.parent
    return sp.FunctionMatrix(size, 1, sp.Lambda((j, _index(-1)), formula))


def _joined(f: Callable[..., Any], vectors: tuple[Expr, ...], written: Any, general: Any) -> Any:
    """f at each entry, joined by `written` where the entries are listed, and else by `general`."""
    size = sp.S(vectors[0].rows)

    def entry(j: Expr) -> Any:
        return f(*(vector[j, 0] for vector in vectors))

    if size.is_Integer and any(isinstance(vector, sp.MatrixBase) for vector in vectors):
        return written(*map(entry, range(size)))
    if not any(isinstance(vector, Appended) for vector in vectors):
        return general(entry, size)
    heads = [vector.args[0] if isinstance(vector, Appended) else vector for vector in vectors]
    return written(general(lambda j: f(*(head[j, 0] for head in heads)), size - 1), entry(size - 1))


def entrywise(f: Callable[..., Expr], *vectors: Expr) -> Expr:
    """The vector of f at each entry of some vectors of one length."""

    def written(*entries: Expr) -> Expr:
        return appended(*entries) if entries[0].is_Matrix else sp.ImmutableMatrix(entries)

    return _joined(f, vectors, written, vector_of)


def sum_of(f: Callable[..., Expr], *vectors: Expr) -> Expr:
    return _joined(f, vectors, sp.Add, lambda *general: unevaluated(sp.Sum, *over(*general)))


def total_of(vector: Expr) -> Expr:
    return sum_of(lambda entry: entry, vector)


def product_of(f: Callable[..., Expr], *vectors: Expr) -> Expr:
    def general(entry: Any, size: Expr) -> Expr:
        return unevaluated(sp.Product, *over(entry, size))

    return _joined(f, vectors, lambda *factors: build(sp.Mul, *factors), general)


def for_all(f: Callable[..., Condition], *vectors: Expr) -> Condition:
    return _joined(f, vectors, sp.And, lambda *general: ForAll(*over(*general)))
