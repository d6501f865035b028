"""The tree of a formula as it is typed, before any name has a meaning."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

_ACCENTED = re.compile(r"\\(bar|hat|tilde|check|dot|breve)\{(.*)\}")
_MARKS = {r"\cdot": "*", r"\dots": "...", r"\le": "<=", r"\ge": ">=", r"\ne": "!="}


def in_its_font(text: str) -> str:
    r"""`\mathbb{E}` as 𝔼."""

    def letter(match: re.Match[str]) -> str:
        name = f"{'SCRIPT' if match[1] == 'cal' else 'DOUBLE-STRUCK'} CAPITAL {match[2]}"
        try:
            return unicodedata.lookup(f"MATHEMATICAL {name}")
        except KeyError:  # A few of these letters are older than the rest.
            return unicodedata.lookup(name)

    return re.sub(r"\\math(cal|bb)\{([A-Z])\}", letter, text)


@dataclass(frozen=True)
class Node:
    """A piece of a formula. Two nodes are equal when they spell the same thing.

    | kind | text | args |
    |---|---|---|
    | number, label, mark | as typed | |
    | name, word | the letter or the upright word | the pieces of its subscript |
    | add | | terms |
    | term | its sign | what stands side by side: factors, operators, and marks such as `/` |
    | group | its two brackets | items, with the marks that part them |
    | relation | | sides, with the marks that part them |
    | operator | `\\sum`, `\\prod`, `\\lim` | what is below, what is above |
    | integral | | below, above, integrand, variable |
    | derivative | | what is differentiated (nothing, for a prefix), then a variable for each order |
    | at | | a formula, below, above |
    | cases | | value, condition, value, ... |
    | power, frac, root, binom, factorial, transpose, differential, and, or, not | | operands |
    """

    kind: str
    text: str = ""
    args: tuple[Node, ...] = ()
    at: int = field(default=0, compare=False)
    spaced: bool = field(default=False, compare=False)

    def __bool__(self) -> bool:
        return self.kind != "nothing"

    def walk(self) -> Iterator[Node]:
        yield self
        for arg in self.args:
            yield from arg.walk()

    @property
    def is_name(self) -> bool:
        return self.kind in ("name", "word")

    def is_mark(self, *texts: str) -> bool:
        return self.kind == "mark" and self.text in texts

    @property
    def items(self) -> tuple[Node, ...]:
        """What a group or a relation holds, without the marks between."""
        return self.args[::2]

    @property
    def marks(self) -> tuple[str, ...]:
        return tuple(mark.text for mark in self.args[1::2] if self.kind in ("group", "relation"))

    @property
    def is_index_range(self) -> bool:
        r"""Whether this is `i \in \{1, \dots, n\}`."""
        listed = self.marks == (r"\in",) and re.match(r"\(1,(2,)?\.\.\.,", str(self.items[1]))
        return bool(listed) and self.items[0].is_name and not self.items[0].args

    @property
    def factors(self) -> tuple[Node, ...]:
        return self.args if self.kind == "term" and self.text == "+" else (self,)

    @property
    def core(self) -> Node:
        """This node without the powers and factorials that follow it."""
        return self.args[0].core if self.kind in ("power", "factorial") else self

    def __str__(self) -> str:
        """A plain spelling, which does not tell round brackets from square ones."""
        parts = [str(arg) for arg in self.args]
        if self.is_name:
            stem = _ACCENTED.sub(r"\2_\1", in_its_font(self.text)).replace("\\", "")
            return stem + (f"_{''.join(parts)}" if parts else "")
        if self.kind == "call":
            return "".join(parts)
        if self.text == ANGLES:
            return f"<{''.join(parts)}>"
        if self.kind == "group":
            opening, closing = self.text.split() if self.text[0] == "|" or "l" in self.text else "()"
            return "".join([opening, *parts, closing])
        if self.kind == "term":
            return self.text.strip("+") + "".join(parts)
        if self.kind == "add":
            return "+".join(parts).replace("+-", "-")
        if self.kind == "power":
            return f"{parts[0]}^{parts[1]}" if len(parts[1]) == 1 else f"{parts[0]}^({parts[1]})"
        if self.kind == "mark" and self.text[1:].isalpha():
            return _MARKS.get(self.text, f" {self.text[1:]} ")
        if self.kind == "frac":
            return "/".join(
                part if arg.core.kind in ("name", "number", "group") else f"({part})"
                for part, arg in zip(parts, self.args, strict=True)
            )
        if self.kind == "relation" or not parts:
            return self.text.lstrip("\\") + "".join(parts)
        return f"{self.text.lstrip(chr(92)) or self.kind}({','.join(parts)})"


NOTHING = Node("nothing")
ANGLES = r"\langle \rangle"


def term(factors: Sequence[Node], sign: str = "+") -> Node:
    if len(factors) == 1 and sign == "+" and factors[0].kind not in ("operator", "mark"):
        return factors[0]
    return Node("term", sign, tuple(factors), factors[0].at)


def related(left: Node, sign: str, right: Node) -> Node:
    return Node("relation", "", (left, Node("mark", sign), right), left.at)


def unbraced(node: Node) -> Node:
    while node.kind == "group" and node.text == "{ }" and len(node.args) == 1:
        node = node.args[0]
    return node
