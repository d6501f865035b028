"""Where a function changes sign. Balls rule out most of a range, and tell where to look more closely."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

from flint import arb

from symbolic.deadline import checkpoint
from symbolic.errors import Undecided, Undefined

Cell = tuple[arb, arb]

# How many more cells may be opened because a ball cannot rule out a pair of changes in them.
MOST_CLOSER_LOOKS = 120
MOST_CHANGES = 100
HALVINGS = 90


def cells(reach: int) -> list[Cell]:
    """Short intervals that cover -reach to reach, the most central first."""
    grid = [arb(k) / 4 for k in range(-4 * reach, 4 * reach + 1)]
    return sorted(pairwise(grid), key=lambda cell: abs(cell[0] + cell[1]))


def enclosure(f: Callable[[arb], Any], ball: arb) -> arb:
    """A ball that holds every value of f on a ball; not finite if there is none to be had."""
    try:
        return arb(f(ball))
    except (Undecided, Undefined):
        checkpoint()
        return arb("nan")


def located(f: Callable[[arb], Any], among: list[Cell]) -> list[arb]:
    """Points where f changes sign, as closely as the working precision shows them."""
    found: list[arb] = []
    waiting = list(among)
    for count, (left, right) in enumerate(waiting):
        checkpoint()
        if enclosure(f, left.union(right)) != 0:
            continue
        signs = [_sign(f, end) for end in (left, right)]
        if signs[0] * signs[1] < 0:
            found.append(root := _bisected(f, left, right, signs[0]))
            gap = (right - left) / 2**16
            halves = [(left, (root - gap).mid()), ((root + gap).mid(), right)]
        else:
            found += [end for end, sign in zip((left, right), signs, strict=True) if sign == 0 and any(signs)]
            middle = ((left + right) / 2).mid()
            halves = [(left, middle), (middle, right)] if any(signs) else []
        if len(found) >= MOST_CHANGES:
            break
        if count < len(among) + MOST_CLOSER_LOOKS:
            waiting += [(a, b) for a, b in halves if a < b]
    return found


def _sign(f: Callable[[arb], Any], point: arb) -> int:
    value = enclosure(f, point)
    return (value > 0) - (value < 0)


def _bisected(f: Callable[[arb], Any], left: arb, right: arb, first_sign: int) -> arb:
    middle = left
    for _ in range(HALVINGS):
        middle = ((left + right) / 2).mid()
        if not (sign := _sign(f, middle)):
            break
        left, right = (middle, right) if sign == first_sign else (left, middle)
    return middle
