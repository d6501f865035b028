"""Rigorous numbers: an expression at a point, as an exact rational or an Arb ball that holds its value."""

import math
from collections.abc import Callable
from functools import reduce
from typing import Any

import sympy as sp
from flint import acb, arb, fmpq

from symbolic.algebra import special
from symbolic.algebra.arithmetic import LARGEST_POWER_BITS
from symbolic.algebra.building import SIGNS_OF, opened, symbols_of
from symbolic.algebra.domain import own_domain
from symbolic.algebra.functions import known
from symbolic.algebra.precision import precision
from symbolic.algebra.types import Condition, Expr, Point
from symbolic.deadline import checkpoint
from symbolic.errors import Undecided, Undefined

# Rationals stay exact for as long as they can, so that zeros and ties are seen.
Number = Any
Values = dict[Expr, Number]
Program = Callable[[Values], Number]

MOST_TERMS = 20_000
_CONSTANTS = {sp.pi: arb.pi, sp.E: arb.const_e, sp.EulerGamma: arb.const_euler, sp.Catalan: arb.const_catalan}
_AS_RECIPROCAL = {
    sp.cot: lambda z: sp.cos(z) / sp.sin(z),
    sp.sec: lambda z: 1 / sp.cos(z),
    sp.csc: lambda z: 1 / sp.sin(z),
}


def enclose(expr: Expr, point: Point | None = None, bits: int = 128) -> arb:
    """A finite ball that holds the value. Raises `Undefined` if there provably is none, else `Undecided`."""
    with precision(bits):
        return arb(_program(sp.S(expr))(values_of(point or {})))


def holds(condition: Condition, point: Point | None = None, bits: int = 128) -> bool:
    """Whether a condition holds at a point. Raises `Undecided` where the balls cannot tell."""
    with precision(bits):
        return _program(sp.S(condition))(values_of(point or {}))


def values_of(point: Point) -> Values:
    return {
        symbol: value if isinstance(value, arb | fmpq) else _program(sp.S(value))({})
        for symbol, value in point.items()
    }


@sp.cacheit
def _program(expr: Expr) -> Program:
    return Compiler().compile(expr)


class Compiler:
    """Turns an expression into a function of its symbols' values, at the working precision."""

    def compile(self, expr: Expr) -> Program:
        if expr.is_Rational:
            number = fmpq(expr.p, expr.q)
            return lambda _: number
        if expr.is_Symbol or isinstance(expr, sp.Indexed):
            return lambda values: values[expr] if expr in values else _fail(Undecided, f"{expr} has no value")
        if expr in _CONSTANTS:
            return lambda _: _CONSTANTS[expr]()
        if hasattr(expr, "_ball"):
            # A constant that encloses itself, such as a long sum over data.
            return lambda _: expr._ball()
        if expr is sp.true or expr is sp.false:
            return lambda _: bool(expr)
        if expr in (sp.nan, sp.zoo, sp.I, sp.oo, -sp.oo):
            return lambda _: _fail(Undefined, f"{expr} is not a real number")
        if expr.is_Float:
            return self.compile(sp.Rational(expr))
        if isinstance(expr, sp.Sum | sp.Product | sp.Integral):
            return self.binder(expr)
        if isinstance(expr, sp.Piecewise):
            return self._piecewise(expr)
        if isinstance(expr, sp.logic.boolalg.Boolean):
            return self._condition(expr)
        if isinstance(expr, sp.Heaviside | sp.KroneckerDelta):
            return self.compile(expr.rewrite(sp.Piecewise))
        if isinstance(expr, sp.Mod):
            return self.compile(expr.args[0] - expr.args[1] * sp.floor(expr.args[0] / expr.args[1]))
        if type(expr) in _AS_RECIPROCAL:
            return self.compile(_AS_RECIPROCAL[type(expr)](*expr.args))
        if isinstance(expr, sp.Abs) and isinstance(expr.args[0], sp.gamma) and expr.has(sp.I):
            real, imaginary = expr.args[0].args[0].expand().as_independent(sp.I, as_Add=True)
            parts = self.compile(real), self.compile(imaginary.xreplace({sp.I: 1}))
            return lambda values: self._checked(
                abs(acb(*(arb(p(values)) for p in parts)).gamma()), expr, values
            )
        if isinstance(expr, sp.sin | sp.cos) and not (turns := expr.args[0] / sp.pi).has(sp.pi):
            # Exact at whole numbers, which is how a domain asks whether a number is whole.
            angle, wave = self.compile(turns), arb.sin_pi if isinstance(expr, sp.sin) else arb.cos_pi
            return lambda values: wave(arb(angle(values)))
        if isinstance(expr, sp.hyper) and (len(expr.ap), len(expr.bq)) == (2, 1):
            return self._gauss(expr)
        return self._operation(expr)

    def _gauss(self, expr: Expr) -> Program:
        """Balls cannot show that two parameters differ by a whole number, so that is worked out exactly."""
        (a, b), (c,), z = expr.args
        parts = [self.compile(part) for part in (a, b, c, z)]
        gaps = [self.compile(gap) for gap in special.gauss_gaps(a, b, c).values()]

        def apply(values: Values) -> Number:
            a, b, c, z = (arb(part(values)) for part in parts)
            return self._checked(special.gauss(a, b, c, z, [arb(gap(values)) for gap in gaps]), expr, values)

        return apply

    def _operation(self, expr: Expr) -> Program:
        parts = [self._argument(arg) for arg in expr.args]
        if expr.is_Add or expr.is_Mul:
            combine = sum if expr.is_Add else math.prod
            if len(parts) > 8:
                return lambda values: combine(_rounded_if_long([part(values) for part in parts]))
            return lambda values: combine([part(values) for part in parts])
        if isinstance(expr, sp.Max | sp.Min):
            way = 1 if isinstance(expr, sp.Max) else -1
            return lambda values: way * reduce(_larger, [way * part(values) for part in parts])
        if expr.is_Pow:
            base, exponent = parts
            return lambda values: self._checked(_power(base(values), exponent(values)), expr, values)
        if (function := known(expr)) is None:
            return lambda _: _fail(Undecided, f"there is no numerical rule for {expr.func.__name__}")
        exact = _EXACT.get(type(expr))

        def apply(values: Values) -> Number:
            args = [part(values) for part in parts]
            if exact and all(isinstance(arg, fmpq) for arg in args) and (value := exact(*args)) is not None:
                return fmpq(value)
            value = function.ball(*(arg if isinstance(arg, list) else arb(arg) for arg in args))
            return self._checked(value, expr, values)

        return apply

    def _argument(self, arg: Expr) -> Program:
        if not isinstance(arg, sp.Tuple):
            return self.compile(arg)
        parts = [self.compile(item) for item in arg.args]
        return lambda values: [arb(part(values)) for part in parts]

    def _checked(self, value: Number, expr: Expr, values: Values) -> Number:
        if isinstance(value, fmpq) or value.is_finite():
            return value
        if not self.compile(own_domain(expr))(values):
            raise Undefined(f"{expr} has no real value there")
        raise Undecided(f"{expr.func.__name__} could not be bounded there")

    def _piecewise(self, expr: Expr) -> Program:
        branches = [(self.compile(value), self.compile(condition)) for value, condition in expr.args]

        def choose(values: Values) -> Number:
            for value, condition in branches:
                if condition(values):
                    return value(values)
            raise Undefined("no case of a piecewise expression applies there")

        return choose

    def _condition(self, condition: Condition) -> Program:
        if type(condition) in SIGNS_OF:
            allowed = SIGNS_OF[type(condition)]
            left, right = condition.args
            if left.is_infinite or right.is_infinite:
                return lambda _: (1 if left is sp.oo or right is -sp.oo else -1) in allowed
            sides = self.compile(left), self.compile(right)
            return lambda values: _has_sign(sides[0](values) - sides[1](values), allowed)
        if isinstance(condition, sp.Contains) and condition.args[1] is sp.S.Integers:
            return self.compile(
                sp.Eq(condition.args[0], sp.floor(condition.args[0], evaluate=False), evaluate=False)
            )
        if isinstance(condition, sp.Not):
            inner = self.compile(condition.args[0])
            return lambda values: not inner(values)
        if isinstance(condition, sp.ITE | sp.Implies):
            return self.compile(opened(condition))
        if not isinstance(condition, sp.And | sp.Or):
            return lambda _: _fail(Undecided, f"there is no numerical rule for {condition}")
        deciding, parts = isinstance(condition, sp.Or), [self.compile(arg) for arg in condition.args]

        def decide(values: Values) -> bool:
            trouble = None
            for part in parts:
                try:
                    if part(values) == deciding:
                        return deciding
                except (Undecided, Undefined) as error:
                    trouble = error
            if trouble:
                raise trouble
            return not deciding

        return decide

    def binder(self, expr: Expr) -> Program:
        """Finite sums and products, term by term; an empty one is 0 or 1."""
        *inner, (index, *ends) = expr.limits
        if isinstance(expr, sp.Integral) or any(end.is_infinite for end in ends):
            return lambda _: _fail(Undecided, "an integral or an infinite series has no rigorous enclosure")
        term = self.compile(expr.func(expr.function, *inner) if inner else expr.function)
        bounds = [self.compile(end) for end in ends]
        combine = sum if isinstance(expr, sp.Sum) else math.prod

        def run(values: Values) -> Number:
            checkpoint()
            lower, upper = (arb(bound(values)).unique_fmpz() for bound in bounds)
            if lower is None or upper is None or upper - lower > MOST_TERMS:
                raise Undecided(f"a sum or product needs whole bounds at most {MOST_TERMS:,} apart")
            terms = [term({**values, index: fmpq(k)}) for k in range(int(lower), int(upper) + 1)]
            return fmpq(1) * combine(_rounded_if_long(terms))

        return run


def _rounded_if_long(numbers: list[Number]) -> list[Number]:
    """The numbers as balls, if adding or multiplying them exactly would be one long step of compiled code."""
    bits = sum(number.height_bits() for number in numbers if isinstance(number, fmpq))
    return list(map(arb, numbers)) if bits > 10 * LARGEST_POWER_BITS else numbers


def _fail(kind: type[Exception], message: str) -> Any:
    raise kind(message)


def _has_sign(number: Number, allowed: frozenset[int]) -> bool:
    ruled_out = ((1, number <= 0), (-1, number >= 0), (0, number != 0))
    verdicts = {sign in allowed for sign, impossible in ruled_out if not impossible}
    return verdicts.pop() if len(verdicts) == 1 else _fail(Undecided, "two values are too close to compare")


def _larger(first: Number, second: Number) -> Number:
    return first if first >= second else second if second >= first else arb(first).max(arb(second))


def _power(base: Number, exponent: Number) -> Number:
    if isinstance(base, fmpq) and isinstance(exponent, fmpq) and base != 0:
        if exponent.q == 2 and base > 0 and base.p.is_square() and base.q.is_square():
            base, exponent = fmpq(base.p.isqrt(), base.q.isqrt()), exponent * 2
        if exponent.q == 1 and base.height_bits() * abs(exponent.p) <= LARGEST_POWER_BITS:
            return base ** int(exponent.p)
    if base == 0:
        return fmpq(0) if exponent > 0 else fmpq(1) if exponent == 0 else arb("nan")
    return arb(base) ** arb(exponent)


def _whole(number: fmpq) -> bool:
    return number.q == 1 and 0 <= number.p <= 1000


_EXACT: dict[Expr, Callable[..., Any]] = {
    sp.Abs: abs,
    sp.floor: fmpq.floor,
    sp.ceiling: fmpq.ceil,
    sp.factorial: lambda n: math.factorial(int(n.p)) if _whole(n) else None,
    sp.gamma: lambda z: math.factorial(int(z.p) - 1) if _whole(z - 1) else None,
    sp.binomial: lambda n, k: math.comb(int(n.p), int(k.p)) if _whole(n) and _whole(k) else None,
}


@sp.cacheit
def number_bounds(expr: Expr) -> tuple[fmpq, fmpq] | None:
    """Close rational bounds on a constant of ordinary size, or None."""
    if symbols_of(expr):
        return None
    try:
        ball = enclose(expr, bits=96)
    except (Undecided, Undefined):
        return None
    ends = [end.mid().man_exp() for end in (ball.lower(), ball.upper())]
    if any(abs(exponent) > 2000 for _, exponent in ends):
        return None
    lower, upper = (mantissa * fmpq(2) ** int(exponent) for mantissa, exponent in ends)
    return lower, upper
