"""Named laws on the integers. They are recognised from the ratio of one probability to the last."""

from typing import Any

import sympy as sp

from symbolic.algebra.building import (
    NONNEGATIVE,
    between,
    build,
    positive,
    relation,
)
from symbolic.algebra.polynomials import factored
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


class BetaNegativeBinomial(Discrete):
    """BetaNegativeBinomial(r, a, b): a NegativeBinomial law whose p comes from Beta(a, b).

    The law is the same with r and b exchanged.
    """

    positional = positive = ("r", "a", "b")

    def kernel(self, x: Expr) -> Expr:
        ways = sp.binomial(x + self.r - 1, x)
        return ways * sp.beta(self.a + self.r, self.b + x) / Beta(self.a, self.b).normalizer

    @classmethod
    def guess(cls, seen: Any) -> Guess:
        # This is (x + r)(x + b)/(x + r + a + b).
        above, below = _shifts(seen, seen.ratio * (seen.x + 1))
        if (len(above), len(below)) != (2, 1):
            return None
        return {"r": above[0], "a": below[0] - sum(above), "b": above[1]}


class Hypergeometric(Discrete):
    """Hypergeometric(population=, successes=, draws=): the successes among draws without replacement."""

    keywords = ("population", "successes", "draws")
    needs = ["whole numbers of successes and of draws, from 0 to the population"]

    @property
    def bounds(self) -> tuple[Expr, Expr]:  # pyright: ignore[reportIncompatibleVariableOverride]
        return sp.Max(0, self.draws + self.successes - self.population), sp.Min(self.draws, self.successes)

    def conditions(self) -> list[Condition]:
        parts = (self.successes, self.draws)
        fit = (relation(self.population, NONNEGATIVE, part) for part in parts)
        return [*count(self.population), *(c for part in parts for c in count(part)), *fit]

    def support(self, *x: Any) -> Condition:
        (value,) = self._point(x)
        left = (
            self.successes - value,
            self.draws - value,
            self.population - self.successes - self.draws + value,
        )
        return sp.And(*count(value), *(relation(amount, NONNEGATIVE) for amount in left))

    def kernel(self, x: Expr) -> Expr:
        failures = sp.binomial(self.population - self.successes, self.draws - x)
        return sp.binomial(self.successes, x) * failures / sp.binomial(self.population, self.draws)

    @classmethod
    def guess(cls, seen: Any) -> Guess:
        # This is (x - successes)(x - draws)/(x + 1 + population - successes - draws).
        above, below = _shifts(seen, seen.ratio * (seen.x + 1))
        if (len(above), len(below)) != (2, 1):
            return None
        return {"population": below[0] - 1 - sum(above), "successes": -above[0], "draws": -above[1]}


class DiscreteUniform(Discrete):
    """DiscreteUniform(a, b) on the whole numbers from a to b."""

    positional, needs = ("a", "b"), ["whole numbers a <= b"]
    bounds = property(lambda self: (self.a, self.b))

    def conditions(self) -> list[Condition]:
        return [
            *(sp.Contains(end, sp.S.Integers) for end in self.bounds),
            relation(self.b, NONNEGATIVE, self.a),
        ]

    def kernel(self, x: Expr) -> Expr:
        return 1 / (self.b - self.a + 1)

    @classmethod
    def guess(cls, seen: Any) -> Guess:
        return {"a": seen.lower, "b": seen.upper} if seen.ratio == 1 else None


def _shifts(seen: Any, ratio: Expr) -> tuple[list[Expr], list[Expr]]:
    """The c of each factor x + c above the line, and below it, the simplest first."""
    shifts: tuple[list[Expr], list[Expr]] = [], []
    for factor, power in factored(ratio)[1]:
        if line := seen.polynomial(factor, 1):
            shifts[power < 0].extend([line[0] / line[1]] * abs(power))
    return sorted(shifts[0], key=sp.default_sort_key), shifts[1]
