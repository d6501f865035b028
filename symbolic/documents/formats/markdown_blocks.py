"""The block structure of Markdown: code, headings, directives and the front matter."""

import re
import textwrap
from itertools import accumulate
from typing import Literal, NamedTuple

from markdown_it import MarkdownIt
from mdit_py_plugins.admon import admon_plugin
from mdit_py_plugins.front_matter import front_matter_plugin

from symbolic.documents.formats.sources import blanked

MOST_NESTED = 6
_PARSER = MarkdownIt("commonmark").use(front_matter_plugin).use(admon_plugin).disable("inline")
# Pandoc's further kinds of item, under which indented text is no code.
_ITEM = re.compile(r"^( {0,3})(\(?([a-zA-Z#@]|[ivx]+|@[\w-]+)[.)]|\(\d+\)|\[\^[^\]\n]+\]:|:) +", re.MULTILINE)
_CODE_DIRECTIVES = re.compile(
    r"code|code-(block|cell)|sourcecode|literalinclude|eval-rst|raw|mermaid|tikz|jupyter-execute|toctree"
    r"|bibliography|tableofcontents|contents|index"
)
_PROSE_CHUNKS = (
    r"theorem|lemma|corollary|proposition|definition|example|exercise|proof|remark|solution|block2?|asis"
)


class Block(NamedTuple):
    """`text` is a heading's title, the name of what opens, or the file to include. `mathematics` stands
    between `start` and `end`, and has its label as `text`."""

    start: int
    end: int
    kind: Literal["code", "heading", "rule", "open", "close", "include", "mathematics", "latex"]
    text: str = ""
    level: int = 0


class Layout:
    """`text` has its code and front matter blanked out. Blocks count only outside formulas, since a row of
    a display may look like a heading or like indented code."""

    def __init__(self, text: str, myst: bool) -> None:
        self.blocks: list[Block] = []
        self.front_matter = ""
        self._myst = myst
        self._lines = text.split("\n")
        self._starts = list(accumulate((len(line) + 1 for line in self._lines), initial=0))
        # Pandoc and knitr take front matter after blank lines too.
        self._parse(next((n for n, line in enumerate(self._lines) if line.strip()), 0), len(self._lines), 0)
        self.blocks.sort(key=lambda block: block.start)
        self.text = "\n".join(self._lines)

    def _add(self, first: int, last: int, *what: str | int) -> None:
        self.blocks.append(Block(self._starts[first], self._starts[last], *what))  # type: ignore

    def _blank(self, first: int, last: int) -> None:
        self._lines[first:last] = map(blanked, self._lines[first:last])

    def _parse(self, top: int, bottom: int, depth: int) -> None:
        source = "\n".join(self._lines[top:bottom])
        tokens = _PARSER.parse(_ITEM.sub(r"\1- ", textwrap.dedent(source) if depth else source))
        for token, following in zip(tokens, [*tokens[1:], None], strict=False):
            first, last = (top + line for line in token.map or (0, 0))
            if token.type == "front_matter" and re.match(r"\s*(#.*\n\s*)*[\w\"'-]+ ?:", token.content):
                self.front_matter += token.content + "\n"
                self._blank(first, last)
            elif token.type == "front_matter" and depth < MOST_NESTED:
                # Text between two rules.
                self._blank(first, first + 1)
                return self._parse(first + 1, bottom, depth + 1)
            elif token.type == "fence":
                closed = last - first > 1 and token.markup in self._lines[last - 1]
                self._fence(token.info.strip(), first, last - closed, depth)
                self._blank(last - closed, last)
            elif token.type == "code_block":
                self._add(first, last, "code")
            elif token.type == "hr":
                self._add(first, last, "rule")
            elif token.type == "admonition_open":
                self._add(first, first + 1, "open", token.meta["tag"])
                self._add(last, last, "close")
            elif (
                token.type == "heading_open"
                and following
                and not re.search(r"\$\$|\\(begin|\[)", following.content)
            ):
                self._add(first, last, "heading", following.content, int(token.tag[1]))

    def _fence(self, info: str, first: int, last: int, depth: int) -> None:
        """The fence's content ends before the line `last`."""
        directive = re.fullmatch(r"\{([\w:=-]+)\}\s*(.*)", info)
        name, argument = directive.groups() if directive else ("math" * (info == "math"), "")
        chunk = re.match(rf"\{{({_PROSE_CHUNKS})\b", info)
        child = re.search(
            r"\bchild\s*[=:]\s*(?:c\()?['\"]?([^'\",}\s]+)", "\n".join([info, *self._options(first, last)])
        )
        options = self._options(first, last) if name else []
        start = first + 1 + len(options)
        if name == "math":
            label = re.search(r"(?:label|name):\s*(\S+)", "\n".join(options))
            inline = self._lines[first].rindex(argument) if argument else len(self._lines[first])
            self._lines[first] = " " * inline + self._lines[first][inline:]
            self._blank(first + 1, start)
            self._add(first, last, "mathematics", label[1] if label else "")
            return
        self._blank(first, start)
        if name in ("=latex", "=tex"):
            self._add(start, last, "latex")
        elif name == "include" or child:
            self._add(first, first + 1, "include", child[1] if child else argument)
            self._blank(start, last)
        elif (chunk or self._is_directive(name)) and depth < MOST_NESTED:
            title = argument if name == "admonition" and argument else name.removeprefix("prf:")
            self._add(first, first + 1, "open", chunk[1] if chunk else title)
            self._parse(start, last, depth + 1)
            self._add(last, last, "close")
        elif name != "=html":
            self._blank(start, last)

    def _is_directive(self, name: str) -> bool:
        """In R Markdown and Quarto, a name in braces is a programming language."""
        return (
            self._myst and not _CODE_DIRECTIVES.fullmatch(name) and name not in ("", "r", "python", "=html")
        )

    def _options(self, first: int, last: int) -> list[str]:
        body = "\n".join(self._lines[first + 1 : last]) + "\n"
        options = re.match(r"\s*---\n(?:.*\n)*?[ \t]*---\n|(?:[ \t]*(?::[\w-]+:|#\|).*\n)*", body)
        return options[0].split("\n")[:-1] if options else []
