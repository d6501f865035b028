"""`check`: a claim or a chain, in LaTeX or in SymPy."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import islice, pairwise
from typing import Any

import sympy as sp

from symbolic.algebra.inputs import listed, require_distinct_names
from symbolic.algebra.types import Condition
from symbolic.deadline import time_limit
from symbolic.elaboration import densities
from symbolic.elaboration.arithmetic import IMAGINARY, LETTER_I
from symbolic.elaboration.elaborate import Meaning, Setting
from symbolic.elaboration.forks import MOST_READINGS, Fork, other_ways
from symbolic.elaboration.glossary import Definition, Glossary, mentions
from symbolic.elaboration.relations import RELATION_OF, claim_of
from symbolic.elaboration.spellings import checked_conventions
from symbolic.errors import SymbolicError, UndecidedInTime
from symbolic.proving.scalar.claims import INEQUALITIES, PROPORTIONAL, Claim
from symbolic.proving.scalar.deciding import decide
from symbolic.proving.scalar.from_sympy import imported, on_names
from symbolic.proving.scalar.index_ranges import out_of_reach
from symbolic.proving.verdict import Verdict
from symbolic.syntax.clauses import Side, clauses, statements
from symbolic.syntax.grammar import parse
from symbolic.syntax.scanning import Token, Unreadable, scan
from symbolic.syntax.tokens import GREEK, tokenise
from symbolic.syntax.tree import Node

MAX_CHARACTERS = 100_000


def check(
    claim: Any,
    given: Any = (),
    wrt: Any = (),
    *,
    conventions: Mapping[str, str] | None = None,
    timeout: float | None = None,
) -> Verdict:
    r"""Prove a claim, or refute it with a counterexample.

    `claim` is LaTeX, which may be a chain `a = b \propto c`, or a SymPy relation, or a list of those.
    `given` holds inequalities, memberships and definitions, and `wrt` names the variables of a ∝.
    A SymPy equality with `wrt` is checked as a ∝. `conventions={"Gamma": "scale"}` changes how a
    density's parameters are read. The result is truthy only when every step is proved.

    >>> check(r"\sqrt{2\pi\sigma^2} = \sigma\sqrt{2\pi}", given=r"\sigma > 0").status
    'proved'
    >>> check(r"\sqrt{2\pi\sigma^2} = \sigma\sqrt{2\pi}").counterexample
    {sigma: -1}
    """
    claims, given, wrt = listed(claim), listed(given), listed(wrt)
    if not claims:
        raise SymbolicError("there is no claim to check")
    with time_limit(timeout):
        try:
            problem = _Problem([c for c in claims if isinstance(c, str)], given, wrt, conventions or {})
            steps = [step for one in claims for step in problem.steps(one, timeout)]
        except _BadText as error:
            return Verdict("unreadable", str(error))
        except UndecidedInTime as error:
            return Verdict("undecided", str(error))
    return Verdict.of_chain(steps)


class _BadText(SymbolicError):
    def __init__(self, error: Unreadable, text: str, role: str) -> None:
        near = " ".join(text[error.at : error.at + 20].split())
        super().__init__(f"{error}, at character {error.at + 1} of {role}" + f" (`{near}`)" * bool(near))


def _tokens(text: str, role: str) -> list[Token]:
    if len(text) > MAX_CHARACTERS:
        raise SymbolicError(f"{role} is longer than the limit of {MAX_CHARACTERS:,} characters")
    if control := next((c for c in text if c in "\a\b\f\v"), None):
        raise SymbolicError(
            f'{role} holds the control character {control!r}; write LaTeX as a raw string, r"..."'
        )
    try:
        return [
            token for token in tokenise(scan(text)) if token.text not in ("$", r"\[", r"\]", r"\(", r"\)")
        ]
    except Unreadable as error:
        raise _BadText(error, text, role) from None


class _Problem:
    """The claims of one call, with what they share."""

    def __init__(
        self, texts: list[str], given: list[Any], wrt: list[Any], conventions: Mapping[str, str]
    ) -> None:
        self.objects = [_condition(item) for item in given if not isinstance(item, str)]
        self.chains = {text: self._chain(text) for text in texts}
        self.stated = [(text, node) for text in given if isinstance(text, str) for node in _statements(text)]
        self.wrt = [_variable(x) if isinstance(x, str) else x for x in wrt]
        sides = [side.node for chain in self.chains.values() for step in chain for side in (step[0], step[2])]
        nodes = [node for _, node in self.stated]
        glossary = Glossary([*sides, *nodes], [node for node in nodes if node.is_index_range])
        self.definitions: dict[str, list[Definition]] = {}
        self.defining: set[Node] = set()
        for _, node in self.stated:
            found = glossary.definitions(*node.items) if node.marks in (("=",), (":=",)) else []
            if (
                found
                and found[0][1].power == 1
                and found[-1][0] not in self.definitions
                and node.items[0] not in self.wrt
            ):
                self.definitions |= {key: [definition] for key, definition in found}
                self.defining.add(node)
        laws = {str(node.items[0]): node.items[1] for _, node in self.stated if node.marks == (r"\sim",)}
        self.setting = Setting(
            glossary, lambda key: self.definitions.get(key, ()), laws, checked_conventions(conventions)
        )

    def _chain(self, text: str) -> list[tuple[Side, Token, Side]]:
        steps, last = [], None
        for clause in clauses(_tokens(text, "the claim")):
            if (
                not clause.starts_row
                or clause.lead.strip(" ,.;")
                or not clause.relations
                or clause.continues
                and not last
            ):
                trouble = (
                    "expected a relation such as =" if clause.starts_row else "conditions belong in `given`"
                )
                raise _BadText(
                    clause.sides[0].error or Unreadable(trouble, clause.sides[0].at), text, "the claim"
                )
            sides = [last, *clause.sides] if clause.continues else clause.sides
            steps += [
                (a, relation, b) for relation, (a, b) in zip(clause.relations, pairwise(sides), strict=True)
            ]
            last = sides[-1]
        tokens = _tokens(text, "the claim")
        words = next((token for token in tokens[-2:] if token.kind == "prose"), None)
        if not steps or words:
            trouble = (
                Unreadable(f"cannot read `{words.text}`", words.at)
                if words
                else Unreadable("there is no formula")
            )
            raise _BadText(trouble, text, "the claim")
        return steps

    def _given(self, meaning: Meaning) -> list[Condition]:
        found = []
        for text, node in self.stated:
            try:
                found.append(self._assumption(meaning, node))
            except Unreadable as error:
                raise _BadText(error, text, f"the assumption `{text}`") from None
        return found

    def _assumption(self, meaning: Meaning, node: Node) -> Condition:
        if node.marks == (r"\sim",):
            if (condition := densities.stated_by(meaning, *node.items, twin=False)) is None:
                raise Unreadable("this law is not known", node.items[1].at)
            return condition
        if node not in self.defining:
            return meaning.condition(node)
        head = node.items[0]
        if not head.is_name:
            return sp.true
        value = meaning.value(head)
        return sp.Eq(
            meaning.sequence_or_value(head) if head.args else sp.Symbol(str(head), real=True),
            value,
            evaluate=False,
        )

    def _completed(self, claim: Claim, meaning: Meaning, *, from_text: bool) -> Claim:
        given = self._given(meaning)
        wrt = [meaning.sequence_or_value(x) if isinstance(x, Node) else x for x in self.wrt]
        claim = replace(claim, given=(*given, *self.objects), wrt=tuple(wrt))
        all_latex = from_text and not self.objects and all(isinstance(x, Node) for x in self.wrt)
        return claim if all_latex else imported(on_names(claim))

    def steps(self, claim: Any, timeout: float | None) -> list[Verdict]:
        if isinstance(claim, str):
            return [self._step(claim, *step, timeout) for step in self.chains[claim]]
        if not isinstance(claim, sp.Rel):
            raise SymbolicError(
                f"a claim is LaTeX or a SymPy relation, not {claim!r}. If SymPy has already decided it, "
                "write Eq(left, right, evaluate=False)"
            )
        require_distinct_names(claim, *self.objects)
        relation = claim.rel_op if claim.rel_op in INEQUALITIES else PROPORTIONAL if self.wrt else "="
        return [
            decide(
                self._completed(
                    Claim(claim.lhs, claim.rhs, relation), Meaning(self.setting), from_text=False
                ),
                timeout,
            )
        ]

    def _gap(self, left: Side, relation: Token, right: Side) -> str:
        """Writing out a definition of x_i hides which elements the claim uses, so read it without them."""
        if not any("[" in key for key in self.definitions):
            return ""
        others = {key: found for key, found in self.definitions.items() if "[" not in key}
        meaning = Meaning(replace(self.setting, definitions=lambda key: others.get(key, ())))
        claim = claim_of(meaning, left.node, relation.text, right.node)
        return out_of_reach(self._completed(claim, meaning, from_text=True))

    def _step(self, text: str, left: Side, relation: Token, right: Side, timeout: float | None) -> Verdict:
        def verdict(choices: Mapping[Fork, int]) -> tuple[Verdict, Meaning]:
            meaning = Meaning(self.setting, choices)
            self.setting.facts = (
                self._given(Meaning(self.setting, choices)) if self.setting.glossary.integrated else ()
            )
            return decide(
                self._completed(
                    claim_of(meaning, left.node, relation.text, right.node), meaning, from_text=True
                ),
                timeout,
            ), meaning

        try:
            if error := left.error or right.error:
                raise error
            if relation.text not in RELATION_OF:
                raise Unreadable(f"`{relation.text}` is not a relation that can be checked", relation.at)
            first, meaning = verdict({})
            if first.status in ("proved", "supported") and (gap := self._gap(left, relation, right)):
                return Verdict("undecided", gap, reading=first.reading)
            for choices in islice(other_ways(meaning.forks), MOST_READINGS):
                other, fork = verdict(choices)[0], next(iter(choices))
                if other.status != first.status:
                    both = ", and ".join(f"as {one.reading} it is {one.status}" for one in (first, other))
                    raise Unreadable(
                        f"this reads two ways ({both}); add brackets or name the convention", fork.at
                    )
        except Unreadable as error:
            return Verdict("unreadable", str(_BadText(error, text, "the claim")))
        is_real = any(mentions(node, LETTER_I) for _, node in self.stated)
        doubts = [doubt for doubt in meaning.doubts if not (is_real and doubt == IMAGINARY)]
        if first.status == "refuted" and doubts:
            return Verdict("undecided", f"it fails as read, but {doubts[0]}", reading=first.reading)
        return first


def _condition(item: Any) -> Condition:
    if not isinstance(item, bool | sp.logic.boolalg.Boolean) or isinstance(item, sp.Symbol):
        raise SymbolicError(f"an assumption is LaTeX or a SymPy condition such as x > 0, not {item!r}")
    return sp.S(item)


def _statements(text: str) -> Sequence[Node]:
    role = f"the assumption `{text}`"
    try:
        return statements(_tokens(text, role))
    except Unreadable as error:
        raise _BadText(error, text, role) from None


def _variable(text: str) -> Node:
    name = f"\\{text}" if f"\\{text.partition('_')[0]}" in GREEK else text
    try:
        return parse(_tokens(name, f"the variable `{text}`"))
    except Unreadable as error:
        raise _BadText(error, name, f"the variable `{text}`") from None
