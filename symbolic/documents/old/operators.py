"""What acts on the factors after it: logs and their kin, sums, products and maxima."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import sympy as sp

from symbolic.algebra.types import Expr
from symbolic.documents.old import densities, sequences
from symbolic.documents.old.analysis import derivative, is_support, limit, other_variables
from symbolic.documents.old.conditions import whole_range
from symbolic.documents.old.glossary import bound_names, is_bracket, mentions
from symbolic.documents.old.scopes import PREFIX_FUNCTIONS
from symbolic.documents.old.tree import NOTHING, Node, term
from symbolic.proving.scalar.claims import variables_of
from symbolic.proving.scalar.unevaluated import (
    minus,
    over,
    plus,
    power,
    times,
    unknown,
    written,
)
from symbolic.syntax.scanning import Unreadable

if TYPE_CHECKING:
    from symbolic.documents.old.elaborate import Meaning

_RENAMED = {"ln": "log", "sgn": "sign", "arcsin": "asin", "arccos": "acos", "arctan": "atan"}


def prefixed(meaning: Meaning, operator: Node, operand: Sequence[Node]) -> Expr:
    body = term(operand)
    if operator.core.text in PREFIX_FUNCTIONS:
        return _elementary(meaning, operator, body)
    if operator.kind == "derivative":
        return derivative(meaning, body, operator.args[1:])
    if operator.kind == "name" and len(operator.args) == 1:
        return derivative(meaning, body, operator.args)
    if operator.text == r"\lim" and operator.args[0].marks == (r"\to",):
        variable, point = operator.args[0].items
        return limit(meaning, body, variable, point, operator.args[0].text)
    if operator.text in (r"\sum", r"\prod", "max", "min"):
        return _accumulated(meaning, operator, bound_names(operator), body)
    raise Unreadable(f"cannot read `{operator.core.text}` here", operator.at)


def _elementary(meaning: Meaning, operator: Node, body: Node) -> Expr:
    name = _RENAMED.get(operator.core.text, operator.core.text)
    exponent = operator.args[1] if operator.kind == "power" else NOTHING
    if operator.kind == "factorial" or exponent and not exponent.text.isdigit():
        raise Unreadable("only a whole power of a function is read", operator.at)
    if body.kind == "power" and is_bracket(body.args[0]) and not exponent:
        # log(x)^2 is as often the square of the log as the log of the square.
        outside = (
            meaning.either(operator, [False, True])
            if body.args[1].text in ("2", "3") and name == "log"
            else name != "log"
        )
        if outside:
            body, exponent = body.args
    x = meaning.value(body)
    if name == "logit":
        value = written(sp.log, over(x, plus(sp.S.One, minus(x))))
    else:
        value = written(getattr(sp, name), x)
    if operator.core.args:
        base = operator.core.args[0]
        if name != "log" or len(operator.core.args) > 1:
            raise Unreadable("cannot read this subscript", operator.at)
        is_open = base.is_name and base.text != "e" and not meaning.setting.definitions(str(base))
        if is_open and meaning.setting.document and str(base) not in meaning.bound:
            return unknown(f"log_{base}({body})", variables_of(x))
        value = over(value, written(sp.log, meaning.value(base)))
    return power(value, meaning.value(exponent)) if exponent else value


def _accumulated(meaning: Meaning, operator: Node, indices: list[Node], body: Node) -> Expr:
    head = sp.Sum if operator.text == r"\sum" else sp.Product
    below, above = (*operator.args, NOTHING)[:2]
    items = list(below.items if below.kind == "group" else (below,))
    if not indices or not all(index.is_name for index in indices):
        raise Unreadable(f"cannot tell what `{operator.text}` runs over", operator.at)
    if len(indices) > 1:
        inner = replace(operator, args=(replace(below, args=below.args[2:]), above))
        first = (
            replace(items[-1], args=(items[0], *items[-1].args[1:]))
            if items[-1].kind == "relation"
            else items[0]
        )
        if items[-1].kind == "relation" and items[-1].marks != ("=",) or ":" in below.marks:
            if indices[0] != indices[1] and ":" not in below.marks:
                raise Unreadable("cannot read these limits", operator.at)
            indices = indices[:1]
        else:
            return _accumulated(
                meaning, replace(operator, args=(first, above)), indices[:1], term([inner, body])
            )
    index, limits, filters = indices[0], items[0], items[1:]
    ends = None
    if limits.marks == ("=",) and above:
        ends = limits.items[1], above
    elif limits.marks == (r"\le", r"\le") and not above:
        ends = limits.items[::2]
    elif limits.marks == (r"\ge",) and not above and limits.items[1].kind == "number":
        ends = limits.items[1], Node("number", r"\infty")
    elif limits.marks == (r"\in",) and not filters and operator.kind == "operator":
        return _over_set(meaning, head, index, limits.items[1], body)
    elif limits.is_name or limits.marks == (r"\ne",):
        filters += [limits] * (not limits.is_name)
        ends = (Node("number", "1"), above) if above else sequences.usual_range(meaning, index, body)
        if ends is None and operator.kind == "operator":
            return _over_set(meaning, head, index, NOTHING, body)
    if ends is None or filters and operator.kind != "operator":
        raise Unreadable("cannot read these limits", operator.at)
    if operator.kind != "operator":
        is_a_subscript = any(mentions(piece, index) for n in body.walk() if n.is_name for piece in n.args)
        if limits.marks != ("=",) and not is_a_subscript:
            raise Unreadable("a maximum or minimum over an interval is not checked", operator.at)
        return sequences.extreme(meaning, operator.text, body, index, ends)
    for condition in filters:
        body = Node(
            "cases", "", (body, condition, Node("number", "0" if head is sp.Sum else "1"), NOTHING), body.at
        )
    return sequences.across(meaning, head, body, index, ends)


def _over_set(meaning: Meaning, head: type, index: Node, members: Node, body: Node) -> Expr:
    ends = whole_range(meaning, members)
    if ends is None and members.text == r"\{ \}" and set(members.marks) <= {","}:
        if len(set(members.items)) < len(members.items) or any(n.is_name for n in members.walk()):
            raise Unreadable("the members of this set may coincide", members.at)
        terms = []
        for item in members.items:
            with meaning.binding({str(index): meaning.value(item)}):
                terms.append(meaning.value(body))
        return (plus if head is sp.Sum else times)(*terms)
    x = meaning.variable(index)
    with meaning.binding({str(index): x}):
        value = meaning.value(body)
    if ends is None and is_support(members, index):
        ends = densities.range_of(meaning, index, discrete=True)
    if ends is None:
        return unknown(
            f"{head.__name__}({body}, {index} in {members or 'its range'})", other_variables(value, x)
        )
    return written(head, value, (x, *ends))
