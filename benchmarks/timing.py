"""Measuring, with SymPy's caches (and so ours) cleared before each run."""

import resource
import time
import tracemalloc
from collections.abc import Callable

from sympy.core.cache import clear_cache

import symbolic as sy


def processor_time() -> float:
    """Of this process and its finished children. Unlike the wall clock, it leaves out other programs."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def seconds(job: Callable[[], object], repeats: int = 3) -> float:
    """The median processor time of some runs, after one that loads the modules."""
    times = []
    for _ in range(repeats + 1):
        clear_cache()
        start = processor_time()
        with sy.time_limit(300):
            job()
        times.append(processor_time() - start)
    return sorted(times[1:])[repeats // 2]


def megabytes(job: Callable[[], object]) -> float:
    """The most memory that Python allocated at once."""
    clear_cache()
    tracemalloc.start()
    with sy.time_limit(600):
        job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def heading(*cells: str) -> None:
    row(*cells)
    row(*["---"] * len(cells))
