"""Observations of which only the number, the mean and the spread are known."""

from collections.abc import Mapping
from typing import Any

import sympy as sp

from symbolic.algebra.building import symbols_of
from symbolic.algebra.inputs import exact
from symbolic.algebra.polynomials import collected
from symbolic.algebra.types import Expr, Symbol
from symbolic.errors import SymbolicError
from symbolic.printing.text import text

_USAGE = 'a summary has "n", with "mean" or "sum", and may have "sd" or "variance", whose divisor is n - 1'


class Summarised:
    def __init__(self, summary: Mapping[str, Any]) -> None:
        centres, spreads = (set(names) & set(summary) for names in (("mean", "sum"), ("sd", "variance")))
        if len(centres) != 1 or len(spreads) > 1 or set(summary) != {"n", *centres, *spreads}:
            raise SymbolicError(_USAGE)
        given = {name: exact(value, f"`{name}` of a summary") for name, value in summary.items()}
        self.size = n = given["n"]
        if n.is_integer is False or n.is_nonpositive or any(given[name].is_negative for name in spreads):
            raise SymbolicError("in a summary, n is a positive whole number, and a spread is not negative")
        self.mean = given["mean"] if "mean" in given else given["sum"] / n
        self.sums = [n, n * self.mean]
        if spreads:
            variance = given["variance"] if "variance" in given else given["sd"] ** 2
            self.sums.append((n - 1) * variance + n * self.mean**2)

    def total(self, statistic: Expr, x: Symbol) -> Expr:
        """The sum of a statistic of x over the observations."""
        terms = collected(statistic, x)
        total = sp.Add(*(terms.pop(x**power, 0) * value for power, value in enumerate(self.sums)))
        if terms:
            mend = 'add "sd" to the summary' if set(terms) == {x**2} else "give the observations"
            shown = min(terms, key=lambda g: len(symbols_of(g)))
            raise SymbolicError(f"the sum of {text(shown)} over the observations is needed; {mend}")
        return total
