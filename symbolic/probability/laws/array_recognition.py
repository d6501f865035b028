"""Naming a density of vectors and matrices, from the entries of the table that integrate it."""

from collections.abc import Callable, Sequence
from typing import Any

import sympy as sp

from symbolic.algebra.arrays import as_matrix
from symbolic.algebra.types import Condition, Expr, Symbol
from symbolic.algebra.values import with_values
from symbolic.integration.array_integral import (
    ArrayIntegral,
    Stage,
    ranges_of,
    scalar_kernel,
)
from symbolic.integration.measures import Counting, Range
from symbolic.probability.laws.continuous import Normal
from symbolic.probability.laws.gaussian import MultivariateNormal, MultivariateT
from symbolic.probability.laws.normal_priors import (
    NormalGamma,
    NormalInverseGamma,
    NormalInverseWishart,
    NormalWishart,
)
from symbolic.probability.laws.recognition import recognise
from symbolic.probability.laws.shares import Categorical, Dirichlet, Multinomial
from symbolic.probability.laws.wishart import InverseWishart, Wishart

_SINGLE = (MultivariateNormal, MultivariateT, Wishart, InverseWishart, Dirichlet, Multinomial, Categorical)
_JOINT = (NormalWishart, NormalInverseWishart, NormalGamma, NormalInverseGamma)
ARRAY_LAWS: dict[str, Any] = {law.__name__: law for law in (*_SINGLE, *_JOINT)}


def law_of(integral: ArrayIntegral, xs: Sequence[Symbol], valid: Condition) -> Any:
    """The law of the variables, in this order, whose density is proportional to the integrand; or None."""
    laws = [_law(stage, valid) for stage in integral.stages]
    if not laws or len(laws) > 2 or any(law is None for law in laws):
        return None
    if len(laws) == 1:
        return laws[0]
    inner, outer = integral.stages
    return normal_with_spread(
        laws[0], laws[1], outer.axis[0], inner.known.simplified, xs[0] == outer.axis[0], valid
    )


def normal_with_spread(
    normal: Any,
    spread: Any,
    s: Symbol,
    simplified: Callable[[Expr], Expr],
    spread_first: bool,
    valid: Condition,
) -> Any:
    """The joint law of a normal variable and of s, if s is a multiple of its precision or of its variance."""
    kind = ARRAY_LAWS.get(f"Normal{type(spread).__name__}")
    if kind is None or not isinstance(normal, MultivariateNormal | Normal):
        return None
    mean = normal.mean if isinstance(normal, Normal) else normal.array("mean")
    if mean.has(s) or s.is_Matrix and (not mean.is_Matrix or mean.rows != s.rows):
        return None
    precision = as_matrix(normal.precision, "precision") if mean.is_Matrix else normal.precision
    count = simplified(precision * s**-kind.sign)
    if s.is_Matrix:
        count, rest = count.as_coeff_mmul()
        if not rest.doit().is_Identity:
            return None
    return (
        None
        if count.has(s)
        else kind(mean, count, **spread.parameters, spread_first=spread_first, valid=valid)
    )


def _law(stage: Stage, valid: Condition) -> Any:
    (x, (part, *others)), known = stage.axis, stage.known
    if found := stage.entry.law(known):
        return ARRAY_LAWS[found[0]](**found[1], valid=valid)
    if x.is_Matrix or others or not isinstance(part, Range):
        return None
    support = sp.And(*ranges_of([stage.axis]))
    inside = known.assuming(support)
    kernel = scalar_kernel(stage.log, x, inside)
    law = recognise(kernel, [x], support, inside.without(x), isinstance(part, Counting))
    return law and law.remade(**with_values(law._given, inside.meanings), valid=valid)
