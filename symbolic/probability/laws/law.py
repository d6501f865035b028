"""A probability law is a kernel on a support. Its normaliser and its moments are integrated, not typed in."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import Any

import sympy as sp

from symbolic.algebra.arithmetic import product_of
from symbolic.algebra.building import (
    SIGNS_OF,
    ZERO,
    between,
    build,
    indicator,
    piecewise,
    relation,
    substitute,
    symbols_of,
)
from symbolic.algebra.declarations import require_range
from symbolic.algebra.inputs import as_event, assumptions, exact, listed, require_distinct_names
from symbolic.algebra.scalar.normal_form import decided
from symbolic.algebra.scalar.regions import simplify_condition
from symbolic.algebra.scalar.tidying import tidy
from symbolic.algebra.signs.facts import Facts
from symbolic.algebra.types import Condition, Expr, Symbol
from symbolic.deadline import checkpoint, derived, limited
from symbolic.errors import Divergent, SymbolicError, Undecided
from symbolic.integration.integral import integrate, require_within_declared
from symbolic.integration.measures import Counting, Lebesgue, Measure, Part
from symbolic.printing.derivation import Derivation, Derives
from symbolic.printing.latex import latex
from symbolic.printing.order import indicated
from symbolic.printing.text import text
from symbolic.probability.laws.divergences import of_kl_divergence
from symbolic.probability.laws.summaries import Summaries

Bounds = tuple[Expr, Expr]


@lru_cache(maxsize=1_000)
def coordinates(count: int) -> tuple[Symbol, ...]:
    """Variables that no user's expression mentions."""
    return tuple(sp.Dummy("x" if count == 1 else f"x{i + 1}", real=True) for i in range(count))


def interior(condition: Condition) -> Condition:
    """The condition with its inequalities strict, which a density does not notice."""
    if isinstance(condition, sp.And | sp.Or):
        return condition.func(*map(interior, condition.args))
    signs = SIGNS_OF.get(type(condition), ZERO)
    return condition if signs == ZERO else relation(condition.lhs, signs - ZERO, condition.rhs)


def is_plain(parameter: Expr) -> bool:
    """Whether the engine does best with the parameter as it is."""
    return parameter.is_Symbol or parameter.is_Rational and max(abs(parameter.p), parameter.q) <= 200


def quotient(above: Expr, below: Expr) -> Expr:
    return above if below == 1 else build(sp.Mul, above, build(sp.Pow, below, sp.S.NegativeOne))


@lru_cache(maxsize=10_000)
def _parameter(name: str, place: int, is_positive: bool) -> Symbol:
    return sp.Dummy(name, positive=True) if is_positive else sp.Dummy(name, real=True)


class Law(Measure, Summaries, Derives):
    """A distribution. It is also a measure, so it serves as h or as a prior."""

    dimension = 1
    discrete = False
    # Whether a continuous law's finite bounds belong to its support.
    closed = False
    bounds: Any = (-sp.oo, sp.oo)
    # The condition that its parameters must meet.
    valid: Condition = sp.true

    def kernel(self, *xs: Any) -> Expr:
        """The density on the support, up to a constant."""
        raise NotImplementedError

    def ranges(self, xs: Sequence[Expr]) -> list[Bounds]:
        """The bounds of each variable, which may mention the earlier ones."""
        return [self.bounds]

    def subs(self, point: Any) -> Any:
        """The law with values in place of symbols: `Beta(a, b).subs({a: 2})`."""
        raise NotImplementedError

    @property
    def continuous_count(self) -> int:
        """How many of the variables have a density."""
        return 0 if self.discrete else self.dimension

    @property
    def free_symbols(self) -> set[Symbol]:
        xs = coordinates(self.dimension)
        return set(symbols_of(sp.Tuple(self.kernel(*xs), *self.ranges(xs), self.valid))) - set(xs)

    def _point(self, values: Sequence[Any]) -> list[Expr]:
        xs = [
            exact(value, "a law's argument") for value in (listed(values[0]) if len(values) == 1 else values)
        ]
        if len(xs) != self.dimension:
            raise SymbolicError(f"{self} is a law of {self.dimension} variables, not {len(xs)}")
        return xs

    @limited
    def support(self, *x: Any) -> Condition:
        """The condition that x is a possible value."""
        xs, found = self._point(x), []
        for value, measure in zip(xs, self.reference(xs), strict=True):
            lower, upper, discrete = measure.lower, measure.upper, isinstance(measure, Counting)
            if discrete and (lower, upper) == (0, 1):
                found.append(relation(value, ZERO) | relation(value, ZERO, 1))
            else:
                found += between(value, lower, upper, closed=self.closed or discrete)
                found += [sp.Contains(value, sp.S.Integers)] * discrete
        return sp.And(*found)

    def inside(self, xs: Sequence[Symbol]) -> Condition:
        """The support, less any edge that a density does not notice."""
        return self.support(xs) if self.discrete else interior(self.support(xs))

    @property
    def regular(self) -> Condition:
        """The valid parameters, less those on the edge, such as p = 0."""
        return interior(self.valid)

    @limited
    def formula(self, *x: Any) -> Expr:
        """The density on the support."""
        xs = coordinates(self.dimension)
        shape = substitute(self.kernel(*xs), dict(zip(xs, self._point(x), strict=True)))
        return quotient(shape, self.normalizer)

    @limited
    def density(self, *x: Any) -> Expr:
        """The density, or a discrete law's probability, at a symbol or a number; zero off the support."""
        inside = decided(self.support(*x), Facts())
        return (
            sp.S.Zero if inside is sp.false else piecewise([(self.formula(*x), inside), (sp.S.Zero, sp.true)])
        )

    def reference(self, xs: Sequence[Symbol]) -> list[Any]:
        """Lebesgue or counting measure on the support."""
        own = coordinates(self.dimension)
        measures = ((Counting if self.discrete else Lebesgue)(*bounds) for bounds in self.ranges(own))
        return [measure.with_values(dict(zip(own, xs, strict=True))) for measure in measures]

    def components(self, xs: Sequence[Symbol]) -> list[Measure]:
        if self.dimension == 1:
            return [self]
        *first, last = self.reference(self._point([xs]))
        return [*first, last * self.formula(xs)]

    def parts(self, x: Symbol) -> tuple[Part, ...]:
        return (self.reference(self._point([x]))[0] * self.formula(x)).parts(x)

    def integral(self, f: Expr, xs: Sequence[Symbol], given: Condition = True) -> Any:
        """The engine's integral of f times the kernel."""
        integrand = product_of(f, self.kernel(*xs))
        return integrate(integrand, self.reference(xs), list(xs), given=sp.And(self.valid, given))

    @derived
    def normalizer(self) -> Expr:
        """The integral of the kernel."""
        return self.integral(sp.S.One, coordinates(self.dimension)).value

    def average(self, f: Expr, xs: Sequence[Symbol], given: Condition = True) -> tuple[Expr, Condition]:
        """The expectation of f, and the condition under which it exists."""
        # Large or intricate parameters enter afterwards, once the normaliser has cancelled.
        law, meanings = self.generic(keep=is_plain)
        value, exists = (_remembered_average if meanings and hasattr(law, "parameters") else _average)(
            law, f, tuple(xs), given
        )
        if meanings and exists is not sp.false:
            exists = decided(substitute(exists, meanings), Facts(self.valid, given))
            value = (
                sp.nan
                if exists is sp.false
                else tidy(substitute(value, meanings), Facts(self.valid, given, exists))
            )
        return value, exists

    def renamed(self, rename: Callable[[str, Expr, bool], Expr]) -> Any:
        """The law with each parameter replaced by `rename(its name, its value, whether it is positive)`."""
        return self

    def generic(self, keep: Callable[[Expr], bool] = lambda _: False) -> tuple[Any, dict[Symbol, Expr]]:
        """The law with a new symbol for each parameter that is not kept, and what each stands for."""
        meanings: dict[Symbol, Expr] = {}

        def rename(name: str, value: Expr, is_positive: bool) -> Expr:
            if keep(value):
                return value
            symbol = _parameter(name, len(meanings), is_positive)
            meanings[symbol] = value
            return symbol

        law = self.renamed(rename)
        return law if meanings else self, meanings

    @limited
    def expectation(self, f: Any, x: Any, given: Condition = True) -> Expr:
        """The expectation of f, an expression in x. If it may not exist, it is a Piecewise."""
        f, xs, given = exact(f, "the expression"), self._point([listed(x)]), assumptions(given)
        require_distinct_names(f, *xs, *self.free_symbols)
        self.require_variables(xs)
        own = coordinates(self.dimension)
        f = substitute(f, dict(zip(xs, own, strict=True)))
        if symbols_of(f).isdisjoint(own):
            return f
        return self._existing(*self.average(f, own, given), given)

    def require_variables(self, xs: Sequence[Expr]) -> None:
        """SymPy has simplified the question by what its variables declare, so the law must keep to that."""
        if not all(isinstance(x, sp.Symbol | sp.Indexed) for x in xs) or len(set(xs)) < len(xs):
            raise SymbolicError(f"name each variable of {self} by a symbol of its own, not by {list(xs)}")
        for x in xs:
            require_range(x, "a law's variable")
        if any(x.is_integer or x.is_nonnegative or x.is_nonpositive for x in xs):
            for x, part in self.extents(xs):
                require_within_declared(part, x)

    def extents(self, xs: Sequence[Symbol]) -> list[tuple[Symbol, Part]]:
        """Each variable, with each atom or range on which it has mass."""
        return list(zip(xs, self.reference(xs), strict=True))

    def _existing(self, value: Expr, exists: Condition, given: Condition = True) -> Expr:
        exists = decided(exists, facts := Facts(self.valid, given))
        if exists is not sp.true:
            exists = simplify_condition(exists, facts)
        if exists is sp.false:
            raise Divergent(f"the expectation does not exist under {self}: its integral diverges")
        return piecewise([(value, exists)])

    @limited
    def probability(self, event: Condition, x: Any, given: Condition = True) -> Expr:
        """The probability of a condition on x, or that x lies in a set."""
        if isinstance(event, sp.Set):
            event = sp.Contains(
                sp.Tuple(*listed(x)) if self.dimension > 1 else listed(x)[0], event, evaluate=False
            )
        return self.expectation(indicator(as_event(event)), x, given)

    @property
    def summands(self) -> list[tuple[Expr, Any]]:
        """The law as a weighted sum of laws that are not mixtures."""
        return [(sp.S.One, self)]

    def marginals(self) -> list[Any]:
        """The law of each variable on its own."""
        return [self]

    @property
    @limited
    def mean(self) -> Any:
        """The mean; a list for a joint law. Raises `Divergent` if there is none."""
        return (
            [law.mean for law in self.marginals()] if self.dimension > 1 else self._existing(*self.moment(1))
        )

    @property
    @limited
    def variance(self) -> Any:
        """The variance; for a joint law, that of each variable."""
        return (
            [law.variance for law in self.marginals()]
            if self.dimension > 1
            else self._existing(*self.moment(2))
        )

    def moment(self, order: int, given: Condition = True) -> tuple[Expr, Condition]:
        """The mean or, for order 2, the variance, and the condition under which it exists."""
        xs = coordinates(1)
        value, exists = self.average(xs[0] ** order, xs, given)
        if order == 2 and exists is not sp.false:
            mean = self.average(xs[0], xs, exists & given)[0]
            value = tidy(value - mean**2, Facts(self.valid, given, exists))
        return value, exists

    def _derivers(self) -> dict[str, Callable[..., Derivation]]:
        return {"kl_divergence": partial(of_kl_divergence, self)}

    def _written(self, printer: Any, keyword: str) -> list[str]:
        """The arguments in print; `keyword` formats a name and its value."""
        raise NotImplementedError

    def _latex(self, printer: Any) -> str:
        arguments = self._written(printer, r"\text{{{}}} = {}")
        return rf"\mathrm{{{type(self).__name__}}}" + printer.fenced(", ".join(arguments))

    def _sympystr(self, printer: Any) -> str:
        return f"{type(self).__name__}({', '.join(self._written(printer, '{}={}'))})"

    @limited
    def __repr__(self) -> str:
        return text(self)

    @limited
    def _repr_latex_(self) -> str:
        return rf"$\displaystyle {latex(self)}$"


def _average(law: Law, f: Expr, xs: tuple[Symbol, ...], given: Condition) -> tuple[Expr, Condition]:
    result = law.integral(f, xs, given)
    try:
        exists = sp.true if indicated(f) is not None else result.finite_when
    except Undecided:
        checkpoint()
        # The integral stays unevaluated, so it claims nothing where it diverges.
        if not result.value.has(sp.Integral, sp.Sum):
            raise
        exists = sp.true
    if exists is sp.false:
        return sp.nan, exists
    return tidy(quotient(result.value, law.normalizer), Facts(law.valid, given, exists)), exists


_remembered_average = sp.cacheit(_average)
