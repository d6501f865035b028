"""Symbols that stand for sums over data, and what is known of them and of the data."""

from collections.abc import Iterable, Iterator
from itertools import combinations, permutations
from typing import Any, NamedTuple

import sympy as sp
from sympy.core.function import AppliedUndef

from symbolic.algebra.balls import MOST_TERMS
from symbolic.algebra.building import (
    ANY_SIGN,
    NONNEGATIVE,
    NONPOSITIVE,
    NONZERO,
    ZERO,
    between,
    is_infinity,
    relation,
    subexpressions,
    substitute,
    symbols_of,
    unevaluated,
)
from symbolic.algebra.ranged import OverARange
from symbolic.algebra.signs.facts import Facts
from symbolic.algebra.types import Condition, Expr, Symbol

# An index with its lower and upper bound.
Limit = tuple[Symbol, Expr, Expr]
_INDICES = [sp.Dummy(name, integer=True) for name in "ijklmuvw"]
_VARIABLES = [sp.Dummy(name, real=True) for name in "uvwzrsty"]


class Largest(OverARange, sp.Expr):
    """`Largest(f, (i, lower, upper))` is the maximum of f over a range of i."""

    is_commutative = True

    @property
    def free_symbols(self) -> set[Any]:
        return unevaluated(sp.Sum, self.function, *self.limits).free_symbols

    def _sympystr(self, printer: Any) -> str:
        return f"max({', '.join(map(printer._print, self.args))})"

    def _latex(self, printer: Any) -> str:
        if hasattr(printer, "operator"):
            return printer.operator(r"\max", self)
        index, lower, upper = map(printer._print, self.limits[0])
        return rf"\max_{{{index}={lower}}}^{{{upper}}} \left({printer._print(self.function)}\right)"

    def doit(self, **hints: Any) -> Expr:
        index, lower, upper = self.limits[0]
        if not (upper - lower).is_Integer or not 0 <= upper - lower <= MOST_TERMS:
            return self
        return sp.Max(*(substitute(self.function, {index: lower + k}) for k in range(upper - lower + 1)))


class General(NamedTuple):
    """A condition that `holds` for all values of its variables that meet `where`."""

    variables: tuple[Symbol, ...]
    where: tuple[Condition, ...]
    holds: Condition


def matched(pattern: Expr, term: Expr, variables: tuple[Symbol, ...]) -> dict[Symbol, Expr] | None:
    """Values of all the variables that may make an element or a call the given one."""
    if pattern.func != term.func or len(pattern.args) != len(term.args):
        return None
    found = {}
    for old, new in zip(pattern.args, term.args, strict=True):
        shift, rest = old.as_coeff_Add()
        if rest in variables:
            found.setdefault(rest, new - shift if shift else new)
        elif isinstance(old, sp.IndexedBase) and old != new:
            return None
    return found if len(found) == len(variables) else None


def elements(expr: Expr) -> list[Expr]:
    return (
        [part for part in subexpressions(expr) if isinstance(part, sp.Indexed)]
        if expr.has(sp.Indexed)
        else []
    )


def outermost(expr: Expr) -> list[Expr]:
    """The sums, products, maxima, integrals and calls that lie in no other."""
    if isinstance(expr, sp.Sum | sp.Product | sp.Integral | Largest | AppliedUndef):
        return [expr]
    return list(dict.fromkeys(part for arg in expr.args for part in outermost(arg)))


def in_range(facts: Facts, limits: Iterable[Limit]) -> Facts:
    return facts.assuming(*(c for limit in limits for c in between(*limit, closed=True)))


class Statistics:
    """A symbol for each distinct sum, so that algebra never looks inside one or confuses its index."""

    def __init__(self) -> None:
        self.meanings: dict[Symbol, Expr] = {}
        self._symbols: dict[Expr, Symbol] = {}
        # Conditions that hold for all values of their indices, and those that follow from some facts.
        self.general: list[General] = []
        self.lemmas: list[tuple[frozenset[Condition], Condition]] = []
        # What was not proved of an index, so that a general condition could not be used for it.
        self.out_of_range: list[Condition] = []
        self._witnesses: dict[Symbol, Symbol] = {}

    def symbol(self, head: Any, body: Expr, *limits: Limit) -> Symbol:
        """The symbol for a sum, product, maximum or integral, whatever its variables are named."""
        body = self.restored(body)
        limits = tuple((i, self.restored(lower), self.restored(upper)) for i, lower, upper in limits)
        inner = {limit[0] for part in subexpressions(body) for limit in getattr(part, "limits", ())}
        inner |= symbols_of(body) - {limit[0] for limit in limits}
        names = [name for name in (_VARIABLES if head is sp.Integral else _INDICES) if name not in inner]
        spellings = []
        for order in permutations(limits):
            renamed = substitute(body, {limit[0]: name for limit, name in zip(order, names, strict=False)})
            ranges = [(name, *limit[1:]) for limit, name in zip(order, names, strict=False)]
            spellings.append(unevaluated(head, renamed, *ranges))
        meaning = min(spellings, key=sp.default_sort_key) if len(spellings) > 1 else spellings[0]
        return self.standing_for(meaning)

    def standing_for(self, meaning: Expr) -> Symbol:
        if meaning not in self._symbols:
            symbol = self._symbols[meaning] = sp.Dummy(f"s{len(self._symbols)}", real=True)
            self.meanings[symbol] = meaning
        return self._symbols[meaning]

    def among(self, expr: Expr) -> list[Symbol]:
        present = symbols_of(expr)
        return [symbol for symbol in self.meanings if symbol in present]

    def restored(self, expr: Expr) -> Expr:
        found = self.among(expr)
        return substitute(expr, {symbol: self.meanings[symbol] for symbol in found}) if found else expr

    def depends(self, expr: Expr, x: Symbol) -> bool:
        return x in symbols_of(expr) or any(x in symbols_of(self.meanings[s]) for s in self.among(expr))

    def informed(self, facts: Facts, *expressions: Expr) -> Facts:
        """The facts, with what is known of the elements and the statistics in the expressions."""
        whole = sp.Tuple(*expressions)
        found = self.among(whole)
        known = self.instances(whole, facts)
        if found:
            known += [c for symbol in found for c in self._bounds(symbol, facts)]
            known += [c for pair in combinations(found[:4], 2) for c in self._ordered(*pair, facts)]
        premises = frozenset(facts.conditions)
        known += [c for needed, c in self.lemmas if needed <= premises and set(self.among(c)) <= set(found)]
        return facts.assuming(*(c for c in dict.fromkeys(known) if c not in facts.conditions))

    def instances(self, expr: Expr, facts: Facts, rounds: int = 2) -> list[Condition]:
        """The general conditions, for those elements and calls that provably lie in their ranges."""
        found: list[Condition] = []
        # Inner terms come first: what is known of a[u] may put mu[a[u]] in range.
        for term in reversed(self.unknowns(expr)) if self.general else ():
            for general in self.general:
                patterns = self.unknowns(general.holds)
                for pattern in patterns:
                    values = matched(pattern, term, general.variables)
                    if values is not None and self.reaches(general, values, facts.assuming(*found)):
                        found.append(instance := self.renamed(general.holds, values))
                        if rounds > 1 and len(patterns) > 1:
                            found += self.instances(instance, facts.assuming(*found), rounds - 1)
        return list(dict.fromkeys(found))

    def reaches(self, general: General, values: dict[Symbol, Expr], facts: Facts) -> bool:
        needed = (self.renamed(condition, values) for condition in general.where)
        missing = [condition for condition in needed if not facts.proves(condition)]
        self.out_of_range += missing
        return not missing

    def unknowns(self, expr: Expr) -> list[Expr]:
        """The elements, and the calls of functions that nothing defines."""
        parts = subexpressions(expr)
        calls = [self.meanings[s] for s in self.among(expr) if isinstance(self.meanings[s], AppliedUndef)]
        parts += [part for call in calls for part in subexpressions(call)]
        return [part for part in parts if isinstance(part, sp.Indexed | AppliedUndef)]

    def renamed(self, expr: Expr, values: dict[Symbol, Expr]) -> Expr:
        """The expression at some values of its variables, inside the statistics too."""
        inside = {x: self.restored(value) for x, value in values.items()}
        moved = {s: self.standing_for(substitute(self.meanings[s], inside)) for s in self.among(expr)}
        return substitute(expr, {**{x: self.hidden(value) for x, value in values.items()}, **moved})

    def hidden(self, expr: Expr) -> Expr:
        """The expression with a symbol for each outermost sum, integral and call."""
        found = outermost(expr)
        return substitute(expr, {part: self.standing_for(part) for part in found}) if found else expr

    def signs_inside(self, body: Expr, limits: Iterable[Limit], facts: Facts) -> frozenset[int]:
        return self.informed(in_range(facts, limits), body).signs(body)

    def _bounds(self, symbol: Symbol, facts: Facts) -> Iterator[Condition]:
        meaning = self.meanings[symbol]
        if isinstance(meaning, sp.Integral | sp.Sum) and len(meaning.limits) == 1 and _is_endless(meaning):
            yield from self._sign_of_endless(symbol, facts)
        if not isinstance(meaning, sp.Sum | sp.Product | Largest) or _is_endless(meaning):
            return
        body, limits = self.hidden(meaning.function), meaning.limits
        if isinstance(meaning, Largest):
            # A maximum is one of the values, so it shares all that is known of each.
            witness = self._witnesses.setdefault(symbol, sp.Dummy("w", integer=True))
            value = self.renamed(body, {limits[0][0]: witness})
            yield from (relation(symbol, NONNEGATIVE, value), relation(symbol, NONPOSITIVE, value))
            inside = between(witness, *limits[0][1:], closed=True)
            yield from (*self.instances(value, facts.assuming(*inside)), *inside)
            return
        inside = self.informed(in_range(facts, limits), body)
        signs = inside.signs(body)
        if inside.is_integer(body) or isinstance(meaning, sp.Sum) and _is_count(body, inside):
            yield sp.Contains(symbol, sp.S.Integers, evaluate=False)
        if isinstance(meaning, sp.Product):
            yield relation(
                symbol, signs | {1} if -1 not in signs else NONZERO if 0 not in signs else ANY_SIGN
            )
            return
        count = sp.Mul(*(upper - lower + 1 for _, lower, upper in limits))
        if not signs >= NONZERO:
            yield relation(symbol, signs if facts.positive(count) else signs | ZERO)
        if isinstance(body, sp.Indexed) or _is_count(body, inside):
            for end in dict.fromkeys([sp.S.One, *_ends(body, inside, limits)]):
                if not (margin := inside.signs(body - end)) >= NONZERO:
                    yield relation(symbol, margin if facts.positive(count) else margin | ZERO, count * end)

    def _sign_of_endless(self, symbol: Symbol, facts: Facts) -> Iterator[Condition]:
        meaning = self.meanings[symbol]
        body, (x, lower, upper) = self.hidden(meaning.function), meaning.limits[0]
        inside = facts.assuming(*between(x, lower, upper, closed=isinstance(meaning, sp.Sum)))
        if not (signs := self.informed(inside, body).signs(body)) >= NONZERO:
            is_wide = is_infinity(lower) or is_infinity(upper) or facts.positive(upper - lower)
            yield relation(symbol, signs if is_wide else signs | ZERO)

    def _ordered(self, first: Symbol, second: Symbol, facts: Facts) -> Iterator[Condition]:
        a, b = self.meanings[first], self.meanings[second]
        if not (a.func is b.func is sp.Sum and a.limits == b.limits) or any(map(is_infinity, a.limits[0])):
            return
        if _is_linear(a.function) and _is_linear(b.function):
            signs = self.signs_inside(sp.factor_terms(a.function - b.function), a.limits, facts)
            if not signs >= NONZERO:
                yield relation(first, signs | ZERO, second)


def _is_endless(total: Expr) -> bool:
    return isinstance(total, sp.Integral) or any(map(is_infinity, total.limits[0]))


def _is_count(body: Expr, facts: Facts) -> bool:
    return all(
        f.is_Piecewise and [v for v, _ in f.args] == [1, 0] or facts.is_integer(f)
        for f in sp.Mul.make_args(body)
    )


def _is_linear(body: Expr) -> bool:
    return all(f.is_Piecewise or isinstance(f, sp.Indexed) for f in sp.Mul.make_args(body))


def _ends(element: Expr, facts: Facts, limits: Iterable[Limit]) -> list[Expr]:
    """What the facts compare the element with, that is the same for every index."""
    indices = {limit[0] for limit in limits}
    sides = (side for c in facts.conditions if c.is_Relational and element in c.args for side in c.args)
    return [side for side in sides if side != 0 and indices.isdisjoint(symbols_of(side))]
