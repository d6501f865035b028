"""Habits of typing that make a true step look false."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from symbolic.documents.links import Link
from symbolic.documents.scope import View
from symbolic.elaboration.readings import Misfit, Reading, read
from symbolic.elaboration.steps import Step
from symbolic.proving.decide import tested
from symbolic.syntax.clauses import Side
from symbolic.syntax.names import names_in
from symbolic.syntax.scanning import Unreadable, spelled
from symbolic.syntax.tree import Node, added, listed, renamed, term

_VARIANTS = {rf"\var{name}": rf"\{name}" for name in ("epsilon", "phi", "theta", "rho")} | {r"\ell": "l"}
_LAST_MARK = re.compile(r"(--+)?[(\[]\d{1,2}[)\]]$|(?<=\d)!$")


def by_its_typing(link: Link, view: View, reading: Reading) -> str:
    for words, step in (*_without_braces(link), *_in_one_shape(link), *_without_a_last_mark(link)):
        with suppress(Unreadable, Misfit):
            if step != link.step and tested(read(step, view.scope, reading.choices).claim) == "agrees":
                return f"it holds if {words}"
    return _by_a_font(link, view)


def _without_braces(link: Link) -> Iterator[tuple[str, Step]]:
    """A brace under a sum prints no brackets, so a minus before it may be its first term's alone."""

    def printed(side: Side) -> Node:
        starts = {token.at for token in side.tokens if token.note == "brace"}
        changes = {
            part: listed([added([first, term([listed([added(rest)])], "-")])])
            for part in side.node.walk()
            if part.is_bracket and part.at in starts and part.args[0].kind == "add"
            for first, *rest in [part.args[0].terms]
        }
        return renamed(side.node, changes)

    step = replace(link.step, left=printed(link.left), right=printed(link.right))
    yield "a brace stands for no brackets", step


def _in_one_shape(link: Link) -> Iterator[tuple[str, Step]]:
    """Some letters have two shapes, which few authors tell apart."""
    left, right = link.left.node, link.right.node
    names = names_in(left, right)
    for name in (name for name in names if name.text in _VARIANTS):
        if (other := replace(name, text=_VARIANTS[name.text])) in names:
            step = replace(link.step, left=renamed(left, {name: other}), right=renamed(right, {name: other}))
            yield f"{name} is {other}", step


def _without_a_last_mark(link: Link) -> Iterator[tuple[str, Step]]:
    """An equation's number may be typed by hand, and a result may end in an exclamation."""
    tokens = link.right.tokens
    for start in range(max(len(tokens) - 7, 1), len(tokens)):
        text = spelled(tokens[start - 1 :])
        mark = _LAST_MARK.match(text, len(tokens[start - 1].text))
        if mark and (mark[1] or mark[0] == "!" or tokens[start].spaced):
            if node := Side.of(list(tokens[:start])).node:
                yield f"the last {mark[0]} is no part of it", replace(link.step, right=node)
            return


def _by_a_font(link: Link, view: View) -> str:
    """Nobody tells two arrays apart by the font of a subscript."""
    left, right = (set(names_in(side.node)) for side in (link.left, link.right))
    for name in sorted(
        (x for x in left ^ right if x.is_bold and len(x.args) == 1 and x.args[0].is_name), key=str
    ):
        script = name.args[0]
        font = script.letter if script.is_bold else rf"\mathbf{{{script.text}}}"
        if str(other := replace(name, args=(replace(script, text=font),))) in view.scope.glossary.names:
            return f"{name} may be meant for {other}"
    return ""
