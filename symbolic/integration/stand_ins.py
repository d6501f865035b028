"""Scalars that are made of arrays, with a symbol for each such part, so that the scalar engine can work."""

from typing import Any, Self

import sympy as sp

from symbolic.algebra.building import conjuncts, substitute, symbols_of
from symbolic.algebra.scalar.normal_form import is_zero
from symbolic.algebra.scalar.regions import simplify_condition
from symbolic.algebra.scalar.tidying import tidy_exp, tidy_log
from symbolic.algebra.signs.facts import Facts
from symbolic.algebra.types import Condition, Expr, Symbol


class StandIns:
    """What is assumed of some arrays and scalars. Subclasses say which parts get a symbol."""

    def __init__(self, *conditions: Condition) -> None:
        self.conditions = tuple(part for part in dict.fromkeys(conjuncts(*conditions)) if part is not sp.true)
        self.meanings: dict[Symbol, Expr] = {}
        self._symbols: dict[Expr, Symbol] = {}
        self.facts = Facts()

    def assuming(self, *conditions: Condition) -> Self:
        return type(self)(*self.conditions, *conditions)

    def scalar(self, expr: Expr) -> Expr:
        """An expression or a relation with no arrays in it. `facts` learns of the new symbols."""
        raise NotImplementedError

    def pairing(self, first: Expr, second: Expr) -> Expr:
        """The sum of the products of the entries."""
        raise NotImplementedError

    def logarithm(self, weight: Expr) -> Expr:
        """The log of a positive product."""
        raise NotImplementedError

    def reduced(self, condition: Condition) -> Condition:
        """An equivalent condition, which is not a conjunction."""
        scalar = self.scalar(condition)
        return self.restored(simplify_condition(scalar, self.facts))

    def requirements(self, expr: Expr) -> list[Condition]:
        """Where a scalar or an array is real and finite."""
        raise NotImplementedError

    def gradient(self, expr: Expr, x: Symbol) -> Expr:
        """The derivative of a scalar in a scalar or an array, with that shape."""
        raise NotImplementedError

    def simplified(self, expr: Expr) -> Expr:
        """A readable form of a scalar or an array."""
        raise NotImplementedError

    def stand_in(self, meaning: Expr, **signs: bool) -> Symbol:
        if meaning not in self._symbols:
            self._symbols[meaning] = symbol = sp.Dummy("u", real=True, **signs)
            self.meanings[symbol] = meaning
        return self._symbols[meaning]

    def restored(self, scalar: Expr) -> Expr:
        return substitute(scalar, self.meanings)

    def mentions(self, scalar: Expr, x: Any) -> bool:
        return any(self.meanings.get(symbol, symbol).has(x) for symbol in symbols_of(scalar))

    def without(self, x: Symbol) -> Facts:
        """The facts that do not mention a scalar."""
        return Facts(*(part for part in self.facts.conditions if x not in symbols_of(part)))

    def is_zero(self, expr: Expr) -> bool:
        scalar = self.scalar(expr)
        return is_zero(scalar, self.facts)

    def readable_log(self, log: Expr) -> Expr:
        scalar = self.scalar(log)
        return self.restored(tidy_log(sp.exp(scalar, evaluate=False), self.facts))

    def exponential(self, log: Expr) -> Expr:
        """exp(log), with a power for each logarithm."""
        scalar = self.scalar(log)
        return self.restored(tidy_exp(scalar, self.facts))

    def in_stages(self, conditions: list[Condition]) -> Condition:
        """The conjunction. Each part is reduced given those before it, and may then displace them."""
        kept: list[Condition] = []
        for condition in conjuncts(*conditions):
            kept += conjuncts(self.assuming(*kept).reduced(condition))
            if sp.false in kept:
                return sp.false
        kept = [part for part in dict.fromkeys(kept) if part is not sp.true]
        for part in kept[:-1]:
            others = [other for other in kept if other is not part]
            if self.assuming(*others).reduced(part) is sp.true:
                kept = others
        return sp.And(*kept)
