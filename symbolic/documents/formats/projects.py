"""From the files and folders that a user names to the documents that they make up."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from symbolic.documents.formats.pieces import Document
from symbolic.documents.formats.sources import read_text, resolved
from symbolic.documents.formats.tex import SWEAVE, TexReader
from symbolic.errors import SymbolicError

LATEX = (".tex", ".ltx", *SWEAVE)
MARKDOWN = (".md", ".markdown", ".qmd", ".rmd", ".rmarkdown")
SUFFIXES = (*LATEX, *MARKDOWN, ".ipynb")
KINDS = "a .tex, .Rnw, .md, .Rmd, .qmd or .ipynb file"
# How many folders above a chapter its main file is looked for.
MOST_LEVELS = 3
_REPOSITORIES = (".git", ".hg")
_PROJECTS = (
    "symbolic.toml",
    "_quarto.yml",
    "_bookdown.yml",
    "_config.yml",
    "myst.yml",
    "conf.py",
    ".latexmkrc",
)
_GENERATED = ("_build", "_site", "_book", "_freeze", "node_modules", "site-packages", "renv", "__pycache__")
_MAIN = re.compile(r"^[^%\n]*\\(documentclass(?![^\n]*\{subfiles\})|begin\s*\{document\})", re.MULTILINE)
_NAMED_ROOT = re.compile(r"(?im)^%+ *!\s*tex root *= *(.+?) *$|^\\documentclass\[(.+?)\]\{subfiles\}")


def project_of(path: Path) -> Path:
    """The top of the repository that holds a file, else of its book or site, else its own folder."""
    parents = resolved(path).parents
    for marks in (_REPOSITORIES, _PROJECTS):
        for folder in parents:
            if any(os.path.exists(folder / mark) for mark in marks):
                return folder
    return parents[0]


def files_in(folder: Path) -> Iterator[Path]:
    """The documents under a folder, but for hidden ones and those that a build has made from others."""
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if name[0] != "." and name not in _GENERATED)
        paths = [Path(parent, name) for name in sorted(names) if name[0] != "."]
        knitted = {
            path.stem for path in paths if path.suffix.lower() in (*SWEAVE, ".rmd", ".qmd", ".rmarkdown")
        }
        for path in paths:
            built = path.stem in knitted and path.suffix in (".tex", ".md", ".markdown")
            if path.suffix.lower() in SUFFIXES and not built:
                yield path


def is_main(path: Path) -> bool:
    try:
        text = read_text(path) if path.suffix.lower() in LATEX else ""
    except SymbolicError:
        return False
    return bool(_MAIN.search(text)) and "{subfiles}" not in "".join(re.findall(r"\\documentclass.*", text))


def read_document(path: Path, allowed: Sequence[Path] = (), text: str | None = None) -> Document:
    """The document in a file. With `text`, that is read in its place, and the file need not exist."""
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        raise SymbolicError(f"{path} is not {KINDS}")
    text = read_text(path) if text is None else text
    folders = [path.parent, project_of(path), *allowed]
    if suffix in LATEX:
        for main in _main_files(path, text):
            document = Document([main.parent, *folders])
            document.sources.unsaved[resolved(path)] = text
            reader = TexReader(document, main.parent, chapter=path)
            with document.quietly():
                document.sources.include([main], reader.read)
            if reader.reached:
                return document
    document = Document(folders)
    document.sources.unsaved[resolved(path)] = text
    if suffix in LATEX:
        document.sources.read(path, TexReader(document, path.parent).read)
    else:
        from symbolic.documents.formats.markdown import MarkdownReader

        markdown = MarkdownReader(document, path)
        document.sources.read(path, markdown.notebook if suffix == ".ipynb" else markdown.read)
    return document


def _main_files(chapter: Path, text: str) -> Iterator[Path]:
    """The files that may include a chapter, directly or through others, the nearest first."""
    if named := _NAMED_ROOT.search(text[:2000]):
        name = named[1] or named[2]
        yield chapter.parent / (name if name.lower().endswith(LATEX) else f"{name}.tex")
    if re.search(r"^[^%\n]*\\documentclass(?!.*\{subfiles\})", text, re.MULTILINE) or not chapter.exists():
        return
    stems, folder = {chapter.stem}, chapter.parent
    for _ in range(MOST_LEVELS + 1):
        texts = dict(_latex_in(folder, chapter))
        while found := [path for path, other in texts.items() if _names_any(other, stems)]:
            stems |= {path.stem for path in found}
            yield from (path for path in found if _MAIN.search(texts.pop(path)))
        if any(os.path.exists(folder / mark) for mark in _REPOSITORIES):
            return
        folder = Path(os.path.normpath(folder / os.pardir))


def _latex_in(folder: Path, but: Path) -> Iterator[tuple[Path, str]]:
    for path in sorted(folder.glob("*.*")):
        if path.suffix.lower() in LATEX and resolved(path) != resolved(but):
            try:
                yield path, read_text(path)
            except SymbolicError:
                continue


def _names_any(text: str, stems: set[str]) -> bool:
    return any(
        re.search(rf"[{{/ '\"]{re.escape(stem)}(\.\w+)?[}}'\"\n]", text) for stem in stems if stem in text
    )
