"""The probability that each arm has the highest mean.

An arm that ties with k others gets 1/(k + 1), which is the integral of u**k over (0, 1). So arm i's share is
the integral over u of E[prod over j != i of (1{m_j < m_i} + u 1{m_j = m_i})], and the expectation of that
product factors over independent groups of parameters.
"""

import math
from collections import defaultdict
from collections.abc import Hashable
from typing import Any

import sympy as sp
from flint import fmpq_poly

from symbolic.algebra.building import (
    indicator,
    less,
    piecewise,
)
from symbolic.algebra.polynomials import cancelled, collected
from symbolic.algebra.signs.facts import Facts
from symbolic.algebra.types import Expr, Symbol
from symbolic.bayes.bandits.scenes import Scene, against, by_ties, teams_of
from symbolic.bayes.data.exact_numbers import readable, shielded
from symbolic.deadline import attempt, checkpoint
from symbolic.errors import SymbolicError
from symbolic.integration.integral import as_written
from symbolic.printing.text import text
from symbolic.probability.laws.continuous import Beta
from symbolic.probability.laws.law import interior

# The total of all the Beta parameters up to which the answer is a rational.
MOST_DEGREE = 2_500
# Each arm's integral holds a factor for every other arm, so more arms than this share one grid.
MOST_INTEGRALS = 8


def probability_best(posterior: Any) -> dict[Hashable, Expr]:
    means = {label: _mean(label, law, posterior) for label, law in posterior.setting.arms.items()}
    if (exact := _of_betas(means, posterior)) is not None:
        return exact
    if len(means) > MOST_INTEGRALS:
        from symbolic.bayes.bandits.many_arms import on_one_grid

        if (numbers := attempt(lambda: on_one_grid(means, posterior))) is not None:
            return numbers
    options = [
        (_shares(teams, Facts(posterior.proper_when, when)), when)
        for teams, when in by_ties(teams_of(means, posterior), posterior.given)
    ]
    return {label: piecewise([(found[label], when) for found, when in options]) for label in means}


def _shares(teams: list[list[Scene]], facts: Facts) -> dict[Hashable, Expr]:
    found: dict[Hashable, Expr] = defaultdict(lambda: sp.S.Zero)
    u = sp.Dummy("u", positive=True)
    for team in teams:
        rivals = [other for other in teams if other is not team]
        for scene, (label, mean) in ((each, item) for each in team for item in each.means.items()):
            checkpoint()
            found[label] += scene.weight * _share(scene, label, mean, rivals, u)
    return {
        label: share if share.has(sp.Integral) else readable(share, facts) for label, share in found.items()
    }


def _share(scene: Scene, label: Hashable, mean: Expr, rivals: list[list[Scene]], u: Symbol) -> Expr:
    # A mean with a density ties only with its own twins.
    tie = sp.S.Zero if scene.varies(mean) else u
    others = [other for key, other in scene.means.items() if key != label]
    twins = sum(other == mean for other in others)
    moving = [other for other in others if other != mean and (scene.varies(other) or scene.varies(mean))]
    ahead = indicator(sp.And(*(less(other, mean) for other in moving)))
    factors = [
        against(other, mean, tie, scene.given) for other in others if other != mean and other not in moving
    ]
    inside = interior(scene.law.support(scene.xs)) if scene.varies(mean) else sp.true
    factors += [sp.Add(*(rival.beaten_by(mean, tie, inside) for rival in team)) for team in rivals]
    rest = sp.Mul(*factors)
    if not scene.varies(mean):
        tied = sp.Add(
            *(weight / (sp.degree(power, u) + twins + 1) for power, weight in collected(rest, u).items())
        )
        return tied * (scene.law.expectation(ahead, scene.xs, scene.given) if moving and tied != 0 else 1)
    special = rest.atoms(sp.Function, sp.Integral) - rest.atoms(sp.Piecewise, sp.log, sp.exp)
    if not special and len(rivals) < 4 and all(abs(number) <= 200 for number in rest.atoms(sp.Rational)):
        return scene.law.expectation(ahead * rest, scene.xs, scene.given) / (twins + 1)
    axes = [(x, (part,)) for x, part in zip(scene.xs, scene.law.reference(scene.xs), strict=True)]
    whole = as_written(ahead * rest * scene.law.kernel(*scene.xs), axes)
    return shielded(whole) / shielded(scene.law.normalizer) / (twins + 1)


def _mean(label: Hashable, law: Any, posterior: Any) -> Expr:
    if law.dimension > 1:
        raise SymbolicError(f"the reward of arm {label!r} is a vector, so no arm has the highest mean")
    mean = law.mean
    if mean.is_Piecewise and len(mean.args) == 1:
        mean, exists = mean.args[0].args
        if posterior.probability(exists) != 1:
            raise SymbolicError(
                f"arm {label!r} has a mean only if {text(exists)}, which the posterior does not ensure"
            )
    return cancelled(mean)


def _of_betas(means: dict[Hashable, Expr], posterior: Any) -> dict[Hashable, Expr] | None:
    """Where the means have independent Beta laws of whole numbers, the integrands are polynomials."""
    if len(set(means.values())) < len(means) or any(
        posterior.linked(mean) != [mean] for mean in means.values()
    ):
        return None
    laws = [posterior[mean] for mean in means.values()]
    if not all(isinstance(law, Beta) and law.a.is_Integer and law.b.is_Integer for law in laws):
        return None
    if sum(law.a + law.b - 1 for law in laws) > MOST_DEGREE:
        return None
    x = fmpq_poly([0, 1])
    integrals = [(x ** int(law.a - 1) * (1 - x) ** int(law.b - 1)).integral() for law in laws]
    cdfs = [integral / integral(1) for integral in integrals]
    whole, found, known = math.prod(cdfs), {}, {}
    for label, law, cdf in zip(means, laws, cdfs, strict=True):
        checkpoint()
        if (law.a, law.b) not in known:
            known[law.a, law.b] = (whole // cdf * cdf.derivative()).integral()(1)
        found[label] = sp.Rational(int(known[law.a, law.b].p), int(known[law.a, law.b].q))
    return found
