"""Closed forms of sums over k = 0, 1, ..., n, for terms that are hypergeometric or nearly so."""

from dataclasses import dataclass, field

import sympy as sp
from sympy.functions.combinatorial.numbers import stirling

from symbolic.algebra.arithmetic import minus, product_of, sum_of
from symbolic.algebra.building import (
    NONZERO,
    POSITIVE,
    ZERO,
    build,
    depends,
    positive,
    relation,
    substitute,
)
from symbolic.algebra.derivatives import derivative
from symbolic.algebra.polynomials import coefficients, collected, expanded, product
from symbolic.algebra.scalar.cases import has_sign
from symbolic.algebra.scalar.gammas import aligned
from symbolic.algebra.scalar.kernel import Kernel, written_out
from symbolic.algebra.scalar.normal_form import logarithm, normal
from symbolic.algebra.signs.facts import Facts
from symbolic.algebra.types import Expr, Symbol
from symbolic.integration.hypergeometric import hypergeometric, rising
from symbolic.integration.outcome import Closed, Move
from symbolic.integration.search import split_constant

HIGHEST_DEGREE = 12


@dataclass
class Term:
    """first * z**k * prod((a)_k for top) / prod((b)_k for bottom) / k!, times prod((k + a)**s for powers)."""

    first: Expr
    z: Expr
    top: list[Expr] = field(default_factory=lambda: [sp.S.One])
    bottom: list[Expr] = field(default_factory=list)
    powers: dict[Expr, Expr] = field(default_factory=dict)

    def include(self, a: Expr, power: int) -> None:
        """Multiply by (a)_k ** power."""
        grows, shrinks = (self.top, self.bottom) if power > 0 else (self.bottom, self.top)
        for _ in range(abs(power)):
            shrinks.remove(a) if a in shrinks else grows.append(a)


def closed_sum(f: Expr, k: Symbol, n: Expr, facts: Facts) -> Closed | None:
    """The sum of f, which is defined at each k; n may be infinite. k is an integer symbol."""
    inside = facts.within(k, sp.S.Zero, n, closed=True)
    constant, factors = split_constant(normal(f, inside), k)
    if constant == 0:
        return Closed(sp.true, sp.S.Zero)
    polynomial = [(g, p) for g, p in factors if p > 0 and g.is_polynomial(k)]
    alternating = [(g, p) for g, p in factors if g.is_Pow and g.base == -1]
    rest = [item for item in factors if item not in polynomial + alternating]
    weights = coefficients(product(sp.S.One, polynomial), k, HIGHEST_DEGREE)
    turns = coefficients(sum_of(*(g.exp * p for g, p in alternating)), k, 1)
    if (
        weights is None
        or turns is None
        or not turns[1].is_Integer
        or any(len(inside.signs(g)) != 1 for g, _ in rest)
    ):
        return None
    while len(weights) > 1 and not has_sign(weights[-1], NONZERO, facts):
        weights.pop()
    constant *= (-1) ** turns[0] * product_of(*(sp.S.NegativeOne**p for g, p in rest if inside.negative(g)))
    kernel = Kernel.of(product(sp.S.One, rest), k, inside)
    if (term := _term(kernel, (-1) ** turns[1], inside)) is None:
        found = _abel(kernel, inside) if len(weights) == 1 and n is sp.oo and not alternating else None
        return found and found.times(constant * weights[0])
    found = _infinite(term, weights, facts) if n is sp.oo else _finite(term, weights, n, facts)
    return found and found.times(constant * term.first)


def _term(kernel: Kernel, sign: Expr, inside: Facts) -> Term | None:
    k = kernel.x
    if set(kernel.terms) - {k}:
        return None
    term = Term(kernel.constant, product_of(sign, written_out(kernel.terms.get(k, sp.S.Zero))))
    for base, power in kernel.powers.items():
        argument = base.args[0] if isinstance(base, sp.gamma) else base
        if (line := coefficients(argument, k, 1)) is None or not inside.positive(argument):
            return None
        start, slope = line
        if not isinstance(base, sp.gamma):
            if not inside.positive(slope):
                return None
            term.first *= slope**power
            term.powers[expanded(start / slope)] = term.powers.get(expanded(start / slope), 0) + power
        elif slope.is_Integer and power.is_Integer and abs(slope * power) <= HIGHEST_DEGREE:
            # Gauss's multiplication formula, after reflection where the argument falls.
            way = 1 if slope > 0 else -1
            term.first *= build(sp.gamma, start) ** power
            term.z *= slope ** (slope * power)
            for j in range(abs(slope)):
                term.include(expanded(((start if way > 0 else 1 - start) + j) / abs(slope)), way * int(power))
        else:
            return None
    return term


def _falling(weights: list[Expr]) -> list[Expr]:
    """A polynomial's coefficients in the basis 1, k, k(k - 1), ..."""
    return [sum_of(*(c * stirling(i, j) for i, c in enumerate(weights))) for j in range(len(weights))]


def _weighted(term: Term, weights: list[Expr], facts: Facts) -> Expr:
    """The series with a polynomial factor: each falling power of k shifts the parameters."""
    parts = []
    for j, weight in enumerate(_falling(weights)):
        lead = (
            weight
            * term.z**j
            * product_of(*(rising(a, j) for a in term.top))
            / product_of(*(rising(b, j) for b in term.bottom))
        )
        if lead != 0:
            top, bottom = [a + j for a in term.top], [b + j for b in term.bottom]
            parts.append(lead * hypergeometric(top, bottom, term.z, facts))
    return sum_of(*parts)


def _absorb_powers(term: Term) -> bool:
    """(k + a)**s for whole s is a ratio of rising factorials."""
    if not all(s.is_Integer and abs(s) <= HIGHEST_DEGREE for s in term.powers.values()):
        return False
    for a, s in term.powers.items():
        term.first *= a**s
        term.include(a + 1, int(s))
        term.include(a, -int(s))
    return True


def _infinite(term: Term, weights: list[Expr], facts: Facts) -> Closed | None:
    size = -term.z if facts.negative(term.z) else term.z
    if (
        term.powers
        and (term.top, term.bottom) == ([1], [])
        and (found := _dirichlet(term, weights, size, facts))
    ):
        return found
    if not _absorb_powers(term) or not all(map(facts.positive, term.top + term.bottom)):
        return None
    valid, name = sp.true, "a hypergeometric series"
    if len(term.top) > len(term.bottom) + 1:
        return Closed(sp.false, sp.oo, moves=(Move("the ratio test"),))
    if len(term.top) == len(term.bottom) + 1:
        excess = sum_of(*term.bottom) - sum_of(*term.top) - len(weights) + 1
        valid = positive(minus(1, size))
        if 1 in facts.signs(excess) and has_sign(minus(size, 1), ZERO, facts):
            valid, term.z = positive(excess), term.z / size
    if facts.refutes(valid) or valid is sp.false:
        return Closed(sp.false, sp.oo, moves=(Move("the ratio test"),))
    if not term.bottom:
        name = (
            "the exponential series"
            if not term.top
            else "the geometric series"
            if term.top == [1]
            else "the binomial series"
        )
    move = Move((name, " in ", term.z), needs=valid)
    return Closed(valid, _weighted(term, weights, facts.assuming(valid)), moves=(move,))


def _dirichlet(term: Term, weights: list[Expr], size: Expr, facts: Facts) -> Closed | None:
    """z**k times powers of k + a: zeta, the polylogarithm, Lerch's function, and digamma."""
    z = term.z
    if len(term.powers) == 2 and set(term.powers.values()) == {-1} and z == 1 and len(weights) == 1:
        a, b = term.powers
        if has_sign(a - b, ZERO, facts):
            return Closed(sp.true, weights[0] * sp.polygamma(1, a), moves=(Move("the series for trigamma"),))
        value = weights[0] * (sp.polygamma(0, a) - sp.polygamma(0, b)) / (a - b)
        return Closed(sp.true, value, moves=(Move("partial fractions"),))
    if len(term.powers) != 1:
        return None
    ((a, power),) = term.powers.items()
    # The polynomial in powers of k + a.
    y = sp.Dummy()
    shifted = collected(sum_of(*(c * (y - a) ** i for i, c in enumerate(weights))), y)
    orders = {-power - sp.degree(g, y): c for g, c in shifted.items()}
    excess = -power - len(weights)
    edge = 1 in facts.signs(excess) and has_sign(minus(size, 1), ZERO, facts)
    valid, z = (positive(excess), z / size) if edge else (positive(minus(1, size)), z)
    if valid is sp.false or facts.refutes(valid):
        return Closed(sp.false, sp.oo, moves=(Move("the series of a power"),))
    value = sum_of(*(c * _lerch(z, s, a) for s, c in orders.items()))
    return Closed(valid, value, moves=(Move("the zeta series" if z == 1 else "the polylogarithm's series"),))


def _lerch(z: Expr, s: Expr, a: Expr) -> Expr:
    if z == 1:
        return build(sp.zeta, s, *[a] * (a != 1))
    if s.is_Integer and s <= 0:
        w = sp.Dummy()
        value = 1 / (1 - w)
        for _ in range(-s):
            value = a * value + w * derivative(value, w)
        return substitute(value, {w: z})
    if not (a.is_Integer and a <= HIGHEST_DEGREE):
        return build(sp.lerchphi, z, s, a)
    whole = -build(sp.log, minus(1, z)) if s == 1 else build(sp.polylog, s, z)
    return (whole - sum_of(*(z**j / sp.S(j) ** s for j in range(1, a)))) / z**a


def _abel(kernel: Kernel, inside: Facts) -> Closed | None:
    """sum((k + a)**(k - 1) * z**k / k!), Lambert's series."""
    k = kernel.x
    for g in kernel.terms:
        logs = g.atoms(sp.log)
        if len(logs) == 1 and (line := coefficients(next(iter(logs)).args[0], k, 1)):
            a = line[0] / line[1]
            for extra in (0, 1):
                model = (k - 1 + extra) * logarithm(k + a, inside) - logarithm(sp.gamma(k + 1), inside)
                rest = Kernel.from_log(normal(aligned(kernel.log_shape - model), inside), k)
                if not rest.powers and set(rest.terms) <= {k} and not depends(a, k):
                    rate = rest.terms.get(k, sp.S.Zero)
                    tree = -sp.LambertW(-written_out(rate))
                    value = (tree / written_out(rate)) ** a / (1 - tree if extra else a)
                    valid = relation(-1 - rate, POSITIVE if extra else POSITIVE | ZERO)
                    return Closed(
                        valid, kernel.constant * rest.constant * value, moves=(Move("Lambert's series"),)
                    )
    return None


def _finite(term: Term, weights: list[Expr], n: Expr, facts: Facts) -> Closed | None:
    if not _absorb_powers(term):
        return None
    z, ending = term.z, expanded(-n)
    if ending in term.top:
        others = list(term.top)
        others.remove(ending)
        if len(others) == len(term.bottom) == 1 and z == 1:
            return _vandermonde(others[0], term.bottom[0], weights, n, facts)
        # A factor (1 - z)**(n - j) must not be zero to a negative power.
        safe = len(weights) == 1 or has_sign(1 - z, NONZERO, facts)
        if (
            all(map(facts.positive, term.bottom))
            and safe
            and (len(others) <= len(term.bottom) and (len(weights) == 1 or not others or facts.negative(z)))
        ):
            name = "a terminating hypergeometric series" if term.bottom else "the binomial theorem"
            return Closed(sp.true, _weighted(term, weights, facts), moves=(Move(name),))
    if (term.top, term.bottom) == ([1], []):
        if has_sign(z - 1, ZERO, facts):
            value = sum_of(*(c * rising(n + 1 - j, j + 1) / (j + 1) for j, c in enumerate(_falling(weights))))
            return Closed(sp.true, value, moves=(Move("sums of powers"),))
        w = sp.Dummy()
        value, total = (1 - w ** (n + 1)) / (1 - w), sp.S.Zero
        for c in weights:
            total, value = total + c * value, w * derivative(value, w)
        return Closed(sp.true, substitute(total, {w: z}), moves=(Move("the finite geometric series"),))
    if not term.top and not term.bottom and len(weights) == 1 and facts.positive(z):
        value = weights[0] * sp.exp(z) * build(sp.uppergamma, n + 1, z) / build(sp.gamma, n + 1)
        return Closed(sp.true, value, moves=(Move("the truncated exponential series"),))
    return None


def _vandermonde(b: Expr, c: Expr, weights: list[Expr], n: Expr, facts: Facts) -> Closed | None:
    """2F1(-n, b; c; 1) = (c - b)_n / (c)_n, and its moments."""

    def pochhammer(a: Expr) -> Expr | None:
        if facts.positive(a):
            return build(sp.gamma, a + n) / build(sp.gamma, a)
        falls = facts.positive(1 - a - n)
        return sp.Pow(-1, n) * build(sp.gamma, 1 - a) / build(sp.gamma, 1 - a - n) if falls else None

    above, below = pochhammer(expanded(c - b)), pochhammer(c)
    divisors = [rising(expanded(1 + b - c - n), j) for j in range(len(weights))]
    if above is None or below is None or not all(map(facts.nonzero, divisors)):
        return None
    moments = (
        w * (-1) ** j * rising(-n, j) * rising(b, j) / divisors[j] for j, w in enumerate(_falling(weights))
    )
    return Closed(
        sp.true, sp.powsimp(above / below) * sum_of(*moments), moves=(Move("Vandermonde's identity"),)
    )
