"""SciPy distributions for laws that SciPy does not have. Their numbers come from `evaluate`."""

import math
from collections.abc import Callable
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import sympy as sp
from flint import arb
from scipy import optimize, stats

from symbolic.algebra.building import unevaluated
from symbolic.algebra.precision import precision
from symbolic.algebra.scalar.cases import cases
from symbolic.algebra.signs.facts import Facts
from symbolic.deadline import attempt
from symbolic.errors import Undefined
from symbolic.integration.evaluation import evaluate
from symbolic.integration.measures import Dirac
from symbolic.integration.smoothing import smooth_pieces
from symbolic.numerics.compiling import Numerical
from symbolic.probability.laws.law import coordinates
from symbolic.probability.laws.mixture import Atom, weighted_laws

BITS = 40


def numerical(law: Any) -> Any:
    terms = weighted_laws(law)
    parts = law.parts(coordinates(1)[0]) if law.discrete else ()
    if parts and all(isinstance(part, Dirac) for part in parts):
        masses: dict[float, float] = {}
        for part in parts:
            masses[float(part.at)] = masses.get(float(part.at), 0) + float(evaluate(part.weight))
        return stats.rv_discrete(values=(list(masses), list(masses.values())))()
    shares = [
        (float(evaluate(weight)), _Single(part) if part is law or isinstance(part, Atom) else part.to_scipy())
        for weight, part in terms
    ]
    lower, upper = min(float(p.bounds[0]) for _, p in terms), max(float(p.bounds[1]) for _, p in terms)

    def total(method: str) -> Any:
        return lambda _, x: sum(
            weight * getattr(part, method if hasattr(part, method) else "pmf")(x) for weight, part in shares
        )

    members = {"_cdf": total("cdf"), "_pmf" if law.discrete else "_pdf": total("pdf")}
    members["_munp"] = lambda _, order: float(
        evaluate(law.expectation(coordinates(1)[0] ** int(order), coordinates(1)))
    )
    if not law.discrete:
        members["_ppf"] = lambda self, q: np.vectorize(_inverse, excluded=[0, 2])(
            self._cdf, q, (lower, upper)
        )
    kind: Any = type("Law", (stats.rv_discrete if law.discrete else stats.rv_continuous,), members)
    return kind(a=lower, b=upper, name="law")()


def _inverse(cdf: Any, q: float, bounds: tuple[float, float]) -> Any:
    """Bracket the quantile by growing steps, then close in on it."""
    lower, upper = bounds
    start, step = lower if math.isfinite(lower) else upper if math.isfinite(upper) else 0.0, 1.0
    while math.isinf(lower) or math.isinf(upper):
        trial = start - step if math.isinf(lower) else start + step
        lower, upper = (trial, upper) if cdf(trial) < q else (lower, trial)
        step *= 4 if math.isinf(lower) == (trial < start) else 1
    if cdf(lower) >= q:
        return lower
    return optimize.brentq(
        lambda x: cdf(x) - q, lower, upper, xtol=1e-300, rtol=np.float64(1e-11), maxiter=2000
    )


class _Single:
    """The density and distribution function of one law, at floats."""

    def __init__(self, law: Any) -> None:
        self.law, (self.x,) = law, coordinates(1)
        self.pdf, self.cdf = np.vectorize(self._pdf, otypes=[float]), np.vectorize(self._cdf, otypes=[float])
        self.lower, self.upper = map(float, law.bounds)

    @cached_property
    def _mass(self) -> Any:
        return evaluate(self.law.normalizer)

    def _pdf(self, x: float) -> float:
        point = {self.x: sp.Rational(x)}
        try:
            if isinstance(self.law, Atom) or not evaluate(self.law.support(self.x), point):
                return 0.0
            return float(evaluate(self.law.kernel(self.x), point) / self._mass)
        except Undefined:
            return math.nan

    @cached_property
    def _between(self) -> Callable[[float, float], Any]:
        """The kernel's mass over a range, by quadrature alone: its convergence is known already."""
        kernel, compiler = self.law.kernel(self.x), Numerical(BITS)
        jumps = attempt(
            lambda: cases(lambda here: smooth_pieces(kernel, self.x, self.law.bounds, here), Facts())
        )
        cuts = [piece[0] for _, piece in jumps[0].result[1:]] if jumps and not self.law.discrete else []

        def mass(lower: float, upper: float) -> Any:
            first, last = (
                sp.Rational(end) if math.isfinite(end) else sp.Float(end) for end in (lower, upper)
            )
            ends = [first, *(cut for cut in cuts if first < cut < last), last]
            head = sp.Sum if self.law.discrete else sp.Integral
            whole = sp.Add(
                *(unevaluated(head, kernel, (self.x, *pair)) for pair in pairwise(ends)), evaluate=False
            )
            with precision(BITS + 60):
                return arb(compiler.compile(whole)({}))

        return mass

    @cached_property
    def _whole(self) -> Any:
        return self._between(self.lower, self.upper)

    def _cdf(self, x: float) -> float:
        if x >= self.upper or x < self.lower or x == self.lower and not self.law.discrete:
            return float(x >= self.upper)
        return float(self._between(self.lower, math.floor(x) if self.law.discrete else x) / self._whole)
