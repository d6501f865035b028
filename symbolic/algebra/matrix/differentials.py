"""Derivatives, from differentials such as d(A^-1) = -A^-1 dA A^-1 and d det A = det A tr(A^-1 dA)."""

from collections.abc import Callable
from typing import Any

import sympy as sp

from symbolic.algebra.building import substitute
from symbolic.algebra.derivatives import derivative
from symbolic.algebra.matrix.determinants import determinant, is_invertible
from symbolic.algebra.matrix.inverses import inverse
from symbolic.algebra.matrix.ring import Ring, delta, named, trace
from symbolic.algebra.matrix.sums import separated, total
from symbolic.algebra.matrix.words import (
    ONE,
    ZERO,
    Letter,
    Matrix,
    Meaning,
    Shape,
    Value,
    Word,
    added,
    reversal,
    rotations,
    scaled,
    shape,
    terms_of,
    zeros,
)
from symbolic.algebra.sums.statistics import elements
from symbolic.algebra.types import Expr, Symbol
from symbolic.errors import Undecided


def call(ring: Ring, name: tuple[str, ...] | str, rows: Expr, columns: Expr, *args: Value) -> Value:
    """A smooth function that nothing defines."""
    return ring.symbol(call, (name, rows, columns, *args), (rows, columns))


def fresh(ring: Ring, rows: Expr, columns: Expr = ONE) -> Value:
    """A variable of which nothing is known."""
    label = sp.Dummy("h", real=True)
    return label if rows == 1 and columns == 1 else named(ring, label, rows, columns)


def key_of(variable: Value) -> Letter | Symbol:
    """What stands for a variable in a substitution."""
    return variable.letter if isinstance(variable, Matrix) else variable


def indices_of(key: Letter | Symbol) -> tuple[Expr, ...]:
    return key.meaning.args[3:] if isinstance(key, Letter) else getattr(key, "indices", ())


def label_of(variable: Value) -> Symbol:
    """What shows that something depends on a variable, or on another member of its sequence."""
    if isinstance(variable, Matrix):
        assert variable.letter is not None
        return variable.letter.meaning.args[0]
    return variable.base.label if isinstance(variable, sp.Indexed) else variable


def gradient(
    ring: Ring, value: Value, variable: Value, regular: Callable[[Value], bool] | None = None
) -> Value:
    """The derivative of a number, with the variable's shape; of anything in a number; or a Jacobian.

    Only the symmetric part of the derivative in a symmetric matrix has a meaning. `regular` says whether
    a matrix under a determinant is invertible.
    """
    direction = fresh(ring, *shape(variable)) if isinstance(variable, Matrix) else ONE
    change = _Differential(ring, variable, direction, regular or (lambda m: is_invertible(ring, m))).of(value)
    if not isinstance(variable, Matrix):
        return change
    found = coefficient(ring, change, direction.letter)
    return found if isinstance(value, Matrix) else ring.transposed(found)


class _Differential:
    def __init__(
        self, ring: Ring, variable: Value, direction: Value, regular: Callable[[Value], bool]
    ) -> None:
        self.ring, self.variable, self.direction, self.regular = ring, variable, direction, regular
        self.label = label_of(variable)

    def moves(self, part: Any) -> bool:
        return self.label in self.ring.free(part)

    def of(self, value: Value) -> Value:
        if not isinstance(value, Matrix):
            return self._of_scalar(value)
        ring, parts = self.ring, []
        for word, c in value.terms.items():
            parts += [scaled(ring.word(word, value.rows), self._of_scalar(c)), *self._of_word(word, c)]
        return added(zeros(*shape(value)), *parts)

    def _of_word(self, word: Word, c: Expr) -> list[Value]:
        ring = self.ring
        return [
            ring.times(
                ring.word(word[:k], x.rows), self._of_letter(x), ring.word(word[k + 1 :], x.columns), c
            )
            for k, x in enumerate(word)
            if self.moves(x)
        ]

    def _of_letter(self, letter: Letter) -> Value:
        ring, meaning = self.ring, letter.meaning
        if letter.is_transposed:
            return ring.transposed(self._of_letter(letter.T))
        if meaning.head is named and meaning.args[0] == self.label:
            return scaled(self.direction, self._same(indices_of(letter), indices_of(self.variable.letter)))
        if meaning.head is inverse:
            return ring.times(-ONE, ring.word((letter,)), self.of(meaning.args[0]), ring.word((letter,)))
        return self._of_compound(letter, meaning)

    def _same(self, indices: tuple[Expr, ...], own: tuple[Expr, ...]) -> Expr:
        if len(indices) != len(own):
            return ZERO
        return sp.Mul(*(delta(self.ring, i, j) for i, j in zip(indices, own, strict=True)))

    def _of_scalar(self, expr: Expr) -> Expr:
        if not self.moves(expr):
            return ZERO
        ring, x = self.ring, self.variable
        changes = {atom: self._of_atom(atom) for atom in ring.atoms(expr) if self.moves(atom)}
        hidden = {element: sp.Dummy(real=True) for element in elements(expr)}
        if isinstance(x, sp.Indexed):
            changes |= {s: self._same(e.indices, x.indices) for e, s in hidden.items() if e.base == x.base}
        elif not isinstance(x, Matrix):
            if any(map(self.moves, hidden)):
                raise Undecided("there is no derivative in an index")
            changes[x] = ONE
        plain = substitute(expr, hidden)
        result = sp.Add(*(derivative(plain, s) * change for s, change in changes.items()))
        return substitute(result, {s: element for element, s in hidden.items()})

    def _of_atom(self, atom: Symbol) -> Expr:
        ring, meaning = self.ring, self.ring.meanings[atom]
        if word := ring.as_cycle(atom):
            return sp.Add(*(trace(ring, part) for part in self._of_word(word, ONE)))
        if meaning.head is determinant and self.regular(matrix := meaning.args[0]):
            return atom * trace(ring, ring.times(inverse(ring, matrix), self.of(matrix)))
        return self._of_compound(atom, meaning)

    def _of_compound(self, symbol: Letter | Symbol, meaning: Meaning) -> Value:
        ring = self.ring
        if meaning.head is total and not self.moves(meaning.args[1][1:]):
            return ring.inside(symbol, self.of, self.variable)
        if meaning.head is not call:
            raise Undecided("there is no rule for one of the derivatives")
        name, rows, columns, *args = meaning.args
        parts = []
        for k, arg in enumerate(args):
            if self.moves(arg):
                partial = ",".join([name.split(",")[0], *sorted([*name.split(",")[1:], str(k)])])
                parts.append(self._through(partial, (rows, columns), args, arg))
        return added(zeros(rows, columns), *parts)

    def _through(self, name: str, own: Shape, args: list[Value], arg: Value) -> Value:
        """The chain rule in one argument of an unknown function."""
        ring, change = self.ring, self.of(arg)
        if not isinstance(arg, Matrix):
            return scaled(call(ring, name, *own, *args), change)
        # A derivative in an array changes the shape, so the order of such derivatives matters.
        name = f"({name})"
        name = name.replace(",", ";")
        if own == (1, 1):
            return trace(ring, ring.times(ring.transposed(call(ring, name, *shape(arg), *args)), change))
        if own[1] == 1 and arg.columns == 1:
            return ring.times(call(ring, name, own[0], arg.rows, *args), change)
        raise Undecided("there is no derivative of a matrix in an array")


def coefficient(ring: Ring, value: Value, h: Letter) -> Value:
    """The G with value = G h for a vector, and value = tr(G h) for a number. The value is linear in h."""
    rows, columns = shape(value)
    if columns != 1 or rows != 1 and h.columns != 1:
        raise Undecided("there is no derivative of a matrix in an array")
    parts = [
        scaled(_of_term(ring, g, word, h), weight)
        for word, c in terms_of(value).items()
        for g, weight in separated(ring, c, h).items()
        if weight != 0
    ]
    return added(zeros(rows if rows != 1 else h.columns, h.rows), *parts)


def _of_term(ring: Ring, g: Expr, word: Word, h: Letter) -> Value:
    main = ring.word(word)
    if g != 1 and (g not in ring.meanings or h in ring.free(word)):
        raise Undecided("a differential is not linear")
    if g != 1 and not ring.as_cycle(g):
        if ring.meanings[g].head is not total:
            raise Undecided("a differential is not linear")
        return ring.times(main, ring.inside(g, lambda body: coefficient(ring, body, h)))
    holder = ring.as_cycle(g) or word
    (place,) = [k for k, letter in enumerate(holder) if h in letter.meaning.free]
    letter = holder[place]
    if letter.meaning.head is total:
        before, after = ring.word(holder[:place], letter.rows), ring.word(holder[place + 1 :], letter.columns)

        def in_term(body: Value) -> Value:
            whole = ring.times(before, body, after)
            return coefficient(ring, whole if g == 1 else trace(ring, whole), h)

        return ring.times(ONE if g == 1 else main, ring.inside(letter, in_term, holder))
    if g == 1:
        return ring.word(word[:-1], h.rows)
    turned = next(w for w in [*rotations(holder), *rotations(reversal(holder))] if w[-1] == h)
    return ring.times(main, ring.word(turned[:-1], h.rows))
