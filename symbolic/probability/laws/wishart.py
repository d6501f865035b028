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
from symbolic.algebra.building import build, less
from symbolic.algebra.entries import total_of, vector_of
from symbolic.algebra.matrix.multigamma import multigamma
from symbolic.algebra.types import Condition, Expr, Symbol
from symbolic.algebra.values import with_values
from symbolic.integration.array_measures import PositiveDefinite
from symbolic.integration.measures import Part
from symbolic.probability.laws.array_law import ArrayLaw, Factors, Shape, log_of


class _OnDefinite(ArrayLaw):
    positional, keywords, lists = ("df",), ("scale",), {"scale": 2}
    needs = ["a symmetric, positive definite scale, and df above its size less 1"]
    normalized = True
    # The variable has Wishart's law or, with -1, its inverse has.
    sign = 1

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

    def parts(self, x: Symbol) -> tuple[Part, ...]:
        return PositiveDefinite(self.formula(x)).parts(x)

    @property
    def _rate(self) -> Expr:
        """What multiplies the variable, or its inverse, in the exponent."""
        return inverse(self.array("scale")) if self.sign > 0 else self.array("scale")

    @property
    def _power(self) -> Expr:
        return (self.sign * self.df - self.size - 1) / 2

    @property
    def _constant(self) -> list[tuple[Expr, Expr]]:
        return [
            (determinant(self.array("scale")), -self.sign * self.df / 2),
            (sp.Integer(2), -self.df * self.size / 2),
            (multigamma(self.df / 2, self.size).doit(deep=False), sp.S.NegativeOne),
        ]

    def factors(self, x: Expr) -> Factors:
        exponent = -trace(self._rate * (x if self.sign > 0 else inverse(x))) / 2
        return [(determinant(x), self._power), *self._constant], exponent

    def mean_log_density(self, other: Any) -> Expr:
        digammas = total_of(vector_of(lambda j: sp.polygamma(0, (self.df - j) / 2), self.size))
        log_det = self.sign * (digammas + self.size * sp.log(2)) + build(
            sp.log, determinant(self.array("scale"))
        )
        spread = self.size if other is self else trace(other._rate * inverse(self._rate))
        return with_values(other._power * log_det - self.df * spread / 2 + log_of(other._constant), {})

    def _by_entry(self, square: Expr, diagonal: Expr) -> Expr:
        """The matrix of square * S[i, j]**2 + diagonal * S[i, i] * S[j, j], for the scale S."""
        S, i, j = self.array("scale"), sp.Dummy("i", integer=True), sp.Dummy("j", integer=True)
        entry = square * S[i, j] ** 2 + diagonal * S[i, i] * S[j, j]
        return with_values(sp.FunctionMatrix(self.size, self.size, sp.Lambda((i, j), entry)), {})


class Wishart(_OnDefinite):
    """Wishart(df, scale=): the sum of df outer products of normal vectors with covariance `scale`."""

    @property
    def mode(self) -> Any:
        return as_given(self.peak(self.array("scale"), 2 * self._power, less(self.size + 1, self.df)))

    @property
    def mean(self) -> Any:
        return as_given(self.df * self.array("scale"))

    @property
    def variance(self) -> Any:
        """The variance of each entry."""
        return as_given(self._by_entry(self.df, self.df))


class InverseWishart(_OnDefinite):
    """InverseWishart(df, scale=): the law of the inverse of a Wishart(df, scale=scale**-1) matrix."""

    sign = -1

    @property
    def mode(self) -> Any:
        return as_given(self.array("scale") / (-2 * self._power))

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
