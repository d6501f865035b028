"""From the files and folders that a user names to the documents that they make up."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from symbolic.documents.formats.pieces import Document
from symbolic.documents.formats.settings import Settings, is_repository, settings_for
from symbolic.documents.formats.sources import LATEX, SUFFIXES, SWEAVE, Omission, read_text, resolved
from symbolic.documents.formats.tex import TexReader
from symbolic.errors import SymbolicError

KINDS = "a .tex, .Rnw, .md, .Rmd, .qmd or .ipynb file"
# How many folders above a chapter its main file is looked for.
MOST_LEVELS = 3
_PROJECTS = (
    "_quarto.yml",
    "_bookdown.yml",
    "_config.yml",
    "myst.yml",
    "conf.py",
    ".latexmkrc",
)
_GENERATED = ("_build", "_site", "_book", "_freeze", "node_modules", "site-packages", "renv", "__pycache__")
_CLASS = re.compile(r"^[^%\n]*\\documentclass(?!.*\{subfiles\})", re.MULTILINE)
_MAIN = re.compile(rf"{_CLASS.pattern}|^[^%\n]*\\begin\s*\{{document\}}", re.MULTILINE)
_NAMED_ROOT = re.compile(r"(?im)^%+ *!\s*tex root *= *(.+?) *$|^\\documentclass\[(.+?)\]\{subfiles\}")


def project_of(path: Path) -> Path:
    """The top of the repository that holds a file, else of its book or site, else its own folder."""
    parents = resolved(path).parents
    books = (folder for folder in parents if any(os.path.exists(folder / mark) for mark in _PROJECTS))
    return next(filter(is_repository, parents), None) or next(books, parents[0])


def files_in(folder: Path) -> Iterator[Path]:
    """The documents under a folder, but for those that are hidden, excluded, or built from others."""
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if name[0] != "." and name not in _GENERATED)
        paths = [Path(parent, name) for name in sorted(names) if name[0] != "."]
        settings = settings_for(Path(parent))
        knitted = {
            path.stem for path in paths if path.suffix.lower() in (*SWEAVE, ".rmd", ".qmd", ".rmarkdown")
        }
        for path in paths:
            built = path.stem in knitted and path.suffix in (".tex", ".md", ".markdown")
            if path.suffix.lower() in SUFFIXES and not built and not settings.excludes(path):
                yield path


def _is_main(path: Path) -> bool:
    try:
        return path.suffix.lower() in LATEX and bool(_CLASS.search(read_text(path)))
    except SymbolicError:
        return False


def read_documents(paths: Sequence[Path], allowed: Sequence[Path]) -> tuple[list[Document], list[Omission]]:
    """The documents in some files and folders, and why others are unusable.

    A file that another of them includes is no document of its own.
    """
    named = [file for path in paths for file in (files_in(path) if os.path.isdir(path) else [path])]
    allowed = [*allowed, *filter(os.path.isdir, paths)]
    files = list({resolved(file): file for file in named}.values())
    documents: dict[Path, Document] = {}
    unusable, included = [], set()
    for file in sorted(files, key=lambda file: not _is_main(file)) if len(files) > 1 else files:
        if resolved(file) in included:
            continue
        try:
            document = read_document(file, allowed)
        except SymbolicError as error:
            unusable.append(Omission("unusable-file", str(error)))
            continue
        included |= document.sources.shown
        documents = {
            other: kept for other, kept in documents.items() if resolved(other) not in document.sources.shown
        }
        documents[file] = document
    return [documents[file] for file in files if file in documents], unusable


def read_document(path: Path, allowed: Sequence[Path] = (), text: str | None = None) -> Document:
    """The document in a file. With `text`, that is read in its place, and the file need not exist."""
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES and (text is not None or os.path.exists(path)):
        raise SymbolicError(f"{path} is not {KINDS}")
    text = read_text(path) if text is None else re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff"))
    exists = os.path.isfile(path)
    settings = settings_for(path) if exists else Settings()
    folders = [path.parent, project_of(path), settings.folder or path.parent] if exists else []

    def started(*more: Path) -> Document:
        document = Document(path, [*folders, *more, *allowed], settings)
        document.sources.unsaved[resolved(path)] = text
        for file in (settings.folder / name for name in settings.preamble if settings.folder):
            _read_preamble(document, file)
        return document

    document = None
    for main in _main_files(path, text) if suffix in LATEX and exists else ():
        book = started(main.parent)
        reader = TexReader(book, main.parent, chapter=path)
        with book.quietly():
            omission = book.sources.include([main], reader.read)
        if reader.reached:
            return book
        if not document and not omission and _belongs(path, text, main):
            document = book
    document = document or started()
    if suffix in LATEX:
        document.sources.read(path, TexReader(document, path.parent).read)
    else:
        from symbolic.documents.formats.markdown import MarkdownReader

        markdown = MarkdownReader(document, path)
        document.sources.read(path, markdown.notebook if suffix == ".ipynb" else markdown.read)
    return document


def _read_preamble(document: Document, file: Path) -> None:
    with document.quietly():
        omission = document.sources.include([file], TexReader(document, file.parent).read)
    if omission:
        raise SymbolicError(f"the preamble {file} {omission.message}")


def _belongs(chapter: Path, text: str, main: Path) -> bool:
    """Whether a chapter that its main file does not read is only commented out, or names that file."""
    return bool(_NAMED_ROOT.search(text)) or _names_any(read_text(main), [chapter.stem], r"\\in(?:put|clude)")


def _main_files(chapter: Path, text: str) -> Iterator[Path]:
    """The files that may include a chapter, directly or through others, the nearest first."""
    if _CLASS.search(text):
        return
    if named := _NAMED_ROOT.search(text):
        name = named[1] or named[2]
        main = chapter.parent / (name if name.lower().endswith(LATEX) else f"{name}.tex")
        # A comment must not open any folder that it likes.
        if resolved(main.parent) in resolved(chapter).parents[: MOST_LEVELS + 1] or resolved(
            main
        ).is_relative_to(project_of(chapter)):
            yield main
    stems, folder = {chapter.stem}, chapter.parent
    for _ in range(MOST_LEVELS + 1):
        texts = dict(_latex_in(folder, chapter))
        while found := [path for path, other in texts.items() if _names_any(other, stems)]:
            stems |= {path.stem for path in found}
            yield from (path for path in found if _MAIN.search(texts.pop(path)))
        if is_repository(folder):
            return
        folder = Path(os.path.normpath(folder / os.pardir))


def _latex_in(folder: Path, but: Path) -> Iterator[tuple[Path, str]]:
    for path in sorted(folder.glob("*.*")):
        if path.suffix.lower() in LATEX and resolved(path) != resolved(but):
            try:
                yield path, read_text(path)
            except SymbolicError:
                continue


def _names_any(text: str, stems: Iterable[str], command: str = r"\\[a-zA-Z]+|child") -> bool:
    """Whether a command, which may be the author's own, takes one of some files as its argument."""
    before = rf"(?:{command})(?:\{{[^{{}}\n]*\}})?[ =]*[{{'\" ](?:[^{{}}\n]*/)?"
    return any(
        re.search(rf"{before}{re.escape(stem)}(\.\w+)?[}}'\"\s]", text) for stem in stems if stem in text
    )
