"""Conditions of definedness, in the forms that are easiest to prove or most natural to assume."""

from __future__ import annotations

import sympy as sp

from symbolic.algebra.building import (
    NONNEGATIVE,
    NONZERO,
    POSITIVE,
    ZERO,
    Signs,
    positive,
    relation,
    subexpressions,
    substitute,
    symbols_of,
)
from symbolic.algebra.polynomials import coefficients, expanded, factored
from symbolic.algebra.signs.facts import Facts
from symbolic.algebra.types import Condition, Expr, Symbol
from symbolic.errors import Undecided

LARGEST_EXPONENT = 10_000


def require_small(*values: Expr) -> None:
    """SymPy would write out a power or a factorial of such a number digit by digit."""
    for part in subexpressions(sp.Tuple(*values)):
        if part.is_Rational and abs(part) > LARGEST_EXPONENT:
            raise Undecided(
                f"in a proof, an exponent, a factorial or the start of a sum is at most {LARGEST_EXPONENT:,}"
            )


def natural_domain(operation: Expr) -> Condition | None:
    """Where authors take an operation to be defined, if that is less than where it is."""
    if operation.is_Pow and not operation.exp.is_Rational:
        return positive(operation.base)
    if isinstance(operation, sp.gamma | sp.polygamma):
        return positive(operation.args[-1])
    if isinstance(operation, sp.factorial | sp.binomial):
        return relation(operation.args[0], NONNEGATIVE)
    root = operation.is_Pow and not operation.exp.is_Integer and operation.base.is_Mul
    if isinstance(operation, sp.log) or root or operation.is_Pow and operation.exp < 0:
        signs = NONZERO if operation.is_Pow and operation.exp.is_Integer else POSITIVE
        if operation.args[0].as_coeff_Mul()[0] > 0 or signs == NONZERO:
            return sp.And(*(_natural_factor(factor, signs) for factor in sp.Mul.make_args(operation.args[0])))
    return None


def _natural_factor(factor: Expr, signs: Signs) -> Condition:
    if isinstance(factor, sp.exp) or factor.is_number:
        return sp.true if isinstance(factor, sp.exp) else relation(factor, signs)
    if not factor.is_Pow:
        return relation(factor, signs)
    return relation(
        factor.base, POSITIVE if not factor.exp.is_Integer else signs if factor.exp % 2 else NONZERO
    )


def with_whole_numbers(condition: Condition, facts: Facts) -> Condition:
    """A domain asks whether z is whole as sin(pi z) = 0."""
    sines = [part for part in subexpressions(condition) if isinstance(part, sp.sin) and part.has(sp.pi)]
    zeros = {sine: sp.S.Zero for sine in sines if facts.is_integer(expanded(sine.args[0] / sp.pi))}
    return substitute(condition, zeros) if zeros else condition


def has_few_zeros(expr: Expr, x: Symbol, facts: Facts) -> bool:
    """Whether the zeros in x are too few to matter to an integral."""
    for factor, _ in factored(expr)[1]:
        while isinstance(factor, sp.Abs) or factor.is_Pow and factor.exp.is_positive:
            factor = factor.args[0]
        terms = coefficients(factor, x, 8)
        if not facts.nonzero(factor) and not (terms and any(map(facts.nonzero, terms))):
            return False
    return True


def consequences(condition: Condition, facts: Facts) -> list[Condition]:
    """An equation such as tau * sigma**2 = 1, solved for a symbol."""
    gap = condition.lhs - condition.rhs if isinstance(condition, sp.Eq) else sp.S.Zero
    if facts.assuming(condition).solved == facts.solved:
        for x in sorted((s for s in symbols_of(gap) if s.is_Symbol), key=str):
            line = coefficients(gap, x, 1)
            if line and facts.assuming(condition).nonzero(line[1]):
                return [relation(x, ZERO, -line[0] / line[1])]
    return []
