"""Samples that stand in for `Data`: summaries, censored observations, and very many floats."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import sympy as sp

from symbolic.algebra.building import conjuncts, substitute, symbols_of, unevaluated
from symbolic.algebra.inputs import as_event, exact
from symbolic.algebra.numeric import BLOCK, Floats
from symbolic.algebra.signs.facts import Facts
from symbolic.algebra.types import Condition, Expr, Symbol
from symbolic.bayes.data.observations import Data, bound_on_data, separated
from symbolic.bayes.data.summaries import Summarised
from symbolic.errors import SymbolicError
from symbolic.printing.text import text

# An array of more floats than this is summed in floating point.
MOST_DECIMALS = 500_000


def read_sample(data: Any, xs: Sequence[Symbol], place: Any = None, names: Sequence[str] = ()) -> Any:
    if len(xs) == 1 and isinstance(data, Mapping):
        return SummaryData(data, xs[0])
    if len(xs) == 1 and getattr(data, "ndim", 0) == 1 and len(data) > MOST_DECIMALS and data.dtype == float:
        return FloatData(np.asarray(data), xs[0])
    if len(xs) == 1 and isinstance(data, list | tuple) and any(map(_is_event, set(map(type, data)))):
        return CensoredData(data, xs, place)
    return Data(data, xs, place, names)


def _is_event(kind: type) -> bool:
    return issubclass(kind, sp.Rel | sp.And | sp.Or | sp.Contains)


class _Whole:
    """A sample whose observations cannot be taken one by one."""

    x: Symbol
    symbolic: Sequence[Expr] = ()

    @property
    def point(self) -> Any:
        raise SymbolicError(
            "this likelihood has no sufficient statistic, so it needs a list of the observations"
        )


class SummaryData(_Whole):
    def __init__(self, summary: Mapping[str, Any], x: Symbol) -> None:
        self.x, self._summary = x, Summarised(summary)
        self.size, self.symbolic = self._summary.size, self._summary.sums

    def total(self, statistic: Expr) -> Expr:
        return self._summary.total(statistic, self.x)

    def require(self, condition: Condition, what: str = "", facts: Facts | None = None) -> Condition:
        """The mean must lie within any fixed bounds of the observations."""
        if isinstance(condition, sp.Or) and all(isinstance(option, sp.Eq) for option in condition.args):
            ends = [option.rhs for option in condition.args]
            condition = (self.x >= sp.Min(*ends)) & (self.x <= sp.Max(*ends))
        parts = [part for part in conjuncts(condition) if part.is_Relational]
        for part in parts:
            if self.x in symbols_of(part) and Facts().refutes(substitute(part, {self.x: self._summary.mean})):
                raise SymbolicError(f"no observations with {text(part)} have the mean {self._summary.mean}")
        return sp.And(*(part for part in parts if self.x not in symbols_of(part)))


class CensoredData(Data):
    """Values, and `events` such as x >= 100 that were observed in place of values, with their counts."""

    def __init__(self, data: Sequence[Any], xs: Sequence[Symbol], place: Any) -> None:
        rows = [row for row, item in enumerate(data) if not _is_event(type(item))]
        name = place or (lambda row: f"observation {row + 1}")
        super().__init__([data[row] for row in rows], xs, lambda row: name(rows[row]))
        self.events = Counter(as_event(item) for item in data if _is_event(type(item)))


class FloatData(_Whole):
    def __init__(self, values: Any, x: Symbol) -> None:
        self.x, self.size, self._values = x, len(values), values
        self._floats = Floats({"x": values}, {})
        self._floats.require_finite("x")
        self._index = sp.Dummy("i", integer=True)
        self._each, self._limit = {x: sp.IndexedBase("x")[self._index]}, (self._index, 1, self.size)

    def total(self, statistic: Expr) -> Expr:
        """Powers are summed about the mean, so that a sum of squares keeps its digits."""
        centre, u = exact(float(self._values.mean())), sp.Dummy(real=True)
        terms = []
        for term, weight in separated(statistic, [self.x]).items():
            if not symbols_of(term) <= {self.x}:
                self.point  # noqa: B018 - it says why not
            moved = (
                separated(term.subs(self.x, centre + u), [u]) if term.is_polynomial() else {term: sp.S.One}
            )
            for g, c in moved.items():
                body = substitute(substitute(g, {u: self.x - centre}), self._each)
                terms.append(weight * c * self._floats.rounded(unevaluated(sp.Sum, body, self._limit)))
        return sp.Add(*terms)

    def require(
        self, condition: Condition, what: str = "the support", facts: Facts | None = None
    ) -> Condition:
        asked = []
        for part in conjuncts(condition):
            if symbols_of(part) == {self.x}:
                self._require_each(part, what)
            elif self.x in symbols_of(part) and (bound_on_data(part, [self.x]) or [None])[0] != self.x:
                self.point  # noqa: B018 - it says why not
            else:
                ends = self._values.min(), self._values.max()
                asked += [substitute(part, {self.x: exact(float(end))}) for end in ends]
        return sp.And(*asked)

    def _require_each(self, condition: Condition, what: str) -> None:
        for start in range(1, self.size + 1, BLOCK):
            limit = self._index, sp.S(start), sp.S(min(start + BLOCK - 1, self.size))
            if broken := self._floats.first_break(substitute(condition, self._each), [limit]):
                row = broken[self._index]
                raise SymbolicError(
                    f"observation {row} is {self._values[row - 1]}, outside {what}: {text(condition)}"
                )
