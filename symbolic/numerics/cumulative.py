"""The running integral of a density, as polynomials on panels, which are quick at any number of points."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from flint import arb
from numpy.polynomial import chebyshev

from symbolic.algebra.precision import precision
from symbolic.deadline import checkpoint
from symbolic.errors import Undecided
from symbolic.numerics.quadrature import Line, Peak

BITS = 44
# Panels go on until this little of the mass is left.
LEAST_TAIL = 1e-30
MOST_HALVINGS = 14
_NODES = chebyshev.chebpts1(16)


@dataclass
class _Span:
    """A stretch of the line about one peak, in the variable t of the trapezoid rule."""

    line: Line
    peak: Peak

    @property
    def way(self) -> int:
        """What makes t rise with x. A line with only an upper end is measured from that end."""
        return -1 if self.line.upper and not self.line.lower else 1

    def x(self, t: float) -> float:
        return float(self.line.x(self.peak.place + self.peak.width * arb(self.way * t).sinh())[0])

    def t(self, x: float) -> float:
        return self.way * float(((self.line.u(arb(x)) - self.peak.place) / self.peak.width).asinh())

    def panels(self, unit: arb) -> list[tuple[float, float, Any]]:
        found = []
        for way in (-1, 1):
            for step in range(3000):
                start = min(way * step, way * (step + 1)) / 2
                new = list(self._fitted(start, start + 0.5, unit, 0))
                found += new
                far = new[0] if way < 0 else new[-1]
                if np.abs(far[2]).sum() < LEAST_TAIL and self.peak.width * arb(step / 2).sinh() > 2:
                    break
            else:
                raise Undecided("the density does not die away fast enough to be tabulated")
        return sorted(found, key=lambda panel: panel[0])

    def _fitted(
        self, start: float, stop: float, unit: arb, halvings: int
    ) -> Iterator[tuple[float, float, Any]]:
        middle, half = (start + stop) / 2, (stop - start) / 2
        values = [
            float(self.line.term(self.peak, self.way * (arb(middle) + half * node)) / unit) * half
            for node in _NODES
        ]
        fit = chebyshev.chebfit(_NODES, values, len(_NODES) - 1)
        if np.abs(fit[-2:]).sum() < 1e-11 * abs(fit[0]) + LEAST_TAIL:
            yield start, stop, fit
        elif halvings < MOST_HALVINGS:
            yield from self._fitted(start, middle, unit, halvings + 1)
            yield from self._fitted(middle, stop, unit, halvings + 1)
        else:
            raise Undecided("the density is too rough to be tabulated")


class Cumulative:
    """The distribution whose density is that of some spans of quadrature, given in order."""

    def __init__(self, spans: list[tuple[Line, Peak]]) -> None:
        self._spans = [_Span(*span) for span in spans]
        self._bits = BITS + 60 + max(line.spare_bits for line, _ in spans)
        with precision(self._bits):
            unit = max(peak.mass for _, peak in spans)
            for line, _ in spans:
                line.floor = unit * LEAST_TAIL / 1e12
            panels = [(i, *panel) for i, span in enumerate(self._spans) for panel in span.panels(unit)]
            self._firsts = [float(line.lower()) if line.lower else -np.inf for line, _ in spans]
        self._owner, self._start, self._stop, fits = map(np.array, zip(*panels, strict=True))
        rising = chebyshev.chebint(fits.T, lbnd=-1)
        masses = np.maximum(chebyshev.chebval(1, rising), 0)
        self.mass = unit * float(masses.sum())
        self._rising, self._masses = rising / masses.sum(), masses / masses.sum()
        # Each tail is added up from its own end, so that it keeps its digits.
        self._before = np.cumsum(np.r_[0, self._masses[:-1]])
        self._after = np.cumsum(np.r_[0, self._masses[:0:-1]])[::-1]

    def tails(self, x: float) -> tuple[float, float]:
        """The mass below a point, and that above it."""
        owner = max(int(np.searchsorted(self._firsts, x, side="right")) - 1, 0)
        span, own = self._spans[owner], np.flatnonzero(self._owner == owner)
        with precision(self._bits):
            t = span.t(x)
        if np.isnan(t):
            # On or beyond an end of the span.
            t = np.inf if x > span.x(0) else -np.inf
        panel = own[min(int(np.searchsorted(self._stop[own], t)), len(own) - 1)]
        share = np.clip(2 * (t - self._start[panel]) / (self._stop[panel] - self._start[panel]) - 1, -1, 1)
        mass = self._masses[panel]
        inside = np.clip(chebyshev.chebval(share, self._rising[:, panel]), 0, mass) if share > -1 else 0
        below, above = float(self._before[panel] + inside), float(self._after[panel] + (mass - inside))
        return min(below, 1.0), min(above, 1.0)

    def ppf(self, q: Any) -> Any:
        q = np.asarray(q, dtype=float)
        panels = np.searchsorted(self._before, q.ravel(), side="left").clip(1) - 1
        wanted, rising = q.ravel() - self._before[panels], self._rising[:, panels]
        share = np.zeros(q.size)
        for halving in range(1, 50):
            checkpoint()
            share += np.where(chebyshev.chebval(share, rising, tensor=False) < wanted, 1, -1) / 2**halving
        ts = self._start[panels] + (share + 1) / 2 * (self._stop[panels] - self._start[panels])
        with precision(self._bits):
            found = [self._spans[owner].x(t) for owner, t in zip(self._owner[panels], ts, strict=True)]
        return np.reshape(found, q.shape)
