"""What a document says about its names, section by section."""

from __future__ import annotations

import bisect
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from symbolic.documents.chains import Chain, Statement, is_assignment
from symbolic.documents.formats.pieces import Place
from symbolic.documents.outline import Outline
from symbolic.documents.old.glossary import (
    PROBABILITIES,
    Definition,
    Glossary,
    call_of,
    calls_in,
    name_and_power,
)
from symbolic.documents.old.relations import has_constant
from symbolic.documents.old.spellings import spelling_of
from symbolic.documents.old.clauses import Side, statements
from symbolic.syntax.scanning import scan
from symbolic.documents.old.tokens import tokenise
from symbolic.documents.old.tree import Node, related, term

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
            further = [] if key in seen else self.entries.get(key, [])[-MOST_CANDIDATES:]
            seen.add(key)
            if any(self._leads_to(definition.body, name, seen) for _, definition in further):
                return True
        return False

    def candidates(self, key: str, chain: Chain, order: int) -> list[Definition]:
        """The definitions of a key, the likeliest first: the nearest before, the first, then those after."""
        found = self.entries.get(key, [])
        split = bisect.bisect_left(found, order, key=lambda pair: pair[0].order)
        near = [
            *reversed(found[max(split - MOST_CANDIDATES, 0) : split]),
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

    def key(self, name: Node) -> str:
        """The name of a symbol, or of the sequence that it is an element of."""
        element = self.glossary.element(name)
        return str(element.sequence if element else name)

    def keys(self, *nodes: Node) -> set[str]:
        return {self.key(part) for node in nodes for part in node.walk() if part.is_name}

    @cached_property
    def said_of(self) -> dict[str, list[Statement]]:
        """The statements that mention each name, in order."""
        found = defaultdict(list)
        for statement in sorted([*dict.fromkeys(self.statements), *self._densities()], key=lambda s: s.order):
            for key in self.keys(statement.node):
                found[key].append(statement)
        return found

    @cached_property
    def laws(self) -> dict[Node, list[Statement]]:
        found = defaultdict(list)
        for statement in sorted(dict.fromkeys(self.statements), key=lambda s: s.order):
            if statement.node.marks == (r"\sim",):
                found[statement.node.items[0]].append(statement)
        return found

    @cached_property
    def hints(self) -> list[Statement]:
        return sorted(
            (s for s in dict.fromkeys(self.statements) if s.source == "hint"), key=lambda s: s.order
        )

    @cached_property
    def assignments(self) -> dict[str, list[tuple[int, Chain]]]:
        found = defaultdict(list)
        for order, chain in self.context.chains[self.number]:
            if is_assignment(chain):
                found[self.key(chain.sides[0].node.core)].append((order, chain))
        return found

    def _densities(self) -> Iterator[Statement]:
        """A law for the argument of each density whose parameters are plain names."""
        for order, chain in self.context.chains[self.number]:
            for name, brackets in (call for side in chain.sides for call in calls_in(side.node)):
                plain = brackets.marks[:1] in ((";",), ("|",)) and all(map(name_and_power, brackets.items))
                if plain and spelling_of(name.text):
                    law = term([name, replace(brackets, args=brackets.args[2:])])
                    yield Statement(
                        related(brackets.items[0], r"\sim", law), chain.position, order, "density"
                    )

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
    def __init__(self, outline: Outline, place: Callable[[int], Place]) -> None:
        self.outline, self.place = outline, place
        self.formulas: dict[int, list[Node]] = defaultdict(list)
        self.chains: dict[int, list[tuple[int, Chain]]] = defaultdict(list)
        self._headed: dict[str, list[tuple[int, Chain]]] = defaultdict(list)
        self._stated: dict[str, list[Statement]] = defaultdict(list)
        self._sections: dict[int, Section] = {}
        for position, node in outline.formulas:
            self.formulas[position.section] += [node] if node else []
        for order, chain in enumerate(outline.chains):
            self.chains[chain.position.section].append((order, chain))
            if name := (name_and_power(chain.sides[0].node) or call_of(chain.sides[0].node)):
                self._headed[name[0].text].append((order, chain))
        for statement in outline.statements:
            for letter in names_in(statement.node):
                self._stated[letter].append(statement)

    def headed_by(self, letter: str, section: int) -> list[tuple[int, Chain]]:
        found = self._headed.get(letter, [])
        end = bisect.bisect_left(found, section, key=lambda pair: pair[1].position.section)
        return found[max(end - 1, 0) : end]

    def stated_of(self, letter: str, section: int) -> list[Statement]:
        """What this section says of a letter, or else what was last said of it; and opening hints."""
        found = self._stated.get(letter, [])
        first, start, end = (
            bisect.bisect_left(found, n, key=lambda s: s.position.section) for n in (1, section, section + 1)
        )
        earlier = [
            s
            for s in found[max(start - 3, 0) : start]
            if s.source != "hint" and s.position.section == found[start - 1].position.section
        ]
        return [*(found[start:end] or earlier), *(s for s in found[:first] if s.source == "hint")]

    def section(self, chain: Chain) -> Section:
        number = chain.position.section
        if number not in self._sections:
            self._sections = {number: Section(self, number)}
        return self._sections[number]
