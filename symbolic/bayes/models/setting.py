"""A prior with its likelihoods, checked against each other."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

import sympy as sp

from symbolic.algebra.building import conjuncts, substitute, symbols_of
from symbolic.algebra.inputs import assumptions, listed, require_distinct_names
from symbolic.algebra.scalar.regions import simplify_condition
from symbolic.algebra.signs.facts import Facts
from symbolic.algebra.types import Condition, Symbol
from symbolic.bayes.data.indexed import IndexedData
from symbolic.bayes.data.observations import Data
from symbolic.bayes.data.samples import CensoredData
from symbolic.bayes.models.groups import Impossible
from symbolic.bayes.models.likelihood import Likelihood, stand_ins
from symbolic.bayes.models.posterior import Posterior
from symbolic.bayes.models.prior_components import Block, in_order, products
from symbolic.deadline import time_limit
from symbolic.errors import Divergent, SymbolicError
from symbolic.integration.measures import Lebesgue
from symbolic.integration.regions import almost_everywhere
from symbolic.printing.derivation import Derivation, Shown, Step
from symbolic.printing.text import text
from symbolic.probability.laws.law import interior

P = TypeVar("P")


class Setting(Shown):
    """A prior, and the likelihoods that it is a prior for."""

    def __init__(self, sources: Sequence[Any], prior: Any, x: Any, given: Any, timeout: float | None) -> None:
        if not isinstance(prior, Mapping) or not prior:
            raise SymbolicError("the prior is a dict from parameters to laws, such as {p: Beta(1, 1)}")
        self.prior, self.timeout = dict(prior), timeout
        with time_limit(timeout):
            blocks = [Block(key, measure) for key, measure in prior.items()]
            self.parameters = [x for block in blocks for x in (*block.xs, *block.aliases)]
            own = frozenset(self.parameters)
            if len(own) < len(self.parameters):
                raise SymbolicError("a parameter has two priors; give each one a single prior")
            self.aliases = {x: value for block in blocks for x, value in block.aliases.items()}
            self.blocks, given = in_order(blocks), assumptions(given)
            for place, block in enumerate(self.blocks):
                block.normalise_given(self.blocks[:place], given)
            if not symbols_of(given).isdisjoint(own):
                raise SymbolicError("`given` is about constants; to restrict a parameter, truncate its prior")
            self.likelihoods = [Likelihood(source, own, x, self.aliases, given) for source in sources]
            mentioned = [likelihood.law.free_symbols for likelihood in self.likelihoods]
            self.symbols = own.union(*mentioned, *(block.symbols for block in blocks), symbols_of(given))
            require_distinct_names(*self.symbols)
            if own.isdisjoint(frozenset().union(*mentioned)):
                raise SymbolicError(
                    f"the likelihood mentions none of the prior's parameters, {text(tuple(self.parameters))}"
                )
            asked = [(block.valid, sp.true, block.measure) for block in blocks]
            asked += [
                (likelihood.law.valid, likelihood.support, likelihood.law) for likelihood in self.likelihoods
            ]
            parts = (part for valid, _, _ in asked for part in conjuncts(valid))
            self.given = sp.And(given, *(part for part in parts if symbols_of(part).isdisjoint(own)))
            self._block_of = {x: block for block in blocks for x in block.xs}
            for valid, support, law in asked:
                self._require_valid(valid, support, law)

    def _require_valid(self, valid: Condition, support: Condition, law: Any) -> None:
        """A law must be one wherever the prior has mass, unless nothing could be observed there."""
        waiting, blocks = [s for s in symbols_of(valid) if s in self._block_of], {}
        while waiting:
            block = self._block_of[waiting.pop()]
            if id(block) not in blocks:
                blocks[id(block)] = block
                waiting += [s for s in block.symbols if s in self._block_of]
        ordered = sorted(blocks.values(), key=lambda block: str(block.xs))
        for piece in products(block.pieces for block in ordered) if blocks else ():
            renaming = {**stand_ins(list(piece.ranges)), **piece.atoms}
            smooth = tuple(renaming[x] for x, part in piece.ranges.items() if isinstance(part, Lebesgue))
            inside, possible, asked = (substitute(c, renaming) for c in (piece.support, support, valid))
            if not _follows(
                self.given & inside,
                possible if getattr(law, "discrete", True) else interior(possible),
                asked,
                smooth,
            ):
                raise SymbolicError(
                    f"{text(law)} needs {text(valid)}, which the prior does not ensure. "
                    "Truncate the prior, or state what holds of the constants with given="
                )

    def _located(self, after: Callable[[int], P], size: int, noun: str) -> P:
        """The posterior `after` all the data; if that is impossible, an error that says when it became so."""

        def is_impossible(count: int) -> bool:
            try:
                after(count)
            except Divergent as error:
                return isinstance(error, Impossible)
            return False

        try:
            return after(size)
        except Impossible as error:
            count = bisect_left(range(size), True, key=is_impossible)
            raise Impossible(f"with {noun} {count}, {error}") from None

    def _prior_text(self) -> str:
        return "{" + ", ".join(f"{text(step.left)}: {text(step.right)}" for step in self.prior_steps()) + "}"

    def prior_steps(self) -> list[Step]:
        keys = [tuple(xs) if xs[1:] else xs[0] for xs in map(listed, self.prior)]
        return [
            Step(key, getattr(law, "law", law) if hasattr(law, "family") else law, "the prior", "~")
            for key, law in zip(keys, self.prior.values(), strict=True)
        ]


@sp.cacheit
def _follows(known: Condition, support: Condition, asked: Condition, smooth: tuple[Symbol, ...]) -> bool:
    """Whether `asked` holds wherever something can be observed, but for points of the `smooth` variables."""
    facts = Facts(known)
    if facts.proves(asked) or facts.proves(almost_everywhere(simplify_condition(asked, facts), smooth)):
        return True
    return facts.assuming(support).proves(asked) or facts.assuming(support).contradictory


class Sampling(Setting):
    """Independent observations from one likelihood."""

    def __init__(
        self, likelihood: Any, prior: Any, x: Any = None, given: Any = True, timeout: float | None = None
    ) -> None:
        super().__init__([likelihood], prior, x, given, timeout)
        self.likelihood = self.likelihoods[0].law

    def after(self, data: Any, n: Any = None) -> Posterior:
        (likelihood,) = self.likelihoods
        arrays = (
            [data]
            if isinstance(data, sp.IndexedBase)
            else []
            if hasattr(data, "dtype")
            else listed(data)[: len(likelihood.xs)]
        )
        if n is not None or arrays and isinstance(arrays[0], sp.IndexedBase):
            return Posterior(self, [IndexedData(arrays, likelihood, n)])
        sample = likelihood.read(data)
        if not isinstance(sample, Data) or isinstance(sample, CensoredData):
            return Posterior(self, [sample])
        return self._located(lambda count: Posterior(self, [sample.first(count)]), sample.size, "observation")

    @property
    def derivation(self) -> Derivation:
        xs = self.likelihoods[0].xs
        observed = Step(xs[0] if len(xs) == 1 else xs, self.likelihood, "the likelihood", "~")
        return Derivation("The model", [*self.prior_steps(), observed], self.given)
