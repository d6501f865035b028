"""A disposable store in the user's own cache folder. Where it cannot be used, it is empty."""

import copyreg
import io
import os
import pickle
import sqlite3
import sys
from contextlib import suppress
from functools import cache
from hashlib import blake2b
from importlib.metadata import version
from pathlib import Path
from typing import Any

import diskcache
import platformdirs
import sympy as sp

import symbolic

MOST_BYTES = 256 * 2**20
_TROUBLES = OSError, sqlite3.Error, diskcache.Timeout


class Cache:
    """Values by keys that hold for this code, on these libraries, alone."""

    def __init__(self, enabled: bool) -> None:
        self._store: Any = None
        self.enabled = enabled and not os.environ.get("SYMBOLIC_NO_CACHE")
        with suppress(*_TROUBLES):
            if self.enabled and (folder := _private_folder()):
                self._store = diskcache.Cache(
                    folder, timeout=1, size_limit=MOST_BYTES, cull_limit=0, sqlite_synchronous=0
                )

    def get(self, key: bytes) -> Any:
        with suppress(*_TROUBLES, pickle.UnpicklingError, EOFError):
            if self._store is not None and (sealed := self._store.get(_code() + key)):
                seal, data = sealed[:20], sealed[20:]
                return pickle.loads(data) if seal == _hash(data) else None
        return None

    def set(self, key: bytes, value: object) -> None:
        with suppress(*_TROUBLES):
            if self._store is not None:
                data = packed(value)
                self._store.set(_code() + key, _hash(data) + data)

    def release(self) -> None:
        """Closes the connection, which two processes must not share. The next use opens another."""
        if self._store is not None:
            self._store.close()

    def close(self) -> None:
        # Once, where the store would otherwise check its size at each entry.
        with suppress(*_TROUBLES):
            if self._store is not None:
                self._store.cull()
        self.release()


def _private_folder() -> Path | None:
    """Loading a pickle runs code, so the folder is nobody else's, and is not found from the current one."""
    folder = platformdirs.user_cache_path("symbolic", appauthor=False)
    if not folder.is_absolute():
        return None
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    status = folder.stat()
    is_shared = sys.platform != "win32" and (status.st_uid != os.getuid() or status.st_mode & 0o077)
    return None if is_shared else folder


def _hash(data: bytes) -> bytes:
    return blake2b(data, digest_size=20).digest()


@cache
def _code() -> bytes:
    """A digest of our source, and of the versions of what it computes with."""
    sources = [file.read_bytes() for file in sorted(Path(symbolic.__file__).parent.rglob("*.py"))]
    versions = [sys.version, *map(version, ("sympy", "mpmath", "python-flint", "z3-solver"))]
    return _hash(b"\0".join([*sources, *map(str.encode, versions)]))


def packed(value: object) -> bytes:
    """A pickle from which formulas come back as they were written."""
    _Pickler(file := io.BytesIO(), pickle.HIGHEST_PROTOCOL).dump(value)
    return file.getvalue()


class _Pickler(pickle.Pickler):
    def reducer_override(self, obj: Any) -> Any:
        if isinstance(obj, sp.Basic) and obj.args:
            # SymPy's own pickles evaluate the expression again.
            names = set(copyreg._slotnames(type(obj))) - {"_mhash"}  # type: ignore[attr-defined]
            state = {name: getattr(obj, name) for name in names if hasattr(obj, name)}
            state |= getattr(obj, "__dict__", {})
            if state.get("_assumptions") is obj.default_assumptions:
                del state["_assumptions"]
            return _expression, (type(obj), state)
        return NotImplemented


def _expression(kind: type[sp.Basic], state: dict[str, Any]) -> sp.Basic:
    expression = sp.Basic.__new__(kind)
    for name, value in state.items():
        setattr(expression, name, value)
    return expression
