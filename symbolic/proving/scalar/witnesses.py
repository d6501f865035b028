"""Exact points inside a region, for counterexamples."""

from collections.abc import Iterable, Iterator

import sympy as sp

from symbolic.algebra.building import relation
from symbolic.algebra.signs.facts import Facts
from symbolic.algebra.types import Condition, Expr, Symbol
from symbolic.proving.scalar.claims import Claim
from symbolic.proving.scalar.numbers import Evaluator, rational
from symbolic.proving.scalar.points import Space


def points_in(
    condition: Condition, symbols: Iterable[Symbol], count: int = 30
) -> Iterator[dict[Symbol, Expr]]:
    """Distinct points that meet a condition and the symbols' own assumptions, the simplest first."""
    symbols, seen = sorted(symbols, key=str), []
    declared = [relation(s, Facts().signs(s)) for s in symbols]
    declared += [sp.Contains(s, sp.S.Integers, evaluate=False) for s in symbols if s.is_integer]
    space = Space(Claim(sp.Tuple(*symbols), sp.S.Zero), Evaluator(), condition, sp.And(*declared))
    for style in ("small", "plain", "wide"):
        for found in space.points(style, count):
            point = {symbol: rational(found.values[symbol]) for symbol in space.variables}
            if point not in seen:
                seen.append(point)
                yield point
