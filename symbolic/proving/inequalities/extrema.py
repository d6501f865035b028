"""The supremum of a function over an interval, from where it rises and where it falls."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import sympy as sp

from symbolic.algebra.building import is_infinity, positive, substitute
from symbolic.algebra.derivatives import derivative
from symbolic.algebra.domain import requirements
from symbolic.algebra.scalar.cases import compare, sign_of, truth
from symbolic.algebra.scalar.normal_form import is_zero, normal
from symbolic.algebra.scalar.regions import partition
from symbolic.algebra.scalar.roots import inner_point
from symbolic.algebra.signs.facts import Facts
from symbolic.algebra.types import Expr, Symbol
from symbolic.errors import Undecided
from symbolic.integration import tails
from symbolic.integration.smoothing import smooth_pieces
from symbolic.proving.inequalities.spans import End


@dataclass(frozen=True)
class Peak:
    """A value that may be infinite. It is taken `at` some points, or only approached if there are none."""

    value: Expr
    at: tuple[Expr, ...] = ()


@dataclass(frozen=True)
class _Stretch:
    """An open interval where f has one formula, and rises (1), falls (-1) or is constant (0)."""

    formula: Expr
    lower: Expr
    upper: Expr
    way: int


def supremum(f: Expr, x: Symbol, lower: End, upper: End, facts: Facts) -> Peak:
    """Over an interval that is more than a point. May ask for a case split."""
    stretches = list(_stretches(f, x, lower.at, upper.at, facts))
    peaks = []
    for before, after in zip([None, *stretches], [*stretches, None], strict=True):
        point = before.upper if before else lower.at
        is_member = not is_infinity(point) and (before or lower.closed) and (after or upper.closed)
        own = _value(f, x, point, facts) if is_member else None
        is_beaten = False
        for stretch, side in ((before, -1), (after, 1)):
            if stretch and (own is not None or stretch.way == -side):
                limit = tails.limit(stretch.formula, x, point, side, facts)
                joins = own is not None and not is_infinity(limit) and is_zero(limit - own, facts)
                is_beaten |= joins and stretch.way == side
                peaks += [Peak(limit)] * (stretch.way == -side and not joins)
        if own is not None and not is_beaten:
            peaks.append(Peak(own, (point,)))
        if after and after.way == 0:
            middle = inner_point(after.lower, after.upper)
            peaks.append(Peak(_value(f, x, middle, facts), (middle, inner_point(middle, after.upper))))
    best, *others = peaks
    for peak in others:
        if (order := compare(peak.value, best.value, facts)) >= 0:
            best = peak if order else Peak(best.value, best.at + peak.at)
    return best


def _value(f: Expr, x: Symbol, point: Expr, facts: Facts) -> Expr:
    if not all(truth(substitute(need, {x: point}), facts) for need in requirements(f)):
        raise Undecided(f"{f} has no value where {x} is {point}")
    return normal(substitute(f, {x: point}), facts)


def _stretches(f: Expr, x: Symbol, lower: Expr, upper: Expr, facts: Facts) -> Iterator[_Stretch]:
    for formula, piece in smooth_pieces(f, x, (lower, upper), facts):
        inside = facts.within(x, *piece)
        if formula.has(sp.nan) or (slope := derivative(formula, x)).has(sp.Derivative, sp.Subs):
            raise Undecided(f"{f} has no known derivative on all of the range of {x}")
        slope = normal(slope, inside)
        if len(signs := inside.signs(slope)) == 1:
            yield _Stretch(formula, *piece, min(signs))
            continue
        for part in partition(positive(slope), x, facts, piece):
            signs = facts.within(x, *part).signs(slope)
            way = (
                min(signs) if len(signs) == 1 else sign_of(_value(slope, x, inner_point(*part), facts), facts)
            )
            yield _Stretch(formula, *part, way)
