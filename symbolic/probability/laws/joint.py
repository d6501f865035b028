"""Named laws of several variables."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import sympy as sp

from symbolic.algebra.building import NONNEGATIVE, POSITIVE, ZERO, build, less, positive, relation
from symbolic.algebra.inputs import exact, listed
from symbolic.algebra.types import Condition, Expr
from symbolic.errors import SymbolicError
from symbolic.probability.laws.continuous import HALF_LINE, Beta, Gamma, Guess, InverseGamma, Normal, StudentT
from symbolic.probability.laws.discrete import Binomial, count, shares
from symbolic.probability.laws.law import Bounds
from symbolic.probability.laws.named_law import SCALE_FOR_RATE, NamedLaw

LINE = (-sp.oo, sp.oo)


class Shares(NamedLaw):
    """A law of k amounts with a fixed total. It lives on the first k - 1; a point may name the last too."""

    total: Any = sp.S.One

    def ranges(self, xs: Sequence[Expr]) -> list[Bounds]:
        return [(sp.S.Zero, self.total - sp.Add(*xs[:i])) for i in range(len(xs))]

    def completed(self, xs: Sequence[Expr]) -> list[Expr]:
        return [*xs, self.total - sp.Add(*xs)]

    def _point(self, values: Sequence[Any]) -> list[Expr]:
        xs = listed(values[0]) if len(values) == 1 else list(values)
        return super()._point([xs[:-1] if len(xs) == self.dimension + 1 else xs])

    def support(self, *x: Any) -> Condition:
        given = listed(x[0]) if len(x) == 1 else x
        xs = self._point(x)
        found = [relation(share, NONNEGATIVE if self.discrete else POSITIVE) for share in self.completed(xs)]
        found += [sp.Contains(share, sp.S.Integers) for share in xs if self.discrete]
        adds_up = [relation(sp.Add(*map(exact, given)), ZERO, self.total)] * (len(given) > len(xs))
        return sp.And(*found, *adds_up)


class Dirichlet(Shares):
    """Dirichlet([a1, ..., ak]), or Dirichlet(a1, ..., ak)."""

    positional = positive = ("alpha",)
    lists = {"alpha": 1}
    dimension = property(lambda self: len(self.alpha) - 1)  # pyright: ignore[reportAssignmentType]

    def __init__(self, *alpha: Any, **named: Any) -> None:
        super().__init__(*([alpha] if len(alpha) > 1 else alpha), **named)

    def kernel(self, *xs: Expr) -> Expr:
        return sp.Mul(*(x ** (a - 1) for x, a in zip(self.completed(xs), self.alpha, strict=True)))

    @cached_property
    def normalizer(self) -> Expr:
        """Shares of independent Gamma variables in their sum have this law."""
        *masses, whole = (Gamma(a, rate=1).normalizer for a in (*self.alpha, sum(self.alpha)))
        return build(sp.Mul, *masses, 1 / whole)

    def marginals(self) -> list[Any]:
        """The law of each of the k shares."""
        whole = sp.Add(*self.alpha)
        return [Beta(a, whole - a) for a in self.alpha]

    @classmethod
    def guess(cls, seen: Any) -> Guess:
        powers = [seen.along(x).power(x) for x in seen.xs] + [
            seen.along(seen.xs[0]).power(1 - sp.Add(*seen.xs))
        ]
        return {"alpha": tuple(power + 1 for power in powers)}


class Multinomial(Shares):
    """Multinomial(n, [p1, ..., pk]): how n trials fall into k categories."""

    positional, lists = ("n", "p"), {"p": 1}
    discrete = normalized = True
    needs = ["a whole n >= 0, and probabilities that are not negative and add up to 1"]
    dimension = property(lambda self: len(self.p) - 1)  # pyright: ignore[reportAssignmentType]
    total = property(lambda self: self.n)

    def conditions(self) -> list[Condition]:
        return count(self.n) + shares(self.p)

    def kernel(self, *xs: Expr) -> Expr:
        factors = (
            p**x / (1 if self.n == 1 else sp.factorial(x))
            for x, p in zip(self.completed(xs), self.p, strict=True)
        )
        return sp.Mul(build(sp.factorial, self.n), *factors)

    def marginals(self) -> list[Any]:
        return [Binomial(self.n, p) for p in self.p]

    @classmethod
    def guess(cls, seen: Any) -> Guess:
        odds = [*(sp.exp(seen.along(x).term(x)) for x in seen.xs), sp.S.One]
        return {"n": seen.most_total, "p": tuple(odd / sp.Add(*odds) for odd in odds)}


class _NormalWithSpread(NamedLaw):
    """A law of a normal mean and its spread, in that order unless `spread_first`."""

    dimension = 2

    def __init__(self, *arguments: Any, spread_first: bool = False, **named: Any) -> None:
        self.spread_first = spread_first
        super().__init__(*arguments, **named)

    def remade(self, **parameters: Any) -> Any:
        return type(self)(spread_first=self.spread_first, **parameters)

    def ordered(self, pair: Sequence[Any]) -> list[Any]:
        return list(pair[::-1] if self.spread_first else pair)

    @property
    def spread(self) -> Any:
        """The law of the precision or the variance."""
        raise NotImplementedError

    @staticmethod
    def precision(spread: Expr) -> Expr:
        raise NotImplementedError

    def ranges(self, xs: Sequence[Expr]) -> list[Bounds]:
        return self.ordered([LINE, HALF_LINE])

    def kernel(self, *xs: Expr) -> Expr:
        centre, spread = self.ordered(xs)
        precision = self.precision(spread)
        bell = sp.exp(-self.count * precision * (centre - self.location) ** 2 / 2)
        return (
            precision.as_base_exp()[0] ** (precision.as_base_exp()[1] / 2) * bell * self.spread.kernel(spread)
        )

    @cached_property
    def normalizer(self) -> Expr:
        return build(sp.Mul, Normal(0, precision=self.count).normalizer, self.spread.normalizer)

    def marginals(self) -> list[Any]:
        shape, size = self.spread.parameters.values()
        centre = StudentT(2 * shape, location=self.location, scale=sp.sqrt(size / (shape * self.count)))
        return self.ordered([centre, self.spread])

    def _written(self, printer: Any, keyword: str) -> list[str]:
        order = keyword.format("order", printer._print(("spread", "mean")))
        return super()._written(printer, keyword) + [order] * self.spread_first

    def __eq__(self, other: Any) -> bool:
        return super().__eq__(other) and self.spread_first == other.spread_first

    __hash__ = NamedLaw.__hash__

    @classmethod
    def guess(cls, seen: Any) -> Guess:
        if len(seen.xs) != 2:
            return None
        spread_first = seen.facts.positive(seen.xs[0])
        centre, spread = seen.xs[::-1] if spread_first else seen.xs
        along, precision = seen.along(spread), cls.precision(spread)
        square = along.polynomial(-2 * along.term(precision), 2, centre)
        if not square:
            return None
        location = -square[1] / (2 * square[2])
        power = along.power(spread) * precision.as_base_exp()[1]
        shape = power + sp.S.Half if precision == spread else power - sp.Rational(3, 2)
        size = (square[0] - square[2] * location**2) / 2
        return {
            "location": location,
            "count": square[2],
            "shape": shape,
            cls.keywords[0]: size,
            "spread_first": spread_first,
        }


class NormalGamma(_NormalWithSpread):
    """NormalGamma(location, count, shape, rate=) for (mu, tau).

    tau has the law Gamma(shape, rate=rate), and given it mu has Normal(location, precision=count*tau).
    """

    positional, keywords, positive = ("location", "count", "shape"), ("rate",), ("count", "shape", "rate")
    spellings = SCALE_FOR_RATE

    @property
    def spread(self) -> Any:
        return Gamma(self.shape, rate=self.rate)

    @staticmethod
    def precision(spread: Expr) -> Expr:
        return spread


class NormalInverseGamma(_NormalWithSpread):
    """NormalInverseGamma(location, count, shape, scale=) for (mu, v).

    v has the law InverseGamma(shape, scale=scale), and given it mu has Normal(location, variance=v/count).
    """

    positional, keywords, positive = ("location", "count", "shape"), ("scale",), ("count", "shape", "scale")

    @property
    def spread(self) -> Any:
        return InverseGamma(self.shape, scale=self.scale)

    @staticmethod
    def precision(spread: Expr) -> Expr:
        return 1 / spread


class MultivariateNormal(NamedLaw):
    """MultivariateNormal([m1, m2, ...], covariance=), with the matrix as a list of rows."""

    positional, keywords, lists = ("mean",), ("covariance",), {"mean": 1, "covariance": 2}
    needs = ["a symmetric, positive definite covariance"]
    dimension = property(lambda self: len(self.parameters["mean"]))  # pyright: ignore[reportAssignmentType]

    def conditions(self) -> list[Condition]:
        size, rows = self.dimension, self.covariance
        if {len(rows), *map(len, rows)} != {size}:
            raise SymbolicError(f"a mean of length {size} needs a {size} by {size} covariance")
        symmetric = [
            relation(sp.cancel(rows[i][j] - rows[j][i]), ZERO) for i in range(size) for j in range(i)
        ]
        return symmetric + [
            positive(sp.Matrix([row[:k] for row in rows[:k]]).det()) for k in range(1, size + 1)
        ]

    def renamed(self, rename: Callable[[str, Expr, bool], Expr]) -> Any:
        places = range(self.dimension)
        mean = [rename("mean", value, False) for value in self.parameters["mean"]]
        half = {
            (i, j): rename("covariance", self.covariance[i][j], i == j) for i in places for j in places[i:]
        }
        return MultivariateNormal(
            mean, covariance=[[half[min(i, j), max(i, j)] for j in places] for i in places]
        )

    def ranges(self, xs: Sequence[Expr]) -> list[Bounds]:
        return [LINE] * self.dimension

    def kernel(self, *xs: Expr) -> Expr:
        offset = sp.Matrix(xs) - sp.Matrix(self.parameters["mean"])
        inverse, size = _inverse(self.covariance), self.dimension
        return sp.exp(
            -sp.Add(*(inverse[i][j] * offset[i] * offset[j] for i in range(size) for j in range(size))) / 2
        )

    @cached_property
    def normalizer(self) -> Expr:
        return Normal(0, variance=1).normalizer ** self.dimension * sp.sqrt(sp.Matrix(self.covariance).det())

    def marginals(self) -> list[Any]:
        return [
            Normal(mean, variance=self.covariance[i][i]) for i, mean in enumerate(self.parameters["mean"])
        ]

    @classmethod
    def guess(cls, seen: Any) -> Guess:
        zero = dict.fromkeys(seen.xs, sp.S.Zero)
        slopes = [seen.slope(x) for x in seen.xs]
        precision = tuple(tuple(-sp.cancel(slope.diff(x)) for x in seen.xs) for slope in slopes)
        if sp.Tuple(*precision).has(*seen.xs) or sp.cancel(sp.Matrix(precision).det()) == 0:
            return None
        covariance = _inverse(precision)
        mean = (
            sp.Add(*(c * slope.xreplace(zero) for c, slope in zip(row, slopes, strict=True)))
            for row in covariance
        )
        return {"mean": tuple(mean), "covariance": covariance}


@sp.cacheit
def _inverse(rows: tuple[tuple[Expr, ...], ...]) -> Any:
    return tuple(map(tuple, sp.Matrix(rows).inv().tolist()))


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
        from symbolic.probability.laws.unnamed import marginal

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
