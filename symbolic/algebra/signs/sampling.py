"""Rough points inside a region. They only steer the search for a proof and are never evidence."""

import math
import operator
import zlib
from collections.abc import Callable
from typing import Any

import sympy as sp
from flint import arb
from sympy.core.function import AppliedUndef

from symbolic.algebra.building import SIGNS_OF
from symbolic.algebra.functions import known
from symbolic.algebra.types import Condition, Expr

_SIZES = (0.37, 2.3, 0.061, 1.21, 7.7, 0.83, 31.0, 0.19, 3.9)
_FUNCTIONS: dict[Expr, Callable[..., Any]] = {
    sp.Add: lambda *args: math.fsum(args),
    sp.Mul: lambda *args: math.prod(args),
    sp.Pow: math.pow,
    sp.exp: math.exp,
    sp.log: math.log,
    sp.Abs: abs,
    sp.sin: math.sin,
    sp.Max: max,
    sp.Min: min,
    sp.And: lambda *args: all(args),
    sp.Or: lambda *args: any(args),
    sp.Not: operator.not_,
}


class Sample:
    """A point whose coordinates are drawn as they are needed, the same on every run."""

    def __init__(self, seed: int, place: Callable[["Sample", Expr], float]) -> None:
        self.seed, self.place = seed, place
        self.values: dict[Expr, Any] = {}

    def draw(self, term: Expr, lower: float, upper: float, whole: bool) -> float:
        code = zlib.crc32(f"{self.seed} {getattr(term, 'name', len(self.values))}".encode()) >> 3
        size = _SIZES[code % len(_SIZES)] * (1 + code % 101 / 1000)
        if lower > -math.inf and upper < math.inf:
            value = lower + (upper - lower) * size / (1 + size)
        elif lower > -math.inf or upper < math.inf:
            value = lower + size if lower > -math.inf else upper - size
        else:
            value = size if code // 1000 % 3 else -size
        return float(round(value)) if whole else value

    def value(self, expr: Expr) -> Any:
        """Raises ValueError or ArithmeticError where there is no value."""
        if expr in self.values:
            return self.values[expr]
        kind = type(expr)
        if expr.is_Rational:
            return expr.p / expr.q
        if kind in _FUNCTIONS:
            value = _FUNCTIONS[kind](*map(self.value, expr.args))
        elif kind in SIGNS_OF:
            value = rough_sign(self.value(expr.lhs) - self.value(expr.rhs)) in SIGNS_OF[kind]
        elif expr.is_Number or expr.is_NumberSymbol:
            value = float(expr)
        elif kind is sp.Contains:
            value = self.value(expr.args[0]).is_integer()
        elif expr.is_Symbol or kind is sp.Indexed:
            value = self.place(self, expr)
        elif (function := known(expr)) and kind is not sp.hyper:
            value = float(function.ball(*(arb(self.value(arg)) for arg in expr.args)))
            if not math.isfinite(value):
                raise ValueError(kind)
        elif isinstance(expr, AppliedUndef):
            value = self.place(self, expr)
        elif kind is sp.Piecewise:
            value = next((self.value(branch) for branch, when in expr.args if self.value(when)), None)
            if value is None:
                raise ValueError(kind)
        elif expr is sp.true or expr is sp.false:
            value = bool(expr)
        else:
            raise ValueError(kind)
        self.values[expr] = value
        return value

    def satisfies(self, conditions: tuple[Condition, ...]) -> bool:
        try:
            return all(map(self.value, conditions))
        except (ValueError, ArithmeticError):
            return False


def rough_sign(number: float) -> int:
    return 0 if abs(number) < 1e-12 else 1 if number > 0 else -1
