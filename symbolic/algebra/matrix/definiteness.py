"""Whether a matrix is positive definite: from how it was built, or by completing squares."""

from collections.abc import Iterator
from typing import Any

import sympy as sp

from symbolic.algebra.building import NONNEGATIVE, POSITIVE
from symbolic.algebra.matrix.ring import Ring
from symbolic.algebra.matrix.squares import Square, as_square, completed_squares, of_palindrome, scatters
from symbolic.algebra.matrix.sums import as_diagonal
from symbolic.algebra.matrix.words import (
    ONE,
    Matrix,
    Value,
    Word,
    identity,
    order,
    reversal,
    scaled,
    shape,
    subtracted,
)
from symbolic.algebra.polynomials import cancelled
from symbolic.algebra.signs.facts import Facts
from symbolic.algebra.types import Expr

# Each of the last two says that the matrix is symmetric too.
UNKNOWN, SEMIDEFINITE, DEFINITE = range(3)
_SIGNS = {SEMIDEFINITE: NONNEGATIVE, DEFINITE: POSITIVE}


def definiteness(ring: Ring, value: Value, asking: frozenset[Value] = frozenset()) -> int:
    """The most that can be proved. A number is definite if it is positive."""
    best = ring.definiteness.get(value, UNKNOWN)
    if best == DEFINITE or value in asking:
        return best
    if not isinstance(value, Matrix):
        signs = informed(ring, value, asking=asking).signs(value)
        return DEFINITE if signs <= POSITIVE else SEMIDEFINITE if signs <= NONNEGATIVE else UNKNOWN
    for found in _arguments(ring, value, asking | {value}):
        best = max(best, DEFINITE if found and value in ring.inverses else found)
        if best == DEFINITE:
            break
    if best:
        ring.definiteness[value] = best
    return best


def informed(ring: Ring, *expressions: Expr, asking: frozenset[Value] = frozenset()) -> Facts:
    """The facts, with the signs of the quadratic forms and the traces that these scalars are made of."""
    atoms = set(ring.atoms(sp.Tuple(*expressions)))
    numbers = [v for v in ring.origins if not isinstance(v, Matrix)] if atoms else []
    for value in [
        *sorted(atoms, key=str),
        *(v for v in numbers if (own := set(ring.atoms(v))) and own <= atoms),
    ]:
        if value in asking or value in ring.definiteness:
            continue
        if found := max(_arguments(ring, value, asking | {value}), default=UNKNOWN):
            ring.definiteness[value] = found
            ring.learn(value, _SIGNS[found])
    return ring.facts


def _arguments(ring: Ring, value: Value, asking: frozenset[Value]) -> Iterator[int]:
    for how, *parts in list(ring.origins.get(value, ())):
        yield _by_origin(ring, how, parts, asking)
    if not isinstance(value, Matrix):
        if word := ring.as_cycle(value):
            yield _of_trace(ring, word, asking)
    elif not value.terms:
        yield SEMIDEFINITE
    elif diagonal := as_diagonal(ring, value):
        yield definiteness(ring, diagonal[0], asking)
    elif (letter := value.letter) is not None:
        if letter.meaning.binds:
            body, over = letter.meaning.args
            yield _by_origin(ring, "total", [body, over.length], asking)
    else:
        squares, rest = completed_squares(ring, value.terms, value.rows)
        if not rest:
            yield _of_sum([of_square(ring, square, asking) for square in squares])
        for weight, g, *_, left in scatters(ring, value):
            level = min(SEMIDEFINITE, definiteness(ring, weight * g, asking))
            yield _of_sum([level, definiteness(ring, left, asking)])
        # What is known of a matrix holds of its multiples, and if more is added.
        for known, level in list(ring.definiteness.items()):
            if (
                isinstance(known, Matrix)
                and len(known.terms) > 1
                and known.terms.keys() <= value.terms.keys()
            ):
                lead = max(known.terms, key=order)
                ratio = cancelled(value.terms[lead] / known.terms[lead])
                if len(asking) < 4 and ring.facts.nonzero(known.terms[lead]) and ring.facts.positive(ratio):
                    yield _of_sum(
                        [level, definiteness(ring, subtracted(value, scaled(known, ratio)), asking)]
                    )


def _by_origin(ring: Ring, how: str, parts: list[Any], asking: frozenset[Value]) -> int:
    if how == "product":
        square = as_square(ring, parts)
        return of_square(ring, square, asking) if square else UNKNOWN
    levels = [definiteness(ring, part, asking) for part in parts]
    return _of_sum(levels) if how == "sum" else min(levels)


def _of_sum(levels: list[int]) -> int:
    return max(levels, default=SEMIDEFINITE) if all(levels) else UNKNOWN


def of_square(ring: Ring, square: Square, asking: frozenset[Value] = frozenset()) -> int:
    weight, side, middle = square
    is_identity = middle == identity(shape(middle)[0])
    level = DEFINITE if is_identity else definiteness(ring, middle, asking)
    level = level and min(level, definiteness(ring, weight, asking))
    return level if level < DEFINITE or is_injective(ring, side) else SEMIDEFINITE


def is_injective(ring: Ring, side: Value) -> bool:
    if not isinstance(side, Matrix):
        return ring.facts.nonzero(side)
    if side == identity(side.rows) or ring.definiteness.get(side) == DEFINITE:
        return True
    if side in ring.inverses or ring.transposed(side) in ring.inverses:
        return True
    if len(side.terms) == 1 and side.letter is None:
        ((word, c),) = side.terms.items()
        if ring.facts.nonzero(c) and all(
            is_injective(ring, Matrix({(x,): ONE}, x.rows, x.columns)) for x in word
        ):
            return True
    gram = ring.times(ring.transposed(side), side)
    if not isinstance(gram, Matrix):
        return ring.facts.nonzero(gram)
    return gram == identity(gram.rows) or gram in ring.inverses or ring.definiteness.get(gram) == DEFINITE


def _of_trace(ring: Ring, word: Word, asking: frozenset[Value]) -> int:
    """A trace of one square, or of the product of two, is not negative."""
    doubled = word + word
    for start in range(len(word) if word[0].rows != 1 else 1):
        for cut in range(len(word), 0, -1):
            parts = [
                part
                for part in (doubled[start : start + cut], doubled[start + cut : start + len(word)])
                if part
            ]
            if all(reversal(part) == part for part in parts):
                squares = (of_palindrome(ring, part) for part in parts)
                if level := min(of_square(ring, square, asking) for square in squares):
                    return level
    return UNKNOWN
