"""What the normal form leaves, handed to the scalar or the matrix prover with what is known of its atoms."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import permutations

from symbolic.deadline import attempt
from symbolic.proving.probability.densities import is_discrete, values_of
from symbolic.proving.probability.keys import is_array, key
from symbolic.proving.probability.letters import Letters
from symbolic.proving.probability.occurrences import densities
from symbolic.proving.probability.polynomials import Polynomial
from symbolic.proving.probability.ranges import listed
from symbolic.proving.probability.scope import Scope
from symbolic.terms.building import INTEGERS, ONE, ZERO, apply, difference, is_a, plus
from symbolic.terms.claims import EQUAL, Claim
from symbolic.terms.nodes import Apply, Density, Number, Term, Variable


def by_algebra(
    scope: Scope,
    left: Term,
    relation: str,
    right: Term,
    lemmas: Sequence[Term] = (),
    moving: Sequence[Term] = (),
) -> bool:
    """Whether the scalar prover shows a relation, where the `moving` atoms are the variables of a ∝."""
    letters, whole = Letters(), apply("tuple", left, right, *lemmas)
    sides = letters.abstracted(left), letters.abstracted(right)
    facts = [*lemmas, *completions(scope, whole), *(_orders(scope, whole) if relation != EQUAL else ())]
    given = [*map(letters.abstracted, facts)]
    given += scope.known(apply("tuple", whole, *facts), letters, equations=True)
    wrt = tuple(map(letters.letter, moving))
    proof = attempt(lambda: letters.proof(Claim(sides[0], relation, sides[1], tuple(given), wrt)), 0.5)
    if proof and proof.conditions and not scope.depth:
        scope.theory.wishes += proof.conditions
    if proof and not proof.conditions:
        scope.theory.methods += proof.methods
    return proof is not None and not proof.conditions


def is_plain(scope: Scope, value: Polynomial) -> bool:
    """Whether no algebra relates the atoms, so that the polynomial is zero only if its weights are."""

    def is_free(atom: Term) -> bool:
        if is_a(atom, "log", "exp"):
            return all(map(is_free, scope.normal(atom.args[0]).atoms))
        return is_a(atom, "E") or not isinstance(atom, Apply | Number)

    tied = any(
        not is_a(c, "<", ">", "!=", "definite")
        for c in scope.stated(value.term, equations=True)
        if not _is_a_bound(c)
    )
    return (
        all(map(is_free, value.atoms))
        and not tied
        and not any(is_a(c, "=") for c in scope.local)
        and not any(completions(scope, value.term))
    )


def _is_a_bound(condition: Term) -> bool:
    if is_a(condition, "in"):
        return not is_a(condition.args[1], "set", "range") or not all(
            isinstance(end, Number) for end in condition.args[1].parts
        )
    return is_a(condition, "<=", ">=")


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


def has_arrays(value: Polynomial) -> bool:
    return any(is_array(part) for part in value.term.walk())


def vanishes(scope: Scope, gap: Polynomial) -> bool:
    if not gap:
        return True
    if any(monomial.word for monomial, _ in gap):
        return False
    return not is_plain(scope, gap) and by_algebra(scope, gap.term, EQUAL, ZERO)
