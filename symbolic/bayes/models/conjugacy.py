"""Whether a model's posterior stays in its prior's family, and by what rule."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from typing import Any

import sympy as sp

from symbolic.algebra.building import conjuncts
from symbolic.algebra.signs.facts import Facts
from symbolic.algebra.types import Condition, Expr, Symbol
from symbolic.bayes.models.non_conjugacy import refutation
from symbolic.bayes.models.setting import Sampling
from symbolic.deadline import checkpoint
from symbolic.errors import Divergent, SymbolicError, UndecidedInTime
from symbolic.printing.derivation import Deferred, Step
from symbolic.printing.sentences import Sentence
from symbolic.probability.laws import continuous, gaussian, joint, normal_priors, shares
from symbolic.probability.laws.mixture import Atom, weighted_laws
from symbolic.probability.laws.named_law import NamedLaw, leaves
from symbolic.probability.laws.unnamed import Independent, Truncated
from symbolic.proving.verdict import Verdict

# These kernels have a finite integral only where their parameters are valid. By Tonelli's theorem a proper
# prior has a proper posterior for almost every observation, so its parameters need no proof of their own.
_VALID_IF_PROPER = (
    *(
        continuous.Beta,
        continuous.Gamma,
        continuous.Exponential,
        continuous.InverseGamma,
        continuous.BetaPrime,
    ),
    *(continuous.Normal, continuous.LogNormal, continuous.LogitNormal, continuous.Pareto, continuous.Uniform),
    *(
        continuous.LogGamma,
        continuous.LogisticBeta,
        continuous.Nakagami,
        shares.Dirichlet,
        normal_priors.NormalGamma,
    ),
    *(normal_priors.NormalInverseGamma, gaussian.MultivariateNormal, joint.BilateralPareto),
)
_LETTERS = {"shape": "alpha", "rate": "beta", "scale": "r", "mean": "m", "location": "m", "variance": "v"}
_LETTERS |= {"count": "kappa", "lower": "r1", "upper": "r2", "covariance": "c", "df": "nu", "spread": "omega"}


@dataclass(frozen=True, repr=False)
class Conjugacy(Verdict):
    """A verdict on closure. If proved, the laws in `prior` become those in `posterior`, by parameter."""

    prior: Mapping[Any, Any] = field(default_factory=dict)
    posterior: Mapping[Any, Any] = field(default_factory=dict)

    @property
    def update(self) -> dict[Symbol, Expr]:
        """The new value of each of the prior's free parameters."""
        pairs = (
            (leaves(tuple(law.parameters.values())) for law in (self.prior[key], self.posterior[key]))
            for key in self.prior
        )
        return {old: new for before, after in pairs for old, new in zip(before, after, strict=True)}


class Namer:
    """Makes symbols whose names nothing else has."""

    def __init__(self, taken: Any) -> None:
        self.taken = {symbol.name for symbol in taken}

    def name(self, stem: str, numbered: bool = False) -> str:
        name = next(n for n in (f"{stem}{number or ''}" for number in count(numbered)) if n not in self.taken)
        self.taken.add(name)
        return name

    def __call__(self, stem: str, is_positive: bool = False, numbered: bool = False) -> Symbol:
        name = self.name(stem, numbered)
        return sp.Symbol(name, positive=True) if is_positive else sp.Symbol(name, real=True)


def check_conjugacy(model: Sampling, n: Any) -> Conjugacy:
    try:
        return _check(model, n)
    except UndecidedInTime as error:
        return Conjugacy("undecided", str(error))


def _check(model: Sampling, n: Any) -> Conjugacy:
    laws = dict(model.prior)
    if not all(
        isinstance(law, NamedLaw) and law.free_symbols.isdisjoint(model.parameters) for law in laws.values()
    ):
        try:
            laws = model.after([]).laws
        except Divergent:
            return Conjugacy("undecided", "the prior is improper, so it is in no named family")
    if all(isinstance(law, NamedLaw) for law in laws.values()):
        return _of_named(model, laws, n)
    (key, law), *others = laws.items()
    parts = [part.law if isinstance(part, Truncated) else part for _, part in weighted_laws(law)]
    named = [part for part in parts if not _is_point(part)]
    if others or not all(isinstance(part, NamedLaw) for part in named):
        return Conjugacy("undecided", "the prior is in no named family")
    verdicts = [_of_named(model, {key: part}, n) for part in {type(part): part for part in named}.values()]
    if not all(verdicts):
        return Conjugacy("undecided", "a part of the prior was not shown to keep its form")
    reasons = [verdict.reason for verdict in verdicts] + [
        "the weights change, and any atoms stay in place"
    ] * (len(parts) > 1 or not named)
    return Conjugacy(
        "proved",
        Sentence.joined("; ", reasons),
        derivation=Verdict.of_chain(verdicts).derivation if verdicts else None,
    )


def _is_point(law: Any) -> bool:
    return isinstance(law, Atom) or isinstance(law, Independent) and all(map(_is_point, law.laws))


def _of_named(model: Sampling, laws: dict[Any, Any], n: Any) -> Conjugacy:
    (likelihood,) = model.likelihoods
    own = likelihood.law.free_symbols | set(model.parameters)
    namer = Namer(model.symbols | sp.Tuple(n or 1).free_symbols)
    unused = {s for law in laws.values() for s in law.parameters.values() if isinstance(s, sp.Symbol)} - own

    listed_names = {name for law in laws.values() for name in law.lists}

    def free(name: str, value: Expr, is_positive: bool) -> Symbol:
        """The prior's own symbol, if that is free already."""
        plain = (
            value in unused
            and value.is_integer is None
            and (is_positive or value.is_nonnegative is None and value.is_nonpositive is None)
        )
        unused.discard(value)
        return value if plain else namer(_LETTERS.get(name, name), is_positive, numbered=name in listed_names)

    generic = {key: law.renamed(free) for key, law in laws.items()}
    xs = [namer(x.name) for x in likelihood.xs]
    constants = sp.And(*(part for part in conjuncts(model.given) if part.free_symbols <= own))
    candidates = [laws]
    try:
        widest = Sampling(likelihood.law, generic, given=constants)
        candidates.insert(0, generic)
        if found := _closed(widest, widest.after([xs]), one=True):
            if n is not None:
                found = _closed(
                    widest, widest.after([sp.IndexedBase(x.name, real=True) for x in xs], n), one=False
                )
            if found is not None:
                return found
    except SymbolicError:
        # Some members of the family do not suit the likelihood; the prior as given may still refute.
        checkpoint()
    for prior in candidates:
        if (found := refutation(likelihood, prior, generic, xs, constants)) is not None:
            return Conjugacy("refuted", *found)
    return Conjugacy(
        "undecided", f"the posterior could neither be put in the form {_listed(generic)} nor told from it"
    )


def _closed(model: Sampling, posterior: Any, one: bool) -> Conjugacy | None:
    before, after = model.prior, {}
    for (key, prior), block in zip(before.items(), model.blocks, strict=True):
        law: Any = next((group.law for group in posterior.groups if group.xs == block.xs), None)
        if type(law) is not type(prior) or getattr(law, "spread_first", None) != getattr(
            prior, "spread_first", None
        ):
            return None
        # For n observations, validity follows from that for one, by induction.
        if one and not isinstance(law, _VALID_IF_PROPER) and not Facts(posterior.given).proves(law.valid):
            return None
        after[key] = law
    derivation = Deferred("The posterior keeps its form", partial(_written, posterior))
    return Conjugacy(
        "proved",
        Sentence(_listed(before), " becomes ", _listed(after)),
        derivation=derivation,
        prior=before,
        posterior=after,
    )


def _listed(laws: Mapping[Any, Any]) -> str:
    return Sentence.joined(" and ", laws.values())


def _written(posterior: Any) -> tuple[list[Step], Condition]:
    return list(posterior.derivation.steps), posterior.derivation.given
