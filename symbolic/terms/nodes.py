"""The nodes of a term, and their types. Terms are immutable, and equal when they say the same thing."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import chain
from threading import RLock
from typing import Any, ClassVar, Literal, Self
from weakref import WeakValueDictionary

from symbolic.caching import cached_property

Span = tuple[int, int]


@dataclass(frozen=True)
class Array:
    """The type of a matrix. A vector has one column, and a 1 by 1 array is a real number instead."""

    rows: Term
    columns: Term


Type = Literal["real", "integer", "proposition", "set", "law", "tuple"] | Array


class _Form:
    """One object for all terms that say the same thing, so that comparing them takes one step."""

    __slots__ = ("__weakref__", "hash")

    def __init__(self, value: int) -> None:
        self.hash = value


_FORMS: WeakValueDictionary[object, _Form] = WeakValueDictionary()
_LOCK = RLock()


@dataclass(frozen=True, eq=False)
class Term:
    """`span` is where the term stands in its source."""

    span: Span | None = field(default=None, kw_only=True, repr=False)
    # Set on each term when it is first compared.
    _form: ClassVar[_Form | None] = None

    @property
    def label(self) -> object:
        """What tells this node from others with the same parts."""
        raise NotImplementedError

    @property
    def parts(self) -> tuple[Term, ...]:
        return ()

    def with_parts(self, parts: Sequence[Term]) -> Self:
        return self

    def placed(self, span: Span) -> Self:
        """The same term, with all that is known of it, at another place."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), span=span)
        return twin

    def walk(self) -> Iterator[Term]:
        return chain((self,), self._inside)

    @cached_property
    def _inside(self) -> list[Term]:
        found, stack = [], list(self.parts[::-1])
        while stack:
            found.append(term := stack.pop())
            stack += term.parts[::-1]
        return found

    @cached_property
    def size(self) -> int:
        """The number of its nodes."""
        return 1 + sum(part.size for part in self.parts)

    def _interned(self) -> _Form:
        forms = [part._form or part._interned() for part in self.parts]
        label = self.label
        key = type(self), label, *forms
        if (form := _FORMS.get(key)) is None:
            with _LOCK:
                form = _FORMS.setdefault(key, _Form(hash((label, *[form.hash for form in forms]))))
        vars(self)["_form"] = form
        return form

    def __hash__(self) -> int:
        return (self._form or self._interned()).hash

    def __eq__(self, other: Any) -> bool:
        return self is other or (
            type(self) is type(other)
            and (self._form or self._interned()) is (other._form or other._interned())
        )

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name not in ("_form", "_inside")}


@dataclass(frozen=True, eq=False)
class Number(Term):
    value: Fraction

    @property
    def label(self) -> object:
        return self.value.as_integer_ratio()  # A fraction is slow to hash.


@dataclass(frozen=True, eq=False)
class Variable(Term):
    """A named quantity, or with `indices` an element of a sequence. The sequence x_i is not the number x.

    An index that is a `range` takes a run of elements at once, as in x_{1:n}. What is not `random`
    is a constant under an expectation.
    """

    name: str
    indices: tuple[Term, ...] = ()
    type: Type = "real"
    random: bool = False

    @property
    def label(self) -> object:
        return self.name, self.type, self.random

    @property
    def parts(self) -> tuple[Term, ...]:
        return self.indices

    def with_parts(self, parts: Sequence[Term]) -> Self:
        return type(self)(self.name, tuple(parts), self.type, self.random, span=self.span)


@dataclass(frozen=True, eq=False, init=False)
class Apply(Term):
    """A function, an operation or a relation of the table in `functions.py`."""

    head: str
    args: tuple[Term, ...] = ()

    def __init__(self, head: str, args: tuple[Term, ...] = (), *, span: Span | None = None) -> None:
        # Twice as fast as a frozen dataclass's own.
        self.__dict__.update(head=head, args=args, span=span)

    @property
    def label(self) -> object:
        return self.head

    @property
    def parts(self) -> tuple[Term, ...]:
        return self.args

    def with_parts(self, parts: Sequence[Term]) -> Self:
        return type(self)(self.head, tuple(parts), span=self.span)


@dataclass(frozen=True, eq=False)
class Call(Term):
    """A function that nothing defines. Indices are arguments too: f_i(x) is `Call("f_", (i, x))`."""

    name: str
    args: tuple[Term, ...]
    type: Type = "real"

    @property
    def label(self) -> object:
        return self.name, self.type

    @property
    def parts(self) -> tuple[Term, ...]:
        return self.args

    def with_parts(self, parts: Sequence[Term]) -> Self:
        return replace(self, args=tuple(parts))


Binder = Literal[
    # Over a set. A sum and an integral over `support` are alike: against the variable's own measure.
    "sum", "product", "integral", "max", "min", "sup", "inf", "argmax", "argmin",
    # The domain is a point: the limit from both sides, from above and from below, and the value there.
    "limit", "limit+", "limit-", "at",
    # Propositions. The body of "iid" and "independent" is a tuple: X_i, then what it is conditioned on.
    "all", "iid", "independent",
    # The law with this density or mass function, on this set.
    "law",
]  # fmt: skip


@dataclass(frozen=True, eq=False)
class Bind(Term):
    """The one node that binds a variable, which has no indices. It is bound in `body` alone."""

    binder: Binder
    variable: Variable
    domain: Term
    body: Term

    @property
    def label(self) -> object:
        return self.binder, self.variable

    @property
    def parts(self) -> tuple[Term, ...]:
        return self.domain, self.body

    def with_parts(self, parts: Sequence[Term]) -> Self:
        return type(self)(self.binder, self.variable, parts[0], parts[1], span=self.span)


@dataclass(frozen=True, eq=False)
class Derivative(Term):
    """The partial derivative in a variable or in one element of a sequence, which stays free.

    That of a number in an array has the array's shape, so a Hessian is the derivative of a gradient.
    That of a vector in a vector is the Jacobian, with a row for each entry of `body`.
    """

    body: Term
    variable: Variable

    @property
    def label(self) -> object:
        return "derivative"

    @property
    def parts(self) -> tuple[Term, ...]:
        return self.body, self.variable

    def with_parts(self, parts: Sequence[Term]) -> Self:
        body, variable = parts
        assert isinstance(variable, Variable)
        return replace(self, body=body, variable=variable)


@dataclass(frozen=True, eq=False)
class Outcome(Term):
    """That the random variable `name[indices]` takes a value. Binding the value keeps the name."""

    name: str
    indices: tuple[Term, ...]
    value: Term

    @property
    def label(self) -> object:
        return self.name

    @property
    def parts(self) -> tuple[Term, ...]:
        return *self.indices, self.value

    def with_parts(self, parts: Sequence[Term]) -> Self:
        return type(self)(self.name, tuple(parts[:-1]), parts[-1], span=self.span)


@dataclass(frozen=True, eq=False)
class Density(Term):
    """`name(of | given)`: a marginal or a conditional of the one positive joint density with that name.

    Each value of the `parameters`, as in p_theta(x), has a joint density of its own. The density
    named `JOINT` is that of the random variables under `E`.
    """

    name: str
    of: tuple[Outcome, ...]
    given: tuple[Outcome, ...] = ()
    parameters: tuple[Term, ...] = ()

    @property
    def label(self) -> object:
        return self.name, len(self.of), len(self.given)

    @property
    def parts(self) -> tuple[Term, ...]:
        return *self.of, *self.given, *self.parameters

    def with_parts(self, parts: Sequence[Term]) -> Self:
        middle, end = len(self.of), len(self.of) + len(self.given)
        outcomes = tuple(part for part in parts[:end] if isinstance(part, Outcome))
        return replace(self, of=outcomes[:middle], given=outcomes[middle:], parameters=tuple(parts[end:]))


JOINT = "p"


@dataclass(frozen=True, eq=False)
class Notation(Term):
    """It means `value`, and prints as the pattern filled with `shown`. Provers never see one."""

    value: Term
    pattern: str
    shown: tuple[Term, ...] = ()

    @property
    def label(self) -> object:
        return self.pattern

    @property
    def parts(self) -> tuple[Term, ...]:
        return self.value, *self.shown

    def with_parts(self, parts: Sequence[Term]) -> Self:
        return replace(self, value=parts[0], shown=tuple(parts[1:]))
