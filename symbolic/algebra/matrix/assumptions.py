"""Telling a ring what is given of its matrices."""

import sympy as sp

from symbolic.algebra.building import NONNEGATIVE, NONZERO, POSITIVE, ZERO, relation
from symbolic.algebra.matrix.blocks import as_blocks, embedding, split_at
from symbolic.algebra.matrix.definiteness import DEFINITE, SEMIDEFINITE
from symbolic.algebra.matrix.determinants import determinant
from symbolic.algebra.matrix.inverses import inverse, without_scale
from symbolic.algebra.matrix.ring import Ring
from symbolic.algebra.matrix.words import Matrix, Value, Word, pieces, reversal, subtracted
from symbolic.algebra.types import Expr


def assume_equal(ring: Ring, left: Matrix, right: Matrix) -> None:
    gap = subtracted(left, right)
    if left.letter is not None and right.letter == left.letter.T:
        ring.make_symmetric(left.letter)
    elif gap.terms:
        products = [side for side in (left, right) if len(side.terms) == 1 and side.rows == side.columns]
        # What is rewritten no longer shows its factors, so their determinants are taken first.
        values = [determinant(ring, side) for side in products] if len(products) == 2 else []
        ring.relate(gap)
        if values:
            ring.learn(values[0] - values[1], ZERO)
        if any(map(ring.facts.nonzero, values)):
            for word in (*left.terms, *right.terms):
                for piece in pieces(word, left.rows):
                    assume_invertible(ring, ring.word(piece))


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
    if (bare := without_scale(ring, value)) != value:
        assume_definite(ring, bare, level)
    assume_symmetric(ring, value)
    value = ring.refreshed(value)
    ring.definiteness[value] = max(level, ring.definiteness.get(value, SEMIDEFINITE))
    if level == DEFINITE:
        _assume_full_rank(ring, value)
    grid = as_blocks(ring, value, square=True) or []
    for k in range(len(grid)):
        pivot, row, column, others = split_at(ring, grid, k)
        assume_definite(ring, pivot, level)
        if level == DEFINITE and (k == 0 or len(grid) == 2):
            assume_definite(ring, subtracted(others, ring.times(column, inverse(ring, pivot), row)))


def rank_bounds(matrix: Matrix) -> list[Expr]:
    """Bounds on the rank of a square matrix whose terms all pass through other dimensions."""
    bounds = []
    for words in (matrix.terms, map(reversal, matrix.terms)):
        # The terms that begin alike, up to their narrowest place, share that bound.
        necks = {_neck(word, matrix.rows) for word in words}
        if None not in necks:
            bounds.append(sp.Add(*(neck[-1].columns for neck in necks if neck)))
    return bounds


def may_be_invertible(ring: Ring, value: Value) -> bool:
    """False if only special sizes let it be: u v' needs d = 1, and X X' beside X'X a square X."""
    return not isinstance(value, Matrix) or not any(
        bound.is_Integer
        and not value.rows.is_Integer
        or bound != value.rows
        and ring.facts.nonnegative(value.rows - bound)
        for bound in rank_bounds(value)
    )


def _assume_full_rank(ring: Ring, value: Value) -> None:
    if isinstance(value, Matrix):
        ring.assume(*(relation(bound, NONNEGATIVE, value.rows) for bound in rank_bounds(value)))


def _neck(word: Word, size: Expr) -> Word | None:
    """The word up to where it passes through 1, or else through another dimension."""
    places = [k for k, letter in enumerate(word) if letter.columns != size]
    if not places or any(letter.meaning.head is embedding for letter in word):
        return None
    return word[: min(places, key=lambda k: word[k].columns != 1) + 1]


def assume_invertible(ring: Ring, value: Value) -> None:
    ring.learn(determinant(ring, value), NONZERO)
    _assume_full_rank(ring, value)
    inverse(ring, value)
