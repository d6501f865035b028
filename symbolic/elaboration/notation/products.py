"""Terms that are added, and factors that stand side by side."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise, takewhile

from symbolic.elaboration.notation import (
    analysis,
    arrays,
    calls,
    expectations,
    numerals,
    operators,
    sequences,
)
from symbolic.elaboration.notation.presumptions import note_a_late_number
from symbolic.elaboration.notation.reach import Row, is_prefix, takes_a_mean
from symbolic.elaboration.notation.suspicions import only_leads
from symbolic.elaboration.notation.vocabulary import ELEMENTARY, MEANS, OF_MATRICES, VARIANCES
from symbolic.elaboration.reader import Fork, Reader, is_array, is_vector
from symbolic.syntax.names import bound_names, has_ends_alone, mentions, names_in
from symbolic.syntax.scanning import Unreadable
from symbolic.syntax.tree import BARS, NOTHING, Node, added, listed, related, spanning, term
from symbolic.terms.building import ZERO, apply, over, plus, times
from symbolic.terms.nodes import Term

_PLAIN_MEAN = Node("name", "E")


def summed(reader: Reader, terms: Sequence[Node]) -> Term:
    if any(part.is_dots for part in terms):
        return sequences.elided(reader, "sum", terms)
    terms = _under_one_derivative(reader, _under_one_bar(reader, terms))
    if any(map(_is_a_percentage, terms[1:])) and not _is_a_percentage(terms[0]):
        reader.doubts.append("a percentage may be one of the term before it")
    values, place = [], 0
    while place < len(terms):
        node, place = _with_stray_terms(reader, terms, place)
        values.append(reader.value(node))
    # Among arrays, a 0 has their shape.
    return plus(*(v for v in values if v != ZERO or not any(map(is_array, values))))


def _is_a_percentage(part: Node) -> bool:
    """Its denominator was not typed."""
    last = part.args[-1] if part.kind == "term" else part
    return last.kind == "frac" and last.args[1].text == "100" and not last.args[1].end


def _under_one_bar(reader: Reader, terms: Sequence[Node]) -> Sequence[Node]:
    """In `x^2 + x |_0^1` the x before it shows that the bar takes in every term."""
    for place, part in enumerate(terms):
        sign, bar = (part.text, part.args[0]) if part.kind == "term" and len(part.args) == 1 else ("+", part)
        if bar.kind == "at" and bar.text == "|":
            variables = [x for x in reader.glossary.integrated if mentions(bar.args[0], x)]
            is_open = place and all(any(mentions(earlier, x) for x in variables) for earlier in terms[:place])
            if is_open and reader.either(bar, [True, False]):
                whole = listed([added([*terms[:place], term(bar.args[0].factors, sign)])])
                return [replace(bar, args=(whole, *bar.args[1:])), *terms[place + 1 :]]
            break
    return terms


def _under_one_derivative(reader: Reader, terms: Sequence[Node]) -> Sequence[Node]:
    """Authors often leave out the brackets in `d/dx (f + g)`."""
    (sign, *rest), later = terms[0].factors, terms[1:]
    is_open = sign.kind == "derivative" and not sign.args[0] and rest and not rest[0].is_bracket
    if not (is_open and reader.scope.document and any(mentions(part, sign.args[1].core) for part in later)):
        return terms
    fork, guess = Fork("guess", "derivative", sign.at), "the derivative takes in every term"
    if any(p.kind == "derivative" for part in later for p in part.walk()) or not reader.choose(
        fork, [False, True], lambda _: guess
    ):
        return terms
    return [term([sign, listed([added([term(rest), *later])])])]


def _has_no_sum(node: Node) -> bool:
    return not any(map(_takes_terms, node.walk()))


def _with_stray_terms(reader: Reader, terms: Sequence[Node], start: int) -> tuple[Node, int]:
    r"""In `\sum_i a_i + b_i` the index shows that the sum goes on."""
    first = terms[start]
    if first.kind != "term" or not any(map(_takes_terms, first.args)):
        return first, start + 1
    first = replace(first, args=tuple(_with_indices(reader, list(first.args), terms[start + 1 :])))
    signs = [n for n, unit in enumerate(first.args) if _takes_terms(unit)]
    indices = [name for n in signs for name in bound_names(first.args[n]) if str(name) not in reader.bound]
    later = [_indexed(reader, part) for part in terms[start + 1 :]]
    strays = [n for n, part in enumerate(later, start + 1) if any(mentions(part, i) for i in indices)]
    # Nobody subtracts a term from itself under the sign.
    is_repeated = any(part.text == "-" and part.args == first.args[signs[-1] + 1 :] for part in later)
    if not strays or is_repeated or signs[-1] == len(first.args) - 1:
        return first, start + 1
    ends = [strays[-1] + 1, len(terms)]
    others = [side for side in reader.step if not mentions(side, terms[start])]
    # An index that follows a sum on the other side may have strayed there too.
    leading = (part for side in others for part in takewhile(_has_no_sum, side.terms))
    if any(mentions(part, i) for part in leading for i in indices):
        ends.insert(0, start + 1)
    elif any(mentions(side, i) for side in others for i in indices):
        ends.append(start + 1)
    end = reader.either(terms[strays[-1]], list(dict.fromkeys(ends)))
    if end == start + 1:
        return first, end
    cut = signs[-1] + 1
    if first.text == "-" or cut > len(signs):
        reader.doubts.append("a sum has no brackets around its terms")
    body = added([term(first.args[cut:]), *terms[start + 1 : end]])
    return replace(first, args=(*first.args[:cut], listed([body]))), end


def _takes_terms(unit: Node) -> bool:
    return unit.kind == "operator" and unit.text in (r"\sum", "max", "min", "sup", "inf")


def _indexed(reader: Reader, part: Node) -> Node:
    part = replace(part, args=tuple(_indexed_inside(reader, arg) for arg in part.args))
    return replace(part, args=tuple(_with_indices(reader, list(part.args)))) if part.kind == "term" else part


def _indexed_inside(reader: Reader, part: Node) -> Node:
    r"""The i of `(\sum x_i)^2` is that sum's own. With a second index, an earlier sum may own either."""
    has_a_bare_sum = any(x.kind == "operator" and x.text == r"\sum" and not x.args[0] for x in part.walk())
    elements = reader.glossary.elements_in([part]) if has_a_bare_sum else ()
    indices = {i for element in elements for i in names_in(*element.indices) if str(i) not in reader.bound}
    return _indexed(reader, part) if len(indices) == 1 else part


def _with_indices(reader: Reader, units: list[Node], later: Sequence[Node] = ()) -> list[Node]:
    r"""The units, with the variable of each bare `\sum` or `\sum_0^n` taken from what follows it."""
    taken: list[Node] = []
    for place, unit in enumerate(units):
        rest = units[place + 1 :]
        if unit.kind == "word" and unit.text in ("max", "min"):
            is_bare = not any(following.core.marks for following in [*rest, *later][:1])
        else:
            is_bare = unit.kind == "operator" and not unit.args[0]
        if is_bare:
            below = _first_index(reader, Node("term", "+", (*rest, *later)))
        elif has_ends_alone(unit):
            counter = _counter(reader, unit, Node("term", "+", tuple(rest)), taken)
            below = counter and related(counter, "=", unit.args[0])
        else:
            taken += bound_names(unit)
            continue
        if below is None:
            raise Unreadable(f"cannot tell what `{unit.text}` runs over", unit.at)
        units[place] = replace(unit, kind="operator", args=(below, *(unit.args[1:] or [NOTHING])))
        taken += bound_names(units[place])
    return units


def _first_index(reader: Reader, body: Node) -> Node | None:
    indices = (i for e in reader.glossary.elements_in([body]) for i in e.indices if i.is_name)
    free = (i for i in indices if str(i) in reader.glossary.indices and mentions(body, i))
    return next((i for i in free if str(i) not in reader.bound), None)


def _counter(reader: Reader, operator: Node, body: Node, taken: Sequence[Node]) -> Node | None:
    """The one letter of a term that no side without such a sum has, or a new one for a constant term."""
    letters = [x for x in names_in(body) if len(x.text) == 1 and x.text != "e"]
    letters = [
        x for x in letters if x not in (*taken, *names_in(*operator.args)) and str(x) not in reader.bound
    ]
    if not letters:
        reader.doubts += [f"{x} may stand for each member in turn" for x in names_in(body) if x.text[1:]]
        return sequences.spare_index(reader, *reader.step)
    others = [side for side in reader.step if not any(map(has_ends_alone, side.walk()))]
    scripts = [part.args[-1] for part in body.walk() if part.kind in ("power", "factorial", "binom")]
    # A plain x may stand for each observation in turn.
    counters = [x for x in letters if x.text in "ijkmnrt" or x in names_in(*scripts)]
    indices = {i for element in reader.glossary.elements_in([body]) for i in names_in(*element.indices)}
    counters = [x for x in letters if x in indices and mentions(body, x)] or counters
    own = [x for x in counters if not x.args and not any(mentions(side, x) for side in others)]
    return own[0] if len(own) == 1 else None


def multiplied(reader: Reader, factors: Sequence[Node]) -> Term:
    if any(factor.is_mark(r"\dots") for factor in factors):
        return sequences.elided(
            reader, "product", [f for f in _units(reader, factors) if not f.is_mark(r"\cdot")]
        )
    units = _with_indices(reader, _units(reader, factors))
    row, start = Row(units, reader), 0
    values: list[Term] = []
    while start < len(units):
        unit = units[start]
        if unit.is_mark(r"\cdot", r"\odot"):
            unit, start = units[start + 1], start + 1
        end, sign = row.end(start), units[start - 1].text if start else ""
        operand = units[start + 1 : end]
        if unit.is_mark("/"):
            if not values:
                raise Unreadable("something is missing before this `/`", unit.at)
            values.append(divided(reader, values.pop(), reader.product(operand)))
        else:
            value = _prefixed(reader, unit, term(operand)) if operand else reader.value(unit)
            if start and units[start - 1].kind == unit.kind == "number":
                raise Unreadable("two numbers stand side by side", unit.at)
            if sign == r"\odot" and values and is_array(value):
                value = apply("hadamard", values.pop(), value)
            elif sign == r"\odot":
                raise Unreadable("this may be a composition of functions", unit.at)
            elif sign == r"\cdot" and values and is_vector(values[-1]) and is_vector(value):
                if units[start - 1].args:
                    raise Unreadable("this product of vectors may be another than the inner one", unit.at)
                value = times(apply("transpose", values.pop()), value)
            if values:
                note_a_late_number(reader, values[-1], unit, value)
            values.append(value)
        start = end
    return times(*values)


def divided(reader: Reader, top: Term, bottom: Term) -> Term:
    reader.misfits += [("a divisor", bottom)] * is_array(bottom)
    return over(top, bottom)


def _prefixed(reader: Reader, operator: Node, body: Node) -> Term:
    core = operator.core
    if core.text in OF_MATRICES and operator is core:
        if body.kind == "power" and body.args[0].is_bracket and reader.either(operator, [True, False]):
            return reader.value(replace(body, args=(listed([term([operator, body.args[0]])]), body.args[1])))
        if body.kind == "power" and body.args[0].is_bracket:
            reader.unlikely(f"the power in {operator}{body} is that of the matrix")
        return arrays.of_an_array(reader, OF_MATRICES[core.text], reader.value(body))
    if core.text in ELEMENTARY:
        return operators.elementary(reader, operator, body)
    if takes_a_mean(operator):
        return expectations.moment(reader, operator, listed([body]))
    if operator.kind == "derivative":
        return analysis.derivative(reader, body, operator.args[1:])
    if core.text in (r"\partial", r"\nabla"):
        return analysis.gradient(reader, operator, body)
    if operator.text == r"\lim":
        below = operator.args[0]
        if below.marks not in ((r"\to",), (r"\downarrow",), (r"\uparrow",)):
            raise Unreadable("cannot read what tends to what here", operator.at)
        side = {r"\downarrow": "+", r"\uparrow": "-"}.get(below.marks[0], below.text)
        variable = term(_units(reader, below.items[0].factors))
        return analysis.limit(reader, body, variable, below.items[1], side)
    if operator.kind == "operator":
        return operators.accumulated(reader, operator, body)
    raise Unreadable(f"cannot read `{core.text}` here", operator.at)


def _units(reader: Reader, factors: Sequence[Node]) -> list[Node]:
    """The factors, with each pair that is one thing joined: f(x), dx, Delta x, y'y, 1 1/2 and 0.1(6)."""
    units: list[Node] = []
    for factor in map(reader.glossary.with_steps, _with_deviations(_with_means(reader, factors))):
        joined = _joined(reader, units[-1], factor) if units else None
        units[len(units) - bool(joined) :] = [joined or factor]
    return units


def _with_means(reader: Reader, factors: Sequence[Node]) -> Sequence[Node]:
    """The plain E of `EX` is an expectation, if it is nowhere a number or a matrix."""
    if _PLAIN_MEAN not in factors or not only_leads(reader, _PLAIN_MEAN):
        return factors
    pairs = (pair for side in reader.step for part in side.walk() for pair in pairwise(part.args))
    if not any(first == _PLAIN_MEAN and _is_random(second.core) for first, second in pairs):
        return factors
    return [replace(factor, text=r"\mathbb{E}") if factor == _PLAIN_MEAN else factor for factor in factors]


def _with_deviations(factors: Sequence[Node]) -> Sequence[Node]:
    """`E(X - a)(Y - b)` is the mean of the product."""
    for place, (name, first, second) in enumerate(zip(factors, factors[1:], factors[2:], strict=False)):
        pair = [x.args[0].terms for x in (first, second.core) if x.text == "( )" and not x.marks]
        if name.text not in MEANS or len(pair) < 2 or min(map(len, pair)) < 2 or second.spaced:
            continue
        own, other = (terms[0] for terms in pair)
        if other == own or other.is_name and _is_random(other) and other.text not in ("I", "N", "T", "K"):
            return [*factors[: place + 1], listed([term([first, second])]), *factors[place + 3 :]]
    return factors


def _is_random(factor: Node) -> bool:
    return (
        factor.letter.isupper() or factor.text == BARS and any(n.letter.isupper() for n in names_in(factor))
    )


def _slope_at(reader: Reader, slope: Node, brackets: Node) -> Node | None:
    r"""`\frac{df}{dx}(a)` is a value of the derivative of a function f."""
    function, *variables = slope.args
    if str(function) not in reader.glossary.functions or brackets.text != "( )":
        return None
    if brackets.args[0].kind == "add" and reader.either(brackets, [True, False]):
        return None
    if set(variables) <= set(brackets.items):
        return replace(slope, args=(term([function, brackets]), *variables))
    if brackets.marks or len(set(variables)) > 1:
        raise Unreadable("cannot tell at which point this derivative is taken", brackets.at)
    return spanning("at", "|", (slope, related(variables[0], "=", brackets.args[0]), NOTHING))


def _joined(reader: Reader, first: Node, second: Node) -> Node | None:
    core = second.core
    if core.is_bracket and calls.is_call(reader, first, replace(core, spaced=second.spaced)):
        name = first.core
        if first.kind == "power" and str(first.args[1]) == "-1":
            first = name = replace(name, text=f"{name.text}^-1")
        elif first.kind == "power" and (str(first.args[1]) == "c" or first.args[1].letter == r"\pi"):
            reader.hazards.append(f"the superscript of {first} may be a label")
        call = replace(spanning("call", "", (name, core)), spaced=first.spaced)
        # E(X - m)^2 is as often the mean of the square as the square of the mean.
        inside = core.args[0]
        has_terms = inside.kind == "add" or any(part.text == r"\sum" for part in inside.factors[:1])
        is_a_deviation = has_terms and (core.text == "( )" or inside.terms[-1].text == "-")
        # So is E(X)^2 where the square of the mean is written (E X)^2.
        powers = (p.args[0] for side in reader.step for p in side.walk() if p.kind == "power")
        called = {b for side in reader.step for own, b in side.calls if own.text in (*MEANS, *VARIANCES)}
        squared = (p for p in powers if p.is_bracket and p not in called)
        is_told_apart = any(p.args[0].factors[0].text in MEANS for p in squared)
        is_open = second.kind == "power" and name.text in MEANS and (is_a_deviation or is_told_apart)
        if is_open and reader.either(name, [True, False]):
            return replace(call, args=(name, listed([second])))
        return _around(second, _around(first, call))
    if first.kind == "derivative" and core.is_bracket and (slope := _slope_at(reader, first, core)):
        return _around(second, slope)
    if first.text == "d" and not first.args and core in analysis.differentials_in(reader.step):
        return _around(second, spanning("differential", "", (core,)))
    if (
        first.text == r"\Delta"
        and not first.args
        and "Delta" not in reader.glossary.variables
        and core.kind == "name"
    ):
        return _around(second, replace(core, text=f"Δ{core.text}", at=first.at))
    is_a_word = first.kind == "word" and first.text[0] != "\\" and not is_prefix(first) and not first.args
    if is_a_word and core.kind == "name" and not second.spaced and str(first) not in reader.scope.definitions:
        return spanning("application", "", (first, second)) if first.text not in ("max", "min") else None
    return (
        numerals.recurring(reader, first, second)
        or _mixed_number(reader, first, second)
        or _dot_product(reader, first, second)
    )


def _around(outer: Node, core: Node) -> Node:
    """The powers, transposes and factorials of `outer`, on another core."""
    if outer.core is outer:
        return core
    return replace(
        outer, args=(_around(outer.args[0], core), *outer.args[1:]), at=core.at, spaced=core.spaced
    )


def _mixed_number(reader: Reader, first: Node, second: Node) -> Node | None:
    if second.kind == "frac" and second.args[0].kind == "frac" and second.args[1].text == "100":
        whole = _mixed_number(reader, first, second.args[0])  # a percentage
        return whole and replace(second, args=(whole, second.args[1]))
    parts = [part.text for part in second.args] if second.kind == "frac" and not second.spaced else []
    is_proper = (
        len(parts) == 2 and all(map(str.isdigit, [first.text, *parts])) and int(parts[0]) < int(parts[1])
    )
    return listed([added([first, second])]) if is_proper and reader.either(second, [True, False]) else None


def _dot_product(reader: Reader, left: Node, right: Node) -> Node | None:
    """`y^T y`, as a sum, where the text knows y by its elements."""
    is_transposed = left.kind == "transpose" or left.kind == "power" and left.args[1].text == "T"
    if not (is_transposed and left.args[0].is_name and right.is_name) or right.is_bold:
        return None
    names = left.args[0], right
    if any(
        reader.choices.kinds.get(str(name), "number") != "number" or str(name) in reader.scope.dimensions
        for name in names
    ):
        return None
    ends, index = sequences.whole_range(reader, right), sequences.spare_index(reader, left, right)
    if ends is None or ends != sequences.whole_range(reader, names[0]):
        return None
    sign = Node("operator", r"\sum", (related(index, "=", ends[0]), ends[1]))
    return listed([term([sign, *(sequences.member(name, index) for name in names)])])
