"""A point: the numbers behind every unknown of a claim, each drawn when it is first read."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from random import Random
from typing import Any, NamedTuple

from flint import fmpq

from symbolic.deadline import checkpoint
from symbolic.numerics.evaluator.draws import SQUARE_CHANCES, WHOLE, Kind, draw
from symbolic.numerics.evaluator.numbers import ONE, ZERO, Dual, Real, Unknown, Value, sign
from symbolic.numerics.evaluator.setting import Setting
from symbolic.numerics.evaluator.supports import Support
from symbolic.terms.nodes import Term, Variable

# A unit of work is one value of a binder's variable, or the evaluation of so many nodes of its body.
MOST_WORK, NODES_IN_A_UNIT = 100_000, 16
# Among more numbers of one kind than this, some are bound to be equal.
MOST_RIVALS = 16

# A variable or one element of a sequence: its slot and its indices.
Node = tuple[str, tuple[Any, ...]]


class Key(NamedTuple):
    """One number: a variable, or a `part` of a matrix, a polynomial, a table or a list of atoms."""

    name: str
    indices: tuple[Any, ...] = ()
    part: tuple[Any, ...] = ()


class Exhausted(Unknown):
    """A point has had all the work that it is allowed."""


class Point:
    def __init__(
        self, setting: Setting, compiled: Callable[[Term], Program], level: int, attempt: int, generic: bool
    ) -> None:
        self.setting, self._compiled, self.level, self.generic = setting, compiled, level, generic
        self.attempt, self.random = attempt, Random(1000 * level + attempt)
        self.numbers: dict[Key, Real] = {}
        self.kinds: dict[Key, Kind] = {}
        self._alike: dict[tuple[Kind, str], list[Key]] = defaultdict(list)
        # What has been read: numbers since `forget`, and variables, elements and supports ever.
        self.read: dict[Key, None] = {}
        self.variables: dict[Node, Variable] = {}
        self.supports: dict[Support, None] = {}
        # The least and the greatest index that the sides, or givens about finitely many elements, read.
        self.span: tuple[int, int] | None = None
        self.memo: dict[Hashable, Any] = {}
        # The values of bound and of differentiated variables. A sequence has a dict of them.
        self.local: dict[str, Any] = {}
        # Inside an expectation, the values of the random variables so far; `choices` does so for the rest.
        self.outcome: dict[Node, Value] | None = None
        self.choices: dict[Node, Value] | None = None
        # The supports that are being summed over, and how many derivatives and estimates are under way.
        self.summing: tuple[object, ...] = ()
        self.order = 0
        self.estimates = 0
        # Where a list is here, each comparison adds its sign, and whether it moves with a derivative.
        self.branches: list[tuple[int, bool]] | None = None
        # For each density's name, the variables met so far and the network on them.
        self.nodes: dict[str, dict[Node, None]] = {}
        self.networks: dict[str, Any] = {}
        # Equations that hold by the intermediate value theorem, with the numbers that they read.
        self.solved: dict[Hashable, dict[Key, Real]] = {}
        # For each place at which the sides were compared, the numbers that differ at the other. A ∝ has two.
        self.stations: list[dict[Key, Real]] = [{}]
        self.rigorous = self.is_shown = True
        self.work, self.budget = 0, MOST_WORK

    def value(self, term: Term) -> Value:
        return self._compiled(term)(self)

    def value_with(self, term: Term, name: str, value: Any) -> Value:
        outer = self.local
        self.work += term.size // NODES_IN_A_UNIT
        self.local = {**outer, name: value}
        try:
            return self._compiled(term)(self)
        finally:
            self.local = outer

    @contextmanager
    def having(self, **fields: Any) -> Iterator[None]:
        before = {name: getattr(self, name) for name in fields}
        vars(self).update(fields)
        try:
            yield
        finally:
            vars(self).update(before)

    def number(self, key: Key, kind: Kind, start: fmpq | None = None) -> Real:
        self.read[key] = None
        if key not in self.numbers:
            self.numbers[key], self.kinds[key] = self._drawn(key, kind) if start is None else start, kind
            self._kin(key, kind).append(key)
        return self.numbers[key]

    def _kin(self, key: Key, kind: Kind) -> list[Key]:
        """The numbers drawn so far that may be rivals of this one."""
        by_name = self.generic and kind not in ("real", "count", "integer")
        return self._alike[kind, key.name if by_name else ""]

    def _drawn(self, key: Key, kind: Kind) -> fmpq:
        level, attempt, generic = self.level, self.attempt, self.generic
        if kind == "size" and (generic or level == 1) and attempt < 4:
            # Sizes that all differ keep a lost transpose from passing.
            sizes = self.setting.roles.sizes
            rank = sizes.index(key.name) + attempt + level * generic
            return fmpq(2 + rank % min(max(len(sizes), 2), 4) if generic else (3, 2, 1)[rank % 3])
        if kind == "chance" and attempt % 2:
            return self.random.choice(SQUARE_CHANCES)
        if kind == "count" and not generic and level > 3 and self.setting.is_light:
            return fmpq(self.random.randint(1, 2 * level))
        # Equal values hide errors. Atoms and generic values must differ, and the simplest had better.
        kin = self._kin(key, kind)
        if generic and len(kin) > MOST_RIVALS:
            kin, level = [], level + 3
        rivals = [self.numbers[k] for k in kin if generic or self._are_rivals(k, key)]
        value = ZERO
        for tries in range(13):
            value = draw(kind, self.random, level + attempt // 3 + tries // 4, generic)
            if not rivals or value not in rivals and not (generic and ONE - value in rivals):
                break
        if generic and kind == "real" and attempt > 1:
            # The claim has no value with all its letters between 0 and 1.
            value += self.random.choice([1, 2, 3] if attempt < 4 else [0, 0, 1, 3, 6, -1, -1, -2])
        return value

    def _are_rivals(self, first: Key, second: Key) -> bool:
        if first.part or second.part:
            return first.name == second.name and first.part[:1] == second.part[:1] == ("atom",)
        return self.level == 0 and self.kinds[first] not in WHOLE

    def move(self, numbers: dict[Key, Real]) -> None:
        self.numbers.update(numbers)
        self.memo = {}

    def forget(self) -> None:
        """Start a new record of the numbers that are read."""
        self.read, self.memo = {}, {}

    def branch(self, gap: Real) -> int:
        """The sign of a number, on which the course of the evaluation depends."""
        way = sign(gap)
        if self.branches is not None:
            self.branches.append((way, isinstance(gap, Dual)))
        return way

    def spend(self, work: int = 1) -> None:
        self.work += work
        if self.work > self.budget:
            raise Exhausted("the evaluation takes too many steps")
        checkpoint()


Program = Callable[[Point], Value]
