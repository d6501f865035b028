"""A claim's sides at an exact point, as exact numbers or rigorous balls."""

from __future__ import annotations

from typing import Any

import sympy as sp
from flint import arb, fmpq
from sympy.core.function import AppliedUndef

from symbolic.algebra.balls import Compiler, Number, Program, Values, holds
from symbolic.algebra.building import is_infinity, piecewise, subexpressions
from symbolic.algebra.precision import precision
from symbolic.algebra.signs.facts import Facts
from symbolic.algebra.sums.statistics import Largest
from symbolic.algebra.types import Condition, Expr
from symbolic.deadline import checkpoint
from symbolic.errors import Undecided, Undefined
from symbolic.printing.text import text
from symbolic.proving.scalar.calculus import Diverges
from symbolic.proving.scalar.claims import replaced
from symbolic.proving.scalar.definedness import MOST_UNROLLED, Settler
from symbolic.proving.scalar.derivatives import differentiated
from symbolic.proving.scalar.obligations import Scope
from symbolic.proving.scalar.unevaluated import (
    Extremum,
    ForAll,
    Slope,
    binding,
    free_in,
    rebound,
    written,
)

# Under this key the values hold a function from an element's sequence and indices to its value.
DATA = sp.Dummy("data")
STEPS = 4096


def rational(number: Number) -> Expr:
    if not isinstance(number, fmpq):
        raise Undecided("an exact number is needed")
    return sp.Rational(int(number.p), int(number.q))


def _whole(number: Number) -> int:
    if not isinstance(number, fmpq) or number.q != 1:
        raise Undecided("an index or a bound is not a whole number")
    return int(number.p)


def _unknown(_: Values) -> Number:
    raise Undecided("the claim has a function that nothing defines")


class Evaluator(Compiler):
    """Also knows data, derivatives, and whatever the engine can integrate at a point."""

    def __init__(self) -> None:
        self._programs: dict[Expr, Program] = {}

    def compile(self, expr: Expr) -> Program:
        if expr not in self._programs:
            self._programs[expr] = self._compiled(expr)
        return self._programs[expr]

    def _compiled(self, expr: Expr) -> Program:
        if isinstance(expr, sp.Indexed):
            indices = [self.compile(index) for index in expr.indices]
            return lambda values: values[DATA](expr.base, tuple(_whole(index(values)) for index in indices))
        if isinstance(expr, sp.Eq) and expr.lhs == expr.rhs:
            # This says only that a value exists. Two balls around it would never be provably equal.
            value = self.compile(expr.lhs)
            return lambda values: value(values) is not None
        if isinstance(expr, AppliedUndef) or is_infinity(expr):
            return _unknown
        if isinstance(expr, ForAll):
            return lambda values: all(self.compile(expr.args[0])(at) for at in self._each(expr, values))
        if isinstance(expr, Largest):
            return lambda values: self.compile(self.concrete(expr, values))({})
        if _needs_the_engine(expr):
            return lambda values: self._closed(expr, values)
        if isinstance(expr, Slope):
            return self._slope(expr)
        return super().compile(expr)

    def _each(self, condition: Condition, values: Values) -> list[Values]:
        _, i, *ends, members = condition.args
        if str(members) != "range":
            raise Undecided("a condition on each real number cannot be tested")
        lower, upper = (_whole(self.compile(end)(values)) for end in ends)
        if upper - lower > 4 * MOST_UNROLLED:
            raise Undecided("a range is too long")
        return [{**values, i: fmpq(k)} for k in range(lower, upper + 1)]

    def _slope(self, expr: Expr) -> Program:
        function, x, at = expr.args
        try:
            result, smooth = differentiated(function, x, _unknown)
        except Undecided:
            checkpoint()
            return _unknown

        def run(values: Values) -> Number:
            values = values if isinstance(x, sp.Indexed) else {**values, x: self.compile(at)(values)}
            self.compile(function)(values)
            try:
                if all(self.compile(condition)(values) for condition in smooth):
                    return self.compile(result)(values)
            except Undefined:
                pass
            raise Undecided("the rules of differentiation do not apply there")

        return run

    def concrete(self, expr: Expr, values: Values) -> Expr:
        """The expression as written, with numbers for its symbols and its finite sums spelled out."""
        if expr in values:
            return rational(values[expr])
        if isinstance(expr, sp.Indexed):
            return rational(self.compile(expr)(values))
        if not expr.args:
            return expr
        if parts := binding(expr):
            return self._concrete_binder(expr, *parts[1:], values)
        args = [self.concrete(arg, values) for arg in expr.args]
        return piecewise([pair.args for pair in args]) if expr.is_Piecewise else written(expr.func, *args)

    def _concrete_binder(self, expr: Expr, x: Expr, others: tuple[Expr, ...], values: Values) -> Expr:
        if isinstance(x, sp.Indexed):
            raise Undecided("a derivative in an element is not evaluated inside an integral")
        rest = [self.concrete(part, values) for part in others]
        if hasattr(expr, "limits") and not _needs_the_engine(expr) and not sp.Tuple(*rest).free_symbols:
            lower, upper = (_whole(self.compile(end)({})) for end in rest)
            if upper - lower > 4 * MOST_UNROLLED or upper < lower and isinstance(expr, Largest):
                raise Undecided("a range is empty or too long")
            terms = [self.concrete(expr.function, {**values, x: fmpq(k)}) for k in range(lower, upper + 1)]
            return written({sp.Sum: sp.Add, sp.Product: sp.Mul, Largest: sp.Max}[expr.func], *terms)
        body = self.concrete(expr.args[0], {key: value for key, value in values.items() if key != x})
        return rebound(expr, body, x, rest)

    def _closed(self, expr: Expr, values: Values) -> Number:
        if isinstance(expr, sp.Integral | sp.Sum):
            self._require_real_constants(expr.function, frozenset([expr.limits[0][0]]), values)
        expr = self.concrete(expr, values)
        self._require_a_real_integrand(expr)
        try:
            return self.compile(_closed_form(expr))({})
        except Undecided:
            checkpoint()
            if not isinstance(expr, sp.Integral) or expr.has(sp.oo, -sp.oo) or expr.function.has(sp.Integral):
                raise
        return self._enclosed(expr)

    def _enclosed(self, integral: Expr) -> Number:
        """A rough but rigorous ball: the integrand's range on each of many short steps."""
        x, *ends = integral.limits[0]
        f, (lower, upper) = self.compile(integral.function), (arb(self.compile(end)({})) for end in ends)
        step = (upper - lower) / STEPS
        try:
            with precision(64):
                return step * sum(
                    f({x: (lower + k * step).union(lower + (k + 1) * step)}) for k in range(STEPS)
                )
        except Undefined:
            raise Undecided("the integrand could not be bounded") from None

    def _require_real_constants(self, part: Expr, bound: frozenset[Expr], values: Values) -> None:
        """Raises `Undefined` for a factor with no value."""
        if bound.isdisjoint(free_in(part)):
            self.compile(part)(values)
        elif part.is_Add or part.is_Mul or part.is_Pow or isinstance(part, sp.exp | sp.log):
            for arg in part.args:
                self._require_real_constants(arg, bound, values)

    def _require_a_real_integrand(self, expr: Expr) -> None:
        """A term with no value, or a stretch of the integrand with none, leaves the whole with none."""
        if not isinstance(expr, sp.Sum | sp.Integral) or any(
            map(_needs_the_engine, subexpressions(expr.function))
        ):
            return
        x, *ends = expr.limits[0]
        lower, upper = (None if is_infinity(end) else self.compile(end)({}) for end in ends)
        if isinstance(expr, sp.Sum):
            places = [lower + k for k in range(4)] if lower is not None else []
        elif expr.function.has(sp.Piecewise):
            places = []
        elif lower is not None and upper is not None:
            places = [
                arb(lower + (upper - lower) * fmpq(k, 7), 1e-9 * float(abs(arb(upper - lower))))
                for k in (1, 3, 6)
            ]
        else:
            places = [
                arb((lower or upper or 0) + fmpq(k, 7), 1e-9)
                for k in (-30, -3, 3, 30)
                if (upper if k > 0 else lower) is None
            ]
        for place in places if ends[0] is not sp.oo and ends[1] is not -sp.oo and ends[0] != ends[1] else ():
            try:
                self.compile(expr.function)({x: place})
            except Undecided:
                checkpoint()
            except Undefined:
                raise Undefined(
                    f"{text(expr.function)} has no real value on part of the range of {x}"
                ) from None


def _needs_the_engine(expr: Any) -> bool:
    if isinstance(expr, Slope):
        return any(map(_needs_the_engine, subexpressions(expr.args[0])))
    return (
        isinstance(expr, sp.Integral | sp.Limit | Extremum)
        or isinstance(expr, sp.Sum | sp.Product)
        and expr.limits[0].has(sp.oo, -sp.oo)
    )


@sp.cacheit
def _closed_form(expr: Expr) -> Expr:
    settler = Settler()
    try:
        value = settler.settle(replaced(expr, {}), Scope(Facts()))
    except Diverges as divergence:
        if divergence.signed:
            raise Undefined(str(divergence)) from None
        raise
    if settler.convergent or settler.sums.among(value) or not all(map(holds, settler.assumed)):
        raise Undecided(f"{text(expr)} has no closed form")
    return value
