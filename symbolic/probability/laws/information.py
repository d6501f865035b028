"""Entropy and divergence, as expectations of log densities."""

from typing import Any

import sympy as sp

from symbolic.algebra.building import (
    ZERO,
    build,
    negation,
    piecewise,
    relation,
    symbols_of,
)
from symbolic.algebra.scalar.normal_form import decided, logarithm
from symbolic.algebra.scalar.regions import simplify_condition
from symbolic.algebra.scalar.tidying import tidy
from symbolic.algebra.signs.facts import Facts
from symbolic.algebra.types import Condition, Expr, Symbol
from symbolic.errors import Divergent, SymbolicError, Undecided
from symbolic.integration.measures import Dirac


def entropy(law: Any) -> Expr:
    xs = _variables(law)
    if (atoms := _atoms(law)) is not None:
        return tidy(-sp.Add(*(_x_log(mass, mass, law.valid) for mass in atoms.values())), Facts(law.valid))
    valid = law.regular
    return _where(-_expected_log(law, [(1, law)], xs, valid), valid, law.valid)


def kl_divergence(law: Any, other: Any) -> Expr:
    if law.dimension != other.dimension:
        raise SymbolicError(f"{law} and {other} have different numbers of variables")
    xs, stated = _variables(law), law.valid & other.valid
    if law == other:
        return sp.S.Zero
    _variables(other)
    if law.continuous_count != other.continuous_count:
        return sp.oo
    if (atoms := _atoms(law)) is not None:
        terms = (
            _x_log(mass, mass, stated) - _x_log(mass, other.density(at), stated) for at, mass in atoms.items()
        )
        total = sp.Add(*terms)
        return total if total.has(sp.oo) else tidy(total, Facts(stated))
    valid = law.regular & other.regular
    if (covered := _covered(law, other, xs, valid)) is sp.false:
        return _where(sp.oo, valid, stated)
    try:
        value = _expected_log(law, [(1, law), (-1, other)], xs, valid & covered)
    except Divergent:
        # The negative part of the integral is always finite.
        return _where(sp.oo, valid, stated)
    branches = value.args if value.is_Piecewise else [(value, sp.true)]
    value = piecewise([*((v, sp.And(when, covered)) for v, when in branches), (sp.oo, sp.true)])
    return _where(value, valid, stated)


def _variables(law: Any) -> list[Symbol]:
    if len({part.continuous_count for _, part in law.summands}) > 1:
        raise SymbolicError(f"{law} has both atoms and a density, whose heights cannot be compared")
    return [sp.Dummy("x", real=True) for _ in range(law.dimension)]


def _atoms(law: Any) -> dict[Expr, Expr] | None:
    """The probability of each value, if there are few."""
    if not law.discrete or law.dimension > 1:
        return None
    parts = law.parts(sp.Dummy(real=True))
    if all(isinstance(part, Dirac) for part in parts):
        places = list(dict.fromkeys(part.at for part in parts))
        if len(places) > 1 and any(map(symbols_of, places)):
            raise Undecided(f"the atoms of {law} may coincide")
        return {at: sp.Add(*(part.weight for part in parts if part.at == at)) for at in places}
    if len(law.summands) > 1:
        return None
    if sure := [end for end in law.bounds if end.is_finite and law.density(end) == 1]:
        return {sure[0]: sp.S.One}
    count = law.bounds[1] - law.bounds[0]
    if count.is_Integer and count < 200 and not law.free_symbols:
        return {(at := law.bounds[0] + step): law.density(at) for step in range(count + 1)}
    return None


def _x_log(mass: Expr, other: Expr, valid: Condition) -> Expr:
    """mass * log(other), which is 0 with no mass."""
    facts = Facts(valid)
    empty = decided(relation(mass, ZERO), facts)
    missed = sp.false if other == mass else decided(relation(other, ZERO), facts)
    return piecewise([(sp.S.Zero, empty), (-sp.oo, missed), (mass * build(sp.log, other), sp.true)])


def _where(value: Expr, condition: Condition, known: Condition) -> Expr:
    condition = decided(condition, Facts(known))
    branches = value.args if value.is_Piecewise else [(value, sp.true)]
    return piecewise([(v, sp.And(when, condition)) for v, when in branches])


def _covered(law: Any, other: Any, xs: list[Symbol], valid: Condition) -> Condition:
    """The condition on the parameters under which the other law has a density wherever this one has."""
    mine, theirs = law.inside(xs), other.inside(xs)
    gaps = any(part.kernel(*xs).has(sp.Piecewise) for _, part in other.summands)
    if not gaps and Facts(valid, mine).proves(theirs):
        return sp.true
    if gaps:
        raise Undecided(f"where the density of {other} is zero is not known")
    if len(xs) == len(law.summands) == len(other.summands) == 1:
        ends = zip((other.bounds[0], law.bounds[1]), (law.bounds[0], other.bounds[1]), strict=True)
        return decided(sp.And(*(sp.true if a == b else sp.Le(a, b) for a, b in ends)), Facts(valid))
    return simplify_condition(
        decided(relation(law.probability(negation(theirs), xs, valid), ZERO), Facts(valid)), Facts(valid)
    )


def _expected_log(law: Any, signed: list[tuple[int, Any]], xs: list[Symbol], given: Condition) -> Expr:
    """The expectation of a signed sum of the logs of some laws' densities."""
    inside = Facts(given, law.inside(xs))
    densities = [each.formula(xs) if len(each.summands) == 1 else each.density(xs) for _, each in signed]
    if any(power.base == 0 for power in densities[0].atoms(sp.Pow)):
        raise Undecided(f"{law} has no mass on a part of its support")
    logs = (sign * logarithm(density, inside) for (sign, _), density in zip(signed, densities, strict=True))
    constant, varying = sp.Add(*logs).as_independent(*xs, as_Add=True)
    value = law.expectation(varying, xs, given)
    branches = value.args if value.is_Piecewise else [(value, sp.true)]
    return piecewise([(tidy(v + constant, Facts(given, when)), when) for v, when in branches])
