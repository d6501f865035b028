"""Values for unknowns: the simplest at level 0, and more varied as the level rises."""

from random import Random
from typing import Literal

from flint import fmpq

# A size is a dimension, a count is a limit of a sum or an index, and a choice picks one of a few atoms.
Kind = Literal[
    "real", "entry", "diagonal", "off diagonal", "chance", "slope", "integer", "size", "count", "choice"
]
WHOLE = ("integer", "size", "count", "choice")


def _pool(numbers: str) -> list[fmpq]:
    return [fmpq(*map(int, number.split("/"))) for number in numbers.split()]


_REALS = [
    _pool("1 2 3"),
    _pool("-1 1 2 1/2 1/3 3"),
    _pool("0 0 1 -1 2"),
    _pool("1/2 1/3 2/3 1/4 3/4 3/2 2 3 -1/2"),
    _pool("-3 -2 -1 -1/2 -3/4"),
    _pool("3 4 5 7/2 10 1/2"),
    _pool("-3 -2 -1 -1/2 1/4 1/2 1 2 4"),
    _pool("0 1 -1 1/10 9/10 -9/10 1/2 5 10 -5 5/2"),
    _pool("1/100 1/10 1/5 4/5 99/100 -1/10 7/5 7/2 6 20 -10"),
]
_CHANCES = [_pool("1/2 1/4 3/4"), _pool("1/2 1/3 2/3 1/4 3/4 1/5 4/5"), _pool("1/10 9/10 1/2 1/5 4/5 1/3")]
# Two atoms with these chances have a rational standard deviation.
SQUARE_CHANCES = _pool("1/2 1/5 4/5")


def draw(kind: Kind, random: Random, level: int, generic: bool) -> fmpq:
    """Generic values are positive and avoid the edges, and generic reals start as fractions in (0, 1)."""
    match kind:
        case "size":
            return fmpq(random.randint(2, 3) if generic else random.randint(1, 3) if level else 2)
        case "count":
            return fmpq(random.randint(2, 4) if generic else random.randint(1, 3) if level else 2)
        case "integer":
            least = 2 if generic else 1 if level < 2 else 0 if level % 3 else -3
            return fmpq(random.randint(least, least + 2 + 3 * generic + level // 2))
        case "choice":
            return fmpq(random.randrange(60))
        case "slope":
            return fmpq(random.choice([1, 2, 3, -1, -2]))
        case "diagonal":
            return fmpq(random.randint(2, 4 + 3 * generic + level // 2))
        case "off diagonal":
            return fmpq(random.choice([1, 1, 2] if generic else [1, -1, 0, 2] if level else [1]))
        case "entry" if generic and level < 2:
            return fmpq(random.randint(1, 7))
        case "entry" if not generic and level % 4 < 3:
            return fmpq(random.randint(-1 - level // 4 if level else 0, 3))
        case "chance" if not generic:
            return random.choice(_CHANCES[level and 1 + (level % 3 == 2)])
    if not generic:
        return random.choice(_REALS[level if level < len(_REALS) else random.randrange(1, len(_REALS))])
    bottom = random.choice([3, 5, 7] if level == 0 else [5, 7, 11, 13])
    return fmpq(random.randrange(1, bottom), bottom)


def redraw(kind: Kind, random: Random, tries: int, generic: bool) -> fmpq:
    """Another value for an unknown that broke a condition. It ranges further as the tries go on."""
    value = draw(kind, random, min(1 + tries, 12), generic)
    if tries < 2 or kind in ("chance", "choice"):
        return value
    if kind in WHOLE:
        return max(value + random.randint(-1, tries // 2), fmpq(1)) if generic or kind != "integer" else value
    return value + random.randint(-2 if tries > 6 else 0, 4) if generic else value
