"""What a chain defines."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from symbolic.documents.chains import ARGUMENT, IN_PART, LAWS, Chain, Statement, is_number
from symbolic.documents.lifetimes import is_a_bound
from symbolic.documents.outline import EQUALITIES
from symbolic.documents.phrasing import CONSTRAINS
from symbolic.elaboration.definitions import Definition, definition_of, may_be_a_head
from symbolic.elaboration.glossary import Glossary
from symbolic.elaboration.notation.vocabulary import ORDERS
from symbolic.elaboration.scope import split_at_bar
from symbolic.syntax.clauses import Side
from symbolic.syntax.names import call_of, is_all_reals, names_in, whole_ends
from symbolic.syntax.tree import Node, related, replaced


@dataclass(frozen=True)
class Binding:
    """A definition, and the chain and the side that give it. A `carried` one is in a part that has ended."""

    definition: Definition
    chain: Chain | None
    side: Side | None
    carried: bool = False


def may_define(chain: Chain) -> bool:
    """False where no glossary would find a definition in the chain."""
    is_turned = any(side.node.is_name for side in chain.sides) or any(t.text == "=:" for t in chain.relations)
    return is_turned or any(may_be_a_head(side.node) for side in chain.sides[:-1])


@lru_cache(maxsize=4096)
def defined_by(chain: Chain, glossary: Glossary, blamed: frozenset[int]) -> list[Binding]:
    """The head is its last expression. In `a = b = 1` each name has the value, and `... =: c` defines c."""
    if CONSTRAINS.search(f"{chain.words} {chain.lead}"):
        return []
    marks = [token.text for token in chain.relations]
    length = next((n for n, mark in enumerate(marks) if mark not in EQUALITIES), len(marks)) + 1
    sides, found = chain.sides[:length], []
    if (
        length > 1
        and sides[-2].node
        and (
            marks[length - 2] == "=:"
            or sides[-1].node.is_name
            and length > 2
            or sides[-1].node.is_name
            and not definition_of(glossary, chain.head, sides[-1].node)
        )
    ):
        last = definition_of(glossary, sides[-1].node, sides[-2].node)
        found += (
            [Binding(last, chain, sides[-2])]
            if last
            and not is_number(sides[-2].node)
            and (marks[length - 2] != "=" or _is_fresh(chain, sides[-1].node))
            else []
        )
    for start, head in enumerate(sides[:-1]):
        if start and not (head.node.is_name or call_of(head.node)) or not head.node:
            break
        for place in range(len(sides) - 1, start, -1):
            body = sides[place].node
            # `= 0` sets an expression to zero as often as it finishes a computation.
            is_a_demand = (
                body.text in ("0", "1")
                and place > start + 1
                and not is_number(sides[place - 1].node)
                and not sides[place - 1].node.is_name
            )
            # So does `f(x) = 0` at either end of an implication.
            is_a_demand |= is_number(body) and not head.node.is_name and _is_implied(chain)
            is_a_label = place > start + 1 and body.is_name
            exact = r"\propto" not in marks[start:place]
            is_an_order = head.node.is_name and any(name.text in ORDERS for name, _ in body.calls)
            is_usable = body and place not in blamed and not (is_a_demand or is_a_label or is_an_order)
            if is_usable and (definition := definition_of(glossary, head.node, body, exact=exact)):
                found.append(Binding(definition, chain, sides[place]))
                break
    return found


def _is_implied(chain: Chain) -> bool:
    words = f"{chain.lead} {chain.remarks.get(1, '')}".split()
    return len(chain.sides) == 2 and not {r"\implies", r"\iff"}.isdisjoint(words)


def may_restrict(node: Node) -> bool:
    """Whether a statement may say where the formulas of its sentence hold."""
    return is_a_bound(node) or node.marks == (r"\in",) and not is_all_reals(node.items[1]) or node == IN_PART


def restricted(
    binding: Binding, bounds: Sequence[Node], beside: Sequence[Chain], glossary: Glossary
) -> Binding:
    """The binding, with the bounds that its sentence puts on its parameters. `beside` are its neighbours."""
    definition, chain = binding.definition, binding.chain
    own = [parameter.core for parameter in definition.parameters]
    if not (own and chain):
        return binding
    bounds = [replaced(bound, ARGUMENT, own[0]) for bound in bounds]
    conditions = tuple(b for b in bounds if any(_narrows(b, x, own, glossary) for x in own))
    name = definition.head.factors[0]
    rivals = [c.head for c in beside if c is not chain and c.head.factors[0].text == name.text]
    # Which of two formulas a bound belongs to is not read.
    is_unclear = definition.head in rivals and not chain.conditions
    has_exceptions = any(head.args and not names_in(*head.factors[-1].args) for head in rivals)
    if is_unclear or not conditions and (IN_PART in bounds or has_exceptions):
        conditions = (related(own[0], r"\in", Node("word", f"domain of {name.letter}")),)
    return replace(binding, definition=replace(definition, conditions=conditions)) if conditions else binding


def _narrows(bound: Node, x: Node, parameters: list[Node], glossary: Glossary) -> bool:
    """Whether a bound leaves out values of a parameter. An index's whole range goes without saying."""
    if not any(x in (item, *item.args) for item in bound.items[: 1 if bound.marks == (r"\in",) else None]):
        return False
    if str(x) not in glossary.indices or r"\ne" in bound.marks or set(bound.items) <= set(parameters):
        return True
    ranges = glossary.ranges.get(str(x), ())
    shown = whole_ends(bound.items[1]) or bound.items if bound.marks == (r"\in",) else bound.items
    first = min((lower.text for lower, _ in ranges if lower.text.isdigit()), default="1")
    ends = {"0", min(first, "1"), str(x), *(str(upper) for _, upper in ranges)}
    return bool(ranges) and not {str(end) for end in shown if not end.is_dots} <= ends


def without_conclusions(trailing: list[Chain | Statement], chain: Chain) -> list[Chain | Statement]:
    """A law that is displayed after its own density is checked against that, and is no premise for it."""
    call = call_of(chain.head)
    variables = call and split_at_bar(call[1])[0]
    shown = [c.head for c in trailing if isinstance(c, Chain) and split_at_bar(c.head)[0] == variables]
    return [
        entry
        for entry in trailing
        if not (
            isinstance(entry, Statement)
            and set(entry.node.marks) & set(LAWS)
            and entry.node.items[0] in shown
        )
    ]


def without_circles(bindings: list[Binding], glossary: Glossary) -> tuple[list[Binding], list[Node]]:
    """To put in both `a = 1/b` and `b = 1/a` would swap the names, so the worse is only an equation."""
    uses: dict[str, set[str]] = {}
    kept, equations = [], []
    for binding in bindings:
        definition, key = binding.definition, binding.definition.keys[0]
        if definition.head.is_name and definition.exact and key not in uses:
            own = {glossary.stem(name) for name in names_in(definition.body)} - {key}
            reached = list(own)
            for name in reached:
                reached += uses.get(name, set()).difference(reached)
            if key in reached:
                head = Node("power", "", (definition.head, Node("number", str(definition.power))))
                equations.append(
                    related(head if definition.power != 1 else definition.head, "=", definition.body)
                )
                continue
            uses[key] = own
        kept.append(binding)
    return kept, equations


def _is_fresh(chain: Chain, name: Node) -> bool:
    is_the_identity = name.letter == "I"
    return (
        not is_the_identity
        and all(name not in names_in(side.node) for side in chain.sides[:-1])
        and bool(name.args or "\\" in name.text[1:] or name.text.isupper())
    )


def is_a_definition(glossary: Glossary, node: Node) -> Definition | None:
    return definition_of(glossary, *node.items) if node.marks in (("=",), (":=",)) else None
