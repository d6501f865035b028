"""A law moved along the line."""

from collections.abc import Callable
from typing import Any

import sympy as sp

from symbolic.algebra.building import substitute
from symbolic.algebra.inputs import exact
from symbolic.algebra.types import Condition, Expr
from symbolic.algebra.values import with_values
from symbolic.errors import SymbolicError
from symbolic.probability.laws.law import Law
from symbolic.probability.laws.named_law import NamedLaw, same


class Shifted(Law):
    """Shifted(law, by): the law of X + by, for X from a named law of one variable.

    >>> from symbolic import Poisson
    >>> Shifted(Poisson(2), 3).mean
    5
    """

    def __init__(self, law: Any, by: Any) -> None:
        if not isinstance(law, NamedLaw) or law.dimension > 1:
            raise SymbolicError("Shifted takes a named law of one variable")
        self.law, self.by = law, exact(by, "`by`")
        if law.discrete and self.by.is_integer is False:
            raise SymbolicError("a law on the integers is shifted by a whole number")
        self.discrete, self.closed = law.discrete, law.closed
        self.valid = law.valid & (sp.Contains(self.by, sp.S.Integers) if law.discrete else sp.true)
        self.bounds = tuple(end if end.is_infinite else end + self.by for end in map(sp.S, law.bounds))

    def kernel(self, *xs: Any) -> Expr:
        return self.law.kernel(xs[0] - self.by)

    @property
    def normalizer(self) -> Expr:  # pyright: ignore[reportIncompatibleVariableOverride]
        return self.law.normalizer

    def average(self, f: Expr, xs: Any, given: Condition = True) -> tuple[Expr, Condition]:
        return self.law.average(substitute(f, {xs[0]: xs[0] + self.by}), xs, given)

    def subs(self, point: Any) -> Any:
        return Shifted(self.law.subs(point), with_values(self.by, point))

    def renamed(self, rename: Callable[[str, Expr, bool], Expr]) -> Any:
        return Shifted(self.law.renamed(rename), self.by)

    def _written(self, printer: Any, keyword: str) -> list[str]:
        return [printer._print(self.law), printer._print(self.by)]

    def __eq__(self, other: Any) -> bool:
        return type(other) is Shifted and self.law == other.law and same(self.by, other.by)

    __hash__ = Law.__hash__
