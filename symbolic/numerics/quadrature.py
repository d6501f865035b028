"""Numerical integrals, centred and scaled on each peak, in Arb's unbounded floating point.

Their errors are estimates, so these values never serve as proof.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from typing import Any

from flint import arb

from symbolic.algebra.precision import precision
from symbolic.deadline import checkpoint
from symbolic.errors import Undecided, UndecidedInTime
from symbolic.numerics import sign_changes

Function = Callable[[Any], Any]
# An end of a range gives its value at the working precision; None is an infinite end.
End = Callable[[], Any] | None

MOST_HALVINGS = 9
MOST_PEAKS = 8
MOST_BITS = 60_000
MOST_FEATURES = 40


@dataclass
class Peak:
    place: arb
    width: arb
    height: arb

    @property
    def mass(self) -> arb:
        return (self.height * self.width).mid()


@dataclass(frozen=True)
class Survey:
    """What the formula of an integrand says about where to look."""

    # The scan covers at least exp(-reach) to exp(reach).
    reach: int
    # Places where a narrow feature may be, and functions that change sign at the other such places.
    hints: Sequence[Any] = ()
    signals: Sequence[Function] = ()
    # The integrand on a whole ball of points, where it can be had.
    bound: Function | None = None


class Line:
    """f(x) dx on a range, as g(u) du on the whole line."""

    def __init__(self, f: Function, lower: End, upper: End, bits: int) -> None:
        self.f, self.lower, self.upper, self.bits = f, lower, upper, bits
        self.tolerance = arb(2) ** -bits
        # Values below this cannot matter, so they need no relative accuracy.
        self.floor = arb(0)
        self.spare_bits = 0

    def x(self, u: arb) -> tuple[arb, arb]:
        """The point, and dx/du."""
        if self.lower is None or self.upper is None:
            way, end = (1, self.lower) if self.lower else (-1, self.upper)
            return (end() + way * u.exp(), u.exp()) if end else (u.sinh(), u.cosh())
        lower, upper, share = self.lower(), self.upper(), 1 / (1 + abs(u).exp())
        offset = (upper - lower) * share
        return lower + offset if u < 0 else upper - offset, offset * (1 - share)

    def u(self, x: arb) -> arb:
        if self.lower is None and self.upper is None:
            return x.asinh()
        distances = [way * (x - end()) for way, end in ((1, self.lower), (-1, self.upper)) if end]
        return (distances[0] / distances[1] if len(distances) == 2 else distances[0]).log()

    def __call__(self, u: arb, accuracy: int) -> arb:
        bits, u = self.bits + 50 + self.spare_bits, u.mid()
        while bits < MOST_BITS:
            checkpoint()
            with precision(bits):
                x, slope = self.x(u)
                # So near an end, the point must be told from it.
                if not any(end and x.overlaps(arb(end())) for end in (self.lower, self.upper)):
                    try:
                        value = self.f(x) * slope
                        if (
                            value.rel_accuracy_bits() >= accuracy
                            or value.abs_upper() <= self.floor
                            or value.is_zero()
                        ):
                            return value
                        if bits > 8 * self.bits + 2 * abs(float(u)) and value.contains(0):
                            return value
                    except UndecidedInTime:
                        raise
                    except Undecided:
                        if bits > 16 * self.bits + 4 * abs(float(u)):
                            raise
            bits *= 2
        raise Undecided("the integrand could not be evaluated accurately")

    def size(self, u: arb) -> arb:
        return self(u, 12).abs_upper()

    def peaks(self, hints: Sequence[Any], reach: int) -> list[Peak]:
        """The local maxima that matter, from a scan that goes on outwards until g is negligible."""
        step = 4 if reach > 10 else 1
        places = [arb(k) / step for k in range(-4 * step, 4 * step + 1)]
        places += [u.mid() for hint in hints if (u := self.u(arb(hint))).is_finite()]
        scan = [(u, self.size(u)) for u in places]
        highest = max(size for _, size in scan)
        for way in (-1, 1):
            u, quiet, last = arb(4 * way), 0, scan[4 * step * (1 + way)][1]
            while (quiet < 2 and not last < highest * self.tolerance**3) or abs(u) < reach:
                u, self.floor = (u * (1.125 if abs(u) < reach else 1.5)).mid(), highest * self.tolerance**2
                try:
                    size = self.size(u)
                except UndecidedInTime:
                    raise
                except Undecided:
                    if quiet < 2:
                        raise
                    break
                negligible = size * abs(u) <= highest * self.tolerance / 1000
                quiet = quiet + 1 if negligible and (size <= last or size <= self.floor) else 0
                if abs(u) > 1e40:
                    raise Undecided(
                        "the integrand does not die away fast enough to be integrated numerically"
                    )
                scan.append((u, size))
                highest, last = max(highest, size), size
        self.floor = arb(0)
        scan = sorted({str(u.man_exp()): (u, size) for u, size in scan}.values(), key=lambda item: item[0])
        tops = [i for i in range(1, len(scan) - 1) if scan[i - 1][1] < scan[i][1] >= scan[i + 1][1]]
        tops = sorted(tops, key=lambda i: scan[i][1], reverse=True)[: 4 * MOST_PEAKS]
        found = [self._refined(*scan[i - 1 : i + 2]) for i in sorted(tops)]
        mass = max((peak.mass for peak in found), default=arb(0))
        self.floor = mass * self.tolerance / 1e6
        return [peak for peak in found if peak.mass > mass * self.tolerance]

    def _refined(self, *bracket: tuple[arb, arb]) -> Peak:
        """Halve a bracket about a maximum until the function is nearly level across it."""
        left, top, right = bracket
        for halvings in range(4000):
            if min(left[1], right[1]) * 3 > top[1]:
                break
            self.spare_bits = max(self.spare_bits, halvings)
            with precision(self.bits + 60 + halvings):
                before, after = (((u + top[0]) / 2).mid() for u in (left[0], right[0]))
            points = [left, (before, self.size(before)), top, (after, self.size(after)), right]
            best = max((2, 1, 3), key=lambda i: points[i][1])
            left, top, right = points[best - 1 : best + 2]
            if halvings > 60 and min(left[1], right[1]).is_zero():
                raise Undecided("the integrand jumps inside its range")
        return Peak(top[0], ((right[0] - left[0]) / 2).mid(), top[1])

    def narrow_features(self, peaks: list[Peak], survey: Survey) -> list[arb]:
        """The points, in order, where g has a spike, a dip or a step that the nodes would pass over."""
        places = [u.mid() for hint in survey.hints if (u := self.u(arb(hint))).is_finite()]
        if survey.signals:
            cells = [
                cell for cell in sign_changes.cells(survey.reach) if self._may_matter(cell, survey.bound)
            ]
            for signal in survey.signals:
                places += sign_changes.located(lambda u, signal=signal: signal(self.x(u)[0]), cells)
        found: list[arb] = []
        for u in sorted(places):
            if not (found and abs(u - found[-1]) < arb(2) ** -80) and self._is_rough(u, peaks):
                found.append(u)
        if len(found) > MOST_PEAKS:
            # So many are a wave, which the nodes cannot miss; only far finer features are cut out.
            found = [u for u in found if self._is_rough(u, peaks, finer=32)]
        if len(found) > MOST_FEATURES:
            raise Undecided("the integrand has too many narrow features to be integrated numerically")
        return [self.x(u)[0].mid() for u in found]

    def _may_matter(self, cell: sign_changes.Cell, bound: Function | None) -> bool:
        if bound is None:
            return True
        size = sign_changes.enclosure(lambda u: bound(self.x(u)[0]) * self.x(u)[1], arb.union(*cell))
        return not size.abs_upper() < self.floor * 1000

    def _is_rough(self, u: arb, peaks: list[Peak], finer: int = 1) -> bool:
        """Whether a difference of high order, on a step far finer than the nodes, is more than noise."""
        scale = min(arb(1), *((abs(u - peak.place) + peak.width).mid() for peak in peaks))
        accuracy = min(self.bits, 64)
        with precision(self.bits + 120 + self.spare_bits):
            step = scale / finer / 2 ** (accuracy // 9 + 3)
            terms = ((-1) ** k * math.comb(9, k) * self(u + (k - 4) * step, accuracy - 6) for k in range(10))
            return abs(sum(terms, arb(0))) * scale > max(peak.mass for peak in peaks) / 2**accuracy

    def term(self, peak: Peak, t: arb) -> arb:
        """The integrand in t, where u = place + width * sinh(t)."""
        with precision(self.bits + 60 + self.spare_bits):
            return self(peak.place + peak.width * t.sinh(), self.bits - 6) * t.cosh() * peak.width

    def about(self, peak: Peak) -> arb:
        """The trapezoid rule in t."""
        term = partial(self.term, peak)
        step, values = arb(1) / 2, {0: term(arb(0))}
        for way in (-1, 1):
            k, quiet = 0, 0
            # At least across the first scan, since a lesser peak may lie there.
            while quiet < 1 or (peak.width * (step * k).sinh()).abs_upper() < 2:
                k += way
                values[k] = term(step * k)
                quiet = quiet + 1 if values[k].abs_upper() <= peak.mass * self.tolerance else 0
                if abs(k) > 3000:
                    raise Undecided(
                        "the integrand does not die away fast enough to be integrated numerically"
                    )
        start, count = step * min(values), len(values) - 1
        total, mass = sum(values.values()) * step, sum(abs(v) for v in values.values()) * step
        for halving in range(MOST_HALVINGS):
            previous = total
            total = total / 2 + sum(term(start + step * (k + 0.5)) for k in range(count)) * step / 2
            step, count = step / 2, count * 2
            # Each halving about doubles the digits, so a small change means a much smaller error.
            if halving and abs((total - previous).mid()) < mass * self.tolerance ** arb(0.75):
                return total + arb(0, 1) * (mass * self.tolerance).abs_upper()
        raise Undecided("the numerical integral did not settle")


def spans(
    f: Function, lower: End, upper: End, bits: int, survey: Survey, depth: int = 0
) -> list[tuple[Line, Peak]]:
    """The range, cut so that each part has one peak and no narrow feature inside it."""
    line = Line(f, lower, upper, bits)
    peaks = line.peaks(survey.hints, survey.reach)
    if not peaks:
        return []
    # A cut turns a narrow feature into a broad one, since distances from an end are taken on a log scale.
    cuts = [] if depth else line.narrow_features(peaks, survey)
    if not cuts and 1 < len(peaks) <= MOST_PEAKS and depth <= 3:
        with precision(bits + 60 + line.spare_bits):
            between = (
                (a.place * b.width + b.place * a.width) / (a.width + b.width) for a, b in pairwise(peaks)
            )
            cuts = [line.x(u)[0].mid() for u in between]
    if not cuts:
        return [(line, max(peaks, key=lambda peak: peak.mass))]
    survey = replace(survey, hints=[line.x(peak.place)[0] for peak in peaks])
    ends = [lower, *(lambda cut=cut: cut for cut in cuts), upper]
    return [span for a, b in pairwise(ends) for span in spans(f, a, b, bits, survey, depth + 1)]


def integral(f: Function, lower: End, upper: End, bits: int, survey: Survey) -> arb:
    return sum((line.about(peak) for line, peak in spans(f, lower, upper, bits, survey)), arb(0))
