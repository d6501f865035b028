"""Bayesian bandits."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from functools import partial
from itertools import islice
from typing import Any

from symbolic.algebra.types import Expr
from symbolic.bayes.data import columns
from symbolic.bayes.models.posterior import Posterior
from symbolic.bayes.models.prediction import predictive
from symbolic.bayes.models.setting import Setting
from symbolic.deadline import derived, limited, time_limit
from symbolic.errors import SymbolicError
from symbolic.printing.derivation import Derivation, Step
from symbolic.printing.notation import conditioned
from symbolic.printing.text import text


class Bandit(Setting):
    """Arms, each with the law of its reward, and a prior on the parameters of those laws.

    `arms` is a dict by label, or a list for arms 0, 1, ... Arms may be of different families, and may
    share parameters. The prior is as for `Model`.

    >>> import sympy as sp
    >>> from symbolic import Bernoulli, Beta
    >>> p, q = sp.symbols("p q")
    >>> bandit = Bandit({"A": Bernoulli(p), "B": Bernoulli(q)}, prior={p: Beta(1, 1), q: Beta(1, 1)})
    >>> bandit.posterior([("A", 1), ("A", 0), ("B", 1), ("A", 1)]).probability_best()
    {'A': 2/5, 'B': 3/5}
    """

    def __init__(
        self, arms: Any, prior: Any, x: Any = None, given: Any = True, timeout: float | None = None
    ) -> None:
        arms = dict(enumerate(arms)) if isinstance(arms, list | tuple) else arms
        if not isinstance(arms, Mapping) or not arms:
            raise SymbolicError('the arms are a dict from labels to laws, such as {"A": Bernoulli(p)}')
        super().__init__(list(arms.values()), prior, x, given, timeout)
        self.arms = {label: likelihood.law for label, likelihood in zip(arms, self.likelihoods, strict=True)}

    @limited
    def posterior(self, history: Any = (), rewards: Any = None) -> BanditPosterior:
        """The posterior after a history, whatever policy chose its arms.

        The history is (arm, reward) pairs, or a DataFrame with the columns arm and reward, or two
        arrays: `posterior(arms, rewards)`.
        """
        played, rewards = _columns(history, rewards)
        return self._located(lambda count: self._after(played[:count], rewards[:count]), len(played), "round")

    def _after(self, played: list[Any], rewards: list[Any]) -> BanditPosterior:
        by_arm: dict[Hashable, list[Any]] = {label: [] for label in self.arms}
        try:
            for label, reward in zip(played, rewards, strict=True):
                by_arm[label].append(reward)
        except (KeyError, TypeError):
            index = sum(map(len, by_arm.values()))
            known = ", ".join(map(repr, islice(self.arms, 20)))
            raise SymbolicError(
                f"round {index + 1} plays {played[index]!r}, which is not an arm; the arms are {known}"
            ) from None
        data = [
            likelihood.read(own, partial(_round, played, label))
            for likelihood, (label, own) in zip(self.likelihoods, by_arm.items(), strict=True)
        ]
        return BanditPosterior(self, data, played, rewards)

    def check_cancellation(self, policy: Any = None, timeout: float | None = None) -> Any:
        """Derive the posterior from the density of a history of any length, checking that the policy cancels.

        `policy(a, x, u)` is the probability with which round u played `a[u]`, as an expression in the arrays
        of arms (numbered from 1) and rewards; or it is a dict of probabilities by arm. By default it is
        arbitrary. A policy that depends on the parameters does not cancel, and is refuted.
        """
        from symbolic.bayes.bandits.histories import check_cancellation

        with time_limit(timeout or self.timeout):
            return check_cancellation(self, policy)

    @staticmethod
    def prove_posterior(
        arm: Any,
        prior: Any,
        k: Any = None,
        t: Any = None,
        policy: Any = None,
        given: Any = True,
        timeout: float | None = None,
    ) -> Any:
        """Find and prove the posterior of any number k of like arms, after any number t of rounds.

        Each arm has the law `arm`, with its own copy of the parameters, and of their `prior`.
        """
        from symbolic.bayes.bandits.histories import prove_posterior

        with time_limit(timeout):
            return prove_posterior(arm, prior, k, t, policy, given)

    @property
    def derivation(self) -> Derivation:
        arms = zip(self.arms.items(), self.likelihoods, strict=True)
        steps = [
            Step(conditioned(lik.xs, ()), law, f"the reward of arm {label}", "~")
            for (label, law), lik in arms
        ]
        return Derivation("The bandit", [*self.prior_steps(), *steps], self.given)

    def __repr__(self) -> str:
        arms = ", ".join(f"{label!r}: {text(law)}" for label, law in self.arms.items())
        return f"Bandit({{{arms}}}, prior={self._prior_text()})"


def _columns(history: Any, rewards: Any) -> list[list[Any]]:
    if rewards is None and isinstance(history, tuple | list) and len(history) == 2:
        # Two arrays are the arms and the rewards, but a list of two short ones is two rounds.
        arrays = all(getattr(part, "ndim", 0) for part in history)
        if arrays and (isinstance(history, tuple) or len(history[0]) != 2):
            history, rewards = history
    if rewards is None:
        return columns.columns(history, ["arm", "reward"], "round")
    if not columns.is_collection(history) or not columns.is_collection(rewards):
        raise SymbolicError("give the arms played and their rewards as two lists or arrays")
    played, rewards = columns.items(history), columns.items(rewards)
    if len(played) != len(rewards):
        raise SymbolicError(
            f"there are {len(played)} arms played and {len(rewards)} rewards; give a reward for each"
        )
    return [played, rewards]


def _round(played: Sequence[Any], label: Hashable, index: int) -> str:
    """Names an arm's own observation number `index` by its round."""
    rounds = (number for number, arm in enumerate(played, 1) if arm == label)
    return f"the reward in round {next(islice(rounds, index, None))}, of arm {label!r},"


class BanditPosterior(Posterior):
    """The posterior of a bandit's parameters."""

    def __init__(self, bandit: Bandit, data: Sequence[Any], played: list[Any], rewards: list[Any]) -> None:
        super().__init__(bandit, data)
        self.played, self.rewards = played, rewards

    @derived
    def predictive(self) -> Any:
        """The law of each arm's next reward, by arm."""
        return {
            label: predictive(self, lik)
            for label, lik in zip(self.setting.arms, self.setting.likelihoods, strict=True)
        }

    @limited
    def probability_best(self) -> dict[Hashable, Expr]:
        """The probability that each arm has the highest mean, ties shared: Thompson sampling's policy.

        It is a rational for Beta laws with whole parameters of moderate size, and for finitely many
        environments. Otherwise it may hold an integral, which `evaluate` computes.
        """
        from symbolic.bayes.bandits.best_arm import probability_best

        return probability_best(self)

    def plot_history(self, parameters: Any = None, ax: Any = None) -> Any:
        """Draw the median and the 90% credible interval of each parameter as the rounds go by."""
        from symbolic.plotting.pictures import plot_history

        return plot_history(self, parameters, ax)
