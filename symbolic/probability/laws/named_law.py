"""What all named laws share: parameters, their checks, equality, and one integral for a whole family."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, ClassVar

import sympy as sp

from symbolic.algebra.building import positive, substitute, symbols_of
from symbolic.algebra.domain import defined_when
from symbolic.algebra.inputs import exact, require_distinct_names
from symbolic.algebra.scalar.normal_form import decided, is_zero
from symbolic.algebra.scalar.tidying import tidy
from symbolic.algebra.signs.facts import Facts
from symbolic.algebra.types import Condition, Expr, Symbol
from symbolic.algebra.values import with_values
from symbolic.deadline import derived, limited
from symbolic.errors import SymbolicError
from symbolic.printing.text import text
from symbolic.probability.laws.law import Law, coordinates, interior

# Another convention for a parameter: its usual name, and the conversions to that and back.
Spelling = tuple[str, Callable[[Expr], Expr], Callable[[Expr], Expr]]
SCALE_FOR_RATE: dict[str, Spelling] = {"scale": ("rate", lambda s: 1 / s, lambda r: 1 / r)}
SPREADS: dict[str, Spelling] = {
    "sd": ("variance", lambda s: s**2, sp.sqrt),
    "precision": ("variance", lambda t: 1 / t, lambda v: 1 / v),
}


class BadParameters(SymbolicError, TypeError):
    """A law was called with the wrong names, or the wrong number, of parameters."""


class NamedLaw(Law):
    """A law from a family with a name. Two are equal when their parameters are."""

    # Parameters that may be given by position, then those that must be named because conventions differ.
    positional: ClassVar[tuple[str, ...]] = ()
    keywords: ClassVar[tuple[str, ...]] = ()
    defaults: ClassVar[dict[str, Any]] = {}
    spellings: ClassVar[dict[str, Spelling]] = {}
    # Parameters that are lists, with how deeply they nest.
    lists: ClassVar[dict[str, int]] = {}
    positive: ClassVar[tuple[str, ...]] = ()
    # Whether the kernel, as books write it, already has mass one.
    normalized: ClassVar[bool] = False

    @limited
    def __init__(self, *arguments: Any, valid: Condition = None, **named: Any) -> None:
        """`valid` is a condition under which the parameters are known to be, so they are not checked."""
        given = dict(zip(self.positional, arguments, strict=False)) | named
        usual = [self.spellings[name][0] if name in self.spellings else name for name in given]
        names = (*self.positional, *self.keywords)
        counted = len(given) == len(arguments) + len(named) == len(set(usual))
        if not counted or {*usual, *self.defaults} != set(names):
            raise BadParameters(f"write {self.usage()}")
        self._given = {
            name: self._exact(name, value, self.lists.get(name, 0)) for name, value in given.items()
        }
        require_distinct_names(*leaves(tuple(self._given.values())))
        found = {name: sp.S(value) for name, value in self.defaults.items()}
        for name, (spelling, value) in zip(usual, self._given.items(), strict=True):
            if name != spelling and valid is None:
                self._require([positive(value)])
            found[name] = value if name == spelling else self.spellings[spelling][1](value)
        self.parameters: dict[str, Any] = {name: found[name] for name in names}
        signed = [v for name, v in self._given.items() if name in self.positive or name in self.spellings]
        defined = map(defined_when, leaves(tuple(self._given.values())))
        self.valid = (
            valid
            if valid is not None
            else self._require([*defined, *map(positive, leaves(tuple(signed))), *self.conditions()])
        )

    def _exact(self, name: str, value: Any, depth: int) -> Any:
        role = f"`{name}` of {type(self).__name__}"
        if not depth:
            return exact(value, role)
        if isinstance(value, sp.MatrixBase):
            value = value.tolist() if depth > 1 else value.flat()
        if not hasattr(value, "__len__") or isinstance(value, str | dict | set) or len(value) < 2:
            raise SymbolicError(f"{role} is a list of at least two items, not {value!r}")
        return tuple(self._exact(name, item, depth - 1) for item in value)

    def _require(self, conditions: list[Condition]) -> Condition:
        facts = Facts()
        valid = sp.And(*(decided(sp.S(condition), facts) for condition in conditions))
        if valid is sp.false:
            general = [
                f"{name} > 0" for name in self._given if name in self.positive or name in self.spellings
            ]
            raise SymbolicError(f"{text(self)} is not a law: it needs {' and '.join(general + self.needs)}")
        return valid

    # `conditions` in words.
    needs: ClassVar[list[str]] = []

    def conditions(self) -> list[Condition]:
        """What the parameters must meet, beyond those in `positive`."""
        return []

    @classmethod
    def usage(cls) -> str:
        keywords = [
            " or ".join(
                f"{spelling}=" for spelling in (name, *(s for s, v in cls.spellings.items() if v[0] == name))
            )
            for name in cls.keywords
        ]
        return f"{cls.__name__}({', '.join([*cls.positional, *keywords])})"

    @classmethod
    def guess(cls, seen: Any) -> dict[str, Any] | None:
        """The only parameters that could give the kernel that is `seen`. Recognition verifies them."""
        return None

    def __getattr__(self, name: str) -> Any:
        parameters = vars(self).get("parameters", {})
        if name in parameters:
            return parameters[name]
        if name in self.spellings and parameters:
            usual, _, back = self.spellings[name]
            return self._given[name] if name in self._given else back(parameters[usual])
        raise AttributeError(f"{type(self).__name__} has no {name!r}")

    @property
    def free_symbols(self) -> set[Symbol]:
        return set().union(*map(symbols_of, leaves(tuple(self._given.values()))))

    def remade(self, **parameters: Any) -> Any:
        """A law of the same family and form."""
        return type(self)(**parameters)

    @limited
    def subs(self, point: Any) -> Any:
        return self.remade(**with_values(self._given, point))

    def renamed(self, rename: Callable[[str, Expr, bool], Expr]) -> Any:
        return self.remade(
            **{
                name: mapped(lambda v, name=name: rename(name, v, name in self.positive), value)
                for name, value in self.parameters.items()
            }
        )

    @derived
    def normalizer(self) -> Expr:
        if self.normalized:
            return sp.S.One
        law, meanings = self.generic()
        return substitute(_mass(law), meanings)

    def moment(self, order: int, given: Condition = True) -> tuple[Expr, Condition]:
        law, meanings = self.generic()
        value, exists = _moment(law, order)
        exists = decided(substitute(exists, meanings), Facts(self.valid))
        value = sp.nan if exists is sp.false else substitute(value, meanings)
        plain = all(meaning.is_Symbol for meaning in meanings.values())
        return value if plain else tidy(value, Facts(self.valid, exists)), exists

    def _written(self, printer: Any, keyword: str) -> list[str]:
        def shown(value: Any) -> str:
            return f"[{', '.join(map(shown, value))}]" if isinstance(value, tuple) else printer._print(value)

        first = [shown(self._given[name]) for name in self.positional if name in self._given]
        return first + [
            keyword.format(name, shown(v)) for name, v in self._given.items() if name not in self.positional
        ]

    @limited
    def __eq__(self, other: Any) -> bool:
        if type(other) is not type(self) or other.dimension != self.dimension:
            return False
        mine, theirs = (list(leaves(tuple(law.parameters.values()))) for law in (self, other))
        return len(mine) == len(theirs) and all(map(same, mine, theirs))

    def __hash__(self) -> int:
        return hash(type(self).__name__)


def same(first: Expr, second: Expr) -> bool:
    return first == second or is_zero(first - second, Facts())


def leaves(value: Any) -> Iterator[Expr]:
    """The expressions in nested tuples."""
    if isinstance(value, tuple):
        for item in value:
            yield from leaves(item)
    else:
        yield value


def mapped(function: Callable[[Expr], Expr], value: Any) -> Any:
    return tuple(mapped(function, item) for item in value) if isinstance(value, tuple) else function(value)


@sp.cacheit
def _mass(law: Law) -> Expr:
    return law.integral(sp.S.One, coordinates(law.dimension)).value


@sp.cacheit
def _moment(law: Law, order: int) -> tuple[Expr, Condition]:
    # Moments are continuous in the parameters, so p = 0 and p = 1 need no cases of their own.
    inside = interior(law.valid)
    value, exists = Law.moment(law, order, inside)
    return value, decided(exists, Facts(inside))
