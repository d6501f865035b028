"""What our sums and extremes over a range share with SymPy's `Sum`."""

from typing import Any

import sympy as sp

from symbolic.algebra.types import Expr


class OverARange(sp.Basic):
    """Its arguments are a function, and then each index with its bounds."""

    @property
    def function(self) -> Expr:
        return self.args[0]

    @property
    def limits(self) -> tuple[Any, ...]:
        return self.args[1:]
