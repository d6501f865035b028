"""The law of the next observation: the likelihood, averaged over the posterior."""

from typing import Any

import sympy as sp

from symbolic.algebra.building import between, conjuncts, substitute, symbols_of
from symbolic.algebra.scalar.normal_form import decided
from symbolic.algebra.signs.facts import Facts
from symbolic.algebra.types import Condition, Expr, Symbol
from symbolic.bayes.data.exact_numbers import shielded
from symbolic.bayes.models.likelihood import Likelihood
from symbolic.errors import Undecided
from symbolic.integration.integral import as_written
from symbolic.integration.regions import restricted
from symbolic.probability.laws.continuous import Lomax
from symbolic.probability.laws.discrete import Bernoulli
from symbolic.probability.laws.law import interior, is_plain, quotient
from symbolic.probability.laws.mixture import Atom, mixed, weighted_laws
from symbolic.probability.laws.recognition import recognise
from symbolic.probability.laws.shares import Categorical
from symbolic.probability.laws.textbook import in_textbook_form
from symbolic.probability.laws.unnamed import Independent, Unnamed


def predictive(posterior: Any, likelihood: Likelihood) -> Any:
    law = likelihood.law
    if isinstance(law, Bernoulli):
        return Bernoulli(posterior.expectation(law.p), valid=posterior.proper_when)
    if isinstance(law, Categorical):
        chances = [posterior.expectation(p) for p in law.p[:-1]]
        return Categorical([*chances, 1 - sp.Add(*chances)], valid=posterior.proper_when)
    joint, thetas = posterior.joint_of(sp.Tuple(*law.free_symbols))
    if joint is None:
        return law
    terms = []
    for outer, belief in weighted_laws(joint):
        parts = (
            zip(belief.laws, belief.places, strict=True)
            if isinstance(belief, Independent)
            else [(belief, [0])]
        )
        atoms = {thetas[places[0]]: part.at for part, places in parts if isinstance(part, Atom)}
        for inner, part in weighted_laws(law.subs(atoms) if atoms else law):
            share = belief.expectation(inner, thetas, posterior.given)
            if part.free_symbols.isdisjoint(thetas):
                terms.append((outer * share, part))
            elif isinstance(part, Atom):
                raise Undecided("the predictive law of an atom that moves with the parameters is not known")
            else:
                terms.append((outer * share, averaged(part, inner / share, belief, thetas, posterior.given)))
    return mixed(terms)


def averaged(law: Any, weight: Expr, belief: Any, thetas: list[Symbol], given: Condition) -> Any:
    xs = [sp.Dummy("x" if law.dimension == 1 else f"x{i + 1}", real=True) for i in range(law.dimension)]
    parts = conjuncts(law.support(xs))
    moving = sp.And(*(part for part in parts if not symbols_of(part).isdisjoint(thetas)))
    fixed = sp.And(*(part for part in parts if symbols_of(part).isdisjoint(thetas)))
    measures = []
    for measure in law.reference(xs):
        ends = ((measure.lower, -sp.oo), (measure.upper, sp.oo))
        measures.append(
            type(measure)(*(end if symbols_of(end).isdisjoint(thetas) else far for end, far in ends))
        )
    bounds = [c for x, m in zip(xs, measures, strict=True) for c in between(x, m.lower, m.upper, closed=True)]
    inside = sp.And(*bounds) if law.discrete else interior(fixed)
    whole = [sp.Contains(x, sp.S.Integers) for x in xs if law.discrete]
    # The name is found with symbols in place of large or intricate parameters.
    valid = belief.valid
    belief, meanings = belief.generic(
        keep=is_plain if law.dimension == 1 or not law.discrete else lambda _: False
    )
    likelihood, known = restricted(weight * law.formula(xs), moving), sp.And(given, inside, *whole)
    if isinstance(belief, Unnamed) and belief.normalizer.has(sp.Integral):
        # The posterior has no closed integral, and one observation more will not give it one.
        joint = belief.integral(likelihood, thetas, known)
        density = quotient(as_written(joint.f, joint.axes), belief.normalizer)
    else:
        density, _ = belief.average(likelihood, thetas, known)
    facts = Facts(given, belief.valid)
    closed = not density.has(sp.Integral, sp.Piecewise) and not any(
        symbols_of(s) & set(xs) for s in density.atoms(sp.Sum)
    )
    found = closed and recognise(density, xs, inside, facts, law.discrete, [Lomax])
    if found:
        return in_textbook_form(found.subs(meanings), Facts(given, valid))
    valid = decided(substitute(sp.And(*facts.conditions), meanings), Facts())
    return Unnamed(shielded(substitute(density, meanings)), xs, measures, valid, mass=sp.S.One)
