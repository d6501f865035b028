"""The derivations of the two integrals over a parameter: the evidence, and the predictive law."""

from typing import Any

import sympy as sp

from symbolic.algebra.building import build, conjuncts, substitute
from symbolic.algebra.scalar.kernel import written_out
from symbolic.algebra.types import Expr
from symbolic.bayes.models.derivations.posteriors import Account, integral_over
from symbolic.bayes.models.prediction import averaged
from symbolic.bayes.models.prior_components import Piece
from symbolic.printing.derivation import Derivation
from symbolic.printing.notation import conditioned, times
from symbolic.printing.shortest import length
from symbolic.printing.steps import Step, chained
from symbolic.printing.textbook import textbook
from symbolic.probability.laws.discrete import Bernoulli
from symbolic.probability.laws.law import quotient
from symbolic.probability.laws.named_law import NamedLaw
from symbolic.probability.laws.shares import Categorical

# The evidence is written out again without the parameters' names, if that adds no more than this.
NAMES = 12


def _belief(account: Account) -> Any:
    """The one named, continuous law of all the parameters, in the names of its own; or None."""
    (group, *others), law = account.groups, account.updated[0].law
    is_single = not others and len(group.updates) == 1 and not group.updates[0].piece.atoms
    return law if is_single and isinstance(law, NamedLaw) and not law.discrete else None


def of_evidence(account: Account) -> Derivation:
    general, left = account.general, account.density(account.observed)
    if (law := _belief(account)) is None or account.sample is None:
        chain = [Step(None, general.evidence, "the integral of prior times likelihood")]
    else:
        (group,), (updated,) = account.groups, account.updated
        (update,), prior = group.updates, quotient(group.updates[0].piece.density, group.prior_mass)
        chain = [
            Step(
                None,
                integral_over(update.piece, times(account.write(prior, is_literal=True), account.likelihood)),
            )
        ]
        if update.log_scale is not None:
            front = quotient(build(sp.Mul, general.constant, written_out(update.log_scale)), group.prior_mass)
            front = updated.abbreviated(account.write(front))
            piece = Piece(ranges=dict(zip(group.xs, law.reference(group.xs), strict=True)))
            kernel = integral_over(piece, account.write(law.kernel(*group.xs), is_literal=True))
            value = account.write(build(sp.Mul, front, law.normalizer))
            *_, last = law.integral(sp.S.One, group.xs).steps_to(value)[0]
            chain += [Step(None, times(front, kernel), "as above, with the constants kept"), last]
        if update.log_scale is None or length(general.evidence) < length(chain[-1].right) + NAMES:
            chain.append(Step(None, general.evidence))
    steps = account.steps() + chained(left, chain, "The evidence is")
    return account.derivation("The evidence", steps, [Step(left, account.actual.evidence)])


def of_predictive(account: Account) -> Derivation:
    (likelihood,), belief = account.setting.likelihoods, _belief(account)
    xs = [sp.Symbol(account.namer.name(f"{x.name}_new"), real=True) for x in likelihood.xs]
    law, opening = likelihood.law, "The next observation has the likelihood, averaged over the posterior:"
    steps, left, inside = account.steps(), conditioned(xs, account.observed), sp.true
    thetas = account.groups[0].xs
    is_fixed = not any(part.has(*thetas) for part in conjuncts(likelihood.support))
    is_scalar = isinstance(law, NamedLaw) and not isinstance(law, Categorical) and law.dimension == 1
    if belief is not None and is_fixed and is_scalar:
        is_event = isinstance(law, Bernoulli)
        inside = sp.true if is_event else law.inside(xs)
        f = law.p if is_event else substitute(likelihood.formula, dict(zip(likelihood.xs, xs, strict=True)))
        chain, lemmas, value = _average(account, f, belief, account.general.given & inside)
        outcome = sp.Eq(xs[0], 1, evaluate=False) if is_event else xs
        steps += chained(account.density(outcome, account.observed), chain, opening) + lemmas
        found = (
            Bernoulli(value) if is_event else averaged(law, sp.S.One, belief, thetas, account.general.given)
        )
        steps.append(Step(left, found, relation="~", opening="That is,"))
    else:
        steps.append(Step(left, account.general.predictive, relation="~", opening=opening))
    results = [Step(left, account.actual.predictive, relation="~")]
    return account.derivation("The predictive law", steps, results, inside)


def _average(account: Account, f: Expr, belief: Any, given: Any) -> tuple[list[Step], list[Step], Expr]:
    thetas = account.groups[0].xs
    value = textbook(
        belief.average(f, thetas, given)[0],
        account.facts.assuming(given),
        list(f.free_symbols - account.setting.symbols),
    )
    piece = Piece(ranges=dict(zip(thetas, belief.reference(thetas), strict=True)))
    whole = integral_over(
        piece, times(account.write(f), account.write(belief.formula(thetas), is_literal=True))
    )
    chain, lemmas = belief.integral(f, thetas, given).steps_to(value, 1 / belief.normalizer)
    return [Step(None, whole), *chain], lemmas, value
