"""Integrals and sums by mpmath alone, as an independent check on the engine."""

import mpmath
import sympy as sp

mp = mpmath.mp.clone()
mp.dps = 20
NAMES = {name: getattr(mp, name) for name in dir(mp) if not name.startswith("_")} | {"Abs": abs}


def compiled(expr, x):
    return sp.lambdify(x, expr, [NAMES, "mpmath"])


def _on_the_line(f, lower, upper):
    """|dx/du| f(x(u)), with both ends of the interval at infinity."""

    def g(u):
        with mp.workdps(25 + int(abs(u))):
            a, b = (mp.mpf(str(sp.N(end, mp.dps))) if end.is_finite else None for end in (lower, upper))
            if a is None and b is None:
                return f(mp.sinh(u)) * mp.cosh(u)
            if a is None or b is None:
                return f(b - mp.exp(u) if a is None else a + mp.exp(u)) * mp.exp(u)
            return f(a + (b - a) / (1 + mp.exp(-u))) * (b - a) / (4 * mp.cosh(u / 2) ** 2)

    return g


def _dies_away(g, way):
    """Whether g falls faster than 1/|u| far out. An exponent just off a boundary would fool this."""
    near, far = abs(g(mp.mpf(way * 150))), abs(g(mp.mpf(way * 300)))
    return far == 0 or far < near / 2.3


def integral(expr, x, cuts):
    """The integral between the first and last cut, of an integrand smooth between cuts; None if it diverges.

    The value is nan where the tails are too heavy for quadrature.
    """
    total = 0
    for lower, upper in zip(cuts, cuts[1:], strict=False):
        g = _on_the_line(compiled(expr, x), sp.S(lower), sp.S(upper))
        if not all(_dies_away(g, way) for way in (-1, 1)):
            return None
        value = mp.quad(
            g, [-150, -40, -12, -5, -2, -1, 0, 1, 2, 3, 5, 12, 40, 150], maxdegree=4, method="gauss-legendre"
        )
        total += value if max(abs(g(mp.mpf(u))) for u in (-150, 150)) <= 1e-10 * abs(value) else mp.nan
    return total


def series(expr, k, lower, upper):
    """The sum; None if it diverges, and nan if it converges too slowly to add up."""
    f = compiled(expr, k)
    if upper != sp.oo:
        return mp.fsum(f(mp.mpf(j)) for j in range(lower, upper + 1))
    with mp.workdps(40):
        near, far = (abs(f(mp.mpf(n))) * n for n in (10**8, 10**16))
        if far and far > near / 2.3:
            return None
        terms = [f(mp.mpf(j)) for j in range(lower, lower + 600)]
        return mp.fsum(terms) if abs(terms[-1]) <= 1e-16 * abs(mp.fsum(terms)) else mp.nan


def agrees(value, expected, tolerance=1e-7):
    """False if either is nan."""
    return abs(mp.mpf(str(sp.N(value, 20))) - expected) <= tolerance * abs(expected) + 1e-18


def log_converges(log, x, lower, upper):
    """Whether exp(log) is integrable, from its slope far out at each end; None if that is too close."""
    f, verdicts = compiled(log, x), []
    for end, side in ((lower, 1), (upper, -1)):
        heights = []
        for u in (5, 6) if log.has(sp.exp) and end.is_infinite else (400, 800):
            with mp.workdps(1000):
                at = (
                    -side * mp.exp(u) if end.is_infinite else mp.mpf(str(sp.N(end, 1000))) + side * mp.exp(-u)
                )
                try:
                    heights.append(mp.re(f(at)) + (u if end.is_infinite else -u))
                except (ZeroDivisionError, ValueError):
                    heights.append(mp.nan)
        verdicts.append(_verdict(heights[0] - heights[1], u) if all(map(mp.isfinite, heights)) else None)
    return False if False in verdicts else None if None in verdicts else True


def _verdict(fall, u):
    # Over the last doubling of u, a tail of 1/u falls by log 2.
    return True if fall > (5 if u < 10 else 0.75) else False if fall < (-0.1 if u < 10 else 0.7) else None
