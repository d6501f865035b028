"""Exact points that satisfy a claim's assumptions. The same ones come up on every run."""

from __future__ import annotations

import random
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import combinations
from operator import setitem
from typing import Any

import sympy as sp
from flint import fmpq

from symbolic.algebra.balls import Values
from symbolic.algebra.building import SIGNS_OF, is_infinity, subexpressions
from symbolic.algebra.signs import solver
from symbolic.algebra.sums.statistics import General, elements, matched
from symbolic.algebra.types import Condition, Expr, Symbol
from symbolic.deadline import checkpoint
from symbolic.errors import Undecided, UndecidedInTime, Undefined
from symbolic.proving.scalar.claims import Claim, separate, variables_of
from symbolic.proving.scalar.numbers import DATA, Evaluator
from symbolic.proving.scalar.styles import STYLES
from symbolic.proving.scalar.unevaluated import ForAll, free_in, quantified, worked_out

Place = tuple[Any, tuple[int, ...]]


class _DeadEnd(Undecided):
    """No candidate fits what was drawn before."""


class Point:
    """Values for a claim's symbols. The elements of its sequences are drawn as they are asked for."""

    def __init__(self, space: Space, style: str, seed: int) -> None:
        self.space, self.style, self.random = space, style, random.Random(f"{style} {seed}")
        # A strict inequality in sums often fails only where every element is zero.
        self.has_zero_data = style == "edge" and not seed
        self.values: Values = {DATA: self.element}
        self.data: dict[Place, fmpq] = {}

    def element(self, sequence: Any, indices: tuple[int, ...]) -> fmpq:
        place = (sequence, indices)
        if place not in self.data:
            checks = [
                (general.holds, at) for general in self.space.general for at in self._reaching(general, place)
            ]
            whole = any(
                isinstance(c, sp.Contains) and getattr(c.args[0], "base", None) == sequence for c, _ in checks
            )
            try:
                self._draw(partial(setitem, self.data, place), checks, whole, zero_first=self.has_zero_data)
            except BaseException:
                self.data.pop(place, None)
                raise
        return self.data[place]

    def _reaching(self, general: General, place: Place) -> Iterator[Values]:
        """Each value of a general condition's indices, within their ranges, at which it speaks of a place."""
        element = place[0][place[1]]
        patterns = [e for e in elements(general.holds) if e.base == place[0] and e in free_in(general.holds)]
        for pattern in patterns:
            indices = matched(worked_out(pattern), element, general.variables)
            at = {**self.values, **{i: fmpq(int(k)) for i, k in (indices or {}).items()}}
            if indices and all(self.satisfies(c, at) for c in general.where):
                # Of x[i] < x[i + 1], only what is drawn already counts, or drawing would never end.
                others = [e for e in patterns if e != pattern]
                if all(self._place(e, at) in {place, *self.data} for e in others):
                    yield at

    def _place(self, element: Expr, values: Values) -> Place:
        return element.base, tuple(int(self.space.value(i, values).floor()) for i in element.indices)

    def _draw(
        self,
        assign: Callable[[fmpq], None],
        checks: list[tuple[Condition, Values]],
        whole: bool,
        *,
        zero_first: bool = False,
    ) -> None:
        taken = [value for value in (*self.values.values(), *self.data.values()) if isinstance(value, fmpq)]
        candidates = list(STYLES[self.style][whole])
        self.random.shuffle(candidates)
        if self.style in ("small", "plain"):
            candidates.sort(key=taken.__contains__)
        elif zero_first:
            candidates.sort(key=bool)
        elif self.random.random() < 0.4:
            roots = self._boundaries(assign, checks)
            near = [root + fmpq(way, size) for root in roots for way in (1, -1) for size in (10, 1000)]
            edges = near if self.style == "wide" and not whole else [*taken[-2:], *roots]
            candidates = self.random.sample(edges, len(edges)) + candidates
        for candidate in _chained(candidates, lambda: self._near_boundaries(assign, checks, whole)):
            assign(candidate)
            drawn = dict(self.data)
            if all(self.satisfies(*check) for check in checks):
                return
            self.data.clear()
            self.data.update(drawn)
        raise _DeadEnd("no value was found that meets the assumptions")

    def satisfies(self, condition: Condition, values: Values | None = None) -> bool:
        try:
            return bool(self.space.evaluator.compile(condition)(self.values if values is None else values))
        except UndecidedInTime:
            raise
        except (Undecided, Undefined):
            return False

    def _boundaries(
        self, assign: Callable[[fmpq], None], checks: list[tuple[Condition, Values]]
    ) -> list[fmpq]:
        """Where each relation would turn, if it were linear in the variable."""
        roots = []
        for condition, values in checks:
            for test in self.space.relations(condition):
                gaps = []
                for probe in (fmpq(5, 3), fmpq(8, 3)):
                    assign(probe)
                    try:
                        gaps.append(self.space.value(test.lhs, values) - self.space.value(test.rhs, values))
                    except (Undecided, Undefined):
                        checkpoint()
                if len(gaps) == 2 and all(isinstance(gap, fmpq) for gap in gaps) and gaps[0] != gaps[1]:
                    roots.append(fmpq(5, 3) - gaps[0] / (gaps[1] - gaps[0]))
        return list(dict.fromkeys(roots))

    def _near_boundaries(
        self, assign: Callable[[fmpq], None], checks: list[tuple[Condition, Values]], whole: bool
    ) -> list[fmpq]:
        roots = self._boundaries(assign, checks)
        share = fmpq(self.random.choice([2, 3, 4, 5]), 7) if self.style == "plain" else fmpq(1, 2)
        inner = [a + share * (b - a) for a, b in combinations(roots, 2)]
        near = [
            root + way * step
            for step in (1 + (self.style == "plain") * share, share)
            for root in roots
            for way in (1, -1)
        ]
        found = [
            *inner,
            *near,
            *roots,
            *STYLES["small"][whole],
            *STYLES["edge"][whole],
            *STYLES["wide"][whole],
        ]
        if whole:
            found = [fmpq(value.floor()) + k for value in found for k in (0, 1)]
            found = [*self.random.sample(found[:8], len(found[:8])), *found[8:]]
            if self.style == "plain":
                # Data that are all alike would hide an error.
                found.sort(key=list(self.data.values()).count)
        return list(dict.fromkeys(found))

    def complete(self) -> bool:
        """Draw every symbol that has no value yet. Returns whether all the assumptions then hold."""
        space = self.space
        try:
            for x in space.variables:
                if x not in self.values:
                    ready = [c for c, needs in space.scalar if x in needs and needs <= {x, *self.values}]
                    checks = [(condition, self.values) for condition in ready]
                    self._draw(partial(setitem, self.values, x), checks, x in space.whole)
            for condition in space.on_data:
                if not self.satisfies(condition) and not self._mended(condition):
                    return False
        except _DeadEnd:
            return False
        return self.is_valid()

    def _mended(self, condition: Condition) -> bool:
        """Meet a condition on the data, such as a total, by changing one element or one symbol."""
        for store, key in [
            *((self.data, p) for p in list(self.data)[:-4:-1]),
            *((self.values, x) for x in variables_of(condition)),
        ]:
            before = store[key]
            assign = partial(setitem, store, key)
            for candidate in self._near_boundaries(
                assign, [(condition, self.values)], key in self.space.whole
            )[:12]:
                assign(candidate)
                if (
                    self.satisfies(condition)
                    and self._data_is_valid()
                    and all(self.satisfies(c) for c, _ in self.space.scalar)
                ):
                    return True
            assign(before)
        return False

    def _data_is_valid(self) -> bool:
        """Whether each general condition holds for the elements that were drawn, and so can for all."""
        for condition in self.space.quantified:
            general, ends = (
                quantified(condition),
                [end for c in _quantifiers(condition) for end in c.args[2:4]],
            )
            if not any(map(is_infinity, ends)):
                if not self.satisfies(condition):
                    return False
                continue
            patterns = elements(general.holds)
            # Where each instance has elements of its own, those that were not drawn can copy the others.
            own = [e for e in patterns if not free_in(e).isdisjoint(general.variables)]
            if not any(set(general.variables) <= set(e.indices) for e in own):
                return False
            if len({e.base for e in own}) < len(own):
                return False
            if not self._has_an_instance(general, own):
                return False
            for place in list(self.data):
                if not all(self.satisfies(general.holds, at) for at in self._reaching(general, place)):
                    return False
        return True

    def _has_an_instance(self, general: General, patterns: list[Expr]) -> bool:
        """Given 0 < x[i] < a, some x[i] must be possible, even where the claim speaks only of a."""
        if any(pattern.base == sequence for pattern in patterns for sequence, _ in self.data):
            return True
        tries = (self.values | dict.fromkeys(general.variables, fmpq(k)) for k in (1, 0, 1000, -1000))
        at = next((at for at in tries if all(self.satisfies(c, at) for c in general.where)), None)
        return at is not None and self.satisfies(general.holds, at)

    def is_valid(self) -> bool:
        conditions = [*(condition for condition, _ in self.space.scalar), *self.space.on_data]
        return all(map(self.satisfies, conditions)) and self._data_is_valid()

    @property
    def coordinates(self) -> dict[Any, fmpq]:
        return {x: value for x, value in self.values.items() if x is not DATA} | self.data

    def is_whole(self, key: Any) -> bool:
        if key not in self.data:
            return key in self.space.whole
        tests = (general.holds for general in self.space.general)
        return any(isinstance(c, sp.Contains) and getattr(c.args[0], "base", None) == key[0] for c in tests)

    def changed(self, coordinates: dict[Any, fmpq]) -> Point | None:
        """The point with some other coordinates, if that still meets the assumptions."""
        other = Point(self.space, self.style, 0)
        for key, value in (self.coordinates | coordinates).items():
            (other.data if key in self.data else other.values)[key] = value
        return other if other.is_valid() else None

    def moved(self, variables: Sequence[Expr], seed: int) -> Point | None:
        """Another point, which differs from this one only in the variables."""
        other = Point(self.space, self.style, seed + 7919)
        single = [x for x in variables if self.space.claim.is_one_element(x)]
        places = {self._place(x, self.values) for x in single}
        sequences = {x.base for x in variables if isinstance(x, sp.Indexed) and x not in single}
        other.values |= {x: v for x, v in self.values.items() if x not in variables and x is not DATA}
        other.data = {
            place: v for place, v in self.data.items() if place[0] not in sequences and place not in places
        }
        fixed = dict(other.values), dict(other.data)
        valid = other.complete()
        kept = fixed[0].items() <= other.values.items() and fixed[1].items() <= other.data.items()
        return other if valid and kept else None


def _quantifiers(condition: Condition) -> list[Condition]:
    return [condition, *_quantifiers(condition.args[0])] if isinstance(condition, ForAll) else []


def _chained(first: list[fmpq], more: Callable[[], list[fmpq]]) -> Iterator[fmpq]:
    yield from first
    yield from more()


class Space:
    """The points of a claim, narrowed by any further conditions."""

    def __init__(self, claim: Claim, evaluator: Evaluator, *further: Condition) -> None:
        self.claim, self.evaluator = claim, evaluator
        self.quantified: list[Condition] = []
        self.scalar: list[tuple[Condition, set[Symbol]]] = []
        self.on_data: list[Condition] = []
        self._relations: dict[Condition, list[Condition]] = {}
        free = [claim.left, claim.right, *(x for x in claim.wrt if x.is_Symbol)]
        needs = set(variables_of(*free))
        for condition in separate([*claim.given, *further]):
            symbols = set(variables_of(condition))
            needs |= symbols
            if isinstance(condition, ForAll):
                self.quantified.append(condition)
            elif condition.has(sp.Indexed):
                self.on_data.append(condition)
            else:
                self.scalar.append((condition, symbols))
        self.general = list(map(quantified, self.quantified))
        self.whole = {c.args[0] for c, _ in self.scalar if isinstance(c, sp.Contains)}
        self.variables = sorted(variables_of(*needs), key=lambda x: x not in self.whole)

    def relations(self, condition: Condition) -> list[Condition]:
        if condition not in self._relations:
            self._relations[condition] = [
                part for part in subexpressions(condition) if type(part) in SIGNS_OF
            ]
        return self._relations[condition]

    def value(self, expr: Expr, values: Values) -> Any:
        return self.evaluator.compile(expr)(values)

    def points(self, style: str, count: int) -> Iterator[Point]:
        """Up to `count` points."""
        found = 0
        for seed in range(4 * count + 8):
            checkpoint()
            point = Point(self, style, seed)
            if seed % 2 and not found:
                self.variables = self.variables[1:] + self.variables[:1]
            if point.complete():
                yield point
                found += 1
                if found == count:
                    return
        if not found and style == "small" and (point := self._solved()):
            yield point

    def _solved(self) -> Point | None:
        """z3's point, for a region too thin to hit."""
        witness = solver.witness(sp.And(*(worked_out(condition) for condition, _ in self.scalar)))
        point = Point(self, "small", 0)
        point.values |= {x: fmpq(v.p, v.q) for x, v in (witness or {}).items() if x in self.variables}
        return point if witness and point.complete() else None
