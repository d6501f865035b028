"""The texts that a document is made of: which files may be read, and where an offset lies."""

from __future__ import annotations

import bisect
import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from symbolic.errors import SymbolicError

SWEAVE = (".rnw", ".snw")
LATEX = (".tex", ".ltx", *SWEAVE)
SUFFIXES = (*LATEX, ".md", ".markdown", ".qmd", ".rmd", ".rmarkdown", ".ipynb")
MAX_BYTES = 5_000_000
# Notebooks hold their plots, so they are allowed more.
MAX_NOTEBOOK_BYTES = 100_000_000
MOST_FILES = 2000
MOST_NESTED = 40


@dataclass(frozen=True)
class Place:
    """A line of a file, or of a notebook's cell, and a column in characters. All count from 1."""

    file: str
    line: int
    cell: int | None = None
    column: int = 1

    def __str__(self) -> str:
        cell = "" if self.cell is None else f"cell {self.cell}:"
        return f"{self.file}:{cell}{self.line}"


@dataclass(frozen=True)
class Omission:
    """Something that could not be read or followed, and that may hold mathematics."""

    code: str
    message: str
    place: Place | None = None

    def __str__(self) -> str:
        return f"{self.place}: {self.message}" if self.place else self.message


@dataclass
class _Text:
    offset: int
    text: str
    file: str
    cell: int | None
    line_starts: list[int] = field(default_factory=list)


def read_text(path: Path) -> str:
    limit = MAX_NOTEBOOK_BYTES if path.suffix.lower() == ".ipynb" else MAX_BYTES
    try:
        if path.exists() and not path.is_file():
            raise SymbolicError(f"{path} is not a file")
        if path.stat().st_size > limit:
            raise SymbolicError(f"{path} is larger than the limit of {limit // 10**6} MB")
        text = path.read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        raise SymbolicError(f"cannot read {path}: {error.strerror}") from None
    if "\0" in text:
        raise SymbolicError(f"{path} is not UTF-8 text: it holds null bytes; save it as UTF-8")
    return text


def blanked(text: str) -> str:
    """Blanks in place of some text, so that what follows it keeps its offset."""
    return re.sub(r"[^\n]", " ", text)


def resolved(path: Path) -> Path:
    return Path(os.path.realpath(path))


class Sources:
    """Each text gets offsets of its own, so an offset names a place. Files are read only from `folders`."""

    def __init__(self, folders: Sequence[Path]) -> None:
        self.folders = [resolved(folder) for folder in folders]
        self.warnings: list[Omission] = []
        # Every file that was named, and those being read now.
        self.files: set[Path] = set()
        # Those of them that were read for more than their definitions.
        self.shown: set[Path] = set()
        self.open: list[Path] = []
        # Texts that stand in for files, as an editor's buffer does.
        self.unsaved: dict[Path, str] = {}
        self._texts: list[_Text] = []
        self._size = self._count = 0

    def register(self, text: str, file: Path, cell: int | None = None) -> int:
        """The offset of the text's first character."""
        if self._size + len(text) > 2 * MAX_BYTES:
            raise SymbolicError(
                f"{file} brings the document past the limit of {2 * MAX_BYTES // 10**6} MB of text"
            )
        self._texts.append(_Text(self._size, text, str(file), cell))
        self._size += len(text) + 1
        return self._texts[-1].offset

    def _holding(self, offset: int) -> _Text:
        return self._texts[max(bisect.bisect_right(self._texts, offset, key=lambda t: t.offset) - 1, 0)]

    def place(self, offset: int) -> Place:
        source = self._holding(offset)
        starts = source.line_starts = source.line_starts or [
            m.end() for m in re.finditer("\\A|\n", source.text)
        ]
        line = bisect.bisect_right(starts, offset - source.offset)
        return Place(source.file, line, source.cell, offset - source.offset - starts[line - 1] + 1)

    def text(self, start: int, end: int) -> str:
        source = self._holding(start)
        return source.text[start - source.offset : end - source.offset]

    def line(self, offset: int) -> str:
        source = self._holding(offset)
        start, end = offset - source.offset - self.place(offset).column + 1, offset - source.offset
        return source.text[start : found if (found := source.text.find("\n", end)) >= 0 else None]

    def warn(self, at: int, code: str, message: str) -> None:
        self.warnings.append(Omission(code, message, self.place(at)))

    def allows(self, path: Path) -> bool:
        return any(map(resolved(path).is_relative_to, self.folders))

    def read(self, path: Path, reader: Callable[[str, Path], None]) -> None:
        self.files.add(resolved(path))
        self.open.append(resolved(path))
        try:
            reader(self.unsaved[self.open[-1]] if self.open[-1] in self.unsaved else read_text(path), path)
        finally:
            self.open.pop()

    def include(self, candidates: Sequence[Path], reader: Callable[[str, Path], None]) -> Omission | None:
        """Reads the first of some files that exists, or says why none was read."""
        found = [Path(os.path.normpath(path)) for path in candidates if os.path.isfile(path)]
        self.files.update(map(resolved, found[:1]))
        self._count += bool(found)
        if not found:
            return Omission("missing-file", "was not found, so it was not read")
        if not self.allows(found[0]):
            return Omission("outside-project", "is outside the project; allow its folder with --allow-input")
        if resolved(found[0]) in self.open:
            return Omission("unread-file", "includes itself, directly or through other files")
        if self._count > MOST_FILES or len(self.open) > MOST_NESTED:
            return Omission(
                "unread-file", f"is past the limit of {MOST_FILES} files, nested {MOST_NESTED} deep"
            )
        try:
            self.read(found[0], reader)
        except SymbolicError as error:
            return Omission("unread-file", f"could not be read: {error}")
        return None
