"""From the tree of a formula to a typed term, given what its names mean."""

import re
from collections.abc import Sequence
from dataclasses import replace

from symbolic.deadline import checkpoint
from symbolic.elaboration.notation import (
    analysis,
    arrays,
    calls,
    expectations,
    names,
    numerals,
    products,
    sequences,
    sets,
)
from symbolic.elaboration.notation.reach import is_prefix
from symbolic.elaboration.notation.unknowns import opaque
from symbolic.elaboration.reader import Fork, Reader, is_array, rough_shape
from symbolic.elaboration.scope import Scope
from symbolic.syntax.names import mentions, names_in
from symbolic.syntax.scanning import Unreadable
from symbolic.syntax.tree import ANGLES, BARS, BRACES, NORM, Node, bare, listed
from symbolic.terms.building import ONE, TRUE, ZERO, apply, is_a, minus, over, power
from symbolic.terms.nodes import Notation, Number, Term, Variable

MAX_NODES = 50_000
_FENCES = {r"\lfloor \rfloor": "floor", r"\lceil \rceil": "ceiling"}
_EULER = apply("exp", ONE)
_OF_THE_WHOLE = Fork("guess", "entry")


class Elaborator(Reader):
    _size = 0

    def condition(self, node: Node) -> Term:
        return sets.condition_of(self, node)

    def product(self, factors: Sequence[Node]) -> Term:
        return products.multiplied(self, factors)

    def value(self, node: Node) -> Term:
        self._size += 1
        if self._size > MAX_NODES:
            raise Unreadable(f"with its definitions written out, this has over {MAX_NODES} parts", node.at)
        checkpoint()
        value = self._value(self.glossary.with_steps(node))
        is_placed = value.span is not None or not node.end or isinstance(value, Variable | Number)
        return value if is_placed else value.placed((node.at, node.end))

    def _value(self, node: Node) -> Term:
        match node.kind:
            case "number":
                return numerals.numeral(self, node)
            case "name" | "word":
                return names.named(self, node)
            case "add":
                return products.summed(self, node.args)
            case "term":
                return minus(self.product(node.args)) if node.text == "-" else self.product(node.args)
            case "group":
                return self._group(node)
            case "power":
                return self._power(*node.args)
            case "frac":
                return products.divided(self, *map(self.value, node.args))
            case "root":
                return _root(*map(self.value, node.args))
            case "factorial":
                return apply("factorial", self.value(node.args[0]))
            case "binom":
                return self._binomial(*node.args)
            case "cases":
                pairs = zip(node.args[::2], node.args[1::2], strict=True)
                return apply(
                    "cases", *(t for v, c in pairs for t in (self.value(v), self.condition(c) if c else TRUE))
                )
            case "call":
                return calls.call(self, *node.args)
            case "integral":
                return analysis.integral(self, node)
            case "derivative" if node.args[0]:
                return analysis.derivative(self, node.args[0], node.args[1:])
            case "differential":
                return analysis.differential(self, node.args[0])
            case "at":
                return self._scripted(node)
            case "transpose":
                return arrays.of_an_array(self, "transpose", self.value(node.args[0]))
            case "prime":
                value = self.value(node.args[0])
                return apply("transpose", value) if is_array(value) else opaque(self, node)
            case "matrix":
                return arrays.matrix(self, node)
            case "mean":
                return sequences.mean_of(self, node.args[0])
            case "application" | "label":
                return opaque(self, node)
        what = "a condition" if node.is_condition else f"`{node.text or node.kind}`"
        raise Unreadable(f"cannot read {what} as a number here", node.at)

    def _power(self, base: Node, script: Node) -> Term:
        self._mind_superscript(base, script)
        if len(base.args) == 2 and _is_capital(base.letter) and str(script) != "2":
            self._mind_entry(base, script)
        elif len(base.args) == 2 and _is_capital(base.letter) and is_a(entry := self.value(base), "entry"):
            shape = rough_shape(entry.args[0])
            whole = f"{base}^2 is an entry of the square of its matrix"
            if shape and shape[0] == shape[1] and self.choose(_OF_THE_WHOLE, [False, True], lambda _: whole):
                return apply("entry", power(entry.args[0], self.value(script)), *entry.args[1:])
        if script == Node("name", "T") and "T" not in self.bound:
            value = self.value(base)
            if (
                is_array(value)
                or "T" not in self.glossary.variables | self.glossary.counts
                and value != _EULER
            ):
                return arrays.of_an_array(self, "transpose", value)
        exponent = self.value(script)
        if base == Node("name", "e") and not isinstance(exponent, Number):
            return apply("exp", exponent)
        updated = (fact.items[0] for fact in self.scope.stated("="))
        if any(
            head.kind == "power" and head.args[0] == base and len(head.args[1].terms) > 1 for head in updated
        ):
            self.hazards.append(f"the superscript of {base} may number its values")
        if base.is_name and script.text == "0" and self.scope.document:
            self.doubts.append(f"the superscript 0 of {base} may be a label")
            self.guesses.append(f"the superscript 0 of {base} is a power")
        if base.text == "C" and base.args:
            self.doubts.append(f"{base} with a superscript may be a binomial coefficient")
        if str(script) in ("H", "t", "T") and any(name.letter.isupper() for name in names_in(base)):
            self.doubts.append(f"the superscript {script} may be a transpose")
        if base.text == NORM:
            return arrays.norm(self, self.value(base.args[0]), "", exponent)
        is_whole = isinstance(exponent, Number) and exponent.value.denominator == 1 and exponent.value
        if base.is_name and isinstance(exponent, Number) and is_whole and not is_prefix(base):
            return names.named(self, base, exponent.value)
        value = self.value(base)
        self._mind_odd_root(base, script)
        return apply("exp", exponent) if value == _EULER else power(value, exponent)

    def _mind_superscript(self, base: Node, script: Node) -> None:
        """It may count steps of a chain, or derivatives; or it may invert a whole matrix, or transpose it."""
        is_an_entry = base.is_name and len(base.args) == 2
        is_of_a_chain = is_an_entry and base.letter in ("P", "p") and self.scope.redefines("kernel")
        is_inverted = is_an_entry and str(script) == "-1" and self.scope.calls_it(base, "matrix")
        is_an_order = base.is_bracket and script.text == "( )" and script.args[0].kind in ("name", "number")
        # An estimate's superscript numbers a replicate, or the member that it leaves out.
        is_an_index = bool(self.glossary.indices.intersection(map(str, names_in(script))))
        is_a_replicate = base.text.startswith(r"\hat") and (
            is_an_index and script.text == "-" or base.text.endswith("*") and str(script) in self.bound
        )
        if is_of_a_chain or is_inverted or is_an_order or is_a_replicate:
            self.warn(f"the superscript {script} of {base} may be no power of it")
        counts = base.is_name and script.terms[0].text in ("k", "m", "n", "t") and not script.terms[0].args
        is_an_iterate = (
            base.text in (*"gvwxyz", r"\theta") and not base.args and self.scope.redefines("iterates")
        )
        if counts and (is_an_iterate or is_an_entry and base.letter == "p"):
            self.unlikely(f"the superscripts of {base} are powers")
        if (
            script.text == "t"
            and base.is_bracket
            and any(_is_capital(x.letter) for x in base.args[0].factors)
        ):
            self.unlikely(f"the superscript t of {base} is a power")

    def _mind_odd_root(self, base: Node, script: Node) -> None:
        """A negative number has no such power here, but many authors take the real root."""
        if re.fullmatch(r"-?\(?\d+/\d*[13579]\)?", str(script)):
            starts = [p.args[0] for side in self.step for p in side.walk() if p.kind == "integral"]
            is_negative = any(x.text == "-" for x in [bare(base), *starts])
            self.doubts += [f"{base}^({script}) may be a real root of a negative number"] * is_negative

    def _mind_entry(self, entry: Node, script: Node) -> None:
        """A^{-1}_{ij} is an entry of the inverse more often than the reciprocal of an entry."""
        if set(map(str, entry.args)) <= self.glossary.indices:
            note = f"the superscript {script} of {entry} may belong to the whole matrix"
            self.doubts.append(note)
            self.hazards += [note] * (str(script) in ("-1", "T") and is_a(self.value(entry), "entry"))

    def _binomial(self, total: Node, counts: Node) -> Term:
        if counts.marks[:1] != (",",):
            return apply("binomial", self.value(total), self.value(counts))
        factorials = [
            item.factors[0] if item.is_dots else Node("factorial", "", (item,)) for item in counts.items
        ]
        return over(apply("factorial", self.value(total)), self.product(factorials))

    def _scripted(self, node: Node) -> Term:
        """A formula with a subscript: a mean in angles, a positive part, a norm, an entry, or limits."""
        inner, below, above = node.args
        if inner.text == ANGLES and not inner.marks:
            if below.text in ("t", "T") and any(x.letter.isupper() for x in names_in(inner)):
                self.unlikely(f"{inner} is a mean, and no quadratic variation")
            value = expectations.moment(self, Node("word", r"\mathbb{E}", (below,)), listed(inner.items))
            return power(value, self.value(above)) if above else value
        if below.text == "+" and not below.args:
            value = apply("Max", self.value(inner), ZERO)
            return power(value, self.value(above)) if above else value
        is_integrated = any(mentions(inner, x) for x in self.glossary.integrated)
        if node.text == "|" or below.marks == ("=",) or above and is_integrated and inner.text != NORM:
            return analysis.evaluated(self, node)
        if not (inner.text == NORM or is_array(self.value(inner))):
            return opaque(self, node)
        return arrays.subscripted(self, node, self.value(above) if above else ONE)

    def _group(self, node: Node) -> Term:
        inner = node.args[0]
        if node.text == ANGLES:
            if node.marks == (",",):
                return arrays.inner_product(self, node)
            return expectations.moment(self, Node("word", r"\mathbb{E}"), replace(node, text="[ ]"))
        if node.marks:
            if self.scope.document or set(node.marks) == {","} and node.text == "( )" and self.choices.kinds:
                return opaque(self, node)
            raise Unreadable(f"cannot read `{node.marks[0]}` here", node.args[1].at)
        if self.scope.document and _is_a_dot_product(node) and not is_array(self.value(inner.args[0])):
            others = {part for side in self.step for part in side.walk() if _is_a_dot_product(part)}
            self.guesses += [f"{inner.args[0]} is a number"] * (len(others) > 1)
        self.doubts += [f"{node} may count multisets"] * (inner.kind == "binom" and self._stands_first(node))
        if inner.is_condition and node.text == "[ ]":
            return apply("indicator", self.condition(inner))
        if node.text in (BARS, NORM):
            return arrays.between_bars(self, node)
        if node.text in ("( ]", "[ )"):
            raise Unreadable("these brackets do not match", node.at)
        if node.text in (r"\{ \}", "[ ]") and not inner.args and self._stands_first(node):
            self.doubts.append(f"the brackets around {inner} may take its whole or its fractional part")
        if node.text in (r"\{ \}", "[ ]") and self.scope.redefines("brackets"):
            self.hazards.append(f"the brackets around {inner} may take its whole or its fractional part")
        if node.text == BRACES and inner.kind == "add" and self._is_a_factor(node):
            raise Unreadable("braces do not show in print, so this needs brackets", node.at)
        return apply(_FENCES[node.text], self.value(inner)) if node.text in _FENCES else self.value(inner)

    def _stands_first(self, brackets: Node) -> bool:
        """Whether no name stands before the brackets, whose argument they could hold."""
        terms = (part for formula in self.step for part in formula.walk() if part.kind == "term")
        return not any(factor.core == brackets for part in terms for factor in part.args[1:])

    def _is_a_factor(self, braces: Node) -> bool:
        """Whether the braces stand where print would need brackets, and not after an operator."""
        for part in (part for formula in self.step for part in formula.walk()):
            place = next((n for n, arg in enumerate(part.args) if arg is braces), None)
            if place is not None and part.kind in ("term", "power"):
                return part.kind == "power" or not (place and is_prefix(part.args[place - 1]))
        return False


class Rereader(Elaborator):
    """For reading many edits of one step. It remembers what each part means, and so notes nothing twice."""

    def __init__(self, reader: Reader, scope: Scope) -> None:
        super().__init__(scope, reader.choices, reader.step)
        self.wrt, self.moving = reader.wrt, reader.moving
        self._known: dict[object, Term] = {}

    def value(self, node: Node) -> Term:
        key = node, *self.bound.values(), self._depth
        if key not in self._known:
            misfits, self._size = len(self.misfits), 0
            value = super().value(node)
            if len(self.misfits) > misfits:
                return value
            self._known[key] = value
        return self._known[key]


def _is_a_dot_product(node: Node) -> bool:
    r"""Whether it has the form `(u \cdot v)`, whose brackets a product of numbers would not need."""
    factors = node.args[0].factors if node.text == "( )" and len(node.args) == 1 else ()
    return len(factors) == 3 and factors[1].is_mark(r"\cdot") and factors[0].is_name and factors[2].is_name


def _is_capital(letter: str) -> bool:
    return letter.lstrip("\\")[:1].isupper()


def _root(x: Term, degree: Term) -> Term:
    root = power(x, over(ONE, degree))
    if not (isinstance(degree, Number) and degree.value % 2 == 1):
        return root
    below_zero = minus(power(minus(x), over(ONE, degree)))
    return Notation(apply("cases", root, apply(">=", x, ZERO), below_zero, TRUE), "root({}, {})", (x, degree))
