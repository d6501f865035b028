"""A law of one variable in floats: its atoms, and its other parts as SciPy's distributions or their like."""

import math
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import accumulate
from typing import Any

import numpy as np
import sympy as sp
from flint import arb, fmpq

from symbolic.algebra.inputs import exact
from symbolic.algebra.precision import precision
from symbolic.algebra.types import Expr
from symbolic.deadline import checkpoint
from symbolic.errors import Undecided
from symbolic.integration.evaluation import evaluate
from symbolic.integration.measures import Dirac
from symbolic.probability.laws.counterparts import in_scipy
from symbolic.probability.laws.pieces import Lattice, Tabulated

# A sum over a law's values leaves out tails of this mass.
TAIL = 1e-15
MOST_VALUES = 2_000_000


def _fraction(number: Expr) -> Fraction:
    """The number itself if it is rational, so that a step is met exactly."""
    value = number if number.is_Rational else evaluate(number, digits=40)
    return (
        Fraction(value.p, value.q)
        if value.is_Rational
        else Fraction(float(value))
        if value < 1e-300
        else Fraction(str(value))
    )


@dataclass
class Part:
    weight: Fraction
    law: Any
    frozen: Any
    steps: dict[int, Fraction] = field(default_factory=dict)

    def exact_cdf(self, k: int) -> Fraction:
        if k not in self.steps:
            self.steps[k] = _fraction(self.law.cdf(k))
        return self.steps[k]


class Numbers:
    def __init__(self, law: Any) -> None:
        masses: dict[float, Fraction] = {}
        self.parts: list[Part] = []
        for weight, summand in law.summands:
            checkpoint()
            if not (share := _fraction(weight)):
                continue
            atoms = summand.parts(sp.Dummy(real=True)) if summand.discrete else ()
            if atoms and all(isinstance(atom, Dirac) for atom in atoms):
                for atom in atoms:
                    masses[float(atom.at)] = masses.get(float(atom.at), 0) + share * _fraction(atom.weight)
            else:
                frozen = in_scipy(summand) or (Lattice if summand.discrete else Tabulated)(summand)
                self.parts.append(Part(share, summand, frozen))
        self.atoms = {at: mass for at, mass in sorted(masses.items()) if mass}
        self._places, self._steps = list(self.atoms), [Fraction(0), *accumulate(self.atoms.values())]
        self.lattices = [part for part in self.parts if part.law.discrete]
        self.densities = [part for part in self.parts if not part.law.discrete]
        self.has_atoms = bool(self.atoms or self.lattices)
        ends = [*self.atoms, *(float(end) for part in self.parts for end in part.law.bounds)]
        self.bounds = min(ends), max(ends)

    def _weighed(self, parts: list[Part], method: str, x: Any) -> Any:
        return sum((float(p.weight) * getattr(p.frozen, method)(x) for p in parts), np.zeros(np.shape(x)))

    def mass(self, x: Any) -> Any:
        own = np.vectorize(lambda at: float(self.atoms.get(at, 0)), otypes=[float])(x) if self.atoms else 0
        return own + self._weighed(self.lattices, "pmf", x)

    def density(self, x: Any) -> Any:
        """At an atom, its probability."""
        mass = self.mass(x)
        return np.where(mass > 0, mass, self._weighed(self.densities, "pdf", x))

    def cdf(self, x: Any) -> Any:
        steps = np.array(self._steps, dtype=float)
        return steps[np.searchsorted(self._places, x, side="right")] + self._weighed(self.parts, "cdf", x)

    def sf(self, x: Any) -> Any:
        steps = np.array([self._steps[-1] - step for step in self._steps], dtype=float)
        return steps[np.searchsorted(self._places, x, side="right")] + self._weighed(self.parts, "sf", x)

    def _excess(self, x: float, q: Fraction) -> arb:
        """cdf(x) - q. Whole weights are added exactly and tails apart, so that neither drowns the other."""
        checkpoint()
        whole, tails = self._steps[bisect_right(self._places, x)] - q, []
        for part in self.parts:
            below = part.frozen.logcdf(x)
            way, log = (1, below) if below < -0.7 else (-1, part.frozen.logsf(x))
            whole += part.weight * (way < 0)
            tails.append(way * _ball(part.weight) * arb(log).exp() if log > -math.inf else arb(0))
        excess = _ball(whole) + sum(tails)
        if self.lattices and abs(excess) < sum(map(abs, tails)) * 1e-10:
            # Floats cannot tell on which side of q a step ends.
            whole = self._steps[bisect_right(self._places, x)] - q
            whole += sum(part.weight * part.exact_cdf(math.floor(x)) for part in self.lattices)
            return _ball(whole) + float(self._weighed(self.densities, "cdf", x))
        return excess

    def quantile(self, q: Fraction) -> float:
        """The least float at which the distribution function reaches q."""
        own = [part.frozen for part in self.parts]
        if not 1e-20 < q < 1 - Fraction(1, 10**20) and any(isinstance(frozen, Tabulated) for frozen in own):
            raise Undecided("the quantiles of a law with no name are known only down to tails of 1e-20")
        if len(self.densities) == len(own) == 1 and not self.atoms and q < 0.9999:
            return float(own[0].ppf(float(q)))
        with precision(128), np.errstate(all="ignore"):
            level = min(float(q), 1 - TAIL)
            near = [*self._places[:1], *self._places[-1:], *(float(frozen.ppf(level)) for frozen in own)]
            return _least(
                lambda x: not self._excess(x, q) < 0,
                min(near),
                max(near),
                not self.densities and not self.atoms,
            )

    def quantiles(self, levels: Any) -> Any:
        if len(self.parts) == 1 and not self.has_atoms:
            return self.parts[0].frozen.ppf(levels)
        return np.vectorize(lambda q: self.quantile(_fraction(exact(q))), otypes=[float])(levels)

    def drawn(self, count: int, rng: Any) -> Any:
        weights = np.array([*self.atoms.values(), *(part.weight for part in self.parts)], dtype=float)
        choices = rng.choice(len(weights), count, p=weights / weights.sum())
        values = np.array([*self._places, *[0.0] * len(self.parts)])[choices]
        for place, part in enumerate(self.parts, len(self.atoms)):
            if size := int((chosen := choices == place).sum()):
                has_own = hasattr(part.frozen, "rvs")
                values[chosen] = (
                    part.frozen.rvs(size, random_state=rng) if has_own else part.frozen.ppf(rng.random(size))
                )
        return values

    def values(self, lower: float = -math.inf, upper: float = math.inf) -> Any:
        """In order, the points of a range that have mass, but for the far tails."""
        found = [np.array([at for at in self.atoms if lower <= at <= upper])]
        for part in self.lattices:
            first = max(np.ceil(lower), float(part.frozen.ppf(TAIL)))
            last = (
                np.floor(upper)
                if upper - first < MOST_VALUES / 100
                else min(np.floor(upper), float(part.frozen.ppf(1 - TAIL)))
            )
            if not last - first < MOST_VALUES:
                raise Undecided(f"{part.law} is spread over more than {MOST_VALUES:,} values")
            found.append(np.arange(first, last + 1))
        return np.unique(np.concatenate(found))

    def average(self, f: Callable[[float], float], lower: float, upper: float) -> float:
        """The integral of a Python function over a closed range. A density enters by its quantiles."""
        from scipy.integrate import quad

        places = self.values(lower, upper)
        total = sum(f(at) * mass for at, mass in zip(places, self.mass(places), strict=True))
        for part in self.densities:
            ends = part.frozen.cdf(lower), part.frozen.cdf(upper)
            value = quad(lambda q, part=part: f(float(part.frozen.ppf(q))), *ends, limit=200)[0]
            total += float(part.weight) * value
        return float(total)


def _ball(number: Fraction) -> arb:
    return arb(fmpq(number.numerator, number.denominator))


def _least(holds: Callable[[float], bool], lower: float, upper: float, whole: bool) -> float:
    """The least float, or whole number, from which on a condition holds. It is near two guesses."""
    step = max(upper - lower, abs(lower) * 1e-9, 1.0 if whole else 1e-300)
    while holds(lower):
        lower, step = lower - step, step * 4
    while not holds(upper):
        upper, step = upper + step, step * 4
    rank, value = (int, float) if whole else (_rank, _of_rank)
    below, above = rank(lower), rank(upper)
    while above - below > 1:
        middle = (below + above) // 2
        below, above = (below, middle) if holds(value(middle)) else (middle, above)
    return value(above)


def _rank(x: float) -> int:
    """The place of a float among all floats."""
    return int(math.copysign(1, x)) * int(np.float64(abs(x)).view(np.int64))


def _of_rank(rank: int) -> float:
    return math.copysign(float(np.int64(abs(rank)).view(np.float64)), rank)
