"""The verdict on a link between two sides: proved, explained by a repair, or refuted."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Literal

from symbolic.deadline import attempt
from symbolic.documents.chains import Chain, is_number
from symbolic.documents.declarations import FOR_ALL
from symbolic.documents.judging import HOLDS, Held, Readings, is_testable
from symbolic.documents.near_misses import NearMiss, Search
from symbolic.documents.repairs import repair
from symbolic.documents.scope import Context, View
from symbolic.elaboration.glossary import call_of, name_and_power, names_in
from symbolic.elaboration.reader import Choices, Fork
from symbolic.elaboration.readings import Misfit, Reading, Step, read
from symbolic.elaboration.verdicts import about, refutation_of, undefined_functions
from symbolic.proving.decide import tested, theory_of
from symbolic.proving.verdict import Verdict
from symbolic.syntax.clauses import Side
from symbolic.syntax.scanning import Token, Unreadable
from symbolic.syntax.tree import Node
from symbolic.terms.binding import depends, free, unfolded
from symbolic.terms.building import apply, is_a, operands
from symbolic.terms.claims import EQUAL, PROPORTIONAL, UP_TO_A_CONSTANT
from symbolic.terms.nodes import Bind, Call, Density, Derivative, Term
from symbolic.terms.shapes import has_arrays

NO_IDENTITY = "not-an-identity"


@dataclass(frozen=True)
class Link:
    """Two sides, and how surely their relation is claimed.

    A later link of a chain is an `assertion`. A first link may be a premise or an equation to solve, so it is
    `lone`. A `restatement` sets a new expression for a head against an earlier one. A row that is
    `solving` stands in one display with its solution, and a head that is defined `twice` is so in one display.
    """

    left: Side
    relation: Token
    right: Side
    role: Literal["assertion", "lone", "restatement", "solving", "twice"]
    wrt: tuple[Node, ...] = ()
    # Whether the chain has had a ∝ before, after which authors often go on with =.
    is_loose: bool = False
    # Whether the left side is proved from the one before it, and so holds no slip.
    is_anchored: bool = False

    @property
    def step(self) -> Step:
        return Step(self.left.node, self.relation.text, self.right.node, self.wrt)


@dataclass(frozen=True)
class Finding:
    verdict: Verdict
    # The choices of notation that a proof took, and the side that a near miss blames.
    ways: Mapping[Fork, int] = field(default_factory=dict)
    miss: NearMiss | None = None


class Diagnosis:
    def __init__(
        self, link: Link, chain: Chain, view: View, context: Context, ways: Mapping[Fork, int]
    ) -> None:
        self.link, self.chain, self.view, self.context, self.ways = link, chain, view, context, ways

    def finding(self, *, blaming: bool = True) -> Finding:
        """Without `blaming`, a step that fails is only said to be no identity."""
        try:
            readings = Readings(self.link.step, self.view, self.ways)
        except Unreadable as error:
            return Finding(
                Verdict("unreadable", str(error), code="unreadable", span=(error.at, error.at + 1))
            )
        except Misfit as error:
            return self._of_shapes(error, blaming)
        if not is_testable(readings.plain) and not readings.all:
            reason = "it is not clear in which variables this holds up to a constant"
            return Finding(about(readings.plain, Verdict("undecided", reason, code="unclear-variables")))
        held = readings.proof()
        if held.verdict.status not in HOLDS and held.verdict.code != "veto":
            held = self._with_more(readings) or held
        if held.verdict.code == "needs-conditions" and self._is_claimed_for_all(held.reading):
            reason = f"the text claims it in general, but it is proved only {held.verdict.reason[6:]}"
            return Finding(replace(held.verdict, status="undecided", reason=reason))
        if held.verdict.status in HOLDS:
            return Finding(
                held.verdict, {fork: held.reading.choices.ways.get(fork, 0) for fork in held.reading.forks}
            )
        if not readings.fails or held.verdict.code in ("veto", "unclear-notation", "convention"):
            return Finding(self._unproved(held))
        full = readings.levels[-1]
        if tested(full.claim) == "unknown":
            # A side that is nowhere defined gives no point to compare at, but the exact refuter can tell.
            is_sure = blaming and self._is_plainly_false(full) and _has_operation(unfolded(full.claim.right))
            refuted = (
                attempt(lambda: refutation_of(full, held.verdict, generic=True), 0.3) if is_sure else None
            )
            return Finding(
                refuted if refuted is not None and refuted.status == "refuted" else self._unproved(held)
            )
        failing = about(full, Verdict("undecided", "it is not an identity as read", code=NO_IDENTITY))
        return self._blamed(readings, failing) if blaming else Finding(failing)

    def _is_claimed_for_all(self, reading: Reading) -> bool:
        """Whether the text calls all the step's variables arbitrary, so that no condition goes without saying."""
        names = {v.name for side in reading.claim.terms[:2] for v in free(unfolded(side))}
        return bool(FOR_ALL.search(self.chain.words)) or set() < names <= self.view.scope.with_property(
            "arbitrary"
        )

    def _unproved(self, held: Held) -> Verdict:
        is_inequality = held.reading.claim.relation not in (EQUAL, PROPORTIONAL, UP_TO_A_CONSTANT)
        if held.verdict.code != "no-proof" or is_inequality or tested(held.reading.claim, 6) != "agrees":
            unknown = held.verdict.code == "no-proof" and next(
                iter(held.reading.vague), undefined_functions(held.reading)
            )
            return replace(held.verdict, reason=unknown, code="undefined-name") if unknown else held.verdict
        return replace(
            held.verdict,
            status="supported",
            reason=f"it holds at random points, but {held.verdict.reason}",
            code="supported",
        )

    def _with_more(self, readings: Readings) -> Held | None:
        """The step under a hypothesis of the text, or as a ∝ where its chain has been one."""
        link, view = self.link, self.view
        if link.is_loose and link.relation.text == "=":
            with suppress(Unreadable, Misfit):
                held = Readings(replace(link.step, relation=r"\propto"), view, self.ways).proof()
                if held.verdict.status in HOLDS:
                    return replace(
                        held,
                        verdict=replace(
                            held.verdict,
                            status="conditional",
                            reason="holds if = is read as ∝",
                            code="loose-equality",
                        ),
                    )
        hypotheses = [equation for equation in self._equations(readings) if _is_a_hypothesis(equation)]
        for chosen in [hypotheses, *[hypotheses[:1]] * (len(hypotheses) > 1)] if hypotheses else ():
            with suppress(Unreadable, Misfit):
                held = Readings(link.step, view.assuming(*chosen), self.ways).proof()
                if held.verdict.status in HOLDS:
                    return held
        return None

    def _equations(self, readings: Readings) -> list[Node]:
        """The earlier equations whose left sides are about the names of this step."""
        scope, link = self.view.scope, self.link
        formulas = [link.left.node, link.right.node, *(d.body for d in readings.levels[-1].definitions)]
        own = (
            {scope.key(name) for name in names_in(*formulas)} | scope.glossary.indices | scope.glossary.counts
        )
        sides = {link.left.node, link.right.node}
        found = [e for e in self.view.equations if set(e.items) != sides]
        return [
            e
            for e in found
            if any(names_in(s) and {scope.key(n) for n in names_in(s)} <= own for s in e.items)
        ][:4]

    def _search(self, choices: Choices, arrays: bool) -> Search:
        link, uses = self.link, self.context.uses

        def is_stray(tokens: list[Token]) -> bool:
            name = str(Side.of(tokens).node)
            return len(uses[name]) <= 2 and name not in self.context.outline.mentioned

        return Search(
            (link.left, link.right),
            link.relation,
            link.step,
            self.view.scope,
            choices,
            arrays,
            link.role != "assertion",
            is_stray,
            (1,) if link.is_anchored else (1, 0),
        )

    def _of_shapes(self, error: Misfit, blaming: bool) -> Finding:
        verdict = Verdict("undecided", str(error), code="shape-mismatch", span=error.span)
        search = self._search(Choices(self.ways, expanded=frozenset()), True)
        miss = blaming and attempt(lambda: search.near_miss(None, error.attempt), 0.5)
        if not miss:
            return Finding(verdict)
        return Finding(replace(verdict, status="refuted", fix=miss.fix, span=miss.fix.span), miss=miss)

    def _blamed(self, readings: Readings, failing: Verdict) -> Finding:
        full = readings.levels[-1]
        is_plain = self._is_plainly_false(full)
        levels = [level for level in (readings.plain, full) if self._is_close(level)][
            : 1 + (full is not readings.plain)
        ]
        if not (is_plain or levels) or self.chain.ragged:
            return Finding(failing)
        if excuse := repair(full) or repair(readings.plain) or self._by_an_equation(readings):
            return Finding(replace(failing, reason=f"{failing.reason}, but {excuse}"))
        for level in levels[::-1]:
            arrays = any(map(has_arrays, level.claim.terms[:2]))
            choices = replace(level.choices, kinds={}) if not arrays else level.choices
            left, right = _vocabularies(level)
            search = partial(
                replace(
                    self._search(choices, arrays), strangers=bool(right - left), lost=bool(left - right)
                ).near_miss,
                level,
                level.attempt,
            )
            if level.attempt and (miss := attempt(search, 0.5)):
                refuted = refutation_of(level, failing, generic=True)
                if refuted.status == "refuted":
                    return Finding(
                        replace(refuted, code="near-miss", fix=miss.fix, span=miss.fix.span), miss=miss
                    )
        refuted = refutation_of(full, failing, generic=True) if is_plain else failing
        return Finding(refuted if refuted.status == "refuted" else failing)

    def _by_an_equation(self, readings: Readings) -> str:
        # A value for a name holds for a special case, and is put in only where a side has lost the name.
        for equation in self._equations(readings):
            with suppress(Unreadable, Misfit):
                is_a_value = name_and_power(equation.items[0]) and is_number(equation.items[1])
                if not is_a_value and _may_follow(readings.levels[-1], equation, self.view):
                    return f"it may follow from the equation {equation}"
        return ""

    def _is_close(self, reading: Reading) -> bool:
        """Whether one edit could give both sides the same names, and nothing puts the reading in doubt."""
        left, right = _vocabularies(reading)
        is_small = (
            self.link.role != "assertion"
            and min(len(s.tokens) for s in (self.link.left, self.link.right)) < 3
        )
        evaluates = _evaluates(reading) and not is_number(self.link.right.node)

        unknowns = [
            any(isinstance(p, Density | Call) or is_a(p, "E") for p in unfolded(s).walk())
            for s in reading.claim.terms[:2]
        ]
        is_alike = (
            len(right - left) <= 2
            and (len(left - right) <= 2 or evaluates)
            and (unknowns[0] == unknowns[1] or not any(reading.withheld) and len(self.link.right.tokens) > 6)
        )
        return is_alike and (evaluates or not is_small) and not reading.doubts and not reading.hazards

    def _is_plainly_false(self, reading: Reading) -> bool:
        """Whether the failure alone shows a slip: both sides are formulas in the same quantities."""
        link, claim = self.link, reading.claim.mapped(unfolded)
        if (
            reading.doubts
            or reading.vague
            or reading.hazards
            or reading.guesses
            or undefined_functions(reading)
            or theory_of(claim) != "scalar"
        ):
            return False
        if claim.relation not in (EQUAL, PROPORTIONAL, UP_TO_A_CONSTANT):
            return not free(claim.left) and not free(claim.right)
        left, right = _vocabularies(reading)
        if not left | right:
            return link.role != "restatement" and not reading.definitions or link.role == "assertion"
        if link.role == "twice":
            return bool(left & right)
        if link.role == "solving":
            return len(left | right) > 0 and all(self._is_given(name, reading) for name in left | right)
        if self.chain.inline or left != right and not (_evaluates(reading) and right and right < left):
            return False
        if _is_an_expansion(claim.left, claim.right):
            return False
        if link.role == "restatement":
            return (
                any(region.kind == "proof" for region in self.chain.position.regions)
                and not self.chain.head.is_name
            )
        return (
            link.role == "assertion" or _evaluates(reading) and self.chain.lead not in (r"\implies", r"\iff")
        )

    @staticmethod
    def _is_given(name: str, reading: Reading) -> bool:
        """Whether a solution speaks of the name. One that it does not may be a second unknown."""
        return (
            any(
                name == str(n).partition("_")[0] or name == str(n)
                for d in reading.definitions
                for n in names_in(d.body)
            )
            or name in "nN"
        )


def _may_follow(reading: Reading, equation: Node, view: View) -> bool:
    """Whether the step holds at points that meet an equation, or no such point is found."""
    other = read(Step(equation.items[0], "=", equation.items[1]), view.scope, reading.choices).claim
    assuming = reading.claim.assuming(apply("=", other.left, other.right))
    return tested(other, 2) != "agrees" and tested(assuming, 2) != "differs"


def _is_a_hypothesis(equation: Node) -> bool:
    """A constraint or a given moment has a number or a name on one side. A failed identity has neither."""
    return any(is_number(side) or name_and_power(side) for side in equation.items) or bool(
        call_of(equation.items[0])
    )


def _vocabularies(reading: Reading) -> list[set[str]]:
    """The names on each side. Factors that a ∝ lets go do not count."""
    claim = reading.claim.mapped(unfolded)
    found = []
    for side in (claim.left, claim.right):
        head = {PROPORTIONAL: "*", UP_TO_A_CONSTANT: "+"}.get(claim.relation, "")
        parts = [
            part for part in operands(side, head) if not head or any(depends(part, x) for x in claim.wrt)
        ]
        calls = {p.name for part in parts for p in part.walk() if isinstance(p, Call | Density)}
        found.append({v.name for part in parts for v in free(part) if not v.name.startswith("c(")} | calls)
    return found


def _evaluates(reading: Reading) -> bool:
    """Whether the left side is an operation to carry out: an integral, a series or a derivative."""
    return _has_operation(unfolded(reading.claim.left)) and not _has_operation(unfolded(reading.claim.right))


def _has_operation(term: Term) -> bool:
    return any(
        isinstance(p, Derivative) or isinstance(p, Bind) and not any(v.indices for v in free(p.body))
        for p in term.walk()
    )


def _is_an_expansion(left: Term, right: Term) -> bool:
    """A polynomial set equal to a log or an exponential is a series cut short."""
    heads = [
        {p.label for p in side.walk() if free(p)} & {"log", "exp", "sin", "cos"} for side in (left, right)
    ]
    return bool(heads[0]) and not heads[1] and not _has_operation(left)
