"""Conditional laws of models written as text, against the joint density as SciPy computes it."""

import json
import pickle
import random

import numpy as np
import pandas as pd
import pytest
import sympy as sp
from scipy import integrate, special, stats

import symbolic as sy
from symbolic.cli import main


def log_density(law, point):
    return float(sp.log(sy.evaluate(law.density(point))))


# A law's text and its SciPy twin, in the parameters a (any real), b and c (positive) and p (a probability).
LAWS = {
    "real": [
        ("Normal({a}, variance={b})", lambda a, b, c, p: stats.norm(a, b**0.5)),
        ("Normal({a}, precision={b})", lambda a, b, c, p: stats.norm(a, b**-0.5)),
        ("Laplace({a}, scale={b})", lambda a, b, c, p: stats.laplace(a, b)),
    ],
    "positive": [
        ("Gamma({c}, rate={b})", lambda a, b, c, p: stats.gamma(c, scale=1 / b)),
        ("InverseGamma({c}, scale={b})", lambda a, b, c, p: stats.invgamma(c, scale=b)),
        ("Exponential(rate={b})", lambda a, b, c, p: stats.expon(scale=1 / b)),
        ("LogNormal({a}, variance={b})", lambda a, b, c, p: stats.lognorm(b**0.5, scale=np.exp(a))),
    ],
    "chance": [("Beta({b}, {c})", lambda a, b, c, p: stats.beta(b, c))],
    "count": [
        ("Poisson({b})", lambda a, b, c, p: stats.poisson(b)),
        ("Binomial(7, {p})", lambda a, b, c, p: stats.binom(7, p)),
        ("NegativeBinomial({c}, {p})", lambda a, b, c, p: stats.nbinom(c, p)),
    ],
}
SLOTS = {"a": "real", "b": "positive", "c": "positive", "p": "chance"}
DRAWS = {"real": (-2, 2), "positive": (0.5, 3), "chance": (0.1, 0.9), "count": (0, 5)}
# The index of a level's own plate, and how it refers to each level above it.
LEVELS = [("", "", {}), ("[j]", " for j in 1..J", {0: ""}), ("[i]", " for i in 1..n", {0: "", 1: "[g[i]]"})]


class RandomModel:
    """Variables at three levels, whose parameters are constants, covariates and earlier variables."""

    def __init__(self, seed):
        self.rng = rng = random.Random(seed)
        self.values = {"g": np.array([1, 3, 1, 1]), "w": self.draw("positive", 4), "J": 3}
        self.nodes, lines = [], []
        for number, level in enumerate([0, 0, 0, 1, 1, 2, 2]):
            kind, name = rng.choice(list(LAWS)[: 3 + (level > 0)]), f"v{number}"
            words, twin = rng.choice(LAWS[kind])
            slots = {slot: self.parameter(wanted, level) for slot, wanted in SLOTS.items()}
            index, plate, _ = LEVELS[level]
            lines.append(f"{name}{index} ~ {words.format(**{s: w for s, (w, _) in slots.items()})}{plate}")
            self.nodes.append((name, level, kind, twin, [f for _, f in slots.values()]))
            self.values[name] = self.draw(kind, [None, 3, 4][level])
        self.text = "\n".join(lines)

    def draw(self, kind, size=None):
        values = np.round([self.rng.uniform(*DRAWS[kind]) for _ in range(size or 1)], 2 * (kind != "count"))
        return values if size else values.item()

    def parameter(self, kind, level):
        parents = [(name, own) for name, own, their, *_ in self.nodes if their == kind and own < level]
        if not parents or self.rng.random() < 0.25:
            number = self.draw(kind)
            return str(number), lambda v: number
        name, own = self.rng.choice(parents)
        index, scaled = LEVELS[level][2][own], level == 2 and kind != "chance" and self.rng.random() < 0.5
        return (
            f"{'w[i]*' * scaled}{name}{index}",
            lambda v: (v[name][v["g"] - 1] if index else v[name]) * (v["w"] if scaled else 1),
        )

    def log_joint(self, name, level, point):
        values = {
            **self.values,
            name: np.r_[self.values[name][0], point, self.values[name][2:]] if level else point,
        }
        laws = ((twin(*(f(values) for f in slots)), kind, own) for own, _, kind, twin, slots in self.nodes)
        return sum(
            (law.logpmf if kind == "count" else law.logpdf)(values[own]).sum() for law, kind, own in laws
        )


@pytest.mark.parametrize("seed", range(6))
def test_conditionals_of_random_models_have_the_ratios_of_the_joint_density(seed):
    example = RandomModel(seed)
    model = sy.Model.parse(example.text)
    for name, level, kind, *_ in example.nodes:
        law = model.conditional(name + LEVELS[level][0]).subs(example.values, i=2, j=2)
        first, second = (1, 4) if kind == "count" else (example.draw(kind), example.draw(kind))
        ours = [float(sp.log(sy.evaluate(law.kernel(sp.Rational(str(at)))))) for at in (first, second)]
        theirs = [example.log_joint(name, level, at) for at in (first, second)]
        assert ours[0] - ours[1] == pytest.approx(theirs[0] - theirs[1], abs=1e-8), (example.text, name)


SCHOOLS = """
mu ~ lebesgue()
v ~ lebesgue(0, oo, 1/sqrt(v))  # flat in the standard deviation
theta[j] ~ Normal(mu, variance=v) for j in 1..J
y[j] ~ Normal(theta[j], sd=s[j]) for j in 1..J
"""
EFFECTS, ERRORS = np.array([28.0, 8, -3, 7, -1, 1, 18, 12]), np.array([15.0, 10, 16, 11, 9, 11, 10, 18])


def test_the_eight_schools_sampler_agrees_with_quadrature():
    def weighted(tau):
        precisions = 1 / (ERRORS**2 + tau**2)
        mu = precisions @ EFFECTS / precisions.sum()
        weight = np.sqrt(precisions.prod() / precisions.sum()) * np.exp(-precisions @ (EFFECTS - mu) ** 2 / 2)
        return 1e10 * weight * np.r_[1, mu, tau, mu + tau**2 * precisions * (EFFECTS - mu)]

    mass, *moments = integrate.quad_vec(weighted, 0, np.inf)[0]
    chain = sy.Model.parse(SCHOOLS).gibbs(
        {"y": EFFECTS, "s": ERRORS}, {"mu": 0, "v": 25, "theta": 0}, 2000, seed=1
    )
    draws = np.c_[chain["mu"], np.sqrt(chain["v"]), chain["theta"]]
    error = draws.reshape(20, -1, 10).mean(1).std(0, ddof=1) / 20**0.5
    assert (abs(draws.mean(0) - np.array(moments) / mass) < 4 * error).all() and error.max() < 1.6


AR = """
phi ~ Normal(0, sd=1)
x[1] ~ Normal(0, variance=4)
x[t] ~ Normal(phi*x[t-1], variance=1) for t in 2..T
y[t] ~ Normal(x[t], variance=2) for t in 1..T
"""


@pytest.mark.parametrize("t", [1, 2, 3])
def test_a_state_with_lagged_indices(t):
    x, y = np.array([0.5, -1, 2]), np.array([1.0, 0, 3])

    def joint(value):
        z = np.r_[x[: t - 1], value, x[t:]]
        return (
            stats.norm.pdf(z, np.r_[0, 0.7 * z[:-1]], [2, 1, 1]).prod() * stats.norm.pdf(y, z, 2**0.5).prod()
        )

    law = sy.Model.parse(AR).conditional("x[t]").subs(x=x, y=y, phi=0.7, t=t)
    assert isinstance(law, sy.Normal)
    assert log_density(law, 0.3) == pytest.approx(np.log(joint(0.3) / integrate.quad(joint, -20, 20)[0]))


def test_a_change_point():
    model = sy.Model.parse("""
        early, late ~ Gamma(2, rate=1)
        k ~ DiscreteUniform(1, n)
        y[i] ~ Poisson(early*indicator(i <= k) + late*indicator(i > k)) for i in 1..n
    """)
    y = np.array([4, 5, 1, 0])
    assert model.conditional("late").subs(y=y, k=1) == sy.Gamma(8, rate=4)
    masses = [stats.poisson.pmf(y, [4] * k + [1] * (4 - k)).prod() for k in range(1, 5)]
    law = model.conditional("k").subs(y=y, early=4, late=1)
    assert log_density(law, 2) == pytest.approx(np.log(masses[1] / sum(masses)))


def test_probit_regression_has_truncated_normal_utilities():
    model = sy.Model.parse("""
        x[i] in R^d for i in 1..n
        beta ~ MultivariateNormal(0, precision=I(d))
        z[i] ~ Normal(x[i]'*beta, sd=1) for i in 1..n
        y[i] ~ Bernoulli(indicator(z[i] > 0)) for i in 1..n
    """)
    law = model.conditional("z[i]").subs(x=[[1, 2], [1, -1]], beta=[0.5, 1], y=[1, 0])
    assert log_density(law.subs(i=1), 1) == pytest.approx(stats.truncnorm(-2.5, np.inf, 2.5).logpdf(1))
    assert log_density(law.subs(i=2), -1) == pytest.approx(stats.truncnorm(-np.inf, 0.5, -0.5).logpdf(-1))


def test_the_bayesian_lasso_has_a_plate_of_variances():
    model = sy.Model.parse("""
        X in R^(n, p)
        s[j] ~ Exponential(rate=2) for j in 1..p
        beta ~ MultivariateNormal(0, covariance=diag(s))
        y ~ MultivariateNormal(X*beta, covariance=I(n))
    """)
    X, y, s = np.array([[1, 2], [0, 1], [3, 1]]), np.array([1, 0, 2]), np.array([0.5, 2])
    mean = model.conditional("beta").subs(X=X, y=y, s=s).mean
    assert list(map(float, mean)) == pytest.approx(np.linalg.solve(X.T @ X + np.diag(1 / s), X.T @ y))
    assert model.conditional("s[j]").subs(beta=[1, 3], j=2) == sy.GeneralizedInverseGaussian(0.5, 4, 9)


def test_a_hidden_markov_state_at_each_end():
    model = sy.Model.parse("""
        A[k] in R^K for k in 0..K-1
        z[1] ~ Categorical(ones(K)/K)
        z[t] ~ Categorical(A[z[t-1]]) for t in 2..T
        y[t] ~ Poisson(rate[z[t]]) for t in 1..T
    """)
    A, rate, z, y = np.array([[0.9, 0.1], [0.3, 0.7]]), np.array([1, 4]), [0, 1, 1], [2, 0, 5]
    law = model.conditional("z[t]").subs(A=A, rate=rate, z=z, y=y)
    for t, masses in ((1, A[:, 1] * stats.poisson.pmf(2, rate)), (3, A[1] * stats.poisson.pmf(5, rate))):
        assert log_density(law.subs(t=t), 0) == pytest.approx(np.log(masses[0] / masses.sum()))
    with pytest.raises(sy.SymbolicError, match="outside its range"):
        law.subs(t=4)


def test_censored_times_add_to_the_exposure():
    model = sy.Model.parse("""
        lam ~ Gamma(2, rate=1)
        y[i] ~ Exponential(rate=lam) for i in 1..n
        t[j] ~ Exponential(rate=lam) for j in 1..m
        t[j] >= c[j] for j in 1..m
        c[j] > 0 for j in 1..m
    """)
    assert model.posterior(y=[3, 5], c=[100, 50])["lam"] == sy.Gamma(4, rate=159)


def test_collapsing_a_dirichlet_vector():
    model = sy.Model.parse("alpha in R^K\nw ~ Dirichlet(alpha)\ny ~ Multinomial(N, w)")
    law = model.conditional("y", without="w").subs(alpha=[1, 2, 0.5], N=5)
    assert isinstance(law, sy.DirichletMultinomial)
    assert log_density(law, [1, 4, 0]) == pytest.approx(
        stats.dirichlet_multinomial([1, 2, 0.5], 5).logpmf([1, 4, 0])
    )


REGRESSION = """
alpha, beta ~ lebesgue()
v ~ lebesgue(0, oo, 1/v)
y[i] ~ Normal(alpha + beta*x[i], variance=v) for i in 1..n
"""


@pytest.mark.parametrize("rows", [6, 50_000])
def test_a_frame_gives_the_slope_of_least_squares(rows):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"x": 1e6 + rng.normal(size=rows), "y": rng.normal(size=rows), "note": "unused"})
    law, fit = sy.Model.parse(REGRESSION).posterior(frame)["beta"], stats.linregress(frame.x, frame.y)
    assert [float(law.df), float(law.location), float(law.scale)] == pytest.approx(
        [rows - 2, fit.slope, fit.stderr]
    )


def test_a_matrix_of_many_rows():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(20_000, 2)), rng.normal(size=20_000)
    model = sy.Model.parse("""
        X in R^(n, d)
        beta ~ MultivariateNormal(0, precision=3*I(d))
        y ~ MultivariateNormal(X*beta, covariance=I(n))
    """)
    mean = model.posterior(X=X, y=y)["beta"].mean
    assert list(map(float, mean)) == pytest.approx(np.linalg.solve(X.T @ X + 3 * np.eye(2), X.T @ y))


def test_the_evidence_and_a_summary():
    model = sy.Model.parse("p ~ Beta(2, 3)\ny[i] ~ Bernoulli(p) for i in 1..n")
    assert float(model.posterior(y=[1, 1, 0]).evidence) == pytest.approx(
        special.beta(4, 4) / special.beta(2, 3)
    )
    assert model.posterior(y={"n": 10, "mean": 0.3})["p"] == sy.Beta(5, 10)


def test_a_model_from_objects_and_its_derivation():
    lam, (i, n) = sp.Symbol("lam"), sp.symbols("i n", integer=True)
    y, t = sp.IndexedBase("y"), sp.IndexedBase("t")
    law = sy.Model.of({lam: sy.Gamma(2, rate=1), y[i]: sy.Poisson(t[i] * lam)}, {i: (1, n)}).conditional(lam)
    assert pickle.loads(pickle.dumps(law)).subs({y: [1, 2], t: [3, 4]}) == sy.Gamma(5, rate=8)
    assert law.derivation.conclusion.right == law and r"\propto" in law.derivation.latex()


@pytest.mark.parametrize(
    ("text", "place", "mend"),
    [
        ("mu ~ Normal(0, sd=1)\ny ~ Nromal(mu, sd=1)", "line 2, column 5", "did you mean Normal"),
        ("y[i] ~ Poisson(3)", "line 1, column 3", "add: for i in"),
        (
            "X in R^(n, d)\nb in R^n\ny ~ MultivariateNormal(X*b, covariance=I(n))",
            "line 3, column 24",
            "n by d",
        ),
        ("a ~ Normal(b, sd=1)\nb ~ Normal(a, sd=1)", "column 1", "cycle"),
        ("a = b + 1\nb = 2*a\ny ~ Normal(a, sd=1)", "line 2, column 7", "cycle"),
        ("y ~ Normal(0, 1)", "line 1, column 5", "variance="),
        ("w ~ Dirichlet(alpha)", "line 1, column 15", r"declare alpha in R\^d"),
        ("y ~ Poisson(1)\ny ~ Poisson(2)", "line 2, column 1", "a law already"),
        (
            "p in R^K\nz ~ Categorical(p)\nm[k] ~ Normal(0, sd=1) for k in 1..K\ny ~ Normal(m[z], sd=1)",
            "line 4",
            "runs over 0..K-1",
        ),
        ("y ~ __import__('os')", "line 1, column 5", "unexpected"),
    ],
)
def test_a_mistake_has_its_place_and_its_mend(text, place, mend):
    with pytest.raises(sy.SymbolicError, match=f"{place}.*{mend}"):
        sy.Model.parse(text)


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"g": [0, 1], "y": [1, 2]}, "at i = 1"),
        ({"g": [1, 2], "y": [1, -2]}, "at i = 2"),
        ({"g": [1, 2], "y": [1, np.nan]}, "value 2 of y is missing"),
        ({"g": [1, 2], "y": [1, 2, 3]}, "y has 3 values"),
    ],
)
def test_bad_data_is_refused(values, cause):
    model = sy.Model.parse("r[j] ~ Gamma(1, rate=1) for j in 1..2\ny[i] ~ Poisson(r[g[i]]) for i in 1..n")
    with pytest.raises(sy.SymbolicError, match=cause):
        model.conditional("r[1]").subs(values)


def test_too_few_data_for_an_improper_prior():
    with pytest.raises(sy.Divergent):
        sy.Model.parse(REGRESSION).posterior(x=[1, 2], y=[1, 3])["beta"]


def test_the_command(tmp_path, capsys):
    (tmp_path / "schools.txt").write_text(SCHOOLS)
    assert main(["model", str(tmp_path / "schools.txt"), "--format", "json"]) == 0
    assert [row["law"] for row in json.loads(capsys.readouterr().out)] == [
        "Normal",
        "InverseGamma",
        "Normal",
        "Normal",
    ]
    (tmp_path / "bad.txt").write_text("y ~ Poison(1)")
    assert main(["model", str(tmp_path / "bad.txt")]) == 2
    assert "bad.txt:1:5: there is no law Poison" in capsys.readouterr().err
