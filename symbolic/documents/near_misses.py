"""The one small edit that turns a failing step into a proved one."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice, zip_longest

import sympy as sp

from symbolic.algebra.polynomials import expanded
from symbolic.deadline import attempt
from symbolic.documents.bindings import Binding
from symbolic.documents.edits import Edit
from symbolic.documents.judging import HOLDS, is_testable
from symbolic.documents.matrix_repairs import with_symmetry
from symbolic.documents.scope import View
from symbolic.documents.slips import edits, lost_conditions, transposes
from symbolic.documents.token_spans import name_spans, script_places, suspect_places
from symbolic.elaboration.inference import Attempt
from symbolic.elaboration.reader import Choices
from symbolic.elaboration.readings import Misfit, Reading, Step, read, rereader
from symbolic.elaboration.scope import Scope
from symbolic.elaboration.verdicts import proof_of
from symbolic.errors import SymbolicError
from symbolic.printing.latex import latex
from symbolic.proving.decide import Glances, agrees, theory_of
from symbolic.proving.scalar.from_terms import to_sympy
from symbolic.proving.scalar.unevaluated import worked_out
from symbolic.proving.verdict import Fix
from symbolic.syntax.clauses import Side
from symbolic.syntax.names import call_of, names_in
from symbolic.syntax.scanning import Token, Unreadable, scan, spelled
from symbolic.syntax.tokens import tokenise
from symbolic.syntax.tree import Node
from symbolic.terms.binding import unfolded
from symbolic.terms.building import difference
from symbolic.terms.nodes import Density
from symbolic.terms.shapes import has_arrays

MOST_EDITS = 260
# Sides of so many tokens are not one edit from an identity by chance.
LONG = 16
# So many lost conditions are tried by proof, in a step of so many parts.
MOST_CONDITIONS, MOST_PARTS = 4, 60
_REVERSED = {r"\le": r"\ge", r"\ge": r"\le", "<": ">", ">": "<"}


@dataclass(frozen=True)
class NearMiss:
    """`side` is 0 for the left, 1 for the right, and None for the relation."""

    side: int | None
    fix: Fix
    mended: Side | None = None


@dataclass(frozen=True)
class Search:
    """`is_stray` says whether a name, as it is spelled, stands nowhere else in the document.

    Where an equation may be a premise, an edit that only makes its sides alike shows no slip, so `lone`.
    """

    sides: tuple[Side, Side]
    relation: Token
    step: Step
    scope: Scope
    choices: Choices
    has_arrays: bool
    lone: bool
    is_stray: Callable[[list[Token]], bool]
    editable: tuple[int, ...]
    # Whether the right side has names that the left has not, and the other way round.
    strangers: bool = False
    lost: bool = False
    # Whether the left side is the one name or call that its chain is about, and whether words give a reason.
    is_head: bool = False
    is_explained: bool = False
    # Whether the sides are two expressions that the text gives for one head.
    is_restated: bool = False

    def near_miss(self, failing: Reading | None, first: Attempt) -> NearMiss | None:
        if self.relation.text in _REVERSED:
            other = _REVERSED[self.relation.text]
            if _is_proved(replace(self.step, relation=other), self.scope, self.choices, 1.0):
                return NearMiss(None, Fix((self.relation.at, self.relation.end), other))
            return None
        if failing and (found := self._lost_condition(failing)):
            return found
        reread = rereader(first, failing and failing.claim, first.reader.scope)
        glances = failing and Glances(with_symmetry(failing.claim))
        found = None
        for place, edit in islice(self._edits(failing), MOST_EDITS):
            # Where either side could be mended, the later one is blamed.
            if found and not place:
                continue
            tokens = edit.applied(self.sides[place].tokens)
            side = Side.of(tokens) if tokens else self.sides[place]
            step = replace(self.step, **{("left", "right")[place]: side.node})
            if not side.node or side is self.sides[place] or not self._is_telling(place, edit, side):
                continue
            quick = reread(step)
            if (
                self.lone
                and failing
                and quick
                and (quick == "fits" or quick.left == quick.right)
                and not self._is_long
            ):
                continue
            may_hold = quick == "fits" or quick and glances and glances.agree(with_symmetry(quick))
            if may_hold and _is_proved(step, self.scope, self.choices):
                found = NearMiss(place, edit.as_fix(self.sides[place].tokens), side)
            if found and found.side or glances and glances.are_spent:
                break
        return found

    def _lost_condition(self, failing: Reading) -> NearMiss | None:
        """A density has lost a condition, and with it the step holds under a plausible independence."""
        parts = [part for side in failing.claim.terms[:2] for part in unfolded(side).walk()]
        if (
            len(parts) > MOST_PARTS
            or not any(isinstance(part, Density) for part in parts)
            # Each density on the left may need an independence of its own, which no proof looks for.
            or sum(isinstance(part, Density) for part in unfolded(failing.claim.left).walk()) > 1
            or 1 not in self.editable
        ):
            return None
        tokens = self.sides[1].tokens
        for edit in islice(lost_conditions(tokens, self.sides[0].tokens), MOST_CONDITIONS):
            side = Side.of(edit.applied(tokens))
            with suppress(Unreadable, Misfit, SymbolicError):
                reading = read(replace(self.step, right=side.node), self.scope, self.choices)
                verdict = attempt(partial(proof_of, reading, generic=True), 0.3)
                if verdict is not None and verdict.status in HOLDS:
                    return NearMiss(1, edit.as_fix(tokens), side)
        return None

    @property
    def _is_long(self) -> bool:
        """A short premise is soon one edit from saying nothing, or from speaking of other shapes."""
        return max(len(side.tokens) for side in self.sides) >= LONG

    def _edits(self, failing: Reading | None) -> Iterator[tuple[int, Edit]]:
        def of(place: int) -> Iterator[tuple[int, Edit]]:
            tokens, other = self.sides[place].tokens, self.sides[1 - place].tokens
            suspects = suspect_places(tokens, other)
            found = list(dict.fromkeys(edits(tokens, other, self.has_arrays)))
            # An edit that restores a passage of the other side is the likeliest.
            passages = _triples(other)
            found.sort(key=lambda edit: not _triples(_in_place(edit, tokens)) <= passages)
            if self.strangers or self.lost:
                # Only an edit that brings in or takes out a name can mend a side that has gained one.
                own, theirs = _names(tokens), _names(other)
                renaming = [edit for edit in found if _changes_names(edit, tokens, own, theirs)]
                found = (
                    renaming
                    if self.strangers and self.lost
                    else list(
                        dict.fromkeys([*renaming, *found[: MOST_EDITS // 6 if self.strangers else None]])
                    )
                )
            return ((place, e) for e in found if not suspects.isdisjoint(range(e.start, e.end + 1)))

        if failing and not self.is_explained and (term := attempt(lambda: _missing_term(failing), 0.1)):
            end = len(self.sides[1].tokens)
            late = [(1, Edit("term", end, end, tuple(t._replace(end=0) for t in tokenise(scan(term)))))]
        else:
            late = []
        in_turn = (pair for pairs in zip_longest(*map(of, self.editable)) for pair in pairs if pair)
        yield from islice(in_turn, MOST_EDITS - 1)
        yield from late

    def _is_telling(self, place: int, edit: Edit, mended: Side) -> bool:
        """An author may well put one name for another throughout, or write an equation with like sides."""
        tokens, other = self.sides[place].tokens, self.sides[1 - place].tokens
        is_inside = any(token.text in "([" for token in tokens[: edit.start]) and edit.end < len(tokens)
        if self.is_head and not place and not is_inside and edit.kind != "log":
            return False
        alike = Counter(t.text for t in mended.tokens if t.kind != "mark") == Counter(
            t.text for t in other if t.kind != "mark"
        )
        # A side that differs in one name or argument alone may state a symmetry, and be no miscopy.
        is_a_copy = mended.node == self.sides[1 - place].node and not self.is_restated
        may_be_meant = self.lone or edit.kind in ("name", "index") or bool(self.sides[place].node.calls)
        if is_a_copy and may_be_meant or alike and (self.lone or len(other) < 6):
            return False
        # One density that is said to be another, with other conditions, states an independence.
        if edit.kind == "conditioning" and self.lone and call_of(self.step.left) and call_of(self.step.right):
            return False
        # A short equation may well tie a name to others, or say what a function does.
        is_a_premise = self.lone and not self._is_long
        drops_a_call = not edit.new and spelled(tokens[edit.end : edit.end + 1]) == "("
        if is_a_premise and drops_a_call and tokens[edit.start].kind == "letter":
            return False
        if edit.kind != "name":
            return True
        if (
            spelled(tokens[edit.end : edit.end + 1]) == "="
            and spelled(tokens[edit.start - 2 : edit.start]) == "_{"
        ):
            return _names(edit.new) <= {
                spelled(tokens[a:b]) for a, b in name_spans(tokens) if a in script_places(tokens)
            }
        old, new = (
            list(side[slice(*next(name_spans(side), (0, 0)))])
            for side in (tokens[edit.start : edit.end], edit.new)
        )
        stays = any(
            spelled(side[a:b]) == spelled(old) for side in (mended.tokens, other) for a, b in name_spans(side)
        )
        letters = [
            spelled([t for t in name if t.kind == "letter"][:1]).lower().replace(r"\mathbf", "").strip("{}")
            for name in (old, new)
        ]
        scripts = [spelled(name).partition("_")[2] for name in (old, new)]
        is_a_variant = letters[0] == letters[1] and (scripts[0] == scripts[1] or "" in scripts)
        # A function that heads a chain may be getting its formula in terms of other functions.
        if spelled(tokens[edit.end : edit.end + 1]) == "(" and self.lone and call_of(self.step.left):
            return False
        if is_a_premise and not (stays or self.step.left.calls or self.step.right.calls):
            return False
        if edit.end - edit.start > len(old):
            # To put throughout a name that the side has already makes one quantity of two.
            merges = (
                spelled(new) in _names(tokens)
                and spelled(tokens[edit.start : edit.end]).count(spelled(old)) > 1
            )
            return bool(old) and self.is_stray(old) and not merges
        return not is_a_variant and (
            stays or self.is_stray(old) or letters[0] == letters[1] and not self.lone
        )


def slip_in(binding: Binding, step: Step, view: View, failing: Reading) -> Fix | None:
    """The edit of a definition with which a step that uses it is proved."""
    assert binding.side

    def with_body(body: Node) -> tuple[Step, Scope]:
        return step, view.defining(replace(binding.definition, body=body)).scope

    return first_mend(binding.side, failing, with_body)


def first_mend(side: Side, failing: Reading, using: Callable[[Node], tuple[Step, Scope]]) -> Fix | None:
    """The edit of a formula with which a step that is made `using` it is proved."""
    assert failing.attempt
    tokens, glances = side.tokens, Glances(with_symmetry(failing.claim))
    arrays = any(map(has_arrays, failing.claim.terms[:2]))
    choices = failing.choices if arrays else replace(failing.choices, kinds={})
    # To rename or to drop a factor is as likely to give another quantity that goes by the same name.
    found = (
        e
        for e in dict.fromkeys(edits(tokens, (), arrays))
        if e.kind not in ("name", "index") and spelled(e.new) != "0"
    )
    for edit in islice(found, MOST_EDITS // 2):
        body = Side.of(edited).node if (edited := edit.applied(tokens)) else None
        if not body or len(names_in(body)) < len(names_in(side.node)) - (edit.kind == "log"):
            continue
        step, scope = using(body)
        quick = rereader(failing.attempt, failing.claim, scope)(step)
        may_hold = quick == "fits" or quick and glances.agree(with_symmetry(quick))
        if may_hold and _is_proved(step, scope, choices):
            return edit.as_fix(tokens)
        if glances.are_spent:
            break
    return None


def lost_transpose(side: Side, misfit: Attempt) -> Fix | None:
    """The transpose to put in or to take out, so that the shapes of a formula fit."""
    reread = rereader(misfit, None, misfit.reader.scope)
    for edit in (
        e for e in transposes(side.tokens) if not _may_be_a_row(side.tokens, e, misfit.reader.scope)
    ):
        body = Side.of(edit.applied(side.tokens)).node
        if body and reread(Step(body, "=", body)) == "fits":
            return edit.as_fix(side.tokens)
    return None


def _may_be_a_row(tokens: Sequence[Token], edit: Edit, scope: Scope) -> bool:
    """Whether the edit is of a name that stands once and has no stated shape, and so may be lying down."""
    spans = list(name_spans(tokens))
    own = [spelled(tokens[a:b]) for a, b in spans if b == edit.start]
    is_once = bool(own) and [spelled(tokens[a:b]) for a, b in spans].count(own[0]) == 1
    start = next((a for a, b in spans if b == edit.start), 0)
    return is_once and scope.key(Side.of(list(tokens[start : edit.start])).node) not in scope.dimensions


def _is_proved(step: Step, scope: Scope, choices: Choices, share: float = 0.8) -> bool:
    with suppress(Unreadable, Misfit):
        reading = read(step, scope, choices)
        claim = with_symmetry(reading.claim)
        if is_testable(reading) and agrees(claim):
            with suppress(SymbolicError):
                verdict = attempt(lambda: proof_of(reading, generic=True), share)
                return verdict is not None and verdict.status in HOLDS
    return False


def _triples(tokens: Sequence[Token]) -> set[tuple[str, ...]]:
    texts = [token.text for token in tokens]
    return set(zip(texts, texts[1:], texts[2:], strict=False))


def _in_place(edit: Edit, tokens: Sequence[Token]) -> list[Token]:
    return [*tokens[max(edit.start - 2, 0) : edit.start], *edit.new, *tokens[edit.end : edit.end + 2]]


def _names(tokens: Sequence[Token]) -> set[str]:
    return {spelled(tokens[a:b]) for a, b in name_spans(tokens)}


def _changes_names(edit: Edit, tokens: Sequence[Token], own: set[str], theirs: set[str]) -> bool:
    old, new = _names(tokens[edit.start : edit.end]), _names(edit.new)
    return (
        bool((old - new) - theirs or (new - old) - own)
        or edit.kind == "index"
        or edit.kind == "number"
        and "_" in spelled(tokens[max(edit.start - 2, 0) : edit.start])
    )


def _missing_term(reading: Reading) -> str:
    """The one product of powers by which two polynomials differ. Such an equation has no solution of note."""
    claim = reading.claim.mapped(unfolded)
    if claim.relation != "=" or theory_of(claim) != "scalar":
        return ""
    sides = [worked_out(to_sympy(side)) for side in (claim.left, claim.right)]
    if not all(side.is_polynomial() and not side.atoms(sp.Function, sp.Sum, sp.Indexed) for side in sides):
        return ""
    gap = expanded(worked_out(to_sympy(difference(claim.left, claim.right))))
    is_shared = all(gap.free_symbols <= side.free_symbols for side in sides) and all(
        side.free_symbols for side in sides
    )
    return (
        ""
        if gap.is_Add or not is_shared
        else ("" if gap.could_extract_minus_sign() else "+ ") + latex(gap, exact=True)
    )
