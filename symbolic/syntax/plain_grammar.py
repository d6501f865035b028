"""The grammar of plain text, as typed on a command line or in a model. It is never run as code."""

import re
from collections.abc import Callable, Container
from dataclasses import dataclass
from fractions import Fraction

from symbolic.printing.names import GREEK
from symbolic.syntax import plain_words as words
from symbolic.syntax.plain_cursor import CLOSERS, Cursor
from symbolic.terms.building import MINUS_ONE, ONE, all_of, any_of, apply, minus, number, power
from symbolic.terms.functions import COMPARISONS
from symbolic.terms.nodes import Bind, Call, Term, Variable


@dataclass(frozen=True, eq=False)
class Distribution(Call):
    """A law or a measure by its name. The last arguments are those that have `keywords`."""

    keywords: tuple[str, ...] = ()

    @property
    def label(self) -> object:
        return self.name, self.keywords


# An index, and the range that it runs over.
Plate = tuple[Variable, Term]


class Grammar(Cursor):
    """`names` are known to be quantities. With `arrays`, x[i] is an element and not a product."""

    def __init__(self, text: str, names: Container[str], arrays: bool = False) -> None:
        super().__init__(text)
        self.names, self.arrays = names, arrays

    def list_of(self, rule: Callable[[], Term]) -> Term:
        closer = CLOSERS[self.take(self.next)] if self.next in CLOSERS and self.holds([","]) else ""
        values = self.separated(rule, ",")
        if closer:
            self.expect(closer)
        return apply("tuple", *values) if len(values) > 1 else values[0]

    def condition(self) -> Term:
        return all_of(*self.separated(lambda: any_of(*self.separated(self.conjunction, "or")), ","))

    def conjunction(self) -> Term:
        return all_of(*self.separated(self.statement, "and"))

    def statement(self) -> Term:
        if self.take("not"):
            return apply("not", self.nested(self.statement))
        if self.next == "(" and self.holds({*COMPARISONS, *words.KEYWORDS, *words.PROPERTIES} - {*"NRZ"}):
            self.take("(")
            inner = self.nested(self.condition)
            self.expect(")")
            return inner
        return self.predicate(self.separated(self.sum, ","))

    def predicate(self, subjects: list[Term]) -> Term:
        if tests := self.properties():
            return all_of(*(test(subject) for test in tests for subject in subjects))
        operator, side = self.expect(*COMPARISONS), self.sum()
        links = [apply(operator, subject, side) for subject in subjects]
        while operator := self.take(*COMPARISONS):
            previous, side = side, self.sum()
            links.append(apply(operator, previous, side))
        return all_of(*links)

    def properties(self) -> list[Callable[[Term], Term]]:
        if self.take("is"):
            self.take("a", "an")
        if self.take("in") and (opener := self.take("(", "[", "{")):
            ends = self.separated(self.sum, ",")
            if opener == "{" and self.expect("}"):
                return [lambda x: any_of(*(apply("=", x, end) for end in ends))]
            closer = self.expect(")", "]")
            if len(ends) != 2:
                self.fail("an interval has two ends", -1)
            above, below = ">" if opener == "(" else ">=", "<" if closer == ")" else "<="
            return [lambda x: all_of(apply(above, x, ends[0]), apply(below, x, ends[1]))]
        tests = []
        while word := self.take(*words.PROPERTIES):
            tests.append(words.PROPERTIES[word])
        return tests

    def plates(self) -> list[Plate]:
        """`for j in 1..J, i in 1..n`, if that comes next."""
        return self.separated(self._plate, ",", "for") if self.take("for") else []

    def _plate(self) -> Plate:
        first = self.at
        if not self.next.isidentifier() or self.next in words.KEYWORDS:
            self.fail("expected an index, as in: for i in 1..n")
        index = self.since(first, Variable(self.take(self.next), type="integer"))
        self.expect("in")
        return index, self.range()

    def range(self) -> Term:
        lower = self.sum()
        if not self.take("..", ":"):
            self.fail("expected a range, such as 1..n")
        return apply("range", lower, self.sum())

    def measure(self) -> Term:
        return self.nested(self.sum, measure=True)

    def sum(self) -> Term:
        first, terms = self.at, [self.product()]
        while self.next in ("+", "-"):
            terms.append(self.product())
        return self.since(first, apply("+", *terms)) if len(terms) > 1 else terms[0]

    def product(self) -> Term:
        first, factors, operator = self.at, [self.signed()], ""
        while True:
            previous, operator = operator, self.take("*", "/")
            if not operator and not self.starts_factor():
                return self.since(first, apply("*", *factors)) if len(factors) > 1 else factors[0]
            if not operator and previous == "/":
                self.fail("this could be above or below the bar; write a/(b*c) or a/b*c")
            factor = self.signed()
            factors.append(power(factor, MINUS_ONE) if operator == "/" else factor)

    def starts_factor(self) -> bool:
        token = self.next
        word = token in words.KEYWORDS or token in words.PROPERTIES and len(token) > 3
        return token in CLOSERS or token == "|" and not self.in_bars or token[:1].isalpha() and not word

    def signed(self) -> Term:
        first, negative = self.at, False
        while sign := self.take("+", "-"):
            negative ^= sign == "-"
        value = self.power()
        return self.since(first, minus(value)) if negative else value

    def power(self) -> Term:
        first = self.at
        value = self.since(first, self.atom())
        if mark := self.take("!", *["'"] * self.arrays):
            value = self.since(first, apply("factorial" if mark == "!" else "transpose", value))
        if raised := self.take("²", "³"):
            return self.since(first, power(value, number(2 if raised == "²" else 3)))
        if not self.take("^"):
            return value
        exponent = self.nested(self.signed, bars=self.in_bars)
        joined = self.touches and self.tokens[self.at - 1][-1].isalnum() and self.next[:1].isalpha()
        if joined and self.starts_factor():
            self.fail("this could be in the exponent or after it; write a^(b*c) or a^b*c")
        return self.since(first, power(value, exponent))

    def atom(self) -> Term:
        token = self.next
        if token == "[" and self.holds([","]):
            self.take("[")
            items = self.nested(lambda: self.separated(self.sum, ","), measure=self.in_measure)
            self.expect("]")
            return apply("tuple", *items)
        if self.take(*CLOSERS, "|"):
            value = self.nested(self.sum, bars=token == "|", measure=self.in_measure and token != "|")
            self.expect(CLOSERS.get(token, "|"))
            return apply("Abs", value) if token == "|" else value
        if re.match(r"\.?[0-9]", token):
            if len(token) > 1000 or len(token.lower().partition("e")[2].lstrip("+-")) > 3:
                self.fail("too large: a number has at most 1000 digits")
            return number(Fraction(self.take(token)))
        if not token[:1].isalpha() or token in words.KEYWORDS:
            self.fail(f"unexpected {token!r}" if token else "the text ends too soon")
        self.take(token)
        if self.next == "(" and (value := self.called(token)) is not None:
            return value
        if self.arrays and self.touches and self.take("["):
            indices = self.nested(lambda: self.separated(self.sum, ","))
            self.expect("]")
            return Variable(token, tuple(indices))
        if token not in self.names and token in words.CONSTANTS:
            return words.CONSTANTS[token]
        if token not in self.names and words.is_function(token) and token not in (*GREEK.values(), "B"):
            self.fail(f"{token} takes its argument in brackets, as in {token}(x)", -1)
        return Variable(token)

    def called(self, name: str) -> Term | None:
        """What `name(...)` means; None for a product such as n(1 - p)."""
        if name in ("indicator", "I") and self.holds((*COMPARISONS, "in")):
            return apply("indicator", self.statement())
        if self.arrays and name not in self.names and name in ("sum", "prod", *words.OF_ARRAYS):
            return self._of_arrays(name)
        stem = re.split("[0-9_]", name)[0]
        letter = name in self.names or stem in GREEK.values() or len(stem) == 1 and stem not in "fghAT"
        if self.in_measure and self._is_distribution(name, letter):
            arguments, keywords = self.arguments(measure=name.lower() in ("truncated", "shifted", "mixture"))
            return Distribution(name, arguments, keywords=keywords)
        if words.is_function(name):
            return self._function(name)
        if not letter or not self.holds(["+", "-"]) or self.holds([","]):
            self.fail(f"there is no function {name}; for a product write {name}*(...)", -1)
        return None

    def _is_distribution(self, name: str, letter: bool) -> bool:
        if name.lower() in words.MEASURES:
            return name not in self.names or self.arrays
        # gamma(a) and beta(a, b) are functions, while Gamma(a, rate=b) and Beta(a, b) are laws.
        if name.lower() in ("beta", "gamma", "binomial"):
            return (name != "beta" or self.arrays) and self.holds([","])
        return not words.is_function(name) and (not letter or self.holds([","]))

    def _function(self, name: str) -> Term:
        if name in self.names:
            self.fail(f"{name} is both a symbol and a function here; for a product write {name}*(...)", -1)
        arguments, keywords = self.arguments()
        function = words.function(name, len(arguments))
        if keywords:
            self.fail(f"{name} takes plain arguments here", -1)
        if function is None:
            self.fail(f"{name} takes no {len(arguments)} arguments; for a product write {name}*(...)", -1)
        return function(*arguments)

    def _of_arrays(self, name: str) -> Term:
        self.expect("(")
        value = self.nested(self.sum)
        if name in words.OF_ARRAYS:
            value = apply(words.OF_ARRAYS[name], value, *[ONE] * (name in ("zeros", "ones")))
        elif self.next != "for":
            self.fail(f"write {name}(x[j] for j in 1..J)")
        else:
            for index, values in reversed(self.nested(self.plates)):
                value = Bind("sum" if name == "sum" else "product", index, values, value)
        self.expect(")")
        return value

    def arguments(self, measure: bool = False) -> tuple[tuple[Term, ...], tuple[str, ...]]:
        """The values, and the keywords of the last ones. With `measure`, a value may be a law."""

        def argument() -> tuple[str, Term]:
            named = self.next.isidentifier() and self.tokens[self.at + 1] == "="
            keyword = (self.take(self.next), self.take("="))[0] if named else ""
            return keyword, self.nested(self.sum, measure=measure)

        self.expect("(")
        pairs = [] if self.next == ")" else self.separated(argument, ",")
        self.expect(")")
        keywords = tuple(key for key, _ in pairs if key)
        if len(set(keywords)) < len(keywords):
            self.fail("a parameter is given twice", -1)
        return tuple(value for _, value in sorted(pairs, key=lambda pair: bool(pair[0]))), keywords
