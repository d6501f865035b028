"""The letters and the scalar atoms of one calculation, and what is known of its scalars."""

from collections.abc import Callable, Iterable
from itertools import count
from typing import Any

import sympy as sp

from symbolic.algebra.building import (
    NONNEGATIVE,
    NONPOSITIVE,
    NONZERO,
    POSITIVE,
    Signs,
    between,
    flipped,
    relation,
    symbols_of,
)
from symbolic.algebra.matrix.words import Letter, Matrix, Meaning, Range, Shape, Value
from symbolic.algebra.polynomials import factored
from symbolic.algebra.signs.facts import Facts
from symbolic.algebra.types import Condition, Expr, Symbol


class Alphabet:
    """A trace, a determinant or a sum is a symbol to the scalar algebra, which never looks inside one."""

    def __init__(self, facts: Facts) -> None:
        self.facts = facts
        self.letters: dict[Meaning, Letter] = {}
        self.meanings: dict[Symbol, Meaning] = {}
        self._atoms: dict[Meaning, Symbol] = {}
        self._indices: dict[tuple[Expr, Expr, int], Symbol] = {}

    def letter(self, head: Callable[..., Value], args: tuple[Any, ...], shape: Shape) -> Letter:
        if Meaning(head, args) not in self.letters:
            letter, transpose = Letter(2 * len(self.letters)), Letter(2 * len(self.letters) + 1)
            letter.meaning = transpose.meaning = Meaning(head, args, self._free_in(args) | {letter})
            letter.rows, letter.columns = transpose.columns, transpose.rows = shape
            letter.T, transpose.T = transpose, letter
            self.letters[letter.meaning] = letter
        return self.letters[Meaning(head, args)]

    def atom(self, head: Callable[..., Value], *args: Any) -> Symbol:
        if Meaning(head, args) not in self._atoms:
            symbol = sp.Dummy(f"a{len(self._atoms)}", real=True)
            self.meanings[symbol] = Meaning(head, args, self._free_in(args))
            self._atoms[self.meanings[symbol]] = symbol
        return self._atoms[Meaning(head, args)]

    def meaning_of(self, symbol: Letter | Symbol) -> Meaning:
        return symbol.meaning if isinstance(symbol, Letter) else self.meanings[symbol]

    def atoms(self, expr: Expr) -> list[Symbol]:
        """The atoms of a scalar, oldest first."""
        return sorted(symbols_of(expr) & self.meanings.keys(), key=lambda atom: atom.dummy_index)

    def free(self, value: Any) -> frozenset[Any]:
        """The symbols and the letters that something depends on, through its atoms too."""
        if isinstance(value, Matrix):
            parts = [*value.terms, *value.terms.values(), value.rows, value.columns]
            return frozenset().union(*map(self.free, parts))
        if isinstance(value, Letter):
            return value.meaning.free
        if isinstance(value, tuple):
            return frozenset().union(*map(self.free, value))
        if not isinstance(value, sp.Basic):
            return frozenset()
        symbols = symbols_of(value)
        return frozenset().union(*(self.meanings[s].free if s in self.meanings else {s} for s in symbols))

    def _free_in(self, args: tuple[Any, ...]) -> frozenset[Any]:
        if isinstance(over := args[-1], Range):
            inside = self.free(args[:-1])
            bound = {s for s in inside if not isinstance(s, Letter) and over.variable in symbols_of(s)}
            return inside - bound | self.free(over[1:])
        return self.free(args)

    def range(self, lower: Expr, upper: Expr, avoiding: Iterable[Any] = ()) -> Range:
        """A range with the first of its own indices that is not taken, so that equal sums look alike."""
        taken = set(avoiding)
        key = next(key for k in count() if self._indices.get(key := (lower, upper, k)) not in taken)
        if key not in self._indices:
            i = self._indices[key] = sp.Dummy("i", integer=True)
            # Both bounds together would say that the range is not empty.
            bounded = self.facts.nonnegative(upper - lower)
            self.assume(relation(i, NONNEGATIVE, lower), *[relation(i, NONPOSITIVE, upper)] * bounded)
        return Range(self._indices[key], lower, upper)

    def is_index(self, symbol: Symbol) -> bool:
        return symbol in self._indices.values()

    def local_facts(self, expr: Expr) -> Facts:
        """The facts inside the sums whose indices an expression has, where their ranges are not empty."""
        symbols, bounds = set(symbols_of(expr)), []
        for (lower, upper, _), i in reversed(self._indices.items()):
            if i in symbols:
                symbols |= symbols_of(upper - lower)
                bounds.append(relation(i, NONPOSITIVE, upper))
        return self.facts.assuming(*(bound for bound in bounds if bound not in self.facts.conditions))

    def is_within(self, index: Expr, lower: Expr, upper: Expr) -> bool:
        facts = self.local_facts(index)
        return facts.is_integer(index) and all(map(facts.proves, between(index, lower, upper, closed=True)))

    def assume(self, *conditions: Condition) -> None:
        new = [c for c in conditions if c is not sp.true and c not in self.facts.conditions]
        self.facts = self.facts.assuming(*new)

    def learn(self, expr: Expr, signs: Signs) -> None:
        """Take a scalar to have one of these signs, and keep what that says of its factors."""
        number, factors = factored(expr)
        signs, unknown = flipped(signs) if number < 0 else signs, []
        for factor, power in factors:
            known = self.facts.linear_signs(factor) if factor.is_Add else self.facts.signs(factor)
            if known <= POSITIVE:
                continue
            if 0 not in signs and 0 in known and factor.is_Add | factor.is_Symbol:
                self.assume(relation(factor, NONZERO))
            if power % 2 or 0 in signs:
                unknown.append(factor if power % 2 else factor**2)
        if unknown and signs != NONZERO:
            self.assume(relation(sp.Mul(*unknown), signs))
