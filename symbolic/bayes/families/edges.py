"""Divergences at the edge of the domain, where a law is only a limit of the family's, as Bernoulli(0) is."""

from functools import partial

import sympy as sp

from symbolic.algebra.building import is_infinity, piecewise, relation, substitute, symbols_of
from symbolic.algebra.inputs import declared_at, one_or_list, require_distinct_names
from symbolic.algebra.scalar.cases import Case, cases
from symbolic.algebra.scalar.tidying import tidy
from symbolic.algebra.signs.facts import Facts
from symbolic.algebra.signs.solver import witness
from symbolic.algebra.types import Condition, Expr, Point, Symbol
from symbolic.bayes.families.moments import Moments
from symbolic.errors import SymbolicError
from symbolic.integration import tails
from symbolic.printing.text import text


def domain_of(moments: Moments) -> list[Condition]:
    declared = (relation(theta, Facts().signs(theta)) for theta in moments.partition.theta)
    return [*declared, moments.partition.domain]


def inner_point(moments: Moments) -> dict[Symbol, Expr] | None:
    found = witness(sp.And(*domain_of(moments)).replace(sp.Ge, sp.Gt).replace(sp.Le, sp.Lt))
    return None if found is None else {theta: found.get(theta, sp.S.One) for theta in moments.partition.theta}


def toward(value: Expr, inner: Expr, s: Symbol) -> Expr:
    """A point of the segment to an inner point, for each s > 0. It tends to the value as s tends to 0."""
    return (value + s * inner) / (1 + s)


def joined(found: list[Case[Expr]]) -> Expr:
    """One formula for values that may be infinite."""
    values = [case.result if is_infinity(case.result) else tidy(case.result, case.facts) for case in found]
    conditions = (sp.And(*case.conditions) for case in found)
    return values[0] if len(set(values)) == 1 else piecewise(list(zip(values, conditions, strict=True)))


def limit_at_edge(value: Expr, s: Symbol, facts: Facts) -> Expr:
    return joined(cases(partial(tails.limit, value, s, sp.S.Zero, 1), facts))


def divergence(moments: Moments, first: Point, second: Point) -> Expr:
    """KL between the laws at two points. At an edge it is the limit, in the first point before the second."""
    points, steps, facts = [], [], moments.partition.facts
    for point in (first, second):
        if facts.refutes(declared_at(point)) or facts.refutes(substitute(moments.partition.domain, point)):
            point, s, facts = _approach(moments, point, facts)
            steps.append(s)
        else:
            facts = facts.assuming(*(substitute(condition, point) for condition in domain_of(moments)))
        points.append(point)
    value = moments.divergence(*points)
    require_distinct_names(value, *first.values(), *second.values())
    for s in steps:
        if value.has(sp.oo):
            raise SymbolicError(
                "both laws are at the edge of the domain, and the divergence has no limit there"
            )
        value = limit_at_edge(value, s, facts)
    own = symbols_of(sp.Tuple(*first.values(), *second.values()))
    if any(
        x not in own for point in points for v in point.values() for x in symbols_of(v) & symbols_of(value)
    ):
        raise SymbolicError("the divergence depends on the way in which the edge of the domain is approached")
    return value


def _approach(moments: Moments, edge: Point, facts: Facts) -> tuple[Point, Symbol, Facts]:
    """The segment from the edge to any point of the domain, with its parameter and what is known of both."""
    s, inner = sp.Dummy("s", positive=True), {theta: sp.Dummy(theta.name, real=True) for theta in edge}
    segment = {theta: toward(value, inner[theta], s) for theta, value in edge.items()}
    facts = facts.assuming(*(substitute(condition, inner) for condition in domain_of(moments)))
    is_real = not any(theta.is_integer for theta in edge)
    if not is_real or not all(
        facts.proves(substitute(condition, segment)) for condition in domain_of(moments)
    ):
        shown = text(one_or_list(list(edge.values())))
        raise SymbolicError(f"{shown} is outside the domain {text(moments.partition.domain)}")
    return segment, s, facts
