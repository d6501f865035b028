"""Hands what has vectors and matrices to the matrix prover, with a letter for each unknown atom."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from symbolic.proving.matrix import prover as matrix_prover
from symbolic.proving.probability.keys import is_array, key, transposed
from symbolic.proving.probability.scope import Scope
from symbolic.terms.binding import depends, free_in, substitute
from symbolic.terms.building import ZERO, apply, is_a
from symbolic.terms.claims import EQUAL, Claim, Proof
from symbolic.terms.functions import COMPARISONS
from symbolic.terms.nodes import Bind, Call, Density, Term, Variable
from symbolic.terms.shapes import array, is_proposition, shape_of


class _ArrayLetters:
    """An atom and its transpose share a letter."""

    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.meanings: dict[Variable, Term] = {}
        self.known: list[Term] = []
        self._letters: dict[str, Variable] = {}

    def abstracted(self, term: Term) -> Term:
        if not _is_unknown(term):
            return term.with_parts([self.abstracted(part) for part in term.parts])
        turned = transposed(term)
        if key(turned) in self._letters and key(term) not in self._letters:
            return apply("transpose", self._letters[key(turned)])
        if key(term) not in self._letters:
            letter = Variable(f"atom {len(self._letters)}", type=array(*shape_of(term)))
            self._letters[key(term)], self.meanings[letter] = letter, term
            self.known += [self.abstracted(condition) for condition in self._evident(term)]
        return self._letters[key(term)]

    def _evident(self, atom: Term) -> Sequence[Term]:
        is_symmetric = is_array(atom) and key(transposed(atom)) == key(atom)
        return [apply("=", atom, apply("transpose", atom))] if is_symmetric else self.scope.evident(atom)

    def claim(self, left: Term, relation: str, right: Term, lemmas: Sequence[Term] = ()) -> Claim:
        stated = [*lemmas, *self.scope.local, *self.scope.stated(apply("tuple", left, right), equations=True)]
        sides, given = (self.abstracted(left), self.abstracted(right)), list(map(self.abstracted, stated))
        # What is stated of each member of a sequence also bears on the sums over it.
        given += [
            f.term
            for f in self.scope.facts
            if f.limits
            and not any(map(_is_unknown, f.term.walk()))
            and is_a(f.condition, "definite", "semidefinite", *COMPARISONS)
        ]
        return Claim(sides[0], relation, sides[1], tuple(dict.fromkeys([*given, *self.known])))


def _is_unknown(term: Term) -> bool:
    if isinstance(term, Bind) and not is_proposition(term):
        return is_a(term.domain, "support", "named set") or any(map(_is_unknown, term.body.walk()))
    return isinstance(term, Call | Density) or is_a(term, "E")


def by_matrix_algebra(
    scope: Scope,
    left: Term,
    relation: str,
    right: Term,
    lemmas: Sequence[Term] = (),
    moves: Callable[[Term], bool] | None = None,
) -> Proof | None:
    letters = _ArrayLetters(scope)
    claim = letters.claim(left, relation, right, lemmas)
    if moves:
        present = [
            x
            for side in (claim.left, claim.right)
            for x in free_in([side])
            if moves(letters.meanings.get(x, x))
        ]
        claim = replace(claim, wrt=tuple(dict.fromkeys([*scope.theory.claim.wrt, *present])))
    proof = matrix_prover.prove(claim)
    # That an unknown moment is symmetric, say, is no condition that a reader could check.
    if proof and not letters.meanings.keys().isdisjoint(
        free_in(c for c in proof.conditions if is_a(c, "=", "definite"))
    ):
        return None
    return proof and replace(
        proof, conditions=tuple(substitute(c, letters.meanings) for c in proof.conditions)
    )


def closed_form(scope: Scope, total: Bind) -> Term | None:
    """The value of the integral of a known function of a vector or a matrix."""
    letters = _ArrayLetters(scope)
    x = total.variable
    body = letters.abstracted(total.body)
    if any(depends(atom, x) for atom in letters.meanings.values()):
        return None
    claim = letters.claim(total.domain, EQUAL, apply("tuple", *free_in([total])))
    whole = replace(total, body=body)
    value = matrix_prover.closed(replace(claim, left=whole, right=ZERO)).left
    is_closed = not any(isinstance(part, Bind) and part.binder == "integral" for part in value.walk())
    return substitute(value, letters.meanings) if is_closed else None
