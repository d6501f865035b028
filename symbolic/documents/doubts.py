"""Reasons why an equation that is no identity may still be no error. Any of them prevents a refutation."""

from __future__ import annotations

import re
from dataclasses import dataclass

import sympy as sp

from symbolic.algebra.building import subexpressions
from symbolic.algebra.polynomials import coefficients
from symbolic.algebra.types import Expr
from symbolic.documents import cues
from symbolic.documents.chains import Chain, is_assignment, is_number
from symbolic.documents.context import Entry, is_special_case
from symbolic.documents.scope import View
from symbolic.documents.old.glossary import Definition, call_of, mentions, name_and_power
from symbolic.documents.old.spellings import spelling_of
from symbolic.proving.scalar.claims import EQUAL, Claim, variables_of
from symbolic.proving.scalar.unevaluated import Label, Notation, Slope, free_in, is_density, worked_out
from symbolic.documents.old.clauses import Side
from symbolic.documents.old.tree import Node


@dataclass(frozen=True)
class Link:
    """A step: two sides of one chain, or, with `earlier`, two expressions for the same left side."""

    left: Side
    relation: str
    right: Side
    first: bool = False
    earlier: Entry | None = None


def _labels(expr: Expr) -> set[str]:
    return {s.name for s in free_in(expr) if s.is_Symbol and not s.name.startswith("c[")}


def solves_for(view: View, link: Link) -> Node | None:
    """The unknown that a later row of the display gives the value of."""
    for chain in view.rows:
        if chain.at > view.chain.at:
            found = name_and_power(chain.sides[0].node)
            if (
                found
                and not is_special_case(chain)
                and any(mentions(side.node, found[0]) for side in (link.left, link.right))
            ):
                return found[0]
    return None


def doubt_about(view: View, link: Link, plain: Claim, full: Claim, used: list[Definition]) -> str:
    """`plain` is the step with its symbols as they stand, and `full` has their definitions written out."""
    chain, nodes = view.chain, [link.left.node, link.right.node]
    if full.relation not in (EQUAL, "∝", "= const +"):
        return "an inequality may rest on more than the text shows"
    if chain.ragged or link.earlier and link.earlier.chain.ragged:
        return "it is not clear where this formula ends"
    if any(part.kind == "number" and "." in part.text for node in nodes for part in node.walk()) and not (
        _labels(full.left) and _labels(full.right)
    ):
        return "its decimals may be rounded"
    if rough := cues.NOT_EXACT.search(f"{chain.sentence} {chain.lead} {chain.after}"):
        return f'the text says "{rough[0]}..."'
    for definition in used:
        origin = view.section.origins.get(id(definition))
        if (
            origin
            and (origin.chain.position.section != view.section.number or is_special_case(origin.chain))
            and not all(mentions(n, definition.head) for n in nodes)
        ):
            return f"{definition.head} may no longer mean what it did"
        is_particular = any(re.search(r"_hat|\*", str(parameter)) for parameter in definition.parameters)
        if is_particular and not any(str(definition.head) in str(node) for node in nodes):
            return f"the formula for {definition.head} may hold at that point only"
    # Such a name explains a failure only beside the things that it may be computed from.
    names = _labels(sp.Tuple(full.left, full.right))
    computed = sorted(names & view.context.outline.computed)
    if computed and (full.left.has(sp.Indexed) or not view.glossary.ranges):
        return f"only the prose defines {computed[0]}"
    if (
        any(symbol.name.startswith("c[") for symbol in variables_of(full.left, full.right))
        and full.relation == EQUAL
    ):
        return "a factor is known only up to a constant"
    if reason := _about_a_law(view, link, full):
        return reason
    if link.earlier:
        if link.earlier.chain.display == chain.display and not _about_joining(view, link, link.earlier.chain):
            return ""
        reason = _about_joining(view, link, link.earlier.chain) or _about_an_equating(
            view, full if call_of(chain.sides[0].node) else plain
        )
    elif link.first and (unknown := solves_for(view, link)):
        return _about_solving(unknown, plain, full, used)
    else:
        reason = _about_an_equation(view, link, full) if link.first else _about_a_value(link, full)
    return reason or _about_strangers(view, full)


def _about_a_law(view: View, link: Link, claim: Claim) -> str:
    """E(X) and its kin are worked out from a law, which the text may have left behind."""
    sentence, call = view.chain.sentence, call_of(link.left.node)
    parts = subexpressions(sp.Tuple(claim.left, claim.right))
    laws = [str(part.args[1]).partition("(")[0] for part in parts if is_density(part)]
    if "Uniform" in laws and cues.DISCRETE_UNIFORM.search(view.context.outline.words):
        return "the uniform law may be the discrete one"
    if not (link.first and isinstance(claim.left, Notation) and call and laws) or spelling_of(call[0].text):
        return ""
    passages = {s.position.passage for said in view.section.laws.values() for s in said}
    named = re.search(r"\b" + re.sub("(?<=.)([A-Z])", r".?\1", laws[0]), sentence, re.IGNORECASE)
    elsewhere = view.chain.position.passage not in passages and not named
    moved_on = elsewhere or cues.NEW_CASE.search(sentence) and "$" not in sentence
    return f"{link.left.node} may be meant under another law" if moved_on else ""


def _about_solving(unknown: Node, plain: Claim, full: Claim, used: list[Definition]) -> str:
    """An equation being solved is wrong only if its own solution does not satisfy it."""
    solution = next((definition for definition in used if definition.head == unknown), None)
    if solution is None:
        return "it is an equation being solved"
    given = {
        label
        for d in used
        for n in (*d.body.walk(), d.head)
        if n.is_name
        for label in (str(n), n.text.lstrip("\\"))
    }
    others = (_labels(plain.left) | _labels(plain.right)) - given
    return (
        "it is an equation being solved, with other unknowns"
        if any(map(cues.looks_derived, others)) or "lambda" in others
        else ""
    )


def _about_joining(view: View, link: Link, earlier: Chain) -> str:
    chain, head = view.chain, view.chain.sides[0].node
    doubt = f"{head} may have a new meaning here"
    if earlier.inline or is_assignment(earlier) or is_number(link.left.node) != is_number(link.right.node):
        return doubt
    if (
        is_special_case(earlier) or is_special_case(chain) or earlier.display == chain.display
    ) and earlier.conditions != chain.conditions:
        return f"the two expressions for {head} may be for different cases"
    if (
        earlier.position.block != chain.position.block
        or chain.lead not in ("", r"\implies", r"\iff")
        or chain.relations[0].text == ":="
    ):
        return doubt
    if (earlier.position.part, chain.position.part) == ("statement", "proof"):
        return (
            doubt if head.is_name and len(str(head)) == 1 and cues.NEW_MEANING.search(chain.sentence) else ""
        )
    bare = bool(name_and_power(head)) and not re.search("_", str(head))
    start = link.earlier.order if link.earlier else view.order
    between = (
        c.before
        for c in view.context.outline.chains[start + 1 : view.order + 1]
        if earlier.display < c.display and not c.inline
    )
    changed = any(
        map((cues.NEW_CASE if chain.position.part == "proof" else cues.NEW_MEANING).search, between)
    )
    laws = any(start < s.order <= view.order for said in view.section.laws.values() for s in said)
    return doubt if bare or changed or laws or earlier.position.passage != chain.position.passage else ""


def _about_an_equating(view: View, claim: Claim) -> str:
    """Two unlike expressions for one name, as in the method of moments, are an equation and not a slip."""
    left, right, head = _labels(claim.left), _labels(claim.right), view.chain.sides[0].node
    unlike = left and right and 2 * len(left & right) < min(len(left), len(right)) + (not left & right)
    solving = name_and_power(head) and re.search(r"solv|equat(e|ing)|match|requir", view.chain.sentence)
    return f"the two expressions for {head} may be equated to solve them" if unlike or solving else ""


def _about_a_value(link: Link, claim: Claim) -> str:
    """`... = 0` sets a derivative to zero as often as it finishes a computation."""
    for side, other in ((link.left, claim.right), (link.right, claim.left)):
        if is_number(side.node) and _labels(other) and (side.node.text == "0" or not _is_total(other)):
            return "it may be an equation to solve, or hold for particular values"
        if side.node.core.is_name and not mentions(
            (link.right if side is link.left else link.left).node, side.node.core
        ):
            return f"it may define {side.node}"
    return ""


def _is_total(expr: Expr) -> bool:
    """Whether it is an integral or a series over a fixed range, with no constant in it to solve for."""
    spans = [
        part
        for part in subexpressions(expr)
        if isinstance(part, sp.Integral | sp.Sum) and not part.has(sp.Indexed)
    ]
    return (
        bool(spans)
        and not any(sp.Tuple(*p.limits[0][1:]).free_symbols for p in spans)
        and not any(re.fullmatch("[AcCkKZN]", n) for n in _labels(expr))
    )


def _about_an_equation(view: View, link: Link, claim: Claim) -> str:
    chain, doubt = view.chain, "it may be a premise or an equation to solve, not an identity"
    left, right = _labels(claim.left), _labels(claim.right)
    if reason := _about_a_value(link, claim):
        return reason
    sides = sp.Tuple(claim.left, claim.right)
    call = call_of(link.left.node)
    named = call and view.glossary.could_be_call(*call) or claim.left.has(Slope, Notation)
    closes = (
        claim.left.has(sp.Integral, sp.Sum, sp.Product)
        and right <= left
        and claim.left.atoms(Label) == claim.right.atoms(Label)
    )
    solved = re.search(r"solv|solution", chain.after)
    words = f"{chain.sentence} {chain.lead}"
    supposed = not chain.conditions and cues.SUPPOSING.search(words)
    cue = solved or supposed or cues.PREMISE.search(words)
    if chain.inline or chain.lead in (r"\implies", r"\iff") and not (named or closes):
        return doubt
    if claim.relation != EQUAL or not left | right:
        return ""
    if named and not closes and any("hat" in name or "*" in name for name in left):
        return "it may hold at that point only"
    if named or closes:
        return doubt if cues.DEMAND.search(words) or solved else ""
    rows = [row for row in view.rows if row.lead in (r"\implies", r"\iff")]
    if cue and len(chain.sides) == 2 or rows or any("hat" in name or "*" in name for name in left | right):
        return doubt
    if left != right and (len(chain.sides) == 2 or cue):
        return doubt
    linear = (
        len(left) == 1
        and not sides.has(sp.Indexed)
        and coefficients(worked_out(claim.left) - worked_out(claim.right), variables_of(sides)[0], 1)
    )
    return doubt if linear and linear[1] != 0 and len(chain.sides) == 2 and not sides.has(sp.Pow) else ""


def _about_strangers(view: View, claim: Claim) -> str:
    """A symbol on one side only may stand for something that the prose explains."""
    outline, primitive, chain = view.context.outline, view.section.primitive, view.chain
    left, right = (_labels(sp.Tuple(*_varying(side, claim))) for side in (claim.left, claim.right))
    gone, new = sorted(left - right), sorted(right - left)
    if gone and not new and (any("_" in name for name in gone) or cues.PARTICULAR.search(chain.sentence)):
        return f"{gone[0]} may have a particular value here"
    free = (left | right) - primitive
    suspects = [name for name in gone + new if cues.looks_derived(name) or name in free & outline.described]
    replaces = any(name in outline.mentioned for name in gone)
    introduces = gone and cues.NAMING.search(f"{chain.sentence} {chain.after}")
    suspects += [name for name in new if name in outline.mentioned and (name in free or replaces)]
    suspects += [name for name in new if name in free and (introduces or name == "q" or name[0].isupper())]
    if sp.Tuple(claim.left, claim.right).has(sp.Indexed):
        suspects += sorted(free & {s.name for s in claim.left.atoms(Label) ^ claim.right.atoms(Label)})
        # A statistic of the data is tied to them, even where it stands on both sides.
        described = {
            name for name in free & outline.described - view.glossary.counts if len(name.split("_")[0]) == 1
        }
        suspects += [
            name for name in sorted(left & right) if re.search("_(bar|hat)", name) or name in described
        ]
    return f"{suspects[0]} may stand for something that no formula defines" if suspects else ""


def _varying(side: Expr, claim: Claim) -> list[Expr]:
    """The parts of a side that change with the variables of a ∝; for an equality, all of it."""
    if claim.relation == EQUAL:
        return [side]
    names = {x.base.name if isinstance(x, sp.Indexed) else x.name for x in claim.wrt}
    parts = sp.Mul.make_args(side) if claim.relation == "∝" else sp.Add.make_args(side)
    return [part for part in parts if _labels(part) & names]
