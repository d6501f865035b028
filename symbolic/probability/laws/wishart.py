"""The laws of positive definite matrices. A density is for Lebesgue measure on the upper triangle."""

from typing import Any

import sympy as sp

from symbolic.algebra.arrays import (
    as_given,
    determinant,
    inverse,
    positive_definite,
    trace,
)
from symbolic.algebra.building import less
from symbolic.algebra.matrix.multigamma import multigamma
from symbolic.algebra.types import Condition, Expr
from symbolic.algebra.values import with_values
from symbolic.probability.laws.array_law import ArrayLaw, Factors, Shape


class _OnDefinite(ArrayLaw):
    positional, keywords, lists = ("df",), ("scale",), {"scale": 2}
    needs = ["a symmetric, positive definite scale, and df above its size less 1"]
    normalized = True

    @property
    def size(self) -> Expr:
        return sp.S(self.array("scale").rows)

    @property
    def shapes(self) -> list[Shape]:
        return [(self.size, self.size)]

    def conditions(self) -> list[Condition]:
        return [less(self.size - 1, self.df), *positive_definite(self.array("scale"))]

    def within(self, x: Expr) -> list[Condition]:
        return positive_definite(x)

    def _constant(self, sign: int) -> list[tuple[Expr, Expr]]:
        return [
            (determinant(self.array("scale")), sign * self.df / 2),
            (sp.Integer(2), -self.df * self.size / 2),
            (multigamma(self.df / 2, self.size), sp.S.NegativeOne),
        ]

    def _by_entry(self, square: Expr, diagonal: Expr) -> Expr:
        """The matrix of square * S[i, j]**2 + diagonal * S[i, i] * S[j, j], for the scale S."""
        S, i, j = self.array("scale"), sp.Dummy("i", integer=True), sp.Dummy("j", integer=True)
        entry = square * S[i, j] ** 2 + diagonal * S[i, i] * S[j, j]
        return with_values(sp.FunctionMatrix(self.size, self.size, sp.Lambda((i, j), entry)), {})


class Wishart(_OnDefinite):
    """Wishart(df, scale=): the sum of df outer products of normal vectors with covariance `scale`."""

    def factors(self, x: Expr) -> Factors:
        powers = [(determinant(x), (self.df - self.size - 1) / 2), *self._constant(-1)]
        return powers, -trace(inverse(self.array("scale")) * x) / 2

    @property
    def mean(self) -> Any:
        return as_given(self.df * self.array("scale"))

    @property
    def variance(self) -> Any:
        """The variance of each entry."""
        return as_given(self._by_entry(self.df, self.df))


class InverseWishart(_OnDefinite):
    """InverseWishart(df, scale=): the law of the inverse of a Wishart(df, scale=scale**-1) matrix."""

    def factors(self, x: Expr) -> Factors:
        powers = [(determinant(x), -(self.df + self.size + 1) / 2), *self._constant(1)]
        return powers, -trace(self.array("scale") * inverse(x)) / 2

    @property
    def mean(self) -> Any:
        spare = self.df - self.size
        return as_given(self.scaled(self.array("scale"), 1 / (spare - 1), less(self.size + 1, self.df)))

    @property
    def variance(self) -> Any:
        """The variance of each entry."""
        spare = self.df - self.size
        factor = 1 / (spare * (spare - 1) ** 2 * (spare - 3))
        return as_given(
            self.scaled(self._by_entry(spare + 1, spare - 1), factor, less(self.size + 3, self.df))
        )
