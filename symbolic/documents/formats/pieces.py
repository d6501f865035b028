"""A document as a run of formulas, prose, hints and boundaries, whatever its format."""

from __future__ import annotations

import bisect
import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from symbolic.errors import SymbolicError
from symbolic.syntax.macros import EndlessMacro, Macros
from symbolic.syntax.scanning import Token, Unreadable, scan
from symbolic.syntax.tokens import tokenise

MAX_BYTES = 5_000_000
# Notebooks hold their plots, so they are allowed more.
MAX_NOTEBOOK_BYTES = 100_000_000
DISPLAYS = "equation|align|alignat|flalign|gather|multline|eqnarray|IEEEeqnarray|dmath|displaymath"
STATEMENTS = "theorem|thm|lemma|lem|proposition|prop|corollary|cor|claim|result"
BLOCKS = "definition|defn|example|exercise|problem|remark|solution|question"
HINT = re.compile(r"\s*symbolic:\s*(.*?)\s*", re.DOTALL)

Kind = Literal["display", "inline", "prose", "hint", "section", "block", "statement", "proof", "end", "item"]


@dataclass(frozen=True)
class Place:
    """A line of a file, from 1. In a notebook it is a line of a cell, also from 1."""

    file: str
    line: int
    cell: int | None = None
    column: int = 1

    def __str__(self) -> str:
        return (
            f"{self.file}:{self.line}" if self.cell is None else f"{self.file}:cell {self.cell}:{self.line}"
        )


@dataclass
class Piece:
    kind: Kind
    at: int
    text: str = ""
    tokens: list[Token] = field(default_factory=list)
    error: Unreadable | None = None
    level: int = 0
    labels: list[tuple[int, str]] = field(default_factory=list)


class Document:
    """Collects the pieces. Each text that is added gets offsets of its own, so an offset names a place."""

    def __init__(self) -> None:
        self.pieces: list[Piece] = []
        self.macros = Macros()
        self.warnings: list[str] = []
        self._starts: list[int] = []
        self._places: list[Place] = []
        self._size = 0
        # The offset of each formula, with its place among the pieces.
        self._formulas: list[tuple[int, int]] = []
        self._expanded: dict[int, list[Token]] = {}

    def read(self, path: Path) -> str:
        limit = MAX_NOTEBOOK_BYTES if path.suffix.lower() == ".ipynb" else MAX_BYTES
        try:
            if path.exists() and not path.is_file():
                raise SymbolicError(f"{path} is not a file")
            if path.stat().st_size > limit:
                raise SymbolicError(f"{path} is larger than the limit of {limit // 10**6} MB")
            text = path.read_text(encoding="utf-8-sig")
        except UnicodeDecodeError as error:
            raise SymbolicError(f"{path} is not UTF-8 (see byte {error.start}); save it as UTF-8") from None
        except OSError as error:
            raise SymbolicError(f"cannot read {path}: {error.strerror}") from None
        if "\0" in text:
            raise SymbolicError(f"{path} is not UTF-8 text: it holds null bytes; save it as UTF-8")
        return text

    def register(self, text: str, file: Path, cell: int | None = None) -> int:
        """The offset of the text's first character."""
        offset, self._size = self._size, self._size + len(text) + 1
        if self._size > 2 * MAX_BYTES:
            raise SymbolicError(
                f"{file} brings the document past the limit of {2 * MAX_BYTES // 10**6} MB of text"
            )
        for line, start in enumerate([0, *(match.end() for match in re.finditer("\n", text))], 1):
            self._starts.append(offset + start)
            self._places.append(Place(str(file), line, cell))
        return offset

    def place(self, offset: int) -> Place:
        line = max(bisect.bisect_right(self._starts, offset) - 1, 0)
        return replace(self._places[line], column=offset - self._starts[line] + 1)

    def source(self, span: tuple[int, int]) -> str:
        """The LaTeX of a span within one formula, with the document's macros expanded."""
        raw = self._expanded.get(self.order(span[0])[0], [])
        return "".join(t.text + " " * t.text[1:].isalpha() for t in raw if span[0] <= t.at < span[1])

    def order(self, offset: int) -> tuple[int, int]:
        """A key that sorts offsets as they are read, with an included file where it is included."""
        place = max(bisect.bisect_right(self._formulas, offset, key=lambda formula: formula[0]) - 1, 0)
        return self._formulas[place][1], offset

    def add(self, kind: Kind, at: int, text: str = "") -> None:
        self.pieces.append(Piece(kind, at, text))

    def comment(self, text: str, at: int) -> None:
        if hint := HINT.fullmatch(text):
            self.formula("hint", hint[1], at + hint.start(1))

    def formula(self, kind: Kind, text: str, at: int) -> None:
        for comment in re.finditer(r"(?<!\\)%(.*)", text):
            self.comment(comment[1], at + comment.start(1))
        piece = Piece(kind, at, text)
        start = len(text.split()[0]) if kind == "hint" and text else 0
        try:
            raw = self._expanded[len(self.pieces)] = self.macros.expanded(scan(text[start:], at + start))
            piece.tokens = tokenise(raw)
        except Unreadable as error:
            piece.error = error
        except EndlessMacro as error:
            raise SymbolicError(f"{self.place(error.at)}: {error}") from None
        bisect.insort(self._formulas, (at, len(self.pieces)))
        self.pieces.append(piece)
