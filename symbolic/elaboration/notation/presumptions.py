"""What a reading presumes of a name where the notation leaves it open. A proof then names the guess."""

from collections.abc import Iterator
from itertools import pairwise

from symbolic.elaboration.notation.suspicions import hidden_in, is_between_bars
from symbolic.elaboration.notation.vector_laws import is_dirichlet
from symbolic.elaboration.reader import Reader, is_array
from symbolic.elaboration.scope import usual_kind
from symbolic.syntax.names import mentions, names_in
from symbolic.syntax.tree import NOTHING, Node
from symbolic.terms.building import is_a
from symbolic.terms.nodes import Term, Variable

_LAGS = ("B", "L")


def note_presumptions(reader: Reader, name: Node, arguments: Node = NOTHING) -> None:
    """Of a variable, or of a function with these arguments."""
    wholes = _wholes(reader, name) if name.args or r"\bar" in name.text else []
    free_of = (
        [*wholes, *sorted(_described_by(reader, name, arguments))] if reader.bound or reader.moving else []
    )
    free_of += [] if arguments or reader.in_slots else [*_left_out(reader, name), *_dropped(reader, name)]
    guesses = [f"{name} is free of {other}" for other in free_of]
    guesses += [f"{name} is not {other}" for other in _other_members(reader, name)]
    if reader.scope.document and not (arguments or reader.in_slots):
        guesses += _as_a_number(reader, name)
    reader.guesses += guesses
    reader.doubts += [f"it is only a guess that {guess}" for guess in guesses]
    if reader.scope.key(name) in reader.scope.with_property("complex") and is_between_bars(reader, name):
        reader.warn(f"{name} may be complex")
    if arguments and (hidden := {str(name), *hidden_in(name)} & {*reader.bound, *reader.moving}):
        reader.hazards.append(f"{name}{arguments} may vary with {min(hidden)}")


def _wholes(reader: Reader, part: Node) -> list[Node]:
    """The bound variables that a name may be a part or a statistic of, as z_j may be of the z in q(z)."""
    bound = (value.name for value in reader.bound.values() if not reader.defining)
    alike = [x for x in bound if part.letter in (x.letter, x.letter.lower()) and x != part]
    calls = [call for side in reader.step for call in side.calls] if alike else []
    # Under a Dirichlet law they are read as its entries.
    if any(is_dirichlet(name) for name, _ in calls):
        return []
    slots = [set(brackets.items) for _, brackets in calls]
    return [
        whole
        for whole in alike
        if not whole.args or whole.args[0].text == "-" and whole.args[0].args != part.args
        # Two arguments of one density are two variables.
        if not is_computed_with(reader, whole, part) and not any({whole, part} <= own for own in slots)
    ]


def _left_out(reader: Reader, name: Node) -> list[str]:
    """The bound variables that may be a name's arguments: V' is short for V(s'), and Q^pi for Q^pi(s, a)."""
    is_short = name.text.endswith(("'", r"^\pi")) and name.letter.isupper() and not name.args
    if not is_short or reader.defining or reader.type_of(name) != "real":
        return []
    return [key for key in reader.bound if key.endswith("'") or not name.text.endswith("'")]


def _dropped(reader: Reader, name: Node) -> list[str]:
    """The variables that an objective or a share of a count may vary with, where a step takes it as fixed."""
    if not reader.moving or reader.defining or (key := reader.scope.key(name)) in reader.moving:
        return []
    is_kept = all(mentions(side, name) for side in reader.step[:2])
    if is_kept and not any(part.kind == "derivative" for part in reader.step[0].walk()):
        return []
    if name.text in ("n", "N") and name.args and name.args[0].text != "0":
        return [name.text] * (name.text in reader.bound and name.text in reader.moving and not is_kept)
    is_an_acronym = name.kind == "word" and name.text.isupper() or name.text == r"\mathcal{L}"
    is_an_objective = is_an_acronym or key in reader.scope.with_property("objective")
    return sorted(x for x in reader.moving if "[" not in x) if is_an_objective else []


def _other_members(reader: Reader, name: Node) -> list[Node]:
    """The z_k that a derivative moves, beside a z_y whose subscript may pick the same member."""
    if (
        len(name.args) != 1
        or not reader.moving
        or name.args[0].kind != "name"
        or reader.glossary.element(name)
    ):
        return []
    slopes = (part for side in reader.step for part in side.walk() if part.kind == "derivative")
    moved = (x for slope in slopes for x in slope.args[1:] if x.text == name.text and x != name)
    return [x for x in moved if [piece.text for piece in x.args] in (["i"], ["j"], ["k"])]


def _as_a_number(reader: Reader, name: Node) -> Iterator[str]:
    if name.text.endswith("'") and reader.type_of(name) == "real":
        products = (
            part.args
            for side in reader.step
            for part in side.walk()
            if part.kind == "term" and name in part.args
        )
        factors = (x for own in products for x in own if x.is_name and x != name)
        if any(x.text == name.text[:-1] or x.text.endswith("'") and x.letter.isupper() for x in factors):
            yield f"{name} is no transpose"
    if name.text in _LAGS and not name.args and (polynomials := _before_a_series(reader, name)):
        yield f"{name} is a number, and no lag operator"
        reader.hazards += [f"{name} may be a lag operator"] * any(p.kind == "power" for p in polynomials)


def _described_by(reader: Reader, name: Node, arguments: Node) -> set[str]:
    """The variables of the step that words define a name by. What they call a function may vary with any."""
    if reader.in_slots:
        return set()
    shown = map(str, names_in(name, *reader.wrt, arguments, *name.args))
    varying = {*reader.bound, *reader.moving}.difference(shown)
    if not arguments and str(name) in reader.scope.with_property("normaliser"):
        slopes = (part for side in reader.step for part in side.walk() if part.kind == "derivative")
        over_it = (slope for slope in slopes if mentions(slope, name) or not slope.args[0])
        return set(map(str, [*reader.optimised, *(x for slope in over_it for x in slope.args[1:])]))
    if not arguments and str(name) in reader.scope.with_property("mapping"):
        return {key for key in varying if "[" not in key} - reader.glossary.indices
    if not arguments and reader.scope.key(name) in reader.scope.with_property("fitted"):
        return {key for key in reader.moving - {reader.scope.key(name)} if "[" not in key}
    own = {name, *(x for x in names_in(*name.args) if str(x) not in reader.bound)}
    return varying & {str(fact.items[1]) for fact in reader.scope.stated("by") if fact.items[0] in own}


def _before_a_series(reader: Reader, name: Node) -> list[Node]:
    """The polynomials in a name, such as 1 - aB, that stand before something at a time t."""
    products = (part for side in reader.step for part in side.walk() if part.kind == "term")
    return [
        first
        for first, second in (pair for product in products for pair in pairwise(product.args))
        if first.core.is_bracket and first.core.args[0].terms[0].text == "1" and mentions(first, name)
        if any(piece.terms[0].text == "t" for x in names_in(second) for piece in x.args)
    ]


def is_computed_with(reader: Reader, x: Node, beside: Node) -> bool:
    """Whether x stands elsewhere than in scripts, in differentials and in densities that lack `beside`."""

    def holds_it(node: Node) -> bool:
        if node.is_name or node.kind == "operator":
            return node == x
        parts = {"integral": node.args[2:3], "derivative": node.args[:1]}.get(node.kind, node.args)
        pairs = pairwise([NOTHING, *parts])
        return any(holds_it(part) for before, part in pairs if not is_a_slot(before, part))

    def is_a_slot(name: Node, brackets: Node) -> bool:
        is_a_density = name.is_name and brackets.is_bracket and reader.glossary.is_density(name)
        return is_a_density and beside not in names_in(brackets)

    return any(map(holds_it, reader.step))


def note_a_late_number(reader: Reader, before: Term, factor: Node, value: Term) -> None:
    """Numbers stand in front of arrays. One behind an array may be an array whose shape does not fit."""
    name = factor.args[0] if factor.kind == "power" and str(factor.args[1]) == "-1" else factor
    if name.kind != "name" or not reader.scope.document or is_array(value) or not is_array(before):
        return
    is_known = (
        str(name) in {*reader.glossary.counts, *reader.bound}
        or reader.scope.key(name) in reader.scope.stated_kinds
    )
    is_a_capital = isinstance(before, Variable) and before.name[0].isupper()
    is_unusual = usual_kind(name) == "matrix" or not name.args and (is_a_capital or is_a(before, "^"))
    if is_unusual and not is_known:
        reader.late_numbers[reader.scope.key(name)] = usual_kind(name)
