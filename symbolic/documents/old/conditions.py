"""Inequalities and memberships."""

from __future__ import annotations

from dataclasses import replace
from itertools import pairwise
from typing import TYPE_CHECKING

import sympy as sp

from symbolic.algebra.building import SIGNS_OF, is_infinity, negation, relation
from symbolic.algebra.types import Condition, Expr
from symbolic.documents.old.tree import Node, related
from symbolic.proving.scalar.unevaluated import worked_out, written
from symbolic.syntax.scanning import Unreadable

if TYPE_CHECKING:
    from symbolic.documents.old.elaborate import Meaning

COMPARISONS = {"=": sp.Eq, ":=": sp.Eq, r"\ne": sp.Ne, "<": sp.Lt, ">": sp.Gt, r"\le": sp.Le, r"\ge": sp.Ge}
# The ornaments of a set of numbers, and how they compare its members with 0.
_SIGNS = {"+": sp.Gt, ">0": sp.Gt, "++": sp.Gt, "*": sp.Ne, "-": sp.Lt, "<0": sp.Lt, "0": sp.Ge, "ge0": sp.Ge}
_SIGNS |= {"+0": sp.Ge, "le0": sp.Le}


def is_condition(node: Node) -> bool:
    return node.kind in ("relation", "and", "or", "not")


def whole(value: Expr) -> Condition:
    return sp.S(bool(value.is_Integer)) if value.is_Number else written(sp.Contains, value, sp.S.Integers)


def compared(kind: type, left: Expr, right: Expr) -> Condition:
    if is_infinity(left) or is_infinity(right):
        return sp.S((1 if left is sp.oo or right is -sp.oo else -1) in SIGNS_OF[kind])
    return relation(left, SIGNS_OF[kind], right)


def condition_of(meaning: Meaning, node: Node) -> Condition:
    if node.kind == "group" and len(node.args) == 1:
        return condition_of(meaning, node.args[0])
    if node.kind in ("and", "or"):
        return (sp.And if node.kind == "and" else sp.Or)(*(condition_of(meaning, arg) for arg in node.args))
    if node.kind == "not":
        return negation(condition_of(meaning, node.args[0]))
    if node.kind == "group" and set(node.marks) == {","}:
        return sp.And(*(condition_of(meaning, part) for part in listed_conditions(node.items)))
    if node.kind != "relation":
        raise Unreadable("expected a condition, such as x > 0", node.at)
    parts = []
    for mark, (left, right) in zip(node.args[1::2], pairwise(node.items), strict=True):
        if mark.text in COMPARISONS:
            parts.append(compared(COMPARISONS[mark.text], meaning.value(left), meaning.value(right)))
        elif mark.text in (r"\in", r"\notin"):
            member = membership(meaning, meaning.value(left), right)
            parts.append(member if mark.text == r"\in" else negation(member))
        else:
            raise Unreadable(f"cannot read `{mark.text}` in a condition", mark.at)
    return sp.And(*parts)


def listed_conditions(items: tuple[Node, ...] | list[Node]) -> list[Node]:
    r"""Spell out `a, b > 0`, `0 < a, b < 1` and `k = 0, 1, \dots, n`, which commas cut into pieces."""
    conditions: list[Node] = []
    waiting: list[Node] = []
    for item in [*items, Node("end")]:
        if not is_condition(item) and item.kind != "end":
            waiting.append(item)
            continue
        last = conditions[-1] if conditions else item
        subject = item.items[0] if item.kind == "relation" else item
        if (
            waiting
            and is_dots(waiting[-1])
            and subject.args
            and subject.is_name
            and waiting[0].text == subject.text
        ):
            item, waiting = replace(item, args=(for_every_index(subject), *item.args[1:])), []
        if waiting and last is not item and last.marks == ("=",) and not _are_names(waiting):
            members = [last.items[1], *waiting]
            commas = [part for member in members for part in (member, Node("mark", ","))]
            choices = Node("group", r"\{ \}", tuple(commas[:-1]), last.at)
            conditions[-1] = related(last.items[0], r"\in", choices)
        elif waiting and (item.kind != "relation" or any(not name.is_name for name in waiting)):
            raise Unreadable("expected a condition, such as x > 0", waiting[0].at)
        elif item.kind == "relation":
            opens = last is not item and len(last.marks) == 1 and last.items[0].kind == "number"
            before = (
                last.args[:2] if opens and item.items[0].is_name and last.marks[0] == item.marks[0] else ()
            )
            conditions += [Node("relation", "", (*before, name, *item.args[1:]), name.at) for name in waiting]
            if before:
                conditions.append(Node("relation", "", (*last.args[2:], *item.args[1:]), item.at))
                item = Node("relation", "", (*before, *item.args), item.at)
        waiting = []
        conditions += [item] * (item.kind != "end")
    return conditions


def for_every_index(last: Node) -> Node:
    r"""x_i, for the x_n that ends `x_1, \dots, x_n`."""
    return replace(last, args=(*last.args[:-1], Node("name", "i")))


def _are_names(nodes: list[Node]) -> bool:
    return all(node.is_name for node in nodes)


def is_dots(node: Node) -> bool:
    return len(node.factors) == 1 and node.factors[0].is_mark(r"\dots")


def whole_range(meaning: Meaning, members: Node) -> tuple[Expr, Expr] | None:
    r"""The ends of `\{1, \dots, n\}`, `[n]` or `\mathbb{N}`."""
    if members.kind == "word" and members.text in (r"\mathbb{N}", r"\mathbb{Z}"):
        return (
            (sp.S(int(not members.args)), sp.oo)
            if "N" in members.text
            else None
            if members.args
            else (-sp.oo, sp.oo)
        )
    if members.kind == "group" and members.text == "[ ]" and len(members.args) == 1:
        return sp.S.One, meaning.value(members.args[0])
    items = members.items
    dots = [place for place, item in enumerate(items) if is_dots(item)]
    if members.text != r"\{ \}" or not dots:
        return None
    values = [meaning.value(item) for item in items if not is_dots(item)]
    runs = values[: dots[0]], values[dots[0] :]
    if (
        len(dots) > 1
        or not runs[0]
        or any(worked_out(b) - worked_out(a) != 1 for r in runs for a, b in pairwise(r))
    ):
        raise Unreadable("only consecutive whole numbers can be left out with dots", members.at)
    return runs[0][0], runs[1][-1] if runs[1] else sp.oo


def membership(meaning: Meaning, value: Expr, members: Node) -> Condition:
    zero = sp.S.Zero
    if members.kind == "word" and members.text[:10] in (r"\mathbb{R}", r"\mathbb{Z}", r"\mathbb{N}"):
        kind, ornament = members.text[8], members.text[11:] + "".join(map(str, members.args))
        if ornament and ornament not in _SIGNS:
            raise Unreadable("cannot read this set", members.at)
        sign = sp.Gt if kind == "N" and ornament in ("", "*") else _SIGNS.get(ornament)
        return sp.And(kind == "R" or whole(value), sign is None or compared(sign, value, zero))
    if ends := whole_range(meaning, members):
        return sp.And(whole(value), compared(sp.Ge, value, ends[0]), compared(sp.Le, value, ends[1]))
    if members.kind == "group" and set(members.marks) <= {","}:
        values = [meaning.value(item) for item in members.items]
        if members.text == r"\{ \}":
            if all(v.is_Integer for v in values) and sorted(values) == list(
                range(min(values), max(values) + 1)
            ):
                return sp.And(
                    whole(value), compared(sp.Ge, value, min(values)), compared(sp.Le, value, max(values))
                )
            return sp.Or(*(compared(sp.Eq, value, member) for member in values))
        if len(values) == 2 and members.text[0] in "([":
            above, below = (
                sp.Gt if members.text[0] == "(" else sp.Ge,
                sp.Lt if members.text[-1] == ")" else sp.Le,
            )
            return sp.And(compared(above, value, values[0]), compared(below, value, values[1]))
    raise Unreadable("cannot read this set", members.at)
