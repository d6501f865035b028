"""The probability that each arm has the highest mean.

An arm that ties with k others gets 1/(k + 1), which is the integral of u**k over (0, 1). So arm i's share is
the integral over u of E[prod over j != i of (1{m_j < m_i} + u 1{m_j = m_i})], and the expectation of that
product factors over independent groups of parameters.
"""

import math
from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import sympy as sp
from flint import fmpq_poly

from symbolic.algebra.building import (
    ZERO,
    indicator,
    less,
    piecewise,
    positive,
    relation,
    substitute,
    symbols_of,
)
from symbolic.algebra.polynomials import cancelled, collected
from symbolic.algebra.scalar.normal_form import decided, is_zero
from symbolic.algebra.signs.facts import Facts
from symbolic.algebra.types import Condition, Expr, Symbol
from symbolic.bayes.data.exact_numbers import Exact, readable, shielded
from symbolic.deadline import checkpoint
from symbolic.errors import SymbolicError, Undecided
from symbolic.integration.integral import as_written
from symbolic.integration.regions import restricted
from symbolic.printing.text import text
from symbolic.probability.laws.continuous import Beta, Gamma
from symbolic.probability.laws.law import coordinates, interior, is_plain
from symbolic.probability.laws.mixture import Atom, weighted_laws
from symbolic.probability.laws.unnamed import Independent

# The total of all the Beta parameters up to which the answer is a rational.
MOST_DEGREE = 2_500
MOST_VALUES = 1_000
_LEVEL = sp.Dummy("t", real=True)


@dataclass(frozen=True)
class Scene:
    """With probability `weight`, some arms' means are these expressions in xs, whose law is continuous."""

    weight: Expr
    means: dict[Hashable, Expr]
    law: Any
    xs: list[Symbol]
    given: Condition
    known: dict[Any, Expr] = field(default_factory=dict)

    def varies(self, mean: Expr) -> bool:
        return not symbols_of(mean).isdisjoint(self.xs)

    @cached_property
    def all_below(self) -> Expr:
        """The probability that the means that vary are all under a level."""
        varying = [mean for mean in self.means.values() if self.varies(mean)]
        if not varying:
            return sp.S.One
        law = self.law
        # The engine's forms of these two are slow to evaluate, but for small whole parameters.
        if (
            varying == self.xs
            and isinstance(law, Beta)
            and not all(v.is_Integer and is_plain(v) for v in (law.a, law.b))
        ):
            inside = sp.betainc_regularized(law.a, law.b, 0, _LEVEL)
            return piecewise([(sp.S.Zero, ~positive(_LEVEL)), (inside, less(_LEVEL, 1)), (sp.S.One, sp.true)])
        if varying == self.xs and isinstance(law, Gamma) and law.shape.is_Rational and law.shape > 20:
            below = sp.lowergamma(shape := Exact(law.shape), law.rate * _LEVEL, evaluate=False)
            return restricted(below / shielded(sp.gamma(shape)), positive(_LEVEL))
        return shielded(
            law.probability(sp.And(*(less(mean, _LEVEL) for mean in varying)), self.xs, self.given)
        )

    def beaten_by(self, mean: Expr, u: Expr, inside: Condition) -> Expr:
        """The expected product over these arms, against an independent mean whose variables are `inside`."""
        if (key := (mean, u, inside)) not in self.known:
            # The rival's own variables are bound inside `below`, and substitution keeps them apart.
            below, facts = substitute(self.all_below, {_LEVEL: mean}), Facts(self.given, inside)
            settled = {
                part: piecewise([(v, decided(c, facts)) for v, c in part.args])
                for part in below.atoms(sp.Piecewise)
            }
            fixed = (
                _against(other, mean, u, self.given)
                for other in self.means.values()
                if not self.varies(other)
            )
            self.known[key] = sp.Mul(self.weight, substitute(below, settled), *fixed)
        return self.known[key]


def _against(other: Expr, mean: Expr, u: Expr, given: Condition) -> Expr:
    if other == mean:
        return u
    below, tied = (decided(c, Facts(given)) for c in (less(other, mean), relation(other, ZERO, mean)))
    return indicator(below) + u * indicator(tied)


def probability_best(posterior: Any) -> dict[Hashable, Expr]:
    means = {label: _mean(label, law, posterior) for label, law in posterior.setting.arms.items()}
    if (exact := _of_betas(means, posterior)) is not None:
        return exact
    teams, u = _teams(means, posterior), sp.Dummy("u", positive=True)
    found: dict[Hashable, Expr] = dict.fromkeys(means, sp.S.Zero)
    for team in teams:
        rivals = [other for other in teams if other is not team]
        for scene, (label, mean) in ((each, item) for each in team for item in each.means.items()):
            checkpoint()
            found[label] += scene.weight * _share(scene, label, mean, rivals, u)
    facts = Facts(posterior.proper_when)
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
        _against(other, mean, tie, scene.given) for other in others if other != mean and other not in moving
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


def _teams(means: dict[Hashable, Expr], posterior: Any) -> list[list[Scene]]:
    """The arms in groups whose means are independent, each as its possible scenes."""
    teams: list[tuple[set[Symbol], list[Hashable]]] = []
    for label, mean in means.items():
        reach = set(posterior.linked(mean))
        joined = [team for team in teams if team[0] & reach]
        teams = [team for team in teams if not team[0] & reach]
        teams.append(
            (reach.union(*(xs for xs, _ in joined)), [*(arm for _, arms in joined for arm in arms), label])
        )
    return [_scenes({label: means[label] for label in labels}, posterior) for _, labels in teams]


def _scenes(means: dict[Hashable, Expr], posterior: Any) -> list[Scene]:
    joint, xs = posterior.joint_of(sp.Tuple(*means.values()))
    found = []
    for weight, law in weighted_laws(joint) if xs else [(sp.S.One, Independent([], []))]:
        pairs = law.split(xs) if isinstance(law, Independent) else [(law, xs)]
        smooth = [(part, own) for part, own in pairs if not part.discrete]
        if any(part.continuous_count < part.dimension for part, _ in smooth):
            raise Undecided(
                "the best arm is not found where whole and continuous parameters depend on each other"
            )
        free = [x for _, own in smooth for x in own]
        laws = [part for part, _ in smooth]
        rest = (
            laws[0]
            if len(laws) == 1
            else Independent(laws, [list(map(free.index, own)) for _, own in smooth])
        )
        points = [(weight, {})]
        for part, own in (pair for pair in pairs if pair[0].discrete):
            points = [(w * mass, {**point, own[0]: at}) for w, point in points for at, mass in _values(part)]
        # All scenes use the same variables, so that one rival's factor serves against every arm.
        common = dict(zip(free, coordinates(len(free)), strict=True))
        for share, point in points:
            here = {label: cancelled(substitute(mean, point | common)) for label, mean in means.items()}
            # Equal means are written alike, so that they are seen to tie.
            facts, distinct = (
                Facts(posterior.given, interior(rest.support(list(common.values())))),
                list(dict.fromkeys(here.values())),
            )
            here = {
                label: next(m for m in distinct if m == mean or is_zero(m - mean, facts))
                for label, mean in here.items()
            }
            scene = Scene(share, here, rest, list(common.values()), posterior.given)
            if any(
                scene.varies(mean) and mean.has(sp.Piecewise, sp.Max, sp.Min, sp.Abs, sp.floor, sp.sign)
                for mean in here.values()
            ):
                raise Undecided(
                    "the best arm is not found for means that are defined by cases, which may tie"
                )
            found.append(scene)
    return found


def _values(law: Any) -> list[tuple[Expr, Expr]]:
    """The values of a discrete law, with their probabilities."""
    if isinstance(law, Atom):
        return [(law.at, sp.S.One)]
    lower, upper = law.bounds
    if law.dimension > 1 or not (upper - lower).is_Integer or upper - lower > MOST_VALUES:
        raise Undecided(
            f"the best arm is found for a whole parameter only if it has at most {MOST_VALUES:,} values"
        )
    return [(lower + step, law.density(lower + step)) for step in range(upper - lower + 1)]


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
