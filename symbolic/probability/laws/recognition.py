"""Naming a density of one scalar or of several."""

from collections.abc import Sequence
from typing import Any

from symbolic.algebra.signs.facts import Facts
from symbolic.algebra.types import Condition, Expr, Symbol
from symbolic.probability.laws import continuous as c
from symbolic.probability.laws.compound import DirichletMultinomial
from symbolic.probability.laws.discrete import Geometric
from symbolic.probability.laws.gaussian import MultivariateNormal
from symbolic.probability.laws.joint import BilateralPareto
from symbolic.probability.laws.matching import CONTINUOUS, DISCRETE, first_match
from symbolic.probability.laws.normal_priors import NormalGamma, NormalInverseGamma
from symbolic.probability.laws.shares import Dirichlet, Multinomial

JOINT = (Dirichlet, NormalGamma, NormalInverseGamma, MultivariateNormal, BilateralPareto, Multinomial)
JOINT += (DirichletMultinomial,)
LAWS = (*CONTINUOUS, *DISCRETE, *JOINT)
# The names to prefer for the law of an observation.
SPECIAL_CASES = (c.Exponential, c.Uniform, c.Lomax, c.Cauchy, c.InverseGaussian, c.Weibull, Geometric)


def recognise(
    kernel: Expr,
    xs: Sequence[Symbol],
    support: Condition,
    facts: Facts,
    discrete: bool = False,
    prefer: Sequence[type] = (),
    avoid: Sequence[type] = (),
) -> Any:
    """The named law whose density is proportional to a positive kernel on a support, or None.

    The law's `valid` says which values of any symbols it needs. The laws in `prefer` are tried first,
    and those in `avoid` are not tried.

    >>> import sympy as sp
    >>> x, a = sp.symbols("x a", real=True)
    >>> recognise(3 * x**a / sp.exp(2 * x), [x], x > 0, Facts(a > 0))
    Gamma(a + 1, rate=2)
    """
    candidates: Any = JOINT if len(xs) > 1 else (*CONTINUOUS, *DISCRETE)
    kinds = sorted(candidates, key=lambda kind: prefer.index(kind) if kind in prefer else len(prefer))
    return first_match([kind for kind in kinds if kind not in avoid], kernel, xs, support, facts, discrete)
