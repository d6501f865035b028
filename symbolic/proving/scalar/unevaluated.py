"""Expressions as written. SymPy's constructors turn t/t into 1 and forget t = 0; these keep every subterm."""

from collections.abc import Iterable
from typing import Any

import sympy as sp
from sympy.core.symbol import Str
from sympy.logic.boolalg import Boolean

from symbolic.algebra.building import between, build, piecewise, unevaluated
from symbolic.algebra.sums.statistics import General, Largest
from symbolic.algebra.types import Condition, Expr, Symbol


class Label(sp.Symbol):
    """The name of a sequence, which is never the number of the same name: t_i is not t."""


class _Term(sp.Expr):
    is_commutative = True


class Slope(_Term):
    """`Slope(f, x, at)` is the derivative of f in x, where x is `at`."""

    def _sympystr(self, printer: Any) -> str:
        f, x, at = map(printer._print, self.args)
        return f"Derivative({f}, {x})" if self.args[1] == self.args[2] else f"Derivative({f}, {x} at {at})"

    def _latex(self, printer: Any) -> str:
        f, x, at = map(printer._print, self.args)
        slope = rf"\frac{{\partial}}{{\partial {x}}} \left[{f}\right]"
        return slope if self.args[1] == self.args[2] else rf"\left({slope}\right)\Big|_{{{x} = {at}}}"


class Extremum(_Term):
    """`Extremum(f, x, lower, upper, members, kind)`, with a kind such as "sup", "max" or "argmax"."""

    def _sympystr(self, printer: Any) -> str:
        return f"{self.args[5]}({printer._print(self.args[0])}{_over(self, printer)})"

    def _latex(self, printer: Any) -> str:
        where = printer._print(sp.And(*members(self))) if members(self) else printer._print(self.args[1])
        return rf"\operatorname*{{{self.args[5]}}}_{{{where}}} \left({printer._print(self.args[0])}\right)"


class ForAll(Boolean):
    """`ForAll(condition, x, lower, upper, members)`: the condition holds for each such x."""

    def _sympystr(self, printer: Any) -> str:
        return printer._print(self.args[0]) + _over(self, printer)

    def _latex(self, printer: Any) -> str:
        bounds = [printer._print(c) for c in members(self) if c.is_Relational]
        return printer._print(self.args[0]) + (r" \text{ for } " + ", ".join(bounds)) * bool(bounds)


def _over(binder: Expr, printer: Any) -> str:
    bounds = [c for c in members(binder) if c.is_Relational]
    return f" for {printer._print(sp.And(*bounds))}" if bounds else ""


def extremum(kind: str, f: Expr, x: Symbol, lower: Expr, upper: Expr, members: str = "interval") -> Expr:
    return Extremum(f, x, sp.S(lower), sp.S(upper), Str(members), Str(kind))


def for_all(
    condition: Condition, x: Symbol, lower: Expr = -sp.oo, upper: Expr = sp.oo, members: str = "range"
) -> Condition:
    """`members` is a set of the table of terms: "range" for whole numbers, or an "interval"."""
    return ForAll(condition, x, sp.S(lower), sp.S(upper), Str(members))


def members(binder: Expr) -> list[Condition]:
    """What an `Extremum` or a `ForAll` asks of its variable."""
    _, x, lower, upper, kind = binder.args[:5]
    return [
        *[written(sp.Contains, x, sp.S.Integers)] * (str(kind) == "range"),
        *between(x, lower, sp.oo, closed="(" not in str(kind)),
        *between(x, -sp.oo, upper, closed=")" not in str(kind)),
    ]


def quantified(condition: Condition) -> General:
    """A condition with its quantifiers taken off."""
    if not isinstance(condition, ForAll):
        return General((), (), condition)
    inner = quantified(condition.args[0])
    return General((condition.args[1], *inner.variables), (*members(condition), *inner.where), inner.holds)


def under(condition: Condition, inner: Condition) -> Condition:
    """Another condition under the same quantifiers."""
    if not isinstance(condition, ForAll):
        return inner
    return ForAll(under(condition.args[0], inner), *condition.args[1:])


BINDERS = (sp.Sum, sp.Product, sp.Integral, Largest)


def binding(expr: Expr) -> tuple[Expr, Expr, tuple[Expr, ...]] | None:
    """A binder's body, its variable, and its other arguments, where that variable is not bound."""
    if isinstance(expr, BINDERS):
        return expr.function, expr.limits[0][0], tuple(expr.limits[0][1:])
    if isinstance(expr, Slope | sp.Limit | Extremum | ForAll):
        return expr.args[0], expr.args[1], expr.args[2:]
    return None


def rebound(binder: Expr, body: Expr, x: Expr, rest: Iterable[Expr]) -> Expr:
    """A binder of the same kind, with other parts."""
    return written(binder.func, body, *([(x, *rest)] if isinstance(binder, BINDERS) else [x, *rest]))


@sp.cacheit
def free_in(expr: Expr) -> frozenset[Expr]:
    """The free symbols, sequences and elements. SymPy's `free_symbols` would work a sum's terms out first."""
    if expr.is_Symbol:
        return frozenset([expr])
    body, bound, rest = binding(expr) or (None, None, ())
    if bound is None or not bound.is_Symbol:
        return frozenset([expr] * isinstance(expr, sp.Indexed)).union(*map(free_in, expr.args))
    # A limit's direction is a symbol too.
    ends = rest[:1] if isinstance(expr, sp.Limit) else rest
    return frozenset(s for s in free_in(body) if not s.has(bound)).union(*map(free_in, ends))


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


def worked_out(expr: Expr) -> Expr:
    """An equal expression wherever this one is defined, in SymPy's usual form."""
    if not expr.args or isinstance(expr, sp.IndexedBase):
        return expr
    args = [worked_out(arg) for arg in expr.args]
    if expr.is_Relational and any(arg.has(sp.nan, sp.zoo, sp.I) for arg in args):
        return sp.false
    if expr.func in (*BINDERS, sp.Limit, sp.Contains):
        return written(expr.func, *args)
    return piecewise([pair.args for pair in args]) if expr.is_Piecewise else build(expr.func, *args)
