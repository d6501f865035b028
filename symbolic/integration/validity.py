"""Whether what was given as a measure is one: no weight may be negative, and no interval reversed."""

import sympy as sp

from symbolic.algebra.balls import holds
from symbolic.algebra.building import NONNEGATIVE, NONZERO, POSITIVE, between, depends, is_infinity, negation, relation, substitute, symbols_of
from symbolic.algebra.cases import cases
from symbolic.algebra.domain import requirements
from symbolic.algebra.facts import Facts
from symbolic.algebra.normal import normal
from symbolic.algebra.polynomials import collected
from symbolic.algebra.regions import in_stages, simplify_condition
from symbolic.algebra.types import Condition, Expr, Symbol
from symbolic.errors import OutOfTime, SymbolicError, Undecided, Undefined
from symbolic.integration.iterated import Axis
from symbolic.integration.measures import Counting, Dirac, Lebesgue, Part, Range
from symbolic.integration.single import term_count
from symbolic.integration.smoothing import truth_along

_PROBES = 64


def nonnegative_when(axes: list[Axis], facts: Facts) -> Condition:
    """Where, among their parameters, the weights are real and not negative. Raises if that is nowhere."""
    found, xs = [], {x for x, _ in axes}
    for x, parts in axes:
        for part in parts:
            if isinstance(part, Range) and not any(map(is_infinity, (part.lower, part.upper))):
                if xs.isdisjoint(symbols_of(part.upper - part.lower)) and facts.negative(part.upper - part.lower):
                    raise SymbolicError(f"the bounds {part.lower} and {part.upper} are reversed; give the lower one first")
            condition = sp.true if part.weight is sp.S.One else _valid_when(part, x, xs, facts)
            if condition is sp.false:
                raise SymbolicError(
                    f"the weight {part.weight} is negative or not real on part of its range; a measure's weight "
                    "never is. Narrow the range, or move the sign into the integrand"
                )
            found.append(condition)
        if len(parts) == 1 and isinstance(only := parts[0], Range):
            facts = facts.assuming(*between(x, only.lower, only.upper, closed=isinstance(only, Counting)))
    return sp.And(*found)


def _valid_when(part: Part, x: Symbol, xs: set[Symbol], facts: Facts) -> Condition:
    weight = substitute(part.weight, {x: part.at}) if isinstance(part, Dirac) else part.weight
    fixed = in_stages([c for c in requirements(weight) if xs.isdisjoint(symbols_of(c))], facts)
    facts = facts.assuming(fixed)
    if fixed is sp.false or xs.isdisjoint(symbols_of(weight)):
        return fixed if fixed is sp.false else sp.And(fixed, simplify_condition(relation(weight, NONNEGATIVE), facts))
    if not isinstance(part, Range):
        return fixed
    inside = facts.within(x, part.lower, part.upper, closed=isinstance(part, Counting))
    if isinstance(part, Lebesgue) and symbols_of(weight) == {x}:
        asks = [*requirements(weight), relation(weight, NONNEGATIVE)]
    elif inside.nonnegative(weight):
        return fixed
    else:
        asks = [relation(normal(weight, inside), NONNEGATIVE)]
    if isinstance(part, Counting):
        return sp.And(fixed, _at_whole_numbers(weight, x, part, xs, facts))

    def throughout(here: Facts) -> bool:
        return all(true for ask in asks for _, true in truth_along(ask, x, (part.lower, part.upper), here))

    try:
        found = cases(throughout, facts)
    except OutOfTime:
        raise
    except Undecided:
        return sp.false if _negative_somewhere(weight, x, part) else fixed
    valid = simplify_condition(sp.Or(*(sp.And(*case.conditions) for case in found if case.result)), facts)
    return sp.And(fixed, valid) if xs.isdisjoint(symbols_of(valid)) else fixed


def _at_whole_numbers(weight: Expr, x: Symbol, part: Counting, xs: set[Symbol], facts: Facts) -> Condition:
    """What the first weights ask of the parameters, if that makes them all non-negative."""
    if symbols_of(weight) == {x}:
        return sp.S(not _negative_somewhere(weight, x, part))
    start = 0 if is_infinity(part.lower) else part.lower
    count = min(term_count(part.lower, part.upper) or (2 if is_infinity(part.upper) else 1), 2)
    first = in_stages([relation(substitute(weight, {x: start + j}), NONNEGATIVE) for j in range(count)], facts)
    enough = facts.assuming(first).within(x, part.lower, part.upper, closed=True).nonnegative(weight)
    return first if first is sp.false or (enough and xs.isdisjoint(symbols_of(first))) else sp.true


def _negative_somewhere(weight: Expr, x: Symbol, part: Range) -> bool:
    lower, upper = part.lower, part.upper
    start = (-_PROBES // 2 if upper is sp.oo else upper - _PROBES) if lower is -sp.oo else lower
    whole = isinstance(part, Counting)
    step = 1 if whole else sp.Rational(3, 7) if is_infinity(upper - lower) else (upper - lower) / _PROBES
    inside = sp.And(*between(x, lower, upper, closed=whole))
    for j in range(_PROBES):
        try:
            if holds(inside, {x: start + j * step}) and holds(negation(relation(weight, NONNEGATIVE)), {x: start + j * step}):
                return True
        except (Undecided, Undefined):
            continue
    return False


def nonzero_when(axes: list[Axis], facts: Facts) -> Condition:
    """Where, among their parameters, the measures have some mass."""
    xs, found = {x for x, _ in axes}, []
    for x, parts in axes:
        options = []
        for part in parts:
            asks = []
            if isinstance(part, Range) and not any(map(is_infinity, (part.lower, part.upper))):
                asks.append(relation(part.upper, NONNEGATIVE if isinstance(part, Counting) else POSITIVE, part.lower))
            weight = substitute(part.weight, {x: part.at}) if isinstance(part, Dirac) else part.weight
            for factor in sp.Mul.make_args(weight):
                base = factor.base if factor.is_Pow and not depends(factor.exp, x) else factor
                asks.append(sp.Or(*(relation(c, NONZERO) for c in collected(base, x).values())))
            options.append(sp.And(*(ask for ask in asks if xs.isdisjoint(symbols_of(ask)))))
            if options[-1] is sp.true:
                break
        found.append(sp.Or(*options))
    return simplify_condition(sp.And(*found), facts)
