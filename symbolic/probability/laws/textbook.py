"""A law with its parameters as a textbook gives them: precisions add, and means are weighted averages."""

from typing import Any

import sympy as sp

from symbolic.algebra.building import symbols_of
from symbolic.algebra.polynomials import cancelled, expanded
from symbolic.algebra.signs.facts import Facts
from symbolic.algebra.types import Condition, Expr
from symbolic.printing.order import is_negative
from symbolic.printing.shortest import IsPositive, length
from symbolic.printing.textbook import textbook
from symbolic.probability.laws.named_law import SPREADS, NamedLaw, leaves, mapped
from symbolic.probability.laws.unnamed import Truncated

# Parameters that are no longer than this, together, have nothing to gain.
SHORT = 5
LONGEST_WEIGHTED = 80


def in_textbook_form(law: Any, facts: Facts | IsPositive, **valid: Condition) -> Any:
    """The same law. The facts must hold wherever it is used. `valid=` spares the check of its parameters."""
    if isinstance(law, Truncated):
        inner = in_textbook_form(law.law, facts, **valid)
        return law if inner is law.law else Truncated(inner, *law.bounds)
    if not isinstance(law, NamedLaw) or all(length(v) <= SHORT for v in leaves(tuple(law._given.values()))):
        return law
    given = {name: mapped(lambda v: textbook(v, facts), value) for name, value in law._given.items()}
    if law.spellings == SPREADS:
        given = _weighted(law) or given
    return law if given == law._given else law.remade(**given, **valid)


def _weighted(law: NamedLaw) -> dict[str, Expr] | None:
    """A normal law's precision as a sum of precisions, and its mean as an average with those weights."""
    (name, mean), (_, variance) = law.parameters.items()
    if not symbols_of(variance) or length(mean) + length(variance) > LONGEST_WEIGHTED:
        return None
    precision = expanded(cancelled(1 / variance))
    if not _is_plain_sum(precision) or any(map(is_negative, precision.args)):
        return None
    # With a factor in common, as in n0/v + 1/v, the weights are counts, and it cancels from the mean.
    if frozenset.intersection(*map(symbols_of, precision.args)):
        return None
    total = expanded(cancelled(mean * precision))
    is_average = total == 0 or _is_plain_sum(total + sp.Dummy())
    return {name: total / precision if is_average else mean, "precision": precision}


def _is_plain_sum(expr: Expr) -> bool:
    """Whether it has several terms, and none divides by a sum."""
    factors = (factor for term in expr.args for factor in sp.Mul.make_args(term))
    return expr.is_Add and not any(factor.is_Pow and factor.base.is_Add for factor in factors)
