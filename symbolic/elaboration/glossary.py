"""What the names in a text are used as. Only this tells `n(1-\\theta)` from `A(\\theta)`."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from symbolic.caching import cached_property
from symbolic.elaboration.notation.vocabulary import ORDERS
from symbolic.syntax.names import (
    ONE,
    Ends,
    bound_names,
    is_ranked,
    is_run,
    name_and_power,
    names_in,
    whole_ends,
)
from symbolic.syntax.runs import run_of
from symbolic.syntax.tree import NOTHING, UPPER, Node, bare

# These name a different function for each list of arguments: p(x) and p(y) are unrelated.
PROBABILITIES = ("p", "P", "Pr", "Prob", r"\mathbb{P}", "q", "Q")
_FUNCTION_LETTER = re.compile(r"[fghA-JL-MO-W]|\\(ell|phi|varphi|psi|Phi|Psi|Lambda|mathcal|delta|sigma)")


@dataclass(frozen=True)
class Element:
    """A name such as alpha_{0j}: the sequence `alpha_0` and its indices."""

    sequence: Node
    indices: tuple[Node, ...]

    @cached_property
    def key(self) -> str:
        return f"{self.sequence}[{len(self.indices)}]"


class Glossary:
    """A survey of some formulas: their sequences, indices, functions and variables."""

    def __init__(self, formulas: Sequence[Node]) -> None:
        nodes = [node for formula in formulas for node in formula.walk()]
        names = [node for node in nodes if node.is_name]
        self.names = set(map(str, names))
        # Most nodes are leaves, of which there is no more to learn.
        nodes, names = ([node for node in found if node.args] for found in (nodes, names))
        self.integrated = [node.args[3] for node in nodes if node.kind == "integral" and node.args[3]]
        self.calls: dict[str, list[Node]] = defaultdict(list)
        self.functions: set[str] = set()
        self.variables: set[str] = set()
        # What a derivative shows a name to be a function of, as dy/dx does.
        self.arguments: dict[str, list[Node]] = defaultdict(list)
        self.pi_varies = False
        self.has_transposes = any(
            n.kind == "transpose" or n.kind == "power" and n.args[1].text == "T" for n in nodes
        )

        self._elements: dict[Node, Element | None] = {}
        # By identity, which is quicker than comparing trees. Each entry keeps its name alive.
        self._stems: dict[int, tuple[Node, str]] = {}
        self._steps = {script.terms[0].text for script in _superscripts(nodes)} - {"0"}
        self._stepped = {node.args[0].text for node in nodes if self._is_stepped(node)}
        # Nobody states a first power, so the superscripts of such a name number its values.
        self._numbered = {f.args[0] for f in formulas if f.kind == "power" and f.args[1].text == "1"}
        self._find_indices(nodes, names)
        self.indices |= self._steps
        names += [stepped for node in nodes if (stepped := self.with_steps(node)) is not node]
        has_dots = any(arg.text == r"\dots" for node in nodes for arg in node.args)
        dotted = [run for node in nodes for run in _dotted(node)] if has_dots else []
        self._sequences = {element.key for name in [*names, *dotted] if (element := self._split(name))}
        self._from_zero = {
            element.key
            for name in names
            if (element := self._split(name)) and any(index.kind == "add" for index in element.indices)
        }
        self.ranges: dict[str, list[Ends]] = defaultdict(list)
        for node in [Node("add", "", tuple(formulas)), *nodes]:
            self._survey(node)
        for formula in formulas:
            self._survey_ranges(formula, formulas)
        for run in dotted:
            self._survey_ranges(run, ())
        self._from_zero |= {key for key, ends in self.ranges.items() if any(e[0].text == "0" for e in ends)}
        self._elements.clear()

    def _find_indices(self, nodes: list[Node], names: list[Node]) -> None:
        pieces = [piece for name in names for piece in name.args]
        in_scripts = {str(name) for name in names_in(*pieces)}
        shifted = [p.args[0] for p in pieces if p.kind == "add" and p.args[-1].kind in ("number", "term")]
        numbered = [p for name in names if UPPER in name.args for p in name.args[name.args.index(UPPER) :]]
        self.indices = {
            "i",
            "j",
            "i'",
            "j'",
            *(str(p) for p in [*shifted, *numbered] if p.kind == "name" and not p.args),
        }
        self.counts = {str(n) for piece in pieces if is_run(piece) for n in names_in(piece.items[1])}
        # The indices that some sum or product runs over.
        self.running: set[str] = set()
        for node in nodes:
            below = node.args[0] if node.kind == "operator" else NOTHING
            if node.text in (r"\sum", r"\prod") or below.marks == ("=",) or str(below).endswith("infty"):
                self.running |= set(map(str, bound_names(node))) & in_scripts
                self.counts |= set(map(str, names_in(*node.args[1:])))
            elif below:
                self.indices |= {str(name) for name in bound_names(node) if len(name.text) == 1} & in_scripts
            if (
                node.marks == (r"\in",)
                and node.items[0].kind == "name"
                and (ends := whole_ends(node.items[1]))
            ):
                self.indices |= {str(node.items[0])} & in_scripts if not node.items[0].args else set()
                self.counts |= set(map(str, names_in(ends[1])))
        self.indices |= self.running

    def with_steps(self, node: Node) -> Node:
        r"""`\theta^t` as `\theta^{(t)}`, where the text uses such superscripts to number things."""
        is_first = node.kind == "power" and node.args[1].text == "0" and node.args[0].text in self._stepped
        is_numbered = node.kind == "power" and node.args[1].text.isdigit() and node.args[0] in self._numbered
        if is_first or is_numbered and node.args[0].is_name or self._is_stepped(node):
            return replace(node.args[0], args=(*node.args[0].args, UPPER, node.args[1]), end=node.end)
        return node

    def _is_stepped(self, node: Node) -> bool:
        if (
            node.kind != "power"
            or not node.args[0].is_name
            or node.args[0].text == "e"
            or UPPER in node.args[0].args
        ):
            return False
        return _may_number(node.args[1]) and node.args[1].terms[0].text in self._steps

    def _is_index(self, piece: Node) -> bool:
        return is_run(piece) or any(str(name) in self.indices for name in names_in(piece))

    def _split(self, name: Node) -> Element | None:
        """The name as an element, judged by its own scripts alone."""
        if is_ranked(name) or not any(map(self._is_index, name.args)):
            return None
        stem, indices = [], []
        for piece in name.args:
            if _is_arithmetic(piece) and (indices or self._is_index(piece)):
                indices.append(piece)
            elif piece != UPPER:
                stem.append(piece)
                indices += [inner for inner in names_in(piece) if str(inner) in self.indices]
        return Element(replace(name, args=tuple(stem)), tuple(indices))

    def element(self, name: Node) -> Element | None:
        """The name as an element of a sequence. x_0 is none, unless some x_i may be x_0."""
        if not (name.args and name.is_name):
            return None
        try:
            return self._elements[name]
        except KeyError:
            return self._elements.setdefault(name, None if is_ranked(name) else self._element(name))

    def _element(self, name: Node) -> Element | None:
        pieces = tuple(piece for piece in name.args if piece != UPPER)
        if (
            len(pieces) == 1
            and pieces[0].text.isdigit()
            and f"{replace(name, args=())}[2]" in self._sequences
        ):
            pieces = tuple(Node("number", digit) for digit in pieces[0].text)
        for start in range(len(pieces)):
            element = Element(replace(name, args=pieces[:start]), pieces[start:])
            if element.key in self._sequences and all(map(_is_arithmetic, element.indices)):
                is_first = any(index.text == "0" for index in element.indices)
                if not is_first or element.key in self._from_zero:
                    return element
        return self._split(name)

    def elements_in(self, nodes: Iterable[Node]) -> Iterator[Element]:
        yield from filter(None, map(self.element, names_in(*nodes)))

    def stem(self, name: Node) -> str:
        """The key of a name, or that of the sequence that it belongs to."""
        if not name.args:
            return str(name)
        if (known := self._stems.get(id(name))) is None:
            element = self.element(name)
            known = self._stems[id(name)] = name, element.key if element else str(name)
        return known[1]

    def _survey(self, node: Node) -> None:
        for place, arg in enumerate(node.args if not node.is_name else ()):
            if not arg.is_name:
                continue
            after = node.args[place + 1] if node.kind == "term" and place + 1 < len(node.args) else NOTHING
            if after.core.is_bracket:
                inside = after.core
                plain = (
                    inside.args[0].is_name
                    and not inside.spaced
                    and (inside is after or arg.text in PROBABILITIES)
                )
                if plain or inside.marks or inside.args[0].is_condition:
                    self.functions.add(str(arg))
                    self.calls[str(arg)].append(inside)
            elif not (node.kind == "power" and _is_no_number(arg, node)):
                is_increment = arg.text == r"\Delta" and not arg.args and after.core.kind == "name"
                is_under = node.kind in ("derivative", "operator") or after.core.text == "e"
                self.variables |= {str(arg)} if not is_increment or is_under else set()
        if node.kind == "group" and r"\|" in node.marks:
            self.functions |= {str(item) for item in node.items if item.is_name}
        if node.kind == "derivative" and node.args[0].is_name:
            self.arguments[str(node.args[0])] += [x.core for x in node.args[1:] if x.core.is_name]
        bounded = node.kind == "relation" and node.marks[0] != "=" and "pi" in map(str, node.items[:-1])
        self.pi_varies |= bounded or node.kind == "add" and node.args[:1] == (ONE,) and str(node) == "1-pi"

    def _survey_ranges(self, formula: Node, formulas: Sequence[Node]) -> None:
        for node in formula.walk():
            for place, arg in enumerate(node.args):
                if arg.kind == "operator" and (below := arg.args[0]).marks == ("=",) and arg.args[1]:
                    self._record_range(below.items[0], (below.items[1], arg.args[1]), node.args[place + 1 :])
            if node.is_name and len(node.args) == 1 and is_run(node.args[0]):
                self._record(f"{replace(node, args=())}[1]", (node.args[0].items[0], node.args[0].items[1]))
        if formula.marks == (r"\in",) and (ends := whole_ends(formula.items[1])):
            self._record_range(formula.items[0], ends, formulas)

    def _record_range(self, index: Node, ends: Ends, body: Iterable[Node]) -> None:
        self._record(str(index), ends)
        for element in self.elements_in(body):
            if index in element.indices:
                place = "" if len(element.indices) == 1 else element.indices.index(index)
                self._record(f"{element.key}{place}", ends)

    def _record(self, key: str, ends: Ends) -> None:
        self.ranges[key] += [ends] * (ends not in self.ranges[key])

    def range_of(self, key: str) -> Ends | None:
        return next(iter(self.ranges.get(key, ())), None)

    def is_density(self, name: Node) -> bool:
        """Whether the name is a probability's, or is used with a bar for "given"."""
        return name.letter in PROBABILITIES or any(
            "|" in call.marks for call in self.calls.get(str(name), ())
        )

    def could_be_call(self, name: Node, brackets: Node) -> bool:
        """`f(x)` could; `n(1-p)` could not, unless n is a function elsewhere and never a number."""
        is_variable = str(name) in self.variables
        if brackets.marks or name.kind == "word" or name.text in ("E", "P", *ORDERS) and not is_variable:
            return True
        inside, usual = brackets.args[0], _FUNCTION_LETTER.match(name.letter) or str(name) in self.functions
        if inside.kind == "number" or name_and_power(inside):
            return bool(usual) or not brackets.spaced
        return bool(usual) and (not is_variable or inside.kind != "add")


def _is_arithmetic(piece: Node) -> bool:
    kinds = ("name", "number", "add", "term", "frac", "power")
    is_number = piece.kind in kinds and not any(part.kind in ("word", "label") for part in piece.walk())
    return is_run(piece) or is_number and not (piece.kind == "term" and piece.text == "-")


def _is_no_number(name: Node, power: Node) -> bool:
    """The f of f^{-1} is a function, and the T of A^T a sign."""
    return (
        str(power.args[1]) == "-1"
        and name.text in (*"fghFG", r"\Phi")
        or name is power.args[1]
        and name.text == "T"
    )


def _dotted(node: Node) -> Iterator[Node]:
    """x_{1:n}, for each x_1 that dots lead on to an x_n."""
    parts = [arg for arg in node.args if arg.kind != "mark" or arg.is_dots]
    for place, part in enumerate(parts):
        if place and part.factors[0].is_mark(r"\dots") and node.kind in ("add", "term", "group"):
            later = names_in(*parts[place : place + 4])
            runs = (
                run_of([first, part.factors[0], last]) for first in names_in(*parts[:place]) for last in later
            )
            yield from {run.text: run for run in reversed(list(filter(None, runs)))}.values()


def _may_number(script: Node) -> bool:
    first, *rest = script.terms
    is_letter = first.kind == "name" and len(first.text) == 1 and first.text != "T" and not first.args
    return (is_letter or first.text == "0") and all(
        part.factors[-1].kind in ("number", "term") for part in rest
    )


def _superscripts(nodes: list[Node]) -> Iterator[Node]:
    """Superscripts where only a name can stand: among a density's arguments, or under another power."""
    for node in nodes:
        is_slot = node.kind == "group" and {"|", ";"} & set(node.marks) and node.text == "( )"
        slots = node.items if is_slot else [bare(node.args[0])] if node.kind == "power" else []
        for slot in slots:
            if slot.kind == "power" and slot.args[0].is_name and (is_slot or slot.args[0].args):
                yield from [slot.args[1]] * (slot.args[0].text != "e" and _may_number(slot.args[1]))
