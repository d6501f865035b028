"""Notation that is only shown, never computed with."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import sympy as sp
from sympy.core.symbol import Str

from symbolic.algebra.inputs import listed, one_or_list
from symbolic.algebra.types import Expr
from symbolic.printing.lines import BETWEEN_FACTORS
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


@dataclass(frozen=True)
class Letter:
    """A letter of our own in a sentence, which is no symbol of the user's."""

    name: str

    def _latex(self, _: Any) -> str:
        return typeset(self.name)

    def _sympystr(self, _: Any) -> str:
        return self.name


def worded(words: str) -> tuple[Any, ...]:
    """A sentence in which each `$name$` is a letter."""
    return tuple(Letter(part) if place % 2 else part for place, part in enumerate(words.split("$")))


def family_given(h: Any, etas: Sequence[Expr], statistics: Sequence[Expr]) -> tuple[Any, ...]:
    """The sentence that says what a family was made from."""
    roles = ("The base measure $h$ is ", ", the natural parameter $eta$ is ", " and the statistic $T$ is ")
    values = (one_or_list(listed(part)) for part in (h, etas, statistics))
    return *(
        piece for role, value in zip(roles, values, strict=True) for piece in (*worded(role), value)
    ), "."


def times(*factors: Expr) -> Expr:
    """A product whose factors are not merged, so that a constant stays before its integral."""
    kept = [factor for factor in factors if factor != 1]
    return Times(*kept) if len(kept) > 1 else sp.Mul(*kept)


def factors_of(product: Expr) -> tuple[Any, ...]:
    return product.args if isinstance(product, Times) else (product,)


class Times(sp.Expr):
    is_commutative = True

    def _latex(self, printer: Any) -> str:
        tex = ""
        for factor, following in zip(self.args, [*self.args[1:], None], strict=True):
            tex += self._closed(printer, factor, following is None)
            if following is not None:
                tex += BETWEEN_FACTORS + r"\cdot " * (not hasattr(following, "limits"))
        return tex

    def _sympystr(self, printer: Any) -> str:
        return " * ".join(self._closed(printer, factor, True) for factor in self.args)

    def _closed(self, printer: Any, factor: Any, is_last: bool) -> str:
        """A sum or a product over a range would run on into the next factor."""
        shown = printer._print(factor)
        runs_on = not is_last and any(hasattr(part, "limits") for part in sp.Mul.make_args(factor))
        is_signed = shown.startswith("-") and factor is not self.args[0]
        return printer.call("", factor) if factor.is_Add or runs_on or is_signed else shown


class IntegralOver(sp.Expr):
    """An integral over arrays: of f, in some variables, and against h, over a named region, or where each
    variable meets its condition."""

    is_commutative = True

    def _latex(self, printer: Any) -> str:
        f, xs, *region = self.args
        variables: Any = xs
        if not region:
            return rf"\int {printer._print(f)} \, \mathrm{{d}}{printer.call('h', *variables)}"
        tails = (rf"\, \mathrm{{d}}{printer._print(x)}" for x in variables)
        below = (
            typeset(str(r)) if isinstance(r, Str) else printer._print(r) * (r != sp.true) for r in region
        )
        signs = [rf"\int_{{{limit}}}" if limit else r"\int" for limit in below]
        return " ".join([*signs[::-1], printer._print(f), *tails])

    def _sympystr(self, printer: Any) -> str:
        f, xs, *region = self.args
        variables: Any = xs
        conditions = [r for r in region if not isinstance(r, Str) and r != sp.true]
        if conditions or sp.true in region:
            return printer.call("Integral", f, *variables, *conditions)
        return printer.call("Integral", f, printer.call("".join(map(str, region)) or "h", *variables))


class Slope(sp.Expr):
    """The derivative of f in x, which SymPy would be slow to build."""

    is_commutative = True

    def _latex(self, printer: Any) -> str:
        return printer._print(sp.Derivative(*self.args, evaluate=False))

    _sympystr = _latex


class Approach(sp.Expr):
    """The limit of f as x tends to a point, from above for side 1 and from below for -1."""

    is_commutative = True

    def _latex(self, printer: Any) -> str:
        f, x, point, side = self.args
        way = "" if point.is_infinite else "^+" if side == 1 else "^-"
        at = printer.call("", point) if way and not point.is_Atom else printer._print(point)
        return rf"\lim_{{{printer._print(x)} \to {at}{way}}} {printer.call('', f)}"

    def _sympystr(self, printer: Any) -> str:
        return printer.call("limit", *self.args[:3], "from above" if self.args[3] == 1 else "from below")
