"""The evaluator on claims as people write them: it refutes the false ones, and never a true one."""

import re
from fractions import Fraction
from pathlib import Path

import pytest

import symbolic as sy
from symbolic.elaboration import checking
from symbolic.numerics.evaluator.trials import trials
from symbolic.numerics.evaluator.variants import Variants
from symbolic.proving.verdict import Verdict
from symbolic.terms.binding import unfolded

CASES = Path(__file__).parent / "cases"
LINES = (CASES / "evaluated_claims.txt").read_text(encoding="utf-8").splitlines()
ROWS = [[*map(str.strip, line.split("@")), "", ""][:4] for line in LINES if line and not line.startswith("#")]


@pytest.fixture
def read(monkeypatch):
    """The claim in terms that `check` would decide."""

    def claim_of(latex, given="", wrt=""):
        readings = []

        def record(reading, **_):
            readings.append(reading)
            return Verdict("undecided", "")

        monkeypatch.setattr(checking, "verdict_on", record)
        given = [part.strip() for part in given.split(";;") if part.strip()]
        sy.check(latex, given=given, wrt=wrt.split())
        return readings[0].claim.mapped(unfolded)

    return claim_of


def rows(label):
    return pytest.mark.parametrize(
        "row", [row[1:] for row in ROWS if row[0] == label], ids=lambda r: r[0][:60]
    )


def outcomes(claim, count, **options):
    return {trial.outcome for trial in trials(claim, count, **options)}


def witness(claim, **options):
    return next((trial for trial in trials(claim, 12, **options) if trial.outcome == "differs"), None)


@rows("true")
def test_a_true_claim_agrees(read, row):
    claim = read(*row)
    assert (outcomes(claim, 3) | outcomes(claim, 1, generic=True)) - {"unknown"} == {"agrees"}


@rows("awkward")
def test_a_true_claim_out_of_reach_never_differs(read, row):
    assert outcomes(read(*row), 2) <= {"agrees", "unknown"}


@rows("false")
def test_a_false_claim_differs(read, row):
    assert witness(read(*row))


def test_a_table_is_printed_so_that_it_can_be_redone(read):
    found = witness(read(r"p(x \mid y) = p(y \mid x)", r"p \text{ density}"))
    point = found.point
    first, second = ("x", "y") if "p(x)" in point else ("y", "x")
    rows = (re.findall(r"\[(.*?)\]", point[name]) for name in (f"p({first})", f"p({second} | {first})"))
    (marginal,), conditional = ([[*map(Fraction, row.split(", "))] for row in table] for table in rows)
    i, j = (point[f"values of {name}"].index(point[name]) for name in (first, second))
    evidence = sum(chance * row[j] for chance, row in zip(marginal, conditional, strict=True))
    sides = [marginal[i] * conditional[i][j] / evidence, conditional[i][j]]
    assert found.rigorous
    assert [*map(Fraction, found.values)] == (sides if first == "x" else sides[::-1])


def test_a_witness_meets_its_equations_exactly(read):
    found = witness(read(r"\sum_{k=1}^K p_k^2 = 1", r"p_k > 0 ;; \sum_{k=1}^K p_k = 1"))
    weights = [found.point[f"p[{k + 1}]"] for k in range(int(found.point["K"]))]
    assert sum(weights) == 1 and min(weights) > 0
    assert Fraction(found.values[0]) == sum(p * p for p in weights)


def test_a_proportionality_moves_only_its_own_variables(read):
    point = witness(read(r"a x^2 \propto x + a", "", "x")).point
    assert point.keys() == {"a", "x", "then x"}
    assert point["x"] != point["then x"]


def test_generic_points_avoid_edges_and_coincidences(read):
    given = r"A \in \mathbb{R}^{n \times d} ;; B \in \mathbb{R}^{d \times m}"
    for trial in trials(read(r"a b c AB = c b a AB", given), 5, generic=True):
        sizes, fractions = ({trial.point[name] for name in names} for names in ("ndm", "abc"))
        assert len(sizes) == 3 and min(sizes) >= 2
        assert len(fractions) == 3 and all(0 < x < 1 for x in fractions)


def test_only_ordinary_points_show_where_a_side_is_undefined(read):
    claim = read(r"\log(x^2) = 2 \log x")
    assert outcomes(claim, 8) == {"agrees", "undefined"}
    assert outcomes(claim, 8, generic=True) == {"agrees"}


def test_quadrature_is_not_rigorous(read):
    assert not witness(read(r"\int_0^1 x^2 dx = 1/2")).rigorous


def test_trials_are_the_same_each_time(read):
    claim = read(r"p(x, y) = p(x) p(y) f(x)", r"p \text{ density}")
    assert list(trials(claim, 5)) == list(trials(claim, 5))
    assert len(list(trials(claim, 2))) == 2


@pytest.mark.parametrize(
    "latex", [r"(10^{10})! = 3^{10^{100}}", r"\sum_{k=1}^{10^{12}} \frac1k = 5", r"e^{e^{e^{e^{100}}}} = 2"]
)
def test_huge_values_are_given_up(read, latex):
    assert outcomes(read(latex), 3) == {"unknown"}


@pytest.mark.parametrize(
    ("slip", "edits"),
    [
        (r"(a + b)^2 = a^2 + ab + b^2", {"a^2 + 2ab + b^2": True, "a^2 - ab + b^2": False}),
        (r"\sum_{i=1}^n (x_i - m) = \sum_{i=1}^n x_i - m", {r"\sum_{i=1}^n x_i - nm": True, "nm": False}),
        (r"p(x, y) = p(x \mid y) p(x)", {r"p(x \mid y) p(y)": True, "p(x) p(y)": False, "p(x, z)": False}),
        (r"(AB)^\top = A^\top B^\top", {r"B^\top A^\top": True, r"B^\top A": False}),
    ],
)
def test_edits_that_share_a_point_leave_no_trace_on_each_other(read, slip, edits):
    variants = Variants(read(slip), 5000)
    left = slip.split(" = ")[0]
    for right, holds in [*edits.items(), *reversed(edits.items())]:
        assert variants.outcome(read(f"{left} = {right}"), 5000) == ("agrees" if holds else "differs")
