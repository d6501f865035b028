"""What a document states, and where: chains of relations, and conditions that hold beyond one display."""

from dataclasses import dataclass, field
from typing import NamedTuple

from symbolic.caching import cached_property
from symbolic.syntax.clauses import Side
from symbolic.syntax.names import names_in
from symbolic.syntax.scanning import Token
from symbolic.syntax.tree import Node, having

LAWS = (r"\sim", r"\simiid")
# What lies in the interval of "f(x) = 2x on [0, 1]".
ARGUMENT = Node("word", "argument")
# That the formulas of a sentence hold on a part of their range.
IN_PART = having(Node("word", "formula"), "partial")
# What these suppose or define ends with them.
CLOSED = ("example", "exercise", "problem", "solution", "question", "proof")


class Region(NamedTuple):
    """A section, a block such as an example or a frame, a theorem, a proof or an item of a list."""

    number: int
    kind: str
    name: str = ""
    level: int = 0


@dataclass(frozen=True)
class Position:
    """The regions around a formula, outermost first. A proof lies inside what it proves."""

    regions: tuple[Region, ...] = ()
    paragraph: int = 0
    sentence: int = 0
    formula: int = 0

    def holds(self, other: "Position") -> bool:
        """Whether nothing that is open here has ended at the other position."""
        return other.regions[: len(self.regions)] == self.regions

    def is_open(self, other: "Position") -> bool:
        """Whether the frame of this position lasts at the other."""
        return other.frame[: len(self.frame)] == self.frame

    @cached_property
    def frame(self) -> tuple[Region, ...]:
        """The regions that a definition does not outlast."""
        return tuple(r for r in self.regions if r.kind in ("section", "proof") or r.name in CLOSED)

    @cached_property
    def sections(self) -> tuple[Region, ...]:
        return tuple(region for region in self.regions if region.kind == "section")


@dataclass(eq=False)
class Chain:
    """`sides[0] relations[0] sides[1] ...`. `lead` is the word or the sign just before it in its display."""

    sides: list[Side]
    relations: list[Token]
    position: Position
    inline: bool = False
    lead: str = ""
    # The words of its sentence that come before it.
    words: str = ""
    # Those of them that come after the sentence's last display.
    lead_in: str = ""
    # The sentence before, if that states something in words which may bear on it.
    sentence_before: str = ""
    # Whether its sentence, or the one before, changes in words what the text has given.
    is_modified: bool = False
    # Whether the rest of its sentence takes it back, or changes what it speaks of.
    is_qualified: bool = False
    # Whether the sentence before sets it as a puzzle.
    is_disowned: bool = False
    # The sentence before, if that gives a case and its own has no more than a word such as "then".
    case: str = ""
    # Whether it is set beside an earlier formula for its head, as for another case or from another author.
    is_a_sibling: bool = False
    skipped: bool = False
    # Whether mathematics stands beside it that could be part of it.
    ragged: bool = False
    # Whether it stands beside another chain's row, as a reason does.
    is_aside: bool = False
    # The conditions that its own row puts on it.
    conditions: list[Node] = field(default_factory=list)
    # Its own labels, and those that its display refers to.
    labels: list[str] = field(default_factory=list)
    cites: list[str] = field(default_factory=list)

    # By the place of a side, the words and signs that follow it in its row, or after its display.
    remarks: dict[int, str] = field(default_factory=dict)

    @property
    def head(self) -> Node:
        return self.sides[0].node

    @property
    def is_a_definition(self) -> bool:
        return any(token.text in (":=", "=:") for token in self.relations)

    @cached_property
    def is_assignment(self) -> bool:
        """Whether it gives a name a numerical value, which is a special case more often than a definition."""
        equal = {token.text for token in self.relations} <= {"=", ":="}
        return equal and self.head.core.is_name and is_number(self.sides[-1].node)


@dataclass(frozen=True, eq=False)
class Statement:
    """A condition, a law or a declaration. One that is `supposed` holds for its own sentence alone."""

    node: Node
    position: Position
    supposed: bool = False
    hinted: bool = False
    # One that is denied is no premise, and ends the earlier ones of its sort.
    denied: bool = False
    is_inline: bool = False


def is_number(node: Node) -> bool:
    return bool(node) and all(name.text in ("e", r"\pi", "log", "ln", "exp") for name in names_in(node))
