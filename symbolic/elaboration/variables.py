"""The variables of a claim: those of its ∝, and squares that stand for themselves."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from symbolic.elaboration.scope import Scope
from symbolic.errors import SymbolicError
from symbolic.syntax.names import name_and_power
from symbolic.syntax.scanning import Unreadable
from symbolic.syntax.tree import NOTHING, Node
from symbolic.terms.binding import free, free_in, rewritten, unfolded
from symbolic.terms.building import is_a
from symbolic.terms.claims import Claim
from symbolic.terms.nodes import Outcome, Variable
from symbolic.terms.text import text


def with_whole_outcomes(claim: Claim) -> Claim:
    """In p(mu, sigma^2) the square is a variable of its own, if sigma stands nowhere else."""
    outcomes = [part for side in claim.terms[:2] for part in side.walk() if isinstance(part, Outcome)]
    for old, name in {
        o.value: o.name for o in outcomes if is_a(o.value, "^") and len(free(o.value)) == 1
    }.items():
        new = Variable(name)
        other = claim.mapped(partial(rewritten, rule=lambda term: new if term == old else term))  # noqa: B023
        if not set(free(old)) & set(free_in(other.terms)) and set(free(old)) <= set(free_in(claim.terms)):
            claim = other
    return claim


def varying(claim: Claim, wrt: Sequence[Node], scope: Scope) -> tuple[Variable, ...]:
    r"""The variables of a ∝. `\sigma^2` varies with sigma, and `p` stands for all of the p_j too."""
    sides = [unfolded(side) for side in (claim.left, claim.right)]
    present = free_in([*sides, *(unfolded(c) for c in claim.given if is_a(c, "="))])
    found: list[Variable] = []
    for node in wrt:
        name = (name_and_power(node) or [NOTHING])[0]
        if not name:
            raise Unreadable("expected a variable", node.at)
        element = scope.glossary.element(name)
        stems = (
            {str(element.sequence)}
            if element
            else {str(name), str(replace(name, text=name.letter if name.is_bold else name.text))}
        )
        stems.add(str(node))
        same = [v for v in present if v.name in stems and (v.indices or not element)]
        if element and all(index.kind == "number" for index in element.indices):
            same = [v for v in same if list(map(text, v.indices)) == list(map(str, element.indices))] or same
        elif not element and not scope.document and any(not v.indices for v in same):
            same = [v for v in same if not v.indices]
        spelled = list(map(str, element.indices)) if element else None
        single = [
            v
            for v in same
            if list(map(text, v.indices)) == spelled and set(free_in(v.indices)) <= set(present)
        ]
        every = [tuple(Variable(f"every {n}", type="integer") for n, _ in enumerate(v.indices)) for v in same]
        found += single or [replace(v, indices=indices) for v, indices in zip(same, every, strict=True)]
        if not same and not scope.document:
            raise SymbolicError(f"the claim does not mention {name}, which wrt names")
    return tuple(dict.fromkeys(found))
