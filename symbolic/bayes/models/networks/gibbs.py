"""The Gibbs sampler that a model's full conditionals give."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import sympy as sp
from scipy import stats

from symbolic.algebra.numeric import Floats, Unknown
from symbolic.algebra.types import Expr
from symbolic.bayes.models.networks.indicators import published
from symbolic.bayes.models.networks.references import indices_of, name_of, names_in
from symbolic.bayes.models.networks.results import expressions_of
from symbolic.bayes.models.networks.values import Reader
from symbolic.errors import SymbolicError, Undecided
from symbolic.probability.laws.counterparts import SCIPY
from symbolic.probability.laws.shares import Categorical
from symbolic.probability.laws.unnamed import Truncated


class _Update:
    """Draws one variable. The members of a plate are drawn at once if they are independent."""

    def __init__(self, variable: Expr, law: Any, reader: Reader, floats: Floats) -> None:
        self.name, self.indices, self.floats = str(name_of(variable)), indices_of(variable), floats
        self.bounds = list(map(published, law.bounds)) if isinstance(law, Truncated) else []
        self.law: Any = law.law if self.bounds else law
        if type(self.law).__name__ not in SCIPY and not isinstance(self.law, Categorical):
            raise Undecided(
                f"the full conditional of {self.name} is {law}, which the sampler cannot draw from"
            )
        values = (
            self.law.array(name) if name in self.law.lists else value
            for name, value in self.law.parameters.items()
        )
        self.parameters = list(map(published, values))
        needed = sp.Tuple(*expressions_of(law))
        if missing := sorted(map(str, names_in(needed) - {*floats.values, *map(str, self.indices)})):
            raise SymbolicError(f"the sampler needs a value of {missing[0]}, as data or to start from")
        self.firsts = [floats.whole(first) for first in reader.firsts.get(self.name, ())][: len(self.indices)]
        spans = reader.graph.ranges.drawn[self.name]
        self.ranges = [np.arange(floats.whole(lower), floats.whole(upper) + 1) for lower, upper in spans]
        self.at_once = not variable.is_Matrix and self.name not in names_in(needed)

    def __call__(self, rng: Any) -> None:
        if self.at_once:
            places = [np.ix_(*self.ranges)]
        else:
            places = (
                tuple(np.asarray(r[k]) for r, k in zip(self.ranges, ks, strict=True))
                for ks in np.ndindex(*map(len, self.ranges))
            )
        for place in places:
            at = tuple(k - first for k, first in zip(place, self.firsts, strict=True))
            self.floats.values[self.name][at] = self._draw(dict(zip(self.indices, place, strict=True)), rng)

    def _draw(self, indices: Mapping[Expr, Any], rng: Any) -> Any:
        size = np.broadcast_shapes(*(k.shape for k in indices.values()))
        values = [self.floats.value(value, indices) for value in self.parameters]
        values = [
            v[..., 0] if self.law.lists.get(name) == 1 else v
            for name, v in zip(self.law.parameters, values, strict=True)
        ]
        if not all(np.isfinite(value).all() for value in values):
            raise SymbolicError(
                f"the law of {self.name} has no finite parameters at these values; start elsewhere"
            )
        if isinstance(self.law, Categorical):
            return (values[0].cumsum(-1)[..., :-1] <= rng.random((*size, 1))).sum(-1)
        law = SCIPY[type(self.law).__name__](
            _Unfrozen(rng, size) if not self.law.lists and not self.bounds else stats, *values
        )
        if self.bounds:
            lower, upper = (self.floats.value(end, indices) for end in self.bounds)
            low, high = law.sf(upper), law.sf(lower - self.law.discrete)
            return law.isf(low + (high - low) * rng.random(size))
        return law.rvs(random_state=rng) if self.law.lists else law


class _Unfrozen:
    """Stands for `scipy.stats`, and draws at once: freezing a law takes far longer than a draw."""

    def __init__(self, rng: Any, size: tuple[int, ...]) -> None:
        self.options = {"random_state": rng, "size": size or None}

    def __getattr__(self, name: str) -> Any:
        return lambda *arguments, **named: getattr(stats, name).rvs(*arguments, **named, **self.options)


def gibbs(
    laws: Sequence[tuple[Expr, Any]],
    reader: Reader,
    data: dict[Any, Any],
    start: dict[Any, Any],
    draws: int,
    seed: Any,
) -> dict[str, Any]:
    needed = sp.Tuple(*(expr for _, law in laws for expr in expressions_of(law)))
    values = reader.checked({**data, **start}, needed)
    floats = Floats(values, reader.firsts)
    try:
        for name in start:
            shape = [floats.whole(upper - lower + 1) for lower, upper in reader.spans.get(name, ())]
            values[name] = np.array(np.broadcast_to(start[name], shape), dtype=float)
        floats = Floats(values, reader.firsts)
        updates = [_Update(variable, law, reader, floats) for variable, law in laws]
        chains = {name: np.empty((draws, *values[name].shape)) for name in start}
        rng = np.random.default_rng(seed)
        with np.errstate(all="ignore"):
            for draw in range(draws):
                for update in updates:
                    update(rng)
                    chains[update.name][draw] = values[update.name]
    except Unknown:
        raise SymbolicError(
            "the sampler needs numbers for every size, every constant and all the data"
        ) from None
    return chains
