"""Integrals, derivatives, differentials and limits."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import cast

from symbolic.elaboration.notation import names, vector_laws
from symbolic.elaboration.notation.expansion import definition_for
from symbolic.elaboration.notation.ranges import mind_other_ranges, moved_by_a_limit, natural_range
from symbolic.elaboration.notation.sets import domain_of
from symbolic.elaboration.notation.simplex import over_the_simplex
from symbolic.elaboration.notation.stated_laws import stated_support
from symbolic.elaboration.notation.unknowns import opaque
from symbolic.elaboration.notation.vocabulary import ELEMENTARY
from symbolic.elaboration.reader import Fork, Reader, Value, is_array, is_vector, raised
from symbolic.elaboration.sources import defining_variables, replaced_by
from symbolic.syntax.names import call_of, is_ranked, mentions, name_and_power, names_in
from symbolic.syntax.scanning import Unreadable
from symbolic.syntax.tree import NOTHING, Node, bare, listed, plain_name, term
from symbolic.terms.binding import depends, free, free_in, fresh, substitute
from symbolic.terms.building import REALS, SUPPORT, ZERO, apply, difference, is_a, number, over, plus, times
from symbolic.terms.nodes import Bind, Binder, Call, Density, Derivative, Notation, Term, Variable

# The other layouts are tried only where the shapes do not fit the first.
LAYOUT = Fork("guess", "layout")
_LAYOUTS = ("", "a gradient is a row", "a Jacobian has a row for each entry of the variable")
MATRIX_LAYOUT = Fork("guess", "layout in a matrix")
_IN_A_MATRIX = ("", "the derivative in a matrix has the shape of its transpose")


def integral(reader: Reader, node: Node) -> Term:
    below, above, body, variable = node.args
    measure = call_of(variable)
    x = measure[1].items[0] if measure else variable or _only_variable(reader, node)
    if not name_and_power(reader.glossary.with_steps(x)):
        return opaque(reader, node)
    if not measure and (above or x.args) and _is_a_process(x):
        return opaque(reader, node)
    if above and not below:
        raise Unreadable("this integral has no lower limit", node.at)
    if above:
        domain: Term = apply("interval", reader.value(below), reader.value(above))
    elif below.kind == "relation" and below.marks[0] in (r"\succ", r"\in") and below.items[0] == x:
        is_member = below.marks[0] == r"\in"
        domain = domain_of(reader, x, below.items[1]) if is_member else apply("definite matrices")
    elif below.is_condition:
        return opaque(reader, node)
    else:
        domain = domain_of(reader, x, below)
    _mind_ties(reader, x.core, body, reader.doubts)
    defined = [name for name, brackets in body.calls if definition_for(reader, name, brackets)]
    if reader.scope.document and defined and below.text == "-":
        reader.doubts.append(f"the formula for {defined[0]} may hold on its support only")
    found = reader.bind("integral", x, domain, lambda: times(reader.value(body), *_weight(reader, measure)))
    is_a_measure = x.letter in ("P", "Q", "F", "G", r"\mathbb{P}") or x.text in (r"\mu", r"\nu") and not above
    if is_a_measure and not measure and free(found.body) and not depends(found.body, found.variable):
        return opaque(reader, node)
    if below.kind == "power" and below.args[0].text.startswith(r"\mathbb{R}") and not measure:
        reader.misfits += [("a point of several dimensions", found.variable)] * (
            found.variable.type == "real"
        )
    if is_array(found.variable) and reader.scope.key(x.core) not in reader.scope.dimensions:
        reader.vague.append(f"the dimension of {x} is not stated")
    has_shares = any(vector_laws.is_dirichlet(name) for name, _ in body.calls)
    if (below.letter == r"\Delta" or not below and has_shares) and (shares := over_the_simplex(found)):
        return shares
    if domain != SUPPORT:
        return found
    mind_other_ranges(reader, x, body)
    whole = stated_support(reader, x, body, discrete=False) or natural_range(reader, found, x)
    return replace(found, domain=whole)


def _is_a_process(x: Node) -> bool:
    """Between two times, dW and dX_t make a stochastic integral."""
    return x.text in ("W", "B") or x.letter.isupper() and [str(time) for time in x.args] in (["s"], ["t"])


def _only_variable(reader: Reader, node: Node) -> Node:
    """With no differential, the variable is the name below the sign, or the one that stands nowhere else."""
    below, above, integrand, _ = node.args
    if below.kind == "name" and not above and mentions(integrand, below):
        return below
    rest = [replace(node, args=(below, above, NOTHING, NOTHING))]
    counts = [
        (
            name,
            *(
                sum(part == name for f in formulas for part in f.walk())
                for formulas in (reader.step, [node], rest)
            ),
        )
        for name in names_in(node.args[2])
        if name.kind == "name"
        and name.text not in ("e", r"\pi")
        and str(name) not in reader.glossary.functions
    ]
    own = [name for name, everywhere, inside, in_limits in counts if everywhere <= inside and not in_limits]
    if not own or own[1:] and not reader.scope.document:
        raise Unreadable("expected a differential such as dx", node.end)
    own.sort(key=lambda name: name.text not in "xyzt")
    x = reader.choose(Fork("notation", "differential", node.at), own)
    reader.guesses += [f"the integral is over {x}"] * bool(own[1:])
    return x


def _weight(reader: Reader, measure: tuple[Node, Node] | None) -> list[Term]:
    """What dF(x) is, times dx: the derivative of a formula, a density, or an unknown positive weight."""
    if measure is None:
        return []
    name, brackets = measure
    x = reader.value(brackets.items[0])
    if definition_for(reader, name, brackets) and isinstance(x, Variable):
        reader.moving.add(str(brackets.items[0]))
        value = reader.value(Node("call", "", measure))
        reader.hazards += [f"{name} may jump"] * any(
            getattr(p, "head", "") in ("cases", "indicator", "floor") for p in value.walk()
        )
        return [Derivative(value, x)]
    if name.letter in ("P", "Q", r"\mathbb{P}", "F", r"\Pi") or "|" in brackets.marks:
        letter = {"F": "p", r"\Pi": r"\pi"}.get(
            name.letter, name.letter.lower()[-1:] if len(name.letter) == 1 else "p"
        )
        return [reader.value(Node("call", "", (replace(name, text=letter, kind="name"), brackets)))]
    arguments = [reader.value(item) for item in brackets.items]
    weight = Call(f"d{name}", tuple(arguments))
    general = [Variable(f"u{n}", type=getattr(a, "type", "real")) for n, a in enumerate(arguments)]
    positive: Term = apply(">", replace(weight, args=tuple(general)), ZERO)
    for variable in general:
        positive = Bind("all", variable, REALS, positive)
    reader.implied.append(positive)
    return [weight]


def _mind_ties(reader: Reader, x: Node, body: Node, notes: list[str]) -> None:
    """Where a definition or an equation ties x to other names of the body, those cannot be held fixed."""
    if (source := replaced_by(reader.scope, x)) and mentions(body, source):
        reader.hazards.append(f"{source} varies with {x}")
    others = defining_variables(reader.scope, x)
    if reader.scope.document and notes is reader.doubts:
        others = [name for name in others if name in reader.glossary.integrated]
    if any(mentions(body, name) for name in others) and len(others) < 3:
        notes.append(f"{x} is a function of other variables here")
    for fact in reader.scope.facts:
        # An equation of functions holds for every x, and one of arrays mostly says what kind they are.
        is_a_tie = fact.marks == ("=",) and mentions(fact, x) and not any(fact.calls)
        tied = [n for n in names_in(fact) if n != x and mentions(body, n) and reader.type_of(n) == "real"]
        if is_a_tie and tied and fact not in reader.step:
            reader.hazards.append(f"{tied[0]} varies with {x}, since {fact}")


def derivative(reader: Reader, body: Node, variables: Sequence[Node]) -> Term:
    if len(variables) > 1:
        # The transposed variable of a Hessian runs along its columns, as the one taken last does.
        variables = sorted(variables, key=lambda x: _upright(x) is x)
        body = Node("derivative", "", (body, *variables[1:]), body.at)
    typed = _upright(variables[0])
    found = name_and_power(typed)
    if found is None or str(found[0]) in reader.glossary.functions - reader.glossary.variables:
        return opaque(reader, Node("derivative", "", (body, *variables[:1]), body.at))
    name, exponent = found
    if _is_another_state(reader, bare(body), name):
        return opaque(reader, Node("derivative", "", (body, *variables[:1]), body.at))
    body, point = _at_its_parameter(reader, body, name)
    _mind_a_curve(reader, body, name)
    bound = reader.bound.get(str(name))
    x = names.variable(reader, name)
    if (
        is_a(x, "entry")
        and exponent == 1
        and not is_array(reader.value(body))
        and isinstance(x.args[0], Variable)
    ):
        return apply("entry", Derivative(reader.value(body), x.args[0]), *x.args[1:])
    if not isinstance(x, Variable):
        return opaque(reader, Node("derivative", "", (body, *variables[:1]), body.at))
    at = x if x.indices and point == name and not bound else reader.value(point)
    _mind_ties(reader, name, body, reader.hazards)
    _mind_shorthands(reader, name, body)
    reader.moving.add(reader.scope.key(name))
    inner = x if at == x else replace(x, name=f"{name}#at{reader.next_count()}", indices=())
    with reader.binding({str(name): Value(name, inner)} if at != x or bound else {}):
        value = reader.value(body)
    if (source := replaced_by(reader.scope, name)) and any(v.name == str(source) for v in free(value)):
        reader.hazards.append(f"{source} varies with {name}")
    if name.args and (whole := _whole_of(name, value)):
        reader.hazards.append(f"{whole} may vary with {name}")
    if is_array(x) and (entry := _entry_of(reader, name, value)):
        reader.hazards.append(f"{entry} may be an entry of {name}")
    if bound and any(
        is_a(part, "indicator", "sign", "floor") and depends(part, inner) for part in value.walk()
    ):
        reader.warn(f"the derivative in {name} may have a point mass at a jump")
    if is_vector(value) and is_vector(x) and bare(body).kind != "derivative":
        reader.doubts.append("a Jacobian may be laid out either way")
    if not depends(value, inner) and (names_in(body) or reader.scope.document):
        if not bare(body).is_name:
            reader.doubts.append(f"{body} does not show {name}, so its derivative may be 0")
        return opaque(reader, Node("derivative", "", (body, *variables[:1]), body.at))
    slope: Term = Derivative(value, inner)
    if exponent != 1 and is_array(x):
        return opaque(reader, Node("derivative", "", (body, *variables[:1]), body.at))
    if at != x:
        shown = fresh(replace(inner, name=str(name)), [value])
        slope = Bind("at", shown, at, Derivative(substitute(value, {inner: shown}), shown))
    is_turned = is_vector(x) and reader.choices.ways.get(LAYOUT) == 1 + is_array(value)
    if (
        is_turned
        and reader.choose(LAYOUT, _LAYOUTS, str)
        or typed is not variables[0]
        and not is_array(value)
    ):
        return apply("transpose", slope)
    is_in_a_matrix = is_array(x) and not is_vector(x) and reader.scope.redefines("layout")
    if is_in_a_matrix and reader.choose(MATRIX_LAYOUT, _IN_A_MATRIX, str):
        return apply("transpose", slope)
    return slope if exponent == 1 else over(slope, times(number(exponent), raised(at, exponent - 1)))


def _is_another_state(reader: Reader, state: Node, x: Node) -> bool:
    """Who differentiates h_t in h_{t-1} has a recurrence in mind."""
    own, other = (reader.glossary.element(name) for name in (state, x))
    if not (own and other and own.key == other.key and own != other) or own.key in reader.scope.definitions:
        return False
    return str(state) not in reader.scope.definitions and names_in(*own.indices) == names_in(*other.indices)


def _mind_a_curve(reader: Reader, body: Node, x: Node) -> None:
    """The derivative of f(x, y) in x may be partial or total, where the text makes y a function of x."""
    arguments = call[1].items if (call := call_of(bare(body))) else ()
    for y in (y for y in arguments if x in arguments and y != x):
        if any(mentions(d.body, x) for d in reader.scope.definitions.get(str(y), ())[:1]):
            reader.warn(f"the derivative of {body} may hold {y} fixed, or not")


def _mind_shorthands(reader: Reader, x: Node, body: Node) -> None:
    """The q of E_q is the q_x beside it, and an index that a product repeats may be summed over."""
    moved = {name.letter for name in names_in(body) if any(mentions(piece, x) for piece in name.args)}
    moved |= {name.letter for name, brackets in body.calls if x in brackets.items}
    for name in names_in(body):
        labels = [piece.text for piece in name.args if piece.is_name and not piece.args]
        for label in moved & {*labels, name.text.partition("^")[2]} & {"q", "p", r"\pi"}:
            reader.hazards.append(f"{name} may vary with {x}, as {plain_name(label)} does")
    for product in (part for part in body.walk() if part.kind == "term" and x.args):
        indices = [i for factor in product.args if factor.is_name for i in factor.args if i not in x.args]
        is_summed = any(part.kind == "operator" for side in reader.step for part in side.walk())
        if not is_summed and any(i.kind == "name" and indices.count(i) > 1 for i in indices):
            reader.doubts.append("a repeated index may be summed over")


def _upright(x: Node) -> Node:
    return x.args[0] if x.kind == "transpose" or x.kind == "power" and x.args[1].text == "T" else x


def _whole_of(element: Node, value: Term) -> str:
    """What stands in the value for all the x_i at once: their mean, a run of them, or the x of f(x)."""
    letter = plain_name(element.letter)
    calls = [part for part in value.walk() if isinstance(part, Call | Density)]
    arguments = [v.name for v in free_in(calls) if v.name == letter and not v.indices and v.type == "real"]
    is_an_entry = element.text == element.letter and element.args[0].text in tuple("123456789")
    arguments += [v.name for v in free(value) if is_an_entry and v.name == letter and is_array(v)]
    summaries = [v.name for v in free(value) if v.name in (f"{letter}_bar", f"{letter}:")]
    ranked = [v.name for v in free(value) if re.match(rf"{re.escape(letter)}_(\(|max|min)", v.name)]
    ranked = [] if is_ranked(element) else sorted(ranked)
    return next(iter([*arguments, *summaries, *ranked]), "").rstrip(":")


def _entry_of(reader: Reader, array: Node, value: Term) -> Node | None:
    """A number in the value that has the array's letter and a subscript. A w_0 is a bias beside w."""
    numbers = (reader.spelled.get(v) for v in free_in([value]) if not is_array(v))
    alike = (x for x in numbers if x and not array.args and x.text == array.letter and x.args)
    return next((x for x in alike if x.args[0].text != "0" and x.args[0].kind != "word"), None)


def _at_its_parameter(reader: Reader, body: Node, name: Node) -> tuple[Node, Node]:
    """dL(m)/dx is the derivative of L(x) at m, and dL/dx is that of L(x) at x."""
    if body.kind == "derivative" and body.args[0]:
        inner, point = _at_its_parameter(reader, body.args[0], name)
        return replace(body, args=(inner, *body.args[1:])), point
    if bare(body).is_name and str(bare(body)) not in reader.scope.definitions:
        calls = (
            term([bare(body), brackets])
            for brackets in reversed(reader.glossary.calls.get(str(bare(body)), ()))
        )
        return next((call for call in calls if mentions(call, name)), body), name
    call = call_of(body)
    definition = call and not mentions(body, name) and definition_for(reader, *call)
    for place, parameter in enumerate(definition.parameters if definition else ()):
        own, given = name_and_power(parameter), call and name_and_power(call[1].items[place])
        if call and own and given and own[0] == name and own[1] == given[1]:
            items = list(call[1].args)
            items[2 * place] = parameter
            return term([call[0], replace(call[1], args=tuple(items))]), given[0]
    return body, name


def gradient(reader: Reader, operator: Node, body: Node) -> Term:
    r"""`\nabla_w f`, `\partial_x f`, and `\nabla f(w)` in the one argument of f."""
    last = body.factors[-1]
    if last.kind == "transpose" and not is_array(
        reader.value(inner := term([*body.factors[:-1], last.args[0]]))
    ):
        return apply("transpose", gradient(reader, operator, inner))
    order = operator.args[1].text if operator.kind == "power" else "1"
    variables = operator.core.args
    arguments = [item for _, brackets in body.calls for item in brackets.items if item.is_name]
    # With no subscript, it is f's own gradient that is taken at g(x).
    points = (x for name, b in body.calls if name.text not in ELEMENTARY for x in b.items if not x.is_name)
    if not variables and len(set(arguments)) == 1 and not any(mentions(x, arguments[0]) for x in points):
        variables = (arguments[0],)
    if order not in ("1", "2") or not variables or not all(x.core.is_name for x in variables):
        return opaque(reader, term([operator, listed([body])]))
    if str(variables[0]) in reader.glossary.indices:
        return opaque(reader, term([operator, listed([body])]))
    return derivative(reader, body, variables * (int(order) if len(variables) == 1 else 1))


def differential(reader: Reader, name: Node) -> Term:
    """du, by the chain rule where u is defined by variables whose differentials are in the step."""
    others = [x for x in differentials_in(reader.step) if x != name]
    definition = next(iter(reader.scope.definitions.get(str(name), ())), None)
    if definition is None or not (inside := [x for x in others if mentions(definition.body, x)]):
        is_explained = any(
            mentions(d.body, name) for x in others for d in reader.scope.definitions.get(str(x), ())[:1]
        )
        reader.doubts += [f"nothing says how d{name} is tied to the rest"] * (not is_explained)
        reader.implied.append(apply("!=", Variable(f"d{name}"), ZERO))
        return Notation(Variable(f"d{name}"), f"d{name}")
    return plus(*(times(derivative(reader, name, [x]), Variable(f"d{x}")) for x in inside))


def differentials_in(step: Sequence[Node]) -> list[Node]:
    """The x of each dx, where one side is a differential and no more, or the d is set apart."""
    pairs = [
        (d, x, len(part.args) == 2 and part in step)
        for formula in step
        for part in formula.walk()
        if part.kind == "term"
        for d, x in zip(part.args, part.args[1:], strict=False)
        if d.text == "d" and not d.args and x.kind == "name"
    ]
    is_plain = len({x for _, x, _ in pairs}) > 1 and any(alone or d.spaced for d, _, alone in pairs)
    return list(dict.fromkeys(x for _, x, _ in pairs)) if is_plain else []


def limit(reader: Reader, body: Node, variable: Node, point: Node, side: str) -> Term:
    for definition, *_ in reader.scope.definitions.values():
        held = [name for name in names_in(definition.body) if name != variable and mentions(body, name)]
        is_unused = not any(mentions(formula, definition.head) for formula in reader.step)
        if definition.head.is_name and is_unused and held and mentions(definition.body, variable):
            note = f"the limit may hold {definition.head} fixed, and not {held[0]}"
            (reader.doubts if reader.scope.document else reader.hazards).append(note)
    reader.hazards += [f"{x} varies with {variable}" for x in moved_by_a_limit(reader, body, variable, point)]
    reader.moving.add(str(variable))
    found = reader.bind(
        cast(Binder, f"limit{side}"), variable, reader.value(point), lambda: reader.value(body)
    )
    if point.text == r"\infty":
        statistics = (v.name for v in free(found) if v.name.endswith(("_bar", "_hat")))
        reader.hazards += [f"{name} may vary with {variable}" for name in statistics]
    return found


def evaluated(reader: Reader, node: Node) -> Term:
    """`[F]_a^b`, or a formula at the value that stands under its bar."""
    body, below, above = node.args
    named = [end.items[0] for end in (below, above) if end.marks == ("=",)]
    integrated = [x for x in reader.glossary.integrated if mentions(body, x)]
    moved = [x.core for part in body.walk() if part.kind == "derivative" for x in part.args[1:]]
    variables = named[:1] or list(dict.fromkeys(integrated if above else moved))
    if len(variables) != 1 or not below or below.kind == "group":
        return opaque(reader, node)
    lower, upper = (end.items[1] if end.marks == ("=",) else end for end in (below, above))
    if upper:
        return difference(
            limit(reader, body, variables[0], upper, "-"), limit(reader, body, variables[0], lower, "+")
        )
    found = reader.bind("at", variables[0], reader.value(lower), lambda: reader.value(body))
    return substitute(found.body, {found.variable: found.domain})
