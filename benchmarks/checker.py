"""The checker, through its command: start-up, each theory, and a book before and after an edit."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from benchmarks.book import DISPLAYS, book
from benchmarks.timing import heading, row

BOOK, CHAPTER = 3000, 120


def _measure(name: str, folder: Path, text: str, *options: str) -> None:
    """One run, with a cache of the benchmark's own. Processor time includes the workers'."""
    (file := folder / "book.tex").write_text(text, encoding="utf-8")
    command = [sys.executable, "-m", "symbolic", "check", str(file), "--format", "json", *options]
    environment = os.environ | {"XDG_CACHE_HOME": str(folder), "SYMBOLIC_NO_CACHE": ""}
    start, before = time.perf_counter(), os.times()
    done = subprocess.run(command, env=environment, capture_output=True, check=False)
    seconds, after = time.perf_counter() - start, os.times()
    processor = after.children_user + after.children_system - before.children_user - before.children_system
    statuses = Counter(step["status"] for step in json.loads(done.stdout)["steps"])
    row(
        name,
        ", ".join(f"{n} {status}" for status, n in statuses.items()),
        f"{seconds:.1f}",
        f"{processor:.1f}",
    )


def run() -> None:
    heading("document", "steps", "seconds", "processor seconds")
    with tempfile.TemporaryDirectory() as name:
        folder, text = Path(name), book(BOOK)
        _measure("one trivial display", folder, "$$x + x = 2x$$")
        for theory in DISPLAYS:
            _measure(f"{theory}, one process", folder, book(CHAPTER, [theory]), "--jobs=1", "--no-cache")
        _measure("the book", folder, text)
        middle = text.index(" = ", len(text) // 2)
        _measure("the book again, with a slip put in", folder, f"{text[:middle]} = -{text[middle + 2 :]}")
