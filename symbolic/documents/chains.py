"""A chain of relations in a document, and where it stands."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import Literal

from symbolic.documents.old.clauses import Side
from symbolic.syntax.scanning import Token
from symbolic.documents.old.tree import Node, related


@dataclass(frozen=True)
class Position:
    """A block is a theorem with its proof, an example or a subsection. A list item ends a passage."""

    section: int = 0
    block: int = 0
    passage: int = 0
    # One of text, statement and proof.
    part: str = "text"


@dataclass(eq=False)
class Chain:
    """`sides[0] relations[0] sides[1] ...`. `before` is the prose since the last display."""

    sides: list[Side]
    relations: list[Token]
    position: Position
    display: int
    inline: bool
    before: str
    lead: str = ""
    # The rest of its sentence.
    after: str = ""
    conditions: list[Node] = field(default_factory=list)
    skipped: bool = False
    # Whether mathematics stands beside it that could be part of it.
    ragged: bool = False

    @property
    def at(self) -> int:
        return self.sides[0].at

    @property
    def sentence(self) -> str:
        return last_sentence(self.before)


@dataclass(frozen=True)
class Statement:
    """A condition, a law or a hint, which holds beyond the display that it stands by."""

    node: Node
    position: Position
    order: int
    source: Literal["text", "hint", "density"] = "text"
    # The display that it is confined to, as the hypothesis of an implication.
    display: int | None = None


def last_sentence(prose: str) -> str:
    return re.split(r"(?<=[a-z$)]{2})[.?!]\s+(?=\S)|(?<=\$)\.\s+(?=\S)", prose)[-1]


def chain_node(chain: Chain) -> Node:
    return related(chain.sides[0].node, "=", chain.sides[-1].node)


def is_number(node: Node) -> bool:
    return bool(node) and all(
        not part.is_name or part.text in ("e", r"\pi", "log", "ln") for part in node.walk()
    )


def is_assignment(chain: Chain) -> bool:
    """Whether it gives a symbol a numerical value, which is more often a special case than a definition."""
    head = chain.sides[0].node
    return (
        head.core.is_name
        and {token.text for token in chain.relations} == {"="}
        and all(is_number(side.node) for side in chain.sides[1:])
    )
