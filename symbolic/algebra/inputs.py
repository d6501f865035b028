"""Turning what users pass into exact SymPy objects, or refusing it."""

import math
import numbers
from collections.abc import Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any

import sympy as sp
from sympy.logic.boolalg import Boolean

from symbolic.algebra import declarations
from symbolic.algebra.building import all_of, declared_signs, relation, symbols_of
from symbolic.algebra.inspection import has
from symbolic.algebra.types import Condition, Expr, Symbol
from symbolic.errors import SymbolicError

DEEPEST = 100
MOST_DIGITS = 100_000


def exact(value: Any, role: str = "a value", *, infinite: bool = False) -> Expr:
    """A real SymPy expression with no floats: 0.1 becomes 1/10. Text is refused, never evaluated."""
    if isinstance(value, sp.Expr):
        expr: Expr = _admitted(value, role)
    elif isinstance(value, numbers.Integral) or type(value).__name__ in ("bool", "bool_"):
        expr = sp.Integer(int(value))
    elif isinstance(value, Fraction):
        expr = sp.Rational(value.numerator, value.denominator)
    elif isinstance(value, numbers.Real | Decimal):
        expr = _decimal(value) if math.isfinite(value) else sp.Float(float(value))
    else:
        raise SymbolicError(f"{role} must be a number or a SymPy expression, not {value!r}")
    if has(expr, sp.nan, sp.zoo):
        raise SymbolicError(f"{role} is NaN or undefined; give a real value")
    if expr.is_Number and not expr.is_Rational and not infinite:
        raise SymbolicError(f"{role} is infinite; give a finite value")
    return expr


def _admitted(expr: Expr, role: str) -> Expr:
    """The one way in for SymPy objects: whatever they declare is honoured or refused."""
    if expr.is_Rational:
        return expr
    parts = _parts(expr, role)
    for part in parts:
        declarations.require_real(part, role)
    if floats := {part: _decimal(part) for part in parts if part.is_Float}:
        expr = expr.xreplace(floats)
    if not isinstance(expr, sp.Expr):
        return declarations.condition(expr, role)
    return declarations.rewritten(expr, role) if any(map(declarations.needs_rewriting, parts)) else expr


def _parts(expr: Expr, role: str) -> list[Expr]:
    found, layer = [], [expr]
    for _ in range(DEEPEST):
        found += layer
        if not (layer := list({id(arg): arg for part in layer for arg in part.args}.values())):
            return found
    raise SymbolicError(f"{role} is nested more than {DEEPEST} deep")


def _decimal(number: Any) -> Expr:
    """The decimal that a float prints as, which is the one that its author typed."""
    if isinstance(number, sp.Float) and number._prec <= 53 and 0 < abs(float(number)) < math.inf:
        number = float(number)
    written = Decimal(str(number))
    if abs(written.adjusted()) > MOST_DIGITS:
        raise SymbolicError(
            f"{number} has more than {MOST_DIGITS:,} digits as a fraction; write it as a power"
        )
    return sp.Rational(*written.as_integer_ratio())


def assumptions(given: Any, role: str = "`given`") -> Condition:
    """A condition, or a list of them, as one condition with no floats and no sets."""
    parts = listed(given)
    if not all(isinstance(part, bool | Boolean) and not isinstance(part, sp.Expr) for part in parts):
        raise SymbolicError(
            f"{role} must be a SymPy condition, such as sigma > 0, or a list of them, not {given!r}"
        )
    return all_of(*(_admitted(sp.S(part), role) for part in parts))


def as_event(event: Any) -> Condition:
    """A condition whose probability is asked for."""
    if event is False:
        raise SymbolicError("the event is Python's False, as `x == 1` is; write Eq(x, 1)")
    if not isinstance(event, Boolean) or isinstance(event, sp.Expr):
        raise SymbolicError(f"an event is a condition such as p > 1/2 or Ne(x, 1), not {event!r}")
    return assumptions(event, "the event")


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
    for symbol in symbols:
        declarations.require_real(symbol, role)
        declarations.require_range(symbol, role)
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
