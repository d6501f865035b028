"""Case analysis. A computation asks for a sign; if the facts leave it open, it is run again for each."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

import sympy as sp

from symbolic.algebra.arithmetic import minus
from symbolic.algebra.building import (
    ANY_SIGN,
    NEGATIVE,
    NONNEGATIVE,
    NONZERO,
    POSITIVE,
    SIGNS_OF,
    ZERO,
    Signs,
    build,
    flipped,
    is_infinity,
    opened,
    relation,
    symbols_of,
)
from symbolic.algebra.inspection import has
from symbolic.algebra.polynomials import factored
from symbolic.algebra.scalar.normal_form import is_zero, normal
from symbolic.algebra.signs.facts import Facts
from symbolic.algebra.signs.monotone import same_sign
from symbolic.algebra.signs.sign_sets import raised
from symbolic.algebra.types import Condition, Expr
from symbolic.deadline import checkpoint
from symbolic.errors import Undecided

MOST_CASES = 120
T = TypeVar("T")


class Split(Exception):  # noqa: N818 - a request, not a failure
    """The answer depends on which of these sets holds the sign of expr."""

    def __init__(self, expr: Expr, choices: tuple[Signs, ...]) -> None:
        self.expr, self.choices = expr, choices


@dataclass(frozen=True)
class Case(Generic[T]):
    conditions: tuple[Condition, ...]
    facts: Facts
    result: T


def cases(compute: Callable[[Facts], T], facts: Facts) -> list[Case[T]]:
    """The result of a computation in each of the disjoint cases that it needs to tell apart."""
    found: list[Case[T]] = []
    facts = facts.unbound()
    waiting: list[tuple[Condition, ...]] = [()]
    while waiting:
        checkpoint()
        conditions = waiting.pop(0)
        here = facts.assuming(*conditions)
        try:
            found.append(Case(conditions, here, compute(here)))
        except Split as split:
            # Narrowed, so that a case which pins a value says so with an equality.
            narrowed = (signs & here.signs(split.expr) for signs in split.choices)
            options = [relation(split.expr, signs) for signs in narrowed if signs]
            if len(found) + len(waiting) > MOST_CASES or any(option in conditions for option in options):
                raise Undecided(f"the sign of {split.expr} leads to too many cases") from None
            waiting += [(*conditions, o) for o in options if not here.assuming(o).contradictory]
    return found


def sign_factors(expr: Expr, facts: Facts) -> tuple[int, list[tuple[Expr, int]]]:
    """The sign of expr, as a known sign times the powers of simple factors whose signs are open."""
    sign, unknown = 1, []
    waiting = [(normal(expr, facts), 1, 0)]
    while waiting:
        expr, outer, depth = waiting.pop(0)
        coefficient, factors = factored(expr)
        sign *= next(iter(raised(facts.signs(coefficient), outer))) if coefficient else 0
        for factor, power in factors:
            power *= outer
            if len(signs := raised(facts.signs(factor), power)) == 1:
                sign *= next(iter(signs))
            elif factor.is_Pow and factor.exp.is_Rational:
                waiting.append((factor.base, 2 * power * (1 if factor.exp > 0 else -1), depth))
            elif isinstance(factor, sp.Abs):
                waiting.append((factor.args[0], 2 * power, depth))
            elif depth < 4 and (twin := same_sign(factor, facts.signs)) is not None:
                waiting.append((normal(twin, facts), power, depth + 1))
            elif not symbols_of(factor) and is_zero(factor, facts):
                sign = 0
            else:
                unknown.append((factor, power))
    return sign, unknown if sign else []


def has_sign(expr: Expr, signs: Signs, facts: Facts) -> bool:
    """Whether the sign of expr is among these; asks for a case split if that is open."""
    possible = facts.signs(expr)
    if possible <= signs or possible.isdisjoint(signs):
        return possible <= signs
    sign, unknown = sign_factors(expr, facts)
    if not unknown:
        return sign in signs
    if signs in (ZERO, NONZERO):
        unknown = [(factor, 1) for factor, power in unknown if power > 0 and not facts.nonzero(factor)][:1]
        if not unknown:
            return signs == NONZERO
    factor, power = unknown[0]
    if not symbols_of(factor) or not symbols_of(factor).isdisjoint(facts.bound):
        raise Undecided(f"the sign of {factor} is not known")
    if len(unknown) == 1 and power == 1:
        wanted = signs if sign > 0 else flipped(signs)
        possible = facts.signs(factor)
        if possible <= wanted or possible.isdisjoint(wanted):
            return possible <= wanted
        raise Split(factor, (wanted, ANY_SIGN - wanted))
    raise Split(factor, (NONZERO, ZERO) if power % 2 == 0 else (POSITIVE, NEGATIVE, ZERO))


def sign_of(expr: Expr, facts: Facts) -> int:
    return 1 if has_sign(expr, POSITIVE, facts) else -1 if has_sign(expr, NEGATIVE, facts) else 0


def compare(left: Expr, right: Expr, facts: Facts) -> int:
    """The sign of left - right, where either may be infinite."""
    if left == right:
        return 0
    if is_infinity(left) or is_infinity(right):
        return 1 if left is sp.oo or right is -sp.oo else -1
    return sign_of(minus(left, right), facts)


def truth(condition: Condition, facts: Facts) -> bool:
    """Whether a condition holds; asks for a case split if that is open."""
    condition = opened(condition)
    if condition is sp.true or condition is sp.false:
        return bool(condition)
    if isinstance(condition, sp.And):
        return not any(map(facts.refutes, condition.args)) and all(truth(c, facts) for c in condition.args)
    if isinstance(condition, sp.Or):
        return any(map(facts.proves, condition.args)) or any(truth(c, facts) for c in condition.args)
    if type(condition) in SIGNS_OF:
        if any(map(is_infinity, condition.args)):
            return compare(condition.lhs, condition.rhs, facts) in SIGNS_OF[type(condition)]
        return has_sign(minus(condition.lhs, condition.rhs), SIGNS_OF[type(condition)], facts)
    if facts.proves(condition):
        return True
    raise Undecided(f"whether {condition} holds is not known")


def has_cases(part: Expr, facts: Facts) -> bool:
    if part.is_Pow:
        return not part.exp.is_Rational and not facts.positive(part.base)
    if isinstance(part, sp.binomial):
        return all(map(facts.is_integer, part.args))
    return isinstance(part, sp.Piecewise | sp.Abs | sp.Max | sp.Min | sp.sign)


def one_case(expr: Expr, facts: Facts) -> Expr:
    """The expression with no case left in it. Asks for a split where the facts leave one open."""
    if not expr.args or isinstance(expr, sp.Indexed):
        return expr
    if expr.is_Piecewise:
        return next((one_case(v, facts) for v, c in expr.args if truth(one_case(c, facts), facts)), sp.nan)
    args = [one_case(arg, facts) for arg in expr.args]
    if isinstance(expr, sp.Abs) and not has(expr, sp.I):
        return args[0] if has_sign(args[0], NONNEGATIVE, facts) else -args[0]
    if isinstance(expr, sp.sign):
        return sp.Integer(sign_of(args[0], facts))
    if isinstance(expr, sp.Max | sp.Min):
        way = 1 if isinstance(expr, sp.Max) else -1
        return next(a for a in args if all(has_sign(way * (a - b), NONNEGATIVE, facts) for b in args))
    if expr.is_Pow and not args[1].is_Rational and sign_of(args[0], facts) == 0:
        return sp.S.Zero if has_sign(args[1], POSITIVE, facts) else sp.S.One
    counts = isinstance(expr, sp.binomial) and all(map(facts.is_integer, args)) and facts.nonnegative(args[0])
    if counts and not all(has_sign(part, NONNEGATIVE, facts) for part in (args[1], args[0] - args[1])):
        return sp.S.Zero
    return expr if isinstance(expr, sp.Contains) else build(expr.func, *args)
