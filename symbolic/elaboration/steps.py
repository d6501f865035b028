"""What a step claims, by its form: antiderivatives, `+ const`, and two ways to write one optimum."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from symbolic.elaboration.definitions import without_constant
from symbolic.elaboration.glossary import PROBABILITIES
from symbolic.elaboration.notation.sets import COMPARISONS
from symbolic.elaboration.reader import Fork
from symbolic.elaboration.scope import Scope
from symbolic.syntax.grammar import EXTREMES
from symbolic.syntax.lexicon import INDICATOR
from symbolic.syntax.names import bound_names, mentions, names_in
from symbolic.syntax.scanning import Unreadable
from symbolic.syntax.tree import BARS, NORM, NOTHING, Node, added, bare, listed, renamed, term
from symbolic.terms.claims import EQUAL, PROPORTIONAL, UP_TO_A_CONSTANT

DEFINITE = dict.fromkeys([r"\succ", r"\prec"], "definite") | dict.fromkeys(
    [r"\succeq", r"\preceq"], "semidefinite"
)
_JUMPS = (BARS, INDICATOR, "sgn", "sign", r"\lfloor \rfloor", r"\lceil \rceil")
RELATIONS = COMPARISONS | {r"\propto": PROPORTIONAL} | dict.fromkeys(DEFINITE, EQUAL)


@dataclass(frozen=True)
class Step:
    """Two sides, the relation between them as typed, and the variables of a ∝ or of a constant."""

    left: Node
    relation: str
    right: Node
    wrt: tuple[Node, ...] = ()


@dataclass(frozen=True)
class Form:
    """The formulas to compare, and how. One that is `vague` is enough for the step, but not needed."""

    relation: str
    sides: list[Node]
    wrt: tuple[Node, ...] = ()
    forks: Mapping[Fork, int] = field(default_factory=dict)
    vague: tuple[str, ...] = ()
    is_of_optima: bool = False


def form_of(step: Step, scope: Scope, ways: Mapping[Fork, int]) -> Form:
    """An integral with no limits is an antiderivative if its variable also stands outside it."""
    if step.relation not in RELATIONS:
        raise Unreadable(f"`{step.relation}` is not a relation that can be checked", step.right.at)
    relation, sides = RELATIONS[step.relation], _with_complements([step.left, step.right])
    if relation != EQUAL:
        return Form(relation, sides, step.wrt)
    if form := _of_two_optima(sides, scope, ways):
        return form
    variables = [i.args[3] for side in sides for part in side.terms if (i := without_limits(part))]
    calls = [
        part for side in sides for part in side.walk() if part.is_mark("|", ";") or part.text in ("p", "q")
    ]
    if variables and not calls and any(mentions(side, variables[0]) for side in sides):
        return Form(relation, [_differentiated(side, variables[0]) for side in sides])
    # A letter C that nothing defines, and that stands on one side only, is a constant too.
    loose = [c for c in "Cc" if scope.document and step.wrt and c not in scope.definitions]
    letters = tuple(
        c for c in loose if sum(str(n) == c for side in sides for n in side.walk()) <= 1 + (c == "C")
    )
    shorter = [without_constant(side, letters) for side in sides]
    if not any(shorter):
        return Form(relation, sides)
    sides, fork = (
        [short or side for short, side in zip(shorter, sides, strict=True)],
        Fork("notation", "const"),
    )
    if scope.document and (not step.wrt or ways.get(fork)):
        return Form(EQUAL, sides, (), {fork: 2} if step.wrt else {}, ("the constant may hold more",))
    return Form(UP_TO_A_CONSTANT, sides, step.wrt, {fork: 2} if scope.document else {})


def _with_complements(sides: list[Node]) -> list[Node]:
    r"""Beside the event A, `\bar A` is its complement. A bar over X, Y or Z is a sample's mean."""
    slots = (
        item for side in sides for name, b in side.calls if name.text in PROBABILITIES for item in b.items
    )
    events = {x for item in slots for x in (item.args if item.kind in ("and", "or") else [item]) if x.is_name}
    pairs = (
        (replace(x, text=rf"\bar{{{x.text}}}"), x) for x in events if "A" <= x.text < "X" and not x.text[1:]
    )
    complements = {bar: Node("power", "", (x, Node("name", "c"))) for bar, x in pairs if bar in events}
    return [renamed(side, complements) for side in sides] if complements else sides


def _is_an_entry(scope: Scope, name: Node, vector: Node) -> bool:
    indices = [str(i) in scope.glossary.running or i.text.isdigit() and i.text != "0" for i in name.args]
    return name.letter == vector.letter and not vector.args and bool(indices) and all(indices)


def _under_rising_maps(first: Node, second: Node) -> Iterator[tuple[Node, Node]]:
    """The objectives with a lone norm or root squared, and a lone log taken off."""

    def plain(node: Node) -> Node:
        if node.kind == "term" and node.text == "-":
            return term([listed([plain(bare(term(node.args)))])], "-")
        if _is_a_length(node):
            return Node("power", "", (listed([node]), Node("number", "2")), node.at)
        log, *rest = node.factors
        is_a_log = log.text in ("log", "ln") and not log.args and len(rest) == 1 and rest[0].core == rest[0]
        return rest[0] if is_a_log else node

    if (pair := (plain(first), plain(second))) != (first, second):
        yield pair


def _is_a_length(node: Node) -> bool:
    is_a_named_norm = node.kind == "at" and node.args[0].text == NORM and not node.args[2]
    return is_a_named_norm or node.text in (NORM, BARS) or node.kind == "root"


def _of_two_optima(sides: list[Node], scope: Scope, ways: Mapping[Fork, int]) -> Form | None:
    """Objectives that differ by a constant, a positive factor or a log have their optima in one place."""
    operators = [side.terms[0].factors[0] for side in sides]
    has_objectives = all(side.terms[0].factors[1:] for side in sides)
    if not (
        scope.document
        and has_objectives
        and all(o.kind == "operator" and o.text in EXTREMES for o in operators)
    ):
        return None
    variables = tuple(bound_names(operators[0]))
    if operators[0].text.startswith("arg") != operators[1].text.startswith("arg") or bound_names(
        operators[1]
    ) != list(variables):
        return None
    ranges = {operator.args[0] for operator in operators}
    if len(ranges) > 1 and all(below.marks for below in ranges):
        return None
    first, second = (added([term(side.terms[0].factors[1:]), *side.terms[1:]]) for side in sides)
    first, second = without_constant(first) or first, without_constant(second) or second
    vague = ("different objectives may have the same optimum",)
    if not operators[0].text.startswith("arg"):
        return Form(EQUAL, [first, second], vague=vague) if operators[0] == operators[1] else None
    if operators[0].text != operators[1].text:
        second = term([listed([second])], "-")
    log = Node("word", "log")
    logs = [(term([log, listed([first])]), second), (first, term([log, listed([second])]))]
    options = [
        (UP_TO_A_CONSTANT, first, second),
        (PROPORTIONAL, first, second),
        *((UP_TO_A_CONSTANT, *pair) for pair in logs),
    ]
    options += [(UP_TO_A_CONSTANT, *pair) for pair in _under_rising_maps(first, second)]
    # The entries of a vector move with it.
    entries = [x for x in names_in(first, second) if any(_is_an_entry(scope, x, v) for v in variables)]
    variables += tuple(x for x in entries if not names_in(*x.args))
    # Slopes in proportion allow a factor and a constant at once.
    parts = [*first.walk(), *second.walk()]
    limits = {part.args[0] for part in parts if part.kind == "operator"}
    may_jump = any(part.is_condition and part not in limits or part.text in _JUMPS for part in parts)
    for rising in (
        (first, term([log, listed([first])])) if len(variables) == 1 and not (may_jump or entries) else ()
    ):
        own, other = (Node("derivative", "", (listed([f]), variables[0]), f.at) for f in (rising, second))
        options.append((PROPORTIONAL, own, other))
    options.append((EQUAL, first, second))
    # Nothing can be constant in a function.
    if any(str(x) in scope.glossary.functions for x in variables):
        options = [(EQUAL, *pair) for pair in [(first, second), *logs]]
    fork = Fork("notation", "optimum")
    relation, *objectives = options[min(ways.get(fork, 0), len(options) - 1)]
    return Form(relation, objectives, variables, {fork: len(options)}, vague, is_of_optima=True)


def without_limits(part: Node) -> Node:
    last = part.args[-1] if part.kind == "term" else part
    is_open_ended = last.kind == "integral" and not last.args[0] and not last.args[1] and last.args[3].is_name
    return last if is_open_ended else NOTHING


def _differentiated(side: Node, x: Node) -> Node:
    """The derivative of a side that may hold antiderivatives."""
    terms = []
    for part in side.terms:
        integral, weights = without_limits(part), part.args[:-1] if part.kind == "term" else ()
        if integral and integral.args[3] == x and not any(mentions(weight, x) for weight in weights):
            factors = [*weights, *[Node("mark", r"\cdot")] * bool(weights), listed([integral.args[2]])]
            terms.append(term(factors, part.text if part.kind == "term" else "+"))
        elif any(map(without_limits, part.walk())):
            raise Unreadable("cannot tell whether this is an antiderivative", part.at)
        elif mentions(part, x):
            terms.append(Node("derivative", "", (listed([part]), x), part.at))
    return added(terms)
