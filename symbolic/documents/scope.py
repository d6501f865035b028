"""What a document has said, as seen from one of its chains. A name has one binding at a time."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from copy import copy
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from typing import Generic, TypeVar, cast

from symbolic.documents.bindings import (
    Binding,
    defined_by,
    is_a_definition,
    may_define,
    may_restrict,
    restricted,
    without_circles,
    without_conclusions,
)
from symbolic.documents.chains import LAWS, Chain, Position, Region, Statement, is_number
from symbolic.documents.lifetimes import (
    current,
    is_a_bound,
    is_restricted,
    is_set_for,
    last_turn,
)
from symbolic.documents.outline import Outline
from symbolic.documents.phrasing import CONTRASTS, DENIES, NEGATES, OPTIMISES, SUPPOSES
from symbolic.documents.references import cited_labels, conclusion
from symbolic.elaboration.definitions import Definition
from symbolic.elaboration.glossary import Glossary
from symbolic.elaboration.inference import shown_kinds
from symbolic.elaboration.reader import Fork
from symbolic.elaboration.scope import Kind, Scope, usual_kind
from symbolic.syntax.clauses import Side
from symbolic.syntax.names import UPWARD, call_of, mentions, name_and_power, names_in
from symbolic.syntax.tree import Node, related

# How many chains and statements back, and on, a step looks.
BEHIND, AHEAD = 400, 25
# How many formulas may use a name before the one that defines it.
FRESH = 3
# How many statements back a law is still tried, once its section has ended.
RECENT = 30
# How many chains and statements back an equation is still used, and a name may be set free.
NEAR = 80
_LAWS = frozenset(LAWS)
Entry = TypeVar("Entry", Chain, Statement)


@dataclass(frozen=True)
class View:
    scope: Scope
    bindings: Mapping[Definition, Binding]
    # The keys of values that hold for a special case. They are put in only for a name that one side has lost.
    special: frozenset[str]
    # The factors in such as X = QR, which have properties that go unsaid, and those called orthogonal.
    factors: frozenset[str]
    # The equations that are no identities and have a side in these keys alone, newest first.
    equations: Callable[[Set[str]], list[Node]]
    # How the text's own densities have shown the parameters of named laws to be meant.
    ways: Mapping[Fork, int]
    # The earlier equations and bounds that the step refers to by their labels.
    cited: Sequence[Node]

    def defining(self, definition: Definition) -> "View":
        view = self._with(dict.fromkeys(definition.keys, (definition,)))
        return replace(view, special=self.special - set(definition.keys))

    def without(self, keys: Sequence[str]) -> "View":
        return self._with(dict.fromkeys(keys, ()))

    def _with(self, changes: Mapping[str, Sequence[Definition]]) -> "View":
        # To go through the definitions would make the chain's outcome depend on all of them.
        definitions = cast(dict[str, Sequence[Definition]], copy(self.scope.definitions))
        definitions.update(changes)
        for key in (key for key, found in changes.items() if not found):
            del definitions[key]
        return replace(self, scope=replace(self.scope, definitions=definitions))

    def given(self, names: Sequence[Node]) -> "View":
        """What is conditioned on stays as it is, whatever it is made of."""
        facts = [f for f in self.scope.facts if not (f.marks == ("with",) and f.items[0] in names)]
        return replace(self, scope=replace(self.scope, facts=facts)) if facts != self.scope.facts else self

    def assuming(self, *facts: Node) -> "View":
        return replace(self, scope=replace(self.scope, facts=[*self.scope.facts, *facts]))


@dataclass
class Record:
    """What checking has shown of a chain."""

    defines: bool = True
    equations: list[Node] = field(default_factory=list)
    blamed: set[int] = field(default_factory=set)
    # Whether an equation in it has been judged by its solution.
    is_solved: bool = False
    # The parameters of named laws, as a density in it shows them to be meant.
    ways: dict[Fork, int] = field(default_factory=dict)


class _Index(Generic[Entry]):
    """Some of a document's entries, by their places among all of them."""

    def __init__(self, order: Mapping[Chain | Statement, int], entries: list[Entry]) -> None:
        self.members, self._entries, self._places = set(entries), entries, [order[e] for e in entries]

    def between(self, start: int, end: int) -> list[Entry]:
        return self._entries[bisect_left(self._places, start) : bisect_left(self._places, end)]

    def behind(self, place: int) -> list[Entry]:
        """Those that a step at this place looks back on, newest first."""
        return self.between(place - BEHIND, place)[::-1]


class Context:
    def __init__(self, outline: Outline, conventions: Mapping[str, str]) -> None:
        self.outline, self.conventions = outline, conventions
        self.records: dict[Chain, Record] = defaultdict(Record)
        # The expressions for a head that a later one has been compared with.
        self.compared: set[Side] = set()
        self.order = {entry: n for n, entry in enumerate(outline.entries)}
        self._formulas: dict[tuple[Region, ...], list[Node]] = defaultdict(list)
        for position, node in outline.formulas:
            self._formulas[position.sections].append(node)
        self._hints = [e for e in outline.entries if isinstance(e, Statement) and e.hinted]
        self._bounds: dict[int, list[Node]] = defaultdict(list)
        self._inline: dict[int, list[Chain]] = defaultdict(list)
        for entry in outline.entries:
            if isinstance(entry, Chain):
                self._inline[entry.position.sentence] += [entry] * entry.inline
            elif may_restrict(entry.node) and not (entry.hinted or entry.denied):
                self._bounds[entry.position.sentence].append(entry.node)
        self._chains = _Index(self.order, outline.chains)
        self._defining = _Index(self.order, list(filter(may_define, outline.chains)))
        self._statements = _Index(
            self.order, [e for e in outline.entries if isinstance(e, Statement) and not e.hinted]
        )
        self._cases = _Index(
            self.order,
            [c for c in outline.chains if c.inline and c.is_assignment and SUPPOSES.search(c.words)],
        )
        # The places of the first and the last chain of each section.
        self._extents: dict[tuple[Region, ...], tuple[int, int]] = {}
        for chain in outline.chains:
            sections, place = chain.position.sections, self.order[chain]
            self._extents[sections] = self._extents.get(sections, (place,))[0], place
        self._labelled: dict[str, list[Chain]] = defaultdict(list)
        for chain in outline.chains:
            for label in chain.labels:
                self._labelled[label].append(chain)
        self._showing_ways: set[Chain] = set()
        self._survey = lru_cache(maxsize=8)(self._surveyed)
        self._open_in = lru_cache(maxsize=8)(self._statements_open_in)
        # For each name, the formulas that hold it.
        self.uses: dict[str, set[int]] = defaultdict(set)
        self._in_formulas: dict[tuple[tuple[Region, ...], Node], set[int]] = defaultdict(set)
        for position, node in outline.formulas:
            called = {name for name, _ in node.calls}
            for name in node.names:
                self.uses[str(name)].add(position.formula)
                if name != node and name not in called:
                    self._in_formulas[position.sections, name].add(position.formula)

    def note(self, chain: Chain, record: Record) -> None:
        self.records[chain] = record
        (self._showing_ways.add if record.ways else self._showing_ways.discard)(chain)

    def _surveyed(self, sections: tuple[Region, ...]) -> tuple[Glossary, dict[str, Kind], _Index[Chain]]:
        """With the chains that define something by this glossary, as far as the section can see."""
        formulas = [
            node for depth in range(len(sections), -1, -1) for node in self._formulas[sections[:depth]]
        ]
        glossary = Glossary(formulas)
        first, last = self._extents[sections]
        defining = [
            c
            for c in self._defining.between(first - BEHIND, last + 1 + AHEAD)
            if defined_by(c, glossary, frozenset())
        ]
        return glossary, shown_kinds(formulas, Scope(glossary)), _Index(self.order, defining)

    def _statements_open_in(self, here: Position) -> _Index[Statement]:
        """Those that a section looks back on, and whose frames last in some regions of it."""
        first, last = self._extents[here.sections]
        found = self._statements.between(first - BEHIND, last)
        return _Index(self.order, [statement for statement in found if statement.position.is_open(here)])

    def following(self, chain: Chain) -> Iterator[Chain]:
        """The chains that come soon after one, while its region lasts."""
        start, frame = self.order[chain] + 1, chain.position.frame
        return iter([c for c in self._chains.between(start, start + AHEAD) if c.position.frame == frame])

    def is_stray(self, name: str) -> bool:
        """Whether a name, as it is spelled, stands in hardly any other formula."""
        return len(self.uses[name]) <= 3 and name not in self.outline.mentioned

    def unsolved(self, chain: Chain) -> Node | None:
        """The equation that the display just before a chain, in the same region, leaves to be solved."""
        record = self.records.get(last) if (last := self._display_before(chain)) else None
        return record.equations[-1] if record and record.equations and not record.is_solved else None

    def last_bound(self, chain: Chain) -> Node | None:
        """The inequality between the ends of the display just before a chain, in the same region."""
        last = self._display_before(chain)
        signs = {token.text for token in last.relations} - {"="} if last else set()
        if (
            not last
            or DENIES.search(last.words)
            or len(signs) != 1
            or not signs <= UPWARD.keys()
            or self.records.get(last, Record()).blamed
        ):
            return None
        return (
            related(last.head, signs.pop(), last.sides[-1].node)
            if last.head and last.sides[-1].node
            else None
        )

    def _display_before(self, chain: Chain) -> Chain | None:
        earlier = self.outline.entries[max(self.order[chain] - AHEAD, 0) : self.order[chain]]
        last = next((e for e in reversed(earlier) if isinstance(e, Chain) and not e.inline), None)
        return last if last and last.position.frame == chain.position.frame else None

    def view(self, chain: Chain) -> View:
        order, here = self.order[chain], chain.position
        glossary, kinds, defining = self._survey(here.sections)
        after = self.outline.entries[order + 1 : order + 1 + AHEAD]
        trailing = [entry for entry in after if entry.position.sentence == here.sentence]
        hints = [
            s for s in self._hints if self.order[s] < order and s.position.sections in ((), here.sections)
        ]
        near = [*trailing, *self.outline.entries[max(order - NEAR, 0) : order][::-1]]
        bindings = self._bindings(chain, glossary, defining, hints)
        if freeing := [e for e in near if isinstance(e, Statement) and _frees(e, here)]:
            bindings = [b for b in bindings if not _is_let_go(b, freeing)]
        bindings = [b for b in bindings if not (b.carried and self._is_solved_for(b))]
        bindings, circular = without_circles(bindings, glossary)
        definitions: dict[str, list[Definition]] = defaultdict(list)
        for binding in bindings:
            for key in binding.definition.keys:
                definitions[key].append(binding.definition)
        own = [e for e in without_conclusions(trailing, chain) if isinstance(e, Statement) and not e.hinted]
        statements = own + self._open_in(Position(here.frame)).behind(order)
        recent = own + self._statements.behind(order)
        turn = last_turn(statements, here)
        newest = (b for b in bindings if definitions[b.definition.keys[0]][0] is b.definition)
        special = {b.definition.keys[0] for b in newest if self._is_special(b, chain, turn)}
        if CONTRASTS.search(chain.words):
            statements, recent = (
                [s for s in some if s.position.sentence == here.sentence or not is_a_bound(s.node)]
                for some in (statements, recent)
            )
        stated = [s.node for s in hints if not is_a_definition(glossary, s.node)]
        facts = [*stated, *current(glossary, statements, here), *chain.conditions]
        conventions = {
            k: v for start, chosen in self.outline.conventions if start <= order for k, v in chosen.items()
        }
        laws = [s for s in recent[:RECENT] if not _LAWS.isdisjoint(s.node.marks)]
        lapsed = [s.node for s in laws[::-1] if not s.position.is_open(here)]
        scope = Scope(
            glossary, dict(definitions), facts, {**self.conventions, **conventions}, True, kinds, lapsed
        )
        factors = _factors(bindings) | scope.with_property("orthogonal")
        equations = partial(self._equations_in, near, statements, here, glossary, circular)
        shown = [
            c for c in self._showing_ways if 0 < order - self.order[c] <= BEHIND and c.position.is_open(here)
        ]
        shown.sort(key=self.order.__getitem__)
        ways = {fork: way for c in shown for fork, way in self.records[c].ways.items()}
        bound = {binding.definition: binding for binding in bindings}
        return View(scope, bound, frozenset(special), factors, equations, ways, list(self._cited(chain)))

    def _cited(self, chain: Chain) -> Iterator[Node]:
        for label in cited_labels(chain) if self._labelled else ():
            for other in [c for c in self._labelled.get(label, ()) if self.order[c] < self.order[chain]][-1:]:
                yield from conclusion(other, self.records.get(other, Record()).blamed)

    def _equations_in(
        self,
        entries: list[Chain | Statement],
        statements: list[Statement],
        here: Position,
        glossary: Glossary,
        more: list[Node],
        keys: Set[str],
    ) -> list[Node]:
        def is_within(side: Node) -> bool:
            return set() < {glossary.stem(name) for name in names_in(side) if mentions(side, name)} <= keys

        turn = last_turn(statements, here)
        near = [entry for entry in entries if isinstance(entry, Chain) and entry.position.is_open(here)]
        near = [chain for chain in near if chain.position.sentence >= turn or not chain.inline]
        equations = [node for entry in near for node in self._equations(entry, glossary)]
        return [equation for equation in [*equations[:12], *more] if any(map(is_within, equation.items))]

    def _is_special(self, binding: Binding, chain: Chain, turn: int) -> bool:
        """Whether a value is for a case that the chain may not be in. `turn` is where the text left one."""
        other, definition, here = binding.chain, binding.definition, chain.position
        if other is None or other is chain:
            return False
        is_left = other.position.sentence < turn
        if self._is_solved_for(binding) or is_left and OPTIMISES.search(other.words):
            return True
        is_a_value = is_number(definition.body) and (name_and_power(definition.head) or other.inline)
        # A function's formula is for all values of its argument.
        is_an_argument = any(definition.head in brackets.items for _, brackets in chain.head.calls)
        is_over = other.position.sentence != here.sentence and (is_left or not is_set_for(other, here))
        return bool(is_a_value) and (is_over or is_an_argument and not is_number(chain.sides[-1].node))

    def _is_solved_for(self, binding: Binding) -> bool:
        """An equation for a name that has long been in use is a result or a case, and no definition."""
        chain, head = binding.chain, binding.definition.head
        if chain is None or chain.is_a_definition or not head.is_name:
            return False
        uses = self._in_formulas.get((chain.position.sections, head), ())
        return sum(formula < chain.position.formula for formula in uses) > FRESH

    def _equations(self, chain: Chain, glossary: Glossary) -> list[Node]:
        if chain in self.records:
            return self.records[chain].equations
        is_plain = (
            len(chain.sides) == 2 and chain.relations[0].text == "=" and all(s.node for s in chain.sides)
        )
        # A display that is still to be judged may be a slip itself, unless it sets something to a number.
        is_plain = is_plain and (chain.inline or any(is_number(side.node) for side in chain.sides))
        return [related(chain.head, "=", chain.sides[1].node)] * (
            is_plain and not self._definitions(chain, glossary)
        )

    def _bindings(
        self, chain: Chain, glossary: Glossary, defining: _Index[Chain], hints: list[Statement]
    ) -> list[Binding]:
        """Best first: hints, the chain's own sentence, what came before, what comes next, what has ended."""
        here = chain.position
        own = [s.node for s in hints[::-1]] + chain.conditions
        stated = [Binding(d, None, None) for node in own if (d := is_a_definition(glossary, node))]
        later = [
            c
            for c in self.following(chain)
            if c in defining.members and c.head != chain.head and not c.conditions
        ]
        trailing = [
            c
            for c in later
            if c.position.sentence == here.sentence
            and (c.inline or c.position.formula != here.formula or c.lead in ("where", "with"))
        ]
        found = [*stated, *(b for c in trailing for b in self._definitions(c, glossary))]
        carried = []
        cases = {c.position.sentence for c in self._cases.behind(self.order[chain])} - {here.sentence}
        for other in defining.behind(self.order[chain]):
            is_for_a_case = (
                other.conditions
                and other.conditions != chain.conditions
                and any("=" in c.marks for c in other.conditions)
            )
            is_for_a_case = (
                is_for_a_case
                or other.position.sentence in cases
                and not other.is_assignment
                and not other.is_a_definition
            )
            is_over = other.position.sentence != here.sentence or NEGATES.search(other.words)
            is_supposed = is_over and is_restricted(other)
            for binding in self._definitions(other, glossary) if not is_for_a_case else ():
                body = binding.definition.body
                if is_supposed and not is_number(body):
                    carried += [replace(binding, carried=True)] * (other.inline and not body.is_name)
                    continue
                is_a_value = is_number(binding.definition.body) and not call_of(binding.definition.head)
                if other.position.holds(here) or other.position.is_open(here) and not is_a_value:
                    found.append(binding)
                elif not is_a_value:
                    carried.append(replace(binding, carried=True))
        ahead = (b for c in later if c not in trailing for b in self._definitions(c, glossary))
        found += [b for b in ahead if not is_number(b.definition.body) and not call_of(b.definition.head)]
        return [*found, *carried]

    def _definitions(self, chain: Chain, glossary: Glossary) -> list[Binding]:
        record = self.records.get(chain) or Record()
        found = defined_by(chain, glossary, frozenset(record.blamed)) if record.defines else []
        sentence = chain.position.sentence
        bounds = [*filter(may_restrict, chain.conditions), *self._bounds.get(sentence, ())]
        beside = self._inline[sentence] if chain.inline else []
        return [restricted(binding, bounds, beside, glossary) for binding in found]


def _frees(statement: Statement, here: Position) -> bool:
    """Whether a statement calls a name arbitrary or random, and is still in force."""
    node, there = statement.node, statement.position
    is_one = node.marks == ("is",) and node.args[2].text in ("arbitrary", "quantified", "random")
    return is_one and (not statement.supposed or there.sentence == here.sentence) and there.holds(here)


def _is_let_go(binding: Binding, freeing: Sequence[Statement]) -> bool:
    """Whether a later sentence sets the defined name free. To call it random does so only for an estimate."""
    name, chain = binding.definition.head.factors[0], binding.chain
    return chain is not None and any(
        statement.node.args[0] == name
        and chain.position.sentence < statement.position.sentence
        and (statement.node.args[2].text != "random" or OPTIMISES.search(chain.words))
        for statement in freeing
    )


def _factors(bindings: Sequence[Binding]) -> frozenset[str]:
    products = ([factor.core for factor in b.definition.body.factors] for b in bindings)
    return frozenset(
        str(name).rstrip("'")
        for names in products
        if len(names) > 1 and all(name.is_name and usual_kind(name) == "matrix" for name in names)
        for name in names
    )
