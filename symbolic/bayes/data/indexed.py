"""A symbolic number of observations, x[1] to x[n]."""

from collections.abc import Sequence
from typing import Any

import sympy as sp

from symbolic.algebra.building import conjuncts, relation, substitute, symbols_of, unevaluated
from symbolic.algebra.inputs import exact
from symbolic.algebra.signs.facts import Facts
from symbolic.algebra.sums.statistics import Largest
from symbolic.algebra.types import Condition, Expr
from symbolic.bayes.data.observations import bound_on_data, separated
from symbolic.errors import SymbolicError, Undecided
from symbolic.printing.text import text


class IndexedData:
    """Stands in for `Data`. Sums of statistics stay sums, and a bound on every x[i] is one on the largest."""

    symbolic = ()

    def __init__(self, arrays: Sequence[Any], likelihood: Any, n: Any) -> None:
        xs, self.parameters = likelihood.xs, likelihood.parameters
        if len(arrays) != len(xs) or not all(isinstance(array, sp.IndexedBase) for array in arrays):
            raise SymbolicError(
                f"with n=, the data is an IndexedBase for each of the {len(xs)} observed variables"
            )
        self.xs: Any = tuple(xs)
        self.size = sp.Symbol("n", integer=True, positive=True) if n is None else exact(n, "n")
        if self.size.is_integer is False or self.size.is_nonpositive:
            raise SymbolicError(
                f"n counts the observations, so it is a symbol or a positive whole number, not {n}"
            )
        self.index = sp.Dummy("i", integer=True)
        self.limit = (self.index, sp.S.One, self.size)
        self.point = {x: array[self.index] for x, array in zip(xs, arrays, strict=True)}

    def total(self, statistic: Expr) -> Expr:
        terms = separated(statistic, self.xs).items()
        return sp.Add(*(weight * self._sum(term) for term, weight in terms))

    def _sum(self, term: Expr) -> Expr:
        return self.size if term == 1 else unevaluated(sp.Sum, substitute(term, self.point), self.limit)

    def require(self, condition: Condition, what: str = "", facts: Facts | None = None) -> Condition:
        """What a condition on every observation asks of the parameters."""
        found = []
        for part in conjuncts(condition):
            if symbols_of(part).isdisjoint(self.xs):
                found.append(part)
            elif not symbols_of(part).isdisjoint(self.parameters):
                if (bound := bound_on_data(part, self.xs)) is None:
                    raise Undecided(
                        f"the support {text(part)} is not a bound on the largest or smallest observation"
                    )
                term, signs, end = bound
                way = -1 if 1 in signs else 1
                extreme = way * Largest(way * substitute(term, self.point), sp.Tuple(*self.limit))
                found.append(relation(extreme, signs, end))
        return sp.And(*found)
