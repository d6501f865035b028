"""Integrals over vectors, matrices and scalars together, one variable at a time."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import sympy as sp
from sympy.matrices.expressions.applyfunc import ElementwiseApplyFunction
from sympy.matrices.expressions.matexpr import MatrixElement

from symbolic.algebra.building import conjuncts, substitute
from symbolic.algebra.entries import Appended, ForAll
from symbolic.algebra.scalar.kernel import written_out
from symbolic.algebra.scalar.normal_form import normal
from symbolic.algebra.signs.facts import Facts
from symbolic.algebra.types import Condition, Expr, Symbol
from symbolic.errors import Undecided
from symbolic.integration.array_measures import PositiveDefinite, Simplex, is_square, region
from symbolic.integration.array_table import ENTRIES, Entry, categorical
from symbolic.integration.by_entries import INDEX, ByEntries
from symbolic.integration.by_matrices import ByMatrices
from symbolic.integration.integral import Integration, on_support
from symbolic.integration.iterated import Axis
from symbolic.integration.measures import Lebesgue
from symbolic.integration.regions import measures_on
from symbolic.integration.stand_ins import StandIns
from symbolic.printing.text import text

_ENTRYWISE = (
    MatrixElement,
    sp.FunctionMatrix,
    ElementwiseApplyFunction,
    sp.HadamardProduct,
    Appended,
    ForAll,
)


def algebra_for(*expressions: Expr) -> type[StandIns]:
    """Expressions that name an entry are worked out entry by entry, and others by the algebra of matrices."""
    return ByEntries if any(expr.has(*_ENTRYWISE) for expr in expressions) else ByMatrices


def ranges_of(axes: Sequence[Axis]) -> list[Condition]:
    """Where the variables lie, as far as each has one range."""
    arrays = [region(parts[0], x) for x, parts in axes if x.is_Matrix]
    return [
        *conjuncts(*arrays),
        *on_support([axis for axis in axes if not axis[0].is_Matrix], Facts()).conditions,
    ]


@dataclass(frozen=True)
class Stage:
    """One variable integrated out of exp(log). `known` holds wherever that integral is finite."""

    axis: Axis
    log: Expr
    entry: Entry
    known: Any


@dataclass(frozen=True)
class ArrayIntegral:
    """The integral is finite exactly where `finite` holds, and there its log is `log_value`."""

    finite: Condition
    log_value: Expr
    stages: tuple[Stage, ...] = ()

    @property
    def reason(self) -> str:
        return "; ".join(stage.entry.reason for stage in self.stages)


def integrated(log: Expr, axes: Sequence[Axis], known: StandIns) -> ArrayIntegral:
    """The integral of exp(log), over a product of measures. Vectors go first, and scalars last."""
    remaining = sorted(axes, key=lambda axis: (not axis[0].is_Matrix, is_square(axis[0])))
    stages, finite = [], []
    while remaining:
        inside = known.assuming(*finite, *ranges_of(remaining))
        (x, parts), *remaining = remaining
        if len(parts) == 1:
            log, parts = log + inside.logarithm(parts[0].weight), (replace(parts[0], weight=1),)
        entry, outside = _entry(log, (x, parts), inside), known.assuming(*finite, *ranges_of(remaining))
        if (needs := outside.in_stages(entry.finite)) is sp.false:
            return ArrayIntegral(sp.false, sp.oo)
        if varying := [y for y, _ in remaining if needs.has(y)]:
            raise Undecided(f"whether the integral over {x} is finite depends on {varying[0]}")
        finite.append(needs)
        stages.append(Stage((x, parts), log, entry, outside.assuming(needs)))
        log = entry.log_value(stages[-1].known)
    return ArrayIntegral(known.in_stages(finite) if len(finite) > 1 else finite[0], log, tuple(stages))


def _entry(log: Expr, axis: Axis, known: Any) -> Entry:
    x, parts = axis
    rules = (
        ENTRIES[type(known)]
        if x.is_Matrix
        else [categorical] * isinstance(known, ByEntries) * (len(parts) == 1)
    )
    if entry := next(filter(None, (rule(log, x, parts[0], known) for rule in rules)), None):
        return entry
    if not x.is_Matrix and (kernel := scalar_kernel(log, x, known)) is not None:
        one = Integration(kernel, [axis], known.without(x))
        if one.finite_when is sp.false or not one.value.has(sp.Integral, sp.Sum):
            reason = f"the integral over {text(x)}"
            return Entry(
                reason, [known.restored(one.finite_when)], lambda _: known.restored(sp.log(one.value))
            )
    raise Undecided(f"the integral over {text(x)} matches no entry of the table for vectors and matrices")


def scalar_kernel(log: Expr, x: Symbol, known: StandIns) -> Expr | None:
    """exp(log) for the scalar engine, unless x hides in a part that it cannot see into."""
    scalar = known.scalar(log)
    scalar = normal(scalar, known.facts)
    return None if known.mentions(substitute(scalar, {x: sp.Dummy()}), x) else written_out(scalar)


def axes_on(domain: Condition, xs: Sequence[Symbol], known: StandIns) -> list[Axis]:
    """Lebesgue measure on a domain that is a product of one region for each variable."""
    axes = []
    for x in xs:
        own = sp.And(*(part for part in conjuncts(domain) if part.has(x)))
        if any(own.has(other) for other in xs if other != x):
            raise Undecided(f"the domain {text(domain)} ties the parameters to each other")
        axes.append((x, _measure_on(own, x, known).parts(x)))
    return axes


def _measure_on(condition: Condition, x: Symbol, known: Any) -> Any:
    if not x.is_Matrix:
        if not condition.has(sp.MatrixSymbol):
            return measures_on(condition, [x], sp.S.One, known.facts)[0]
    elif is_square(x):
        if condition == region(PositiveDefinite(), x):
            return PositiveDefinite()
    elif condition is sp.true:
        return Lebesgue()
    elif isinstance(known, ByEntries):
        parts = conjuncts(condition)
        if all(isinstance(part, ForAll) and part.limits[0][1:] == (0, x.rows - 1) for part in parts):
            u = known.entry(x)
            each = sp.And(
                *(known.scalar(substitute(part.function, {part.limits[0][0]: INDEX})) for part in parts)
            )
            if (
                each.free_symbols == {u}
                and isinstance(box := measures_on(each, [u], sp.S.One, Facts())[0], Lebesgue)
                and box.weight == 1
            ):
                return box
        elif _is_same(condition, region(Simplex(), x), known):
            return Simplex()
    raise Undecided(f"there is no rule for an integral over the region {text(condition)}")


def _is_same(first: Condition, second: Condition, known: StandIns) -> bool:
    return all(known.assuming(a).in_stages([b]) is sp.true for a, b in ((first, second), (second, first)))
