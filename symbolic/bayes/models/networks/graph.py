"""A model's nodes taken together: their order, what they imply, and the factors of their joint density."""

from collections.abc import Sequence
from graphlib import CycleError, TopologicalSorter

import sympy as sp
from sympy.matrices.expressions.matexpr import MatrixElement

from symbolic.algebra.building import (
    NONNEGATIVE,
    POSITIVE,
    conjuncts,
    is_infinity,
    positive,
    relation,
    substitute,
)
from symbolic.algebra.entries import ForAll
from symbolic.algebra.matrix.expressions import definite
from symbolic.algebra.sums.statistics import Limit
from symbolic.algebra.types import Condition, Expr
from symbolic.bayes.models.networks.indicators import Requires, rewritten
from symbolic.bayes.models.networks.knowledge import Knowledge
from symbolic.bayes.models.networks.nodes import BadLine, Node, Statement, entry
from symbolic.bayes.models.networks.plates import Plates
from symbolic.bayes.models.networks.ranges import Ranges
from symbolic.bayes.models.networks.references import indices_of, name_of, names_in, references
from symbolic.integration.measures import Counting, Lebesgue
from symbolic.probability.laws.law import interior
from symbolic.probability.laws.shares import Categorical, Shares


class Graph:
    def __init__(self, nodes: Sequence[Node], statements: Sequence[Statement]) -> None:
        self.nodes = list(nodes)
        self.nodes_of: dict[str, list[Node]] = {}
        for node in nodes:
            self.nodes_of.setdefault(node.name, []).append(node)
        self.letters = {i.name for line in (*nodes, *statements) for i, _, _ in line.plates}
        self.order = self._sorted()
        self.events = [s for s in statements if self.is_random(s.condition)]
        self.assumed = [s for s in statements if s not in self.events]
        self.knowledge = Knowledge()
        for statement in self.assumed:
            self.knowledge.learn(statement.condition)
        # What each node asks of the random variables: a support that moves, and valid parameters.
        self._asked = {node: self._learnt(node) for name in self.order for node in self.nodes_of[name]}
        self.ranges = Ranges(nodes, statements, self.knowledge)
        self.first_entries = self._first_entries()

    def is_random(self, expr: Expr) -> bool:
        return not self.nodes_of.keys().isdisjoint(names_in(expr))

    def _sorted(self) -> list[str]:
        """Parents first, else the last line first. A variable may depend on an earlier index."""
        parents: dict[str, list[str]] = {name: [] for name in self.nodes_of}
        for node in self.nodes:
            if self.is_random(sp.Tuple(*node.plates)):
                raise BadLine("the range of a plate cannot be random", node)
            found = [parent for parent in node.parents if name_of(parent) in parents]
            parents[node.name] += [str(name_of(parent)) for parent in found if not _is_earlier(parent, node)]
        try:
            depths: dict[str, int] = {}
            for name in TopologicalSorter(parents).static_order():
                depths[name] = 1 + max((depths[parent] for parent in parents[name]), default=0)
            return sorted(parents, key=depths.__getitem__, reverse=True)[::-1]
        except CycleError as error:
            circle = error.args[1]
            raise BadLine(
                f"this is a cycle: {' depends on '.join(reversed(circle))}. Take one out",
                self.nodes_of[circle[-1]][0],
            ) from None

    def _learnt(self, node: Node) -> list[Condition]:
        knowledge, x, asked = self.knowledge, node.variable, []
        for part in _scalar_parts(node.valid, knowledge):
            bits = [r for r in references(part) if knowledge.spans.get(name_of(r)) == (0, 1)][:1]
            for case in [substitute(part, {bit: sp.S(k)}) for bit in bits for k in (0, 1)] + [part]:
                knowledge.learn(case, but=self.nodes_of)
            asked += [part] * (self.is_random(part) and not knowledge.proves(part))
        for _, lower, upper in node.plates:
            knowledge.learn(relation(upper, NONNEGATIVE, lower - 1))
        if node.is_array:
            knowledge.properties += [definite(x)] * (x.cols != 1)
            return asked
        is_shared = all(other.bounds == node.bounds for other in self.nodes_of[node.name])
        if is_shared:
            support = sp.And(*node.support(x))
            knowledge.learn(support if node.discrete else interior(support))
        if node.discrete:
            knowledge.spans[node.name] = self.fixed_bounds(node)
            knowledge.whole.add(node.name)
        own = self.fixed_bounds(node)
        return asked + [part for part in node.support(x) if part.args[1] not in own]

    def fixed_bounds(self, node: Node) -> tuple[Expr, Expr]:
        """Ends of the support that every member shares, whatever the other variables are."""
        ends = []
        for side, far in enumerate((-sp.oo, sp.oo)):
            end = node.bounds[side]
            moves = self.is_random(end) or end.has(*(i for i, _, _ in node.plates))
            ends.append(far if moves or any(n.bounds[side] != end for n in self.nodes_of[node.name]) else end)
        if is_infinity(ends[0]) and not node.is_array and -1 not in self.knowledge.of(node.variable):
            ends[0] = sp.S.Zero
        return ends[0], ends[1]

    def measure(self, name: str) -> Lebesgue | Counting:
        node = self.nodes_of[name][0]
        return (Counting if node.discrete else Lebesgue)(*self.fixed_bounds(node))

    def _first_entries(self) -> dict[str | None, int]:
        """The vectors and matrices that stand only by their entries, with the number of their first one."""
        firsts: dict[str | None, int] = {}
        whole = set()

        def visit(expr: Expr, is_shares: bool) -> None:
            if isinstance(expr, MatrixElement) and name_of(expr.parent):
                from_zero = is_shares or not expr.i.is_Integer and expr.i.as_coeff_Add()[0] >= 0
                firsts[name_of(expr.parent)] = min(int(not from_zero), firsts.get(name_of(expr.parent), 1))
            elif isinstance(expr, sp.MatrixExpr) and name_of(expr):
                whole.add(name_of(expr))
            else:
                for arg in expr.args:
                    visit(arg, is_shares)

        k = sp.Dummy(integer=True)
        for node in self.nodes:
            if isinstance(node.law, Shares | Categorical):
                vectors = [node.law.array(node.law.positional[-1]), *[node.variable] * node.is_array]
                visit(sp.Tuple(*(entry(vector, k) for vector in vectors)), True)
            else:
                visit(sp.Tuple(node.variable, node.parameters), False)
        for event in self.events:
            visit(event.condition, False)
        for node in (n for n in self.nodes if isinstance(n.law, Shares) and n.name not in whole):
            span = sp.S.Zero, node.variable.rows - 1
            self.knowledge.totals[node.name] = indices_of(node.variable), span, node.law.total
            self.knowledge.signs[node.name] = NONNEGATIVE if node.discrete else POSITIVE
        return {name: first for name, first in firsts.items() if name not in whole}

    def by_entries(self, expr: Expr) -> Expr:
        """The expression with such entries as members of a plate of numbers."""

        def as_member(part: Expr) -> Expr:
            if (
                not isinstance(part, MatrixElement)
                or (name := name_of(part.parent)) not in self.first_entries
            ):
                return part
            places = [
                place + self.first_entries[name] for place in part.args[1 : 2 + (part.parent.cols != 1)]
            ]
            return sp.IndexedBase(name, real=True)[(*indices_of(part.parent), *places)]

        return rewritten(expr, as_member) if expr.has(MatrixElement) else expr

    def plates(self) -> Plates:
        limits = [limit for line in (*self.nodes, *self.events) for limit in line.plates]
        return Plates(self.knowledge, {(lower, upper): i.name for i, lower, upper in reversed(limits)})

    def restricts(self, node: Node) -> bool:
        """Whether the node's law is valid for only some values of its parents."""
        return any(node.variable not in references(part) for part in self._asked[node])

    def log_density(self, line: Node | Statement) -> Expr:
        """That of one member of a line's plates."""
        if isinstance(line, Statement):
            return Requires(self.by_entries(line.condition))
        return self.by_entries(line.log_density + Requires(sp.And(*self._asked[line])))


def renamed(limits: Sequence[Limit], plates: Plates) -> tuple[list[Limit], dict[Expr, Expr]]:
    """The limits with new indices, and those by the old ones."""
    found, renaming = [], {}
    for i, lower, upper in limits:
        found.append(plates.index(substitute(lower, renaming), substitute(upper, renaming)))
        renaming[i] = found[-1][0]
    return found, renaming


def _is_earlier(parent: Expr, node: Node) -> bool:
    own, theirs = indices_of(node.variable), indices_of(parent)
    lags = [a - b for a, b in zip(own, theirs, strict=False)]
    starts = [substitute(lag, {i: lower for i, lower, _ in node.plates}) for lag in lags]
    pairs = [
        (lag, start)
        for lag, start, b in zip(lags, starts, theirs, strict=False)
        if lag.is_Integer or b.is_Integer
    ]
    lagging = [start for lag, start in pairs if lag != 0]
    return len(own) == len(theirs) == len(pairs) and bool(lagging) and bool(lagging[0].is_positive)


def _scalar_parts(valid: Condition, knowledge: Knowledge) -> list[Condition]:
    """The conditions on numbers. Those on matrices are noted: c*S is definite for c > 0 and a definite S."""
    found = []
    for part in conjuncts(valid):
        if isinstance(part, sp.AppliedPredicate):
            scale, matrix = part.arguments[0].as_coeff_mmul()
            knowledge.properties += [part.function(matrix.doit(deep=False))] * (
                not matrix.has(sp.FunctionMatrix)
            )
            found += [positive(scale)] * (not scale.is_number)
        elif not isinstance(part, ForAll) and not (
            isinstance(part, sp.Eq) and part.has(sp.MatrixExpr, sp.Sum)
        ):
            found.append(part)
    return found
