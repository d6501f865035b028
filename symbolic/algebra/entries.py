"""Vectors of any length, entry by entry. With lists of entries, everything here is written out."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import sympy as sp
from sympy.logic.boolalg import Boolean

from symbolic.algebra.building import build, unevaluated
from symbolic.algebra.inputs import DEEPEST
from symbolic.algebra.types import Condition, Expr, Symbol


class ForAll(Boolean):
    """`ForAll(condition, (k, lower, upper))` holds if the condition does at each whole k of the range."""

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


def _columns(vectors: tuple[Expr, ...]) -> Any:
    """The entries side by side, if there is a whole number of them."""
    size = sp.S(vectors[0].rows)
    return [[vector[k, 0] for vector in vectors] for k in range(size)] if size.is_Integer else None


def _general(f: Callable[..., Any], vectors: tuple[Expr, ...]) -> tuple[Any, tuple[Symbol, Expr, Expr]]:
    """f at a general entry, and the range of its index."""
    place = sp.Dummy(integer=True, nonnegative=True)
    entry = f(*(vector[place, 0] for vector in vectors))
    k = _index(_depth(entry))
    return entry.xreplace({place: k}), (k, sp.S.Zero, vectors[0].rows - 1)


@lru_cache(maxsize=DEEPEST)
def _index(depth: int) -> Symbol:
    """One index for each depth of nesting, so that equal sums are the same expression."""
    return sp.Dummy("k", integer=True, nonnegative=True)


def _depth(expr: Expr) -> int:
    return max(map(_depth, expr.args), default=0) + (hasattr(expr, "limits") or isinstance(expr, sp.Lambda))


def entrywise(f: Callable[..., Expr], *vectors: Expr) -> Expr:
    """The vector of f at each entry of some vectors of one length."""
    if (columns := _columns(vectors)) is not None:
        return sp.ImmutableMatrix([f(*entries) for entries in columns])
    entry, (k, _, _) = _general(f, vectors)
    return sp.FunctionMatrix(vectors[0].rows, 1, sp.Lambda((k, _index(-1)), entry))


def sum_of(vector: Expr) -> Expr:
    if (columns := _columns((vector,))) is not None:
        return sp.Add(*(entry for (entry,) in columns))
    return unevaluated(sp.Sum, *_general(lambda entry: entry, (vector,)))


def product_of(f: Callable[..., Expr], *vectors: Expr) -> Expr:
    if (columns := _columns(vectors)) is not None:
        return build(sp.Mul, *(f(*entries) for entries in columns))
    return unevaluated(sp.Product, *_general(f, vectors))


def for_all(f: Callable[..., Condition], *vectors: Expr) -> Condition:
    if (columns := _columns(vectors)) is not None:
        return sp.And(*(f(*entries) for entries in columns))
    return ForAll(*_general(f, vectors))
