"""`symbolic list`, and finding a family of the catalogue by name."""

import argparse
import difflib
import inspect
from collections.abc import Callable
from typing import Any

from symbolic.errors import SymbolicError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """The command takes none."""


def run(arguments: argparse.Namespace) -> int:
    from symbolic.families import CATALOGUE

    for name, make in sorted(CATALOGUE.items()):
        constants = ", ".join(inspect.signature(make).parameters)
        print(f"{name + (f' ({constants})' if constants else ''):38}{make.__doc__}")
    return 0


def catalogued(name: str) -> Callable[..., Any]:
    from symbolic.families import CATALOGUE

    key = name.lower().replace("-", "_").replace(" ", "_")
    if key not in CATALOGUE:
        near = " or ".join(difflib.get_close_matches(key, CATALOGUE, 3))
        guess = f"did you mean {near}? " if near else ""
        raise SymbolicError(f"no family is named {name!r}; {guess}`symbolic list` shows them all")
    return CATALOGUE[key]
