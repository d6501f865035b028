"""Two sides and the relation between them, as a claim for the prover."""

from collections.abc import Sequence
from dataclasses import replace

from symbolic.algebra.types import Expr
from symbolic.documents.old.elaborate import Meaning
from symbolic.documents.old.glossary import mentions
from symbolic.documents.old.tree import NOTHING, Node, term
from symbolic.proving.scalar.claims import EQUAL, PROPORTIONAL, UP_TO_A_CONSTANT, Claim
from symbolic.syntax.scanning import Unreadable

RELATION_OF = {"=": EQUAL, ":=": EQUAL, "=:": EQUAL, r"\propto": PROPORTIONAL}
RELATION_OF |= {"<": "<", ">": ">", r"\le": "<=", r"\ge": ">=", r"\ne": "!="}
_CONSTANTS = ("const", "constant", "Const", "cst", "cte")


def _terms(node: Node) -> tuple[Node, ...]:
    return node.args if node.kind == "add" else (node,)


def _added(terms: Sequence[Node]) -> Node:
    return (
        Node("add", "", tuple(terms), terms[0].at)
        if len(terms) > 1
        else terms[0]
        if terms
        else Node("number", "0")
    )


def has_constant(node: Node) -> bool:
    """Whether the formula ends with `+ const`."""
    return any(part.text in _CONSTANTS for part in _terms(node)) or _ends_with_c(node)


def _ends_with_c(node: Node) -> bool:
    return node.kind == "add" and node.args[-1] == Node("name", "C")


def _up_to_a_constant(meaning: Meaning, sides: Sequence[Node], has_variables: bool) -> bool:
    """`+ C` counts as `+ const` only in a document that gives C no meaning."""
    if any(map(_ends_with_c, sides)):
        return has_variables and meaning.setting.document and not meaning.setting.definitions("C")
    return any(map(has_constant, sides))


def _without_limits(part: Node) -> Node:
    last = part.args[-1] if part.kind == "term" else part
    return last if last.kind == "integral" and not last.args[0] and not last.args[1] else NOTHING


def _differentiated(side: Node, x: Node) -> Node:
    """The derivative of a side that may hold antiderivatives."""
    terms = []
    for part in _terms(side):
        integral, weights = _without_limits(part), part.args[:-1] if part.kind == "term" else ()
        if integral and integral.args[3] == x and not any(mentions(weight, x) for weight in weights):
            integrand = Node("group", "( )", (integral.args[2],))
            terms.append(
                term([*weights, Node("mark", r"\cdot"), integrand], part.text if part.kind == "term" else "+")
            )
        elif any(_without_limits(node) for node in part.walk()):
            raise Unreadable("cannot tell whether this is an antiderivative", part.at)
        elif mentions(part, x):
            terms.append(Node("derivative", "", (Node("group", "( )", (part,)), x), part.at))
    return _added(terms)


def claim_of(meaning: Meaning, left: Node, relation: str, right: Node, wrt: Sequence[Expr] = ()) -> Claim:
    """An integral with no limits is an antiderivative if its variable also stands outside it."""
    kind, sides = RELATION_OF[relation], [left, right]
    variables = [i.args[3] for side in sides for part in _terms(side) if (i := _without_limits(part))]
    if kind == EQUAL and variables and any(mentions(side, variables[0]) for side in sides):
        if any(node.kind == "mark" and node.text == "|" for side in sides for node in side.walk()):
            raise Unreadable(
                f"{variables[0]} stands both inside and outside an integral over it", variables[0].at
            )
        sides = [_differentiated(side, variables[0]) for side in sides]
    elif kind == EQUAL and _up_to_a_constant(meaning, sides, bool(wrt)):
        kind = UP_TO_A_CONSTANT
        sides = [
            _added([part for part in _terms(side) if part.text not in (*_CONSTANTS, "C")]) for side in sides
        ]
    claim = Claim(meaning.value(sides[0]), meaning.value(sides[1]), kind)
    return replace(claim, wrt=tuple(wrt)) if kind in (PROPORTIONAL, UP_TO_A_CONSTANT) else claim
