"""Interrupts a call that runs on past its deadline without polling it, as SymPy's do.

One daemon thread looks at the open time limits a few times a second. It needs no signals, so it serves any
thread on any platform. It cannot stop compiled code: calls into FLINT and z3 are bounded before they start.
"""

import ctypes
import gc
import os
import sys
import threading
import time
from dataclasses import dataclass
from types import FrameType

NAME = "symbolic watchdog"
SECONDS_BETWEEN_LOOKS = 0.2
# The thread stays a while for the next call, which would have to start it again.
IDLE_SECONDS = 2
# An exception in these would leave a lock held, a setting changed, or an object or a module half made.
_DELICATE_PACKAGES = {"importlib", "threading", "contextlib", "logging", "weakref", "z3"}
_DELICATE_FUNCTIONS = {"__enter__", "__exit__", "__del__", "_stop_the_clock"}


class Interruption(BaseException):
    """Not an `Exception`, so that no library takes it for a failure of its own and carries on."""


@dataclass(eq=False)
class Watch:
    """A block that should be over by `end`, and the frame that runs it."""

    end: float
    frame: FrameType
    thread: int
    is_open: bool = True
    # The call of ours that was running late at the last look.
    suspect: FrameType | None = None


_watches: list[Watch] = []
_starting = threading.Lock()
_watcher: threading.Thread | None = None
_collecting_since = _last_opened = 0.0
if sys.platform != "win32":
    os.register_at_fork(
        before=_starting.acquire, after_in_parent=_starting.release, after_in_child=_starting.release
    )


def watch(end: float, frame: FrameType) -> Watch:
    global _watcher, _last_opened
    _last_opened = time.monotonic()
    _watches.append(opened := Watch(end, frame, threading.get_ident()))
    with _starting:
        # A forked process inherits no threads.
        if _watcher is None or not _watcher.is_alive():
            _watcher = threading.Thread(target=_patrol, name=NAME, daemon=True)
            _watcher.start()
    return opened


def _stop_the_clock(phase: str, collection: dict[str, int]) -> None:
    """In a long session a full garbage collection takes as long as a proof may, and is no part of one."""
    global _collecting_since
    if collection["generation"] < 2:
        return
    if phase == "start":
        _collecting_since = time.monotonic()
    else:
        pause = time.monotonic() - _collecting_since
        for opened in _watches[:]:
            opened.end += pause


gc.callbacks.append(_stop_the_clock)


def release(opened: Watch) -> None:
    opened.is_open = False
    _watches.remove(opened)


def is_ours(frame: FrameType) -> bool:
    return _package(frame) == __package__


def _package(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__")).partition(".")[0]


def _patrol() -> None:
    global _watcher
    pause = SECONDS_BETWEEN_LOOKS
    while True:
        time.sleep(pause)
        with _starting:
            if not _watches and time.monotonic() > _last_opened + IDLE_SECONDS:
                _watcher = None
                return
        now = time.monotonic()
        # For each thread, the outermost limit that has passed.
        late = {each.thread: each for each in _watches[::-1] if each.end < now}
        settled = [_look(each) for each in late.values()]
        pause = SECONDS_BETWEEN_LOOKS if all(settled) else SECONDS_BETWEEN_LOOKS / 20


def _look(late: Watch) -> bool:
    """Interrupt a call of ours that is seen running late twice in a row. False if that must wait a moment."""
    if (top := sys._current_frames().get(late.thread)) is None:
        return True
    position, stack = top.f_lasti, [top]
    while stack[-1] is not late.frame:
        if (caller := stack[-1].f_back) is None:
            # The block belongs to a generator or a task that is not running.
            return True
        stack.append(caller)
    # The user's own code in a block is left alone.
    call = next(filter(is_ours, reversed(stack)), None)
    if call is None or call is not late.suspect:
        late.suspect = call
        return True
    if any(_package(f) in _DELICATE_PACKAGES or f.f_code.co_name in _DELICATE_FUNCTIONS for f in stack):
        return False
    interrupt = ctypes.pythonapi.PyThreadState_SetAsyncExc
    thread, error = ctypes.c_ulong(late.thread), ctypes.py_object(Interruption)
    # Python cannot switch threads between this test and the call, so the thread stops where it was seen.
    if top.f_lasti != position or not late.is_open:
        return False
    interrupt(thread, error)
    late.suspect = None
    return True
