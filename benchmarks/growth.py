"""Time and memory at the usual size of each input, and at ten times that."""

import tempfile
from collections.abc import Callable
from pathlib import Path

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


def categories(size: int) -> Job:
    return lambda: sy.families.categorical(size).conjugate_prior().distribution


def atoms(size: int) -> Job:
    def job() -> object:
        family = sy.ExponentialFamily(sum(sy.Dirac(i, i + 1) for i in range(size)), theta, x, x, theta)
        return family.A, family.conjugate_prior().proper_when

    return job


def steps(size: int) -> Job:
    text = "\n\n".join(
        rf"$$ \frac{{\Gamma(a + {i + 1})}}{{\Gamma(a + {i})}} = a + {i} $$" for i in range(size)
    )

    def job() -> object:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "steps.md"
            path.write_text(f"Let $a > 0$.\n\n{text}", encoding="utf-8")
            return sy.check_file(path, jobs=1, cache=False)

    return job


INPUTS = {
    "observations, counts": (counts, 10**5),
    "observations, floats": (floats, 10**5),
    "arms, over a million rounds": (arms, 100),
    "categories": (categories, 5),
    "atoms in h": (atoms, 100),
    "steps in a document": (steps, 100),
}


def run() -> None:
    heading("input", "sizes", "seconds", "MB")
    for name, (make, size) in INPUTS.items():
        jobs = make(size), make(10 * size)
        times = " → ".join(f"{seconds(job, 1):.2f}" for job in jobs)
        row(name, f"{size:,} → {10 * size:,}", times, " → ".join(f"{megabytes(job):.1f}" for job in jobs))
