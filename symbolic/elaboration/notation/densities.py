"""Densities with no formula, such as p(x | y), and the probabilities of events."""

from collections.abc import Sequence
from dataclasses import replace
from string import digits

from symbolic.elaboration.definitions import variable_of
from symbolic.elaboration.glossary import PROBABILITIES, Element
from symbolic.elaboration.notation import stated_laws
from symbolic.elaboration.notation.expansion import definition_for
from symbolic.elaboration.notation.law_names import spelling_of
from symbolic.elaboration.notation.sets import complemented, indicated, is_event
from symbolic.elaboration.notation.stated_densities import OF_THE_JOINT, by_a_stated_law
from symbolic.elaboration.notation.unknowns import opaque
from symbolic.elaboration.notation.vocabulary import MEANS, divisors_in
from symbolic.elaboration.reader import Fork, Reader
from symbolic.elaboration.scope import Scope, split_at_bar
from symbolic.syntax.names import call_of, is_run, name_and_power, names_in
from symbolic.syntax.statements import listed_conditions
from symbolic.syntax.tree import Node, bare, listed, plain_name, renamed
from symbolic.terms.binding import free
from symbolic.terms.building import all_of, apply
from symbolic.terms.nodes import JOINT, Call, Density, Notation, Outcome, Term, Variable

ONE_JOINT = Fork("guess", "densities")


def is_probability(reader: Reader, name: Node, brackets: Node) -> bool:
    is_declared = reader.scope.calls_it(name, "density")
    is_of_variables = name.letter == "f" and bool(_subscripted_variables(name, brackets))
    is_likelihood = (_is_an_l(name) or name.letter in (r"\ell", "l", "Q", "H", "I")) and not is_declared
    named = reader.glossary.is_density(name) or is_declared or is_of_variables
    return (named and not is_likelihood or name.text in OF_THE_JOINT) and r"\|" not in brackets.marks


def other_meaning(reader: Reader, name: Node, brackets: Node) -> str:
    """Why a P may not be the one law that p, P and their other fonts usually stand for."""
    if name.text not in OF_THE_JOINT or name.args:
        return ""
    own = definition_for(reader, name, brackets)
    is_its_own = own and own.head.factors[0] == name
    if name.text == "P" and reader.scope.redefines("chance") and brackets.items[0].is_name and not is_its_own:
        return f"{name} may be a distribution function or a matrix"
    sides = (side.calls for side in reader.step if (name, brackets) in side.calls)
    rivals = (
        n for calls in sides for n, b in calls if b == brackets and n.text in OF_THE_JOINT and not n.args
    )
    return next((f"{n} and {name} may be two laws" for n in rivals if n != name), "")


def _is_an_l(name: Node) -> bool:
    return name.letter in ("L", r"\mathcal{L}")


def probability(reader: Reader, name: Node, brackets: Node) -> Term:
    of, given = (_without_lists(items) for items in split_at_bar(brackets))
    _mind_its_slots(reader, name, brackets)
    if any(map(_is_an_event, [*of, *given])) or _has_set_algebra(reader):
        return _of_an_event(reader, name, brackets, of, given)
    if (value := by_a_stated_law(reader, name, of, given)) is not None:
        return value
    if not (given or reader.withheld) and any(i.marks and reader.scope.law_of(i.items[0]) for i in of):
        reader.doubts.append(f"the stated law was not put into {name}{brackets}")
    variables = _subscripted_variables(name, brackets)
    named = [*variables, *[None] * (len(of) + len(given) - len(variables))]
    outcomes = [outcome(reader, item, variable) for item, variable in zip([*of, *given], named, strict=False)]
    own, parameters = _identity(reader, replace(name, args=()) if variables else name)
    _mind_other_densities(reader, name, of, given)
    _mind_its_formula(reader, name, brackets)
    if ";" in brackets.marks and given[0].marks == ("=",):
        reader.doubts.append("the semicolon may list an outcome, as a comma does")
    if r"\tilde" in name.text:
        # A tilde marks a density that is not normalised.
        return Call(
            f"{own}({','.join(o.name for o in outcomes)})", (*parameters, *(o.value for o in outcomes))
        )
    if len({(o.name, o.indices) for o in outcomes}) < len(outcomes) or not of:
        return opaque(reader, Node("call", "", (name, brackets)))
    return Density(own, tuple(outcomes[: len(of)]), tuple(outcomes[len(of) :]), parameters)


def _mind_its_slots(reader: Reader, name: Node, brackets: Node) -> None:
    """Signs that a density is not one of variables that are all free and all different."""
    scope, slots = reader.scope, _without_lists(brackets.items)
    calls = [call for side in reader.step for call in side.calls]
    if brackets.marks == (",",) and all(x.is_name or x.kind == "number" for x in slots):
        first, second = brackets.items
        are_values = first.letter == second.letter and first.args == second.args
        are_values = are_values or all(x.text in (*"ijk", *digits) for x in slots)
        is_turned = any((own, b.marks, b.items) == (name, (",",), (second, first)) for own, b in calls)
        note = f"{name}{brackets} may be a function of two values, and no joint density"
        reader.doubts += [note] * scope.redefines("kernel")
        # A kernel adds up to 1 in its second value, and has no marginal.
        others = [b for own, b in calls if own == name and b != brackets]
        has_a_marginal = bool(others) and all(b.items == (second,) for b in others)
        reader.hazards += [note] * (
            is_turned and are_values or (is_turned or has_a_marginal) and scope.redefines("kernel")
        )
    if name.text.endswith("'") or name.text.startswith((r"\dot", r"\ddot")):
        reader.guesses.append(f"{name} is a density, and no derivative")
        reader.doubts.append(f"{name} may be a derivative")
    if name.letter in PROBABILITIES[1:5]:
        mind_the_sure_event(reader, slots)
        is_averaged = any(own.text in MEANS and (name, brackets) in b.calls for own, b in calls)
        is_a_chance = is_averaged and "|" in brackets.marks and is_event(slots[0])
        reader.doubts += [f"{slots[0]} may be an event"] * is_a_chance
    present = {x.letter.lower() for x in names_in(*reader.step)}
    for x in (x for x in slots if x.is_name):
        if any(part.letter.lower() in present - {x.letter.lower()} for part in _made_of(scope, x)):
            reader.doubts.append(f"the {x} of {name}{brackets} is made of other variables of the step")


def _made_of(scope: Scope, name: Node) -> list[Node]:
    """The parts of a tuple or of an event, or what a statistic is of."""
    own = {name, replace(name, text=name.text.upper())}
    tied = [fact.items[1] for fact in scope.stated("with", "of") if fact.items[0] in own]
    bodies = (d.body for x in own for d in scope.definitions.get(str(x), ())[:1])
    return names_in(*tied, *(b for b in bodies if b.is_condition or complemented(b) or call_of(b)))


def mind_the_sure_event(reader: Reader, items: Sequence[Node]) -> None:
    sure = {"Omega", *reader.scope.with_property("sure")}
    reader.doubts += [f"{x} may be the whole sample space" for x in items if str(x) in sure]


def _mind_other_densities(reader: Reader, name: Node, of: list[Node], given: list[Node]) -> None:
    """Where the names in the slots may be values of one variable, they have no joint density."""
    others = [split_at_bar(b) for side in reader.step for own, b in side.calls if own == name]
    may_be_improper = name.text in ("p^*", "P^*") or not given and reader.scope.redefines("prior")
    if may_be_improper and len(others) == 1 and any(side.text == "1" for side in reader.step):
        reader.hazards.append(f"{name} may not be normalised")
    if len(of) != 1 or not of[0].is_name:
        return
    x = of[0]
    slopes = (part for side in reader.step for part in side.walk() if part.kind == "derivative")
    if name.letter == "P" and any(x in slope.args[1:] for slope in slopes):
        reader.doubts.append(f"{name} may be a distribution function")
    is_a_move = any(x.letter == y.letter and x.text != y.text for y in given) or reader.scope.redefines(
        "kernel"
    )
    if is_a_move and (given, of) in others:
        reader.hazards.append(f"{name} may be one kernel, with its arguments exchanged")
    siblings = [o[0] for o, g in others if len(o) == 1 and o != of and g == given and is_event(o[0])]
    has_a_sum = any(part.kind == "add" for side in reader.step for part in side.walk())
    is_exhaustive = any(y.letter == x.letter for y in siblings) or any(
        side.text == "1" for side in reader.step
    )
    if is_event(x) and is_exhaustive and (has_a_sum or not siblings):
        reader.doubts.append(f"{x} may be an outcome, which excludes the others or is certain")


def _mind_its_formula(reader: Reader, name: Node, brackets: Node) -> None:
    """The rules of densities take it to be positive and normalised, which its formula need not be."""
    of, given = split_at_bar(brackets)
    if reader.defining or not any(str(x) in reader.bound for x in of):
        return
    values = renamed(brackets, {x: replace(x, text=x.text.lower()) for x in of if len(x.text) == 1})
    formula = definition_for(reader, name, brackets) or definition_for(reader, name, values)
    # A q has one formula whatever its variable is called, and a p has that of its joint law.
    others = reader.glossary.calls.get(str(name), ())
    if name.text in OF_THE_JOINT:
        others = [own for own in others if not given and set(own.marks) == {","} and set(of) < set(own.items)]
    formula = formula or next(filter(None, (definition_for(reader, name, own) for own in others)), None)
    named = [law.law for own, _ in (formula.body.calls if formula else ()) if (law := spelling_of(own.text))]
    is_a_total = any(not side.calls for side in reader.step[:2])
    # A posterior is normalised by what it is.
    is_a_posterior = formula and given and (not formula.exact or name in names_in(formula.body))
    is_unnormalised = formula and not (named or is_a_posterior) or reader.scope.calls_it(name, "function")
    if is_a_total and is_unnormalised or reader.scope.calls_it(name, "quantity"):
        reader.hazards.append(f"{name} may not be normalised")
    has_zeros = formula and (
        set(named) - {"Normal"} or any(part.is_condition for part in formula.body.walk())
    )
    if (has_zeros or formula and formula.conditions) and name in names_in(*divisors_in(*reader.step)):
        reader.hazards.append(f"{name} is 0 outside its support, and cannot be divided by")


def likelihood(reader: Reader, name: Node, brackets: Node) -> Term | None:
    """Beside a posterior p(theta | x), an L(theta) that nothing else explains may be p(x | theta)."""
    calls = (call for formula in reader.step for call in formula.calls if is_probability(reader, *call))
    for density, own in calls if _is_an_l(name) else ():
        of, given = split_at_bar(own)
        if given and set(of) <= set(brackets.items):
            if not reader.choose(ONE_JOINT, [False, True], lambda _: f"{name} is the likelihood"):
                return None
            turned = Node("group", "( )", (*listed(given).args, Node("mark", "|"), *listed(of).args))
            return probability(reader, density, turned)
    return None


def _without_lists(items: Sequence[Node]) -> list[Node]:
    """The items, with `A and B` as two, and `X_1 = x_1, ..., X_n = x_n` as one run."""
    flat = [part for item in items for part in (item.args if item.kind == "and" else [bare(item)])]
    if len(flat) > 2 and flat[-2].is_dots and flat[0].marks == flat[-1].marks == ("=",):
        return split_at_bar(listed([item.items[1] if item.marks else item for item in flat]))[0]
    return flat


def _is_an_event(item: Node) -> bool:
    return item.is_condition and not (item.marks == ("=",) and name_and_power(item.items[0]))


def _has_set_algebra(reader: Reader) -> bool:
    inside = (brackets for f in reader.step for name, brackets in f.calls if name.text in OF_THE_JOINT)
    has_an_indicator = any(indicated(reader, name) for name in names_in(*reader.step))
    return has_an_indicator or any(
        p.kind in ("or", "not") or complemented(p) for b in inside for p in b.walk()
    )


def _of_an_event(reader: Reader, name: Node, brackets: Node, of: list[Node], given: list[Node]) -> Term:
    if (
        name.text not in OF_THE_JOINT
        and name.text not in "qQ"
        or any(i.kind == "label" for i in [*of, *given])
    ):
        return opaque(reader, Node("call", "", (name, brackets)))
    note_parameters(reader, name)
    event = all_of(
        *map(
            reader.condition,
            of if all(i.is_condition or is_event(i) for i in of[:-1]) else listed_conditions(of),
        )
    )
    conditions = conditioning(reader, given)
    return Notation(
        mean(reader, apply("indicator", event), conditions), _pattern("P", conditions), (event, *conditions)
    )


def note_parameters(reader: Reader, name: Node) -> None:
    """E_theta and P_theta are plain E and P, so long as the step has one theta and keeps it fixed."""
    if name.args or name.text in "qQ":
        reader.parameters_of_means.add(
            f"{name.text if name.text in 'qQ' else ''}{''.join(map(str, name.args))}"
        )
        moved = [inner for inner in names_in(*name.args) if str(inner) in (*reader.moving, *reader.bound)]
        if len(reader.parameters_of_means) > 1 or moved:
            reader.hazards.append(f"the law under {name} varies within the step")
    has_a_value = any(x.kind in ("number", "label") or x.marks == ("=",) for x in name.args)
    stated = (fact for fact in reader.scope.stated("=", r"\sim", r"\simiid") if has_a_value)
    means = (fact for fact in stated if fact.marks != ("=",) or fact.items[0].factors[0].text in MEANS)
    letters = {x.letter for x in names_in(*reader.step)} - set(MEANS)
    if any(x.letter in letters for fact in means for x in names_in(fact.items[0])):
        reader.hazards.append(f"{name} may be under another law than the stated one")


def conditioning(reader: Reader, given: Sequence[Node]) -> list[Term]:
    """What stands behind the bar of an expectation. Its plain variables are random."""
    reader.random |= {reader.scope.key(variable_of(i)) for i in given if variable_of(i).is_name}
    mind_the_sure_event(reader, given)
    are_events = [
        i.is_condition or bool(complemented(i)) or i.is_name and _names_an_event(reader, i) for i in given
    ]
    return [
        reader.condition(i) if event else _value(reader, i)
        for i, event in zip(given, are_events, strict=True)
    ]


def _names_an_event(reader: Reader, name: Node) -> bool:
    """Whether a name behind a bar is an event: it has a complement, or a probability that is a number."""
    chances = (d for letter in "Pp" for d in reader.scope.definitions.get(f"{letter}({name})", ()))
    has_a_chance = name.letter.isupper() and any(not names_in(definition.body) for definition in chances)
    formulas = [*reader.step, *reader.scope.facts]
    has_a_complement = any(complemented(part) == name for formula in formulas for part in formula.walk())
    reader.doubts += [f"{name} behind a bar may stand for its indicator"] * has_a_chance
    return _has_set_algebra(reader) or has_a_chance or has_a_complement


def _pattern(name: str, conditions: Sequence[Term]) -> str:
    return f"{name}({{}}{' | ' * bool(conditions)}{', '.join(['{}'] * len(conditions))})"


def mean(reader: Reader, body: Term, conditions: Sequence[Term] = ()) -> Term:
    """E[body | conditions]. Where one variable with a named law is all that is random, it is an integral."""
    random = [variable for variable in free(body) if variable.random]
    is_plain = not conditions and not any(
        isinstance(p, Density) or getattr(p, "head", "") == "E" for p in body.walk()
    )
    if len(random) == 1 and is_plain and set(free(random[0])) <= set(free(body)):
        name = reader.spelled.get(random[0])
        if name is not None and (law := stated_laws.law_for(reader, name)):
            return Notation(law.over(random[0], body), "E[{}]", (body,))
    return apply("E", body, *conditions)


def _value(reader: Reader, item: Node) -> Term:
    element = reader.glossary.element(item) if item.is_name else None
    if element and any(map(is_run, element.indices)) and str(item) not in reader.bound:
        if any(v.name.letter == item.letter for v in reader.bound.values()):
            return reader.value(item)
        return Variable(
            str(element.sequence),
            _indices(reader, element.indices),
            random=element.key in reader.choices.random,
        )
    return opaque(reader, item) if item.kind == "label" or item.is_dots else reader.value(item)


def _indices(reader: Reader, indices: Sequence[Node]) -> tuple[Term, ...]:
    return tuple(
        apply("range", *map(reader.value, i.items)) if is_run(i) else reader.value(i) for i in indices
    )


def outcome(reader: Reader, item: Node, variable: Node | None = None) -> Outcome:
    """`X = x`, or a value whose own name says which random variable takes it."""
    typed, value = item.items if item.marks == ("=",) else (variable or item, item)
    typed, value = (stepped := reader.glossary.with_steps(typed)), stepped if value is typed else value
    if not name_and_power(typed):
        inside = [name for name in names_in(typed) if name.kind == "name"]
        reader.doubts.append(f"it is not clear which variable takes the value {typed}")
        typed = inside[0] if len(inside) == 1 and typed.kind == "add" else typed
    element = reader.glossary.element(typed) if typed.is_name else None
    place = _place_among_values(reader, value)
    indexed = element.indices if element and not (place and value is typed) else ()
    name, indices = element.sequence if element else typed, _indices(reader, indexed)
    if place:
        return Outcome(str(name), indices, reader.value(place))
    capital = replace(name, text=name.text.upper()) if len(name.text) == 1 else name
    if item.marks != ("=",) and variable is None and _is_a_random_variable(reader, capital, bool(element)):
        name = capital
    reader.in_slots += value is typed
    try:
        return Outcome(str(name), indices, _value(reader, value))
    finally:
        reader.in_slots -= value is typed


def _place_among_values(reader: Reader, value: Node) -> Node | None:
    """In a sum of p(y | h_k) p(h_k) over k, the h_k may be the outcomes of one variable. This is the k."""
    element = reader.glossary.element(value)
    if not element or len(element.indices) != 1 or is_run(element.indices[0]):
        return None
    if not any(_is_summed_over(reader, part, element) for side in reader.step for part in side.walk()):
        return None
    letter = plain_name(value.letter)
    guess = f"the events {letter} are a partition" if is_event(value) else f"the {letter} list all outcomes"
    return reader.choose(Fork("guess", element.key), [None, element.indices[0]], lambda _: guess)


def _is_summed_over(reader: Reader, product: Node, element: Element) -> bool:
    """Whether a sum runs over the members of a sequence in a density that weighs its terms."""
    factors = product.args if product.kind == "term" else ()
    if all(factor.text != r"\sum" for factor in factors):
        return False
    weights = (
        brackets
        for before, name, brackets in zip(factors, factors[1:], factors[2:], strict=False)
        if brackets.is_bracket and name.is_name and before.text not in ("log", "ln")
        if is_probability(reader, name, brackets)
    )
    values = (x.items[-1] if x.marks == ("=",) else x for b in weights for x in split_at_bar(b)[0])
    return any(x.is_name and reader.scope.key(x) == element.key for x in values)


def _is_a_random_variable(reader: Reader, capital: Node, is_element: bool) -> bool:
    """Whether an x is a value of X: the text says that X is random, or writes X = x, X ~ q or p_X."""
    key = f"{capital}[1]" if is_element else str(capital)
    equated = [p.items[0] for f in reader.step for p in f.walk() if p.marks in (("=",), (r"\sim",))]
    equated += [x for f in reader.step for call in f.calls for x in _subscripted_variables(*call)]
    return key in reader.scope.random | reader.choices.random or any(
        reader.scope.key(x) == key for x in equated
    )


def _subscripted_variables(name: Node, brackets: Node) -> list[Node]:
    """The X and Y of p_{X|Y}(x | y)."""
    pieces = [
        part
        for piece in name.args
        for item in (piece.items if piece.marks else [piece])
        for part in item.factors
    ]
    are_capitals = all(
        piece.is_name and piece.letter.lstrip("\\")[:1].isupper() and piece.kind == "name" for piece in pieces
    )
    are_its_own = [p.letter for p in pieces] == [item.core.letter for item in brackets.items[: len(pieces)]]
    is_plausible = len(pieces) <= len(brackets.items) and (
        are_its_own or are_capitals and name.letter in "pfP"
    )
    return pieces if is_plausible else []


def _identity(reader: Reader, name: Node) -> tuple[str, tuple[Term, ...]]:
    """Which joint density a name is of, and at which parameters."""
    element = reader.glossary.element(name)
    labels = (
        [piece for piece in name.args if piece.kind in ("number", "word", "label")] if not element else []
    )
    values = element.indices if element else [piece for piece in name.args if piece not in labels]
    own = JOINT if name.text in OF_THE_JOINT else plain_name(name.text)
    own = str(element.sequence) if element and element.sequence.args else "_".join([own, *map(str, labels)])
    if _may_be_one_joint(reader) and reader.choose(
        ONE_JOINT, [False, True], lambda _: "all densities are of one joint law"
    ):
        return JOINT, ()
    return own, tuple(_value(reader, value) for value in values)


def _may_be_one_joint(reader: Reader) -> bool:
    """Authors write pi(theta | x), f(x | theta) and p(x) for one law, but q(z) and p(z) for two."""
    calls = {(n, b) for formula in reader.step for n, b in formula.calls if is_probability(reader, n, b)}
    names = {JOINT if name.text in OF_THE_JOINT and not name.args else str(name) for name, _ in calls}
    spellings = [str(brackets) for _, brackets in calls]
    others = {str(split_at_bar(b)[0]) for n, b in calls if n.letter == "q"}
    is_rival = any(str(split_at_bar(b)[0]) in others for n, b in calls if n.letter != "q") and len(others) > 0
    is_rival = is_rival and any(name.letter == "q" and "|" in b.marks for name, b in calls)
    is_element = any(reader.glossary.element(name) for name, _ in calls)
    # A q that weighs a mean of its own log is a variational family.
    own = ([b for n, b in side.calls if n.letter == "q"] for side in reader.step)
    weighs = any(len(found) > len(set(found)) for found in own)
    weighs = weighs or any(x.letter == "q" for side in reader.step for n, _ in side.calls for x in n.args)
    is_rival = is_rival or weighs and len({n.letter for n, _ in calls}) > 1
    return len(names) > 1 and len(set(spellings)) == len(spellings) and not is_rival and not is_element
