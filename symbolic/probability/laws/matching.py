"""Matching a density. Each law guesses its parameters, and one check for all verifies the guess."""

from collections.abc import Sequence
from typing import Any

import sympy as sp

from symbolic.algebra.building import conjuncts, symbols_of
from symbolic.algebra.polynomials import collected
from symbolic.algebra.scalar.kernel import log_terms
from symbolic.algebra.scalar.normal_form import is_zero, logarithm
from symbolic.algebra.scalar.regions import solved_for
from symbolic.algebra.scalar.tidying import compact, size, tidy
from symbolic.algebra.signs.facts import Facts
from symbolic.algebra.types import Condition, Expr, Symbol
from symbolic.deadline import checkpoint
from symbolic.errors import SymbolicError
from symbolic.probability.laws import continuous as c, discrete as d
from symbolic.probability.laws.density_features import NoMatch, Seen, bounds_of
from symbolic.probability.laws.law import interior
from symbolic.probability.laws.named_law import NamedLaw, mapped
from symbolic.probability.laws.shares import Categorical

# In the order in which they are tried. Beta(1, 1) is not called uniform, nor Gamma(1, rate=r) exponential.
CONTINUOUS = (
    *(c.Beta, c.Gamma, c.Normal, c.InverseGamma, c.BetaPrime, c.Pareto, c.Uniform, c.Lomax, c.StudentT),
    *(c.Laplace, c.LogNormal, c.LogitNormal, c.GeneralizedInverseGaussian, c.Nakagami, c.Weibull),
    *(c.LogGamma, c.LogisticBeta, c.Exponential, c.Cauchy, c.InverseGaussian, c.CompoundGamma),
)
DISCRETE = (
    d.Bernoulli,
    d.Binomial,
    d.Poisson,
    d.NegativeBinomial,
    d.BetaBinomial,
    Categorical,
    d.Geometric,
    d.BetaNegativeBinomial,
    d.DiscreteUniform,
    d.Hypergeometric,
)


def first_match(
    kinds: Sequence[Any], kernel: Expr, xs: Sequence[Symbol], support: Condition, facts: Facts, discrete: bool
) -> Any:
    """A law of the first of these kinds whose density is proportional to the kernel, or None."""
    parts = conjuncts(sp.S(support))
    facts = facts.assuming(*(part for part in parts if symbols_of(part).isdisjoint(xs)))
    support = sp.And(*(part for part in parts if not symbols_of(part).isdisjoint(xs)))
    if len(xs) == 1 and not discrete and bounds_of(support, xs[0], facts, discrete) is None:
        support = solved_for(support, xs[0], facts)
    seen = Seen(sp.S(kernel), xs, support if discrete else interior(support), facts, discrete)
    for kind in kinds:
        try:
            if kind.discrete == discrete and (law := _verified(kind, seen)) is not None:
                return law
        except (NoMatch, SymbolicError):
            # The guess was not a valid law, or could not be verified.
            checkpoint()
    return None


def _verified(kind: Any, seen: Seen) -> NamedLaw | None:
    line = seen.along(seen.xs[0]) if len(seen.xs) == 1 else None
    if line and isinstance(kind.bounds, tuple) and kind.bounds != line.bounds:
        return None
    guess = kind.guess(line or seen)
    if guess is None or line and not seen.discrete and not line.is_used_up:
        return None
    options = {name: guess.pop(name) for name in list(guess) if isinstance(guess[name], bool)}
    if sp.Tuple(*guess.values()).has(sp.nan, sp.zoo, *seen.xs) or any(
        v in (sp.oo, -sp.oo) for v in guess.values()
    ):
        return None
    law = kind(
        **{name: mapped(lambda v: neat(v, seen.outer), value) for name, value in guess.items()}, **options
    )
    if any(map(seen.outer.refutes, conjuncts(law.valid))):
        return None
    return law if _same_support(law, seen) and _proportional(law, seen) else None


def neat(value: Expr, facts: Facts) -> Expr:
    """A parameter as a book writes it: 1 + n0*(1 - x0), not 1 + n0 - n0*x0."""
    if not value.args or value.has(sp.Max, sp.Min):
        return value
    value = tidy(value, facts)
    constant, rest = value.as_coeff_Add()
    return min(constant + compact(rest, facts), value, key=size) if rest.is_Add and constant else value


def _same_support(law: NamedLaw, seen: Seen) -> bool:
    facts = seen.outer.assuming(law.valid)
    if len(seen.xs) == 1:
        pairs = zip(law.bounds, seen.along(seen.xs[0]).bounds, strict=True)
        return all(mine == theirs or is_zero(mine - theirs, facts) for mine, theirs in pairs)
    whole = [sp.Contains(x, sp.S.Integers) for x in seen.xs if seen.discrete]
    own = law.support(seen.xs) if seen.discrete else interior(law.support(seen.xs))
    return _implies(own, seen.support, facts) and _implies(seen.support, own, facts.assuming(*whole))


def _implies(first: Condition, second: Condition, facts: Facts) -> bool:
    """Bounds that both conditions state need no proof."""

    def gap(part: Condition) -> Any:
        return (part.gts - part.lts, "=" in part.rel_op) if hasattr(part, "gts") else part

    stated = set(map(gap, conjuncts(first)))
    return all(gap(part) in stated or facts.assuming(first).proves(part) for part in conjuncts(second))


def _proportional(law: NamedLaw, seen: Seen) -> bool:
    facts, xs = seen.facts.assuming(law.valid), seen.xs
    if isinstance(law, d.Bernoulli | Categorical):
        # Their parameters are the probabilities themselves.
        return True
    if seen.discrete and len(xs) == 1:
        own = Seen(law.kernel(*xs), xs, seen.support, seen.outer.assuming(interior(law.valid)), True)
        return is_zero(own.along(xs[0]).ratio - seen.along(xs[0]).ratio, facts)
    difference = seen.log - logarithm(law.kernel(*xs), facts)
    powers, rest = log_terms(difference)
    if symbols_of(sp.Tuple(rest, *powers, *powers.values())).isdisjoint(xs):
        return True
    return all(is_zero(weight, facts) for x in xs for g, weight in collected(difference, x).items() if g != 1)
