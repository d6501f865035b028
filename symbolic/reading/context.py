"""What a document says about its names, as seen from one of its chains."""

from __future__ import annotations

import bisect
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from symbolic.reading.clauses import Side, statements
from symbolic.reading.glossary import PROBABILITIES, Definition, Glossary, call_of, calls_in, name_and_power
from symbolic.reading.meaning import Setting
from symbolic.reading.outline import Chain, Outline, Statement, chain_node, is_assignment, is_number
from symbolic.reading.relations import has_constant
from symbolic.reading.spellings import spelling_of
from symbolic.reading.tokens import GREEK, scan, tokenise
from symbolic.reading.tree import Node, term

MOST_CANDIDATES = 5
_SHARES = {"Dir": 0, "Dirichlet": 0, "Mult": -1, "Multinomial": -1, "Cat": -1, "Categorical": -1}


@dataclass(frozen=True, eq=False)
class Entry:
    """An expression that a chain equates with its first side, or makes proportional to it."""

    chain: Chain
    order: int
    side: Side
    exact: bool


def names_in(*nodes: Node) -> set[str]:
    """The letters in some formulas, without their subscripts."""
    return {part.text for node in nodes for part in node.walk() if part.is_name}


def entries_of(chain: Chain, order: int) -> Iterator[Entry]:
    exact = True
    for relation, side in zip(chain.relations, chain.sides[1:], strict=False):
        # `f'(x) = 0` sets a quantity to zero, and says nothing of it in general.
        if relation.text not in ("=", ":=", "=:", r"\propto") or side.node.text == "0":
            return
        exact &= relation.text != r"\propto"
        yield Entry(chain, order, side, exact)
        if has_constant(side.node) and not all(has_constant(later.node) for later in chain.sides[1:]):
            return


def is_special_case(chain: Chain) -> bool:
    supposed = re.search(r"\b(if|when|case)\b", f"{chain.sentence} {chain.after}", re.IGNORECASE)
    return any(c.marks == ("=",) for c in chain.conditions) or bool(supposed and chain.conditions)


class Section:
    """The names of one section, which may lean on those of earlier ones."""

    def __init__(self, context: Context, number: int) -> None:
        self.context, self.number = context, number
        formulas = context.formulas[number]
        own = context.chains[number]
        letters = names_in(*formulas)
        inherited = [found[-1] for letter in sorted(letters) if (found := context.headed_by(letter, number))]
        borrowed = [side.node for _, chain in inherited for side in chain.sides]
        self.statements = [
            s for letter in sorted(letters | names_in(*borrowed)) for s in context.stated_of(letter, number)
        ]
        nodes = [*formulas, *borrowed, *(s.node for s in self.statements)]
        self.glossary = Glossary(
            nodes, [n for n in formulas if n.is_index_range and n.items[0].text in "ijknutm"]
        )
        if (
            number in context.outline.about_matrices
            or letters & {"tr", "Tr", "det", "diag"}
            or any(name[0].isupper() for name in self.glossary.matrices)
        ):
            self.glossary.expect_matrices()
        self.entries: dict[str, list[tuple[Entry, Definition]]] = defaultdict(list)
        self.origins: dict[int, Entry] = {}
        for order, chain in sorted([*inherited, *own], key=lambda pair: pair[0]):
            if not is_assignment(chain) and not chain.ragged:
                self._index(chain, order)

    def _index(self, chain: Chain, order: int) -> None:
        head = chain.sides[0].node
        for entry in (entry for entry in entries_of(chain, order) if not has_constant(entry.side.node)):
            pairs = [(head, entry.side.node)]
            accumulates = any(node.kind in ("operator", "integral") for node in head.walk())
            if entry.exact and entry.side.node.is_name and (accumulates or chain.relations[0].text == "=:"):
                # `\sum_i x_i = s` names its left side.
                pairs = [(entry.side.node, head)]
            for key, definition in (
                d for pair in pairs for d in self.glossary.definitions(*pair, exact=entry.exact)
            ):
                if definition.is_of_a_symbol and (
                    definition.body.marks or self._leads_to(definition.body, definition.head, set())
                ):
                    continue
                if all(definition.body != other.body for _, other in self.entries[key][-MOST_CANDIDATES:]):
                    self.entries[key].append((entry, definition))
                    self.origins[id(definition)] = entry

    def _leads_to(self, body: Node, name: Node, seen: set[str]) -> bool:
        """Whether a definition would close a circle, as x = z + 1 does after z = x - 1."""
        for node in (node for node in body.walk() if node.is_name):
            element = self.glossary.element(node)
            key = element.key if element and str(node) not in self.entries else str(node)
            if node == name or element and element.key == getattr(self.glossary.element(name), "key", None):
                return True
            if key not in seen and not seen.add(key):
                if any(
                    self._leads_to(d.body, name, seen)
                    for _, d in self.entries.get(key, [])[-MOST_CANDIDATES:]
                ):
                    return True
        return False

    def candidates(self, key: str, chain: Chain, order: int) -> list[Definition]:
        """The definitions of a key, the likeliest first: the nearest before, the first, then those after."""
        found = self.entries.get(key, [])
        split = bisect.bisect_left(found, order, key=lambda pair: pair[0].order)
        near = [
            *found[:split][: -MOST_CANDIDATES - 1 : -1],
            *found[:1],
            *found[split : split + 2 * MOST_CANDIDATES],
            *found[-1:],
        ]

        def rank(pair: tuple[Entry, Definition]) -> tuple[bool, ...]:
            other = pair[0].chain
            foreign = is_special_case(other) and other.conditions != chain.conditions
            return (
                foreign,
                other.position.section != self.number,
                not pair[0].exact,
                other.position.block != chain.position.block,
            )

        pairs = sorted((pair for pair in dict.fromkeys(near) if pair[0].chain is not chain), key=rank)
        return [
            definition for entry, definition in pairs if rank((entry, definition))[:2] == rank(pairs[0])[:2]
        ]

    @cached_property
    def densities(self) -> dict[int, list[Node]]:
        """By block, a law for the argument of each density whose parameters are plain names."""
        found: dict[int, dict[Node, Node]] = defaultdict(dict)
        for _, chain in self.context.chains[self.number]:
            for name, brackets in (call for side in chain.sides for call in calls_in(side.node)):
                if (
                    brackets.marks[:1] in ((";",), ("|",))
                    and spelling_of(name.text)
                    and all(map(name_and_power, brackets.items))
                ):
                    law = term([name, replace(brackets, args=brackets.args[2:])])
                    found[chain.position.block].setdefault(
                        brackets.items[0],
                        Node("relation", "", (brackets.items[0], Node("mark", r"\sim"), law)),
                    )
        return {block: list(laws.values()) for block, laws in found.items()}

    @cached_property
    def uses(self) -> dict[str, list[Chain]]:
        found = defaultdict(list)
        for _, chain in self.context.chains[self.number]:
            for name in {str(node) for side in chain.sides for node in side.node.walk() if node.is_name}:
                found[name].append(chain)
        return found

    @cached_property
    def primitive(self) -> set[str]:
        """Symbols that the model is stated in, which no relation in the prose is likely to define."""
        calls = (call for formula in self.context.formulas[self.number] for call in calls_in(formula))
        nodes = [s.node for s in self.statements if s.node.marks == (r"\sim",)]
        nodes += [
            call[1]
            for call in calls
            if (call[0].text in PROBABILITIES or call[1].marks[:1] in ((";",), ("|",)))
        ]
        return {
            label
            for node in nodes
            for n in node.walk()
            if n.is_name
            for label in (str(n), n.text.lstrip("\\"))
        }

    @cached_property
    def totals(self) -> list[Node]:
        """What a Dirichlet or a multinomial law implies: shares add up to 1, and counts to n."""
        found = []
        for node in (n for f in self.context.formulas[self.number] for n in f.walk()):
            law = node.items[1] if node.marks == (r"\sim",) else node
            if (call := call_of(law)) and call[0].text in _SHARES:
                items = [*(node.items[:1] if law is not node else ()), *call[1].items]
                totals = [
                    (items[_SHARES[call[0].text]], "1"),
                    *([(items[0], str(items[1]))] if len(items) == 3 else []),
                ]
                found += [
                    rf"\sum_j {name.text}_j = {total}"
                    for name, total in totals
                    if name.is_name and len(total) == 1
                ]
        return [node for text in dict.fromkeys(found) for node in statements(tokenise(scan(text)))]


class Context:
    def __init__(self, outline: Outline) -> None:
        self.outline = outline
        self.formulas: dict[int, list[Node]] = defaultdict(list)
        self.chains: dict[int, list[tuple[int, Chain]]] = defaultdict(list)
        self._headed: dict[str, list[tuple[int, Chain]]] = defaultdict(list)
        self._stated: dict[str, dict[Node, list[Statement]]] = defaultdict(lambda: defaultdict(list))
        self._sections: dict[int, Section] = {}
        for position, node in outline.formulas:
            self.formulas[position.section] += [node] if node else []
        for order, chain in enumerate(outline.chains):
            self.chains[chain.position.section].append((order, chain))
            if name := (name_and_power(chain.sides[0].node) or call_of(chain.sides[0].node)):
                self._headed[name[0].text].append((order, chain))
        for statement in outline.statements:
            for letter in names_in(statement.node):
                self._stated[letter][statement.node].append(statement)

    def headed_by(self, letter: str, section: int) -> list[tuple[int, Chain]]:
        found = self._headed.get(letter, [])
        return found[: bisect.bisect_left(found, section, key=lambda pair: pair[1].position.section)][-1:]

    def stated_of(self, letter: str, section: int) -> list[Statement]:
        """What this section says of a letter, and the last things that were said of it before."""
        found = [
            s
            for copies in self._stated.get(letter, {}).values()
            for s in copies
            if s.position.section <= section
        ]
        own = [s for s in found if s.position.section == section or s.hinted and s.position.section == 0]
        earlier = sorted((s for s in found if s not in own and not s.hinted), key=lambda s: s.order)
        return [
            *own,
            *(s for s in earlier[-3:] if not own and s.position.section == earlier[-1].position.section),
        ]

    def section(self, chain: Chain) -> Section:
        number = chain.position.section
        if number not in self._sections:
            self._sections = {number: Section(self, number)}
        return self._sections[number]


class View:
    """The context of one chain."""

    def __init__(self, context: Context, chain: Chain, order: int) -> None:
        self.context, self.chain, self.order = context, chain, order
        self.section = context.section(chain)
        self.glossary = self.section.glossary

    @cached_property
    def statements(self) -> list[Statement]:
        """Hints first, then the rest by nearness. Of several laws for a variable, only the nearest holds."""
        usable = [
            s
            for s in dict.fromkeys(self.section.statements)
            if s.order <= self.order or not s.hinted and s.position.block == self.chain.position.block
        ]
        usable = [s for s in usable if s.display in (None, self.chain.display)]
        usable.sort(key=lambda s: (not s.hinted, s.order > self.order, abs(self.order - s.order)))
        found, laws = [], {}
        for statement in usable:
            subject = statement.node.items[0] if statement.node.marks == (r"\sim",) else None
            if subject is None or laws.setdefault(subject, statement.order) == statement.order:
                found.append(statement)
        return found

    @cached_property
    def laws(self) -> dict[str, Node]:
        found: dict[str, set[Node]] = defaultdict(set)
        for statement in self.statements:
            if statement.node.marks == (r"\sim",) and statement.position.section == self.section.number:
                found[str(statement.node.items[0])].add(statement.node.items[1])
        return {name: next(iter(nodes)) for name, nodes in found.items() if len(nodes) == 1}

    @cached_property
    def hinted(self) -> dict[str, Definition]:
        nodes = [s.node for s in reversed(self.statements) if s.hinted and s.node.marks in (("=",), (":=",))]
        return {
            key: found
            for node in nodes
            for key, found in self.glossary.definitions(*node.items)
            if found.power == 1
        }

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

    def assignments(self, letters: Iterable[str]) -> list[Node]:
        """The latest numerical value that the section gives to each letter, outside any finished case."""
        found: dict[Node, Node] = {}
        here, letters = self.chain.position, set(letters)
        for order, chain in self.context.chains[self.section.number]:
            near = order < self.order and (
                chain.position.passage == here.passage or chain.position.part != "proof"
            )
            if (
                (near or chain.display == self.chain.display and not chain.inline)
                and chain is not self.chain
                and chain.sides[0].node.core.text in letters
                and is_assignment(chain)
            ):
                found[chain.sides[0].node] = chain_node(chain)
        return list(found.values())

    def was_seen(self, name: str) -> bool:
        """Whether a symbol stands in any other chain of the section."""
        return any(chain is not self.chain for chain in self.section.uses.get(name, ()))

    @property
    def local_values(self) -> list[Node]:
        return [
            c
            for c in self.chain.conditions
            if c.marks == ("=",) and c.items[0].core.is_name and is_number(c.items[1])
        ]
