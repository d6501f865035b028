"""Operations on a model's vectors and matrices, and the mistakes where shapes do not fit."""

from functools import reduce
from typing import Any

import sympy as sp

from symbolic.algebra.types import Expr
from symbolic.errors import SymbolicError
from symbolic.terms.nodes import Apply
from symbolic.terms.text import text

OF_SQUARE = {"det": sp.Determinant, "trace": sp.Trace}


def _size(value: Any) -> str:
    return "a number" if not is_array(value) else f"{value.rows} by {value.cols}"


def is_array(value: Any) -> bool:
    return isinstance(value, sp.MatrixExpr)


def as_scalar(value: Expr) -> Expr:
    if is_array(value):
        raise SymbolicError(
            f"a number must stand here, and this is {_size(value)}; take an entry, or write x'*y"
        )
    return value


def of_arrays(term: Apply, values: list[Any]) -> Expr:
    values = [sp.ImmutableMatrix(value) if isinstance(value, list) else value for value in values]
    first, head = values[0], term.head
    if head == "*":
        return reduce(_product, values)
    if head == "+":
        if other := [v for v in values if not (is_array(v) and is_array(first) and v.shape == first.shape)][
            -1:
        ]:
            pair = (first, other[0]) if other[0] is not first else values[:2]
            raise SymbolicError(f"the shapes do not fit: {_size(pair[0])} is added to {_size(pair[1])}")
        return reduce(lambda a, b: a + b, values)
    if not is_array(first):
        if head == "transpose":
            raise SymbolicError(f"{text(term.args[0])} is a number; declare it, as in x in R^d")
        raise SymbolicError(f"{'an exponent is a number' if head == '^' else f'{head} takes a matrix'}")
    if head == "transpose":
        return first.T
    if head == "diag" and first.cols == 1:
        return sp.diag(*first).as_immutable() if isinstance(first, sp.MatrixBase) else sp.DiagMatrix(first)
    if head == "diag" or first.rows != first.cols:
        kind = "a vector" if head == "diag" else "a square matrix"
        raise SymbolicError(
            f"the shapes do not fit: this takes {kind}, and {text(term.args[0])} is {_size(first)}"
        )
    if head == "^" and not (as_scalar(values[1]).is_Integer and abs(values[1]) <= 10):
        raise SymbolicError("the power of a matrix is a whole number from -10 to 10")
    return first ** values[1] if head == "^" else OF_SQUARE[head](first)


def _product(left: Expr, right: Expr) -> Expr:
    if not all(isinstance(factor, sp.Expr) for factor in (left, right)):
        raise SymbolicError("a law cannot be multiplied by a matrix")
    if is_array(left) and is_array(right) and left.cols != right.rows:
        mend = "; transpose the first with '" * (left.rows == right.rows)
        raise SymbolicError(f"the shapes do not fit: {_size(left)} is multiplied by {_size(right)}{mend}")
    value = left * right
    if is_array(value) and value.shape == (1, 1):
        return value[0, 0] if isinstance(value, sp.MatrixBase) else sp.Trace(value)
    return value
