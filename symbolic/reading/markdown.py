"""The pieces of Markdown, Quarto and the Markdown cells of a notebook."""

import re
import warnings
from pathlib import Path

from markdown_it import MarkdownIt
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.front_matter import front_matter_plugin

from symbolic.errors import SymbolicError
from symbolic.reading.pieces import BLOCKS, DISPLAYS, STATEMENTS, Document, Kind

# The block parser finds code and headings, but keeps no offsets inside a paragraph; this pattern does.
_SPANS = re.compile(
    rf"""<!--(?P<comment>.*?)(?:-->|\Z)
    | (?P<code>(?P<ticks>`+)(?:[^\n]|\n(?!\n)){{1,2000}}?(?P=ticks) | <(?P<tag>pre|code|script)\b.*?(?:</(?P=tag)>|\Z) | \\\$)
    | \$\$(?P<display>.{{0,50000}}?)\$\$
    | \\\\?\[(?P<bracketed>(?:[^\n]|\n(?!\n)){{0,5000}}?)\\\\?\]
    | (?P<environment>\\begin\{{(?P<name>(?:{DISPLAYS})\*?)\}}.{{0,50000}}?\\end\{{(?P=name)\}})
    | \$(?P<inline>(?:[^$\\\n]|\\.|\n(?!\n))+)\$(?!\d)
    | \\\((?P<parenthesised>[^\n]{{0,2000}}?)\\\)
    | ^(?P<definition>\\(?:(?:re)?newcommand|def|DeclareMathOperator)\b[^\n]*)
    | ^(?P<heading>\0[^\0]\0)
    | ^(?:[*_]{{1,2}}|:::+\s*\{{?[.\#]?)(?P<label>(?i:{STATEMENTS}|{BLOCKS}|proof))\b
    | ^[ ]{{0,3}}(?P<item>\(?\d+[a-z]?[.)]|[*+-])[ ]
    """,
    re.DOTALL | re.MULTILINE | re.VERBOSE,
)
_FORMULAS: dict[str, Kind] = dict.fromkeys(("display", "bracketed", "environment"), "display")
_FORMULAS |= dict.fromkeys(("inline", "parenthesised", "definition"), "inline")


def _blanked(line: str) -> str:
    return " " * len(line)


def _without_code(text: str) -> str:
    """The text with code blanked out and headings marked, each character where it was."""
    parser = MarkdownIt("commonmark").use(front_matter_plugin).use(amsmath_plugin).use(dollarmath_plugin)
    lines = text.split("\n")
    for token in parser.disable("inline").parse(text):
        first, last = token.map or (0, 0)
        if token.type == "fence" and token.info.strip() in ("math", "{math}"):
            for fence in (first, last - 1):
                lines[fence] = "$$".ljust(len(lines[fence]))
        elif token.type in ("fence", "code_block", "front_matter"):
            lines[first:last] = map(_blanked, lines[first:last])
        elif (
            token.type == "heading_open"
            and (token.markup[0] == "#" or len(lines[last - 1]) > 2)
            and len(lines[first]) > 2
        ):
            lines[first] = f"\0{token.tag[1]}\0".ljust(len(lines[first]))
        elif token.type == "blockquote_open":
            lines[first:last] = [
                re.sub(r"^[ >]+", lambda m: _blanked(m[0]), line) for line in lines[first:last]
            ]
    return "\n".join(lines)


def read_markdown(document: Document, text: str, path: Path, cell: int | None = None) -> None:
    offset, place = document.register(text, path, cell), 0
    text = _without_code(text)
    for match in [*_SPANS.finditer(text), None]:
        prose = text[place : match.start() if match else len(text)]
        document.add("prose", offset + place, re.sub(r"\]\([^()\s]*\)|\[", "", prose))
        if match is None:
            break
        place, at = match.end(), offset + match.start()
        name = next(group for group, value in match.groupdict().items() if value is not None)
        if name in _FORMULAS:
            document.formula(_FORMULAS[name], match[name], offset + match.start(name))
        elif name == "comment":
            document.comment(match[name], offset + match.start(name))
        elif name == "heading":
            document.add("section" if match[name][1] in "12" else "block", at)
        elif name == "label":
            word = match[name].lower()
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
            read_markdown(document, re.sub(r"\r\n?", "\n", source).replace("\0", " ") + "\n\n", path, number)
