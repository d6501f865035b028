"""Other processes check chains ahead of their turn, on a guess at what the chains before them will show.

What they find is only offered to the one pass that takes the chains in order, so the report is the same.
"""

import gc
import multiprocessing
import os
import pickle
import signal
import sys
import tempfile
import threading
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, ProcessPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path
from typing import Any

from symbolic import watchdog
from symbolic.deadline import seconds_left
from symbolic.documents.cache import Cache, packed
from symbolic.documents.memo import Checker, Entry
from symbolic.documents.outcomes import Outcome
from symbolic.documents.scope import BEHIND, Record
from symbolic.errors import SymbolicError

# Starting a worker takes about as long as this, so less work is done without one.
FORK_SECONDS, SPAWN_SECONDS = 0.1, 0.7
IDLE_SECONDS = 30
LONGEST_RUN = 24
# Each worker reads the whole document, and guesses get worse with every run that is under way.
MOST_JOBS = 16
# A new Python would import from the current folder, which may be somebody else's project.
_SAFE = {"PYTHONSAFEPATH": "1"}
_UNAVAILABLE = OSError, NotImplementedError, BrokenExecutor
# A worker's one document, by its file. A forked worker starts with that of its parent.
_checkers: dict[Path, Checker] = {}


class Workers(ExitStack):
    """The processes and the cache that serve some documents. `jobs` is how many, or None for every core."""

    def __init__(self, jobs: int | None, cache: bool) -> None:
        super().__init__()
        if jobs is not None and not (isinstance(jobs, int) and jobs > 0):
            raise SymbolicError(f"the number of jobs is a whole number from 1, not {jobs!r}")
        # A daemonic process may have no children.
        self.jobs = 1 if multiprocessing.current_process().daemon else jobs
        self.cache, self._spent, self._numbers = Cache(cache), 0.0, count()
        self.callback(self.cache.close)
        self._pool: Any = None

    def outcomes(self, checker: Checker) -> Iterator[Outcome]:
        """The outcome of each chain, in order."""
        relay = None
        for place, chain in enumerate(checker.chains):
            offered, left = None, len(checker.chains) - place
            try:
                if self.jobs != 1 and not relay and left > 2 and self._is_due(checker):
                    relay = self._started(checker)
                offered = relay.entry(place) if relay else None
            except _UNAVAILABLE:
                self.jobs, relay = 1, None
            yield checker.outcome(chain, offered)
        self._spent += checker.spent

    def _is_due(self, checker: Checker) -> bool:
        """One chain that an edit has touched is no reason to start workers for those that are known."""
        spent = self._spent + checker.spent
        return checker.unknown > 1 and spent > (FORK_SECONDS if _may_fork() else SPAWN_SECONDS)

    def _started(self, checker: Checker) -> "_Relay | None":
        import loky  # Small documents never need it.

        self.jobs = self.jobs or min(loky.cpu_count(), MOST_JOBS)
        if self.jobs == 1:
            return None
        if self._pool is None:
            self._folder = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="symbolic-")))
        file = self._folder / str(next(self._numbers))
        if self._pool is None and _may_fork():
            self._fork(file, checker, self.jobs)
        else:
            file.write_bytes(packed((checker.job, self.cache.enabled)))
        with _safe_path():
            if self._pool is None:
                self._pool = loky.ProcessPoolExecutor(
                    self.jobs, timeout=IDLE_SECONDS, initializer=_prepare, env=_SAFE
                )
                self.callback(self._pool.shutdown, kill_workers=True)
            return _Relay(checker, self._pool, self.jobs, file)

    def _fork(self, file: Path, checker: Checker, jobs: int) -> None:
        """Copies of this process have nothing to import or to read."""
        self.cache.release()
        others = set(multiprocessing.active_children())
        self._pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("fork"), _adopt, (file, checker))
        self.callback(self._pool.shutdown, cancel_futures=True)
        try:
            self._pool.submit(int)  # The first task makes all the copies.
        finally:
            for worker in set(multiprocessing.active_children()) - others:
                self.callback(worker.kill)


def _may_fork() -> bool:
    """A copy would wait for ever on a lock that another thread holds. macOS's own libraries have threads."""
    others = set(threading.enumerate()) - {threading.current_thread()}
    return sys.platform == "linux" and all(thread.name == watchdog.NAME for thread in others)


@contextmanager
def _safe_path() -> Iterator[None]:
    """For the processes that the pool starts for its own needs, whose environment it does not let us set."""
    added = _SAFE.keys() - os.environ.keys()
    os.environ.update({name: _SAFE[name] for name in added})
    try:
        yield
    finally:
        for name in added:
            os.environ.pop(name, None)


class _Relay:
    """Keeps the workers supplied with runs of one document's chains."""

    def __init__(self, checker: Checker, pool: Any, jobs: int, file: Path) -> None:
        self._checker, self._pool, self._jobs, self._file = checker, pool, jobs, file
        self._greetings = [pool.submit(_run, file, range(0), packed(({}, set()))) for _ in range(jobs)]
        self._pending: set[Future[bytes]] = set()
        self._found: dict[int, tuple[Entry, Record]] = {}
        self._next = 0

    def entry(self, place: int) -> Entry | None:
        """What a worker makes of this chain, or None while the workers are still starting."""
        self._next = max(self._next, place)
        while any(greeting.done() for greeting in self._greetings) and seconds_left() > 0:
            done, self._pending = wait(self._pending, 0.2 * (place not in self._found), FIRST_COMPLETED)
            for future in done:
                self._found |= pickle.loads(future.result())
            self._supply()
            if place in self._found:
                return self._found.pop(place)[0]
        return None

    def _supply(self) -> None:
        chains, context = self._checker.chains, self._checker.context
        while len(self._pending) <= self._jobs and (left := len(chains) - self._next):
            run = range(self._next, self._next + min(max(left // (24 * self._jobs), 1), LONGEST_RUN))
            before = range(max(run.start - BEHIND, 0), run.start)
            records = {n: self._found[n][1] for n in before if n in self._found}
            records |= {n: context.records[chains[n]] for n in before if chains[n] in context.records}
            self._pending.add(self._pool.submit(_run, self._file, run, packed((records, context.compared))))
            self._next = run.stop


def _prepare() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # Checking makes few cycles, so frequent collections are wasted.
    gc.set_threshold(200_000, 50)


def _adopt(file: Path, checker: Checker) -> None:
    _prepare()
    # To collect among the parent's objects would copy each of its pages.
    gc.freeze()
    _checkers[file] = checker
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """A copy holds both ends of its queue, so it would not notice that its parent was killed."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _checker(file: Path) -> Checker:
    if file not in _checkers:
        job, is_cached = pickle.loads(file.read_bytes())
        _checkers.clear()
        _checkers[file] = Checker(job, Cache(is_cached))
    return _checkers[file]


def _run(file: Path, run: range, known: bytes) -> bytes:
    checker, (records, compared) = _checker(file), pickle.loads(known)
    for place, record in records.items():
        checker.context.note(checker.chains[place], record)
    checker.context.compared |= compared
    found = {place: checker.entered(checker.chains[place]) for place in run}
    return packed({place: (entry, outcome.record) for place, (outcome, entry) in found.items()})
