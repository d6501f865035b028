"""Signs that a name which is read as a real variable may be something else."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from symbolic.elaboration.glossary import PROBABILITIES
from symbolic.elaboration.notation.law_names import is_heavy_tailed
from symbolic.elaboration.notation.vocabulary import MEANS, VARIANCES, is_expectation
from symbolic.elaboration.reader import Reader
from symbolic.elaboration.scope import usual_kind
from symbolic.elaboration.sources import replaced_by
from symbolic.syntax.lexicon import COUNTS, INDICATOR
from symbolic.syntax.names import call_of, is_of_all_members, is_ranked, is_run, mentions, names_in
from symbolic.syntax.tree import BARS, NORM, Node

# Letters that are operators as often as numbers.
_OPERATOR_LETTERS = ("d", "D", r"\delta", r"\Delta")

_LABELS = ("max", "min", "new", "old")


def note_suspicions(reader: Reader, name: Node) -> None:
    if hazard := _hazard(reader, name):
        reader.warn(hazard)
    elif doubt := _doubt(reader, name):
        reader.doubts.append(doubt)
    elif _is_unexplained(reader, name):
        reader.vague.append(f"nothing says what {name} is")


def _hazard(reader: Reader, name: Node) -> str:
    """Why the algebra of real numbers may not hold for the name."""
    scope = reader.scope
    sets = (fact.items[1].core.text for fact in scope.stated(r"\in") if name in fact.items)
    if scope.key(name) in scope.with_property("unmodelled") or r"\mathbb{C}" in sets:
        return f"{name} is no real number"
    if scope.key(name) in scope.with_property("event") and _is_in_arithmetic(reader, name):
        return f"{name} is an event, and no number"
    is_a_point = scope.key(name) in scope.with_property("spatial") and reader.type_of(name) == "real"
    if is_a_point and any(p.text == BARS and name in p.args[0].factors[1:] for p in _parts(reader.step)):
        return f"{name} may be no number, and the bars around it no absolute value"
    if scope.key(name) in scope.with_property("matrix") and _is_exponentiated(reader, name):
        return f"{name} is a matrix, and its exponential or log is not checked"
    is_a_gap = name.text == r"\Delta" and reader.glossary.element(name)
    if (
        name.text in _OPERATOR_LETTERS
        and not is_a_gap
        and only_leads(reader, name)
        and _is_in_every_term(reader, name)
    ):
        return f"{name} may be an operator"
    if _may_be_an_operator(reader, name):
        return f"{name} may be an operator"
    if _has_named_variants(reader, name):
        return f"the superscripts of {name.letter} may name different matrices"
    if name.text in (r"\Sigma", r"\Pi") and _may_be_a_big_operator(reader, name):
        return f"{name} may stand for a sum or a product"
    if _may_be_imaginary(reader, name) and _is_in_an_exponent_or_bars(reader, name):
        return f"{name} may be the imaginary unit"
    bound = [value.name for value in reader.bound.values() if "#" in getattr(value.term, "name", "")]
    if new := _successor(reader, name, bound):
        return f"{name} varies with {new}"
    if name.text.startswith("Δ") and (step := next((x for x in bound if x.text.startswith("Δ")), None)):
        return f"{name} varies with {step}"
    if hidden := hidden_in(name) & {*reader.bound, *reader.moving}:
        return f"{name} may vary with {min(hidden)}"
    for own, other in (fact.items for fact in scope.stated("with")):
        # A parameter of a definition that stands for its own name has not moved.
        value = reader.bound.get(str(other))
        is_bound = value is not None and getattr(value.term, "name", "") != str(other)
        is_in_sight = name.args and str(other) in reader.glossary.indices
        is_bound = is_bound and (not is_in_sight or _has_a_limit(reader))
        is_random = (
            scope.key(other) in scope.random and scope.key(name) not in reader.choices.random | scope.random
        )
        is_averaged = is_random and any(
            own.text in (*MEANS, *VARIANCES) for side in reader.step for own, _ in side.calls
        )
        is_own = own == name or scope.is_about(own, name)
        if is_own and (scope.key(other) in reader.moving or is_bound or is_averaged):
            return f"{name} varies with {other}"
    if member := next(
        (x for x in (*(x.core for x in reader.wrt), *bound) if _is_a_member(reader, x, name)), None
    ):
        return f"{name} varies with {member}"
    if _may_be_an_entry(reader, name):
        return f"{name} may be an entry of {name.text}"
    if not name.args and str(name) in scope.with_property("varying") and set(map(str, bound)) - {str(name)}:
        return f"{name} varies with {bound[0]}"
    for moment, value in (fact.items for fact in scope.stated("=")):
        is_its = (call := call_of(moment)) and is_expectation(*call) and mentions(call[1], name)
        if is_its and (own := [x for x in bound if mentions(value, x) and x not in moment.names]):
            return f"the law of {name} varies with {own[0]}"
    indices = {key for key, value in reader.bound.items() if getattr(value.term, "type", "") == "integer"}
    if hidden := _run_together(name) & indices:
        return f"{name} may vary with {min(hidden)}"
    if _may_have_no_mean(reader, name):
        return f"{name} may have no mean"
    if _is_picked_at_random(reader, name):
        return f"{name} may vary with its subscript, which is random"
    normals = (b for side in reader.step for own, b in side.calls if own.text in ("N", r"\mathcal{N}"))
    if (
        name.text == "I"
        and not is_declared(reader, name)
        and any(name in b.items[-1].factors for b in normals)
    ):
        return f"{name} may be the identity matrix"
    if name.text == "I" and any(
        p.text == BARS and name == p.args[0].factors[-1] for p in _parts(reader.step)
    ):
        return f"{name} may be the identity matrix"
    if name.text == "E" and name.args and only_leads(reader, name):
        return f"{name} may be an expectation"
    if name.text == r"\mathbf{E}" and not any(n.is_bold and n != name for n in names_in(*reader.step)):
        return f"{name} may be an expectation"
    return ""


def _doubt(reader: Reader, name: Node) -> str:
    """Why the name may not be free to take any value."""
    key, plain = str(name), replace(name, args=()) if name.args else name
    is_a_sample = reader.glossary.element(name) and reader.scope.key(name) in reader.scope.with_property(
        "iid"
    )
    if reader.scope.key(name) in reader.scope.with_property("alike") and not is_a_sample:
        return f"{name} has the law of another variable"
    if any(name in reader.scope.made_random_by(law) for law in reader.scope.laws) and _has_means(reader):
        return f"{name} has a law only through a formula in it"
    if (sibling := reader.scope.law_of_a_sibling(name)) and _has_means(reader):
        return f"{name} may have the law of {sibling.variable}"
    if not name.args and f"{name}[1]" in reader.scope.random and _has_means(reader):
        return f"the law of the entries of {name} is not used"
    if key == "i" and _may_be_imaginary(reader, name):
        return "i may be the imaginary unit"
    if key == "gamma" and reader.glossary.names & {"psi", "zeta", "H_n", "Gamma'"}:
        return "gamma may be Euler's constant"
    if key == "I" and any(name in part.args for part in _parts(reader.step) if part.kind in ("term", "add")):
        return "" if is_declared(reader, name) else "I may be the identity matrix"
    if (name.text == "D" and name.args or key == "d" and _count(reader, name) > 1) and only_leads(
        reader, name
    ):
        return f"{name} may be an operator"
    if name.text in (INDICATOR, "I") and name.args or name.text == r"\delta" and len(name.args) == 2:
        return f"{name} may be an indicator"
    if COUNTS.fullmatch(name.text):
        return f"{name} may be read as a product elsewhere"
    if _may_be_constant(reader, name):
        return f"{name} may not be random"
    if name.text.endswith("'") and reader.type_of(name) == "real" and only_leads(reader, name):
        return f"{name} may be a transpose"
    if reader.glossary.element(name) and _is_beside_its_matrix(reader, name):
        return f"{name} may be a row, a column or an entry of {name.letter.upper()}"
    if name.letter == "e" and name.args and reader.type_of(name) != "real":
        return f"{name} may be a unit vector"
    if name.text.endswith("^*") and is_between_bars(reader, replace(name, text=name.text[:-2])):
        return f"{name} may be a complex conjugate"
    formulas = [definition.body for definition in reader.scope.definitions.get(str(plain), ())[:1]]
    if name.args and any(all(mentions(body, x) for x in name.args) for body in formulas):
        return f"{name} may be a derivative of {plain}"
    is_derived = is_ranked(name) or re.search(r"\^[-+]$|\\bar|\\d?dot|^\\chi\^|^const", name.text)
    is_a_total = any(piece.kind == "label" or piece.text in ("max", "min") for piece in name.args)
    if is_derived or is_a_total:
        return f"{name} may stand for something that no formula defines"
    return ""


def _successor(reader: Reader, name: Node, bound: Sequence[Node]) -> Node | None:
    """The variable that has taken the place of the name, where the step runs over it or compares in it."""
    # In a density's slot it is another variable, unless the step is a function of its successor alone.
    variables = (
        reader.compared_in * bool(reader.subject) if reader.in_slots else [*bound, *reader.compared_in]
    )
    if reader.defining or name in variables:
        return None
    return next((x for x in variables if replaced_by(reader.scope, x) == name), None)


def _has_means(reader: Reader) -> bool:
    operators = (*MEANS, *VARIANCES, *PROBABILITIES[1:5])
    return any(part.text in operators for part in _parts(reader.step[:2]))


def _is_a_member(reader: Reader, member: Node, name: Node) -> bool:
    """Whether a variable that is bound or moves is an entry of an array, or a term of a statistic."""
    if member.letter != name.letter or member == name or not member.args or member.args[0].text == "0":
        return False
    is_a_number = not name.args and name.text == name.letter and reader.type_of(name) == "real"
    is_plain = member.text == member.letter and not is_ranked(member) and not reader.defining
    if reader.in_slots:
        # Two arguments of one density are two variables.
        together = any({member, name} <= set(b.items) for side in reader.step for _, b in side.calls)
        return is_plain and is_a_number and member.args[0].kind == "number" and not together
    is_a_run = any(map(is_run, name.args)) and member in reader.wrt
    return is_plain and (is_of_all_members(name) and not is_a_number or is_a_run)


def _may_be_an_entry(reader: Reader, name: Node) -> bool:
    """Whether z_1 stands in a mean over z, and in no density that shows it to be another variable."""
    whole = (
        replace(name, args=()) if len(name.args) == 1 and name.args[0].text in tuple("123456789") else None
    )
    if whole is None or str(whole) not in reader.bound or reader.type_of(whole) != "real":
        return False
    slots = [b.items for side in reader.step for own, b in side.calls if own.letter in PROBABILITIES]
    slots += [own.args[1].items for side in reader.step for own, _ in side.calls if len(own.args) == 2]
    return any(whole in items for items in slots) and not any({whole, name} <= set(items) for items in slots)


def _may_be_an_operator(reader: Reader, name: Node) -> bool:
    r"""As in `\mathcal{T} V`, `\Delta \log y`, the variance `D X` and the variance `\sigma^2\{X\}`."""
    is_named = name.args and (name.kind == "word" or name.text == r"\Pi")
    is_named = is_named or name.kind == "word" and re.fullmatch("[a-z]{3,}", name.text)
    is_spoken_of = reader.scope.redefines("operators") and name.text.isupper()
    is_likely = re.search(r"\\math(cal|bb)", name.text) or is_named or is_spoken_of
    if not (is_likely or name.text in (r"\Delta", r"\sigma", "s", "V", "D", "P")):
        return False
    pairs = (pair for part in _parts(reader.step) if part.kind == "term" for pair in pairwise(part.args))
    operands = [second for first, second in pairs if first.core == name and second.kind != "mark"]
    if name.text == r"\Delta":
        return any(x.text in ("log", "ln") for x in operands)
    if name.text in (r"\sigma", "s"):
        alone = (x.args[0] for x in operands if x.text in (r"\{ \}", "[ ]") and len(x.args[0].terms) == 1)
        return len(operands) > 1 and any(x.is_name or x.factors[-1].text.isupper() for x in alone)
    usual = ("f", "g") if name.text == "P" else ("X", "Y", *reader.scope.random)
    always_leads = 1 < len(operands) == _count(reader, name) and reader.type_of(name) == "real"
    return always_leads and bool(is_likely or any(reader.scope.key(x) in usual for x in operands))


def _has_named_variants(reader: Reader, name: Node) -> bool:
    """Whether W^Q and W^K, or W^1 and W^2, change places."""
    if usual_kind(name) != "matrix":
        return False
    pairs = {pair for part in _parts(reader.step) if part.kind == "term" for pair in pairwise(part.args)}
    own = (
        (a, b)
        for a, b in pairs
        if a != b and (b, a) in pairs and a.core.letter == b.core.letter == name.letter
    )
    scripts = [x.args[1] for pair in own for x in pair if x.kind == "power"]
    is_a_label = (x.text == "1" or x.is_name and not re.fullmatch("[a-zT]", x.text) for x in scripts)
    return any(is_a_label)


def _may_be_a_big_operator(reader: Reader, name: Node) -> bool:
    """Whether a Sigma that is no matrix always leads up to members of a sequence, or to its own subscript."""
    parts = list(_parts(reader.step))
    rests = [p.args[n + 1 :] for p in parts if p.kind == "term" for n, x in enumerate(p.args) if x == name]
    scripts = (x for rest in rests for x in names_in(*rest) if x in name.args or x.args and not name.args)
    is_a_matrix = is_declared(reader, name) or any(p.kind == "transpose" or p.is_bold for p in parts)
    return not is_a_matrix and only_leads(reader, name) and any(scripts)


def _is_in_arithmetic(reader: Reader, name: Node) -> bool:
    return any(name in part.args for part in _parts(reader.step) if part.kind == "add")


def _is_exponentiated(reader: Reader, name: Node) -> bool:
    """Whether exp or log is taken of the name, or of sums and multiples of such names."""

    def shows_it(node: Node) -> bool:
        if node.kind == "add" or node.kind == "group" and node.text != BARS and not node.marks:
            return any(map(shows_it, node.args))
        # Beside a vector, or under a trace or a function, a matrix may give a number.
        is_a_multiple = node.kind == "term" and not any(
            part.kind in ("word", "transpose", "prime") or part.text in ("T", NORM) or part.text.endswith("'")
            for part in node.walk()
        )
        return node == name or is_a_multiple and not node.calls and any(map(shows_it, node.args))

    parts = list(_parts(reader.step))
    inside = [p.args[1] for p in parts if p.kind == "power" and p.args[0] == Node("name", "e")]
    inside += [b for p in parts for a, b in pairwise(p.factors) if a.text in ("exp", "log", "ln")]
    return any(map(shows_it, inside))


def hidden_in(name: Node) -> set[str]:
    """The variables that a label may be made of: the pi of V^pi, or the letters of x_{bhw}."""
    words = (piece.text for piece in name.args if piece.kind == "word")
    letters = {letter for word in words if not set(word) & set("aeiou") for letter in word}
    return letters | {"pi"} if name.text.endswith(r"^\pi") else letters


def _run_together(name: Node) -> set[str]:
    """The index that may be written in one word with a label, as the k of x_{kmax} and x_{maxk} is."""
    words = [piece.text for piece in name.args if piece.kind == "word" and piece.text not in _LABELS]
    return {word[-1] if word[:-1] in _LABELS else word[0] for word in words}


def _has_a_limit(reader: Reader) -> bool:
    return any(part.text == r"\lim" for part in _parts(reader.step))


def _count(reader: Reader, name: Node) -> int:
    return sum(part == name for part in _parts(reader.step))


def _may_be_constant(reader: Reader, name: Node) -> bool:
    """Whether the name is random only by a guess, and one side takes no mean, as in E[c] = c."""
    operators = (*MEANS, *VARIANCES, *PROBABILITIES, "H")
    guessed = reader.choices.random - reader.scope.random - reader.random
    has_means = (any(part.text in operators for part in side.walk()) for side in reader.step[:2])
    return guessed == {reader.scope.key(name)} and len(set(has_means)) == 2


def _is_unexplained(reader: Reader, name: Node) -> bool:
    """Whether one side is a name with a subscript and no more, or has x where the other has the x_i."""
    if name.args and reader.scope.document:
        return False
    sides = [side for side in reader.step if mentions(side, name)]
    if len(sides) != 1 or len(reader.step) != 2 or any(mentions(fact, name) for fact in reader.scope.facts):
        return False
    if name.args:
        return sides[0].core == name and not reader.glossary.element(name)
    has_elements = [any(e.sequence == name for e in reader.glossary.elements_in([s])) for s in reader.step]
    return reader.type_of(name) == "real" and has_elements == [side not in sides for side in reader.step]


def _is_picked_at_random(reader: Reader, name: Node) -> bool:
    """Whether a random A stands in the step as a subscript only. Beside X, the X of mu_X is a label."""
    picks = [x for x in name.args if str(x) in reader.scope.random or _is_a_random_index(reader, x)]
    if not picks:
        return False
    parts = [part for part in _parts(reader.step) if not part.is_name]
    alone = {arg for part in parts for arg in part.args} | set(reader.step)
    is_averaged = any(
        name in brackets.walk() for side in reader.step for own, brackets in side.calls if own.text in MEANS
    )
    return is_averaged and any(x not in alone for x in picks)


def _may_have_no_mean(reader: Reader, name: Node) -> bool:
    """Whether a heavy-tailed variable is a factor under a mean, beside one whose mean of 0 would hide it."""
    law = reader.scope.law_of(name)
    if not (law and is_heavy_tailed(law.law.factors[0].text)):
        return False
    means = (b for side in reader.step for own, b in side.calls if own.text in (*MEANS, *VARIANCES))
    products = (part for brackets in means for item in brackets.items for part in item.terms)
    others = (x for part in products if name in part.factors for x in names_in(part) if x != name)
    return any(x.letter.isupper() or reader.scope.key(x) in reader.scope.random for x in others)


def _is_a_random_index(reader: Reader, x: Node) -> bool:
    return str(x) in reader.choices.random and str(x) in reader.scope.definitions


def _is_beside_its_matrix(reader: Reader, name: Node) -> bool:
    wholes = [n for n in names_in(*reader.step) if not n.args and n.letter == name.letter.upper()]
    is_an_entry = name.letter.isupper() and len(name.args) == 2
    return not is_an_entry and any(reader.type_of(whole) != "real" for whole in wholes)


def is_declared(reader: Reader, name: Node) -> bool:
    return any(name in fact.items for fact in reader.scope.facts)


def _parts(formulas: Sequence[Node]) -> Iterator[Node]:
    return (part for formula in formulas for part in formula.walk())


def only_leads(reader: Reader, name: Node) -> bool:
    """Whether a letter always stands right before another factor, as an operator does."""
    formulas = [*reader.step, *reader.scope.facts]
    leading = sum(
        first == name and second.kind != "mark"
        for part in _parts(formulas)
        if part.kind == "term"
        for first, second in zip(part.args, part.args[1:], strict=False)
    )
    is_a_number = str(name) in reader.glossary.counts or reader.type_of(name) != "real"
    return not is_a_number and 0 < leading == sum(part == name for part in _parts(formulas))


def _is_in_every_term(reader: Reader, name: Node) -> bool:
    """An identity of differentials has one in each of its terms."""
    return all(mentions(part, name) or part.text == "0" for side in reader.step for part in side.terms)


def _may_be_imaginary(reader: Reader, name: Node) -> bool:
    if str(name) not in ("i", "j") or str(name) in reader.scope.index_ranges or is_declared(reader, name):
        return False
    return not any(name in other.args for other in names_in(*reader.step))


def is_between_bars(reader: Reader, name: Node) -> bool:
    return any(part.text == BARS and mentions(part, name) for part in _parts(reader.step))


def _is_in_an_exponent_or_bars(reader: Reader, name: Node) -> bool:
    powers = (part.args for part in _parts(reader.step) if part.kind == "power")
    is_raised = any(base == name or base.text == "e" and mentions(above, name) for base, above in powers)
    return is_raised or str(name) == "i" and is_between_bars(reader, name)
