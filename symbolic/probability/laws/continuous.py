"""Named laws with a density in one variable. Each states its kernel, its support and its valid parameters."""

from typing import Any

import sympy as sp

from symbolic.algebra.building import less
from symbolic.algebra.types import Condition, Expr
from symbolic.probability.laws.named_law import SCALE_FOR_RATE, SPREADS, NamedLaw

Guess = dict[str, Any] | None
UNIT, HALF_LINE = (sp.S.Zero, sp.S.One), (sp.S.Zero, sp.oo)


class Beta(NamedLaw):
    """Beta(a, b) on (0, 1)."""

    positional = positive = ("a", "b")
    bounds = UNIT

    def kernel(self, x: Expr) -> Expr:
        return x ** (self.a - 1) * (1 - x) ** (self.b - 1)

    @classmethod
    def guess(cls, seen: Any) -> Guess:
        return {"a": seen.power(seen.x) + 1, "b": seen.power(1 - seen.x) + 1}


class Gamma(NamedLaw):
    """Gamma(shape, rate= or scale=)."""

    positional, keywords, positive = ("shape",), ("rate",), ("shape", "rate")
    spellings, bounds = SCALE_FOR_RATE, HALF_LINE

    def kernel(self, x: Expr) -> Expr:
        return x ** (self.shape - 1) * sp.exp(-self.rate * x)

    @classmethod
    def guess(cls, seen: Any) -> Guess:
        return {"shape": seen.power(seen.x) + 1, "rate": -seen.term(seen.x)}


class Exponential(NamedLaw):
    """Exponential(rate= or scale=)."""

    keywords = positive = ("rate",)
    spellings, bounds, closed = SCALE_FOR_RATE, HALF_LINE, True

    def kernel(self, x: Expr) -> Expr:
        return sp.exp(-self.rate * x)

    @classmethod
    def guess(cls, seen: Any) -> Guess:
        return {"rate": -seen.term(seen.x)}


class InverseGamma(NamedLaw):
    """InverseGamma(shape, scale=): the law of 1/X for X from Gamma(shape, rate=scale)."""

    positional, keywords, positive = ("shape",), ("scale",), ("shape", "scale")
    bounds = HALF_LINE

    def kernel(self, x: Expr) -> Expr:
        return x ** (-self.shape - 1) * sp.exp(-self.scale / x)

    @classmethod
    def guess(cls, seen: Any) -> Guess:
        return {"shape": -seen.power(seen.x) - 1, "scale": -seen.term(1 / seen.x)}


class BetaPrime(NamedLaw):
    """BetaPrime(a, b): the law of the odds X/(1 - X) for X from Beta(a, b)."""

    positional = positive = ("a", "b")
    bounds = HALF_LINE

    def kernel(self, x: Expr) -> Expr:
        return x ** (self.a - 1) * (1 + x) ** (-self.a - self.b)

    @classmethod
    def guess(cls, seen: Any) -> Guess:
        a = seen.power(seen.x) + 1
        return {"a": a, "b": -seen.power(1 + seen.x) - a}


class CompoundGamma(NamedLaw):
    """CompoundGamma(a, b, scale=): a Gamma(a) law whose rate comes from Gamma(b, rate=scale)."""

    positional, keywords, positive = ("a", "b"), ("scale",), ("a", "b", "scale")
    bounds = HALF_LINE

    def kernel(self, x: Expr) -> Expr:
        return x ** (self.a - 1) * (self.scale + x) ** (-self.a - self.b)

    @classmethod
    def guess(cls, seen: Any) -> Guess:
        a, bases = seen.power(seen.x) + 1, [base for base in seen.kernel.powers if base != seen.x]
        line = len(bases) == 1 and seen.polynomial(bases[0], 1)
        return {"a": a, "b": -seen.power(bases[0]) - a, "scale": line[0] / line[1]} if line else None


class _Bell(NamedLaw):
    """A law under which some function of x is normal."""

    keywords = positive = ("variance",)
    spellings = SPREADS

    def bell(self, z: Expr) -> Expr:
        centre, variance = self.parameters.values()
        return sp.exp(-((z - centre) ** 2) / (2 * variance))

    @classmethod
    def completed(cls, square: Expr, linear: Expr) -> Guess:
        return (
            {cls.positional[0]: -linear / (2 * square), "variance": -1 / (2 * square)}
            if square != 0
            else None
        )


class Normal(_Bell):
    """Normal(mean, variance= or sd= or precision=)."""

    positional = ("mean",)

    def kernel(self, x: Expr) -> Expr:
        return self.bell(x)

    @property
    def mean(self) -> Expr:
        return self.parameters["mean"]

    @property
    def variance(self) -> Expr:
        return self.parameters["variance"]

    @classmethod
    def guess(cls, seen: Any) -> Guess:
        return cls.completed(seen.term(seen.x**2), seen.term(seen.x))


class LogNormal(_Bell):
    """LogNormal(location, variance= or sd= or precision=). The parameters are those of log X."""

    positional, bounds = ("location",), HALF_LINE

    def kernel(self, x: Expr) -> Expr:
        return self.bell(sp.log(x)) / x

    @classmethod
    def guess(cls, seen: Any) -> Guess:
        return cls.completed(seen.term(sp.log(seen.x) ** 2), seen.power(seen.x) + 1)


class LogitNormal(_Bell):
    """LogitNormal(location, variance= or sd= or precision=). The parameters are those of log(X/(1 - X))."""

    positional, bounds = ("location",), UNIT

    def kernel(self, x: Expr) -> Expr:
        return self.bell(sp.log(x / (1 - x))) / (x * (1 - x))

    @classmethod
    def guess(cls, seen: Any) -> Guess:
        x = seen.x
        # These follow from the others, and are left to the verification.
        seen.power(1 - x)
        seen.term(sp.log(1 - x) ** 2)
        seen.term(sp.log(x) * sp.log(1 - x))
        return cls.completed(seen.term(sp.log(x) ** 2), seen.power(x) + 1)


class Uniform(NamedLaw):
    """Uniform(a, b) on [a, b]."""

    positional, closed, needs = ("a", "b"), True, ["a < b"]
    bounds = property(lambda self: (self.a, self.b))

    def conditions(self) -> list[Condition]:
        return [less(self.a, self.b)]

    def kernel(self, x: Expr) -> Expr:
        return sp.S.One

    @classmethod
    def guess(cls, seen: Any) -> Guess:
        return {"a": seen.lower, "b": seen.upper}


class Pareto(NamedLaw):
    """Pareto(scale=, shape=) on [scale, oo)."""

    keywords = positive = ("scale", "shape")
    closed = True
    bounds = property(lambda self: (self.scale, sp.oo))

    def kernel(self, x: Expr) -> Expr:
        return x ** (-self.shape - 1)

    @classmethod
    def guess(cls, seen: Any) -> Guess:
        return {"scale": seen.lower, "shape": -seen.power(seen.x) - 1}


class Lomax(NamedLaw):
    """Lomax(shape, scale=): a Pareto law moved to start at zero."""

    positional, keywords, positive = ("shape",), ("scale",), ("shape", "scale")
    bounds, closed = HALF_LINE, True

    def kernel(self, x: Expr) -> Expr:
        return (self.scale + x) ** (-self.shape - 1)

    @classmethod
    def guess(cls, seen: Any) -> Guess:
        (scale, _), power = seen.monic_base(1)
        return {"shape": -power - 1, "scale": scale}


class StudentT(NamedLaw):
    """StudentT(df, location=0, scale=1). The scale is not squared."""

    positional, keywords, positive = ("df",), ("location", "scale"), ("df", "scale")
    defaults = {"location": 0, "scale": 1}

    def kernel(self, x: Expr) -> Expr:
        return (1 + (x - self.location) ** 2 / (self.df * self.scale**2)) ** (-(self.df + 1) / 2)

    @classmethod
    def guess(cls, seen: Any) -> Guess:
        (constant, linear, _), power = seen.monic_base(2)
        df = -2 * power - 1
        return {"df": df, "location": -linear / 2, "scale": seen.root((constant - linear**2 / 4) / df)}


class Cauchy(NamedLaw):
    """Cauchy(location, scale=)."""

    positional, keywords, positive = ("location",), ("scale",), ("scale",)

    def kernel(self, x: Expr) -> Expr:
        return 1 / (1 + ((x - self.location) / self.scale) ** 2)

    @classmethod
    def guess(cls, seen: Any) -> Guess:
        (constant, linear, _), _ = seen.monic_base(2)
        return {"location": -linear / 2, "scale": seen.root(constant - linear**2 / 4)}


class Laplace(NamedLaw):
    """Laplace(location, scale=)."""

    positional, keywords, positive = ("location",), ("scale",), ("scale",)

    def kernel(self, x: Expr) -> Expr:
        return sp.exp(-sp.Abs(x - self.location) / self.scale)

    @classmethod
    def guess(cls, seen: Any) -> Guess:
        distance, coefficient = seen.only_term()
        line = isinstance(distance, sp.Abs) and seen.polynomial(distance.args[0], 1)
        return {"location": -line[0] / line[1], "scale": -1 / (coefficient * abs(line[1]))} if line else None


class Weibull(NamedLaw):
    """Weibull(shape, scale=)."""

    positional, keywords, positive = ("shape",), ("scale",), ("shape", "scale")
    bounds = HALF_LINE

    def kernel(self, x: Expr) -> Expr:
        return x ** (self.shape - 1) * sp.exp(-((x / self.scale) ** self.shape))

    @classmethod
    def guess(cls, seen: Any) -> Guess:
        shape = seen.power(seen.x) + 1
        return {"shape": shape, "scale": (-seen.only_term()[1]) ** (-1 / shape)}


class Nakagami(NamedLaw):
    """Nakagami(shape, spread=): X**2 is a Gamma variable with this shape, whose mean is the spread."""

    positional, keywords, positive = ("shape",), ("spread",), ("shape", "spread")
    bounds = HALF_LINE

    def kernel(self, x: Expr) -> Expr:
        return x ** (2 * self.shape - 1) * sp.exp(-self.shape * x**2 / self.spread)

    @classmethod
    def guess(cls, seen: Any) -> Guess:
        shape = (seen.power(seen.x) + 1) / 2
        return {"shape": shape, "spread": -shape / seen.term(seen.x**2)}


class InverseGaussian(NamedLaw):
    """InverseGaussian(mean, shape=)."""

    positional, keywords, positive = ("mean",), ("shape",), ("mean", "shape")
    bounds = HALF_LINE

    def kernel(self, x: Expr) -> Expr:
        return x ** sp.Rational(-3, 2) * sp.exp(-self.shape * (x - self.mean) ** 2 / (2 * self.mean**2 * x))

    @property
    def mean(self) -> Expr:
        return self.parameters["mean"]

    @classmethod
    def guess(cls, seen: Any) -> Guess:
        seen.power(seen.x)
        near, far = seen.term(1 / seen.x), seen.term(seen.x)
        return {"mean": seen.root(near / far), "shape": -2 * near}


class GeneralizedInverseGaussian(NamedLaw):
    """GeneralizedInverseGaussian(p, a, b), with kernel x**(p - 1) * exp(-(a*x + b/x)/2)."""

    positional, positive, bounds = ("p", "a", "b"), ("a", "b"), HALF_LINE

    def kernel(self, x: Expr) -> Expr:
        return x ** (self.p - 1) * sp.exp(-(self.a * x + self.b / x) / 2)

    @classmethod
    def guess(cls, seen: Any) -> Guess:
        return {"p": seen.power(seen.x) + 1, "a": -2 * seen.term(seen.x), "b": -2 * seen.term(1 / seen.x)}


class LogGamma(NamedLaw):
    """LogGamma(shape, rate= or scale=): the law of log X for X from that Gamma law."""

    positional, keywords, positive = ("shape",), ("rate",), ("shape", "rate")
    spellings = SCALE_FOR_RATE

    def kernel(self, x: Expr) -> Expr:
        return sp.exp(self.shape * x - self.rate * sp.exp(x))

    @classmethod
    def guess(cls, seen: Any) -> Guess:
        return {"shape": seen.term(seen.x), "rate": -seen.term(sp.exp(seen.x))}


class LogisticBeta(NamedLaw):
    """LogisticBeta(a, b): the law of the log-odds log(X/(1 - X)) for X from Beta(a, b)."""

    positional = positive = ("a", "b")

    def kernel(self, x: Expr) -> Expr:
        return sp.exp(self.a * x) * (1 + sp.exp(x)) ** (-self.a - self.b)

    @classmethod
    def guess(cls, seen: Any) -> Guess:
        a = seen.term(seen.x)
        return {"a": a, "b": -seen.power(1 + sp.exp(seen.x)) - a}
