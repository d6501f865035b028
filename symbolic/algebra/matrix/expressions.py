"""The matrix expressions that SymPy lacks: members of a sequence, unit vectors and sums over a range."""

from typing import Any

import sympy as sp

from symbolic.algebra.ranged import OverARange
from symbolic.algebra.types import Condition, Expr


class _Array(sp.MatrixExpr):
    def _entry(self, i: Expr, j: Expr, **_: Any) -> Expr:
        return sp.matrices.expressions.matexpr.MatrixElement(self, i, j)


class Member(_Array):
    """`Member(x, i)` is x_i, in a sequence of arrays that has the name and the shape of the symbol x."""

    @property
    def base(self) -> Expr:
        return self.args[0]

    @property
    def indices(self) -> tuple[Expr, ...]:
        return self.args[1:]

    @property
    def shape(self) -> tuple[Expr, Expr]:
        return self.base.shape

    def _sympystr(self, printer: Any) -> str:
        return f"{printer._print(self.base)}[{', '.join(map(printer._print, self.indices))}]"

    def _latex(self, printer: Any) -> str:
        return f"{{{printer._print(self.base)}}}_{{{','.join(map(printer._print, self.indices))}}}"


class Unit(_Array):
    """`Unit(d, i)` has d entries, of which the i-th, counted from 1, is 1 and the others are 0."""

    @property
    def shape(self) -> tuple[Expr, Expr]:
        return self.args[0], sp.S.One

    def _entry(self, i: Expr, j: Expr, **_: Any) -> Expr:
        return sp.KroneckerDelta(i + 1, self.args[1])

    def _latex(self, printer: Any) -> str:
        return rf"\mathbf{{e}}_{{{printer._print(self.args[1])}}}"


class MatrixSum(OverARange, _Array):
    """`MatrixSum(f, (i, lower, upper))` is the sum of an array over a range of i."""

    @property
    def shape(self) -> tuple[Expr, Expr]:
        return self.function.shape

    @property
    def free_symbols(self) -> set[Any]:
        index, lower, upper = self.limits[0]
        inside = {symbol for symbol in self.function.free_symbols if not symbol.has(index)}
        return inside | lower.free_symbols | upper.free_symbols

    def _latex(self, printer: Any) -> str:
        index, lower, upper = map(printer._print, self.limits[0])
        return rf"\left(\sum_{{{index}={lower}}}^{{{upper}}} {printer._print(self.function)}\right)"


def definite(matrix: Expr) -> Condition:
    """The condition that a matrix is symmetric and positive definite."""
    if isinstance(matrix, sp.MatrixBase) and not matrix.free_symbols:
        return sp.S(bool(matrix.is_symmetric() and matrix.is_positive_definite))
    return sp.Q.positive_definite(matrix)
