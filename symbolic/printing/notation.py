"""Notation that is only shown, never computed with."""

from typing import Any

import sympy as sp

from symbolic.algebra.inputs import listed
from symbolic.algebra.types import Expr
from symbolic.printing.names import typeset


class Conditioned(sp.Expr):
    """The inside of p(theta | x)."""

    is_commutative = True

    def _latex(self, printer: Any) -> str:
        return self._joined(printer, r" \mid ")

    def _sympystr(self, printer: Any) -> str:
        return self._joined(printer, " | ")

    def _joined(self, printer: Any, bar: str) -> str:
        sides: Any = self.args
        return bar.join(", ".join(map(printer._print, side)) for side in sides if side)


def conditioned(variables: Any, given: Any) -> Expr:
    """`theta | x`, to stand left of a ~."""
    return Conditioned(sp.Tuple(*listed(variables)), sp.Tuple(*listed(given)))


def conditional(name: str, variables: Any, given: Any = ()) -> Expr:
    """p(theta | x), as an expression that can be multiplied and integrated."""
    function: Any = sp.Function(name)
    return function(conditioned(variables, given))


class IntegralOver(sp.Expr):
    """An integral over arrays: of f, in some variables, and over a named region or against h."""

    is_commutative = True

    def _latex(self, printer: Any) -> str:
        f, xs, *region = self.args
        variables: Any = xs
        if not region:
            return rf"\int {printer._print(f)} \, \mathrm{{d}}{printer.call('h', *variables)}"
        tails = (rf"\, \mathrm{{d}}{printer._print(x)}" for x in variables)
        return " ".join([rf"\int_{{{typeset(str(*region))}}} {printer._print(f)}", *tails])

    def _sympystr(self, printer: Any) -> str:
        f, xs, *region = self.args
        variables: Any = xs
        return printer.call("Integral", f, printer.call("".join(map(str, region)) or "h", *variables))
