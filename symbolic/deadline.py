"""Time limits. Our own loops poll the deadline, and the watchdog interrupts whatever does not.

An interruption passes every `except Undecided` on its way, and becomes `UndecidedInTime` as it leaves the
innermost `time_limit`. So code that answers for a time-out catches it outside the `with`.
"""

import functools
import sys
import threading
import time
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any, ParamSpec, TypeVar

from symbolic import watchdog
from symbolic.errors import SymbolicError, Undecided, UndecidedInTime

DEFAULT_SECONDS = 10.0

P = ParamSpec("P")
R = TypeVar("R")

_limit: ContextVar[watchdog.Watch | None] = ContextVar("limit", default=None)


class _Lapses(threading.local):
    """How often time has run out. What was worked out while this rose may be the poorer for it."""

    count = 0


_lapses = _Lapses()


class time_limit:
    """Give everything in the block `seconds` in all; past that, calls answer "undecided".

    An inner limit never outlasts an outer one. `None` keeps the limit in force, or starts the default.
    """

    def __init__(self, seconds: float | None) -> None:
        if seconds is not None and not seconds > 0:
            raise SymbolicError(f"a time limit is a positive number of seconds, not {seconds}")
        self.seconds = seconds

    def __enter__(self) -> None:
        outer = _limit.get()
        end = time.monotonic() + (self.seconds or DEFAULT_SECONDS)
        if outer is not None:
            end = outer.end if self.seconds is None else min(outer.end, end)
        self._lapses = _lapses.count
        self._mpmath = getattr(sys.modules.get("mpmath"), "mp", None)
        self._bits = self._mpmath and self._mpmath.prec
        self._watch = watchdog.watch(end, sys._getframe(1))
        self._token = _limit.set(self._watch)

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        watchdog.release(self._watch)
        _limit.reset(self._token)
        error = None
        if kind is watchdog.Interruption:
            error = out_of_time()
            # mpmath raises its precision in places that no `finally` covers.
            if self._mpmath:
                self._mpmath.prec = self._bits
        elif kind is RecursionError:
            error = Undecided("the expression is nested too deeply")
        if _lapses.count > self._lapses and not is_in_call():
            _clear_caches()
        if error:
            raise error from None


def _clear_caches() -> None:
    """Our functions share SymPy's cache, and may have left there what they made of a time-out."""
    from sympy.core.cache import clear_cache

    clear_cache()


def is_in_call() -> bool:
    """Whether a call of ours is running, as opposed to the user's own code."""
    limit = _limit.get()
    return limit is not None and watchdog.is_ours(limit.frame)


def seconds_left() -> float:
    limit = _limit.get()
    return DEFAULT_SECONDS if limit is None else limit.end - time.monotonic()


def note_lapse() -> None:
    """Record that something was cut short by the clock, so that nothing built on it is kept for good."""
    _lapses.count += 1


def lapses() -> int:
    """A count that rises whenever the clock cuts something short."""
    return _lapses.count


def out_of_time() -> UndecidedInTime:
    note_lapse()
    return UndecidedInTime("the time limit passed; allow more with timeout= or `with time_limit(seconds):`")


def checkpoint() -> None:
    """Raise `UndecidedInTime` if the deadline has passed."""
    if seconds_left() < 0:
        raise out_of_time()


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


def limited(method: Callable[P, R]) -> Callable[P, R]:
    """Run a method under its object's `timeout`, else the limit in force, else the default."""

    @functools.wraps(method)
    def run(*args: P.args, **kwargs: P.kwargs) -> R:
        with time_limit(getattr(args[0], "timeout", None) if args else None):
            return method(*args, **kwargs)

    return run


class derived(functools.cached_property[R]):
    """A `limited` attribute that is worked out once, unless time ran short.

    What came of too little time, be it a fallback or the time-out itself, is repeated only to callers who
    bring no more of it.
    """

    def __get__(self, instance: Any, owner: type | None = None) -> Any:
        if instance is None:
            return self
        known, hurried = vars(instance), f"_{self.attrname}_in_haste"
        limit, lapses, seconds = time_limit(getattr(instance, "timeout", None)), _lapses.count, 0.0
        try:
            with limit:
                seconds = seconds_left()
                if hurried in known and seconds < 1.5 * known[hurried][0]:
                    seconds, fallback = known[hurried]
                    if not fallback:
                        raise out_of_time()
                    note_lapse()
                    return fallback[0]
                value = self.func(instance)
                if _lapses.count > lapses:
                    checkpoint()
        except UndecidedInTime:
            known[hurried] = seconds, ()
            raise
        if _lapses.count > lapses:
            known[hurried] = seconds, (value,)
        else:
            known[str(self.attrname)] = value
        return value
