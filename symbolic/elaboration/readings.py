"""A step as a claim about typed terms, under one choice at each fork."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import combinations, product
from typing import Literal

from symbolic.elaboration import inference
from symbolic.elaboration.assumptions import assumption, unspoken
from symbolic.elaboration.definitions import Definition
from symbolic.elaboration.dimensions import name_sizes, open_sizes, size_options, zero_like
from symbolic.elaboration.elaborate import Elaborator, Rereader
from symbolic.elaboration.inference import Attempt, Sizes
from symbolic.elaboration.moving_laws import mind_moving_laws
from symbolic.elaboration.randomness import doubtful, random_names
from symbolic.elaboration.reader import Choices, Fork, Reader
from symbolic.elaboration.scope import Kind, Scope
from symbolic.elaboration.steps import DEFINITE, Form, Step, form_of
from symbolic.elaboration.variables import varying, with_whole_outcomes
from symbolic.errors import SymbolicError
from symbolic.printing.sentences import Sentence
from symbolic.syntax.names import call_of, names_in
from symbolic.syntax.scanning import Unreadable
from symbolic.syntax.tree import Node
from symbolic.terms.binding import depends, free, free_in, unfolded
from symbolic.terms.building import MINUS_ONE, ONE, REALS, TRUE, apply, difference, is_a, operands, times
from symbolic.terms.claims import EQUAL, PROPORTIONAL, UP_TO_A_CONSTANT, Claim
from symbolic.terms.nodes import Array, Bind, Call, Derivative, Outcome, Term, Variable
from symbolic.terms.shapes import ShapeError, has_arrays
from symbolic.terms.text import shape_text, text, without_marks

MOST_READINGS = 24


@dataclass(frozen=True)
class Reading:
    """The `claim` that a step makes, and what it took to read it so. See `Reader` for the lists."""

    claim: Claim
    choices: Choices
    forks: Mapping[Fork, int]
    guesses: tuple[str, ...] = ()
    doubts: tuple[str, ...] = ()
    vague: tuple[str, ...] = ()
    hazards: tuple[str, ...] = ()
    definitions: tuple[Definition, ...] = ()
    facts: tuple[Node, ...] = ()
    conventions: tuple[str, ...] = ()
    # For each side, the keys of the definitions that were not written out.
    withheld: tuple[frozenset[str], frozenset[str]] = (frozenset(), frozenset())
    has_inferred_arrays: bool = False
    # The doubts that are about something on both sides.
    shared_doubts: frozenset[str] = frozenset()
    attempt: Attempt | None = field(default=None, compare=False)

    def __str__(self) -> str:
        claim = self.claim
        names = (x.name if "every" in text(x) else text(x) for x in claim.wrt)
        variables = f", in {', '.join(names)}" if claim.wrt else ""
        return without_marks(f"{text(claim.left)} {claim.relation} {text(claim.right)}{variables}")


class Misfit(SymbolicError):
    """No choice of kinds makes the shapes of a step fit. It is `certain` if all of them were declared."""

    def __init__(self, message: str, span: tuple[int, int] | None, certain: bool, attempt: Attempt) -> None:
        super().__init__(message)
        self.span, self.certain, self.attempt = span, certain, attempt


def other_ways(forks: Mapping[Fork, int]) -> Iterator[dict[Fork, int]]:
    """Choices that differ from the first reading: at one fork, then at two, and so on."""
    for count in range(1, len(forks) + 1):
        for chosen in combinations(forks, count):
            yield from (
                dict(zip(chosen, ways, strict=True))
                for ways in product(*(range(1, forks[f]) for f in chosen))
            )


def read(step: Step, scope: Scope, choices: Choices, known: Sequence[Term] = ()) -> Reading:
    """Raises `Unreadable` or `Misfit`. `known` are further assumptions, which are terms already."""
    reading = _Reading(step, form_of(step, scope, choices.ways), scope, choices)
    attempt, forks, guesses = reading.typed()
    return reading.finished(attempt, forks, guesses, known)


def first_side(step: Step, scope: Scope) -> Term:
    """The left side alone, with none of the assumptions and dimensions that a claim would need."""
    reading = _Reading(step, form_of(step, scope, {}), scope, Choices())
    attempt = reading.typed()[0]
    random = random_names(attempt.reader, attempt.terms[:2], ())[0]
    return (reading.attempt(attempt.reader.choices.kinds, frozenset(random)) if random else attempt).terms[0]


def rereader(
    attempt: Attempt, claim: Claim | None, scope: Scope
) -> Callable[[Step], Claim | Literal["fits"] | None]:
    """A quick reading of edited steps, with the kinds and the assumptions of the step that they are edits of.

    It gives None for one that cannot be read or does not fit, and only "fits" where there is no `claim`.
    """
    reader = Rereader(attempt.reader, scope)
    has_kinds = bool(reader.choices.kinds or reader.scope.dimensions)

    def reread(step: Step) -> Claim | Literal["fits"] | None:
        reader.misfits, sizes = [], Sizes()
        try:
            sides = [reader.value(side) for side in form_of(step, reader.scope, reader.choices.ways).sides]
        except Unreadable:
            return None
        if has_kinds or any(map(has_arrays, sides)):
            sizes.solved = dict(attempt.sizes.solved) if claim else {}
            sides = [zero_like(side, other) for side, other in zip(sides, sides[::-1], strict=True)]
            sizes.shape(apply("=", *sides))
            if not claim or open_sizes(sizes, sides) or sizes.errors:
                sizes = Sizes()
                sizes.shape(apply("=", *sides))
                return None if sizes.errors or reader.misfits else "fits"
            sides = list(map(sizes.sized, sides))
        if reader.misfits or not claim:
            return None if reader.misfits else "fits"
        return with_whole_outcomes(replace(claim, left=sides[0], right=sides[1]))

    return reread


class _Reading:
    def __init__(self, step: Step, form: Form, scope: Scope, choices: Choices) -> None:
        self.relation, self.sides, self.scope, self.choices = form.relation, form.sides, scope, choices
        self.step, self.form = step, form
        self.wrt = form.wrt if form.relation in (PROPORTIONAL, UP_TO_A_CONSTANT) else ()
        self.withheld: list[frozenset[str]] = []
        self.doubts: list[frozenset[str]] = []

    def attempt(self, kinds: Mapping[str, Kind], random: frozenset[str] = frozenset()) -> Attempt:
        """The sides and, for a single claim, its assumptions, which bear on shapes too."""
        reader = Elaborator(self.scope, replace(self.choices, kinds=kinds, random=random), self.sides)
        reader.wrt, reader.optimised = self.step.wrt, self.wrt if self.form.is_of_optima else ()
        moved = [
            x.core for side in self.sides for p in side.walk() if p.kind == "derivative" for x in p.args[1:]
        ]
        reader.moving = {self.scope.key(x.core) for x in [*self.wrt, *moved]}
        reader.moving |= {f"{x.core.letter.lstrip(chr(92))}[1]" for x in self.wrt if not x.core.args}
        reader.bound = {}
        sides, self.withheld, self.doubts = [], [], []
        for side in self.sides:
            before = len(reader.doubts)
            sides.append(sides[0] if sides and side is self.sides[0] else reader.value(side))
            self.withheld.append(frozenset(reader.withheld))
            reader.withheld = []
            self.doubts.append(frozenset(reader.doubts[before:]))
        left, right = (zero_like(side, other) for side, other in zip(sides, sides[::-1], strict=True))
        if self.step.relation in DEFINITE:
            gap = difference(left, right) if "succ" in self.step.relation else difference(right, left)
            left, right = apply("indicator", apply(DEFINITE[self.step.relation], gap)), ONE
        facts = [] if self.scope.document else [self._fact(reader, fact, sides) for fact in self.scope.facts]
        sizes = Sizes()
        for part in [
            apply("=" if self.relation in ("=", "!=", PROPORTIONAL, UP_TO_A_CONSTANT) else "<", left, right),
            *facts,
        ]:
            sizes.shape(part)
        return Attempt(reader, (left, right, *facts), sizes)

    def _fact(self, reader: Reader, fact: Node, sides: Sequence[Term]) -> Term:
        """A fact is about free variables, and is no reason to doubt the step."""
        kept = len(reader.doubts), len(reader.hazards), reader.step, len(reader.vague)
        reader.step, late = [*reader.step, fact], dict(reader.late_numbers)
        try:
            return assumption(reader, fact, sides)
        finally:
            reader.step, reader.late_numbers = kept[2], late
            if self.scope.document:
                del reader.doubts[kept[0] :], reader.hazards[kept[1] :], reader.vague[kept[3] :]

    def _formulas(self) -> list[Node]:
        """The sides, and the definitions and facts that bear on them."""
        found = [*self.sides, *(() if self.scope.document else self.scope.facts)]
        for formula in found:
            keys = {key for name in names_in(formula) for key in (str(name), self.scope.key(name))}
            definitions = (d for key in sorted(keys) for d in self.scope.definitions.get(key, ())[:1])
            wanted = [
                d for d in definitions if self.choices.expanded is None or d.keys[0] in self.choices.expanded
            ]
            found += [d.body for d in wanted if d.body not in found]
        return found

    def typed(self) -> tuple[Attempt, dict[Fork, int], list[str]]:
        if self.choices.kinds:
            return self._fitting(self.attempt(self.choices.kinds)), {}, []
        scope, formulas = self.scope, self._formulas()
        keys = {scope.key(replace(name, text=name.text.rstrip("'"))) for name in names_in(*formulas)}
        shown = inference.shown_kinds(formulas, scope)
        declared = keys & scope.dimensions.keys()
        said: dict[str, Kind] = {key: kind for key, kind in scope.stated_kinds.items() if key in keys}
        stated: dict[str, Kind] = {key: said[key] for key in said if said[key] != "number"}
        near = bool(shown or declared) or any(
            part.kind == "matrix" and part.text != "(" for f in formulas for part in f.walk()
        )
        around: dict[str, Kind] = {
            key: kind
            for key, kind in scope.kinds.items()
            if key in keys and key not in said and (near or kind == "matrix")
        }
        kinds: dict[str, Kind] = {**around, **shown, **stated}
        forks, guesses = {}, []
        for key in dict.fromkeys(inference.possible_matrices(formulas, scope, near or bool(kinds))):
            if key not in kinds and key not in scope.dimensions and key not in said:
                fork = Fork("guess", key)
                forks[fork] = 2
                guesses += [f"{key} is a number"] * bool(self.choices.ways.get(fork))
                kinds |= {} if self.choices.ways.get(fork) else {key: "matrix"}
        is_linear = not declared and not (kinds and inference.may_hold_algebra(formulas, kinds, scope))
        if is_linear and not (plain := self.attempt({})).troubles:
            return plain, {}, guesses
        firm = {scope.key(n) for n in names_in(*formulas) if n.is_bold} | set(stated)
        search = tuple(formulas), frozenset(kinds.items()), self.choices.expanded
        likely = scope.memory.get(search)
        # Another way at a fork may fit where the first did not.
        likely = None if likely == kinds and not self.choices.expanded else likely
        attempt = inference.with_fitting_kinds(self.attempt, kinds, firm, likely)
        if not attempt.troubles and (late := attempt.reader.late_numbers):
            wider: dict[str, Kind] = {**attempt.reader.choices.kinds, **late}
            other = inference.with_fitting_kinds(self.attempt, wider, set(wider), None)
            attempt = attempt if other.troubles else other
        if attempt.troubles or attempt.reader.choices.kinds != kinds:
            scope.memory.setdefault(search, attempt.reader.choices.kinds)
        forks = {
            fork: 2
            for fork in forks
            if fork.name in attempt.reader.choices.kinds or fork in self.choices.ways
        }
        is_plain = not declared and not inference.uses_algebra_of_arrays(attempt.terms, attempt.sizes)
        if attempt.reader.choices.kinds and is_plain and not (plain := self.attempt({})).troubles:
            return plain, {}, guesses
        return self._fitting(attempt), forks, guesses

    def _fitting(self, attempt: Attempt) -> Attempt:
        if not attempt.troubles:
            return attempt
        inside = [part for part in attempt.troubles[0].walk() if isinstance(part, Variable | Call)]
        declared = {key.partition("[")[0] for key in self.scope.dimensions}
        span = attempt.troubles[0].span
        if attempt.reader.misfits:
            why, value = attempt.reader.misfits[0]
            raise Misfit(f"{text(value)} has the wrong shape for {why}", span, False, attempt)
        error = attempt.sizes.errors[0]
        name_sizes(attempt.sizes, attempt.terms, {})
        shapes = [
            shape_text((attempt.sizes.resolved(s[0]), attempt.sizes.resolved(s[1]))) for s in error.shapes
        ]
        what = f"shapes {' and '.join(shapes)}" if len(shapes) > 1 else f"the shape {shapes[0]}"
        certain = all(part.name in declared for part in inside if isinstance(part.type, Array))
        raise Misfit(f"{what} cannot be {error.action}, in {text(error.term)}", span, certain, attempt)

    def finished(
        self, attempt: Attempt, forks: dict[Fork, int], guesses: list[str], known: Sequence[Term]
    ) -> Reading:
        kinds = attempt.reader.choices.kinds
        random, constants = random_names(attempt.reader, attempt.terms[:2], attempt.terms[2:])
        unsure = doubtful(constants, attempt.reader, attempt.terms[:2])
        if random:
            # The laws that come in with the random names have shapes to fit too.
            with_laws = partial(self.attempt, random=frozenset(random))
            attempt = self._fitting(inference.with_fitting_kinds(with_laws, dict(kinds), set(kinds), None))
            kinds = attempt.reader.choices.kinds
        reader, (left, right, *facts) = attempt.reader, attempt.terms
        stated = list(self.scope.facts)
        if self.scope.document:
            stated, facts = self._relevant(attempt)
        given = [c for fact in [*facts, *reader.implied, *known] for c in operands(fact, "and") if c != TRUE]
        terms = [left, right, *dict.fromkeys(given)]
        options = size_options(attempt.sizes, terms)
        chosen = {
            size: reader.choose(Fork("guess", size.name), letters, lambda x: f"{text(x)} is a dimension")
            for size, letters in options.items()
        }
        name_sizes(attempt.sizes, terms, chosen)
        is_a_slope = any(isinstance(part, Derivative) for part in left.walk())
        if self.relation == EQUAL and not all(d.exact or d.is_shifted and is_a_slope for d in reader.used):
            reader.doubts.append("a factor is known only up to a constant")
        outcomes = [{p.name for p in unfolded(side).walk() if isinstance(p, Outcome)} for side in terms[:2]]
        bound = [{p.variable.name for p in side.walk() if isinstance(p, Bind)} for side in terms[:2]]
        is_renamed = all((outcomes[n] & bound[n]) - bound[1 - n] for n in (0, 1))
        if all(outcomes) and not outcomes[0] & outcomes[1] or is_renamed:
            reader.doubts.append("its densities may be one function, with the variable renamed")
        left, right, *given = map(attempt.sizes.sized, terms) if attempt.sizes.solved else terms
        claim = with_whole_outcomes(Claim(left, self.relation, right, tuple(given)))
        taken = unspoken(claim.mapped(unfolded))
        general = [
            c for c in claim.given if isinstance(c, Bind) and c.domain == REALS and c not in reader.implied
        ]
        claim = replace(claim.assuming(*taken), wrt=varying(claim, self.wrt, self.scope))
        mind_moving_laws(reader, claim)
        guesses = [*guesses, *(f"{key.partition('[')[0]} is not random" for key in sorted(unsure))]
        guesses += [f"{reader.seen[key]} is a number" for key in reader.late_numbers if key in reader.seen]
        guesses += list(_taken_for_constants(claim)) * self.scope.document
        guesses += [f"{x} is a number" for x in _maybe_vectors(reader, claim)]
        guesses += [f"{text(matrix)} is square" for matrix in _inverted_designs(claim)] * self.scope.document
        fixed = [f"{', '.join(sorted(constants - unsure))} not random"] * bool(constants - unsure)
        return Reading(
            claim,
            replace(self.choices, kinds=kinds),
            {**self.form.forks, **forks, **reader.forks},
            tuple(dict.fromkeys([*guesses, *reader.guesses])),
            tuple(dict.fromkeys(reader.doubts)),
            tuple(dict.fromkeys([*self.form.vague, *reader.vague])),
            tuple(dict.fromkeys(reader.hazards)),
            tuple(dict.fromkeys(reader.used)),
            tuple(dict.fromkeys([*reader.used_facts, *stated])),
            (*map(Sentence, [*taken, *general]), *fixed),
            (self.withheld[0], self.withheld[1]),
            has_inferred_arrays=bool(kinds) and not self.scope.dimensions,
            shared_doubts=self.doubts[0] & self.doubts[1],
            attempt=attempt,
        )

    def _relevant(self, attempt: Attempt) -> tuple[list[Node], list[Term]]:
        """The facts of a document that speak of the step's variables, can be read, and fit their shapes."""
        reader, sides, scope = attempt.reader, attempt.terms[:2], self.scope
        found: dict[Node, Term] = {}
        keys = {key.lower() for key in reader.seen}
        loose = {i.name.lower() for v in free_in(sides) for i in free_in(v.indices)}
        for fact in reversed(scope.facts):
            # The law of a variable brings in the laws of its parameters.
            keys |= {key.lower() for key in reader.seen if key in reader.choices.random}
            own = {scope.key(n).lower() for n in names_in(fact) if _is_a_quantity(n, fact, reader)}
            subjects = own - {index.lower() for index in scope.glossary.indices} or own
            is_a_law = fact.marks[:1] in ((r"\sim",), (r"\simiid",), (r"\perp",))
            is_about = subjects & keys or own & loose and not is_a_law
            scripts = {scope.key(x).lower() for name in names_in(fact) for x in names_in(*name.args)}
            if not (is_about and (is_a_law or len(subjects - keys - scripts) <= 1)):
                continue
            used, misfits, errors = list(reader.used), len(reader.misfits), len(attempt.sizes.errors)
            with suppress(Unreadable, ShapeError):
                value = self._fact(reader, fact, sides)
                attempt.sizes.shape(value)
                if (misfits, errors) == (len(reader.misfits), len(attempt.sizes.errors)) and value != TRUE:
                    found[fact] = value
            reader.used = reader.used if fact in found else used
        return list(found), list(found.values())


def _taken_for_constants(claim: Claim) -> Iterator[str]:
    """Where a binder's variable stands nowhere, a letter that is usually a function may hide it."""
    for part in (part for side in claim.terms[:2] for part in side.walk() if isinstance(part, Bind)):
        letters = "fghxyzFGLR" + "pq" * (part.binder == "integral")
        if not depends(part.body, part.variable) and part.binder != "at":
            own = sorted(v.name for v in free(part.body) if not v.indices and v.name in tuple(letters))
            yield from (f"{name} is free of {part.variable.name}" for name in own)


def _maybe_vectors(reader: Reader, claim: Claim) -> list[Node]:
    """Among arrays, a Hessian that is read as a number may be a matrix."""
    parts = (part for side in reader.step[:2] for part in side.walk())
    has_a_hessian = any(part.kind == "power" and part.args[0].text == r"\nabla" for part in parts)
    if not (has_a_hessian and any(map(has_arrays, claim.terms[:2]))):
        return []
    slopes = (part for side in claim.terms[:2] for part in side.walk() if isinstance(part, Derivative))
    found = filter(None, (reader.spelled.get(slope.variable) for slope in slopes))
    return [x for x in dict.fromkeys(found) if x.is_name and reader.type_of(x) == "real"]


def _inverted_designs(claim: Claim) -> list[Term]:
    """The X that a step inverts, where the inverse of X'X suggests that it has none."""
    parts = (part for side in claim.terms[:2] for part in side.walk())
    inverted = [part.args[0] for part in parts if is_a(part, "^") and part.args[1] == MINUS_ONE]
    return [x for x in dict.fromkeys(inverted) if times(apply("transpose", x), x) in inverted]


def _is_a_quantity(name: Node, fact: Node, reader: Reader) -> bool:
    """An upright word is one only if the step has it for a variable."""
    return (name.kind == "name" or str(name) in reader.seen) and not _is_called(name, fact)


def _is_called(name: Node, fact: Node) -> bool:
    return any(own == name for own, _ in fact.calls) and any(
        (call := call_of(part)) and call[0] == name for part in fact.walk()
    )
