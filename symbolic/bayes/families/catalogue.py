"""The families by name."""

import functools
import inspect
from collections.abc import Callable
from typing import Any

from symbolic.errors import SymbolicError

CATALOGUE: dict[str, Callable[..., Any]] = {}


def catalogued(describe: Callable[..., Any], make: Callable[[dict[str, Any]], Any]) -> Callable[..., Any]:
    """An entry with the name and the constants of `describe`. `make` takes the constants that were given."""
    signature = inspect.signature(describe)

    @functools.wraps(describe)
    def entry(*args: Any, **named: Any) -> Any:
        try:
            values = signature.bind(*args, **named).arguments
        except TypeError:
            raise SymbolicError(
                f"the constants of {describe.__name__} are: {', '.join(signature.parameters) or 'none'}"
            ) from None
        return make(values)

    CATALOGUE[describe.__name__] = entry
    return entry
