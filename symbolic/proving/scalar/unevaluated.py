"""Expressions as written. SymPy's constructors turn t/t into 1 and forget t = 0; these keep every subterm."""

from collections.abc import Iterable
from typing import Any

import sympy as sp
from sympy.core.function import AppliedUndef
from sympy.core.symbol import Str

from symbolic.algebra.building import build, piecewise, unevaluated
from symbolic.algebra.sums.statistics import Largest
from symbolic.algebra.types import Condition, Expr, Point
from symbolic.printing.names import prose


class Label(sp.Symbol):
    """The name of a sequence, which is never the number of the same name: t_i is not t."""


class _Term(sp.Expr):
    is_commutative = True


class Notation(_Term):
    """`Notation(value, pattern, *shown)` means `value`, and prints as the pattern filled with `shown`."""

    def _sympystr(self, printer: Any) -> str:
        _, pattern, *shown = self.args
        return str(pattern).format(*map(printer._print, shown))

    def _latex(self, printer: Any) -> str:
        return printer._print(self.args[0])


class Unknown(_Term):
    """`Unknown(text, *arguments)` is a quantity, such as p(y), of which only the arguments are known."""

    def _sympystr(self, printer: Any) -> str:
        return str(self.args[0])

    def _latex(self, printer: Any) -> str:
        return prose(str(self.args[0]))


class Slope(_Term):
    """`Slope(f, x, at)` is the derivative of f in x, where x is `at`."""

    def _sympystr(self, printer: Any) -> str:
        f, x, at = map(printer._print, self.args)
        return f"Derivative({f}, {x})" if self.args[1] == self.args[2] else f"Derivative({f}, {x} at {at})"

    def _latex(self, printer: Any) -> str:
        f, x, at = map(printer._print, self.args)
        slope = rf"\frac{{\partial}}{{\partial {x}}} \left[{f}\right]"
        return slope if self.args[1] == self.args[2] else rf"\left({slope}\right)\Big|_{{{x} = {at}}}"


BINDERS = (sp.Sum, sp.Product, sp.Integral, Largest)
UNKNOWN = (Unknown, AppliedUndef)


@sp.cacheit
def free_in(expr: Expr) -> frozenset[Expr]:
    """The free symbols, sequences and elements. SymPy's `free_symbols` would work a sum's terms out first."""
    if expr.is_Symbol:
        return frozenset([expr])
    if isinstance(expr, Notation):
        return free_in(expr.args[0])
    parts = [free_in(arg) for arg in expr.args]
    if isinstance(expr, BINDERS):
        bound, *ends = expr.limits[0]
    elif isinstance(expr, Slope | sp.Limit) and expr.args[1].is_Symbol:
        bound, ends = expr.args[1], expr.args[2:3]
    else:
        return frozenset([expr] * isinstance(expr, sp.Indexed)).union(*parts)
    return frozenset(s for s in parts[0] if not s.has(bound)).union(*map(free_in, ends))


def notation(value: Expr, pattern: str, *shown: Expr) -> Expr:
    return Notation(value, Str(pattern), *shown)


def unknown(text: str, arguments: Iterable[Expr]) -> Expr:
    return Unknown(Str(text), *arguments)


def written(head: Any, *args: Any) -> Expr:
    """head(*args), with nothing worked out."""
    if head in BINDERS:
        return unevaluated(head, *args)
    if head in (sp.Limit, sp.betainc, sp.betainc_regularized):
        return sp.Expr.__new__(head, *args)
    if head in (sp.Add, sp.Mul) or issubclass(
        head, sp.Function | sp.Pow | sp.Max | sp.Min | sp.Rel | sp.Contains
    ):
        return head(*args, evaluate=False)
    return head(*args)


def plus(*terms: Expr) -> Expr:
    return written(sp.Add, *terms)


def times(*factors: Expr) -> Expr:
    return written(sp.Mul, *(part for factor in factors for part in sp.Mul.make_args(factor)))


def minus(term: Expr) -> Expr:
    return -term if term.is_Number else times(sp.S.NegativeOne, term)


def power(base: Expr, exponent: Expr) -> Expr:
    exponent = sp.S(exponent)
    # An unevaluated 1/0 breaks SymPy's assumptions.
    return sp.zoo if base == 0 and exponent.is_Number and exponent < 0 else written(sp.Pow, base, exponent)


def over(top: Expr, bottom: Expr) -> Expr:
    return (
        top / bottom if top.is_Rational and bottom.is_Rational and bottom else times(top, power(bottom, -1))
    )


def filled(template: Expr, values: Point) -> Expr:
    """A template with values in place of its dummies, as written."""
    if template in values:
        return values[template]
    args = [filled(arg, values) for arg in template.args]
    if all(new is old for new, old in zip(args, template.args, strict=True)):
        return template
    return piecewise([pair.args for pair in args]) if template.is_Piecewise else written(template.func, *args)


def worked_out(expr: Expr) -> Expr:
    """An equal expression wherever this one is defined, in SymPy's usual form."""
    if isinstance(expr, Notation):
        return worked_out(expr.args[0])
    if not expr.args or isinstance(expr, sp.IndexedBase):
        return expr
    args = [worked_out(arg) for arg in expr.args]
    if expr.is_Relational and any(arg.has(sp.nan, sp.zoo, sp.I) for arg in args):
        return sp.false
    if expr.func in (*BINDERS, sp.Limit, sp.Contains):
        return written(expr.func, *args)
    return piecewise([pair.args for pair in args]) if expr.is_Piecewise else build(expr.func, *args)


def is_density(node: Expr, x: Expr | None = None) -> bool:
    return isinstance(node, Notation) and "({}; " in str(node.args[1]) and x in (None, node.args[2])


def conditions_of(density: Expr) -> tuple[Condition, Condition]:
    """Where a density's parameters are valid, and where it is on its support."""
    inside, valid = density.args[0].args[0].args
    return valid, inside.args[0].cond
