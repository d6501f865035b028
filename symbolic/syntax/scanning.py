"""The characters and commands of a text, as TeX sees them."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from symbolic.errors import SymbolicError

_RAW = re.compile(r"%[^\n]*\n?|\\[a-zA-Z]+|\\.|\.\.\.|:=|=:|<=|>=|\s+|.", re.DOTALL)


class Unreadable(SymbolicError):
    """Text that has no reading. `at` is the offset of the trouble."""

    def __init__(self, message: str, at: int = 0) -> None:
        super().__init__(message)
        self.at = at


class Token(NamedTuple):
    """`kind` is letter, digit, word (an upright name), prose, run (of letters) or mark."""

    text: str
    at: int
    kind: str = "mark"
    # Whether it follows a thin space or the like.
    spaced: bool = False
    # Where its source ends. What a macro adds spans the macro's whole use, arguments included.
    end: int = 0
    # What the text leaves out: that a product sign is a "cross", that a "reason" stands by the token, that
    # a bracket after a minus is a "brace", or that a quad is a "gap" made of smaller spaces.
    note: str = ""


def scan(text: str, offset: int = 0) -> list[Token]:
    """The characters and commands of `text` as TeX sees them, without comments."""
    return [
        Token(" " if match[0].isspace() else match[0], offset + match.start(), end=offset + match.end())
        for match in _RAW.finditer(text)
        if match[0][0] != "%"
    ]


def argument(raw: list[Token], start: int, opening: str = "{", closing: str = "}") -> tuple[list[Token], int]:
    """The tokens of the argument at `start`, without its braces, and where the text goes on."""
    start = skip_blanks(raw, start)
    if start >= len(raw):
        raise Unreadable("a command lacks its argument", raw[-1].at)
    if raw[start].text != opening:
        return [raw[start]], start + 1
    depth = 0
    for end in range(start, len(raw)):
        depth += (raw[end].text == opening) - (raw[end].text == closing)
        if depth == 0:
            return raw[start + 1 : end], end + 1
    raise Unreadable(f"this {opening} is never closed", raw[start].at)


def skip_blanks(raw: list[Token], start: int) -> int:
    while start < len(raw) and raw[start].text == " ":
        start += 1
    return start


def spelled(tokens: Iterable[Token]) -> str:
    return "".join([token.text for token in tokens])
