"""One instance of a given at a point: whether it holds, and how far it is from holding."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from symbolic.errors import Undefined
from symbolic.numerics.evaluator import matrices
from symbolic.numerics.evaluator.expectations import at_every_atom
from symbolic.numerics.evaluator.instances import instances
from symbolic.numerics.evaluator.numbers import Real, Unknown, Unsuitable, Value, is_zero
from symbolic.numerics.evaluator.point import Exhausted, Key, Node, Point
from symbolic.numerics.evaluator.setting import Given
from symbolic.terms.building import is_a
from symbolic.terms.functions import COMPARISONS
from symbolic.terms.nodes import Term

# The work that one evaluation of a given counts as.
_COST = 8


@dataclass(eq=False)
class Requirement:
    """`read` and `trouble` are those of its last evaluation."""

    point: Point
    given: Given
    local: dict[str, Any]
    read: list[Key] = field(default_factory=list)
    trouble: Unknown | None = None

    @property
    def is_equation(self) -> bool:
        return is_a(self.given.statement, "=")

    @property
    def name(self) -> object:
        return self.given, tuple(self.local.items())

    def holds(self) -> bool:
        if not self.is_equation:
            truths = self._everywhere(lambda: self.point.value(self.given.statement))
            return truths is not None and all(truths)
        if (gaps := self.gaps()) is None:
            return False
        solved = self.point.solved.get(self.name)
        return (
            all(map(is_zero, gaps))
            or bool(solved)
            and all(self.point.numbers[k] is x for k, x in solved.items())
        )

    def gaps(self, comparison: Term | None = None) -> list[Real] | None:
        """The left side less the right, entry by entry, or None if that has no value."""
        comparison = comparison or self.given.statement
        if not is_a(comparison, *COMPARISONS):
            return None
        left, right = comparison.args
        gaps = self._everywhere(lambda: _gaps(self.point.value(left), self.point.value(right)))
        return None if gaps is None else [gap for some in gaps for gap in some]

    def _everywhere(self, f: Callable[[], Value]) -> list[Value] | None:
        point, scope = self.point, self.given.scope
        assignment: dict[Node, Value] = {}
        point.spend(_COST)
        point.forget()
        self.trouble = None
        # A given inside E is averaged there, so only what is read outside of it comes to `assignment`.
        point.local, point.outcome = self.local, None if scope == "point" else assignment
        point.choices = assignment if scope == "atoms" else None
        try:
            return list(at_every_atom(point, f, assignment))
        except Exhausted:
            raise
        except (Undefined, Unsuitable):
            return None
        except Unknown as error:
            self.trouble = error
            return None
        finally:
            self.read = list(point.read)
            point.local, point.outcome, point.choices = {}, None, None


def _gaps(left: Value, right: Value) -> list[Real]:
    if isinstance(left, tuple | bool) or isinstance(right, tuple | bool):
        raise Unknown("an equation between statements or lists cannot be solved")
    return matrices.entries(matrices.subtract(left, right))


def requirements(point: Point) -> Iterator[Requirement]:
    """Each given is laid out only when its turn comes, since those before it may move its range."""
    for given in point.setting.conditions:
        met = [*point.variables, *(node for nodes in point.nodes.values() for node in nodes)]
        for local in list(instances(point, given.quantifiers, given.statement, met)):
            yield Requirement(point, given, local)
