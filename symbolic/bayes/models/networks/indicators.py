"""Conditions inside a log density, as terms that SymPy never looks into.

A Piecewise would not do: SymPy moves its condition out of a sum, index and all.
"""

from collections.abc import Callable
from typing import Any

import sympy as sp

from symbolic.algebra.building import (
    SIGNS_OF,
    ZERO,
    build,
    conjuncts,
    indicator,
    negation,
    piecewise,
    relation,
    substitute,
    unevaluated,
)
from symbolic.algebra.types import Condition, Expr
from symbolic.bayes.models.networks.references import indices_of, references


def _settled(condition: Condition) -> Condition:
    """The condition, with i = i and t - 1 < t decided, and data on the left of an equation."""
    if isinstance(condition, sp.And | sp.Or):
        return condition.func(*map(_settled, condition.args))
    if (signs := SIGNS_OF.get(type(condition))) is None:
        return condition
    if (gap := condition.lhs - condition.rhs).is_Number:
        return relation(gap, signs)
    if len(signs - ZERO) == 1:
        return condition
    left, right = sorted(
        condition.args, key=lambda side: (not side.has(sp.Indexed), side.is_Number, side.sort_key())
    )
    return relation(left, signs, right)


class Indicator(sp.Expr):
    """One where the condition holds, and zero elsewhere."""

    is_commutative = is_real = is_nonnegative = True  # pyright: ignore[reportAssignmentType]

    def __new__(cls, condition: Condition) -> Any:
        condition = _settled(sp.S(condition))
        if isinstance(condition, sp.And):
            return sp.Mul(*map(cls, condition.args))
        if condition is sp.true or condition is sp.false:
            return sp.Integer(bool(condition))
        return super().__new__(cls, condition)

    def _eval_power(self, exponent: Expr) -> Expr:  # pyright: ignore[reportIncompatibleMethodOverride]
        return self if exponent.is_positive else None

    def _sympystr(self, printer: Any) -> str:
        return printer._print(indicator(self.args[0]))

    _latex = _sympystr


class Requires(sp.Expr):
    """The log of an indicator: times any weight but zero, it rules out what breaks the condition."""

    is_commutative = True

    def __new__(cls, condition: Condition) -> Any:
        parts = conjuncts(_settled(condition))
        return sp.Add(*(sp.Expr.__new__(cls, part) for part in parts if part is not sp.true))


def with_truth(expr: Expr, condition: Condition, truth: bool) -> Expr:
    """The expression where a condition is known to hold, or known to fail."""
    known = {_settled(condition): sp.S(truth), _settled(negation(condition)): sp.S(not truth)}
    return substitute(expr, known)


def guarded(term: Expr) -> Expr:
    """A product, with the indicators among its factors taken to be one inside the others."""
    guards = [factor for factor in sp.Mul.make_args(term) if isinstance(factor, Indicator)]
    for guard in guards:
        if len(term.args) > 1 and guard in term.args:
            test, rest = guard.args[0], sp.Mul(*(f for f in term.args if f != guard))
            rest = with_truth(rest, test, True)
            if isinstance(test, sp.Eq) and isinstance(test.lhs, sp.Indexed) and test.rhs.is_Symbol:
                # Where z[i] = k, mu[z[i]] is mu[k].
                chosen = (r for r in references(rest) if test.lhs in indices_of(r))
                rest = substitute(rest, {r: substitute(r, {test.lhs: test.rhs}) for r in chosen})
            term = guard * rest
    return term


def rewritten(expr: Expr, rule: Callable[[Expr], Expr]) -> Expr:
    """The expression with a rule applied to each part, innermost first."""
    if not expr.args or isinstance(expr, sp.IndexedBase | sp.MatrixSymbol):
        return rule(expr)
    args = [rewritten(arg, rule) for arg in expr.args]
    if all(new is old for new, old in zip(args, expr.args, strict=True)):
        return rule(expr)
    if isinstance(expr, sp.Sum | sp.Product | sp.Integral):
        return rule(unevaluated(expr.func, *args))
    return rule(sp.Piecewise(*args, evaluate=False) if expr.is_Piecewise else build(expr.func, *args))


def with_indicators(expr: Expr) -> Expr:
    """The expression with each Piecewise as a sum over its cases."""

    def cases(part: Expr) -> Expr:
        if not isinstance(part, sp.Piecewise):
            return part
        *first, (value, condition) = part.args
        value *= Indicator(condition)
        for earlier, condition in reversed(first):
            value = Indicator(condition) * earlier + Indicator(negation(condition)) * value
        return value

    return rewritten(expr, cases) if expr.has(sp.Piecewise) else expr


def published(expr: Expr) -> Expr:
    """The expression with cases for indicators, so that what one guards is worked out only if it holds."""

    def cases(part: Expr) -> Expr:
        if isinstance(part, Indicator):
            return indicator(part.args[0])
        if part.is_Pow and _is_guarded(part.exp):
            value, condition = part.exp.args[0]
            return piecewise([(build(sp.Pow, part.base, value), condition), (sp.S.One, sp.true)])
        if part.is_Mul and not part.is_Matrix and (guards := [f for f in part.args if _is_guarded(f)]):
            value = sp.Mul(*(f.args[0].expr if f in guards else f for f in part.args))
            return piecewise([(value, sp.And(*(f.args[0].cond for f in guards))), (sp.S.Zero, sp.true)])
        return part

    return rewritten(expr, cases) if expr.has(Indicator) else expr


def _is_guarded(expr: Expr) -> bool:
    return expr.is_Piecewise and expr.args[1:] == ((0, True),)
