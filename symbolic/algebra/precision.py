"""FLINT's working precision is one setting for the whole process, so threads take turns at it."""

import threading

from flint import ctx

from symbolic.deadline import out_of_time, seconds_left

_turn = threading.Lock()
# Held by the thread that is next, so that one which gives up its turn cannot take it straight back.
_queue = threading.Lock()


class _Holder(threading.local):
    has_turn = False
    # The precision that the process had before the turn.
    resting = 0


_holder = _Holder()


class precision:
    """`flint.ctx.workprec` for threads. A nested block lets waiting threads go first."""

    def __init__(self, bits: int) -> None:
        self.bits = bits

    def __enter__(self) -> None:
        self._outer = ctx.prec if _holder.has_turn else None
        if _holder.has_turn and _queue.locked():
            _give_turn()
        if not _holder.has_turn:
            _take_turn()
        ctx.prec = self.bits

    def __exit__(self, *_: object) -> None:
        if not _holder.has_turn:
            return
        if self._outer is None:
            _give_turn()
        else:
            ctx.prec = self._outer


def _take_turn() -> None:
    if not _acquired(_queue):
        raise out_of_time()
    try:
        _holder.has_turn = _acquired(_turn)
    finally:
        _queue.release()
    if not _holder.has_turn:
        raise out_of_time()
    _holder.resting = ctx.prec


def _give_turn() -> None:
    ctx.prec, _holder.has_turn = _holder.resting, False
    _turn.release()


def _acquired(lock: "threading.Lock") -> bool:
    return lock.acquire(timeout=min(max(seconds_left(), 0), threading.TIMEOUT_MAX))
