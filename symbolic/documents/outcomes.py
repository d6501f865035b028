"""What checking one chain yields, and the same at another place in a file."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from symbolic.documents.scope import Record
from symbolic.proving.verdict import Verdict
from symbolic.syntax.clauses import Side
from symbolic.syntax.tree import Node
from symbolic.terms.nodes import Span

Shift = Callable[[int], int]


@dataclass(frozen=True)
class Step:
    """`left` and `right` span its sides, which may stand in different displays. `relation` is LaTeX."""

    left: Span
    relation: str
    right: Span
    verdict: Verdict
    # Whether this is a definition, and the verdict comes from a step that uses it.
    is_blamed: bool = False


@dataclass(frozen=True)
class Outcome:
    """A chain's steps, and what it leaves for later chains: see `Context`."""

    steps: list[Step]
    record: Record
    compared: list[Side]

    def moved(self, shift: Shift) -> "Outcome":
        steps = [
            replace(
                s, left=_span(s.left, shift), right=_span(s.right, shift), verdict=_verdict(s.verdict, shift)
            )
            for s in self.steps
        ]
        record = replace(self.record, equations=[_node(node, shift) for node in self.record.equations])
        return Outcome(steps, record, [_side(side, shift) for side in self.compared])


def _span(span: Span, shift: Shift) -> Span:
    return shift(span[0]), shift(span[1])


def _verdict(verdict: Verdict, shift: Shift) -> Verdict:
    return replace(
        verdict,
        span=verdict.span and _span(verdict.span, shift),
        fix=verdict.fix and replace(verdict.fix, span=_span(verdict.fix.span, shift)),
        used=tuple(replace(premise, at=premise.at and shift(premise.at)) for premise in verdict.used),
    )


def _node(node: Node, shift: Shift) -> Node:
    args = tuple(_node(arg, shift) for arg in node.args)
    return replace(node, args=args, at=shift(node.at), end=shift(node.end))


def _side(side: Side, shift: Shift) -> Side:
    tokens = tuple(token._replace(at=shift(token.at), end=shift(token.end)) for token in side.tokens)
    return replace(side, tokens=tokens, node=_node(side.node, shift))
