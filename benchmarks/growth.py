"""Time and memory at the usual size of each input, and at ten times that."""

from collections.abc import Callable
from functools import partial

import numpy as np
import sympy as sp

import symbolic as sy
from benchmarks.timing import heading, megabytes, row, seconds

Job = Callable[[], object]
x, theta = sp.symbols("x theta", real=True)


def counts(size: int) -> Job:
    data = np.random.default_rng(0).poisson(4, size)
    return lambda: sy.families.poisson().conjugate_prior(1, 1).update(data).distribution


def floats(size: int) -> Job:
    data = np.random.default_rng(0).normal(size=size)
    return lambda: sy.families.normal().conjugate_prior(4, [0, 1]).update(data).distribution


def arms(size: int) -> Job:
    random, means = np.random.default_rng(0), sp.symbols(f"p:{size}", real=True)
    played, rewards = random.integers(size, size=10**6), random.integers(2, size=10**6)

    def job() -> object:
        bandit = sy.Bandit([sy.Bernoulli(p) for p in means], {p: sy.Beta(1, 1) for p in means})
        posterior = bandit.posterior(played, rewards)
        return [posterior[p] for p in means]

    return job


def best_arm(size: int) -> Job:
    random, means = np.random.default_rng(0), sp.symbols(f"p:{size}", real=True)
    played, rewards = random.integers(size, size=20 * size), random.integers(2, size=20 * size)

    def job() -> object:
        bandit = sy.Bandit([sy.Bernoulli(p) for p in means], {p: sy.Beta(1, 1) for p in means})
        return [float(share) for share in bandit.posterior(played, rewards).probability_best().values()]

    return job


def cauchy(size: int) -> Job:
    data = np.random.default_rng(0).standard_cauchy(size)
    model = partial(sy.Model, sy.Cauchy(theta, scale=1), {theta: sy.Normal(0, sd=10)})
    return lambda: model().posterior(data)[theta]


def vectors(size: int) -> Job:
    data = np.random.default_rng(0).normal(size=(size, 3))
    return lambda: (
        sy.families.multivariate_normal().conjugate_prior(9, [[0, 0, 0], np.eye(3)]).update(data).distribution
    )


def rows(size: int) -> Job:
    random = np.random.default_rng(0)
    data = {"x": random.normal(size=size), "y": random.normal(size=size)}
    text = "b ~ Normal(0, sd=10)\ny[i] ~ Normal(b*x[i], sd=1) for i in 1..n"
    return lambda: sy.Model.parse(text).conditional("b").subs(data)


def categories(size: int) -> Job:
    return lambda: sy.families.categorical(size).conjugate_prior().distribution


def atoms(size: int) -> Job:
    def job() -> object:
        family = sy.ExponentialFamily(sum(sy.Dirac(i, i + 1) for i in range(size)), theta, x, x, theta)
        return family.A, family.conjugate_prior().proper_when

    return job


INPUTS = {
    "observations, counts": (counts, 10**5),
    "observations, floats": (floats, 10**5),
    "arms, over a million rounds": (arms, 100),
    "arms, with every probability_best": (best_arm, 100),
    "observations, Cauchy": (cauchy, 200),
    "observations, vectors of three": (vectors, 1_000),
    "rows in a model as text": (rows, 10**5),
    "categories": (categories, 5),
    "atoms in h": (atoms, 100),
}


def run() -> None:
    heading("input", "sizes", "seconds", "MB")
    for name, (make, size) in INPUTS.items():
        jobs = make(size), make(10 * size)
        times = " → ".join(f"{seconds(job, 1):.2f}" for job in jobs)
        row(name, f"{size:,} → {10 * size:,}", times, " → ".join(f"{megabytes(job):.1f}" for job in jobs))
