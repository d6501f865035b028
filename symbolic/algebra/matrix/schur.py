"""Definiteness by Schur complements."""

from collections.abc import Iterator

from symbolic.algebra.matrix.blocks import Grid, as_blocks, embedding, from_blocks, split_at
from symbolic.algebra.matrix.definiteness import DEFINITE, definiteness, of_square
from symbolic.algebra.matrix.inverses import inverse
from symbolic.algebra.matrix.ring import Ring
from symbolic.algebra.matrix.squares import completed_squares
from symbolic.algebra.matrix.words import (
    Matrix,
    Value,
    identity,
    scaled,
    shape,
    subtracted,
    terms_of,
)
from symbolic.algebra.polynomials import cancelled


def is_definite(ring: Ring, value: Value) -> bool:
    """Also by Schur complements: A - B' C B is definite if A and C are, and C^-1 - B A^-1 B' is."""
    if definiteness(ring, value) == DEFINITE:
        return True
    if not isinstance(value, Matrix) or ring.transposed(value) != value:
        return False
    if not (_by_blocks(ring, value) or any(_by_complements(ring, value))):
        return False
    ring.definiteness[value] = DEFINITE
    return True


def _by_blocks(ring: Ring, matrix: Matrix) -> bool:
    if (grid := as_blocks(ring, matrix, square=True)) is None:
        return False
    pivot, row, column, others = split_at(ring, grid, 0)
    return is_definite(ring, pivot) and is_definite(
        ring, _tidied(subtracted(others, ring.times(column, inverse(ring, pivot), row)))
    )


def _by_complements(ring: Ring, matrix: Matrix) -> Iterator[bool]:
    for weight, side, middle in completed_squares(ring, matrix.terms, matrix.rows)[0]:
        if side != identity(matrix.rows) and definiteness(ring, scaled(middle, -weight)) == DEFINITE:
            rest = subtracted(matrix, ring.times(ring.transposed(side), middle, side, weight))
            corner = scaled(inverse(ring, middle), -1 / weight)
            yield _by_squares(ring, [[rest, ring.transposed(side)], [side, corner]])
            if definiteness(ring, rest) == DEFINITE:
                inner = ring.times(side, inverse(ring, rest), ring.transposed(side))
                yield definiteness(ring, _tidied(subtracted(corner, inner))) == DEFINITE


def _by_squares(ring: Ring, grid: Grid) -> bool:
    """Whether two by two blocks are a sum of squares that is 0 only where one part is, and then the other."""
    whole = from_blocks(ring, grid)
    squares, rest = completed_squares(ring, whole.terms, whole.rows)
    if rest or not all(of_square(ring, square) for square in squares):
        return False
    sizes = [shape(row[0])[0] for row in grid]
    for k in (0, 1):
        own, other = embedding(ring, k, *sizes), embedding(ring, 1 - k, *sizes)
        alone = (s for s in squares if not terms_of(ring.times(s.side, other)))
        parts = [(alone, own), (squares, other)]
        if all(
            any(of_square(ring, s._replace(side=ring.times(s.side, e))) == DEFINITE for s in found)
            for found, e in parts
        ):
            return True
    return False


def _tidied(value: Value) -> Value:
    return value if isinstance(value, Matrix) else cancelled(value)
