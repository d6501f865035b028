"""A report for programs: our own JSON, and SARIF."""

from pathlib import Path
from typing import Any
from urllib.parse import quote

from symbolic.documents.formats.sources import Omission, Place
from symbolic.printing.text import text
from symbolic.proving.verdict import Verdict
from symbolic.reports.findings import PASSING, DocumentStep, Excerpt, Findings, code_of

Data = dict[str, Any]


def as_data(findings: Findings) -> Data:
    return {
        "steps": list(map(_step, findings.steps)),
        "summary": findings.counts | {"unread": len(findings.omissions)},
        "warnings": list(findings.warnings),
        "unread": [
            {"code": each.code, "message": each.message} | _place(each.place) for each in findings.omissions
        ],
    }


def _place(place: Place | None) -> Data:
    return {key: place and getattr(place, key) for key in ("file", "cell", "line", "column")}


def _range(excerpt: Excerpt) -> Data:
    return _place(excerpt.start) | {"end_line": excerpt.end.line, "end_column": excerpt.end.column}


def _step(step: Verdict) -> Data:
    """Exact numbers are text, such as "1/3"."""
    point = step.counterexample
    data: Data = {
        "status": step.status,
        "code": code_of(step),
        "reason": step.reason,
        "conditions": [each if isinstance(each, str) else text(each, exact=True) for each in step.conditions],
        "counterexample": None if point is None else {str(name): str(value) for name, value in point.items()},
        "values": step.values and list(step.values),
        "reading": step.reading,
        "fix": step.fix and {"replacement": step.fix.replacement},
        "used": [{"kind": premise.kind, "text": premise.text} for premise in step.used],
    }
    if not isinstance(step, DocumentStep):
        return data
    for premise, place in zip(data["used"], step.premise_places, strict=True):
        premise |= _place(place)
    if step.replaced:
        data["fix"] |= {"replaces": step.replaced.text, "range": _range(step.replaced)}
    return _place(step.place) | {"left_line": step.left_line, "range": _range(step.blamed)} | data


def as_sarif(findings: Findings, everything: bool, strict: bool) -> Data:
    """Refutations are errors, and what was not read is a warning. Other steps are there only if asked for."""
    level = "error" if strict else "note"
    results = [_result(step, "error") for step in findings.refuted]
    results += [_omission(omission, "error" if strict else "warning") for omission in findings.omissions]
    if everything or strict:
        results += [
            _result(step, level) for step in findings.steps if step.status not in ("refuted", *PASSING)
        ]
    rules = [{"id": code} for code in dict.fromkeys(result["ruleId"] for result in results)]
    run = {
        "tool": {"driver": {"name": "symbolic", "rules": rules}},
        "columnKind": "unicodeCodePoints",
        "results": results,
        "properties": {"summary": as_data(findings)["summary"]},
    }
    return {"version": "2.1.0", "$schema": "https://json.schemastore.org/sarif-2.1.0.json", "runs": [run]}


def _artifact(place: Place) -> Data:
    path = Path(place.file)
    return {"uri": path.as_uri() if path.is_absolute() else quote(path.as_posix(), errors="surrogateescape")}


def _region(start: Place, end: Place) -> Data:
    return {
        "startLine": start.line,
        "startColumn": start.column,
        "endLine": end.line,
        "endColumn": end.column,
    }


def _location(start: Place, end: Place | None = None) -> Data:
    """A line of a notebook's cell is no line of its file."""
    physical = {"artifactLocation": _artifact(start)}
    if start.cell is not None:
        return {
            "physicalLocation": physical,
            "logicalLocations": [{"name": f"cell {start.cell}, line {start.line}"}],
        }
    return {
        "physicalLocation": physical | {"region": _region(start, end) if end else {"startLine": start.line}}
    }


def _message(*lines: str) -> Data:
    """SARIF reads braces as placeholders, and brackets as links."""
    return {
        "text": "\n".join(filter(None, lines)).replace("{", "{{").replace("}", "}}").replace("](", r"\](")
    }


def _omission(omission: Omission, level: str) -> Data:
    locations = [_location(omission.place)] if omission.place else []
    return {
        "ruleId": omission.code,
        "level": level,
        "message": _message(omission.message),
        "locations": locations,
    }


def _result(step: Verdict, level: str) -> Data:
    suggestion = step.suggestion() if isinstance(step, DocumentStep) else ""
    message = _message(f"{step.status}: {step.reason}", suggestion, *step.details())
    result: Data = {"ruleId": code_of(step), "level": level, "message": message}
    if not isinstance(step, DocumentStep):
        return result
    result["locations"] = [_location(step.blamed.start, step.blamed.end)]
    result["relatedLocations"] = [
        _location(place) | {"id": number, "message": _message(f"{premise.kind}: {premise.text}")}
        for number, (premise, place) in enumerate(zip(step.used, step.premise_places, strict=True))
        if place
    ]
    if step.fix and step.replaced and step.replaced.start.cell is None:
        start, end = step.replaced.start, step.replaced.end
        edit = {"deletedRegion": _region(start, end), "insertedContent": {"text": step.fix.replacement}}
        change = {"artifactLocation": _artifact(start), "replacements": [edit]}
        result["fixes"] = [{"description": _message(suggestion), "artifactChanges": [change]}]
    return result
