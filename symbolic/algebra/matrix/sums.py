"""Sums over a range, as expressions in statistics such as the sum of the outer products x_i x_i'."""

from collections.abc import Iterator
from itertools import permutations, product as choices

import sympy as sp

from symbolic.algebra.building import build, indicator
from symbolic.algebra.matrix.ring import Ring, is_whole_power, runs_over_units, trace, unit
from symbolic.algebra.matrix.words import (
    ONE,
    ZERO,
    Matrix,
    Range,
    Value,
    Word,
    added,
    identity,
    pieces,
    reversal,
    rotations,
    scaled,
    shape,
    terms_of,
    zeros,
)
from symbolic.algebra.polynomials import expanded
from symbolic.algebra.scalar.normal_form import logarithm, normal
from symbolic.algebra.types import Expr, Symbol


def separated(ring: Ring, expr: Expr, x: object) -> dict[Expr, Expr]:
    """A scalar as a sum of weight * g, by g, where only g depends on x."""
    if x not in ring.free(expr):
        return {ONE: expr}
    found: dict[Expr, Expr] = {}
    for term in sp.Add.make_args(expanded(expr)):
        varying, fixed = sp.sift(sp.Mul.make_args(term), lambda f: x in ring.free(f), binary=True)
        g = sp.Mul(*varying)
        found[g] = found.get(g, ZERO) + sp.Mul(*fixed)
    return found


def total(ring: Ring, body: Value, over: Range) -> Value:
    """The sum over a range, whose length is taken not to be negative."""
    if over.length == 1:
        return ring.substituted(body, {over.variable: over.lower})
    parts = [
        scaled(_of_term(ring, g, word, shape(body)[0], over), weight)
        for word, c in terms_of(body).items()
        for g, weight in separated(ring, _settled(ring, c), over.variable).items()
    ]
    return ring.built(added(zeros(*shape(body)), *parts), "total", body, over.length)


def product_over(ring: Ring, body: Expr, over: Range) -> Expr:
    """The product of a scalar over a range."""
    if over.variable not in ring.free(body):
        return build(sp.Pow, body, over.length)
    if ring.facts.positive(body):
        return build(sp.exp, total(ring, logarithm(body, ring.facts), over))
    return ring.atom(product_over, *_renamed(ring, body, over))


def diagonal_matrix(ring: Ring, vector: Value) -> Value:
    over = ring.range(ONE, shape(vector)[0], ring.free(vector))
    return with_diagonal(ring, entry(ring, vector, over.variable, ONE), over)


def with_diagonal(ring: Ring, value: Expr, over: Range) -> Value:
    """The diagonal matrix with this entry at each index."""
    e = unit(ring, over.upper, over.variable)
    return total(ring, ring.times(value, e, ring.transposed(e)), over)


def ones(ring: Ring, rows: Expr, columns: Expr) -> Value:
    ranges = [ring.range(ONE, size) for size in (rows, columns)]
    left, right = (total(ring, unit(ring, over.upper, over.variable), over) for over in ranges)
    return ring.times(left, ring.transposed(right))


def diagonal(ring: Ring, value: Value) -> Value:
    over = ring.range(ONE, shape(value)[0], ring.free(value))
    i = over.variable
    return total(ring, scaled(unit(ring, over.upper, i), entry(ring, value, i, i)), over)


def hadamard(ring: Ring, left: Value, right: Value) -> Value:
    over = ring.range(ONE, shape(left)[1], ring.free((left, right)))
    e = unit(ring, over.upper, over.variable)
    column = ring.times(diagonal_matrix(ring, ring.times(left, e)), right, e)
    return total(ring, ring.times(column, ring.transposed(e)), over)


def as_diagonal(ring: Ring, matrix: Matrix) -> tuple[Expr, Range] | None:
    """The entry of a diagonal matrix at an index, with the range of the index."""
    over = ring.range(ONE, matrix.rows, ring.free(matrix))
    letters = [letter for word in matrix.terms for letter in word]
    for meaning in (letter.meaning for letter in letters):
        if not meaning.binds or not _is_resolution(next(iter(meaning.args[0].terms)), meaning.args[1]):
            return None
    return (entry(ring, matrix, over.variable, over.variable), over) if letters else None


def entry(ring: Ring, value: Value, row: Expr, column: Expr) -> Expr:
    rows, columns = shape(value)
    return ring.times(ring.transposed(unit(ring, rows, row)), value, unit(ring, columns, column))


def _settled(ring: Ring, expr: Expr) -> Expr:
    """Logs and exponentials are split, so that what has no index comes out of them."""
    is_rational = not expr.has(sp.Function) and all(part.exp.is_Integer for part in expr.atoms(sp.Pow))
    return expr if is_rational else normal(expr, ring.facts)


def _of_term(ring: Ring, g: Expr, word: Word, size: Expr, over: Range) -> Value:
    i = over.variable
    if i not in ring.free((g, word)):
        return scaled(ring.word(word, size), over.length)
    if (place := _picked(ring, g, over)) is not None:
        return ring.substituted(scaled(ring.word(word, size), g), {i: place})
    if (decided := _under_indicator(ring, g, word, size, i)) is not None:
        return total(ring, decided, over)
    if word and i not in ring.free(word) or not word and size != 1:
        return scaled(ring.word(word, size), _of_term(ring, g, (), ONE, over))
    cycles, weight = _cycles(ring, g)
    for joined in _joinings(word, cycles):
        if (parts := _around(ring, joined, i, cyclic=not word)) is not None:
            before, span, after = parts
            value = _statistic(ring, weight, span, over)
            value = ring.times(ring.word(before, span[0].rows), value, ring.word(after, span[-1].columns))
            return value if word else trace(ring, value)
    if not word:
        return ring.atom(total, *_renamed(ring, g, over))
    places = [k for k, letter in enumerate(word) if i in letter.meaning.free]
    before, span, after = word[: places[0]], word[places[0] : places[-1] + 1], word[places[-1] + 1 :]
    value = _statistic(ring, g, span, over)
    return ring.times(ring.word(before, span[0].rows), value, ring.word(after, span[-1].columns))


def _equations(g: Expr) -> Iterator[tuple[Expr, Expr, Expr]]:
    """The factors that are indicators of an equation, each with its two sides in either order."""
    for factor in sp.Mul.make_args(g):
        base = factor.base if factor.is_Pow and is_whole_power(factor) else factor
        if base.is_Piecewise and isinstance(test := base.args[0].cond, sp.Eq) and base == indicator(test):
            yield from ((factor, *test.args), (factor, *reversed(test.args)))


def _picked(ring: Ring, g: Expr, over: Range) -> Expr | None:
    """The one index that an indicator leaves."""
    for _, index, place in _equations(g):
        if index == over.variable and index not in ring.free(place) and ring.is_within(place, *over[1:]):
            return place
    return None


def _under_indicator(ring: Ring, g: Expr, word: Word, size: Expr, i: Symbol) -> Value | None:
    """The term with k for z_i beside an indicator of z_i = k, if that changes it."""
    for factor, element, value in _equations(g):
        if isinstance(element, sp.Indexed) and i in ring.free(element) and i not in ring.free(value):
            rest = scaled(ring.word(word, size), sp.Mul(*(f for f in sp.Mul.make_args(g) if f != factor)))
            if factor.is_Pow or element in ring.free(rest):
                return scaled(ring.substituted(rest, {element: value}), factor.as_base_exp()[0])
    return None


def _cycles(ring: Ring, g: Expr) -> tuple[list[Word], Expr]:
    """The traces and the products among the factors of a monomial, and the other factors."""
    cycles, others = [], []
    for factor in sp.Mul.make_args(g):
        base, exponent = factor.as_base_exp()
        if is_whole_power(factor) and (word := ring.as_cycle(base)):
            cycles += [word] * min(exponent, 3)
        else:
            others.append(factor)
    return cycles, sp.Mul(*others)


def _joinings(word: Word, cycles: list[Word]) -> Iterator[Word]:
    """A word times some numbers as one word: x (x'w) is x x' w."""
    if not cycles or not word and len(cycles) == 1:
        yield from [word] if word else cycles
    elif len(cycles) <= 2 and all(cycle[0].rows == 1 for cycle in cycles):
        gaps = [k + 1 for k, letter in enumerate(word) if letter.columns == 1]
        gaps += [0] * (not word or word[0].rows == 1)
        for gap, turn in choices(gaps, permutations(cycles)):
            for spelt in choices(*((cycle, reversal(cycle)) for cycle in turn)):
                yield word[:gap] + sum(spelt, ()) + word[gap:]


def _around(ring: Ring, word: Word, i: Symbol, *, cyclic: bool) -> tuple[Word, Word, Word] | None:
    """The word as before, span and after, where the span is all the letters that depend on i."""
    for turned in rotations(word) if cyclic else [word]:
        places = [k for k, letter in enumerate(turned) if i in letter.meaning.free]
        span = turned[places[0] : places[-1] + 1]
        has_number = any(part[0].rows == 1 and part[-1].columns == 1 for part in pieces(span, ONE))
        if len(span) == len(places) and not has_number:
            return turned[: places[0]], span, turned[places[-1] + 1 :]
    return None


def _is_resolution(word: Word, over: Range) -> bool:
    """Whether it is e_i e_i', whose sum over this range is the identity."""
    return word == (word[0], word[0].T) and runs_over_units(word[0], over)


def _statistic(ring: Ring, weight: Expr, span: Word, over: Range) -> Value:
    rows, columns = span[0].rows, span[-1].columns
    if weight == 1 and _is_resolution(span, over):
        return identity(rows)
    body = Matrix({span: weight}, rows, columns)
    own = ring.range(over.lower, over.upper, ring.free(body) - {over.variable})
    if own != over:
        return total(ring, ring.substituted(body, {over.variable: own.variable}), own)
    if reversal(span) < span:
        return ring.transposed(_statistic(ring, weight, reversal(span), over))
    letter = ring.letter(total, (body, over), (rows, columns))
    if reversal(span) == span:
        ring.make_symmetric(letter)
    return ring.word((letter,))


def _renamed(ring: Ring, body: Expr, over: Range) -> tuple[Expr, Range]:
    own = ring.range(over.lower, over.upper, ring.free(body) - {over.variable})
    return ring.substituted(body, {over.variable: own.variable}), own
