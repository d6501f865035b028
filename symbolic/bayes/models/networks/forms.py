"""Results in the form that a statistician writes: sums of squares and of precisions stay as they are."""

import math
from collections.abc import Callable
from typing import Any

import sympy as sp

from symbolic.algebra.building import ZERO, build, relation, subexpressions, substitute
from symbolic.algebra.polynomials import cancelled
from symbolic.algebra.scalar.tidying import compact
from symbolic.algebra.signs.facts import Facts
from symbolic.algebra.types import Expr
from symbolic.bayes.models.networks.indicators import Indicator, Requires
from symbolic.bayes.models.networks.plates import Plates
from symbolic.bayes.models.networks.separation import Terms, merged
from symbolic.deadline import attempt

# Cancelling must save this much to be worth the loss of the form that was written.
_WORTHWHILE = 0.7
_LONGEST_CANCELLED = 150


@sp.cacheit
def length(expr: Expr) -> int:
    if isinstance(expr, sp.Sum):
        return 1 + length(expr.function)
    if expr.is_Pow and expr.exp == -1:
        return length(expr.base)
    if expr.is_Add or expr.is_Mul or expr.is_Pow or expr.is_Function:
        return sum(map(length, expr.args)) + (not expr.is_Mul)
    return int(expr != -1)


def _pulled(expr: Expr) -> list[Expr]:
    """Its factors, with those that all the terms of a sum share taken out, so that they cancel."""
    if expr.is_Mul:
        return [factor for arg in expr.args for factor in _pulled(arg)]
    if expr.is_Pow and expr.exp.is_Integer:
        return [factor**expr.exp for factor in _pulled(expr.base)]
    if not expr.is_Add:
        return [expr]
    terms = [sp.Mul.make_args(_product(_pulled(term))) for term in expr.args]
    shared = [factor for factor in terms[0] if not factor.is_Number and all(factor in term for term in terms)]
    rest = sp.Add(*(sp.Mul(*(factor for factor in term if factor not in shared)) for term in terms))
    numbers = [term.as_coeff_Mul()[0] for term in sp.Add.make_args(rest)]
    common = sp.Rational(math.gcd(*(c.p for c in numbers)), math.gcd(*(c.q for c in numbers)))
    return [common, *shared, rest / common] if common else [common]


def _product(factors: list[Expr]) -> Expr:
    """A minus sign goes into a difference."""
    sign = sp.Mul(*(factor for factor in factors if factor.is_Number))
    for place, factor in enumerate(factors if sign < 0 else ()):
        if factor.is_Add and any(term.could_extract_minus_sign() for term in factor.args):
            return sp.Mul(-1, *factors[:place], -factor, *factors[place + 1 :])
    return sp.Mul(*factors)


def with_gammas_aligned(expr: Expr) -> Expr:
    """Gamma(z + 1) as z * Gamma(z), where both occur."""
    gammas = {g.args[0]: g for g in expr.atoms(sp.gamma)}
    return substitute(expr, {g: (z - 1) * gammas[z - 1] for z, g in gammas.items() if z - 1 in gammas})


def _has_fraction(expr: Expr) -> bool:
    return any(part.is_Pow and part.exp.is_negative and part.base.is_Add for part in subexpressions(expr))


def simplest(expr: Expr, plates: Plates) -> Expr:
    if not expr.args:
        return expr
    sizes = {f: f.args[0] for f in expr.atoms(sp.Abs) if -1 not in plates.knowledge.of(f.args[0])}
    expr = substitute(expr, sizes) if sizes else expr
    roots = [f for f in sp.Mul.make_args(expr) if f.is_Pow and f.exp.is_Rational and f.exp.q == 2]
    if roots:
        square = simplest(sp.Mul(*(root.base**root.exp.p for root in roots)), plates)
        root = sp.Pow(square, sp.S.Half, evaluate=square.is_number or not square.args)
        return simplest(sp.Mul(*(f for f in sp.Mul.make_args(expr) if f not in roots)), plates) * root
    expr = _product(_pulled(_with_sums_joined(_with_like_terms_joined(expr), plates)))
    if _has_fraction(expr) and length(expr) <= _LONGEST_CANCELLED and not expr.has(sp.MatrixExpr):
        short = attempt(lambda: compact(expr, Facts()))
        if short is not None and length(short) < _WORTHWHILE * length(expr):
            return short
    return expr


def _with_like_terms_joined(expr: Expr) -> Expr:
    """(n - 1)/v + 1/v as n/v."""
    if not expr.is_Add or expr.has(sp.MatrixExpr):
        return expr
    spread = sp.Add(*(sp.expand_mul(term, deep=False) for term in expr.args))
    return spread if len(sp.Add.make_args(spread)) < len(expr.args) else expr


def _addends(expr: Expr) -> list[Expr]:
    """The terms of the expression, with each sum of fractions a factor of just one."""
    if expr.is_Add:
        return [term for arg in expr.args for term in _addends(arg)]
    nested = [f for f in sp.Mul.make_args(expr) if f.is_Add and any(map(_has_fraction, f.atoms(sp.Sum)))]
    return [expr / nested[0] * term for term in _addends(nested[0])] if len(nested) == 1 else [expr]


def _with_sums_joined(expr: Expr, plates: Plates) -> Expr:
    """Sums of fractions over one range as one sum, if that cancels."""
    if not any(map(_has_fraction, expr.atoms(sp.Sum))):
        return expr
    if expr.is_Mul or expr.is_Pow:
        return expr.func(*(_with_sums_joined(arg, plates) for arg in expr.args))
    if not expr.is_Add:
        return expr
    groups: dict[Any, list[tuple[Expr, Expr]]] = {}
    others = []
    for term in _addends(expr):
        sums = [f for f in sp.Mul.make_args(term) if isinstance(f, sp.Sum)]
        if len(sums) == 1:
            groups.setdefault(tuple(sums[0].limits[0][1:]), []).append((term / sums[0], sums[0]))
        else:
            others.append(term)
    for ends, pairs in groups.items():
        limit = plates.index(*ends)
        body = sp.Add(*(weight * plates.body_at(total, limit[0]) for weight, total in pairs))
        if len(pairs) > 1 and length(body) <= 3 * _LONGEST_CANCELLED:
            body = attempt(lambda body=body: cancelled(body)) or body
        others.append(plates.total(body, limit))
    return min(expr, sp.Add(*others), key=length)


def exponential(terms: Terms, plates: Plates, split: Callable[[Expr], Terms]) -> Expr:
    """exp of a log density, with one power for each log, and one product for the sums of logs on each plate.

    `split` gives the terms of such a sum's body.
    """
    powers: dict[Expr, Expr] = {}
    plated: dict[Any, list[tuple[Expr, Expr]]] = {}
    factors, exponent = [], []
    for g, weight in terms.items():
        term = sp.Mul.make_args(weight * g if weight.func is sp.log else g)
        inner = next((f for f in term if isinstance(f, sp.log | sp.loggamma | Requires)), None)
        if isinstance(inner, Requires):
            factors.append(Indicator(inner.args[0] | relation(weight * g / inner, ZERO)))
        elif inner is not None:
            base = inner.args[0] if isinstance(inner, sp.log) else sp.gamma(inner.args[0], evaluate=False)
            powers[base] = powers.get(base, 0) + simplest(weight * g / inner, plates)
        elif isinstance(g, sp.Sum) and g.has(sp.log, sp.loggamma, Requires):
            plated.setdefault(tuple(g.limits[-1][1:]), []).append((weight, g))
        else:
            exponent.append(simplest(weight, plates) * g)
    for ends, sums in plated.items():
        limit = plates.index(*ends)
        body = sp.Add(*(weight * plates.body_at(total, limit[0]) for weight, total in sums))
        factors.append(plates.closed(sp.Product, exponential(split(body), plates, split), limit))
    factors += [build(sp.Pow, base, power) for base, power in powers.items()]
    return with_gammas_aligned(build(sp.Mul, *factors, build(sp.exp, sp.Add(*exponent))))


def _with_logs_apart(expr: Expr) -> list[Expr]:
    """The terms of a log density, also where they share a weight."""
    if expr.is_Add:
        return [term for arg in expr.args for term in _with_logs_apart(arg)]
    sums, rest = sp.sift(sp.Mul.make_args(expr), lambda f: f.is_Add and f.has(sp.log), binary=True)
    if len(sums) != 1:
        return [expr]
    logs, others = sp.sift(sums[0].args, lambda term: term.has(sp.log), binary=True)
    return [sp.Mul(*rest, term) for term in (*logs, sp.Add(*others))]


def as_written(log: Expr, plates: Plates) -> Expr:
    """exp(log), with nothing collected."""

    def split(expr: Expr) -> Terms:
        pairs = (
            sp.sift(sp.Mul.make_args(term), lambda f: isinstance(f, sp.Sum), binary=True)
            for term in _with_logs_apart(expr)
        )
        return merged(
            (sums[0], sp.Mul(*sums[1:], *rest)) if sums else (sp.Mul(*rest), sp.S.One) for sums, rest in pairs
        )

    return exponential(split(log), plates, split)
