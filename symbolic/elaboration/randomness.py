"""Which names under an expectation are random."""

from collections.abc import Sequence

from symbolic.elaboration.reader import Reader
from symbolic.elaboration.scope import Scope, split_at_bar
from symbolic.syntax.names import is_of_all_members, names_in
from symbolic.syntax.tree import Node
from symbolic.terms.binding import free, unfolded
from symbolic.terms.building import is_a
from symbolic.terms.nodes import Bind, Density, Number, Term, Variable

_OF_VARIABLES = (*"euvwxyz", "epsilon", "varepsilon")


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
    sure |= {v.name for mean in means for part in mean.walk() if is_a(part, "identity") for v in free(part)}
    random = set(stated)
    # Nobody states the mean or the chances of a constant.
    for part in (part for fact in facts for part in unfolded(fact).walk()):
        keys = _averaged(part) - sure
        random |= keys if len(keys) == 1 else set()
    random |= set(map(reader.scope.key, reader.scope.with_chances)) - sure
    pairs = (split_at_bar(side)[0] for fact in reader.scope.stated(r"\perp") for side in fact.items)
    random |= {reader.scope.key(x) for side in pairs for x in side if x.is_name}
    if reader.scope.document or not reader.scope.random:
        for mean in means:
            keys = _averaged(mean) - sure
            inside = keys - outside or (keys if len(keys) == 1 else set())
            marked = set(filter(_looks_random, inside))
            random |= marked or (set() if keys & random else inside)
    under = {key_of(v) for mean in means for v in free(mean) if v.type != "proposition"}
    random |= {
        key
        for key in under - sure
        if key in reader.seen
        if _is_a_statistic(reader, reader.seen[key], stated)
        or reader.scope.law_of_a_sibling(reader.seen[key])
    }
    for keys in ({key_of(v) for v in free(mean.args[0])} - sure for mean in means):
        random |= set() if keys & random else set(filter(_looks_random, keys))
    for key in sorted(under - sure):
        bodies = (definition.body for definition in reader.scope.definitions.get(key, ())[:1])
        for body in bodies:
            is_picked = any(part.text in ("argmax", "argmin") for part in body.factors[:1])
            if random & set(map(reader.scope.key, names_in(body))) and (is_picked or _looks_random(key)):
                random.add(key)
    # What an equation ties to a random variable is random too.
    for equation in [f for fact in facts for f in unfolded(fact).walk() if is_a(f, "=")] * 2:
        tied = {key_of(v) for v in _outside_means(equation)} - sure
        random |= tied if tied & random else set()
    return random, under - random - sure


def doubtful(constants: set[str], reader: Reader, sides: Sequence[Term]) -> set[str]:
    """Of the names that are taken to be constants, those for which that is a guess."""
    if reader.scope.document:
        # Nobody takes the chance of what is certain.
        means = (p for side in sides for p in unfolded(side).walk() if is_a(p, "E"))
        events = (_averaged(mean) for mean in means if is_a(mean.args[0], "indicator"))
        certain = {key for keys in events if keys <= constants for key in keys}
        return certain | {key for key in constants if not _is_a_coefficient(key, reader.scope)}
    outside = {key_of(v) for side in sides for v in _outside_means(unfolded(side))}
    akin = {
        key for key in constants if key in reader.seen and reader.scope.law_of_its_letter(reader.seen[key])
    }
    return akin | set(filter(_looks_random, constants - outside))


def _averaged(term: Term) -> set[str]:
    """The keys under an E, or of the variable whose density this is."""
    if isinstance(term, Density):
        return {key_of(Variable(x.name, x.indices)) for x in term.of}
    return {key_of(v) for v in free(term.args[0]) if v.type != "proposition"} if is_a(term, "E") else set()


def _is_a_coefficient(key: str, scope: Scope) -> bool:
    """A small letter that the text has not introduced is a constant, as the a of E[aX] is, but no x."""
    is_introduced = key in scope.with_property("introduced") or key in scope.definitions
    return key.isalpha() and key.islower() and not is_introduced and key not in _OF_VARIABLES


def _looks_random(key: str) -> bool:
    return key[0].isupper() and not key[1:2].isalpha() or "_hat" in key


def _is_a_statistic(reader: Reader, name: Node, random: frozenset[str]) -> bool:
    """Whether the name is made of a random sample. Over a small letter alone, a bar is as often its E."""
    letters = {key.partition("[")[0] for key in random if "[" in key or key.isupper()}
    is_a_number = not name.args and name.text == name.letter and reader.type_of(name) == "real"
    return is_of_all_members(name) and not is_a_number and name.letter.lstrip("\\") in letters


def _outside_means(term: Term) -> set[Variable]:
    if is_a(term, "E") or isinstance(term, Density | Number):
        return set()
    inner = set().union(*map(_outside_means, term.parts))
    if isinstance(term, Bind):
        return inner - {term.variable}
    return inner | {term} if isinstance(term, Variable) else inner
