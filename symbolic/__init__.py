"""Derive, prove and check Bayesian derivations."""

from importlib import import_module
from typing import Any

# Names load on first use, so that `symbolic --help` imports no SymPy.
_HOMES = {
    "errors": "SymbolicError Undecided Divergent Undefined",
    "deadline": "time_limit",
    "elaboration.checking": "check",
    "reports.files": "check_file",
    "integration.measures": "Dirac Lebesgue Counting",
    "probability.laws.continuous": "Beta BetaPrime Cauchy Exponential Gamma "
    "GeneralizedInverseGaussian InverseGamma "
    "InverseGaussian Laplace LogGamma LogisticBeta LogitNormal LogNormal Lomax Nakagami Normal Pareto "
    "StudentT Uniform Weibull",
    "probability.laws.discrete": "Bernoulli BetaBinomial Binomial Categorical "
    "Geometric NegativeBinomial Poisson",
    "probability.laws.joint": "BilateralPareto Dirichlet Multinomial MultivariateNormal "
    "NormalGamma NormalInverseGamma",
    "probability.laws.mixture": "Mixture",
    "probability.laws.unnamed": "Truncated",
    "bayes.models.model": "Model",
    "bayes.bandits.bandit": "Bandit",
    "printing.latex": "latex",
    "integration.integral": "integrate",
    "integration.evaluation": "evaluate",
    "bayes.families.family": "ExponentialFamily",
    "bayes.families.prior": "ConjugatePrior",
}
_HOME_OF = {name: home for home, names in _HOMES.items() for name in names.split()}

__all__ = sorted([*_HOME_OF, "families"])  # pyright: ignore[reportUnsupportedDunderAll]


def __getattr__(name: str) -> Any:
    if name == "families":
        return import_module("symbolic.families")
    if name not in _HOME_OF:
        raise AttributeError(f"module 'symbolic' has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"symbolic.{_HOME_OF[name]}"), name)
    return value


def __dir__() -> list[str]:
    return __all__
