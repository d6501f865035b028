"""Turning what users pass into exact SymPy objects, or refusing it."""

import math
import numbers
from collections.abc import Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any

import sympy as sp

from symbolic.algebra.building import declared_signs, relation, symbols_of
from symbolic.algebra.types import Condition, Expr, Symbol
from symbolic.errors import SymbolicError

DEEPEST = 100


def exact(value: Any, role: str = "a value", *, infinite: bool = False) -> Expr:
    """A real SymPy expression with no floats: 0.1 becomes 1/10. Text is refused, never evaluated."""
    if isinstance(value, sp.Expr):
        expr: Expr = value
        _require_shallow(expr, role)
        if floats := expr.atoms(sp.Float):
            expr = expr.xreplace({number: _decimal(number) for number in floats})
    elif isinstance(value, numbers.Integral) or type(value).__name__ in ("bool", "bool_"):
        expr = sp.Integer(int(value))
    elif isinstance(value, Fraction):
        expr = sp.Rational(value.numerator, value.denominator)
    elif isinstance(value, numbers.Real | Decimal):
        expr = _decimal(value) if math.isfinite(value) else sp.Float(float(value))
    else:
        raise SymbolicError(f"{role} must be a number or a SymPy expression, not {value!r}")
    if expr.has(sp.nan, sp.zoo):
        raise SymbolicError(f"{role} is NaN or undefined; give a real value")
    if expr.is_Number and not expr.is_Rational and not infinite:
        raise SymbolicError(f"{role} is infinite; give a finite value")
    return expr


def _require_shallow(expr: Expr, role: str) -> None:
    layer = [expr]
    for _ in range(DEEPEST):
        if not (layer := list({id(arg): arg for part in layer for arg in part.args}.values())):
            return
    raise SymbolicError(f"{role} is nested more than {DEEPEST} deep")


def _decimal(number: Any) -> Expr:
    """The decimal that a float prints as, which is the one that its author typed."""
    if isinstance(number, sp.Float) and number._prec <= 53 and 0 < abs(float(number)) < math.inf:
        number = float(number)
    return sp.Rational(*Decimal(str(number)).as_integer_ratio())


def assumptions(given: Any) -> Condition:
    """A condition, or a list of them, as one condition with no floats."""
    parts = listed(given)
    if not all(isinstance(part, bool | sp.logic.boolalg.Boolean) for part in parts):
        raise SymbolicError(
            f"`given` must be a SymPy condition, such as sigma > 0, or a list of them, not {given!r}"
        )
    condition: Condition = sp.And(*parts)
    return condition.xreplace({number: _decimal(number) for number in condition.atoms(sp.Float)})


def listed(value: Any) -> list[Any]:
    """The items of a list, tuple, matrix or array; anything else as a list of one."""
    is_sequence = isinstance(value, list | tuple | sp.Tuple | sp.MatrixBase) or getattr(value, "ndim", 0) == 1
    return list(value) if is_sequence else [value]


def one_or_list(items: list[Any]) -> Any:
    return items[0] if len(items) == 1 else list(items)


def vector(value: Any, length: int, role: str) -> list[Expr]:
    items = [exact(item, role) for item in listed(value)]
    if len(items) != length:
        raise SymbolicError(
            f"{role} has {length} component{'s' * (length != 1)} here, and {len(items)} were given"
        )
    return items


def point_of(symbols: Sequence[Symbol], value: Any, role: str) -> dict[Symbol, Expr]:
    return dict(zip(symbols, vector(value, len(symbols), role), strict=True))


def declared_at(point: Mapping[Symbol, Expr]) -> Condition:
    """What the symbols' own assumptions ask of the values put in their place."""
    whole = (sp.Contains(value, sp.S.Integers) for symbol, value in point.items() if symbol.is_integer)
    return sp.And(*(relation(value, declared_signs(symbol)) for symbol, value in point.items()), *whole)


def variables(value: Any, role: str) -> list[Symbol]:
    symbols = listed(value)
    if not symbols or not all(isinstance(symbol, sp.Symbol) for symbol in symbols):
        raise SymbolicError(f"{role} must be a SymPy Symbol or a list of them, not {value!r}")
    if len(set(symbols)) < len(symbols):
        raise SymbolicError(f"{role} lists a symbol twice")
    return symbols


def require_distinct_names(*expressions: Expr) -> None:
    """SymPy treats Symbol("x") and Symbol("x", real=True) as unrelated, which is never what was meant."""
    seen: dict[str, Symbol] = {}
    for expr in expressions:
        for symbol in symbols_of(expr):
            if type(symbol) is sp.Symbol and seen.setdefault(symbol.name, symbol) != symbol:
                raise SymbolicError(
                    f"two different symbols are both named {symbol.name}: they were made with different "
                    "assumptions. Make the symbol once and use it everywhere"
                )
