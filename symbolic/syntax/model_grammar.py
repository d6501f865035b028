"""The statements of a model, one on each line."""

import re
from dataclasses import dataclass
from itertools import pairwise

from symbolic.syntax import plain_words as words
from symbolic.syntax.plain_cursor import CLOSERS, Mistake
from symbolic.syntax.plain_grammar import Grammar, Plate
from symbolic.terms.building import all_of, apply
from symbolic.terms.nodes import Term, Variable


@dataclass(frozen=True)
class Draw:
    """`variable ~ law`"""

    variable: Variable
    plates: list[Plate]
    law: Term


@dataclass(frozen=True)
class Definition:
    """`variable = value`"""

    variable: Variable
    plates: list[Plate]
    value: Term


@dataclass(frozen=True)
class Declaration:
    """`variable in R^(rows, columns), positive definite`. A vector has one size."""

    variable: Variable
    plates: list[Plate]
    sizes: tuple[Term, ...]
    definite: bool


@dataclass(frozen=True)
class Assumption:
    condition: Term
    plates: list[Plate]


Statement = Draw | Definition | Declaration | Assumption
_LINE_END = "\n"


def read_statements(text: str) -> list[Statement]:
    """A comment runs from # to the end of its line, and a statement goes on while a bracket is open."""
    grammar = _Statements(re.sub("#.*", lambda comment: " " * len(comment[0]), text))
    found = []
    while grammar.next:
        found += grammar.line()
    return found


def read_variable(text: str) -> Variable:
    """A name, or an element such as `theta[j]`."""
    grammar = _Statements(text)
    return _variable(grammar.atom() if grammar.next else grammar.fail("expected a name"), grammar.next)


def split_variables(text: str) -> list[str]:
    """The items of a list such as `mu, z[j, i]`."""
    return [item.strip() for item in re.findall(r"(?:[^,\[]|\[[^\]]*\]?)+", text)]


class _Statements(Grammar):
    def __init__(self, text: str) -> None:
        super().__init__(text, (), arrays=True)
        self._mark_lines()
        tokens = self.tokens
        # Any word is a name where it has no argument, but pi and e^x keep their meanings unless defined.
        self.names = {
            token
            for token, after in pairwise(tokens)
            if after != "(" and (token not in words.CONSTANTS or token == "e" and after != "^")
        }
        self.names |= {token for before, token in pairwise([_LINE_END, *tokens]) if before == _LINE_END}
        self.names -= {"I"}

    def _mark_lines(self) -> None:
        tokens, spans, level = [], [], 0
        for token, span in zip(self.tokens, self.spans, strict=True):
            end = spans[-1][1] if spans else span[0]
            if tokens and (not token or level <= 0 and "\n" in self.text[end : span[0]]):
                tokens.append(_LINE_END)
                spans.append((end, end))
            level += (token in CLOSERS) - (token in CLOSERS.values())
            tokens.append(token)
            spans.append(span)
        self.tokens, self.spans = tokens, spans

    def atom(self) -> Term:
        return self.fail("the line ends too soon") if self.next == _LINE_END else super().atom()

    def line(self) -> list[Statement]:
        found = self._statements()
        if not self.take(_LINE_END):
            self.fail(f"unexpected {self.next!r}")
        return found

    def _statements(self) -> list[Statement]:
        start, subjects = self.at, self.separated(self.sum, ",")
        if self.take("~"):
            law, plates = self.measure(), self.plates()
            return [Draw(_variable(subject), plates, law) for subject in subjects]
        if self.take("="):
            value, plates = self.sum(), self.plates()
            return [Definition(_variable(subject), plates, value) for subject in subjects]
        if self.next == "in" and self.tokens[self.at + 1] in words.REAL and self.tokens[self.at + 2] == "^":
            self.at += 3
            sizes, definite, plates = self._sizes(), self._definite(), self.plates()
            return [Declaration(_variable(subject), plates, sizes, definite) for subject in subjects]
        if self.next == _LINE_END:
            self.fail("expected ~ and a law, = and a value, or a condition")
        if self.next == "in" and {"..", ":"} & {*self._until("for")}:
            self.at += 1
            values = self.range()
            return [Assumption(all_of(*(apply("in", x, values) for x in subjects)), self.plates())]
        self.at = start
        return [Assumption(self.condition(), self.plates())]

    def _until(self, word: str) -> list[str]:
        rest = self.tokens[self.at : self.tokens.index(_LINE_END, self.at)]
        return rest[: rest.index(word)] if word in rest else rest

    def _sizes(self) -> tuple[Term, ...]:
        if not (opener := self.take("(", "{")):
            return (self.atom(),)
        sizes = self.separated(self.sum, ",")
        self.expect(CLOSERS[opener])
        if len(sizes) > 2:
            self.fail("an array has one size or two; for more, put it on a plate", -1)
        return tuple(sizes)

    def _definite(self) -> bool:
        if not self.take(",") and self.next != "positive":
            return False
        if not (self.take("positive") and self.take("definite")):
            self.fail("expected: positive definite")
        return True


def _variable(term: Term, after: str = _LINE_END) -> Variable:
    if not isinstance(term, Variable) or after != _LINE_END:
        raise Mistake("expected a name, such as mu or theta[j]", term)
    return term
