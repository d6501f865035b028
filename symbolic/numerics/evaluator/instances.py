"""The instances of a quantified statement that bear on a point."""

from collections.abc import Iterator
from typing import Any

from flint import fmpq

from symbolic.numerics.evaluator import sets
from symbolic.numerics.evaluator.numbers import Unknown, Unsuitable
from symbolic.numerics.evaluator.point import Node, Point
from symbolic.numerics.evaluator.roles import slot, subterms
from symbolic.numerics.evaluator.unknowns import index_tuples
from symbolic.terms.binding import depends
from symbolic.terms.building import is_a
from symbolic.terms.nodes import Bind, Outcome, Term, Variable

LONGEST_RUN = 200


def instances(
    point: Point, quantifiers: tuple[Bind, ...], statement: Term, met: list[Node]
) -> Iterator[dict[str, Any]]:
    """Values for the quantified variables. Of an infinite set, only those that reach the elements `met`."""
    if not quantifiers:
        yield point.local
        return
    first, *rest = quantifiers
    values = sets.members(point, first.domain)
    if values != [] and not any(depends(t, first.variable) for t in (statement, *(q.domain for q in rest))):
        values = [fmpq(1)]
    elif values is None:
        values = [
            k
            for k in _reaching(point, first.variable, statement, met)
            if sets.contains(point, first.domain, k)
        ]
    for value in values:
        with point.having(local={**point.local, first.variable.name: value}):
            found = list(instances(point, tuple(rest), statement, met))
        yield from found


def _reaching(point: Point, i: Variable, statement: Term, met: list[Node]) -> list[fmpq]:
    places = [
        (slot(term), place, index)
        for term in subterms((statement,))
        if isinstance(term, Variable | Outcome)
        for place, index in enumerate(term.indices)
        if depends(index, i)
    ]
    if not places:
        raise Unknown(f"a condition on every {i.name} cannot be checked")
    seen = [[node[1][place] for node in met if node[0] == name and node[1]] for name, place, _ in places]
    indices = sorted({k for run in seen for k in run})
    if not indices or all(index == i for _, _, index in places):
        return list(map(fmpq, indices))
    # A recursion ties together all the elements between those that are met. Its own reading of their
    # neighbours must not lead it on for ever, but it may lead to another recursion.
    if point.span is None:
        return []
    slack = max(point.setting.recursions - 1, 0)
    low, high = max(int(indices[0]), point.span[0] - slack), min(int(indices[-1]), point.span[1] + slack)
    if high - low > LONGEST_RUN:
        raise Unsuitable("a recursion is too long")

    def reaches(k: int) -> bool:
        with point.having(local={**point.local, i.name: fmpq(k)}):
            reached = [
                j
                for _, _, index in places
                if not is_a(index, "range")
                for (j,) in index_tuples(point, (index,))
            ]
        return not reached or min(reached) >= min(low, 0) and any(low <= j <= high for j in reached)

    return [fmpq(k) for k in range(min(low, 0) - 4, max(high, 0) + 5) if reaches(k)]
