"""Assumptions, which commas cut into pieces: `a, b > 0`, `k = 0, 1, ..., n`, `X, Y random`."""

import re
from collections.abc import Sequence
from dataclasses import replace

from symbolic.syntax.clauses import Side, clauses
from symbolic.syntax.grammar import RELATIONS, parse
from symbolic.syntax.runs import run_of, with_runs
from symbolic.syntax.scanning import Token, Unreadable, spelled
from symbolic.syntax.tree import Node, listed, related, spanning

PROPERTIES = (
    "random",
    "density",
    "iid",
    "independent",
    "symmetric",
    "invertible",
    "constant",
    "matrix",
    "vector",
)
_CONNECTIVES = ("", ",", ".", ";", "and", r"\forall", "for", "for all", "for each", "for every")


def statements(tokens: list[Token]) -> list[Node]:
    """The assumptions in a text that holds nothing else."""
    # Where two conditions are joined by "or", the word is no break between clauses.
    tokens = [t._replace(text=r"\lor", kind="mark") if t.text == "or" else t for t in tokens if t.text != "$"]
    if (stated := _of_a_property(tokens)) is not None:
        return stated
    if any(token.text in (r"\lor", r"\land", r"\lnot") for token in tokens):
        from_logic = parse(tokens)
        return list(from_logic.args) if from_logic.kind == "and" else [from_logic]
    items: list[Node] = []
    for clause in clauses(tokens):
        if error := next((side.error for side in clause.sides if side.error), None):
            raise error
        if clause.lead.strip(", ") not in _CONNECTIVES or clause.continues:
            raise Unreadable(f"cannot read `{clause.lead or clause.relations[0].text}`", clause.sides[0].at)
        is_quantifier = clause.lead.strip(", ") in _CONNECTIVES[5:] and clause.node.is_name
        items += [clause.node] * (not is_quantifier)
    if not items or tokens[-1].kind == "prose":
        raise Unreadable("expected a condition, such as x > 0", tokens[-1].at if tokens else 0)
    return listed_conditions(items)


def _of_a_property(tokens: list[Token]) -> list[Node] | None:
    """`X, Y random` and `x_i iid given theta`, as relations such as `X is random`."""
    words = [
        re.fullmatch(rf"(?:are |is )?({'|'.join(PROPERTIES)})( given)?", t.text.replace(".", ""))
        for t in tokens
    ]
    place = next((n for n, found in enumerate(words) if found), None)
    if not place or not (found := words[place]) or any(token.text in RELATIONS for token in tokens):
        return None
    rest = [token for token in tokens[place + 1 :] if token.text not in ("given", "|", r"\mid")]
    subject = Side.of([*tokens[:place], *[Token("|", tokens[place].at)] * bool(rest), *rest], as_list=True)
    if subject.error:
        raise subject.error
    node, word = subject.node, Node("word", found[1])
    bar = next((n for n, mark in enumerate(node.marks) if mark == "|"), len(node.marks)) + 1
    names, given = (with_runs(node.items[:bar]), node.args[2 * bar - 1 :]) if node.marks else ([node], ())
    if word.text == "independent" and len(names) > 1:
        rests = (spanning("group", "{ }", (*listed(names[n:]).args, *given)) for n in range(1, len(names)))
        return [related(name, r"\perp", others) for name, others in zip(names, rests, strict=False)]
    return [
        related(spanning("group", "{ }", (name, *given)) if given else name, "is", word) for name in names
    ]


def listed_conditions(items: Sequence[Node]) -> list[Node]:
    r"""Spell out `a, b > 0`, `0 < a, b < 1`, `x_1, \dots, x_n > 0` and `k = 0, 1, \dots, n`."""
    conditions: list[Node] = []
    waiting: list[Node] = []
    for item in [*items, Node("end")]:
        if not item.is_condition and item.kind != "end":
            waiting.append(item)
            continue
        last = conditions[-1] if conditions else item
        if waiting and item.kind == "relation" and (run := run_of([*waiting, item.items[0]])):
            item, waiting = replace(item, args=(run, *item.args[1:])), []
        if waiting and last is not item and last.marks == ("=",) and not all(n.is_name for n in waiting):
            conditions[-1] = related(last.items[0], r"\in", listed([last.items[1], *waiting], r"\{ \}"))
        elif waiting and (item.kind != "relation" or not all(name.core.is_name for name in waiting)):
            raise Unreadable("expected a condition, such as x > 0", waiting[0].at)
        elif item.kind == "relation":
            opens = last is not item and len(last.marks) == 1 and last.items[0].kind == "number"
            before = (
                last.args[:2] if opens and item.items[0].is_name and last.marks[0] == item.marks[0] else ()
            )
            conditions += [spanning("relation", "", (*before, name, *item.args[1:])) for name in waiting]
            if before:
                conditions.append(spanning("relation", "", (*last.args[2:], *item.args[1:])))
                item = spanning("relation", "", (*before, *item.args))
        waiting = []
        conditions += [item] * (item.kind != "end")
    return conditions


def with_both_signs(tokens: list[Token]) -> list[Token]:
    r"""`y = \pm 1` and `y \in \{\pm 1\}` as `y \in \{-1, 1\}`."""
    for place, sign in enumerate(tokens):
        if sign.text != r"\pm":
            continue
        before, (value, *after) = tokens[max(place - 1, 0)], tokens[place + 1 : place + 3] or [sign]
        is_whole = value.kind == "digit" and spelled(after) in ("", r"\}", ",", ".")
        if is_whole and before.text in ("=", r"\{"):
            both = [sign._replace(text="-"), value, sign._replace(text=","), value]
            if before.text == "=":
                marks = [before._replace(text=text) for text in (r"\in", r"\{")]
                both = [*marks, *both, value._replace(text=r"\}", kind="mark")]
            return [*tokens[: place - (before.text == "=")], *both, *with_both_signs(tokens[place + 2 :])]
    return tokens
