"""What acts on the factors after it: logs and their kin, sums, products and extremes."""

from dataclasses import replace
from typing import cast

from symbolic.elaboration.notation import sequences
from symbolic.elaboration.notation.calls import logistic
from symbolic.elaboration.notation.ranges import constraints_on, mind_other_ranges
from symbolic.elaboration.notation.sets import domain_of
from symbolic.elaboration.notation.stated_laws import stated_support
from symbolic.elaboration.notation.unknowns import opaque
from symbolic.elaboration.notation.vocabulary import OF_MATRICES, WORDS
from symbolic.elaboration.reader import Fork, Reader, rough_shape
from symbolic.syntax.names import ONE, bound_names, heads_and_filters, mentions, names_in
from symbolic.syntax.scanning import Unreadable
from symbolic.syntax.tree import ANGLES, NOTHING, Node, listed, related, term
from symbolic.terms import building
from symbolic.terms.binding import rewritten, substitute
from symbolic.terms.building import (
    INFINITY,
    MINUS_INFINITY,
    REALS,
    SUPPORT,
    TRUE,
    ZERO,
    apply,
    is_a,
    over,
)
from symbolic.terms.nodes import Array, Bind, Binder, Notation, Term

_BINDERS = {r"\sum": "sum", r"\prod": "product"}
_BASE = Fork("guess", "log")


def elementary(reader: Reader, operator: Node, body: Node) -> Term:
    name = operator.core.text
    exponent = operator.args[1] if operator.kind == "power" else NOTHING
    if name == "logit" and str(exponent) == "-1":
        return logistic(reader.value(body))
    if str(exponent) == "-1" and (inverse := WORDS.get(f"a{name}")) and not operator.core.args:
        return apply(inverse.name, reader.value(body))
    if operator.kind not in ("power", "word") or exponent and not exponent.text.isdigit():
        raise Unreadable("only a whole power of a function is read", operator.at)
    if body.kind == "power" and body.args[0].is_bracket and not exponent:
        # log(x)^2 is as often the square of the log as the log of the square.
        is_log = name in ("log", "ln")
        if (
            reader.either(operator, [False, True])
            if is_log and body.args[1].text in ("2", "3")
            else not is_log
        ):
            body, exponent = body.args
        elif body.args[0].args[0].is_name:
            reader.unlikely(f"the power in {operator}{body} is inside the log")
    x = reader.value(body)
    if name == "logit":
        value: Term = Notation(apply("log", over(x, building.difference(building.ONE, x))), "logit({})", (x,))
    elif name == "lg":
        raise Unreadable("the base of lg may be 2 or 10", operator.at)
    else:
        value = apply(OF_MATRICES.get(name) or WORDS[name].name, x)
    if operator.core.args:
        if name not in ("log", "ln") or operator.core.args[1:] or operator.core.args[0].kind == "label":
            raise Unreadable("cannot read this subscript", operator.at)
        (base,) = operator.core.args
        reader.doubts += [f"the base {base} of a log may have a particular value"] * (
            base.is_name and base.text != "e"
        )
        value = over(value, apply("log", reader.value(base)))
    elif name == "log" and reader.scope.document:
        is_arithmetic = all(other.text == "log" for other in names_in(*reader.step))
        bases = [0, 2, 10] if is_arithmetic else [0, 2] if "log_2" in reader.glossary.names else [0]
        bases = [2, 0] if reader.scope.redefines("base") else bases
        if base := reader.choose(_BASE, bases, lambda base: f"log is to the base {base or 'e'}"):
            value = over(value, apply("log", building.number(base)))
    return building.power(value, reader.value(exponent)) if exponent else value


def accumulated(reader: Reader, operator: Node, body: Node) -> Term:
    """A sum, a product or an extreme, over one variable or several."""
    variables, (heads, filters) = bound_names(operator), heads_and_filters(operator.args[0])
    if not variables:
        raise Unreadable(f"cannot tell what `{operator.text}` runs over", operator.at)
    is_joint = len(variables) > 1 and operator.text.startswith("arg")
    if (
        is_joint
        or operator.args[0].text == ANGLES
        or any(item.is_dots for item in [*heads, *filters])
        or (not operator.args[1] and _is_over_functions(reader, variables))
    ):
        return opaque(reader, term([operator, body]))
    limits = heads[-1] if heads[-1].is_condition else NOTHING
    if _compares_two_indices(reader, limits, body):
        own, filters = list(limits.items), [limits, *filters]
    elif len(limits.items) == 4:
        lower, i, j, upper = limits.items
        own = [replace(limits, args=(lower, limits.args[1], x, *limits.args[-2:])) for x in (i, j)]
        filters = [related(i, limits.marks[1], j), *filters]
    elif len(variables) > 1:
        is_shared = operator.text in _BINDERS or limits.marks == ("=",)
        own = [_for(limits, variables[-1], x) if is_shared or x == variables[-1] else x for x in variables]
    else:
        return _over_one(reader, operator, variables[0], limits, filters, body)
    last = Node("group", "{ }", (own[-1], Node("mark", ":"), *listed(filters).args)) if filters else own[-1]
    inner = [replace(operator, args=(below, operator.args[1])) for below in [*own[1:-1], last]]
    first = own[0] if own[0].is_condition else NOTHING
    return _over_one(
        reader,
        operator,
        bound_names(replace(operator, args=(own[0], NOTHING)))[0],
        first,
        [],
        term([*inner, listed([body])]),
    )


def _for(limits: Node, old: Node, new: Node) -> Node:
    return replace(limits, args=tuple(new if arg == old else arg for arg in limits.args)) if limits else new


def _is_over_functions(reader: Reader, variables: list[Node]) -> bool:
    return any(str(x) in reader.glossary.functions or not x.core.is_name for x in variables)


def _compares_two_indices(reader: Reader, limits: Node, body: Node) -> bool:
    """`i < j` runs over pairs, unless j is bound already or stands free elsewhere in the step."""
    if limits.marks not in ((r"\ne",), ("<",), (">",)) or not all(x.kind == "name" for x in limits.items):
        return False
    other = limits.items[1]
    is_index = (
        str(other) in reader.glossary.indices and str(other) not in reader.bound and mentions(body, other)
    )
    outside = sum(part == other for formula in reader.step for part in formula.walk())
    inside = sum(part == other for part in body.walk()) + 1
    return is_index and (outside <= inside or reader.either(limits, [True, False]))


def _over_one(reader: Reader, operator: Node, x: Node, limits: Node, filters: list[Node], body: Node) -> Term:
    binder = cast(Binder, _BINDERS.get(operator.text, operator.text))
    above, is_sum = operator.args[1], operator.text in _BINDERS
    counts = is_sum or any(mentions(piece, x) for name in names_in(body) for piece in name.args)
    if limits.marks == ("=",) and above:
        domain: Term = apply("range", reader.value(limits.items[1]), reader.value(above))
        first = limits.items[1]
        is_falling = above.text in ("0", "1") and (
            first.is_name or first.text.isdigit() and int(first.text) > 2
        )
        reader.doubts += [f"{x} may count down"] * is_falling
    elif limits.marks == ("=",) and not counts:
        raise Unreadable("cannot read these limits", operator.at)
    elif limits.marks == (r"\in",):
        domain = domain_of(reader, x, limits.items[1])
        if domain not in (SUPPORT, REALS) and limits.items[1].kind == "power":
            return opaque(reader, term([operator, body]))  # an orthant or a cube
    elif (
        limits
        and set(limits.marks) <= {"<", r"\le", ">", r"\ge", "="}
        and (len(limits.marks) == 2 or not above)
    ):
        domain = _between(reader, x, limits, body, counts)
    else:
        filters = [*filters, *[limits] * bool(limits)]
        ends = (ONE, above) if above else sequences.usual_range(reader, x, body)
        domain = apply("range", *map(reader.value, ends)) if ends else SUPPORT
    starts_unsaid = not (limits.marks in (("=",), (r"\in",)) or len(limits.marks) == 2)
    if starts_unsaid and is_a(domain, "range") and not any(x in name.args for name in names_in(body)):
        reader.doubts += [f"{x} may start from 0"] * (domain.args[0] == building.ONE and is_sum)
    for fact in reader.scope.stated("=") if is_sum else ():
        tied = (y for y in names_in(fact) if y != x and y.kind == "name" and not y.args and mentions(body, y))
        is_a_tie = x in fact.names and not fact.calls and all(x not in y.args for y in names_in(fact))
        reader.hazards += [
            f"{y} varies with {x}, since {fact}" for y in tied if is_a_tie and not mentions(above, y)
        ]
    if domain == SUPPORT:
        mind_other_ranges(reader, x, body)
        domain = (stated_support(reader, x, body, discrete=True) if is_sum else None) or (
            SUPPORT if is_sum else REALS
        )
        if (
            domain == REALS
            and isinstance(own := reader.type_of(x.core), Array)
            and own.columns != building.ONE
        ):
            domain = apply("definite matrices")
        if domain == REALS:
            domain = _of_an_extreme(reader, x, limits)
    if is_a(domain, "set") and (len(set(domain.args)) < len(domain.args) or names_in(limits.items[1])):
        raise Unreadable("the members of this set may coincide", limits.at)
    if filters and not is_sum or not all(item.is_condition for item in filters):
        return opaque(reader, term([operator, body]))
    if is_a(domain, "range") and binder in ("sup", "inf"):
        binder = (
            "max"
            if binder == "sup" and domain.args[1] != INFINITY
            else "min"
            if domain.args[1] != INFINITY
            else binder
        )

    def value() -> Term:
        whole = reader.value(body)
        test = building.all_of(*map(reader.condition, filters))
        return (
            whole
            if test == TRUE
            else apply("cases", whole, test, ZERO if binder == "sum" else building.ONE, TRUE)
        )

    bound = _from_one(reader.bind(binder, x, domain, value))
    size = None if limits or above else _dimension_along(bound)
    return replace(bound, domain=apply("range", building.ONE, size)) if size else bound


def _of_an_extreme(reader: Reader, x: Node, limits: Node) -> Term:
    """The interval that a claim's assumptions give the variable. Any other constraint is guessed idle."""
    stated = [*constraints_on(reader, x), *[limits] * (limits.marks == (r"\in",))]
    is_free_too = any(mentions(side, x) for side in reader.step)
    is_plain = reader.type_of(x.core) == "real" and not (reader.scope.document or is_free_too)
    if len(stated) == 1 and is_plain and x in stated[0].items:
        marks = set(stated[0].marks)
        if marks <= {"<", r"\le"} or marks <= {">", r"\ge"}:
            return _between(reader, x, stated[0], NOTHING, counts=False)
        if stated[0] is not limits and marks == {r"\in"}:
            return domain_of(reader, x, stated[0].items[1])
    reader.guesses += [f"the constraint {fact} does not bind" for fact in stated]
    reader.vague.append(f"{x} may range over less than all numbers")
    return REALS


def _from_one(bound: Bind) -> Bind:
    """A sum or a product from 0 over entries, in the index that counts them from 1."""
    k, shifted = bound.variable, building.plus(bound.variable, building.ONE)
    is_from_zero = is_a(bound.domain, "range") and bound.domain.parts[0] == ZERO
    is_along = is_from_zero and any(is_a(p, "entry") and shifted in p.args[1:] for p in bound.body.walk())
    if not is_along or bound.binder not in ("sum", "product"):
        return bound
    earlier = building.difference(k, building.ONE)
    moved, back = (substitute(part, {k: earlier}) for part in (bound.body, shifted))
    last = bound.domain.parts[1]
    size = (
        last.parts[0]
        if is_a(last, "+") and last.parts[1:] == (building.MINUS_ONE,)
        else building.plus(last, building.ONE)
    )
    return replace(
        bound,
        domain=apply("range", building.ONE, size),
        body=rewritten(moved, lambda t: k if t == back else t),
    )


def _dimension_along(bound: Bind) -> Term | None:
    """The length of the side of an array that the variable picks entries along."""
    for part in bound.body.walk():
        if (
            is_a(part, "entry", "row")
            and bound.variable in part.args[1:]
            and (shape := rough_shape(part.args[0]))
        ):
            return shape[part.args[1:].index(bound.variable)]
    return None


def _between(reader: Reader, x: Node, limits: Node, body: Node, counts: bool) -> Term:
    """The set that inequalities under a sign give: of whole numbers if the variable `counts`."""
    place = limits.items.index(x)
    ends: list[Term] = [MINUS_INFINITY, INFINITY]
    if (
        counts
        and (usual := sequences.usual_range(reader, x, body))
        and limits.items[1 - min(place, 1)].kind != "number"
    ):
        ends = list(map(reader.value, usual))
    elif counts:
        ends[0] = building.ONE
    strict = [True, True]
    for other, mark, is_after in [(place + 1, place, True), (place - 1, place - 1, False)]:
        if 0 <= other < len(limits.items):
            side = int((limits.marks[mark] in ("<", r"\le")) == is_after)
            ends[side], strict[side] = reader.value(limits.items[other]), limits.marks[mark] in "<>"
            if counts and strict[side]:
                ends[side] = building.plus(ends[side], building.number(1 - 2 * side))
    brackets = "[("[strict[0]] + "])"[strict[1]]
    return apply("range" if counts else "interval" + brackets * (brackets != "[]"), *ends)
