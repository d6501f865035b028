"""What a model says of the values of its quantities, which holds for every member of a plate."""

from collections.abc import Container
from dataclasses import dataclass, field
from functools import reduce

import sympy as sp

from symbolic.algebra.building import (
    ANY_SIGN,
    NONNEGATIVE,
    POSITIVE,
    SIGNS_OF,
    ZERO,
    Signs,
    conjuncts,
    declared_signs,
    flipped,
    relation,
    substitute,
    symbols_of,
)
from symbolic.algebra.signs.facts import Facts
from symbolic.algebra.signs.sign_sets import plus, raised, times
from symbolic.algebra.sums.statistics import Largest
from symbolic.algebra.types import Condition, Expr
from symbolic.bayes.models.networks.indicators import Indicator, published
from symbolic.bayes.models.networks.references import indices_of, name_of, references

_ANY = sp.Dummy("any", real=True)


@dataclass
class Knowledge:
    """By name: the signs, the bounds by numbers, and the first and last of whole values."""

    signs: dict[str | None, Signs] = field(default_factory=dict)
    bounds: dict[str | None, list[Condition]] = field(default_factory=dict)
    spans: dict[str | None, tuple[Expr, Expr]] = field(default_factory=dict)
    whole: set[str | None] = field(default_factory=set)
    # For vectors of shares: their plate's indices, the range of their entries, and what those add up to.
    totals: dict[str | None, tuple[tuple[Expr, ...], tuple[Expr, Expr], Expr]] = field(default_factory=dict)
    # What holds of arrays.
    properties: list[Condition] = field(default_factory=list)

    def learn(self, condition: Condition, but: Container[str | None] = ()) -> None:
        """Note what a condition says of a quantity, unless `but` names it.

        A product's sign tells that of its one unknown factor.
        """
        for part in conjuncts(condition):
            if isinstance(part, sp.AppliedPredicate):
                self.properties.append(part)
            if (
                isinstance(part, sp.Contains)
                and _is_typical(part.args[0])
                and name_of(part.args[0]) not in but
            ):
                self.whole.add(name_of(part.args[0]))
            if (signs := SIGNS_OF.get(type(part))) is None:
                continue
            left, right = part.args
            left, right, signs = (right, left, flipped(signs)) if left.is_number else (left, right, signs)
            if _is_typical(left) and name_of(left) not in but:
                if right.is_number:
                    self.bounds.setdefault(name_of(left), []).append(relation(_ANY, signs, right))
                self._narrow(left, plus(signs, self.of(right)))
            elif right == 0:
                unknown = [f for f in sp.Mul.make_args(left) if self.of(f) != POSITIVE]
                base, power = unknown[0].as_base_exp() if len(unknown) == 1 else (left, sp.S.Zero)
                if base != left and _is_typical(base) and power.is_odd:
                    self.learn(relation(base, signs), but)

    def _narrow(self, quantity: Expr, signs: Signs) -> None:
        self.signs[name_of(quantity)] = self.of(quantity) & signs

    def of(self, expr: Expr) -> Signs:
        """The signs that the expression's structure allows, where it is defined."""
        if expr.is_Number:
            return POSITIVE if expr > 0 else flipped(POSITIVE) if expr else ZERO
        if expr.is_Symbol or isinstance(expr, sp.Indexed):
            return self.signs.get(name_of(expr)) or declared_signs(expr)
        if expr.is_Add or expr.is_Mul:
            return reduce(plus if expr.is_Add else times, map(self.of, expr.args))
        if expr.is_Pow:
            base = self.of(expr.base)
            if expr.exp.is_Integer:
                return raised(base, expr.exp.p)
            return (
                POSITIVE
                if base == POSITIVE
                else NONNEGATIVE
                if -1 not in base or expr.exp.is_Rational
                else ANY_SIGN
            )
        if isinstance(expr, sp.Sum | Largest):
            filled = all((upper - lower).is_nonnegative for _, lower, upper in expr.limits)
            return self.of(expr.function) | (frozenset() if filled else ZERO)
        if isinstance(expr, sp.Max):
            return reduce(lambda a, b: frozenset(max(i, j) for i in a for j in b), map(self.of, expr.args))
        if isinstance(expr, Indicator | sp.Abs):
            return NONNEGATIVE
        if isinstance(expr, sp.gamma | sp.beta):
            return POSITIVE if all(self.of(arg) == POSITIVE for arg in expr.args) else ANY_SIGN
        return POSITIVE if isinstance(expr, sp.exp | sp.erfc) or expr is sp.pi else ANY_SIGN

    def searched(self, expr: Expr) -> Signs:
        """`of`, with the sign prover where the structure says too little, as of 1 - p."""
        signs = self.of(expr)
        if not signs >= {-1, 1} or expr.has(sp.Sum, sp.MatrixExpr):
            return signs
        return signs & self.facts(expr).signs(published(expr))

    def is_positive(self, expr: Expr) -> bool:
        return self.searched(expr) == POSITIVE

    def proves(self, condition: Condition) -> bool:
        if isinstance(condition, sp.And | sp.AppliedPredicate):
            return (
                condition in self.properties
                or condition.func is sp.And
                and all(map(self.proves, condition.args))
            )
        if (signs := SIGNS_OF.get(type(condition))) is not None:
            if self.of(gap := condition.lhs - condition.rhs) <= signs:
                return True
            if gap.has(sp.Sum, sp.MatrixExpr):
                return self._proves_of_statistics(condition)
        return self.facts(condition).proves(published(condition))

    def _proves_of_statistics(self, condition: Condition) -> bool:
        hidden = {part: sp.Dummy(real=True) for part in condition.atoms(sp.Sum, sp.Trace, sp.Determinant)}
        known = [relation(symbol, self.of(part)) for part, symbol in hidden.items()]
        condition = substitute(condition, hidden)
        return not condition.has(sp.MatrixExpr) and self.facts(condition).assuming(*known).proves(
            published(condition)
        )

    def facts(self, expr: Expr) -> Facts:
        known = []
        for quantity in (*references(expr), *(s for s in symbols_of(expr) if isinstance(s, sp.Dummy))):
            name = name_of(quantity)
            known += [substitute(bound, {_ANY: quantity}) for bound in self.bounds.get(name, ())]
            known += (
                [relation(quantity, self.signs[name])]
                if name in self.signs and not quantity.is_Matrix
                else []
            )
            known += [sp.Contains(quantity, sp.S.Integers, evaluate=False)] * (name in self.whole)
        return Facts().assuming(*known)


def _is_typical(expr: Expr) -> bool:
    """Whether it is a number that stands for every member of its plate, if it has one."""
    is_number = isinstance(expr, sp.Symbol | sp.Indexed)
    return is_number and all(name_of(i) and not (i.is_Symbol and i.is_positive) for i in indices_of(expr))
