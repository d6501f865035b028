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
from symbolic.elaboration.elaborate import Elaborator, Rereader
from symbolic.elaboration.glossary import call_of, name_and_power, names_in
from symbolic.elaboration.inference import Attempt, Sizes, is_open
from symbolic.elaboration.randomness import random_names
from symbolic.elaboration.reader import Choices, Fork, Reader, open_size, rough_shape
from symbolic.elaboration.scope import Kind, Scope
from symbolic.elaboration.steps import DEFINITE, Form, Step, form_of
from symbolic.errors import SymbolicError
from symbolic.printing.sentences import Sentence
from symbolic.syntax.scanning import Unreadable
from symbolic.syntax.tree import NOTHING, Node
from symbolic.terms.binding import free, free_in, rewritten, unfolded
from symbolic.terms.building import ONE, TRUE, ZERO, apply, difference, is_a, operands
from symbolic.terms.claims import EQUAL, PROPORTIONAL, UP_TO_A_CONSTANT, Claim
from symbolic.terms.nodes import Array, Bind, Call, Outcome, Term, Variable
from symbolic.terms.shapes import SCALAR, ShapeError, has_arrays
from symbolic.terms.text import shape_text, text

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
    attempt: Attempt | None = field(default=None, compare=False)

    def __str__(self) -> str:
        claim = self.claim
        names = (x.name if "every" in text(x) else text(x) for x in claim.wrt)
        variables = f", in {', '.join(names)}" if claim.wrt else ""
        return f"{text(claim.left)} {claim.relation} {text(claim.right)}{variables}"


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


def rereader(attempt: Attempt, claim: Claim | None) -> Callable[[Step], Claim | Literal["fits"] | None]:
    """A quick reading of edited steps, with the kinds and the assumptions of the step that they are edits of.

    It gives None for one that cannot be read or does not fit, and only "fits" where there is no `claim`.
    """
    reader = Rereader(attempt.reader)
    has_kinds = bool(reader.choices.kinds or reader.scope.dimensions)

    def reread(step: Step) -> Claim | Literal["fits"] | None:
        reader.misfits, sizes = [], Sizes()
        try:
            sides = [reader.value(side) for side in form_of(step, reader.scope, reader.choices.ways).sides]
        except Unreadable:
            return None
        if has_kinds or any(map(has_arrays, sides)):
            sizes.solved = dict(attempt.sizes.solved) if claim else {}
            sides = [_zero_like(side, other) for side, other in zip(sides, sides[::-1], strict=True)]
            sizes.shape(apply("=", *sides))
            if not claim or _open_sizes(sizes, sides) or sizes.errors:
                sizes = Sizes()
                sizes.shape(apply("=", *sides))
                return None if sizes.errors or reader.misfits else "fits"
            sides = list(map(sizes.sized, sides))
        if reader.misfits or not claim:
            return None if reader.misfits else "fits"
        return _with_whole_outcomes(replace(claim, left=sides[0], right=sides[1]))

    return reread


class _Reading:
    def __init__(self, step: Step, form: Form, scope: Scope, choices: Choices) -> None:
        self.relation, self.sides, self.scope, self.choices = form.relation, form.sides, scope, choices
        self.step, self.form = step, form
        self.wrt = form.wrt if form.relation in (PROPORTIONAL, UP_TO_A_CONSTANT) else ()
        self.withheld: list[frozenset[str]] = []

    def attempt(self, kinds: Mapping[str, Kind], random: frozenset[str] = frozenset()) -> Attempt:
        """The sides and, for a single claim, its assumptions, which bear on shapes too."""
        reader = Elaborator(self.scope, replace(self.choices, kinds=kinds, random=random), self.sides)
        reader.subject = self.step.wrt[0] if len(self.step.wrt) == 1 else None
        moved = [
            x.core for side in self.sides for p in side.walk() if p.kind == "derivative" for x in p.args[1:]
        ]
        reader.moving = {self.scope.key(x.core) for x in [*self.wrt, *moved]}
        reader.moving |= {f"{x.core.letter.lstrip(chr(92))}[1]" for x in self.wrt if not x.core.args}
        reader.bound = {}
        sides, self.withheld = [], []
        for side in self.sides:
            sides.append(sides[0] if sides and side is self.sides[0] else reader.value(side))
            self.withheld.append(frozenset(reader.withheld))
            reader.withheld = []
        left, right = (_zero_like(side, other) for side, other in zip(sides, sides[::-1], strict=True))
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
        reader.step = [*reader.step, fact]
        try:
            return assumption(reader, fact, sides)
        finally:
            reader.step = kept[2]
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
        near = bool(shown or declared) or any(
            part.kind == "matrix" and part.text != "(" for f in formulas for part in f.walk()
        )
        around = {
            key: kind for key, kind in scope.kinds.items() if key in keys and (near or kind == "matrix")
        }
        stated = dict.fromkeys(scope.with_property("matrix", "symmetric", "definite") & keys, "matrix")
        stated |= dict.fromkeys(scope.with_property("vector") & keys, "vector")
        kinds: dict[str, Kind] = {**around, **shown, **stated}  # type: ignore[dict-item]
        forks, guesses = {}, []
        for key in dict.fromkeys(inference.possible_matrices(formulas, scope, near or bool(kinds))):
            if key not in kinds and key not in scope.dimensions:
                fork = Fork("guess", key)
                forks[fork] = 2
                guesses += [f"{key} is a number"] * bool(self.choices.ways.get(fork))
                kinds |= {} if self.choices.ways.get(fork) else {key: "matrix"}
        is_linear = not declared and not (kinds and inference.may_hold_algebra(formulas, kinds, scope))
        if is_linear and not (plain := self.attempt({})).troubles:
            return plain, {}, guesses
        firm = {scope.key(n) for n in names_in(*formulas) if n.is_bold} | set(stated)
        search = tuple(formulas), frozenset(kinds.items())
        attempt = inference.with_fitting_kinds(self.attempt, kinds, firm, scope.memory.get(search))
        if not attempt.troubles and attempt.reader.choices.kinds != kinds:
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
        _name_sizes(attempt.sizes, attempt.terms, {})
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
        attempt = self.attempt(kinds, frozenset(random)) if random else attempt
        reader, (left, right, *facts) = attempt.reader, attempt.terms
        stated = list(self.scope.facts)
        if self.scope.document:
            stated, facts = self._relevant(attempt)
        given = [c for fact in [*facts, *reader.implied, *known] for c in operands(fact, "and") if c != TRUE]
        terms = [left, right, *dict.fromkeys(given)]
        options = _size_options(attempt.sizes, terms)
        chosen = {
            size: reader.choose(Fork("guess", size.name), letters, lambda x: f"{text(x)} is a dimension")
            for size, letters in options.items()
        }
        _name_sizes(attempt.sizes, terms, chosen)
        if self.relation == EQUAL and not all(definition.exact for definition in reader.used):
            reader.doubts.append("a factor is known only up to a constant")
        outcomes = [{p.name for p in unfolded(side).walk() if isinstance(p, Outcome)} for side in terms[:2]]
        if all(outcomes) and not outcomes[0] & outcomes[1]:
            reader.doubts.append("its densities may be one function, with the variable renamed")
        left, right, *given = map(attempt.sizes.sized, terms) if attempt.sizes.solved else terms
        claim = _with_whole_outcomes(Claim(left, self.relation, right, tuple(given)))
        taken = unspoken(claim.mapped(unfolded))
        claim = replace(claim.assuming(*taken), wrt=_variables(claim, self.wrt, self.scope))
        fixed = [f"{', '.join(sorted(constants))} not random"] * bool(constants)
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
            (*map(Sentence, taken), *fixed),
            (self.withheld[0], self.withheld[1]),
            has_inferred_arrays=bool(kinds) and not self.scope.dimensions,
            attempt=attempt,
        )

    def _relevant(self, attempt: Attempt) -> tuple[list[Node], list[Term]]:
        """The facts of a document that speak of the step's variables, can be read, and fit their shapes."""
        reader, sides, scope = attempt.reader, attempt.terms[:2], self.scope
        found: dict[Node, Term] = {}
        keys = {key.lower() for key in reader.seen}
        for fact in reversed(scope.facts):
            # The law of a variable brings in the laws of its parameters.
            keys |= {key.lower() for key in reader.seen if key in reader.choices.random}
            own = {
                scope.key(n).lower() for n in names_in(fact) if n.kind == "name" and not _is_called(n, fact)
            }
            subjects = own - {index.lower() for index in scope.glossary.indices} or own
            is_a_law = fact.marks[:1] in ((r"\sim",), (r"\simiid",), (r"\perp",))
            if not (subjects & keys if is_a_law else subjects & keys and len(subjects - keys) <= 1):
                continue
            used, misfits, errors = list(reader.used), len(reader.misfits), len(attempt.sizes.errors)
            with suppress(Unreadable, ShapeError):
                value = self._fact(reader, fact, sides)
                attempt.sizes.shape(value)
                if (misfits, errors) == (len(reader.misfits), len(attempt.sizes.errors)) and value != TRUE:
                    found[fact] = value
            reader.used = reader.used if fact in found else used
        return list(found), list(found.values())


def _with_whole_outcomes(claim: Claim) -> Claim:
    """In p(mu, sigma^2) the square is a variable of its own, if sigma stands nowhere else."""
    outcomes = [part for side in claim.terms[:2] for part in side.walk() if isinstance(part, Outcome)]
    for old, name in {
        o.value: o.name for o in outcomes if is_a(o.value, "^") and len(free(o.value)) == 1
    }.items():
        new = Variable(name)
        other = claim.mapped(partial(rewritten, rule=lambda term: new if term == old else term))  # noqa: B023
        if not set(free(old)) & set(free_in(other.terms)) and set(free(old)) <= set(free_in(claim.terms)):
            claim = other
    return claim


def _is_called(name: Node, fact: Node) -> bool:
    return any((call := call_of(part)) and call[0] == name for part in fact.walk())


def _zero_like(side: Term, other: Term) -> Term:
    is_zero_array = side == ZERO and rough_shape(other) not in (SCALAR, None)
    return apply("zeros", open_size("zero height"), open_size("zero width")) if is_zero_array else side


def _open_sizes(sizes: Sizes, terms: Sequence[Term]) -> list[Variable]:
    parts = [p.variable if isinstance(p, Bind) else p for whole in terms for p in whole.walk()]
    types = [part.type for part in parts if isinstance(part, Variable | Call)]
    found = [*parts, *(size for t in types if isinstance(t, Array) for size in (t.rows, t.columns))]
    return [
        v
        for v in free_in(sizes.resolved(size) for size in dict.fromkeys(found) if is_open(size))
        if is_open(v)
    ]


def _size_options(sizes: Sizes, terms: Sequence[Term]) -> dict[Variable, list[Term]]:
    """Where a dimension shows in a value, as in a determinant, a letter of the step may stand for it."""
    sides = [unfolded(side) for side in terms[:2]]
    if not any(map(has_arrays, sides)) or not any(
        is_a(p, "det", "trace", "ones") for s in sides for p in s.walk()
    ):
        return {}
    letters = [
        v for v in free_in(sides) if v.type == "real" and not v.indices and v.name in tuple("dDnNpkKmMq")
    ]
    return {size: [size, *letters] for size in _open_sizes(sizes, sides)[:3]} if letters else {}


def _name_sizes(sizes: Sizes, terms: Sequence[Term], chosen: Mapping[Variable, Term]) -> None:
    sizes.solved |= {size: letter for size, letter in chosen.items() if size != letter}
    taken = {part.name for whole in terms for part in whole.walk() if isinstance(part, Variable)}
    names = (name for number in range(1, 1000) if (name := f"d_{number}") not in taken)
    sizes.solved |= {size: Variable(next(names)) for size in _open_sizes(sizes, terms)}


def _variables(claim: Claim, wrt: Sequence[Node], scope: Scope) -> tuple[Variable, ...]:
    r"""The variables of a ∝. `\sigma^2` varies with sigma, and `p` stands for all of the p_j too."""
    sides = [unfolded(side) for side in (claim.left, claim.right)]
    present = free_in([*sides, *(unfolded(c) for c in claim.given if is_a(c, "="))])
    found: list[Variable] = []
    for node in wrt:
        name = (name_and_power(node) or [NOTHING])[0]
        if not name:
            raise Unreadable("expected a variable", node.at)
        element = scope.glossary.element(name)
        stems = (
            {str(element.sequence)}
            if element
            else {str(name), str(replace(name, text=name.letter if name.is_bold else name.text))}
        )
        stems.add(str(node))
        same = [v for v in present if v.name in stems and (v.indices or not element)]
        if element and all(index.kind == "number" for index in element.indices):
            same = [v for v in same if list(map(text, v.indices)) == list(map(str, element.indices))] or same
        elif not element and not scope.document and any(not v.indices for v in same):
            same = [v for v in same if not v.indices]
        spelled = list(map(str, element.indices)) if element else None
        single = [
            v
            for v in same
            if list(map(text, v.indices)) == spelled and set(free_in(v.indices)) <= set(present)
        ]
        every = [tuple(Variable(f"every {n}", type="integer") for n, _ in enumerate(v.indices)) for v in same]
        found += single or [replace(v, indices=indices) for v, indices in zip(same, every, strict=True)]
        if not same and not scope.document:
            raise SymbolicError(f"the claim does not mention {name}, which wrt names")
    return tuple(dict.fromkeys(found))
