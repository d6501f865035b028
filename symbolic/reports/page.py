"""A report as HTML. It opens with the errors, and folds the rest away."""

import re
from collections.abc import Callable, Sequence
from html import escape
from importlib import resources

from symbolic.printing.sentences import Formula, Sentence
from symbolic.printing.terms import claim_latex
from symbolic.proving.verdict import Verdict
from symbolic.reports.escaping import printable
from symbolic.reports.findings import DocumentStep, Findings, code_of, counted, premises
from symbolic.reports.typesetting import as_mathml, for_mathjax

Typeset = Callable[[str, bool], str]
_COLOURS = {"refuted": "#dc2626", "proved": "#16a34a", "conditional": "#0891b2", "definition": "#808080"}
_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
_FOLDS = {
    "Not settled": ("supported", "undecided", "unreadable"),
    "Proved under conditions": ("conditional",),
    "Proved": ("proved",),
    "Definitions": ("definition",),
}


def as_page(findings: Findings) -> str:
    """It is ASCII, so that no code page can spoil it."""
    style = resources.files("symbolic.reports").joinpath("report.css").read_text(encoding="utf-8")
    page = (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>symbolic check: {_headline(findings)}</title><style>{style}</style></head>\n"
        f"<body><main><h1>{_headline(findings)}</h1>"
        f"{_body(findings, as_mathml, linked=True)}</main></body></html>\n"
    )
    return page.encode("ascii", "xmlcharrefreplace").decode()


def as_cell(findings: Findings) -> str:
    """Jupyter strips style sheets and MathML from a notebook that is not trusted, so this uses neither."""
    return f"<div>{_body(findings, for_mathjax, linked=False)}</div>"


def _headline(findings: Findings) -> str:
    return f"{counted(len(findings.refuted), 'step')} refuted" if findings.refuted else "No step refuted"


def _words(text: object) -> str:
    """Text that a notebook's MathJax leaves alone."""
    marked = re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(printable(str(text))))
    return f'<span class="tex2jax_ignore mathjax_ignore">{marked}</span>'


def _where(step: Verdict) -> str:
    return (
        f"{step.blamed.start}:{step.blamed.start.column}" if isinstance(step, DocumentStep) else "the claim"
    )


def _gist(step: Verdict) -> str:
    return isinstance(step, DocumentStep) and step.suggestion() or step.reason


def _body(findings: Findings, typeset: Typeset, linked: bool) -> str:
    parts = [f'<p class="summary"><b>{findings.summary()}</b></p>']
    errors = list(enumerate(findings.refuted, 1))
    if errors and linked:
        links = (
            f'<li><a href="#error-{n}">{_words(_where(step))}</a> {_sentence(typeset, _gist(step))}</li>'
            for n, step in errors
        )
        parts.append(f"<nav><ol>{''.join(links)}</ol></nav>")
    parts += [_card(step, typeset, f' id="error-{n}"' * linked) for n, step in errors]
    if findings.omissions:
        items = "".join(f"<li>{_words(each)} <code>{each.code}</code></li>" for each in findings.omissions)
        parts.append(f'<div class="unread"><b>Not read</b><ul>{items}</ul></div>')
    for title, statuses in _FOLDS.items():
        groups = findings.by_cause(*statuses)
        cards = (
            [_cause(group, typeset) for group in groups]
            if len(statuses) > 1
            else [_card(step, typeset) for step in findings.having(*statuses)]
        )
        parts += [_folded(f"<b>{title}</b> ({sum(map(len, groups))})", cards)] * bool(groups)
    return "\n".join(parts)


def _folded(summary: str, parts: Sequence[str]) -> str:
    return f"<details><summary>{summary}</summary>{''.join(parts)}</details>"


def _cause(group: Sequence[Verdict], typeset: Typeset) -> str:
    first = group[0]
    code = f" <code>{escape(first.code)}</code>" * (code_of(first) != first.status)
    return _folded(f"{len(group)} {first.status}{code}", [_card(step, typeset) for step in group])


def _claim(step: Verdict) -> str:
    return claim_latex(step.claim) if step.claim else ""


def _formula(source: str, typeset: Typeset) -> str:
    return f'<div class="formula">{typeset(source, True)}</div>' * bool(source)


def _card(step: Verdict, typeset: Typeset, anchor: str = "") -> str:
    colour = _COLOURS.get(step.status, "#d97706")
    code = f" <code>{escape(step.code)}</code>" * (code_of(step) != step.status)
    parts = [f'<p><b style="color: {colour}">{step.status}</b> {_words(_where(step))}{code}</p>']
    if step.status != "unreadable":
        parts.append(_formula(step.source if isinstance(step, DocumentStep) else _claim(step), typeset))
    parts.append(f"<p>{_sentence(typeset, step.reason)}</p>")
    if isinstance(step, DocumentStep) and step.status in ("refuted", "unreadable"):
        before, marked, after = (
            escape(printable(part.replace("\t", " "))) for part in step.blamed.window(160)
        )
        parts.append(f"<pre>{before}<mark>{marked}</mark>{after}</pre>")
    if isinstance(step, DocumentStep) and (suggestion := step.suggestion()):
        parts += [f"<p><b>{_words('D' + suggestion[1:])}</b></p>", _formula(step.mended, typeset)]
    parts += _witness(step, typeset)
    if reading := _reading(step, typeset):
        parts.append(_folded("How it was read", reading))
    edge = f"border-left: 4px solid {colour}; padding-left: 0.8em; margin: 1em 0"
    return f'<div class="step {step.status}"{anchor} style="{edge}">{"".join(parts)}</div>'


def _sentence(typeset: Typeset, *parts: str | Formula) -> str:
    return Sentence(*parts).shown(_words, lambda latex: typeset(latex, False))


def _witness(step: Verdict, typeset: Typeset) -> list[str]:
    point = _sentence(typeset, step.counterexample.equations()) if step.counterexample else ""
    if not step.values:
        return [f"<p>It fails at {point}.</p>"] * bool(point)
    left, right = (_sentence(typeset, Formula(value)) for value in step.values)
    where = f"At {point}, the" if point else "The"
    return [f"<p>{where} left side is {left} and the right side is {right}.</p>"]


def _reading(step: Verdict, typeset: Typeset) -> list[str]:
    plain = f"<p><code>{escape(step.reading)}</code></p>" * bool(step.reading)
    parts, sources = [_formula(_claim(step), typeset) or plain], [""] * len(step.used)
    if isinstance(step, DocumentStep):
        sources = step.premise_sources
        if str(step.left_place) != str(step.place):
            parts.append(f"<p>The left side is from {_words(step.near(step.left_place))}.</p>")
    used = ""
    for (premise, where), source in zip(premises(step), sources, strict=True):
        shown = typeset(source, False) if source else _sentence(typeset, premise.text)
        used += f"<li>the {premise.kind}{_words(where)}: {shown}</li>"
    return [part for part in (*parts, f"<p>It used:</p><ul>{used}</ul>" * bool(used)) if part]
