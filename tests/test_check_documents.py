"""`check_file` and `symbolic check`, on documents as people write them."""

import json
import pickle
from pathlib import Path

import nbformat
import pytest

import symbolic as sy
from symbolic.cli import main

LECTURE = Path(__file__).parent / "documents" / "lecture.tex"


@pytest.fixture
def checked(tmp_path):
    def run(text, name="notes.tex", **options):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return sy.check_file(tmp_path / name, **options)

    return run


def statuses(report):
    return [step.status for step in report.steps]


def test_lecture_notes_have_exactly_their_planted_errors_refuted():
    lines = LECTURE.read_text(encoding="utf-8").splitlines()
    report = sy.check_file(LECTURE, timeout=20)
    assert [step.line for step in report.refuted] == [
        n for n, line in enumerate(lines, 1) if "% wrong" in line
    ]
    assert "unreadable" not in statuses(report)
    assert report.counts["proved"] + report.counts["conditional"] >= 28
    assert pickle.loads(pickle.dumps(report)).text(everything=True) == report.text(everything=True)


@pytest.mark.parametrize(
    "display",
    [
        "\\begin{equation}\\label{a}\\begin{split} (a+b)^2 &= (a+b)(a+b) \\\\\n"
        " &= a^2 + b^2 \\end{split}\\end{equation}",
        "\\begin{align*} (a+b)^2 &\\overset{(1)}{=} (a+b)(a+b) \\tag{1} \\\\[2pt] % so\n"
        " &= a^2 + b^2. \\end{align*}",
        "\\begin{eqnarray} (a+b)^2 &=& (a+b)(a+b) \\nonumber \\\\\n &=& a^2 + b^2 \\end{eqnarray}",
        "\\begin{multline} (a+b)^2 = (a+b) \\times \\\\ \\times (a+b) \\\\\n"
        " = a^2 \\\\ + b^2 \\end{multline}",
        "\\begin{gather} (a+b)^2 = (a+b)(a+b) \\\\\n = a^2 + b^2, \\end{gather}",
        "\\[ (a+b)^2 = \\left(a + \\right. \\\\ \\left. b\\right)(a+b) \\] so\n$$ = a^2 + b^2 $$",
    ],
    ids=range(6),
)
@pytest.mark.parametrize("name", ["notes.tex", "notes.md"])
def test_each_kind_of_display_gives_its_steps_and_their_lines(checked, display, name):
    steps = checked(f"We have\n\n{display}\n", name).steps
    assert [(s.status, s.left_line, s.line) for s in steps] == [("proved", 3, 3), ("refuted", 3, 4)]


def test_a_theorem_that_disagrees_with_its_proof_is_refuted(checked):
    report = checked(
        r"""\begin{theorem} The posterior mean is
        \[ m(y) = \frac{a_n}{a + b + n + 1}, \] where $a_n = a + y$. \end{theorem}
        \begin{proof} Now
        \[ m(y) = \frac{B(a_n + 1, b + n - y)}{B(a_n, b + n - y)} = \frac{a + y}{a + b + n}. \]
        \end{proof}"""
    )
    assert statuses(report) == ["definition", "refuted", "conditional"]
    assert (report.refuted[0].left_line, report.refuted[0].line) == (2, 4)


def test_an_unstated_condition_is_listed_and_a_law_or_a_hint_supplies_it(checked):
    step = r"\[ \log(\theta^2 (1-\theta)) = 2\log\theta + \log(1-\theta) \]"
    (bare,) = checked(step).steps
    assert (bare.status, bare.reason) == ("conditional", "holds if 0 < theta < 1")
    for context in (
        r"Let $\theta \sim \mathrm{Beta}(a, b)$.",
        r"Let $0 < \theta < 1$.",
        r"% symbolic: given 0 < \theta < 1",
    ):
        assert statuses(checked(f"{context}\n{step}")) == ["proved"]
    assert statuses(checked(f"<!-- symbolic: given 0 < \\theta < 1 -->\n\n{step}", "notes.md")) == ["proved"]


def test_hints_skip_a_display_and_name_a_convention(checked):
    report = checked("% symbolic: skip\n\\[ 1 = 2 \\]\n\\[ 2 = 3 % symbolic: skip\n\\] \\[ 1 + 1 = 2 \\]")
    assert (statuses(report), report.skipped) == (["proved"], 2)
    mean = r"\[ \int_0^\infty x \, \mathrm{Gamma}(x; k, s) \, dx = k s \]"
    assert statuses(checked(mean)) == ["undecided"]
    assert statuses(checked(f"% symbolic: convention Gamma=scale\n{mean}")) == ["proved"]
    assert statuses(checked("% symbolic: gven x > 0\n\\[ x = x + 0 \\]"))[0] == "unreadable"


def test_the_row_that_its_own_solution_fails_is_the_one_refuted(checked):
    rows = [
        r"0 &= \frac{y}{p} - \frac{n-y}{1-p}",
        r"(n-y) p &= y (1-p)",
        r"n p - y p &= y + y p",
        r"p &= \frac{y}{n}",
    ]
    report = checked("Setting this to zero,\n\\begin{align}\n" + " \\\\\n".join(rows) + "\\end{align}")
    assert [step.line for step in report.refuted] == [5]


@pytest.mark.parametrize(
    "text",
    [
        r"We solve \[ x^2 + 1 = 2x \] for the root.",
        r"The score vanishes: \[ \frac{y}{\theta} - \frac{n-y}{1-\theta} = 0. \]",
        r"Write $S$ for the sum. Then \[ L = \prod_{i=1}^n e^{-x_i} = e^{-S}. \]",
        r"The weights are normalised, so \[ \sum_{i=1}^n w_i (y_i - m) = \sum_{i=1}^n w_i y_i - m. \]",
        r"For binary data \[ T = \sum_{i=1}^n x_i^2 = \sum_{i=1}^n x_i. \]",
        r"\[ f(x) = p^x (1-p)^{1-x} \] For the geometric law instead, \[ f(x) = p (1-p)^x \]",
        r"\[ \bar y = \frac1n \sum_{i=1}^n y_i \] Matching moments, \[ \bar y = \frac{a}{a+b} \]",
        r"For a projection matrix \[ (I - P)^2 = I - 2P + P^2 = I - P \]",
        r"\[ r = \frac{2}{3} = 0.667 \]",
        r"\[ 2 \cdot 500 = 1,000 \]",
        r"Under the null, \[ t = \frac{(u - \mu_1) - (v - \mu_2)}{s} = \frac{u - v}{s} \]",
        r"\[ \phi(t) = e^{(it)^2/2} = e^{-t^2/2} \]",
        r"A discrete uniform $X \sim \mathcal{U}(a, b)$ has \[ \mathrm{Var}(X) = \frac{(b-a+1)^2 - 1}{12} \]",
        r"Put $z = x - 1$, so that $x = z + 1$. Then \[ x z = z (z + 1) = z^2 + z \]",
        r"\[ d = \sqrt{(a-b)^2} = a - b \]",
        r"\[ L = \prod_{i=1}^n \left(\frac{1}{y_i!}\right) t^n = \frac{t^n}{\prod_{i=1}^n y_i!} \]",
        r"With $m$ the midpoint of the interval, \[ D = \frac{(b - m)^2}{b - a} = \frac{b - a}{4} \]",
        r"To second order, \[ L = \log(1 + x) = x - x^2/2 \]",
        r"\[ g(t) = t^2 - 2t \] At the minimum, \[ g(\hat t) = \hat t^2 - 2 \hat t = -1 \]",
        r"\[ g(t) = t^2 - 2t \] At the minimum, \[ g(\hat t) = -\hat t \]",
    ],
    ids=range(20),
)
def test_what_the_context_can_explain_raises_no_alarm(checked, text):
    report = checked(text)
    assert report.steps and not report.refuted


def test_a_definition_is_not_held_fixed_under_a_derivative(checked):
    text = r"Let $u = \theta^2$. Then \[ \frac{d}{d\theta} (u \theta) = %s \]"
    assert statuses(checked(text % "u")) == ["undecided"]
    assert statuses(checked(text % "3u")) == ["proved"]


def test_an_unreadable_step_stops_no_other(checked):
    report = checked(
        r"\[ (a+b)^2 = \weird{a} = a^2 + 2ab + b^2 = a^2 + b^2 \] \[ \frac{1}{ = 2 \] \[ 1 + 1 = 2 \]"
    )
    assert statuses(report) == ["unreadable", "proved", "refuted", "unreadable", "proved"]


def test_the_typography_of_papers_is_read(checked):
    report = checked(
        r"""\newcommand{\pr}[1]{\mathopen{}\left(#1\right)\mathclose{}} \DeclarePairedDelimiter{\paren}{(}{)}
        \newcommand{\deriv}[2][]{\frac{\mathrm{d}^{#1}}{\mathrm{d} #2^{#1}}} \let\eps=\varepsilon
        \newcommand{\eq}[1]{\begin{align}#1\end{align}}
        \eq{ \pr{\eps + 1}^2 - 2\eps - 2 &{}= \paren*{\eps - 1} \paren[\big]{\eps + 1} }
        \[ \left\{ \begin{aligned} \deriv{t} t^2 &= 2t \\ \deriv[2]{t} t^3 &= 6t \end{aligned} \right. \]
        \begin{IEEEeqnarray}{rCl} \int_0^1 x \,{\rm d}x &=& {1 \over 2} \end{IEEEeqnarray}"""
    )
    assert statuses(report) == ["proved"] * 4


def test_code_is_skipped(checked):
    tex = (
        "\\begin{verbatim}\n\\[ 1 = 2 \\]\n\\end{verbatim} \\verb|$$1=2$$| % \\[ 1 = 2 \\]\n\\[ 1 + 1 = 2 \\]"
    )
    markdown = "$$\n1 + 1 = 2\n$$ {#eq-a}\n\n```{r}\n$$1=2$$\n```\n\n"
    markdown += "    $$1=2$$\n\n`$$1=2$$` <!-- $$1=2$$ --> for $5."
    assert statuses(checked(tex)) == statuses(checked(markdown, "notes.qmd")) == ["proved"]


def test_a_notebook_step_has_its_cell_and_line(checked):
    cells = [
        nbformat.v4.new_code_cell("s = '$$1=2$$'"),
        nbformat.v4.new_markdown_cell("So\n\n$$ 2 + 2 = 5 $$"),
    ]
    (step,) = checked(nbformat.writes(nbformat.v4.new_notebook(cells=cells)), "notes.ipynb").steps
    assert (step.status, step.cell, step.line) == ("refuted", 2, 3)


def test_line_ends_a_bom_and_accents_change_nothing(checked, tmp_path):
    text = "Voilà, d'après Poincaré:\n"
    text += "\\begin{align}\n(a+b)^2 &= (a+b)(a+b) % é\n\\\\ &= a^2 + b^2\n\\end{align}\n"
    clean = checked(text).text(everything=True)
    (tmp_path / "notes.tex").write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert sy.check_file(tmp_path / "notes.tex").text(everything=True) == clean
    (tmp_path / "notes.tex").write_bytes(text.encode("latin-1"))
    with pytest.raises(sy.SymbolicError, match="not UTF-8"):
        sy.check_file(tmp_path / "notes.tex")


def test_input_is_followed_only_inside_the_folder_unless_allowed(checked, tmp_path):
    (tmp_path / "book").mkdir()
    (tmp_path / "macros.tex").write_text(r"\newcommand{\sq}[2][1]{(#1 + #2)^2}", encoding="utf-8")
    (tmp_path / "book" / "part.tex").write_text("\n\\[ \\sq{x} = 1 + 2x + x^2 \\]", encoding="utf-8")
    (tmp_path / "book" / "link.tex").symlink_to(tmp_path / "macros.tex")
    for name in ("../macros", "link"):
        with pytest.raises(sy.SymbolicError, match="outside the document's folder"):
            checked(rf"\input{{{name}}} \input{{part}}", "book/main.tex")
    (step,) = checked(r"\input{../macros} \input{part}", "book/main.tex", allow_input=[tmp_path]).steps
    assert (step.status, Path(step.file).name, step.line) == ("proved", "part.tex", 2)


@pytest.mark.parametrize(
    ("text", "name", "words"),
    [
        (r"\def\a{\b x}\def\b{\a}\[ \a = 1 \]", "notes.tex", "never ends"),
        (r"\input{notes} $x$", "notes.tex", "includes itself"),
        ("x" * 5_000_001, "notes.md", "limit of 5 MB"),
        ("{" * 10_000, "notes.tex", "too deeply"),
        ("Only words.", "notes.md", "no mathematics"),
        ("[1, 2]", "notes.ipynb", "not a Jupyter notebook"),
        ("$$1=1$$", "notes.docx", "not a .tex"),
    ],
    ids=range(7),
)
def test_unusable_input_is_refused_with_its_cause(checked, text, name, words):
    with pytest.raises(sy.SymbolicError, match=words):
        checked(text, name)


def test_the_html_report_renders_steps_and_keeps_text_as_text(checked):
    page = checked(
        r"\[ \frac{1}{2} = \frac{1}{3} \] \[ x_{\text{<script>}} = <img> \text{<b>} \]", "<i>.tex"
    ).html()
    assert 'class="step refuted' in page
    assert not any(tag in page for tag in ("<script", "<img", "<i>", "src=", "href="))


def test_the_command_reports_as_a_compiler_does(tmp_path, capsys):
    good, bad, unsure = (tmp_path / name for name in ("good.md", "bad.tex", "unsure.tex"))
    good.write_text("$$ 1 + 1 = 2 $$", encoding="utf-8")
    bad.write_text("\n\\[ (a+1)^2 = a^2 + 1 \\]", encoding="utf-8")
    unsure.write_text(r"\[ \sqrt{s^2} \cdot 2 = 2s \]", encoding="utf-8")
    assert [main(["check", str(good)]), main(["check", str(unsure)])] == [0, 0]
    assert [main(["check", "--strict", str(good)]), main(["check", "--strict", str(unsure)])] == [0, 1]
    capsys.readouterr()
    assert main(["check", str(good), str(bad)]) == 1
    lines = capsys.readouterr().out.splitlines()
    assert lines[0] == f"{bad}:2: refuted: the sides differ; off by the term 2*a"
    assert lines[-1] == "2 steps: 1 proved, 1 refuted; 0 not settled"
    assert main(["check", "--format", "json", str(bad), str(tmp_path / "missing.tex")]) == 2
    output = capsys.readouterr()
    assert "missing.tex" in output.err
    assert [(s["status"], s["line"]) for s in json.loads(output.out)["steps"]] == [("refuted", 2)]


def test_the_command_checks_a_claim(capsys):
    assert main(["check", "--claim", r"\sqrt{x^2} = x", "--given", "x > 0"]) == 0
    assert main(["check", "--claim", r"2x \propto x^2", "--given", "x > 0", "--wrt", "x"]) == 1
    assert [main(["check", "--claim", r"\foo = 1"]), main(["check"])] == [2, 2]
    assert "counterexample: x = " in capsys.readouterr().out


def test_what_is_said_of_some_elements_proves_nothing_of_the_others(checked):
    positive = r"Let $x_i > 0$ for $i = 1, \dots, n$. Then "
    assert statuses(checked(positive + r"\[ \sum_{i=1}^n |x_i| = \sum_{i=1}^n x_i \]")) == ["proved"]
    beyond = positive + r"\[ |x_{n+1}| + \sum_{i=1}^n x_i = \sum_{i=1}^{n+1} x_i \]"
    before = r"Let $y_i > 0$ for $i \ge 2$. Then \[ \sum_{i=1}^n |y_i| = \sum_{i=1}^n y_i \]"
    assert statuses(checked(beyond)) == statuses(checked(before)) == ["undecided"]
