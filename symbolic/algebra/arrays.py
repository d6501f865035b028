"""Vectors and matrices as users give them: lists of entries, or SymPy's matrix expressions."""

from functools import reduce
from operator import add, mul
from typing import Any

import sympy as sp
from sympy.matrices.exceptions import NonInvertibleMatrixError, ShapeError

from symbolic.algebra.building import NONZERO, ZERO, build, positive, relation
from symbolic.algebra.entries import Appended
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
    if is_abstract(value) or isinstance(value, sp.ImmutableMatrix) and _is_plain(value):
        return value
    if not is_list(value):
        raise SymbolicError(f"{role} is a list, or a SymPy matrix, not {value!r}")
    rows = [list(row) if is_list(row) else [row] for row in items_of(value)]
    if not rows or not rows[0] or any(len(row) != len(rows[0]) for row in rows):
        raise SymbolicError(f"{role} needs rows of one length, and at least one entry")
    return sp.ImmutableMatrix([[exact(entry, role) for entry in row] for row in rows])


def _is_plain(matrix: Expr) -> bool:
    """Whether it has entries, and they need no reading."""
    return 0 not in matrix.shape and all(exact(entry) is entry for entry in set(matrix.values()))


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


def worked_out(expr: Expr, args: list[Expr]) -> Expr:
    """An operation on new arguments, carried out where its matrices are explicit."""
    matrices = [arg for arg in args if isinstance(arg, sp.MatrixExpr)]
    explicit = bool(matrices) and all(isinstance(matrix, sp.MatrixBase) for matrix in matrices)
    if explicit and expr.func is sp.AppliedPredicate:
        return sp.And(*_PROPERTIES[expr.args[0]](args[1]))
    try:
        if explicit and (operation := _OPERATIONS.get(type(expr))):
            return operation(*args)
        result = expr.func(*args) if matrices or isinstance(expr, sp.MatrixExpr) else build(expr.func, *args)
    except ShapeError as error:
        raise SymbolicError(f"the sizes do not fit: {error}") from None
    whole = isinstance(result, sp.MatrixExpr) and all(sp.S(size).is_Integer for size in result.shape)
    return (
        sp.ImmutableMatrix(result.doit().as_explicit())
        if whole and not result.has(sp.MatrixSymbol)
        else result
    )


_PROPERTIES: dict[Any, Any] = {
    sp.Q.positive_definite: positive_definite,
    sp.Q.symmetric: symmetric,
    sp.Q.invertible: lambda matrix: [relation(determinant(matrix), NONZERO)],
}
_OPERATIONS: dict[type, Any] = {
    sp.MatMul: lambda *factors: reduce(mul, factors),
    sp.MatAdd: lambda *terms: reduce(add, terms),
    sp.Inverse: lambda matrix, *_: inverse(matrix),
    sp.Transpose: lambda matrix: matrix.T,
    sp.Trace: lambda matrix: matrix.trace(),
    sp.Determinant: determinant,
    Appended: lambda vector, last: sp.ImmutableMatrix([*vector, last]),
}
