"""The values of a ring as terms."""

from collections.abc import Mapping
from typing import Any

import sympy as sp

from symbolic.algebra.matrix.determinants import determinant
from symbolic.algebra.matrix.inverses import inverse, square_root
from symbolic.algebra.matrix.multigamma import multigamma
from symbolic.algebra.matrix.ring import Ring, named, trace
from symbolic.algebra.matrix.sums import product_over, total
from symbolic.algebra.matrix.words import Letter, Matrix, Meaning, Value, Word
from symbolic.algebra.types import Expr, Symbol
from symbolic.errors import Undecided
from symbolic.proving.scalar.to_terms import Importer
from symbolic.terms.building import HALF, MINUS_ONE, apply, plus, power, times
from symbolic.terms.nodes import Bind, Term, Variable
from symbolic.terms.shapes import array


def opaque(ring: Ring, name: Term, rows: Expr, columns: Expr, *args: Value) -> Value:
    """Something that is a function of these values, and of which nothing else is known."""
    return ring.symbol(opaque, (name, rows, columns, *args), (rows, columns))


def unsolved(
    ring: Ring, binder: Bind, rows: Expr, columns: Expr, body: Value, x: Value, *ends: Expr
) -> Value:
    """An integral or an extremum over x. `binder` only says which, and over what kind of set."""
    return ring.symbol(unsolved, (binder, rows, columns, body, x, *ends), (rows, columns))


class Spelling(Importer):
    """`variables` has the claim's own variable for each symbol and label."""

    def __init__(self, ring: Ring, variables: Mapping[Symbol, Variable]) -> None:
        super().__init__()
        self.ring, self.variables = ring, dict(variables)

    def term(self, expr: Value) -> Term:
        if isinstance(expr, Matrix):
            size = self.term(expr.rows)
            parts = [(c, self._word(w) if w else apply("identity", size)) for w, c in expr.terms.items()]
            terms = [word if c == 1 else times(self.term(c), word) for c, word in parts]
            return plus(*terms) if terms else apply("zeros", size, self.term(expr.columns))
        if expr in self.ring.meanings:
            return self.atom(expr)
        if isinstance(expr, multigamma):
            return apply("multigamma", *map(self.term, expr.args))
        return super().term(expr)

    def variable(self, expr: Expr) -> Variable:
        if isinstance(expr, sp.Indexed):
            return self.variable(expr.base.label).with_parts([self.term(index) for index in expr.indices])
        # No name that a claim can hold has a space.
        return self.variables.setdefault(
            expr, Variable(f"{expr.name} {len(self.variables)}", type=_type(expr))
        )

    def atom(self, symbol: Symbol) -> Term:
        return self._meant(self.ring.meanings[symbol])

    def _word(self, word: Word) -> Term:
        return times(*map(self._letter, word))

    def _letter(self, letter: Letter) -> Term:
        upright = self._meant(letter.meaning)
        return apply("transpose", upright) if letter.is_transposed else upright

    def _meant(self, meaning: Meaning) -> Term:
        head, args = meaning.head, meaning.args
        if head is named:
            variable = self.variable(args[0])
            shape = array(self.term(args[1]), self.term(args[2]))
            return Variable(variable.name, tuple(map(self.term, args[3:])), shape, variable.random)
        if head is trace:
            word = self._word(args[0])
            return word if args[0][0].rows == 1 else apply("trace", word)
        if head is determinant:
            return apply("det", self.term(args[0]))
        if head in (inverse, square_root):
            return power(self.term(args[0]), MINUS_ONE if head is inverse else HALF)
        if head in (total, product_over):
            index, *ends = args[1]
            domain = apply("range", *map(self.term, ends))
            return Bind(
                "sum" if head is total else "product", self.variable(index), domain, self.term(args[0])
            )
        if head is unsolved:
            body, variable, *ends = map(self.term, args[3:])
            assert isinstance(variable, Variable)
            return Bind(args[0].binder, variable, args[0].domain.with_parts(ends), body)
        raise Undecided("a value has no form as a term")


def _type(symbol: Symbol) -> Any:
    return "integer" if symbol.is_integer else "real"
