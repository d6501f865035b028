"""Moving a point until it meets every given: by drawing again, and by solving for one unknown or several."""

from collections.abc import Callable, Iterator
from itertools import chain, islice

from flint import arb, fmpq, fmpq_mat

from symbolic.numerics.evaluator.draws import WHOLE, redraw
from symbolic.numerics.evaluator.numbers import Real, Unsuitable, as_integer, square_root
from symbolic.numerics.evaluator.point import Key, Node, Point
from symbolic.numerics.evaluator.requirements import Requirement, requirements
from symbolic.terms.building import operands
from symbolic.terms.text import text

MOST_SWEEPS = 6
MOST_KEYS = 8
MOST_EQUATIONS = 40
_STEPS = [fmpq(1), fmpq(1, 2), fmpq(1, 10), fmpq(1, 1000)]

Move = dict[Key, Real]


def meet(point: Point, met: list[Node], movable: Callable[[Key], bool]) -> dict[Key, None] | None:
    """Make the givens hold. Returns the numbers that they read, or None if the point had to move."""
    for sweep in range(MOST_SWEEPS):
        held: list[Requirement] = []
        failing = None
        for requirement in requirements(point, met):
            if not requirement.holds():
                failing = requirement
                _Repair(requirement, held, movable).make()
            held.append(requirement)
        if failing is None:
            return None if sweep else dict.fromkeys(key for requirement in held for key in requirement.read)
    raise Unsuitable("no point was found that meets all the givens")


class _Repair:
    def __init__(
        self, requirement: Requirement, held: list[Requirement], movable: Callable[[Key], bool]
    ) -> None:
        self.requirement, self.held, self.movable, self.point = requirement, held, movable, requirement.point
        # What other equations read had best stay, and so had sizes. An equation's subject comes first.
        claimed = {key for other in held if other.is_equation for key in other.read}
        keys = [key for key in requirement.read if movable(key)]
        if not requirement.is_equation or self.point.seed % 1000:
            self.point.random.shuffle(keys)
        self.keys = sorted(
            keys, key=lambda k: (self.point.kinds[k] in ("size", "count"), k in claimed, bool(k.part))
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
        draws = self._draws()
        yield from islice(draws, 12)
        for comparison in operands(self.requirement.given.statement, "or"):
            for key in self.keys[:MOST_KEYS]:
                for root in self._roots(key, lambda c=comparison: self.requirement.gaps(c)):
                    edge = (
                        root
                        if isinstance(root, fmpq)
                        else fmpq((root * 1000).mid().floor().unique_fmpz() or 0, 1000)
                    )
                    if self.point.kinds[key] in WHOLE:
                        nearby = [fmpq(edge.floor() + k) for k in (2, -1, 1, 0)]
                    else:
                        nearby = [edge + way * step for step in _STEPS for way in (1, -1)] + [root]
                    yield from ({key: x} for x in nearby if self._fits(key, x))
        yield from draws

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

    def _at(self, move: Move, gaps: Callable[[], list[Real] | None]) -> list[Real] | None:
        before = {key: self.point.numbers[key] for key in move}
        self.point.move(move)
        try:
            return gaps()
        finally:
            self.point.move(before)

    def _roots(self, key: Key, gaps: Callable[[], list[Real] | None]) -> Iterator[Real]:
        """The zeros of the parabola through three values of a gap: guesses, which are checked after."""
        start = self.point.numbers[key]
        step = fmpq(1) if self.point.kinds[key] in WHOLE else fmpq(1, 128)
        samples = (
            [self._at({key: start + k * step}, gaps) for k in range(3)] if isinstance(start, fmpq) else [None]
        )
        if any(sample is None for sample in samples):
            return
        for y0, y1, y2 in islice(zip(*samples, strict=False), 3):
            if not all(isinstance(y, fmpq) for y in (y0, y1, y2)):
                continue
            a = (y2 - 2 * y1 + y0) / (2 * step * step)
            b = (y1 - y0) / step - a * (2 * start + step)
            c = y0 - (a * start + b) * start
            if a == 0:
                yield from [-c / b] if b else []
            elif b == 0 and -c / a > 0:
                yield from (root := square_root(-c / a), -root)
            elif (discriminant := b * b - 4 * a * c) >= 0 and isinstance(
                root := square_root(discriminant), fmpq
            ):
                yield from sorted(((root - b) / (2 * a), (-root - b) / (2 * a)), reverse=True)

    def _solutions(self) -> Iterator[Move]:
        requirement, irrational = self.requirement, []
        gaps = requirement.gaps() or []
        for key in self.keys[: MOST_KEYS * (len(gaps) == 1)]:
            for root in (root for root in self._roots(key, requirement.gaps) if self._fits(key, root)):
                if isinstance(root, fmpq):
                    yield {key: root}
                else:
                    irrational.append({key: root})
        yield from irrational
        if all(isinstance(gap, fmpq) for gap in gaps):
            yield from self._linear_solutions()
        if len(gaps) == 1:
            yield from self._enclosures()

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

    def _newton(self, keys: tuple[Key, ...], gaps: Callable[[], list[Real] | None]) -> Move | None:
        numbers, step = self.point.numbers, fmpq(1, 128)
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

            if (root := _secant(gap, arb(point.numbers[key]).mid())) is None or not self._fits(key, root):
                continue
            for radius in (1e-30, 1e-25, 1e-20):
                ball = root + arb(0, radius)
                if gap(root - radius / 2) * gap(root + radius / 2) < 0 and gap(ball).is_finite():
                    read = {k: ball if k == key else point.numbers[k] for k in requirement.read}
                    point.solved[requirement.name] = read
                    yield {key: ball}
                    break


def _secant(f: Callable[[arb], arb], x: arb) -> arb | None:
    before = (x + 1 / 64).mid()
    y, y_before = f(x), f(before)
    for _ in range(30):
        if not (step := (y * (x - before) / (y - y_before)).mid()).is_finite():
            return x if y.is_finite() and y.contains(0) else None
        if abs(step) < 1e-33:
            return x
        for _ in range(6):
            if (y_next := f((x - step).mid())).is_finite():
                break
            step /= 3
        before, y_before, x, y = x, y, (x - step).mid(), y_next
    return None
