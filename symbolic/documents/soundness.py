"""What a definition can be checked for on its own: that its shapes fit, and that a density is normalised."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

from symbolic.deadline import attempt
from symbolic.documents.chains import IN_PART, Chain
from symbolic.documents.judging import Readings
from symbolic.documents.links import Finding, Link
from symbolic.documents.near_misses import NearMiss, first_mend, lost_transpose
from symbolic.documents.phrasing import APPROXIMATES, DENIES, GIVES_A_DENSITY, IN_A_SPACE, VARIES
from symbolic.documents.scope import View
from symbolic.elaboration.definitions import definition_of
from symbolic.elaboration.glossary import PROBABILITIES
from symbolic.elaboration.readings import Misfit, first_side
from symbolic.elaboration.scope import split_at_bar, usual_kind
from symbolic.elaboration.steps import Step
from symbolic.elaboration.verdicts import about, proof_of, refutation_of
from symbolic.printing.sentences import Sentence
from symbolic.proving.decide import tested
from symbolic.proving.verdict import UNPROVED, Verdict
from symbolic.syntax.names import ONE, call_of, mentions, name_and_power, names_in
from symbolic.syntax.scanning import Unreadable
from symbolic.syntax.tree import BARS, NORM, NOTHING, Node, having, listed, related, term
from symbolic.terms import building
from symbolic.terms.shapes import has_arrays

_ZERO, _INFINITY, _PI = Node("number", "0"), Node("number", r"\infty"), Node("name", r"\pi")
_OF_A_NORMALISER = (r"\Gamma", "B")
Total = Callable[[Node], Step]


def unsound(link: Link, chain: Chain, view: View) -> Finding | None:
    """A refutation, with the edit that mends it. That a definition passes proves nothing."""
    words = " ".join([chain.words, *chain.remarks.values()])
    if chain.inline or chain.ragged or chain.is_disowned or DENIES.search(words):
        return None
    own = definition_of(view.scope.glossary, chain.head, link.right.node)
    view = view.without(own.keys) if own else view
    with suppress(Unreadable, Misfit):
        is_exact = link.relation.text == "=" and not any(w.search(words) for w in (APPROXIMATES, VARIES))
        return _misfitting(link, view) or (_unnormalised(link, chain, view) if is_exact else None)
    return None


def _may_be_entrywise(misfit: Misfit, link: Link) -> bool:
    """Whether two columns stand side by side where a vector is wanted: under a norm, or to define one."""
    sizes, name = misfit.attempt.sizes, link.left.node.factors[0]
    shapes = [shape for error in sizes.errors[:1] for shape in error.shapes]
    has_columns = bool(shapes) and all(sizes.resolved(columns) == building.ONE for _, columns in shapes)
    is_a_vector = name.is_bold and name.letter.islower()
    return has_columns and (is_a_vector or any(part.text == NORM for part in link.right.node.walk()))


def _misfitting(link: Link, view: View) -> Finding | None:
    """An author who writes transposes, or states shapes, means the products to fit."""
    formula, scope = link.right.node, replace(view.scope, definitions={})
    marked = [x for x in names_in(formula) if x.is_bold or scope.key(x) in scope.dimensions]
    if len(marked) < 2 or not scope.glossary.has_transposes:
        return None
    try:
        first_side(Step(formula, "=", formula), scope)
    except Misfit as error:
        if _may_be_entrywise(error, link):
            return None
        if fix := attempt(partial(lost_transpose, link.right, error.attempt), 0.3):
            verdict = Verdict("refuted", str(error), code="shape-mismatch", fix=fix, span=fix.span)
            return Finding(verdict, miss=NearMiss(1, fix))
    return None


def _unnormalised(link: Link, chain: Chain, view: View) -> Finding | None:
    formula = link.right.node
    x = _outcome(chain, view, formula)
    if (
        x is None
        or not _has_a_normaliser(formula)
        or _has_a_weight(formula, x)
        or IN_PART in view.scope.facts
    ):
        return None
    view = view.assuming(*_usual_parameters(x, formula))
    usual, *others = _totals(x, formula)
    readings = Readings(usual(formula), view, view.ways)
    reading = next(iter(readings.with_dimensions([readings.plain])), readings.plain)
    is_misread = IN_A_SPACE.search(chain.words) and not has_arrays(reading.claim.left)
    if reading.hazards or is_misread or not readings.fails:
        return None
    if any(tested(Readings(total(formula), view, view.ways).plain.claim) == "agrees" for total in others):
        return None
    fix = attempt(partial(first_mend, link.right, reading, lambda body: (usual(body), view.scope)), 0.5)
    if not fix:
        return None
    found = refutation_of(reading, UNPROVED, generic=True)
    if found.status != "refuted" and (found := proof_of(reading, generic=True)).code != "diverges":
        return None
    reason = Sentence(f"as a density of {x} it does not come to 1 in all")
    verdict = replace(about(reading, found), status="refuted", reason=reason, code="near-miss")
    return Finding(replace(verdict, fix=fix, span=fix.span), miss=NearMiss(1, fix))


def _usual_parameters(x: Node, formula: Node) -> Iterator[Node]:
    """To come to 1 for positive parameters is enough. What has a determinant is positive definite."""
    barred = names_in(*(part for part in formula.walk() if part.text == BARS))
    for name in (name for name in names_in(formula) if name.kind == "name" and name not in (x.core, _PI)):
        if usual_kind(name) == "matrix":
            yield from [having(name, "definite")] * (name in barred)
        elif not (barred or name.is_bold or name.text == "e"):
            yield having(name, "positive")


def _outcome(chain: Chain, view: View, formula: Node) -> Node | None:
    """The one variable that the formula is a density of: its own, or a member's in a product over data."""
    call = call_of(chain.head)
    if not call or r"\tilde" in call[0].text or view.scope.calls_it(call[0], "function"):
        return None
    (outcome, *others), given = split_at_bar(call[1])
    is_a_density = call[0].letter in (*PROBABILITIES[:5], r"\pi") or GIVES_A_DENSITY.search(chain.words)
    # A bare P(z) is any chance that goes with z, such as that of a tail.
    is_any_chance = call[0].letter == "P" and not (given or outcome.marks)
    if others or is_any_chance or not (is_a_density or call[0].letter == "f" and given):
        return None
    x = outcome.items[1] if outcome.marks == ("=",) else outcome
    if not name_and_power(x):
        return None
    alike = [name for name in names_in(_factor(formula)) if name.letter == x.core.letter]
    if formula.factors[0].text == r"\prod":
        # A last factor without the member may stand outside the product.
        is_one = len(alike) == 1 and mentions(formula.factors[-1], alike[0])
        return alike[0] if is_one and view.scope.glossary.element(alike[0]) else None
    return x if x.core in alike and not any(map(view.scope.glossary.element, set(alike) - {x.core})) else None


def _factor(formula: Node) -> Node:
    return term(formula.factors[1:]) if formula.factors[0].text == r"\prod" else formula


def _has_a_normaliser(formula: Node) -> bool:
    """Whether one product spells out a constant, and all else in it is elementary."""
    parts = list(_factor(formula).walk())
    if len(formula.terms) > 1 or any(
        p.kind in ("operator", "integral", "cases") or p.is_condition for p in parts
    ):
        return False
    if any(brackets.marks and name.text not in _OF_A_NORMALISER for name, brackets in formula.calls):
        return False
    has_two_pi = any(p.kind == "term" and p.args[0].text == "2" and _PI in p.args for p in parts)
    calls = (name.text for name, _ in formula.calls)
    return (
        has_two_pi
        or any(p.kind in ("factorial", "binom") for p in parts)
        or any(t in _OF_A_NORMALISER for t in calls)
    )


def _has_a_weight(formula: Node, x: Node) -> bool:
    """Whether a ratio of numbers, or a name that stands nowhere else, may make it a part of a mixture."""
    factors = _factor(formula).factors
    is_a_share = factors[0].kind == "frac" and all(part.kind == "number" for part in factors[0].args)
    parts = list(formula.walk())
    outside = names_in(*(factor for factor in factors if not mentions(factor, x.core)))
    lone = [name for name in outside if name.kind == "name" and parts.count(name) == 1]
    weights = [name for name in lone if name.args or name.letter in ("w", "p")]
    return is_a_share or bool(weights)


def _totals(x: Node, formula: Node) -> Iterator[Total]:
    """That a formula comes to 1 over the usual values of x, and over others that may go unsaid."""
    parts = list(formula.walk())
    tops = [p.args[0] for p in parts if p.kind == "binom" and p.args[1] == x and not mentions(p.args[0], x)]
    if tops or any(p.kind in ("factorial", "binom") and mentions(p, x) for p in parts):
        last = tops[0] if tops else _INFINITY
        yield from (partial(_summed, x, first, last) for first in (_ZERO, ONE))
    else:
        ends = (NOTHING, NOTHING), (_ZERO, _INFINITY), (_ZERO, ONE)
        yield from (partial(_integrated, x, *pair) for pair in ends)


def _summed(x: Node, first: Node, last: Node, formula: Node) -> Step:
    sign = Node("operator", r"\sum", (related(x, "=", first), last))
    return Step(term([sign, listed([_factor(formula)])]), "=", ONE)


def _integrated(x: Node, lower: Node, upper: Node, formula: Node) -> Step:
    return Step(Node("integral", "", (lower, upper, listed([_factor(formula)]), x)), "=", ONE)
