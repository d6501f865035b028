"""What a proof has had to assume so far, and the facts at each place in a claim."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import sympy as sp

from symbolic.algebra.building import (
    SIGNS_OF,
    between,
    conjuncts,
    is_infinity,
)
from symbolic.algebra.scalar.regions import simplify_condition
from symbolic.algebra.signs.facts import Facts
from symbolic.algebra.signs.premises import difference
from symbolic.algebra.sums.reduction import Sums
from symbolic.algebra.sums.statistics import General, Limit, matched
from symbolic.algebra.types import Condition, Expr, Symbol
from symbolic.deadline import attempt
from symbolic.errors import Undecided
from symbolic.printing.text import text
from symbolic.proving.inequalities.totals import condition_proof
from symbolic.proving.scalar.domains import (
    has_few_zeros,
    with_whole_numbers,
)
from symbolic.proving.scalar.unevaluated import for_all


@dataclass(frozen=True)
class Scope:
    """The facts at a place in an expression, and the values of the variables that are bound there."""

    facts: Facts
    values: Mapping[Symbol, Expr] = field(default_factory=dict)
    ranges: tuple[Limit, ...] = ()

    def with_value(self, symbol: Symbol, value: Expr) -> Scope:
        return replace(self, values={**self.values, symbol: value})


class Obligations(ABC):
    """What cannot be proved defined is put in `assumed`: a proof that assumed nothing is complete."""

    def __init__(self) -> None:
        self.sums = Sums()
        self.assumed: list[Condition] = []
        self.convergent: list[Expr] = []
        self.methods: list[str] = []
        self.granted: list[str] = []
        # The ranges of the indices in what was assumed.
        self.ranges: dict[Condition, list[Limit]] = {}
        # Which of integrals and series are given their closed forms. The others are only taken to be linear.
        self.closed_forms: tuple[type, ...] = (sp.Integral, sp.Sum)
        # Whether to assume a natural domain even where a wider one is proved, and whether that would matter.
        self.eager = self.on_an_edge = False
        self._trusting = False

    @abstractmethod
    def settle(self, expr: Expr, scope: Scope) -> Expr:
        """An expression or a condition, in statistics and with no integral or derivative left."""

    def end(self, bound: Expr, scope: Scope) -> Expr:
        return bound if is_infinity(bound) else self.settle(bound, scope)

    def known(self, facts: Facts, *expressions: Expr) -> Facts:
        new = [condition for condition in self.assumed if condition not in facts.conditions]
        return self.sums.informed(facts.assuming(*new), *expressions, *new)

    def require(self, condition: Condition, scope: Scope, natural: Condition | None = None) -> None:
        """Prove a condition, or else assume it, in its `natural` form if it has one."""
        if condition is sp.true:
            return
        facts = self.known(scope.facts, condition)
        if natural is not None and facts.proves(natural):
            return
        exact = self._trusting or natural is None or facts.refutes(natural)
        if facts.proves(with_whole_numbers(condition, facts)):
            self.on_an_edge |= not exact and isinstance(natural, sp.Gt)
            if (
                exact
                or not self.eager
                or not isinstance(natural, sp.Gt)
                or any(self.sums.depends(natural, x) for x in facts.bound)
            ):
                return
        for part in conjuncts(condition if exact else natural):
            if not facts.proves(part) and not self._is_a_theorem(part, scope, facts):
                self._assume(part, scope, facts)

    def _is_a_theorem(self, condition: Condition, scope: Scope, facts: Facts) -> bool:
        """Whether a search proves it, as it must that a divergence under a root is not negative."""
        if self._trusting or type(condition) not in SIGNS_OF or not difference(condition).has(sp.Add):
            return False
        methods = attempt(lambda: condition_proof(condition, facts, self.sums), 0.3)
        if methods is not None:
            self.sums.lemmas.append((frozenset(scope.facts.conditions), condition))
        return methods is not None

    def _assume(self, condition: Condition, scope: Scope, facts: Facts) -> None:
        moving = [x for x in facts.bound if self.sums.depends(condition, x)]
        if (
            moving
            and isinstance(condition, sp.Ne)
            and has_few_zeros(condition.lhs - condition.rhs, moving[0], facts)
        ):
            return
        ranges = self._ranges_of(condition, scope)
        indices = tuple(i for i, _, _ in ranges)
        unknowns = self.sums.unknowns(condition)
        loose = indices and all(matched(term, term, indices) is None for term in unknowns)
        if self._trusting and (
            moving or indices or facts.conditions != self.known(scope.facts, condition).conditions
        ):
            return
        if isinstance(condition, sp.Or) and not self._trusting:
            # An equality is no natural condition, so keep the ways that need none.
            condition = simplify_condition(
                sp.Or(*(way for way in condition.args if not way.has(sp.Eq))), facts.unbound()
            )
        if moving or loose or isinstance(condition, sp.Eq) and not self._trusting or facts.refutes(condition):
            raise Undecided(
                f"it was not shown that {text(self.sums.restored(condition))}, which the claim needs"
            )
        self.assumed.append(condition)
        if indices:
            self.ranges[condition] = ranges
            where = tuple(c for limit in ranges for c in between(*limit, closed=True))
            self.sums.general.append(General(indices, where, condition))

    def _ranges_of(self, condition: Condition, scope: Scope) -> list[Limit]:
        """The ranges of the indices in a condition. An inner one that leans on another is left open."""
        ranges = [limit for limit in scope.ranges if self.sums.depends(condition, limit[0])]
        others = [i for i, _, _ in scope.ranges if all(i != limit[0] for limit in ranges)]

        def end(bound: Expr, otherwise: Expr) -> Expr:
            return otherwise if any(self.sums.depends(bound, i) for i in others) else bound

        return [(i, end(lower, -sp.oo), end(upper, sp.oo)) for i, lower, upper in ranges]

    def stated(self, condition: Condition, form: Condition | None = None) -> Condition:
        """What was assumed, or another `form` of it, as a condition on the claim's own symbols."""
        whole = condition if form is None else form
        for limit in reversed(self.ranges.get(condition, ())):
            whole = for_all(whole, *limit)
        return self.sums.restored(whole)
