"""What the normal form leaves, handed to the scalar or the matrix prover with what is known of its atoms."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import permutations

from symbolic.deadline import attempt
from symbolic.proving.probability.arrays import by_matrix_algebra
from symbolic.proving.probability.densities import is_discrete, values_of
from symbolic.proving.probability.keys import is_array, key
from symbolic.proving.probability.letters import Letters
from symbolic.proving.probability.occurrences import densities
from symbolic.proving.probability.polynomials import Polynomial
from symbolic.proving.probability.ranges import listed
from symbolic.proving.probability.scope import Scope
from symbolic.proving.scalar.from_terms import EXTREMA
from symbolic.terms.binding import free_in
from symbolic.terms.building import INFINITY, INTEGERS, ONE, ZERO, apply, difference, is_a, plus
from symbolic.terms.claims import EQUAL, Claim, Proof
from symbolic.terms.functions import COMPARISONS
from symbolic.terms.nodes import Apply, Bind, Density, Number, Term, Variable
from symbolic.terms.shapes import has_arrays, shape_of

Moves = Callable[[Term], bool]


def by_algebra(
    scope: Scope,
    left: Term,
    relation: str,
    right: Term,
    lemmas: Sequence[Term] = (),
    moves: Moves | None = None,
) -> bool:
    """Whether the scalar or the matrix prover shows a relation. `moves` tells the variables of a ∝."""
    whole = apply("tuple", left, right, *lemmas)
    lemmas = [
        *lemmas,
        *completions(scope, whole),
        *(_orders(scope, whole) if relation in COMPARISONS[2:] else ()),
    ]
    provers = [_by_scalar_algebra] * (not is_array(left)) + [by_matrix_algebra] * has_arrays(whole)
    for prover in provers:
        proof = attempt(partial(prover, scope, left, relation, right, lemmas, moves), 0.5)
        if proof and not proof.conditions:
            scope.theory.methods += proof.methods
            return True
        if proof and not scope.depth:
            scope.theory.wishes += proof.conditions
    return False


def _by_scalar_algebra(
    scope: Scope, left: Term, relation: str, right: Term, lemmas: Sequence[Term], moves: Moves | None
) -> Proof | None:
    letters = Letters(with_extrema=True)
    sides, given = (
        (letters.abstracted(left), letters.abstracted(right)),
        list(map(letters.abstracted, lemmas)),
    )
    given += scope.known(apply("tuple", left, right, *lemmas), letters, equations=True)
    wrt = tuple(letter for letter, atom in letters.meanings.items() if moves and moves(atom))
    return letters.proof(Claim(sides[0], relation, sides[1], tuple(given), wrt)) if wrt or not moves else None


def is_plain(scope: Scope, value: Polynomial) -> bool:
    """Whether no algebra relates the atoms, so that the polynomial is zero only if its weights are."""

    def is_free(atom: Term) -> bool:
        if is_a(atom, "log", "exp"):
            return all(map(is_free, scope.normal(atom.args[0]).atoms))
        if isinstance(atom, Bind):
            return atom.binder not in EXTREMA
        return is_a(atom, "E") or not isinstance(atom, Apply | Number)

    stated = (*scope.local, *scope.stated(value.term, equations=True))
    is_tied = any(map(_ties, stated)) or any(completions(scope, value.term))
    return not has_arrays(value.term) and all(map(is_free, value.atoms)) and not is_tied


def _ties(condition: Term) -> bool:
    """Whether a condition may leave a variable only a few values."""
    if is_a(condition, "in"):
        return (
            is_a(condition.args[1], "set", "range")
            and not free_in([condition.args[1]])
            and INFINITY not in condition.args[1].parts
        )
    return is_a(condition, "=", "or")


def completions(scope: Scope, term: Term) -> Iterator[Term]:
    """The probabilities of all of a variable's few values add up."""
    for density in densities(term):
        for outcome in density.of:
            members = values_of(scope, outcome) if isinstance(outcome.value, Number) else None
            if members is not None and outcome.value in (values := listed(scope, members) or []):
                rest = [o for o in density.of if o != outcome]
                others = [replace(density, of=(*rest, replace(outcome, value=v))) for v in values[:-1]]
                last = replace(density, of=(*rest, replace(outcome, value=values[-1])))
                yield scope.simplified(
                    apply("=", last, difference(replace(density, of=tuple(rest)), plus(*others)))
                )


def _orders(scope: Scope, term: Term) -> Iterator[Term]:
    """The probability of more outcomes is at most that of fewer, if the further ones are discrete."""
    found = [d for d in densities(term) if not d.given and isinstance(d, Density)]
    pairs = [*((d, None) for d in found), *permutations(found, 2)]
    for more, fewer in pairs:
        kept = set(map(key, fewer.of)) if fewer else set()
        same = fewer is None or key(replace(more, of=fewer.of)) == key(fewer)
        if same and kept <= set(map(key, more.of)):
            further = [o for o in more.of if key(o) not in kept]
            if all(is_discrete(scope, o) for o in further):
                yield apply("<=", more, fewer or ONE)
            else:
                scope.theory.wishes += [
                    apply("in", o.value, INTEGERS)
                    for o in further
                    if isinstance(o.value, Variable) and o.value.random and not scope.depth
                ]


def vanishes(scope: Scope, gap: Polynomial) -> bool:
    zero = apply("zeros", *shape_of(gap.term)) if is_array(gap.term) else ZERO
    return not gap or not is_plain(scope, gap) and by_algebra(scope, gap.term, EQUAL, zero)
