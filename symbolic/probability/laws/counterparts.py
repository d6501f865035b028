"""The named laws that SciPy and SymPy have too, with their parameters in those libraries' conventions."""

from collections.abc import Callable
from typing import Any

import numpy as np
import sympy as sp

# Each takes the library's module and the law's parameters in order; those for SymPy take a name too.
SCIPY: dict[str, Callable[..., Any]] = {
    "Beta": lambda s, a, b: s.beta(a, b),
    "Gamma": lambda s, shape, rate: s.gamma(shape, scale=1 / rate),
    "Exponential": lambda s, rate: s.expon(scale=1 / rate),
    "InverseGamma": lambda s, shape, scale: s.invgamma(shape, scale=scale),
    "BetaPrime": lambda s, a, b: s.betaprime(a, b),
    "Normal": lambda s, mean, variance: s.norm(mean, variance**0.5),
    "LogNormal": lambda s, location, variance: s.lognorm(variance**0.5, scale=np.exp(location)),
    "Uniform": lambda s, a, b: s.uniform(a, b - a),
    "Pareto": lambda s, scale, shape: s.pareto(shape, scale=scale),
    "Lomax": lambda s, shape, scale: s.lomax(shape, scale=scale),
    "StudentT": lambda s, df, location, scale: s.t(df, location, scale),
    "Cauchy": lambda s, location, scale: s.cauchy(location, scale),
    "Laplace": lambda s, location, scale: s.laplace(location, scale),
    "Weibull": lambda s, shape, scale: s.weibull_min(shape, scale=scale),
    "Nakagami": lambda s, shape, spread: s.nakagami(shape, scale=spread**0.5),
    "InverseGaussian": lambda s, mean, shape: s.invgauss(mean / shape, scale=shape),
    "GeneralizedInverseGaussian": lambda s, p, a, b: s.geninvgauss(p, (a * b) ** 0.5, scale=(b / a) ** 0.5),
    "LogGamma": lambda s, shape, rate: s.loggamma(shape, loc=-np.log(rate)),
    "Bernoulli": lambda s, p: s.bernoulli(p),
    "Binomial": lambda s, n, p: s.binom(int(n), p),
    "BetaBinomial": lambda s, n, a, b: s.betabinom(int(n), a, b),
    "Poisson": lambda s, rate: s.poisson(rate),
    "Geometric": lambda s, p: s.geom(p, loc=-1),
    "NegativeBinomial": lambda s, r, p: s.nbinom(r, p),
    "CompoundGamma": lambda s, a, b, scale: s.betaprime(a, b, scale=scale),
    "Hypergeometric": lambda s, population, successes, draws: s.hypergeom(
        *map(int, (population, successes, draws))
    ),
    "DiscreteUniform": lambda s, a, b: s.randint(a, b + 1),
    "Dirichlet": lambda s, alpha: s.dirichlet(alpha),
    "Multinomial": lambda s, n, p: s.multinomial(int(n), p),
    "MultivariateNormal": lambda s, mean, covariance: s.multivariate_normal(mean, covariance),
    "MultivariateT": lambda s, df, location, scale: s.multivariate_t(location, scale, df),
    "Wishart": lambda s, df, scale: s.wishart(df, scale),
    "InverseWishart": lambda s, df, scale: s.invwishart(df, scale),
}
SYMPY: dict[str, Callable[..., Any]] = {
    **{
        kind: lambda s, name, *parameters, kind=kind: getattr(s, kind)(name, *parameters)
        for kind in (
            "Beta",
            "Exponential",
            "BetaPrime",
            "Uniform",
            "Pareto",
            "Lomax",
            "Cauchy",
            "Laplace",
            "Nakagami",
        )
        + ("Bernoulli", "Binomial", "BetaBinomial", "Poisson")
    },
    "Gamma": lambda s, name, shape, rate: s.Gamma(name, shape, 1 / rate),
    "InverseGamma": lambda s, name, shape, scale: s.GammaInverse(name, shape, scale),
    "Normal": lambda s, name, mean, variance: s.Normal(name, mean, sp.sqrt(variance)),
    "LogNormal": lambda s, name, location, variance: s.LogNormal(name, location, sp.sqrt(variance)),
    "StudentT": lambda s, name, df, location, scale: location + scale * s.StudentT(name, df),
    "Weibull": lambda s, name, shape, scale: s.Weibull(name, scale, shape),
    "InverseGaussian": lambda s, name, mean, shape: s.GaussianInverse(name, mean, shape),
    "Dirichlet": lambda s, name, alpha: s.MultivariateBeta(name, list(alpha)),
    "Multinomial": lambda s, name, n, p: s.Multinomial(name, n, list(p)),
    "MultivariateNormal": lambda s, name, mean, rows: s.MultivariateNormal(
        name, list(mean), list(map(list, rows))
    ),
}


def in_scipy(law: Any) -> Any:
    """SciPy's own frozen distribution for a law whose parameters are numbers, or None."""
    from scipy import stats

    make = SCIPY.get(type(law).__name__)
    return make and make(stats, *map(_floats, law.parameters.values()))


def _floats(value: Any) -> Any:
    return tuple(map(_floats, value)) if isinstance(value, tuple) else float(value)
