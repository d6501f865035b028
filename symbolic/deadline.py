"""Time limits. Searches poll a deadline, which works in any thread and on any platform."""

import functools
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import ParamSpec, TypeVar

from symbolic.errors import OutOfTime, SymbolicError

DEFAULT_SECONDS = 20.0

P = ParamSpec("P")
R = TypeVar("R")

_deadline: ContextVar[float | None] = ContextVar("deadline", default=None)


@contextmanager
def time_limit(seconds: float | None) -> Iterator[None]:
    """Give everything in the block `seconds` in all; past that, calls answer "undecided".

    An inner limit never outlasts an outer one. `None` keeps the limit in force, or starts the default.
    """
    if seconds is not None and not seconds > 0:
        raise SymbolicError(f"a time limit is a positive number of seconds, not {seconds}")
    outer = _deadline.get()
    if outer is None:
        end = time.monotonic() + (seconds or DEFAULT_SECONDS)
    else:
        end = outer if seconds is None else min(outer, time.monotonic() + seconds)
    token = _deadline.set(end)
    try:
        yield
    finally:
        _deadline.reset(token)


def seconds_left() -> float:
    end = _deadline.get()
    return DEFAULT_SECONDS if end is None else end - time.monotonic()


def checkpoint() -> None:
    """Raise `OutOfTime` if the deadline has passed."""
    if seconds_left() < 0:
        raise OutOfTime("the time limit passed; allow more with timeout= or `with time_limit(seconds):`")


def limited(method: Callable[P, R]) -> Callable[P, R]:
    """Run a method under its object's `timeout`, else the limit in force, else the default."""

    @functools.wraps(method)
    def run(*args: P.args, **kwargs: P.kwargs) -> R:
        with time_limit(getattr(args[0], "timeout", None) if args else None):
            return method(*args, **kwargs)

    return run
