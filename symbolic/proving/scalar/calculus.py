"""Integrals, series, derivatives and limits inside a claim."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

import sympy as sp
from sympy.core.function import AppliedUndef

from symbolic.algebra.building import (
    NONZERO,
    ZERO,
    between,
    depends,
    is_infinity,
    less,
    piecewise,
    relation,
    subexpressions,
    substitute,
    symbols_of,
    unevaluated,
)
from symbolic.algebra.scalar.cases import cases
from symbolic.algebra.scalar.normal_form import is_zero, normal
from symbolic.algebra.signs.facts import Facts
from symbolic.algebra.sums.statistics import Limit, elements, in_range
from symbolic.algebra.types import Expr, Symbol
from symbolic.deadline import checkpoint, seconds_left, time_limit
from symbolic.errors import Undecided
from symbolic.integration import tails
from symbolic.integration.definite import closed_form
from symbolic.printing.text import text
from symbolic.proving.inequalities.extrema import supremum
from symbolic.proving.inequalities.spans import End, analytic_when
from symbolic.proving.scalar.claims import replaced
from symbolic.proving.scalar.derivatives import differentiated, root_of
from symbolic.proving.scalar.obligations import Obligations, Scope
from symbolic.proving.scalar.partial_sums import as_series, asymptotic_sum
from symbolic.proving.scalar.unevaluated import (
    Extremum,
    Slope,
    binding,
    worked_out,
)


class Diverges(Undecided):
    """An integral or a series converges absolutely nowhere. `signed` says that its terms keep one sign."""

    def __init__(self, message: str, signed: bool = False) -> None:
        super().__init__(message)
        self.signed = signed


def _is_explicit(body: Expr, x: Symbol, settler: Obligations) -> bool:
    """Whether x is in no element of a sequence, no unknown function and no sum."""
    return not any(settler.sums.depends(part, x) for part in (*settler.sums.among(body), *elements(body)))


def _accumulate(settler: Obligations, head: type, body: Expr, limit: Limit, scope: Scope) -> Expr:
    x, lower, upper = limit
    facts, whole = settler.known(scope.facts, body, lower, upper), unevaluated(head, body, limit)
    ends = head is sp.Sum and not (is_infinity(lower) or is_infinity(upper))
    value, finite = whole, None
    if _is_explicit(body, x, settler) and (head in settler.closed_forms or not ends):
        try:
            with time_limit(max(seconds_left() / 2, 1e-3)):
                value, finite = closed_form(body, head, limit, facts.unbound())
        except Undecided:
            checkpoint()
    if finite is sp.false:
        signed = _cannot_oscillate(body, head, limit, facts)
        fault = "diverges" if signed else "does not converge absolutely"
        raise Diverges(f"{text(settler.sums.restored(whole))} {fault}", signed)
    if finite is not None:
        settler.require(finite, scope)
    elif not ends and settler.sums.restored(body).has(AppliedUndef):
        settler.granted.append("that the integrals and series of unknown functions converge")
    elif not ends:
        settler.convergent.append(settler.sums.restored(whole))
    if head in settler.closed_forms and not value.has(sp.Integral, sp.Sum):
        settler.methods.append("the table of integrals" if head is sp.Integral else "the table of series")
        return value
    if ends:
        return settler.sums.total(body, limit, facts)
    # Only linearity is used, so it does not matter whether each term converges on its own.
    settler.methods.append("linearity")
    inside = facts.within(x, lower, upper, closed=head is sp.Sum)
    terms = settler.sums.separated(normal(body, inside), x)
    return sp.Add(*(weight * settler.sums.symbol(head, g, limit) for g, weight in terms.items()))


def _cannot_oscillate(body: Expr, head: type, limit: Limit, facts: Facts) -> bool:
    """Whether a failure to converge absolutely is a failure to converge."""
    if head is sp.Integral:
        return not body.has(sp.sin, sp.cos, sp.besselj, sp.floor, sp.ceiling)
    inside = in_range(facts, [limit])
    if not inside.signs(body) >= NONZERO:
        return True
    waves = {
        p: abs(p.base) ** p.exp
        for p in body.atoms(sp.Pow)
        if inside.negative(p.base) and limit[0] in symbols_of(p.exp)
    }
    size = substitute(body, waves)
    try:
        return not size.has(sp.sin, sp.cos) and (
            not waves or tails.limit(size, limit[0], sp.oo, -1, facts) != 0
        )
    except Undecided:
        return False


def series(settler: Obligations, body: Expr, limit: Limit, scope: Scope) -> Expr:
    if limit[1] is sp.oo or limit[2] is -sp.oo:
        raise Undecided("the bounds of a series are reversed")
    return _accumulate(settler, sp.Sum, body, limit, scope)


def integral(settler: Obligations, expr: Expr, scope: Scope) -> Expr:
    variable, *ends = expr.limits[0]
    lower, upper = (settler.end(end, scope) for end in ends)
    sign = 1
    if lower == upper:
        return sp.S.Zero
    if is_infinity(lower) or is_infinity(upper):
        backwards = lower is sp.oo or upper is -sp.oo
    else:
        backwards = settler.known(scope.facts, lower, upper).nonnegative(lower - upper)
        if not backwards:
            settler.require(~less(upper, lower), scope, less(lower, upper))
    if backwards:
        lower, upper, sign = upper, lower, -1
    x = sp.Dummy(variable.name, real=True)
    inner = replace(scope.with_value(variable, x), facts=scope.facts.within(x, lower, upper))
    return sign * _accumulate(
        settler, sp.Integral, settler.settle(expr.function, inner), (x, lower, upper), scope
    )


def limit(settler: Obligations, expr: Expr, scope: Scope) -> Expr:
    function, variable, point, direction = expr.args
    point, x = settler.end(point, scope), sp.Dummy(variable.name, real=True)
    if point is sp.oo and (whole := as_series(function, variable)) is not None:
        return settler.settle(whole, scope)
    if point is sp.oo and any(depends(sp.Tuple(*s.limits), variable) for s in function.atoms(sp.Sum)):
        x = sp.Dummy(variable.name, integer=True, positive=True)
    values = []
    for side in (
        [-1]
        if point is sp.oo
        else [1]
        if point is -sp.oo
        else [s for s in (1, -1) if "+-"[s < 0] in str(direction)]
    ):
        # Near enough for the function to be defined there, in any ordinary case.
        near = -side * sp.Integer(10**6) if is_infinity(point) else point + sp.Rational(side, 10**6)
        facts = scope.facts.within(x, *([near, point] if side < 0 else [point, near]))
        inner = replace(scope.with_value(variable, x), facts=facts)
        body = settler.settle(function, inner)
        if x.is_integer and not _is_explicit(body, x, settler):
            body = _for_large(settler, body, x, settler.known(facts))
        if not _is_explicit(body, x, settler):
            raise Undecided("the limit of an unknown sequence or function, or of a sum, is not checked")
        found = cases(partial(tails.limit, body, x, point, side), settler.known(scope.facts, body))
        finite = [(case.result, sp.And(*case.conditions)) for case in found if not is_infinity(case.result)]
        if not finite:
            raise Diverges(f"the limit of {text(body)} is infinite", signed=True)
        settler.require(sp.Or(*(condition for _, condition in finite)), scope)
        values.append(piecewise([*finite[:-1], (finite[-1][0], sp.true)]))
    if not is_zero(values[0] - values[-1], settler.known(scope.facts, *values)):
        raise Undecided("the limits from the two sides were not shown to agree")
    settler.methods.append("the expansion at a limit")
    return values[0]


def _for_large(settler: Obligations, body: Expr, n: Symbol, facts: Facts) -> Expr:
    """The body, with each sum of a known term replaced by what it is for large n."""
    found = {}
    for symbol in settler.sums.among(body):
        whole = settler.sums.restored(symbol)
        if isinstance(whole, sp.Sum) and not whole.function.has(sp.Sum, sp.Indexed, AppliedUndef):
            value = asymptotic_sum(whole.function, tuple(whole.limits[0]), n, facts)
            found[symbol] = symbol if value is None or len(whole.limits) > 1 else value
    return substitute(body, found)


def extremum(settler: Obligations, expr: Expr, scope: Scope) -> Expr:
    function, variable, *ends, brackets, kind = expr.args
    (lower, upper), x = (settler.end(end, scope) for end in ends), sp.Dummy(variable.name, real=True)
    if not is_infinity(lower) and not is_infinity(upper):
        settler.require(less(lower, upper), scope)
    low, high = End(lower, "(" not in str(brackets)), End(upper, ")" not in str(brackets))
    facts = scope.facts.within(x, lower, sp.oo, closed=low.closed).within(
        x, -sp.oo, upper, closed=high.closed
    )
    body = settler.settle(function, replace(scope.with_value(variable, x), facts=facts))
    if not _is_explicit(body, x, settler):
        raise Undecided(f"{text(expr)} has no closed form")
    way = 1 if str(kind) in ("sup", "max", "argmax") else -1
    found = cases(partial(supremum, way * body, x, low, high), settler.known(scope.facts, body, lower, upper))
    exists = [c for c in found if c.result.at or str(kind) in ("sup", "inf") and c.result.value is not sp.oo]
    if not exists:
        fault = "is infinite" if found and found[0].result.value is sp.oo else "is not attained"
        raise Diverges(f"{text(expr)} {fault}", signed=bool(found))
    if is_place := str(kind).startswith("arg"):
        exists = [case for case in exists if len(case.result.at) == 1]
        if not exists:
            raise Undecided(f"{text(expr)} is more than one point")
    values = [(c.result.at[0] if is_place else way * c.result.value, sp.And(*c.conditions)) for c in exists]
    if len(exists) < len(found):
        settler.require(sp.Or(*(condition for _, condition in values)), scope)
    settler.methods.append("the signs of the derivative")
    return piecewise([*values[:-1], (values[-1][0], sp.true)])


def slope(settler: Obligations, expr: Expr, scope: Scope) -> Expr:
    function, x, at = expr.args
    point = settler.settle(at, scope)
    inner = scope if isinstance(x, sp.Indexed) else scope.with_value(x, point)
    settler.settle(function, inner)
    result, smooth = differentiated(function, x, partial(_closed, settler, scope, x, point))
    for condition in smooth:
        settler.require(settler.settle(condition, inner), inner)
    names = sorted({root_of(call).__name__ for call in result.atoms(AppliedUndef)})
    settler.granted += [f"{name} to be smooth" for name in names]
    settler.methods.append("the rules of differentiation")
    return settler.settle(result, inner)


def _closed(settler: Obligations, scope: Scope, x: Expr, point: Expr, part: Expr) -> Expr | None:
    """An integral or a limit as a function of x, on an open set around the point.

    None if it is differentiated under its sign instead.
    """
    if isinstance(part, sp.Integral | sp.Sum) and part.function.has(AppliedUndef):
        settler.granted.append("that derivatives pass under the integrals and series of unknown functions")
        return None
    near = sp.Dummy(str(x), real=True)
    if isinstance(x, sp.Indexed) or not (point.is_Symbol or point.is_number):
        raise Undecided("the derivative of an integral is checked only in a plain variable")
    if point.is_number:
        facts = scope.facts.within(near, point - sp.Rational(1, 1000), point + sp.Rational(1, 1000))
    else:
        strict = [c for c in settler.known(scope.facts).conditions if isinstance(c, sp.Lt | sp.Gt | sp.Ne)]
        facts = scope.facts.assuming(*(substitute(c, {point: near}) for c in strict))
    around = replace(scope.with_value(x, near), facts=facts.unbound())
    if isinstance(part, sp.Integral) and _is_regular(part, x, around):
        return None
    kept = len(settler.assumed)
    value = settler.settle(part, around)
    if not _is_explicit(value, near, settler):
        raise Undecided("an integral with no closed form is not differentiated")
    needed = settler.assumed[kept:]
    del settler.assumed[kept:]
    for condition in needed:
        if not isinstance(condition, sp.Lt | sp.Gt | sp.Ne) and near in symbols_of(condition):
            raise Undecided("an integral is differentiated only inside the region where it converges")
        settler.require(substitute(condition, {near: point}), scope)
    return substitute(value, {near: x})


def _is_regular(integral: Expr, x: Symbol, around: Scope) -> bool:
    """Whether the integrand is analytic wherever x moves it: on all of a finite range, or at the ends."""
    (variable, *ends), u = integral.limits[0], sp.Dummy("u", real=True)
    if any(map(binding, subexpressions(sp.Tuple(integral.function, *ends)))):
        return False
    values = {**around.values, variable: u}
    f, (lower, upper) = (
        worked_out(replaced(p, v)) for p, v in ((integral.function, values), (sp.Tuple(*ends), around.values))
    )
    near = around.values[x]
    if depends(f, near):
        if is_infinity(lower) or is_infinity(upper):
            return False
        ranges = [between(u, a, b, closed=True) for a, b in ((lower, upper), (upper, lower))]
    else:
        ranges = [[relation(u, ZERO, end)] for end in (lower, upper) if depends(end, near)]
    in_u, in_x = analytic_when(f, u), analytic_when(f, near)
    if in_u is None or in_x is None:
        return False
    regions = (around.facts.assuming(*bounds) for bounds in ranges)
    return all(region.contradictory or all(map(region.proves, in_u + in_x)) for region in regions)


RULES = {sp.Integral: integral, sp.Limit: limit, Slope: slope, Extremum: extremum}
