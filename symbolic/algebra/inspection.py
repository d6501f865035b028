"""What an expression holds, remembered: SymPy's own queries walk the whole of it each time."""

from collections.abc import Callable
from functools import cache, lru_cache
from typing import TypeVar

import sympy as sp
from sympy.core.cache import CACHE

from symbolic.algebra.types import Expr, Symbol

Function = TypeVar("Function", bound=Callable[..., object])
MOST_REMEMBERED = 4_000


def memoized(function: Function) -> Function:
    """`sympy.cacheit` for hashable arguments, without its wrapper. It is cleared along with SymPy's cache."""
    CACHE.append(remembering := lru_cache(MOST_REMEMBERED, typed=True)(function))
    return remembering  # pyright: ignore[reportReturnType]


def has(expr: Expr, *kinds: Expr) -> bool:
    """`expr.has`, for classes and for constants such as I and oo."""
    return not _kinds_in(expr).isdisjoint([kind if isinstance(kind, type) else type(kind) for kind in kinds])


@memoized
def _kinds_in(expr: Expr) -> frozenset[type]:
    return _ancestors(type(expr)).union(*map(_kinds_in, getattr(expr, "args", ())))


@cache
def _ancestors(kind: type) -> frozenset[type]:
    return frozenset(kind.__mro__)


def declared(symbol: Symbol, fact: str) -> bool | None:
    """What a symbol's assumptions say. Its `is_` attributes first try hard to deduce what they leave open."""
    return (
        symbol._assumptions.get(fact)
        if type(symbol) in (sp.Symbol, sp.Dummy)
        else getattr(symbol, f"is_{fact}")
    )
