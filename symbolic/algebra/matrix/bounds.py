"""Inequalities between quadratic forms and between determinants that follow from definiteness."""

from itertools import combinations, permutations

from symbolic.algebra.building import NONNEGATIVE, POSITIVE, relation
from symbolic.algebra.matrix.definiteness import DEFINITE, definiteness, informed, of_square
from symbolic.algebra.matrix.determinants import determinant
from symbolic.algebra.matrix.differentials import indices_of
from symbolic.algebra.matrix.inverses import inverse
from symbolic.algebra.matrix.kernels import quadratic
from symbolic.algebra.matrix.ring import Ring, named, trace
from symbolic.algebra.matrix.squares import (
    Square,
    as_square,
    completed_squares,
    linear_in_traces,
    symmetrised,
)
from symbolic.algebra.matrix.words import (
    ONE,
    Letter,
    Matrix,
    Value,
    identity,
    scaled,
    shape,
    subtracted,
)
from symbolic.algebra.polynomials import expanded
from symbolic.algebra.scalar.normal_form import logarithm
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
    for form in forms:
        _by_parts_of_the_middle(ring, form)
    _by_least_value(ring, gap)
    _by_eigenvalues(ring, gap)
    under = [
        m
        for m, value in ring.determinants.items()
        if ring.definiteness.get(m) and set(ring.atoms(value)) <= set(ring.atoms(gap))
    ]
    for first, second in permutations(under[:MOST_COMPARED], 2):
        if _is_above(ring, first, second):
            ring.assume(relation(determinant(ring, first), NONNEGATIVE, determinant(ring, second)))


def _by_parts_of_the_middle(ring: Ring, form: Square) -> None:
    """x'(A + B)^-1 x is at most x'A^-1 x."""
    whole, size = ring.inverses.get(form.middle), shape(form.middle)[0]
    for word, c in whole.terms.items() if whole and 1 < len(whole.terms) <= MOST_COMPARED else ():
        part = Matrix({word: c}, size, size)
        if definiteness(ring, part) == DEFINITE and _is_above(ring, whole, part):
            above = _inner(ring, form.side, inverse(ring, part), form.side)
            ring.assume(relation(above, NONNEGATIVE, _value(ring, form)))


def _by_least_value(ring: Ring, gap: Expr) -> None:
    """A gap that is a definite quadratic in some vector lies to one side of its extreme value."""
    letters = sorted(
        x for x in ring.free(gap) if isinstance(x, Letter) and x.meaning.head is named and x.columns == 1
    )
    for letter in (x for x in letters[:MOST_COMPARED] if not indices_of(x)):
        form = quadratic(ring, gap, Matrix({(letter,): ONE}, letter.rows, ONE))
        for sign in (ONE, -ONE):
            if form and definiteness(ring, precision := scaled(form.precision, sign)) == DEFINITE:
                rise = _inner(ring, form.linear, inverse(ring, precision), form.linear) / 2
                informed(ring, peak := expanded(sign * form.rest + rise))
                ring.assume(relation(peak, NONNEGATIVE, expanded(sign * gap)))


def _by_eigenvalues(ring: Ring, gap: Expr) -> None:
    """The sum of positive eigenvalues bounds their product. A product of two definite matrices has such."""
    atoms = set(ring.atoms(gap))
    for matrix, product in list(ring.determinants.items()):
        compared = ring.atoms(product), ring.atoms(trace(ring, matrix))
        if not all(own and atoms.issuperset(own) for own in compared):
            continue
        pairs = [
            parts[1:]
            for how, *parts in ring.origins.get(matrix, ())
            if how == "product" and len(parts) == 3 and parts[0] == 1
        ]
        if ring.definiteness.get(matrix) == DEFINITE or any(
            all(definiteness(ring, m) == DEFINITE for m in pair) for pair in pairs
        ):
            total, size = trace(ring, matrix), matrix.rows
            ring.assume(relation(total, POSITIVE))
            log = logarithm(product, ring.facts)
            ring.assume(
                relation(total - size, NONNEGATIVE, log),
                relation(expanded(size * logarithm(total / size, ring.facts)), NONNEGATIVE, log),
            )


def _by_squares(ring: Ring, gap: Expr) -> None:
    """The part of the gap that is linear in products such as x'Ay may be a sum of squares."""
    products = {word: c for word, c in linear_in_traces(ring, gap)[0].items() if word[0].rows == 1}
    for square in completed_squares(ring, symmetrised(products), ONE)[0]:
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
