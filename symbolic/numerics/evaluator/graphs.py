"""Bayesian networks with as many edges as some independences allow."""

from collections.abc import Hashable, Iterable
from functools import lru_cache
from itertools import combinations
from random import Random
from typing import Any, NamedTuple

from symbolic.deadline import checkpoint

MOST_PARENTS = 4
ORDERS_TRIED = 5

Parents = dict[Any, tuple[Any, ...]]


class Independence(NamedTuple):
    first: frozenset[Hashable]
    second: frozenset[Hashable]
    given: frozenset[Hashable]


def ancestors(parents: Parents, nodes: Iterable[Any]) -> list[Any]:
    """The nodes and all their ancestors, parents first."""
    seen, ordered = set(), []

    def visit(node: Any) -> None:
        if node not in seen:
            seen.add(node)
            for parent in parents.get(node, ()):
                visit(parent)
            ordered.append(node)

    for node in nodes:
        visit(node)
    return ordered


def separated(parents: Parents, independence: Independence) -> bool:
    """d-separation: no path in the moral graph of the ancestors avoids what is given."""
    first, second, given = independence
    families = [{node, *parents.get(node, ())} - given for node in ancestors(parents, first | second | given)]
    reached, size = set(first - given), -1
    while len(reached) > size:
        size = len(reached)
        for family in families:
            if not reached.isdisjoint(family):
                reached |= family
    return reached.isdisjoint(second)


@lru_cache(maxsize=512)
def densest(
    nodes: tuple[Any, ...],
    fixed: tuple[tuple[Any, tuple[Any, ...]], ...],
    independences: tuple[Independence, ...],
    variant: int,
) -> Parents | None:
    """The parents of each node, of which some are `fixed`, or None if those already break an independence."""
    start = dict.fromkeys(nodes, ()) | dict(fixed)
    if any(node in ancestors(start, own) for node, own in fixed):
        return None
    if not all(separated(start, independence) for independence in independences):
        return None
    random = Random(variant)
    orders = [nodes, *(random.sample(nodes, len(nodes)) for _ in range(ORDERS_TRIED * bool(independences)))]
    graphs = [
        _filled(dict(start), dict(fixed), order, independences) for order in orders[variant > 0 :] or orders
    ]
    return max(graphs, key=lambda parents: sum(map(len, parents.values())))


def _filled(
    parents: Parents, fixed: Parents, order: Iterable[Any], independences: tuple[Independence, ...]
) -> Parents:
    for pair in combinations(order, 2):
        checkpoint()
        for parent, child in pair, pair[::-1]:
            before = parents[child]
            if child in fixed or len(before) == MOST_PARENTS or child in ancestors(parents, [parent]):
                continue
            parents[child] = (*before, parent)
            if all(separated(parents, independence) for independence in independences):
                break
            parents[child] = before
    return parents
