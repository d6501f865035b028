r"""Lists with dots, such as `x_1, \dots, x_n`, which may count up or down."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from symbolic.syntax.tree import Node, bare, spanning, term


def _gap(start: Node, end: Node) -> dict[str, int]:
    """The coefficients of end - start that are not 0, by the spelling of their terms. "" is the constant."""
    found: Counter[str] = Counter()
    for sign, index in ((-1, start), (1, end)):
        for part in bare(index).terms:
            factors = part.args if part.kind == "term" else (part,)
            is_scaled = factors[0].kind == "number" and factors[0].text.isdigit()
            rest, size = factors[is_scaled:], int(factors[0].text) if is_scaled else 1
            is_negative = part.kind == "term" and part.text == "-"
            found[str(term(rest)) if rest else ""] += sign * (-size if is_negative else size)
    return {name: count for name, count in found.items() if count}


def step_of(shown: Sequence[Node], last: Node) -> int | None:
    """1 or -1, where the indices that are shown before the dots go by ones towards the last."""
    if steps := [_gap(a, b) for a, b in pairwise(shown)]:
        is_even = all(step == steps[0] for step in steps) and steps[0] in ({"": 1}, {"": -1})
        return steps[0][""] if is_even else None
    gap = _gap(shown[0], last)
    constant = gap.pop("", 0)
    if not gap:
        return -1 if constant < 0 else 1
    # A letter is taken to be large, though x_k, ..., x_9 may well count up. T is the last t.
    is_large = last.text.isdigit() and int(last.text) > 2
    gained = [name for name, count in gap.items() if count > 0]
    falls = all(gap.get(name.upper(), 0) < 0 for name in gained)
    return -1 if falls and not is_large else 1


def _indices(items: Sequence[Node]) -> tuple[int, list[Node]] | None:
    """The one place among their scripts where the names of a list with dots differ, and what stands there."""
    last = items[-1]
    # The last comma is often left out.
    is_joined = last.factors[0].is_mark(r"\dots")
    if not (is_joined or len(items) > 2 and items[-2].is_dots):
        return None
    first, *_, last = names = [*(item for item in items[:-1] if not item.is_dots), last.factors[-1]]
    if not first.is_name or any((x.text, len(x.args)) != (first.text, len(first.args)) for x in names):
        return None
    places = [n for n in range(len(first.args)) if any(x.args[n] != first.args[n] for x in names)]
    return (places[0], [x.args[places[0]] for x in names]) if len(places) == 1 else None


def run_of(items: Sequence[Node]) -> Node | None:
    r"""`x_1, \dots, x_n` and `x_n, \dots, x_1` as x_{1:n}."""
    found = _indices(items) if len(items) > 1 and not items[0].is_dots else None
    if found is None or (step := step_of(found[1][:-1], found[1][-1])) is None:
        return None
    (place, indices), first = found, items[0]
    lower, upper = (indices[0], indices[-1])[::step]
    span = spanning("group", "{ }", (lower, Node("mark", ":"), upper))
    return replace(first, args=(*first.args[:place], span, *first.args[place + 1 :]), end=items[-1].end)


def with_runs(items: Sequence[Node]) -> list[Node]:
    """A list, with each stretch of it that has dots made one run."""
    found: list[Node] = []
    for item in items:
        found.append(item)
        for start in range(len(found) - 1):
            if run := run_of(found[start:]):
                found[start:] = [run]
            if run or _strides(found[start:]):
                break
    return found


def _strides(items: Sequence[Node]) -> bool:
    r"""`x_1, x_3, \dots, x_{2n-1}` goes by twos, while `x_1, x_3, \dots, x_n` leaves one out."""
    found = _indices(items) if not items[0].is_dots else None
    return bool(found) and any(abs(n) > 1 for name, n in _gap(found[1][0], found[1][-1]).items() if name)
