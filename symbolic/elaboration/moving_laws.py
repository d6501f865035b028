"""Means and densities whose law varies with a variable of the step that their notation does not show."""

from collections.abc import Iterator, Set

from symbolic.elaboration.definitions import variable_of
from symbolic.elaboration.glossary import PROBABILITIES
from symbolic.elaboration.notation.vocabulary import MEANS, VARIANCES
from symbolic.elaboration.reader import Reader
from symbolic.elaboration.scope import Scope, StatedLaw, split_at_bar
from symbolic.elaboration.sources import reached_from
from symbolic.syntax.names import names_in
from symbolic.syntax.tree import Node
from symbolic.terms.binding import free, free_in, unfolded
from symbolic.terms.building import MINUS_ONE, is_a, power
from symbolic.terms.claims import Claim
from symbolic.terms.nodes import JOINT, Bind, Call, Density, Derivative, Term
from symbolic.terms.text import text


def mind_moving_laws(reader: Reader, claim: Claim) -> None:
    """What the text makes vary is a hazard. Where it only suggests that, a proof names its guess."""
    modelled = {v.name for c in claim.given for p in c.walk() if is_a(p, "~") for v in free(p.args[0])}
    moving = {x.name for x in claim.wrt} | {_stem(reader.scope, x) for x in reader.compared_in}
    for side in map(unfolded, claim.terms[:2]):
        for part, varying in _with_what_varies(side, moving):
            if is_a(part, "E"):
                _mind_a_mean(reader, part, varying, modelled)
            elif isinstance(part, Density):
                _mind_a_density(reader, part, varying - {v.name for v in free(part)}, side)
            elif isinstance(part, Call) and (name := reader.seen.get(part.name)):
                hidden = _sources(reader.scope, name) & varying - {v.name for v in free(part)}
                _warn(reader, f"{text(part)} varies with", hidden)


def _with_what_varies(term: Term, varying: set[str]) -> Iterator[tuple[Term, set[str]]]:
    """The parts that stand under a derivative or a binder, with the names of those variables."""
    if varying:
        yield term, varying
    if isinstance(term, Bind | Derivative) and getattr(term, "binder", "") != "at":
        yield from _with_what_varies(term.body, varying | {term.variable.name})
    else:
        for part in term.parts:
            yield from _with_what_varies(part, varying)


def _mind_a_mean(reader: Reader, mean: Term, varying: set[str], modelled: Set[str]) -> None:
    scope, inside = reader.scope, free(mean)
    # The provers follow a named law themselves, and a member's own index is in sight.
    varying = varying - {i.name for v in inside for i in free_in(v.indices)}
    varying -= {v.name for condition in mean.parts[1:] for v in free(condition)}
    random = {v.name for v in inside if v.random} - modelled
    averaged = random or {v.name for v in inside} - modelled
    means = (name for name in names_in(*reader.step) if name.text in (*MEANS, *VARIANCES))
    weights = [x for name in means for x in names_in(*name.args)]
    sources = {source for x in weights for source in _sources(scope, x)} | _parameters(scope, averaged)
    _warn(reader, "the law under its mean varies with", sources & varying)
    lawless = {name for name in random if not _laws_of(scope, {name})}
    for x in sorted(_suggested(reader, lawless) & varying - random):
        reader.guesses.append(f"the law of {', '.join(sorted(lawless))} is free of {x}")


def _mind_a_density(reader: Reader, density: Density, varying: set[str], side: Term) -> None:
    scope, names, shown = reader.scope, {outcome.name for outcome in density.of}, text(density)
    letters = (x for x in names_in(*reader.step) if str(x) == density.name != JOINT)
    _warn(reader, f"{shown} varies with", {s for x in letters for s in _sources(scope, x)} & varying)
    if density.given:
        return
    # Where a parameter has a law, a density with no bar is the marginal one.
    fixed = varying - _with_a_law(reader)
    if density.name == JOINT:
        hidden = _parameters(scope, names) & varying
        _warn(reader, f"{shown} varies with", hidden & fixed)
        is_alone = sum(isinstance(part, Density) for part in set(side.walk())) == 1
        if hidden and is_alone and power(density, MINUS_ONE) not in side.walk():
            reader.guesses.append(f"{shown} is a marginal, and so free of {min(hidden)}")
    else:
        fuller = (given for name, of, given in _densities(reader) if (name, of) == (density.name, names))
        reader.guesses += [f"{shown} is free of {x}" for x in sorted(fixed & set().union(*fuller))]


def _warn(reader: Reader, words: str, names: Set[str]) -> None:
    if names:
        reader.warn(f"{words} {min(names)}")


def _stem(scope: Scope, name: Node) -> str:
    return scope.key(name).partition("[")[0]


def _laws_of(scope: Scope, names: Set[str]) -> list[StatedLaw]:
    lowered = {name.lower() for name in names}
    return [law for law in scope.laws if _stem(scope, law.variable).lower() in lowered]


def _parameters(scope: Scope, names: Set[str]) -> set[str]:
    """All that the stated laws of some variables depend on, less the variables themselves."""
    found = set()
    for law in _laws_of(scope, names):
        own = {_stem(scope, x) for x in (*names_in(law.variable), *law.given)}
        found |= {
            source for x in names_in(law.law) for source in {_stem(scope, x), *_sources(scope, x)}
        } - own
    return {name for name in found if name.lower() not in map(str.lower, names)}


def _sources(scope: Scope, name: Node) -> set[str]:
    return {_stem(scope, other) for other in reached_from(scope, [name], through_laws=True)[1:]}


def _densities(reader: Reader) -> Iterator[tuple[str, set[str], set[str]]]:
    """Each density of the text: its name, its variables, and what it is given or has as a subscript."""
    for name, calls in reader.glossary.calls.items():
        letter, _, script = name.partition("_")
        for brackets in calls:
            of, given = (
                {_stem(reader.scope, variable_of(x).core) for x in xs} for xs in split_at_bar(brackets)
            )
            if letter in (*PROBABILITIES, "pi") or letter == "f" and given:
                yield name, of, given | {script}


def _suggested(reader: Reader, names: Set[str]) -> set[str]:
    """The parameters of those densities of the text that are of these variables."""
    lowered = set(map(str.lower, names))
    return {x for _, of, given in _densities(reader) if lowered & set(map(str.lower, of)) for x in given}


def _with_a_law(reader: Reader) -> set[str]:
    stated = {key.partition("[")[0] for key in reader.scope.random}
    return stated.union(*(of for _, of, _ in _densities(reader)))
