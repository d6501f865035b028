"""Expressions in long lists of data, in floating point, with no Python object for each row."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache, reduce
from math import prod
from typing import Any

import numpy as np
import sympy as sp
from sympy.matrices.expressions.matexpr import MatrixElement

from symbolic.algebra.building import SIGNS_OF
from symbolic.algebra.types import Condition, Expr, Symbol
from symbolic.deadline import checkpoint
from symbolic.errors import SymbolicError, Undefined

DIGITS = 15
# How many numbers are held at once.
BLOCK = 1 << 18
_JOINS: dict[str, Any] = {"Sum": np.add, "MatrixSum": np.add, "Product": np.multiply, "Largest": np.maximum}
_JOINS |= {"ForAll": np.logical_and}
_FOLDS: dict[type, Any] = {sp.Add: np.add, sp.MatAdd: np.add, sp.Mul: np.multiply, sp.Max: np.maximum}
_FOLDS |= {sp.Min: np.minimum, sp.And: np.logical_and, sp.Or: np.logical_or}
_OF_MATRICES: dict[type, Any] = {
    sp.Transpose: lambda a: np.swapaxes(a, -1, -2),
    sp.Inverse: lambda a: np.linalg.inv(a),
    sp.Trace: lambda a: np.trace(a, axis1=-1, axis2=-2),
    sp.Determinant: np.linalg.det,
}
# Each index in scope has an axis, and its values along it.
Indices = Mapping[Symbol, Any]


class Unknown(Exception):  # noqa: N818 - an answer, not a failure
    """Something has no value in floating point: it is left to exact algebra."""


class Floats:
    """`values` are by name. A list starts at the indices in `firsts`, else at 1."""

    def __init__(self, values: Mapping[Any, Any], firsts: Mapping[str, Any]) -> None:
        self.values, self.firsts = values, firsts
        self._arrays: dict[Any, Any] = {}

    def _array(self, name: Any) -> Any:
        if name not in self._arrays:
            try:
                self._arrays[name] = np.asarray(self.values[name], dtype=float)
            except (KeyError, TypeError, ValueError):
                raise Unknown from None
        return self._arrays[name]

    def require_finite(self, name: str) -> None:
        try:
            gaps = np.argwhere(~np.isfinite(self._array(name)))
        except Unknown:
            return
        if len(gaps):
            raise SymbolicError(
                f"value {gaps[0][0] + 1} of {name} is missing or not finite; drop it or give a value"
            )

    def rounded(self, expr: Expr) -> Expr:
        """The value of a scalar or a matrix, to 15 digits."""
        with np.errstate(all="ignore"):
            value = self.value(expr, {})
        if not np.isfinite(value).all():
            raise Undefined(f"{expr} has no finite value at these data")
        if expr.is_Matrix and value.shape[0] == value.shape[1] and np.allclose(value, value.T, 1e-13, 0):
            value = (value + value.T) / 2
        numbers = [sp.Rational(str(int(x)) if x == int(x) else f"{x:.{DIGITS}g}") for x in np.ravel(value)]
        return sp.ImmutableMatrix(*value.shape, numbers) if expr.is_Matrix else numbers[0]

    def first_break(self, condition: Condition, limits: Sequence[Any]) -> dict[Symbol, int] | None:
        """The first indices at which a condition fails; None if it holds at all."""
        with np.errstate(all="ignore"):
            indices: dict[Symbol, Any] = {}
            for limit in limits:
                lower, upper = (self.whole(end, indices) for end in limit[1:])
                indices = self._widened(indices, limit[0], np.arange(lower, upper + 1))
            grid = np.broadcast_arrays(self.value(condition, indices), *indices.values())
        broken = np.argwhere(~np.atleast_1d(grid[0]))
        return (
            {i: int(k[tuple(broken[0])]) for i, k in zip(indices, grid[1:], strict=True)}
            if len(broken)
            else None
        )

    def whole(self, end: Expr, indices: Indices | None = None) -> int:
        value = self.value(sp.S(end), indices or {})
        if value.size != 1:
            raise Unknown
        return int(value.item())

    def _widened(self, indices: Indices, index: Symbol, values: Any) -> dict[Symbol, Any]:
        return {**{i: k[..., None] for i, k in indices.items()}, index: values}

    def value(self, expr: Expr, indices: Indices) -> Any:
        """An array with an axis for each index, and two more for a matrix."""
        if expr in indices:
            return indices[expr].astype(float)
        if expr.is_Number or isinstance(expr, sp.NumberSymbol | sp.logic.boolalg.BooleanAtom):
            return np.asarray(bool(expr) if expr.is_Boolean else float(expr))
        if isinstance(expr, sp.Symbol | sp.MatrixSymbol):
            value = self._array(expr if expr in self.values else expr.name)
            if value.ndim > 2 * expr.is_Matrix:
                raise Unknown
            return value.reshape(len(value), -1) if expr.is_Matrix and value.ndim else value
        if isinstance(expr, sp.Indexed) or type(expr).__name__ == "Member":
            return self._member(expr, indices)
        if type(expr).__name__ in _JOINS:
            return self._joined(expr, expr.limits, {i: k for i, k in indices.items() if expr.has(i)})
        if isinstance(expr, sp.FunctionMatrix) and expr.cols == 1:
            places = np.arange(self.whole(expr.rows))
            entries = self.value(expr.lamda.expr, self._widened(indices, expr.lamda.variables[0], places))
            return np.broadcast_arrays(entries, places)[0][..., None]
        if isinstance(expr, sp.MatrixBase):
            entries = np.broadcast_arrays(*(self.value(entry, indices) for entry in expr))
            return np.stack(entries, -1).reshape(*entries[0].shape, *expr.shape)
        if expr.is_Piecewise:
            cases = [(self.value(c, indices), self.value(v, indices)) for v, c in expr.args]
            return reduce(lambda rest, case: np.where(*case, rest), reversed(cases), np.nan)
        if isinstance(expr, sp.AppliedPredicate) and expr.function == sp.Q.positive_definite:
            a = self.value(expr.arguments[0], indices)
            return np.isclose(a, np.swapaxes(a, -1, -2)).all((-1, -2)) & (np.linalg.eigvalsh(a) > 0).all(-1)
        if isinstance(expr, sp.Contains):
            return (x := self.value(expr.args[0], indices)) == np.floor(x)
        return self._applied(expr, [self.value(arg, indices) for arg in expr.args])

    def _applied(self, expr: Expr, args: list[Any]) -> Any:
        kind = type(expr)
        if kind in _FOLDS:
            return reduce(_FOLDS[kind], args)
        if kind in SIGNS_OF:
            # Shares that were rounded add up to one only so closely.
            near = np.isclose(args[0], args[1], 1e-6, 0) & (kind is sp.Eq and expr.has(sp.Sum))
            return np.isin(np.sign(args[0] - args[1]) * ~near, list(SIGNS_OF[kind]))
        if kind in _OF_MATRICES:
            return _OF_MATRICES[kind](args[0])
        if kind is sp.MatMul:
            scalars = [
                a[..., None, None] for a, part in zip(args, expr.args, strict=True) if not part.is_Matrix
            ]
            return prod(scalars) * _chained(
                [a for a, part in zip(args, expr.args, strict=True) if part.is_Matrix]
            )
        if kind is sp.Identity and args[0] ** 2 <= BLOCK:
            return np.eye(int(args[0]))
        if kind is sp.ZeroMatrix or kind is sp.OneMatrix:
            return np.full((int(args[0]), int(args[1])), float(kind is sp.OneMatrix))
        if kind is MatrixElement and args[0].ndim == 2:
            return _at(args[0], args[1:])
        if expr.is_Pow and not expr.is_Matrix:
            return args[0] ** args[1]
        if not expr.is_Function:
            raise Unknown

        return np.asarray(_compiled(expr.func, len(args))(*args), dtype=float)

    def _member(self, expr: Expr, indices: Indices) -> Any:
        name, own = expr.args[0].name, expr.args[1:]
        array, firsts = self._array(name), self.firsts.get(name, [1] * len(own))
        if not len(own) <= array.ndim <= len(own) + 2 * expr.is_Matrix:
            raise Unknown
        places = [self.value(index - first, indices) for index, first in zip(own, firsts, strict=False)]
        return _at(array.reshape(*array.shape, *[1] * (len(own) + 2 - array.ndim) * expr.is_Matrix), places)

    def _joined(self, expr: Expr, limits: Sequence[Any], indices: Indices) -> Any:
        if not limits:
            return self.value(expr.function, indices)
        (index, *ends), join = limits[-1], _JOINS[type(expr).__name__]
        lower, upper = (self.whole(end, indices) for end in ends)
        step = max(BLOCK // prod(k.size for k in indices.values()), 1)

        def blocks() -> Iterator[Any]:
            for start in range(lower, upper + 1, step):
                checkpoint()
                values = np.arange(start, min(start + step, upper + 1))
                terms = self._joined(expr, limits[:-1], self._widened(indices, index, values))
                spread = values[:, None, None] if expr.is_Matrix else values
                yield join.reduce(np.broadcast_arrays(terms, spread)[0], axis=-spread.ndim)

        return reduce(join, blocks(), np.asarray(-np.inf if join.identity is None else join.identity))


def _at(array: Any, places: list[Any]) -> Any:
    """The items at some places; NaN at those that the array does not have."""
    inside = [
        (k >= 0) & (k < size) & (k == np.floor(k)) for k, size in zip(places, array.shape, strict=False)
    ]
    if not array.size:
        raise Unknown
    items = array[tuple(np.where(ok, k, 0).astype(int) for ok, k in zip(inside, places, strict=True))]
    present = reduce(np.logical_and, inside)
    return np.where(np.reshape(present, np.shape(present) + (1,) * (array.ndim - len(places))), items, np.nan)


def _chained(matrices: list[Any]) -> Any:
    if len(matrices) > 2 and all(a.ndim == 2 for a in matrices):
        return np.linalg.multi_dot(matrices)
    return reduce(np.matmul, matrices)


@lru_cache(maxsize=64)
def _compiled(function: Any, count: int) -> Any:
    xs = sp.symbols(f"x:{count}", cls=sp.Dummy)
    return sp.lambdify(xs, function(*xs), ["scipy", "numpy"])
