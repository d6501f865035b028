"""Everyday jobs through the library, the command line and a notebook's display."""

import json
import statistics
import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np
import sympy as sp

import symbolic as sy
from benchmarks.timing import heading, row, seconds

ROOT = Path(__file__).parent.parent
NOTES = ROOT / "notebooks" / "notes.tex"
CLAIM = r"\int_0^1 \theta^{a-1} (1-\theta)^{b-1} d\theta = \mathrm{B}(a, b)"
POINTS = np.random.default_rng(0).normal(size=(50, 3)).round(2)
SCHOOLS = """
    mu ~ Normal(m, variance=v)
    tau ~ Gamma(a, rate=b)
    theta[j] ~ Normal(mu, precision=tau) for j in 1..J
    y[j] ~ Normal(theta[j], sd=s[j]) for j in 1..J
"""
REGRESSION = """
    m in R^d
    S in R^(d, d), positive definite
    X in R^(n, d)
    w ~ MultivariateNormal(m, covariance=S)
    y ~ MultivariateNormal(X*w, covariance=v*I(n))
"""
p, q = sp.symbols("p q", real=True)


def coins() -> sy.Bandit:
    return sy.Bandit({"A": sy.Bernoulli(p), "B": sy.Bernoulli(q)}, {p: sy.Beta(1, 1), q: sy.Beta(1, 1)})


LIBRARY = {
    "Bernoulli, from h to the proof of closure": lambda: (
        sy.families.bernoulli().conjugate_prior().check_conjugacy()
    ),
    "normal with two parameters, likewise": lambda: sy.families.normal().conjugate_prior().check_conjugacy(),
    "a normaliser with no closed form, evaluated": lambda: sy.evaluate(
        sy.families.zeta().conjugate_prior(2, 1).normalizer
    ),
    "uniform and Pareto, the proof of closure": lambda: sy.Model(
        sy.Uniform(0, p), {p: sy.Pareto(scale=1, shape=2)}
    ).check_conjugacy(),
    "probability_best after 200 rounds": lambda: (
        coins().posterior([("A", 1), ("A", 0), ("B", 1), ("B", 1)] * 50).probability_best()
    ),
    "multivariate normal of any size, from h to the proof of closure": lambda: (
        sy.families.multivariate_normal().conjugate_prior().check_conjugacy()
    ),
    "its predictive law in three dimensions, after 50 observations": lambda: (
        sy.families.multivariate_normal().conjugate_prior(9, [[0, 0, 0], np.eye(3)]).update(POINTS).predictive
    ),
    "the density of a Wishart law, evaluated": lambda: sy.evaluate(
        sy.Wishart(5, scale=[[2, 1], [1, 2]]).density([[3, 1], [1, 4]])
    ),
    "a hierarchical model as text: every full conditional": lambda: [
        sy.Model.parse(SCHOOLS).conditional(name) for name in ("mu", "tau", "theta[j]")
    ],
    "a regression as text: the weights' conditional": lambda: sy.Model.parse(REGRESSION).conditional("w"),
    "a document of five steps": lambda: sy.check_file(NOTES, cache=False),
    "display: the Bernoulli prior, derived and typeset": lambda: (
        sy.families.bernoulli().conjugate_prior()._repr_latex_()
    ),
    "display: the normal prior, derived and typeset": lambda: (
        sy.families.normal().conjugate_prior()._repr_latex_()
    ),
    "display: a document's report": lambda: sy.check_file(NOTES, cache=False)._repr_html_(),
}
COMMANDS = {
    "python -c 'import sympy'": ["-c", "import sympy"],
    "symbolic --help": ["-m", "symbolic", "--help"],
    "symbolic derive bernoulli": ["-m", "symbolic", "derive", "bernoulli"],
    "symbolic derive normal": ["-m", "symbolic", "derive", "normal"],
    "symbolic derive wishart": ["-m", "symbolic", "derive", "wishart"],
    "symbolic check --claim (the Beta integral)": [
        "-m",
        "symbolic",
        "check",
        "--claim",
        CLAIM,
        "--given",
        "a, b > 0",
    ],
    "symbolic check notebooks/notes.tex": ["-m", "symbolic", "check", str(NOTES), "--no-cache"],
}


def run() -> None:
    heading("job", "ms")
    for name, job in LIBRARY.items():
        row(name, round(1e3 * seconds(job)))
    claims = json.loads((ROOT / "tests" / "cases" / "claims.json").read_text(encoding="utf-8"))
    times = [seconds(partial(sy.check, c["latex"], given=c["given"], wrt=c.get("in", [])), 1) for c in claims]
    row(
        f"{len(times)} claims: median, slowest",
        f"{1e3 * statistics.median(times):.0f}, {1e3 * max(times):.0f}",
    )
    for name, arguments in COMMANDS.items():
        command = partial(subprocess.run, [sys.executable, *arguments], capture_output=True, check=False)
        row(f"`{name}`", round(1e3 * seconds(command)))
