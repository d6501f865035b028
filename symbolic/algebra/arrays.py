"""Vectors and matrices as users give them: lists of entries, or SymPy's matrix expressions."""

from typing import Any

import sympy as sp
from sympy.matrices.exceptions import NonInvertibleMatrixError

from symbolic.algebra.building import ZERO, positive, relation
from symbolic.algebra.inputs import exact
from symbolic.algebra.types import Condition, Expr
from symbolic.errors import SymbolicError, Undefined


def is_abstract(value: Any) -> bool:
    """Whether it is a matrix expression, rather than a list of entries."""
    return isinstance(value, sp.MatrixExpr) and not isinstance(value, sp.MatrixBase)


def positive_definite(matrix: Expr) -> list[Condition]:
    """For a matrix of entries this is Sylvester's criterion."""
    if is_abstract(matrix):
        return [sp.Q.positive_definite(matrix)]
    return symmetric(matrix) + [positive(determinant(matrix[:k, :k])) for k in range(1, matrix.rows + 1)]


def symmetric(matrix: Expr) -> list[Condition]:
    pairs = ((matrix[i, j], matrix[j, i]) for i in range(matrix.rows) for j in range(i))
    return [relation(sp.cancel(a - b), ZERO) for a, b in pairs if a != b]


def trace(matrix: Expr) -> Expr:
    return sp.Trace(matrix) if is_abstract(matrix) else matrix.trace()


def as_given(matrix: Expr, is_vector: bool = False) -> Any:
    """A matrix of entries as a list, or a list of rows; a matrix expression as it is."""
    return matrix if is_abstract(matrix) else list(matrix) if is_vector else matrix.tolist()


def is_list(value: Any) -> bool:
    return isinstance(value, list | tuple | range | sp.Tuple | sp.MatrixBase) or getattr(value, "ndim", 0) > 0


def as_matrix(value: Any, role: str) -> Expr:
    """A matrix expression as it is, a list as a column, and a list of rows as a matrix."""
    if is_abstract(value):
        return value
    if not is_list(value):
        raise SymbolicError(f"{role} is a list, or a SymPy matrix, not {value!r}")
    rows = [list(row) if is_list(row) else [row] for row in items_of(value)]
    if not rows or not rows[0] or any(len(row) != len(rows[0]) for row in rows):
        raise SymbolicError(f"{role} needs rows of one length, and at least one entry")
    return sp.ImmutableMatrix([[exact(entry, role) for entry in row] for row in rows])


def determinant(matrix: Expr) -> Expr:
    if not isinstance(matrix, sp.MatrixBase):
        return sp.Determinant(matrix)
    field = matrix.to_DM().to_field()
    return field.domain.to_sympy(field.det())


def inverse(matrix: Expr) -> Expr:
    if not isinstance(matrix, sp.MatrixBase):
        return matrix.inverse()
    try:
        return matrix.inv()
    except NonInvertibleMatrixError:
        raise Undefined(f"the matrix {matrix.tolist()} has no inverse") from None


def items_of(value: Any) -> list[Any]:
    return value.tolist() if hasattr(value, "tolist") else list(value)
