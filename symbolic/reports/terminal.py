"""A report as plain text."""

import unicodedata
from collections import Counter
from collections.abc import Sequence

from symbolic.proving.verdict import Verdict
from symbolic.reports.escaping import printable
from symbolic.reports.findings import PASSING, DocumentStep, Findings, code_of

WIDTH = 90
MOST_REASONS = 3
MOST_PLACES = 3
_UNSETTLED = ("conditional", "supported", "undecided", "unreadable")


def as_text(findings: Findings, everything: bool, strict: bool) -> str:
    """Refutations come first. The rest are summed up by cause, unless asked for or strictly judged."""
    lines = [line for step in findings.refuted for line in (*_in_full(step), "")]
    if everything:
        lines += [line for step in findings.having(*_UNSETTLED, *PASSING) for line in _in_full(step)]
    elif strict:
        lines += map(_head, findings.having(*_UNSETTLED))
    else:
        groups = findings.by_cause(*_UNSETTLED)
        lines += [line for group in groups for line in _summed_up(group)]
        lines += ["--all lists every step."] * any(len(group) > 1 for group in groups)
    lines += [f"warning: {omission} [{omission.code}]" for omission in findings.omissions]
    return "\n".join(map(printable, [*lines, findings.summary()]))


def _head(step: Verdict) -> str:
    place = f"{step.place}: " if isinstance(step, DocumentStep) else ""
    code = f" [{step.code}]" * (code_of(step) != step.status)
    return f"{place}{step.status}{': ' * bool(step.reason)}{step.reason}{code}"


def _in_full(step: Verdict) -> list[str]:
    caret = (
        _caret(step) if isinstance(step, DocumentStep) and step.status in ("refuted", "unreadable") else []
    )
    return [_head(step), *(f"  {line}" for line in [*caret, *step.details()])]


def _caret(step: DocumentStep) -> list[str]:
    start = step.blamed.start
    before, marked, after = (printable(part.replace("\t", " ")) for part in step.blamed.window(WIDTH))
    where = f"column {start.column}" if step.near(start).startswith("line") else f"{start}:{start.column}"
    carets = " " * _width(before) + "^" * max(_width(marked), 1)
    note = ": ".join(filter(None, (where, step.suggestion())))
    return [f"{start.line} | {before}{marked}{after}", f"{' ' * len(str(start.line))} | {carets} {note}"]


def _width(text: str) -> int:
    return sum(0 if unicodedata.combining(c) else 1 + (unicodedata.east_asian_width(c) in "WF") for c in text)


def _summed_up(group: Sequence[Verdict]) -> list[str]:
    """Steps of one cause, by their commonest reasons."""
    first = group[0]
    if len(group) == 1 or not isinstance(first, DocumentStep):
        return list(map(_head, group))
    lines = [f"{len(group)} {first.status}" + f" [{first.code}]" * (code_of(first) != first.status)]
    commonest = Counter(step.reason for step in group).most_common(MOST_REASONS)
    for reason, _ in commonest:
        steps = [step for step in group if isinstance(step, DocumentStep) and step.reason == reason]
        places = list(dict.fromkeys(steps[0].near(step.place) for step in steps))[1:]
        more = f" and {len(places) - MOST_PLACES} more" * (len(places) > MOST_PLACES)
        also = f" (also {', '.join(places[:MOST_PLACES])}{more})" * bool(places)
        lines.append(f"  {steps[0].place}: {reason}{also}")
    others = len(group) - sum(count for _, count in commonest)
    return lines + [f"  and {others} more"] * bool(others)
