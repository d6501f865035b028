"""One line of a derivation, and chains of them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import sympy as sp

from symbolic.algebra.types import Condition
from symbolic.errors import SymbolicError

# Text, or pieces of text with mathematics between them.
Words = str | tuple[Any, ...]


@dataclass(frozen=True)
class Step:
    """One line, `left relation right`, which holds for `reason` wherever `condition` does.

    With no left side it continues the chain above; with no right side it states a condition.
    A `detail` is shown only at the full level. An `opening` is a sentence that leads up to a new display.
    """

    left: Any
    right: Any
    reason: Words = ""
    relation: str = "="
    condition: Condition = True
    detail: bool = False
    opening: Words = ""


def pieces(words: Words) -> tuple[Any, ...]:
    return tuple(piece for piece in (words if isinstance(words, tuple) else [words]) if piece != "")


def listing(items: Iterable[Any]) -> tuple[Any, ...]:
    """The words `a, b and c`."""
    *others, last = items
    parts = [piece for item in others for piece in (*pieces(item), ", ")]
    return (*parts[:-1], *[" and "] * bool(others), *pieces(last))


def for_each(ranges: Sequence[Any]) -> Words:
    """The words `for i = 1, …, n`."""
    each = ((" and ", sp.Eq(i, lower, evaluate=False), ", …, ", upper) for i, lower, upper in ranges)
    return ("for ", *[piece for words in each for piece in words][1:]) if ranges else ""


def opened(opening: Words, steps: Iterable[Step]) -> list[Step]:
    return [replace(step, opening=opening) if not place else step for place, step in enumerate(steps)]


def chained(left: Any, chain: Iterable[Step], opening: Words = "") -> list[Step]:
    """The steps as a chain that starts from `left`, less any that only repeats the line above it."""
    kept: list[Step] = []
    for step in chain:
        if step.detail and not kept and step.right == left:
            continue
        if kept and step.right == kept[-1].right:
            kept[-1] = replace(kept[-1], detail=kept[-1].detail and step.detail)
        else:
            kept.append(step if kept else replace(step, left=left, opening=opening or step.opening))
    return kept


def chains(steps: Iterable[Step], level: str) -> list[list[Step]]:
    """The steps shown at a level, "brief" or "full", grouped by their left side."""
    if level not in ("brief", "full"):
        raise SymbolicError(f'the level is "brief" or "full", not {level!r}')
    found: list[list[Step]] = []
    # A hidden line hands its left side, its opening, its condition and any ∝ to the next line of its chain.
    hidden = None
    for step in steps:
        if step.left is None and hidden is not None:
            relation = hidden.relation if step.relation == "=" else step.relation
            condition = sp.And(hidden.condition, step.condition)
            step = replace(
                step, left=hidden.left, relation=relation, condition=condition, opening=hidden.opening
            )
        hidden = step if step.detail and level == "brief" else None
        if hidden is None:
            if step.left is not None or not found:
                found.append([])
            found[-1].append(step)
    return found
