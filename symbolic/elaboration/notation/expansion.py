"""Writing out definitions."""

import re
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from itertools import pairwise

from symbolic.elaboration.definitions import Definition, signature, variable_of
from symbolic.elaboration.glossary import PROBABILITIES
from symbolic.elaboration.notation.vocabulary import is_expectation, is_particular
from symbolic.elaboration.reader import Fork, Reader, Value, raised
from symbolic.elaboration.scope import split_at_bar
from symbolic.syntax.names import UPWARD, call_of, is_ranked, is_run, mentions, name_and_power, names_in
from symbolic.syntax.scanning import Unreadable
from symbolic.syntax.statements import with_runs
from symbolic.syntax.tree import UPPER, Node, renamed, term
from symbolic.terms.binding import free, unfolded
from symbolic.terms.building import ZERO, all_of, apply, is_a, minus, number, plus, times
from symbolic.terms.nodes import Number, Term, Variable
from symbolic.terms.shapes import has_arrays
from symbolic.terms.text import text

DEEPEST = 30


def defined_name(reader: Reader, name: Node, exponent: Fraction) -> Term | None:
    """The value that a definition gives to a power of a name."""
    if reader.in_slots and reader.scope.document:
        return None
    element = reader.glossary.element(name)
    is_instance = len(name.args) == 1 and name.args[0].kind in ("number", "add") and name.args[0].text != "0"
    uses = [(str(name), name.args), *([(element.key, element.indices)] if element else [])]
    for key, arguments in [*uses, *[(f"{name.text}_", name.args)] * is_instance]:
        for definition in _best(reader, name, reader.scope.definitions.get(key, ())):
            pairs = list(zip(definition.parameters, arguments, strict=False))
            if element and any(old != new and reader.scope.pins(old) for old, new in pairs):
                return None
            value = _written_out(reader, definition, pairs)
            if value is None:
                return None
            if exponent % definition.power and _is_negative(reader, name):
                return raised(minus(raised(value, 1 / definition.power)), exponent)
            return raised(value, exponent / definition.power)
    return None


def _is_negative(reader: Reader, name: Node) -> bool:
    """A formula for a square leaves the sign open. Nobody means a negative standard deviation, though."""
    key, with_property = reader.scope.key(name), reader.scope.with_property
    ordered = [
        pair if UPWARD[mark] else pair[::-1]
        for fact in reader.scope.facts
        for mark, pair in zip(fact.marks, pairwise(fact.items), strict=False)
        if mark in UPWARD
    ]
    if key in with_property("positive", "nonnegative") or any(
        large == name and small.kind == "number" for small, large in ordered
    ):
        return False
    if key in with_property("negative") or any(
        small == name and re.fullmatch(r"0|-[\d.]+", str(large)) for small, large in ordered
    ):
        return True
    signs = [False] if name.letter == r"\sigma" else [False, True]
    is_negative = reader.choose(Fork("guess", f"sign of {name}"), signs)
    reader.guesses.append(f"{name} is {'negative' if is_negative else 'not negative'}")
    return is_negative


def _best(reader: Reader, name: Node, known: Sequence[Definition]) -> Sequence[Definition]:
    """The newest, unless that is of the last member, and the one before it has this very name."""
    is_of_the_last = known[1:] and any(str(x) in reader.glossary.counts for x in known[0].parameters)
    return known[1:2] if is_of_the_last and known[0].head != name == known[1].head else known[:1]


def definition_for(reader: Reader, name: Node, brackets: Node) -> Definition | None:
    known = reader.scope.definitions
    general = (
        d
        for d in known.get(signature(reader.glossary, name, brackets), ())
        if _fits(reader, d, brackets) and _is_of_a_peer(d.head.factors[0], name)
    )
    return next(iter(known.get(str(term([name, brackets])), ())), None) or next(general, None)


def _is_of_a_peer(own: Node, name: Node) -> bool:
    """A formula for F_{X_i} serves the other members of X, and no order statistic or other variable."""
    pairs = ((old, new) for old, new in zip(own.args, name.args, strict=False) if old.is_name and old.args)
    return all(old == new or old.text == new.text and not is_ranked(new) for old, new in pairs)


def defined_call(reader: Reader, name: Node, brackets: Node) -> Term | None:
    definition = definition_for(reader, name, brackets)
    if definition is None:
        return None
    pairs = list(zip(definition.parameters, _arguments(brackets), strict=False))
    jacobians: list[Term] = []
    if reader.glossary.is_density(name):
        outcomes = pairs[: len(split_at_bar(brackets)[0])]
        jacobians = [j for old, new in outcomes if (j := _jacobian(reader, old, new)) is not None]
        # To be given sigma is to be given its square.
        pairs = [(old, new) for old, new in pairs if old == new or old.core != new.core]
    own, here = (reader.glossary.element(n) for n in (definition.head.factors[0], name))
    pairs += zip(own.indices, here.indices, strict=True) if own and here else []
    newest = reader.scope.definitions[definition.keys[0]][0]
    if newest.body != definition.body and newest.parameters == definition.parameters:
        reader.doubts.append(f"{definition.head} has had another formula since")
        reader.guesses.append(f"{definition} still holds")
    # F(m) = 1/2 more likely speaks of one m than of a constant F.
    is_a_value = not names_in(definition.body) and bool(definition.parameters)
    points = reader.scope.with_property("particular")
    if any((is_a_value or _is_a_point(old) or str(old) in points) and old != new for old, new in pairs):
        reader.doubts.append(f"the formula for {definition.head} may hold at that point only")
        reader.guesses.append(f"{definition} holds at every point")
    if _may_be_another_density(reader, name, pairs):
        reader.doubts.append(f"{term([name, brackets])} may have a formula of its own")
        reader.guesses.append(f"{term([name, brackets])} has the formula of {definition.head}")
    value = _written_out(reader, definition, pairs)
    return None if value is None else times(value, *jacobians) if jacobians else value


def _may_be_another_density(reader: Reader, name: Node, pairs: Sequence[tuple[Node, Node]]) -> bool:
    """The letter of a prior, or of a joint law and its marginals, serves many densities."""
    lengths = {len(brackets.items) for brackets in reader.glossary.calls.get(str(name), ())}
    is_shared = name.text == r"\pi" or name.text == "f" and len(lengths) > 1
    others = (new for old, new in pairs if old.is_name and new.is_name and old.letter != new.letter)
    return is_shared and reader.scope.document and any(str(x) not in reader.bound for x in others)


def _jacobian(reader: Reader, old: Node, new: Node) -> Term | None:
    """The factor that turns a density of one power of a positive name into that of another."""
    first, second = name_and_power(old), name_and_power(new)
    if not (first and second) or first[0] != second[0] or first[1] == second[1]:
        return None
    careless = f"the density of {old} is meant as that of {new}"
    if reader.choose(Fork("guess", f"density of {old}"), [False, True], lambda _: careless):
        return None
    return times(number(abs(first[1] / second[1])), raised(reader.value(first[0]), first[1] - second[1]))


def _arguments(brackets: Node) -> list[Node]:
    return [item.items[1] if item.marks == ("=",) else item for item in brackets.items]


def _is_a_point(name: Node) -> bool:
    """Whether a name is marked as one point, as x_0 and x^* are."""
    return name.is_name and is_particular(name) and (bool(name.args) or len(name.text) > 1)


def _fits(reader: Reader, definition: Definition, brackets: Node) -> bool:
    """A formula for all the data y is none for one y_i, nor the other way round."""
    call, arguments = call_of(definition.head), _arguments(brackets)
    if call is None or len(arguments) != len(definition.parameters) or any(a.is_condition for a in arguments):
        return False
    if not all(map(partial(_has_that_law, reader, definition), call[1].items, brackets.items)):
        return False
    for old, new in zip(definition.parameters, arguments, strict=True):
        is_whole = old.is_name and any(_is_part_of(reader, name, old) for name in names_in(definition.body))
        if old != new and (is_whole or _is_a_function(reader, definition, old) and not new.is_name):
            return False
        # What ties two functions at one iterate w_t says nothing of them at every w.
        if old.is_name and old.args and not new.args and call_of(definition.body):
            return False
        if reader.glossary.is_density(call[0]) and old.is_name and new.is_name and old.args and old != new:
            elements = reader.glossary.element(old), reader.glossary.element(new)
            if None in elements:
                return False
    is_unused = [
        old != new and not mentions(definition.body, old.core)
        for old, new in zip(definition.parameters, arguments, strict=True)
    ]
    # The probability of one event says nothing of another's.
    is_of_events = call[0].letter in PROBABILITIES[1:5] and any(
        x.letter.isupper() for x in definition.parameters
    )
    return not ((reader.scope.document or is_of_events) and any(is_unused))


def _has_that_law(reader: Reader, definition: Definition, old: Node, new: Node) -> bool:
    """A formula for P(X_i = k) serves another member only if it is for every i and is free of i.

    One for P(X = n) serves no other value if the law of X has n as a parameter.
    """
    if old.marks != ("=",) or old == new:
        return True
    (own, value), other = old.items, variable_of(new)
    if (stated := reader.scope.law_of(own)) and value in names_in(stated.law):
        return False
    if new.marks != ("=",) or own == other:
        return True
    is_for_all = all(str(i) in reader.glossary.indices and not mentions(definition.body, i) for i in own.args)
    return own.is_name and own.text == other.text and is_for_all and not is_ranked(other)


def _is_a_function(reader: Reader, definition: Definition, parameter: Node) -> bool:
    """Whether the body calls a parameter, as that of KL(q || p) does."""
    is_called = any(name == parameter for name, _ in definition.body.calls)
    return is_called and str(parameter) in reader.glossary.functions


def _is_part_of(reader: Reader, name: Node, whole: Node) -> bool:
    is_element = reader.glossary.element(name) is not None or name.text.startswith(r"\bar")
    return name != whole and name.letter == whole.letter and not whole.args and is_element


def _written_out(reader: Reader, definition: Definition, pairs: Sequence[tuple[Node, Node]]) -> Term | None:
    key = definition.keys[0]
    if key in reader.defining:
        if not reader.scope.document:
            raise Unreadable(f"{definition.head} is defined in terms of itself", definition.head.at)
        reader.doubts.append(f"the definition of {definition.head} goes round in a circle")
        return None
    if len(reader.defining) > DEEPEST:
        raise Unreadable(f"definitions nest more than {DEEPEST} deep", definition.head.at)
    if _is_a_moment_of_what_varies(reader, definition):
        return None
    if reader.scope.document and reader.moving and _adds_noise(reader, definition):
        return None
    functions = {old: new for old, new in pairs if _is_a_function(reader, definition, old)}
    values = _values(reader, [(old, new) for old, new in pairs if old not in functions])
    captured = [k for k, v in reader.bound.items() if k not in values and _uses(reader, definition, v.name)]
    is_hidden = any(not mentions(definition.head, reader.bound[k].name) for k in captured)
    is_a_density = (call := call_of(definition.head)) and call[0].letter in PROBABILITIES[:5]
    is_forced = (is_hidden or _moves(reader, definition)) and not is_a_density
    is_forced = is_forced and not _is_an_outcome(reader, definition.head)

    if not (is_forced or reader.writes_out(key)):
        return None
    # A variable that is bound here may be the one that the definition speaks of, or only share its letter.
    fork = Fork("guess" if reader.scope.document else "notation", key, definition.body.at)
    if captured and (not is_hidden or reader.choose(fork, [True, False], _apart(reader, definition))):
        values = {k: reader.bound[k] for k in captured} | values
    value = _body(reader, definition, values, functions)
    if value is not None:
        _mind_the_normaliser(reader, definition, {old.core for old, new in pairs if old != new})
    if value is None or definition.exact:
        return value
    factor = Variable(f"c({definition.head})")
    if definition.is_shifted:
        return plus(value, factor)
    reader.implied.append(apply(">", factor, ZERO))
    return times(factor, value)


def _mind_the_normaliser(reader: Reader, definition: Definition, changed: set[Node]) -> None:
    """The constant of a ∝, or a density's factor with no formula, depends on all but the head's variables."""
    call = call_of(definition.head)
    is_a_density = bool(call and reader.glossary.is_density(call[0]))
    unexplained = _lone_factors(reader, definition) if is_a_density and definition.exact else []
    if definition.exact and not unexplained:
        return
    own = {variable_of(i).core.letter for i in (split_at_bar(call[1])[0] if call else definition.head.args)}
    inside = (n for d in _reached(reader, definition) for n in names_in(d.body) if mentions(d.body, n))
    slopes = (part for side in reader.step for part in side.walk() if part.kind == "derivative")
    moved = changed | {x.core for slope in slopes for x in slope.args[1:]}
    factor = unexplained[0] if unexplained else f"what {definition} leaves out"
    for x in (
        n
        for n in dict.fromkeys(inside)
        if own and n.kind == "name" and n.letter not in own and n not in unexplained
    ):
        if x in moved and is_a_density and not unexplained:
            reader.hazards.append(f"{factor} varies with {x}")
        elif x in moved or str(x) in reader.bound or reader.scope.key(x) in reader.moving:
            reader.guesses.append(f"{factor} is free of {x}")


def _lone_factors(reader: Reader, definition: Definition) -> list[Node]:
    """The C of `p(x) = C f(x)`, or the Z that divides it, if nothing else speaks of that letter."""
    factors = (f.args[1] if f.kind == "frac" else f for f in definition.body.factors)
    parts = [*definition.head.walk(), *definition.body.walk()]
    return [
        f
        for f in factors
        if f.kind == "name" and not f.args and f.letter[:1].isupper() and parts.count(f) == 1
        if str(f) not in reader.scope.definitions
        and str(f) not in reader.glossary.functions | reader.glossary.counts
    ]


def _apart(reader: Reader, definition: Definition) -> Callable[[bool], str] | None:
    return (lambda _: f"{definition.head} is held fixed") if reader.scope.document else None


def _body(
    reader: Reader, definition: Definition, values: dict[str, Value], functions: dict[Node, Node]
) -> Term | None:
    reader.defining.append(definition.keys[0])
    try:
        with reader.binding(values, hiding=True):
            value = reader.value(renamed(definition.body, functions))
            changed = [v.name for key, v in values.items() if text(v.term) != key]
            about = (c for c in definition.conditions if any(mentions(c, name) for name in changed))
            if conditions := [c for c in about if not _holds_of_data(c, values)]:
                reader.vague += [
                    f"{definition.head} has that formula on a part of its range only"
                ] * reader.scope.document
                value = apply("cases", value, all_of(*map(reader.condition, conditions)))
    except Unreadable:
        if not reader.scope.document:
            raise
        reader.doubts.append(f"the definition of {definition.head} could not be read")
        if _moves(reader, definition) and definition.head.is_name:
            reader.hazards.append(reader.doubts[-1])
        return None
    finally:
        reader.defining.pop()
    reader.used.append(definition)
    if not reader.scope.document and not definition.parameters:
        reader.implied += [c for c in needs(unfolded(value)) if not any("#" in v.name for v in free(c))]
    return apply("exp", value) if definition.is_of_log else value


def _holds_of_data(condition: Node, values: dict[str, Value]) -> bool:
    """An observation x_i lies in the fixed set that a formula in x is given for."""
    value = values.get(str(condition.items[0])) if condition.marks == (r"\in",) else None
    is_a_datum = value is not None and isinstance(value.term, Variable) and bool(value.term.indices)
    return is_a_datum and not names_in(condition.items[1])


def needs(value: Term) -> Iterator[Term]:
    """What follows from saying that a quotient, a root or a log has a value."""
    if not is_a(value, "+", "*", "^", "log", "exp") or has_arrays(value):
        return
    x, exponent = value.args[0], value.args[-1]
    if value.head == "log":
        yield apply(">", x, ZERO)
    elif value.head == "^" and isinstance(exponent, Number) and free(x):
        yield from [apply(">=", x, ZERO)] * (exponent.value.denominator > 1)
        yield from [apply("!=", x, ZERO)] * (exponent.value < 0)
    for arg in value.args:
        yield from needs(arg)


def _values(reader: Reader, pairs: Sequence[tuple[Node, Node]]) -> dict[str, Value]:
    values = {}
    for parameter, argument in pairs:
        if found := name_and_power(parameter):
            name, exponent = found
            values[str(name)] = Value(name, reader.value(argument), exponent)
            if len(name.args) == len(argument.args) and argument.is_name:
                # p(y_j | theta) by a formula for p(y_i | theta) puts j for every i.
                indices = [(a, b) for a, b in zip(name.args, argument.args, strict=True) if a != UPPER]
                values = (
                    _values(reader, [(a, b) for a, b in indices if str(a) in reader.glossary.indices])
                    | values
                )
    return values


def _reached(reader: Reader, definition: Definition) -> list[Definition]:
    """The definition, and those of the names in it."""
    if definition in reader.scope.memory:
        return reader.scope.memory[definition]
    found = reader.scope.memory[definition] = [definition]
    for one in found:
        keys = (key for name in names_in(one.body) for key in (str(name), reader.scope.key(name)))
        others = (other for key in keys for other in reader.scope.definitions.get(key, ())[:1])
        found += [other for other in dict.fromkeys(others) if other not in found]
    return found


def _uses(reader: Reader, definition: Definition, name: Node) -> bool:
    return any(mentions(d.body, name) and name not in d.parameters for d in _reached(reader, definition))


def _is_a_moment_of_what_varies(reader: Reader, definition: Definition) -> bool:
    """After `m = E[x]`, m is a constant in a density of x."""
    call = call_of(definition.body)
    if not call or not is_expectation(*call) or call[0].args or call[1].marks or not call[1].args[0].is_name:
        return False
    return str(call[1].args[0]) in (*reader.moving, *reader.bound)


def _is_an_outcome(reader: Reader, name: Node) -> bool:
    """An equation for what a density is of, or is given, states a model and gives no value to put in."""
    calls = (call for formula in reader.step for call in formula.calls)
    return any(
        name in brackets.items
        and reader.glossary.is_density(own)
        or brackets.items[0] == name
        and brackets.marks[:1] == (";",)
        for own, brackets in calls
    )


def _adds_noise(reader: Reader, definition: Definition) -> bool:
    """`y = f(w) + noise` states a model. The data y do not vary with w."""
    *signal, noise = definition.body.terms
    is_noise = noise.letter in (r"\epsilon", r"\varepsilon") or reader.scope.key(noise) in reader.scope.random
    is_absent = not any(mentions(side, noise) for side in reader.step)
    return bool(signal) and definition.head.is_name and noise.is_name and is_noise and is_absent


def _moves(reader: Reader, definition: Definition) -> bool:
    """A name that varies with a variable of the step cannot be left as a constant."""
    if not reader.moving:
        return False
    call = call_of(definition.head)
    shown = with_runs([variable_of(item) for item in call[1].items]) if call else []
    own = {name.core.letter for name in shown if not any(map(is_run, name.args))}
    inside = (n for d in _reached(reader, definition) for n in names_in(d.body) if mentions(d.body, n))
    return any(reader.scope.key(name) in reader.moving and name.letter not in own for name in inside)
