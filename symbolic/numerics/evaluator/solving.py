"""Moving a point until it meets every given: by drawing again, and by solving for one unknown or several."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain, islice, product
from operator import add, mul

from flint import arb, fmpq, fmpq_mat

from symbolic.numerics.evaluator.draws import WHOLE, redraw
from symbolic.numerics.evaluator.numbers import ONE, ZERO, Real, Unsuitable, as_integer
from symbolic.numerics.evaluator.point import Key, Point
from symbolic.numerics.evaluator.requirements import Requirement, requirements
from symbolic.numerics.evaluator.roots import parabola_roots, secant_root
from symbolic.terms.building import is_a, operands
from symbolic.terms.text import text

MOST_SWEEPS = 7
MOST_KEYS = 8
MOST_EQUATIONS = 40
_KEPT = ("size", "count")
_SMALL = fmpq(1, 128)
_STEPS = [fmpq(1), fmpq(1, 2), fmpq(1, 10), fmpq(1, 1000)]

Move = dict[Key, Real]
Gaps = Callable[[], list[Real] | None]


def meet(point: Point, movable: Callable[[Key], bool]) -> tuple[list[Requirement], bool]:
    """Make the givens hold. Returns their instances, and whether the point had to move."""
    moved = False
    for _ in range(MOST_SWEEPS):
        held: list[Requirement] = []
        known, all_held = len(point.variables), True
        for requirement in requirements(point):
            if not requirement.holds():
                moved, all_held = True, False
                _Repair(requirement, held, movable).make()
            held.append(requirement)
        # One given may read an element to which another applies.
        if all_held and not (point.setting.is_lazy and known < len(point.variables)):
            return held, moved
    raise Unsuitable("no point was found that meets all the givens")


class _Repair:
    def __init__(
        self, requirement: Requirement, held: list[Requirement], movable: Callable[[Key], bool]
    ) -> None:
        self.requirement, self.held, self.movable, self.point = requirement, held, movable, requirement.point
        # What other equations read had best stay, and so had sizes. An equation's subject comes first.
        claimed = {key for other in held if other.is_equation for key in other.read}
        keys = [key for key in requirement.read if movable(key)]
        if not requirement.is_equation or self.point.attempt:
            self.point.random.shuffle(keys)
        self.keys = sorted(
            keys,
            key=lambda k: (self.point.kinds[k] in _KEPT, k in claimed, bool(k.part), k.name.endswith("|)")),
        )

    def make(self) -> None:
        requirement, point = self.requirement, self.point
        trouble, fallback = requirement.trouble, None
        moves = (
            chain(self._solutions(), self._draws()) if requirement.is_equation else self._draws_and_edges()
        )
        for move in moves:
            before = {key: point.numbers[key] for key in move}
            point.move(move)
            if requirement.holds():
                if all(other.holds() for other in self.held if not move.keys().isdisjoint(other.read)):
                    return
                fallback = fallback or move
            trouble = trouble and requirement.trouble
            point.move(before)
        if fallback is None:
            raise trouble or Unsuitable(f"no point was found where {text(requirement.given.statement)}")
        point.move(fallback)

    def _draws_and_edges(self) -> Iterator[Move]:
        draws, alternatives = self._draws(), list(operands(self.requirement.given.statement, "or"))
        self.point.random.shuffle(alternatives)
        yield from islice(draws, 0 if is_a(alternatives[0], "=") else 4 + 2 * len(self.keys[:MOST_KEYS]))
        for comparison, key in product(alternatives, self.keys[:MOST_KEYS]):
            for root in self._roots(key, partial(self.requirement.gaps, comparison)):
                nearby = [root] if is_a(comparison, "=") else self._around(key, root)
                yield from ({key: x} for x in nearby if self._fits(key, x))
        yield from draws

    def _around(self, key: Key, edge: Real) -> list[Real]:
        near = edge if isinstance(edge, fmpq) else fmpq(as_integer((edge * 1000).mid().floor()) or 0, 1000)
        if self.point.kinds[key] in WHOLE:
            return [fmpq(near.floor() + k) for k in (2, -1, 1, 0)]
        return [near + way * step for step in _STEPS for way in (1, -1)] + [edge]

    def _draws(self) -> Iterator[Move]:
        point, keys = self.point, self.keys
        for tries in range((12 if self.requirement.is_equation else 40) if keys else 0):
            # One number may not be enough, as when several atoms break the same bound.
            chosen = (
                [keys[tries // 2 % len(keys)]]
                if tries % 2 == 0
                else [k for k in keys if point.kinds[k] != "size"]
            )
            yield {key: redraw(point.kinds[key], point.random, tries, point.generic) for key in chosen}

    def _fits(self, key: Key, x: Real) -> bool:
        kind = self.point.kinds[key]
        if kind in WHOLE:
            return (n := as_integer(x)) is not None and (
                n > 0 or kind == "integer" or kind == "count" and n == 0
            )
        return kind != "chance" or 0 < x < 1

    def _at(self, move: Move, gaps: Gaps) -> list[Real] | None:
        before = {key: self.point.numbers[key] for key in move}
        self.point.move(move)
        try:
            return gaps()
        finally:
            self.point.move(before)

    def _roots(self, key: Key, gaps: Gaps) -> Iterator[Real]:
        if isinstance(start := self.point.numbers[key], fmpq):
            step = ONE if self.point.kinds[key] in WHOLE else _SMALL
            yield from parabola_roots(lambda x: self._at({key: x}, gaps), start, step)

    def _solutions(self) -> Iterator[Move]:
        """Rational solutions come first, since a reader can check them."""
        requirement, irrational = self.requirement, []
        gaps = requirement.gaps() or []
        exact = all(isinstance(gap, fmpq) for gap in gaps)
        for move in chain(self._moved_together(), self._single(len(gaps) > 1)) if exact else ():
            if all(self._fits(*pair) for pair in move.items()):
                if all(isinstance(x, fmpq) for x in move.values()):
                    yield move
                elif len(move) == 1:
                    irrational.append(move)
        yield from irrational
        if exact:
            yield from self._linear_solutions()
        if len(gaps) == 1 and (not exact or self.point.attempt > 3 or not self.point.nodes):
            yield from self._enclosures()

    def _single(self, among_several: bool) -> Iterator[Move]:
        keys = [key for key in self.keys if not (among_several and key.part)]
        for key in keys[:MOST_KEYS]:
            yield from ({key: root} for root in self._roots(key, self.requirement.gaps))

    def _moved_together(self) -> Iterator[Move]:
        """All of a sequence or of some atoms, scaled or shifted: weights that sum to 1 stay positive."""
        numbers, first = self.point.numbers, next(iter(self.keys), None)
        if first is None or not (first.indices or first.part) or self.point.kinds[first] in WHOLE:
            return
        kin = [key for key in self.keys if key.name == first.name and isinstance(numbers[key], fmpq)]
        start = {key: numbers[key] for key in kin}
        for change, neutral in ((mul, ONE), (add, ZERO)) if len(kin) > 1 else ():

            def moved(t: Real, change: Callable[[Real, Real], Real] = change) -> Move:
                return {key: change(x, t) for key, x in start.items()}

            roots = parabola_roots(lambda t: self._at(moved(t), self.requirement.gaps), neutral, _SMALL)
            yield from (moved(t) for t in roots if t != 0)

    def _linear_solutions(self) -> Iterator[Move]:
        """One step of Newton's method in a group of unknowns: exact if the equations are linear in them."""
        groups: dict[object, list[Key]] = {}
        for key in self.keys:
            if self.point.kinds[key] not in WHOLE and isinstance(self.point.numbers[key], fmpq):
                for label in (key.name, key.indices[:1]), (key.name, key.part[:1] == ("atom",)), "all":
                    groups.setdefault(label, []).append(key)
        for keys in dict.fromkeys(
            tuple(keys) for keys in sorted(groups.values(), key=lambda g: g is groups["all"])
        ):
            system = [
                self.requirement,
                *(r for r in self.held if r.is_equation and not set(keys).isdisjoint(r.read)),
            ]

            def gaps(system: list[Requirement] = system) -> list[Real] | None:
                lists = [requirement.gaps() for requirement in system]
                found = [gap for some in lists for gap in some or [None]]
                return found if all(isinstance(gap, fmpq) for gap in found) else None

            if (move := self._newton(keys[:MOST_EQUATIONS], gaps)) and all(
                self._fits(*pair) for pair in move.items()
            ):
                yield move

    def _newton(self, keys: tuple[Key, ...], gaps: Gaps) -> Move | None:
        numbers, step = self.point.numbers, _SMALL
        if not (base := gaps()) or len(base) > MOST_EQUATIONS:
            return None
        columns = {key: self._at({key: numbers[key] + step}, gaps) for key in keys}
        usable = {key: column for key, column in columns.items() if column and len(column) == len(base)}
        rows = [
            [(column[k] - gap) / step for column in usable.values()] + [-gap] for k, gap in enumerate(base)
        ]
        reduced, rank = fmpq_mat(rows).rref()
        move, keys = {}, tuple(usable)
        for row in reduced.tolist()[:rank]:
            if (pivot := next(k for k, x in enumerate(row) if x)) == len(keys):
                return None
            move[keys[pivot]] = numbers[keys[pivot]] + row[-1]
        return move

    def _enclosures(self) -> Iterator[Move]:
        """A ball in which the gap is continuous and changes sign, so that it holds a root."""
        point, requirement = self.point, self.requirement
        for key in (key for key in self.keys[:4] if point.kinds[key] not in WHOLE):

            def gap(x: Real, key: Key = key) -> arb:
                gaps = self._at({key: x}, requirement.gaps)
                return arb(gaps[0]) if gaps and len(gaps) == 1 else arb("nan")

            if (root := secant_root(gap, arb(point.numbers[key]).mid())) is None or not self._fits(key, root):
                continue
            for radius in (1e-30, 1e-25, 1e-20):
                ball = root + arb(0, radius)
                if gap(root - radius / 2) * gap(root + radius / 2) < 0 and gap(ball).is_finite():
                    read = {k: ball if k == key else point.numbers[k] for k in requirement.read}
                    point.solved[requirement.name] = read
                    yield {key: ball}
                    break
