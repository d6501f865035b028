"""A caller's own SymPy objects, in the checker's terms."""

from __future__ import annotations

from dataclasses import replace

import sympy as sp

from symbolic.algebra.building import (
    conjuncts,
    indicator,
    piecewise,
)
from symbolic.algebra.inputs import exact
from symbolic.algebra.sums.statistics import elements
from symbolic.algebra.types import Condition, Expr, Symbol
from symbolic.errors import SymbolicError
from symbolic.proving.scalar.claims import Claim, counts_in, declarations, variables_of
from symbolic.proving.scalar.unevaluated import BINDERS, Label, Slope, for_all, written


class _Importer:
    """Rewrites a caller's SymPy objects in our terms: real symbols, exact numbers, one limit to a sum."""

    def __init__(self) -> None:
        self.originals: dict[Symbol, Symbol] = {}
        self.declared: list[Condition] = []

    def __call__(self, expr: Expr) -> Expr:
        if isinstance(expr, sp.IndexedBase):
            label = Label(expr.name, real=True)
            return sp.IndexedBase(label)
        if isinstance(expr, sp.Idx):
            return self(expr.label)
        if expr.is_Symbol:
            ours = (
                expr
                if expr.is_real
                else sp.Symbol(expr.name, real=True)
                if type(expr) is sp.Symbol
                else self._dummy(expr)
            )
            self.originals[ours] = expr
            return ours
        if expr.is_Float:
            return exact(expr)
        if isinstance(expr, sp.Derivative):
            value = self(expr.expr)
            for x in map(self, expr.variables):
                value = Slope(value, x, x)
            return value
        if isinstance(expr, BINDERS):
            value = self(expr.function)
            for limit in expr.limits:
                if len(limit) != 3:
                    raise SymbolicError(f"{expr} needs both of its limits")
                value = written(expr.func, value, tuple(map(self, limit)))
            return value
        if isinstance(expr, sp.Contains) and expr.args[1] is not sp.S.Integers:
            return self(_as_inequalities(*expr.args))
        args = [self(arg) for arg in expr.args]
        if isinstance(expr, sp.KroneckerDelta):
            return indicator(written(sp.Eq, *args[:2]))
        if isinstance(expr, sp.Indexed):
            pattern = sp.Indexed(args[0], *sp.symbols(f"_i:{len(args) - 1}", real=True))
            self.declared += declarations(expr, pattern)
        if all(new is old for new, old in zip(args, expr.args, strict=True)):
            return expr
        return piecewise([pair.args for pair in args]) if expr.is_Piecewise else written(expr.func, *args)

    def _dummy(self, symbol: Symbol) -> Symbol:
        return next((k for k, v in self.originals.items() if v == symbol), sp.Dummy(symbol.name, real=True))


def _as_inequalities(value: Expr, members: Expr) -> Condition:
    if members in (sp.S.Naturals, sp.S.Naturals0) or isinstance(members, sp.Range) and members.step == 1:
        ends = [value >= members.inf, *([value <= members.sup] if members.sup.is_finite else [])]
        return sp.And(written(sp.Contains, value, sp.S.Integers), *ends)
    if not isinstance(members, sp.Interval | sp.FiniteSet | sp.Union):
        raise SymbolicError(
            f"cannot assume membership of {members}; use an interval, a finite set or whole numbers"
        )
    return members.as_relational(value)


def _generalised(condition: Condition, claim: Claim) -> Condition:
    """The condition for each value of its indices, such as i in x[i] > 0, but not of a sample size n."""
    indices = {index for element in elements(condition) for index in element.indices}
    counts = counts_in([claim.left, claim.right, *claim.given])
    for i in variables_of(condition):
        if i in indices and i not in counts:
            condition = for_all(condition, i)
    return condition


def imported(claim: Claim) -> Claim:
    """A claim made of a caller's own SymPy objects, in our terms."""
    convert = _Importer()
    left, right = convert(claim.left), convert(claim.right)
    given, wrt = list(map(convert, claim.given)), tuple(map(convert, claim.wrt))
    ours = Claim(left, right, claim.relation, conjuncts(*given, *convert.declared), wrt)
    return replace(ours, given=tuple(_generalised(condition, ours) for condition in ours.given))
