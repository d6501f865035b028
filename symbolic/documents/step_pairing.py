"""Goes through a chain, gives each link its role, and picks what each side is compared with."""

from collections.abc import Iterator
from dataclasses import replace

from symbolic.deadline import time_limit
from symbolic.documents import roles
from symbolic.documents.chains import Chain, is_number
from symbolic.documents.diagnosis import NO_IDENTITY, Diagnosis, Finding, Link
from symbolic.documents.judging import HOLDS
from symbolic.documents.outline import EQUALITIES
from symbolic.documents.scope import Binding, Context, View
from symbolic.elaboration.definitions import Definition, definition_of, is_a_list, without_constant
from symbolic.elaboration.glossary import call_of, names_in
from symbolic.elaboration.notation.laws import is_a_law
from symbolic.elaboration.reader import Fork
from symbolic.elaboration.steps import RELATIONS
from symbolic.errors import SymbolicError, UndecidedInTime
from symbolic.proving.verdict import Verdict
from symbolic.syntax.clauses import Side
from symbolic.syntax.scanning import Token
from symbolic.syntax.tree import related
from symbolic.terms.building import is_a
from symbolic.terms.nodes import Density

SETTLED = (*HOLDS, "refuted")
_LAWS = (r"\sim", r"\simiid")
_CLAIM_NOTHING = (r"\gets", r"\mapsto", r"\in", r"\subset", r"\perp", *_LAWS)


class Walk:
    """The steps of one chain."""

    def __init__(self, chain: Chain, context: Context, seconds: float) -> None:
        self.chain, self.context, self.seconds = chain, context, seconds
        self.view = context.view(chain)
        self.record = context.records[chain]
        self.variables = roles.variables_of(chain)
        # How the notation of each side has been read, so that the next link reads it the same way.
        self.ways: dict[Fork, int] = {}
        self.anchored: set[int] = set()

    def steps(self) -> Iterator[tuple[Link, Verdict]]:
        chain = self.chain
        for place, relation in enumerate(chain.relations, 1):
            if relation.text in _LAWS and place == 1:
                yield from self._of_a_law(relation)
            if relation.text in _CLAIM_NOTHING:
                continue
            link, finding = self._first() if place == 1 else self._later(place)
            if finding.verdict.code == NO_IDENTITY and relation.text == "=":
                link, finding = self._solved(link, finding) or (link, finding)
                if place == 1 or link.right.node.text in ("0", "1"):
                    self.record.equations.append(related(link.left.node, "=", link.right.node))
            if finding.verdict.status in HOLDS:
                self.anchored |= (
                    {place} if link.role == "assertion" or link.left is not chain.sides[0] else set()
                )
                start, end = chain.sides[place].span
                self.ways |= {
                    f: way for f, way in finding.ways.items() if f.kind == "notation" and start <= f.at < end
                }
            elif finding.verdict.status == "refuted":
                self.record.blamed.add(
                    place - 1
                    if finding.miss and finding.miss.side == 0 and link.left in chain.sides
                    else place
                )
            if not chain.inline or finding.verdict.status in SETTLED:
                yield link, finding.verdict
        if chain.relations and chain.head:
            yield from self._against_the_theorem()

    def _link(self, start: int, end: int) -> Link:
        relations = self.chain.relations
        weakest = next(
            (token for token in relations[start:end] if token.text not in ("=", ":=", "=:")),
            relations[end - 1],
        )
        is_loose = any(token.text == r"\propto" for token in relations[:start])
        role = "assertion" if end > 1 else "lone"
        return Link(
            self.chain.sides[start],
            weakest,
            self.chain.sides[end],
            role,
            self.variables[0],
            is_loose,
            start in self.anchored,
        )

    def _found(self, link: Link, view: View | None = None, *, blaming: bool = True) -> Finding:
        if error := link.left.error or link.right.error:
            return Finding(
                Verdict("unreadable", str(error), code="unreadable", span=(error.at, error.at + 1))
            )
        if link.relation.text not in RELATIONS:
            return Finding(
                Verdict("undecided", f"`{link.relation.text}` is not checked", code="approximation")
            )
        try:
            with time_limit(self.seconds):
                for other in self.variables[1:] if link.relation.text == r"\propto" or link.is_loose else ():
                    as_likelihood = Diagnosis(
                        replace(link, wrt=other), self.chain, view or self.view, self.context, self.ways
                    )
                    if (finding := as_likelihood.finding(blaming=False)).verdict.status in HOLDS:
                        self.variables = [other]
                        return finding
                    blaming = blaming and finding.verdict.code == NO_IDENTITY
                return Diagnosis(link, self.chain, view or self.view, self.context, self.ways).finding(
                    blaming=blaming
                )
        except SymbolicError as error:
            return Finding(
                Verdict(
                    "undecided",
                    str(error),
                    code="time-limit" if isinstance(error, UndecidedInTime) else "no-proof",
                )
            )
        except Exception as error:  # A fault of ours costs this step, and no other.
            reason = f"an internal error, which is our fault and not the document's: {error!r}"
            if __import__("os").environ.get("TB"):
                reason = "".join(
                    f"{f.filename[-22:]}:{f.lineno} "
                    for f in __import__("traceback").extract_tb(error.__traceback__)[::-1][:3]
                ) + repr(error)
            return Finding(Verdict("undecided", reason, code="internal-error"))

    def _first(self) -> tuple[Link, Finding]:
        chain, view, link = self.chain, self.view, self._link(0, 1)
        if link.relation.text not in EQUALITIES or not (link.left.node and link.right.node):
            return link, self._found(link)
        definition = Finding(Verdict("definition", f"it defines {chain.head}", code="definition"))
        own = definition_of(view.scope.glossary, chain.head, link.right.node)
        if link.relation.text in (":=", "=:") and (own or link.right.node.is_name):
            return link, definition
        earlier = self._earlier(own)
        for binding in earlier[:2]:
            if found := self._restated(link, binding, blaming=binding is earlier[0]):
                return found
        # What the head means of itself, as a moment of a stated law or a density with no formula does.
        self.view = view = view.without(own.keys) if own else view
        value = roles.value_of(chain.head, view)
        if own and roles.is_unknown(value) and (model := next(roles.likelihoods(chain, view), None)):
            finding = self._found(link, view.defining(model))
            return link, finding if finding.verdict.status in SETTLED else definition
        if own and not self._has_densities(link.right) and (found := self._by_bayes(link)):
            return found
        is_of_densities = (
            isinstance(value, Density) or is_a(value, "log") and isinstance(value.args[0], Density)
            if value
            else False
        )
        if (
            value is not None
            and roles.is_unknown(value)
            and not (is_of_densities and self._has_densities(link.right))
        ):
            is_words = all(name.kind == "word" for name in names_in(chain.head))
            if own or is_words or not chain.head.core.is_name or is_a_list(link.right.node):
                return link, definition
        finding = self._found(link)
        call = call_of(chain.head)
        if (
            finding.verdict.status == "proved"
            and not finding.verdict.used
            or call
            and is_a_law(call[0])
            and finding.verdict.status in SETTLED
        ):
            self.record.defines = len(chain.sides) > 2 or isinstance(value, Density)
        if (
            finding.verdict.status in (*SETTLED, "unreadable", "supported")
            or finding.verdict.code == "internal-error"
        ):
            return link, finding
        if self._names_its_right_side(link):
            return link, Finding(Verdict("definition", f"it defines {link.right.node}", code="definition"))
        gives_a_value = call and value is not None and is_a(value, "E") and not self._has_means(link.right)
        if gives_a_value:
            self.record.equations.append(related(chain.head, "=", chain.sides[-1].node))
        is_its_own = own and (
            is_of_densities
            or call
            and is_a_law(call[0])
            or finding.verdict.code != NO_IDENTITY
            and not view.scope.laws
        )
        return link, definition if is_its_own or gives_a_value else finding

    def _by_bayes(self, link: Link) -> tuple[Link, Finding] | None:
        """A posterior is checked against the prior times the likelihood. The model may be another one."""
        if without_constant(link.right.node) or not (model := roles.posterior(link.left.node, self.view)):
            return None
        is_a_log = roles.without_log(link.left.node) != link.left.node
        loose = replace(link, relation=link.relation._replace(text=r"\propto"), role="restatement")
        finding = None if is_a_log else self._found(loose, self.view.defining(model))
        # A ∝ says nothing of the normaliser that an equation claims.
        is_whole = link.relation.text == r"\propto" or finding and finding.verdict.status == "refuted"
        return (loose, finding) if finding and is_whole and finding.verdict.status in SETTLED else None

    def _earlier(self, own: Definition | None) -> list[Binding]:
        """The expressions that the head has been given before, newest first."""
        view, order = self.view, self.context.order
        found = (view.bindings.get(d) for d in (view.scope.definitions.get(own.keys[0], ()) if own else ()))
        return [b for b in found if b and b.side and b.chain and order[b.chain] < order[self.chain]]

    def _against_the_theorem(self) -> Iterator[tuple[Link, Verdict]]:
        """The last expression for a head in a proof is compared with its theorem's, if none before it was."""
        chain, view = self.chain, self.context.view(self.chain)
        is_last = all(other.head != chain.head for other in self.context.following(chain))
        if (
            not is_last
            or chain.inline
            or not any(region.kind == "proof" for region in chain.position.regions)
        ):
            return
        self.view, link = view, self._link(0, len(chain.sides) - 1)
        own = definition_of(view.scope.glossary, chain.head, link.right.node) if link.right.node else None
        for binding in self._earlier(own) if link.relation.text in EQUALITIES else ():
            is_stated = binding.chain and binding.chain.position.regions[-1:] != chain.position.regions[-1:]
            if (
                is_stated
                and binding.side not in self.context.compared
                and (found := self._restated(link, binding))
            ):
                yield found[0], found[1].verdict
                return

    def _has_densities(self, side: Side) -> bool:
        value = roles.value_of(
            side.node, replace(self.view, scope=replace(self.view.scope, definitions={}, facts=()))
        )
        return value is not None and any(isinstance(part, Density) for part in value.walk())

    def _has_means(self, side: Side) -> bool:
        value = roles.value_of(side.node, self.view)
        return value is None or any(is_a(part, "E") for part in value.walk())

    def _restated(self, link: Link, earlier: Binding, *, blaming: bool = True) -> tuple[Link, Finding] | None:
        """A second expression for a head either agrees with the first, slips, or is a new definition."""
        assert earlier.side and earlier.chain
        if self._has_densities(link.right) and call_of(roles.without_log(self.chain.head)):
            alone = replace(self.view, scope=replace(self.view.scope, definitions={}))
            if (finding := self._found(link, alone)).verdict.status in SETTLED:
                return link, finding
        is_of_logs = earlier.definition.is_of_log, roles.without_log(self.chain.head) != self.chain.head
        exact = earlier.definition.exact and link.relation.text != r"\propto"
        relation = link.relation if exact or any(is_of_logs) else link.relation._replace(text=r"\propto")
        is_same_head = earlier.chain.head == self.chain.head
        is_twice = (
            earlier.chain.position.formula == self.chain.position.formula
            and not self.chain.lead
            and self.chain.head.args
        )
        role = "twice" if is_twice and self.chain.head.is_name else "restatement"
        joined = replace(link, left=earlier.side if is_same_head else link.left, relation=relation, role=role)
        is_a_case = (
            earlier.carried
            or self.chain.inline
            or earlier.chain.inline
            or self.chain.conditions != earlier.chain.conditions
        )
        is_a_value = is_number(earlier.side.node) or is_number(link.right.node)
        finding = self._found(
            joined, self.view.defining(earlier.definition), blaming=blaming and not (is_a_case or is_a_value)
        )
        self.context.compared |= {earlier.side} if finding.verdict.status in SETTLED else set()
        return (
            (joined, finding)
            if finding.verdict.status in SETTLED or finding.verdict.code == "internal-error"
            else None
        )

    def _later(self, place: int) -> tuple[Link, Finding]:
        link, chain = self._link(place - 1, place), self.chain
        if link.relation.text == "=:" or link.relation.text == ":=" and call_of(link.right.node):
            return link, Finding(Verdict("definition", f"it defines {link.right.node}", code="definition"))
        is_a_demand = link.right.node.text in ("0", "1") or chain.sides[place - 1].node.text in ("0", "1")
        if place > 1 and chain.sides[place - 1].node.text == "0" and names_in(link.right.node):
            # In `a = 0 = b` it is a and b that are said to be the same.
            around = replace(self._link(place - 2, place), role="lone")
            if (finding := self._found(around)).verdict.status in SETTLED:
                return around, finding
        is_after_a_slip = place - 1 in self.record.blamed
        is_unknown = (
            place == 2 and link.left.node and roles.is_unknown(roles.value_of(link.left.node, self.view))
        )
        finding = self._found(
            replace(link, role="lone") if is_a_demand or is_unknown else link, blaming=not is_after_a_slip
        )
        if finding.verdict.status in SETTLED:
            return link, finding
        # The side before is wrong or cannot be worked out, so go back to one that can.
        start = place - 2
        between = {token.text for token in chain.relations[start:place]}
        if (
            between <= set(EQUALITIES)
            and link.right.node
            and (is_after_a_slip or finding.verdict.code != NO_IDENTITY)
        ):
            further = self._link(start, place)
            if (second := self._found(further, blaming=False)).verdict.status in HOLDS and not _is_circular(
                second, chain
            ):
                return further, second
        if self._names_its_right_side(link) and place == len(chain.sides) - 1:
            return link, Finding(Verdict("definition", f"it defines {link.right.node}", code="definition"))
        return link, finding

    def _names_its_right_side(self, link: Link) -> bool:
        right = link.right.node
        is_a_name = right and definition_of(self.view.scope.glossary, right, link.left.node) is not None
        return bool(is_a_name) and roles.is_unknown(roles.value_of(right, self.view))

    def _solved(self, link: Link, finding: Finding) -> tuple[Link, Finding] | None:
        """An equation being solved is checked against its solution. Of the rows that fail, the last is blamed."""
        later = list(self.context.following(self.chain))
        found = roles.solution(self.chain, [link.left.node, link.right.node], iter(later), self.view)
        if found is None or link.role == "restatement":
            return None
        row, (definition,) = found
        view = self.view.defining(definition)
        view = replace(view, special=view.special - set(definition.keys))
        solved = self._found(replace(link, role="lone"), view, blaming=False)
        if solved.verdict.status in HOLDS:
            return link, solved
        between = [c for c in later[: later.index(row)] if not c.inline]
        if any(self._fails_too(other, view) for other in between) or solved.verdict.code != NO_IDENTITY:
            return None
        is_adjacent = row.position.formula == self.chain.position.formula
        blamed = self._found(replace(link, role="solving" if is_adjacent else "lone"), view)
        return (link, blamed) if blamed.verdict.status == "refuted" else None

    def _fails_too(self, row: Chain, view: View) -> bool:
        link = Link(row.sides[0], row.relations[0], row.sides[1], "lone") if row.relations else None
        return link is not None and self._found(link, view, blaming=False).verdict.status not in HOLDS

    def _of_a_law(self, relation: Token) -> Iterator[tuple[Link, Verdict]]:
        """A law is checked against the expression that its density has been given."""
        found = roles.law_as_step(self.chain) if all(side.node for side in self.chain.sides) else None
        if found is None or not all(side.node for side in found[:2]):
            return
        density, law, wrt = found
        scope = self.view.scope
        own = definition_of(scope.glossary, density.node, law.node)
        earlier = own and next(
            (self.view.bindings.get(d) for d in scope.definitions.get(own.keys[0], ())), None
        )
        if earlier and earlier.side and not earlier.carried and not earlier.definition.is_of_log:
            self.variables = [wrt]
            link = Link(earlier.side, relation._replace(text=r"\propto"), law, "restatement", wrt)
            if (verdict := self._found(link).verdict).status in SETTLED:
                yield link, verdict
        elif own:
            self.variables, self.view = [wrt], self.view.without([*own.keys])
            if found := self._by_bayes(
                Link(density, relation._replace(text=r"\propto"), law, "restatement", wrt)
            ):
                yield found[0], found[1].verdict


def _is_circular(finding: Finding, chain: Chain) -> bool:
    start, end = chain.sides[0].span[0], chain.sides[-1].span[1]
    return any(
        p.kind == "definition" and p.at is not None and start <= p.at < end for p in finding.verdict.used
    )
