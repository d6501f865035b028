"""Numerical sums. Like those of quadrature, their errors are estimates."""

from dataclasses import replace
from typing import Any

from flint import arb, ctx, fmpq

from symbolic.algebra.balls import MOST_TERMS
from symbolic.algebra.precision import precision
from symbolic.deadline import checkpoint
from symbolic.errors import Undecided
from symbolic.numerics import sign_changes
from symbolic.numerics.quadrature import Function, Line, Survey, integral

BLOCK = 192


def series(
    f: Function, lower: int | None, upper: int | None, bits: int, survey: Survey, beside: Any = 0
) -> arb:
    """Terms near the ends and at narrow peaks are added up; smooth stretches are integrated.

    `beside` is the size of what this sum will be added to.
    """
    if lower is None:
        mirrored = series(_mirrored(f), 1 if upper is None else -upper, None, bits, _seen_in_mirror(survey))
        return mirrored + (series(f, 0, None, bits, survey) if upper is None else 0)
    if upper is not None and upper - lower < 4 * BLOCK:
        return _added(f, lower, upper + 1)
    total, tolerance = arb(0), arb(2) ** -bits
    first, last = lower + BLOCK, None if upper is None else upper - BLOCK
    probes = None
    for start in range(lower, first, 16):
        checkpoint()
        terms = [arb(f(fmpq(k))) for k in range(start, start + 16)]
        total += sum(terms)
        allowed = (abs(total) + beside) * tolerance
        if max(t.abs_upper() for t in terms[-4:]) < allowed / 1000:
            ratio, count = (1.05, 400) if survey.reach > 10 else (2, 6)
            probes = _landmarks(lower, survey) if probes is None else probes
            ahead = [lower + int((start + 16 - lower) * ratio**j) for j in range(count)] + probes
            if all(
                abs(f(fmpq(k))) * (k - lower) < allowed
                for k in ahead
                if k >= start + 16 and (upper is None or k <= upper)
            ):
                return total + arb(0, 1) * allowed.abs_upper()
    ends = (lambda: arb(first)), None if last is None else (lambda: arb(last))
    line = Line(f, *ends, bits)
    peaks = line.peaks(survey.hints, survey.reach)
    narrow = [x for peak in peaks for x, slope in [line.x(peak.place)] if slope * peak.width < 6]
    for x in narrow + (line.narrow_features(peaks, survey) if peaks else []):
        if x > first + 8 and (last is None or x < last - 8):
            cut = max(_nearest(x) - BLOCK // 2, first)
            total += series(f, cut, upper, bits, survey, abs(total) + beside)
            return total + series(f, first, cut - 1, bits, survey, abs(total) + beside)
    total += integral(f, *ends, bits, survey)
    if last is not None and upper is not None:
        total += _added(f, last + 1, upper + 1)
        total += _gregory(f, last, -1, (abs(total) + beside) * tolerance)
    return total + _gregory(f, first, 1, (abs(total) + beside) * tolerance)


def jumping_series(
    f: Function, envelope: Function, lower: int | None, upper: int | None, bits: int, survey: Survey
) -> arb:
    """A sum whose terms follow no smooth curve. They are added until a smooth envelope leaves too little."""
    if lower is None:
        start, mirror = 1 if upper is None else -upper, _seen_in_mirror(survey)
        mirrored = jumping_series(_mirrored(f), _mirrored(envelope), start, None, bits, mirror)
        return mirrored + (jumping_series(f, envelope, 0, None, bits, survey) if upper is None else 0)
    total, start, count = arb(0), lower, BLOCK
    while upper is None or upper - start > MOST_TERMS:
        if count > MOST_TERMS:
            raise Undecided("the terms of the sum jump, and do not die away fast enough to be added up")
        total, start, count = total + _added(f, start, start + count), start + count, 4 * count
        if (rest := 2 * series(envelope, start, upper, 20, survey)) <= abs(total) / 2**bits:
            return total + arb(0, 1) * rest.abs_upper()
    return total + _added(f, start, upper + 1)


def _added(f: Function, start: int, stop: int) -> arb:
    return sum((f(fmpq(k)) for k in range(start, stop)), arb(0))


def _mirrored(f: Function) -> Function:
    return lambda k: f(-k)


def _seen_in_mirror(survey: Survey) -> Survey:
    return replace(
        survey,
        hints=[-hint for hint in survey.hints],
        signals=list(map(_mirrored, survey.signals)),
        bound=survey.bound and _mirrored(survey.bound),
    )


def _landmarks(lower: int, survey: Survey) -> list[int]:
    """The indices at which a term may stand out from its neighbours."""
    places = list(survey.hints)
    cells = [cell for cell in sign_changes.cells(survey.reach) if cell[0] >= 0]
    for signal in survey.signals:
        found = sign_changes.located(lambda u, signal=signal: signal(lower + u.exp()), cells)
        places += [lower + u.exp() for u in found]
    return list(map(_nearest, places))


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
