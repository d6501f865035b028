"""Inverses and square roots, as new letters with their relations. The caller shows that they exist."""

import sympy as sp

from symbolic.algebra.matrix.blocks import Grid, as_blocks, embedding, from_blocks, split_at
from symbolic.algebra.matrix.definiteness import DEFINITE, definiteness, informed
from symbolic.algebra.matrix.ring import Ring
from symbolic.algebra.matrix.sums import as_diagonal, with_diagonal
from symbolic.algebra.matrix.words import (
    ONE,
    ZERO,
    Matrix,
    Value,
    Word,
    added,
    common_factors,
    content,
    identity,
    pieces,
    scaled,
    shape,
    subtracted,
)
from symbolic.algebra.polynomials import cancelled, expanded
from symbolic.algebra.types import Expr
from symbolic.errors import Undecided

HIGHEST_RANK = 3


def inverse(ring: Ring, value: Value) -> Value:
    if not isinstance(value, Matrix):
        return 1 / value
    if value not in ring.inverses:
        if not value.terms:
            raise Undecided("a zero matrix has no inverse")
        _remember(ring, value, _inverse(ring, value))
    return ring.inverses[value]


def _remember(ring: Ring, matrix: Matrix, result: Matrix) -> None:
    ring.inverses[matrix] = ring.built(result, "like", matrix)
    ring.inverses.setdefault(result, matrix)


def is_plainly_invertible(ring: Ring, value: Value) -> bool:
    """Whether that shows with no new determinant."""
    if not isinstance(value, Matrix):
        return informed(ring, value).nonzero(value)
    if value in ring.inverses or ring.transposed(value) in ring.inverses:
        return True
    if value in ring.determinants and ring.facts.nonzero(ring.determinants[value]):
        return True
    if len(value.terms) == 1:
        ((word, c),) = value.terms.items()
        parts = [c, *(ring.word(piece) for piece in pieces(word, value.rows))]
        if value not in parts and all(is_plainly_invertible(ring, part) for part in parts):
            return True
    return definiteness(ring, value) == DEFINITE


def positive_factor(ring: Ring, matrix: Matrix) -> Expr:
    """The positive scalar that all the terms share."""
    numbers = {abs(c.as_coeff_Mul()[0]) for c in matrix.terms.values()}
    factors = common_factors(matrix.terms.values())
    return sp.Mul(*filter(ring.facts.positive, factors), *(numbers if len(numbers) == 1 else ()))


def without_scale(ring: Ring, value: Value) -> Value:
    """A matrix that is definite exactly if this one is."""
    if not isinstance(value, Matrix) or not value.terms:
        return value
    value = scaled(value, 1 / positive_factor(ring, value))
    if value.letter is not None and value.letter.meaning.head is inverse:
        return without_scale(ring, value.letter.meaning.args[0])
    return value


def _inverse(ring: Ring, matrix: Matrix) -> Matrix:
    if diagonal := as_diagonal(ring, matrix):
        return with_diagonal(ring, 1 / diagonal[0], diagonal[1])
    if len(matrix.terms) == 1:
        ((word, c),) = matrix.terms.items()
        parts = pieces(word, matrix.rows)
        if c != 1 or len(parts) != 1:
            inverses = (inverse(ring, ring.word(part)) for part in reversed(parts))
            return ring.times(1 / c, identity(matrix.rows), *inverses)
    for known, result in list(ring.inverses.items()):
        for turn in (lambda m: m, ring.transposed):
            if (ratio := _ratio(turn(matrix), known)) is not None:
                return scaled(turn(result), 1 / ratio)
    if (factor := positive_factor(ring, matrix)) != 1:
        return scaled(inverse(ring, ring.built(scaled(matrix, 1 / factor), "like", matrix)), 1 / factor)
    if (grid := as_blocks(ring, matrix, square=True)) and (found := _of_blocks(ring, grid)) is not None:
        return found
    if ring.thorough and (update := as_update(ring, matrix)):
        base, left, right = update
        known = inverse(ring, base)
        middle = inverse(ring, capacitance(ring, *update))
        return subtracted(known, ring.times(ring.times(known, left), middle, ring.times(right, known)))
    return _letter(ring, matrix)


def _ratio(matrix: Matrix, other: Matrix) -> Expr | None:
    """The scalar that one invertible matrix is of another."""
    if matrix.terms.keys() != other.terms.keys() or matrix.rows != other.rows:
        return None
    ratio = cancelled(content(matrix) / content(other))
    return None if subtracted(matrix, scaled(other, ratio)).terms else ratio


def _letter(ring: Ring, matrix: Matrix) -> Matrix:
    letter = ring.letter(inverse, (matrix,), shape(matrix))
    if ring.transposed(matrix) == matrix:
        ring.make_symmetric(letter)
    result = Matrix({(letter,): ONE}, *shape(matrix))
    _remember(ring, matrix, result)
    if ring.thorough or len(matrix.terms) == 1:
        informed(ring, *matrix.terms.values())
        sides = (
            {(letter, *w): c for w, c in matrix.terms.items()},
            {(*w, letter): c for w, c in matrix.terms.items()},
        )
        ring.relate(*(Matrix({**terms, (): -ONE}, *shape(matrix)) for terms in sides))
    return ring.word((letter,))


def as_update(ring: Ring, matrix: Matrix) -> tuple[Matrix, Value, Value] | None:
    """A, U and V, where the matrix is A + U V, A is invertible and U has a few columns."""
    rows: dict[Word, dict[Word, Expr]] = {}
    rest = {}
    for word, c in matrix.terms.items():
        if len(parts := pieces(word, ONE)) == 2:
            rows.setdefault(parts[0], {})[parts[1]] = c
        else:
            rest[word] = c
    base = Matrix(rest, *shape(matrix))
    if not rest or not 0 < len(rows) <= HIGHEST_RANK or not is_plainly_invertible(ring, base):
        return None
    left = from_blocks(ring, [[ring.word(column) for column in rows]])
    return base, left, from_blocks(ring, [[Matrix(row, ONE, matrix.columns)] for row in rows.values()])


def capacitance(ring: Ring, base: Matrix, left: Value, right: Value) -> Value:
    """I + V A^-1 U, which is invertible exactly if A + U V is."""
    return added(identity(shape(left)[1]), ring.times(right, inverse(ring, base), left))


def cofactor_determinant(grid: Grid) -> Expr:
    """Of a table of numbers. Berkowitz's method never divides."""
    return expanded(sp.Matrix(grid).det(method="berkowitz"))


def _of_blocks(ring: Ring, grid: Grid) -> Matrix | None:
    size = len(grid)
    if not any(isinstance(block, Matrix) for row in grid for block in row):
        whole = cancelled(cofactor_determinant(grid))

        def cofactor(i: int, j: int) -> Expr:
            return (-1) ** (i + j) * cofactor_determinant(
                [r[:j] + r[j + 1 :] for r in grid[:i] + grid[i + 1 :]]
            )

        if whole == 0:
            raise Undecided("a matrix is singular")
        return from_blocks(ring, [[cofactor(j, i) / whole for j in range(size)] for i in range(size)])
    sizes = [shape(row[0])[0] for row in grid]
    for k in range(size):
        if is_plainly_invertible(ring, grid[k][k]):
            pivot, row, column, others = split_at(ring, grid, k)
            known = inverse(ring, pivot)
            schur = inverse(ring, subtracted(others, ring.times(column, known, row)))
            own = embedding(ring, k, *sizes)
            rest = from_blocks(ring, [[embedding(ring, i, *sizes) for i in range(size) if i != k]])
            before = subtracted(rest, ring.times(own, known, row))
            after = subtracted(ring.transposed(rest), ring.times(column, known, ring.transposed(own)))
            return added(ring.times(own, known, ring.transposed(own)), ring.times(before, schur, after))
    return None


def square_root(ring: Ring, value: Value) -> Value:
    """The definite root of a definite matrix."""
    if not isinstance(value, Matrix):
        return sp.sqrt(value)
    if diagonal := as_diagonal(ring, value):
        return with_diagonal(ring, sp.sqrt(diagonal[0]), diagonal[1])
    if value == identity(value.rows):
        return value
    if (factor := positive_factor(ring, value)) != 1:
        return scaled(square_root(ring, scaled(value, 1 / factor)), sp.sqrt(factor))
    if value.letter is not None and value.letter.meaning.head is inverse:
        return inverse(ring, square_root(ring, value.letter.meaning.args[0]))
    letter = ring.letter(square_root, (value,), shape(value))
    ring.make_symmetric(letter)
    ring.relate(subtracted(Matrix({(letter, letter): ONE}, *shape(value)), value))
    ring.definiteness[root := ring.word((letter,))] = DEFINITE
    return root


def _symbolic_power(ring: Ring, matrix: Matrix, exponent: Expr) -> Value:
    """A^(n + 1) is A^n A, down to the lowest exponent that is not negative."""
    shift, bare = exponent.as_coeff_Add() if exponent.as_coeff_Add()[0].is_Integer else (ZERO, exponent)
    lowest = next((k for k in range(-2, 1) if k <= shift and ring.facts.nonnegative(bare + k)), shift)
    letter = ring.letter(power, (matrix, bare + lowest), shape(matrix))
    if ring.transposed(matrix) == matrix:
        ring.make_symmetric(letter)
    value = ring.word((letter,))
    ring.relate(subtracted(ring.times(value, matrix), ring.times(matrix, value)))
    return ring.times(value, power(ring, matrix, shift - lowest))


def power(ring: Ring, matrix: Matrix, exponent: Expr) -> Value:
    """A whole power, or half of one. A symbolic exponent is taken to be whole and not negative."""
    if not exponent.is_number and matrix != identity(matrix.rows):
        return _symbolic_power(ring, matrix, exponent)
    if not exponent.is_number:
        return matrix
    if not (exponent.is_Rational and exponent.q <= 2 and abs(exponent) <= 16):
        raise Undecided(f"there is no rule for the power {exponent} of a matrix")
    base = square_root(ring, matrix) if exponent.q == 2 else matrix
    factors = [inverse(ring, base) if exponent < 0 else base] * abs(exponent.p)
    return ring.built(ring.times(identity(matrix.rows), *factors), "product", *factors)
