"""A result for symbolic sizes and constants, at some values of them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import sympy as sp

from symbolic.algebra.arrays import as_matrix, is_list, items_of
from symbolic.algebra.building import conjuncts
from symbolic.algebra.inputs import exact
from symbolic.algebra.scalar.normal_form import decided
from symbolic.algebra.signs.facts import Facts
from symbolic.algebra.types import Condition, Expr, Point, Symbol
from symbolic.algebra.values import point_for, with_values
from symbolic.errors import SymbolicError
from symbolic.printing.derivation import Derivation, Step


def names_in(expr: Expr) -> set[Symbol]:
    """The scalars and the matrices that it mentions, sizes included."""
    return {s for s in expr.atoms(sp.Symbol, sp.MatrixSymbol) if not isinstance(s, sp.Dummy)}


def at(thing: Any, values: Point) -> Any:
    return with_values(thing, values) if values else thing


def condition_at(condition: Condition, values: Point) -> Condition:
    """The shorter parts go first, since the longer ones may be defined only where those hold."""
    if not values:
        return condition
    parts, values = [], {**values, **point_for([condition, *values], values)}
    for general in sorted(conjuncts(condition), key=lambda part: part.count(sp.Basic)):
        for part in conjuncts(with_values(general, values)):
            parts.append(part if part.free_symbols else decided(part, Facts()))
            if parts[-1] is sp.false:
                return sp.false
    return sp.And(*parts)


def law_at(law: Any, values: Point) -> Any:
    if law is None or not values:
        return law
    return law.remade(**with_values(law._given, values), valid=condition_at(law.valid, values))


def parts_like(symbols: Sequence[Symbol], value: Any, role: str) -> dict[Symbol, Expr]:
    """A value for each of some scalars and matrices, from one value or a list of them."""
    parts = [value] if len(symbols) == 1 else items_of(value) if is_list(value) else []
    if len(parts) != len(symbols):
        raise SymbolicError(f"{role} has {len(symbols)} components here; give a list of them")
    return {
        symbol: as_matrix(part, role) if symbol.is_Matrix else exact(part, role)
        for symbol, part in zip(symbols, parts, strict=True)
    }


def derivation_at(derivation: Derivation, values: Point) -> Derivation:
    """The general steps, in the user's own symbols, and then the other values."""
    names = {old: new for old, new in values.items() if isinstance(new, sp.Symbol | sp.MatrixSymbol)}
    names = names if all(new.is_Symbol or not new.rows.is_number for new in names.values()) else {}

    def renamed(side: Any) -> Any:
        return at(side, names) if isinstance(side, sp.Basic) else law_at(side, names)

    steps = [replace(step, left=renamed(step.left), right=renamed(step.right)) for step in derivation.steps]
    steps += [Step(old, new, "here") for old, new in values.items() if old not in names]
    return Derivation(derivation.title, steps, at(derivation.given, names))
