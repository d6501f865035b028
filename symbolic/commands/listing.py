"""`symbolic list`, and finding a family of the catalogue by name."""

import argparse
import difflib
import inspect
import re
from collections.abc import Callable
from typing import Any

from symbolic.errors import SymbolicError

# Other spellings of a word in a name, and other names.
_WORDS = {"gaussian": "normal", "gauss": "normal", "mvn": "multivariate_normal", "inv": "inverse"}
_WORDS |= {"lognormal": "log_normal", "invgamma": "inverse_gamma", "invwishart": "inverse_wishart"}
_NAMES = {"chi2": "chi_squared", "chi_square": "chi_squared", "multinoulli": "categorical", "zipf": "zeta"}
_NAMES |= {"wald": "inverse_gaussian", "laplace": "laplace_scale", "gumbel": "gumbel_location"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """The command takes none."""


def run(arguments: argparse.Namespace) -> int:
    from symbolic.families import CATALOGUE

    for name, make in sorted(CATALOGUE.items()):
        constants = ", ".join(inspect.signature(make).parameters)
        print(f"{name + (f' ({constants})' if constants else ''):41}{make.__doc__}")
    return 0


def catalogued(name: str) -> Callable[..., Any]:
    from symbolic.families import CATALOGUE

    key = {_spelt(known): known for known in CATALOGUE}.get(_spelt(name), _spelt(name))
    key = _NAMES.get(key, key)
    if key not in CATALOGUE:
        near = " or ".join(difflib.get_close_matches(key, CATALOGUE, 3))
        guess = f"did you mean {near}? " if near else ""
        raise SymbolicError(f"no family is named {name!r}; {guess}`symbolic list` shows them all")
    return CATALOGUE[key]


def _spelt(name: str) -> str:
    return "_".join(_WORDS.get(word, word) for word in re.split(r"[-_ ]+", name.lower()))
