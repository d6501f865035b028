"""Laws with no name of their own: any kernel, a truncation, and independent variables together."""

from collections.abc import Callable, Sequence
from itertools import product
from typing import Any

import sympy as sp

from symbolic.algebra.building import build, conjuncts, less, substitute, symbols_of
from symbolic.algebra.inputs import exact, listed
from symbolic.algebra.scalar.normal_form import decided, normal
from symbolic.algebra.signs.facts import Facts
from symbolic.algebra.types import Condition, Expr, Point, Symbol
from symbolic.algebra.values import with_values
from symbolic.deadline import derived, limited
from symbolic.errors import SymbolicError
from symbolic.integration.integral import integrate
from symbolic.integration.measures import Counting, Dirac, Lebesgue, Part
from symbolic.integration.regions import restricted
from symbolic.probability.laws.law import Bounds, Law, coordinates, interior, quotient
from symbolic.probability.laws.matching import CONTINUOUS, DISCRETE, first_match
from symbolic.probability.laws.mixture import Atom, Mixture, mixed


class Unnamed(Law):
    """The law whose density in xs is proportional to a kernel, on a Lebesgue or a Counting for each."""

    closed = True

    def __init__(
        self,
        kernel: Expr,
        xs: Sequence[Symbol],
        measures: Sequence[Any],
        valid: Condition = True,
        mass: Expr = None,
    ) -> None:
        """`mass` is the kernel's integral, if that is known."""
        self.shape, self.xs = build(sp.Mul, sp.S(kernel), *(m.weight for m in measures)), tuple(xs)
        self.measures = tuple(type(m)(m.lower, m.upper) for m in measures)
        self.valid, self.dimension = sp.S(valid), len(self.xs)
        self.discrete = self.continuous_count == 0
        self.bounds = (measures[0].lower, measures[0].upper)
        if mass is not None:
            self.normalizer = mass

    @property
    def continuous_count(self) -> int:
        return sum(isinstance(measure, Lebesgue) for measure in self.measures)

    def kernel(self, *xs: Any) -> Expr:
        return substitute(self.shape, dict(zip(self.xs, xs, strict=True)))

    def reference(self, xs: Sequence[Symbol]) -> list[Any]:
        return [measure.with_values(dict(zip(self.xs, xs, strict=True))) for measure in self.measures]

    def ranges(self, xs: Sequence[Expr]) -> list[Bounds]:
        return [(measure.lower, measure.upper) for measure in self.reference(xs)]

    @limited
    def subs(self, point: Any) -> Any:
        own = {*self.xs, *(x.name for x in self.xs)}
        point = {old: new for old, new in dict(point).items() if old not in own}
        shape, valid, fields = with_values((self.shape, self.valid, list(map(vars, self.measures))), point)
        if (valid := decided(valid, Facts())) is sp.false:
            raise SymbolicError(f"{self} is not a law at these values")
        measures = [
            m.with_values(dict(zip(vars(m).values(), new.values(), strict=True)))
            for m, new in zip(self.measures, fields, strict=True)
        ]
        return Unnamed(shape, self.xs, measures, valid)

    @limited
    def marginals(self) -> list[Any]:
        return [self] if self.dimension == 1 else [marginal(self, place) for place in range(self.dimension)]

    def _written(self, printer: Any, keyword: str) -> list[str]:
        shown = (
            self.shape,
            interior(self.support(self.xs)) if self.continuous_count else self.support(self.xs),
        )
        # A variable that is declared whole leaves no trace of that in the support.
        pairs = zip(self.xs, self.measures, strict=True)
        whole = (x for x, measure in pairs if isinstance(measure, Counting) and x.is_integer)
        shown += tuple(sp.Contains(x, sp.S.Integers, evaluate=False) for x in whole)
        return [printer._print(part) for part in shown if part is not sp.true]

    def __eq__(self, other: Any) -> bool:
        xs = coordinates(self.dimension)
        alike = type(other) is Unnamed and other.dimension == self.dimension
        return alike and self.kernel(*xs) == other.kernel(*xs) and self.reference(xs) == other.reference(xs)

    __hash__ = Law.__hash__


def law_on(kernel: Expr, xs: Sequence[Symbol], measures: Sequence[Any], valid: Condition = True) -> Any:
    """The law with a density proportional to a kernel, against any measure for each variable."""
    laws, masses = [], []
    for parts in product(*(measure.parts(x) for x, measure in zip(xs, measures, strict=True))):
        atoms = {x: part.at for x, part in zip(xs, parts, strict=True) if isinstance(part, Dirac)}
        free = {x: part.with_values(atoms) for x, part in zip(xs, parts, strict=True) if x not in atoms}
        rest = substitute(sp.Mul(kernel, *(part.weight for part in parts if isinstance(part, Dirac))), atoms)
        law = Unnamed(rest, list(free), list(free.values()), valid) if free else None
        laws.append(together(xs, atoms, law))
        masses.append(law or rest)
    if len(laws) == 1:
        return laws[0]
    masses = [mass.normalizer if isinstance(mass, Law) else mass for mass in masses]
    return mixed([(quotient(mass, sp.Add(*masses)), law) for mass, law in zip(masses, laws, strict=True)])


def together(xs: Sequence[Symbol], atoms: Point, law: Any) -> Any:
    """The law of xs, of which some have fixed values and the others have a law."""
    laws = [*map(Atom, atoms.values()), *[law] * (law is not None)]
    places = [*([xs.index(x)] for x in atoms), [i for i, x in enumerate(xs) if x not in atoms]]
    return laws[0] if len(laws) == 1 else Independent(laws, places[: len(laws)])


def marginal(law: Any, place: int) -> Any:
    """The law of one variable of a joint law, by integrating the others out."""
    xs = list(getattr(law, "xs", coordinates(law.dimension)))
    measures, x = law.reference(xs), xs[place]
    own, kernel = measures.pop(place), law.kernel(*xs)
    others = [other for other in xs if other != x]
    # A bound that moves with another variable becomes part of the integrand.
    lower, upper = (
        end if symbols_of(end).isdisjoint(others) else far
        for end, far in ((own.lower, -sp.oo), (own.upper, sp.oo))
    )
    if (lower, upper) != (own.lower, own.upper):
        kernel = restricted(kernel, Unnamed(1, [x], [own]).support(x))
    own = type(own)(lower, upper)
    discrete = isinstance(own, Counting)
    inside = Unnamed(sp.S.One, [x], [own]).support(x) if discrete else less(lower, x) & less(x, upper)
    inside = sp.And(*(part for part in conjuncts(inside) if not part.has(sp.oo, -sp.oo)))
    shape = integrate(kernel, measures, others, given=law.valid & inside).value
    found = not shape.has(sp.Integral, sp.Sum, sp.Piecewise) and first_match(
        (*CONTINUOUS, *DISCRETE), shape, [x], inside, Facts(law.valid), discrete
    )
    return found or Unnamed(shape, [x], [own], law.valid, vars(law).get("normalizer"))


class Truncated(Law):
    """Truncated(law, lower, upper): a law of one variable, given that it lies in [lower, upper].

    >>> from symbolic import Beta
    >>> Truncated(Beta(2, 1), upper=0.5).mean
    1/3
    """

    @limited
    def __init__(self, law: Any, lower: Any = -sp.oo, upper: Any = sp.oo) -> None:
        if not isinstance(law, Law) or law.dimension > 1 or isinstance(law, Mixture | Atom):
            raise SymbolicError("Truncated takes one law of one variable; in a mixture, truncate each law")
        lower, upper = exact(lower, "`lower`", infinite=True), exact(upper, "`upper`", infinite=True)
        if law.discrete:
            lower, upper = sp.ceiling(lower), sp.floor(upper)
        facts = Facts(law.valid)
        ends = sp.Max(lower, law.bounds[0]), sp.Min(upper, law.bounds[1])
        self.bounds = lower, upper = tuple(
            normal(e, facts) if isinstance(e, sp.Max | sp.Min) else e for e in ends
        )
        self.law = law.law if isinstance(law, Truncated) else law
        self.discrete = law.discrete
        self.valid = law.valid & decided(less(lower, upper + int(law.discrete)), facts)
        if self.valid is sp.false:
            raise SymbolicError(f"{law} has no mass between these bounds")

    def kernel(self, *xs: Any) -> Expr:
        return self.law.kernel(*xs)

    def support(self, *x: Any) -> Condition:
        within = Unnamed(1, coordinates(1), self.reference(coordinates(1))).support(*x)
        return sp.And(within, *(c for c in conjuncts(self.law.support(*x)) if not Facts(within).proves(c)))

    @limited
    def subs(self, point: Any) -> Any:
        return Truncated(self.law.subs(point), *with_values(self.bounds, point))

    def renamed(self, rename: Callable[[str, Expr, bool], Expr]) -> Any:
        return (
            Truncated(self.law.renamed(rename), *self.bounds)
            if isinstance(type(self.law).bounds, tuple)
            else self
        )

    def _written(self, printer: Any, keyword: str) -> list[str]:
        return [printer._print(part) for part in (self.law, *self.bounds)]

    def __eq__(self, other: Any) -> bool:
        return type(other) is Truncated and (self.law, self.bounds) == (other.law, other.bounds)

    __hash__ = Law.__hash__


class Independent(Law):
    """Independent laws as one. `places` holds, for each, the positions of its variables."""

    def __init__(self, laws: Sequence[Any], places: Sequence[Sequence[int]]) -> None:
        self.laws, self.places = tuple(laws), tuple(map(tuple, places))
        self.dimension = sum(law.dimension for law in laws)
        self.discrete = self.continuous_count == 0
        self.valid = sp.And(*(law.valid for law in laws))

    @property
    def continuous_count(self) -> int:
        return sum(law.continuous_count for law in self.laws)

    @property
    def free_symbols(self) -> set[Symbol]:
        return set().union(*(law.free_symbols for law in self.laws))

    def split(self, xs: Sequence[Expr]) -> list[tuple[Any, list[Expr]]]:
        return [(law, [xs[i] for i in places]) for law, places in zip(self.laws, self.places, strict=True)]

    def kernel(self, *xs: Any) -> Expr:
        return build(sp.Mul, *(law.kernel(*own) for law, own in self.split(xs)))

    def support(self, *x: Any) -> Condition:
        return sp.And(*(law.support(own) for law, own in self.split(self._point(x))))

    def _drawn(self, count: int, rng: Any) -> Any:
        import numpy as np

        values = np.zeros((count, self.dimension))
        for law, places in zip(self.laws, self.places, strict=True):
            values[:, list(places)] = law._drawn(count, rng).reshape(count, -1)[:, : len(places)]
        return values

    @derived
    def mode(self) -> Any:
        pairs = zip(self.laws, self.places, strict=True)
        found = {i: at for law, places in pairs for i, at in zip(places, listed(law.mode), strict=False)}
        return [found[i] for i in range(self.dimension)]

    def extents(self, xs: Sequence[Symbol]) -> list[tuple[Symbol, Part]]:
        return [extent for law, own in self.split(xs) for extent in law.extents(own)]

    @derived
    def normalizer(self) -> Expr:
        return build(sp.Mul, *(law.normalizer for law in self.laws))

    def integral(self, f: Expr, xs: Sequence[Symbol], given: Condition = True) -> Any:
        pairs = self.split(xs)
        measures = [
            m
            for law, own in pairs
            for m in ([Dirac(law.at)] if isinstance(law, Atom) else law.reference(own))
        ]
        order = [x for _, own in pairs for x in own]
        return integrate(f * self.kernel(*xs), measures, order, given=sp.And(self.valid, given))

    def average(self, f: Expr, xs: Sequence[Symbol], given: Condition = True) -> tuple[Expr, Condition]:
        pairs = self.split(xs)
        f = substitute(f, {own[0]: law.at for law, own in pairs if isinstance(law, Atom)})
        used = [(law, own) for law, own in pairs if not symbols_of(f).isdisjoint(own)]
        if len(used) <= 1:
            law, own = (used or [(Atom(0), listed(coordinates(1)))])[0]
            return law.average(f, own, given)
        order = [x for _, own in used for x in own]
        return Law.average(
            Independent([law for law, _ in used], [list(map(order.index, own)) for _, own in used]),
            f,
            order,
            given,
        )

    def renamed(self, rename: Callable[[str, Expr, bool], Expr]) -> Any:
        return Independent([law.renamed(rename) for law in self.laws], self.places)

    @limited
    def subs(self, point: Any) -> Any:
        return Independent([law.subs(point) for law in self.laws], self.places)

    @limited
    def marginals(self) -> list[Any]:
        pairs = zip(self.laws, self.places, strict=True)
        found = {i: part for law, places in pairs for i, part in zip(places, law.marginals(), strict=False)}
        return [found[i] for i in range(self.dimension)]

    def _written(self, printer: Any, keyword: str) -> list[str]:
        return [
            printer._print(law)
            for _, law in sorted(zip(self.places, self.laws, strict=True), key=lambda p: p[0])
        ]
