"""`evaluate`: the number that an expression takes at a point."""

import math
from collections.abc import Mapping
from functools import partial, reduce
from typing import Any

import sympy as sp
from flint import arb, fmpq

from symbolic.algebra.arrays import (
    is_list,
)
from symbolic.algebra.balls import Compiler, enclose
from symbolic.algebra.building import (
    NEGATIVE,
    POSITIVE,
    SIGNS_OF,
    is_infinity,
    subexpressions,
    substitute,
    symbols_of,
)
from symbolic.algebra.declarations import require_allowed
from symbolic.algebra.derivatives import derivative
from symbolic.algebra.domain import requirements
from symbolic.algebra.inputs import assumptions, exact, require_distinct_names
from symbolic.algebra.polynomials import factored
from symbolic.algebra.precision import precision
from symbolic.algebra.scalar.normal_form import is_zero
from symbolic.algebra.scalar.regions import relations_in
from symbolic.algebra.signs.facts import Facts
from symbolic.algebra.types import Expr, Point, Symbol
from symbolic.algebra.values import with_values
from symbolic.deadline import attempt, time_limit
from symbolic.errors import Divergent, SymbolicError, Undecided, UndecidedInTime
from symbolic.integration.integral import Integration, on_support
from symbolic.integration.measures import Counting, Lebesgue
from symbolic.integration.smoothing import single_formulas
from symbolic.numerics import quadrature
from symbolic.numerics.compiling import Numerical, backwards, value_or_none
from symbolic.printing.text import text

MOST_DIGITS = 1_000
_BINDERS = (sp.Integral, sp.Sum)
_WAVES = (sp.sin, sp.cos, sp.tan, sp.besselj)


def evaluate(
    expr: Expr, point: Mapping[Symbol, Any] | None = None, digits: int = 15, timeout: float | None = None
) -> Expr:
    """The value at a point: a Rational where that is plain, else a Float with `digits` right digits.

    Integrals and sums are computed. Raises `Undefined` where there is no real value, `Divergent` where an
    integral or a sum diverges, and `Undecided` where the digits cannot be had.
    A condition gives true or false.

    >>> x, m = sp.symbols("x m", real=True)
    >>> evaluate(sp.Integral(sp.exp(-((x - m) ** 4)), (x, -sp.oo, sp.oo)), {m: 1000})
    1.81280495411095
    """
    if not isinstance(digits, int) or not 1 <= digits <= MOST_DIGITS:
        raise SymbolicError(f"digits is a whole number from 1 to {MOST_DIGITS:,}, not {digits!r}")
    with time_limit(timeout):
        is_condition = isinstance(expr, sp.logic.boolalg.Boolean) and not isinstance(expr, sp.Expr)
        expr = (
            assumptions(expr, "the condition")
            if is_condition
            else exact(expr, "the expression", infinite=True)
        )
        if any(map(is_list, (point or {}).values())) or expr.has(sp.MatrixExpr):
            expr, point = with_values(expr, point or {}), {}
        values = _checked(expr, point or {})
        expr = substitute(
            expr, {d: reduce(derivative, d.variables, d.expr) for d in expr.atoms(sp.Derivative)}
        )
        return _number(_prepared(expr, values), values, digits)


def _checked(expr: Expr, point: Mapping[Symbol, Any]) -> dict[Symbol, Expr]:
    if not all(isinstance(symbol, sp.Symbol | sp.Indexed) for symbol in point):
        raise SymbolicError("the point must map SymPy symbols to numbers")
    require_distinct_names(expr, *point)
    values = {symbol: exact(value, f"the value of {symbol}") for symbol, value in point.items()}
    for symbol, value in values.items():
        if symbols_of(value):
            raise SymbolicError(f"the value of {symbol} must be a number, not {value}")
        require_allowed(symbol, value)
    if not expr.has(sp.Indexed) and (
        missing := sorted(map(str, (symbols_of(expr) | expr.atoms(sp.MatrixSymbol)) - set(values)))
    ):
        raise SymbolicError(f"no value was given for {', '.join(missing)}")
    return values


def _number(expr: Expr, point: Point, digits: int) -> Expr:
    wanted, numerical = (
        math.ceil(digits * 3.33) + 3,
        any(value.has(*_BINDERS) for value in (expr, *point.values())),
    )
    trouble = Undecided("the value is too close to zero to give any digits")
    for factor in (1, 2, 4) if numerical else (1, 4, 16, 64, 256):
        bits = (wanted + 6) * factor
        try:
            with precision(bits + 60):
                compiler = Numerical(bits)
                value = compiler.compile(expr)({s: compiler.compile(v)({}) for s, v in point.items()})
        except UndecidedInTime:
            raise
        except Undecided as error:
            trouble = error
            # A tie in a condition, or a pole, is plain once the point is put in exactly.
            if factor > 1 and (plain := _without_ties(substitute(expr, point))) != expr:
                return _number(plain, {}, digits)
            if numerical:
                break
            continue
        if isinstance(value, bool):
            return sp.S(value)
        if isinstance(value, fmpq | int):
            return sp.Rational(int(fmpq(value).p), int(fmpq(value).q))
        if value.is_zero() or (value.contains(0) and is_zero(substitute(expr, point), Facts())):
            return sp.S.Zero
        if value.rel_accuracy_bits() >= wanted:
            mantissa, exponent = value.mid().man_exp()
            return sp.Float(
                sp.Float(int(mantissa), digits + 10) * sp.Float(2, digits + 50) ** int(exponent), digits
            )
    raise trouble


def _without_ties(expr: Expr) -> Expr:
    relations = (part for part in subexpressions(expr) if type(part) in SIGNS_OF)
    return substitute(
        expr, {r: sp.S(0 in SIGNS_OF[type(r)]) for r in relations if is_zero(r.lhs - r.rhs, Facts())}
    )


def _prepared(expr: Expr, point: dict[Symbol, Expr]) -> Expr:
    """expr with a new symbol for each integral and sum, whose value at the point is added to the point."""
    if not expr.has(*_BINDERS):
        return expr
    if isinstance(expr, sp.Piecewise):
        taken = (value for value, condition in expr.args if _number(_prepared(condition, point), point, 15))
        return _prepared(next(taken, sp.nan), point)
    if not isinstance(expr, _BINDERS):
        return substitute(expr, {arg: _prepared(arg, point) for arg in expr.args})
    name = sp.Dummy(real=True)
    point[name] = _convergent(substitute(expr, point))
    return name


def _convergent(expr: Expr) -> Expr:
    """An integral or a sum in closed form if it has one, else cut into smooth pieces. Raises if it
    diverges.
    """
    f, regions = expr, [(1, [])]
    while isinstance(f, _BINDERS) and not f.has(sp.Indexed):
        for x, *ends in reversed(f.limits):
            if len(ends) != 2:
                raise SymbolicError(f"{text(expr)} has no bounds, so it is not a number")
            kind = Counting if isinstance(f, sp.Sum) else Lebesgue
            regions = [
                (sign * way, [*axes, (x, (kind(*ends[::way]),))])
                for sign, axes in regions
                for way in _ways(kind, ends, axes)
            ]
        f = f.function
    if f is expr:
        return expr
    values = []
    for sign, axes in regions:
        integral = Integration(f, axes, Facts())
        finite = attempt(lambda integral=integral: integral.finite_when, share=0.5)
        if finite is sp.false and any(
            e.func in _WAVES or (e.is_Pow and e.base.is_negative) for e in subexpressions(f)
        ):
            raise Undecided(
                f"{text(expr)} does not converge absolutely; whether it does conditionally is not known"
            )
        if finite is sp.false:
            raise Divergent(f"{text(expr)} diverges, or its integrand is not real")
        if finite is not sp.true:
            _require_no_pole(f, axes)
        values.append(sign * integral.value if finite is sp.true else None)
    return expr if None in values else sp.Add(*values)


def _ways(kind: type, ends: list[Expr], outer: list[Any]) -> list[int]:
    """Which ways a range may run. An integral that runs backwards changes sign."""
    lower, upper = ends
    if any(map(is_infinity, ends)):
        signs = NEGATIVE if lower is sp.oo or upper is -sp.oo else POSITIVE
    else:
        inside = on_support(outer, Facts())
        signs = inside.signs(upper - lower)
        if kind is Counting and not inside.nonnegative(upper - lower + 1):
            raise backwards(lower, upper)
    return [way for way in (1, -1) if way in signs] if kind is Lebesgue else [1] * (signs != NEGATIVE)


def _require_no_pole(f: Expr, axes: list[Any]) -> None:
    """Quadrature sees the ends of a range but may step over a pole, so look for one where the engine could
    not.
    """
    xs, inside = [x for x, _ in axes], on_support(axes, Facts())
    doubtful = [
        ask for ask in requirements(f) if not symbols_of(ask).isdisjoint(xs) and not inside.proves(ask)
    ]
    if any(e.func in _WAVES and not e.has(sp.pi) for ask in doubtful for e in subexpressions(ask)):
        raise Undecided(f"{text(f)} may have poles in its range")
    if len(axes) == 1 and isinstance(part := axes[0][1][0], Lebesgue):
        for formula, (lower, upper) in single_formulas(f, xs[0], (part.lower, part.upper), Facts()):
            ends = (None if is_infinity(end) else partial(enclose, end) for end in (lower, upper))
            line = quadrature.Line(abs, next(ends), next(ends), 64)
            places = [line.x(arb(k) / 16)[0] for k in range(-160, 161)]
            for gap in (r.lhs - r.rhs for ask in requirements(formula) for r in relations_in(ask)):
                for factor, _ in factored(gap)[1] if not gap.has(*_BINDERS) else ():
                    program = Compiler().compile(factor)
                    values = [v for at in places if (v := value_or_none(program, {xs[0]: at})) is not None]
                    if any(v > 0 for v in values) and any(v < 0 for v in values):
                        raise Undecided(f"{text(f)} may have a pole where {text(factor)} is zero")
