"""Completing the square in letters that do not commute."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import sympy as sp

from symbolic.algebra.matrix.ring import Ring
from symbolic.algebra.matrix.sums import total
from symbolic.algebra.matrix.words import (
    ONE,
    Matrix,
    Polynomial,
    Range,
    Value,
    Word,
    as_value,
    gathered,
    identity,
    order,
    pieces,
    reversal,
    scaled,
    shape,
    subtracted,
)
from symbolic.algebra.polynomials import cancelled, expanded
from symbolic.algebra.types import Expr


class Square(NamedTuple):
    """weight * side' * middle * side"""

    weight: Expr
    side: Value
    middle: Value


def as_square(ring: Ring, factors: list[Value]) -> Square | None:
    """The product, if it reads the same when transposed."""
    arrays, numbers = sp.sift(factors, lambda factor: isinstance(factor, Matrix), binary=True)
    half = len(arrays) // 2
    if not arrays or any(ring.transposed(arrays[k]) != arrays[-1 - k] for k in range(half)):
        return None
    middle = arrays[half] if len(arrays) % 2 else identity(arrays[half].rows)
    rows, columns = shape(middle)
    if rows != columns or any(a.columns != b.rows for a, b in pairwise(arrays)):
        return None
    return Square(sp.Mul(*numbers), ring.times(identity(rows), *arrays[len(arrays) - half :]), middle)


def of_palindrome(ring: Ring, word: Word) -> Square:
    half = len(word) // 2
    size, start = word[half].rows, len(word) - half
    return Square(ONE, ring.word(word[start:], size), ring.word(word[half:start], size))


class Scatter(NamedTuple):
    """A matrix as weight * the sum of g * gap * gap', and a rest."""

    weight: Expr
    g: Expr
    gap: Matrix
    over: Range
    rest: Matrix


def scatters(ring: Ring, matrix: Matrix) -> Iterator[Scatter]:
    """A sum of x_i x_i' completed to one of (x_i - c)(x_i - c)', about a fixed c and about the mean."""
    for word, weight in matrix.terms.items():
        if len(word) != 1 or word[0].meaning.head is not total or not ring.facts.nonzero(weight):
            continue
        body, over = ring.opened(word[0], matrix)
        span, g = next(iter(body.terms.items()))
        if len(body.terms) > 1 or len(pieces(span, ONE)) != 2 or reversal(span) != span:
            continue
        x = ring.word(span[: len(span) // 2])
        totals, count = total(ring, scaled(x, g), over), total(ring, g, over)
        ends = {w[:-1]: c for w, c in matrix.terms.items() if (w and (w[-1].T,)) in totals.terms}
        if not ends:
            continue
        centres = (
            [scaled(Matrix(ends, *shape(x)), -1 / weight)] if ends.keys().isdisjoint(totals.terms) else []
        )
        for centre in centres + ([scaled(totals, 1 / count)] if ring.facts.nonzero(count) else []):
            gap = subtracted(x, centre)
            taken = total(ring, ring.times(gap, ring.transposed(gap), g * weight), over)
            if word not in (rest := subtracted(matrix, taken)).terms:
                yield Scatter(weight, g, gap, over, rest)
        return


def linear_in_traces(ring: Ring, expr: Expr) -> tuple[Polynomial, list[Expr]]:
    """The terms of a scalar that are a multiple of one trace, by its word, and the other terms."""
    cycles, others = [], []
    for term in sp.Add.make_args(expanded(expr)):
        traces, factors = sp.sift(
            sp.Mul.make_args(term), lambda f: any(map(ring.as_cycle, ring.atoms(f))), binary=True
        )
        if len(traces) == 1 and (word := ring.as_cycle(traces[0])):
            cycles.append((word, cancelled(sp.Mul(*factors))))
        else:
            others.append(term)
    return gathered(cycles), others


def symmetrised(terms: Polynomial) -> Polynomial:
    return gathered((w, c / 2) for word, c in terms.items() for w in (word, reversal(word)))


def completed_squares(ring: Ring, terms: Polynomial, size: Expr) -> tuple[list[Square], Polynomial]:
    """A symmetric polynomial as squares and a rest, by elimination on its palindromes, longest first."""
    squares = []
    for _ in range(2 * len(terms)):
        pivot = max((w for w in terms if reversal(w) == w), key=lambda w: (len(w), order(w)), default=None)
        if pivot is None:
            break
        weight, half = terms[pivot], len(pivot) // 2
        start, middle = pivot[: len(pivot) - half], pivot[half : len(pivot) - half]
        side = {pivot[len(start) :]: ONE}
        if half and ring.facts.nonzero(weight):
            side = {
                w[len(start) :]: cancelled(c / weight) for w, c in terms.items() if w[: len(start)] == start
            }
        inner = pivot[half].rows if pivot else size
        squares.append(Square(weight, as_value(side, inner, size), ring.word(middle, inner)))
        taken = [
            (reversal(v) + middle + w, -weight * c * d) for v, c in side.items() for w, d in side.items()
        ]
        terms = gathered([*terms.items(), *taken])
    return squares, terms
