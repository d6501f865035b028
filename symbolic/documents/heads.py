"""The first link of a chain: it defines its head, or says again what the text has given of it."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile

from symbolic.deadline import attempt
from symbolic.documents import roles
from symbolic.documents.bindings import Binding
from symbolic.documents.chains import is_number
from symbolic.documents.comparing import Comparer
from symbolic.documents.links import Finding, Judged, Link, defining
from symbolic.documents.outline import EQUALITIES
from symbolic.documents.phrasing import GIVES_A_DENSITY
from symbolic.documents.scope import View
from symbolic.documents.siblings import are_for_two_cases
from symbolic.documents.solving import as_a_solution
from symbolic.elaboration.definitions import Definition, definition_of, is_a_list, without_constant
from symbolic.elaboration.glossary import PROBABILITIES
from symbolic.elaboration.notation.laws import is_a_law
from symbolic.elaboration.verdicts import resting_on
from symbolic.proving.decide import prove
from symbolic.proving.verdict import Verdict
from symbolic.syntax.clauses import Side
from symbolic.syntax.names import call_of, names_in
from symbolic.syntax.scanning import Token
from symbolic.syntax.tree import Node, added, having, related
from symbolic.terms.binding import free, unfolded
from symbolic.terms.building import ONE, all_of, apply, is_a
from symbolic.terms.claims import EQUAL, Claim
from symbolic.terms.nodes import Call, Density, Notation, Term

# What begins with one of these is never a name for something.
_FORMULAS = ("number", "frac")


def first_link(comparer: Comparer) -> Judged:
    chain, link = comparer.chain, comparer.link(0, 1)
    if link.relation.text not in EQUALITIES or not (link.left.node and link.right.node):
        return link, comparer.found(link)
    own = definition_of(comparer.view.scope.glossary, chain.head, link.right.node)
    if link.relation.text in (":=", "=:") and (own or link.right.node.is_name):
        return link, defining(chain.head)
    earlier = _earlier(comparer, own)[:2]
    if chain.inline and any(binding.definition == own for binding in earlier):
        return link, defining(chain.head)  # Prose that mentions an equation again derives nothing.
    for number, binding in enumerate(earlier):
        if found := _restated(comparer, link, binding, blaming=not number):
            return found
    # What the head means of itself, as a moment of a stated law or a density with no formula does.
    comparer.view = comparer.view.without(own.keys) if own else comparer.view
    if own and GIVES_A_DENSITY.search(chain.words) and (call := call_of(chain.head)):
        comparer.view = comparer.view.assuming(having(call[0], "density"))
    value = None if not own and _is_a_formula(chain.head) else roles.value_of(chain.head, comparer.view)
    is_of_densities = _is_a_density(value) and _has_densities(link.right, comparer.view)
    if own and roles.is_unknown(value) and not is_of_densities:
        found = _by_the_model(comparer, link) or as_a_solution(comparer, link, own)
        if found or value is not None:
            return found or (link, defining(chain.head))
    is_words = all(name.kind == "word" for name in names_in(chain.head))
    is_a_label = is_words or not chain.head.core.is_name or is_a_list(link.right.node)
    if value is not None and roles.is_unknown(value) and not is_of_densities and is_a_label:
        return link, defining(chain.head)
    return link, _checked(comparer, link, own, value)


def _is_a_formula(head: Node) -> bool:
    """Whether its form shows that a head is no unknown quantity, so that it need not be read to tell."""
    first, *others = head.factors
    is_a_product = first.core.is_bracket and len(first.core.args) == 1 and bool(others)
    is_a_total = first.kind == "operator" and first.text in (r"\sum", r"\prod")
    return len(head.terms) > 1 or first.kind in _FORMULAS or is_a_product or is_a_total


def _checked(comparer: Comparer, link: Link, own: Definition | None, value: Term | None) -> Finding:
    """A head that means something of itself. The author may still be giving it a meaning or a value."""
    chain, view, finding = comparer.chain, comparer.view, comparer.found(link)
    call = call_of(chain.head)
    is_a_named_law = bool(call and is_a_law(call[0]))
    if call and (is_a_named_law or call[0].letter in (*PROBABILITIES, "f")):
        comparer.record.ways = {
            fork: way for fork, way in finding.ways.items() if not fork.at and fork.kind != "guess"
        }
    if (
        finding.verdict.status == "proved"
        and not finding.verdict.used
        or is_a_named_law
        and finding.is_settled
    ):
        comparer.record.defines = len(chain.sides) > 2 or isinstance(value, Density)
    # A proof that the text speaks against shows that something is claimed.
    told = ("internal-error", "needs-conditions", "rests-on-a-guess")
    is_told = finding.verdict.status in ("unreadable", "supported") or finding.verdict.code in told
    if finding.is_settled or is_told:
        return finding
    if roles.names_its_right_side(link.left.node, link.right.node, view):
        return defining(link.right.node)
    if call and value is not None and is_a(value, "E") and not _has_means(link.right, view):
        equal = takewhile(lambda token: token.text in EQUALITIES, chain.relations)
        comparer.record.equations.append(related(chain.head, "=", chain.sides[len(list(equal))].node))
        return defining(chain.head)
    if finding.fails and _is_of_one_joint(finding):
        return finding
    is_its_own = _is_a_density(value) or is_a_named_law or not finding.fails and not view.scope.laws
    return defining(chain.head) if own and is_its_own else finding


def _is_of_one_joint(finding: Finding) -> bool:
    """An equation defines no density where it has one law's alone, or a joint law and its own marginal."""
    parts = [
        p for side in (finding.verdict.claim.terms[:2] if finding.verdict.claim else ()) for p in side.walk()
    ]
    first, *others = [part for part in parts if isinstance(part, Density)] or [None]
    is_a_marginal = first and any(
        d.name == first.name and {o.name for o in first.of} < {o.name for o in d.of} for d in others if d
    )
    return bool(is_a_marginal) or len({part.name for part in parts if isinstance(part, Density | Call)}) == 1


def _is_a_density(value: Term | None) -> bool:
    return value is not None and isinstance(value.parts[0] if is_a(value, "log") else value, Density)


def _has_densities(side: Side, view: View) -> bool:
    value = roles.value_of(side.node, replace(view, scope=replace(view.scope, definitions={}, facts=())))
    return value is not None and any(isinstance(part, Density) for part in value.walk())


def _has_means(side: Side, view: View) -> bool:
    value = roles.value_of(side.node, view)
    return value is None or any(is_a(part, "E") for part in value.walk())


def _by_the_model(comparer: Comparer, link: Link) -> Judged | None:
    """A likelihood is checked against the law of the sample, and a posterior by Bayes' rule."""
    view = comparer.view
    if model := roles.likelihood(comparer.chain, view):
        finding = _inside_the_support(comparer.found(link, view.defining(model)), link)
        return (link, finding) if finding.is_settled else None
    if found := _as_a_log_likelihood(comparer, link):
        return found
    is_a_log = roles.without_log(link.left.node) != link.left.node
    if is_a_log or without_constant(link.right.node) or not (model := roles.posterior(link.left.node, view)):
        return None
    relation = link.relation._replace(text=r"\propto")
    loose = replace(link, relation=relation, role="restatement", is_anchored=True)
    finding = comparer.found(loose, _with_ranges(view, link.wrt).defining(model))
    # A ∝ that holds says nothing of the normaliser that an equation claims, unless a named law brings it.
    law = call_of(link.right.node)
    is_normalised = link.relation.text == r"\propto" or bool(
        law and is_a_law(law[0]) and law[1].items[0] in link.wrt
    )
    finding = _within_its_range(finding) if law and is_a_law(law[0]) else finding
    return (loose, finding) if finding.is_refuted or finding.holds and is_normalised else None


def _inside_the_support(finding: Finding, link: Link) -> Finding:
    """Where the support moves with the parameter, a likelihood with no indicator holds on a part only."""
    claim, own = finding.verdict.claim, set(map(str, names_in(link.left.node)))
    if not claim or any(is_a(part, "indicator", "cases") for part in unfolded(claim.right).walk()):
        return finding
    supports = (part.args[1] for part in unfolded(claim.left).walk() if is_a(part, "in"))
    moving = sorted(
        {v.name for support in supports if not is_a(support, "range") for v in free(support)} & own
    )
    guesses = [f"{name} allows the data" for name in moving]
    return replace(finding, verdict=resting_on(finding.verdict, guesses))


def _with_ranges(view: View, variables: tuple[Node, ...], *keys: str) -> View:
    """The view, with the ranges for which the priors of some variables, and other formulas, are given."""
    priors = (f"p({x})" for x in variables)
    kernels = (d for key in (*keys, *priors) for d in view.scope.definitions.get(key, ())[:1])
    return view.assuming(*(condition for kernel in kernels for condition in kernel.conditions))


def _within_its_range(finding: Finding) -> Finding:
    """A kernel gives a named law only if that has no mass where the variable cannot be."""
    claim = finding.verdict.claim
    if not (finding.holds and claim and isinstance(claim.right, Notation) and claim.right.parts[1:]):
        return finding
    x, density = claim.right.parts[1], unfolded(claim.right)
    given = [unfolded(condition) for condition in claim.given]
    bounds = [c for c in given if is_a(c, "in", "<", "<=", ">", ">=") and x in c.args]
    support = [part for part in density.walk() if is_a(part, "in") and part.args[0] == x]
    others = [condition for condition in given if not free(condition) & free(x)]
    inside = Claim(apply("indicator", all_of(*bounds)), EQUAL, ONE, (*support, *others))
    if set(bounds) <= set(support) or attempt(lambda: prove(inside).status == "proved"):
        return finding
    return Finding(Verdict("undecided", "the law reaches past its variable's range", code="no-proof"))


def _as_a_log_likelihood(comparer: Comparer, link: Link) -> Judged | None:
    """A log-likelihood is checked against the likelihood that the text has given, up to a constant too."""
    model = roles.log_of_the_likelihood(comparer.chain, comparer.view)
    if model is None or link.relation.text != "=":
        return None
    view, link = comparer.view.defining(model), replace(link, role="restatement", is_anchored=True)
    loose = Side(link.right.tokens, added([*link.right.node.terms, Node("word", "const")]))
    finding = comparer.proved(link, view)
    finding = finding if finding.holds else comparer.proved(replace(link, right=loose), view)
    if finding.holds:
        return link, replace(finding, verdict=resting_on(finding.verdict, [str(model)]))
    return (link, finding) if (finding := comparer.found(link, view)).miss else None


def _earlier(comparer: Comparer, own: Definition | None) -> list[Binding]:
    """The expressions that the head has been given before, newest first."""
    view, order = comparer.view, comparer.context.order
    found = (view.bindings.get(d) for d in (view.scope.definitions.get(own.keys[0], ()) if own else ()))
    return [b for b in found if b and b.side and b.chain and order[b.chain] < order[comparer.chain]]


def _restated(comparer: Comparer, link: Link, earlier: Binding, *, blaming: bool = True) -> Judged | None:
    """A second expression for a head either agrees with the first, slips, or is a new definition."""
    chain, view, other = comparer.chain, comparer.view, earlier.chain
    assert earlier.side and other
    if call_of(roles.without_log(chain.head)) and _has_densities(link.right, view):
        finding = comparer.found(link, replace(view, scope=replace(view.scope, definitions={})))
        if finding.is_settled:
            return link, finding
    is_of_logs = (
        earlier.definition.is_of_log
        or earlier.definition.is_shifted
        or roles.without_log(chain.head) != chain.head
    )
    is_twice = other.position.formula == chain.position.formula and not chain.lead
    joined = replace(
        link,
        left=earlier.side if other.head == chain.head else link.left,
        relation=link.relation
        if earlier.definition.exact or is_of_logs
        else link.relation._replace(text=r"\propto"),
        role="twice" if is_twice and chain.head.is_name and chain.head.args else "restatement",
    )
    is_a_case = earlier.carried or chain.inline or other.inline or chain.conditions != other.conditions
    is_a_case = is_a_case or chain.is_a_sibling or are_for_two_cases(chain, other)
    is_a_value = is_number(earlier.side.node) or is_number(link.right.node)
    blaming = blaming and not (is_a_case or is_a_value)
    finding = (comparer.found if blaming else comparer.proved)(joined, view.defining(earlier.definition))
    comparer.context.compared |= {earlier.side} if finding.is_settled else set()
    return (joined, finding) if finding.is_settled or finding.verdict.code == "internal-error" else None


def against_the_theorem(comparer: Comparer) -> Iterator[Judged]:
    """The last expression for a head in a proof is compared with its theorem's, if none before it was."""
    chain, context = comparer.chain, comparer.context
    if chain.inline or not any(region.kind == "proof" for region in chain.position.regions):
        return
    comparer.view, link = context.view(chain), comparer.link(0, len(chain.sides) - 1)
    is_last = all(other.head != chain.head for other in context.following(chain))
    if not is_last or not link.right.node or link.relation.text not in EQUALITIES:
        return
    for binding in _earlier(
        comparer, definition_of(comparer.view.scope.glossary, chain.head, link.right.node)
    ):
        is_stated = binding.chain and binding.chain.position.regions[-1:] != chain.position.regions[-1:]
        if (
            is_stated
            and binding.side not in context.compared
            and (found := _restated(comparer, link, binding))
        ):
            yield found
            return


def of_a_law(comparer: Comparer, relation: Token) -> Iterator[Judged]:
    """A law is checked against the expression that its density has been given, or else as a posterior."""
    chain, view = comparer.chain, comparer.view
    found = roles.law_as_step(chain.sides[0], chain.sides[1]) if all(s.node for s in chain.sides) else None
    own = (
        found
        and all(s.node for s in found[:2])
        and definition_of(view.scope.glossary, found[0].node, found[1].node)
    )
    if not (found and own):
        return
    density, law, wrt = found
    comparer.variables, link = (
        [wrt],
        Link(density, relation._replace(text=r"\propto"), law, "restatement", wrt),
    )
    earlier = next(map(view.bindings.get, view.scope.definitions.get(own.keys[0], ())), None)
    if earlier and earlier.side and not earlier.carried and not earlier.definition.is_of_log:
        link = replace(link, left=earlier.side)
        if (
            finding := _within_its_range(comparer.found(link, _with_ranges(view, wrt, own.keys[0])))
        ).is_settled:
            yield link, finding
    else:
        comparer.view = _with_ranges(view, (), own.keys[0]).without(own.keys)
        yield from filter(None, [_by_the_model(comparer, link)])
