"""Unknown densities as rational tables: each variable has a row of chances for each value of its parents."""

import math
from collections.abc import Hashable
from typing import Any

from flint import arb, fmpq

from symbolic.numerics.evaluator import sets
from symbolic.numerics.evaluator.graphs import ancestors
from symbolic.numerics.evaluator.matrices import entries, mapped, subtract
from symbolic.numerics.evaluator.networks import SUBSCRIPT, Network, nodes_named
from symbolic.numerics.evaluator.numbers import (
    ONE,
    ZERO,
    Dual,
    Real,
    Unknown,
    Unsuitable,
    Value,
    plain,
    reciprocal,
)
from symbolic.numerics.evaluator.point import Key, Node, Point
from symbolic.numerics.evaluator.roles import slot
from symbolic.numerics.evaluator.unknowns import atoms
from symbolic.terms.nodes import JOINT, Density, Outcome

# Numbers on which a table depends smoothly: a parameter's value, or a variable's step away from its atom.
Inputs = dict[Node, tuple[Real, ...]]


def values_of(point: Point, node: Node) -> list[Value]:
    return atoms(point, point.setting.supports.of[node[0]])


def density(point: Point, term: Density) -> Real:
    inputs: Inputs = {}
    point.work += len(term.parts)
    if term.parameters:
        inputs[SUBSCRIPT] = tuple(entries(tuple(map(point.value, term.parameters))))
    tabled = point.setting.supports.tabled(term)
    for outcome in term.given:
        if outcome not in tabled:
            inputs[slot(outcome), ()] = tuple(entries(point.value(outcome.value)))
    given = _located(point, tabled[len(term.of) :], {}, inputs)
    if given is None:
        raise Unsuitable("a density is conditioned on a value that cannot occur")
    if (both := _located(point, list(term.of), given, inputs)) is None:
        return ZERO
    return marginal(point, term.name, both, inputs) * reciprocal(marginal(point, term.name, given, inputs))


def _located(
    point: Point, outcomes: list[Outcome], known: dict[Node, int], inputs: Inputs
) -> dict[Node, int] | None:
    """The number of each variable's atom, or None if the values cannot occur."""
    found = dict(known)
    for outcome in outcomes:
        nodes, value = nodes_named(point, outcome), point.value(outcome.value)
        values = value if isinstance(value, tuple) else (value,)
        if len(nodes) != len(values):
            raise Unknown("a run of variables has one value")
        for node, x in zip(nodes, values, strict=True):
            support = point.setting.supports.of[node[0]]
            moved = type(x) is not fmpq and any(isinstance(number, Dual) for number in entries(x))
            at = mapped(plain, x) if moved else x
            place = next(
                (k for k, atom in enumerate(values_of(point, node)) if sets.are_equal(at, atom)), None
            )
            if place is None and not (support.domain and sets.members(point, support.domain)):
                raise Unknown("a density is taken away from its atoms")
            if place is None or found.setdefault(node, place) != place:
                return None
            if moved and support in point.summing:
                raise Unknown("a density is differentiated in the variable of its integral")
            if moved:
                inputs[node] = tuple(entries(subtract(x, at)))
    return found


def chance_of(point: Point, outcome: dict[Node, Value]) -> Real:
    """The probability of these values of the random variables, under the parameters that the claim writes."""
    supports, inputs = point.setting.supports, {}
    for (joint, name), condition in supports.parameters.items():
        if joint == JOINT:
            if condition.value not in point.setting.loose:
                raise Unknown("it is not clear under which parameter an expectation is taken")
            inputs[name, ()] = tuple(entries(point.value(condition.value)))
    subscripts = {d.parameters for d in supports.densities if d.name == JOINT and d.parameters}
    if len(subscripts) == 1 and set(parameters := subscripts.pop()) <= point.setting.loose:
        inputs[SUBSCRIPT] = tuple(entries(tuple(map(point.value, parameters))))
    places = {
        node: next(k for k, atom in enumerate(values_of(point, node)) if sets.are_equal(atom, x))
        for node, x in outcome.items()
    }
    return marginal(point, JOINT, places, inputs)


def marginal(point: Point, name: str, places: dict[Node, int], inputs: Inputs) -> Real:
    if not places:
        return ONE
    key = name, frozenset(places.items()), _hashable(inputs)
    if key not in point.memo:
        # A variable that is new to the network is a root, until the network is built again.
        point.nodes.setdefault(name, {}).update(dict.fromkeys(places))
        network = point.networks.get(name) or Network()
        order = [node for node in ancestors(network.parents, places) if node not in network.parameters]
        point.memo[key] = _summed(point, name, network, order, dict(places), inputs, key[2])
    return point.memo[key]


def _hashable(inputs: Inputs) -> tuple[Any, ...]:
    return tuple((node, *map(_exactly, numbers)) for node, numbers in inputs.items())


def _exactly(x: Real) -> Hashable:
    """Balls and dual numbers do not compare by value, and a rational is slow to hash."""
    if isinstance(x, Dual):
        return x.order, _exactly(x.value), _exactly(x.slope)
    return x.str(radius=True, more=True) if isinstance(x, arb) else str(x)


def _summed(
    point: Point,
    name: str,
    network: Network,
    order: list[Node],
    places: dict[Node, int],
    inputs: Inputs,
    tag: Any,
) -> Real:
    total = ONE
    for k, node in enumerate(order):
        row = tuple([places[parent] for parent in network.tabled_parents.get(node, ())])
        if (chances := point.memo.get(key := (name, node, row, tag))) is None:
            chances = point.memo[key] = _row(point, name, network, node, row, inputs)
        if node not in places:
            point.spend(len(chances))
            rest = order[k + 1 :]
            sums = (
                _summed(point, name, network, rest, places | {node: j}, inputs, tag)
                for j in range(len(chances))
            )
            return total * sum(chance * inner for chance, inner in zip(chances, sums, strict=True))
        total = total * chances[places[node]]
    return total


def row_key(name: str, network: Network, node: Node, row: tuple[int, ...]) -> Key:
    return Key(f"{name}(|)", (network.alike.get(node, node), row))


def base_row(point: Point, key: Key, node: Node) -> list[Real]:
    count = len(values_of(point, node))
    even = fmpq(count - 1, count) if point.setting.supports.of[node[0]].isotropic else None
    shares = [
        point.number(Key(key.name, key.indices, ("chance", k)), "chance", even) for k in range(count - 1)
    ]
    chances = [share / (count - 1) for share in shares]
    chances.append(ONE - sum(chances))
    if not all(chance > 0 for chance in chances):
        raise Unsuitable("a table is not positive")
    return chances


def _row(
    point: Point, name: str, network: Network, node: Node, row: tuple[int, ...], inputs: Inputs
) -> list[Real]:
    """All chances but the last are tilted by 1 + u^2 for the parameters, and by 1 + u for a parent's step."""
    key, parents = row_key(name, network, node, row), network.parents.get(node, ())
    chances = base_row(point, key, node)
    if any(parent in network.parameters and parent not in inputs for parent in parents):
        raise Unknown("a density leaves out a parameter on which it depends")

    def line(what: str, k: int, nodes: list[Node]) -> Real:
        numbers = (
            (parents.index(n) if n != node else -1, j, x) for n in nodes for j, x in enumerate(inputs[n])
        )
        return sum(
            point.number(Key(key.name, key.indices, (what, k, n, j)), "slope") * x for n, j, x in numbers
        )

    parameters = [parent for parent in parents if parent in network.parameters]
    moved = [parent for parent in parents if parent in inputs and parent not in parameters]
    if parameters or moved:
        for k in range(len(chances) - 1):
            u = line("parameter", k, parameters)
            chances[k] = math.prod([1 + (u + k + 1) * (u + k + 1)] * bool(parameters), start=chances[k])
            chances[k] = chances[k] * (1 + line("step", k, moved))
        scale = reciprocal(sum(chances))
        chances = [chance * scale for chance in chances]
    if node in inputs:
        # A density may have any slope at a point, since it can change nearby and keep its mass.
        chances = [chance * (1 + line("step", k, [node])) for k, chance in enumerate(chances)]
    return chances
