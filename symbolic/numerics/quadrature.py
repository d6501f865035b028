"""Numerical integrals and sums, centred and scaled on each peak, in Arb's unbounded floating point.

Their errors are estimates, so these values never serve as proof.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from flint import arb, ctx, fmpq

from symbolic.algebra.precision import precision
from symbolic.deadline import checkpoint
from symbolic.errors import Undecided, UndecidedInTime

Function = Callable[[Any], Any]
# An end of a range gives its value at the working precision; None is an infinite end.
End = Callable[[], Any] | None

MOST_HALVINGS = 9
MOST_PEAKS = 8
MOST_BITS = 60_000
BLOCK = 192


@dataclass
class Peak:
    place: arb
    width: arb
    height: arb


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

    def peaks(self, hints: list[Any], reach: int) -> list[Peak]:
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
        mass = max((peak.height * peak.width).mid() for peak in found) if found else arb(0)
        self.floor = mass * self.tolerance / 1e6
        return [peak for peak in found if peak.height * peak.width > mass * self.tolerance]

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

    def about(self, peak: Peak) -> arb:
        """The trapezoid rule in t, where u = place + width * sinh(t)."""

        def term(t: arb) -> arb:
            with precision(self.bits + 60 + self.spare_bits):
                return self(peak.place + peak.width * t.sinh(), self.bits - 6) * t.cosh() * peak.width

        step, values = arb(1) / 2, {0: term(arb(0))}
        for way in (-1, 1):
            k, quiet = 0, 0
            # At least across the first scan, since a lesser peak may lie there.
            while quiet < 1 or (peak.width * (step * k).sinh()).abs_upper() < 2:
                k += way
                values[k] = term(step * k)
                quiet = quiet + 1 if values[k].abs_upper() <= peak.height * peak.width * self.tolerance else 0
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


def integral(
    f: Function, lower: End, upper: End, bits: int, hints: list[Any], reach: int, depth: int = 0
) -> arb:
    """`hints` are places where a narrow peak may hide; the scan covers at least exp(+-reach)."""
    line = Line(f, lower, upper, bits)
    peaks = line.peaks(hints, reach)
    if not peaks:
        return arb(0)
    if len(peaks) == 1 or len(peaks) > MOST_PEAKS or depth > 2:
        return line.about(max(peaks, key=lambda peak: (peak.height * peak.width).mid()))
    cuts = [
        line.x((a.place * b.width + b.place * a.width) / (a.width + b.width))[0].mid()
        for a, b in zip(peaks, peaks[1:], strict=False)
    ]
    ends = [lower, *(lambda cut=cut: cut for cut in cuts), upper]
    hints = [line.x(peak.place)[0] for peak in peaks]
    return sum(
        (integral(f, a, b, bits, hints, reach, depth + 1) for a, b in zip(ends, ends[1:], strict=False)),
        arb(0),
    )


def series(
    f: Function,
    lower: int | None,
    upper: int | None,
    bits: int,
    hints: list[Any],
    reach: int,
    beside: Any = 0,
) -> arb:
    """Terms near the ends and at narrow peaks are added up; smooth stretches are integrated.

    `beside` is the size of what this sum will be added to.
    """
    if lower is None:
        mirrored = series(
            lambda k: f(-k), 1 if upper is None else -upper, None, bits, [-h for h in hints], reach
        )
        return mirrored + (series(f, 0, None, bits, hints, reach) if upper is None else 0)
    if upper is not None and upper - lower < 4 * BLOCK:
        return sum((f(fmpq(k)) for k in range(lower, upper + 1)), arb(0))
    total, tolerance = arb(0), arb(2) ** -bits
    for start in range(lower, lower + BLOCK, 16):
        checkpoint()
        terms = [arb(f(fmpq(k))) for k in range(start, start + 16)]
        total += sum(terms)
        if max(t.abs_upper() for t in terms[-4:]) < abs(total) * tolerance / 1000:
            ratio, count = (1.05, 400) if reach > 10 else (2, 6)
            probes = [lower + int((start + 16 - lower) * ratio**j) for j in range(count)]
            probes += [k for hint in hints if (k := _nearest(hint)) >= start + 16]
            if all(
                abs(f(fmpq(k))) * (k - lower) < abs(total) * tolerance
                for k in probes
                if upper is None or k <= upper
            ):
                return total + arb(0, 1) * (total * tolerance).abs_upper()
    first, last = lower + BLOCK, None if upper is None else upper - BLOCK
    ends = (lambda: arb(first)), None if last is None else (lambda: arb(last))
    line = Line(f, *ends, bits)
    for peak in line.peaks(hints, reach):
        x, slope = line.x(peak.place)
        if slope * peak.width < 6 and x > first + 8 and (last is None or x < last - 8):
            cut = max(_nearest(x) - BLOCK // 2, first)
            total += series(f, cut, upper, bits, hints, reach, abs(total) + beside)
            return total + series(f, first, cut - 1, bits, hints, reach, abs(total) + beside)
    total += integral(f, *ends, bits, hints, reach)
    if last is not None and upper is not None:
        total += series(f, last + 1, upper, bits, hints, reach)
        total += _gregory(f, last, -1, (abs(total) + beside) * tolerance)
    return total + _gregory(f, first, 1, (abs(total) + beside) * tolerance)


def _nearest(x: Any) -> int:
    mantissa, exponent = (arb(x) + 0.5).mid().floor().mid().man_exp()
    return int(mantissa) << int(exponent)


def _gregory(f: Function, end: int, way: int, allowed: arb) -> arb:
    """What a sum has beyond the integral at one end, from finite differences (Gregory's formula)."""
    weights: list[Any] = [fmpq(1)]
    differences, total, small = [], arb(0), 0
    with precision(ctx.prec + 80):
        for order in range(80):
            weights.append(
                -sum(w * fmpq((-1) ** (order + 1 - j), order + 2 - j) for j, w in enumerate(weights))
            )
            value = arb(f(fmpq(end + way * order)))
            for place, earlier in enumerate(differences):
                differences[place], value = value, value - earlier
            differences.append(value)
            total += weights[-1] * value
            small = small + 1 if abs(value) <= abs(allowed) * 100 else 0
            if small > 1:
                return total
    raise Undecided("the terms of the sum vary too fast to be summed numerically")
