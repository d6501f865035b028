"""The verdict on one step of a document, over all of its readings."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice

from symbolic.caching import cached_property
from symbolic.deadline import attempt
from symbolic.documents.chains import is_number
from symbolic.documents.matrix_repairs import with_symmetry
from symbolic.documents.scope import View
from symbolic.elaboration.notation.densities import ONE_JOINT
from symbolic.elaboration.reader import Choices, Fork
from symbolic.elaboration.readings import MOST_READINGS, Misfit, Reading, Step, other_ways, read
from symbolic.elaboration.verdicts import about, proof_of
from symbolic.proving.decide import Evidence, agrees, tested, theory_of
from symbolic.proving.scalar.prover import Contradictory
from symbolic.proving.verdict import UNPROVED, Verdict
from symbolic.syntax.names import call_of, names_in
from symbolic.syntax.scanning import Unreadable
from symbolic.syntax.tree import Node
from symbolic.terms.binding import free, unfolded
from symbolic.terms.claims import PROPORTIONAL, UP_TO_A_CONSTANT
from symbolic.terms.nodes import Bind, Density, Derivative, Outcome, Term

HOLDS = ("proved", "conditional")
MOST_PROOFS = 3
# The parts of a step past which no more definitions are written out.
LARGEST = 260
# Those past which no proof is sought without a point in its favour.
SMALL = 90


@dataclass(frozen=True)
class Held:
    """A step's verdict, and the reading that it was reached on."""

    verdict: Verdict
    reading: Reading


class Readings:
    """The readings of a step, least assuming first. `ways` are choices that its chain has settled."""

    def __init__(self, step: Step, view: View, ways: Mapping[Fork, int]) -> None:
        self.step, self.view, self.ways = step, view, dict(ways)
        self.plain = self._read(Choices(self.ways, expanded=frozenset()))

    def _read(self, choices: Choices) -> Reading:
        reading = read(self.step, self.view.scope, choices)
        bindings = filter(None, map(self.view.bindings.get, reading.definitions))
        stale = [b.definition for b in bindings if b.carried or b.definition.keys[0] in self.view.special]
        guesses = [*(f"{d} still holds" for d in stale), *self._held_fixed(reading), *self._extended(reading)]
        return replace(reading, guesses=(*reading.guesses, *guesses))

    def _held_fixed(self, reading: Reading) -> Iterator[str]:
        """A derivative or an integral in x holds y fixed, though a short equation ties the two."""
        parts = (part for side in reading.claim.terms[:2] for part in side.walk())
        slopes = [
            p for p in parts if isinstance(p, Derivative) or isinstance(p, Bind) and p.binder == "integral"
        ]
        keys = {v.name for slope in slopes for v in free(slope.body) | {slope.variable}} | {"log", "ln"}
        for slope in (slope for slope in slopes if isinstance(slope, Derivative)):
            optima = {v.name for v in free(slope.body) if v.name.endswith("^*")} - {
                f"{slope.variable.name}^*"
            }
            yield from (
                f"{name} is free of {slope.variable.name}" for name in sorted(optima - {slope.variable.name})
            )
        for equation in self.view.equations(keys)[:2] if slopes else ():
            names = {str(name) for name in names_in(equation) if name.kind == "name"}
            if len(names) <= 3 and all(
                p.kind not in ("derivative", "operator", "integral") for p in equation.walk()
            ):
                tied = (
                    v for s in slopes if s.variable.name in names for v in free(s.body) if v != s.variable
                )
                yield from {
                    f"{v.name} is held fixed, in spite of {equation}" for v in tied if v.name in names
                }

    def _extended(self, reading: Reading) -> Iterator[str]:
        """A formula that is given in passing, or with conditions, may be meant for positive numbers only."""
        parts = [part for side in (self.step.left, self.step.right) for part in side.walk()]
        starts = [p.args[0] for p in parts if p.kind == "integral" or p.is_bracket]
        if any(start.kind == "term" and start.text == "-" and is_number(start) for start in starts):
            for definition in reading.definitions:
                binding = self.view.bindings.get(definition)
                chain = binding.chain if binding and call_of(definition.head) else None
                if chain and (chain.inline or chain.conditions):
                    yield f"{definition} holds below zero too"

    @cached_property
    def levels(self) -> list[Reading]:
        """With no definition written out; then those that only one side has; then those that tie the rest."""
        found, wanted = [self.plain], frozenset[str]()
        while len(found) < 6:
            left, right = found[-1].withheld
            kept = self.view.special | _outcomes(found[-1])
            new = (left ^ right) - kept or self._tying(found[-1], (left | right) - kept)
            new = frozenset(key for key in new if not self._is_carried(key)) or new
            if not new - wanted:
                break
            wanted |= new
            try:
                reading = self._read(Choices(self.ways, expanded=wanted))
                is_small = _size(reading) <= max(LARGEST, 4 * _size(self.plain))
                is_flat = _nesting(*reading.claim.terms[:2]) <= max(_nesting(*self.plain.claim.terms[:2]), 1)
                trouble = "" if is_small and is_flat else "it is too large"
            except (Unreadable, Misfit) as error:
                reading, trouble = found[-1], str(error)
            if trouble:
                vague = f"a definition was not written out: {trouble}"
                found[-1] = replace(found[-1], vague=(*found[-1].vague, vague))
                break
            found.append(reading)
        return found

    def _is_carried(self, key: str) -> bool:
        bindings = map(self.view.bindings.get, self.view.scope.definitions.get(key, ())[:1])
        return any(binding and binding.carried for binding in bindings)

    def _tying(self, reading: Reading, keys: frozenset[str]) -> frozenset[str]:
        """Of the names on both sides, those whose definitions bring in what the step speaks of already.

        So does a formula that is taken at two points, as in f(0) = f(1).
        """
        scope, seen = self.view.scope, set(reading.attempt.reader.seen if reading.attempt else ())
        bodies = {key: names_in(*(d.body for d in scope.definitions.get(key, ())[:1])) for key in keys}
        uses = {
            key: {scope.key(n) for n in names if n.kind == "name"} - scope.glossary.indices
            for key, names in bodies.items()
        }
        ties = (
            key for key, own in uses.items() if not own or own & seen.union(*(uses[k] for k in keys - {key}))
        )
        heads = {key: d.head for key in keys for d in scope.definitions.get(key, ())[:1] if d.parameters}
        sides = self.step.left, self.step.right
        moved = (key for key, head in heads.items() if len({_uses_of(head, side) for side in sides}) > 1)
        return frozenset([*ties, *moved])

    @cached_property
    def all(self) -> list[Reading]:
        found = {}
        for level in self.levels:
            found.setdefault((level.claim, level.doubts), level)
        for level in dict.fromkeys([0, len(self.levels) - 1]):
            left, right = self.levels[level].withheld
            if values := (left ^ right) & self.view.special:
                with suppress(Unreadable, Misfit):
                    reading = self._read(
                        Choices(self.ways, expanded=values | (self.levels[level].choices.expanded or values))
                    )
                    found.setdefault((reading.claim, reading.doubts), reading)
            base = self.levels[level]
            forks = {fork: count for fork, count in base.forks.items() if fork not in self.ways}
            if forks and base is not self.plain and tested(base.claim) == "unknown":
                continue
            for ways in islice(other_ways(forks), MOST_READINGS // 3):
                with suppress(Unreadable, Misfit):
                    reading = self._read(Choices(self.ways | ways, expanded=base.choices.expanded))
                    found.setdefault((reading.claim, reading.doubts), reading)
        return [reading for reading in found.values() if is_testable(reading)]

    def with_dimensions(self, levels: list[Reading]) -> list[Reading]:
        """The reading of the first of these in which a letter is the size of the arrays."""
        sized = (r for r in self.all if r.choices.ways and all(f.name[:1] == "?" for f in r.choices.ways))
        return [r for r in sized if levels and r.choices.expanded == levels[0].choices.expanded][:1]

    def with_values(self) -> list[Reading]:
        """The reading with the values of a special case put in, if that leaves both sides the same names."""
        valued = (
            r for r in self.all if not r.choices.ways and (r.choices.expanded or set()) & self.view.special
        )
        return [r for r in valued if free(unfolded(r.claim.left)) == free(unfolded(r.claim.right))][:1]

    def guessed(self) -> list[Reading]:
        """The readings that guess at the notation, with the most definitions written out."""
        fullest = (r for r in self.all if r.choices.expanded == self.levels[-1].choices.expanded)
        return [r for r in fullest if any(f.kind == "guess" and way for f, way in r.choices.ways.items())]

    def _levels_in_turn(self) -> Iterator[Reading]:
        yield from [self.plain] * is_testable(self.plain)
        yield from filter(is_testable, self.levels[1:])

    def _in_turn(self) -> Iterator[Reading]:
        """The readings in `all`, each made only when those before it have not served."""
        yield from self._levels_in_turn()
        yield from (reading for reading in self.all if reading not in self.levels)

    @cached_property
    def outcomes(self) -> list[Evidence]:
        return [tested(reading.claim) for reading in self.all]

    @property
    def fails(self) -> bool:
        """Whether no reading of the step holds at any random point."""
        last = next(
            (o for r, o in zip(self.all, self.outcomes, strict=True) if r.claim == self.levels[-1].claim),
            None,
        )
        return last in ("differs", "unknown") and not {"agrees", "mixed"} & set(self.outcomes)

    def likely_proof(self) -> Held | None:
        """A proof of the first reading that holds at random points, among those that make no other choice."""
        likely = (r for r in self._levels_in_turn() if agrees(r.claim))
        proofs = (self._prove(reading, 0.3) for reading in islice(likely, 2))
        return next((self._improved(held) for held in proofs if held.verdict.status in HOLDS), None)

    def proof(self) -> Held:
        """The first proof of a reading that random points do not rule out, or else why there is none."""
        best = Held(UNPROVED, self.plain)
        tried, has_agreed, doubtful = 0, False, []
        for reading in self._in_turn():
            outcome = tested(reading.claim)
            if outcome == "differs":
                doubtful.append(reading)
                continue
            if outcome != "agrees" and reading is not self.plain and (tried or _size(reading) > SMALL):
                continue
            held, tried = self._prove(reading, 0.5 if outcome == "agrees" else 0.2), tried + 1
            if held.verdict.status in HOLDS:
                return self._improved(held)
            is_better = outcome == "agrees" and not has_agreed
            best, has_agreed = held if tried == 1 or is_better else best, has_agreed or is_better
            if tried >= MOST_PROOFS - (outcome != "agrees"):
                break
        if best.verdict.code == "no-proof" and (repaired := self._repaired(doubtful)):
            return repaired
        return replace(best, verdict=about(best.reading, best.verdict))

    def _repaired(self, failing: list[Reading]) -> Held | None:
        """What fails may hold under an independence or a symmetry, which the proof then names."""
        joined = [r for r in failing[1:] if r.choices.ways == {**self.ways, ONE_JOINT: 1}][:1]
        # Two lone densities that go by different letters are of different laws.
        joined = [r for r in joined if not all(isinstance(side, Density) for side in r.claim.terms[:2])]
        for reading in failing[:1] + [r for r in failing[1:2] if r in self.levels] + joined:
            is_plain = reading is self.plain or reading in joined
            if _may_be_repaired(reading, is_plain):
                held = self._prove(reading, 0.7 if is_plain else 0.2)
                if held.verdict.status in HOLDS:
                    return held
        return None

    def _prove(self, reading: Reading, share: float = 0.2) -> Held:
        unusual = (f for f, way in reading.choices.ways.items() if f.kind == "convention" and way)
        if convention := next((fork for fork in unusual if fork not in self.ways), None):
            reason = (
                f"it may hold if {convention.name} has other parameters than usual; "
                "say so with a `convention` hint"
            )
            return Held(Verdict("undecided", reason, code="convention"), reading)
        try:
            verdict = attempt(lambda: proof_of(reading, generic=True), share)
        except Contradictory:
            # Conditions from different parts of a text may not be meant together.
            return self._prove(replace(reading, claim=replace(reading.claim, given=()), facts=()), share)
        late = Verdict("undecided", "no proof was found in time", code="no-proof")
        return Held(late if verdict is None else verdict, reading)

    def _improved(self, held: Held) -> Held:
        """Definitions may settle the conditions of a proof."""
        is_open = held.verdict.code == "needs-conditions" and any(held.reading.withheld)
        fuller = self.levels[-1] if is_open and held.reading is self.plain else held.reading
        better = self._prove(fuller, 0.5) if fuller is not held.reading and not fuller.guesses else held
        return better if better.verdict.status == "proved" else held


def _uses_of(head: Node, side: Node) -> frozenset[tuple[Node, ...]]:
    """The values that a side takes of a function and of its derivatives, or the members of a sequence."""
    uses = side.calls if call_of(head) else [(name,) for name in side.names]
    return frozenset(use for use in uses if use[0].text.rstrip("'") == head.factors[0].text)


def _may_be_repaired(reading: Reading, is_plain: bool) -> bool:
    claim = reading.claim.mapped(unfolded)
    if theory_of(claim) == "probability":
        return _size(reading) <= (LARGEST if is_plain else SMALL)
    return (symmetric := with_symmetry(claim)) != claim and tested(symmetric, 1) != "differs"


def _size(reading: Reading) -> int:
    return sum(unfolded(side).size for side in reading.claim.terms[:2])


def _nesting(*terms: Term) -> int:
    """How many integrals of densities stand one inside another. A multiple integral counts once."""

    def depth(term: Term, is_inner: bool) -> int:
        is_one = (
            isinstance(term, Bind)
            and term.binder == "integral"
            and any(isinstance(p, Outcome) for p in term.walk())
        )
        return max((depth(part, is_one) for part in term.parts), default=0) + (is_one and not is_inner)

    return max(depth(unfolded(term), False) for term in terms)


def _outcomes(reading: Reading) -> frozenset[str]:
    """An equation for what a density is a density of states a model. It gives no value to put in."""
    parts = (part for side in reading.claim.terms[:2] for part in unfolded(side).walk())
    return frozenset(part.name for part in parts if isinstance(part, Outcome))


def is_testable(reading: Reading) -> bool:
    """Anything is proportional to anything else in variables that neither holds."""
    return reading.claim.relation not in (PROPORTIONAL, UP_TO_A_CONSTANT) or bool(reading.claim.wrt)
