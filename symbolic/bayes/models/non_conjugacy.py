"""Showing that a posterior is in no member of a named family.

The log of every member's kernel is a fixed function plus a combination of a few others. If the posterior's
is not, a determinant of their values at some points is not zero, and a ball that excludes zero proves it.
"""

from collections.abc import Mapping, Sequence
from itertools import islice
from typing import Any

import sympy as sp
from flint import arb_mat

from symbolic.algebra.balls import enclose
from symbolic.algebra.building import substitute, symbols_of
from symbolic.algebra.inputs import listed
from symbolic.algebra.polynomials import coefficients, expanded
from symbolic.algebra.precision import precision
from symbolic.algebra.scalar.normal_form import logarithm
from symbolic.algebra.signs.facts import Facts
from symbolic.algebra.types import Condition, Expr, Point, Symbol
from symbolic.bayes.data.observations import separated
from symbolic.bayes.models.setting import Sampling
from symbolic.deadline import checkpoint
from symbolic.errors import SymbolicError
from symbolic.printing.text import text
from symbolic.probability.laws.law import interior
from symbolic.proving.scalar.witnesses import points_in
from symbolic.proving.verdict import Counterexample

MOST_TRIALS = 8
BITS = 400


def refutation(
    likelihood: Any,
    prior: Mapping[Any, Any],
    family: Mapping[Any, Any],
    xs: Sequence[Symbol],
    given: Condition,
) -> tuple[str, Counterexample] | None:
    """A prior and an observation whose posterior is outside the family, with the reason."""
    owners = [(listed(key)[: law.dimension], law) for key, law in prior.items()]
    thetas = [theta for own, _ in owners for theta in own]
    possible = substitute(likelihood.support, dict(zip(likelihood.xs, xs, strict=True)))
    region = sp.And(
        given, likelihood.law.valid, possible, *(law.valid & law.support(own) for own, law in owners)
    )
    symbols = {*xs, *likelihood.law.free_symbols, *thetas}.union(
        *(law.free_symbols for law in prior.values())
    )
    points = list(islice(points_in(region if likelihood.law.discrete else interior(region), symbols), 40))
    by_observation = {tuple(point[x] for x in xs): point for point in reversed(points)}
    for found in sorted(by_observation.values(), key=points.index)[:MOST_TRIALS]:
        point = {symbol: value for symbol, value in found.items() if symbol not in thetas}
        try:
            model = Sampling(likelihood.law.subs(point), {key: law.subs(point) for key, law in prior.items()})
            reason = _why_outside(model.after([[point[x] for x in xs]]), family)
        except SymbolicError:
            checkpoint()
            continue
        if reason:
            return (
                f"from the prior {' and '.join(map(text, model.prior.values()))}, {reason}",
                Counterexample(point),
            )
    return None


def _why_outside(posterior: Any, family: Mapping[Any, Any]) -> str | None:
    if any(len(group.updates) != 1 or group.updates[0].piece.atoms for group in posterior.groups):
        return None
    updates = [group.updates[0] for group in posterior.groups]
    owners = [(listed(key)[: law.dimension], law) for key, law in family.items()]
    names = " and ".join(type(law).__name__ for law in family.values())
    for update, (own, law) in ((update, owner) for update in updates for owner in owners):
        if list(update.xs) == own and len(own) == 1 and isinstance(type(law).bounds, tuple):
            lower, upper = update.law.bounds
            if Facts().proves(sp.Or(lower > law.bounds[0], upper < law.bounds[1])):
                where = text(interior(update.law.support(own)))
                return f"the posterior lives on {where}, and no {names} law does"
    thetas = [theta for update in updates for theta in update.xs]
    support, shape = sp.And(*(u.support for u in updates)), sp.Mul(*(u.shape for u in updates))
    if shape.has(sp.Piecewise, sp.floor, sp.ceiling, sp.sign):
        return None
    facts = Facts(*(interior(law.valid) & interior(law.support(own)) for own, law in owners))
    log = logarithm(sp.Mul(*(law.kernel(*own) for own, law in owners)), facts)
    # On one side of a kink, wherever it is, |u| is u or -u.
    kinks = [
        kink for kink in log.atoms(sp.Abs) if len(thetas) == 1 and coefficients(kink.args[0], thetas[0], 1)
    ]
    terms = separated(
        substitute(log, {kink: kink.args[0] for kink in kinks}),
        sorted(symbols_of(log) - set(thetas), key=str),
    )
    if any(not symbols_of(term).isdisjoint(thetas) for term in terms):
        return None
    fixed = sp.S.Zero if kinks else terms.pop(sp.S.One, sp.S.Zero)
    varying = (expanded(weight).as_independent(*thetas, as_Add=True)[1] for weight in terms.values())
    basis = [sp.S.One, *dict.fromkeys(_monic(weight) for weight in varying if weight != 0)]
    points = list(islice(points_in(support, set(thetas)), (len(kinks) + 1) * (3 * len(basis) + 8)))
    points.sort(key=lambda point: point[thetas[0]])
    size = len(points) // (len(kinks) + 1)
    target = sp.log(shape, evaluate=False) - fixed
    if all(_independent([*basis, target], points[i * size : (i + 1) * size]) for i in range(len(kinks) + 1)):
        return f"the posterior is proportional to {text(shape)}, and no {names} law is"
    return None


def _monic(expr: Expr) -> Expr:
    primitive = expr.as_content_primitive()[1]
    return -primitive if primitive.could_extract_minus_sign() else primitive


def _independent(functions: list[Expr], points: Sequence[Point]) -> bool:
    if len(points) < len(functions):
        return False
    with precision(BITS):
        values = arb_mat([[enclose(function, point, BITS) for function in functions] for point in points])
        return (values.transpose() * values).det() > 0
