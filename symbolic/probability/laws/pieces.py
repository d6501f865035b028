"""The parts of a law that are not single atoms, each with the methods of a frozen SciPy distribution."""

import math
from functools import lru_cache, partial
from typing import Any

import numpy as np
import sympy as sp
from flint import arb, ctx

from symbolic.algebra.balls import enclose
from symbolic.algebra.building import is_infinity, unevaluated
from symbolic.algebra.precision import precision
from symbolic.algebra.scalar.cases import cases
from symbolic.algebra.signs.facts import Facts
from symbolic.algebra.types import Expr
from symbolic.deadline import attempt
from symbolic.errors import Undecided, Undefined
from symbolic.integration.smoothing import smooth_pieces
from symbolic.numerics.compiling import Integrand, Numerical
from symbolic.numerics.cumulative import BITS, Cumulative
from symbolic.numerics.quadrature import spans

_X = sp.Dummy("x", real=True)


class _Piece:
    def __init__(self, law: Any) -> None:
        self.kernel, self.bounds = law.kernel(_X), tuple(map(float, law.bounds))
        self._program = Numerical(BITS).compile(self.kernel)
        self.mass = arb(1)

    def tails(self, x: float) -> tuple[float, float]:
        """The mass up to a point, and that beyond it."""
        raise NotImplementedError

    def cdf(self, x: Any) -> Any:
        return np.vectorize(lambda at: self.tails(at)[0], otypes=[float])(x)

    def sf(self, x: Any) -> Any:
        return np.vectorize(lambda at: self.tails(at)[1], otypes=[float])(x)

    def logcdf(self, x: float) -> float:
        return math.log(tail) if (tail := self.tails(x)[0]) else -math.inf

    def logsf(self, x: float) -> float:
        return math.log(tail) if (tail := self.tails(x)[1]) else -math.inf

    def _height(self, x: float) -> float:
        if not (self.bounds[0] <= x <= self.bounds[1] and math.isfinite(x)):
            return 0.0
        with precision(BITS + 100):
            try:
                return float(self._program({_X: arb(x)}) / self.mass)
            except Undefined:
                return math.nan


class Tabulated(_Piece):
    """A law with a density."""

    def __init__(self, law: Any) -> None:
        super().__init__(law)
        found = attempt(lambda: cases(partial(smooth_pieces, self.kernel, _X, law.bounds), Facts()))
        stretches = (
            sorted(found[0].result, key=lambda p: float(p[1][0])) if found else [(self.kernel, law.bounds)]
        )
        parts = []
        with precision(BITS + 60):
            for formula, ends in stretches:
                integrand = Integrand(formula, _X, Numerical(BITS))
                lower, upper = (None if is_infinity(end) else partial(_ball, end) for end in ends)
                parts += spans(integrand.at({}), lower, upper, BITS, integrand.survey({}))
        if not parts:
            raise Undecided(f"the mass of {law} could not be found")
        self._table = Cumulative(parts)
        self.mass, self.tails, self.ppf = self._table.mass, self._table.tails, self._table.ppf

    def pdf(self, x: Any) -> Any:
        return np.vectorize(self._height, otypes=[float])(x)


def _ball(end: Expr) -> arb:
    return enclose(end, bits=ctx.prec)


class Lattice(_Piece):
    """A law on the integers."""

    def __init__(self, law: Any) -> None:
        super().__init__(law)
        self._ends = law.bounds
        self._sum = lru_cache(maxsize=100_000)(self._sum_between)
        self.mass = self._sum(*law.bounds)

    def _sum_between(self, lower: Expr, upper: Expr) -> arb:
        with precision(BITS + 60):
            return arb(Numerical(BITS).compile(unevaluated(sp.Sum, self.kernel, (_X, lower, upper)))({}))

    def tails(self, x: float) -> tuple[float, float]:
        if not self.bounds[0] <= x < self.bounds[1]:
            return (0.0, 1.0) if x < self.bounds[0] else (1.0, 0.0)
        below = float(self._sum(self._ends[0], math.floor(x)) / self.mass)
        if below < 0.99:
            return below, 1 - below
        above = float(self._sum(math.floor(x) + 1, self._ends[1]) / self.mass)
        return 1 - above, above

    def pmf(self, x: Any) -> Any:
        return np.vectorize(lambda at: self._height(at) if at == np.floor(at) else 0.0, otypes=[float])(x)

    def ppf(self, q: Any) -> Any:
        q = np.asarray(q, dtype=float)
        lower, upper = (self._beyond(way, level) for way, level in ((-1, q.min()), (1, q.max())))
        below, above = np.full(q.shape, lower), np.full(q.shape, upper)
        for _ in range(int(upper - lower).bit_length()):
            middle = np.ceil((below + above) / 2)
            places, back = np.unique(middle, return_inverse=True)
            reached = self.cdf(places)[back].reshape(q.shape) >= q
            below, above = np.where(reached, below, middle), np.where(reached, middle, above)
        return above

    def _beyond(self, way: int, level: float) -> float:
        """A whole number at which the distribution function is below a level, or is not."""
        start, step = min(max(0.0, self.bounds[0]), self.bounds[1]), 1.0
        while (self.tails(start + way * step)[0] >= level) != (way > 0):
            step *= 2
            if step > 1e300:
                raise Undecided("the quantile is beyond the range of floats")
        return start + way * step
