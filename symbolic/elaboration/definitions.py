"""What an equation defines, and the keys under which a use finds it."""

from dataclasses import dataclass, field, replace
from fractions import Fraction

from symbolic.elaboration.glossary import Glossary
from symbolic.elaboration.notation.vocabulary import ORDERS, is_expectation, is_reserved
from symbolic.syntax.names import call_of, is_run, mentions, name_and_power, names_in
from symbolic.syntax.runs import with_runs
from symbolic.syntax.tree import ANGLES, Node, added, bare, term

_CONSTANTS = ("const", "constant", "Const", "cst", "cte", "constants")


@dataclass(frozen=True)
class Definition:
    """`head ** power = body`, or `log head = body`, for any values of the `parameters`.

    If it is not `exact`, it holds up to a constant factor.
    """

    head: Node
    body: Node
    keys: tuple[str, ...]
    parameters: tuple[Node, ...] = ()
    power: Fraction = Fraction(1)
    is_of_log: bool = False
    exact: bool = True
    # Whether what it leaves out is a term, and no factor.
    is_shifted: bool = False
    # What its sentence asks of the parameters, as in `f(x) = 2x for 0 < x < 1`.
    conditions: tuple[Node, ...] = field(default=(), compare=False)

    def __str__(self) -> str:
        head = f"log {self.head}" if self.is_of_log else f"{self.head}" + f"^{self.power}" * (self.power != 1)
        body = f"{self.body} + const" if self.is_shifted else self.body
        return f"{head} {'=' if self.exact or self.is_shifted else '∝'} {body}"


def without_constant(node: Node, letters: tuple[str, ...] = ()) -> Node | None:
    """The formula without its `+ const`, if it has one. Any of the `letters` may stand for that too."""
    kept = [part for part in node.terms if not _is_a_constant(part, letters)]
    return added(kept) if len(kept) < len(node.terms) else None


def _is_a_constant(part: Node, letters: tuple[str, ...]) -> bool:
    name = part.args[0] if part.kind == "term" and len(part.args) == 1 else part
    return (
        name.kind == "word" and name.text.rstrip("'") in _CONSTANTS or name.is_name and str(name) in letters
    )


def is_a_list(body: Node) -> bool:
    """A tuple, a set or a matrix with dots in it is no value to put in for its name."""
    core = body.core
    if core.kind == "group" and not core.marks:
        return core.args[0].kind == "label"
    return core.kind == "group" and core.text != ANGLES or core.kind == "label"


def variable_of(item: Node) -> Node:
    """The random variable that an argument of a density speaks of: X in `X = x`."""
    return item.items[0] if item.marks == ("=",) else item


def signature(glossary: Glossary, name: Node, brackets: Node) -> str:
    """A function is known by its name and its commas. A density is known by its variables' letters too."""
    element = glossary.element(name)
    own = element.key if element else str(name)
    if not glossary.is_density(name):
        return f"{own}({''.join(brackets.marks)})"
    bar = next((n for n, mark in enumerate(brackets.marks) if mark in "|;"), len(brackets.marks)) + 1
    shown = [
        i.items[1] if i.marks == ("=",) and i.items[1].letter == i.items[0].letter.lower() else variable_of(i)
        for i in brackets.items
    ]
    sides = with_runs(shown[:bar]), with_runs(shown[bar:])
    letters = ([f"{i.core.letter or i}{':' * any(map(is_run, i.args))}" for i in side] for side in sides)
    return f"{'p' if own in ('P', 'Pr', 'ℙ') else own}({'|'.join(map(','.join, letters))})"


def may_be_a_head(node: Node) -> bool:
    """False where no glossary would let an equation define the formula, as for a sum or a long product."""
    first, *rest = bare(node).factors
    if first.text in ("log", "ln") or first.kind in ("frac", "number", "power"):
        return len(rest) < 3
    return first.is_name and len(rest) < 2 and not (rest and is_expectation(first, rest[0]))


def definition_of(glossary: Glossary, head: Node, body: Node, *, exact: bool = True) -> Definition | None:
    """What `head = body` defines, if its left side is a name, a power of one, a call, or the log of such."""
    is_of_log = len(head.factors) > 1 and head.factors[0].text in ("log", "ln") and not head.factors[0].args
    if is_of_log:
        head = term(head.factors[1:])
        head = head.args[0] if head.is_bracket and len(head.args) == 1 else head
        shorter = without_constant(body)
        body, exact = shorter or body, exact and not shorter
        if not call_of(head):
            return None
    head = term([glossary.with_steps(factor) for factor in bare(head).factors])
    found, call = name_and_power(head), call_of(head)
    if call and not glossary.is_density(call[0]) and (shorter := without_constant(body)):
        whole = definition_of(glossary, head, shorter, exact=False)
        return whole and replace(whole, is_shifted=True)
    if not (found or call) or without_constant(body) or is_a_list(body):
        return None
    if found:
        name, power = found
        element = glossary.element(name)
        own = [glossary.stem(other) for other in names_in(body)] if element else []
        if mentions(body, name) or glossary.stem(name) in own or is_reserved(name):
            return None
        if element and len(set(element.indices)) < len(element.indices):
            return None  # the diagonal alone
        if element and all(str(index) in glossary.indices for index in element.indices):
            return Definition(name, body, (element.key,), element.indices, power, exact=exact)
        general = _general_term(name, body)
        return Definition(name, body, (str(name), *general), name.args * bool(general), power, exact=exact)
    if not call or not glossary.could_be_call(*call) or is_expectation(*call) or is_reserved(call[0]):
        return None
    name, brackets = call
    if (
        any(call == other for other in map(call_of, body.walk()))
        or name.text in ORDERS
        and mentions(body, name)
    ):
        return None
    variables = [item.items[1] if item.marks == ("=",) else item for item in brackets.items]
    is_general = all(map(name_and_power, variables)) and len(set(variables)) == len(variables)
    keys = str(term(call)), *[signature(glossary, name, brackets)] * is_general
    return Definition(term(call), body, keys, tuple(variables) * is_general, is_of_log=is_of_log, exact=exact)


def _general_term(name: Node, body: Node) -> list[str]:
    """`a_n = n^2` gives a_3 too, though `a_n = a_0 + n` says nothing of a_0."""
    is_general = len(name.args) == 1 and name.args[0].kind == "name" and mentions(body, name.args[0])
    return [f"{name.text}_"] * (is_general and all(other.text != name.text for other in names_in(body)))
