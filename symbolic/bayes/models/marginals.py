"""The joint law of some of a law's variables."""

from collections.abc import Sequence
from typing import Any

import sympy as sp

from symbolic.algebra.building import between
from symbolic.algebra.signs.facts import Facts
from symbolic.errors import Undecided
from symbolic.integration.integral import integrate
from symbolic.integration.regions import axes_over
from symbolic.probability.laws.gaussian import MultivariateNormal
from symbolic.probability.laws.law import coordinates, interior
from symbolic.probability.laws.mixture import Mixture, mixed
from symbolic.probability.laws.recognition import recognise
from symbolic.probability.laws.unnamed import Independent, Unnamed


def marginal_of(law: Any, places: Sequence[int]) -> Any:
    """The law of the variables at some places, which are in order, with the others integrated out."""
    if len(places) in (1, law.dimension):
        return law.marginals()[places[0]] if len(places) < law.dimension else law
    if isinstance(law, Mixture):
        return mixed([(weight, marginal_of(part, places)) for weight, part in law.terms])
    if isinstance(law, Independent):
        kept = [
            (part, [k for k, p in enumerate(own) if p in places], own)
            for part, own in zip(law.laws, law.places, strict=True)
        ]
        kept = [(marginal_of(part, ks), [places.index(own[k]) for k in ks]) for part, ks, own in kept if ks]
        return Independent(*zip(*kept, strict=True)) if kept[1:] else kept[0][0]
    if isinstance(law, MultivariateNormal):
        rows = [[law.covariance[i][j] for j in places] for i in places]
        return MultivariateNormal([law.mean[i] for i in places], covariance=rows, valid=law.valid)
    xs, facts = list(getattr(law, "xs", coordinates(law.dimension))), Facts(law.valid)
    own, others = [xs[k] for k in places], [x for k, x in enumerate(xs) if k not in places]
    axes, rest = axes_over(interior(law.support(xs)), [*own, *others], facts)
    if law.continuous_count < law.dimension or rest is not sp.true or any(parts[1:] for _, parts in axes):
        raise Undecided(f"only the law of each variable of {law}, or of them all, is known")
    measures = [parts[0] for _, parts in axes]
    inside = sp.And(*(c for x, m in zip(own, measures, strict=False) for c in between(x, m.lower, m.upper)))
    shape = integrate(law.kernel(*xs), measures[len(own) :], others, given=law.valid & inside).value
    found = not shape.has(sp.Integral, sp.Piecewise) and recognise(shape, own, inside, facts)
    return found or Unnamed(shape, own, measures[: len(own)], law.valid, vars(law).get("normalizer"))
