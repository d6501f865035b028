"""The outline of a proof, as a derivation to print."""

from functools import partial

import sympy as sp

from symbolic.algebra.building import build, piecewise, unevaluated
from symbolic.algebra.signs.facts import Facts
from symbolic.algebra.types import Condition, Expr
from symbolic.deadline import attempt
from symbolic.integration.integral import Integration
from symbolic.integration.measures import Lebesgue
from symbolic.printing.derivation import Deferred, Derivation, Step
from symbolic.printing.steps import chained
from symbolic.proving.inequalities.goals import Goal, known
from symbolic.proving.inequalities.records import lines_for
from symbolic.proving.scalar.claims import EQUAL, INEQUALITIES, PROPORTIONAL, Claim
from symbolic.proving.scalar.prover import Proof
from symbolic.proving.scalar.unevaluated import BINDERS, ForAll, worked_out


def outline(claim: Claim, proof: Proof) -> Derivation:
    return Deferred("Proof", partial(_written, claim, proof))


def _written(claim: Claim, proof: Proof) -> tuple[list[Step], Condition]:
    stated = [c for c in map(worked_out, claim.given) if not (isinstance(c, sp.Eq) and c.lhs == c.rhs)]
    plain = [c for c in stated if not c.has(sp.Indexed, ForAll, *BINDERS)]
    left, right = (_pruned(worked_out(side), Facts().assuming(*plain)) for side in (claim.left, claim.right))
    methods, means = ", ".join(proof.methods), ", ".join([*proof.methods, "algebra"])
    if claim.relation in INEQUALITIES:
        whole = INEQUALITIES[claim.relation](left, right, evaluate=False)
        goal = Goal(whole.gts - whole.lts, known(*plain, *proof.conditions), isinstance(whole, sp.Gt | sp.Lt))
        steps = [] if whole.has(sp.Indexed, *BINDERS) else attempt(lambda: lines_for(goal), 0.8) or []
        steps.append(Step(whole, None, means, opening="Hence" * bool(steps)))
    elif claim.relation == EQUAL and _is_from_the_table(left, proof):
        x, *ends = left.limits[0]
        integral = Integration(left.function, [(x, (Lebesgue(*ends),))], Facts(*plain, *proof.conditions))
        lines, asides = integral.steps_to(right)
        steps = chained(left, lines) + asides
    elif claim.relation not in (EQUAL, PROPORTIONAL):
        steps = [Step(left, right + sp.Symbol("const"), means)]
    elif methods and proof.left not in (left, right):
        last = "algebra" if proof.right == right else means
        steps = [Step(left, proof.left, methods), Step(None, right, last, claim.relation)]
    else:
        steps = [Step(left, right, means, claim.relation)]
    return steps, sp.And(*stated, *proof.conditions)


def _is_from_the_table(side: Expr, proof: Proof) -> bool:
    """Whether the side is one integral, upwards over an interval, that the proof worked out."""
    if not isinstance(side, sp.Integral) or len(side.limits) > 1 or len(side.limits[0]) != 3:
        return False
    _, lower, upper = side.limits[0]
    return "the table of integrals" in proof.methods and bool((upper - lower).is_extended_positive)


def _pruned(expr: Expr, facts: Facts) -> Expr:
    """Without the cases that the assumptions settle, such as a density's zero off its support."""
    if not expr.has(sp.Piecewise):
        return expr
    if isinstance(expr, BINDERS):
        inside = facts.within(*expr.limits[0]) if isinstance(expr, sp.Integral) else facts
        is_simple = len(expr.limits) == 1 and not any(c.has(expr.limits[0][0]) for c in facts.conditions)
        return unevaluated(expr.func, _pruned(expr.function, inside), *expr.limits) if is_simple else expr
    if expr.is_Piecewise:
        return piecewise([(_pruned(v, facts), sp.true if facts.proves(c) else c) for v, c in expr.args])
    return (
        build(expr.func, *(_pruned(arg, facts) for arg in expr.args)) if expr.is_Add or expr.is_Mul else expr
    )
