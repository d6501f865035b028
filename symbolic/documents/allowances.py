"""Looser senses in which a step may be meant, for one that has no proof as it stands."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

from symbolic.documents.bindings import is_a_definition
from symbolic.documents.chains import Chain, is_number
from symbolic.documents.excuses import earlier_sides, equations_about
from symbolic.documents.judging import Held, Readings
from symbolic.documents.links import Link
from symbolic.documents.roles import without_log
from symbolic.documents.rounding import to_the_digits_shown
from symbolic.documents.scope import View
from symbolic.elaboration.definitions import without_constant
from symbolic.elaboration.reader import Fork
from symbolic.elaboration.readings import Misfit
from symbolic.elaboration.steps import Step, without_limits
from symbolic.elaboration.verdicts import resting_on
from symbolic.syntax.names import UPWARD, call_of, mentions, name_and_power, names_in
from symbolic.syntax.scanning import Unreadable
from symbolic.syntax.tree import Node, added, having, related, renamed
from symbolic.terms.binding import free_in


def quick_proof(step: Step, view: View, ways: Mapping[Fork, int]) -> Held | None:
    with suppress(Unreadable, Misfit):
        return Readings(step, view, ways).likely_proof()
    return None


@dataclass(frozen=True)
class Allowances:
    link: Link
    chain: Chain
    view: View
    ways: Mapping[Fork, int]

    def proof(self, readings: Readings) -> Held | None:
        return (
            self._as_proportional()
            or self._as_shifted()
            or self._in_one_variable()
            or self._as_rounded(readings)
            or self._as_antiderivatives()
            or self._at_the_estimate()
            or self._under_hypotheses(readings)
            or self._by_an_earlier_definition(readings)
            or self._by_what_it_cites()
            or self._for_positive_values(readings)
        )

    def _as_proportional(self) -> Held | None:
        is_loose = self.link.is_loose and self.link.relation.text == "="
        held = self._proof(replace(self.link.step, relation=r"\propto"), self.view) if is_loose else None
        return held and _loosely(held, "holds if = is read as ∝")

    def _as_shifted(self) -> Held | None:
        """Between logs, ∝ is often written for equality up to an added constant."""
        step = self.link.step
        has_logs = any(name.text in ("log", "ln") for name in names_in(self.chain.head, step.left))
        is_loose = has_logs and step.wrt and (step.relation == r"\propto" or self.link.is_loose)
        held = self._proof(_with_a_constant(replace(step, relation="=")), self.view) if is_loose else None
        return held and _loosely(held, "holds up to an added constant")

    def _in_one_variable(self) -> Held | None:
        """Where only the kept terms show what a constant is free of, it may be just what they all hold."""
        step, kept = self.link.step, without_constant(self.link.right.node)
        if kept is None or not step.wrt[1:] or call_of(without_log(self.chain.head)):
            return None
        for x in [x for x in step.wrt if all(mentions(part, x) for part in kept.terms)][:3]:
            if held := self._proof(replace(step, wrt=(x,)), self.view):
                guess = f"it is meant as a function of {x} alone"
                return replace(held, verdict=resting_on(held.verdict, [guess]))
        return None

    def _as_rounded(self, readings: Readings) -> Held | None:
        side, full = self.link.right.node, readings.levels[-1]
        for reading in [full, *readings.guessed()] if is_number(side) else ():
            if (verdict := to_the_digits_shown(reading, side)) is not None:
                return Held(verdict, reading)
        return None

    def _as_antiderivatives(self) -> Held | None:
        """After an integral with no limits, formulas in its variable may differ by a constant."""
        step, earlier = self.link.step, earlier_sides(self.link, self.chain) if self.link.is_asserted else []
        variables = (integral.args[3] for side in earlier if (integral := without_limits(side)))
        x = next((x for x in variables if mentions(step.left, x)), None)
        held = (
            self._proof(_with_a_constant(replace(step, wrt=(x,))), self.view)
            if x and step.relation == "="
            else None
        )
        return _loosely(held, "holds up to a constant of integration") if held else None

    def _at_the_estimate(self) -> Held | None:
        """A derivative in a parameter is often written out at that parameter's estimate."""
        step = self.link.step
        slopes = (part for part in step.left.walk() if part.kind == "derivative" or part.text == r"\nabla")
        moved = [x.core for slope in slopes for x in slope.args[slope.kind == "derivative" :]]
        estimates = {
            name: x
            for x in moved
            for name in names_in(step.right)
            if name.text in (rf"\hat{{{x.text}}}", f"{x.text}^*") and not mentions(step.right, x)
            if not mentions(step.left, name)
        }
        view = self.view.without([str(x) for pair in estimates.items() for x in pair])
        held = self._proof(replace(step, right=renamed(step.right, estimates)), view) if estimates else None
        guesses = [f"it is taken at {x} = {name}" for name, x in estimates.items()]
        return held and replace(held, verdict=resting_on(held.verdict, guesses))

    def _under_hypotheses(self, readings: Readings) -> Held | None:
        """The step under all the equations of the text that bear on it, or under the newest."""
        equations = equations_about(self.link, self.chain, self.view, readings)
        hypotheses = tuple(filter(_is_a_hypothesis, equations))
        choices = filter(None, dict.fromkeys([hypotheses, hypotheses[:1]]))
        return next(
            filter(None, (self._proof(self.link.step, self.view.assuming(*c)) for c in choices)), None
        )

    def _by_an_earlier_definition(self, readings: Readings) -> Held | None:
        """The newest formula for a name may have been for a special case."""
        known = self.view.scope.definitions
        for newest in readings.levels[-1].definitions if self.link.is_asserted else ():
            for older in [d for d in known.get(newest.keys[0], ())[:3] if d.body != newest.body][:1]:
                if held := self._proof(self.link.step, self.view.defining(older)):
                    return replace(held, verdict=resting_on(held.verdict, [f"{older} still holds"]))
        return None

    def _by_what_it_cites(self) -> Held | None:
        """The labelled formulas that the text refers to, whether or not they are still in force."""
        view, cited = self.view, self.view.cited
        for node in cited:
            definition = is_a_definition(view.scope.glossary, node)
            view = view.defining(definition) if definition else view.assuming(node)
        if not cited or related(self.link.left.node, self.link.relation.text, self.link.right.node) in cited:
            return None
        held = self._proof(self.link.step, view)
        return held and replace(held, verdict=resting_on(held.verdict, [f"{node} holds" for node in cited]))

    def _for_positive_values(self, readings: Readings) -> Held | None:
        """The quantities in a bound are mostly positive, which goes without saying."""
        claim, scope = readings.plain.claim, self.view.scope
        if self.link.relation.text not in UPWARD or self.chain.inline or is_number(self.link.right.node):
            return None
        reader = readings.plain.attempt.reader if readings.plain.attempt else None
        numbers = (v for v in free_in(claim.terms[:2]) if v.type == "real" and not v.random)
        names = list(filter(None, (reader and reader.spelled.get(v) for v in numbers)))
        if not names or set(map(scope.key, names)) & scope.with_property("arbitrary", "signed", "negative"):
            return None
        held = self._proof(self.link.step, self.view.assuming(*(having(x, "positive") for x in names)))
        guess = f"{', '.join(dict.fromkeys(map(str, names)))} > 0"
        return held and replace(held, verdict=resting_on(held.verdict, [guess]))

    def _proof(self, step: Step, view: View) -> Held | None:
        return quick_proof(step, view, self.ways)


def _with_a_constant(step: Step) -> Step:
    return replace(step, right=added([*step.right.terms, Node("word", "const")]))


def _loosely(held: Held, reason: str) -> Held:
    return replace(
        held, verdict=replace(held.verdict, status="conditional", reason=reason, code="loose-equality")
    )


def _is_a_hypothesis(equation: Node) -> bool:
    """A constraint or a given moment has a number or a name on one side. A failed identity has neither."""
    has_a_plain_side = any(is_number(side) or name_and_power(side) for side in equation.items)
    return has_a_plain_side or bool(call_of(equation.items[0]))
