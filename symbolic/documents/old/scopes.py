r"""How far `\log`, `/`, a derivative, a sum or a product reaches along a row of factors.

Convention settles most cases. Where it does not, every plausible end is returned, the likeliest first.
"""

from collections.abc import Callable, Sequence

from symbolic.documents.old.glossary import PROBABILITIES, bound_names, is_bracket, mentions
from symbolic.documents.old.tokens import spellings
from symbolic.documents.old.tree import Node
from symbolic.syntax.scanning import Unreadable

PREFIX_FUNCTIONS = spellings(
    "log ln exp sin cos tan cot sec csc sinh cosh tanh coth arcsin arccos arctan logit sgn sign"
)


def is_prefix(unit: Node) -> bool:
    """Whether the unit acts on what follows it."""
    core = unit.core
    if core.kind == "word":
        return core.text in PREFIX_FUNCTIONS or bool(bound_names(core))
    if core.kind == "name":
        return core.text in (r"\partial", r"\nabla")
    return core.kind == "operator" or core.kind == "derivative" and not core.args[0]


def _is_simple(unit: Node) -> bool:
    return not is_prefix(unit) and (unit.core.is_name or unit.core.kind in ("number", "root"))


class Row:
    """Factors side by side. `choose` picks one of several ends for a unit.

    Unless it is `lenient`, a thin space ends the argument of a function.
    """

    def __init__(
        self, units: Sequence[Node], choose: Callable[[Node, list[int]], int], lenient: bool
    ) -> None:
        self.units, self.choose, self.lenient = units, choose, lenient

    def end(self, start: int) -> int:
        """Where the factor that begins at `start` ends."""
        if start >= len(self.units) or self.units[start].kind == "mark" and self.units[start].text != "/":
            raise Unreadable("something is missing here", self.units[min(start, len(self.units) - 1)].at)
        unit = self.units[start]
        if unit.is_mark("/"):
            ends = self._after_slash(start + 1)
        elif not is_prefix(unit):
            return start + 1
        elif unit.core.text in PREFIX_FUNCTIONS:
            ends = self._after_function(start + 1)
        elif unit.text in (r"\sum", r"\prod", "max", "min"):
            ends = self._after_big_operator(start)
        else:
            ends = self._after_derivative(start + 1, unit.text == r"\lim")
        return self.choose(unit, list(dict.fromkeys(ends)))

    def _run(self, start: int) -> int:
        """The end of the plain factors that follow one another with no sign between."""
        end = start
        while end < len(self.units) and self.units[end].kind not in ("mark", "integral"):
            if is_prefix(self.units[end]):
                break
            end += 1
        return end

    def _after_slash(self, start: int) -> list[int]:
        short = self.end(start)
        long = self._run(short)
        if long == short or self.units[short].spaced:
            return [short]
        return [long, short] if all(map(_is_simple, self.units[start:long])) else [short, long]

    def _after_function(self, start: int) -> list[int]:
        short = self.end(start)
        first = self.units[start]
        if is_bracket(first) or is_prefix(first) or first.kind == "integral":
            return [short]
        tight = short
        while tight < len(self.units) and _is_simple(self.units[tight]) and not self.units[tight].spaced:
            tight += 1
        ends = [tight] if _is_simple(first) else [short, tight]
        if not self.lenient and first.core.is_name and tight < len(self.units) and self.units[tight].spaced:
            return ends
        ends.append(self._run(short))
        if first.kind == "frac" and short < len(self.units) and self.units[short].text == r"\sum":
            ends.append(self.end(short))
        if ends[-1] < len(self.units) and self.units[ends[-1]].is_mark("/"):
            divisor = self.units[ends[-1] + 1]
            ends += [] if is_prefix(divisor) else [self.end(ends[-1])]
        return ends

    def _after_derivative(self, start: int, greedy: bool) -> list[int]:
        short, long = self.end(start), len(self.units)
        if short < long and self.units[short].kind == "derivative":
            return [short]
        closed = is_bracket(self.units[start]) or short < long and self.units[short].is_mark(r"\cdot")
        return [long] if greedy else [short, long] if closed else [long]

    def _after_big_operator(self, start: int) -> list[int]:
        """The last factor that mentions the index is inside. Constants after it may be either."""
        operator, units = self.units[start], self.units
        indices = bound_names(operator)
        ends, inside = [self.end(start + 1)], 0
        while ends[-1] < len(units):
            place = ends[-1] + units[ends[-1]].is_mark(r"\cdot")
            head = units[min(place + units[place].is_mark("/"), len(units) - 1)]
            if head.kind == "operator" and set(bound_names(head)) & set(indices):
                break
            ends.append(self.end(place))
            factor = Node("term", "+", tuple(units[place : ends[-1]]))
            if any(mentions(factor, index) for index in indices):
                inside = len(ends) - 1
        ends = ends[inside:]
        if operator.text in ("max", "min"):
            return ends[:1]
        breaks = [end for end in ends[:-1] if self._breaks(operator, start + 1, end)]
        for end in breaks:
            if units[end].kind == "operator" or units[end].kind == "call" and self._is_density(units[end]):
                return [*(earlier for earlier in breaks if earlier < end), end]
        return [*breaks, ends[-1]][: 1 if operator.text == r"\sum" else None]

    def _breaks(self, operator: Node, start: int, end: int) -> bool:
        following = self.units[end]
        if following.kind in ("mark", "operator") or following.kind == "call" and self._is_density(following):
            return True
        totals = any(
            node.kind == "operator" or node == operator.args[-1] for node in following.walk() if node
        )
        return totals or end == start + 1 and is_bracket(self.units[start])

    @staticmethod
    def _is_density(call: Node) -> bool:
        return call.args[0].text in PROBABILITIES or bool({"|", ";"} & set(call.args[1].marks))
