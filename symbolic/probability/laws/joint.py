"""The joint law of the ends of an interval."""

from collections.abc import Sequence
from typing import Any

import sympy as sp

from symbolic.algebra.building import less
from symbolic.algebra.types import Condition, Expr
from symbolic.probability.laws.continuous import Guess
from symbolic.probability.laws.law import Bounds
from symbolic.probability.laws.named_law import NamedLaw
from symbolic.probability.laws.unnamed import marginal


class BilateralPareto(NamedLaw):
    """BilateralPareto(lower, upper, shape) for the ends (a, b) of an interval that holds [lower, upper]."""

    positional, positive, needs = ("lower", "upper", "shape"), ("shape",), ["lower < upper"]
    dimension, closed = 2, True

    def conditions(self) -> list[Condition]:
        return [less(self.lower, self.upper)]

    def ranges(self, xs: Sequence[Expr]) -> list[Bounds]:
        return [(-sp.oo, self.lower), (self.upper, sp.oo)]

    def kernel(self, a: Expr, b: Expr) -> Expr:
        return (b - a) ** (-self.shape - 2)

    def marginals(self) -> list[Any]:
        return [marginal(self, place) for place in range(2)]

    @classmethod
    def guess(cls, seen: Any) -> Guess:
        if len(seen.xs) != 2:
            return None
        a, b = seen.xs
        return {
            "lower": seen.along(a).upper,
            "upper": seen.along(b).lower,
            "shape": -seen.along(a).power(b - a) - 2,
        }
