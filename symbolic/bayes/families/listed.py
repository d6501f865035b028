"""A family of vectors of a whole length, with a symbol for each entry.

Its main results are those for any length, written out, so they cost little however long the vectors are.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import Any

import sympy as sp

from symbolic.algebra.arrays import as_matrix
from symbolic.algebra.building import symbols_of
from symbolic.algebra.scalar.tidying import gathered, tidy
from symbolic.algebra.types import Condition, Expr, Symbol
from symbolic.bayes.families.array_family import ArrayFamily
from symbolic.bayes.families.closure import MOST_SHOWN
from symbolic.bayes.families.family import ExponentialFamily
from symbolic.bayes.families.general import at, condition_at, law_at
from symbolic.bayes.families.prior import ConjugatePrior
from symbolic.bayes.families.prior_density import readable_bounds
from symbolic.deadline import attempt, derived
from symbolic.integration.array_measures import Counts, Simplex
from symbolic.integration.measures import Counting, Lebesgue, Measure
from symbolic.printing.derivation import Derivation
from symbolic.proving.verdict import Verdict


class ListedPrior(ConjugatePrior):
    @cached_property
    def _general(self) -> Any:
        return self.family.general.partition.by_totals

    @cached_property
    def _point(self) -> dict[Symbol, Expr]:
        return self.family.general.values | {
            self._general.count: self.n0,
            self._general.symbols[0]: as_matrix(self.totals, "total"),
        }

    @property
    def _is_general(self) -> bool:
        """With no general closed form, the scalar engine may still settle a short vector's integral."""
        return self.family.is_long or self._general.integral is not None

    @derived
    def kernel(self) -> Expr:
        return gathered(at(self._general.kernel, self._point), self.n0)

    @derived
    def proper_when(self) -> Condition:
        if not self._is_general:
            return super().proper_when
        return readable_bounds(condition_at(self._general.proper_when, self._point), self.n0)

    @property
    def has_closed_form(self) -> bool:
        return self._general.integral is not None if self._is_general else super().has_closed_form

    def _normalizer(self, name: str) -> Expr:
        if not self._is_general:
            return getattr(super(), name)
        if attempt(lambda: self.proper_when) is sp.false:
            raise self._improper()
        value = at(getattr(self._general, name), self._point)
        is_short = self.n0.is_Symbol and not self.family.is_long
        return gathered(tidy(value, self.facts) if is_short else value, self.n0)

    @derived
    def normalizer(self) -> Expr:
        return self._normalizer("normalizer")

    @derived
    def log_normalizer(self) -> Expr:
        return self._normalizer("log_normalizer")

    @derived
    def distribution(self) -> Any:
        if not self._is_general:
            return super().distribution
        law = law_at(self._general.distribution, self._point)
        return law and law.renamed(lambda _, value, __: gathered(value, self.n0))

    def check_conjugacy(
        self, update: Callable[..., Any] | None = None, n: Any = None, timeout: float | None = None
    ) -> Verdict:
        if update is not None or not self.family.is_long:
            return super().check_conjugacy(update, n, timeout)
        return self.family.general.conjugate_prior().check_conjugacy(None, n, timeout)

    @derived
    def derivation(self) -> Derivation:
        return self.family.general.conjugate_prior().derivation if self.family.is_long else super().derivation


class ListedFamily(ExponentialFamily):
    """eta, T and theta are one vector each. The entries of x are x1, x2, ..., and likewise those of theta."""

    prior_kind = ListedPrior

    def __init__(self, family: ArrayFamily) -> None:
        vectors = [symbol for symbol in (family.x, family.theta) if symbol.is_Matrix]
        self.general = general = family.subs(
            {v: [sp.Symbol(f"{v.name}{j + 1}", real=True) for j in range(v.rows)] for v in vectors}
        )
        self.is_long = family.theta.rows > MOST_SHOWN
        xs = list(general.x) if general.x.is_Matrix else [general.x]
        h = _nested(general.h, xs) if general.x.is_Matrix else general.h
        super().__init__(h, list(general.eta), list(general.T), xs, list(general.theta), general.given)

    A = property(lambda self: self.general.A)  # pyright: ignore[reportAssignmentType]
    domain = property(lambda self: self.general.domain)  # pyright: ignore[reportAssignmentType]
    likelihood = property(lambda self: self.general.likelihood)  # pyright: ignore[reportAssignmentType]

    @derived
    def distribution(self) -> Any:
        return self.general.distribution if len(self.thetas) > 1 else super().distribution

    @derived
    def derivation(self) -> Derivation:
        return self.general.derivation if self.is_long else super().derivation


def _nested(part: Any, xs: list[Symbol]) -> list[Measure]:
    """A measure on vectors as one for each entry. A factor of its weight goes to the last entry in it."""
    places = {x: place for place, x in enumerate(xs)}
    weights = [sp.S.One] * len(xs)
    for factor in sp.Mul.make_args(part.weight):
        weights[max((places.get(symbol, 0) for symbol in symbols_of(factor)), default=0)] *= factor
    if not isinstance(part, Simplex | Counts):
        return [type(part)(part.lower, part.upper, weight) for weight in weights]
    kind, total = (Counting, part.total) if isinstance(part, Counts) else (Lebesgue, 1)
    return [kind(0, total - sp.Add(*xs[:place]), weight) for place, weight in enumerate(weights)]
