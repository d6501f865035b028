r"""How far `\log`, `/`, a derivative, an expectation, a sum or a product reaches along a row of factors.

Convention settles most cases. Where it does not, every plausible end is returned, the likeliest first.
"""

from collections.abc import Iterable, Sequence

from symbolic.elaboration.glossary import PROBABILITIES
from symbolic.elaboration.notation.vocabulary import ELEMENTARY, MEANS, OF_MATRICES, VARIANCES
from symbolic.elaboration.reader import Fork, Reader
from symbolic.syntax.names import bound_names, mentions, names_in
from symbolic.syntax.scanning import Unreadable
from symbolic.syntax.tree import NOTHING, Node, term


def takes_a_mean(unit: Node) -> bool:
    """Whether the unit is an E or a Var with no brackets after it. A plain E must show what it is under."""
    has_a_density = any(name.letter in PROBABILITIES for name, _ in unit.calls)
    is_under_a_law = has_a_density or any(part.marks for part in unit.args) or str(unit) in ("E_q", "E_p")
    is_plain = len(unit.text) == 1 or unit.text == r"\mathcal{E}" or unit.is_bold
    return unit.is_name and unit.text in (*MEANS, *VARIANCES) and (not is_plain or is_under_a_law)


def is_prefix(unit: Node) -> bool:
    """Whether the unit acts on what follows it."""
    core = unit.core
    if core.is_name:
        return core.text in (*ELEMENTARY, *OF_MATRICES, r"\partial", r"\nabla") or takes_a_mean(unit)
    return core.kind == "operator" or core.kind == "derivative" and not core.args[0]


def _is_simple(unit: Node) -> bool:
    return not is_prefix(unit) and (unit.core.is_name or unit.core.kind in ("number", "root"))


def _is_density(unit: Node) -> bool:
    call = unit.core
    return call.kind == "call" and (
        call.args[0].text in PROBABILITIES or bool({"|", ";"} & set(call.args[1].marks))
    )


class Row:
    """Factors side by side. Outside a document, a thin space ends the argument of a function."""

    def __init__(self, units: Sequence[Node], reader: Reader) -> None:
        self.units, self.reader, self.lenient = units, reader, reader.scope.document

    def end(self, start: int) -> int:
        """Where the factor that begins at `start` ends."""
        if start >= len(self.units) or self.units[start].kind == "mark" and self.units[start].text != "/":
            raise Unreadable("something is missing here", self.units[min(start, len(self.units) - 1)].at)
        unit = self.units[start]
        if unit.is_mark("/"):
            ends = self._after_slash(start + 1)
        elif not is_prefix(unit):
            return start + 1
        elif unit.core.text in (*ELEMENTARY, *OF_MATRICES):
            ends = self._after_function(start + 1, unit.core.text in ("log", "ln"))
        elif unit.kind == "operator" and unit.text != r"\lim":
            ends = self._after_big_operator(start)
        elif takes_a_mean(unit):
            ends = self._after_mean(start + 1)
        else:
            ends = self._after_derivative(start + 1, unit.text == r"\lim")
        end = self.reader.either(unit, list(dict.fromkeys(ends)))
        if len(set(ends)) > 1 and self._is_unlikely(start, end, ends):
            what = (
                "the divisor"
                if unit.kind == "mark"
                else "the argument of the log"
                if unit.is_name
                else "what is differentiated"
            )
            self.reader.unlikely(f"{what} is {term(self.units[start + 1 : end])}")
        return end

    def _is_unlikely(self, start: int, end: int, ends: list[int]) -> bool:
        """As are x/2 in x/2s, the log of a score's weight, and the derivative of a first factor alone."""
        unit, before = self.units[start], self.units[start - 1] if start else NOTHING
        if unit.is_mark("/"):
            return end < ends[0] and before.kind != "number"
        if unit.text in ("log", "ln"):
            is_a_score = before.kind == "derivative" or before.core.text == r"\nabla"
            weights = (
                x for x in self.units[min(ends) : end] if not _is_density(x) or x.core.args[0].text == "Q"
            )
            return is_a_score and any(weights)
        if unit.kind != "derivative" or end == max(ends) or is_prefix(self.units[start + 1]):
            return False
        following = self.units[end]
        # The product rule has a derivative in each of its terms.
        is_alone = all(sum(p.kind == "derivative" for p in side.walk()) < 2 for side in self.reader.step)
        varies = any(mentions(later, unit.args[1].core) for later in self.units[end:])
        return is_alone and varies and not (following.kind == "mark" or following.spaced)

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

    def _after_function(self, start: int, is_a_log: bool) -> list[int]:
        short = self.end(start)
        first, long = self.units[start], self._run(short)
        if is_prefix(first) or first.kind == "integral" or first.text == "{ }":
            return [short]
        if is_a_log and first.text == "1" and self._is_next(short, "/"):
            return [self.end(short)]
        if first.is_bracket:
            # The brackets of log (1-p)(1-q) and cos (n+1)x may be those of the first factor only.
            is_open = (
                self.lenient and long > short and first.args[0].kind == "add" and not self.units[short].spaced
            )
            return [short, long] if is_open else [short]
        tight = short
        while tight < len(self.units) and _is_simple(self.units[tight]) and not self.units[tight].spaced:
            tight += 1
        ends = [tight] if _is_simple(first) else [short, tight]
        if is_a_log and first.kind == "frac" and self._is_next(long, "exp"):
            return [self.end(long), short]
        if not self.lenient and first.core.is_name and tight < len(self.units) and self.units[tight].spaced:
            return ends
        ends.append(long)
        if first.kind == "frac" and self._is_next(short, r"\sum") or is_a_log and self._is_next(long, "exp"):
            ends.append(self.end(long))
        if ends[-1] < len(self.units) and self.units[ends[-1]].is_mark("/"):
            divisor = self.units[ends[-1] + 1]
            ends += [] if is_prefix(divisor) else [self.end(ends[-1])]
        return ends

    def _is_next(self, place: int, text: str) -> bool:
        return place < len(self.units) and self.units[place].text == text

    def _after_mean(self, start: int) -> list[int]:
        """An expectation with no brackets runs up to the next one, or perhaps to a product sign."""
        end, signs = self.end(start), []
        while end < len(self.units) and not self._is_a_mean(end + self.units[end].is_mark(r"\cdot")):
            signs += [end] * self.units[end].is_mark(r"\cdot")
            end = self.end(end + self.units[end].is_mark(r"\cdot"))
        return [end, *signs[:1]]

    def _is_a_mean(self, place: int) -> bool:
        unit = self.units[place].core
        return takes_a_mean(unit) or unit.kind == "call" and unit.args[0].text in MEANS

    def _after_derivative(self, start: int, greedy: bool) -> list[int]:
        short, long = self.end(start), len(self.units)
        if short < long and (
            self.units[short].kind == "derivative" or self.units[short].core.text == r"\nabla"
        ):
            return [short]
        first = self.units[start]
        if (
            first.kind == "transpose"
            and first.core.kind == "call"
            and self.units[start - 1].text == r"\nabla"
        ):
            return [short]
        closed = first.is_bracket or short < long and self.units[short].is_mark(r"\cdot")
        closed = closed or first.text in ("log", "ln") or self.lenient and first.kind == "call"
        return [long] if greedy else [short, long] if closed else [long]

    def _after_big_operator(self, start: int) -> list[int]:
        """The last factor that mentions the index is inside. Constants after it may be either."""
        operator, units = self.units[start], self.units
        indices = [index.core for index in bound_names(operator)]
        ends, inside = [self.end(start + 1)], 0
        while ends[-1] < len(units):
            place = ends[-1] + units[ends[-1]].is_mark(r"\cdot")
            head = units[min(place + units[place].is_mark("/"), len(units) - 1)]
            if head.kind == "operator" and set(bound_names(head)) & set(indices):
                break
            ends.append(self.end(place))
            factor = Node("term", "+", tuple(units[place : ends[-1]]))
            if any(mentions(factor, index) or _is_part(factor, index) for index in indices):
                inside = len(ends) - 1
        ends = ends[inside:]
        if operator.text not in (r"\sum", r"\prod"):
            return ends[-1:] if operator.text.startswith("arg") else ends[:1]
        breaks = [end for end in ends[:-1] if self._breaks(operator, start + 1, end)]
        for end in breaks:
            if units[end].kind == "operator" or _is_density(units[end]):
                return [*(earlier for earlier in breaks if earlier < end), end]
        if operator.text == r"\sum":
            return [*breaks, ends[-1]][:1]
        others = [end for end in ends[:-1] if end not in breaks]
        priors = [end for end in others if _may_be_a_prior(units[end : ends[-1]], units[start + 1 : end])]
        return self._before_a_prior(operator, priors) or [*breaks, ends[-1]]

    def _before_a_prior(self, operator: Node, ends: list[int]) -> list[int]:
        """Nothing but their lack of the index may set a prior's factors apart from a likelihood's."""
        options = [[], *([end] for end in ends[: 2 * self.lenient])]
        # Nested products share the choice.
        fork = Fork("guess", "product", self.units[ends[0]].at if ends else operator.at)
        return self.reader.choose(fork, options, lambda end: f"the product ends before {self.units[end[0]]}")

    def _breaks(self, operator: Node, start: int, end: int) -> bool:
        following = self.units[end]
        if following.kind in ("mark", "operator") or _is_density(following):
            return True
        totals = any(
            node.kind == "operator" or node == operator.args[-1] for node in following.walk() if node
        )
        return totals or end == start + 1 and self.units[start].is_bracket


def _may_be_a_prior(factors: Sequence[Node], before: Sequence[Node]) -> bool:
    """Whether they have a parameter of their own, are a reciprocal, or repeat a base as no density does."""

    def bases(nodes: Iterable[Node]) -> set[Node]:
        return {part.args[0] if part.kind == "power" else part for part in nodes}

    powers = (part for unit in before for part in unit.walk() if part.kind == "power" or part.text == "exp")
    has_a_parameter = not set(names_in(*factors)) <= {
        *names_in(*before),
        Node("name", "e"),
        Node("word", "exp"),
    }
    is_a_reciprocal = factors[0].kind == "frac" or str(factors[0]).endswith(("^(-1)", "^(-2)"))
    return has_a_parameter or is_a_reciprocal or bool(bases(factors) & bases(powers))


def _is_part(factor: Node, variable: Node) -> bool:
    """Whether the factor holds an entry of the variable, as z_k is one of z."""
    return any(part.is_name and part.letter == variable.letter and part.args for part in factor.walk())
