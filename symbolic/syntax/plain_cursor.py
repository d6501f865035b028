"""Plain text as tokens, with a place in them, a limit on nesting, and errors that name their position."""

import re
from collections.abc import Callable
from typing import Any, NoReturn

from symbolic.algebra.types import Symbol
from symbolic.deadline import checkpoint
from symbolic.errors import SymbolicError, UndecidedInTime
from symbolic.printing.names import GREEK

MOST_CHARACTERS = 100_000
MOST_DEPTH = 40

_TOKEN = re.compile(
    r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?|[α-ωΑ-Ω](?:[0-9_][A-Za-z0-9_]*)?"
    r"|[^\W\d_²³α-ωΑ-Ω][^\W²³α-ωΑ-Ω]*|\*\*|[<>=!]=|\S"
)
_SPELLINGS = {"**": "^", "·": "*", "×": "*", "−": "-", "≤": "<=", "≥": ">=", "≠": "!=", "==": "=", "&": "and"}
_SPELLINGS |= {"∞": "oo", "∈": "in", "√": "sqrt", ";": ","}
_CHARACTERS = str.maketrans("₀₁₂₃₄₅₆₇₈₉µϑϕϵ", "0123456789μθφε")
CLOSERS = {"(": ")", "[": "]", "{": "}"}


class _Misread(SymbolicError):
    """An error that already names its position."""


class Cursor:
    def __init__(self, text: str, symbols: dict[str, Symbol]) -> None:
        if len(text) > MOST_CHARACTERS:
            raise SymbolicError(f"too long: text has at most {MOST_CHARACTERS} characters")
        self.text, self.symbols = text, symbols
        found = list(_TOKEN.finditer(text.translate(_CHARACTERS)))
        self.tokens = [_SPELLINGS.get(m[0]) or GREEK.get(m[0][0], m[0][0]) + m[0][1:] for m in found] + [""]
        self.starts = [m.start() for m in found] + [len(text)]
        self.at = self.depth = 0
        self.in_bars = self.in_measure = False

    def whole(self, rule: Callable[[], Any]) -> Any:
        try:
            value = rule()
        except (_Misread, UndecidedInTime):
            raise
        except SymbolicError as error:
            self.fail(str(error), -1)
        except (TypeError, ValueError, ArithmeticError):
            # SymPy's refusals: comparing what is not real, the factorial of a pole.
            self.fail("this has no real value", -1)
        if self.next:
            self.fail(f"unexpected {self.next!r}")
        return value

    def fail(self, why: str, shift: int = 0) -> NoReturn:
        start = self.starts[max(self.at + shift, 0)]
        shown = "..." * (start > 30) + self.text[max(start - 30, 0) : start + 30]
        raise _Misread(f"cannot read {shown!r} at character {start + 1}: {why}") from None

    @property
    def next(self) -> str:
        return self.tokens[self.at]

    def take(self, *tokens: str) -> str:
        """The next token if it is one of these, consumed; else the empty string."""
        if self.next not in tokens:
            return ""
        self.at += 1
        return self.tokens[self.at - 1]

    def expect(self, *tokens: str) -> str:
        return self.take(*tokens) or self.fail(f"expected {' or '.join(map(repr, tokens))}")

    def nested(self, rule: Callable[[], Any], *, bars: bool = False, measure: bool = False) -> Any:
        checkpoint()
        if self.depth >= MOST_DEPTH:
            self.fail(f"too deep: brackets and powers nest at most {MOST_DEPTH} levels")
        outer = self.depth, self.in_bars, self.in_measure
        self.depth, self.in_bars, self.in_measure = self.depth + 1, bars, measure
        value = rule()
        self.depth, self.in_bars, self.in_measure = outer
        return value

    def separated(self, rule: Callable[[], Any], *separators: str) -> list[Any]:
        values = [rule()]
        while self.take(*separators):
            values.append(rule())
        return values

    def holds(self, tokens: Any) -> bool:
        """Whether the bracket that opens here encloses a whole item with one of the tokens at its top."""
        level, found = 0, False
        for at in range(self.at, len(self.tokens)):
            level += (self.tokens[at] in CLOSERS) - (self.tokens[at] in CLOSERS.values())
            found |= level == 1 and self.tokens[at] in tokens
            if level <= 0:
                break
        return found

    def list_of(self, rule: Callable[[], Any]) -> Any:
        closer = CLOSERS[self.take(self.next)] if self.next in CLOSERS and self.holds(",") else ""
        values = self.separated(rule, ",")
        if closer:
            self.expect(closer)
        return values if len(values) > 1 else values[0]
