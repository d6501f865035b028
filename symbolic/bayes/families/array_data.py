"""Observations of a vector or a matrix, and the totals of their statistics."""

from typing import Any

import sympy as sp

from symbolic.algebra.arrays import is_abstract, is_list, items_of
from symbolic.algebra.types import Expr, Point
from symbolic.algebra.values import point_for, with_values
from symbolic.bayes.data import columns
from symbolic.bayes.data.observations import Data
from symbolic.bayes.families.array_partition import ArrayPartition
from symbolic.bayes.families.general import condition_at, parts_like
from symbolic.errors import SymbolicError
from symbolic.integration.array_measures import is_square
from symbolic.printing.text import text


class ArrayData:
    """`values` are those of the family's symbols, with the sizes that the observations show."""

    def __init__(self, data: Any, partition: ArrayPartition, values: Point) -> None:
        if not columns.is_collection(data) or is_abstract(data):
            data = [data]
        rows, (x,) = columns.items(data.tolist() if isinstance(data, sp.MatrixBase) else data), partition.xs
        if rows and _depth(rows[:1]) == (x.is_Matrix and 1 + is_square(x)):
            # Bare numbers are one observation of a vector, and bare rows one of a matrix.
            rows = [rows]
        self.size, self._table = len(rows), None
        self.values = point_for([*values, x], {**values, **(parts_like([x], rows[0], "x") if rows else {})})
        self.values.pop(x, None)
        support = partition.observable
        sizes = with_values([size for T in partition.T for size in getattr(T, "shape", ())], self.values)
        if (
            rows
            and getattr(x, "cols", 1) == 1
            and all(n.is_Integer for n in sizes)
            and not any(map(is_abstract, rows))
        ):
            # Rows of numbers are added up column by column.
            entries = [sp.Dummy(f"{x}[{j}]", real=True) for j in range(len(rows[0]) if x.is_Matrix else 1)]
            self._table = Data(rows, entries)
            self._points = [self.values | {x: sp.ImmutableMatrix(entries) if x.is_Matrix else entries[0]}]
            self._table.require(condition_at(support, self._points[0]))
            return
        self._points = [
            self.values | parts_like([x], row, f"observation {n}") for n, row in enumerate(rows, 1)
        ]
        for n, point in enumerate(self._points, 1):
            if condition_at(support, point) is sp.false:
                raise SymbolicError(
                    f"observation {n}, {text(point[x])}, is outside the support: {text(support)}"
                )

    def total(self, statistic: Expr) -> Expr:
        terms = [with_values(statistic, point) for point in self._points]
        if self._table is not None:
            return (
                terms[0].applyfunc(self._table.total) if statistic.is_Matrix else self._table.total(terms[0])
            )
        zero = with_values(sp.ZeroMatrix(*statistic.shape), self.values) if statistic.is_Matrix else sp.S.Zero
        return sum(terms[1:], terms[0]) if terms else zero


def _depth(value: Any) -> int:
    """How deeply its first item nests; a matrix expression is deep enough."""
    if isinstance(value, sp.MatrixExpr | sp.MatrixBase):
        return 2
    return 1 + _depth(items[0]) if is_list(value) and (items := items_of(value)) else 0
