"""The search for the point where an inequality comes closest to failing.

A constant that is slightly too good fails only close to a point of equality, or far out, where no random
point falls. The numbers are exact, so the gap is followed however small it gets.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import combinations
from typing import Any

from flint import arb, fmpq

from symbolic.deadline import checkpoint
from symbolic.proving.scalar.points import Point

MOST_MOVES = 900
MOST_COORDINATES = 7
LONGEST_RANGE = 3_000
FINEST = fmpq(1, 2**24)

# The gap as a share of the sides, or None where there is none. It is negative where the claim fails.
Margin = Callable[[Point], Any]
# New values for some coordinates, from their old ones and a step.
Move = tuple[tuple[Any, ...], Callable[[list[fmpq], fmpq], list[fmpq]]]


def _shifted(*ways: int) -> Callable[[list[fmpq], fmpq], list[fmpq]]:
    return lambda values, step: [value + way * step for value, way in zip(values, ways, strict=True)]


def _scaled(values: list[fmpq], step: fmpq) -> list[fmpq]:
    return [value * (1 + step) if step > 0 else value / (1 - step) for value in values]


def _moves(point: Point) -> list[Move]:
    """Each coordinate alone; and together, since points of equality lie on diagonals and rays."""
    keys = list(point.coordinates)[:MOST_COORDINATES]
    reals = [key for key in keys if not point.is_whole(key)]
    moves: list[Move] = [((key,), _shifted(1)) for key in keys]
    moves += [((key,), _scaled) for key in reals]
    moves += [(pair, _shifted(1, way)) for pair in combinations(reals, 2) for way in (1, -1)]
    moves += [(tuple(reals), _scaled)] * (len(reals) > 1)
    return moves + [(tuple(reals), _shifted(*[1] * len(reals)))] * (len(reals) > 2)


def lowest(start: Point, margin: Margin) -> Point | None:
    """A point where the margin is negative, by a pattern search with a step of its own for each move."""
    point, least = start, margin(start)
    moves = _moves(start)
    steps, left = [fmpq(1, 8)] * len(moves), MOST_MOVES
    while least is not None and not least < 0 and left > 0 and any(abs(step) > FINEST for step in steps):
        for place, (keys, move) in enumerate(moves):
            checkpoint()
            step, is_whole = steps[place], point.is_whole(keys[0])
            if is_whole:
                step = fmpq(step.ceil() if step > 0 else step.floor())
            values = move([point.coordinates[key] for key in keys], step)
            is_near = all(abs(value) <= (LONGEST_RANGE if is_whole else 1 / FINEST) for value in values)
            other = point.changed(dict(zip(keys, values, strict=True))) if is_near else None
            value = None if other is None else margin(other)
            left -= 1 + len((other or point).data) // 16
            # At a point of equality every direction looks alike, so the search stops short of one.
            if other is not None and value is not None and value != 0 and value < least:
                point, least, steps[place] = other, value, 2 * step
            else:
                steps[place] = -steps[place] * (fmpq(1, 4) if steps[place] < 0 else 1)
    return _simplest(point, margin) if least is not None and least < 0 else None


def _simplest(point: Point, margin: Margin) -> Point:
    """A nearby failure with shorter numbers."""
    for key in list(point.coordinates)[:MOST_COORDINATES]:
        for value in _roundings(point.coordinates[key]):
            other = point.changed({key: value})
            if other is not None and (gap := margin(other)) is not None and gap < 0:
                point = other
                break
    return point


def _roundings(value: fmpq) -> Iterator[fmpq]:
    for denominator in (1, 2, 4, *(10**k for k in range(1, 12))):
        if denominator < value.q:
            yield fmpq((value * denominator + fmpq(1, 2)).floor(), denominator)


def relative_gap(larger: Any, smaller: Any) -> Any:
    """Zero where the balls cannot tell the sides apart."""
    gap = arb(larger - smaller)
    return (gap / (abs(arb(larger)) + abs(arb(smaller)))).mid() if gap != 0 else arb(0)
