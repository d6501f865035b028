"""The macros that a Markdown page gets from its front matter and from its project's settings."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from symbolic.documents.formats.pieces import Document
from symbolic.documents.formats.sources import resolved
from symbolic.documents.formats.tex import TexReader
from symbolic.syntax.macros.definitions import DEFINERS
from symbolic.syntax.macros.expansion import use_package
from symbolic.syntax.macros.formulas import formula_of

_PROJECT_FILES = (
    "_quarto.y*ml _metadata.y*ml _output.y*ml _config.y*ml myst.yml conf.py _includes/*.html _layouts/*.html"
)
_HEADERS = re.compile(r"(include-)?(in.header|before.body)|header-includes|metadata-files")
_STRING = r"""r?"(?:[^"\\\n]|\\.)*"|r?'(?:[^'\\\n]|\\.)*'"""
# One entry of the table of macros that MathJax and KaTeX take, in JavaScript or Python.
_ENTRY = re.compile(
    rf"""(?:[\s,]|(?://|\#).*)*(?P<name>\w+|{_STRING})\s*:\s*
    (?:(?P<body>{_STRING})|\[\s*(?P<listed>{_STRING})\s*(?:,\s*(?P<count>\d)\s*)?(?:,\s*(?P<default>{_STRING})\s*)?,?\s*\])""",
    re.VERBOSE,
)


class MacroSettings:
    """`folders` run from the page's own up to the top of its project."""

    def __init__(self, document: Document, page: Path) -> None:
        self.document, self.page = document, resolved(page)
        self.folders = [folder for folder in self.page.parents if document.sources.allows(folder)]

    def of_project(self) -> None:
        for folder in reversed(self.folders):
            for path in (path for pattern in _PROJECT_FILES.split() for path in sorted(folder.glob(pattern))):
                self._follow(path)
            # bookdown joins its chapters into one page, behind the index.
            if any(folder.glob("_bookdown.y*ml")) and folder / "index.Rmd" != self.page:
                self._follow(folder / "index.Rmd")

    def of_page(self, front_matter: str, at: int) -> None:
        if front_matter and not self._of_yaml(front_matter, self.page.parent):
            self._definitions(front_matter, self.page)

    def of_markup(self, text: str, path: Path) -> None:
        """From HTML, JavaScript or Python, none of which is run."""
        for table in re.finditer(r"""(?i)macros["']?\s*[:=]\s*\{""", text):
            position = table.end()
            while entry := _ENTRY.match(text, position):
                position, body, default = entry.end(), entry["body"] or entry["listed"], entry["default"]
                value = [_unquoted(body), entry["count"] or 0, *([_unquoted(default)] if default else [])]
                self._define(_unquoted(entry["name"]), value)
        if re.search(r"\[tex\]/physics", text):
            use_package(self.document.macros, "physics")
        self._definitions(text, path)

    def _follow(self, path: Path) -> None:
        with self.document.quietly():
            self.document.sources.include([path], self._of_file)

    def _of_file(self, text: str, path: Path) -> None:
        suffix = path.suffix.lower()
        if suffix in (".yml", ".yaml"):
            self._of_yaml(text, path.parent)
        elif suffix in (".tex", ".sty"):
            TexReader(self.document, path.parent).read(text, path)
        else:
            if front_matter := re.match(r"---\n(.*?)\n---", text, re.DOTALL):
                self._of_yaml(front_matter[1], path.parent)
            self.of_markup(text, path)

    def _of_yaml(self, text: str, folder: Path) -> bool:
        if not re.search(r"\\|(?i:macros)|math:|header|body|metadata-files", text):
            return True
        import yaml

        try:
            settings = yaml.load(text, yaml.BaseLoader)  # Makes strings, lists and dictionaries, no more.
        except (yaml.YAMLError, RecursionError):
            return False
        for keys, value in _leaves(settings, (), set()):
            if len(keys) > 1 and keys[-2].lower() in ("macros", "math"):
                self._define(keys[-1], value)
            for text in value if isinstance(value, list) else [value]:
                if "\\" in text:
                    self.of_markup(text, self.page)
                elif any(map(_HEADERS.fullmatch, keys)):
                    self._follow(folder / text)
        return True

    def _definitions(self, text: str, path: Path) -> None:
        commands = [
            m
            for m in re.finditer(r"(?<!\\)\\[a-zA-Z]+", text)
            if m[0] in (*DEFINERS, r"\usepackage", r"\input")
        ]
        offset, position = self.document.register(text, path) if commands else 0, 0
        with self.document.quietly():
            for command in commands:
                if command.start() >= position:
                    position = TexReader(self.document, path.parent).command(
                        text, offset, command.start(), path
                    )

    def _define(self, name: str, value: Any) -> None:
        """A body, or a list of the body, the number of arguments and the default of the first."""
        body, count, *default = (
            [*value, 0][: max(len(value), 2)] if isinstance(value, list) and value else (value, 0)
        )
        count = int(count) if str(count).isdecimal() else 0
        count = count or max(map(int, re.findall(r"#([1-9])", str(body))), default=0)
        optional = "".join(f"[{{{each}}}]" for each in default[:1])
        name = "\\" + name.lstrip("\\")
        formula_of(rf"\newcommand{{{name}}}[{count}]{optional}{{{body}}}", 0, self.document.macros)


def _leaves(
    value: Any, keys: tuple[str, ...], seen: set[int]
) -> Iterator[tuple[tuple[str, ...], str | list[str]]]:
    """Each string or list of strings, with the keys that lead to it. An alias is followed only once."""
    if isinstance(value, str):
        yield keys, value
    elif id(value) not in seen:
        seen.add(id(value))
        if isinstance(value, dict):
            for key, item in value.items():
                yield from _leaves(item, (*keys, key), seen)
        elif isinstance(value, list):
            yield keys, [item for item in value if isinstance(item, str)]
            for item in (item for item in value if not isinstance(item, str)):
                yield from _leaves(item, keys, seen)


def _unquoted(literal: str) -> str:
    if literal[-1] not in "\"'":
        return literal
    return literal[2:-1] if literal[0] == "r" else re.sub(r"\\([\\'\"])", r"\1", literal[1:-1])
