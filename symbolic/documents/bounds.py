"""An inequality that rearranges the one displayed before it."""

import re
from contextlib import suppress
from dataclasses import replace

from symbolic.documents.chains import is_number
from symbolic.documents.comparing import Comparer
from symbolic.documents.lifetimes import is_a_bound
from symbolic.documents.links import Finding, Judged, Link
from symbolic.documents.phrasing import CONCLUDES, RESTATES, SUFFICES
from symbolic.documents.scope import View
from symbolic.elaboration.reader import Choices
from symbolic.elaboration.readings import Misfit, read
from symbolic.elaboration.verdicts import refutation_of, resting_on
from symbolic.proving.verdict import UNPROVED
from symbolic.syntax.names import UPWARD, mentions, names_in
from symbolic.syntax.scanning import Unreadable
from symbolic.syntax.tree import Node, having, related


def rearranged(comparer: Comparer, link: Link) -> Judged | None:
    """It follows from that bound for positive values, or it does not and is one edit from saying the same."""
    bound = comparer.context.last_bound(comparer.chain) if link.relation.text in UPWARD else None
    sides = link.left.node, link.right.node
    if bound is None:
        return None
    if set(bound.items) & set(sides):
        return _weakened(comparer, link, bound)
    if _letters(bound) != _letters(*sides):
        return None
    names = [name for name in names_in(bound) if name in _letters(bound) and _stands_alone(name, bound)]
    if {*map(str, names)} & comparer.view.scope.with_property("arbitrary"):
        return None
    # What the names stand for does not matter, and their definitions would only lengthen the proof.
    view = comparer.view.without(list(map(comparer.view.scope.key, names)))
    # The bound is about the elements that it shows, and no others.
    indices = names_in(*(piece for name in names for piece in name.args))
    view = view.assuming(*(having(x, "positive") for x in names), *(having(i, "particular") for i in indices))
    chain, positive = comparer.chain, f"{', '.join(map(str, names))} > 0"
    is_enough = SUFFICES.search(chain.lead_in)
    if is_enough or chain.lead.endswith(r"\iff"):
        # The earlier bound must then follow from this one.
        left, right = (replace(link.left, node=side) for side in bound.items)
        earlier = replace(link, left=left, relation=link.relation._replace(text=bound.marks[0]), right=right)
        own = related(sides[0], link.relation.text, sides[1])
        finding = comparer.proved(earlier, view.assuming(own))
        if is_enough or not finding.holds:
            verdict = resting_on(finding.verdict, [f"it is meant to ensure {bound}", positive])
            found = replace(finding, verdict=verdict) if finding.holds else _slip(comparer, link, view, bound)
            return found and (link, found)
    finding = comparer.proved(link, view.assuming(bound))
    if finding.holds:
        return link, replace(finding, verdict=resting_on(finding.verdict, [str(bound), positive]))
    found = _slip(comparer, link, view, bound)
    return found and (link, found)


def _weakened(comparer: Comparer, link: Link, bound: Node) -> Judged | None:
    """A new bound on the same side may be a better one, or one for another case, so it is never blamed."""
    (head, old), sign = bound.items, link.relation
    if head != link.left.node or bound.marks != (sign.text,) or old == link.right.node:
        return None
    between = replace(link, left=replace(link.left, node=old))
    signs = (sign._replace(text=text) for text in ("=", r"\le" if UPWARD[sign.text] else r"\ge"))
    findings = (comparer.proved(replace(between, relation=relation)) for relation in signs)
    finding = next((finding for finding in findings if finding.holds), None)
    return finding and (link, replace(finding, verdict=resting_on(finding.verdict, [str(bound)])))


def _letters(*formulas: Node) -> set[Node]:
    return {name for name in names_in(*formulas) if name.kind == "name" and not is_number(name)}


def _stands_alone(name: Node, formula: Node) -> bool:
    """Whether it is a number of the formula's: no function, and no index."""
    is_called = any(own == name and brackets.marks for own, brackets in formula.calls)
    return not is_called and not any(mentions(piece, name) for x in names_in(formula) for piece in x.args)


def _without_its_range(comparer: Comparer, link: Link) -> tuple[str, bool]:
    """The lead-in less its "if x > 0", and whether it had one: then the range is all said."""
    words, count = re.subn(r"\b(if|when|for|provided that) \$\d+", "", comparer.chain.lead_in)
    own = set(names_in(link.right.node))
    last = next((fact for fact in reversed(comparer.view.scope.facts) if is_a_bound(fact)), None)
    return words, bool(count and last and last.items[0] in own and is_number(last.items[-1]))


def _slip(comparer: Comparer, link: Link, view: View, bound: Node) -> Finding | None:
    """Two bounds that say the same are attained together, so the edit is sought between their equations."""
    attained, view = view.assuming(related(bound.items[0], "=", bound.items[1])), view.assuming(bound)
    chain, turned = comparer.chain, replace(link, left=link.right, right=link.left)
    if not (chain.lead.endswith(r"\iff") or not chain.lead and RESTATES.fullmatch(chain.lead_in)):
        # A mere consequence may be weaker on a range that goes unsaid, unless it is stronger on every range.
        words, is_ranged = _without_its_range(comparer, link)
        follows = chain.lead.endswith(r"\implies") or not chain.lead and CONCLUDES.fullmatch(words)
        if not (follows and (is_ranged or comparer.proved(turned, attained).holds)):
            return None
    equation = replace(link, relation=link.relation._replace(text="="), role="solution", is_anchored=True)
    miss = comparer.found(equation, attained).miss
    if not (miss and miss.mended and comparer.proved(replace(link, right=miss.mended), view).holds):
        return None
    with suppress(Unreadable, Misfit):
        # If it fails anywhere, it does where the earlier bound has no slack.
        found = refutation_of(read(link.step, attained.scope, Choices()), UNPROVED, generic=True)
        if found.status == "refuted":
            return Finding(replace(found, code="near-miss", fix=miss.fix, span=miss.fix.span), miss=miss)
    return None
