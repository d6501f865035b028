"""Other forms of an inequality: with its log, its root or its exponential set apart."""

from collections.abc import Iterator
from dataclasses import dataclass

import sympy as sp

from symbolic.algebra.building import NEGATIVE, NONZERO, POSITIVE, depends, subexpressions, symbols_of
from symbolic.algebra.polynomials import expanded
from symbolic.algebra.scalar.normal_form import logarithm, normal
from symbolic.algebra.scalar.tidying import size
from symbolic.algebra.signs.facts import Facts
from symbolic.algebra.types import Expr, Symbol
from symbolic.proving.inequalities.goals import is_transcendental, outside

# A derivative does away with these, unless something that varies multiplies them.
_PRIMITIVES = (
    sp.log,
    sp.atan,
    sp.asin,
    sp.acos,
    sp.erf,
    sp.erfc,
    sp.erfi,
    sp.Ei,
    sp.uppergamma,
    sp.polygamma,
)
MOST_APART = 3


@dataclass(frozen=True)
class Comparison:
    """A gap as `larger - smaller`, where one of the two is a root or a power to be undone."""

    larger: Expr
    smaller: Expr
    by_logs: bool

    def undone(self, facts: Facts) -> Expr:
        """A gap of the same sign, where both sides are positive; for squares, not negative."""
        if self.by_logs:
            return logarithm(self.larger, facts) - logarithm(self.smaller, facts)
        return expanded(self.larger**2 - self.smaller**2)


def _is_root(factor: Expr) -> bool:
    return factor.is_Pow and factor.exp.is_Rational and factor.exp.q == 2 and bool(symbols_of(factor))


def _grows(factor: Expr) -> bool:
    """Whether its log is simpler than it is."""
    if factor.is_Pow and factor.exp.is_Integer:
        return _grows(factor.base)
    is_power = isinstance(factor, sp.exp | sp.gamma) or factor.is_Pow and not _is_root(factor)
    return is_power and bool(symbols_of(factor))


def comparisons(gap: Expr, facts: Facts) -> Iterator[Comparison]:
    """The ways to set the terms that share a root or a power against the rest."""
    terms = sp.Add.make_args(gap)
    factors = dict.fromkeys(f for term in terms for f in sp.Mul.make_args(term) if _is_root(f) or _grows(f))
    seen = set()
    for factor in sorted(factors, key=lambda f: (_grows(f), size(f)), reverse=True):
        own = sp.Add(*(term for term in terms if factor in sp.Mul.make_args(term)))
        rest = sp.Add(*(term for term in terms if factor not in sp.Mul.make_args(term)))
        if rest == 0 or len(seen) == MOST_APART or (signs := facts.signs(own)) >= NONZERO:
            continue
        sides = (own, -rest) if 1 in signs else (rest, -own)
        if (comparison := Comparison(*sides, _grows(factor))) not in seen:
            seen.add(comparison)
            yield comparison


def without_a_log(gap: Expr, facts: Facts) -> Iterator[Expr]:
    """For each log that the gap is linear in, what is under it less the value at which the gap is zero."""
    for log in [part for part in subexpressions(gap) if isinstance(part, sp.log)][:MOST_APART]:
        own = [term for term in sp.Add.make_args(gap) if _degree(term, log) == 1]
        weight, rest = sp.Add(*(term / log for term in own)), gap - sp.Add(*own)
        if not rest.has(log) and (signs := facts.signs(weight)) in (POSITIVE, NEGATIVE):
            yield min(signs) * (log.args[0] - normal(sp.exp(-rest / weight), facts))


def multiples(f: Expr, x: Symbol, facts: Facts) -> list[Expr]:
    """f, and its positive multiples in which a term that a derivative does away with stands alone."""
    primitives = [part for part in subexpressions(f) if isinstance(part, _PRIMITIVES) and depends(part, x)]
    if not primitives and _mixes(f, x):
        primitives = [x]
    found = [f]
    for primitive in primitives[:MOST_APART]:
        terms = {term: _degree(term, primitive) for term in sp.Add.make_args(expanded(f))}
        if (top := max(terms.values())) > 0:
            weight = sp.Add(*(term / primitive**top for term, degree in terms.items() if degree == top))
            rest = sp.Add(*(term for term, degree in terms.items() if degree != top))
            if depends(weight, x) and (signs := facts.signs(weight)) in (POSITIVE, NEGATIVE):
                found.append(min(signs) * (primitive**top + expanded(rest / weight)))
    return list(dict.fromkeys(found))


def _degree(term: Expr, base: Expr) -> int:
    powers = (factor.as_base_exp() for factor in sp.Mul.make_args(term))
    return next((int(exponent) for own, exponent in powers if own == base and exponent.is_Integer), 0)


def _mixes(f: Expr, x: Symbol) -> bool:
    """Whether x stands both inside and outside transcendental terms."""
    return x in outside(f) and any(is_transcendental(p) and depends(p, x) for p in subexpressions(f))


def hardness(f: Expr, x: Symbol) -> int:
    """How many unlike terms of x keep it from being algebraic."""
    parts = (part for part in subexpressions(f) if is_transcendental(part) and depends(part, x))
    kinds = {(p.base, p.exp.as_coeff_Mul()[1]) if p.is_Pow or isinstance(p, sp.exp) else p for p in parts}
    return len(kinds) + _mixes(f, x)
