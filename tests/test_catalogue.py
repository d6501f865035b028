"""One set of properties over every family of the catalogue, with SciPy's quadrature as the oracle."""

import itertools
import math
import warnings
from functools import cached_property
from inspect import signature

import numpy as np
import oracle
import pytest
import scipy.integrate
import sympy as sp

import symbolic as sy
from symbolic.families import CATALOGUE

CONSTANTS = {"sigma": "3/2", "k": "5/2", "r": "3/2", "c": "2", "m": "4", "mu": "1/2"}
# The first of these that lies in the domain is used; they keep tails light enough for quadrature.
PARAMETERS = ["11/2 7/2 5/2", "3/10 1/5 1/5", "-3/2"]


class Numbers:
    """A family at fixed constants and one parameter, integrated in floating point."""

    def __init__(self, name):
        self.name, self.family = name, CATALOGUE[name]()
        family = self.family
        constants = family.free_symbols - {*family.xs, *family.thetas}
        self.constants = {symbol: sp.Rational(CONSTANTS[symbol.name]) for symbol in constants}
        points = (dict(zip(family.thetas, map(sp.Rational, row.split()), strict=False)) for row in PARAMETERS)
        self.point = next(self.constants | p for p in points if family.domain.subs(self.constants | p))

    def function(self, expr):
        compiled = oracle.compiled(sp.S(expr).subs(self.point), self.family.xs)
        return lambda *xs: float(compiled(*map(oracle.mp.mpf, xs)))

    def integral(self, expr, weighted=True):
        """Against h, or against Lebesgue and counting measure on its support."""
        axes = self.family.axes
        f = self.function(expr * (sp.Mul(*(parts[0].weight for _, parts in axes)) if weighted else 1))

        def over(*known):
            if len(known) == len(axes):
                return f(*known)
            values = self.point | dict(zip(self.family.xs, known, strict=False))
            return sum(
                self._over_part(lambda y: over(*known, y), part, values) for part in axes[len(known)][1]
            )

        return over()

    @staticmethod
    def _over_part(f, part, values):
        if isinstance(part, sy.Dirac):
            return f(int(part.at))
        lower, upper = (float(end.xreplace(values)) for end in (part.lower, part.upper))
        if isinstance(part, sy.Counting):
            return sum(map(f, range(int(max(lower, -300)), int(min(upper, 300)) + 1)))
        cuts = [lower, *(cut for cut in (-30, 0.5, 4, 30) if lower < cut < upper), upper]
        with warnings.catch_warnings(action="ignore"):
            pairs = itertools.pairwise(cuts)
            return sum(scipy.integrate.quad(f, a, b, epsabs=1e-7, epsrel=1e-7)[0] for a, b in pairs)

    def value(self, expr):
        return float(sy.evaluate(expr, self.point))

    def typical(self):
        """Some observations in the support."""
        options = itertools.product([1, 2, 3, 0, 0.25, 0.5, 0.125, 2.5], repeat=len(self.family.xs))
        inside = (o for o in options if self._accepts(o[0] if len(o) == 1 else o))
        return [o[0] if len(o) == 1 else o for o in itertools.islice(inside, 3)]

    def _accepts(self, observation):
        try:
            self.concrete.conjugate_prior().update([observation])
        except sy.SymbolicError:
            return False
        return True

    @cached_property
    def concrete(self):
        return CATALOGUE[self.name](**{symbol.name: value for symbol, value in self.constants.items()})


@pytest.fixture(
    scope="module",
    params=sorted(name for name, make in CATALOGUE.items() if "d" not in signature(make).parameters),
)
def numbers(request):
    return Numbers(request.param)


def test_the_catalogue_is_large():
    assert len(CATALOGUE) >= 40


def test_density_has_mass_one(numbers):
    assert numbers.integral(numbers.family.likelihood) == pytest.approx(1, abs=1e-5)


def test_mean(numbers):
    family = numbers.family
    for T, mean in zip(family.statistics, np.atleast_1d(family.mean), strict=True):
        assert numbers.value(mean) == pytest.approx(
            numbers.integral(T * family.likelihood), rel=1e-4, abs=1e-5
        )


def test_fisher_information_is_the_mean_square_of_the_score(numbers):
    family, step = numbers.family, sp.Rational(1, 10**6)
    theta = family.thetas[-1]
    log = sum(eta * T for eta, T in zip(family.etas, family.statistics, strict=True)) - family.A
    score = (log.subs(theta, theta + step) - log.subs(theta, theta - step)) / (2 * step)
    information = sp.Matrix([family.fisher_information])[-1]
    assert numbers.value(information) == pytest.approx(
        numbers.integral(score**2 * family.likelihood), rel=1e-4
    )


def test_closure_and_updates(numbers):
    prior, data = numbers.concrete.conjugate_prior(), numbers.typical()
    assert prior.check_conjugacy().status == "proved"
    batch, stepwise = prior.update(data), prior
    for observation in data:
        stepwise = stepwise.update([observation])
    assert len(data) >= 2 and batch.n0 == prior.n0 + len(data) == stepwise.n0
    assert [sp.expand(a - b) for a, b in zip(batch.totals, stepwise.totals, strict=True)] == [0] * len(
        batch.totals
    )


def test_predictive_has_mass_one(numbers):
    family = numbers.concrete
    mean = [
        sp.Rational(round(numbers.value(value), 3)).limit_denominator(1000)
        for value in np.atleast_1d(numbers.family.mean)
    ]
    predictive = family.conjugate_prior(n0=40, x0=mean).predictive
    density = predictive.formula(family.xs)
    if density.has(sp.Integral) or len(family.xs) > 1 and not predictive.discrete:
        pytest.skip("nested quadrature is too slow for every run")
    assert numbers.integral(density, weighted=False) == pytest.approx(1, abs=2e-4)


def test_a_predictive_with_no_closed_form_has_mass_one():
    predictive = (
        sy.families.zero_truncated_poisson().conjugate_prior(n0=30, x0=sp.Rational(11, 10)).predictive
    )
    assert math.fsum(float(sy.evaluate(predictive.density(k))) for k in range(1, 9)) == pytest.approx(1)
