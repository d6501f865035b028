"""Determinants, by the rules for products and blocks and by Sylvester's det(I + AB) = det(I + BA)."""

from collections.abc import Iterator
from heapq import heappop, heappush
from itertools import count

import sympy as sp

from symbolic.algebra.building import NONNEGATIVE, NONZERO, POSITIVE, build
from symbolic.algebra.matrix.blocks import Grid, as_blocks, split_at
from symbolic.algebra.matrix.definiteness import DEFINITE, definiteness, informed
from symbolic.algebra.matrix.inverses import (
    as_update,
    capacitance,
    cofactor_determinant,
    inverse,
    is_plainly_invertible,
    positive_factor,
    square_root,
)
from symbolic.algebra.matrix.ring import Ring
from symbolic.algebra.matrix.schur import is_definite
from symbolic.algebra.matrix.sums import as_diagonal, product_over
from symbolic.algebra.matrix.words import (
    ONE,
    ZERO,
    Matrix,
    Value,
    Word,
    added,
    content,
    identity,
    pieces,
    reversal,
    scaled,
    shape,
    subtracted,
    terms_of,
)
from symbolic.algebra.polynomials import cancelled, expanded
from symbolic.algebra.types import Expr

MOST_FORMS = 40


def determinant(ring: Ring, value: Value) -> Expr:
    if not isinstance(value, Matrix):
        return value
    if value not in ring.determinants:
        ring.determinants[value] = _determinant(ring, value)
    if ring.thorough and len(value.terms) > 1:
        is_definite(ring, value)
    result, level = ring.determinants[value], definiteness(ring, value)
    if level or value in ring.inverses:
        ring.learn(result, POSITIVE if level == DEFINITE else NONNEGATIVE if level else NONZERO)
    return result


def is_invertible(ring: Ring, value: Value) -> bool:
    return is_plainly_invertible(ring, value) or is_plainly_invertible(ring, determinant(ring, value))


def _determinant(ring: Ring, matrix: Matrix) -> Expr:
    if not matrix.terms:
        return ZERO
    other = ring.inverses.get(matrix)
    if other is not None and (other in ring.determinants or _newest(other) < _newest(matrix)):
        return 1 / determinant(ring, other)
    if diagonal := as_diagonal(ring, matrix):
        return product_over(ring, *diagonal)
    if (grid := as_blocks(ring, matrix, square=True)) and (found := _of_blocks(ring, grid)) is not None:
        return found
    if len(matrix.terms) == 1:
        ((word, c),) = matrix.terms.items()
        return sp.Mul(_power(c, matrix.rows), *(_of_piece(ring, p) for p in pieces(word, matrix.rows)))
    factor = positive_factor(ring, matrix) if ring.facts.nonzero(content(matrix)) else content(matrix)
    if factor != 1:
        rest = scaled(matrix, 1 / factor)
        if ring.facts.positive(factor):
            ring.built(rest, "like", matrix)
        return _power(factor, matrix.rows) * determinant(ring, rest)
    if factors := _factors(ring, matrix):
        return sp.Mul(*(determinant(ring, part) for part in factors))
    if ring.thorough and (update := as_update(ring, matrix)):
        return determinant(ring, update[0]) * cancelled(determinant(ring, capacitance(ring, *update)))
    return _searched(ring, matrix)


def _newest(matrix: Matrix) -> int:
    return max((letter >> 1 for word in matrix.terms for letter in word), default=-1)


def _power(base: Expr, exponent: Expr) -> Expr:
    return ONE if base == 1 else build(sp.Pow, base, exponent)


def _of_piece(ring: Ring, word: Word) -> Expr:
    size, meaning = word[0].rows, word[0].meaning
    if len(word) == 1 and meaning.head is inverse:
        return 1 / determinant(ring, meaning.args[0])
    if len(word) == 1 and meaning.head is square_root:
        return sp.sqrt(determinant(ring, meaning.args[0]))
    if any(ring.facts.positive(size - letter.columns) for letter in word[:-1]):
        return ZERO
    piece = Matrix({word: ONE}, size, size)
    if diagonal := as_diagonal(ring, piece):
        return product_over(ring, *diagonal)
    atom = ring.atom(determinant, Matrix({min(word, reversal(word)): ONE}, size, size))
    ring.determinants.setdefault(piece, atom)
    return determinant(ring, piece)


def _of_blocks(ring: Ring, grid: Grid) -> Expr | None:
    if not any(isinstance(block, Matrix) for row in grid for block in row):
        return cofactor_determinant(grid)
    for k in range(len(grid)):
        pivot, row, column, others = split_at(ring, grid, k)
        if terms_of(row) and terms_of(column):
            if not is_plainly_invertible(ring, pivot):
                continue
            others = subtracted(others, ring.times(column, inverse(ring, pivot), row))
        return determinant(ring, pivot) * determinant(ring, others)
    return None


def _factors(ring: Ring, matrix: Matrix) -> tuple[Matrix, Matrix] | None:
    """A square factor that all the terms begin or end with, and the rest."""
    for turned in (matrix, ring.transposed(matrix)):
        starts = {pieces(word, turned.rows)[0] if word else () for word in turned.terms}
        if len(starts) == 1 and (start := starts.pop()):
            rest = {word[len(start) :]: c for word, c in turned.terms.items()}
            return ring.word(start), Matrix(rest, *shape(turned))
    return None


def _searched(ring: Ring, matrix: Matrix) -> Expr:
    """Look among the matrices with the same determinant, up to a factor, for one whose value is known."""
    ticket, result = count(), None
    # The determinant sought is a form's own times its factor, which is not 0.
    forms: dict[Matrix, Expr] = {}
    queue: list[tuple[tuple[int, int], int, Value, Expr]] = [((0, 0), next(ticket), matrix, ONE)]
    while queue and len(forms) < MOST_FORMS:
        *_, form, factor = heappop(queue)
        if len(terms_of(form)) < 2:
            result = factor * determinant(ring, form)
            break
        if informed(ring, scale := content(form)).nonzero(scale):
            form, factor = scaled(form, 1 / scale), factor * _power(scale, form.rows)
        if form in ring.determinants:
            result = factor * ring.determinants[form]
            break
        if form not in forms:
            forms[form] = factor
            for other, ratio in _moves(ring, form):
                heappush(queue, (_size(other), next(ticket), other, factor * ratio))
    result = ring.atom(determinant, matrix) if result is None else _with_one_sign(result)
    for form, factor in forms.items():
        ring.determinants.setdefault(form, _with_one_sign(result / factor))
    return result


def _with_one_sign(expr: Expr) -> Expr:
    """Powers of -1 as one, less the even multiples of dimensions in its exponent."""
    signs, others = sp.sift(sp.Mul.make_args(expr), lambda f: f.is_Pow and f.base == -1, binary=True)
    terms = (term.as_coeff_Mul() for term in sp.Add.make_args(expanded(sp.Add(*(f.exp for f in signs)))))
    return sp.Mul(*others, sp.S.NegativeOne ** sp.Add(*(times % 2 * size for times, size in terms)))


def _size(value: Value) -> tuple[int, int]:
    return len(terms_of(value)), sum(map(len, terms_of(value)))


def _moves(ring: Ring, matrix: Matrix) -> Iterator[tuple[Value, Expr]]:
    size = matrix.rows
    yield ring.transposed(matrix), ONE
    for start in dict.fromkeys(pieces(word, size)[0] for word in matrix.terms if word):
        piece = ring.word(start)
        if is_plainly_invertible(ring, piece):
            yield ring.times(inverse(ring, piece), matrix), determinant(ring, piece)
    firsts, c = {word[0] for word in matrix.terms if word}, matrix.terms.get(())
    if c is not None and len(firsts) == 1:
        first = firsts.pop()
        if first.columns == size or informed(ring, c).nonzero(c):
            rest = Matrix({word[1:]: d for word, d in matrix.terms.items() if word}, first.columns, size)
            turned = added(scaled(identity(first.columns), c), ring.times(rest, ring.word((first,))))
            yield turned, _power(c, size - first.columns)
