"""The pieces of Markdown in its dialects: Pandoc, R Markdown, Quarto, MyST, Jekyll and Jupyter."""

import html
import re
import warnings
from collections.abc import Callable
from pathlib import Path

from symbolic.documents.formats.blocks import LABELS, block
from symbolic.documents.formats.macro_settings import MacroSettings
from symbolic.documents.formats.markdown_blocks import Block, Layout
from symbolic.documents.formats.pieces import Document, Kind
from symbolic.documents.formats.sources import blanked
from symbolic.documents.formats.tex import TexReader
from symbolic.documents.formats.tex_inputs import FILE_COMMANDS
from symbolic.errors import SymbolicError
from symbolic.syntax.macros.definitions import DEFINERS
from symbolic.syntax.macros.formulas import formula_of
from symbolic.syntax.macros.table import DISPLAYS

_IN_PARAGRAPH = r"(?:[^\n]|\n(?![ \t]*\n))"
_ENVIRONMENTS = rf"(?:{DISPLAYS}|aligned|gathered|split|array|empheq)\*?"
# The block parser finds code and headings, but keeps no offsets inside a paragraph; this pattern does.
_SPANS = re.compile(
    rf"""<!--(?P<comment>.*?)(?:-->|\Z)
    | \{{math\}}`(?P<role>[^`]+)` | \$`(?P<quoted>[^`]+)`\$
    | (?:\{{eq\}}`|:eqref:`|\\@ref\(|@(?=eq-)|\\(?:eq)?ref\{{)(?P<reference>[\w:.-]*\w)[`)}}]?
    | <script\s+type=.math/tex[^>]*>(?P<script>.*?)(?:</script>|\Z)
    | (?P<code>(?P<ticks>`+){_IN_PARAGRAPH}{{1,2000}}?(?P=ticks) | \\\$
        | <(?P<tag>pre|code|script|style)\b.*?(?:</(?P=tag)>|\Z)
        | \{{%\s*(?P<hidden>highlight|comment)\b.*?(?:\{{%\s*end(?P=hidden)\s*%\}}|\Z))
    | \{{[%{{]<?\s*(?:math|katex|latex)\b[^\n}}]*\}}\}}?(?P<liquid>.*?)
        (?:\{{[%{{]<?\s*(?:end|/)\w+\s*[%>]\}}\}}?|\Z)
    | \{{%\s*m\s*%\}}(?P<tufte>.*?)(?:\{{%\s*em\s*%\}}|\Z)
    | \{{(?:\{{<|%-?)\s*include(?:_relative)?\s+["']?(?P<include>[^\s"'>%]+)[^\n}}]*\}}\}}?
    | \$\$(?P<display>.{{0,50000}}?)\$\$
    | \\\\?\[(?P<bracketed>(?:(?!(?<!\\)\\\[).){{0,20000}}?)\\\\?\]
    | (?P<environment>\\begin\{{(?P<name>{_ENVIRONMENTS})\}}
        (?:(?!\\begin\{{(?P=name)\}}).){{0,50000}}?\\end\{{(?P=name)\}})
    | \$(?P<inline>(?:\\(?:text|mbox)\{{[^{{}}]*\}}|[^$\\\n]|\\.|\n(?![ \t]*\n))++)
        (?:(?<!\s)\$(?!\d)|\$(?![\w$]|\\[a-zA-Z]))
    | \\\\?\((?P<parenthesised>{_IN_PARAGRAPH}{{0,2000}}?)\\\\?\)
    | (?P<unclosed>\$\$|\\begin\{{{_ENVIRONMENTS}\}})
    | (?P<command>\\[a-zA-Z]+)
    | ^[ ]*:::+[ ]*(?P<div>[^\n]*)
    | ^[ >]*(?:[*_]{{1,3}}|<(?:b|strong)>)(?=(?P<label>(?i:{LABELS}))(?![a-z]))
    | ^(?P<item>[ ]*)(?:\(?\d+[a-z]?[.)]|\(?[a-z]\)|[*+-])[ ]
    """,
    re.DOTALL | re.MULTILINE | re.VERBOSE,
)
_FORMULAS: dict[str, Kind] = dict.fromkeys(
    ("display", "bracketed", "environment", "liquid", "script"), "display"
)
_FORMULAS |= dict.fromkeys(("inline", "parenthesised", "role", "quoted", "tufte"), "inline")
_MARKUP = re.compile(
    r"\]\([^()\s]*\)|[\[\]*]|\{[#.][^{}\n]*\}|</?[a-zA-Z][^<>]*>|^[ >]*>|\b_+|_+\b|\{%\s*\w*|%\}|^\(.*\)=$",
    re.MULTILINE,
)
_LABEL_AFTER = re.compile(
    r"[ ]*(?:\{\s*#([\w:-]+)[^}\n]*\}|\(([\w:.-]+)\)[ ]*$)|\s*:eqlabel:`(.*?)`", re.MULTILINE
)
_ESCAPES = re.compile(r"\\\\[{}|]|\\[|{}]|\\\\(?=\\)")
# Some engines take one backslash of each two, so their authors double them all.
_DOUBLED_COMMAND = re.compile(r"(?<!\\)\\\\(?:[a-zA-Z]{3}|mu|pi)")
_COMMAND = re.compile(r"(?<!\\)\\[a-zA-Z]")
_BOOKDOWN_LABEL = re.compile(r"\(\\?#(eq:[^()\s]+)\)")
# Where kramdown reads the page, $$ in a line of text is inline. A lone symbol between them gives it away.
_KRAMDOWN = re.compile(r"\A---\n(?:.*\n){0,30}?layout:|\w \$\$\\?[a-zA-Z]+\$\$")
_PROSE_IN_DISPLAY = re.compile(r"\n[ \t]*\n\s*(#|[^\\\n]*[a-zA-Z]{2,} [a-zA-Z]{2,})")


class MarkdownReader:
    def __init__(self, document: Document, path: Path) -> None:
        self.document, self.folder = document, path.parent
        self.tex = TexReader(document, path.parent)
        self.settings = MacroSettings(document, path)
        self.settings.of_project()
        # For each open div or directive, whether it opened a block.
        self._open: list[bool] = []
        # Whether a bold label has opened a block, which lasts until the next label or heading.
        self._labelled = False

    def read(self, text: str, path: Path) -> None:
        if path.suffix.lower() in (".tex", ".sty"):
            return self.tex.read(text, path)
        self._page(text, path)
        if len(self.document.sources.open) <= 1:
            self._finish()

    def notebook(self, text: str, path: Path) -> None:
        import nbformat

        try:
            with warnings.catch_warnings(action="ignore"):
                cells = [
                    (cell.cell_type, str(cell.source)) for cell in nbformat.reads(text, as_version=4).cells
                ]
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
            if kind != "code" or source.startswith(("%%latex", "%%markdown")):
                with self.document.quietly(kind == "raw"):
                    self._page(re.sub(r"\r\n?", "\n", source) + "\n\n", path, number)
        self._finish()

    def _finish(self) -> None:
        at = self.document.pieces[-1].at if self.document.pieces else 0
        self.tex.close(at)
        self._end_label(at)
        while self._open:
            self._close(at)

    def _page(self, source: str, path: Path, cell: int | None = None) -> None:
        offset, place = self.document.register(source, path, cell), 0
        layout = Layout(source, myst=path.suffix.lower() not in (".rmd", ".qmd"))
        self.settings.of_page(layout.front_matter, offset)
        text, kramdown = layout.text, bool(_KRAMDOWN.search(source))
        match = _SPANS.search(text)
        for part in [*layout.blocks, Block(len(text), len(text), "code")]:
            while match and match.start() < part.start:
                self._prose(text[place : match.start()], offset + place)
                place = self._span(match, offset, path, kramdown)
                match = _SPANS.search(text, place)
            if part.start >= place or part.kind in ("open", "close"):
                self._prose(text[place : part.start], offset + place)
                place = max(place, self._block(part, text, offset, path))
                match = _SPANS.search(text, place) if match and match.start() < place else match

    def _prose(self, words: str, at: int) -> None:
        self.document.add("prose", at, re.sub(r"\n\s*\n", "\n\n", html.unescape(_MARKUP.sub("", words))))

    def _block(self, part: Block, text: str, offset: int, path: Path) -> int:
        """Returns where the text goes on."""
        at = offset + part.start
        if part.kind == "heading":
            title = " ".join(_MARKUP.sub("", part.text).replace("$", "").split())
            if any(self._open):
                self._prose(f"{title}\n\n", at)
            else:
                self._end_label(at)
                self.document.add("section", at, title, part.level)
        elif part.kind == "rule":
            self._end_label(at)
        elif part.kind == "open":
            self._begin(part.text, at)
        elif part.kind == "close":
            self._close(at)
        elif part.kind == "include":
            self._include(part.text, at, path, self.read)
        elif part.kind == "mathematics":
            self._formula("display", text, part.start, part.end, offset, part.text)
        elif part.kind == "latex":
            self.tex.passage(text[part.start : part.end], at, path)
        return part.end

    def _span(self, match: re.Match[str], offset: int, path: Path, kramdown: bool) -> int:
        """Returns where the text goes on."""
        name = next(group for group, value in match.groupdict().items() if value is not None)
        text, content, at, document = match.string, match[name], offset + match.start(), self.document
        if name == "unclosed" or name in ("display", "bracketed") and _PROSE_IN_DISPLAY.search(content):
            if name != "bracketed":
                document.warn(at, "unread-text", "this display is never closed")
            return match.start() + 2
        # Markdown escapes a plain bracket in the same way, as in \[1\].
        if name == "bracketed" and not re.search(r"[=<>^\\]", content):
            return match.start() + 2
        if name in _FORMULAS:
            line = (
                text[text.rfind("\n", 0, match.start()) + 1 : match.start()],
                text[match.end() : match.end() + 80],
            )
            in_line = re.search(r"[a-zA-Z]", line[0]) or re.match(r".*[a-zA-Z]", line[1])
            inline = (
                name == "display"
                and kramdown
                and in_line
                and "\n" not in content
                and "\\begin" not in content
            )
            kind = (
                "inline" if inline or name == "script" and "display" not in match[0][:50] else _FORMULAS[name]
            )
            label = _LABEL_AFTER.match(text, match.end()) if kind == "display" else None
            self._formula(kind, text, *match.span(name), offset, label[label.lastindex or 0] if label else "")
            return label.end() if label else match.end()
        if name == "comment":
            document.comment(content, offset + match.start(name))
        elif name == "code" and match["tag"] == "script":
            self.settings.of_markup(content, path)
        elif name == "reference":
            document.add("prose", at, rf"\eqref{{{content}}}")
        elif name == "include":
            # Quarto and Jekyll paste in the text as Markdown, whatever its suffix.
            self._include(content, at, path, self._page, liquid=match[0].startswith("{%"))
        elif name == "command" and self._is_latex(content):
            return max(self.tex.command(text, offset, match.start(), path), match.end())
        elif name == "command":
            document.outside_formulas(content, at)
        elif name == "div":
            self._div(content, at)
        elif name == "label" and not any(self._open):
            self._end_label(at)
            kind, printed = block(content) or ("block", content)
            document.add(kind, at, printed)
            self._labelled = True
        elif name == "item":
            document.add("item", at, level=len(content) // 3 + 1)
        return match.end()

    def _is_latex(self, command: str) -> bool:
        known = (DEFINERS, FILE_COMMANDS, self.document.macros.own, (r"\begin", r"\end"))
        return any(command in names for names in known)

    def _formula(self, kind: Kind, text: str, start: int, end: int, offset: int, label: str) -> None:
        source = text[start:end]
        if _DOUBLED_COMMAND.search(source) and not _COMMAND.search(source):
            source = re.sub(r"(?:\\\\)+", lambda run: run[0][::2].rjust(len(run[0])), source)
        elif text[:start].endswith((r"\\(", r"\\[")):
            # Where the delimiters are escaped, Markdown reads the formula first.
            source = _ESCAPES.sub(lambda found: found[0][1:].rjust(len(found[0])), source)
        labels = [(offset + start + found.start(), found[1]) for found in _BOOKDOWN_LABEL.finditer(source)]
        source = _BOOKDOWN_LABEL.sub(lambda found: blanked(found[0]), source)
        # A row may start with >, unless the display itself is quoted.
        quotes = re.match(r"[ >]*", text[text.rfind("\n", 0, start) + 1 : start])
        if depth := quotes[0].count(">") if quotes else 0:
            source = re.sub(rf"\n(?: *>){{1,{depth}}}", lambda found: blanked(found[0]), source)
        formula = formula_of(_unescaped(source), offset + start, self.document.macros)
        formula.labels += labels + [(offset + start, label)] * bool(label)
        self.document.formula(kind, offset + start, formula)

    def _include(
        self, name: str, at: int, path: Path, read: Callable[[str, Path], None], liquid: bool = False
    ) -> None:
        roots = self.settings.folders
        folders = [path.parent, self.folder, *roots, *(root / "_includes" for root in roots)]
        reader = self.settings.of_markup if name.endswith((".html", ".js")) else read
        omission = self.document.sources.include([folder / name.lstrip("/") for folder in folders], reader)
        # Jekyll's themes bring their own HTML.
        if omission and not (liquid and omission.code == "missing-file" and not name.endswith(".md")):
            self.document.warn(at, omission.code, f"{name} {omission.message}")

    def _div(self, attributes: str, at: int) -> None:
        names = re.findall(r"(?:^|[\s{])[.#]?(?:prf:|callout-)?([^\W\d][\w]*)(?![\w]*=)", attributes)
        known = [name for name in names if (found := block(name)) and re.fullmatch(LABELS, found[1])]
        if attributes.strip(": "):
            self._begin((known or names or ["div"])[0], at)
        elif self._open:
            self._close(at)

    def _begin(self, name: str, at: int) -> None:
        opened = block(name)
        self._open.append(bool(opened))
        if opened:
            self._end_label(at)
            self.document.add(opened[0], at, opened[1])

    def _close(self, at: int) -> None:
        if self._open and self._open.pop():
            self.document.add("end", at)

    def _end_label(self, at: int) -> None:
        if self._labelled:
            self.document.add("end", at)
        self._labelled = False


def _unescaped(formula: str) -> str:
    """Without the escapes that keep a formula from Markdown and HTML, and with its length unchanged."""
    names = r"\\(?:text[a-z]*|math(?:rm|tt|it|sf)|operatorname|mbox)\s*\{[^{}]*\}"
    plain = {r"\_": "_", r"\*": "*", "&lt;": "<", "&gt;": ">", "&amp;": "&"}
    return re.sub(
        rf"{names}|\\\\|\\[_*]|&(?:lt|gt|amp);|\{{%\s*(?:end)?raw\s*%\}}",
        lambda found: plain.get(found[0], "" if found[0][0] == "{" else found[0]).ljust(len(found[0])),
        formula,
    )
