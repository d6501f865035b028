"""Every step of a document, with its verdict."""

from collections.abc import Callable, Mapping

from symbolic.deadline import time_limit
from symbolic.documents.formats.pieces import Document
from symbolic.documents.judging import HOLDS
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
    found = _with_definitions_judged(found)
    found.sort(key=lambda step: document.order(step.right[0]))
    return found, sum(len(chain.relations) for chain in checker.outline.chains if chain.skipped)


def _with_definitions_judged(steps: list[Step]) -> list[Step]:
    """A later step's blame takes the place of a definition's own verdict, unless a proof bears that out."""
    borne_out = {
        p.at for s in steps if s.verdict.status in HOLDS for p in s.verdict.used if p.kind == "definition"
    }
    borne_out |= {s.right[0] for s in steps if s.verdict.status in (*HOLDS, "refuted") and not s.is_blamed}
    blamed = {
        s.right: s
        for s in reversed(steps)
        if s.is_blamed and not any(at is not None and s.left[0] <= at < s.right[1] for at in borne_out)
    }
    return [*(s for s in steps if not s.is_blamed and s.right not in blamed), *blamed.values()]
