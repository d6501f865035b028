"""The values of a ring as SymPy expressions, in the shortest of a few forms."""

from collections.abc import Iterable, Iterator, Mapping

import sympy as sp

from symbolic.algebra.building import substitute, unevaluated
from symbolic.algebra.matrix.blocks import as_blocks
from symbolic.algebra.matrix.determinants import determinant
from symbolic.algebra.matrix.expressions import MatrixSum, Member, Unit
from symbolic.algebra.matrix.inverses import inverse, square_root
from symbolic.algebra.matrix.ring import Ring, named, trace, unit
from symbolic.algebra.matrix.squares import Square, completed_squares, linear_in_traces, scatters, symmetrised
from symbolic.algebra.matrix.sums import total
from symbolic.algebra.matrix.words import (
    ONE,
    Letter,
    Matrix,
    Polynomial,
    Range,
    Value,
    Word,
    added,
    as_value,
    common_factors,
    gathered,
    order,
    reversal,
    scaled,
    shape,
    terms_of,
)
from symbolic.algebra.types import Expr, Symbol
from symbolic.errors import Undecided


class Writer:
    """`originals` has the caller's symbol for each label, and a name for each index, unless it is `taken`."""

    def __init__(self, ring: Ring, originals: Mapping[Symbol, Expr], taken: set[Symbol]) -> None:
        self.ring, self.originals, self.taken = ring, originals, taken
        self._indices: dict[Symbol, Symbol] = {}

    def array(self, value: Value) -> Expr:
        if not isinstance(value, Matrix):
            number = self.scalar(value)
            factor, rest = number.as_independent(sp.Trace, as_Add=False)
            return factor * rest.arg if _is_one_by_one(rest) else number * sp.Identity(1)
        if not value.terms:
            return sp.ZeroMatrix(*shape(value))
        if grid := as_blocks(self.ring, value, square=() in value.terms):
            if not any(isinstance(block, Matrix) for row in grid for block in row):
                return sp.ImmutableMatrix([[self.scalar(entry) for entry in row] for row in grid])
            return sp.BlockMatrix([[self.array(block) for block in row] for row in grid])
        return shortest(self._forms(value))

    def _forms(self, matrix: Matrix) -> Iterator[Expr]:
        ring, terms = self.ring, matrix.terms
        yield self._expansion(terms, matrix.rows)
        if len(terms) == 1:
            return
        if (factor := sp.Mul(*common_factors(terms.values()))) != 1:
            yield _product(self.scalar(factor), self.array(scaled(matrix, 1 / factor)))
        if len(firsts := {word[:1] for word in terms}) == 1:
            (first,) = firsts.pop()
            rest = as_value({word[1:]: c for word, c in terms.items()}, first.columns, matrix.columns)
            yield _product(self._letter(first), self.array(rest))
        elif len(lasts := {word[-1:] for word in terms}) == 1:
            (last,) = lasts.pop()
            rest = as_value({word[:-1]: c for word, c in terms.items()}, matrix.rows, last.rows)
            yield _product(self.array(rest), self._letter(last))
        if matrix.rows == matrix.columns and ring.transposed(matrix) == matrix:
            yield _sum(self._squares(terms, matrix.rows))
            for weight, g, gap, over, rest in scatters(ring, matrix):
                side = self.array(gap)
                scatter = MatrixSum(_product(self.scalar(g), side, _transpose(side)), self._limit(over))
                yield _sum(
                    [_product(self.scalar(weight), scatter), *([self.array(rest)] if rest.terms else [])]
                )

    def _squares(self, terms: Polynomial, size: Expr) -> list[Expr]:
        squares, rest = completed_squares(self.ring, terms, size)
        return [*map(self._square, squares), *([self._expansion(rest, size)] if rest else [])]

    def _square(self, square: Square) -> Expr:
        if len(terms_of(square.side)) == 1:
            parts = self.ring.transposed(square.side), square.middle, square.side
            return _product(self.scalar(square.weight), *map(self.array, parts))
        if shape(square.side)[0] == 1:
            side = _transpose(self.array(self.ring.transposed(square.side)))
        else:
            side = self.array(square.side)
        return _product(self.scalar(square.weight), _transpose(side), self.array(square.middle), side)

    def _expansion(self, terms: Polynomial, size: Expr) -> Expr:
        return _sum([_product(self.scalar(terms[w]), self._word(w, size)) for w in sorted(terms, key=order)])

    def _word(self, word: Word, size: Expr = ONE) -> Expr:
        return _product(*map(self._letter, word)) if word else sp.Identity(size)

    def _letter(self, letter: Letter) -> Expr:
        if letter.is_transposed:
            return sp.Transpose(self._letter(letter.T))
        head, args = letter.meaning.head, letter.meaning.args
        if head is named:
            base, indices = self.originals[args[0]], args[3:]
            return Member(base, *map(self.scalar, indices)) if indices else base
        if head is unit:
            return Unit(args[0], self.scalar(args[1]))
        if head is total:
            return MatrixSum(self.array(args[0]), self._limit(args[1]))
        if head is inverse:
            return sp.Inverse(self.array(args[0]))
        if head is square_root:
            return sp.MatPow(self.array(args[0]), sp.S.Half)
        raise Undecided("a matrix has no form in SymPy")

    def _index(self, index: Symbol) -> Symbol:
        """The caller's name for an index, unless that has another use."""
        if index not in self._indices:
            name = self.originals.get(index, sp.Symbol("i", integer=True))
            taken = name in self._indices.values() or name in self.taken
            self._indices[index] = sp.Dummy(name.name, integer=True) if taken else name
        return self._indices[index]

    def _limit(self, over: Range) -> Expr:
        return sp.Tuple(self._index(over.variable), self.scalar(over.lower), self.scalar(over.upper))

    def scalar(self, expr: Expr) -> Expr:
        ring = self.ring
        if not expr.args:
            return self._symbol(expr)
        if isinstance(expr, sp.Indexed) and expr.base.label in self.originals:
            return sp.Trace(Member(self.originals[expr.base.label], *map(self.scalar, expr.indices)))
        if expr.is_Add and sum(bool(ring.as_cycle(atom)) for atom in ring.atoms(expr)) > 1:
            return shortest([self._by_parts(expr), self._by_traces(expr)])
        return self._by_parts(expr)

    def _by_parts(self, expr: Expr) -> Expr:
        parts = [part for arg in expr.args for part in (arg.args if expr.is_Piecewise else [arg])]
        if hasattr(expr, "limits"):
            parts = [symbol for symbol in expr.free_symbols if symbol.is_Symbol]
        changes = {part: new for part in parts if (new := self.scalar(part)) != part}
        return substitute(expr, changes) if changes else expr

    def _by_traces(self, expr: Expr) -> Expr:
        """With the quadratic forms completed to squares, and the traces that share a matrix as one."""
        ring = self.ring
        terms, others = linear_in_traces(ring, expr)
        found = [self._by_parts(term) if term.args else self._symbol(term) for term in others]
        while (shared := self._shared(terms)) is not None:
            against = {word: _after(word, shared) for word in terms if word.count(shared) == 1}
            matrix = Matrix(
                gathered((rest, terms.pop(word)) for word, rest in against.items()),
                shared.columns,
                shared.rows,
            )
            if shared == shared.T:
                matrix = scaled(added(matrix, ring.transposed(matrix)), ONE / 2)
            number = next((matrix.terms[w] for w in sorted(matrix.terms, key=len)), ONE).as_coeff_Mul()[0]
            factor, rest = _product(
                self._letter(shared), self.array(scaled(matrix, 1 / number))
            ).as_coeff_mmul()
            found.append(number * factor * sp.Trace(rest))
        found += [self.scalar(terms.pop(w)) * sp.Trace(self._word(w)) for w in list(terms) if w[0].rows != 1]
        squares, rest = completed_squares(ring, symmetrised(terms), ONE)
        parts = [self._square(square).as_coeff_mmul() for square in squares]
        parts += [
            (self.scalar(c), self._word(w))
            for w, c in gathered((min(w, reversal(w)), c) for w, c in rest.items()).items()
        ]
        return sp.Add(*found, *(factor * sp.Trace(form) for factor, form in parts))

    def _shared(self, terms: Polynomial) -> Letter | None:
        """The square letter in most of the terms, among those in a trace of larger matrices."""
        letters = [x for word in terms if word[0].rows != 1 for x in word if x.rows == x.columns]
        counts = {x: sum(word.count(x) == 1 for word in terms) for x in letters}
        return max((x for x in counts if counts[x] > 1), key=counts.__getitem__, default=None)

    def _symbol(self, symbol: Expr) -> Expr:
        meaning = self.ring.meanings.get(symbol)
        if meaning is None:
            if self.ring.is_index(symbol):
                return self._index(symbol)
            return sp.Trace(self.originals[symbol]) if symbol in self.originals else symbol
        head, args = meaning.head, meaning.args
        if head is trace:
            return sp.Trace(self._word(args[0]))
        if head is determinant:
            return sp.Determinant(self.array(args[0]))
        return unevaluated(
            sp.Sum if head is total else sp.Product, self.scalar(args[0]), self._limit(args[1])
        )


def _after(word: Word, letter: Letter) -> Word:
    place = word.index(letter)
    return word[place + 1 :] + word[:place]


def _is_one_by_one(expr: Expr) -> bool:
    return isinstance(expr, sp.Trace) and expr.arg.shape == (1, 1)


def shortest(forms: Iterable[Expr]) -> Expr:
    return min(reversed(list(forms)), key=_length)


def _length(expr: Expr) -> int:
    """A statistic counts as one symbol. A matrix that is subtracted hides that a sum is definite."""
    is_mean = (
        expr.is_Matrix and expr.is_MatMul and isinstance(expr.args[-1], MatrixSum) and len(expr.args) == 2
    )
    if isinstance(expr, sp.MatrixSymbol | Member | sp.Identity) or is_mean and not expr.is_square:
        return 3
    if isinstance(expr, MatrixSum):
        return _length(expr.function) + 1
    terms = expr.args if isinstance(expr, sp.MatAdd) and expr.is_square else ()
    negative = sum(term.is_MatMul and term.args[0].could_extract_minus_sign() for term in terms)
    return sum(map(_length, expr.args)) + 12 * negative if expr.args else int(expr != -1)


def _sum(terms: list[Expr]) -> Expr:
    flat = [part for term in terms for part in (term.args if isinstance(term, sp.MatAdd) else [term])]
    return flat[0] if len(flat) == 1 else sp.MatAdd(*flat)


def _product(*factors: Expr) -> Expr:
    flat = [
        part for factor in factors for part in (factor.args if isinstance(factor, sp.MatMul) else [factor])
    ]
    arrays, numbers = sp.sift(flat, lambda factor: bool(factor.is_Matrix), binary=True)
    arrays = [array for array in arrays if not isinstance(array, sp.Identity)] or arrays[:1]
    number = sp.Mul(*numbers)
    return arrays[0] if number == 1 and len(arrays) == 1 else sp.MatMul(*[number] * (number != 1), *arrays)


def _transpose(array: Expr) -> Expr:
    if isinstance(array, sp.MatMul):
        return _product(*(_transpose(part) if part.is_Matrix else part for part in reversed(array.args)))
    if isinstance(array, sp.Identity | sp.Transpose):
        return array.arg if isinstance(array, sp.Transpose) else array
    return sp.Transpose(array)
