"""Where a law of one variable is most dense."""

from fractions import Fraction
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import sympy as sp

from symbolic.algebra.building import is_infinity, piecewise, positive, substitute
from symbolic.algebra.derivatives import derivative
from symbolic.algebra.scalar.cases import cases, compare
from symbolic.algebra.scalar.normal_form import decided, logarithm, normal
from symbolic.algebra.scalar.regions import LINE, simplify_condition
from symbolic.algebra.scalar.roots import Interval
from symbolic.algebra.scalar.tidying import tidy
from symbolic.algebra.signs.facts import Facts
from symbolic.algebra.types import Condition, Expr
from symbolic.deadline import attempt
from symbolic.errors import SymbolicError, Undecided
from symbolic.integration.smoothing import smooth_pieces, truth_along
from symbolic.probability.laws.density_features import NoMatch, Seen
from symbolic.probability.laws.numerical import Numbers

_X = sp.Dummy("x", real=True)


def exact_mode(law: Any) -> Expr:
    """The point up to which the density rises, and after which it never does. Else raises `Undecided`."""
    # On the edge of its parameters a discrete law may lose values, so that the ratio of masses is undefined.
    facts = Facts(law.regular)
    find = _of_masses if law.discrete else _of_density
    found = cases(lambda here: attempt(partial(find, law, here)), facts)
    options: dict[Expr, list[Condition]] = {}
    for case in found:
        if case.result is not None:
            options.setdefault(tidy(case.result, case.facts), []).append(sp.And(*case.conditions))
    branches = [(mode, simplify_condition(sp.Or(*when), facts)) for mode, when in options.items()]
    if not branches:
        raise Undecided(f"no closed form was found for the mode of {law}")
    if all(case.result is not None for case in found):
        branches[-1] = (branches[-1][0], sp.true)
    edge = decided(law.regular, Facts(law.valid))
    return piecewise([(mode, decided(when, facts) & edge) for mode, when in branches])


def _of_density(law: Any, facts: Facts) -> Expr:
    # On the half line, signs are easier to decide in the logarithm of the variable.
    place, line = (sp.exp(_X), LINE) if law.bounds == (0, sp.oo) else (_X, law.bounds)
    kernel = law.kernel(place)
    pieces = smooth_pieces(kernel, _X, line, facts)
    if kernel.has(sp.Piecewise, sp.sign, sp.Heaviside) or any(f is sp.nan for f, _ in pieces):
        raise Undecided("the density may jump")
    stretches = []
    for formula, piece in pieces:
        inside = facts.within(_X, *piece)
        slope = normal(derivative(logarithm(formula, inside), _X), inside)
        stretches += truth_along(positive(slope), _X, piece, facts)
    return _finite(substitute(place, {_X: _summit(stretches)}))


def _of_masses(law: Any, facts: Facts) -> Expr:
    lower, upper = law.bounds
    if compare(lower, upper, facts) == 0:
        return lower
    try:
        ratio = Seen(law.kernel(_X), [_X], law.support(_X), facts, True).along(_X).ratio
    except NoMatch:
        raise Undecided("the ratio of successive probabilities is not known") from None
    if ratio.has(sp.gamma, sp.factorial, sp.Piecewise):
        raise Undecided("the probabilities follow no simple ratio")
    # The ratio of the next mass to this one, as a function on the reals.
    ends = lower - sp.S.Half, upper - sp.S.Half
    summit = _summit(truth_along(positive(ratio - 1), _X, ends, facts))
    return _finite(summit + sp.S.Half if summit in ends else sp.ceiling(summit))


def _summit(stretches: list[tuple[Interval, bool]]) -> Expr:
    """Of stretches in order, each with whether the density rises there, the end of those that do."""
    turns = [a[0][1] for a, b in pairwise(stretches) if a[1] != b[1]]
    (first, rises), last = stretches[0], stretches[-1][0]
    if len(turns) > rises:
        raise Undecided("the law may have several peaks")
    return turns[0] if turns else last[1] if rises else first[0]


def _finite(place: Expr) -> Expr:
    if is_infinity(place):
        raise Undecided("the law has no peak")
    return place


def _require_one_kind(numbers: Numbers) -> None:
    if numbers.has_atoms and numbers.densities:
        raise SymbolicError("the law has both atoms and a density, whose heights cannot be compared")


def numerical_mode(numbers: Numbers) -> float:
    if numbers.has_atoms:
        _require_one_kind(numbers)
        # No value beyond these quantiles has as much mass as the median has.
        spare = Fraction(max(float(numbers.mass(numbers.quantile(Fraction(1, 2)))) / 2, 1e-15))
        places = numbers.values(numbers.quantile(spare), numbers.quantile(1 - spare))
        masses = numbers.mass(places)
        return float(places[np.argmax(masses >= masses.max() * (1 - 1e-12))])
    tail = 10.0 ** -np.arange(3, 13)
    levels = np.r_[tail, np.linspace(0, 1, 202)[1:-1], 1 - tail]
    found = [np.r_[part.frozen.ppf(levels), list(map(float, part.law.bounds))] for part in numbers.parts]
    grid = np.unique(np.concatenate(found))
    grid = grid[np.isfinite(grid)]
    heights = numbers.density(grid)
    # A density that has no value at an end of its range is taken at the nearest point that has one.
    known = np.flatnonzero(~np.isnan(heights))
    heights = heights[known[np.searchsorted(known, np.arange(len(grid))).clip(max=len(known) - 1)]]
    best = []
    for top in np.flatnonzero(heights >= np.maximum(np.r_[0, heights[:-1]], np.r_[heights[1:], 0])):
        best.append((heights[top], grid[top]))
        if 0 < top < len(grid) - 1 and heights[top] > heights.max() / 2 and np.isfinite(heights[top]):
            place = _level_point(numbers, grid[top - 1], grid[top + 1])
            if (height := numbers.density(place)) > heights[top] * (1 - 1e-14):
                best[-1] = (height, place)
    highest = max(height for height, _ in best)
    return float(min(place for height, place in best if height >= highest * (1 - 1e-12)))


def _level_point(numbers: Numbers, left: float, right: float) -> float:
    """Where the density stops rising. Its slope tells that to more digits than its height does."""
    step = (right - left) * 1e-4
    for _ in range(50):
        middle = (left + right) / 2
        before, after = numbers.density(np.array([middle - step, middle + step]))
        left, right = (middle, right) if before < after else (left, middle)
    return left


def shortest_interval(numbers: Numbers, level: Fraction) -> tuple[float, float]:
    """The shortest interval that holds at least this much mass."""
    from scipy.optimize import brentq

    if numbers.has_atoms:
        _require_one_kind(numbers)
        return _shortest_run(numbers, level)
    spare = float(1 - level)

    def ends(below: float) -> Any:
        lower = numbers.quantiles(below) if below > 0 else numbers.bounds[0]
        return np.array(
            [lower, numbers.quantiles(below + float(level)) if below < spare else numbers.bounds[1]]
        )

    def tilt(below: float) -> float:
        """Positive where moving the interval to the right would shorten it."""
        lower, upper = numbers.density(ends(below))
        return float(np.arctan(np.log(upper) - np.log(lower)))

    with np.errstate(all="ignore"):
        grid = np.linspace(0, spare, 9 if len(numbers.parts) > 1 else 65)
        grid[[0, -1]] = spare * 1e-12, spare * (1 - 1e-9)
        tilts = list(map(tilt, grid))
        turns: list[Any] = [
            brentq(tilt, a, b, xtol=spare * 1e-13)
            for (a, b), (first, second) in zip(pairwise(grid), pairwise(tilts), strict=True)
            if first > 0 >= second
        ]
        lower, upper = min(map(ends, [0, *turns, spare]), key=lambda pair: pair[1] - pair[0])
    return float(lower), float(upper)


def _shortest_run(numbers: Numbers, level: Fraction) -> tuple[float, float]:
    """Of equally short intervals, that with most mass."""
    first, last = (numbers.quantile(q) for q in ((1 - level) / 2, (1 + level) / 2))
    width = last - first
    places = numbers.values(
        numbers.quantile(level) - width, numbers.quantile(1 - level / (1 + Fraction(1, 10**9))) + width
    )
    totals = np.r_[0, np.cumsum(numbers.mass(places))]
    stops = np.searchsorted(totals, totals[:-1] + float(level) * (1 - 1e-12))
    starts = np.flatnonzero(stops < len(totals))
    stops = stops[starts]
    best = np.lexsort((-np.round(totals[stops] - totals[starts], 12), places[stops - 1] - places[starts]))[0]
    return float(places[starts[best]]), float(places[stops[best] - 1])
