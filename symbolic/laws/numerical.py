"""SciPy distributions for laws that SciPy does not have. Their numbers come from `evaluate`."""

import math
from functools import cached_property
from typing import Any

import numpy as np
import sympy as sp
from scipy import optimize, stats

from symbolic.algebra.building import unevaluated
from symbolic.errors import Undefined
from symbolic.integration.evaluation import evaluate
from symbolic.integration.measures import Dirac
from symbolic.laws.law import coordinates
from symbolic.laws.mixture import Atom, weighted_laws

DIGITS = 12


def numerical(law: Any) -> Any:
    terms = weighted_laws(law)
    parts = law.parts(coordinates(1)[0]) if law.discrete else ()
    if parts and all(isinstance(part, Dirac) for part in parts):
        masses: dict[float, float] = {}
        for part in parts:
            masses[float(part.at)] = masses.get(float(part.at), 0) + float(evaluate(part.weight))
        return stats.rv_discrete(values=(list(masses), list(masses.values())))()
    shares = [(float(evaluate(weight)), _Single(part) if part is law or isinstance(part, Atom) else part.to_scipy()) for weight, part in terms]
    lower, upper = min(float(p.bounds[0]) for _, p in terms), max(float(p.bounds[1]) for _, p in terms)

    def total(method: str) -> Any:
        return lambda _, x: sum(weight * getattr(part, method if hasattr(part, method) else "pmf")(x) for weight, part in shares)

    members = {"_cdf": total("cdf"), "_pmf" if law.discrete else "_pdf": total("pdf")}
    members["_munp"] = lambda _, order: float(evaluate(law.expectation(coordinates(1)[0] ** int(order), coordinates(1))))
    if not law.discrete:
        members["_ppf"] = lambda self, q: np.vectorize(_inverse, excluded=[0, 2])(self._cdf, q, (lower, upper))
    kind: Any = type("Law", (stats.rv_discrete if law.discrete else stats.rv_continuous,), members)
    return kind(a=lower, b=upper, name="law")()


def _inverse(cdf: Any, q: float, bounds: tuple[float, float]) -> Any:
    """Bracket the quantile by doubling steps, then close in on it."""
    lower, upper = bounds
    start, step = lower if math.isfinite(lower) else upper if math.isfinite(upper) else 0.0, 1.0
    while math.isinf(lower) or math.isinf(upper):
        trial = start - step if math.isinf(lower) else start + step
        lower, upper = (trial, upper) if cdf(trial) < q else (lower, trial)
        step *= 4 if math.isinf(lower) == (trial < start) else 1
    if cdf(lower) >= q:
        return lower
    return optimize.brentq(lambda x: cdf(x) - q, lower, upper, xtol=1e-300, rtol=10.0**-DIGITS, maxiter=2000)


class _Single:
    """The density and distribution function of one law, at floats."""

    def __init__(self, law: Any) -> None:
        self.law = law
        self.pdf, self.cdf = np.vectorize(self._pdf, otypes=[float]), np.vectorize(self._cdf, otypes=[float])

    @cached_property
    def _mass(self) -> Any:
        return evaluate(self.law.normalizer)

    def _pdf(self, x: float) -> float:
        point = sp.Rational(x)
        try:
            if isinstance(self.law, Atom) or not evaluate(self.law.support(point)):
                return 0.0
            return float(evaluate(self.law.kernel(*coordinates(1)), {coordinates(1)[0]: point}) / self._mass)
        except Undefined:
            return math.nan

    def _cdf(self, x: float) -> float:
        (t,), (lower, upper) = coordinates(1), self.law.bounds
        if x >= upper or x < lower:
            return float(x >= upper)
        end = sp.Integer(math.floor(x)) if self.law.discrete else sp.Rational(x)
        below = unevaluated(sp.Sum if self.law.discrete else sp.Integral, self.law.kernel(t), (t, lower, end))
        return float(evaluate(below, digits=DIGITS) / self._mass)
