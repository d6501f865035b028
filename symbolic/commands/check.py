"""`symbolic check`: documents, or one claim."""

import argparse
import json
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from symbolic.errors import SymbolicError

if TYPE_CHECKING:
    from symbolic.reports.report import Report

QUIET_SECONDS = 2


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="*", type=Path, metavar="FILE", help="a .tex, .md, .qmd or .ipynb document")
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
        choices=("text", "json", "html"),
        default="text",
        help="the form of the report (default: text)",
    )
    add("-o", "--output", type=Path, metavar="FILE", help="write the report here")
    add("--all", action="store_true", help="list every step, with how it was read")
    add("--strict", action="store_true", help="also fail on steps that are not proved")
    add("--timeout", type=float, metavar="SECONDS", help="the time for one step")
    add(
        "--allow-input",
        action="append",
        default=[],
        type=Path,
        metavar="FOLDER",
        help="let \\input read from here too",
    )
    parser.epilog = (
        "The exit status is 0 with nothing refuted, 1 with a refuted step, and 2 on unusable input."
    )


def run(arguments: argparse.Namespace) -> int:
    if (arguments.claim is None) == (not arguments.files):
        raise SymbolicError("give either files to check or --claim")
    if arguments.files and (arguments.given or arguments.wrt):
        raise SymbolicError("--given and --wrt go with --claim; in a document write `% symbolic: given ...`")
    if arguments.output and any(arguments.output.resolve() == file.resolve() for file in arguments.files):
        raise SymbolicError(f"the report would overwrite {arguments.output}")
    if any("=" not in choice for choice in arguments.convention):
        raise SymbolicError("--convention takes LAW=PARAMETER, such as Gamma=scale")
    options = {
        "conventions": dict(c.split("=", 1) for c in arguments.convention),
        "timeout": arguments.timeout,
    }
    from symbolic.reports.report import Report

    unusable = False
    if arguments.claim is None:
        report, unusable = _documents(arguments, options)
        shown = report.text(arguments.all)
    else:
        from symbolic.elaboration.checking import check

        verdict = check(arguments.claim, arguments.given, arguments.wrt, **options)
        report, unusable, shown = Report(verdict.steps), verdict.status == "unreadable", repr(verdict)
    if arguments.format != "text":
        shown = report.html() if arguments.format == "html" else json.dumps(report.data(), indent=2)
    _write(shown.rstrip("\n") + "\n", arguments.output)
    return 2 if unusable else int(bool(report.refuted) or arguments.strict and not report)


def _documents(arguments: argparse.Namespace, options: dict) -> tuple["Report", bool]:
    """The report on the files that can be read, and whether any could not."""
    from symbolic.reports.files import check_file

    reports, errors = [], []
    for file in arguments.files:
        try:
            reports.append(
                check_file(file, allow_input=arguments.allow_input, progress=_progress(file), **options)
            )
        except SymbolicError as error:
            errors.append(str(error))
    if not reports:
        raise SymbolicError("\n".join(dict.fromkeys(errors)))
    for message in errors:
        print(f"symbolic: {message}", file=sys.stderr)
    return sum(reports[1:], reports[0]), bool(errors)


def _progress(file: Path) -> Callable[[int, int], None]:
    """A counter, once a file has taken a while: in place on a terminal, else now and then."""
    terminal, due = sys.stderr.isatty(), time.monotonic() + QUIET_SECONDS

    def show(done: int, total: int) -> None:
        nonlocal due
        if done == total and terminal:
            print("\r\033[K", end="", file=sys.stderr, flush=True)
        elif time.monotonic() > due:
            due = time.monotonic() + (0.1 if terminal else 10)
            print(
                f"{file}: {done} of {total} formulas",
                end="\r" if terminal else "\n",
                file=sys.stderr,
                flush=True,
            )

    return show


def _write(report: str, output: Path | None) -> None:
    try:
        output.write_text(report, encoding="utf-8") if output else sys.stdout.write(report)
    except OSError as error:
        raise SymbolicError(f"cannot write {output or 'the report'}: {error.strerror}") from None
