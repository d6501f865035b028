"""Balls for special functions. A call into Arb cannot be interrupted, so none is made that would be long."""

import math
from collections.abc import Callable
from typing import Any

from flint import acb, arb, ctx

UNBOUNDED = arb("nan")
# Enough for the most digits that can be asked for.
MOST_BITS = 4_000


def within(size: float, *parameters: arb, bits: int = MOST_BITS) -> bool:
    """Whether the parameters and the working precision are small enough for Arb to answer at once."""
    size = size if ctx.prec <= 1_200 else min(size, 500)
    return ctx.prec <= bits and all(abs(parameter) <= size for parameter in parameters)


def of_order(function: Callable[[arb, arb], arb]) -> Callable[[arb, arb], arb]:
    """Arb's f(z, order) as f(order, z). It copes with any order, but not at any precision."""
    return lambda order, z: function(z, order) if within(math.inf, order) else UNBOUNDED


def gauss_gaps(a: Any, b: Any, c: Any) -> dict[str, Any]:
    """Where one of these is whole, the transformations of 2F1 hold only as limits. The keys are Arb's."""
    return {"ab": a - b, "ac": a - c, "bc": b - c, "abc": a + b - c}


def gauss(a: arb, b: arb, c: arb, z: arb, gaps: list[arb] | None = None) -> arb:
    """2F1(a, b; c; z). `gaps` are the values of `gauss_gaps`, where they are known more exactly."""
    if c - a - b > 0 and (z - 1).is_zero():
        return c.gamma() * (c - a - b).gamma() * (c - a).rgamma() * (c - b).rgamma()
    known = gauss_gaps(a, b, c)
    known.update(zip(known, gaps or (), strict=False))
    may_be_whole = known["abc"].contains_integer() and not known["abc"].is_integer()
    if may_be_whole and not z < 0.75 or not within(10**8 if -20 < z < 0.99 else 10**5, a, b, c):
        return UNBOUNDED
    return z.hypgeom_2f1(a, b, c, **{name: gap.is_integer() for name, gap in known.items()})


def hyper(top: list[Any], bottom: list[Any], z: arb) -> arb:
    if (len(top), len(bottom)) == (2, 1):
        return gauss(top[0], top[1], bottom[0], z)
    if not within(10**9 if abs(z) < 500 else 10**7, *top, *bottom):
        return UNBOUNDED
    return z.hypgeom_1f1(top[0], bottom[0]) if len(top) == len(bottom) == 1 else z.hypgeom(top, bottom)


def tricomi(a: arb, b: arb, z: arb) -> arb:
    return z.hypgeom_u(a, b) if z > 0 and within(10**6, a, b) else UNBOUNDED


def erfc(z: arb) -> arb:
    # Far out, Arb's own erfc only says that the value is tiny.
    return (-z * z).exp() * (z * z).hypgeom_u(0.5, 0.5) / arb.pi().sqrt() if z > 1000 else z.erfc()


def binomial(n: arb, k: arb) -> arb:
    if k.is_integer() and n < 0:
        return (n - k + 1).rising(k) * (k + 1).rgamma() if k >= 0 else arb(0)
    return (n + 1).gamma() * (k + 1).rgamma() * (n - k + 1).rgamma()


def polygamma(n: arb, z: arb) -> arb:
    if n == 0:
        return z.digamma()
    return _real(acb(z).polygamma(acb(n))) if n > 0 and within(10**4, n) and z > -(10**4) else UNBOUNDED


def zeta(s: arb, a: arb | None = None) -> arb:
    return (
        s.zeta(a)
        if within(math.inf if a is None else 10**4, s) and (a is None or a > -(10**4))
        else UNBOUNDED
    )


def polylog(s: arb, z: arb) -> arb:
    if z == 1:
        return s.zeta() if s > 1 else UNBOUNDED
    return _real(acb(z).polylog(acb(s))) if z < 1 and within(10**3, s) else UNBOUNDED


def lerch_phi(z: arb, s: arb, a: arb) -> arb:
    # Away from zero Arb integrates numerically, which is slow.
    is_quick = within(10**3, s) and (abs(z) < 0.75 or within(100, s, a, bits=400) and within(10**6, z))
    return _real(acb(z).lerch_phi(acb(s), acb(a))) if z < 1 and a > 0 and is_quick else UNBOUNDED


def _real(value: acb) -> arb:
    return value.real if value.imag.contains(0) else UNBOUNDED
