"""The first and the last of each index of each quantity, from its draws and from its uses."""

from collections.abc import Iterator, Mapping, Sequence

import sympy as sp

from symbolic.algebra.building import between, subexpressions
from symbolic.algebra.types import Expr
from symbolic.bayes.models.networks.knowledge import Knowledge
from symbolic.bayes.models.networks.nodes import BadLine, Node, Statement
from symbolic.bayes.models.networks.references import indices_of, name_of, references
from symbolic.printing.text import text

Span = tuple[Expr, Expr]


def shown(span: Span) -> str:
    return "..".join(text(end).replace(" ", "") for end in span)


def _hull(first: Span, second: Span) -> Span:
    """Ends that cannot be compared are those of the first."""
    lower = second[0] if (second[0] - first[0]).is_negative else first[0]
    return lower, second[1] if (second[1] - first[1]).is_nonnegative else first[1]


class Ranges:
    """`drawn` has the ranges of the members with a law, and `whole` those of the lists that hold values."""

    def __init__(self, nodes: Sequence[Node], statements: Sequence[Statement], knowledge: Knowledge) -> None:
        self.knowledge = knowledge
        self.drawn: dict[str, list[Span]] = {}
        for node in nodes:
            self._draw(node)
        self.whole: dict[str, list[Span | None]] = {name: list(spans) for name, spans in self.drawn.items()}
        # What data must meet to serve as an index.
        self.checks: list[Statement] = []
        lines = [(node, node.parameters) for node in nodes] + [(s, s.condition) for s in statements]
        unknown = [use for line, expr in lines for use in self._use(line, expr)]
        for line, reference, place in unknown:
            index, span = reference.args[place + 1], self.whole[str(name_of(reference))][place]
            if span is not None and name_of(index):
                knowledge.spans.setdefault(name_of(index), span)
                knowledge.whole.add(name_of(index))
                inside = sp.And(
                    *between(index, *span, closed=True), sp.Contains(index, sp.S.Integers, evaluate=False)
                )
                self.checks.append(Statement(inside, line.plates))

    def _span(self, index: Expr, plates: Mapping[Expr, Span]) -> Span | None:
        shift, rest = index.as_coeff_Add()
        if index.is_Integer or rest.is_Symbol and rest.is_positive and rest not in plates:
            return index, index
        ends = plates.get(rest) or self.knowledge.spans.get(name_of(rest))
        return (ends[0] + shift, ends[1] + shift) if ends and not ends[1].is_infinite else None

    def _draw(self, node: Node) -> None:
        plates, indices = {i: (lower, upper) for i, lower, upper in node.plates}, indices_of(node.variable)
        own = [index.as_coeff_Add()[1] for index in indices]
        if idle := [i for i in plates if own.count(i) != 1]:
            raise BadLine(
                f"{text(node.variable)} must have the index {idle[0]} just once, to be one of many", node
            )
        spans = [
            span for index in indices if not index.has(sp.Indexed) and (span := self._span(index, plates))
        ]
        if len(spans) < len(indices):
            raise BadLine(f"each index of {text(node.variable)} must be that of a plate, or a number", node)
        if node.name in self.drawn:
            differing = [
                pair for pair in zip(self.drawn[node.name], spans, strict=True) if pair[0] != pair[1]
            ]
            if len(differing) != 1 or all(a[1] + 1 != b[0] for a, b in (differing[0], differing[0][::-1])):
                raise BadLine(
                    f"{node.name} has a law already; a second line must go on from where that stops", node
                )
            old, new = differing[0]
            joined = (old[0], new[1]) if old[1] + 1 == new[0] else (new[0], old[1])
            spans = [a if a == b else joined for a, b in zip(self.drawn[node.name], spans, strict=True)]
        self.drawn[node.name] = spans

    def _use(self, line: Node | Statement, expr: Expr) -> Iterator[tuple[Node | Statement, Expr, int]]:
        """Widen the ranges by a line's references, and give the indices whose values only data can tell."""
        inner = [limit for part in subexpressions(expr) for limit in getattr(part, "limits", ())]
        plates = {i: (lower, upper) for i, lower, upper in (*line.plates, *inner)}
        for reference in references(sp.Tuple(expr, *(end for span in plates.values() for end in span))):
            name, indices = str(name_of(reference)), indices_of(reference)
            spans = self.whole.setdefault(name, [None] * len(indices))
            if len(spans) != len(indices):
                raise BadLine(f"{name} has {len(spans)} indices elsewhere, and {len(indices)} here", line)
            for place, index in enumerate(indices):
                if (span := self._span(index, plates)) is None:
                    yield from [(line, reference, place)] * (not index.has(*(limit[0] for limit in inner)))
                    continue
                known = spans[place] or span
                spans[place] = _hull(known, span)
                if spans[place] != known and name in self.drawn and name != getattr(line, "name", None):
                    raise BadLine(
                        f"the index {text(index)} runs over {shown(span)}, but {name} is drawn for "
                        f"{shown(known)}; give them one range",
                        line,
                    )
