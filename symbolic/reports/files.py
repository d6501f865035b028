"""`check_file`: every step of a document."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from symbolic.documents.checking import checked_steps
from symbolic.documents.formats.projects import read_document
from symbolic.errors import SymbolicError
from symbolic.reports.report import DocumentStep, Report

PathLike = str | os.PathLike[str]


def check_file(
    path: PathLike,
    *,
    conventions: Mapping[str, str] | None = None,
    allow_input: Iterable[PathLike] = (),
    timeout: float | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Report:
    r"""Check each step in the displays of a .tex, .md, .qmd or .ipynb file.

    The report's `steps` each have a `status`, and the lines on which their two sides start.
    `timeout` is the time for one step. `\input` reads only from the file's own folder tree and from
    the folders in `allow_input`. `progress(done, total)` is called after each chain of equations.
    """
    folders = [allow_input] if isinstance(allow_input, str | os.PathLike) else allow_input
    document = read_document(Path(path), [Path(folder) for folder in folders])
    if not any(piece.tokens or piece.error for piece in document.pieces if piece.kind != "hint"):
        raise SymbolicError(f"no mathematics was found in {path}")
    found, skipped = checked_steps(document, conventions or {}, timeout, progress)
    steps = tuple(
        DocumentStep(
            **vars(step.verdict),
            place=document.place(step.right[0]),
            left_place=document.place(step.left[0]),
            source=document.source((step.left[0], step.right[1])),
        )
        for step in found
    )
    return Report(steps, skipped, tuple(map(str, document.sources.warnings)))
