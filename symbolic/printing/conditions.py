"""Conditions in print. The printers differ only in their words and brackets."""

from collections.abc import Mapping
from typing import Any

import sympy as sp

from symbolic.algebra.types import Condition
from symbolic.printing import order


class Conditions:
    """Needs `words`: each relation's sign, and "and", "or", "not", "always" and "never"."""

    words: Mapping[str, str]
    _print: Any
    call: Any

    def _print_Relational(self, expr: Any) -> str:
        left, operator, right = order.oriented(expr)
        return f"{self._print(left)} {self.words[operator]} {self._print(right)}"

    def clause(self, part: Any) -> str:
        """One of the parts that `order.chains` gives."""
        if not isinstance(part, tuple):
            return self.call("", part) if isinstance(part, sp.Or) else self._print(part)
        lower, upper = part
        first, second = (self.words["<=" if "=" in bound.rel_op else "<"] for bound in part)
        return f"{self._print(lower.lts)} {first} {self._print(lower.gts)} {second} {self._print(upper.gts)}"

    def _print_And(self, condition: Condition, /) -> str:
        return self.words["and"].join(map(self.clause, order.chains(condition)))

    def _print_Or(self, condition: Condition, /) -> str:
        parts = order.alternatives(condition)
        return self.words["or"].join(
            self.call("", p) if len(order.chains(p)) > 1 else self._print(p) for p in parts
        )

    def _print_Not(self, condition: Condition, /) -> str:
        return self.call(self.words["not"], condition.args[0])

    def _print_BooleanAtom(self, truth: Any, /) -> str:
        return self.words["always" if truth else "never"]

    _print_BooleanTrue = _print_BooleanFalse = _print_bool = _print_BooleanAtom
