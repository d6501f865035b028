"""Whether an assumption about x_i, stated for some i only, reaches every element that a claim uses."""

from __future__ import annotations

from collections.abc import Iterator

import sympy as sp
from sympy.core.function import AppliedUndef

from symbolic.algebra.building import between, conjuncts, substitute
from symbolic.algebra.signs.facts import Facts
from symbolic.algebra.sums.statistics import Largest, elements
from symbolic.algebra.types import Condition, Expr, Symbol
from symbolic.printing.text import text
from symbolic.proving.scalar.claims import Claim, counts_in, unspoken
from symbolic.proving.scalar.unevaluated import Notation, for_all, free_in, worked_out


def general_indices(claim: Claim, condition: Condition) -> tuple[Symbol, ...]:
    """The indices that a condition holds for all values of: i in x[i] > 0, but not a sample size n."""
    free, counts = free_in(condition), counts_in([claim.left, claim.right, *claim.given])
    indices = (index for element in elements(condition) for index in element.indices)
    return tuple(dict.fromkeys(i for i in indices if i.is_Symbol and i in free and i not in counts))


def generalised(claim: Claim, *conditions: Condition) -> tuple[Condition, ...]:
    """The conditions, with a quantifier for each index and for each argument of a defined function."""
    found = []
    for condition in conjuncts(*conditions):
        head = condition.lhs if isinstance(condition, sp.Eq) else None
        arguments = [a for a in head.args if a.is_Symbol] if isinstance(head, AppliedUndef) else []
        for i in reversed(general_indices(claim, condition)):
            condition = for_all(condition, i, members="interval")
        for x in arguments:
            condition = for_all(condition, x, members="interval")
        found.append(condition)
    return tuple(found)


def out_of_reach(claim: Claim) -> str:
    """Names an element that may lie outside the range that an assumption is stated for."""
    given = list(conjuncts(*claim.given))
    on_indices = [worked_out(c) for c in given if not c.has(sp.Indexed, sp.Sum, sp.Integral)]
    stated = [
        (element, place, limit)
        for condition in given
        for element in elements(condition)
        for place, index in enumerate(element.indices)
        if index in general_indices(claim, condition)
        for limit in on_indices
        if index in free_in(limit) and not isinstance(limit, sp.Contains)
    ]
    if not stated:
        return ""
    facts = Facts().assuming(*on_indices, *map(worked_out, unspoken([claim.left, claim.right], given)))
    for used, here in _uses(sp.Tuple(claim.left, claim.right, *given), facts):
        for element, place, limit in stated:
            if used.base == element.base and len(used.indices) == len(element.indices):
                index, value = element.indices[place], worked_out(used.indices[place])
                if not _meets(value, index, limit, here):
                    return f"{text(element)} is given for {text(limit)}, which may leave out {text(used)}"
    return ""


def _meets(value: Expr, index: Symbol, limit: Condition, facts: Facts) -> bool:
    instance = substitute(limit, {index: value})
    # To write x_2 beside x_1, ..., x_n is to say that n is at least 2; an arm a_u is one of the arms.
    is_long_enough = value.is_Integer and (limit.is_Relational and limit.rel_op not in ("==", "!="))
    if is_long_enough and free_in(instance) and not facts.assuming(limit).refutes(instance):
        others = dict.fromkeys(free_in(instance), sp.S(value + 10**6))
        return substitute(instance, others) is sp.true or facts.proves(instance)
    return value.has(sp.Indexed) or facts.proves(instance)


def _uses(expr: Expr, facts: Facts) -> Iterator[tuple[Expr, Facts]]:
    """Each element, with what is known of its indices where it stands."""
    if isinstance(expr, sp.Indexed):
        yield expr, facts
    if isinstance(expr, sp.Sum | sp.Product | Largest):
        index, *ends = expr.limits[0]
        fresh = sp.Dummy(index.name, integer=True)
        inside = facts.assuming(*between(fresh, *map(worked_out, ends), closed=True))
        with sp.evaluate(False):
            body = expr.function.xreplace({index: fresh})
        yield from _uses(body, inside)
        yield from _uses(sp.Tuple(*ends), facts)
    elif expr.has(sp.Indexed):
        for arg in expr.args[:1] if isinstance(expr, Notation) else expr.args:
            yield from _uses(arg, facts)
