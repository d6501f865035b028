"""A model's text as nodes and statements."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import sympy as sp

from symbolic.algebra.building import conjuncts
from symbolic.algebra.matrix.expressions import definite
from symbolic.algebra.types import Expr
from symbolic.bayes.models.networks.graph import Graph
from symbolic.bayes.models.networks.nodes import BadLine, Node, Statement
from symbolic.bayes.models.networks.ranges import shown
from symbolic.bayes.models.networks.references import member
from symbolic.elaboration.model_text import ModelMeanings
from symbolic.elaboration.plain import Meanings
from symbolic.errors import SymbolicError, UndecidedInTime
from symbolic.printing.text import text
from symbolic.probability.laws.array_law import ArrayLaw
from symbolic.syntax import model_grammar as grammar
from symbolic.syntax.plain_cursor import Mistake
from symbolic.terms.binding import free
from symbolic.terms.nodes import Term


class Misread(SymbolicError):
    """A mistake in a model's text, with its line and column, from 1."""

    def __init__(self, source: str, start: int, why: str) -> None:
        self.line, self.column = source.count("\n", 0, start) + 1, start - source.rfind("\n", 0, start)
        line = "".join(c if c.isprintable() else " " for c in source.split("\n")[self.line - 1])
        skipped = max(self.column - 60, 0)
        self.why = f"{why}\n  {line[skipped : skipped + 100]}\n  {'^':>{self.column - skipped}}"
        super().__init__(f"line {self.line}, column {self.column}: {self.why}")


def read_model(source: str) -> Graph:
    if not isinstance(source, str):
        raise SymbolicError(f"a model is text, not a {type(source).__name__}")
    try:
        return _graph(grammar.read_statements(source))
    except Mistake as mistake:
        raise Misread(source, mistake.start, str(mistake)) from None


@contextmanager
def _at(term: Term) -> Iterator[None]:
    try:
        yield
    except (Mistake, UndecidedInTime):
        raise
    except SymbolicError as error:
        raise Mistake(str(error), term) from None


def _graph(lines: list[grammar.Statement]) -> Graph:
    meanings, places = ModelMeanings(lines), {}
    for line in lines:
        term = line.condition if isinstance(line, grammar.Assumption) else line.variable
        with meanings.on(line.plates) as plates, _at(term):
            value = meanings.value(term)
            if isinstance(line, grammar.Draw):
                places[_node(Node(value, plates, meanings.law(line)))] = term
            elif isinstance(line, grammar.Assumption):
                if value is sp.false:
                    raise SymbolicError("this never holds")
                places |= {Statement(part, plates): term for part in conjuncts(value) if part is not sp.true}
            elif isinstance(line, grammar.Declaration) and line.definite:
                if not value.is_square:
                    raise SymbolicError("a positive definite matrix is square, as in R^(d, d)")
                places[Statement(definite(value), plates)] = term
    nodes, statements = sp.sift(places, lambda line: isinstance(line, Node), binary=True)
    if not nodes:
        raise SymbolicError("a model needs a line such as mu ~ Normal(0, sd=1)")
    try:
        return Graph(nodes, statements)
    except BadLine as error:
        raise Mistake(str(error), places[error.line]) from None


def _node(node: Node) -> Node:
    law, x = node.law, node.variable
    shapes = law.shapes if isinstance(law, ArrayLaw) else [()] * getattr(law, "dimension", 1)
    if len(shapes) > 1:
        raise SymbolicError(
            f"{type(law).__name__} is a law of several variables; give each a line of its own"
        )
    own = (x.shape[: 1 + (x.cols != 1)] if len(shapes[0]) < 2 else x.shape) if node.is_array else ()
    is_flat = (
        node.is_array and node.bounds == (-sp.oo, sp.oo) and not hasattr(law, "valid") and not node.discrete
    )
    if own != shapes[0] and not is_flat:
        sizes = [" by ".join(map(str, shape)) or "one number" for shape in (own, shapes[0])]
        raise SymbolicError(
            f"the shapes do not fit: {node.name} has the size {sizes[0]}, and its law {sizes[1]}"
        )
    return node


def read_name(query: Any, graph: Graph) -> str:
    if (name := str(query)) not in graph.nodes_of:
        raise SymbolicError(
            f"{name} is not the name of a random variable; those are {', '.join(graph.nodes_of)}"
        )
    return name


def read_query(query: Any, graph: Graph) -> Expr:
    """The variable or the member that a text such as "theta[j]", or a SymPy object, asks for."""
    words = query if isinstance(query, str) else str(query)
    try:
        term = grammar.read_variable(words)
        read_name(term.name, graph)
        like, spans = graph.nodes_of[term.name][-1].variable, graph.ranges.drawn[term.name]
        if len(term.indices) != len(spans):
            raise SymbolicError(f"ask for {text(like)}" + ", which is one member of the plate" * bool(spans))
        sizes = {
            s.name: s
            for span in spans
            for end in span
            for s in end.free_symbols
            if s.is_Symbol and s.is_positive
        }
        letters = {v.name: sp.Symbol(v.name, integer=True) for index in term.indices for v in free(index)}
        indices = list(map(Meanings(letters | sizes).number, term.indices))
    except Mistake as mistake:
        raise SymbolicError(f"cannot read {words!r}: {mistake}") from None
    for index, (lower, upper) in zip(indices, spans, strict=True):
        is_letter = index.is_Symbol and index.name not in sizes
        if is_letter and index.name in graph.ranges.whole and index.name not in graph.letters:
            raise SymbolicError(f"{index} is a quantity of the model; take another letter for the index")
        is_fixed = index.is_integer and index.free_symbols <= set(sizes.values())
        if not is_letter and (not is_fixed or (index - lower).is_negative or (upper - index).is_negative):
            raise SymbolicError(
                f"an index of {term.name} is a letter, or a number in {shown((lower, upper))}"
            )
    return member(like, indices)
