"""Whether a value is 0, where its normal form alone does not show it."""

import sympy as sp

from symbolic.algebra.building import symbols_of
from symbolic.algebra.matrix.blocks import as_blocks
from symbolic.algebra.matrix.definiteness import informed
from symbolic.algebra.matrix.ring import Ring, trace, unit
from symbolic.algebra.matrix.sums import entry, total
from symbolic.algebra.matrix.words import (
    ONE,
    Letter,
    Matrix,
    Range,
    Value,
    Word,
    added,
    as_value,
    scaled,
    shape,
    terms_of,
)
from symbolic.algebra.polynomials import expanded
from symbolic.algebra.scalar.normal_form import is_zero
from symbolic.algebra.types import Expr


def is_zero_value(ring: Ring, value: Value, depth: int = 0) -> bool:
    """True only if the value is 0 wherever it is defined."""
    value = _without_zeros(ring, value)
    if terms_of(value) and ring.thorough:
        value = _without_zeros(ring, ring.refreshed(value))
    if not terms_of(value):
        return True
    if isinstance(value, Matrix):
        if grid := as_blocks(ring, value, square=() in value.terms):
            return all(is_zero_value(ring, block) for row in grid for block in row)
        if any(isinstance(part, Letter) and part.meaning.head is unit for part in ring.free(value)):
            row = ring.range(ONE, value.rows, ring.free(value)).variable
            column = ring.range(ONE, value.columns, ring.free(value) | {row}).variable
            if is_zero_value(ring, entry(ring, value, row, column), depth):
                return True
    body = under_one_sum(ring, value) if depth < 2 and ring.thorough else None
    return body is not None and is_zero_value(ring, body, depth + 1)


def _without_zeros(ring: Ring, value: Value) -> Value:
    terms = {word: c for word, c in terms_of(value).items() if not _vanishes(ring, c)}
    return as_value(terms, *shape(value))


def _vanishes(ring: Ring, expr: Expr) -> bool:
    facts = informed(ring, expr)
    if is_zero(expr, facts):
        return True
    equations = (c for c in facts.conditions if isinstance(c, sp.Eq))
    return (
        ring.thorough
        and any(symbols_of(c) & symbols_of(expr) for c in equations)
        and not facts.signs(expr) - {0}
    )


def under_one_sum(ring: Ring, value: Value) -> Value | None:
    """A term whose sum over a range is the value, if each of the value's terms has at most one sum."""
    parts, over = [], None
    for word, c in terms_of(value).items():
        for term in sp.Add.make_args(expanded(c)):
            if (found := _opened(ring, term, word, value)) is not None and over in (None, found[1]):
                parts.append(found[0])
                over = found[1]
            else:
                parts.append((scaled(ring.word(word, shape(value)[0]), term),))
    constants = [part[0] for part in parts if isinstance(part, tuple)]
    if over is None or constants and not ring.facts.positive(over.length):
        return None
    bodies = [part for part in parts if not isinstance(part, tuple)]
    return added(*bodies, *(scaled(part, 1 / over.length) for part in constants))


def _opened(ring: Ring, c: Expr, word: Word, whole: Value) -> tuple[Value, Range] | None:
    """The term with the newest of its sums replaced by that sum's body."""
    size = shape(whole)[0]
    found = []
    for factor in sp.Mul.make_args(c):
        if (meaning := ring.meanings.get(factor)) and meaning.head is total:
            body, over = ring.opened(factor, whole)
            return scaled(ring.word(word, size), c / factor * body), over
        found += [(x, factor) for x in ring.as_cycle(factor) or () if x.meaning.head is total]
    found += [(x, None) for x in word if x.meaning.head is total]
    if not found:
        return None
    letter, atom = max(found, key=lambda pair: pair[0])
    holder = ring.as_cycle(atom) or word
    place, (body, over) = holder.index(letter), ring.opened(letter, whole)
    value = ring.times(
        ring.word(holder[:place], letter.rows), body, ring.word(holder[place + 1 :], letter.columns)
    )
    if atom is None:
        return scaled(value, c), over
    return scaled(ring.word(word, size), c / atom * trace(ring, value)), over
