"""Every step of a document, with its verdict."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from symbolic.deadline import time_limit
from symbolic.documents.context import Context
from symbolic.documents.formats.pieces import Document
from symbolic.documents.outline import Outline
from symbolic.documents.step_pairing import Walk
from symbolic.documents.old.spellings import checked_conventions
from symbolic.proving.scalar.deciding import SECONDS
from symbolic.proving.verdict import Verdict
from symbolic.syntax.scanning import Token
from symbolic.terms.nodes import Span


@dataclass(frozen=True)
class Step:
    """`left` and `right` span its sides, which may stand in different displays. `tokens` spell the step."""

    left: Span
    right: Span
    tokens: tuple[Token, ...]
    verdict: Verdict


def checked_steps(
    document: Document,
    conventions: Mapping[str, str],
    timeout: float | None,
    progress: Callable[[int, int], None] | None,
) -> tuple[list[Step], int]:
    """The steps in the order of reading, and how many more a hint skipped."""
    outline = Outline(document.pieces)
    outline.conventions.insert(0, (0, checked_conventions(conventions)))
    with time_limit(timeout):
        walk = Walk(Context(outline, document.place), SECONDS if timeout is None else timeout)
    found = [Step((e.at, e.at), (e.at, e.at), (), Verdict("unreadable", str(e))) for e in outline.troubles]
    for order, chain in enumerate(outline.chains):
        walk.check(chain, order)
        if progress:
            progress(order + 1, len(outline.chains))
    for link, verdict in walk.steps:
        left, right = (
            (side.at, max(max(t.end, t.at) for t in side.tokens)) for side in (link.left, link.right)
        )
        tokens = (*link.left.tokens, Token(link.relation, link.right.at), *link.right.tokens)
        found.append(Step(left, right, tokens, verdict))
    found.sort(key=lambda step: document.order(step.right[0]))
    return found, sum(len(chain.relations) for chain in outline.chains if chain.skipped)
