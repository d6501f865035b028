"""What plain text means: expressions, conditions and measures.

`symbols` maps names to symbols, and gains a real symbol for each new name. Text with commas or
square brackets, such as `x, x^2`, is a list.
"""

from collections.abc import Callable
from difflib import get_close_matches
from typing import Any

import sympy as sp

from symbolic.algebra.building import indicator
from symbolic.algebra.types import Condition, Expr, Symbol
from symbolic.elaboration import plain_limits as limits
from symbolic.errors import SymbolicError, UndecidedInTime
from symbolic.integration.measures import Counting, Dirac, Lebesgue, Measure, MeasureSum
from symbolic.probability.laws.array_recognition import ARRAY_LAWS
from symbolic.probability.laws.mixture import Mixture
from symbolic.probability.laws.recognition import LAWS
from symbolic.probability.laws.shifted import Shifted
from symbolic.probability.laws.unnamed import Truncated
from symbolic.proving.scalar.from_terms import COMPARISONS, CONSTANTS, HEADS
from symbolic.syntax.plain_cursor import Mistake
from symbolic.syntax.plain_grammar import Distribution, Grammar
from symbolic.terms.building import is_a
from symbolic.terms.nodes import Apply, Number, Term, Variable

_MAKERS = {
    kind.__name__: kind for kind in (*LAWS, Truncated, Shifted, Mixture, Dirac, Lebesgue, Counting)
} | ARRAY_LAWS
_BY_SPELLING = {name.lower(): kind for name, kind in _MAKERS.items()} | {"delta": Dirac}
_CONNECTIVES = {"and": sp.And, "or": sp.Or, "not": sp.Not}


def parse_expression(text: str, symbols: dict[str, Symbol]) -> Any:
    """An exact expression, or a list of them.

    >>> parse_expression("0.1 lambda^2 + ln(θ)", {})
    lambda**2/10 + log(theta)
    """
    return _read(text, symbols, lambda grammar: grammar.list_of(grammar.sum), Meanings.value)


def parse_condition(text: str, symbols: dict[str, Symbol]) -> Condition:
    """A condition such as `0 < p < 1 and a, b > 0`, `m positive integer` or `x in [0, 1)`."""
    return _read(text, symbols, Grammar.condition, Meanings.value)


def parse_measure(text: str, symbols: dict[str, Symbol]) -> Any:
    """A measure such as `dirac(0)/2 + lebesgue(0, oo, exp(-x))` or `Normal(0, sd=s)`, or a list of them."""
    return _read(text, symbols, lambda grammar: grammar.list_of(grammar.measure), Meanings.measure)


def _read(
    text: str, symbols: dict[str, Symbol], rule: Callable[[Grammar], Term], meaning: Callable[..., Any]
) -> Any:
    grammar = Grammar(text, symbols)
    try:
        return meaning(Meanings(symbols), grammar.whole(lambda: rule(grammar)))
    except Mistake as mistake:
        start = mistake.start
        shown = "..." * (start > 30) + text[max(start - 30, 0) : start + 30]
        raise SymbolicError(f"cannot read {shown!r} at character {start + 1}: {mistake}") from None


def maker(term: Distribution) -> Any:
    """The class of a law or a measure, whose name may be in any case and have underscores."""
    spelling = term.name.lower().replace("_", "")
    if spelling not in _BY_SPELLING:
        close = get_close_matches(spelling, _BY_SPELLING, 1, 0.5)
        mend = f"did you mean {_BY_SPELLING[close[0]].__name__}?" if close else f"use {', '.join(_MAKERS)}"
        raise Mistake(f"there is no law {term.name}; {mend}", term)
    return _BY_SPELLING[spelling]


class Meanings:
    """Terms worked out in SymPy, innermost first, so that nothing too large is ever computed."""

    def __init__(self, symbols: dict[str, Symbol]) -> None:
        self.symbols = symbols

    def value(self, term: Term) -> Any:
        try:
            return self.meaning(term)
        except (Mistake, UndecidedInTime):
            raise
        except SymbolicError as error:
            raise Mistake(str(error), term) from None

    def measure(self, term: Term) -> Any:
        if is_a(term, "tuple"):
            return list(map(self.measure, term.args))
        if not isinstance(value := self.value(term), Measure):
            why = "expected a measure: dirac(a), lebesgue(a, b), counting(a, b) or a law like Beta(a, b)"
            raise Mistake(why, term)
        return value

    def meaning(self, term: Term) -> Any:
        if isinstance(term, Number):
            return sp.Rational(*term.value.as_integer_ratio())
        if isinstance(term, Variable):
            return self.symbols.setdefault(term.name, sp.Symbol(term.name, real=True))
        if isinstance(term, Distribution):
            return self.distribution(term)
        assert isinstance(term, Apply)
        if term.head in CONSTANTS:
            return CONSTANTS[term.head]
        if term.head == "in":
            return sp.Contains(self.number(term.args[0]), sp.S.Integers)
        if term.head == "tuple":
            return list(map(self.value, term.args))
        if term.head in ("+", "*"):
            return self.operation(term.head, list(map(self.value, term.args)))
        if term.head == "indicator":
            return indicator(self.value(term.args[0]))
        if term.head in _CONNECTIVES:
            return _CONNECTIVES[term.head](*map(self.value, term.args))
        return self.operation(term.head, list(map(self.number, term.args)))

    def operation(self, head: str, values: list[Any]) -> Any:
        if head in ("+", "*"):
            return (_sum if head == "+" else _product)(values)
        return _applied(head, list(map(_number, values)))

    def arguments(self, kind: Any, term: Distribution) -> list[Any]:
        return list(map(self.value, term.args))

    def number(self, term: Term) -> Expr:
        return _number(self.value(term), term)

    def distribution(self, term: Distribution) -> Measure:
        values = self.arguments(kind := maker(term), term)
        plain = len(values) - len(term.keywords)
        try:
            return kind(*values[:plain], **dict(zip(term.keywords, values[plain:], strict=True)))
        except SymbolicError:
            raise
        except TypeError:
            raise SymbolicError(f"these are not the parameters of {term.name}") from None


def _number(value: Any, term: Term | None = None) -> Expr:
    if isinstance(value, Measure | list):
        why = "no list can stand here" if isinstance(value, list) else "a measure is only added or scaled"
        raise SymbolicError(why) if term is None else Mistake(why, term)
    return value


def _applied(head: str, arguments: list[Expr]) -> Expr:
    try:
        if head in COMPARISONS:
            return COMPARISONS[head](*arguments)
        return _real(limits.power(*arguments) if head == "^" else limits.applied(HEADS[head], arguments))
    except (TypeError, ValueError, ArithmeticError):
        # SymPy's refusals: comparing what is not real, the factorial of a pole.
        raise SymbolicError("this has no real value") from None


def _real(value: Expr) -> Expr:
    if value.has(sp.nan, sp.zoo, sp.I, sp.AccumBounds) or value.is_number and value.is_extended_real is False:
        raise SymbolicError("this has no real value")
    return limits.checked(value)


def _sum(terms: list[Any]) -> Any:
    if not any(isinstance(term, Measure) for term in terms):
        return _real(sp.Add(*map(_number, terms)))
    if not all(isinstance(term, Measure) for term in terms):
        raise SymbolicError("a measure adds only to another measure")
    return MeasureSum(tuple(terms))


def _product(factors: list[Any]) -> Any:
    measures = [factor for factor in factors if isinstance(factor, Measure)]
    if len(measures) > 1:
        raise SymbolicError("measures do not multiply; give one for each variable, with commas between")
    weight = sp.S.One
    for factor in factors:
        weight = weight if isinstance(factor, Measure) else _real(weight * _number(factor))
    return weight if not measures else measures[0] if weight == 1 else measures[0] * weight
