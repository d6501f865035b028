"""Expectations: each random variable that is read runs over its atoms, or is integrated against its law."""

from collections.abc import Callable, Iterator
from typing import Any

from flint import fmpq

from symbolic.numerics.evaluator import matrices, sets
from symbolic.numerics.evaluator.binders import integrated, is_smooth, total
from symbolic.numerics.evaluator.numbers import (
    ZERO,
    Real,
    Unknown,
    Unsuitable,
    Value,
    is_zero,
    reciprocal,
)
from symbolic.numerics.evaluator.point import Node, Point
from symbolic.numerics.evaluator.roles import slot, unaveraged
from symbolic.numerics.evaluator.tables import chance_of, values_of
from symbolic.numerics.evaluator.unknowns import Unassigned, nodes_of
from symbolic.terms.binding import free_in
from symbolic.terms.nodes import Apply, Bind, Variable
from symbolic.terms.shapes import is_proposition


def expectation(point: Point, term: Apply) -> Value:
    body, *conditions = term.args
    events = [condition for condition in conditions if is_proposition(condition)]
    if not all(map(unaveraged, events)):
        raise Unknown("an expectation is conditioned on something that is not random")
    observed = {c: point.value(c) for c in conditions if c not in events and unaveraged(c)}
    # A variable with a named law is conditioned on through its density.
    fixed: dict[Node, Value] = {}
    for condition in list(observed):
        if unaveraged(condition) & point.setting.with_laws:
            if not isinstance(condition, Variable):
                raise Unknown("an expectation is conditioned on a formula in a variable with a law")
            value = observed.pop(condition)
            fixed.update(
                zip(nodes_of(point, condition), value if isinstance(value, tuple) else [value], strict=True)
            )

    def weight() -> Real:
        if all(map(point.value, events)) and all(
            sets.are_equal(point.value(c), x) for c, x in observed.items()
        ):
            return matrices.product(_Law(point, node).density(x) for node, x in fixed.items())
        return ZERO

    def weighted() -> Value:
        return ZERO if (w := weight()) is ZERO else matrices.scaled(w, point.value(body))

    smooth = is_smooth(term, None)
    if not (events or observed or fixed):
        return _Average(point, lambda: point.value(body), {}, smooth).value()
    mass = _Average(point, weight, fixed, smooth).value()
    if is_zero(mass):
        raise Unsuitable("an expectation is conditioned on an event of probability zero")
    return matrices.scaled(reciprocal(mass), _Average(point, weighted, fixed, smooth).value())


class _Law:
    """The named law of one variable, with the values of the indices for which it is stated."""

    def __init__(self, point: Point, node: Node) -> None:
        self.point = point
        for given in point.setting.laws:
            subject, formula, *_ = given.statement.parts
            assert isinstance(subject, Variable) and isinstance(formula, Bind)
            if slot(subject) != node[0]:
                continue
            at = dict(zip(subject.indices, node[1], strict=True))
            self.formula = formula
            self.local: dict[str, Any] = {
                q.variable.name: fmpq(at[q.variable]) for q in given.quantifiers if q.variable in at
            }
            with point.having(local=point.local | self.local):
                inside = all(
                    sets.contains(point, q.domain, fmpq(at[q.variable]))
                    for q in given.quantifiers
                    if q.variable in at
                )
                if inside and nodes_of(point, subject) == [node]:
                    self.parents = [n for v in free_in([formula]) if v.random for n in nodes_of(point, v)]
                    return
        raise Unknown("an element of a sequence has no stated law")

    def density(self, x: Value) -> Real:
        with self.point.having(local=self.point.local | self.local):
            return self.point.value_with(self.formula.body, self.formula.variable.name, x)


class _Average:
    def __init__(self, point: Point, f: Callable[[], Value], fixed: dict[Node, Value], smooth: bool) -> None:
        self.point, self.f, self.outcome, self.smooth = point, f, dict(fixed), smooth

    def value(self) -> Value:
        with self.point.having(outcome=self.outcome):
            return self._over_the_rest()

    def _over_the_rest(self) -> Value:
        point, with_laws = self.point, self.point.setting.with_laws
        point.spend()
        try:
            value = self.f()
        except Unassigned as missing:
            if missing.assignment is not self.outcome:
                raise
            node = missing.node
        else:
            tabled = {node: x for node, x in self.outcome.items() if node[0] not in with_laws}
            return matrices.scaled(chance_of(point, tabled), value) if tabled else value
        return self._over(node, 0)

    def _over(self, node: Node, depth: int) -> Value:
        point = self.point
        if node[0] not in point.setting.with_laws:
            with point.having(summing=(*point.summing, point.setting.supports.of[node[0]])):
                return total([self._at(node, atom) for atom in values_of(point, node)])
        law = _Law(point, node)
        if missing := [parent for parent in law.parents if parent not in self.outcome]:
            if depth > 20:
                raise Unknown("a law depends on its own variable")
            return self._over(missing[0], depth + 1)

        def f(x: Value) -> Value:
            with point.having(local=outer):
                return (
                    ZERO if is_zero(weight := law.density(x)) else matrices.scaled(weight, self._at(node, x))
                )

        outer = point.local
        with point.having(local=outer | law.local):
            return integrated(point, f, law.formula, law.density if self.smooth else None)

    def _at(self, node: Node, x: Value) -> Value:
        self.outcome[node] = x
        try:
            return self._over_the_rest()
        finally:
            del self.outcome[node]


def at_every_atom(point: Point, f: Callable[[], Value], assignment: dict[Node, Value]) -> Iterator[Value]:
    """The values of f as the variables that it looks up in `assignment` run over their atoms."""
    point.spend()
    try:
        yield f()
        return
    except Unassigned as missing:
        node = missing.node
    if node[0] in point.setting.with_laws:
        raise Unknown("a condition on a variable with a named law cannot be checked")
    for atom in values_of(point, node):
        assignment[node] = atom
        yield from at_every_atom(point, f, assignment)
    del assignment[node]
