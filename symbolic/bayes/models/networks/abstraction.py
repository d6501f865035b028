"""A scalar kernel with a symbol for each statistic."""

from functools import lru_cache

import sympy as sp

from symbolic.algebra.building import (
    NONNEGATIVE,
    POSITIVE,
    build,
    depends,
    positive,
)
from symbolic.algebra.types import Condition, Expr, Symbol
from symbolic.bayes.models.likelihood import stand_ins
from symbolic.bayes.models.networks.forms import (
    simplest,
)
from symbolic.bayes.models.networks.plates import Plates
from symbolic.bayes.models.networks.separation import ONE, Separation, Terms
from symbolic.probability.laws.law import coordinates


@lru_cache(maxsize=256)
def _stand_in(place: int, signs: frozenset[int]) -> Symbol:
    stated = (
        {"positive": True} if signs == POSITIVE else {"nonnegative": True} if signs == NONNEGATIVE else {}
    )
    return sp.Dummy(f"c{place}", real=True, **stated)


class Abstraction:
    """A kernel with a symbol for each statistic, so that the algebra is the same whatever they are."""

    def __init__(self, separation: Separation, on_line: bool) -> None:
        self.separation, self.on_line = separation, on_line
        self.meanings: dict[Symbol, Expr] = {}
        self.conditions: list[Condition] = []
        self.is_complete = True
        (self.x,) = stand_ins(coordinates(1)).values()

    def constant(self, value: Expr, signs: frozenset[int] | None = None) -> Expr:
        if value.is_number:
            return value
        shift, rest = (sp.S.Zero, value) if signs else value.as_coeff_Add()
        scale, rest = rest.primitive() if rest.is_Add else rest.as_coeff_Mul()
        knowledge = self.separation.knowledge
        found = knowledge.of(rest)
        if 1 not in found or -1 in found and rest.could_extract_minus_sign():
            scale, rest = -scale, -rest
        symbol = next((s for s, meaning in self.meanings.items() if meaning == rest), None)
        if symbol is None:
            symbol = _stand_in(len(self.meanings), signs if signs and scale > 0 else knowledge.of(rest))
            self.meanings[symbol] = rest
            if self.separation.plates.is_whole(rest):
                self.conditions.append(sp.Contains(symbol, sp.S.Integers, evaluate=False))
        return shift + scale * symbol

    def of_terms(self, terms: Terms) -> Expr:
        return sp.Add(*(self.constant(statistic) * self.of(g) for g, statistic in terms.items()))

    def of(self, expr: Expr) -> Expr:
        x = self.separation.x
        if expr == x or not depends(expr, x):
            return self.x if expr == x else self.constant(expr)
        if expr.is_Add or isinstance(expr, sp.Sum):
            terms = self.separation.terms(expr)
            if expr not in terms:
                return self.of_terms(terms)
        if isinstance(expr, sp.log | sp.loggamma) or expr.is_Pow and not expr.exp.is_Integer:
            base = self._base(expr.args[0])
            self.conditions += [positive(base)] * (base != self.x and depends(base, self.x))
            return build(expr.func, base, *map(self.of, expr.args[1:]))
        if not (expr.is_Mul or expr.is_Pow or expr.is_Function) or expr.is_Piecewise:
            self.is_complete = False
            return self.x
        return build(expr.func, *map(self.of, expr.args))

    def _base(self, base: Expr) -> Expr:
        """A quadratic that is positive on the whole line is its least value and a square."""
        x, terms = self.separation.x, self.separation.terms(base)
        if not (self.on_line and x**2 in terms and terms.keys() <= {ONE, x, x**2}):
            return self.of(base)
        plates = self.separation.plates
        centre = vertex(terms, x, plates)
        least = simplest(self.separation.at(base, centre), plates)
        square = (
            self.constant(simplest(terms[x**2], plates), POSITIVE) * (self.x - self.constant(centre)) ** 2
        )
        return self.constant(least, POSITIVE) + square


def vertex(terms: Terms, x: Symbol, plates: Plates) -> Expr:
    return simplest(terms.get(x, sp.S.Zero) / (-2 * terms[x**2]), plates)
