"""Two sides that are compared, and what came of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from symbolic.documents.judging import HOLDS
from symbolic.documents.near_misses import NearMiss
from symbolic.elaboration.reader import Fork
from symbolic.elaboration.steps import Step
from symbolic.proving.verdict import Verdict
from symbolic.syntax.clauses import Side
from symbolic.syntax.scanning import Token
from symbolic.syntax.tree import Node

NO_IDENTITY = "not-an-identity"


@dataclass(frozen=True)
class Link:
    """Two sides, and how surely their relation is claimed.

    A later link of a chain is an `assertion`. A first link may be a premise or an equation to solve, so it
    is `lone`. A `restatement` sets a new expression for a head against an earlier one. A row that is
    `solving` stands in one display with its solution, and one that is `solved` in an earlier one. A
    `solution` follows its equation, and a head that is defined `twice` is so in one display. A side is
    `bridged` if those before and after it are proved to be the same. A definition that is `used` is judged
    by a step that fails with it.
    """

    left: Side
    relation: Token
    right: Side
    role: Literal[
        "assertion", "lone", "restatement", "solving", "solved", "solution", "twice", "bridged", "used"
    ]
    wrt: tuple[Node, ...] = ()
    # Whether the chain has had a ∝ before, after which authors often go on with =.
    is_loose: bool = False
    # Whether the left side is proved from the one before it, and so holds no slip.
    is_anchored: bool = False
    # Whether words after it give a reason, which may account for terms that it has lost.
    is_explained: bool = False

    @property
    def step(self) -> Step:
        return Step(self.left.node, self.relation.text, self.right.node, self.wrt)

    @property
    def is_asserted(self) -> bool:
        return self.role in ("assertion", "bridged")


@dataclass(frozen=True)
class Finding:
    verdict: Verdict
    # The choices of notation that a proof took, and the side that a near miss blames.
    ways: Mapping[Fork, int] = field(default_factory=dict)
    miss: NearMiss | None = None
    # The definition whose slip makes this step fail.
    cause: tuple[Link, Verdict] | None = None

    @property
    def holds(self) -> bool:
        return self.verdict.status in HOLDS

    @property
    def is_refuted(self) -> bool:
        return self.verdict.status == "refuted"

    @property
    def is_settled(self) -> bool:
        return self.holds or self.is_refuted

    @property
    def fails(self) -> bool:
        """Whether the step fails as read, though nothing shows it to be a slip."""
        return self.verdict.code == NO_IDENTITY


Judged = tuple[Link, Finding]


def our_fault(error: Exception) -> Finding:
    reason = f"an internal error, which is our fault and not the document's: {error!r}"
    return Finding(Verdict("undecided", reason, code="internal-error"))


def defining(name: Node) -> Finding:
    return Finding(Verdict("definition", f"it defines {name}", code="definition"))
