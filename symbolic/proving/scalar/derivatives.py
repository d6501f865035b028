"""The derivative of a formula as it is written: what a small step in its variable adds to it."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import sympy as sp
from sympy.core.function import AppliedUndef

from symbolic.algebra.building import (
    NONZERO,
    SIGNS_OF,
    ZERO,
    indicator,
    is_infinity,
    less,
    piecewise,
    relation,
    substitute,
)
from symbolic.algebra.derivatives import derivative
from symbolic.algebra.functions import known
from symbolic.algebra.sums.statistics import Largest
from symbolic.algebra.types import Condition, Expr
from symbolic.errors import Undecided
from symbolic.printing.text import text
from symbolic.proving.inequalities.spans import KINKS
from symbolic.proving.scalar.claims import replaced
from symbolic.proving.scalar.unevaluated import (
    Extremum,
    Slope,
    free_in,
    minus,
    plus,
    times,
    worked_out,
    written,
)

# The closed form of an integral, a series or a limit, or None if it is differentiated under its sign.
Closer = Callable[[Expr], Expr | None]


def differentiated(function: Expr, x: Expr, closed: Closer) -> tuple[Expr, list[Condition]]:
    """The derivative, and the conditions that keep x off the function's jumps and kinks."""
    mover = _Mover(x, closed)
    result = derivative(worked_out(mover.moved(function)), mover.step)
    if result.has(sp.Derivative, sp.Subs):
        raise Undecided(f"there is no rule for the derivative of {text(function)}")
    return substitute(result, {mover.step: sp.S.Zero}), mover.smooth


def root_of(call: Expr) -> Any:
    """The unknown function that this is a value of, or a derivative of."""
    return getattr(call.func, "root", call.func)


def _partial(call: Expr, place: int) -> Expr:
    """The derivative of an unknown function in one argument, which is another unknown function."""
    root, orders = root_of(call), list(getattr(call.func, "orders", [0] * len(call.args)))
    orders[place] += 1
    name = root.__name__ + ("'" * orders[0] if len(orders) == 1 else f"^{tuple(orders)}")
    return sp.Function(name, real=True, root=root, orders=tuple(orders))(*call.args)


class _Mover:
    def __init__(self, x: Expr, closed: Closer) -> None:
        self.x, self.closed, self.step = x, closed, sp.Dummy("h", real=True)
        self.smooth: list[Condition] = []

    def _varies(self, expr: Expr) -> bool:
        return (self.x.base.label if isinstance(self.x, sp.Indexed) else self.x) in free_in(expr)

    def _change(self, expr: Expr) -> Expr:
        return plus(self.moved(expr), minus(expr))

    def moved(self, expr: Expr) -> Expr:
        """The expression at x + step, to the first order in the step."""
        x = self.x
        if expr == x:
            return expr + self.step
        if not self._varies(expr):
            return expr
        if isinstance(expr, sp.Indexed) and not any(map(self._varies, expr.indices)):
            pairs = zip(expr.indices, x.indices, strict=True) if len(expr.args) == len(x.args) else [(0, 1)]
            return expr + self.step * indicator(sp.And(*(relation(a, ZERO, b) for a, b in pairs if a != b)))
        if isinstance(expr, AppliedUndef):
            varying = (place for place, arg in enumerate(expr.args) if self._varies(arg))
            return plus(expr, *(times(_partial(expr, k), self._change(expr.args[k])) for k in varying))
        if isinstance(expr, Slope):
            inner, smooth = differentiated(expr.args[0], expr.args[1], self._closer(expr))
            at = {expr.args[1]: expr.args[2]}
            self.smooth += [replaced(condition, at) for condition in smooth]
            return self.moved(replaced(inner, at))
        if isinstance(expr, sp.Sum | sp.Product | sp.Integral | sp.Limit | Extremum):
            return self._bound(expr)
        if isinstance(expr, sp.Indexed | Largest | sp.Contains) or getattr(known(expr), "jumps", False):
            raise Undecided(f"{text(expr)} has no known derivative in {text(x)}")
        if isinstance(expr, sp.Max | sp.Min):
            first, rest = expr.args[0], written(expr.func, *expr.args[1:]) if expr.args[2:] else expr.args[1]
            wins = less(rest, first) if isinstance(expr, sp.Max) else less(first, rest)
            return self.moved(piecewise([(first, wins), (rest, sp.true)]))
        if type(expr) in SIGNS_OF:
            self.smooth.append(relation(expr.lhs, NONZERO, expr.rhs))
            return expr
        args = [self.moved(arg) for arg in expr.args]
        return piecewise([pair.args for pair in args]) if expr.is_Piecewise else written(expr.func, *args)

    def _closer(self, inner: Expr) -> Closer:
        """Closed forms are functions of x, so an inner derivative in another variable has none."""

        def refuse(part: Expr) -> None:
            if not part.has(AppliedUndef) or self.closed(part) is not None:
                raise Undecided(f"{text(part)} is differentiated in one variable only")

        return self.closed if inner.args[1] == inner.args[2] == self.x else refuse

    def _bound(self, expr: Expr) -> Expr:
        is_finite = isinstance(expr, sp.Sum | sp.Product) and not any(map(is_infinity, expr.limits[0]))
        if not is_finite and (value := self.closed(expr)) is not None:
            return self.moved(value)
        variable, *ends = expr.limits[0]
        if not isinstance(expr, sp.Integral) and any(map(self._varies, ends)):
            raise Undecided(f"{text(expr)} has no derivative in {text(self.x)}")
        if isinstance(expr, sp.Integral) and any(map(self._varies, expr.function.atoms(*KINKS))):
            raise Undecided(f"{text(expr)} has a kink or a jump that moves with {text(self.x)}")
        u = sp.Dummy(variable.name, real=True)
        body = replaced(expr.function, {variable: u})
        if isinstance(expr, sp.Product):
            return times(expr, plus(sp.S.One, written(sp.Sum, self._change(body) / body, (u, *ends))))
        # Leibniz's rule.
        edges = [
            times(sp.Integer(way), replaced(body, {u: end}), self._change(end))
            for way, end in zip((-1, 1), ends, strict=True)
            if self._varies(end)
        ]
        return plus(written(expr.func, self.moved(body), (u, *ends)), *edges)
