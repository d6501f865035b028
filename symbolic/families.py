"""The catalogue. Each entry is only h, eta and T; everything else is derived.

A constant is a symbol unless it is given: `binomial()` has m trials, `binomial(m=10)` has ten.
"""

import inspect
from collections.abc import Callable
from typing import Any

import sympy as sp
from sympy import Abs, cos, exp, factorial, log, oo, pi, sqrt

from symbolic.algebra.inputs import exact
from symbolic.algebra.signs.facts import Facts
from symbolic.algebra.types import Condition, Expr
from symbolic.bayes.families.catalogue import CATALOGUE as CATALOGUE, catalogued
from symbolic.bayes.families.family import ExponentialFamily
from symbolic.bayes.families.multivariate import (
    categorical as categorical,
    dirichlet as dirichlet,
    inverse_wishart as inverse_wishart,
    multinomial as multinomial,
    multivariate_normal as multivariate_normal,
    multivariate_normal_covariance as multivariate_normal_covariance,
    multivariate_normal_location as multivariate_normal_location,
    multivariate_normal_mean as multivariate_normal_mean,
    multivariate_normal_mean_precision as multivariate_normal_mean_precision,
    multivariate_normal_precision as multivariate_normal_precision,
    wishart as wishart,
)
from symbolic.errors import SymbolicError
from symbolic.integration.measures import Counting, Dirac, Lebesgue

x, theta, mu, a, b = sp.symbols("x theta mu a b", real=True)
_sigma, _k, _r, _c = sp.symbols("sigma k r c", positive=True)
_m = sp.Symbol("m", integer=True, positive=True)
_logit = log(theta / (1 - theta))


def _entry(describe: Callable[..., tuple[Any, ...]]) -> Callable[..., ExponentialFamily]:
    """`describe` returns h, eta and T, then theta and x if they are not the usual symbols."""
    signature = inspect.signature(describe)

    def make(values: dict[str, Any]) -> ExponentialFamily:
        given = [
            _constraint(name, value, signature.parameters[name].default) for name, value in values.items()
        ]
        h, eta, T, *rest = describe(**{name: exact(value, name) for name, value in values.items()})
        parameter, observation = (*rest, *(theta, x)[len(rest) :])
        return ExponentialFamily(h, eta, T, observation, parameter, given)

    return catalogued(describe, make)


def _constraint(name: str, value: Any, default: Any) -> Condition:
    """What a constant must satisfy, which is what its default symbol does."""
    value = exact(value, name)
    asks = sp.And(
        value > 0 if default.is_positive else True,
        sp.Contains(value, sp.S.Integers) if default.is_integer else True,
    )
    if asks is sp.false or Facts().refutes(asks):
        raise SymbolicError(
            f"{name} must be a positive {'whole ' * bool(default.is_integer)}number, not {value}"
        )
    return asks


@_entry
def bernoulli() -> Any:
    """A coin, by its probability of success."""
    return Dirac(0) + Dirac(1), _logit, x


@_entry
def bernoulli_logit() -> Any:
    """A coin, by its log-odds."""
    return Dirac(0) + Dirac(1), theta, x


@_entry
def binomial(m: Expr = _m) -> Any:
    """Successes in m trials, by their probability."""
    return Counting(0, m, sp.binomial(m, x)), _logit, x


@_entry
def poisson() -> Any:
    """Counts, by their rate."""
    return Counting(0, oo, 1 / factorial(x)), log(theta), x


@_entry
def geometric() -> Any:
    """Failures before the first success, by its probability."""
    return Counting(0, oo), log(1 - theta), x


@_entry
def negative_binomial(r: Expr = _r) -> Any:
    """Failures before the r-th success, by its probability."""
    return Counting(0, oo, sp.gamma(x + r) / (sp.gamma(r) * factorial(x))), log(1 - theta), x


@_entry
def logarithmic() -> Any:
    """Fisher's logarithmic series."""
    return Counting(1, oo, 1 / x), log(theta), x


@_entry
def zero_truncated_poisson() -> Any:
    """Poisson counts that are never zero, by the rate."""
    return Counting(1, oo, 1 / factorial(x)), log(theta), x


@_entry
def zeta() -> Any:
    """Zipf's law, by its exponent."""
    return Counting(1, oo), -theta, log(x)


@_entry
def borel() -> Any:
    """The size of a Poisson branching process, by its natural parameter."""
    return Counting(1, oo, x ** (x - 1) / factorial(x)), theta, x


@_entry
def discrete_laplace() -> Any:
    """Two-sided geometric noise, by its ratio."""
    return Counting(-oo, oo), log(theta), Abs(x)


@_entry
def normal_mean(sigma: Expr = _sigma) -> Any:
    """The normal law with standard deviation sigma, by its mean."""
    return Lebesgue(weight=exp(-(x**2) / (2 * sigma**2)) / (sqrt(2 * pi) * sigma)), theta / sigma**2, x


@_entry
def normal_variance(mu: Expr = mu) -> Any:
    """The normal law with mean mu, by its variance."""
    return Lebesgue(), -1 / (2 * theta), (x - mu) ** 2


@_entry
def normal_precision(mu: Expr = mu) -> Any:
    """The normal law with mean mu, by its precision."""
    return Lebesgue(), -theta / 2, (x - mu) ** 2


@_entry
def normal() -> Any:
    """The normal law, by its mean and variance."""
    v = sp.Symbol("v", real=True)
    return Lebesgue(), [mu / v, -1 / (2 * v)], [x, x**2], [mu, v]


@_entry
def normal_mean_precision() -> Any:
    """The normal law, by its mean and precision."""
    tau = sp.Symbol("tau", real=True)
    return Lebesgue(), [mu * tau, -tau / 2], [x, x**2], [mu, tau]


@_entry
def half_normal() -> Any:
    """The size of a centred normal variable, by that variable's variance."""
    return Lebesgue(0, oo), -1 / (2 * theta), x**2


@_entry
def log_normal_location(sigma: Expr = _sigma) -> Any:
    """The log-normal law, by the mean of log x, whose standard deviation is sigma."""
    return Lebesgue(0, oo, exp(-(log(x) ** 2) / (2 * sigma**2)) / x), theta / sigma**2, log(x)


@_entry
def log_normal() -> Any:
    """The log-normal law, by the mean and variance of log x."""
    v = sp.Symbol("v", real=True)
    return Lebesgue(0, oo, 1 / x), [mu / v, -1 / (2 * v)], [log(x), log(x) ** 2], [mu, v]


@_entry
def exponential() -> Any:
    """Waiting times, by their rate."""
    return Lebesgue(0, oo), -theta, x


@_entry
def exponential_mean() -> Any:
    """Waiting times, by their mean."""
    return Lebesgue(0, oo), -1 / theta, x


@_entry
def truncated_exponential(c: Expr = _c) -> Any:
    """Waiting times below c, by their rate."""
    return Lebesgue(0, c), -theta, x


@_entry
def laplace_scale(mu: Expr = mu) -> Any:
    """The Laplace law about mu, by its scale."""
    return Lebesgue(), -1 / theta, Abs(x - mu)


@_entry
def gamma_rate(k: Expr = _k) -> Any:
    """The gamma law with shape k, by its rate."""
    return Lebesgue(0, oo, x ** (k - 1)), -theta, x


@_entry
def gamma_shape(r: Expr = _r) -> Any:
    """The gamma law with rate r, by its shape."""
    return Lebesgue(0, oo, exp(-r * x) / x), theta, log(x)


@_entry
def gamma() -> Any:
    """The gamma law, by its shape and rate."""
    return Lebesgue(0, oo, 1 / x), [a, -b], [log(x), x], [a, b]


@_entry
def inverse_gamma_scale(k: Expr = _k) -> Any:
    """The inverse gamma law with shape k, by its scale."""
    return Lebesgue(0, oo, x ** (-k - 1)), -theta, 1 / x


@_entry
def inverse_gamma() -> Any:
    """The inverse gamma law, by its shape and scale."""
    return Lebesgue(0, oo, 1 / x), [-a, -b], [log(x), 1 / x], [a, b]


@_entry
def chi_squared() -> Any:
    """The chi-squared law, by its degrees of freedom."""
    return Lebesgue(0, oo, exp(-x / 2) / x), theta / 2, log(x)


@_entry
def beta() -> Any:
    """The beta law, by its two shapes."""
    return Lebesgue(0, 1, 1 / (x * (1 - x))), [a, b], [log(x), log(1 - x)], [a, b]


@_entry
def power_function() -> Any:
    """The law with density theta * x**(theta - 1) on (0, 1)."""
    return Lebesgue(0, 1, 1 / x), theta, log(x)


@_entry
def kumaraswamy(k: Expr = _k) -> Any:
    """Kumaraswamy's law with first shape k, by its second."""
    return Lebesgue(0, 1, x ** (k - 1)), theta - 1, log(1 - x**k)


@_entry
def continuous_bernoulli() -> Any:
    """The law with density proportional to exp(theta * x) on (0, 1)."""
    return Lebesgue(0, 1), theta, x


@_entry
def pareto(c: Expr = _c) -> Any:
    """The Pareto law above c, by its shape."""
    return Lebesgue(c, oo, 1 / x), -theta, log(x)


@_entry
def lomax(c: Expr = _c) -> Any:
    """The Lomax law with scale c, by its shape."""
    return Lebesgue(0, oo, 1 / (c + x)), -theta, log(1 + x / c)


@_entry
def burr(k: Expr = _k) -> Any:
    """Burr's type XII with first shape k, by its second."""
    return Lebesgue(0, oo, x ** (k - 1) / (1 + x**k)), -theta, log(1 + x**k)


@_entry
def weibull(k: Expr = _k) -> Any:
    """The Weibull law with shape k, by its scale to the power k."""
    return Lebesgue(0, oo, x ** (k - 1)), -1 / theta, x**k


@_entry
def rayleigh() -> Any:
    """The Rayleigh law, by its squared scale."""
    return Lebesgue(0, oo, x), -1 / (2 * theta), x**2


@_entry
def maxwell() -> Any:
    """Speeds in a gas, by the variance of each component."""
    return Lebesgue(0, oo, x**2), -1 / (2 * theta), x**2


@_entry
def gompertz(r: Expr = _r) -> Any:
    """The Gompertz law whose hazard grows at rate r, by its shape."""
    return Lebesgue(0, oo, exp(r * x)), -theta, exp(r * x) - 1


@_entry
def gumbel_location() -> Any:
    """The Gumbel law of unit scale, by its location."""
    return Lebesgue(weight=exp(-x)), -exp(theta), exp(-x)


@_entry
def lindley() -> Any:
    """Lindley's law."""
    return Lebesgue(0, oo, 1 + x), -theta, x


@_entry
def levy() -> Any:
    """The Levy law, by its scale."""
    return Lebesgue(0, oo, x ** sp.Rational(-3, 2)), -theta / 2, 1 / x


@_entry
def inverse_gaussian_shape(c: Expr = _c) -> Any:
    """The inverse Gaussian law with mean c, by its shape."""
    return Lebesgue(0, oo, x ** sp.Rational(-3, 2)), -theta / 2, (x - c) ** 2 / (c**2 * x)


@_entry
def inverse_gaussian() -> Any:
    """The inverse Gaussian law, by a = shape/mean**2 and b = shape."""
    return Lebesgue(0, oo, x ** sp.Rational(-3, 2)), [-a / 2, -b / 2], [x, 1 / x], [a, b]


@_entry
def von_mises(mu: Expr = mu) -> Any:
    """Angles about the direction mu, by their concentration."""
    return Lebesgue(-pi, pi), theta, cos(x - mu)


@_entry
def hyperbolic_secant() -> Any:
    """The natural family of the hyperbolic secant law, by its mean."""
    return Lebesgue(weight=1 / (2 * sp.cosh(pi * x / 2))), sp.atan(theta), x
