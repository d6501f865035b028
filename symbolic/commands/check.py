"""`symbolic check`: documents, or one claim."""

import argparse
import json
import os
import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from symbolic.documents.formats.sources import MAX_NOTEBOOK_BYTES, SUFFIXES
from symbolic.errors import SymbolicError
from symbolic.reports.escaping import printable

if TYPE_CHECKING:
    from symbolic.reports.report import Report

QUIET_SECONDS = 2
_SOURCES = (*SUFFIXES, ".sty", ".cls", ".bib", ".toml", ".yml", ".yaml", ".py", ".r")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "files",
        nargs="*",
        type=Path,
        metavar="FILE",
        help="a LaTeX or Markdown file, a notebook, a folder of them, or - for standard input",
    )
    add(
        "--stdin-filename",
        type=Path,
        default=Path("stdin.tex"),
        metavar="FILE",
        help="the file that standard input stands for; its suffix gives the format (default: stdin.tex)",
    )
    add("--claim", metavar="LATEX", help="check this claim or chain, in place of files")
    add(
        "--given",
        action="append",
        default=[],
        metavar="LATEX",
        help="an assumption of the claim; may be repeated",
    )
    add(
        "--wrt",
        action="append",
        default=[],
        metavar="LATEX",
        help="a variable of the claim's ∝; may be repeated",
    )
    add(
        "--convention",
        action="append",
        default=[],
        metavar="LAW=PARAMETER",
        help="such as Gamma=scale or Normal=sd",
    )
    add(
        "--format",
        choices=("text", "json", "html", "sarif"),
        default="text",
        help="the form of the report (default: text)",
    )
    add("-o", "--output", type=Path, metavar="FILE", help="write the report here")
    add("--all", action="store_true", help="list every step, with how it was read")
    add(
        "--strict",
        action=argparse.BooleanOptionalAction,
        help="also fail on steps that are not proved, and on what could not be read",
    )
    add("--allow-empty", action="store_true", help="pass when no file holds mathematics")
    add("--timeout", type=float, metavar="SECONDS", help="the time for one step")
    add("-j", "--jobs", type=int, metavar="N", help="how many processes to use (default: one for each core)")
    add("--no-cache", action="store_true", help="neither use nor keep the verdicts of earlier runs")
    add(
        "--allow-input",
        action="append",
        default=[],
        type=Path,
        metavar="FOLDER",
        help="let \\input read from here too",
    )
    parser.epilog = (
        "The exit status is 0 with nothing refuted, 1 with a refuted step, 2 on unusable input, "
        "and 3 on a fault of ours."
    )


def run(arguments: argparse.Namespace) -> int:
    if arguments.output:
        _check_output(arguments.output, arguments.files)
    if (arguments.claim is None) == (not arguments.files):
        raise SymbolicError("give either files to check or --claim")
    if arguments.files and (arguments.given or arguments.wrt):
        raise SymbolicError("--given and --wrt go with --claim; in a document write `% symbolic: given ...`")
    if any("=" not in choice for choice in arguments.convention):
        raise SymbolicError("--convention takes LAW=PARAMETER, such as Gamma=scale")
    conventions = dict(choice.split("=", 1) for choice in arguments.convention)
    from symbolic.reports.report import Report

    strict = bool(arguments.strict)
    if arguments.claim is None:
        report, unusable, strict = _documents(arguments, conventions)
        shown = report.text(arguments.all, strict)
    else:
        from symbolic.elaboration.checking import check

        verdict = check(
            arguments.claim,
            arguments.given,
            arguments.wrt,
            conventions=conventions,
            timeout=arguments.timeout,
        )
        report, unusable = Report(verdict.steps), verdict.status == "unreadable"
        shown = "\n".join(map(printable, repr(verdict).split("\n")))
    if arguments.format == "html":
        shown = report.html()
    elif arguments.format != "text":
        data = report.data() if arguments.format == "json" else report.sarif(arguments.all, strict)
        shown = json.dumps(data, indent=2)
    _write(shown.rstrip("\n") + "\n", arguments.output)
    return 2 if unusable else int(bool(report.refuted) or strict and not report)


def _documents(arguments: argparse.Namespace, conventions: dict[str, str]) -> tuple["Report", bool, bool]:
    """The report on the files that can be read, whether any could not, and whether to be strict."""
    from symbolic.documents.formats.projects import read_document, read_documents
    from symbolic.documents.workers import Workers
    from symbolic.reports.files import check_documents, require_mathematics

    files = [file for file in arguments.files if file != Path("-")]
    documents, unusable = read_documents(files, arguments.allow_input)
    if files != arguments.files:
        text = sys.stdin.buffer.read(MAX_NOTEBOOK_BYTES).decode("utf-8", "replace")
        documents.append(read_document(arguments.stdin_filename, arguments.allow_input, text))
    if not arguments.allow_empty:
        require_mathematics(documents, unusable, ", ".join(map(str, arguments.files)))
    if arguments.output:
        _check_output(arguments.output, (file for document in documents for file in document.sources.files))
    for omission in unusable:
        print(f"symbolic: {printable(omission.message)}", file=sys.stderr)
    with Workers(arguments.jobs, not arguments.no_cache) as workers:
        report = check_documents(documents, unusable, conventions, arguments.timeout, _progress(), workers)
    settled = any(document.settings.strict for document in documents)
    return report, bool(unusable), settled if arguments.strict is None else arguments.strict


def _check_output(output: Path, sources: Iterable[Path]) -> None:
    """A shell turns `-o *.tex` into the name of a source that we are never told to read."""
    if os.path.isdir(output) or not os.path.isdir(output.parent):
        raise SymbolicError(f"cannot write {output}: it is a folder, or its folder does not exist")
    if os.path.exists(output):
        written = any(path.suffix.lower() in _SOURCES for path in (output, output.resolve()))
        if written or any(os.path.exists(source) and output.samefile(source) for source in sources):
            raise SymbolicError(f"the report would overwrite the source file {output}")


def _progress() -> Callable[[Path, int, int], None]:
    """A counter, once the check has taken a while: in place on a terminal, else now and then."""
    terminal, due = sys.stderr.isatty(), time.monotonic() + QUIET_SECONDS

    def show(file: Path, done: int, total: int) -> None:
        nonlocal due
        if done == total and terminal:
            print("\r\033[K", end="", file=sys.stderr, flush=True)
        elif time.monotonic() > due:
            due = time.monotonic() + (0.1 if terminal else 10)
            line = f"{printable(str(file))}: {done} of {total} formulas"
            print(line, end="\r" if terminal else "\n", file=sys.stderr, flush=True)

    return show


def _write(report: str, output: Path | None) -> None:
    if output is None:
        sys.stdout.write(report)
        return
    try:
        output.write_text(report, encoding="utf-8")
    except OSError as error:
        raise SymbolicError(f"cannot write {output}: {error.strerror}") from None
