"""Habits of lecture notes, each in a few lines of our own. The labels are model-labelled."""

import pytest

import symbolic as sy

POSTERIOR = r"\[ p(t \mid D) = \mathrm{Beta}(t \mid a + s, b + f) \] so "

# The last step of each text holds.
TRUE = {
    "two equations that undo each other": r"Let $v = 1/t$. Then $t = 1/v$. \[ (m t)^{-1} = v/m \]",
    "a mean under a density that is a named law": POSTERIOR + r"\[ E[t \mid D] = \frac{a+s}{a+b+s+f} \]",
    "two antiderivatives": r"\[ \int (u + 1) \, du = \frac{u^2}{2} + u = \frac{(u + 1)^2}{2} \]",
    "a mass under a product": r"""\[ L = \prod_{j=1}^m \mathrm{Ber}(z_j \mid t)
        = \prod_{j=1}^m t^{z_j} (1-t)^{1-z_j} \]""",
    "a mass under an integral": r"""\[ I = \int_0^1 \mathrm{Bin}(z \mid m, t) \, dt
        = \binom{m}{z} \int_0^1 t^z (1-t)^{m-z} \, dt \]""",
    "a mean is a constant in a density": r"""Let $m = E[x]$ and $g(x) = e^{-x/m}/m$.
        \[ p(x \mid y) \propto g(x) x^y \propto x^y e^{-x/m} \]""",
    "a likelihood times a prior": r"\[ L(t) g(t) = \binom{m}{z} t^z (1-t)^{m-z} \propto t^z (1-t)^{m-z} \]",
    "a sum whose terms lack its index": r"""\[ \sum_j (y_j - c)^2
        = \sum_j (y_j - c)^2 + \sum_j (c - b) + \sum_j (b - c) \]""",
}
# The last step of each text holds a slip.
SLIPS = {
    "beside two equations that undo each other": r"""Let $u = x s + c$. Then $x = (u - c)/s$.
        \[ w = s^2 x^2 + 2 u a = (u - a)^2 + 2 u a = u^2 - a^2 \]""",
    "in spite of a reason": r"\[ y = (u + v)^2 = u^2 - 2uv + v^2 \quad \text{by expanding} \]",
    "in a derivative that is set to 0": r"\[ 0 = \frac{d}{dm} (x - m)^2 = 2 (x + m) \]",
    "in a law after its density": r"""\[ p(x \mid r) = r e^{-r x} \]
        \[ x \mid r \sim \mathrm{Gamma}(2, r) \]""",
    "in a rate for a scale": r"\[ f = r e^{-r x} + 0 = \frac{1}{r} e^{-r x} \]",
    "in a mass under a product": r"""\[ L = \prod_{j=1}^m \mathrm{Ber}(z_j \mid t)
        = \prod_{j=1}^m t^{z_j} (1-t)^{1+z_j} \]""",
    "in a mass": r"\[ L = \mathrm{Bin}(z \mid m, t) = \binom{m}{z} t^z (1-t)^{m+z} \]",
    "an inverse is lost beside a transpose": r"\[ b = (W^\top W)^{-1} W^\top W z = (W^\top W) W^\top W z \]",
    "in a product of chances": r"""\[ L = \prod_{j=1}^m t_j^{a_j} (1-t_j)^{b_j} t_j
        = \prod_{j=1}^m t_j^{a_j+2} (1-t_j)^{b_j} \]""",
    "in arithmetic": r"\[ n = 12 \cdot 12 = 145 \]",
    "in a mean under a density that is a named law": POSTERIOR + r"\[ E[t \mid D] = \frac{a+s}{a+b+s-f} \]",
}
# Nothing in these is wrong, though not all of it is derived.
SOUND = {
    "weights are normalised": r"""\[ w(z \mid y) = e^{a z} \] and so
        \[ p(z \mid y) = \frac{w(z \mid y)}{\sum_{k=1}^K w(k \mid y)} \]""",
    "a formula for each case": r"""\[ h(u) = \sum_k g(u) P(Z = k \mid u) = g(u) \]
        In the other case, where $g(u, z) = g(z)$, it is \[ h(u) = \sum_k g(k) P(Z = k \mid u) \]""",
    "a quotient is rounded": r"\[ n = \frac{1000}{3} = 333 \]",
    "a small number is rounded": r"\[ r = e^{-10} = 0.000045 \]",
    "what is set to 0 is scaled": r"\[ 0 = -\frac{m}{2v} + \frac{S}{2v^2} = -m v + S \]",
    "the last link is solved": r"\[ y = (u + 2)^2 = u^2 + 4 \implies u = 0 \]",
    "the last link is solved in words": r"\[ y = (u + 2)^2 = u^2 + 4 \] only when $u$ vanishes.",
    "a reason follows the display": r"\[ y = (u + v)^2 = u^2 + v^2, \] since the cross term vanishes.",
    "a reason stands in the row": r"""\begin{align} y &= (u + v)^2 \\
        &= u^2 + v^2 && \text{by orthogonality} \end{align}""",
    "a congruence": r"\[ k = 8 + 5 = 3 \quad (\text{mod } 10) \]",
    "an equation is posed": r"The ODE is \[ \frac{d}{dt} (t y) = t^2 y. \]",
    "a posterior's parameters are renamed": POSTERIOR + r"\[ E[t \mid D] = \frac{a}{a+b} \]",
    "a factor is orthogonal": r"""\[ b = (R S W^\top W S R^\top + c I)^{-1} y
        = (R S^2 R^\top + c I)^{-1} y \]""",
    "a sign, by any letter": r"\[ g = e^{t h} + 0 = \frac{1+t}{2} e^h + \frac{1-t}{2} e^{-h} \]",
    "a whole number, by any letter": r"\[ y = \lfloor x + M \rfloor = \lfloor x \rfloor + M \]",
    "an orthogonal matrix, by any letter": r"""\[ t = \operatorname{tr}(W \Lambda W^T)
        = \operatorname{tr}(\Lambda) \]""",
    "data are padded with zeros": r"""\[ S = \sum_{j=1}^{m+q} (u_j - v_j)^2
        = \sum_{j=1}^m (u_j - v_j)^2 + \sum_{j=m+1}^{m+q} v_j^2 \]""",
    "a sample is listed with dots": r"\[ p(y_1, \dots, y_m; a) = \prod_{j=1}^m p(y_j; \mathbf{a}) \]",
}


@pytest.mark.parametrize("name", TRUE)
def test_a_true_step_is_settled(name):
    report = sy.check_text(TRUE[name], timeout=30)
    assert report.steps[-1].status in ("proved", "conditional")
    assert not report.refuted


@pytest.mark.parametrize("name", SLIPS)
def test_a_slip_is_refuted_once(name):
    report = sy.check_text(SLIPS[name], timeout=30)
    assert list(report.refuted) == [report.steps[-1]]


@pytest.mark.parametrize("name", SOUND)
def test_sound_notes_raise_no_alarm(name):
    report = sy.check_text(SOUND[name], timeout=30)
    assert not report.refuted
    assert "internal-error" not in [step.code for step in report.steps]


def test_prose_that_repeats_an_equation_proves_nothing():
    assert not sy.check_text("Take $S = k$. Again $S = k$, and $S = k$.").steps


def test_an_event_that_is_given_defines_nothing():
    steps = sy.check_text(r"Given $X = p$, the tosses are alike. \[ E[X] = p \]").steps
    assert "proved" not in [step.status for step in steps]


def test_front_matter_may_follow_blank_lines(tmp_path):
    (tmp_path / "head.tex").write_text(r"\newcommand{\twice}{2}")
    text = "\n---\noutput:\n  pdf_document:\n    includes:\n      in_header: head.tex\n---\n\n"
    (tmp_path / "notes.Rmd").write_text(text + r"$$ x + x = \twice x $$")
    assert [step.status for step in sy.check_file(tmp_path / "notes.Rmd").steps] == ["proved"]


@pytest.mark.parametrize("words", ["The weight $w$ is random.", "Let $w$ be Poisson."])
def test_a_name_that_words_make_random_is_no_constant(words):
    steps = sy.check_text(words + r" \[ y = E[w X] = w E[X] \]").steps
    assert steps[-1].status != "proved"


def test_a_binomial_law_may_have_its_chance_first():
    text = r"\[ L = \mathrm{Bin}(z \mid \theta, m) = \binom{m}{z} \theta^z (1-\theta)^{m-z} \]"
    step = sy.check_text(text).steps[-1]
    assert step.status in ("proved", "conditional")
    assert "n=m, p=theta" in step.reading
