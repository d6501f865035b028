"""Trials of a claim at points that meet its givens, the simplest first and the same on every run."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal

from flint import arb

from symbolic.algebra.precision import precision
from symbolic.errors import Undefined
from symbolic.numerics.evaluator import matrices
from symbolic.numerics.evaluator.draws import redraw
from symbolic.numerics.evaluator.networks import rebuilt
from symbolic.numerics.evaluator.numbers import Real, Unknown, Unsuitable, Value
from symbolic.numerics.evaluator.point import MOST_WORK, Exhausted, Key, Point
from symbolic.numerics.evaluator.programs import SIGNS, compiled
from symbolic.numerics.evaluator.roles import slot
from symbolic.numerics.evaluator.setting import Setting
from symbolic.numerics.evaluator.solving import meet
from symbolic.numerics.evaluator.unknowns import Unassigned, nodes_of
from symbolic.numerics.evaluator.witnesses import Shown, as_text, variables, witness
from symbolic.terms.binding import free
from symbolic.terms.claims import PROPORTIONAL, UP_TO_A_CONSTANT, Claim

BITS = 128
MOST_ATTEMPTS = 12
MOST_ROUNDS = 24
MOST_FAILURES = 3
# Work: what a first look may take, and what it takes to set up a point.
FIRST_LOOK, ATTEMPT = 5_000, 20

Outcome = Literal["agrees", "differs", "undefined", "unknown"]


@dataclass(frozen=True)
class Trial:
    """A `rigorous` trial used exact rationals or Arb balls throughout, so "differs" is then a proof.

    For ∝ and for a constant, `values` are the ratios or the differences of the sides at two points, and
    `point` names the second one's values with "then".
    """

    outcome: Outcome
    rigorous: bool = False
    point: dict[str, Shown] = field(default_factory=dict)
    values: tuple[str, str] = ("", "")
    reason: str = ""
    work: int = field(default=0, compare=False)
    # Whether the claim has unknowns, and so other points.
    varies: bool = True


def trials(
    claim: Claim, count: int, *, generic: bool = False, budget: int = MOST_WORK, is_shown: bool = True
) -> Iterator[Trial]:
    """At most `count` trials, each within a budget of work.

    Generic points avoid edges and coincidences, and have both sides defined. Unless a trial `is_shown`, it
    does not spell out its point, nor values that agree.
    """
    try:
        setting = _setting(claim)
    except Unknown as error:
        yield from [Trial("unknown", reason=str(error))][:count]
        return
    seen, failures = [], 0
    for level in range(count):
        # What the budget of a first look has settled is not worked out again.
        trial = _trial(setting, level, generic, min(budget, FIRST_LOOK), is_shown)
        if trial.work > FIRST_LOOK and budget > FIRST_LOOK:
            trial = _trial(setting, level, generic, budget, is_shown)
        if trial not in seen or not is_shown:
            seen.append(trial)
            yield trial
        # A claim with no unknowns has one point, and one that cannot be evaluated is not worth many.
        failures += (trial.outcome == "unknown") * (1 + trial.work // (MOST_WORK // 4))
        hopeless = all(other.outcome == "unknown" for other in seen)
        if (
            not trial.varies
            and trial.outcome != "unknown"
            or failures >= MOST_FAILURES + (count // 2) * (not hopeless)
        ):
            return


_setting = lru_cache(maxsize=512)(Setting)


@lru_cache(maxsize=2048)
def _trial(setting: Setting, level: int, generic: bool, budget: int, is_shown: bool) -> Trial:
    return tried_at(setting, level, generic, budget, is_shown)[0]


def tried_at(setting: Setting, level: int, generic: bool, budget: int, is_shown: bool) -> tuple[Trial, Point]:
    """The trial at the first suitable point of a level, and that point."""
    attempt, work, has_diverged = 0, 0, False
    while True:
        point = Point(setting, compiled, level, attempt + 2 * has_diverged, generic)
        point.work, point.budget, point.is_shown = work + ATTEMPT, budget, is_shown
        try:
            with precision(BITS):
                return _tried(point), point
        except Unassigned:
            reason, is_last = "a random variable stands outside its expectation", True
        except (Undefined, Unsuitable) as error:
            reason, is_last = str(error), False
        except Unknown as error:
            # An integral that fails with all values below 1 may converge with larger ones.
            is_last = has_diverged or not generic or point.rigorous or isinstance(error, Exhausted)
            reason, has_diverged = str(error), True
        attempt, work = attempt + 1, point.work
        if is_last or attempt == MOST_ATTEMPTS:
            return Trial("unknown", reason=reason, work=work), point


@dataclass
class _Sides:
    """A side that is undefined holds its error. `read` has the givens' numbers too."""

    values: list[Value]
    read: dict[Key, None]


def _evaluated(point: Point, movable: Callable[[Key], bool]) -> _Sides:
    """Reading the sides brings in elements and variables, to which further givens may then apply."""
    held, _ = meet(point, movable)
    for _ in range(MOST_ROUNDS):
        known = len(point.variables), point.span
        point.forget()
        values = [_side(point, k) for k in (0, 1)]
        read = point.read
        _widen_span(point, [*read, *(key for r in held if not r.given.is_endless for key in r.read)])
        if rebuilt(point):
            held, _ = meet(point, movable)
            continue
        if point.setting.is_lazy and known != (len(point.variables), point.span):
            held, moved = meet(point, movable)
            if rebuilt(point) or moved:
                held, _ = meet(point, movable)
                continue
        for value in values:
            if isinstance(value, Unknown):
                raise value
        return _Sides(values, read | dict.fromkeys(key for requirement in held for key in requirement.read))
    raise Unsuitable("no point was found that meets all the givens")


def _widen_span(point: Point, keys: list[Key]) -> None:
    nodes = [key[:2] for key in keys if key[:2] in point.variables]
    nodes += [node for met in point.nodes.values() for node in met]
    if indices := [int(k) for _, run in nodes for k in run] + list(point.span or ()):
        point.span = min(indices), max(indices)


def _side(point: Point, k: int) -> Value:
    try:
        return point.value(point.setting.claim.terms[k])
    except Exhausted:
        raise
    except (Undefined, Unknown) as error:
        return error


def _tried(point: Point) -> Trial:
    claim = point.setting.claim
    first = _evaluated(point, lambda _: True)
    if trial := _undefined(point, first):
        return trial
    if claim.relation in (PROPORTIONAL, UP_TO_A_CONSTANT):
        return _tried_twice(point, first)
    return _concluded(point, witness(point, first.read), first.values)


def _undefined(point: Point, sides: _Sides) -> Trial | None:
    for name, value in zip(("left", "right"), sides.values, strict=True):
        if isinstance(value, Undefined):
            # An unknown function or law is meant to be one for which the claim makes sense.
            if point.generic or point.setting.has_functions or point.nodes:
                raise Unsuitable(f"the {name} side is undefined: {value}")
            left, right = ("undefined" if isinstance(v, Undefined) else as_text(v) for v in sides.values)
            reason = f"the {name} side is undefined: {value}"
            shown = witness(point, sides.read)
            return Trial(
                "undefined", point.rigorous, shown, (left, right), reason, point.work, _varies(point)
            )
    return None


def _varies(point: Point) -> bool:
    return bool(point.numbers or point.supports)


def _concluded(point: Point, shown: dict[str, Shown], *sides: list[Value]) -> Trial:
    outcome, left, right = compared(point, *sides)
    digits = next((n for n in (8, 16) if outcome != "differs" or _text(left, n) != _text(right, n)), 36)
    values = (
        (_text(left, digits), _text(right, digits)) if point.is_shown or outcome != "agrees" else ("", "")
    )
    reason = "the two sides are too close to compare" * (outcome == "unknown")
    return Trial(outcome, point.rigorous, shown, values, reason, point.work, _varies(point))


def _text(value: Value, digits: int) -> str:
    """A ratio that cannot be worked out is a pair."""
    return " / ".join(map(as_text, value)) if isinstance(value, list) else as_text(value, digits)


def compared(point: Point, first: list[Value], second: Sequence[Value] = ()) -> tuple[Outcome, Value, Value]:
    """With the two values that were compared. A ∝ and a constant need the sides at a `second` point."""
    relation, (a, b) = point.setting.claim.relation, first
    if relation == PROPORTIONAL:
        return _proportional(point, matrices.entries((a, second[0])), matrices.entries((b, second[1])))
    if relation == UP_TO_A_CONSTANT:
        relation, a, b = "=", matrices.subtract(a, b), matrices.subtract(*second)
    return _related(a, relation, b, point.rigorous), a, b


def _tried_twice(point: Point, first: _Sides) -> Trial:
    claim = point.setting.claim
    movable = _mover(point)
    keys = [key for key in first.read if movable(key)]
    if not claim.wrt:
        raise Unknown("it is not known which variables the constant is free of")
    shown, before, networks = witness(point, first.read), dict(point.numbers), dict(point.networks)
    start = dict(variables(point, first.read))
    for tries in range(6):
        point.move(
            {key: redraw(point.kinds[key], point.random, tries + point.level, point.generic) for key in keys}
        )
        second = _evaluated(point, movable)
        moved = {name: x for name, x in variables(point, second.read) if start.get(name) != x}
        if moved or not keys:
            break
    else:
        raise Unsuitable("no second point was found")
    if trial := _undefined(point, second):
        return trial
    if networks != point.networks or any(
        point.numbers[key] is not x for key, x in before.items() if not movable(key)
    ):
        raise Unsuitable("no second point was found")
    shown = witness(point, first.read | second.read) | {n: x for n, x in shown.items() if n in start}
    shown |= {f"then {name}": x for name, x in moved.items() if name in start}
    moves = {key: x for key, x in before.items() if point.numbers[key] is not x}
    point.stations = [moves, {key: point.numbers[key] for key in moves}]
    return _concluded(point, shown, first.values, second.values)


def _proportional(point: Point, tops: list[Real], bottoms: list[Real]) -> tuple[Outcome, Value, Value]:
    pairs = sorted(zip(tops, bottoms, strict=True), key=lambda pair: all(arb(x).contains(0) for x in pair))
    (a, b), outcome, last = pairs[0], "agrees", pairs[-1]
    for c, d in pairs[1:]:
        if (found := _related(a * d, "=", c * b, point.rigorous)) != "agrees" and outcome != "differs":
            outcome, last = found, (c, d)
    if arb(b).contains(0) or arb(last[1]).contains(0):
        return outcome, [a, b], list(last)
    return outcome, a / b, last[0] / last[1]


def _mover(point: Point) -> Callable[[Key], bool]:
    """The numbers of the variables of a ∝. An element stands for its sequence, unless it is pinned."""
    claim = point.setting.claim
    loose = free(claim.left) | free(claim.right)
    whole, pinned = set(), set()
    for variable in claim.wrt:
        if variable.indices and all(free(index) <= loose for index in variable.indices):
            pinned.update(nodes_of(point, variable))
        else:
            whole.add(slot(variable))
    return lambda key: (key.name in whole or key[:2] in pinned) and key.part[:1] != ("atom",)


def _related(left: Value, relation: str, right: Value, rigorous: bool) -> Outcome:
    if isinstance(left, bool | tuple) or isinstance(right, bool | tuple):
        if isinstance(left, bool) and isinstance(right, bool) and relation in ("=", "!="):
            return "agrees" if (left == right) == (relation == "=") else "differs"
        raise Unknown("the sides are not numbers or arrays")
    gaps = matrices.entries(matrices.subtract(left, right))
    scale = max((abs(arb(x)).upper() for x in matrices.entries((left, right))), default=arb(0))
    if signs := [1 if gap > 0 else -1 for gap in gaps if gap > 0 or gap < 0]:
        if not rigorous and not any(abs(gap) > scale * 1e-6 for gap in gaps):
            return "agrees" if 0 in SIGNS[relation] else "unknown"
        return "agrees" if signs[0] in SIGNS[relation] else "differs"
    if all(gap == 0 for gap in gaps):
        return "agrees" if 0 in SIGNS[relation] else "differs" if rigorous else "unknown"
    tolerance = 1e-15 if rigorous else 1e-4
    near_zero = all(arb(x).contains(0) for x in matrices.entries((left, right)))
    close = all(arb(gap).rad() < tolerance * (1 if near_zero else scale) for gap in gaps)
    return "agrees" if close and 0 in SIGNS[relation] else "unknown"
