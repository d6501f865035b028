"""A name that stands on its own: a constant, a variable, an element or a statistic."""

from dataclasses import replace
from fractions import Fraction

from symbolic.elaboration.glossary import Element, Glossary
from symbolic.elaboration.notation import sequences
from symbolic.elaboration.notation.expansion import defined_name
from symbolic.elaboration.notation.law_names import spelling_of
from symbolic.elaboration.notation.presumptions import is_computed_with, note_presumptions
from symbolic.elaboration.notation.sets import indicated
from symbolic.elaboration.notation.suspicions import is_declared, note_suspicions
from symbolic.elaboration.notation.vocabulary import ELEMENTARY, MEANS, OF_MATRICES, VARIANCES
from symbolic.elaboration.reader import Fork, Reader, Value, is_array, open_size, raised
from symbolic.syntax.grammar import EXTREMES
from symbolic.syntax.lexicon import INDICATOR, spellings
from symbolic.syntax.names import is_ranked, is_run, mentions, names_in
from symbolic.syntax.scanning import Unreadable
from symbolic.syntax.tree import UPPER, Node, plain_name
from symbolic.terms.building import ONE, PI, ZERO, apply, plus, power
from symbolic.terms.nodes import Array, Call, Derivative, Term, Variable

# The letters of moments, whose subscript mostly says which variable they are of.
_OF_A_VARIABLE = spellings(r"\mu \sigma \Sigma \Lambda \tau \lambda")
_TWO = Node("number", "2")
_OPERATORS = (r"\partial", r"\nabla", r"\mathbb{E}", "arg", *EXTREMES, *ELEMENTARY, *OF_MATRICES)


def named(reader: Reader, name: Node, exponent: Fraction = Fraction(1)) -> Term:
    """A power of a name. The power matters where only sigma^2 is defined or bound."""
    if bound := reader.bound.get(str(name)):
        return raised(bound.term, exponent / bound.power)
    if name.text in (INDICATOR, r"\mathbf{1}", "I", r"\chi") and any(p.is_condition for p in name.walk()):
        return raised(apply("indicator", reader.condition(name.args[0])), exponent)
    if event := indicated(reader, name):
        return apply("indicator", reader.condition(event))
    withheld = len(reader.withheld)
    if (value := defined_name(reader, name, exponent)) is not None:
        return value
    # With an accent, a prime or a star, a sign of differentiation is still no factor.
    if name.text in _OPERATORS or name.letter in _OPERATORS[:2]:
        raise Unreadable(f"cannot read `{name.text}` here", name.at)
    # A name with a definition of its own has no usual meaning, even where that is not written out.
    usual = (_constant, _primed, _superscript_as_power, _special_array, sequences.statistic)
    for rule in usual if len(reader.withheld) == withheld else ():
        if (value := rule(reader, name)) is not None:
            return raised(value, exponent)
    if (value := _row(reader, name)) is not None:
        return raised(value, exponent)
    note_suspicions(reader, name)
    note_presumptions(reader, name)
    return raised(_with_hidden_arguments(reader, name, variable(reader, name)), exponent)


def variable(reader: Reader, name: Node) -> Term:
    """The name as a variable, an element of a sequence, or an entry of an array."""
    key, element = reader.scope.key(name), reader.glossary.element(name)
    if element is None:
        return _spelled(
            reader, name, Variable(str(name), (), reader.type_of(name), key in reader.choices.random)
        )
    indices = [reader.value(end) for i in element.indices for end in (i.items if is_run(i) else [i])]
    reader.misfits += [("an index", index) for index in indices if is_array(index)]
    if (entry := _entry(reader, name, element, indices)) is not None:
        return entry
    stem = str(element.sequence) + ":" * any(map(is_run, element.indices))
    return _spelled(
        reader, name, Variable(stem, tuple(indices), reader.type_of(name), key in reader.choices.random)
    )


def _spelled(reader: Reader, name: Node, value: Variable) -> Variable:
    reader.spelled[value] = name
    return value


def _entry(reader: Reader, name: Node, element: Element, indices: list[Term]) -> Term | None:
    """x_i beside a vector x, bold or not."""
    if name.is_bold or reader.type_of(name) != "real":
        return None
    for whole in (element.sequence, replace(element.sequence, text=rf"\mathbf{{{name.text}}}")):
        if any(mentions(formula, whole) for formula in reader.step) or str(whole) in reader.scope.dimensions:
            type_ = reader.type_of(whole)
            if isinstance(type_, Array) and len(indices) == 1 + (type_.columns != ONE):
                if len(indices) == 1 and _counts_from_zero(reader, element, whole):
                    indices = [plus(indices[0], ONE)]
                return apply("entry", named(reader, whole), *[*indices, ONE][:2])
    return None


def _row(reader: Reader, name: Node) -> Term | None:
    """A vector x_i beside a matrix X may be a row of it, or a column."""
    element = reader.glossary.element(name)
    if not element or element.sequence.args or element.indices[1:] or is_run(element.indices[0]):
        return None
    wholes = (x for x in names_in(*reader.step) if not x.args and x.letter != name.letter)
    alike = (x for x in wholes if x.letter.lower() == name.letter and not x.text.endswith("'"))
    whole = next((x for x in alike if x.text in (x.letter, rf"\mathbf{{{x.letter}}}")), None)
    if whole is None or name.text not in (name.letter, rf"\mathbf{{{name.letter}}}"):
        return None
    own, other = reader.type_of(name), reader.type_of(whole)
    if not (isinstance(own, Array) and isinstance(other, Array) and own.columns == ONE != other.columns):
        return None
    guess = Fork("guess", f"rows of {whole}")
    way = reader.choose(guess, ["", "row", "column"], lambda way: f"each {name} is a {way} of {whole}")
    matrix = apply("transpose", named(reader, whole)) if way == "column" else way and named(reader, whole)
    return apply("row", matrix, reader.value(element.indices[0])) if matrix else None


def _counts_from_zero(reader: Reader, element: Element, whole: Node) -> bool:
    """Whether the step runs over a vector's entries from 0, or the text does over all that it has."""
    ranges = reader.glossary.ranges.get(element.key, ())
    if all(first.text != "0" for first, _ in ranges):
        return False
    for size in reader.scope.dimensions.get(str(whole), ())[:1]:
        lasts = (last for first, last in ranges if first.text == "0")
        return any(str(last) == f"{size}-1" or str(size) == f"{last}+1" for last in lasts)
    return any(first.text == "0" for first, _ in Glossary(reader.step).ranges.get(element.key, ()))


def _constant(reader: Reader, name: Node) -> Term | None:
    key = str(name)
    if key == "e" and reader.type_of(name) == "real" and not (reader.in_slots or _is_an_error(reader, name)):
        reader.doubts += ["e may be a variable"] * reader.scope.redefines(key)
        return apply("exp", ONE)
    if key == "pi" and not reader.glossary.pi_varies:
        is_doubled = any(
            p.args[:1] == (_TWO,) and name in p.args for side in reader.step for p in side.walk()
        )
        if not is_doubled and any(fact.items[0] == name for fact in reader.scope.stated("with", "of")):
            return None
        reader.doubts += ["pi may be a variable"] * (reader.scope.redefines(key) and not is_doubled)
        return PI
    return apply("EulerGamma") if key == "gamma_E" else None


def _is_an_error(reader: Reader, e: Node) -> bool:
    """Whether e is declared, or stands under a mean as a term, or as a factor where it is no base."""
    means = (b for side in reader.step for own, b in side.calls if own.text in (*MEANS, *VARIANCES))
    terms = [part for brackets in means for item in brackets.items for part in item.terms]
    if is_declared(reader, e) or e in terms:
        return True
    if not any(factor.core == e for part in terms for factor in part.factors):
        return False
    parts = [part for side in reader.step for part in side.walk()]
    return all(
        p.text not in ("exp", "log", "ln") and (p.core != e or p == e or p.args[-1] == _TWO) for p in parts
    )


def _primed(reader: Reader, name: Node) -> Term | None:
    """The transpose of an array, or the derivative of a name that a formula in one variable defines."""
    if not name.text.endswith("'"):
        return None
    plain = replace(name, text=name.text[:-1])
    if is_transposed(reader, name):
        return apply("transpose", named(reader, plain))
    for definition in reader.scope.definitions.get(str(replace(name, text=name.text.rstrip("'"))), ())[:1]:
        inside = [n for n in names_in(definition.body) if n.kind == "name" and n.text not in ("e", r"\pi")]
        if (
            len(inside) == 1
            and not reader.scope.document
            and isinstance(x := variable(reader, inside[0]), Variable)
        ):
            return Derivative(named(reader, plain), x)
        reader.doubts.append(f"{name} may be the derivative of {plain}")
    return None


def is_transposed(reader: Reader, name: Node) -> bool:
    """A prime transposes an array that is a factor, or is equated with its own plain name."""
    plain = replace(name, text=name.text[:-1])
    if not name.text.endswith("'") or reader.type_of(plain) == "real" or str(name) in reader.scope.dimensions:
        return False
    parts = [part for formula in [*reader.step, *reader.scope.facts] for part in formula.walk()]
    used = (reader.scope.definitions.get(key, ())[:1] for key in reader.defining)
    parts += [part for found in used for definition in found for part in definition.body.walk()]
    is_argument = any(name in part.items for part in parts if part.kind == "group" and part.marks)
    places = (
        "term",
        "relation",
        *(("add", "group", "power") if plain.letter.lstrip("\\")[:1].isupper() else ()),
    )
    beside = any(name in part.args and part.kind in places for part in parts)
    return beside and not is_argument or not reader.scope.document and not is_argument


def _superscript_as_power(reader: Reader, name: Node) -> Term | None:
    """x^{(2)} and x^{(n-1)} may be powers, unless the text numbers its x that way."""
    if UPPER not in name.args:
        return None
    place = name.args.index(UPPER)
    script, base = name.args[place + 1 :], replace(name, args=name.args[:place])
    others = [n for n in names_in(*reader.step) if n.text == name.text and UPPER in n.args]
    # Nobody writes a first power, or one of 0.
    is_numbered = any(n.args[-1].is_name or n.args[-1].text in ("0", "1") for n in [name, *others])
    is_numbered = is_numbered or bool(script[1:]) or base.is_bold
    as_power = str(base) in reader.glossary.variables or reader.glossary.element(name) is None
    if is_numbered or not as_power or reader.either(name, [True, False]):
        return None
    return power(named(reader, base), reader.value(name.args[place + 1]))


def _special_array(reader: Reader, name: Node) -> Term | None:
    """The identity, and arrays of zeros and of ones, whose sizes are subscripts or are inferred."""
    if name.letter not in ("I", "0", "1", INDICATOR) or name.text != name.letter and not name.is_bold:
        return None
    has_arrays = bool(reader.scope.dimensions) or any(
        kind != "number" for kind in reader.choices.kinds.values()
    )
    if name.letter == "I" and not (has_arrays or name.is_bold):
        return None
    if name.letter == "I" and len(set(name.args)) == 2 and all(_is_an_index(reader, i) for i in name.args):
        return apply("indicator", apply("=", *map(reader.value, name.args)))
    if name.letter == "0" and not has_arrays:
        return ZERO
    sizes = [reader.value(part) for piece in name.args for part in piece.factors if part.kind != "mark"]
    reader.misfits += [("a size", size) for size in sizes if is_array(size)]
    rows, columns = sizes[0] if sizes else open_size(f"at {name.at} {reader.next_count()}"), sizes[1:]
    # Nobody transposes the identity.
    turned = (p.args[0] for side in reader.step for p in side.walk() if p.kind in ("transpose", "power"))
    is_ones = (
        name.letter == "1"
        or name.letter == INDICATOR
        and (name in turned or reader.scope.stated_kinds.get(str(name)) == "vector")
    )
    if name.letter in ("I", INDICATOR) and not is_ones:
        if name.letter == INDICATOR and any(str(piece).isupper() for piece in name.args):
            stated = {str(size) for own in reader.scope.dimensions.values() for size in own}
            reader.guesses += [f"{x} is a size, not an event" for x in name.args if str(x) not in stated]
        return apply("identity", rows)
    width = columns[0] if columns else ONE if sizes or is_ones else open_size(f"at {reader.next_count()}")
    return apply("zeros" if name.letter == "0" else "ones", rows, width)


def _is_an_index(reader: Reader, piece: Node) -> bool:
    return str(piece) in reader.glossary.indices - reader.glossary.counts


def _with_hidden_arguments(reader: Reader, name: Node, value: Term) -> Term:
    """A name may vary with a bound or moving variable that its own term does not show."""
    element = reader.glossary.element(name)
    in_script = (
        [n for n in names_in(*element.sequence.args) if str(n) in reader.bound and n not in element.indices]
        if element
        else [n for n in names_in(*name.args) if _varies_with(reader, name, n)]
    )
    wholes = [v.name for v in reader.bound.values() if _overlaps(reader, name, v.name)]
    if wholes:
        reader.doubts.append(f"{name} may change with {wholes[0]}")
    dependent = _shown_arguments(reader, name)
    if any(name in reader.glossary.arguments.get(str(x), ()) for x in dependent):
        reader.doubts.append(f"{name} and {dependent[0]} may be inverse functions")
    inner = {x for u in dependent for x in reader.glossary.arguments.get(str(u), ())}
    if inner & set(dependent) and (direct := [x for x in dependent if x not in inner]):
        through = f"{name} varies only through {', '.join(map(str, dict.fromkeys(direct)))}"
        dependent = reader.choose(Fork("guess", f"chain {name}"), [dependent, direct], lambda _: through)
    with reader.binding({str(name): Value(name, value)} if dependent else {}):
        arguments = [reader.value(x) for x in dict.fromkeys([*in_script, *wholes, *dependent]) if x != name]
    if not arguments or not isinstance(value, Variable):
        return value
    return Call(value.name, (*value.indices, *arguments), value.type if is_array(value) else "real")


def _shown_arguments(reader: Reader, name: Node) -> list[Node]:
    """What the text shows y to be a function of: in words, or by dy/dx, y(x), a prime or a dot."""
    glossary, key = reader.glossary, str(name)
    stated = [fact.items[1] for fact in reader.scope.stated("of") if fact.items[0] == name]
    calls = [] if glossary.is_density(name) else glossary.calls.get(key, ())
    # The N that counts the data is not the one that names their law.
    called = [x for b in calls if not (b.marks and spelling_of(name.text)) for x in b.items]
    shown = [*glossary.arguments.get(key, ()), *called]
    if f"{plain_name(name.text)}_dot" in glossary.names or name.text.startswith((r"\dot", r"\ddot")):
        shown.append(Node("name", "t"))
    primed = Node(name.kind, f"{name.text}'", name.args)
    if reader.type_of(name) == "real" and any(primed in side.parts for side in reader.step):
        slopes = (part for side in reader.step for part in side.walk() if part.kind == "derivative")
        shown += [x for slope in slopes for x in slope.args[1:]]
    integrated = [x for x in called if str(x) in reader.bound and name.text in tuple("fghFG")]
    return [*(x for x in shown if str(x) in reader.moving), *integrated, *stated]


def _varies_with(reader: Reader, name: Node, inner: Node) -> bool:
    """Z_theta varies with theta, but the x of sigma_x only says whose spread it is."""
    if str(inner) not in reader.bound and str(inner) not in reader.moving:
        return False
    if is_ranked(name) or name.args != (inner,):
        return True
    # A variable that is never computed with can only be there to pick members.
    if not (reader.defining or is_computed_with(reader, inner, name)):
        return True
    stands_outside = any(name in _outside_binders(formula) for formula in reader.step)
    if name.letter in _OF_A_VARIABLE or not reader.scope.document:
        is_a_parameter = (
            name.letter.startswith("\\") and stands_outside and inner in reader.glossary.integrated
        )
        return not is_a_parameter and reader.choose(Fork("notation", f"labels {inner}"), [True, False])
    return reader.choose(Fork("guess", str(name)), [True, False], lambda _: f"{name} is free of {inner}")


def _outside_binders(node: Node) -> list[Node]:
    inner = [] if node.kind == "integral" else [n for arg in node.args for n in _outside_binders(arg)]
    return [node, *inner] if node.is_name else inner


def _overlaps(reader: Reader, name: Node, bound: Node) -> bool:
    """Whether binding one changes the other: a vector and its entry, or two elements that may be one."""
    if name.letter != bound.letter or name == bound:
        return False
    mine, other = reader.glossary.element(name), reader.glossary.element(bound)
    if mine and other:
        pairs = zip(mine.indices, other.indices, strict=False)
        return mine.sequence == other.sequence and not any(_differ(a, b) for a, b in pairs)
    whole, part = (name, bound) if len(name.args) < len(bound.args) or name.is_bold else (bound, name)
    if not part.args or plain_name(whole.text) not in map(
        plain_name, (part.text, rf"\mathbf{{{part.text}}}")
    ):
        return False
    stands_alone = whole is bound and any(
        node.kind == "integral" and mentions(node.args[2], bound) for f in reader.step for node in f.walk()
    )
    is_whole = whole.is_bold or reader.type_of(whole) != "real" == reader.type_of(part)
    is_part = is_whole and not part.is_bold or bool(mine or other) and not stands_alone
    return is_part and str(part.args[0]) != "0" and not reader.defining


def _differ(a: Node, b: Node) -> bool:
    """Whether two indices are different numbers, or one is the other shifted."""
    bases = [x.terms[0] if x.kind != "number" else None for x in (a, b)]
    return a != b and bases[0] == bases[1] and all(len(names_in(x)) <= 1 for x in (a, b))
