"""Plain text, as typed on a command line: expressions, conditions and measures. It is never run as code.

`symbols` maps names to symbols, and gains a real symbol for each new name. Text with commas or
square brackets, such as `x, x^2`, is a list.
"""

import re
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import sympy as sp

from symbolic.algebra.types import Condition, Expr, Symbol
from symbolic.elaboration import plain_words as words
from symbolic.errors import SymbolicError
from symbolic.integration.measures import Measure, MeasureSum
from symbolic.printing.names import GREEK
from symbolic.syntax.plain_cursor import CLOSERS, Cursor

_RELATIONS: dict[str, Any] = {"<": sp.Lt, "<=": sp.Le, ">": sp.Gt, ">=": sp.Ge, "=": sp.Eq, "!=": sp.Ne}
_KEYWORDS = ("and", "or", "not", "in", "is")


def parse_expression(text: str, symbols: dict[str, Symbol]) -> Any:
    """An exact expression, or a list of them.

    >>> parse_expression("0.1 lambda^2 + ln(θ)", {})
    lambda**2/10 + log(theta)
    """
    parser = _Parser(text, symbols)
    return parser.whole(lambda: parser.list_of(parser.sum))


def parse_condition(text: str, symbols: dict[str, Symbol]) -> Condition:
    """A condition such as `0 < p < 1 and a, b > 0`, `m positive integer` or `x in [0, 1)`."""
    parser = _Parser(text, symbols)
    return parser.whole(parser.condition)


def parse_measure(text: str, symbols: dict[str, Symbol]) -> Any:
    """A measure such as `dirac(0)/2 + lebesgue(0, oo, exp(-x))` or `Normal(0, sd=s)`, or a list of them."""
    parser = _Parser(text, symbols)
    return parser.whole(lambda: parser.list_of(parser.measure))


class _Parser(Cursor):
    def condition(self) -> Condition:
        return sp.And(*self.separated(lambda: sp.Or(*self.separated(self.conjunction, "or")), ","))

    def conjunction(self) -> Condition:
        return sp.And(*self.separated(self.statement, "and"))

    def statement(self) -> Condition:
        if self.take("not"):
            return sp.Not(self.nested(self.statement))
        if self.next == "(" and self.holds((*_RELATIONS, *_KEYWORDS, *words.PROPERTIES.keys() - {*"NRZ"})):
            self.take("(")
            inner = self.nested(self.condition)
            self.expect(")")
            return inner
        subjects = self.separated(self.sum, ",")
        tests = self.properties()
        if tests:
            return sp.And(*(test(subject) for test in tests for subject in subjects))
        relation = _RELATIONS[self.expect(*_RELATIONS)]
        side = self.sum()
        links = [relation(subject, side) for subject in subjects]
        while operator := self.take(*_RELATIONS):
            previous, side = side, self.sum()
            links.append(_RELATIONS[operator](previous, side))
        return sp.And(*links)

    def properties(self) -> list[Callable[[Expr], Condition]]:
        if self.take("is"):
            self.take("a", "an")
        if self.take("in") and (opener := self.take("(", "[", "{")):
            ends = self.separated(self.sum, ",")
            if opener == "{" and self.expect("}"):
                return [lambda x: sp.Or(*(_RELATIONS["="](x, end) for end in ends))]
            closer = self.expect(")", "]")
            if len(ends) != 2:
                self.fail("an interval has two ends", -1)
            lower, upper = sp.Gt if opener == "(" else sp.Ge, sp.Lt if closer == ")" else sp.Le
            return [lambda x: lower(x, ends[0]) & upper(x, ends[1])]
        tests = []
        while word := self.take(*words.PROPERTIES):
            tests.append(words.PROPERTIES[word])
        return tests

    def measure(self) -> Measure:
        value = self.nested(self.sum, measure=True)
        if not isinstance(value, Measure):
            self.fail(
                "expected a measure: dirac(a), lebesgue(a, b), counting(a, b) or a law like Beta(a, b)", -1
            )
        return value

    def sum(self) -> Any:
        terms = [self.product()]
        while self.next in ("+", "-"):
            terms.append(self.product())
        if not any(isinstance(term, Measure) for term in terms):
            return self.real(sp.Add(*terms))
        if not all(isinstance(term, Measure) for term in terms):
            self.fail("a measure adds only to another measure", -1)
        return MeasureSum(tuple(terms)) if len(terms) > 1 else terms[0]

    def real(self, value: Expr) -> Expr:
        if (
            value.has(sp.nan, sp.zoo, sp.I, sp.AccumBounds)
            or value.is_number
            and value.is_extended_real is False
        ):
            self.fail("this has no real value", -1)
        return words.checked(value)

    def product(self) -> Any:
        factors, operator = [self.signed()], ""
        while True:
            previous, operator = operator, self.take("*", "/")
            if not operator and not self.starts_factor():
                break
            if not operator and previous == "/":
                self.fail("this could be above or below the bar; write a/(b*c) or a/b*c")
            factor = self.signed()
            factors.append(self.real(1 / self.expression(factor)) if operator == "/" else factor)
        measures = [factor for factor in factors if isinstance(factor, Measure)]
        if len(measures) > 1:
            self.fail("measures do not multiply; give one for each variable, with commas between", -1)
        weight = sp.S.One
        for factor in factors:
            weight = weight if isinstance(factor, Measure) else words.checked(weight * factor)
        return weight if not measures else measures[0] if weight == 1 else measures[0] * weight

    def starts_factor(self) -> bool:
        token = self.next
        word = token in _KEYWORDS or token in words.PROPERTIES and len(token) > 3
        return token in CLOSERS or token == "|" and not self.in_bars or token[:1].isalpha() and not word

    def expression(self, value: Any) -> Expr:
        return (
            self.fail("a measure can only be added, or given a weight", -1)
            if isinstance(value, Measure)
            else value
        )

    def signed(self) -> Any:
        negative = False
        while sign := self.take("+", "-"):
            negative ^= sign == "-"
        value = self.power()
        return -self.expression(value) if negative else value

    def power(self) -> Any:
        value = self.atom()
        if self.take("!"):
            value = self.real(words.apply("factorial", [self.expression(value)]))
        if raised := self.take("²", "³"):
            return words.power(self.expression(value), sp.Integer(2 if raised == "²" else 3))
        if not self.take("^"):
            return value
        exponent = self.nested(self.signed, bars=self.in_bars)
        if self.next[:1].isalpha() and self.text[self.starts[self.at] - 1].isalnum() and self.starts_factor():
            self.fail("this could be in the exponent or after it; write a^(b*c) or a^b*c")
        return self.real(words.power(self.expression(value), exponent))

    def atom(self) -> Any:
        token = self.next
        if self.take(*CLOSERS, "|"):
            value = self.nested(self.sum, bars=token == "|", measure=self.in_measure and token != "|")
            self.expect(CLOSERS.get(token, "|"))
            return sp.Abs(value) if token == "|" else value
        if re.match(r"\.?[0-9]", token):
            if len(token) > 1000 or len(token.lower().partition("e")[2].lstrip("+-")) > 3:
                self.fail("too large: a number has at most 1000 digits")
            return sp.Rational(*Fraction(self.take(token)).as_integer_ratio())
        if not token[:1].isalpha() or token in _KEYWORDS:
            self.fail(f"unexpected {token!r}" if token else "the text ends too soon")
        self.take(token)
        if self.next == "(" and (value := self.called(token)) is not None:
            return value
        if token not in self.symbols and token in words.CONSTANTS:
            return words.CONSTANTS[token]
        if token not in self.symbols and words.is_function(token) and token not in (*GREEK.values(), "B"):
            self.fail(f"{token} takes its argument in brackets, as in {token}(x)", -1)
        return self.symbols.setdefault(token, sp.Symbol(token, real=True))

    def called(self, name: str) -> Any:
        """What `name(...)` means; None for a product such as n(1 - p)."""
        if self.in_measure and (make := self.maker(name)):
            arguments, keywords = self.arguments()
            try:
                return make(*arguments, **keywords)
            except SymbolicError:
                raise
            except TypeError:
                self.fail(f"these are not the parameters of {name}", -1)
        if name in ("indicator", "I") and self.holds((*_RELATIONS, "in")):
            return sp.Piecewise((1, self.statement()), (0, True))
        if words.is_function(name):
            if name in self.symbols:
                self.fail(
                    f"{name} is both a symbol and a function here; for a product write {name}*(...)", -1
                )
            arguments, keywords = self.arguments()
            if keywords or any(isinstance(argument, list) for argument in arguments):
                self.fail(f"{name} takes plain arguments here", -1)
            return self.real(words.apply(name, arguments))
        stem = re.split("[0-9_]", name)[0]
        letter = name in self.symbols or stem in GREEK.values() or len(stem) == 1 and stem not in "fghAT"
        if not letter or not self.holds("+-") or self.holds(","):
            self.fail(f"there is no function {name}; for a product write {name}*(...)", -1)
        return None

    def maker(self, name: str) -> Any:
        if name.lower() in words.MEASURES:
            return None if name in self.symbols else words.MEASURES[name.lower()]
        # gamma(a) and beta(a, b) are functions, while Gamma(a, rate=b) and Beta(a, b) are laws.
        if name == "beta" or name.lower() == "gamma" and not self.holds(","):
            return None
        from symbolic.probability.laws import named

        return named(name)

    def arguments(self) -> tuple[list[Any], dict[str, Any]]:
        def value() -> Any:
            if self.next != "[" or not self.holds(","):
                return self.sum()
            self.take("[")
            items = self.nested(lambda: self.separated(value, ","))
            self.expect("]")
            return items

        def argument() -> tuple[str, Any]:
            named = self.next.isidentifier() and self.tokens[self.at + 1] == "="
            keyword = (self.take(self.next), self.take("="))[0] if named else ""
            return keyword, self.nested(value)

        self.expect("(")
        pairs = [] if self.next == ")" else self.separated(argument, ",")
        self.expect(")")
        keywords = {key: item for key, item in pairs if key}
        if len(keywords) < sum(bool(key) for key, _ in pairs):
            self.fail("a parameter is given twice", -1)
        return [item for key, item in pairs if not key], keywords
