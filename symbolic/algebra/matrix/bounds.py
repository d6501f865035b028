"""Inequalities between quadratic forms and between determinants that follow from definiteness."""

from itertools import combinations, permutations

import sympy as sp

from symbolic.algebra.building import NONNEGATIVE, relation
from symbolic.algebra.matrix.definiteness import DEFINITE, definiteness, informed, of_square
from symbolic.algebra.matrix.determinants import determinant
from symbolic.algebra.matrix.inverses import inverse
from symbolic.algebra.matrix.ring import Ring, trace
from symbolic.algebra.matrix.squares import Square, as_square, completed_squares
from symbolic.algebra.matrix.words import ONE, Matrix, Value, gathered, identity, reversal, shape, subtracted
from symbolic.algebra.polynomials import expanded
from symbolic.algebra.types import Expr

MOST_COMPARED = 8


def learn_bounds(ring: Ring, gap: Expr) -> None:
    """Add to the facts what may bear on the sign of a scalar."""
    informed(ring, gap)
    _by_squares(ring, gap)
    forms = _forms(ring, set(ring.atoms(gap)))
    for first, second in combinations(forms, 2):
        _cauchy_schwarz(ring, first, second)
    for first, second in permutations(forms, 2):
        if first.side == second.side and _is_above(ring, first.middle, second.middle):
            ring.assume(relation(_value(ring, first), NONNEGATIVE, _value(ring, second)))
    under = [
        m
        for m, value in ring.determinants.items()
        if ring.definiteness.get(m) and set(ring.atoms(value)) <= set(ring.atoms(gap))
    ]
    for first, second in permutations(under[:MOST_COMPARED], 2):
        if _is_above(ring, first, second):
            ring.assume(relation(determinant(ring, first), NONNEGATIVE, determinant(ring, second)))


def _by_squares(ring: Ring, gap: Expr) -> None:
    """The part of the gap that is linear in products such as x'Ay may be a sum of squares."""
    terms = []
    for term in sp.Add.make_args(expanded(gap)):
        atoms = ring.atoms(term)
        if (
            len(atoms) == 1
            and (word := ring.as_cycle(atoms[0]))
            and word[0].rows == 1
            and not ring.atoms(term / atoms[0])
        ):
            terms += [(w, term / atoms[0] / 2) for w in (word, reversal(word))]
    for square in completed_squares(ring, gathered(terms), ONE)[0]:
        if of_square(ring, square._replace(weight=ONE)):
            ring.assume(relation(expanded(_value(ring, square)), NONNEGATIVE))


def _forms(ring: Ring, atoms: set[Expr]) -> list[Square]:
    """The squares, as they were written, whose traces are made of these atoms and are not negative."""
    products = (parts for origins in ring.origins.values() for how, *parts in origins if how == "product")
    squares = (as_square(ring, parts) for parts in list(products))
    found = dict.fromkeys(square._replace(weight=ONE) for square in squares if square)
    return [s for s in found if of_square(ring, s) and set(ring.atoms(_value(ring, s))) <= atoms][
        :MOST_COMPARED
    ]


def _value(ring: Ring, square: Square) -> Expr:
    return _inner(ring, square.side, square.middle, square.side)


def _inner(ring: Ring, left: Value, middle: Value, right: Value) -> Expr:
    return trace(ring, ring.times(ring.transposed(left), middle, right))


def _cauchy_schwarz(ring: Ring, first: Square, second: Square) -> None:
    if shape(first.side) != shape(second.side):
        return
    is_dual = ring.inverses.get(first.middle) == second.middle
    if is_dual or first.middle == second.middle:
        middle = identity(shape(first.middle)[0]) if is_dual else first.middle
        inner = _inner(ring, first.side, middle, second.side)
        ring.assume(relation(_value(ring, first) * _value(ring, second), NONNEGATIVE, inner**2))


def _is_above(ring: Ring, first: Value, second: Value) -> bool:
    """Whether first - second is semidefinite. Inversion reverses that order."""
    if not isinstance(first, Matrix) or shape(first) != shape(second):
        return False
    if definiteness(ring, subtracted(first, second)):
        return True
    if not all(m in ring.inverses and definiteness(ring, m) == DEFINITE for m in (first, second)):
        return False
    return bool(definiteness(ring, subtracted(inverse(ring, second), inverse(ring, first))))
