"""A likelihood with a prior."""

from typing import Any

import sympy as sp

from symbolic.algebra.inputs import exact
from symbolic.bayes.data import columns
from symbolic.bayes.models.conjugacy import Conjugacy, Namer, check_conjugacy
from symbolic.bayes.models.networks.network import Network, graph_of
from symbolic.bayes.models.networks.reading import read_model
from symbolic.bayes.models.setting import Sampling
from symbolic.deadline import limited, time_limit
from symbolic.errors import SymbolicError
from symbolic.printing.text import text


class Model(Sampling):
    """Independent observations from a likelihood, with a prior on its parameters.

    The likelihood is a law, a weighted sum of laws, a measure whose weight is a density in `x`, or an
    exponential family. A prior is a law or any measure; a joint one has a tuple as its key.
    Other symbols are constants, of which `given` may assume something.

    >>> from symbolic import Bernoulli, Beta
    >>> p = sp.Symbol("p")
    >>> Model(Bernoulli(p), prior={p: Beta(1, 1)}).posterior([1, 0, 1])[p]
    Beta(3, 2)
    """

    @staticmethod
    def parse(text: str, timeout: float | None = None) -> Network:
        """A model of many variables, from lines such as `y[i] ~ Normal(mu, sd=s[i]) for i in 1..n`."""
        with time_limit(timeout):
            return Network(read_model(text), timeout)

    @staticmethod
    def of(laws: Any, plates: Any = None, given: Any = True, timeout: float | None = None) -> Network:
        """The same from objects: `Model.of({mu: Lebesgue(), y[i]: Normal(mu, sd=s[i])}, {i: (1, n)})`."""
        with time_limit(timeout):
            return Network(graph_of(laws, {} if plates is None else plates, given), timeout)

    @limited
    def posterior(self, data: Any, n: Any = None) -> Any:
        """The posterior after numbers, symbols or events, a summary, or an `IndexedBase` of length `n`."""
        indices = self.likelihoods[0].indices
        return self._with_covariates(data, n, indices) if indices else self.after(data, n)

    def _with_covariates(self, data: Any, n: Any, indices: list[Any]) -> Any:
        """A likelihood that mentions w[i] is one for each i."""
        if len(indices) > 1 or len(self.likelihoods[0].xs) > 1:
            raise SymbolicError(
                "covariates take one index and a scalar observation here; for more, use Model.parse"
            )
        if isinstance(data, sp.IndexedBase):
            y, values = data, {}
            size = sp.Symbol("n", integer=True, positive=True) if n is None else exact(n, "n")
        else:
            y = sp.IndexedBase(Namer(self.symbols).name("y"), real=True)
            values = {y.name: columns.items(data)}
            size = sp.Integer(len(values[y.name]))
        laws = {**self.prior, y[indices[0]]: self.likelihood}
        return Network(graph_of(laws, {indices[0]: (1, size)}, True), self.timeout).observing(
            [y.name], values
        )

    @limited
    def check_conjugacy(self, n: Any = None, timeout: float | None = None) -> Conjugacy:
        """Whether the posterior stays in the prior's named family, with all of that family's parameters free.

        The rule for the new parameters is found, not given: it is the verdict's `update`.
        With a symbol `n`, it is the rule for that many observations.
        """
        with time_limit(timeout):
            return check_conjugacy(self, n)

    def __repr__(self) -> str:
        return f"Model({text(self.likelihood)}, prior={self._prior_text()})"
