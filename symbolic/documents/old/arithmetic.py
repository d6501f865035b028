"""Terms that are added, and factors that stand side by side."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import sympy as sp

from symbolic.algebra.types import Expr
from symbolic.documents.old import calls, operators, sequences
from symbolic.documents.old.glossary import bound_names, is_bracket, mentions
from symbolic.documents.old.scopes import Row
from symbolic.documents.old.tree import Node, term
from symbolic.proving.scalar.unevaluated import (
    over,
    plus,
    times,
)
from symbolic.syntax.scanning import Unreadable

if TYPE_CHECKING:
    from symbolic.documents.old.elaborate import Meaning


IMAGINARY = "i may be the imaginary unit"
LETTER_I = Node("name", "i")


def added(meaning: Meaning, terms: Sequence[Node]) -> Expr:
    if any(part.factors[-1].is_mark(r"\dots") and len(part.factors) == 1 for part in terms):
        return sequences.elided(meaning, sp.Sum, terms)
    values, place = [], 0
    while place < len(terms):
        node, place = _with_stray_terms(meaning, terms, place)
        values.append(meaning.value(node))
    return plus(*values)


def _with_stray_terms(meaning: Meaning, terms: Sequence[Node], start: int) -> tuple[Node, int]:
    r"""In `\sum_i a_i + b_i` the index shows that the sum goes on."""
    first = terms[start]
    signs = [n for n, unit in enumerate(first.args) if unit.text == r"\sum" and first.kind == "term"]
    indices = (
        [name for name in bound_names(first.args[signs[-1]]) if str(name) not in meaning.bound]
        if signs
        else []
    )
    strays = [n for n in range(start + 1, len(terms)) if any(mentions(terms[n], i) for i in indices)]
    if not strays or signs[-1] == len(first.args) - 1:
        return first, start + 1
    end = meaning.either(terms[strays[-1]], list(dict.fromkeys([strays[-1] + 1, len(terms)])))
    cut = signs[-1] + 1
    if first.text == "-" or cut > len(signs):
        meaning.doubts.append("a sum has no brackets around its terms")
    body = Node("add", "", (term(first.args[cut:]), *terms[start + 1 : end]))
    return replace(first, args=(*first.args[:cut], Node("group", "( )", (body,), first.at))), end


def multiplied(meaning: Meaning, factors: Sequence[Node]) -> Expr:
    if any(factor.is_mark(r"\dots") for factor in factors):
        return sequences.elided(meaning, sp.Product, [f for f in factors if not f.is_mark(r"\cdot")])
    units = sequences.with_indices(meaning, _with_calls(meaning, factors))
    if "i" not in meaning.bound and any(unit.core == LETTER_I for unit in units):
        meaning.doubts.append(IMAGINARY)
    row, values, start = Row(units, meaning.either, meaning.setting.document), [], 0
    while start < len(units):
        unit, end = units[start], start + 1
        if not unit.is_mark(r"\cdot"):
            end = row.end(start)
            operand = units[start + 1 : end]
            if unit.is_mark("/") and not values:
                raise Unreadable("something is missing before this `/`", unit.at)
            if unit.is_mark("/"):
                values.append(over(values.pop(), meaning.product(operand)))
            else:
                values.append(operators.prefixed(meaning, unit, operand) if operand else meaning.value(unit))
                _refuse_two_numbers(units, start)
        start = end
    return times(*values)


def _refuse_two_numbers(units: Sequence[Node], place: int) -> None:
    if place and units[place - 1].kind == "number" and units[place].kind == "number":
        raise Unreadable("two numbers stand side by side", units[place].at)


def _with_calls(meaning: Meaning, factors: Sequence[Node]) -> list[Node]:
    """The factors, with each function joined to its brackets and each dot product written out."""
    units: list[Node] = []
    for factor in factors:
        brackets, name = factor.core, units[-1] if units else None
        if name is not None and (joined := sequences.dot_product(meaning, name, factor)):
            units[-1] = joined
        elif (
            name is not None
            and is_bracket(brackets)
            and calls.is_call(meaning, name, replace(brackets, spaced=factor.spaced))
        ):
            call = Node("call", "", (name.core, brackets), name.at, name.spaced)
            if name.kind == "power" and str(name.args[1]) == "-1":
                name = replace(name.core, text=f"{name.core.text}^-1")
                call = replace(call, args=(name, brackets))
            units[-1] = _around(factor, _around(name, call))
        else:
            units.append(factor)
    return units


def _around(outer: Node, core: Node) -> Node:
    """The powers and factorials of `outer`, on another core."""
    if outer.kind not in ("power", "factorial"):
        return core
    return Node(outer.kind, "", (_around(outer.args[0], core), *outer.args[1:]), core.at, core.spaced)
