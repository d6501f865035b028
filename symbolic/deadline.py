"""Time limits. Searches poll a deadline, which works in any thread and on any platform."""

import functools
import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, ParamSpec, TypeVar

from symbolic.errors import SymbolicError, Undecided, UndecidedInTime

DEFAULT_SECONDS = 10.0
_LATE = "the time limit passed; allow more with timeout= or `with time_limit(seconds):`"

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
    except RecursionError:
        raise Undecided("the expression is nested too deeply") from None
    finally:
        _deadline.reset(token)


def seconds_left() -> float:
    end = _deadline.get()
    return DEFAULT_SECONDS if end is None else end - time.monotonic()


def checkpoint() -> None:
    """Raise `UndecidedInTime` if the deadline has passed."""
    if seconds_left() < 0:
        raise UndecidedInTime(_LATE)


def attempt(compute: Callable[[], R], share: float | None = None) -> R | None:
    """The result, or None if it cannot be decided, in all the time left or in a share of it."""
    try:
        if share is None:
            return compute()
        with time_limit(max(seconds_left() * share, 1e-6)):
            return compute()
    except Undecided:
        checkpoint()
        return None


def costly(method: Callable[[Any], R]) -> Callable[[Any], R]:
    """Once the method has run out of time, fail at once on later calls that bring no more of it."""

    @functools.wraps(method)
    def run(self: Any) -> R:
        key, seconds = f"_{method.__name__}_took", seconds_left()
        if seconds < 1.5 * vars(self).get(key, -math.inf):
            raise UndecidedInTime(_LATE)
        try:
            return method(self)
        except UndecidedInTime:
            vars(self)[key] = seconds
            raise

    return run


def limited(method: Callable[P, R]) -> Callable[P, R]:
    """Run a method under its object's `timeout`, else the limit in force, else the default."""

    @functools.wraps(method)
    def run(*args: P.args, **kwargs: P.kwargs) -> R:
        with time_limit(getattr(args[0], "timeout", None) if args else None):
            return method(*args, **kwargs)

    return run
