"""The commands with which one LaTeX file reads another."""

import os
import re
from collections.abc import Callable
from pathlib import Path

from symbolic.documents.formats.pieces import Document
from symbolic.documents.formats.sources import blanked
from symbolic.syntax.macros.expansion import Expander, use_package
from symbolic.syntax.macros.stream import name_of, tokens_of
from symbolic.syntax.macros.table import Macro, commands
from symbolic.syntax.scanning import Token

_IMPORTS = commands("import subimport inputfrom subinputfrom includefrom subincludefrom")
_PACKAGES = commands("usepackage RequirePackage documentclass LoadClass")
_INPUTS = commands("input include subfile subfileinclude InputIfFileExists SweaveInput includestandalone")
FILE_COMMANDS = _INPUTS | _IMPORTS | _PACKAGES | {r"\IfFileExists"}
_PICTURES = (".pdf_tex", ".pdf_t", ".pstex_t", ".eps_tex", ".pgf", ".tikz", ".bbl")
_CHUNK = re.compile(r"^[ \t]*<<(.*)>>=.*\n(?:(?![ \t]*(?:@|<<.*>>=)).*\n)*(?:[ \t]*@)?", re.MULTILINE)


class Inputs:
    """`folder` is where TeX would run."""

    def __init__(self, document: Document, folder: Path, reader: Callable[[str, Path], None]) -> None:
        self.document, self.reader = document, reader
        self._folders = [folder]
        self._class_options: list[Token] = []

    def run(self, token: Token, tex: Expander, path: Path) -> None:
        """Follows a command that stands in the file `path`."""
        command, stream = token.text, tex.stream
        stream.take("*")
        options, name = stream.optional() or [], _file_name(tex)
        if command in _PACKAGES:
            self._class_options += [*options, *tokens_of(",")] * (command == r"\documentclass")
            for package in map(str.strip, name.split(",")):
                tex.macros.define(r"\@options", Macro([*self._class_options, *options]))
                self._package(package, ".cls" if "lass" in command else ".sty", token.at, path)
        elif command in _IMPORTS:
            name, folder = _file_name(tex), self._folders[-1 if "sub" in command else 0] / name
            self._folders.append(folder)
            self._input(name, token.at, path)
            self._folders.pop()
        elif command.endswith("IfFileExists"):
            yes, no = stream.argument(), stream.argument()
            exists = any(map(os.path.isfile, self._candidates(name, ".tex", path)))
            stream.push(yes if exists or name.endswith(".sty") else no)
            if exists and command in _INPUTS:
                self._input(name, token.at, path)
        elif not name.endswith(_PICTURES):
            self._input(name, token.at, path)

    def _candidates(self, name: str, suffix: str, path: Path) -> list[Path]:
        names = [name] if name.endswith(suffix) else [name + suffix, name]
        names += [name.removesuffix(suffix) + ".Rnw"] * (suffix == ".tex")
        return [folder / each for folder in (*self._folders[::-1], path.parent) for each in names]

    def _package(self, name: str, suffix: str, at: int, path: Path) -> None:
        document = self.document
        if name in document.macros.packages or use_package(document.macros, name):
            return
        with document.quietly():
            omission = document.sources.include(self._candidates(name + suffix, suffix, path), self.reader)
        # A package that is named without a folder, and is not here, is an installed one.
        if omission and (omission.code != "missing-file" or "/" in name):
            document.warn(at, omission.code, f"{name} {omission.message}")

    def _input(self, name: str, at: int, path: Path) -> None:
        if omission := self.document.sources.include(self._candidates(name, ".tex", path), self.reader):
            self.document.warn(at, omission.code, f"{name} {omission.message}")


def _file_name(tex: Expander) -> str:
    stream = tex.stream
    if stream.peek() == "{":
        return name_of(tex.fully(stream.argument())).strip('"')
    name = ""
    while re.fullmatch(r"[\w./-]", stream.peek(past_blanks=not name)):
        name += stream.token().text
    return name


def without_chunks(text: str) -> str:
    r"""Sweave with its code blanked out, but for an \input of each child document."""

    def blank(chunk: re.Match[str]) -> str:
        child = re.search(r"child\s*=\s*['\"](.+?)['\"]", chunk[1])
        command = rf"\input{{{child[1]}}}" if child else ""
        return command + blanked(chunk[0])[len(command) :]

    return _CHUNK.sub(blank, text + "\n")
