"""A conditional law: keep the factors that bear on it, integrate out what is not given, and name the rest."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any

import sympy as sp

from symbolic.algebra.building import ZERO, conjuncts, negation, relation, substitute
from symbolic.algebra.sums.statistics import Limit
from symbolic.algebra.types import Condition, Expr
from symbolic.bayes.models.networks.arrays import ArrayKernel, with_scalar_out
from symbolic.bayes.models.networks.graph import Graph, renamed
from symbolic.bayes.models.networks.indicators import Indicator, with_truth
from symbolic.bayes.models.networks.nodes import Node, Statement
from symbolic.bayes.models.networks.plates import Tangled, same
from symbolic.bayes.models.networks.references import indices_of, is_free, name_of, names_in, references_to
from symbolic.bayes.models.networks.scalars import ScalarKernel
from symbolic.bayes.models.networks.shares import SharesKernel, TangledKernel
from symbolic.caching import cached_property
from symbolic.deadline import checkpoint
from symbolic.errors import Divergent, Undecided, UndecidedInTime
from symbolic.integration.measures import Range
from symbolic.printing.text import text
from symbolic.probability.laws.law import Law
from symbolic.probability.laws.shares import Shares


@dataclass(frozen=True)
class Taken:
    """One variable's kernel, in the placeholder x for its member `variable`, and the terms that are left."""

    variable: Expr
    x: Expr
    kernel: Any
    limits: Sequence[Limit]
    rest: Expr


def _name(item: Any) -> str:
    return item if isinstance(item, str) else str(name_of(item))


class Conditioning:
    """The law of some quantities or members, with those named in `without` integrated out."""

    def __init__(self, graph: Graph, wanted: Sequence[Expr], without: Sequence[str]) -> None:
        self.graph, self.wanted, self.without, self.plates = graph, list(wanted), without, graph.plates()
        self.asked = {_name(variable) for variable in wanted}
        self.barren, self.hidden = self._pruned(without)
        self.lines = self._bearing()
        laws = [node.law for name in (*self.asked, *self.hidden) for node in graph.nodes_of[name]]
        # By Tonelli's theorem, proper laws leave a finite integral for almost all that is given.
        self.is_finite = all(isinstance(law, Law) for law in laws)
        self.conditions: list[Condition] = []
        self.integrated: list[Taken] = []
        self.placeholders = {variable: self._placeholder(variable) for variable in wanted}
        self.plates.unknowns.update(self.placeholders.values())
        for variable in wanted:
            spans = graph.ranges.drawn[_name(variable)]
            for index, span in zip(indices_of(variable), self._spans(variable, spans), strict=True):
                if index.is_Symbol and not index.is_positive:
                    self.plates.ranges[index] = span
                elif index.is_Integer and not span[1].is_number:
                    self.plates.reaches[span[1]] = max(index, self.plates.reaches.get(span[1], index))

    def names(self, line: Node | Statement) -> frozenset[str | None]:
        return (
            names_in(line.condition)
            if isinstance(line, Statement)
            else names_in(line.parameters) | {line.name}
        )

    def _pruned(self, without: Sequence[str]) -> tuple[list[str], list[str]]:
        """Those on which nothing given depends, whose laws add up to one, and the others."""
        graph, barren = self.graph, []
        for name in [name for name in reversed(graph.order) if name in without and name not in self.asked]:
            others = [n for n in graph.nodes if n.name != name and n.name not in barren]
            whole = all(isinstance(n.law, Law) and not graph.restricts(n) for n in graph.nodes_of[name])
            barren += [name] * (
                whole and not any(name in self.names(line) for line in (*others, *graph.events))
            )
        return barren, [name for name in reversed(graph.order) if name in without and name not in barren]

    def _bearing(self) -> list[Node | Statement]:
        """The lines that reach the wanted variables, perhaps through hidden ones; all, if none is wanted."""
        lines = [*(node for node in self.graph.nodes if node.name not in self.barren), *self.graph.events]
        reached, size = set(self.asked), -1
        while self.wanted and size != len(reached):
            size = len(reached)
            near = [self.names(line) for line in lines if self.names(line) & reached]
            reached |= {name for name in self.hidden if any(name in names for names in near)}
        if self.wanted:
            self.hidden = [name for name in self.hidden if name in reached]
        return [line for line in lines if self.names(line) & reached or not self.wanted]

    def _is_shares(self, name: str) -> bool:
        return isinstance(self.graph.nodes_of[name][0].law, Shares) and name in self.graph.first_entries

    def _placeholder(self, variable: Expr) -> Expr:
        if not indices_of(variable) or self._is_shares(_name(variable)):
            return variable
        if variable.is_Matrix:
            return sp.MatrixSymbol(str(variable), *variable.shape)
        return sp.Dummy(name_of(variable), real=True)

    def _spans(self, variable: Expr, spans: Sequence[Any]) -> list[tuple[Expr, Expr]]:
        """The ranges of a member's indices. One may depend on an earlier index."""
        own = indices_of(self.graph.nodes_of[_name(variable)][0].variable)
        at = {old: new for old, new in zip(own, indices_of(variable), strict=True) if old.is_Symbol}
        return [(substitute(lower, at), substitute(upper, at)) for lower, upper in spans]

    @cached_property
    def factors(self) -> list[Expr]:
        return list(map(self._factor, self.lines))

    def _factor(self, line: Node | Statement) -> Expr:
        limits, renaming = renamed(line.plates, self.plates)
        log = self.plates.regathered(substitute(self.graph.log_density(line), renaming))
        if isinstance(line, Node) and isinstance(line.law, Range) and not line.is_array:
            is_scaled = not self.wanted or self.graph.is_random(sp.Tuple(*line.parents))
            log -= self._log_scale(line.name, log, substitute(line.variable, renaming)) if is_scaled else 0
        return self.plates.total(log, *limits)

    def _log_scale(self, name: str, log: Expr, variable: Expr) -> Expr:
        """A measure of finite mass is the law that it is proportional to, for each value of its parents."""
        x = sp.Dummy(name, real=True)
        kernel = ScalarKernel(
            substitute(log, {variable: x}), x, self.plates, self.graph.measure(name), None, False
        )
        try:
            mass = kernel.log_mass
        except Divergent:
            return sp.S.Zero
        if not self.plates.knowledge.proves(kernel.condition):
            raise Undecided(
                f"the prior of {name} has a finite mass only where {text(kernel.condition)}; state that"
            )
        return mass

    def _relevant(self, log: Expr, hidden: list[Any]) -> Expr:
        """The terms that reach a wanted variable. What they do not mention is dropped from `hidden`."""
        if not self.wanted:
            return log
        others, kept, reached = list(sp.Add.make_args(log)), [], list(self.wanted)
        for item in reached:
            found, others = sp.sift(others, lambda term, item=item: self._mentions(term, item), binary=True)
            kept += found
            reached += [
                h for h in hidden if h not in reached and any(self._mentions(term, h) for term in found)
            ]
        hidden[:] = [item for item in hidden if item in reached]
        return sp.Add(*kept)

    def _mentions(self, term: Expr, item: Any) -> bool:
        """An item is a variable or a member, or the name of all those that are not set apart."""
        if isinstance(item, str) or self._is_shares(_name(item)):
            return _name(item) in names_in(term)
        return term.has(self.placeholders[item])

    def _peeled(self, log: Expr, variable: Expr) -> Expr:
        x = self.placeholders[variable]
        return log if x == variable else self.plates.peeled(log, _name(variable), indices_of(variable), x)

    @cached_property
    def log(self) -> Expr:
        """The log kernel in the placeholders; with nothing wanted, the log of the evidence."""
        log, hidden = reduce(self._peeled, self.wanted, sp.Add(*self.factors)), list[Any](self.hidden)
        for member in self._neighbours(log):
            self.placeholders[member] = self._placeholder(member)
            log = self._peeled(log, member)
            hidden.insert(hidden.index(_name(member)), member)
        log = self._relevant(log, hidden)
        while hidden:
            taken = self._easiest(self.in_order(hidden), log)
            hidden.remove(taken.variable if taken.variable in hidden else _name(taken.variable))
            log = self._relevant(self._integrated(taken), hidden)
        return log

    def _neighbours(self, log: Expr) -> Iterator[Expr]:
        """A hidden member that is the only one of its plate to stand beside the wanted ones."""
        xs = list(self.placeholders.values())
        near = sp.Tuple(*(term for term in sp.Add.make_args(log) if term.has(*xs)))
        for name in (name for name in self.hidden if name not in self.asked and not self._is_shares(name)):
            found = references_to(name, near)
            if len(found) == 1 and (indices := sp.Tuple(*indices_of(found[0]))) and is_free(found[0], near):
                yield from found * (not indices.has(*xs) and names_in(indices).isdisjoint(self.hidden))

    def in_order(self, items: Sequence[Any]) -> list[Any]:
        """Integrals over the whole line come first, since they keep a sum of squares one, and sums last."""

        def rank(item: Any) -> tuple[bool, bool]:
            node = self.graph.nodes_of[_name(item)][0]
            is_definite = node.is_array and node.variable.cols != 1
            return node.discrete, is_definite or node.bounds != (-sp.oo, sp.oo)

        return sorted(items, key=rank)

    def _easiest(self, items: Sequence[Any], log: Expr) -> Taken:
        """The first whose kernel has a closed integral, or else the first that has a kernel."""
        found, trouble = [], Undecided()
        for item in items:
            try:
                is_name = isinstance(item, str)
                found.append(
                    self._of_all(item, log) if is_name else self.of_one(item, self.placeholders[item], log)
                )
            except UndecidedInTime:
                raise
            except Undecided as error:
                trouble = error
                checkpoint()
                continue
            if len(items) == 1 or found[-1].kernel.is_closed:
                return found[-1]
        if not found:
            raise trouble
        return found[0]

    def _integrated(self, taken: Taken) -> Expr:
        """The log kernel with a variable integrated out."""
        mass = taken.kernel.log_mass
        self.integrated.append(taken)
        self._note(taken)
        for variable in self.placeholders if taken.limits else ():
            if name_of(variable) == name_of(taken.variable):
                mass = Indicator(self._other(taken.variable, variable)) * mass
        return taken.rest + self.plates.total(mass, *taken.limits)

    def _note(self, taken: Taken) -> None:
        """Keep what an integral needs in order to be finite, as a condition on what is given."""
        for part in conjuncts(taken.kernel.condition):
            free = [*self.placeholders.values(), taken.x]
            if part is sp.true or self.plates.knowledge.proves(part):
                continue
            if not part.has(*free) and names_in(part).isdisjoint(self.hidden):
                failures = (
                    self.plates.total(Indicator(negation(part)), *taken.limits) if taken.limits else None
                )
                self.conditions.append(part if failures is None else relation(failures, ZERO))
            elif not self._holds_almost_everywhere(part):
                raise Undecided(
                    f"whether the integral over {_name(taken.variable)} is finite depends on {text(part)}"
                )

    def _holds_almost_everywhere(self, condition: Condition) -> bool:
        """That a divisor or a sum of squares is not zero. If it is so everywhere, the result has no value."""
        if isinstance(condition, sp.Ne) or condition.has(sp.MatrixExpr):
            return True
        return isinstance(condition, sp.Gt | sp.Lt) and self.plates.knowledge.proves(condition.weak)

    def _other(self, member: Expr, variable: Expr) -> Condition:
        return negation(same(indices_of(member), indices_of(variable)))

    def _of_all(self, name: str, log: Expr) -> Taken:
        """The kernel of a general member of a plate."""
        node, ranges = self.graph.nodes_of[name][0], self.graph.ranges
        if ranges.drawn[name] != ranges.whole[name]:
            raise Undecided(f"some members of {name} have no law, so it cannot be integrated out")
        indices = [self.plates.index(*span)[0] for span in ranges.drawn[name]]
        variable = node.variable.func(node.variable.args[0], *indices) if indices else node.variable
        self.plates.ranges.update(zip(indices, self._spans(variable, ranges.drawn[name]), strict=True))
        limits = [(i, *self.plates.ranges[i]) for i in indices]
        if not indices or self._is_shares(name):
            return self.of_one(variable, variable, log, limits)
        x = self._placeholder(variable)
        own, rest = self.plates.regrouped(log, name, indices, x)
        for wanted in (w for w in self.placeholders if name_of(w) == name):
            own = with_truth(own, self._other(variable, wanted), True)
        return Taken(variable, x, self._kernel(name, own, x), limits, rest)

    def of_one(self, variable: Expr, x: Expr, log: Expr, limits: Sequence[Limit] = ()) -> Taken:
        """The kernel of a variable that stands as x."""
        name = _name(variable)
        if self._is_shares(name):
            return self._of_shares(variable, log, limits)
        own, rest = sp.sift(sp.Add.make_args(log), lambda term: term.has(x), binary=True)
        return Taken(variable, x, self._kernel(name, sp.Add(*own), x), limits, sp.Add(*rest))

    def _of_shares(self, variable: Expr, log: Expr, limits: Sequence[Limit]) -> Taken:
        name, indices = _name(variable), indices_of(variable)
        node = self.graph.nodes_of[name][0]
        limit, x = self.plates.index(sp.S.Zero, variable.rows - 1), sp.Dummy(name, real=True)
        try:
            own, rest = self.plates.regrouped(log, name, [*indices, limit[0]], x)
        except Tangled:
            if indices or node.discrete:
                raise
            own, rest = sp.sift(sp.Add.make_args(log), lambda term: name in names_in(term), binary=True)
            return Taken(variable, x, TangledKernel(sp.Add(*own), self.plates), limits, sp.Add(*rest))
        count = substitute(node.law.total, dict(zip(indices_of(node.variable), indices, strict=True)))
        entry = self.graph.by_entries(variable[limit[0], 0])
        kernel = SharesKernel(own, x, entry, limit, self.plates, count if node.discrete else None)
        if kernel.law is None and (indices or node.discrete) and variable in self.wanted:
            raise Undecided(
                f"the law of {text(variable)} has no name; it is proportional to {text(kernel.shape)}"
            )
        return Taken(variable, x, kernel, limits, rest)

    def _kernel(self, name: str, log: Expr, x: Expr) -> Any:
        node = self.graph.nodes_of[name][0]
        if node.is_array:
            return ArrayKernel(log, x, self.plates, node.law, self.is_finite)
        log = with_scalar_out(log, x, self.plates)
        return ScalarKernel(log, x, self.plates, self.graph.measure(name), node.law, self.is_finite)

    def chain(self) -> Iterator[Taken]:
        """The kernel of each wanted variable, given those that follow it here."""
        log, waiting = self.log, list(self.wanted)
        while waiting:
            taken = self._easiest(self.in_order(waiting), log)
            waiting.remove(taken.variable)
            self._note(taken)
            yield taken
            if waiting:
                log = taken.rest + taken.kernel.log_mass
