"""Places where a formula has more than one reading."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import product
from math import prod

MOST_READINGS = 24


@dataclass(frozen=True)
class Fork:
    """`kind` is notation (how far `name` reaches), definition (which one of it), or convention (of a law)."""

    kind: str
    name: str
    at: int = 0


def other_ways(forks: Mapping[Fork, int]) -> Iterator[dict[Fork, int]]:
    """Choices that differ from the first reading: each on its own, then those of notation together."""
    yield from ({fork: way} for fork, count in forks.items() for way in range(1, count))
    notation = {fork: count for fork, count in forks.items() if fork.kind == "notation"}
    if prod(notation.values()) <= MOST_READINGS:
        for ways in product(*map(range, notation.values())):
            if sum(map(bool, ways)) > 1:
                yield dict(zip(notation, ways, strict=True))
    else:
        yield from (
            {f: min(way, n - 1) for f, n in notation.items()} for way in range(1, max(notation.values()))
        )
