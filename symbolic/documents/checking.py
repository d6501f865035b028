"""Every step of a document, with its verdict."""

from collections.abc import Callable, Mapping

from symbolic.deadline import time_limit
from symbolic.documents.formats.pieces import Document
from symbolic.documents.memo import Checker, Job
from symbolic.documents.outcomes import Step
from symbolic.documents.workers import Workers
from symbolic.elaboration.notation.law_names import checked_conventions
from symbolic.proving.decide import SECONDS
from symbolic.proving.verdict import Verdict


def checked_steps(
    document: Document,
    conventions: Mapping[str, str],
    timeout: float | None,
    progress: Callable[[int, int], None] | None,
    workers: Workers,
) -> tuple[list[Step], int]:
    """The steps in the order of reading, and how many more a hint skipped."""
    time_limit(timeout)  # refuses a limit that is not positive
    job = Job(document.pieces, checked_conventions(conventions), float(timeout or SECONDS))
    checker = Checker(job, workers.cache)
    found = [
        Step((e.at, e.at), "", (e.at, e.at), Verdict("unreadable", str(e), code="unreadable"))
        for e in checker.outline.troubles
    ]
    for done, outcome in enumerate(workers.outcomes(checker), 1):
        found += outcome.steps
        if progress:
            progress(done, len(checker.chains))
    found.sort(key=lambda step: document.order(step.right[0]))
    return found, sum(len(chain.relations) for chain in checker.outline.chains if chain.skipped)
