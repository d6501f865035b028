"""Hands what is left of a claim to the scalar engine, with a letter for each atom."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import TypeGuard

import sympy as sp

from symbolic.algebra.building import conjuncts
from symbolic.algebra.domain import own_domain
from symbolic.algebra.signs.facts import Facts
from symbolic.algebra.types import Condition, Expr
from symbolic.errors import Undecided
from symbolic.proving.inequalities.convexity import curvature
from symbolic.proving.probability.keys import inverted, is_array, key, transposed
from symbolic.proving.probability.polynomials import flipped
from symbolic.proving.scalar import deciding
from symbolic.proving.scalar.definedness import Settler
from symbolic.proving.scalar.domains import natural_domain
from symbolic.proving.scalar.from_terms import EXTREMA, HEADS, scalar_claim, to_sympy
from symbolic.proving.scalar.obligations import Scope
from symbolic.proving.scalar.prover import Contradictory
from symbolic.proving.scalar.to_terms import to_term
from symbolic.proving.scalar.unevaluated import worked_out, written
from symbolic.terms.binding import depends, free_in, substitute
from symbolic.terms.building import ZERO, apply, is_a, operands, times
from symbolic.terms.claims import Claim, Proof
from symbolic.terms.functions import COMPARISONS, FUNCTIONS, INTERVALS
from symbolic.terms.nodes import Apply, Bind, Number, Term, Variable
from symbolic.terms.shapes import is_proposition

_ARITHMETIC = "+", "*", "^", "cases", "indicator", "Max", "Min", "pi", "infinity", "EulerGamma", "hyper"
_LOGIC = "in", "and", "or", "not", "true", "false", "tuple", "range", "set", "reals", "integers"
_SCALAR = {*FUNCTIONS, *COMPARISONS, *INTERVALS, *_ARITHMETIC, *_LOGIC}


def is_scalar_operation(term: Term) -> bool:
    if not isinstance(term, Apply) or term.head not in _SCALAR or any(map(is_array, term.args)):
        return False
    return term.head != "in" or is_scalar_operation(term.args[1])


def _is_a_known_extremum(term: Term) -> TypeGuard[Bind]:
    """Whether the scalar prover can seek it: its variable is a real number, and stands in no atom."""

    if not isinstance(term, Bind):
        return False

    def is_open(part: Term) -> bool:
        return (
            part == term.variable
            or not depends(part, term.variable)
            or is_scalar_operation(part)
            and all(map(is_open, part.parts))
        )

    is_real = not is_array(term.variable) and is_a(term.domain, "reals", *INTERVALS)
    return term.binder in EXTREMA and is_real and is_open(term.body)


class Letters:
    """An atom always gets the same letter. An event that is no comparison is that its letter is > 0."""

    def __init__(self, *, with_extrema: bool = False) -> None:
        self._with_extrema = with_extrema
        self.meanings: dict[Variable, Term] = {}
        self._letters: dict[str, Variable] = {}

    def letter(self, atom: Term) -> Variable:
        if key(atom) not in self._letters:
            self._letters[key(atom)] = letter = Variable(f"v{len(self._letters)}")
            self.meanings[letter] = atom
        return self._letters[key(atom)]

    def abstracted(self, term: Term) -> Term:
        if isinstance(term, Number):
            return term
        if self._with_extrema and _is_a_known_extremum(term):
            x = replace(term.variable, name=f"{term.variable.name} of {key(term)}")
            body = substitute(term.body, {term.variable: x})
            return Bind(term.binder, self.letter(x), self.abstracted(term.domain), self.abstracted(body))
        if is_scalar_operation(term):
            return term.with_parts([self.abstracted(part) for part in term.parts])
        return apply(">", self.letter(term), ZERO) if is_proposition(term) else self.letter(term)

    def restored(self, expr: Expr) -> Term:
        term = to_term(expr)
        if any(x in self.meanings and is_proposition(self.meanings[x]) for x in free_in([term])):
            raise Undecided("an event was taken for a number")
        return substitute(term, self.meanings)

    def facts(self, known: Sequence[Term]) -> Facts:
        return Facts().assuming(*map(_condition, dict.fromkeys(known)))

    def follows(self, goal: Term, known: Sequence[Term]) -> bool:
        return self.facts(bearing_on([goal], known)).proves(_condition(goal))

    def proof(self, claim: Claim) -> Proof | None:
        """The scalar prover's proof of a claim in these letters."""
        given = bearing_on([claim.left, claim.right, *claim.wrt], claim.given)
        try:
            found = deciding.prove(
                scalar_claim(Claim(claim.left, claim.relation, claim.right, given, claim.wrt))
            )
        except Contradictory as error:
            raise Undecided(str(error)) from None
        if found is None or found.convergent:
            return None
        return Proof(found.methods, tuple(map(self.restored, found.conditions)))

    def domain(self, term: Apply) -> list[Term]:
        """What a special function asks of its arguments."""
        operation = written(HEADS[term.head], *(to_sympy(self.letter(arg)) for arg in term.args))
        natural = natural_domain(operation)
        return [
            self.restored(c)
            for c in conjuncts(own_domain(operation) if natural is None else natural)
            if c != sp.true
        ]

    def curvature(self, function: Term, x: Variable, known: Sequence[Term]) -> int | None:
        """1 if a known function is convex where x may lie, and -1 if it is concave."""
        f = self.abstracted(function)
        return curvature(
            worked_out(to_sympy(f)), to_sympy(self.letter(x)), self.facts(bearing_on([f], known))
        )

    def closed_form(self, total: Bind, known: Sequence[Term]) -> tuple[Term | None, list[Term]]:
        """The value of a sum or an integral of a known function, and what else its convergence needs."""
        x, body, domain = (
            self.letter(total.variable),
            self.abstracted(total.body),
            self.abstracted(total.domain),
        )
        whole, settler = Bind(total.binder, x, domain, body), Settler()
        value = settler.settle(to_sympy(whole), Scope(self.facts(bearing_on([whole], known))))
        if settler.convergent:
            raise Undecided("it was not shown that an integral or a series converges")
        needs = [self.restored(settler.sums.restored(condition)) for condition in settler.assumed]
        return None if settler.sums.among(value) else self.restored(value), needs


@lru_cache(maxsize=1 << 12)
def _condition(term: Term) -> Condition:
    return worked_out(to_sympy(term))


def bearing_on(terms: Sequence[Term], conditions: Sequence[Term]) -> tuple[Term, ...]:
    """The conditions that a chain of shared variables links to the terms."""
    reached, size = set(free_in(terms)), -1
    variables = {condition: set(free_in([condition])) for condition in conditions}
    while size < (size := len(reached)):
        reached.update(*(own for own in variables.values() if own & reached))
    return tuple(condition for condition, own in variables.items() if own & reached)


def signs_of_form(atom: Term, stated: Sequence[Term]) -> tuple[Term, ...]:
    """The sign of the determinant of a definite matrix, and of a sum of squares such as x'A'Ax."""
    definite = [c.args[0] for c in stated if is_a(c, "definite")]
    definite = {key(way) for a in definite for b in (a, transposed(a)) for way in (b, inverted(b))}
    if is_a(atom, "det"):
        return (apply(">", atom, ZERO),) * (key(atom.args[0]) in definite)
    word = operands(atom.args[0], "*") if is_a(atom, "trace") else ()
    for turn in (word[k:] + word[:k] for k in range(len(word))):
        half, odd = divmod(len(turn), 2)
        if key(times(*flipped(turn[:half]))) == key(times(*turn[half + odd :])) and (
            not odd or key(turn[half]) in definite
        ):
            return (apply(">=", atom, ZERO),)
    return ()
