"""What the expressions of a model mean: numbers, members of plates, vectors and matrices."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import sympy as sp

from symbolic.algebra.building import substitute, unevaluated
from symbolic.algebra.matrix.expressions import MatrixSum, Member, Unit
from symbolic.algebra.sums.statistics import Limit
from symbolic.algebra.types import Expr
from symbolic.elaboration.model_arrays import OF_SQUARE, as_scalar, is_array, of_arrays
from symbolic.elaboration.plain import Meanings, maker
from symbolic.errors import SymbolicError
from symbolic.probability.laws.array_law import ArrayLaw
from symbolic.probability.laws.shares import Categorical, Shares
from symbolic.syntax.model_grammar import Declaration, Definition, Draw, Statement
from symbolic.syntax.plain_cursor import Mistake
from symbolic.syntax.plain_grammar import Distribution, Plate
from symbolic.terms.binding import free
from symbolic.terms.building import is_a
from symbolic.terms.nodes import Bind, Term, Variable
from symbolic.terms.text import text


def _terms(statement: Statement) -> list[Term]:
    fields = [
        part for value in vars(statement).values() for part in (value if type(value) is tuple else [value])
    ]
    return [*(part for part in fields if isinstance(part, Term)), *(values for _, values in statement.plates)]


class ModelMeanings(Meanings):
    def __init__(self, statements: Sequence[Statement]) -> None:
        super().__init__({})
        self.lines: dict[str, list[Draw | Definition | Declaration]] = {}
        for line in statements:
            if isinstance(line, Draw | Definition | Declaration):
                self.lines.setdefault(line.variable.name, []).append(line)
        parts = [part for line in statements for term in _terms(line) for part in term.walk()]
        ends = [part.args[1] for part in parts if is_a(part, "range")]
        ends += [size for line in statements for size in getattr(line, "sizes", ())]
        ends += [part.args[0] for part in parts if is_a(part, "identity", "zeros", "ones")]
        self.sizes = {v.name for end in ends for v in free(end) if v.name not in self.lines and not v.indices}
        self.whole = {v.name for part in parts if is_a(part, "range") for v in free(part)}
        self.indices: dict[str, Limit] = {}
        self.drawing: Draw | None = None
        self._counts: dict[str, int] = {}
        self._shapes: dict[str, tuple[Expr, Expr] | None] = {}
        self._open: list[str] = []

    @contextmanager
    def on(self, plates: Sequence[Plate], *, alone: bool = True) -> Iterator[tuple[Limit, ...]]:
        """Read with these indices in scope, and if `alone` no others. Outer plates come first."""
        outer, own = self.indices, {index.name for index, _ in plates}
        self.indices = {} if alone else dict(outer)
        limits = []
        for index, values in sorted(plates, key=lambda plate: len(own & {v.name for v in free(plate[1])})):
            if index.name in self.indices or index.name in self.lines:
                raise Mistake(
                    f"{index.name} has a meaning here already; take another letter for the index", index
                )
            lower, upper = map(self.number, values.parts)
            if not all(end.is_integer for end in (lower, upper)):
                raise Mistake("the ends of a range are whole numbers, and not random", values)
            limits.append((sp.Symbol(index.name, integer=True), lower, upper))
            self.indices[index.name] = limits[-1]
        try:
            yield tuple(limits)
        finally:
            self.indices = outer

    @contextmanager
    def _working_on(self, term: Variable) -> Iterator[None]:
        if term.name in self._open:
            circle = " depends on ".join([*self._open[self._open.index(term.name) :], term.name])
            raise Mistake(f"this is a cycle: {circle}. Take one out of the other's line", term)
        self._open.append(term.name)
        try:
            yield
        finally:
            self._open.pop()

    def meaning(self, term: Term) -> Any:
        if isinstance(term, Variable):
            return self._variable(term)
        if isinstance(term, Bind):
            with self.on([(term.variable, term.domain)], alone=False) as (limit,):
                body = self.value(term.body)
            if is_array(body) and term.binder == "sum":
                return MatrixSum(body, sp.Tuple(*limit))
            return unevaluated(sp.Sum if term.binder == "sum" else sp.Product, as_scalar(body), limit)
        if is_a(term, "in") and is_a(term.args[1], "range"):
            x, (lower, upper) = self.number(term.args[0]), map(self.number, term.args[1].args)
            return sp.And(x >= lower, x <= upper, sp.Contains(x, sp.S.Integers))
        if is_a(term, "identity", "zeros", "ones"):
            kind = {"identity": sp.Identity, "zeros": sp.ZeroMatrix, "ones": sp.OneMatrix}[term.head]
            return kind(*map(self.number, term.args))
        if is_a(term, "+", "*", "^", "transpose", "diag", *OF_SQUARE):
            values = list(map(self.value, term.args))
            if any(map(is_array, values)) or term.head not in "+*^":
                return of_arrays(term, values)
            return self.operation(term.head, values)
        return super().meaning(term)

    def number(self, term: Term) -> Expr:
        try:
            return as_scalar(super().number(term))
        except Mistake:
            raise
        except SymbolicError as error:
            raise Mistake(str(error), term) from None

    def _variable(self, term: Variable) -> Expr:
        name = term.name
        if name in self.indices and not term.indices:
            return self.indices[name][0]
        lines = self.lines.get(name, [])
        count = len(lines[0].variable.indices) if lines else self._counts.setdefault(name, len(term.indices))
        indices = list(map(self._index, term.indices))
        if (
            len(indices) == count - 1
            and lines
            and (vector := self._plate_as_vector(term, lines, indices)) is not None
        ):
            return vector
        value = self._member(term, lines, indices[:count]) if len(indices) >= count else None
        most = count + (0 if value is None or not is_array(value) else 1 if value.cols == 1 else 2)
        if value is None or len(indices) > most:
            raise SymbolicError(
                f"{name} has {count} {'index' if count == 1 else 'indices'} elsewhere; give it as many here"
            )
        return self._entry(name, value, indices[count:]) if indices[count:] else value

    def _index(self, term: Term) -> Expr:
        for v in (part for part in term.walk() if isinstance(part, Variable) and not part.indices):
            if v.name not in (*self.indices, *self.lines, *self.sizes):
                raise Mistake(f"the index {v.name} has no range; add: for {v.name} in 1..n", v)
        return self.number(term)

    def _member(self, term: Variable, lines: Sequence[Any], indices: list[Expr]) -> Expr:
        name = term.name
        if definition := next((line for line in lines if isinstance(line, Definition)), None):
            with self._working_on(term), self.on(definition.plates):
                own, value = (
                    [self._index(index) for index in definition.variable.indices],
                    self.value(definition.value),
                )
            if len(lines) > 1 or not all(index.is_Symbol for index in own):
                raise Mistake(
                    f"define {name} on one line, for all its indices, and give it no law", lines[-1].variable
                )
            value = sp.ImmutableMatrix(value) if isinstance(value, list) else value
            if not isinstance(value, sp.Basic):
                raise Mistake(f"a law follows ~, as in {name} ~ ...", definition.value)
            return substitute(value, dict(zip(own, indices, strict=True)))
        if (shape := self._shape(term, lines)) is not None:
            array = sp.MatrixSymbol(name, *shape)
            return Member(array, *indices) if indices else array
        kind = {"integer": True} if name in self.whole or name in self.sizes else {"real": True}
        if indices:
            return sp.IndexedBase(name, **kind)[tuple(indices)]
        return self.symbols.setdefault(
            name, sp.Symbol(name, **kind, **{"positive": True} if name in self.sizes else {})
        )

    def _shape(self, term: Variable, lines: Sequence[Any]) -> tuple[Expr, Expr] | None:
        """That of its declaration, or else of its law."""
        if term.name not in self._shapes:
            shape = None
            if declared := next((line for line in lines if isinstance(line, Declaration)), None):
                with self.on([]):
                    shape = (*map(self.number, declared.sizes), sp.S.One)[:2]
            elif lines and isinstance(lines[0].law, Distribution) and _draws_arrays(maker(lines[0].law)):
                with self._working_on(term), self.on(lines[0].plates):
                    shape = (*map(sp.S, self.law(lines[0]).shapes[0]), sp.S.One)[:2]
            self._shapes[term.name] = shape
        return self._shapes[term.name]

    def _plate_as_vector(self, term: Variable, lines: Sequence[Any], indices: list[Expr]) -> Expr | None:
        """A plate of numbers without its last index."""
        last = lines[0].variable.indices[-1]
        plates = [plate for plate in lines[0].plates if plate[0].name == getattr(last, "name", None)]
        if len(lines) > 1 or not plates:
            return None
        with self.on(plates) as ((_, lower, upper),):
            k, column = sp.Dummy("k", integer=True), sp.Dummy("j", integer=True)
        value = self._member(term, lines, [*indices, k + lower])
        return (
            None
            if is_array(value)
            else sp.FunctionMatrix(upper - lower + 1, 1, sp.Lambda((k, column), value))
        )

    def _entry(self, name: str, array: Expr, indices: list[Expr]) -> Expr:
        """An entry, or a row of a matrix as a column."""
        places = [index - self._first(name, index) for index in indices]
        if len(places) == 1 and array.cols != 1:
            return array.T * Unit(array.rows, places[0] + 1)
        for place, size in zip(places, array.shape, strict=False):
            if place.is_negative or (place - size).is_nonnegative:
                raise SymbolicError(f"{name} has no such entry")
        return array[places[0], places[1] if places[1:] else 0]

    def _first(self, name: str, index: Expr) -> int:
        """Entries count from 1, but from 0 by an index that does, and so do those of a Dirichlet vector."""
        own = index.as_coeff_Add()[1]
        if limit := next((limit for limit in self.indices.values() if limit[0] == own), None):
            return int(substitute(index, {own: limit[1]}) != 0)
        drawn = [
            getattr(self.lines.get(n, [None])[-1], "law", None)
            for n in (getattr(own, "base", own), name)
            for n in [str(n)]
        ]
        kinds = [maker(law) if isinstance(law, Distribution) else object for law in drawn]
        return int(
            not (kinds[0] is not object and index == own or index.is_Integer and issubclass(kinds[1], Shares))
        )

    def law(self, draw: Draw) -> Any:
        outer, self.drawing = self.drawing, draw
        try:
            return self.measure(draw.law)
        finally:
            self.drawing = outer

    def arguments(self, kind: Any, term: Distribution) -> list[Any]:
        """A number in place of a vector stands for each entry, where the length is known."""
        values = super().arguments(kind, term)
        names = [*getattr(kind, "positional", ())[: len(values) - len(term.keywords)], *term.keywords]
        depths = [getattr(kind, "lists", {}).get(name, 0) for name in names]
        if len(depths) < len(values):
            return values
        for place, (depth, value) in enumerate(zip(depths, values, strict=True)):
            if depth and isinstance(value, sp.Expr) and not is_array(value):
                size = (
                    self._length(values)
                    if depth == 1 and (value.is_number or kind is not Categorical)
                    else None
                )
                if size is None or not value.is_number and not issubclass(kind, Shares):
                    mend = (
                        "in R^d" if depth == 1 else "in R^(d, d), positive definite, or multiply it by I(d)"
                    )
                    why = f"`{names[place]}` is an array here; declare {text(term.args[place])} {mend}"
                    raise Mistake(why, term.args[place])
                values[place] = value * sp.OneMatrix(size, 1) if value != 0 else sp.ZeroMatrix(size, 1)
        return values

    def _length(self, values: list[Any]) -> Expr | None:
        lines = self.lines[self.drawing.variable.name] if self.drawing else []
        declared = [self.number(line.sizes[0]) for line in lines if isinstance(line, Declaration)]
        return next(iter([*(value.rows for value in values if is_array(value)), *declared]), None)


def _draws_arrays(kind: Any) -> bool:
    return issubclass(kind, ArrayLaw) and kind is not Categorical
