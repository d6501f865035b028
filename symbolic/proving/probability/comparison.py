"""Compares the two sides of a claim, in one theory."""

from symbolic.deadline import attempt
from symbolic.proving.probability.averages import averages
from symbolic.proving.probability.inequalities import is_nonnegative
from symbolic.proving.probability.keys import is_array
from symbolic.proving.probability.laws import laws
from symbolic.proving.probability.occurrences import mentioned
from symbolic.proving.probability.polynomials import Monomial, Polynomial
from symbolic.proving.probability.residue import Moves, by_algebra, is_plain, vanishes
from symbolic.proving.probability.runs import are_disjoint, part
from symbolic.proving.probability.scope import Scope
from symbolic.terms.binding import free_in
from symbolic.terms.building import ONE, ZERO, apply, is_a, times
from symbolic.terms.claims import EQUAL, PROPORTIONAL, UP_TO_A_CONSTANT
from symbolic.terms.nodes import JOINT, Call, Density, Term
from symbolic.terms.shapes import has_arrays


def holds(scope: Scope, thorough: bool) -> bool:
    """Only a `thorough` attempt at an inequality asks the scalar prover."""
    claim = scope.theory.claim
    left, right = scope.normal(claim.left), scope.normal(claim.right)
    if claim.relation == EQUAL:
        return _is_zero(scope, left - right)
    if claim.relation in (PROPORTIONAL, UP_TO_A_CONSTANT):
        return _differ_by_a_constant(scope, left, right)
    if claim.relation == "!=":
        return by_algebra(scope, left.term, "!=", right.term)
    gap = left - right if ">" in claim.relation else right - left
    return is_nonnegative(
        scope, gap, (claim.left, claim.right), claim.relation.replace("<", ">"), thorough=thorough
    )


def _is_zero(scope: Scope, gap: Polynomial, depth: int = 2) -> bool:
    """By algebra, or because what stands under the sums and expectations cancels."""
    if vanishes(scope, gap):
        return True
    has_kinks = any(is_a(part, "Abs", "Max", "Min") for part in gap.term.walk())
    for average in averages(scope, gap) if depth and not is_array(gap.term) else ():
        # A weight lets a constant join the integrands, which only helps where they have cases.
        helps = has_kinks or not average.is_mean or is_a(average.of(ONE), "E")
        if helps and attempt(lambda a=average: _is_zero(a.inside, a.inside.normal(a.body), depth - 1)):
            return True
    return False


class _Variation:
    """What changes with the variables of a ∝: they, and whatever an equation or a law ties to them."""

    def __init__(self, scope: Scope) -> None:
        claim, self.scope = scope.theory.claim, scope
        loose = set(free_in([claim.left, claim.right]))
        self.elements = [x for x in claim.wrt if x.indices and set(free_in(x.indices)) <= loose]
        self.names = {(x.name, len(x.indices)) for x in claim.wrt if x not in self.elements}
        self.functions: set[str] = set()
        counts = free_in(p for term in claim.terms for p in term.walk() if is_a(p, "range"))
        written_out = [law.fact for law in laws(scope)]
        ties = [f.term for f in scope.facts if is_a(f.condition, "=", "~") and f not in written_out]
        for tie in ties * len(ties):
            if self.moves(tie):
                self.functions |= _functions(tie)
                if not any(is_a(part, "~") for part in tie.walk()):
                    self.names |= {(x.name, len(x.indices)) for x in mentioned(tie) if x not in counts}

    def moves(self, term: Term) -> bool:
        return not self.functions.isdisjoint(_functions(term)) or any(
            (x.name, len(x.indices)) in self.names
            or not all(are_disjoint(self.scope, part(x), part(y)) for y in self.elements)
            for x in mentioned(term)
        )


def _functions(term: Term) -> set[str]:
    """The names of unknown functions and densities. Expectations and named laws are of the joint density."""
    return {
        p.name if isinstance(p, Call | Density) else JOINT
        for p in term.walk()
        if isinstance(p, Call | Density) or is_a(p, "E", "~")
    }


def _differ_by_a_constant(scope: Scope, left: Polynomial, right: Polynomial) -> bool:
    moves, relation = _Variation(scope).moves, scope.theory.claim.relation
    if relation == UP_TO_A_CONSTANT:
        left, right = Polynomial(pair for pair in left - right if moves(pair[0].term)), Polynomial()
        if not left or not has_arrays(left.term) and _is_zero(scope, left):
            return True
    elif (ratio := _constant_ratio(scope, left, right, moves)) is not None:
        scope.theory.wishes += [apply(">", atom, ZERO) for atom in ratio.atoms if not scope.is_positive(atom)]
        return scope.is_positive(ratio.term)
    if is_array(left.term) or is_plain(scope, left) and is_plain(scope, right):
        return False
    return by_algebra(scope, left.term, relation, right.term, moves=moves)


def _constant_ratio(scope: Scope, left: Polynomial, right: Polynomial, moves: Moves) -> Monomial | None:
    """The factors that do not move, of which one side is the other times a positive multiple."""
    if not left or len(left) != len(right):
        return None
    first, weight = left.leading
    for other, share in right:
        ratio = Monomial(first.powers) * other**-1
        is_constant = share * weight > 0 and not moves(ratio.term)
        if is_constant and scope.normal(times(ratio.term, right.term)) * (weight / share) == left:
            return ratio
    return None
