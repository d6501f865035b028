"""The pieces of Markdown, Quarto and the Markdown cells of a notebook."""

import re
import warnings
from itertools import accumulate
from pathlib import Path

from markdown_it import MarkdownIt
from mdit_py_plugins.front_matter import front_matter_plugin

from symbolic.documents.formats.pieces import BLOCKS, DISPLAYS, STATEMENTS, Document, Kind
from symbolic.errors import SymbolicError

# The block parser finds code and headings, but keeps no offsets inside a paragraph; this pattern does.
_SPANS = re.compile(
    rf"""<!--(?P<comment>.*?)(?:-->|\Z)
    | (?P<code>(?P<ticks>`+)(?:[^\n]|\n(?!\n)){{1,2000}}?(?P=ticks)
        | <(?P<tag>pre|code|script)\b.*?(?:</(?P=tag)>|\Z) | \\\$)
    | \$\$(?P<display>.{{0,50000}}?)\$\$
    | \\\\?\[(?P<bracketed>(?:[^\n]|\n(?!\n)){{0,5000}}?)\\\\?\]
    | (?P<environment>\\begin\{{(?P<name>(?:{DISPLAYS})\*?)\}}.{{0,50000}}?\\end\{{(?P=name)\}})
    | \$(?P<inline>(?:[^$\\\n]|\\.|\n(?!\n))+)\$(?!\d)
    | \\\((?P<parenthesised>[^\n]{{0,2000}}?)\\\)
    | ^(?P<definition>\\(?:(?:re)?newcommand|def|DeclareMathOperator)\b[^\n]*)
    | ^(?:[*_]{{1,2}}|:::+\s*\{{?[.\#]?)(?P<label>(?i:{STATEMENTS}|{BLOCKS}|proof))\b
    | ^[ ]{{0,3}}(?P<item>\(?\d+[a-z]?[.)]|[*+-])[ ]
    """,
    re.DOTALL | re.MULTILINE | re.VERBOSE,
)
_FORMULAS: dict[str, Kind] = dict.fromkeys(("display", "bracketed", "environment"), "display")
_FORMULAS |= dict.fromkeys(("inline", "parenthesised", "definition"), "inline")


def _blanked(line: str) -> str:
    return " " * len(line)


def _blocks(text: str) -> tuple[str, list[tuple[int, int, Kind | None]]]:
    """The text with fenced code blanked out, and the spans of its headings and its indented code.

    Those spans count only outside formulas: a row of a display may look like either.
    """
    lines = text.split("\n")
    starts = list(accumulate((len(line) + 1 for line in lines), initial=0))
    spans: list[tuple[int, int, Kind | None]] = []
    for token in MarkdownIt("commonmark").use(front_matter_plugin).disable("inline").parse(text):
        first, last = token.map or (0, 0)
        if token.type == "fence" and token.info.strip() in ("math", "{math}"):
            for fence in (first, last - 1):
                lines[fence] = "$$".ljust(len(lines[fence]))
        elif token.type in ("fence", "front_matter"):
            lines[first:last] = map(_blanked, lines[first:last])
        elif token.type == "code_block":
            spans.append((starts[first], starts[last], None))
        elif token.type == "heading_open" and not re.search(r"\$\$|\\(begin|\[)", "".join(lines[first:last])):
            spans.append((starts[first], starts[last], "section" if token.tag in ("h1", "h2") else "block"))
        elif token.type == "blockquote_open":
            lines[first:last] = [
                re.sub(r"^[ >]+", lambda m: _blanked(m[0]), line) for line in lines[first:last]
            ]
    return "\n".join(lines), spans


def read_markdown(document: Document, text: str, path: Path, cell: int | None = None) -> None:
    offset, place = document.register(text, path, cell), 0
    text, spans = _blocks(text)
    match = _SPANS.search(text)
    for start, end, kind in [*spans, (len(text), len(text), None)]:
        while match and match.start() < start:
            _add_prose(document, text[place : match.start()], offset + place)
            _add_span(document, match, offset)
            place, match = match.end(), _SPANS.search(text, match.end())
        if start >= place:
            _add_prose(document, text[place:start], offset + place)
            if kind:
                document.add(kind, offset + start)
                document.add("prose", offset + start, text[start:end].replace("$", "").strip() + ". ")
            place = end
            match = _SPANS.search(text, end) if match and match.start() < end else match


def _add_prose(document: Document, prose: str, at: int) -> None:
    document.add("prose", at, re.sub(r"\]\([^()\s]*\)|\[|\{#[\w-]*\}", "", prose))


def _add_span(document: Document, match: re.Match[str], offset: int) -> None:
    name = next(group for group, value in match.groupdict().items() if value is not None)
    content, at = match[name], offset + match.start(name)
    # Markdown escapes a plain bracket in the same way, as in \[1\].
    if name in _FORMULAS and (name != "bracketed" or re.search(r"[=<>^\\]", content)):
        document.formula(_FORMULAS[name], content, at)
    elif name == "comment":
        document.comment(content, at)
    elif name == "label":
        word = content.lower()
        document.add(
            "proof" if word == "proof" else "statement" if re.fullmatch(STATEMENTS, word) else "block", at
        )
    elif name == "item":
        document.add("item", at)


def read_notebook(document: Document, text: str, path: Path) -> None:
    import nbformat

    try:
        with warnings.catch_warnings(action="ignore"):
            cells = [(cell.cell_type, str(cell.source)) for cell in nbformat.reads(text, as_version=4).cells]
    except (
        ValueError,
        AttributeError,
        TypeError,
        KeyError,
        RecursionError,
        nbformat.ValidationError,
    ) as error:
        raise SymbolicError(f"{path} is not a Jupyter notebook: {str(error)[:80]}") from None
    for number, (kind, source) in enumerate(cells, 1):
        if kind == "markdown" or source.startswith("%%latex"):
            read_markdown(document, re.sub(r"\r\n?", "\n", source) + "\n\n", path, number)
