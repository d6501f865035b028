"""Plain text in an author's order, in the notation that the command line reads."""

from typing import Any

import sympy as sp
from sympy.printing.str import StrPrinter

from symbolic.algebra.types import Condition, Expr
from symbolic.printing import order
from symbolic.printing.arrays import TEXT_MARKS, Arrays
from symbolic.printing.conditions import Conditions
from symbolic.printing.names import Names
from symbolic.printing.numbers import as_decimal, as_one_number


def text(thing: Any, exact: bool = False) -> str:
    """An expression, a condition, a measure or a law as plain text; with `exact`, no number is cut short.

    >>> theta = sp.Symbol("theta")
    >>> text((theta > 0) & (theta < 1))
    '0 < theta < 1'
    """
    return Text(thing, exact).doprint(thing)


class Text(Arrays, Conditions, StrPrinter):  # pyright: ignore[reportIncompatibleMethodOverride, reportIncompatibleVariableOverride]
    """Prints the things in `scope` with one name for each symbol."""

    words = {word: word for word in ("!=", "<=", ">=", "<", ">", "always", "never")}
    words |= {"==": "=", "and": " and ", "or": " or ", "not": "not "}
    marks = TEXT_MARKS

    def __init__(self, scope: Any, exact: bool = False) -> None:
        super().__init__()
        self.exact = exact
        self.names = Names(scope, str, lambda name, attempt: f"{name}_{attempt}")

    def _print(self, expr: Any, **_: Any) -> str:
        if isinstance(expr, sp.Expr) and (condition := order.indicated(expr)) is not None:
            return self.call("indicator", condition)
        if not self.exact and (number := as_one_number(expr)) is not None:
            return self._print(number)
        if isinstance(expr, sp.Expr) and order.least(expr) is not None:
            return self._print_Mul(expr)
        if isinstance(expr, sp.Indexed):
            return self.subscripted(self.names.of_array(expr.base), expr.indices)
        return super()._print(expr)

    def call(self, name: str, *arguments: Any) -> str:
        return f"{name}({', '.join(map(self._print, arguments))})"

    def subscripted(self, name: str, indices: Any) -> str:
        return f"{name}[{', '.join(map(self._print, indices))}]"

    def raised(self, base: str, exponent: Expr) -> str:
        return f"{base}^{exponent if exponent.is_Integer else self._atom(exponent)}"

    def _print_Determinant(self, expr: Expr) -> str:
        return self.call("det", expr.arg)

    def _print_Symbol(self, expr: Any) -> str:
        return self.names.of(expr)

    _print_Dummy = _print_Symbol

    def _print_Exp1(self, expr: Expr) -> str:
        return "exp(1)"

    def _print_Rational(self, expr: Expr) -> str:
        if self.exact or (found := as_decimal(expr)) is None:
            return super()._print_Rational(expr)
        return (
            "-" * (expr.p < 0) + found.digits + "..." * found.is_cut + f"e{found.power}" * bool(found.power)
        )

    _print_Integer = _print_Rational

    def _print_Least(self, expr: Expr) -> str:
        return self.call("min", *expr.args)

    def _print_beta(self, expr: Expr) -> str:
        return self.call("B", *expr.args)

    def _print_Add(self, expr: Expr, order_: Any = None) -> str:  # pyright: ignore[reportIncompatibleMethodOverride]
        first, *others = map(self._factor, order.terms(expr))
        return " ".join([first, *(f"- {t[1:]}" if t.startswith("-") else f"+ {t}" for t in others)])

    def _factor(self, expr: Expr) -> str:
        return self.call("", expr) if expr.is_Add else self._print(expr)

    def _print_Mul(self, expr: Expr) -> str:
        if (array := order.averaged(expr)) is not None:
            return "-" * order.is_negative(expr) + f"mean({self.names.of_array(array)})"
        if order.is_grouped(expr):
            return " * ".join(
                self.call("", part) if order.is_negative(part) else self._factor(part) for part in expr.args
            )
        above, below = order.fraction(expr, self.exact)
        top = "-" * order.is_negative(expr) + ("*".join(map(self._factor, above)) or "1")
        if len(below) == 1:
            return f"{top}/{self._print(below[0]) if _is_power(below[0]) else self._atom(below[0])}"
        return f"{top}/({'*'.join(map(self._factor, below))})" if below else top

    def _atom(self, expr: Expr) -> str:
        compound = expr.is_Add or expr.is_Mul or expr.is_Pow and expr.exp is not sp.S.Half
        compound = compound or isinstance(expr, sp.Trace) and expr.arg.shape == (1, 1)
        signed = order.is_negative(expr) or expr.is_Rational and not expr.is_Integer
        return self.call("", expr) if compound or signed else self._print(expr)

    def _print_Pow(self, expr: Expr, rational: bool = False) -> str:
        if not _is_power(expr):
            return self._print_Mul(expr)
        if expr.exp is sp.S.Half:
            return self.call("sqrt", expr.base)
        return f"{self._atom(expr.base)}**{self._atom(expr.exp)}"

    def _print_Sum(self, expr: Expr) -> str:
        with self.names.binding(expr.limits):
            return self.call(type(expr).__name__.removeprefix("Matrix"), expr.function, *expr.limits)

    _print_Product = _print_Integral = _print_MatrixSum = _print_Sum

    def _print_ExprCondPair(self, expr: Any) -> str:
        return self.call("", expr.expr, "otherwise" if expr.cond is sp.true else expr.cond)

    def _print_Contains(self, expr: Condition) -> str:
        element, kind = expr.args
        return f"{self._print(element)} " + (
            "integer" if kind is sp.S.Integers else f"in {self._print(kind)}"
        )

    def _print_Part(self, part: Any) -> str:
        *place, weight = (
            (part.at, part.weight) if hasattr(part, "at") else (part.lower, part.upper, part.weight)
        )
        return self.call(type(part).__name__.lower(), *place, *[weight] * (weight != 1))

    def _print_Range(self, expr: Any) -> str:
        return str(expr) if isinstance(expr, sp.Range) else self._print_Part(expr)

    def _print_MeasureSum(self, measure: Any) -> str:
        return " + ".join(map(self._print, measure.summands))

    def _print_Weighted(self, weighted: Any) -> str:
        inner = self._print(weighted.measure)
        return f"{self._factor(weighted.weight)}*" + (
            f"({inner})" if len(getattr(weighted.measure, "summands", ())) > 1 else inner
        )


def _is_power(expr: Expr) -> bool:
    """Whether it is written as a power, not as a fraction."""
    return expr.is_Pow and not (expr.exp.is_Rational and expr.exp < 0)
