"""Textbook form, readable numbers, and derivations that a lecturer could hand out."""

import math
import random
import re
import shutil
import subprocess

import pytest
import sympy as sp
from scipy import integrate, stats

import symbolic as sy
from symbolic.algebra.signs.facts import Facts
from symbolic.algebra.sums.statistics import Largest
from symbolic.bayes.families.summary import Summary
from symbolic.printing.text import text
from symbolic.printing.textbook import textbook

x, mu, tau, theta, m0 = sp.symbols("x mu tau theta m0", real=True)
a0, b0, k0, s, s0 = sp.symbols("a0 b0 k0 sigma sigma0", positive=True)
n, X = sp.Symbol("n", integer=True, positive=True), sp.IndexedBase("x")
REGRESSION = """
    X in R^(n, d)
    m0 in R^d
    sigma > 0
    S0 in R^(d, d), positive definite
    w ~ MultivariateNormal(m0, covariance=S0)
    y ~ MultivariateNormal(X*w, covariance=sigma^2*I(n))
"""


def normal_mean(mu=mu, m0=m0, s=s, s0=s0):
    return sy.Model(sy.Normal(mu, sd=s), {mu: sy.Normal(m0, sd=s0)})


def normal_gamma():
    prior = {tau: sy.Gamma(a0, rate=b0), mu: sy.Normal(m0, precision=k0 * tau)}
    return sy.Model(sy.Normal(mu, precision=tau), prior)


@pytest.fixture(scope="module")
def handouts():
    family = sy.ExponentialFamily(sy.Normal(0, sd=s), theta / s, x / s, x, theta)
    exposures = "lam ~ Gamma(a, rate=b)\ny[i] ~ Poisson(t[i]*lam) for i in 1..n"
    return {
        "example 34.3": Summary(family.conjugate_prior()).derivation,
        "normal mean": normal_mean().posterior(X, n=n).derivation,
        "normal-gamma": normal_gamma().posterior(X, n=n).derivation,
        "exposures": sy.Model.parse(exposures).conditional("lam").derivation,
        "regression": sy.Model.parse(REGRESSION).conditional("w").derivation,
    }


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("example 34.3", r"\exp\left(-\frac{(x - \theta)^2}{2 \sigma^2}\right)"),
        ("normal mean", r"\sigma_n^2 &= \left(\frac{1}{\sigma_0^2} + \frac{n}{\sigma^2}\right)^{-1}"),
        (
            "normal-gamma",
            r"b_0 + \frac{k_0 n (\bar{x} - m_0)^2}{2 k_n} + \frac{1}{2} \sum_{i=1}^n (x_i - \bar{x})^2",
        ),
        ("exposures", r"b_n &= b + \sum_{i=1}^n t_i"),
        ("regression", r"m_n &= S_n \left(S_0^{-1} m_0 + \frac{X^\top y}{\sigma^2}\right)"),
    ],
)
def test_a_handout_has_the_line_of_the_books(handouts, name, line):
    assert line in handouts[name].latex("full")


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_each_handout_fits_two_pages(handouts, tmp_path):
    for derivation in handouts.values():
        (tmp_path / "handout.tex").write_text(derivation.latex("full", document=True), encoding="utf-8")
        command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "handout.tex"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
        assert int(re.findall(r"\((\d+) pages?", done.stdout)[0]) <= 2 and "Overfull" not in done.stdout


def test_the_checker_accepts_the_steps_of_the_handouts(handouts):
    reports = (sy.check_text(each.latex("full"), timeout=60, jobs=1) for each in handouts.values())
    found = [step.status for report in reports for step in report.steps if step.status != "definition"]
    assert len(found) > 30 and "refuted" not in found and "unreadable" not in found
    assert found.count("proved") + found.count("conditional") >= 0.95 * len(found)


def checked(derivation):
    steps = sy.check_text(derivation.latex("full"), timeout=60, jobs=1).steps
    return {step.status for step in steps} - {"definition"}


@pytest.mark.parametrize(
    "text, wanted, without",
    [
        (
            """mu ~ lebesgue()
            theta[j] ~ Normal(mu, sd=tau) for j in 1..J
            y[j] ~ Normal(theta[j], sd=s[j]) for j in 1..J""",
            "mu",
            ["theta"],
        ),
        ("w[i] ~ Gamma(a, rate=b) for i in 1..n\ny[i] ~ Normal(0, precision=w[i]) for i in 1..n", "w[i]", []),
    ],
)
def test_a_general_member_keeps_its_index_and_its_range(text, wanted, without):
    assert checked(sy.Model.parse(text).conditional(wanted, without=without).derivation) == {"proved"}


def test_a_handout_names_its_special_functions():
    derivation = sy.families.zeta().conjugate_prior().derivation
    assert r"Here $\zeta(\theta)$ is the zeta function." in derivation.latex("full")
    assert checked(derivation) == {"proved"}


def test_a_plate_of_vectors_has_a_derivation_for_one_member_and_without_it():
    model = sy.Model.parse("""m in R^q
        W in R^(d, q)
        z[i] ~ MultivariateNormal(m, covariance=I(q)) for i in 1..n
        x[i] ~ MultivariateNormal(W*z[i], covariance=I(d)) for i in 1..n""")
    for law in (model.conditional("z[i]"), model.conditional("x[i]", without=["z"])):
        written = law.derivation.latex("full")
        assert r"\overset{\text{ind}}{\sim}" in written and "z[i]}" not in written.partition("\\begin")[2]


def test_the_checker_proves_the_integrals_over_definite_matrices():
    written = sy.families.wishart().conjugate_prior().derivation.latex("full")
    assert r"\int_{V \succ 0}" in written
    assert {step.status for step in sy.check_text(written, timeout=60).steps} <= {"proved", "definition"}


def test_the_kernel_of_shares_keeps_its_factors():
    model = sy.Model.parse("alpha in R^K\nw ~ Dirichlet(alpha)\nz[i] ~ Categorical(w) for i in 1..n")
    written = model.conditional("w").derivation.latex()
    assert r"N_c &= \sum_{i=1}^n \mathbb{I}\{z_i = c\}" in written
    assert r"p(w \mid z) &\propto \prod_{k=0}^{K - 1} w_k^{\alpha_k + N_k - 1}" in written


@pytest.mark.parametrize(
    ("model", "wanted", "without", "integral"),
    [
        (
            "p[j] ~ Beta(a, b) for j in 1..J\ny[j] ~ Binomial(m[j], p[j]) for j in 1..J",
            "y[j]",
            "p",
            r"\int_0^1 p_j^{a + y_j - 1} (1 - p_j)^{b + m_j - y_j - 1} \, \mathrm{d}p_j",
        ),
        (
            "w[i] ~ Gamma(a, rate=b) for i in 1..n\ny[i] ~ Exponential(rate=c*w[i]) for i in 1..n",
            "y[i]",
            "w",
            r"\int_0^{\infty} w_i^a e^{-w_i (b + c y_i)} \, \mathrm{d}w_i",
        ),
    ],
)
def test_the_other_members_of_a_plate_cancel_from_an_integral(model, wanted, without, integral):
    derivation = sy.Model.parse(model).conditional(wanted, without=[without]).derivation
    assert integral in derivation.latex() and r"\mathbb{I}" not in derivation.latex("full")
    assert checked(derivation) == {"proved"}


def test_data_enter_by_their_counts_and_totals_in_each_class():
    model = sy.Model.parse("""p[k] ~ Beta(a, b) for k in 1..K
        r[t] ~ Bernoulli(p[arm[t]]) for t in 1..T""")
    derivation = model.conditional("p[k]").derivation
    assert r"R_k &= \sum_{t=1}^T r_t \mathbb{I}\{\mathrm{arm}_t = k\}" in derivation.latex()
    assert r"&= b + N_k - R_k" in derivation.latex() and checked(derivation) == {"proved"}


def test_a_numbered_member_is_taken_to_exist():
    model = sy.Model.parse("p[k] ~ Beta(a, b) for k in 1..K\ny[k] ~ Bernoulli(p[k]) for k in 1..K")
    law = model.conditional("p[2]")
    assert str(law) == "Beta(a + y[2], b + 1 - y[2])" and "K >= 2" in law.derivation.text()


def test_an_integral_over_shares_is_in_the_member_that_its_integrand_holds():
    model = sy.Model.parse("""alpha in R^K
        w[d] ~ Dirichlet(alpha) for d in 1..D
        z[d, i] ~ Categorical(w[d]) for d in 1..D, i in 1..n""")
    written = model.conditional("z[d, i]", without=["w"]).derivation.latex("full")
    (index,) = re.findall(r"Take out \$w_(.+?)\$ from the factors that mention it, over the simplex", written)
    assert (
        rf"\mathrm{{d}}w_{index}" in written
        and f"w_{{{index.removeprefix('{').removesuffix('}')}," in written
    )


def test_vectors_enter_by_their_mean_and_scatter():
    model = sy.Model.parse("""m in R^d
        Psi in R^(d, d), positive definite
        Sigma ~ InverseWishart(nu, scale=Psi)
        mu ~ MultivariateNormal(m, covariance=Sigma/kappa)
        y[i] ~ MultivariateNormal(mu, covariance=Sigma) for i in 1..n""")
    derivation = model.conditional("mu", "Sigma").derivation
    assert r"m_n &= \frac{\kappa m + n \bar{y}}{\kappa_n}" in derivation.latex()
    assert r"\frac{\kappa n}{\kappa_n} (m - \bar{y}) (m - \bar{y})^\top" in derivation.latex()
    assert checked(derivation) == {"proved"}


def test_a_flat_regression_has_the_residual_sum_over_its_degrees_of_freedom():
    model = sy.Model.parse("""X in R^(n, d)
        beta in R^d
        beta ~ lebesgue()
        v ~ lebesgue(0, oo, 1/v)
        y ~ MultivariateNormal(X*beta, covariance=v*I(n))""")
    written = model.conditional("beta", without=["v"]).derivation.latex()
    assert r"\beta &\sim \mathrm{Lebesgue}(\mathbb{R}^d)" in written and r"The law of $\beta$" in written
    assert r"\frac{(y^\top y - y^\top X (X^\top X)^{-1} X^\top y) (X^\top X)^{-1}}{\nu_n}" in written


def test_a_minus_sign_stands_before_its_integral():
    derivation = sy.families.borel().conjugate_prior().derivation
    assert "(-(-" not in derivation.latex("full") and checked(derivation) == {"proved"}


def test_the_form_does_not_depend_on_names():
    z, c = sp.symbols("z c", real=True)
    u, b = sp.symbols("u b", positive=True)
    renamed = normal_mean(z, c, b, u).posterior(X, n=n)
    usual, back = normal_mean().posterior(X, n=n), {c: m0, b: s, u: s0}
    assert renamed[z].precision.xreplace(back) == usual[mu].precision == 1 / s0**2 + n / s**2
    assert text(renamed.evidence.xreplace(back)) == text(usual.evidence)


def test_the_evidence_of_a_normal_mean_is_that_of_quadrature():
    data, at = [1.5, -0.25, 3.0], {m0: 1, s: 2, s0: 3}
    post = normal_mean().posterior(X, n=n)
    expected = integrate.quad(lambda m: stats.norm.pdf(m, 1, 3) * stats.norm.pdf(data, m, 2).prod(), -40, 40)[
        0
    ]
    for value, wanted in ((post.evidence, expected), (post.log_evidence, math.log(expected))):
        value = value.subs({**at, n: 3}).doit().subs({X[i]: v for i, v in enumerate(data, 1)})
        assert float(value) == pytest.approx(wanted, rel=1e-7)


def test_textbook_form_keeps_the_value():
    rng, i = random.Random(3), sp.Dummy("i", integer=True)
    letters = [x, m0, a0, b0, *(sp.Sum(X[i] ** k, (i, 1, n)) for k in (1, 2))]
    point = {x: -1.3, m0: 0.7, a0: 2.1, b0: 0.4, X[1]: 0.3, X[2]: -2.2, X[3]: 1.9}

    def polynomial():
        return sp.Add(
            *(rng.randint(-3, 3) * sp.Mul(*rng.sample(letters, rng.randint(0, 2))) for _ in range(4))
        )

    for _ in range(6):
        ratio = sp.expand(polynomial() + (rng.choice(letters) - rng.choice(letters)) ** 2) / (-a0 - n)
        expr = ratio * (b0 / a0 + 1) ** (-n / 2) * sp.exp(polynomial() / 20) + sp.log(a0) - sp.log(b0 + 1)
        before, after = (e.subs(n, 3).doit().subs(point) for e in (expr, textbook(expr, Facts(), [x])))
        assert float(after) == pytest.approx(float(before))


@pytest.mark.parametrize(
    ("number", "shown"),
    [
        (sp.Rational(59, 8), "59/8"),
        (sp.Rational(-237, 100), "-2.37"),
        (sp.Rational(2 * 10**19 + 1, 3 * 10**19), "0.666666..."),
        (sp.Integer(10) ** 40, "1e40"),
        (sp.factorial(20), "2.43290...e18"),
    ],
)
def test_long_numbers_are_cut_short(number, shown):
    assert text(number) == shown and text(number, exact=True) == str(number)


def test_a_posterior_of_many_decimals_is_narrow_and_exact():
    data = [math.sin(k) for k in range(1, 21)]
    post = sy.Model(sy.Normal(mu, sd=1), {mu: sy.Normal(0, sd=1)}).posterior(data)
    assert not re.search(r"\d{13}", repr(post) + post._repr_latex_())
    assert post[mu].mean == sum(sp.Rational(str(value)) for value in data) / 21


def test_min_is_min():
    i = sp.Dummy("i", integer=True)
    largest = Largest(-X[i], sp.Tuple(i, 1, n))
    assert text(1 - 2 * largest) == "1 + 2*min(x[i], (i, 1, n))"
    assert text(sp.Le(largest, -theta, evaluate=False)) == "min(x[i], (i, 1, n)) >= theta"


def test_each_kind_of_result_has_its_derivation():
    post = sy.Model(sy.Poisson(theta), {theta: sy.Gamma(2, rate=1)}).posterior([1, 4])
    family, phi = sy.families.bernoulli(), sp.Symbol("phi", real=True)
    proof = sy.check(r"p\log\frac{p}{q}+(1-p)\log\frac{1-p}{1-q} \ge 0", given="0<p<1, 0<q<1")
    expected = [
        (post.derivation_of("evidence"), "p(x) = 10/729"),
        (post.derivation_of("predictive"), "NegativeBinomial(alpha_n, beta_n/(beta_n + 1))"),
        (family.derivation_of("fisher_information"), "= 1/(theta*(1 - theta))"),
        (family.derivation_of("jeffreys_prior"), "Beta(1/2, 1/2)"),
        (family.derivation_of("kl_divergence", phi), "(1 - theta)*log((1 - theta)/(1 - phi))"),
        (sy.Poisson(a0).derivation_of("kl_divergence", sy.Poisson(b0)), "a0*log(a0/b0)"),
        (proof.derivation, "(q - p)/(q*(1 - q))"),
    ]
    for derivation, line in expected:
        assert line in derivation.text("full")
    with pytest.raises(sy.SymbolicError, match="evidence, predictive"):
        post.derivation_of("mode")
