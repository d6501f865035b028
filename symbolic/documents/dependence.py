"""Formulas that define nothing, and yet say that one name varies with another."""

from collections.abc import Iterator

from symbolic.elaboration.glossary import PROBABILITIES
from symbolic.elaboration.notation.vocabulary import MEANS, VARIANCES
from symbolic.syntax.clauses import Clause
from symbolic.syntax.names import call_of, mentions, names_in
from symbolic.syntax.tree import Node, related


def dependences(clause: Clause) -> Iterator[Node]:
    r"""`y of x` for `y = y(x)`, and `m with x` for `\log m = ax` or for `m/x \to 1`."""
    if len(clause.sides) != 2 or clause.continues:
        return
    (left, right), mark = (side.node for side in clause.sides), clause.relations[0].text
    call = call_of(right)
    if call and call[0] == left:
        yield from (related(left, "of", x) for x in names_in(call[1]))
    elif mark == r"\to":
        yield from (related(a, "with", b) for a in _variables(left) for b in _variables(left) if a != b)
    elif mark == "=" and (name := _implicit(left, right)):
        yield from (related(name, "with", x) for x in names_in(right) if x.kind == "name")


def _variables(node: Node) -> list[Node]:
    return [name for name in names_in(node) if name.kind == "name"]


def _implicit(left: Node, right: Node) -> Node | None:
    """The name that an equation fixes through a function of it, or through others of its own sequence."""
    if left.is_name:
        return left if left.args and any(n.text == left.text and n.args for n in names_in(right)) else None
    call = call_of(left)
    if call and call[0].text in (*PROBABILITIES, *MEANS, *VARIANCES):
        return None
    names = _variables(call[1] if call else left)
    names = [name for name in names if not any(name in other.args for other in names)]
    return names[0] if len(names) == 1 and not mentions(right, names[0]) else None
