"""The law that the text states for a variable: which elements it covers, and what it depends on."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise

from symbolic.elaboration.notation.expansion import definition_for
from symbolic.elaboration.notation.laws import WrittenLaw, is_a_law, law_in, written_law
from symbolic.elaboration.reader import Reader, Value
from symbolic.elaboration.scope import Scope, StatedLaw, split_at_bar
from symbolic.elaboration.sources import reached_from
from symbolic.syntax.names import UPWARD, Ends, call_of, is_run, name_and_power, names_in
from symbolic.syntax.tree import Node, listed, related
from symbolic.terms.building import (
    INFINITY,
    MINUS_INFINITY,
    SUPPORT,
)
from symbolic.terms.nodes import Number, Term


def stated_law(reader: Reader, stated: StatedLaw, variable: Node) -> WrittenLaw | None:
    """The law that a statement gives to a variable, or to another element of the same sequence."""
    own, here = (reader.glossary.element(name) for name in (stated.variable, variable))
    pairs = zip(own.indices, here.indices, strict=False) if own and here else ()
    indices = {str(a): Value(a, reader.value(b)) for a, b in pairs if a.is_name and a != b}
    if own and here and not all(map(partial(_is_covered, reader), own.indices, here.indices)):
        return None
    with reader.binding(indices):
        law = law_in(reader, stated.law, reader.value(variable))
    if law and (bound := broken_bound(reader, variable, law)):
        reader.warn(f"{bound} is no property of the law of {variable}")
    reader.used_facts += [stated.statement] * bool(law)
    return law


def _is_covered(reader: Reader, own: Node, here: Node) -> bool:
    """Whether what is stated for some values of an index may be taken for this one."""
    if own == here and str(here) not in reader.bound:
        return True
    if is_run(own):
        first, last = own.items
        is_past = here.kind == "add" and here.terms[0] == last and here.terms[1].text != "-"
        is_inside = all(_is_inside(ends, (first, last)) for ends in _ranges_in_the_step(reader, here))
        return first.text in ("0", "1") and not is_past and is_inside or here in own.items
    if reader.scope.pins(own) or any(fact.items[0] == own for fact in reader.scope.stated(r"\ne", r"\notin")):
        return False
    sets = (fact.items[1] for fact in reader.scope.stated(r"\in") if fact.items[0] == own)
    if listed := next((s.items for s in sets if all(item.kind == "number" for item in s.items)), ()):
        return here in listed
    lower, upper = [end.text for end in reader.scope.index_ranges.get(str(own), ())] or ("0", "")
    if here.text.isdigit() and lower.isdigit():
        return int(lower) <= int(here.text) <= int(upper if upper.isdigit() else here.text)
    return lower in ("0", "1")


def _ranges_in_the_step(reader: Reader, index: Node) -> list[Ends]:
    operators = (part.args for side in reader.step for part in side.walk() if part.kind == "operator")
    return [
        (b.items[1], above) for b, above in operators if b.marks == ("=",) and b.items[0] == index and above
    ]


def _is_inside(inner: Ends, outer: Ends) -> bool:
    """Whether a range starts no earlier than a run does, and ends by its last member. n is as good as N."""
    start, end = inner
    is_early = start.text == "0" != outer[0].text
    is_shorter = end.kind == "number" or all(part.text == "-" for part in end.terms[1:])
    is_its_own = end.kind == "number" or str(end.terms[0]).lower() == str(outer[1]).lower()
    return not is_early and (end == outer[1] or is_shorter and is_its_own)


def broken_bound(reader: Reader, variable: Node, law: WrittenLaw) -> Node | None:
    """A stated bound by a number that the law does not keep to, so that it must be meant as truncated."""
    support = law.support.parts if len(law.support.parts) == 2 else (MINUS_INFINITY, INFINITY)
    for fact in reader.scope.facts:
        for mark, pair in zip(fact.marks, pairwise(fact.items), strict=False):
            if mark not in UPWARD or variable not in pair:
                continue
            is_upper, other = UPWARD[mark] == (pair[0] == variable), pair[pair[0] == variable]
            end, bound = support[is_upper], None if names_in(other) else reader.value(other)
            if isinstance(bound, Number) and isinstance(end, Number):
                slack = (bound.value - end.value) * (1 if is_upper else -1)
                if slack < 0 or slack == 0 and law.discrete and mark in "<>":
                    return fact
            elif isinstance(bound, Number) and end in (INFINITY, MINUS_INFINITY):
                return fact
    return None


def law_for(reader: Reader, variable: Node) -> WrittenLaw | None:
    """The law of a variable, or of the X that an x is a value of, where no parameter of it is random."""
    scope = reader.scope
    stated = scope.law_of(variable) or scope.law_of(replace(variable, text=variable.text.upper()))
    if stated is None or not scope.random.isdisjoint(sources_of(scope, stated)):
        return None
    return stated_law(reader, stated, variable) if reader.writes_out(f"~{stated.variable}") else None


def of_a_density(reader: Reader, variable: Node, given: Sequence[Node]) -> StatedLaw | None:
    """The law that `p(variable | given) = Law(variable | ...)` states."""
    brackets = Node("group", "( )", (variable, Node("mark", "|"), *listed(given).args))
    definition = definition_for(reader, Node("name", "p"), brackets)
    law = definition and not definition.is_of_log and call_of(definition.body)
    if not (definition and law and is_a_law(law[0])) or definition.head.factors[1].args != brackets.args:
        return None
    point, parameters = split_at_bar(law[1])
    statement = replace(related(brackets, r"\sim", definition.body), at=definition.head.at)
    is_its_own = point == [variable] if parameters else variable not in names_in(law[1])
    return StatedLaw(variable, tuple(given), definition.body, statement) if is_its_own else None


def parameters_of(stated: StatedLaw) -> list[Node]:
    call = call_of(stated.law)
    before, after = split_at_bar(call[1]) if call else ([], [])
    return names_in(*(after or before))


def sources_of(scope: Scope, stated: StatedLaw) -> set[str]:
    """The keys of a law's parameters, and of all that definitions and equations make those depend on."""
    return set(map(scope.key, reached_from(scope, parameters_of(stated))))


def stated_support(reader: Reader, variable: Node, body: Node, *, discrete: bool) -> Term | None:
    """The values of a variable, by a named density of it in the body, or else by its stated law."""
    if not name_and_power(variable):
        return None
    for name, brackets in body.calls:
        if brackets.items[0] == variable and brackets.marks[:1] in ((";",), ("|",)) and is_a_law(name):
            law = written_law(reader, name, brackets.items[1:], reader.value(variable))
            if law and law.discrete == discrete:
                return law.support
    owners = (Node("name", name.text.upper()) for name, _ in body.calls if name.text in "pq")
    law = next(filter(None, (law_for(reader, name) for name in [variable, *owners] if name.is_name)), None)
    return law.support if law and law.discrete == discrete and law.support != SUPPORT else None
