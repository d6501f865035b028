"""Notation for data: means, dot products, sums with no limits, and terms left out with dots."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import sympy as sp

from symbolic.algebra.building import indicator
from symbolic.algebra.polynomials import vanishes
from symbolic.algebra.sums.statistics import Largest
from symbolic.algebra.types import Expr
from symbolic.documents.old.conditions import compared, is_dots
from symbolic.documents.old.glossary import mentions
from symbolic.documents.old.tree import NOTHING, Node, related, term
from symbolic.proving.scalar.unevaluated import minus, notation, over, plus, times, worked_out, written
from symbolic.syntax.scanning import Unreadable

if TYPE_CHECKING:
    from symbolic.documents.old.elaborate import Meaning

_ONE = Node("number", "1")


def range_of(meaning: Meaning, sequence: Node) -> tuple[Node, Node] | None:
    return meaning.glossary.ranges.get(f"{sequence}[1]")


def member(sequence: Node, index: Node) -> Node:
    return replace(sequence, args=(*sequence.args, index))


def across(meaning: Meaning, head: Any, body: Node, index: Node, ends: Sequence[Node]) -> Expr:
    """A sum, a product or a maximum of the body over a range of the index."""
    lower, upper = map(meaning.value, ends)
    symbol = meaning.variable(index)
    with meaning.binding({str(index): symbol}):
        return written(head, meaning.value(body), (symbol, lower, upper))


def extreme(meaning: Meaning, name: str, body: Node, index: Node, ends: Sequence[Node]) -> Expr:
    if name == "max":
        return across(meaning, Largest, body, index, ends)
    largest = across(meaning, Largest, term([Node("group", "( )", (body,))], "-"), index, ends)
    return notation(minus(largest), "min({}, {})", minus(largest.function), *largest.limits)


def statistic(meaning: Meaning, name: Node) -> Expr | None:
    r"""What `\bar x`, `x_{(n)}` and `\delta_{ij}` mean where nothing defines them."""
    index = Node("name", "i")
    if (
        name.text == r"\delta"
        and len(name.args) == 2
        and all(str(i) in meaning.glossary.indices for i in name.args)
    ):
        return indicator(compared(sp.Eq, *map(meaning.value, name.args)))
    mean = re.fullmatch(r"\\bar\{(.*)\}", name.text)
    sequence = Node("name", mean[1] if mean else name.text)
    ends = range_of(meaning, sequence)
    if ends is None or ends[0] != _ONE:
        return None
    if mean and name.args in ((), ends[1:]):
        if ends[1].kind == "add":
            meaning.doubts.append(f"{name} may be the mean of another number of terms than {ends[1]}")
        total = across(meaning, sp.Sum, member(sequence, index), index, ends)
        return notation(over(total, meaning.value(ends[1])), "mean({})", sp.Symbol(str(sequence)))
    rank = {"(1)": "min", f"({ends[1]})": "max"}.get("".join(map(str, name.args)))
    return extreme(meaning, rank, member(sequence, index), index, ends) if rank and not mean else None


def dot_product(meaning: Meaning, left: Node, right: Node) -> Node | None:
    """`y^T y`, as a sum over the elements."""
    if left.kind != "transpose" or not (left.args[0].is_name and right.is_name):
        return None
    ends, index = range_of(meaning, right), Node("name", "i")
    if ends is None or ends != range_of(meaning, left.args[0]):
        return None
    below = related(index, "=", ends[0])
    total = term(
        [Node("operator", r"\sum", (below, ends[1])), member(left.args[0], index), member(right, index)]
    )
    return Node("group", "( )", (total,), left.at)


def with_indices(meaning: Meaning, units: list[Node]) -> list[Node]:
    r"""The units, with the index of each bare `\sum` taken from what follows it."""
    for place, unit in enumerate(units):
        is_extreme = unit.text in ("max", "min") and not unit.args
        if is_extreme or unit.kind == "operator" and not unit.args[0]:
            rest = Node("term", "+", tuple(units[place + 1 :]))
            indices = (i for e in meaning.glossary.elements_in([rest]) for i in e.indices if i.is_name)
            first = next(
                (i for i in indices if str(i) in meaning.glossary.indices and mentions(rest, i)), None
            )
            if first is None:
                raise Unreadable(f"cannot tell what `{unit.text}` runs over", unit.at)
            units[place] = replace(unit, args=(first, *unit.args[1:]))
    return units


def usual_range(meaning: Meaning, index: Node, body: Node) -> tuple[Node, Node] | None:
    """The range that the index of a sum with no limits has elsewhere, or else 1 to n."""
    keys = [e.key for e in meaning.glossary.elements_in([body]) if index in e.indices]
    if not keys:
        return None
    known = next(
        (meaning.glossary.ranges[k] for k in [*keys, str(index)] if k in meaning.glossary.ranges), None
    )
    if known:
        return known
    choices = [index.text.upper(), "n", "N", "m"] if index.text != "i" else ["n", "N", "m"]
    counts = [name for name in choices if name in meaning.glossary.variables and name != index.text]
    if counts[:1] not in (["n"], ["N"]) and counts or len(counts) > 1:
        meaning.doubts.append(f"a sum has no limits, and was read as running from 1 to {counts[0]}")
    return _ONE, Node("name", (counts or choices)[0])


def multinomial(meaning: Meaning, total: Node, counts: Node) -> Expr:
    factorials = [Node("factorial", "", (item,)) if not is_dots(item) else item for item in counts.items]
    below = (
        elided(meaning, sp.Product, factorials)
        if any(map(is_dots, counts.items))
        else meaning.product(factorials)
    )
    return over(written(sp.factorial, meaning.value(total)), below)


def elided(meaning: Meaning, head: Any, parts: Sequence[Node]) -> Expr:
    r"""`x_1 + \dots + x_n` or `a (a+1) \cdots (a+n-1)`, where the neighbours of the dots show the rule."""
    places = [n for n, part in enumerate(parts) if is_dots(part)]
    dots = places[0]
    if len(places) > 1 or dots in (0, len(parts) - 1):
        raise Unreadable("cannot tell what the dots leave out", parts[dots].at)
    index = Node("name", "i" if not any(mentions(part, Node("name", "i")) for part in parts) else "j")
    ends: list[tuple[Node, Node]] = []
    pattern = _pattern(parts[dots - 1], parts[dots + 1], index, ends)
    outside = [*parts[: dots - 1], *parts[dots + 2 :]]
    combine = plus if head is sp.Sum else times
    if len(set(ends)) == 1 and ends[0][0].kind == "number" and pattern != index:
        steps = _pattern(parts[dots - 2], parts[dots - 1], index, before := []) if dots > 1 else NOTHING
        if steps != pattern or all(a.text.isdigit() and int(a.text) + 1 == float(b.text) for a, b in before):
            run = across(meaning, head, pattern, index, ends[0])
            return combine(*map(meaning.value, outside), run)
    if dots > 1:
        previous, first, last = (worked_out(meaning.value(parts[dots + n])) for n in (-2, -1, 1))
        if vanishes((first - previous) ** 2 - 1):
            step, symbol = sp.expand(first - previous), sp.Dummy("j", real=True)
            run = written(
                head, previous + step * symbol, (symbol, sp.S.Zero, sp.expand((last - previous) * step))
            )
            return combine(*map(meaning.value, [*parts[: dots - 2], *parts[dots + 2 :]]), run)
    raise Unreadable("cannot tell what the dots leave out", parts[dots].at)


def _pattern(first: Node, last: Node, index: Node, differences: list[tuple[Node, Node]]) -> Node:
    """What two terms share, with the index where they differ."""
    if first == last:
        return first
    if first.args and (first.kind, first.text, len(first.args)) == (last.kind, last.text, len(last.args)):
        pairs = zip(first.args, last.args, strict=True)
        return replace(first, args=tuple(_pattern(a, b, index, differences) for a, b in pairs))
    differences.append((first, last))
    return index
