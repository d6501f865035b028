"""Conditions and sets."""

import re
from dataclasses import replace
from itertools import pairwise

from symbolic.elaboration.glossary import PROBABILITIES
from symbolic.elaboration.notation.expansion import needs
from symbolic.elaboration.notation.vocabulary import MEANS
from symbolic.elaboration.reader import Reader, is_array, is_vector
from symbolic.elaboration.scope import Scope
from symbolic.syntax.lexicon import INDICATOR
from symbolic.syntax.names import names_in, whole_ends
from symbolic.syntax.scanning import Unreadable
from symbolic.syntax.statements import listed_conditions
from symbolic.syntax.tree import NOTHING, Node, added, bare, listed, term
from symbolic.terms.binding import free, unfolded
from symbolic.terms.building import (
    INFINITY,
    INTEGERS,
    MINUS_INFINITY,
    MINUS_ONE,
    ONE,
    REALS,
    SUPPORT,
    ZERO,
    all_of,
    any_of,
    apply,
    difference,
    times,
)
from symbolic.terms.nodes import Number, Term, Variable

COMPARISONS = {"=": "=", ":=": "=", "=:": "=", r"\ne": "!=", "<": "<", ">": ">", r"\le": "<=", r"\ge": ">="}
_DEFINITE = {r"\succ": "definite", r"\succeq": "semidefinite"}
_ORNAMENT = re.compile(r"\\(?:bar|hat|tilde|check)|['^].*")
_TURNED = {r"\prec": r"\succ", r"\preceq": r"\succeq"}
_POSITIVE, _NONNEGATIVE = ("+", ">0", "++"), ("0", "ge0", ">=0", "+0")


def condition_of(reader: Reader, node: Node) -> Term:
    if node.kind == "group" and len(node.args) == 1:
        return condition_of(reader, node.args[0])
    if node.kind in ("and", "or"):
        return (all_of if node.kind == "and" else any_of)(*(condition_of(reader, arg) for arg in node.args))
    if node.kind == "not":
        return apply("not", condition_of(reader, node.args[0]))
    if node.kind == "group" and set(node.marks) == {","}:
        items = node.items if all(map(is_event, node.items)) else listed_conditions(node.items)
        return all_of(*(condition_of(reader, part) for part in items))
    if (whole := complemented(node)) is not None:
        return apply("not", condition_of(reader, whole))
    if is_event(node):
        element = reader.glossary.element(node)
        name, indices = (element.sequence, element.indices) if element else (node, ())
        return Variable(str(name), tuple(map(reader.value, indices)), "proposition", random=True)
    if node.kind != "relation":
        raise Unreadable("expected a condition, such as x > 0", node.at)
    links = zip(node.args[1::2], pairwise(node.items), strict=True)
    return all_of(*(_related(reader, left, mark, right) for mark, (left, right) in links))


def is_event(node: Node) -> bool:
    return node.is_name and (node.letter[:1].isupper() or node.letter.startswith(r"\mathcal"))


def indicated(reader: Reader, name: Node) -> Node | None:
    r"""The event of `\mathbb{1}_A`. A size gives an array instead, and so may the usual letter of one."""
    scope = reader.scope
    is_a_sign = name.letter in (INDICATOR, "1") and len(name.args) == 1
    event = name.args[0] if is_a_sign else NOTHING
    if event.kind in ("and", "or") or complemented(event) or scope.key(event) in scope.with_property("event"):
        return event
    if not is_event(event) or is_a_size(scope, event):
        return None
    return event if str(event) not in tuple("DKLMNPT") or _is_among_chances(reader, name) else None


def is_a_size(scope: Scope, name: Node) -> bool:
    """Whether the text counts up to the name, or has it for a dimension."""
    return str(name) in scope.glossary.counts or any(name in own for own in scope.dimensions.values())


def _is_among_chances(reader: Reader, sign: Node) -> bool:
    """Whether a mean is taken of the sign, or a chance of its letter, in a step that shows no array."""
    others = [x for x in names_in(*reader.step) if x.letter != sign.letter]
    if any(x.is_bold or reader.scope.key(x) in reader.scope.dimensions for x in others) or any(
        part.kind == "transpose" or part.kind == "power" and part.args[1].text == "T"
        for side in reader.step
        for part in side.walk()
    ):
        return False
    return any(
        own.text in MEANS
        and sign in brackets.names
        or own.text in PROBABILITIES
        and sign.args == brackets.items
        for side in reader.step
        for own, brackets in side.calls
    )


def complemented(node: Node) -> Node | None:
    """The A of A^c."""
    is_complement = node.kind == "power" and node.args[1].text in ("c", "C", r"\complement")
    return node.args[0] if is_complement else None


def _related(reader: Reader, left: Node, mark: Node, right: Node) -> Term:
    if mark.text in _TURNED:
        gap = added([*[right] * (right.letter != "0" != right.text), term([listed([left])], "-")])
        return _related(reader, gap, replace(mark, text=_TURNED[mark.text]), Node("number", "0"))
    value = reader.value(left)
    if mark.text in (r"\in", r"\notin"):
        member = membership(reader, value, right)
        return member if mark.text == r"\in" else apply("not", member)
    if is_vector(value) and mark.text in (*_DEFINITE, "<", ">", r"\le", r"\ge"):
        raise Unreadable("an inequality of vectors is not read; state it for the entries", mark.at)
    if mark.text == "=" and is_array(value) and right.text == "0":
        return apply("=", value, times(ZERO, value))
    if mark.text in _DEFINITE or mark.text in (">", r"\ge") and is_array(value) and right.text == "0":
        if mark.text not in _DEFINITE and reader.scope.key(left) in reader.scope.with_property("entrywise"):
            raise Unreadable("an inequality of each entry is not read", mark.at)
        reader.guesses += [f"{left} >= 0 means semidefinite"] * (mark.text == r"\ge")
        gap = value if right.letter == "0" or right.text == "0" else difference(value, reader.value(right))
        return apply("definite" if mark.text in (">", r"\succ") else "semidefinite", gap)
    if mark.text == r"\ne" and is_vector(value) and right.letter == "0":
        return apply(">", times(apply("transpose", value), value), ZERO)
    if mark.text not in COMPARISONS:
        raise Unreadable(f"cannot read `{mark.text}` in a condition", mark.at)
    other = reader.value(right)
    if value == other and left != right and free(value):
        # An event is not made certain by putting in the equation that names it.
        reader.in_slots += 1
        try:
            value, other = reader.value(left), reader.value(right)
        finally:
            reader.in_slots -= 1
    if value == other and left != right and free(value):
        reader.warn(f"{left} and {right} are meant to differ here")
    return apply(COMPARISONS[mark.text], value, other)


def membership(reader: Reader, value: Term, members: Node) -> Term:
    if members.kind in ("and", "or"):
        parts = (membership(reader, value, part) for part in members.args)
        return (all_of if members.kind == "and" else any_of)(*parts)
    if members.text.endswith("^*") and members.text.startswith((r"\mathbb{R}", r"\mathbb{Z}")):
        return all_of(
            apply("in", value, REALS if "R" in members.text else INTEGERS), apply("!=", value, ZERO)
        )
    domain = set_of(reader, members)
    return all_of(apply("in", value, domain), *(needs(unfolded(value)) if domain == REALS else ()))


def domain_of(reader: Reader, variable: Node, members: Node) -> Term:
    r"""The set under a sum or an integral. `\mathcal{X}` for x and `\Theta` for theta are all its values."""
    name = members.letter.removeprefix(r"\mathcal{").removeprefix(r"\mathbb{").rstrip("}").lower()
    is_own = members.is_name and name == variable.core.letter.lower() and name not in ("r", "n", "z")
    is_own = is_own or members.text == rf"\mathcal{{{variable.core.letter.upper()}}}"
    # Theta_0 and Theta^+ are parts of Theta, unless the variable has that mark too.
    is_own = is_own and set(members.args) <= {*variable.core.args, variable.core}
    is_own = is_own and _ORNAMENT.findall(members.text) in ([], _ORNAMENT.findall(variable.core.text))
    is_own = is_own and str(members) not in reader.scope.with_property("part")
    return SUPPORT if not members or is_own or members == variable else set_of(reader, members)


def set_of(reader: Reader, members: Node) -> Term:
    base = members.args[0] if members.kind == "power" else members
    if base.kind == "word" and base.text[:10] in (r"\mathbb{R}", r"\mathbb{Z}", r"\mathbb{N}"):
        is_from_zero = str(base) == "ℕ" and reader.scope.redefines("naturals")
        return apply("range", ZERO, INFINITY) if is_from_zero else _numbers(base)
    if members.is_name or members.kind == "term" and members.args[0].is_name:
        inside = (reader.bound[str(n)].term for n in members.walk() if n.is_name and str(n) in reader.bound)
        for x in (
            x for x in names_in(members) if x != members and str(x) in reader.moving - set(reader.bound)
        ):
            reader.warn(f"the set {members} varies with {x}")
        reader.vague.append(f"nothing says what the set {members} is")
        return apply("named set", Variable(str(members), tuple(inside), "set"))
    members = bare(members) if members.text != "( )" else members
    items = members.items if members.kind == "group" and set(members.marks) <= {",", ";"} else ()
    if any(item.is_dots for item in items):
        return _run(reader, members)
    if ends := whole_ends(members):
        return apply("range", *map(reader.value, ends))
    if members.text in (r"\{ \}", "{ }") and items and not items[0].is_condition:
        return apply("set", *map(reader.value, items))
    if len(items) == 2 and members.text[0] in "([":
        brackets = members.text.replace(" ", "")
        return apply("interval" + brackets * (brackets != "[]"), *map(reader.value, items))
    raise Unreadable("cannot read this set", members.at)


def _numbers(name: Node) -> Term:
    kind, ornament = name.text[8], name.text[11:] + "".join(map(str, name.args))
    if kind == "N" and ornament in ("", "*", *_POSITIVE, *_NONNEGATIVE):
        return apply("range", ZERO if ornament in _NONNEGATIVE else ONE, INFINITY)
    is_whole = kind == "Z"
    if not ornament:
        return INTEGERS if is_whole else REALS
    if ornament in _POSITIVE:
        return apply("range", ONE, INFINITY) if is_whole else apply("interval()", ZERO, INFINITY)
    if ornament in _NONNEGATIVE:
        return apply("range" if is_whole else "interval[)", ZERO, INFINITY)
    if ornament in ("-", "<0"):
        return (
            apply("range", MINUS_INFINITY, MINUS_ONE)
            if is_whole
            else apply("interval()", MINUS_INFINITY, ZERO)
        )
    if ornament in ("le0", "<=0"):
        return apply("range" if is_whole else "interval(]", MINUS_INFINITY, ZERO)
    raise Unreadable("cannot read this set", name.at)


def _run(reader: Reader, members: Node) -> Term:
    r"""`\{1, 2, \dots, n\}` or `\{0, 1, \dots\}`."""
    dots = [place for place, item in enumerate(members.items) if item.is_dots]
    first = [reader.value(item) for item in members.items[: dots[0]]]
    numbers = [value.value for value in first if isinstance(value, Number)]
    in_turn = all(b - a == 1 for a, b in pairwise(numbers)) and all(n.denominator == 1 for n in numbers)
    is_shifted = len(first) == 2 and not numbers and str(members.items[1]) == f"{members.items[0]}+1"
    if len(dots) > 1 or not first or not in_turn or len(first) > max(len(numbers), 1) and not is_shifted:
        raise Unreadable("only consecutive whole numbers can be left out with dots", members.at)
    last = members.items[-1]
    return apply("range", first[0], INFINITY if last.is_dots else reader.value(last))
