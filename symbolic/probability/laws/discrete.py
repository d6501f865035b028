"""Named laws on the integers from zero. They are recognised from the ratio of one probability to the last."""

from typing import Any

import sympy as sp

from symbolic.algebra.building import (
    NONNEGATIVE,
    between,
    build,
    positive,
    relation,
)
from symbolic.algebra.types import Condition, Expr, Symbol
from symbolic.integration.measures import Dirac, Part
from symbolic.probability.laws.continuous import HALF_LINE, UNIT, Beta, Guess
from symbolic.probability.laws.named_law import NamedLaw


def chance(p: Expr) -> list[Condition]:
    return between(p, sp.S.Zero, sp.S.One, closed=True)


def count(n: Expr) -> list[Condition]:
    return [sp.Contains(n, sp.S.Integers), relation(n, NONNEGATIVE)]


class Discrete(NamedLaw):
    discrete = normalized = True
    bounds: Any = HALF_LINE


class Bernoulli(Discrete):
    """Bernoulli(p): 1 with probability p, else 0."""

    positional, bounds, needs = ("p",), UNIT, ["0 <= p <= 1"]

    def conditions(self) -> list[Condition]:
        return chance(self.p)

    def kernel(self, x: Expr) -> Expr:
        return self.p**x * (1 - self.p) ** (1 - x)

    def parts(self, x: Symbol) -> tuple[Part, ...]:
        return Dirac(0, 1 - self.p), Dirac(1, self.p)

    @classmethod
    def guess(cls, seen: Any) -> Guess:
        return {"p": seen.masses[1]} if seen.masses else None


class Binomial(Discrete):
    """Binomial(n, p): the successes in n trials."""

    positional, needs = ("n", "p"), ["a whole n >= 0 and 0 <= p <= 1"]
    bounds = property(lambda self: (sp.S.Zero, self.n))

    def conditions(self) -> list[Condition]:
        return count(self.n) + chance(self.p)

    def kernel(self, x: Expr) -> Expr:
        return sp.binomial(self.n, x) * self.p**x * (1 - self.p) ** (self.n - x)

    @classmethod
    def guess(cls, seen: Any) -> Guess:
        odds = seen.polynomial(seen.ratio * (seen.x + 1) / (seen.upper - seen.x), 0)
        return {"n": seen.upper, "p": odds[0] / (1 + odds[0])} if odds else None


class BetaBinomial(Discrete):
    """BetaBinomial(n, a, b): a Binomial law whose p comes from Beta(a, b)."""

    positional, positive, needs = ("n", "a", "b"), ("a", "b"), ["a whole n >= 0"]
    bounds = property(lambda self: (sp.S.Zero, self.n))

    def conditions(self) -> list[Condition]:
        return count(self.n)

    def kernel(self, x: Expr) -> Expr:
        return (
            sp.binomial(self.n, x)
            * sp.beta(self.a + x, self.b + self.n - x)
            / Beta(self.a, self.b).normalizer
        )

    @classmethod
    def guess(cls, seen: Any) -> Guess:
        # This is (n + b - 1 - x)/(n + a + b - 1).
        line = seen.polynomial(1 / (1 + seen.ratio * (seen.x + 1) / (seen.upper - seen.x)), 1)
        return (
            {"n": seen.upper, "a": (line[0] - 1) / line[1], "b": 1 - seen.upper - line[0] / line[1]}
            if line
            else None
        )


class Poisson(Discrete):
    """Poisson(rate)."""

    positional, needs = ("rate",), ["rate >= 0"]

    def conditions(self) -> list[Condition]:
        return [relation(self.rate, NONNEGATIVE)]

    def kernel(self, x: Expr) -> Expr:
        return self.rate**x * sp.exp(-self.rate) / sp.factorial(x)

    @classmethod
    def guess(cls, seen: Any) -> Guess:
        rate = seen.polynomial(seen.ratio * (seen.x + 1), 0)
        return {"rate": rate[0]} if rate else None


class Geometric(Discrete):
    """Geometric(p): the failures before the first success, so 0, 1, 2, ..."""

    positional, needs = ("p",), ["0 < p <= 1"]

    def conditions(self) -> list[Condition]:
        return [positive(self.p), chance(self.p)[1]]

    def kernel(self, x: Expr) -> Expr:
        return self.p * (1 - self.p) ** x

    @classmethod
    def guess(cls, seen: Any) -> Guess:
        failure = seen.polynomial(seen.ratio, 0)
        return {"p": 1 - failure[0]} if failure else None


class NegativeBinomial(Discrete):
    """NegativeBinomial(r, p): the failures before success number r, which need not be whole."""

    positional, positive, needs = ("r", "p"), ("r",), ["0 < p <= 1"]

    def conditions(self) -> list[Condition]:
        return [positive(self.p), chance(self.p)[1]]

    def kernel(self, x: Expr) -> Expr:
        ways = sp.binomial(x + self.r - 1, x)
        return build(sp.Mul, ways, build(sp.Pow, self.p, self.r), (1 - self.p) ** x)

    @classmethod
    def guess(cls, seen: Any) -> Guess:
        line = seen.polynomial(seen.ratio * (seen.x + 1), 1)
        return {"r": line[0] / line[1], "p": 1 - line[1]} if line else None
