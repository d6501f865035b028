"""Rational functions by partial fractions, and those of a sine and a cosine by the tangent of the angle."""

import math
from collections import Counter

import sympy as sp

from symbolic.algebra.balls import number_bounds
from symbolic.algebra.building import ZERO, depends, is_infinity, subexpressions, substitute, unevaluated
from symbolic.algebra.domain import requirements
from symbolic.algebra.polynomials import cancelled, coefficients, factored, vanishes
from symbolic.algebra.scalar.cases import has_sign, sign_of, truth
from symbolic.algebra.scalar.roots import MOST_PERIODS, Interval
from symbolic.algebra.signs.facts import Facts
from symbolic.algebra.types import Expr, Symbol
from symbolic.errors import Undecided
from symbolic.integration.outcome import Closed, Move
from symbolic.integration.tails import limit

HIGHEST_DEGREE = 12


def by_partial_fractions(f: Expr, x: Symbol, interval: Interval, facts: Facts) -> Closed | None:
    """For f with no pole inside the interval, and only linear and quadratic factors below the line."""
    if not f.is_rational_function(x):
        return None
    factors = [(int(sp.degree(g, x)), power) for g, power in factored(f)[1] if depends(g, x)]
    if any(degree > 2 and power < 0 for degree, power in factors):
        return None
    if sum(degree * abs(power) for degree, power in factors) > 2 * HIGHEST_DEGREE:
        return None
    # SymPy's fractions are right for independent symbols, and so wherever their denominators are not zero.
    names = {part: sp.Dummy() for part in subexpressions(f) if _is_constant(part, x)}
    fractions = substitute(sp.apart(f.xreplace(names), x), {name: part for part, name in names.items()})
    if not all(truth(need, facts) for need in requirements(fractions) if not depends(need, x)):
        return None
    inside = facts.within(x, *interval)
    whole = sp.Add(*(_antiderivative(term, x, inside, facts) for term in sp.Add.make_args(fractions)))
    lower, upper = (limit(whole, x, end, side, facts) for end, side in zip(interval, (1, -1), strict=True))
    # Near an end f keeps its sign, so it converges absolutely if at all.
    if is_infinity(lower) or is_infinity(upper):
        return Closed(sp.false, sp.oo, moves=(Move("partial fractions"),))
    return Closed(sp.true, upper - lower, moves=(Move("partial fractions"),))


def _is_constant(part: Expr, x: Symbol) -> bool:
    """Whether it is free of x, and is no rational function of other things."""
    composite = part.is_Add or part.is_Mul or part.is_Pow and part.exp.is_Integer
    return not (composite or part.is_Rational or depends(part, x))


def _antiderivative(term: Expr, x: Symbol, inside: Facts, facts: Facts) -> Expr:
    below = [(g, -power) for g, power in factored(term)[1] if power < 0 and depends(g, x)]
    base, order = below[0] if below else (sp.S.One, 0)
    above = coefficients(cancelled(term * base**order), x, 1 if below else 2 * HIGHEST_DEGREE)
    if above is None:
        raise Undecided(f"{term} is not a partial fraction")
    if not below:
        return sp.Add(*(c * x ** (k + 1) / (k + 1) for k, c in enumerate(above)))
    c, b, a = coefficients(base, x, 2) or []
    if has_sign(a if a != 0 else b, ZERO, facts) or a == 0 != above[1]:
        raise Undecided(f"{base} is of a lower degree than it looks")
    outer = _log(base, inside) if order == 1 else base ** (1 - order) / (1 - order)
    if a == 0:
        return above[0] / b * outer
    along = above[1] / (2 * a)
    return along * outer + (above[0] - along * b) * _of_quadratic(base, order, x, inside, facts)


def _of_quadratic(base: Expr, order: int, x: Symbol, inside: Facts, facts: Facts) -> Expr:
    """An antiderivative of base ** -order."""
    c, b, a = coefficients(base, x, 2) or []
    slope, gap = 2 * a * x + b, cancelled(4 * a * c - b**2)
    if (sign := sign_of(gap, facts)) == 0:
        return (4 * a) ** order * slope ** (1 - 2 * order) / (2 * a * (1 - 2 * order))
    root = sp.sqrt(sign * gap)
    if sign > 0:
        found = 2 * sp.atan(slope / root) / root
    else:
        found = (_log(slope - root, inside) - _log(slope + root, inside)) / root
    for k in range(1, order):
        found = (slope / base**k + 2 * a * (2 * k - 1) * found) / (k * gap)
    return found


def _log(g: Expr, inside: Facts) -> Expr:
    """log|g|, for g that is not zero in the interval."""
    return sp.log(g if inside.nonnegative(g) else -g if inside.nonnegative(-g) else sp.Abs(g, evaluate=False))


def by_tangent(f: Expr, x: Symbol, interval: Interval, facts: Facts) -> Closed | None:
    """For a rational function of sines and cosines, with no pole inside the interval."""
    t = sp.Dummy("t", real=True)
    if (change := _in_tangent(f, x, interval, t)) is None:
        return None
    tangent, g, ranges = change
    value = written = sp.S.Zero
    for ends, count in Counter(ranges).items():
        found = by_partial_fractions(g, t, ends, facts)
        if found is None or found.valid is sp.false:
            return found
        value += count * found.value
        written += count * unevaluated(sp.Integral, g, (t, *ends))
    moves = Move("change of variable", written, (t, tangent)), Move("partial fractions")
    return Closed(sp.true, value, moves=moves)


def _in_tangent(
    f: Expr, x: Symbol, interval: Interval, t: Symbol
) -> tuple[Expr, Expr, list[Interval]] | None:
    """t as a function of x, the integrand in t, and the intervals that t runs through in turn."""
    waves = [e for e in subexpressions(f) if isinstance(e, sp.sin | sp.cos) and depends(e, x)]
    lines = [line for wave in waves if (line := coefficients(wave.args[0], x, 1)) and line[1].is_Rational]
    if not waves or len(lines) < len(waves):
        return None
    rates = [rate for _, rate in lines]
    rate = sp.Rational(math.gcd(*(r.p for r in rates)), math.lcm(*(r.q for r in rates)))
    if max(map(abs, rates)) > HIGHEST_DEGREE * rate:
        return None
    y, sine, cosine = sp.symbols("y s c", cls=sp.Dummy, real=True)
    plain = {sp.sin(y): sine, sp.cos(y): cosine}
    g = substitute(f, {w: sp.expand_trig(w.subs(x, y / rate)).xreplace(plain) for w in waves})
    if not g.free_symbols.isdisjoint((x, y)) or not g.is_rational_function(sine, cosine):
        return None
    # With a period of pi the whole angle will do, which halves the degree.
    if vanishes(g - substitute(g, {sine: -sine, cosine: -cosine})):
        point = {sine: t / sp.sqrt(1 + t**2), cosine: 1 / sp.sqrt(1 + t**2)}
    else:
        point, rate = {sine: 2 * t / (1 + t**2), cosine: (1 - t**2) / (1 + t**2)}, rate / 2
    ranges = _tangent_ranges(*(rate * end for end in interval))
    integrand = cancelled(substitute(g, point) / (rate * (1 + t**2)))
    return (sp.tan(rate * x), integrand, ranges) if ranges else None


def _tangent_ranges(lower: Expr, upper: Expr) -> list[Interval]:
    """The values of the tangent on each of its branches between two angles; none if these are not known."""
    ends = []
    for angle, side in ((lower, 1), (upper, -1)):
        turns = sp.nan if is_infinity(angle) else cancelled(angle / sp.pi) + sp.S.Half
        if turns.is_Integer:
            ends.append((int(turns) - (side < 0), -side * sp.oo))
        elif (bounds := turns is not sp.nan and number_bounds(turns)) and bounds[0].floor() == bounds[
            1
        ].floor():
            ends.append((int(bounds[0].floor()), sp.tan(angle)))
        else:
            return []
    (first, start), (last, stop) = ends
    if last - first > MOST_PERIODS:
        return []
    return [(start if k == first else -sp.oo, stop if k == last else sp.oo) for k in range(first, last + 1)]
