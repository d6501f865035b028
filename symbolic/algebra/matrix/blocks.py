"""Block matrices, as sums of E_i A_ij E_j', where E_i puts a block's rows in their place."""

from collections.abc import Sequence

import sympy as sp

from symbolic.algebra.matrix.ring import Ring, unit
from symbolic.algebra.matrix.words import ONE, Matrix, Value, added, identity, shape
from symbolic.algebra.types import Expr

MOST_BLOCKS = 12
Grid = list[list[Value]]


def embedding(ring: Ring, place: int, *sizes: Expr) -> Value:
    """The columns of the identity that belong to one of the blocks of these sizes."""
    if len(sizes) == 1:
        return identity(sizes[0])
    if all(size == 1 for size in sizes):
        return unit(ring, sp.Integer(len(sizes)), sp.Integer(place + 1))
    known = len(ring.letters)
    letters = [ring.letter(embedding, (k, *sizes), (sp.Add(*sizes), size)) for k, size in enumerate(sizes)]
    if len(ring.letters) > known:
        for a in letters:
            for b in letters:
                ring.rewriting.impose((a.T, b), {(): ONE} if a == b else {})
    return ring.word((letters[place],))


def from_blocks(ring: Ring, grid: Sequence[Sequence[Value]]) -> Value:
    heights, widths = [shape(row[0])[0] for row in grid], [shape(block)[1] for block in grid[0]]
    return added(
        *(
            ring.times(embedding(ring, i, *heights), block, ring.transposed(embedding(ring, j, *widths)))
            for i, row in enumerate(grid)
            for j, block in enumerate(row)
        )
    )


def _partition(matrix: Matrix, end: int) -> tuple[Expr, ...]:
    """The sizes of the blocks of the rows, for end 0, or of the columns, for end -1."""
    size = shape(matrix)[end]
    for word in matrix.terms:
        if word and word[end].is_transposed == bool(end):
            meaning = word[end].meaning
            if meaning.head is embedding:
                return meaning.args[1:]
            if (
                meaning.head is unit
                and size.is_Integer
                and size <= MOST_BLOCKS
                and meaning.args[1].is_Integer
            ):
                return (ONE,) * size
    return (size,)


def as_blocks(ring: Ring, matrix: Matrix, *, square: bool = False) -> Grid | None:
    """The blocks of a matrix that has some. With `square`, its rows and its columns are divided alike."""
    heights, widths = _partition(matrix, 0), _partition(matrix, -1)
    if len(heights) == len(widths) == 1:
        return None
    if square:
        heights = widths = max(heights, widths, key=len)
    rows = [ring.times(ring.transposed(embedding(ring, i, *heights)), matrix) for i in range(len(heights))]
    return [[ring.times(row, embedding(ring, j, *widths)) for j in range(len(widths))] for row in rows]


def split_at(ring: Ring, grid: Grid, k: int) -> tuple[Value, Value, Value, Value]:
    """The k-th diagonal block, the rest of its row, the rest of its column, and all the others."""
    others = [i for i in range(len(grid)) if i != k]
    return (
        grid[k][k],
        from_blocks(ring, [[grid[k][j] for j in others]]),
        from_blocks(ring, [[grid[i][k]] for i in others]),
        from_blocks(ring, [[grid[i][j] for j in others] for i in others]),
    )
