"""Which names under an expectation are random."""

from collections.abc import Sequence

from symbolic.elaboration.reader import Reader
from symbolic.elaboration.scope import Scope
from symbolic.syntax.names import names_in
from symbolic.syntax.tree import Node
from symbolic.terms.binding import free, unfolded
from symbolic.terms.building import is_a
from symbolic.terms.nodes import Bind, Density, Number, Term, Variable


def key_of(variable: Variable) -> str:
    return variable.name + f"[{len(variable.indices)}]" * bool(variable.indices)


def random_names(reader: Reader, sides: Sequence[Term], facts: Sequence[Term]) -> tuple[set[str], set[str]]:
    """The keys of the random variables, and of the names under an E that are only taken to be constants."""
    means = sorted(
        (p for side in sides for p in unfolded(side).walk() if is_a(p, "E")), key=lambda e: len(free(e))
    )
    stated = reader.scope.random | reader.random
    if not means:
        return reader.random, set()
    outside = {key_of(v) for side in sides for v in _outside_means(unfolded(side))}
    sure = reader.scope.with_property("constant") | reader.glossary.counts | reader.glossary.indices
    sure |= {str(name) for law in reader.scope.laws for name in names_in(law.law)} - stated
    random = set(stated)
    if reader.scope.document or not reader.scope.random:
        for mean in means:
            keys = {key_of(v) for v in free(mean.args[0]) if v.type != "proposition"} - sure
            inside = keys - outside or (keys if len(keys) == 1 else set())
            marked = set(filter(_looks_random, inside))
            random |= marked or (set() if keys & random else inside)
    under = {key_of(v) for mean in means for v in free(mean) if v.type != "proposition"}
    random |= {
        key for key in under - sure if key in reader.seen and _is_a_statistic(reader.seen[key], stated)
    }
    for keys in ({key_of(v) for v in free(mean.args[0])} - sure for mean in means):
        random |= set() if keys & random else set(filter(_looks_random, keys))
    for key in sorted(under - sure):
        bodies = (definition.body for definition in reader.scope.definitions.get(key, ())[:1])
        random |= (
            {key} if random & set(map(reader.scope.key, names_in(*bodies))) and _looks_random(key) else set()
        )
    # What an equation ties to a random variable is random too.
    for equation in [f for fact in facts for f in unfolded(fact).walk() if is_a(f, "=")] * 2:
        tied = {key_of(v) for v in _outside_means(equation)} - sure
        random |= tied if tied & random else set()
    return random, under - random - sure


def is_a_coefficient(key: str, scope: Scope) -> bool:
    """A bare small letter that the text has not introduced is a constant, as the a of E[aX] is."""
    is_introduced = key in scope.with_property("introduced") or key in scope.definitions
    return key.isalpha() and key.islower() and not is_introduced


def _looks_random(key: str) -> bool:
    return key[0].isupper() and not key[1:2].isalpha() or "_hat" in key


def _is_a_statistic(name: Node, random: set[str]) -> bool:
    """Whether the name is the mean of something random."""
    letters = {key.partition("[")[0] for key in random}
    return name.text.startswith(r"\bar") and name.letter.isupper() and name.letter in letters


def _outside_means(term: Term) -> set[Variable]:
    if is_a(term, "E") or isinstance(term, Density | Number):
        return set()
    inner = set().union(*map(_outside_means, term.parts))
    if isinstance(term, Bind):
        return inner - {term.variable}
    return inner | {term} if isinstance(term, Variable) else inner
