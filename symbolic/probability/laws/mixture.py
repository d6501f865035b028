"""Finite mixtures of laws, atoms among them."""

from collections.abc import Sequence
from typing import Any

import sympy as sp

from symbolic.algebra.building import NONNEGATIVE, ZERO, build, piecewise, relation, substitute
from symbolic.algebra.domain import defined_when
from symbolic.algebra.inputs import exact
from symbolic.algebra.scalar.normal_form import decided
from symbolic.algebra.scalar.tidying import tidy
from symbolic.algebra.signs.facts import Facts
from symbolic.algebra.types import Condition, Expr, Symbol
from symbolic.algebra.values import with_values
from symbolic.deadline import checkpoint, limited
from symbolic.errors import SymbolicError
from symbolic.integration.measures import Dirac, Measure, MeasureSum, Part, Weighted
from symbolic.probability.laws.law import Law
from symbolic.probability.laws.named_law import same


class Atom(Law):
    """All the mass at one point."""

    discrete = True
    normalizer = sp.S.One  # pyright: ignore[reportAssignmentType]

    def __init__(self, at: Any) -> None:
        self.at = exact(at, "an atom")
        self.bounds = (self.at, self.at)

    def kernel(self, *xs: Any) -> Expr:
        return sp.S.One

    def support(self, *x: Any) -> Condition:
        return relation(self._point(x)[0], ZERO, self.at)

    def parts(self, x: Symbol) -> tuple[Part, ...]:
        return (Dirac(self.at),)

    def extents(self, xs: Sequence[Symbol]) -> list[tuple[Symbol, Part]]:
        return [(xs[0], Dirac(self.at))]

    @limited
    def subs(self, point: Any) -> Any:
        return Atom(with_values(self.at, point))

    def average(self, f: Expr, xs: Sequence[Symbol], given: Condition = True) -> tuple[Expr, Condition]:
        value = substitute(f, {xs[0]: self.at})
        return value, defined_when(value)

    def _latex(self, printer: Any) -> str:
        return printer._print(Dirac(self.at))

    _sympystr = _latex

    @limited
    def __eq__(self, other: object) -> bool:
        return _is_same_mixture(self, other)

    __hash__ = Law.__hash__


class Mixture(Law):
    """Mixture(weights, laws). The weights are scaled to add up to one.

    Where atoms are mixed with densities, `density` at an atom is that atom's probability.

    >>> from symbolic import Beta
    >>> Mixture([1, 3], [Beta(1, 1), Beta(2, 1)]).mean
    5/8
    """

    normalizer = sp.S.One  # pyright: ignore[reportAssignmentType]

    @limited
    def __init__(self, weights: Sequence[Any], laws: Sequence[Any], *, scaled: bool = False) -> None:
        """`scaled` says that the weights are known to be valid and to add up to one."""
        weights = [exact(weight, "a weight") for weight in weights]
        laws = [Atom(law.at) if isinstance(law, Dirac) and law.weight == 1 else law for law in laws]
        if not laws or len(weights) != len(laws) or not all(isinstance(law, Law) for law in laws):
            raise SymbolicError("write Mixture(weights, laws), with a weight for each law")
        if len({law.dimension for law in laws}) > 1:
            raise SymbolicError("the laws of a mixture must have the same number of variables")
        signs = [] if scaled else [decided(relation(weight, NONNEGATIVE), Facts()) for weight in weights]
        whole = sp.S.One if scaled else sp.Add(*weights)
        if sp.false in signs or whole == 0:
            raise SymbolicError("the weights of a mixture cannot be negative, nor all zero")
        self.weights = tuple(weight if whole == 1 else weight / whole for weight in weights)
        self.laws = tuple(laws)
        self.dimension = laws[0].dimension
        self.discrete = all(law.discrete for law in laws)
        self.valid = sp.And(*signs, *(law.valid for law in laws))

    @property
    def terms(self) -> list[tuple[Expr, Any]]:
        return list(zip(self.weights, self.laws, strict=True))

    @property
    def summands(self) -> list[tuple[Expr, Any]]:
        return weighted_laws(self)

    def _drawn(self, count: int, rng: Any) -> Any:
        if self.dimension == 1:
            return super()._drawn(count, rng)
        counts = rng.multinomial(count, [float(weight) for weight in self.weights])
        return rng.permutation(
            [row for law, n in zip(self.laws, counts, strict=True) if n for row in law._drawn(n, rng)]
        )

    @property
    def free_symbols(self) -> set[Symbol]:
        return set().union(*(part.free_symbols for term in self.terms for part in term))

    @limited
    def subs(self, point: Any) -> Any:
        return Mixture(with_values(list(self.weights), point), [law.subs(point) for law in self.laws])

    def support(self, *x: Any) -> Condition:
        return sp.Or(*(law.support(*x) for law in self.laws))

    @limited
    def density(self, *x: Any) -> Expr:
        return self.kernel(*x)

    def kernel(self, *xs: Any) -> Expr:
        """A point counts only for the laws that are most concentrated there."""
        branches = []
        for count in (levels := sorted({law.continuous_count for law in self.laws})):
            terms = [(weight, law) for weight, law in self.terms if law.continuous_count == count]
            value = build(sp.Add, *(build(sp.Mul, weight, law.density(*xs)) for weight, law in terms))
            last = count == levels[-1]
            branches.append(
                (value, sp.true if last else decided(sp.Or(*(law.support(*xs) for _, law in terms)), Facts()))
            )
        return piecewise(branches)

    formula = kernel  # pyright: ignore[reportAssignmentType]

    def parts(self, x: Symbol) -> tuple[Part, ...]:
        return MeasureSum(tuple(law * weight for weight, law in self.terms)).parts(x)

    def extents(self, xs: Sequence[Symbol]) -> list[tuple[Symbol, Part]]:
        return [extent for law in self.laws for extent in law.extents(xs)]

    def components(self, xs: Sequence[Symbol]) -> list[Measure]:
        if self.dimension > 1:
            raise SymbolicError("a mixture of joint laws is not a measure for each variable; use its `laws`")
        return [self]

    def average(self, f: Expr, xs: Sequence[Symbol], given: Condition = True) -> tuple[Expr, Condition]:
        values, conditions = [], []
        for weight, law in self.terms:
            checkpoint()
            value, exists = law.average(f, xs, given)
            values.append(build(sp.Mul, weight, value))
            conditions.append(exists)
        total, exists = build(sp.Add, *values), sp.And(*conditions)
        small = len(values) < 10 and exists is not sp.false
        return tidy(total, Facts(self.valid, given, exists)) if small else total, exists

    @limited
    def marginals(self) -> list[Any]:
        columns = zip(*(law.marginals() for law in self.laws), strict=True)
        return [mixed(list(zip(self.weights, column, strict=True))) for column in columns]

    def _latex(self, printer: Any) -> str:
        return printer._print(MeasureSum(tuple(Weighted(law, weight) for weight, law in self.terms)))

    _sympystr = _latex

    @limited
    def __eq__(self, other: object) -> bool:
        return _is_same_mixture(self, other)

    __hash__ = Law.__hash__


def mixed(terms: list[tuple[Expr, Any]]) -> Any:
    """The mixture with these weights, which add up to one: each law once, and a lone law as itself."""
    found: dict[str, list[Any]] = {}
    for weight, law in (inner for outer, whole in terms for inner in weighted_laws(whole, outer)):
        if weight != 0:
            entry = found.setdefault(
                repr(law) if isinstance(law, Atom) or hasattr(law, "parameters") else str(len(found)),
                [0, law],
            )
            entry[0] += weight
    weights, laws = zip(*found.values(), strict=True)
    return laws[0] if len(laws) == 1 else Mixture(weights, laws, scaled=True)


def weighted_laws(measure: Any, weight: Expr = sp.S.One) -> list[tuple[Expr, Any]]:
    """A measure as a weighted sum of laws, and of densities and counting measures that are not laws."""
    if isinstance(measure, Mixture):
        return [term for inner, law in measure.terms for term in weighted_laws(law, weight * inner)]
    if isinstance(measure, MeasureSum):
        return [term for summand in measure.summands for term in weighted_laws(summand, weight)]
    if isinstance(measure, Weighted):
        return weighted_laws(measure.measure, weight * measure.weight)
    if isinstance(measure, Dirac) and not isinstance(measure.at, sp.Tuple):
        return [(weight * measure.weight, Atom(measure.at))]
    return [(weight, measure)]


def _is_same_mixture(first: Any, second: Any) -> bool:
    def matches(one: tuple[Expr, Any], other: tuple[Expr, Any]) -> bool:
        atoms = isinstance(one[1], Atom), isinstance(other[1], Atom)
        alike = all(atoms) and same(one[1].at, other[1].at) if any(atoms) else one[1] == other[1]
        return alike and same(one[0], other[0])

    mine, theirs = weighted_laws(first), weighted_laws(second)
    return len(mine) == len(theirs) and all(
        any(matches(a, b) for b in side) for terms, side in ((mine, theirs), (theirs, mine)) for a in terms
    )
