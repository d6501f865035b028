"""What the names in a text are used as. Only this tells `n(1-\\theta)` from `A(\\theta)`."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import pairwise

from symbolic.documents.old.tree import NOTHING, Node

# These name a different function for each list of arguments: p(x) and p(y) are unrelated.
PROBABILITIES = ("p", "P", "Pr", "q", r"\pi", r"\mathbb{P}")
EXPECTATIONS = ("E", r"\mathbb{E}", "Var", "var", "V", r"\mathbb{V}")
_FUNCTION_LETTER = re.compile(r"[fghA-JL-MO-W]|\\(ell|phi|varphi|psi|Phi|Psi|Lambda|mathcal)")
_ONE = Node("number", "1")


@dataclass(frozen=True)
class Definition:
    """`head ** power = body`, for any values of the `parameters`. If not `exact`, up to a constant factor."""

    head: Node
    body: Node
    parameters: tuple[Node, ...] = ()
    power: Fraction = Fraction(1)
    exact: bool = True

    @property
    def is_of_a_symbol(self) -> bool:
        return self.head.is_name


@dataclass(frozen=True)
class Element:
    """A name such as alpha_{0j}: the sequence `alpha_0` and its indices."""

    sequence: Node
    indices: tuple[Node, ...]

    @property
    def key(self) -> str:
        return f"{self.sequence}[{len(self.indices)}]"


def bound_names(node: Node) -> list[Node]:
    """The variables that a sum, a product, a maximum or a limit runs over."""
    is_extreme = node.kind == "word" and node.text in ("max", "min")
    below = node.args[0] if node.kind == "operator" or is_extreme and node.args else NOTHING
    items = below.items if below.kind == "group" else (below,)
    names = []
    for item in items:
        if item.kind == "relation":
            between = len(item.items) == 3 and item.items[1].is_name
            return [*names, item.items[int(between)]]
        if item.is_name:
            names.append(item)
    return names


def mentions(node: Node, name: Node) -> bool:
    """Whether the name occurs other than as the variable of a sum or an integral."""
    if node == name:
        return True
    if node.kind == "integral" and node.args[3] == name:
        return any(mentions(end, name) for end in node.args[:2])
    for arg in node.args:
        if name in bound_names(arg):
            return False
        if mentions(arg, name):
            return True
    return False


def call_of(node: Node) -> tuple[Node, Node] | None:
    """The name and the brackets of something shaped like f(x)."""
    if len(node.factors) == 2 and node.factors[0].is_name and is_bracket(node.factors[1]):
        return node.factors[0], node.factors[1]
    return None


def calls_in(node: Node) -> Iterator[tuple[Node, Node]]:
    for part in node.walk():
        pairs = pairwise(part.args) if part.kind == "term" else ()
        yield from ((name, brackets) for name, brackets in pairs if name.is_name and is_bracket(brackets))


def is_bracket(node: Node) -> bool:
    return node.kind == "group" and node.text in ("( )", "[ ]", r"\{ \}")


def is_ranked(name: Node) -> bool:
    """Whether the name is an order statistic, as x_{(i)} and x_{[i]} are."""
    return len(name.args) == 1 and name.args[0].text in ("( )", "[ ]") and not name.args[0].marks


def name_and_power(node: Node) -> tuple[Node, Fraction] | None:
    r"""`\sigma^2` and `\frac{1}{\sigma^2}` as a name and its power."""
    if node.is_name:
        return node, Fraction(1)
    if node.kind == "group" and node.text == "( )" and len(node.args) == 1:
        return name_and_power(node.args[0])
    if node.kind == "power" and node.args[0].is_name and str(node.args[1]) in ("2", "-1", "-2"):
        return node.args[0], Fraction(str(node.args[1]))
    inverse = node.args[1:] if node.kind == "frac" and node.args[0] == _ONE else ()
    found = name_and_power(inverse[0]) if inverse else None
    return found and (found[0], -found[1])


class Glossary:
    """A survey of some formulas: their sequences, indices, functions, variables and matrices."""

    def __init__(self, formulas: Sequence[Node], declared: Sequence[Node] = ()) -> None:
        r"""`declared` are statements such as `i = 1, \dots, n`."""
        nodes = [node for formula in formulas for node in formula.walk()]
        self.indices = {"i", "j", *(str(node.items[0]) for node in declared)}
        self.counts = {str(n) for node in declared for n in node.items[1].walk() if n.is_name}
        self.ranges: dict[str, tuple[Node, Node]] = {}
        self.names = {str(node) for node in nodes if node.is_name}
        # Letters with a subscript such as n + 1.
        self.recurrent = {n.text for n in nodes if n.is_name and any(p.kind == "add" for p in n.args)}
        self.integrated = [node.args[3] for node in nodes if node.kind == "integral"]
        subscripts = {str(n) for node in nodes if node.is_name for piece in node.args for n in piece.walk()}
        for node in nodes:
            for name in bound_names(node) if node.text != r"\lim" else ():
                self.indices |= {str(name)} & subscripts - {"x", "y"}
            if node.kind == "operator":
                self.counts |= {str(n) for n in node.args[1].walk() if n.is_name}
        self._sequences = {e.key for node in nodes if node.is_name and (e := self._split(node))}
        # Sequences with an element such as x_{t-1}.
        self._lagged = {
            e.key
            for n in nodes
            if n.is_name and (e := self._split(n)) and "-" in "".join(map(str, e.indices))
        }
        self.functions: set[str] = set()
        self.variables: set[str] = set()
        self.matrices: set[str] = set()
        self.pi_varies = False
        for node in [Node("add", "", tuple(formulas)), *nodes]:
            self._survey(node)
        for node in declared:
            self._record_range(node.items[0], (_ONE, node.items[1].items[-1]), formulas)

    def _is_index(self, piece: Node) -> bool:
        return piece.kind != "label" and any(n.is_name and str(n) in self.indices for n in piece.walk())

    def _split(self, name: Node) -> Element | None:
        if is_ranked(name):
            return None
        pieces = [piece for piece in name.args if piece.text != "^"]
        indexed = [self._is_index(piece) for piece in pieces]
        if not any(indexed) or len(pieces) - sum(indexed) > 1 or name.text in ("max", "min", *EXPECTATIONS):
            return None
        start = indexed.index(True)
        return Element(replace(name, args=tuple(pieces[:start])), tuple(pieces[start:]))

    def element(self, name: Node) -> Element | None:
        """The name as an element of a sequence. x_0 is none, unless a sum of x_i starts from 0."""
        if is_ranked(name):
            return None
        pieces = tuple(piece for piece in name.args if piece.text != "^")
        if (
            len(pieces) == 1
            and pieces[0].kind == "number"
            and f"{replace(name, args=())}[2]" in self._sequences
        ):
            pieces = tuple(Node("number", digit) for digit in pieces[0].text)
        for start in range(len(pieces)):
            element = Element(replace(name, args=pieces[:start]), pieces[start:])
            from_zero = str(self.ranges.get(element.key, (_ONE,))[0]) == "0" or element.key in self._lagged
            counted = (self._counts(piece) and (from_zero or piece.text != "0") for piece in element.indices)
            if element.key in self._sequences and all(counted):
                return element
        return None

    def _counts(self, piece: Node) -> bool:
        names = [str(node) for node in piece.walk() if node.is_name or node.kind == "label"]
        return self._is_index(piece) or all(name in self.counts for name in names)

    def _survey(self, node: Node) -> None:
        for place, arg in enumerate(node.args):
            rest = node.args[place + 1 :] if node.kind == "term" else ()
            if arg.is_name and rest and is_bracket(rest[0].core):
                inside = rest[0].core
                plain = inside.args[0].is_name and not inside.spaced and inside is rest[0]
                if plain or inside.marks or any(item.kind == "relation" for item in inside.items):
                    self.functions.add(str(arg))
            elif (
                arg.is_name
                and not node.is_name
                and not (node.kind == "power" and str(node.args[1]) == "-1" and arg.text in "fghFG")
            ):
                self.variables.add(str(arg))
            if arg.kind == "operator" and arg.args[1] and arg.args[0].marks == ("=",):
                self._record_range(arg.args[0].items[0], (arg.args[0].items[1], arg.args[1]), rest)
        transposed = node.kind == "transpose" or node.kind == "power" and str(node.args[1]) == "T"
        if transposed and (node.kind == "transpose" or "T" not in self.counts):
            self.matrices |= {str(n) for n in node.args[0].walk() if n.is_name and n.text != "e"}
        if node.kind == "relation" and node.marks == (r"\in",) and str(node.items[1]).startswith("ℝ^"):
            self.matrices |= {str(node.items[0])} if node.items[1].kind == "power" else set()
        bounded = node.kind == "relation" and node.marks[0] != "=" and "pi" in map(str, node.items[:-1])
        self.pi_varies |= bounded or node.kind == "add" and str(node) == "1-pi"

    def _record_range(self, index: Node, ends: tuple[Node, Node], body: Iterable[Node]) -> None:
        self.ranges.setdefault(str(index), ends)
        for element in self.elements_in(body):
            if element.indices == (index,):
                self.ranges.setdefault(element.key, ends)

    def expect_matrices(self) -> None:
        """In a text about matrices, a capital letter may be one."""
        self.matrices |= {name for name in self.variables if name[0].isupper()} - self.counts - {"N", "K"}

    def elements_in(self, nodes: Iterable[Node]) -> Iterator[Element]:
        for node in nodes:
            yield from filter(None, (self.element(name) for name in node.walk() if name.is_name))

    def definitions(self, head: Node, body: Node, *, exact: bool = True) -> list[tuple[str, Definition]]:
        """What `head = body` defines, under each key that a use of it would look for."""
        if found := name_and_power(head):
            name, power = found
            element = self.element(name)
            if mentions(body, name) or name.text in (r"\partial", r"\nabla"):
                return []
            if element and all(str(index) in self.indices for index in element.indices):
                return [(element.key, Definition(name, body, element.indices, power, exact))]
            return [(str(name), Definition(name, body, (), power, exact))]
        if not (call := call_of(head)) or not self.could_be_call(*call):
            return []
        name, brackets = call
        found = [(str(head), Definition(head, body, exact=exact))]
        plain = all(name_and_power(item) for item in brackets.items)
        if plain and len(set(brackets.items)) == len(brackets.items) and name.text not in EXPECTATIONS:
            found.append((signature(name, brackets), Definition(head, body, brackets.items, exact=exact)))
        return found

    def could_be_call(self, name: Node, brackets: Node) -> bool:
        """`f(x)` could; `n(1-p)` could not, unless n is a function elsewhere and never a number."""
        if (
            brackets.marks
            or name.kind == "word"
            or name.text in ("E", "P")
            and str(name) not in self.variables
        ):
            return True
        inside, usual = brackets.args[0], _FUNCTION_LETTER.match(name.text) or str(name) in self.functions
        if inside.kind == "number" or name_and_power(inside):
            return bool(usual) or not brackets.spaced
        return bool(usual) and (str(name) not in self.variables or inside.kind != "add")


def signature(name: Node, brackets: Node) -> str:
    return f"{name}({''.join(brackets.marks)})"
