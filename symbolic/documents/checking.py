"""Every step of a document, with its verdict."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from symbolic.deadline import time_limit
from symbolic.documents.formats.pieces import Document
from symbolic.documents.outline import Outline
from symbolic.documents.scope import Context
from symbolic.documents.step_pairing import Walk
from symbolic.elaboration.notation.law_names import checked_conventions
from symbolic.proving.decide import SECONDS
from symbolic.proving.verdict import Verdict
from symbolic.terms.nodes import Span


@dataclass(frozen=True)
class Step:
    """`left` and `right` span its sides, which may stand in different displays. `relation` is LaTeX."""

    left: Span
    relation: str
    right: Span
    verdict: Verdict


def checked_steps(
    document: Document,
    conventions: Mapping[str, str],
    timeout: float | None,
    progress: Callable[[int, int], None] | None,
) -> tuple[list[Step], int]:
    """The steps in the order of reading, and how many more a hint skipped."""
    time_limit(timeout)  # refuses a limit that is not positive
    outline = Outline(document.pieces)
    context, chains = Context(outline, checked_conventions(conventions)), outline.chains
    found = [
        Step((e.at, e.at), "", (e.at, e.at), Verdict("unreadable", str(e), code="unreadable"))
        for e in outline.troubles
    ]
    for done, chain in enumerate(chains, 1):
        for link, verdict in Walk(chain, context, timeout or SECONDS).steps() if not chain.skipped else ():
            found.append(Step(link.left.span, link.relation.text, link.right.span, verdict))
        if progress:
            progress(done, len(chains))
    found.sort(key=lambda step: document.order(step.right[0]))
    return found, sum(len(chain.relations) for chain in chains if chain.skipped)
