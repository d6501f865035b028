"""Proofs about a bandit's history of any length: the policy cancels, and the rounds regroup by arm."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import islice
from typing import Any

import sympy as sp
from sympy.core.function import AppliedUndef

from symbolic.algebra.balls import enclose
from symbolic.algebra.building import (
    NONNEGATIVE,
    ZERO,
    between,
    conjuncts,
    indicator,
    piecewise,
    positive,
    relation,
    substitute,
    symbols_of,
    unevaluated,
)
from symbolic.algebra.inputs import exact
from symbolic.algebra.types import Condition, Expr
from symbolic.bayes.data.indexed import IndexedData
from symbolic.bayes.models.conjugacy import Conjugacy, Namer
from symbolic.bayes.models.model import Model
from symbolic.bayes.models.posterior import Posterior
from symbolic.deadline import seconds_left
from symbolic.elaboration.checking import check
from symbolic.errors import SymbolicError, Undecided, Undefined
from symbolic.printing.derivation import Derivation, Step
from symbolic.printing.notation import conditional, conditioned
from symbolic.printing.sentences import Sentence
from symbolic.printing.text import text
from symbolic.probability.laws.law import interior
from symbolic.probability.laws.named_law import NamedLaw, mapped
from symbolic.proving.scalar.witnesses import points_in
from symbolic.proving.verdict import Counterexample, Verdict


class Rounds:
    """A history: arm a[u], among 1 to k, gave the reward x[u] in round u, for u from 1 to t."""

    k: Expr
    a: Expr
    x: Expr

    def __init__(self, taken: Any, k: Any, t: Any) -> None:
        self.namer = namer = Namer({*taken, *sp.Tuple(k or 1, t or 1).free_symbols})
        self.k, self.t = (
            sp.Symbol(namer.name(name), integer=True, positive=True) if count is None else exact(count, name)
            for name, count in (("k", k), ("t", t))
        )
        self.u, self.i = (sp.Symbol(namer.name(name), integer=True) for name in "ui")
        self.a, self.x = (
            sp.IndexedBase(namer.name("a"), integer=True),
            sp.IndexedBase(namer.name("x"), real=True),
        )
        self.given = between(self.a[self.u], sp.S.One, self.k, closed=True)

    def over_rounds(self, factor: Expr) -> Expr:
        return unevaluated(sp.Product, factor, (self.u, 1, self.t))

    def over_arms(self, factor: Expr) -> Expr:
        return unevaluated(sp.Product, factor, (self.i, 1, self.k))

    def chance(self, policy: Any, labels: Any = ()) -> Expr:
        """The probability with which the policy played a[u]."""
        chance = self._chance(policy, labels)
        self.namer.taken |= {str(symbol) for symbol in chance.free_symbols}
        return chance

    def _chance(self, policy: Any, labels: Any) -> Expr:
        if policy is None:
            # Whatever the policy and the past, this is some number for each round.
            return _array(self.namer.name("pi"))[self.u]
        if isinstance(policy, Mapping):
            if set(policy) != set(labels):
                raise SymbolicError("a policy that is a dict has a probability for each arm")
            cases = [
                (exact(policy[label], "a policy"), relation(self.a[self.u], ZERO, number))
                for number, label in enumerate(labels, 1)
            ]
            return piecewise([*cases[:-1], (cases[-1][0], sp.true)])
        if not callable(policy) or isinstance(policy, sp.Basic):
            raise SymbolicError("a policy is a function of (a, x, u), or a dict of probabilities by arm")
        return exact(policy(self.a, self.x, self.u), "a policy")


def check_cancellation(bandit: Any, policy: Any) -> Verdict:
    rounds = Rounds(bandit.symbols, len(bandit.arms), None)
    thetas = [x for block in bandit.blocks for x in block.xs]
    chance = substitute(rounds.chance(policy, bandit.arms), bandit.aliases)
    inside = sp.And(*(block.support for block in bandit.blocks))
    return _cancellation(rounds, chance, thetas, bandit.given & inside)


def _cancellation(rounds: Rounds, chance: Expr, thetas: list[Any], inside: Condition) -> Verdict:
    """The environment stands as one variable, and the arms' densities as an unknown function of it."""
    a, x, u, nu = rounds.a, rounds.x, rounds.u, rounds.namer("nu")
    # Names are compared, so that a parameter's twin with other assumptions is not taken for a constant.
    own = {theta.name: theta for theta in thetas}
    if twins := {
        part: own[part.name] for part in chance.atoms(sp.Symbol, sp.IndexedBase) if part.name in own
    }:
        alike = {
            old: new for old, new in twins.items() if isinstance(old, sp.Symbol) == isinstance(new, sp.Symbol)
        }
        return _dependence(rounds, chance.xreplace(alike), thetas, inside)
    density: Any = sp.Function(rounds.namer.name("p"), real=True)
    reward, some = density(nu, a[u], x[u]), _array(rounds.namer.name("c"))[u]
    # The policy's probabilities are free of the environment, and not zero for arms that were played.
    joint, signs = rounds.over_rounds(some * reward), [positive(some), positive(reward)]
    checked = check(
        sp.Eq(joint, rounds.over_rounds(some) * rounds.over_rounds(reward), evaluate=False), signs
    )
    checked = checked and check(sp.Eq(joint, rounds.over_rounds(reward), evaluate=False), signs, [nu])
    if not checked:
        return Verdict("undecided", checked.reason)
    history, prior = sp.Symbol("history"), sp.Function("q")(nu)
    both, policies, rewards = map(rounds.over_rounds, (chance * reward, chance, reward))

    def bayes(likelihood: Expr) -> Expr:
        return likelihood * prior / unevaluated(sp.Integral, likelihood * prior, (nu,))

    steps = [
        Step(conditional("f", history, nu), both, "the policy picks, the arm pays"),
        Step(None, sp.Mul(policies, rewards, evaluate=False), "separate the factors"),
        Step(conditional("q", nu, history), bayes(both), "Bayes' rule"),
        Step(None, bayes(rewards), "the policy cancels"),
    ]
    return Verdict(
        "proved",
        "the policy cancels, so the posterior depends on the arms and rewards alone",
        derivation=Derivation("The policy cancels", steps, positive(chance)),
    )


def _dependence(rounds: Rounds, chance: Expr, thetas: list[Any], inside: Condition) -> Verdict:
    """Two environments in which the policy plays its first arm with different probabilities."""
    why = f"the policy {text(chance)} depends on the environment"
    for arm in range(1, min(rounds.k if rounds.k.is_Integer else 2, 20) + 1):
        first = substitute(substitute(chance, {rounds.u: sp.S.One}), {rounds.a[1]: sp.Integer(arm)})
        # A claim about every function fails if it fails for one.
        some = {
            f: 1 / (2 + sp.exp(sp.Add(*(e for e in f.args if isinstance(e, sp.Expr)))))
            for f in first.atoms(AppliedUndef)
        }
        first = substitute(first, some)
        names = {e: sp.Symbol(text(e), real=True) for e in sorted(first.atoms(sp.Indexed), key=str)}
        varying = [s for s in thetas if isinstance(s, sp.Symbol)] + [
            s for e, s in names.items() if e.base in thetas
        ]
        region = sp.And(
            inside, *(substitute(inside, {rounds.i: e.indices[0]}) for e in names if e.base in thetas)
        )
        region = sp.And(*(c for c in conjuncts(substitute(region, names)) if not c.has(sp.Indexed)))
        first = substitute(first, names)
        region &= positive(first) & relation(1 - first, NONNEGATIVE)
        for point in islice(points_in(region, symbols_of(region) | symbols_of(first)), 3):
            fixed = {symbol: value for symbol, value in point.items() if symbol not in varying}
            for other in islice(points_in(substitute(region, fixed), set(point) - set(fixed)), 6):
                try:
                    differs = enclose(first, point) != enclose(first, fixed | other)
                except (Undecided, Undefined):
                    continue
                if differs:
                    taking = "".join(f", taking {text(f)} = {text(value)}" for f, value in some.items())
                    reason = (
                        f"{why}, so it does not cancel: its chance of arm {arm} in round 1 "
                        f"is different at {Counterexample(other)}{taking}"
                    )
                    return Verdict("refuted", reason, Counterexample(point))
    return Verdict("undecided", f"{why}, so it need not cancel")


def _array(name: str) -> Expr:
    return sp.IndexedBase(name, real=True)


class _RoundsOfArm(IndexedData):
    """The rounds in which arm i was played."""

    def __init__(self, rounds: Rounds, likelihood: Any) -> None:
        super().__init__([rounds.x], likelihood, rounds.t)
        self.rounds, self.meanings = rounds, {}

    def _sum(self, term: Expr) -> Expr:
        """A symbol for the sum, such as s for s[i]."""
        rounds = self.rounds
        played = indicator(relation(rounds.a[rounds.u], ZERO, rounds.i))
        meaning = unevaluated(
            sp.Sum, substitute(term, {self.xs[0]: rounds.x[rounds.u]}) * played, (rounds.u, 1, rounds.t)
        )
        known = next((symbol for symbol, other in self.meanings.items() if other == meaning), None)
        symbol = known or (sp.Dummy("t", real=True) if term == 1 else rounds.namer("s"))
        self.meanings[symbol] = meaning
        return symbol

    def require(self, condition: Condition, what: str = "", facts: Any = None) -> Condition:
        if super().require(condition) is not sp.true:
            raise Undecided(
                "the rounds are regrouped only for arms whose support does not move with the parameters"
            )
        return sp.true


def prove_posterior(arm: Any, prior: Any, k: Any, t: Any, policy: Any, given: Any) -> Conjugacy:
    model = Model(arm, prior, given=given)
    (likelihood,), (block, *others) = model.likelihoods, model.blocks
    if others or len(likelihood.xs) > 1 or not isinstance(block.measure, NamedLaw):
        raise SymbolicError(
            "give an arm with a scalar reward, and one named law as the prior of its parameters"
        )
    rounds = Rounds(model.symbols, k, t)
    i, u, arrays = rounds.i, rounds.u, {theta: _array(theta.name) for theta in block.xs}
    own, played = ({theta: array[index] for theta, array in arrays.items()} for index in (i, rounds.a[u]))
    inside = substitute(interior(block.measure.support(block.xs)), own)
    cancels = _cancellation(rounds, rounds.chance(policy), list(arrays.values()), inside)
    if not cancels or cancels.derivation is None:
        return Conjugacy(cancels.status, cancels.reason, cancels.counterexample)
    data = _RoundsOfArm(rounds, likelihood)
    (update,) = Posterior(model, [data]).groups[0].updates
    if not isinstance(update.law, NamedLaw):
        return Conjugacy("undecided", "the posterior of an arm has no name")
    observed = {likelihood.xs[0]: rounds.x[u]}
    possible = substitute(likelihood.support, observed)
    known = [*conjuncts(sp.And(model.given, inside, possible)), *rounds.given]
    rewards = rounds.over_rounds(substitute(likelihood.formula, played | observed))
    before = sp.Mul(
        rounds.over_arms(substitute(block.measure.kernel(*block.xs), own)), rewards, evaluate=False
    )
    named = {symbol: _array(symbol.name)[i] for symbol in data.meanings}
    after = rounds.over_arms(substitute(update.shape, own | data.meanings))
    regrouped = check(sp.Eq(before, after, evaluate=False), known, list(own.values()), timeout=seconds_left())
    if not regrouped:
        return Conjugacy(regrouped.status, regrouped.reason, regrouped.counterexample)

    def law_with(values: Any) -> Any:
        parameters = {
            name: mapped(lambda v: substitute(v, values), value)
            for name, value in update.law.parameters.items()
        }
        return update.law.remade(**parameters, valid=substitute(update.law.valid, values))

    history = sp.Symbol("history")
    steps = [
        *cancels.derivation.steps,
        *(
            Step(named[symbol], meaning, "over the rounds of arm i")
            for symbol, meaning in data.meanings.items()
        ),
        Step(
            conditional("q", list(arrays.values()), history),
            before,
            "independent priors, times the rewards",
            "∝",
        ),
        Step(None, rounds.over_arms(substitute(update.shape, own | named)), "regroup the rounds by arm", "∝"),
        Step(conditioned(list(own.values()), history), law_with(named), "independently for each arm", "~"),
    ]
    key = tuple(own.values()) if len(own) > 1 else next(iter(own.values()))
    reason = Sentence("for any policy the arms stay independent, and arm ", i, " has ", law_with(named))
    derivation = Derivation("The posterior of a bandit", steps, sp.And(*known, cancels.derivation.given))
    return Conjugacy(
        "proved",
        reason,
        derivation=derivation,
        prior={key: block.measure},
        posterior={key: law_with(data.meanings)},
    )
