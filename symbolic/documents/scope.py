"""What a document says, as seen from one of its chains."""

from __future__ import annotations

import bisect
from collections.abc import Sequence
from functools import cached_property

from symbolic.documents.chains import Chain, Statement, chain_node, is_number
from symbolic.documents.context import Context
from symbolic.documents.old.elaborate import Setting
from symbolic.documents.old.glossary import Definition, calls_in, name_and_power
from symbolic.documents.old.tokens import GREEK
from symbolic.documents.old.tree import Node

# How many statements about one name are looked at, on either side.
NEARBY = 10


class View:
    """The context of one chain."""

    def __init__(self, context: Context, chain: Chain, order: int) -> None:
        self.context, self.chain, self.order = context, chain, order
        self.section = context.section(chain)
        self.glossary = self.section.glossary

    def _nearest(self, statements: list[Statement]) -> list[Statement]:
        """Those that reach this chain, the nearest first: any before it, and later ones in its block."""
        split, block = (
            bisect.bisect_right(statements, self.order, key=lambda s: s.order),
            self.chain.position.block,
        )
        before = [
            s
            for s in reversed(statements[max(split - NEARBY, 0) : split])
            if s.source != "density" or s.position.block == block
        ]
        after = [
            s for s in statements[split : split + NEARBY] if s.source != "hint" and s.position.block == block
        ]
        return [s for s in before + after if s.display in (None, self.chain.display)]

    def _laws_of(self, subject: Node) -> list[Statement]:
        """Of several laws for a variable, only the nearest holds."""
        near = self._nearest(self.section.laws.get(subject, []))
        return [statement for statement in near if statement.order == near[0].order]

    def conditions(self, keys: set[str]) -> list[Node]:
        """What is said of some names, the surest first."""
        said = [s for key in sorted(keys) for s in self._nearest(self.section.said_of.get(key, []))]
        said = [
            s
            for s in said
            if s.node.marks != (r"\sim",) or s.source == "density" or s in self._laws_of(s.node.items[0])
        ]
        said.sort(key=lambda s: (s.source == "density", s.order > self.order, abs(self.order - s.order)))
        hints = [s.node for s in self._hints if not keys.isdisjoint(self.section.keys(s.node))]
        local = [node for node in self.chain.conditions if not keys.isdisjoint(self.section.keys(node))]
        return list(dict.fromkeys([*local, *hints, *(s.node for s in said)]))

    @cached_property
    def _hints(self) -> list[Statement]:
        return [s for s in reversed(self.section.hints) if s.order <= self.order]

    @cached_property
    def laws(self) -> dict[str, Node]:
        found = {}
        for subject in self.section.laws:
            nodes = {
                s.node.items[1] for s in self._laws_of(subject) if s.position.section == self.section.number
            }
            found |= {str(subject): nodes.pop()} if len(nodes) == 1 else {}
        return found

    @cached_property
    def hinted(self) -> dict[str, Definition]:
        nodes = [s.node for s in reversed(self._hints) if s.node.marks in (("=",), (":=",))]
        return {key: d for node in nodes for key, d in self.glossary.definitions(*node.items) if d.power == 1}

    @cached_property
    def rows(self) -> list[Chain]:
        """The chains of this display."""
        near = self.context.outline.chains[max(self.order - 100, 0) : self.order + 100]
        return [chain for chain in near if chain.display == self.chain.display and not chain.inline]

    @cached_property
    def subjects(self) -> list[list[Node]]:
        """The variables that a ∝ in this chain may be meant in, the likeliest first."""
        head = self.chain.sides[0].node
        calls = [call for call in calls_in(head) if call[0].text not in ("log", "ln", "exp", r"\Gamma", "B")]
        if not calls:
            return []
        brackets = calls[0][1]
        bar = next((n + 1 for n, mark in enumerate(brackets.marks) if mark != ","), len(brackets.items))
        items = [item for call in calls for item in call[1].items if name_and_power(item)]
        first = [item for item in brackets.items[:bar] if name_and_power(item)]
        greek = [item for item in first if item.core.text in GREEK]
        if len(calls) == 1 and greek and (len(greek) == len(first) or bar == len(brackets.items)):
            return [greek]
        others = [item for item in dict.fromkeys(items) if item not in first]
        options = [first, others, *([item] for item in dict.fromkeys(items))]
        return [option for place, option in enumerate(options) if option and option not in options[:place]]

    def setting(self, *, symbols: bool, values: Sequence[Node] = ()) -> Setting:
        """With `symbols`, names such as a_n are replaced by what defines them; functions always are."""
        own = str(self.chain.sides[0].node)
        assigned = {key: d for node in values for key, d in self.glossary.definitions(*node.items)}

        def definitions(key: str) -> list[Definition]:
            if fixed := assigned.get(key) or self.hinted.get(key):
                return [fixed]
            found = self.section.candidates(key, self.chain, self.order)
            return [d for d in found if (symbols or not d.is_of_a_symbol) and str(d.head) != own]

        conventions = {
            law: name
            for order, chosen in self.context.outline.conventions
            if order <= self.order
            for law, name in chosen.items()
        }
        subject = self.subjects[0][0] if self.subjects and len(self.subjects[0]) == 1 else None
        return Setting(self.glossary, definitions, self.laws, conventions, document=True, subject=subject)

    def assignments(self, keys: set[str]) -> list[Node]:
        """The latest numerical value that the section gives to each name, outside any finished case."""
        found: dict[Node, Node] = {}
        for values in (self.section.assignments.get(key, []) for key in sorted(keys)):
            split = bisect.bisect_left(values, self.order, key=lambda pair: pair[0])
            for order, chain in values[max(split - NEARBY, 0) : split + NEARBY]:
                open_case = (
                    chain.position.passage == self.chain.position.passage or chain.position.part != "proof"
                )
                if chain is not self.chain and (order < self.order and open_case or chain in self.rows):
                    found[chain.sides[0].node] = chain_node(chain)
        return list(found.values())

    @property
    def local_values(self) -> list[Node]:
        return [
            c
            for c in self.chain.conditions
            if c.marks == ("=",) and c.items[0].core.is_name and is_number(c.items[1])
        ]
