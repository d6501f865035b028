"""How a refuted step is wrong. Whatever is said here has been proved."""

import sympy as sp

from symbolic.algebra.building import subexpressions
from symbolic.algebra.polynomials import cancelled
from symbolic.algebra.scalar.gammas import aligned
from symbolic.algebra.scalar.normal_form import is_zero, normal
from symbolic.algebra.scalar.tidying import size, tidy
from symbolic.algebra.types import Expr
from symbolic.printing.sentences import Sentence
from symbolic.proving.scalar.claims import EQUAL, PROPORTIONAL, variables_of
from symbolic.proving.scalar.prover import Prover

LONGEST_HINT = 14


def how_wrong(prover: Prover) -> str:
    """A short factor or term by which the sides differ, if there is one."""
    claim = prover.claim
    if len(prover.sides) < 2 or claim.relation not in (EQUAL, PROPORTIONAL):
        return ""
    left, right = prover.sides
    facts = prover.known(left, right)

    def short(expr: Expr) -> Expr | None:
        if size(expr) > 8 * LONGEST_HINT:
            return None
        expr = prover.sums.restored(tidy(expr, facts))
        return expr if size(expr) <= max(LONGEST_HINT, size(right) // 2) else None

    nonzero = not is_zero(right, facts) and not is_zero(left, facts)
    quotient = cancelled(aligned(normal(left / right, facts))) if nonzero else None
    ratio = None if quotient is None else short(quotient)
    if claim.relation == PROPORTIONAL:
        extra = sp.Mul(*(factor for factor in sp.Mul.make_args(ratio or 1) if prover.varies(factor)))
        extra = tidy(-extra, facts) if facts.negative(extra) else extra
        return Sentence("the left side has the extra factor ", extra) if extra != 1 else ""
    gap, hints = short(cancelled(aligned(normal(left - right, facts)))), []
    if ratio is not None and ratio != 1 and (gap is None or size(ratio) <= size(gap)):
        hints.append(Sentence("off by the factor ", ratio))
    elif gap is not None and gap != 0:
        hints.append(Sentence("off by the term ", gap))
    if quotient is not None and quotient.free_symbols and facts.positive(quotient):
        fixed = prover.sums.restored(quotient).free_symbols
        if free := [x for x in _arguments(claim.left, claim.right) if x not in fixed]:
            hints.append(Sentence("it holds as ∝ in ", Sentence.joined(", ", free), ", not as ="))
    return Sentence.joined("; ", hints)


def _arguments(*sides: Expr) -> list[Expr]:
    """The variables that the sides look like densities of."""
    parts = subexpressions(sp.Tuple(*sides))
    bases = [part.base for part in parts if part.is_Pow and not part.exp.is_number and part.exp.is_Add]
    return [x for x in variables_of(*sides) if x in bases]
