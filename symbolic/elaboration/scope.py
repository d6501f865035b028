"""What is known where a formula stands."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from symbolic.caching import cached_property
from symbolic.elaboration.definitions import Definition
from symbolic.elaboration.glossary import PROBABILITIES, Glossary
from symbolic.elaboration.notation.vocabulary import is_expectation
from symbolic.syntax.names import ONE, Ends, call_of, names_in, whole_ends
from symbolic.syntax.runs import with_runs
from symbolic.syntax.tree import NOTHING, Node, added, bare, term

Kind = Literal["number", "vector", "matrix"]
_KINDS: dict[str, Kind] = {"scalar": "number", "vector": "vector", "matrix": "matrix"}
# Sets of matrices, as they are spelled: S^n_{++}, M_n(R), GL(n), SO(3).
_OF_MATRICES = re.compile(r"[S𝕊𝒮](\^[a-z]$|_\+)|[M𝕄ℳ]_?\w*\(|(GL|SL|SO|O|Sym|PD|PSD|SPD)(_\w+|\(\w)")
_KINDS |= {"symmetric": "matrix", "definite": "matrix"}


@dataclass(frozen=True)
class StatedLaw:
    """`variable | given ~ law`."""

    variable: Node
    given: tuple[Node, ...]
    law: Node
    statement: Node


def split_at_bar(node: Node) -> tuple[list[Node], list[Node]]:
    """The items before and after the bar of `x, y | z`."""
    if node.kind != "group":
        return [node], []
    bar = next((n for n, mark in enumerate(node.marks) if mark in ("|", ";")), len(node.marks)) + 1
    return with_runs(list(filter(None, node.items[:bar]))), with_runs(list(filter(None, node.items[bar:])))


@dataclass(frozen=True, eq=False)
class Scope:
    """`definitions` has the newest first under each key. `facts` are conditions, laws and declarations.

    In a `document`, notation is less sure than in a claim, and a fact that cannot be read is passed over.
    """

    glossary: Glossary
    definitions: Mapping[str, Sequence[Definition]] = field(default_factory=dict)
    facts: Sequence[Node] = ()
    conventions: Mapping[str, str] = field(default_factory=dict)
    document: bool = False
    # What the text around suggests that names are, where nothing declares it.
    kinds: Mapping[str, Kind] = field(default_factory=dict)
    # Statements of laws in parts of the text that have ended, oldest first.
    lapsed: Sequence[Node] = ()

    @cached_property
    def memory(self) -> dict[object, Any]:
        """What one reading has worked out of the scope alone, for the next."""
        return {}

    def stated(self, *marks: str) -> list[Node]:
        """The facts that are one relation, of one of these kinds."""
        if marks not in self.memory:
            self.memory[marks] = [f for f in self.facts if len(f.marks) == 1 and f.marks[0] in marks]
        return self.memory[marks]

    def key(self, name: Node) -> str:
        """The key of a name, a sequence, or a run of one."""
        return self.glossary.stem(name) if name.is_name else str(name)

    @cached_property
    def laws(self) -> list[StatedLaw]:
        """The newest first."""
        return _laws_in(self.stated(r"\sim", r"\simiid"))

    @cached_property
    def lapsed_laws(self) -> list[StatedLaw]:
        """The last law of each variable that has none now."""
        known, found = {self.key(law.variable).lower() for law in self.laws}, {}
        for law in _laws_in(self.lapsed):
            found.setdefault((self.key(law.variable).lower(), law.given), law)
        return [law for (key, _), law in found.items() if key not in known]

    def is_about(self, subject: Node, name: Node) -> bool:
        """What is said of x_i holds for every element, but what is said of x_1 is about that one."""
        return subject == name or self.key(subject) == self.key(name) and bool(names_in(*subject.args))

    def law_of(self, name: Node) -> StatedLaw | None:
        """The law of a variable, where it is not one given other things."""
        own = (law for law in self.laws if self.is_about(law.variable, name) and not law.given)
        return next(own, None)

    def law_of_its_letter(self, name: Node) -> StatedLaw | None:
        """The law of x or of x_t, for an x', an x_1 or an x_s that has none and is no parameter of it."""
        if any(self.key(law.variable) == self.key(name) for law in self.laws):
            return None
        alike = (law for law in self.laws if law.variable.is_name and law.variable.letter == name.letter)
        return next((law for law in alike if name not in names_in(law.law, *law.given)), None)

    def law_of_a_sibling(self, name: Node) -> StatedLaw | None:
        """That law, where the name must be random too: as x_s is beside x_t, and the entry x_1 of x."""
        law = self.law_of_its_letter(name) if name.args else None
        if law is None or law.variable.text != name.text:
            return None
        is_an_entry = not law.variable.args and name.args[0].text.isdigit() and name.args[0].text != "0"
        return law if is_an_entry or names_in(*law.variable.args) and names_in(*name.args) else None

    def with_property(self, *words: str) -> frozenset[str]:
        if (key := ("property", words)) not in self.memory:
            stated = (fact.items for fact in self.stated("is") if fact.items[1].text in words)
            self.memory[key] = frozenset(
                self.key(x) for subject, _ in stated for x in split_at_bar(subject)[0]
            )
        return self.memory[key]

    def pins(self, index: Node) -> bool:
        """Whether an index is one that the text has picked, so that what it says of x_i is about no other."""
        return str(index) in self.definitions or str(index) in self.with_property("introduced", "particular")

    def redefines(self, notation: str) -> bool:
        """Whether the text has given a function's name, or a notation such as the norm, its own meaning."""
        return notation in self.with_property("redefined")

    def calls_it(self, name: Node, word: str) -> bool:
        """Whether the name's letter is declared to be that: a density, say."""
        return str(Node("name", name.letter)) in self.with_property(word)

    @cached_property
    def random(self) -> frozenset[str]:
        subjects = (x for law in self.laws for x in (law.variable, *self.made_random_by(law)))
        # What a law is given is random too, if it is written as a random variable or has a variance.
        moments = (
            call[1] for fact in self.stated("=") if (call := call_of(fact.items[0])) and is_expectation(*call)
        )
        averaged = {*(x for brackets in moments for x in brackets.items), *self.with_chances}
        parents = (x for law in self.laws for x in law.given if x in averaged or self._is_a_capital(x))
        parameters = (x for law in self.laws for x in names_in(law.law) if x in averaged)
        stated = self.with_property("random", "iid", "independent")
        return stated | set(map(self.key, (*subjects, *parents, *parameters)))

    @cached_property
    def with_chances(self) -> list[Node]:
        """The w of a claim's `P(w = 1) = p`, which is a definition and so no fact."""
        heads = () if self.document else (call_of(d.head) for d, *_ in self.definitions.values())
        events = (call[1].items[0] for call in heads if call and call[0].text in PROBABILITIES)
        return [event.items[0] for event in events if event.kind == "relation"]

    def _is_a_capital(self, name: Node) -> bool:
        return (
            len(name.text) == 1
            and name.text.isupper()
            and str(name) not in {*self.glossary.counts, *self.dimensions}
        )

    def made_random_by(self, law: StatedLaw) -> list[Node]:
        """The names in a formula that has a law, such as log y, less the parameters of that law."""
        inside = () if law.variable.is_name else names_in(law.variable)
        sure = {*map(str, names_in(law.law)), *self.glossary.counts, *self.glossary.indices}
        return [x for x in inside if x.kind == "name" and str(x) not in sure]

    @cached_property
    def dimensions(self) -> dict[str, tuple[Node, ...]]:
        r"""The sizes in each `x \in \mathbb{R}^d`."""
        pairs = (fact.items for fact in self.stated(r"\in"))
        return {self.key(x): sizes for x, members in pairs if x.is_name and (sizes := sizes_of(members))}

    @cached_property
    def stated_kinds(self) -> dict[str, Kind]:
        r"""What words, `S \succ 0` or `f(t) \in \mathbb{R}^d` have last said that each name is."""
        found: dict[str, Kind] = {}
        for fact in self.stated("is", r"\in", r"\succ", r"\succeq"):
            (subject, other), call = fact.items, call_of(fact.items[0])
            name = call[0] if call else subject
            if fact.marks == ("is",):
                names = split_at_bar(subject)[0] if other.text in _KINDS else ()
                found |= {self.key(x): _KINDS[other.text] for x in names}
            elif fact.marks != (r"\in",) and name.is_name and usual_kind(name) == "matrix":
                found[self.key(name)] = "matrix"
            elif call and (sizes := sizes_of(other)):
                found[self.key(name)] = "matrix" if sizes[1:] else "vector"
            elif name.is_name and usual_kind(name) == "matrix" and _OF_MATRICES.match(str(other)):
                found[self.key(name)] = "matrix"
        for law in (law for law in self.laws if len(self.dimensions.get(self.key(law.variable), ())) == 1):
            spread = call[1].items[-1] if (call := call_of(law.law)) and call[1].items[1:] else NOTHING
            found |= {self.key(spread): "matrix"} if spread.is_name and usual_kind(spread) == "matrix" else {}
        return {key: kind for key, kind in found.items() if key not in self.glossary.counts}

    @cached_property
    def index_ranges(self) -> dict[str, Ends]:
        r"""The ends in each `i = 1, \dots, n` or `2 \le i \le n`."""
        found: dict[str, Ends] = {}
        for fact in self.facts:
            for place, index in enumerate(fact.items if fact.kind == "relation" else ()):
                if str(index) in self.glossary.indices and str(index) not in self.glossary.counts:
                    known = found.get(str(index), (ONE, Node("number", r"\infty")))
                    if (ends := _narrowed(known, fact, place)) is not None:
                        found[str(index)] = ends
        return found


def usual_kind(name: Node) -> Kind:
    return "matrix" if name.letter.removeprefix(r"\mathcal{").lstrip("\\")[:1].isupper() else "vector"


def sizes_of(members: Node) -> tuple[Node, ...]:
    r"""The n and the d of `\mathbb{R}^{n \times d}`."""
    if members.kind != "power" or not members.args[0].text.startswith(r"\mathbb{R}"):
        return ()
    factors = members.args[1].factors
    is_a_pair = len(factors) == 3 and factors[1].is_mark(r"\cdot")
    return tuple(map(bare, factors[::2] if is_a_pair else members.args[1:]))


def _laws_in(statements: Sequence[Node]) -> list[StatedLaw]:
    found = []
    for fact in reversed(statements):
        variables, given = split_at_bar(fact.items[0])
        is_joint = fact.items[0].text == "( )" and len(variables) > 1
        found += [StatedLaw(bare(x), tuple(given), fact.items[1], fact) for x in variables if not is_joint]
    return found


def _narrowed(ends: Ends, fact: Node, place: int) -> Ends | None:
    if fact.marks == (r"\in",):
        return whole_ends(fact.items[1]) if not place else None
    others = [item for other, item in enumerate(fact.items) if other != place]
    if not set(fact.marks) <= {"<", ">", r"\le", r"\ge"} or fact.items[place] in names_in(*others):
        return None
    bounds = list(ends)
    for other, mark in [(place + 1, place), (place - 1, place - 1)]:
        if 0 <= other < len(fact.items):
            is_upper = (fact.marks[mark] in ("<", r"\le")) == (other > place)
            step = [term([ONE], "-" if is_upper else "+")] * (fact.marks[mark] in "<>")
            bounds[is_upper] = added([fact.items[other], *step])
    return bounds[0], bounds[1]
