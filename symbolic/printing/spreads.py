"""Sums over data as a mean and a sum of squares about it: Σx² is Σ(x - x̄)² + n x̄²."""

from collections.abc import Iterator
from itertools import permutations

import sympy as sp

from symbolic.algebra.building import depends, substitute, unevaluated
from symbolic.algebra.polynomials import cancelled, expanded, vanishes
from symbolic.algebra.sums.statistics import Limit
from symbolic.algebra.types import Expr, Point, Symbol
from symbolic.printing.shortest import IsPositive, signed_product


def total(term: Expr, limit: Limit) -> Expr:
    """The sum of a term over a range, by linearity, with no square multiplied out."""
    index, lower, upper = limit
    parts = []
    for part in sp.Add.make_args(term):
        weight, rest = part.as_independent(index, as_Add=False)
        if not depends(rest, index):
            parts.append(part * (upper - lower + 1))
        else:
            parts.append(weight * (total(rest, limit) if rest.is_Add else unevaluated(sp.Sum, rest, limit)))
    return sp.Add(*parts)


class Spreads:
    """An expression in letters for its sums. `meanings` says what each letter stands for."""

    def __init__(self, is_positive: IsPositive) -> None:
        self.is_positive = is_positive
        self.meanings: dict[Symbol, Expr] = {}
        self._indices: dict[tuple[Expr, ...], Symbol] = {}

    def letter(self, value: Expr) -> Symbol:
        known = next((letter for letter, meaning in self.meanings.items() if meaning == value), None)
        if known is None:
            self.meanings[known := sp.Dummy(f"s{len(self.meanings):03}", real=True)] = value
        return known

    def multiplied_out(self, whole: Expr) -> Expr:
        """A sum as sums of monomials, which all have one index if they have one range."""
        index, *ends = whole.limits[0]
        own = self._indices.setdefault(tuple(ends), sp.Dummy("i", integer=True))
        inner = {part: sp.Dummy() for part in whole.function.atoms(sp.Sum)}
        if any(depends(part, index) for part in inner):
            return whole
        body = expanded(substitute(substitute(whole.function, inner), {index: own}))
        found = total(body, (own, *ends))
        meanings = {letter: self.multiplied_out(part) for part, letter in inner.items()}
        sums = {part: part for part in found.atoms(sp.Sum)}
        # A letter that linearity left inside a sum would be captured by its index.
        return whole if any(part.has(*meanings) for part in sums) else substitute(found, sums | meanings)

    def centred(self) -> Point:
        """Σwu and Σwu² in terms of the weighted mean of u and of the squares about it, for positive Σw."""
        changes: dict[Symbol, Expr] = {}
        for first, second, weights, weight in list(self._triples()):
            if first in changes or second in changes:
                continue
            linear, size = self.meanings[first], self.meanings.get(weights, weights)
            (index, *ends), mean = linear.limits[0], linear / size
            other = sp.Dummy("j", integer=True)
            renamed = {
                part: unevaluated(sp.Sum, substitute(part.function, {index: other}), (other, *ends))
                for part in mean.atoms(sp.Sum)
            }
            gap = cancelled(linear.function / weight) - substitute(mean, renamed)
            squares = unevaluated(sp.Sum, signed_product([weight, gap**2]), linear.limits[0])
            centre = self.letter(mean)
            changes |= {first: weights * centre, second: self.letter(squares) + weights * centre**2}
        return changes

    def _triples(self) -> Iterator[tuple[Symbol, Symbol, Expr, Expr]]:
        """The letters of Σwu and of Σwu², with Σw and w."""
        sums = {x: s for x, s in self.meanings.items() if isinstance(s, sp.Sum) and len(s.limits) == 1}
        for (first, linear), (second, square) in permutations(sums.items(), 2):
            if linear.limits != square.limits or linear.function.has(sp.Sum) or square.function.has(sp.Sum):
                continue
            # The mean of a class is not that of u times its indicator over all the data.
            if any(factor**2 == factor for factor in sp.Mul.make_args(linear.function)):
                continue
            weight = cancelled(linear.function**2 / square.function)
            if weight == 1:
                weights = size = total(weight, linear.limits[0])
            else:
                same = (
                    x for x, s in sums.items() if s.limits == linear.limits and vanishes(s.function - weight)
                )
                weights = next(same, None)
                size = sums.get(weights)
            if size is not None and self.is_positive(weight) and self.is_positive(size):
                yield first, second, weights, weight
