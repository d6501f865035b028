"""The catalogue's families of vectors and matrices. Each entry is only h, eta and T, for a symbolic size."""

import functools
import inspect
from collections.abc import Callable
from typing import Any

import sympy as sp
from sympy import Determinant, Trace, exp, factorial, log

from symbolic.algebra.building import ZERO, indicator, relation
from symbolic.algebra.entries import Appended, entrywise, product_of, total_of, vector_of
from symbolic.algebra.inputs import exact
from symbolic.algebra.types import Expr
from symbolic.bayes.families.array_family import ArrayFamily
from symbolic.bayes.families.catalogue import catalogued
from symbolic.bayes.families.listed import ListedFamily
from symbolic.errors import SymbolicError
from symbolic.integration.array_measures import Counts, PositiveDefinite, Simplex
from symbolic.integration.measures import Counting, Lebesgue

MOST_COMPONENTS = 200

d, k, m = sp.symbols("d k m", integer=True, positive=True)
nu, sigma = sp.symbols("nu sigma", positive=True)
x, mu = sp.MatrixSymbol("x", d, 1), sp.MatrixSymbol("mu", d, 1)
X, Sigma, Lambda, V, Psi = (sp.MatrixSymbol(name, d, d) for name in ("X", "Sigma", "Lambda", "V", "Psi"))
# Of k probabilities or amounts with a fixed total, all but the last.
p, amounts = sp.MatrixSymbol("p", k - 1, 1), sp.MatrixSymbol("x", k - 1, 1)


def _entry(describe: Callable[..., tuple[Any, ...]]) -> Callable[..., Any]:
    """`describe` returns h, eta, T, x, theta and what is given, for its constants' own symbols.

    With a whole number for k, each entry of x and of theta has a symbol.
    """
    defaults = {name: p.default for name, p in inspect.signature(describe).parameters.items()}

    @functools.cache
    def general() -> ArrayFamily:
        return ArrayFamily(*describe(**{"k": k} if "k" in defaults else {}))

    def make(values: dict[str, Any]) -> Any:
        if "k" not in defaults:
            return general().subs(values)
        size = exact(values.setdefault("k", defaults["k"]), "k")
        if size.is_number and not (size.is_Integer and 2 <= size <= MOST_COMPONENTS):
            raise SymbolicError(f"k is a symbol, or a whole number from 2 to {MOST_COMPONENTS}, not {size}")
        return (ListedFamily if size.is_number else lambda family: family)(general().subs(values))

    return catalogued(describe, make)


def _log_odds() -> Expr:
    return entrywise(lambda share: log(share / (1 - total_of(p))), p)


@_entry
def categorical(k: Any = 3) -> Any:
    """One of the categories 0, ..., k - 1, by the probabilities of all but the last."""
    category = sp.Symbol("x", real=True)
    T = vector_of(lambda j: indicator(relation(category, ZERO, j)), k - 1)
    return Counting(0, k - 1), _log_odds(), T, category, p, k >= 2


@_entry
def multinomial(m: Expr = m, k: Any = 3) -> Any:
    """How m trials fall into the first k - 1 of k categories, by their probabilities."""
    ways = factorial(m) / product_of(factorial, Appended(amounts, m - total_of(amounts)))
    return Counts(m, ways), _log_odds(), amounts, amounts, p, k >= 2


@_entry
def dirichlet(k: Any = 3) -> Any:
    """The first k - 1 of k shares, by their concentrations."""
    alpha, shares = sp.MatrixSymbol("alpha", k, 1), Appended(amounts, 1 - total_of(amounts))
    return Simplex(), entrywise(lambda a: a - 1, alpha), entrywise(log, shares), amounts, alpha, k >= 2


@_entry
def multivariate_normal_mean(k: Any = 2, sigma: Expr = sigma) -> Any:
    """k independent normal variables with standard deviation sigma, by their means."""
    x, mu = sp.MatrixSymbol("x", k, 1), sp.MatrixSymbol("mu", k, 1)
    return Lebesgue(weight=exp(-Trace(x.T * x) / (2 * sigma**2))), mu / sigma**2, x, x, mu


@_entry
def multivariate_normal(d: Expr = d) -> Any:
    """The normal law in d dimensions, by its mean and covariance."""
    return Lebesgue(), [Sigma.I * mu, -Sigma.I / 2], [x, x * x.T], x, [mu, Sigma]


@_entry
def multivariate_normal_mean_precision(d: Expr = d) -> Any:
    """The normal law in d dimensions, by its mean and precision."""
    return Lebesgue(), [Lambda * mu, -Lambda / 2], [x, x * x.T], x, [mu, Lambda]


@_entry
def multivariate_normal_location(d: Expr = d, Sigma: Expr = Sigma) -> Any:
    """The normal law in d dimensions with covariance Sigma, by its mean."""
    weight = exp(-Trace(x.T * Sigma.I * x) / 2) / sp.sqrt(Determinant(2 * sp.pi * Sigma))
    return Lebesgue(weight=weight), Sigma.I * mu, x, x, mu, sp.Q.positive_definite(Sigma)


@_entry
def multivariate_normal_covariance(d: Expr = d, mu: Expr = mu) -> Any:
    """The normal law in d dimensions with mean mu, by its covariance."""
    return Lebesgue(), -Sigma.I / 2, (x - mu) * (x - mu).T, x, Sigma


@_entry
def multivariate_normal_precision(d: Expr = d, mu: Expr = mu) -> Any:
    """The normal law in d dimensions with mean mu, by its precision."""
    return Lebesgue(), -Lambda / 2, (x - mu) * (x - mu).T, x, Lambda


@_entry
def wishart(d: Expr = d, nu: Expr = nu) -> Any:
    """The Wishart law of a d by d matrix with nu degrees of freedom, by its scale."""
    return PositiveDefinite(Determinant(X) ** ((nu - d - 1) / 2)), -V.I / 2, X, X, V, nu > d - 1


@_entry
def inverse_wishart(d: Expr = d, nu: Expr = nu) -> Any:
    """The inverse Wishart law of a d by d matrix with nu degrees of freedom, by its scale."""
    return PositiveDefinite(Determinant(X) ** (-(nu + d + 1) / 2)), -Psi / 2, X.I, X, Psi, nu > d - 1
