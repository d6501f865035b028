"""Balls for the incomplete Beta and Gamma functions. Arb's own are slow or loose at large parameters."""

import math
from collections.abc import Callable

from flint import arb, ctx

from symbolic.algebra.precision import precision
from symbolic.algebra.special import UNBOUNDED, within

MOST_TERMS = 30_000


def _series(ratio: Callable[[int], arb], limit: arb) -> arb | None:
    """1 + r(0) + r(0) r(1) + ..., for positive ratios that move steadily towards a limit below one."""
    total = term = arb(1)
    tolerance = arb(2) ** -ctx.prec
    for start in range(0, MOST_TERMS, 16):
        for n in range(start, start + 16):
            term *= ratio(n)
            total += term
        if term < total * tolerance and (worst := ratio(start + 16).max(limit)) < 1:
            return total + arb(0, 1) * (term * worst / (1 - worst)).abs_upper()
    return None


def regularized_beta(a: arb, b: arb, x: arb) -> arb:
    """The probability that a Beta(a, b) variable is below x."""
    if x == 0 or x == 1:
        return x
    if not (a > 0 and b > 0 and 0 < x < 1):
        return x.beta_lower(a, b, 1) if within(10**4, a, b) else UNBOUNDED
    with precision(ctx.prec + 80):
        # Just below the mean, the series from 1 is the shorter, and loses only the spare bits.
        mirrored = x * (a + b) > a or x > 0.5 and (1 - x) * (a + b) < b + 30
        p, q, y = (b, a, 1 - x) if mirrored else (a, b, x)
        top, bottom = p + q, p + 1
        if (total := _series(lambda n: y * (top + n) / (bottom + n), y)) is not None:
            total *= (
                p * y.log() + q * (1 - y).log() + (p + q).lgamma() - (p + 1).lgamma() - q.lgamma()
            ).exp()
            return 1 - total if mirrored else total
    return x.beta_lower(a, b, 1) if within(10**7, a, b) else UNBOUNDED


def incomplete_beta(a: arb, b: arb, lower: arb, upper: arb, regularized: int = 0) -> arb:
    if not (a > 0 and b > 0):
        return UNBOUNDED
    share = regularized_beta(a, b, upper) - regularized_beta(a, b, lower)
    return share if regularized else share * (a.lgamma() + b.lgamma() - (a + b).lgamma()).exp()


def lower_gamma(s: arb, z: arb) -> arb:
    if s > 20 and z > 0 and within(math.inf, s):
        if z > s:
            return s.gamma() - z.gamma_upper(s)
        if (total := _series(lambda n: z / (s + (n + 1)), arb(0))) is not None:
            return total * (s * z.log() - z).exp() / s
    return z.gamma_lower(s) if within(10**7, s) else UNBOUNDED
