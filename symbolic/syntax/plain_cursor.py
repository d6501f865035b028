"""Plain text as tokens, with a place in them, a limit on nesting, and errors that know their position."""

import re
from collections.abc import Callable, Container
from dataclasses import replace
from typing import NoReturn, TypeVar

from symbolic.deadline import checkpoint
from symbolic.errors import SymbolicError
from symbolic.printing.names import GREEK
from symbolic.terms.nodes import Term

MOST_CHARACTERS = 100_000
MOST_DEPTH = 40

_TOKEN = re.compile(
    r"\.\.|(?:[0-9]+(?:\.(?!\.)[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?|[α-ωΑ-Ω](?:[0-9_][A-Za-z0-9_]*)?"
    r"|[^\W\d_²³α-ωΑ-Ω][^\W²³α-ωΑ-Ω]*|\*\*|[<>=!]=|\S"
)
_SPELLINGS = {"**": "^", "·": "*", "×": "*", "−": "-", "≤": "<=", "≥": ">=", "≠": "!=", "==": "=", "&": "and"}
_SPELLINGS |= {"∞": "oo", "∈": "in", "√": "sqrt", ";": ",", "∼": "~", "′": "'", "’": "'"}
_CHARACTERS = str.maketrans("₀₁₂₃₄₅₆₇₈₉µϑϕϵ", "0123456789μθφε")
CLOSERS = {"(": ")", "[": "]", "{": "}"}

R = TypeVar("R")
T = TypeVar("T", bound=Term)


class Mistake(SymbolicError):
    """What is wrong at one character of a text. Whoever holds the text says where that is."""

    def __init__(self, why: str, at: int | Term) -> None:
        super().__init__(why)
        self.start = at if isinstance(at, int) else next((t.span[0] for t in at.walk() if t.span), 0)


class Cursor:
    def __init__(self, text: str) -> None:
        if len(text) > MOST_CHARACTERS:
            raise SymbolicError(f"too long: text has at most {MOST_CHARACTERS} characters")
        self.text = text
        found = list(_TOKEN.finditer(text.translate(_CHARACTERS)))
        self.tokens = [_SPELLINGS.get(m[0]) or GREEK.get(m[0][0], m[0][0]) + m[0][1:] for m in found] + [""]
        self.spans = [m.span() for m in found] + [(len(text), len(text))]
        self.at = self.depth = 0
        self.in_bars = self.in_measure = False

    def whole(self, rule: Callable[[], R]) -> R:
        value = rule()
        if self.next:
            self.fail(f"unexpected {self.next!r}")
        return value

    def fail(self, why: str, shift: int = 0) -> NoReturn:
        raise Mistake(why, self.spans[max(self.at + shift, 0)][0])

    def since(self, first: int, term: T) -> T:
        """The term, placed from a token to the last one taken."""
        return replace(term, span=(self.spans[first][0], self.spans[self.at - 1][1]))

    @property
    def next(self) -> str:
        return self.tokens[self.at]

    @property
    def touches(self) -> bool:
        """Whether no space comes before the next token."""
        return self.spans[self.at - 1][1] == self.spans[self.at][0]

    def take(self, *tokens: str) -> str:
        """The next token if it is one of these, consumed; else the empty string."""
        if self.next not in tokens:
            return ""
        self.at += 1
        return self.tokens[self.at - 1]

    def expect(self, *tokens: str) -> str:
        return self.take(*tokens) or self.fail(f"expected {' or '.join(map(repr, tokens))}")

    def nested(self, rule: Callable[[], R], *, bars: bool = False, measure: bool = False) -> R:
        checkpoint()
        if self.depth >= MOST_DEPTH:
            self.fail(f"too deep: brackets and powers nest at most {MOST_DEPTH} levels")
        outer = self.depth, self.in_bars, self.in_measure
        self.depth, self.in_bars, self.in_measure = self.depth + 1, bars, measure
        value = rule()
        self.depth, self.in_bars, self.in_measure = outer
        return value

    def separated(self, rule: Callable[[], R], *separators: str) -> list[R]:
        values = [rule()]
        while self.take(*separators):
            values.append(rule())
        return values

    def holds(self, tokens: Container[str]) -> bool:
        """Whether the bracket that opens here encloses a whole item with one of the tokens at its top."""
        level, found = 0, False
        for at in range(self.at, len(self.tokens)):
            level += (self.tokens[at] in CLOSERS) - (self.tokens[at] in CLOSERS.values())
            found |= level == 1 and self.tokens[at] in tokens
            if level <= 0:
                break
        return found
