"""Putting values into expressions: numbers, and lists in place of data, vectors and matrices."""

from collections.abc import Mapping
from functools import reduce
from operator import add
from typing import Any

import sympy as sp
from sympy.matrices.expressions.matexpr import MatrixElement

from symbolic.algebra.arrays import (
    as_matrix,
    is_abstract,
    is_list,
    items_of,
    worked_out,
)
from symbolic.algebra.building import (
    ZERO,
    build,
    piecewise,
    relation,
    substitute,
    symbols_of,
    unevaluated,
)
from symbolic.algebra.declarations import require_allowed
from symbolic.algebra.entries import Place
from symbolic.algebra.inputs import exact
from symbolic.algebra.types import Expr, Point, Symbol
from symbolic.deadline import checkpoint
from symbolic.errors import SymbolicError

_ARRAYS = (sp.MatrixExpr, Place)
_JOINS = {"Sum": sp.Add, "MatrixSum": sp.MatAdd, "Product": sp.Mul, "Largest": sp.Max, "ForAll": sp.And}


def with_values(thing: Any, values: Mapping[Any, Any], firsts: Mapping[str, Any] | None = None) -> Any:
    """An expression, or a tuple or dict of them, with values for symbols or their names, and worked out.

    A vector takes a list, and a matrix a list of rows; a size that is left out is read from them. An indexed
    name takes a list. It starts at the indices in `firsts`, else at those in its base's shape, which holds a
    `Tuple(first, last)` for each, else at 1.

    >>> x = sp.MatrixSymbol("x", sp.Symbol("d"), 1)
    >>> with_values(sp.Trace(x.T * x) / x.rows, {"x": [1, 2]})
    5/2
    """
    parts = list(_expressions(thing))
    point, data = _read(dict(values), sp.Tuple(*parts))
    putting = _Putting(data, firsts or {})
    return _mapped(lambda expr: putting.put(expr, point), thing)


def point_for(thing: Any, values: Mapping[Any, Any]) -> dict[Symbol, Expr]:
    """The value that `with_values` gives to each scalar and matrix of some expressions, sizes included."""
    return _read(dict(values), sp.Tuple(*_expressions(thing)))[0]


def _expressions(thing: Any) -> Any:
    if isinstance(thing, dict | tuple | list):
        for item in thing.values() if isinstance(thing, dict) else thing:
            yield from _expressions(item)
    else:
        yield thing


def _mapped(function: Any, thing: Any) -> Any:
    if isinstance(thing, dict):
        return {name: _mapped(function, item) for name, item in thing.items()}
    if isinstance(thing, tuple | list):
        return type(thing)(_mapped(function, item) for item in thing)
    return function(sp.S(thing))


def _read(values: dict[Any, Any], scope: Expr) -> tuple[dict[Any, Expr], dict[str, Any]]:
    """The values of scalars and matrices by symbol, and those of indexed names by name."""
    bases = {base.name: base for base in scope.atoms(sp.IndexedBase)}
    labels = {base.label for base in bases.values()}
    members = {m.args[0].name: m for m in scope.atoms(sp.MatrixExpr) if _is_member(m)}
    matrices = scope.atoms(sp.MatrixSymbol)
    symbols = {s for s in scope.atoms(sp.Symbol) if not isinstance(s, sp.Dummy)} | matrices
    point: dict[Any, Expr] = {}
    data: dict[str, Any] = {}
    for key, value in values.items():
        name: Any = (
            key
            if isinstance(key, str)
            else None
            if isinstance(key, sp.Indexed)
            else getattr(key, "name", None)
        )
        if (name in bases or name in members) and is_list(value):
            data[name] = _nested(value, f"a value of {name}")
            continue
        role = f"the value of {key}"
        for symbol in [s for s in symbols if s.name == name] if isinstance(key, str) else [key]:
            if symbol in matrices:
                point[symbol] = as_matrix(value, role)
            elif symbol in labels and isinstance(key, str):
                raise SymbolicError(f"{name} has an index, so its value is a list, not {value!r}")
            elif scope.has(symbol):
                point[symbol] = exact(value, role)
                require_allowed(symbol, point[symbol])
    lengths = [
        (size, length, f"{symbol} is {' by '.join(map(str, point[symbol].shape))}")
        for symbol in sorted(matrices & point.keys(), key=str)
        for size, length in zip(symbol.shape, point[symbol].shape, strict=True)
    ]
    for name, rows in data.items():
        if name in members:
            for _ in members[name].args[1:]:
                rows = rows[0] if rows and isinstance(rows, tuple) else None
            first = [as_matrix(rows, f"a member of {name}").shape] if rows else []
            lengths += [
                (a, b, f"a member of {name} has the shape {s}")
                for s in first
                for a, b in zip(members[name].shape, s, strict=True)
            ]
            continue
        for ends in bases[name].shape or ():
            if isinstance(ends, sp.Tuple) and isinstance(rows, tuple):
                lengths.append(
                    (ends[1] - ends[0] + 1, sp.Integer(len(rows)), f"{name} has {len(rows)} items")
                )
                rows = rows[0] if rows else None
    _fit(lengths, point)
    return point, data


def _fit(lengths: list[tuple[Expr, Expr, str]], point: dict[Any, Expr]) -> None:
    """Read the sizes that were left out from the lists, and refuse a list of the wrong size."""
    for size, length, found in lengths:
        gap = substitute(sp.S(size), point) - length
        # A size that was given as another symbol is open too, to a list.
        unknown = [
            s for s in gap.free_symbols if sp.S(length).is_number or sp.S(size).has(s) and s not in point
        ]
        if len(unknown) == 1 and not (gap - unknown[0]).has(unknown[0]):
            solved = {unknown[0]: unknown[0] - gap}
            point.update(solved | {s: substitute(v, solved) for s, v in point.items() if not v.is_Matrix})
        elif gap.is_number and gap != 0:
            meaning = f"{size}" if sp.S(size).is_number else f"{size} = {gap + length}"
            raise SymbolicError(f"{found}, where the size must be {meaning}")


def _nested(value: Any, role: str) -> Any:
    return tuple(_nested(item, role) for item in items_of(value)) if is_list(value) else exact(value, role)


class _Putting:
    def __init__(self, data: dict[str, Any], firsts: Mapping[str, Any]) -> None:
        self.data, self.firsts = data, firsts
        self._done: dict[Any, Expr] = {}

    def put(self, expr: Expr, point: Point) -> Expr:
        if expr in point:
            return point[expr]
        if not expr.args or not _holds(expr, (*_ARRAYS, sp.Indexed) if self.data else _ARRAYS):
            return substitute(expr, point)
        # What does not mention the index of a sum is worked out once, not for each term.
        key = expr, frozenset((symbol, point.get(symbol)) for symbol in symbols_of(expr))
        if key not in self._done:
            checkpoint()
            self._done[key] = self._put(expr, point)
        return self._done[key]

    def _put(self, expr: Expr, point: Point) -> Expr:
        if isinstance(expr, sp.Piecewise):
            return self._branch(expr, point)
        if isinstance(expr, sp.Indexed):
            return self._datum(expr, point)
        if _is_member(expr) and (name := expr.args[0].name) in self.data:
            return self._member(name, [self.put(index, point) for index in expr.args[1:]])
        if isinstance(expr, sp.MatMul) and any(self.put(f, point) == 0 for f in expr.args if f.is_Piecewise):
            # An indicator may guard a member that does not exist.
            return self.put(sp.ZeroMatrix(*expr.shape), point)
        if isinstance(expr, sp.FunctionMatrix):
            return self._table(expr, point)
        if hasattr(expr, "limits"):
            return self._binder(expr, point)
        if isinstance(expr, sp.MatrixBase):
            return expr.applyfunc(lambda entry: self.put(entry, point))
        args = [self.put(arg, point) for arg in expr.args]
        return _element(*args) if isinstance(expr, MatrixElement) else worked_out(expr, args)

    def _branch(self, expr: Expr, point: Point) -> Expr:
        branches = []
        for value, condition in expr.args:
            if (condition := self.put(condition, point)) is not sp.false:
                branches.append((self.put(value, point), condition))
            if condition is sp.true:
                break
        return piecewise(branches)

    def _datum(self, expr: Expr, point: Point) -> Expr:
        base, indices = expr.base, [self.put(index, point) for index in expr.indices]
        shape = base.shape and substitute(base.shape, point)
        if base.name not in self.data:
            held = (base if shape == base.shape else sp.IndexedBase(base.label, shape))[tuple(indices)]
            return point.get(held, held)
        firsts = [ends[0] if isinstance(ends, sp.Tuple) else sp.S.One for ends in shape or indices]
        places = zip(indices, self.firsts.get(base.name, firsts), strict=True)
        return _looked_up(self.data[base.name], list(places), base.name)

    def _member(self, name: str, indices: list[Expr]) -> Expr:
        places = list(zip(indices, self.firsts.get(name, [1] * len(indices)), strict=True))
        item = self.data[name]
        for _ in indices:
            item = item[0]
        rows, columns = as_matrix(item, f"a member of {name}").shape

        def entry(i: int, j: int) -> Expr:
            inner = [(sp.S(i), 0), (sp.S(j), 0)][: 1 + isinstance(item[0], tuple)]
            return _looked_up(self.data[name], places + inner, name)

        return sp.ImmutableMatrix(rows, columns, entry)

    def _table(self, expr: Expr, point: Point) -> Expr:
        rows, columns = (self.put(size, point) for size in expr.shape)
        (i, j), entry = expr.lamda.variables, expr.lamda.expr
        if rows.is_Integer and columns.is_Integer:
            return sp.ImmutableMatrix(
                rows, columns, lambda a, b: self.put(entry, {**point, i: sp.S(a), j: sp.S(b)})
            )
        fresh = {index: _uncaptured(index, point) for index in (i, j)}
        entry = self.put(entry, {**point, **fresh})
        return sp.FunctionMatrix(rows, columns, sp.Lambda(tuple(fresh.values()), entry))

    def _binder(self, expr: Expr, point: Point) -> Expr:
        *inner, (index, *ends) = expr.limits
        body = _bound(expr, expr.function, *inner) if inner else expr.function
        ends = [self.put(end, point) for end in ends]
        join = _JOINS.get(type(expr).__name__)
        if join and all(end.is_Integer for end in ends) and self._is_listed(body):
            terms = [self.put(body, {**point, index: sp.Integer(k)}) for k in range(ends[0], ends[1] + 1)]
            if isinstance(body, sp.MatrixExpr):
                return reduce(add, terms) if terms else self.put(sp.ZeroMatrix(*body.shape), point)
            return build(join, *terms)
        new = _uncaptured(index, point)
        return _bound(expr, self.put(body, {**point, index: new}), (new, *ends))

    def _is_listed(self, body: Expr) -> bool:
        """Whether it reads a list by its index, so that a sum of it must be written out."""
        return _holds(body, _ARRAYS) or any(base.name in self.data for base in body.atoms(sp.IndexedBase))


def _is_member(expr: Expr) -> bool:
    return type(expr).__name__ == "Member"


def _uncaptured(index: Symbol, point: Point) -> Symbol:
    is_taken = any(index in value.free_symbols for old, value in point.items() if old != index)
    kind = Place if isinstance(index, Place) else sp.Dummy
    return kind(index.name, **index.assumptions0) if is_taken else index


def _bound(like: Expr, body: Expr, *limits: Any) -> Expr:
    if isinstance(like, sp.Sum | sp.Product | sp.Integral):
        return unevaluated(like.func, body, *limits)
    return like.func(body, *(sp.Tuple(*limit) for limit in limits))


@sp.cacheit
def _holds(expr: Expr, kinds: Any) -> bool:
    return isinstance(expr, kinds) or any(_holds(arg, kinds) for arg in expr.args)


def _looked_up(rows: Any, places: list[tuple[Expr, Expr]], name: str) -> Expr:
    """The item at some indices, each with the first of its range; cases, for an index that is a symbol."""
    if not places or not isinstance(rows, tuple):
        if places or isinstance(rows, tuple):
            raise SymbolicError(f"the lists given for {name} are not nested as deeply as it has indices")
        return rows
    (index, first), *others = places
    if not (place := index - first).is_number:
        cases = (
            (_looked_up(row, others, name), relation(index, ZERO, first + k)) for k, row in enumerate(rows)
        )
        return piecewise(list(cases))
    if not (place.is_Integer and 0 <= place < len(rows)):
        raise SymbolicError(f"{name} has the indices {first} to {first + len(rows) - 1}, and not {index}")
    return _looked_up(rows[place], others, name)


def _element(matrix: Expr, *indices: Expr) -> Expr:
    if is_abstract(matrix) or all(
        i.is_Integer and 0 <= i < n for i, n in zip(indices, matrix.shape, strict=True)
    ):
        return matrix[indices]
    return _looked_up(tuple(map(tuple, matrix.tolist())), [(i, sp.S.Zero) for i in indices], "a matrix")
