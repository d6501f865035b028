"""From the tree of a formula to a SymPy expression as written, given what its names mean."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import TypeVar

import sympy as sp

from symbolic.algebra.building import NONNEGATIVE, indicator, piecewise, relation
from symbolic.algebra.types import Condition, Expr, Symbol
from symbolic.deadline import checkpoint
from symbolic.documents.old import analysis, arithmetic, calls, quantities, sequences
from symbolic.documents.old.arithmetic import IMAGINARY, LETTER_I
from symbolic.documents.old.conditions import condition_of, is_condition
from symbolic.documents.old.forks import Fork
from symbolic.documents.old.glossary import Definition, Glossary, is_ranked, mentions, name_and_power
from symbolic.documents.old.scopes import is_prefix
from symbolic.documents.old.tokens import INDICATOR
from symbolic.documents.old.tree import ANGLES, NOTHING, Node
from symbolic.proving.scalar.unevaluated import (
    UNKNOWN,
    Label,
    free_in,
    minus,
    notation,
    over,
    power,
    times,
    unknown,
    worked_out,
    written,
)
from symbolic.syntax.scanning import Unreadable

T = TypeVar("T")
MAX_DIGITS = 1000
MAX_NODES = 50_000
_TIMES = ("t", "s", "u", "tau")
# The positive part x^+, and the mean of a formula.
_DERIVED = re.compile(r"\^[-+]$|\\bar\{(?!\\?[A-Za-z]\}|\\[a-zA-Z]+\})")
_FENCES = {"| |": sp.Abs, r"\lfloor \rfloor": sp.floor, r"\lceil \rceil": sp.ceiling}


@dataclass
class Setting:
    """What is known where a formula stands. In a `document`, notation is less sure than in a claim."""

    glossary: Glossary
    definitions: Callable[[str], Sequence[Definition]]
    laws: Mapping[str, Node] = field(default_factory=dict)
    conventions: Mapping[str, str] = field(default_factory=dict)
    facts: Sequence[Condition] = ()
    document: bool = False
    # The variable whose density is being worked out, as theta in p(theta | y).
    subject: Node | None = None


class Meaning:
    """One reading. It takes the first way at each fork, but for those in `choices`."""

    def __init__(self, setting: Setting, choices: Mapping[Fork, int] | None = None) -> None:
        self.setting, self.glossary = setting, setting.glossary
        self.choices = choices or {}
        self.forks: dict[Fork, int] = {}
        # What a failure could be blamed on, other than the step itself.
        self.doubts: list[str] = []
        self.used: list[Definition] = []
        self.bound: dict[str, Expr] = {}
        self.defining: list[str] = []
        self._aliases: dict[Node, Node] = {}
        self._size = 0

    def choose(self, fork: Fork, options: Sequence[T]) -> T:
        if len(options) > 1:
            self.forks[fork] = len(options)
        return options[min(self.choices.get(fork, 0), len(options) - 1)]

    def either(self, node: Node, options: Sequence[T]) -> T:
        return self.choose(Fork("notation", str(node.core).partition("(")[0], node.at), options)

    @contextmanager
    def binding(self, values: Mapping[str, Expr]) -> Iterator[None]:
        outer, self.bound = self.bound, {**self.bound, **values}
        try:
            yield
        finally:
            self.bound = outer

    @contextmanager
    def aliasing(self, sequences: Mapping[Node, Node]) -> Iterator[None]:
        """In L(q), where L(p) is defined by the p_j, those stand for the q_j."""
        outer, self._aliases = self._aliases, {**self._aliases, **sequences}
        try:
            yield
        finally:
            self._aliases = outer

    def variable(self, name: Node) -> Symbol:
        """The symbol for a bound variable: a fresh one, if its own would capture something."""
        if not name.is_name:
            raise Unreadable("expected a variable", name.at)
        symbol = sp.Symbol(str(name), real=True)
        captures = any(symbol in free_in(v) for key, v in self.bound.items() if key != str(name))
        return sp.Dummy(str(name), real=True) if captures else symbol

    def condition(self, node: Node) -> Condition:
        return condition_of(self, node)

    def value(self, node: Node) -> Expr:
        self._size += 1
        if self._size > MAX_NODES:
            raise Unreadable(f"with its definitions written out, this has over {MAX_NODES} parts", node.at)
        checkpoint()
        match node.kind:
            case "number":
                if len(node.text) > MAX_DIGITS:
                    raise Unreadable(f"a number has at most {MAX_DIGITS} digits", node.at)
                return sp.oo if node.text == r"\infty" else sp.Rational(Fraction(node.text))
            case "name" | "word":
                return self._name(node)
            case "add":
                return arithmetic.added(self, node.args)
            case "term":
                value = self.product(node.args)
                return minus(value) if node.text == "-" else value
            case "group":
                return self._group(node)
            case "power":
                return self._power(*node.args)
            case "frac":
                return over(*map(self.value, node.args))
            case "root":
                return _root(*map(self.value, node.args))
            case "factorial":
                return written(sp.factorial, self.value(node.args[0]))
            case "binom" if node.args[1].marks[:1] == (",",):
                return sequences.multinomial(self, *node.args)
            case "binom":
                return written(sp.binomial, *map(self.value, node.args))
            case "cases":
                pairs = zip(node.args[::2], node.args[1::2], strict=True)
                return piecewise([(self.value(v), self.condition(c) if c else sp.true) for v, c in pairs])
            case "call":
                return calls.call(self, *node.args)
            case "integral":
                return analysis.integral(self, node)
            case "at":
                return analysis.evaluated(self, node)
            case "derivative" if node.args[0]:
                return analysis.derivative(self, node.args[0], node.args[1:])
            case "transpose":
                raise Unreadable("vectors and matrices are not checked", node.at)
        what = "a condition" if is_condition(node) else f"`{node.text or node.kind}`"
        raise Unreadable(f"cannot read {what} as a number here", node.at)

    def _name(self, node: Node, exponent: Fraction = Fraction(1)) -> Expr:
        key, element = str(node), self.glossary.element(node)
        if key in self.bound:
            return _raised(self.bound[key], exponent)
        if node.text in (INDICATOR, "I", r"\chi") and any(map(is_condition, node.walk())):
            return indicator(self.condition(node.args[0]))
        if element and (alias := self._aliases.get(element.sequence)):
            with self.aliasing({element.sequence: NOTHING}):
                return self._name(replace(alias, args=(*alias.args, *element.indices)), exponent)
        for lookup, arguments in [(key, ()), *([(element.key, element.indices)] if element else [])]:
            if (value := self.defined(lookup, arguments, exponent)) is not None:
                return value
        if is_prefix(node) or node.text in ("max", "min", "det", "arg", "lg"):
            raise Unreadable(f"cannot read `{node.text}` here", node.at)
        if r"\mathbf" in node.text or key in self.glossary.matrices:
            raise Unreadable("vectors and matrices are not checked", node.at)
        if key == "e" or key == "pi" and not self.glossary.pi_varies:
            return _raised(sp.E if key == "e" else sp.pi, exponent)
        value = sp.EulerGamma if key == "gamma_E" else sequences.statistic(self, node)
        if value is None and element:
            value = self.element(element.sequence, [self.value(index) for index in element.indices])
        return _raised(self._symbol(node) if value is None else value, exponent)

    def _symbol(self, name: Node) -> Expr:
        """A name that nothing explains. W_t and x_{(i)} vary with their subscripts; sigma_x does not."""
        inner = [str(n) for piece in name.args for n in piece.walk() if n.is_name]
        if moving := [self.bound[n] for n in inner if n in self.bound and (is_ranked(name) or n in _TIMES)]:
            return unknown(str(name), moving)
        is_shifted = name.args and name.text in self.glossary.recurrent
        if is_shifted or is_ranked(name) or _DERIVED.search(name.text):
            self.doubts.append(f"{name} may stand for something that no formula defines")
        if (
            name.text == r"\gamma"
            and not name.args
            and self.glossary.names & {"psi", "zeta", "H_n", "Gamma'"}
        ):
            self.doubts.append("gamma may be Euler's constant")
        return sp.Symbol(str(name), real=True)

    def element(self, sequence: Node, indices: Sequence[Expr]) -> Expr:
        return sp.Indexed(sp.IndexedBase(Label(str(sequence), real=True)), *indices)

    def sequence_or_value(self, node: Node) -> Expr:
        r"""A variable of a ∝: `\sigma^2` varies with sigma, and `p` stands for all of the p_j."""
        name = (name_and_power(node) or [node])[0]
        if not name.is_name:
            raise Unreadable("expected a variable", node.at)
        plain = (
            replace(name, text=name.text.removeprefix(r"\mathbf{").removesuffix("}"))
            if "mathbf" in name.text
            else name
        )
        if sequences.range_of(self, plain) and (
            str(name) not in self.glossary.variables or self.setting.document
        ):
            return self.element(plain, [sp.Symbol("i", real=True)])
        element = self.glossary.element(name)
        return (
            self.element(element.sequence, list(map(self.value, element.indices)))
            if element
            else sp.Symbol(str(plain), real=True)
        )

    def defined(
        self, key: str, arguments: Sequence[Node] = (), exponent: Fraction = Fraction(1)
    ) -> Expr | None:
        """The value that a definition gives. A document may hold several, and some lead nowhere."""
        candidates = () if key in self.defining else self.setting.definitions(key)
        if not candidates:
            if key in self.defining and not self.setting.document:
                raise Unreadable(f"{key} is defined in terms of itself")
            return None
        if len(self.defining) > 30:
            raise Unreadable("definitions nest more than 30 deep")
        values = [self.value(argument) for argument in arguments]
        first = self.choose(Fork("definition", key), range(len(candidates)))
        for definition in [*candidates[first:], *candidates[:first]]:
            kept = len(self.doubts), len(self.used)
            try:
                body = self.applied(key, definition, values, arguments)
            except Unreadable:
                if not self.setting.document:
                    raise
                body = None
            if body is not None and not (self.setting.document and body.has(*UNKNOWN)):
                self.used.append(definition)
                return _raised(body, exponent / definition.power)
            del self.doubts[kept[0] :], self.used[kept[1] :]
        if "(" not in key:
            self.doubts.append(f"the definition of {candidates[0].head} could not be used")
        return None

    def applied(
        self, key: str, definition: Definition, values: Sequence[Expr], typed: Sequence[Node] = ()
    ) -> Expr:
        arguments = {}
        for place, (parameter, value) in enumerate(zip(definition.parameters, values, strict=True)):
            name, exponent = name_and_power(parameter) or (parameter, Fraction(1))
            given = name_and_power(typed[place]) if typed and exponent != 1 else None
            arguments[str(name)] = (
                self.value(given[0]) if given and given[1] == exponent else _raised(value, 1 / exponent)
            )
        pairs = zip(definition.parameters, typed, strict=False)
        aliases = {
            old: new for old, new in pairs if old != new and old.is_name and sequences.range_of(self, old)
        }
        if not all(new.is_name for new in aliases.values()):
            raise Unreadable("vectors and matrices are not checked", typed[0].at)
        self.defining.append(key)
        try:
            with self.binding(arguments), self.aliasing(aliases):
                body = self.value(definition.body)
        finally:
            self.defining.pop()
        return body if definition.exact else times(sp.Symbol(f"c[{definition.head}]", positive=True), body)

    def _power(self, base: Node, exponent: Node) -> Expr:
        value = self.value(exponent)
        if base == LETTER_I and "i" not in self.bound:
            self.doubts.append(IMAGINARY)
        if base.is_name and value.is_Integer and value != 0 and not is_prefix(base):
            return self._name(base, Fraction(int(value)))
        base_value = self.value(base)
        return written(sp.exp, value) if base_value is sp.E else power(base_value, value)

    def _group(self, node: Node) -> Expr:
        if node.marks:
            raise Unreadable(f"cannot read `{node.marks[0]}` here", node.args[1].at)
        inner = node.args[0]
        if node.text == ANGLES:
            return quantities.angled(self, node, NOTHING)
        if is_condition(inner) and node.text == "[ ]":
            return indicator(self.condition(inner))
        if (
            node.text == "| |"
            and inner.factors[0].text == r"\Gamma"
            and "i" not in self.bound
            and mentions(inner, LETTER_I)
        ):
            with self.binding({"i": sp.I}):
                return written(sp.Abs, worked_out(self.value(inner)))
        if node.text in ("( ]", "[ )"):
            raise Unreadable("these brackets do not match", node.at)
        if node.text == "{ }" and (inner.kind == "add" or inner.text == "-"):
            raise Unreadable("braces do not show in print, so this needs brackets", node.at)
        return written(_FENCES[node.text], self.value(inner)) if node.text in _FENCES else self.value(inner)

    def product(self, factors: Sequence[Node]) -> Expr:
        return arithmetic.multiplied(self, factors)


def _root(x: Expr, degree: Expr) -> Expr:
    root = power(x, over(sp.S.One, degree))
    if not degree.is_odd:
        return root
    below_zero = minus(power(minus(x), 1 / degree))
    return notation(
        piecewise([(root, relation(x, NONNEGATIVE)), (below_zero, sp.true)]), "root({}, {})", x, degree
    )


def _raised(base: Expr, exponent: Fraction) -> Expr:
    return base if exponent == 1 else power(base, sp.Rational(exponent))
