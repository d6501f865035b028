"""The result of checking documents, as text, JSON and HTML."""

from __future__ import annotations

import html
from collections import Counter
from dataclasses import dataclass, field
from importlib import resources
from typing import Any

from symbolic.documents.formats.sources import Place
from symbolic.printing.text import text
from symbolic.proving.verdict import Verdict

_CHECKED = ("proved", "conditional", "refuted", "definition")
_NOT_CHECKED = ("supported", "undecided", "unreadable")


@dataclass(frozen=True, repr=False, kw_only=True)
class DocumentStep(Verdict):
    """A verdict with its place. `left_line` and `line` are the lines on which its two sides start."""

    place: Place
    left_place: Place
    source: str = field(default="", compare=False)

    @property
    def file(self) -> str:
        return self.place.file

    @property
    def cell(self) -> int | None:
        return self.place.cell

    @property
    def line(self) -> int:
        return self.place.line

    @property
    def left_line(self) -> int:
        return self.left_place.line

    def details(self) -> list[str]:
        left, place = self.left_place, self.place
        near = (left.file, left.cell) == (place.file, place.cell)
        origin = [f"left side from {f'line {left.line}' if near else left}"] * (str(left) != str(place))
        return [*origin, *super().details()]

    def __repr__(self) -> str:
        return f"{self.place}: {super().__repr__()}"


def as_data(verdict: Verdict) -> dict[str, Any]:
    """A verdict in JSON's types. Exact numbers are text, such as "1/3"."""
    data: dict[str, Any] = {}
    if isinstance(verdict, DocumentStep):
        data = {
            "file": verdict.file,
            "cell": verdict.cell,
            "left_line": verdict.left_line,
            "line": verdict.line,
        }
    point = verdict.counterexample
    return data | {
        "status": verdict.status,
        "reason": verdict.reason,
        "conditions": list(map(text, verdict.conditions)),
        "counterexample": None
        if point is None
        else {str(symbol): str(value) for symbol, value in point.items()},
        "values": verdict.values and list(verdict.values),
        "reading": verdict.reading,
    }


@dataclass(frozen=True, repr=False)
class Report:
    """The steps of one or more documents. It is truthy only when each is proved or is a definition."""

    steps: tuple[Any, ...]
    skipped: int = 0
    warnings: tuple[str, ...] = ()

    def __add__(self, other: Report) -> Report:
        return Report(self.steps + other.steps, self.skipped + other.skipped, self.warnings + other.warnings)

    def __bool__(self) -> bool:
        return all(step.status in ("proved", "definition") for step in self.steps)

    @property
    def refuted(self) -> tuple[DocumentStep, ...]:
        return tuple(step for step in self.steps if step.status == "refuted")

    @property
    def counts(self) -> dict[str, int]:
        found = Counter(step.status for step in self.steps)
        return {status: found[status] for status in (*_CHECKED, *_NOT_CHECKED)} | {"skipped": self.skipped}

    def summary(self) -> str:
        counts = self.counts
        checked = [
            f"{counts[s]} {s}{'s' * (s == 'definition' and counts[s] != 1)}"
            for s in _CHECKED
            if counts[s] or s == "refuted"
        ]
        others = {status: counts[status] for status in (*_NOT_CHECKED, "skipped") if counts[status]}
        rest = f" ({', '.join(f'{count} {status}' for status, count in others.items())})" * bool(others)
        total = len(self.steps) + self.skipped
        steps = f"{total} step{'s' * (total != 1)}"
        return f"{steps}: {', '.join(checked)}; {sum(others.values())} not settled{rest}"

    def text(self, everything: bool = False) -> str:
        """A line for each step that is not proved or a definition, or for every step; then the summary."""
        lines = [f"warning: {warning}" for warning in self.warnings]
        for step in self.steps:
            if everything or step.status == "refuted":
                lines.append(repr(step))
            elif step.status not in ("proved", "definition"):
                lines.append(repr(step).partition("\n")[0])
        return "\n".join([*lines, self.summary()])

    __repr__ = text

    def data(self) -> dict[str, Any]:
        return {
            "steps": list(map(as_data, self.steps)),
            "summary": self.counts,
            "warnings": list(self.warnings),
        }

    def _repr_html_(self) -> str:
        style = resources.files("symbolic.reports").joinpath("report.css").read_text(encoding="utf-8")
        warnings = "".join(f"<p>{html.escape(warning)}</p>" for warning in self.warnings)
        steps = "\n".join(map(_card, self.steps))
        head = f'<style>{style}</style><p class="summary">{self.summary()}</p>{warnings}'
        return f'<div class="symbolic-report">{head}\n{steps}</div>'

    def html(self) -> str:
        """A page that needs no other file, and runs no script."""
        policy = "default-src 'none'; style-src 'unsafe-inline'"
        return (
            '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
            f'<meta http-equiv="Content-Security-Policy" content="{policy}">'
            '<meta name="viewport" content="width=device-width, initial-scale=1">'
            "<title>symbolic check</title></head>\n"
            '<body style="max-width: 62rem; margin: 2rem auto; padding: 0 1rem">'
            f"{self._repr_html_()}</body></html>\n"
        )


def _card(step: Verdict) -> str:
    located = isinstance(step, DocumentStep)
    formula = f"<pre>{html.escape(step.source)}</pre>" if located and step.source else ""
    lines = "".join(f"<p>{html.escape(line)}</p>" for line in step.details())
    details = (
        lines
        if step.status == "refuted" or not formula
        else f"<details><summary>How it was read</summary>{lines}</details>" * bool(step.reading)
    )
    return (
        f'<section class="step {step.status} tex2jax_ignore mathjax_ignore"><header><b>{step.status}</b> '
        f"<code>{html.escape(str(step.place)) if located else ''}</code></header>"
        f'{formula}<p class="reason">{html.escape(step.reason)}</p>{details}</section>'
    )
