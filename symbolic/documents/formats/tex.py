"""The pieces of a .tex file, and of the files that it includes."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pylatexenc import latexwalker, macrospec

from symbolic.documents.formats.pieces import BLOCKS, DISPLAYS, STATEMENTS, Document, Kind
from symbolic.errors import SymbolicError
from symbolic.syntax.macros import DEFINERS, Macros
from symbolic.syntax.scanning import Unreadable, scan
from symbolic.syntax.tokens import spellings

LONGEST_DEFINITION = 4000
MOST_FILES = 500
_VERBATIM = spellings(
    "verbatim verbatim* Verbatim lstlisting minted comment alltt tikzpicture filecontents Sinput Soutput"
)
_HEADINGS: dict[str, Kind] = {"part": "section", "chapter": "section", "section": "section", "item": "item"}
_HEADINGS |= {"subsection": "block", "subsubsection": "block", "paragraph": "item"}
_INCLUDES = ("input", "include", "subfile", "usepackage")


class _Skipped(macrospec.MacroStandardArgsParser):
    """Passes over text that is not LaTeX prose, up to the start of a pattern."""

    def __init__(self, pattern: str) -> None:
        super().__init__()
        self.pattern = re.compile(pattern, re.DOTALL)

    def parse_args(self, w: Any, pos: int, parsing_state: Any = None) -> Any:
        match = self.pattern.match(w.s, pos)
        return macrospec.ParsedMacroArgs(), pos, match.end() - pos if match else 0


class _Definition(macrospec.MacroStandardArgsParser):
    """Passes over a definition, whose braces may hold half an environment."""

    def parse_args(self, w: Any, pos: int, parsing_state: Any = None) -> Any:
        start = w.s.rindex("\\", 0, pos)
        for length in (200, LONGEST_DEFINITION):
            raw = scan(w.s[start : start + length], start)
            try:
                end = Macros().define(raw, 0)
            except Unreadable:
                continue
            return (
                macrospec.ParsedMacroArgs(),
                pos,
                raw[min(end, len(raw)) - 1].at + len(raw[min(end, len(raw)) - 1].text) - pos,
            )
        return macrospec.ParsedMacroArgs(), pos, 0


def _context() -> Any:
    raw = [*_VERBATIM, *(name + star for name in DISPLAYS.split("|") for star in ("", "*"))]
    braces = r"\s*\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}"
    context = macrospec.LatexContextDb()
    context.add_context_category(
        "symbolic",
        macros=[
            *(macrospec.MacroSpec(name[1:], _Definition()) for name in DEFINERS),
            *(macrospec.std_macro(name, "[{") for name in _INCLUDES),
            *(
                macrospec.MacroSpec(name, _Skipped(r"\*?(?:\[.*?\])?(?:\{[^\n]*?\}|(.)[^\n]*?\1)"))
                for name in ("verb", "lstinline")
            ),
            *(
                macrospec.MacroSpec(name, _Skipped(braces))
                for name in ("url", "href", "label", "ref", "eqref", "texttt")
            ),
            *(
                macrospec.MacroSpec(name, _Skipped(rf"{braces}(?:\[.*?\])*{braces}{braces}"))
                for name in ("newenvironment", "renewenvironment")
            ),
            macrospec.MacroSpec("iffalse", _Skipped(r".*?\\(?:fi|else)\b")),
        ],
        environments=[
            macrospec.EnvironmentSpec(name, _Skipped(rf".*?(?=\\end\s*\{{{re.escape(name)}\}})"))
            for name in raw
        ],
    )
    context.set_unknown_macro_spec(macrospec.MacroSpec(""))
    context.set_unknown_environment_spec(macrospec.EnvironmentSpec(""))
    return context


class TexReader:
    def __init__(self, document: Document, main: Path, allowed: Sequence[Path]) -> None:
        self.document, self.folder = document, main.parent
        self.allowed = [folder.resolve() for folder in (main.parent, *allowed)]
        self.context = _context()
        self.open: list[Path] = []
        self.count = 0

    def read(self, path: Path) -> None:
        text = self.document.read(path)
        self.open.append(path.resolve())
        try:
            self.parse(text, self.document.register(text, path))
        except RecursionError:
            raise SymbolicError(f"{path} nests its braces or environments too deeply to read") from None
        self.open.pop()

    def parse(self, text: str, offset: int) -> None:
        walker = latexwalker.LatexWalker(text, latex_context=self.context, tolerant_parsing=True)
        self.walk(walker.get_latex_nodes()[0], text, offset)

    def walk(self, nodes: list[Any], text: str, offset: int) -> None:
        document, resume = self.document, 0
        for node in nodes:
            start, end = node.pos, node.pos + node.len
            if end <= resume:
                continue
            if isinstance(node, latexwalker.LatexCharsNode):
                document.add("prose", offset + start, node.chars)
            elif isinstance(node, latexwalker.LatexCommentNode):
                document.comment(node.comment.lstrip("%"), offset + start + 1)
            elif isinstance(node, latexwalker.LatexMathNode):
                opening, closing = node.delimiters
                body, rest = text[start + len(opening) : end].removesuffix(closing), ""
                if body.count("{") > body.count("}"):
                    # An open brace has swallowed the end of the formula, and what follows.
                    body, _, rest = text[start + len(opening) : end].partition(closing)
                document.formula(node.displaytype, body, offset + start + len(opening))
                if rest:
                    self.parse(rest, offset + end - len(rest))
            elif isinstance(node, latexwalker.LatexMacroNode):
                resume = self.macro(node, text, offset)
            elif isinstance(node, latexwalker.LatexEnvironmentNode):
                self.environment(node, text, offset)
                if node.environmentname == "document":
                    return
            elif isinstance(node, latexwalker.LatexGroupNode):
                self.walk(node.nodelist, text, offset)

    def environment(self, node: Any, text: str, offset: int) -> None:
        name, at = node.environmentname.rstrip("*").lower(), offset + node.pos
        if re.fullmatch(DISPLAYS, name, re.IGNORECASE):
            self.document.formula("display", text[node.pos : node.pos + node.len], at)
        elif node.environmentname not in _VERBATIM:
            kind = "proof" if name == "proof" else "statement" if re.fullmatch(STATEMENTS, name) else "block"
            bounded = kind != "block" or re.fullmatch(BLOCKS, name)
            self.document.add(kind, at) if bounded else None
            self.walk(node.nodelist, text, offset)
            self.document.add("item" if kind == "statement" else "block", at) if bounded else None

    def macro(self, node: Any, text: str, offset: int) -> int:
        """Returns how far it has read."""
        name, start, end = node.macroname, node.pos, node.pos + node.len
        macros = self.document.macros
        if f"\\{name}" in DEFINERS:
            self.document.formula("inline", text[start:end], offset + start)
        elif name in _HEADINGS:
            self.document.add(_HEADINGS[name], offset + start)
        elif name in _INCLUDES:
            if target := re.match(
                r"\\\w+\s*(?:\[.*?\])?\s*(?:\{(.*?)\}|([\w./-]+))", text[start : start + 500], re.DOTALL
            ):
                self.include(name, target[1] or target[2] or "", offset + start)
        elif re.match(rf"\\begin\{{({DISPLAYS})\*?\}}|\\\[", macros.body_of(f"\\{name}")):
            # A shorthand such as \be ... \ee, or one that takes the whole display as its argument.
            closes = (
                m
                for m in re.finditer(r"\\end\{\w+\*?\}|\\[a-zA-Z]+", text[end : end + 20_000])
                if re.match(rf"\\end\{{({DISPLAYS})|\\\]", macros.body_of(m[0]) or m[0])
            )
            whole = re.match(
                r"\{(?:[^{}]|\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\})*\}", text[end : end + 20_000]
            )
            if last := whole if "#1" in macros.body_of(f"\\{name}") else next(closes, None):
                self.document.formula("display", text[start : end + last.end()], offset + start)
                return end + last.end()
        return end

    def include(self, command: str, names: str, at: int) -> None:
        where = self.document.place(at)
        for name in map(str.strip, names.split(",") if command == "usepackage" else [names]):
            suffix = ".sty" if command == "usepackage" else ".tex"
            paths = (
                [self.folder / name]
                if name.endswith(suffix)
                else [self.folder / f"{name}{suffix}", self.folder / name]
            )
            if not any(paths[0].resolve().is_relative_to(folder) for folder in self.allowed):
                raise SymbolicError(
                    f"{where}: {name} is outside the document's folder; allow its folder with --allow-input"
                )
            path = next(
                (
                    p
                    for p in paths
                    if p.is_file() and any(p.resolve().is_relative_to(f) for f in self.allowed)
                ),
                None,
            )
            self.count += path is not None
            if path is None:
                self.document.warnings += [f"{where}: {name} was not found, so it was not read"] * (
                    suffix == ".tex"
                )
            elif path.resolve() in self.open:
                raise SymbolicError(f"{where}: {name} includes itself, directly or through other files")
            elif self.count > MOST_FILES:
                raise SymbolicError(f"{where}: a document includes at most {MOST_FILES} files")
            else:
                self.read(path)
