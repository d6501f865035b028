"""Users' containers as columns of Python values, and those values as exact numbers."""

import decimal
import math
from array import array
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from decimal import Decimal
from fractions import Fraction
from itertools import chain
from typing import Any

import sympy as sp
from flint import fmpq

from symbolic.algebra.inputs import exact
from symbolic.algebra.types import Expr, Symbol
from symbolic.deadline import checkpoint
from symbolic.errors import SymbolicError

# Sums and products of decimals are exact in this context, and far quicker than those of fractions.
EXACT = decimal.Context(prec=decimal.MAX_PREC, Emax=decimal.MAX_EMAX, Emin=decimal.MIN_EMIN)


# Longer columns of floats are kept packed, and worked through this many at a time.
BATCH = 65_536


class Decimals(Sequence[Decimal]):
    """Floats as the decimals that they print as. Kept as text, they take a fifth of the room."""

    def __init__(self, floats: Sequence[float]) -> None:
        self.floats = floats
        self.texts = [" ".join(map(repr, floats[k : k + BATCH])) for k in range(0, len(floats), BATCH)]

    def __len__(self) -> int:
        return len(self.floats)

    def __getitem__(self, row: Any) -> Any:
        return Decimal(repr(self.floats[row]))

    def __iter__(self) -> Iterator[Decimal]:
        return map(Decimal, chain.from_iterable(map(str.split, self.texts)))


def extremes(column: Sequence[Any]) -> tuple[Any, Any]:
    """The least value and the greatest."""
    if isinstance(column, Decimals):
        return Decimal(repr(min(column.floats))), Decimal(repr(max(column.floats)))
    return min(column), max(column)


def is_collection(value: Any) -> bool:
    return (
        isinstance(value, Iterable | sp.MatrixBase)
        and not isinstance(value, str | bytes)
        and getattr(value, "ndim", 1) > 0
    )


def items(values: Any) -> list[Any]:
    """The items of a list, a generator, an array or a Series."""
    if isinstance(values, Mapping | Set | sp.IndexedBase):
        raise SymbolicError(f"data must be a list, an array or a Series, not a {type(values).__name__}")
    if hasattr(values, "to_numpy"):
        values = values.to_numpy()
    if not hasattr(values, "dtype"):
        return list(values)
    if values.dtype.kind in "mM":
        raise SymbolicError("data must be numbers, not dates or durations; divide by a unit of time")
    if values.dtype.kind == "f" and values.dtype.itemsize < 8:
        # A float32 0.1 prints as 0.1, and would not once widened.
        values = values.astype(str).astype(float)
    return values.tolist()


def _column(values: Any) -> Any:
    """The items, packed if they are many floats."""
    plain = values.to_numpy() if hasattr(values, "to_numpy") else values
    if type(plain).__name__ == "ndarray" and plain.ndim == 1 and plain.dtype == float and len(plain) > BATCH:
        return array("d", plain.tobytes())
    return items(values)


def columns(data: Any, names: Sequence[str], noun: str = "observation") -> list[list[Any]]:
    """A column for each name. A DataFrame is read by name if it has the names, else by position."""
    width = len(names)
    if hasattr(data, "columns"):
        named = all(name in data.columns for name in names)
        found = [_column(data[name]) for name in names] if named else [_column(c) for _, c in data.items()]
    elif getattr(data, "ndim", None) == 2:
        found = [_column(column) for column in data.T]
    else:
        rows = (
            data.tolist()
            if isinstance(data, sp.MatrixBase)
            else _column(data)
            if is_collection(data)
            else [data]
        )
        if not rows:
            return [[] for _ in names]
        if not is_collection(rows[0]):
            # Several bare numbers are one observation of a vector.
            found = [rows] if width == 1 else [[value] for value in rows]
        else:
            rows = [r if type(r) in (tuple, list) else items(r) if is_collection(r) else [r] for r in rows]
            if set(map(len, rows)) != {width}:
                place = next(i for i, row in enumerate(rows) if len(row) != width)
                raise SymbolicError(
                    f"{noun} {place + 1} has {len(rows[place])} values, "
                    f"not the {width} of ({', '.join(names)})"
                )
            found = [[row[i] for row in rows] for i in range(width)]
    if len(found) != width:
        raise SymbolicError(
            f"each {noun} needs {width} values, for ({', '.join(names)}), and these have {len(found)}"
        )
    return list(map(_with_plain_gaps, found))


def _with_plain_gaps(column: list[Any]) -> list[Any]:
    """None for each missing value. Those of pandas and of masked arrays cannot even be compared."""
    gaps = {kind for kind in set(map(type, column)) if kind.__name__ in ("NAType", "MaskedConstant")}
    return [None if type(item) in gaps else item for item in column] if gaps else column


def numbers(column: Sequence[Any]) -> Sequence[Any] | None:
    """The column as ints or as decimals, if it holds only finite built-in numbers."""
    kinds = set(map(type, column))
    if kinds <= {int}:
        return column
    if kinds <= {int, float} and all(
        map(math.isfinite, column if kinds == {float} else (v for v in column if type(v) is float))
    ):
        is_packed = kinds == {float} and len(column) > BATCH
        return Decimals(column) if is_packed else list(map(Decimal, map(repr, column)))
    return None


def value_of(item: Any, role: str) -> Any:
    """One item as a fraction, or as a SymPy expression if it is not rational."""
    if item is None:
        raise SymbolicError(f"{role} is missing; drop it or give a value")
    expr = exact(item[()] if type(item).__name__ == "ndarray" else item, role)
    if expr.is_extended_real is False or expr.is_finite is False:
        raise SymbolicError(f"{role} is {expr}, which is not a real number")
    return Fraction(expr.p, expr.q) if expr.is_Rational else expr


def as_sympy(value: Any) -> Expr:
    return value if isinstance(value, sp.Basic) else sp.Rational(*value.as_integer_ratio())


def points(xs: Sequence[Symbol], table: list[list[Any]]) -> Iterator[dict[Symbol, Any]]:
    """The rows of columns of rational numbers, as a compiled expression takes them."""
    for row, values in enumerate(zip(*table, strict=True)):
        if row % 4096 == 0:
            checkpoint()
        yield {x: fmpq(*value.as_integer_ratio()) for x, value in zip(xs, values, strict=True)}
