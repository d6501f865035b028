"""Derivatives of real expressions."""

import sympy as sp

from symbolic.algebra.arithmetic import power_of, product_of, sum_of
from symbolic.algebra.building import depends, piecewise, unevaluated
from symbolic.algebra.inspection import has, memoized
from symbolic.algebra.types import Expr, Symbol
from symbolic.errors import Undecided


@memoized
def derivative(expr: Expr, x: Symbol) -> Expr:
    """The derivative away from kinks and jumps. Integrals and sums are differentiated term by term."""
    if not depends(expr, x):
        return sp.S.Zero
    if expr == x:
        return sp.S.One
    args = expr.args
    if expr.is_Add:
        return sum_of(*(derivative(term, x) for term in args))
    if expr.is_Mul:
        varying = [i for i, factor in enumerate(args) if depends(factor, x)]
        return sum_of(*(product_of(*args[:i], derivative(args[i], x), *args[i + 1 :]) for i in varying))
    if expr.is_Pow:
        base, exponent = args
        through_base = (
            product_of(exponent, power_of(base, sum_of(exponent, -1)), derivative(base, x))
            if depends(base, x)
            else 0
        )
        return through_base + (expr * sp.log(base) * derivative(exponent, x) if depends(exponent, x) else 0)
    if isinstance(expr, sp.Piecewise):
        return piecewise([(derivative(value, x), condition) for value, condition in args])
    if isinstance(expr, sp.Abs) and not has(expr, sp.I):
        return args[0] / expr * derivative(args[0], x)
    if isinstance(expr, sp.Integral | sp.Sum) and not any(depends(limit, x) for limit in expr.limits):
        return unevaluated(expr.func, derivative(expr.function, x), *expr.limits)
    if isinstance(expr, sp.Function) and not has(expr, sp.I):
        return sum_of(
            *(
                product_of(_partial(expr, i), derivative(arg, x))
                for i, arg in enumerate(args)
                if depends(arg, x)
            )
        )
    return sp.diff(expr, x)


def _partial(function: Expr, place: int) -> Expr:
    if isinstance(function.args[place], sp.Tuple):
        raise Undecided(f"there is no rule for the derivative of {function} in its parameters")
    try:
        return function.fdiff(place + 1)
    except sp.core.function.ArgumentIndexError:
        return sp.Function.fdiff(function, place + 1)
