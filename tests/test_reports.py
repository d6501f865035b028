"""Each form of a report. The verdicts are made up, so that these tests do not depend on the provers."""

import json
import pickle
import re
from html.parser import HTMLParser

import pytest
import sympy as sp

import symbolic as sy
from symbolic.documents.outcomes import Step
from symbolic.printing.terms import claim_latex
from symbolic.proving.verdict import Counterexample, Fix, Premise, Verdict
from symbolic.reports.typesetting import as_mathml

NOTES = r"""\newcommand{\sq}[1]{#1^2} Let $b > 0$. \input{gone}
\begin{align}
\sq{(a+b)} &= \sq{a} + 3ab + \sq{b} \\
  x &= \frac{1}{2} \\ y &= \text{<script>} \\ z &= 2
\end{align}"""


def span(text):
    return NOTES.index(text), NOTES.index(text) + len(text)


REFUTED = Verdict(
    "refuted",
    "the sides differ",
    Counterexample({sp.Symbol("a"): sp.Rational(1, 2), sp.Symbol("b"): sp.S(2)}),
    values=("25/4", "29/4"),
    code="near-miss",
    span=span("3"),
    fix=Fix(span("3"), "2"),
    used=(Premise("assumption", "b > 0", NOTES.index("b > 0")),),
)
OPEN = Verdict("undecided", "no proof <was> found", code="no-proof")
STEPS = [
    ("x", r"\frac{1}{2}", OPEN),
    (r"\sq{(a+b)}", r"\sq{a} + 3ab + \sq{b}", REFUTED),
    ("y", r"\text{<script>}", OPEN),
    ("z", "2\n", Verdict("definition")),
]


@pytest.fixture
def report(monkeypatch):
    steps = [Step(left=span(a), relation="=", right=span(b), verdict=verdict) for a, b, verdict in STEPS]
    monkeypatch.setattr("symbolic.reports.files.checked_steps", lambda *_: (steps, 0))
    return lambda name="a.tex": sy.check_text(NOTES, name)


def test_the_terminal_leads_with_the_error_and_sums_up_the_rest(report):
    assert report().text().splitlines() == [
        "a.tex:3: refuted: the sides differ [near-miss]",
        r"  3 | \sq{(a+b)} &= \sq{a} + 3ab + \sq{b} \\",
        r"    |                        ^ column 24: did you mean `2` for `3`?",
        "  counterexample: a = 1/2, b = 2",
        "  left side: 25/4; right side: 29/4",
        "  used the assumption b > 0 (line 1)",
        "",
        "2 undecided [no-proof]",
        "  a.tex:4: no proof <was> found",
        "--all lists every step.",
        "warning: a.tex:1: gone was not found, so it was not read [missing-file]",
        "4 steps: 1 refuted, 1 definition; 2 not settled (2 undecided); 1 part not read",
    ]
    assert report().text(strict=True).count("a.tex:4: undecided") == 2
    assert "a.tex:4: definition" in report().text(everything=True)
    assert pickle.loads(pickle.dumps(report())).text() == report().text()


def test_control_characters_are_written_out(report):
    shown = report("a\x1b[2J\n\u202e.tex")
    assert shown.text().startswith(r"a\x1b[2J\n\u202e.tex:3:") and "\x1b" not in shown.html()


def test_json_has_codes_ranges_and_fixes(report):
    data = json.loads(json.dumps(report().data()))
    step, place = data["steps"][1], {"file": "a.tex", "cell": None, "line": 3}
    assert step["range"] == place | {"column": 24, "end_line": 3, "end_column": 25}
    assert step["fix"] == {"replacement": "2", "replaces": "3", "range": step["range"]}
    assert step["used"] == [place | {"kind": "assumption", "text": "b > 0", "line": 1, "column": 32}]
    assert [step["code"] for step in data["steps"]] == ["no-proof", "near-miss", "no-proof", "definition"]
    assert (step["counterexample"], step["left_line"]) == ({"a": "1/2", "b": "2"}, 3)


def test_applying_the_fix_in_sarif_mends_the_line(report):
    (run,) = report("my notes.tex").sarif()["runs"]
    assert [(r["ruleId"], r["level"]) for r in run["results"]] == [
        ("near-miss", "error"),
        ("missing-file", "warning"),
    ]
    (change,) = run["results"][0]["fixes"][0]["artifactChanges"]
    (edit,) = change["replacements"]
    region = edit["deletedRegion"]
    line = NOTES.split("\n")[region["startLine"] - 1]
    mended = (
        line[: region["startColumn"] - 1] + edit["insertedContent"]["text"] + line[region["endColumn"] - 1 :]
    )
    assert (change["artifactLocation"]["uri"], mended) == ("my%20notes.tex", line.replace("3", "2"))
    assert len(report().sarif(everything=True)["runs"][0]["results"]) == 4


def tags(page):
    found, parser = [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.append((tag, dict(attributes)))
    parser.feed(page)
    return found


def test_the_page_opens_with_links_to_the_errors_and_keeps_text_as_text(report):
    page = report("<i>.tex").html()
    found = tags(page)
    assert [attributes["href"] for _, attributes in found if "href" in attributes] == ["#error-1"]
    assert [attributes["class"] for _, attributes in found if "id" in attributes] == ["step refuted"]
    assert page.index("error-1") < page.index("gone was not found") < page.index("Not settled")
    assert "mfrac" in dict(found) and not {"script", "i", "was"} & set(dict(found))
    assert "<mark>3</mark>" in page and page.isascii()


def test_a_reading_is_typeset_with_every_bracket_that_it_has():
    claim = sy.check(
        r"\sum_{i=1}^n \frac{(x_i - m)^2}{2} \ge -\theta^{-1} \cdot 0", given=r"\theta > 0"
    ).claim
    left = r"\sum_{{i}=1}^{{n}}\frac{{\left({x}_{{i}}-{m}\right)}^{2}}{2}"
    assert claim_latex(claim).replace(" ", "").startswith(left + r"\ge-")


def test_a_notebook_cell_needs_nothing_that_jupyter_strips(report):
    cell = report()._repr_html_()
    assert not {"style", "math", "script"} & set(dict(tags(cell)))
    assert r"{}+ 2 ab" in " ".join(cell.split())


@pytest.mark.parametrize(
    ("latex", "shown"),
    [
        (r"\boldsymbol{\theta} \mathbf{\Sigma} \mathbbm{1} \mathcal{N}", "𝜽𝚺𝟙𝒩"),
        (r"a &< b \\ &+ \operatorname*{max} c \nonumber", "a&lt;b+maxc"),
        (r"\href{javascript:a}{b} \color{red} c", "bc"),
        (r"x^a^b <", "x^a^b&lt;"),
    ],
)
def test_what_a_formula_shows(latex, shown):
    drawn = as_mathml(latex, display=True)
    assert re.sub(r"<[^>]*>|\s", "", drawn) == shown
    assert "javascript" not in drawn and "red" not in drawn
