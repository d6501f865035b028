"""Hypergeometric series, written with simpler functions where they can be."""

import sympy as sp

from symbolic.algebra.arithmetic import exp_of, minus, power_of, product_of, quotient, sum_of
from symbolic.algebra.building import NONZERO, POSITIVE, ZERO, build
from symbolic.algebra.derivatives import derivative
from symbolic.algebra.polynomials import coefficients, expanded
from symbolic.algebra.scalar.cases import has_sign
from symbolic.algebra.signs.facts import Facts
from symbolic.algebra.types import Expr

HALF = sp.S.Half
MOST_TERMS = 24


def rising(a: Expr, k: int) -> Expr:
    return product_of(*(sum_of(a, j) for j in range(k)))


def _term(top: list[Expr], bottom: list[Expr], z: Expr, k: int) -> Expr:
    return (
        product_of(*(rising(a, k) for a in top))
        / product_of(*(rising(b, k) for b in bottom))
        * z**k
        / sp.factorial(k)
    )


def _small_whole(a: Expr, least: int) -> bool:
    return bool(a.is_Integer and least <= a <= MOST_TERMS)


def hypergeometric(top: list[Expr], bottom: list[Expr], z: Expr, facts: Facts) -> Expr:
    """pFq(top; bottom; z), where it converges. The lower parameters are positive."""
    top, bottom = [expanded(sp.S(a)) for a in top], [expanded(sp.S(b)) for b in bottom]
    for b in list(bottom):
        if b in top:
            top.remove(b)
            bottom.remove(b)
    if z == 0:
        return sp.S.One
    if not bottom and len(top) < 2:
        return power_of(minus(1, z), -top[0]) if top else exp_of(z)
    for a in top:
        if _small_whole(-a, 0):
            return sum_of(*(_term(top, bottom, z, k) for k in range(1 - a)))
    reduce = {(0, 1): _bessel, (1, 1): _kummer, (2, 1): _gauss}.get((len(top), len(bottom)))
    value = reduce(*top, *bottom, z, facts) if reduce else None
    value = _from_earlier_start(top, bottom, z, facts) if value is None else value
    return sp.hyper(top, bottom, z) if value is None else value


def _from_earlier_start(top: list[Expr], bottom: list[Expr], z: Expr, facts: Facts) -> Expr | None:
    """With 1 above and a whole m below, the series is a simpler one less its first m - 1 terms."""
    whole = next((b for b in bottom if _small_whole(b, 2)), None)
    if whole is None or 1 not in top:
        return None
    shift = int(whole) - 1
    above, below = list(top), list(bottom)
    above.remove(sp.S.One)
    below.remove(whole)
    above, below = [a - shift for a in above], [b - shift for b in below]
    if not all(map(facts.positive, below)) or not all(
        has_sign(rising(a, shift), NONZERO, facts) for a in above
    ):
        return None
    if has_sign(z, ZERO, facts):
        return sp.S.One
    head = sum_of(*(_term(above, below, z, k) for k in range(shift)))
    return quotient(minus(hypergeometric(above, below, z, facts), head), _term(above, below, z, shift))


def _bessel(b: Expr, z: Expr, facts: Facts) -> Expr | None:
    if not facts.positive(z):
        return None
    root = 2 * sp.sqrt(z)
    if b in (HALF, 3 * HALF):
        return sp.cosh(root) if b == HALF else sp.sinh(root) / root
    return sp.gamma(b) * z ** ((1 - b) / 2) * sp.besseli(b - 1, root)


def _kummer(a: Expr, b: Expr, z: Expr, facts: Facts) -> Expr | None:
    if _small_whole(expanded(a - b), 1):
        return sp.exp(z) * hypergeometric([b - a], [b], -z, facts)
    if _small_whole(a, 2) and _small_whole(b, int(a) + 1):
        if has_sign(z, ZERO, facts):
            return sp.S.One
        # Each derivative raises both parameters by one.
        w = sp.Dummy(positive=True)
        value = hypergeometric([1], [b - a + 1], w, facts)
        for _ in range(a - 1):
            value = expanded(derivative(value, w))
        return rising(b - a + 1, a - 1) / sp.factorial(a - 1) * value.xreplace({w: z})
    if expanded(b - 2 * a) == 0 and a != 1:
        order = a - HALF
        if not order.is_Integer:
            return sp.exp(z / 2) * sp.hyper([], [a + HALF], z**2 / 16)
        if order != 0 and has_sign(z, ZERO, facts):
            return sp.S.One
        return sp.exp(z / 2) * sp.gamma(order + 1) * (z / 4) ** -order * sp.besseli(order, z / 2)
    if expanded(b - a) == 1 and a != 1 and facts.negative(z) and facts.positive(a):
        return a * (-z) ** -a * build(sp.lowergamma, a, -z)
    if a == 1 and not b.is_Integer and facts.positive(z) and facts.positive(b - 1):
        return (b - 1) * sp.exp(z) * z ** (1 - b) * build(sp.lowergamma, b - 1, z)
    return None


def _gauss(a: Expr, b: Expr, c: Expr, z: Expr, facts: Facts) -> Expr | None:
    if z == 1 and all(map(facts.positive, (c - a, c - b))):
        return sp.gamma(c) * sp.gamma(c - a - b) / (sp.gamma(c - a) * sp.gamma(c - b))
    if z != 1 and any(_small_whole(expanded(p - c), 1) for p in (a, b)) and facts.positive(1 - z):
        return (1 - z) ** (c - a - b) * hypergeometric([c - a, c - b], [c], z, facts)
    if z != 1:
        for p, q in ((a, b), (b, a)):
            if _small_whole(2 * q, 1) and _small_whole(c - q, 1) and _is_elementary(p, q, c, facts):
                return sp.S.One if has_sign(z, ZERO, facts) else _by_euler(p, q, c, z, facts)
    return None


def _is_elementary(a: Expr, b: Expr, c: Expr, facts: Facts) -> bool:
    """Chebyshev's cases, as far as they need no split on the value of a."""
    if not b.is_Integer:
        return _small_whole(2 * a, -MOST_TERMS)
    return a.is_Rational or all(facts.nonzero(a - k) for k in range(1, c))


def _by_euler(a: Expr, b: Expr, c: Expr, z: Expr, facts: Facts) -> Expr:
    """Euler's integral of t**(b - 1) * (1 - t)**(c - b - 1) * (1 - z*t)**-a, term by term in u = 1 - z*t."""
    u, lowest = sp.Dummy("u"), sp.S.One if b.is_Integer else HALF
    t = (1 - u) / z
    weights = coefficients(t ** (b - lowest) * (1 - t) ** (c - b - 1), u, int(c)) or []
    moment = _plain_moment if b.is_Integer else _root_moment
    terms = (weight * moment(a - k, z, facts) for k, weight in enumerate(weights) if weight != 0)
    return rising(b, int(c - b)) / sp.factorial(c - b - 1) * sum_of(*terms)


def _plain_moment(a: Expr, z: Expr, facts: Facts) -> Expr:
    """The integral of (1 - z*t)**-a from 0 to 1."""
    return -sp.log(1 - z) / z if a == 1 else (1 - power_of(1 - z, 1 - a)) / (z * (1 - a))


def _root_moment(a: Expr, z: Expr, facts: Facts) -> Expr:
    """The integral of (1 - z*t)**-a / sqrt(t) from 0 to 1, by parts down to a = 0, 1/2 or 1."""
    if a > 1:
        return ((1 - z) ** (1 - a) + (a - 3 * HALF) * _root_moment(a - 1, z, facts)) / (a - 1)
    if a <= 0:
        return sp.S(2) if a == 0 else ((1 - z) ** -a - a * _root_moment(a + 1, z, facts)) / (HALF - a)
    if has_sign(z, POSITIVE, facts):
        return 2 * (sp.atanh if a == 1 else sp.asin)(sp.sqrt(z)) / sp.sqrt(z)
    return 2 * (sp.atan if a == 1 else sp.asinh)(sp.sqrt(-z)) / sp.sqrt(-z)
