"""The network of a joint density on the variables that a point has met, under the stated independences."""

from dataclasses import dataclass, field

from symbolic.caching import cached_property
from symbolic.numerics.evaluator.graphs import Independence, Parents, densest
from symbolic.numerics.evaluator.instances import instances
from symbolic.numerics.evaluator.numbers import Unknown, Unsuitable
from symbolic.numerics.evaluator.point import Node, Point
from symbolic.numerics.evaluator.roles import slot
from symbolic.numerics.evaluator.unknowns import index_tuples
from symbolic.terms.binding import free_in
from symbolic.terms.building import is_a
from symbolic.terms.nodes import Bind, Outcome, Term, Variable

MOST_NODES = 14
# The parameters that are written as a subscript, as in p_theta(x).
SUBSCRIPT: Node = ("", ())


@dataclass
class Network:
    """`parameters` are roots that have no law. Nodes that are `alike` share one table."""

    parents: Parents = field(default_factory=dict)
    parameters: tuple[Node, ...] = ()
    alike: dict[Node, Node] = field(default_factory=dict)

    @cached_property
    def tabled_parents(self) -> Parents:
        """Those whose values pick a row of a node's table."""
        return {node: tuple(p for p in own if p not in self.parameters) for node, own in self.parents.items()}


def nodes_named(point: Point, term: Variable | Outcome) -> list[Node]:
    name = point.setting.supports.node(slot(term))
    return [(name, indices) for indices in index_tuples(point, term.indices)]


def rebuilt(point: Point) -> bool:
    """Bring in the variables that were met since the last time, and say whether there were any."""
    stale = [
        name
        for name, nodes in point.nodes.items()
        if name not in point.networks or not nodes.keys() <= point.networks[name].parents.keys()
    ]
    for name in stale:
        point.networks[name] = _Builder(point, name).network()
        point.move({})
    return bool(stale)


class _Builder:
    def __init__(self, point: Point, name: str) -> None:
        self.point, supports = point, point.setting.supports
        self.densities = [density for density in supports.densities if density.name == name]
        self.parameters = [(condition, ()) for joint, condition in supports.parameters if joint == name]
        self.parameters += [SUBSCRIPT] * any(density.parameters for density in self.densities)
        self.nodes = dict.fromkeys(self.parameters) | point.nodes[name]
        self.independences: list[Independence] = []
        self.fixed: Parents = {}
        self.alike: dict[Node, Node] = {}

    def network(self) -> Network:
        point, met = self.point, list(self.nodes)
        for given in point.setting.independences:
            for local in instances(point, given.quantifiers, given.statement, met):
                with point.having(local=local):
                    self._state(given.statement, met)
        for parameter in self.parameters:
            self._separate(self._free_of(parameter), [parameter], [])
        if len(self.nodes) > MOST_NODES:
            raise Unsuitable("a joint density has too many variables")
        nodes = tuple(sorted(self.nodes, key=lambda node: (node not in self.parameters, node[1])))
        for shared in self.parameters, []:
            fixed = {node: tuple(dict.fromkeys([*own, *shared])) for node, own in self.fixed.items()}
            fixed |= dict.fromkeys(self.parameters, ())
            if parents := densest(nodes, tuple(fixed.items()), tuple(self.independences), point.level % 3):
                return Network(parents, tuple(self.parameters), self.alike)
        raise Unknown("no table was found with the stated independences")

    def _free_of(self, parameter: Node) -> list[Node]:
        """The variables of the densities that are written without a parameter, and so do not depend on it."""
        supports, slots = self.point.setting.supports, set()
        for density in self.densities:
            if not (
                density.parameters if parameter == SUBSCRIPT else parameter[0] in map(slot, density.given)
            ):
                slots |= {supports.node(slot(outcome)) for outcome in supports.tabled(density)}
        return [node for node in self.nodes if node[0] in slots]

    def _separate(self, first: list[Node], second: list[Node], given: list[Node]) -> None:
        sides = frozenset(first).intersection(self.nodes), frozenset(second).intersection(self.nodes)
        if all(sides):
            self.nodes |= dict.fromkeys(given)
            unmentioned = frozenset(self.parameters) - sides[0] - sides[1]
            self.independences.append(Independence(*sides, frozenset(given) | unmentioned))

    def _nodes(self, terms: tuple[Term, ...], conditions: bool = False) -> list[Node]:
        """Functions of variables are independent if the variables are. A bare name is its whole sequence."""
        found: list[Node] = []
        for term in terms:
            if is_a(term, "tuple"):
                found += self._nodes(term.args, conditions)
            elif isinstance(term, Variable | Outcome):
                sequence = [
                    node for node in self.nodes if not term.indices and node[0].startswith(f"{term.name}[")
                ]
                found += sequence + nodes_named(self.point, term)
            elif conditions:
                raise Unknown("an independence is conditioned on a formula")
            else:
                found += self._nodes(tuple(v for v in free_in([term]) if v.random))
        known = self.point.setting.supports.of
        return [node for node in found if node in self.nodes or node[0] in known]

    def _state(self, statement: Term, met: list[Node]) -> None:
        if not isinstance(statement, Bind):
            first, second, given = statement.parts
            return self._separate(self._nodes((first,)), self._nodes((second,)), self._nodes((given,), True))
        member, *given = statement.body.parts
        rows = []
        for local in instances(self.point, (statement,), member, met):
            with self.point.having(local=local):
                rows.append((self._nodes((member,)), self._nodes(tuple(given), True)))
        rows = [(own, conditions) for own, conditions in rows if not self.nodes.keys().isdisjoint(own)]
        always, sometimes = self._conditions_of([node for own, _ in rows for node in own])
        conditions = [node for _, nodes in rows for node in nodes] + always
        for k, (own, parents) in enumerate(rows):
            self.nodes |= dict.fromkeys([*own, *parents])
            for place, node in enumerate(own):
                fixed = (*always, *parents, *own[:place])
                if self.fixed.setdefault(node, fixed) != fixed:
                    raise Unknown("two statements of independence overlap")
                if statement.binder == "iid":
                    self.alike[node] = rows[0][0][place]
            earlier = [node for before, _ in rows[:k] for node in before]
            for extra in [], *([sometimes] if sometimes and not given else []):
                self._separate(own, earlier, conditions + extra)

    def _conditions_of(self, members: list[Node]) -> tuple[list[Node], list[Node]]:
        """What all of the members' densities are conditioned on, and what some are: "iid" given these."""
        slots, supports = {name for name, _ in members}, self.point.setting.supports
        about = [d for d in self.densities if any(supports.node(slot(o)) in slots for o in d.of)]
        lists = [
            [(supports.node(o.name), ()) for o in supports.tabled(d)[len(d.of) :] if not o.indices]
            for d in about
        ]
        some = [
            node for node in dict.fromkeys(node for nodes in lists for node in nodes) if node in self.nodes
        ]
        always = [node for node in some if all(node in nodes for nodes in lists)]
        return always, [node for node in some if node not in always]
