"""Telling a ring what is given of its matrices."""

from symbolic.algebra.building import NONNEGATIVE, NONZERO, POSITIVE, ZERO
from symbolic.algebra.matrix.blocks import as_blocks, split_at
from symbolic.algebra.matrix.definiteness import DEFINITE, SEMIDEFINITE
from symbolic.algebra.matrix.determinants import determinant
from symbolic.algebra.matrix.inverses import inverse, positive_factor
from symbolic.algebra.matrix.ring import Ring
from symbolic.algebra.matrix.words import Matrix, Value, scaled, subtracted


def assume_equal(ring: Ring, left: Matrix, right: Matrix) -> None:
    gap = subtracted(left, right)
    if left.letter is not None and right.letter == left.letter.T:
        ring.make_symmetric(left.letter)
    elif gap.terms:
        ring.relate(gap)


def assume_symmetric(ring: Ring, value: Value) -> None:
    if not isinstance(value, Matrix):
        return
    for i, row in enumerate(grid := as_blocks(ring, value, square=True) or []):
        assume_symmetric(ring, row[i])
        for j in range(i):
            if isinstance(row[j], Matrix):
                assume_equal(ring, row[j], ring.transposed(grid[j][i]))
            else:
                ring.learn(row[j] - grid[j][i], ZERO)
    if not grid:
        assume_equal(ring, value, ring.transposed(value))


def assume_definite(ring: Ring, value: Value, level: int = DEFINITE) -> None:
    if not isinstance(value, Matrix):
        ring.learn(value, POSITIVE if level == DEFINITE else NONNEGATIVE)
        return
    if value.terms and (factor := positive_factor(ring, value)) != 1:
        assume_definite(ring, scaled(value, 1 / factor), level)
    if value.letter is not None and value.letter.meaning.head is inverse:
        assume_definite(ring, value.letter.meaning.args[0])
    assume_symmetric(ring, value)
    value = ring.refreshed(value)
    ring.definiteness[value] = max(level, ring.definiteness.get(value, SEMIDEFINITE))
    grid = as_blocks(ring, value, square=True) or []
    for k in range(len(grid)):
        pivot, row, column, others = split_at(ring, grid, k)
        assume_definite(ring, pivot, level)
        if level == DEFINITE and len(grid) == 2:
            assume_definite(ring, subtracted(others, ring.times(column, inverse(ring, pivot), row)))


def assume_invertible(ring: Ring, value: Value) -> None:
    ring.learn(determinant(ring, value), NONZERO)
    inverse(ring, value)
