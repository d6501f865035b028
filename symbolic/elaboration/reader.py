"""The state of one reading of a step: its choices, its bound variables, and what it has used."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Literal, TypeVar

from symbolic.elaboration.definitions import Definition
from symbolic.elaboration.scope import Kind, Scope
from symbolic.syntax.names import Ends, name_and_power
from symbolic.syntax.scanning import Unreadable
from symbolic.syntax.tree import Node
from symbolic.terms.binding import fresh, substitute
from symbolic.terms.building import ONE, is_a, number, power
from symbolic.terms.nodes import Array, Bind, Binder, Term, Type, Variable
from symbolic.terms.shapes import SCALAR, Shape, ShapeError, Shapes, array

T = TypeVar("T")


@dataclass(frozen=True)
class Fork:
    """A place where a formula reads in more than one way. Any way but the first of a `guess` is a guess."""

    kind: Literal["notation", "guess", "convention"]
    name: str
    at: int = 0


@dataclass(frozen=True)
class Choices:
    """What a reading takes: a way at each fork, the kinds of names, and the definitions to write out."""

    ways: Mapping[Fork, int] = field(default_factory=dict)
    kinds: Mapping[str, Kind] = field(default_factory=dict)
    random: frozenset[str] = frozenset()
    # None stands for all of them.
    expanded: frozenset[str] | None = None


@dataclass(frozen=True)
class Value:
    """What the `power` of a name stands for. In an integral over sigma^2, that is the bound variable."""

    name: Node
    term: Term
    power: Fraction = Fraction(1)


def raised(base: Term, exponent: Fraction) -> Term:
    return base if exponent == 1 else power(base, number(exponent))


def open_size(name: str) -> Variable:
    """A dimension that inference is to find."""
    return Variable(f"?{name}")


class Reader(ABC):
    def __init__(self, scope: Scope, choices: Choices, step: Sequence[Node] = ()) -> None:
        self.scope, self.glossary, self.choices = scope, scope.glossary, choices
        # The formulas of the step, and the keys of the variables that it moves: those of a ∝ or a derivative.
        self.step, self.moving = step, set[str]()
        self.wrt: Sequence[Node] = ()
        # Where the step compares the places of two optima, the variables of its objectives.
        self.optimised: Sequence[Node] = ()
        self.forks: dict[Fork, int] = {}
        self.guesses: list[str] = []
        # Why a failure may be no error, and why a proof may prove nothing. What is `vague` is a doubt
        # too, but one that a near miss outweighs.
        self.doubts: list[str] = []
        self.vague: list[str] = []
        self.hazards: list[str] = []
        # The definitions and laws that were written out, and the keys of those that were left as they stand.
        self.used: list[Definition] = []
        self.used_facts: list[Node] = []
        self.withheld: list[str] = []
        # What the notation itself says, such as that a measure is positive.
        self.implied: list[Term] = []
        # Terms whose names must have other kinds than they were given, with why.
        self.misfits: list[tuple[str, Term]] = []
        # The names that were read as numbers behind an array, with the kinds that they would usually have.
        self.late_numbers: dict[str, Kind] = {}
        # What stands under each E, where that names a parameter.
        self.parameters_of_means: set[str] = set()
        # The range that was made up for each sequence whose sums have no limits.
        self.lengths: dict[str, Ends] = {}
        self.bound: dict[str, Value] = {}
        self.defining: list[str] = []
        # A name of each key that was read as a variable or a function, and the keys that are surely random.
        self.seen: dict[str, Node] = {}
        self.random: set[str] = set()
        self.spelled: dict[Term, Node] = {}
        # How many arguments of densities are being read. A name there is never written out.
        self.in_slots = 0
        self._types: dict[str, Type] = {}
        self._count = self._depth = 0

    @property
    def subject(self) -> Node | None:
        """The one variable of a ∝."""
        return self.wrt[0] if len(self.wrt) == 1 else None

    @property
    def compared_in(self) -> list[Node]:
        """The variables that the sides are compared as functions of."""
        return [x.core for x in (*self.wrt, *self.optimised) if self.scope.key(x.core) in self.moving]

    @abstractmethod
    def value(self, node: Node) -> Term: ...

    @abstractmethod
    def product(self, factors: Sequence[Node]) -> Term: ...

    @abstractmethod
    def condition(self, node: Node) -> Term: ...

    def choose(self, fork: Fork, options: Sequence[T], guess: Callable[[T], str] | None = None) -> T:
        if len(options) > 1:
            self.forks[fork] = len(options)
        way = min(self.choices.ways.get(fork, 0), len(options) - 1)
        if way and guess:
            self.guesses.append(guess(options[way]))
        return options[way]

    def either(self, node: Node, options: Sequence[T]) -> T:
        return self.choose(Fork("notation", node.core.text or node.core.kind, node.at), options)

    def warn(self, note: str) -> None:
        """The step may be misread, so that neither a proof nor a failure says anything."""
        self.doubts.append(note)
        self.hazards.append(note)

    def unlikely(self, words: str) -> None:
        """A document may be read in a way that few authors mean, and a proof then says so."""
        self.guesses += [words] * self.scope.document

    def writes_out(self, key: str) -> bool:
        """Whether this reading uses the definition or the law with this key."""
        is_wanted = self.choices.expanded is None or key in self.choices.expanded
        self.withheld += [key] * (not is_wanted)
        return is_wanted

    def next_count(self) -> int:
        self._count += 1
        return self._count

    def type_of(self, name: Node) -> Type:
        key = self.scope.key(name)
        self.seen.setdefault(key, name)
        if key not in self._types:
            self._types[key] = self._type(key)
        return self._types[key]

    def _type(self, key: str) -> Type:
        if sizes := self.scope.dimensions.get(key):
            with self.binding({}, hiding=True):
                lengths = [self.value(size) for size in sizes[:2]]
            self.misfits += [("a size", length) for length in lengths if is_array(length)]
            return array(*lengths)
        kind = self.choices.kinds.get(key, "number")
        rows, columns = open_size(f"{key} rows"), open_size(f"{key} columns")
        return "real" if kind == "number" else Array(rows, ONE if kind == "vector" else columns)

    @contextmanager
    def binding(self, values: Mapping[str, Value], *, hiding: bool = False) -> Iterator[None]:
        outer, self.bound = self.bound, {**({} if hiding else self.bound), **values}
        try:
            yield
        finally:
            self.bound = outer

    def bind(self, binder: Binder, variable: Node, domain: Term, body: Callable[[], Term]) -> Bind:
        """A binder over a name or a power of one. It keeps its name, unless that would capture something."""
        found = name_and_power(self.glossary.with_steps(variable))
        if found is None:
            raise Unreadable("expected a variable", variable.at)
        name, exponent = found
        own = Variable(str(variable), type="integer" if is_a(domain, "range") else self.type_of(name))
        self._depth += 1
        inner = replace(own, name=f"{own.name}#{self._depth}")
        try:
            # A bound x_i is no longer what x_i spells once i is bound anew.
            kept = {f"{key}#" if name in v.name.args else key: v for key, v in self.bound.items()}
            with self.binding(kept | {str(name): Value(name, inner, exponent)}, hiding=True):
                value = body()
        finally:
            self._depth -= 1
        shown = fresh(own, [value])
        return Bind(binder, shown, domain, substitute(value, {inner: shown}))


def _rough_shape(term: Term) -> Shape:
    return _ROUGH.rule(term)


_ROUGH = Shapes(lambda a, b: (a == ONE) == (b == ONE), _rough_shape)


def rough_shape(term: Term) -> Shape | None:
    """The shape before dimensions are inferred, if it has one."""
    try:
        return _rough_shape(term)
    except ShapeError:
        return None


def is_array(term: Term) -> bool:
    return rough_shape(term) != SCALAR


def is_vector(term: Term) -> bool:
    shape = rough_shape(term)
    return shape is not None and shape != SCALAR and shape[1] == ONE
