"""Whether two values stand in the relation of a claim."""

import sympy as sp

from symbolic.algebra.building import SIGNS_OF, Signs
from symbolic.algebra.domain import requirements
from symbolic.algebra.matrix.bounds import learn_bounds
from symbolic.algebra.matrix.definiteness import informed
from symbolic.algebra.matrix.equality import is_zero_value, under_one_sum
from symbolic.algebra.matrix.kernels import normal_scalar, quadratic
from symbolic.algebra.matrix.multigamma import aligned_multigammas
from symbolic.algebra.matrix.ring import Ring
from symbolic.algebra.matrix.words import Matrix, Value, as_value, order, scaled, shape, subtracted, terms_of
from symbolic.algebra.polynomials import cancelled, expanded
from symbolic.algebra.scalar.normal_form import logarithm
from symbolic.algebra.types import Expr, Symbol
from symbolic.deadline import attempt
from symbolic.proving.matrix.residue import scalar_proof
from symbolic.proving.matrix.scope import Scope
from symbolic.proving.matrix.translation import Translation
from symbolic.proving.scalar.from_terms import COMPARISONS
from symbolic.terms.binding import depends, free, free_in
from symbolic.terms.building import ONE, is_a
from symbolic.terms.claims import EQUAL, PROPORTIONAL, UP_TO_A_CONSTANT
from symbolic.terms.nodes import Bind
from symbolic.terms.shapes import shape_of


def related(work: Translation, left: Value, right: Value) -> bool:
    ring, relation, moving = work.ring, work.claim.relation, _moving(work)
    if shape(left) != shape(right):
        return False
    if not isinstance(left, Matrix):
        left, right = aligned_multigammas(sp.Tuple(left, right))
    if relation == EQUAL:
        holds = is_zero_value(ring, subtracted(left, right))
    elif relation == UP_TO_A_CONSTANT:
        holds = _is_constant(work, subtracted(left, right), moving)
    elif relation == PROPORTIONAL:
        holds = _is_proportional(work, left, right, moving)
    elif isinstance(left, Matrix):
        return False
    else:
        holds = _has_signs(ring, left, right, SIGNS_OF[COMPARISONS[relation]])
    if holds and not work.finite or isinstance(left, Matrix) or not (holds or ring.thorough):
        return holds
    return bool(attempt(lambda: scalar_proof(work, left, right, moving), 0.5)) or holds


def _has_signs(ring: Ring, left: Expr, right: Expr, signs: Signs) -> bool:
    """Whether left - right has one of these signs: as it is, in logs, or term by term."""
    gap = left - right
    if informed(ring, gap).signs(gap) <= signs:
        return True
    learn_bounds(ring, gap)
    facts = ring.facts
    forms = [gap, expanded(normal_scalar(ring, gap))]
    if facts.positive(left) and facts.positive(right):
        forms.append(expanded(logarithm(left, facts) - logarithm(right, facts)))
    if any(informed(ring, form).signs(form) <= signs for form in forms):
        return True
    term = under_one_sum(ring, gap) if 0 in signs else None
    return term is not None and informed(ring, term).signs(term) <= signs


def _moving(work: Translation) -> frozenset[Symbol]:
    """The variables of a constant, and whatever an equation ties to them."""
    claim = work.claim
    parts = [part for term in claim.terms for part in term.walk()]
    counts = {v.name for v in free_in(part.domain for part in parts if isinstance(part, Bind))}
    ties = [{v.name for v in free(c)} for c in claim.given if any(is_a(part, "=") for part in c.walk())]
    names = {v.name for v in claim.wrt}
    for tie in ties * len(ties):
        names |= set() if names.isdisjoint(tie) else tie - counts
    return frozenset(label for label, variable in work.variables.items() if variable.name in names)


def _is_constant(work: Translation, value: Value, moving: frozenset[Symbol]) -> bool:
    ring, varying = work.ring, {}
    for word, c in terms_of(ring.refreshed(value) if ring.thorough else value).items():
        terms = sp.Add.make_args(expanded(normal_scalar(ring, c)))
        varying[word] = sp.Add(*(term for term in terms if not moving.isdisjoint(ring.free((term, word)))))
    rest = as_value(varying, *shape(value))
    return is_zero_value(ring, rest) or _is_free_of_one_member(work, rest, moving)


def _is_free_of_one_member(work: Translation, value: Value, moving: frozenset[Symbol]) -> bool:
    """For a variable such as mu_k, in which a sum over all k has only one term that varies."""
    claim = work.claim
    if len(claim.wrt) != 1 or len(moving) != 1 or isinstance(value, Matrix):
        return False
    (x,) = claim.wrt
    if not x.indices or not set(free_in(x.indices)) <= set(free_in([claim.left, claim.right])):
        return False
    if shape_of(x)[1] != ONE or any(is_a(p, "=") and depends(p, x) for c in claim.given for p in c.walk()):
        return False
    form = quadratic(work.ring, value, work.value(x, Scope()))
    return form is not None and all(is_zero_value(work.ring, part) for part in form[:2])


def _is_proportional(work: Translation, left: Value, right: Value, moving: frozenset[Symbol]) -> bool:
    ring = work.ring
    if not isinstance(left, Matrix):
        facts = informed(ring, left, right)
        if facts.positive(left) and facts.positive(right):
            return _is_constant(work, logarithm(left, facts) - logarithm(right, facts), moving)
    lead = max(terms_of(right), key=order, default=None)
    if lead is None or lead not in terms_of(left):
        return False
    ratio = cancelled(normal_scalar(ring, terms_of(left)[lead] / terms_of(right)[lead]))
    is_constant = moving.isdisjoint(ring.free(ratio)) and all(map(work.proves, requirements(ratio)))
    return (
        is_constant
        and informed(ring, ratio).positive(ratio)
        and is_zero_value(ring, subtracted(left, scaled(right, ratio)))
    )
