"""How the steps of a document are judged. The labels are model-labelled."""

import pickle
from pathlib import Path

import pytest

import symbolic as sy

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
    assert (bare.status, bare.reason) == ("conditional", "holds if theta < 1 and theta > 0")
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
    assert statuses(checked(f"% symbolic: convention Gamma=scale\n{mean}")) == ["conditional"]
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
        r"With a flat prior, \[ p(m \mid y) \propto p(y \mid m) p(m) \propto p(y \mid m) \]",
        r"\[ \mathbf{W}\mathbf{C} = \mathbf{V} \mathbf{E} \mathbf{D} = \mathbf{V} (\mathbf{E} \mathbf{D}) \]",
        r"\[ L(y \mid r) = r e^{-ry} \] so that \[ p(r \mid y) \propto L(y \mid r) p(r) \]",
        r"The loss is \[ \Omega(n / 2 \cdot n) = \Omega(n^2) \]",
        r"For small $h$, \[ f = (x + h)^2 = x^2 + 2 x h \]",
        r"Dropping constants, \[ l(m) = -\log s - (x - m)^2 / s = -(x - m)^2 / s \]",
        r"Since $u$ is a spin, \[ f = (u + v)^2 = 1 + 2 u v + v^2 \]",
        r"The boundary is where \[ g(x) = (x - 1)^2 = (x + 1)^2 \]",
    ],
    ids=range(28),
)
def test_what_the_context_can_explain_raises_no_alarm(checked, text):
    report = checked(text)
    assert report.steps and not report.refuted


def test_a_definition_is_not_held_fixed_under_a_derivative(checked):
    text = r"Let $u = \theta^2$. Then \[ \frac{d}{d\theta} (u \theta) = %s \]"
    assert statuses(checked(text % "u")) == ["refuted"]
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


def test_what_is_said_of_some_elements_proves_nothing_of_the_others(checked):
    positive = r"Let $x_i > 0$ for $i = 1, \dots, n$. Then "
    assert statuses(checked(positive + r"\[ \sum_{i=1}^n |x_i| = \sum_{i=1}^n x_i \]")) == ["proved"]
    beyond = positive + r"\[ |x_{n+1}| + \sum_{i=1}^n x_i = \sum_{i=1}^{n+1} x_i \]"
    before = r"Let $y_i > 0$ for $i \ge 2$. Then \[ \sum_{i=1}^n |y_i| = \sum_{i=1}^n y_i \]"
    assert "proved" not in statuses(checked(beyond)) + statuses(checked(before))


BINOMIAL = r"Let $t \sim \mathrm{Beta}(a, b)$ and $y \mid t \sim \mathrm{Bin}(n, t)$. Then "
QUADRATIC = r"(\mathbf{x} - \mathbf{m})^\top \mathbf{S}^{-1} (\mathbf{x} - \mathbf{m})"
# Each text holds where its first filling is, and has one slip where its second is.
SLIPS = [
    (BINOMIAL + r"\[ t \mid y \sim \mathrm{Beta}(a + y, b + n %s y) \]", "-", "+"),
    (BINOMIAL + r"\[ p(t \mid y) \propto t^{a + y %s} (1 - t)^{b + n - y - 1} \]", "- 1", ""),
    (r"If $t \mid y \sim \mathrm{Beta}(c, d)$, then \[ E[t \mid y] = \frac{%s}{c + d} \]", "c", "d"),
    (r"\[ t \sim \mathrm{Beta}(1 + 3, 1 + 4) = \mathrm{Beta}(4, %s) \]", "5", "6"),
    (
        r"Let $Y_1, \dots, Y_m \sim \mathrm{Poisson}(r)$. The log-likelihood is "
        r"\[ \ell(r) = \sum_{i=1}^m (Y_i \log r - r %s \log Y_i!) \]",
        "-",
        "+",
    ),
    (
        rf"\[ {QUADRATIC} = \mathbf{{x}}^\top \mathbf{{S}}^{{-1}} \mathbf{{x}} "
        r"- 2 \mathbf{x}^\top \mathbf{S}^{-1} \mathbf{m} + \mathbf{m}^\top %s \mathbf{m} \]",
        r"\mathbf{S}^{-1}",
        "",
    ),
    (r"\[ p(m, s^2) = p(m \mid s^2) p(%s) \]", "s^2", "m"),
    (r"\[ \log p(x) = E_{p(z|x)}[\log p(x, z)] %s E_{p(z|x)}[\log p(z|x)] \]", "-", "+"),
    (r"\[ c^2 = \frac{2 a^2}{a^2 + b^2} \] or \[ c = %s \sqrt{\frac{a^2}{a^2 + b^2}} \]", r"\sqrt{2}", "2"),
    (r"\[ f(w) = w \log w - k w \] \[ \frac{d f(w)}{d w} = 0 = \log w %s - k \]", "+ 1", "- 1"),
    (
        r"\[ g(x) (x + 1)^2 = g(x) (x + 1) (x + 1) = %s = x^2 g(x) + (2x + 1) g(x) \]",
        "g(x) (x + 1)^2",
        "x^3 g(x)",
    ),
]


@pytest.mark.parametrize(("text", "right", "wrong"), SLIPS, ids=range(len(SLIPS)))
def test_one_slip_gives_one_refutation_and_none_without_it(checked, text, right, wrong):
    sound = statuses(checked(text % right, timeout=30))
    assert "refuted" not in sound
    assert {"proved", "conditional"} & set(sound)
    assert len(checked(text % wrong, timeout=30).refuted) == 1


def test_a_near_miss_points_at_its_token_and_its_edit_is_proved(checked):
    text = r"\[ f = (a - b)^2 + c = a^2 + 2ab + b^2 + c \]"
    (step,) = checked(text, timeout=30).refuted
    assert (step.replaced.text, step.fix.replacement) == ("+", "-")
    assert step.replaced.start.column == text.index("+ 2ab") + 1
    assert statuses(checked(text.replace("+ 2ab", "- 2ab"))) == ["definition", "proved"]


def test_a_solution_is_blamed_where_its_equation_is_proved(checked):
    text = "\\[ l(p) = y \\log p + (n - y) \\log(1 - p) \\]\n"
    text += "\\[ \\frac{d l(p)}{d p} = \\frac{y}{p} - \\frac{n - y}{1 - p} = 0 \\]\n\\[ \\hat p = %s \\]"
    assert not checked(text % r"\frac{y}{n}", timeout=30).refuted
    assert [step.line for step in checked(text % r"\frac{y}{n - 1}", timeout=30).refuted] == [3]


def test_no_condition_goes_without_saying_in_a_claim_about_anything(checked):
    step = r"\[ \sqrt{x^2} = x \]"
    assert statuses(checked(r"\[ 2 \sqrt{x^2} = 2 x \]")) == ["conditional"]
    assert statuses(checked(f"Let $x$ be any real number. Then {step}")) == ["undecided"]


def test_what_an_example_supposes_ends_with_it(checked):
    step = r"\[ 2 (a + b)^2 = 2 a^2 + 2 b^2 + 4 \]"
    example = r"\begin{example} Let $a = b = 1$. %s \end{example}"
    assert statuses(checked(example % step))[-1] == "proved"
    assert statuses(checked(example % "" + step))[-1] not in ("proved", "conditional")


def test_a_verdict_lists_the_definition_and_the_assumption_that_it_used(checked):
    report = checked("Let $s > 0$.\n\\[ v = s^2 \\]\n\\[ 2 \\sqrt{v} = 2 s \\]")
    used = report.data()["steps"][-1]["used"]
    assert {(premise["kind"], premise["line"]) for premise in used} == {("assumption", 1), ("definition", 2)}


@pytest.mark.parametrize(
    "text",
    [
        r"If $a = b$ then $a - b$ vanishes. In general, \[ 2 (a + b)^2 = 8 a b \]",
        r"We do not assume $a = b$. \[ a^2 + b^2 = 2 a b \]",
        r"Initialise $w = 0$. At any later step \[ (y - w x)^2 = y^2 \]",
        r"Suppose $x > 0$. Then all is well. Otherwise, \[ 2 \sqrt{x^2} = 2 x \]",
        r"Let $y = y(x)$. \[ \frac{d}{dx} (x y) = y \]",
        r"Here $Z$ depends on $t$. \[ \frac{d}{dt} (t Z) = Z \]",
        r"Let $A$ and $B$ be $n \times n$. \[ A B + A = B A + A \]",
        r"Let $\log m = t x$. \[ \frac{\partial}{\partial t} (t y - m) = y \]",
        r"With $p_K = 1 - \sum_{k=1}^{K-1} p_k$, \[ \frac{\partial}{\partial p_1} (p_1 p_K) = p_K \]",
        r"Let $m/n \to 1$. \[ \lim_{n \to \infty} \frac{m}{n} = 0 \]",
        r"For sets $A$ and $B$, \[ (A - B) + B = A \]",
        r"The convolution has \[ (f * g) h = f * (g h) \]",
        r"\[ p(x, \theta) \propto e^{-x^2 - x \theta} \propto e^{-x \theta} \]",
        r"Let $S$ be the $d \times d$ covariance. \[ |2 S| = 2 |S| \]",
    ],
    ids=range(14),
)
def test_what_holds_in_one_case_only_is_not_proved(checked, text):
    assert statuses(checked(text))[-1] != "proved"


def test_a_price_in_the_prose_is_no_formula(checked):
    assert statuses(checked(r"A vector \$5 is a matrix. \[ 1 + 1 = 2 \]")) == ["proved"]


def test_a_slip_in_a_theorem_does_not_excuse_its_repeat_in_the_proof(checked):
    wrong = r"\[ m(y) = \log \Gamma(n + 1) - \log \Gamma(y + 2) \]"
    right = r"\[ m(y) = \log \frac{n!}{y!} \]"
    lines = [
        rf"\begin{{theorem}} {wrong} \end{{theorem}}",
        rf"\begin{{proof}} {right}",
        wrong,
        r"\end{proof}",
    ]
    assert [step.line for step in checked("\n".join(lines), timeout=30).refuted] == [2, 3]
