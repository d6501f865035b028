"""A name with brackets after it: a product, a special function, a defined function or an unknown one."""

import re
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise

from symbolic.elaboration.glossary import PROBABILITIES
from symbolic.elaboration.notation import densities, expectations, laws, sequences
from symbolic.elaboration.notation.expansion import defined_call, definition_for
from symbolic.elaboration.notation.names import is_transposed
from symbolic.elaboration.notation.presumptions import note_presumptions
from symbolic.elaboration.notation.reach import is_prefix, takes_a_mean
from symbolic.elaboration.notation.sets import membership
from symbolic.elaboration.notation.unknowns import opaque
from symbolic.elaboration.notation.vocabulary import MEANS, ORDERS, VARIANCES, WORDS, is_expectation
from symbolic.elaboration.reader import Reader, Value, is_array, is_vector
from symbolic.elaboration.scope import usual_kind
from symbolic.syntax.lexicon import INDICATOR
from symbolic.syntax.names import is_run, names_in
from symbolic.syntax.runs import with_runs
from symbolic.syntax.scanning import Unreadable
from symbolic.syntax.tree import UPPER, Node, plain_name, term
from symbolic.terms.binding import fresh, substitute
from symbolic.terms.building import HALF, MINUS_ONE, ONE, TWO, ZERO, apply, minus, plus, power, times
from symbolic.terms.nodes import Bind, Call, Derivative, Notation, Term, Variable

# The outcome that a random process is a function of, besides its time.
_CHANCE = Variable("chance", random=True)


def _applying(head: str, *first: Term) -> Callable[..., Term]:
    return lambda *args: apply(head, *first, *args)


def logistic(x: Term) -> Term:
    return Notation(power(plus(ONE, apply("exp", minus(x))), MINUS_ONE), "sigmoid({})", (x,))


def _normal_distribution(x: Term) -> Term:
    return Notation(times(HALF, plus(ONE, apply("erf", times(x, power(TWO, minus(HALF)))))), "Phi({})", (x,))


# By spelling and number of arguments. A `_` is a subscript, which is the first argument.
_CERTAIN: dict[tuple[str, int], Callable[..., Term]] = {
    **{
        (word, function.arity): _applying(function.name) for word, function in WORDS.items() if word != "zeta"
    },
    **{(word, 1): logistic for word in ("sigmoid", "expit", "logistic", "sigm")},
    ("softplus", 1): lambda x: apply("log", plus(ONE, apply("exp", x))),
    **{(word, 1): _applying("Max", ZERO) for word in ("ReLU", "relu")},
    ("Gamma", 1): _applying("gamma"),
    ("Gamma", 2): _applying("uppergamma"),
    ("Gamma_", 2): lambda d, a: apply("multigamma", a, d),
    ("B", 2): _applying("beta"),
    ("Beta", 2): _applying("beta"),
    ("B", 3): lambda x, a, b: apply("betainc", a, b, ZERO, x),
    ("Li_", 2): _applying("polylog"),
    ("digamma", 1): _applying("polygamma", ZERO),
    ("trigamma", 1): _applying("polygamma", ONE),
    ("Phi", 1): _normal_distribution,
    ("diag", 1): lambda x: apply("diag" if is_vector(x) else "diagonal", x),
}
# Letters that authors also use for functions of their own.
_USUAL: dict[tuple[str, int], Callable[..., Term]] = {
    ("psi", 1): _applying("polygamma", ZERO),
    ("Psi", 1): _applying("polygamma", ZERO),
    ("psi_", 2): _applying("polygamma"),
    ("beta", 2): _applying("beta"),
    ("gamma", 2): _applying("lowergamma"),
    ("zeta", 1): lambda s: apply("zeta", s, ONE),
    ("zeta", 2): _applying("zeta"),
    ("K_", 2): _applying("besselk"),
    ("I_", 2): _applying("besseli"),
    ("J_", 2): _applying("besselj"),
    ("I_", 3): lambda x, a, b: apply("betainc_regularized", a, b, ZERO, x),
    ("E_", 2): _applying("expint"),
    ("U", 3): _applying("hyperu"),
    ("W", 1): _applying("LambertW"),
}


def _special(name: Node, brackets: Node) -> tuple[str, int]:
    order = [piece for piece in name.args if piece != UPPER]
    return name.text.lstrip("\\").replace("Diag", "diag") + "_" * bool(order), len(brackets.items) + bool(
        order
    )


def _is_indicator(name: Node, brackets: Node) -> bool:
    if name.text == INDICATOR and brackets.marks[:1] == (";",) and not brackets.items[0].is_condition:
        return False  # mutual information
    letters = name.letter in ("I", "1", r"\chi", r"\delta", "ind", "Ind") and not name.args
    is_of_a_set = name.letter == "1" and bool(name.args) and name.args[0].kind != "name"
    is_of_a_set |= name.letter in ("I", r"\chi") and any(
        x.kind == "group" and x.marks == (",",) for x in name.args
    )
    return (
        name.text == INDICATOR or is_of_a_set or letters and all(item.is_condition for item in brackets.items)
    )


def is_call(reader: Reader, unit: Node, brackets: Node) -> bool:
    name, key = unit.core, str(unit.core)
    if unit is name and _is_indicator(name, brackets):
        return not any(node.is_condition for node in name.walk())
    if (
        not name.is_name
        or unit.kind in ("factorial", "transpose")
        or is_prefix(name)
        and not takes_a_mean(name)
    ):
        return False
    if brackets.marks or brackets.args[0].is_condition or name.text in ("max", "min") or takes_a_mean(name):
        return True
    if (
        name.letter == "I"
        and name.args
        and any(part.kind == "transpose" or part.text == "T" for part in brackets.walk())
    ):
        return False  # the identity, times a product of arrays
    # Nobody multiplies a capital by a bracketed 0 or 1: Y(0) is a potential outcome.
    is_labelled = name.letter.isupper() and brackets.args[0].text in ("0", "1") and not brackets.spaced
    is_a_function = is_labelled or key in reader.scope.with_property("mapping")
    if unit is name and brackets.text == "( )" and is_a_function:
        return True
    plain = replace(name, text=name.text.rstrip("'"))
    is_variable = key in reader.glossary.variables or key in reader.bound or is_transposed(reader, name)
    is_variable = is_variable or reader.scope.key(name) in reader.scope.dimensions
    special, defined = _special(plain, brackets), definition_for(reader, plain, brackets)
    if (
        special in _CERTAIN
        and not (is_variable and (name.text == r"\Phi" or name.args))
        or name.kind == "word"
        and not is_variable
    ):
        return True
    if unit is not name:
        if unit.kind == "power" and str(unit.args[1]) == "-1":
            return bool(defined) or name.text in (r"\Phi", *"fghFG") and not is_variable
        is_a_moment = not is_variable and (name.text in (*MEANS, *VARIANCES) or bool(defined))
        return is_a_moment or _is_applied_to_a_name(reader, unit)
    if not is_variable:
        return bool(defined) or special in _USUAL or reader.glossary.could_be_call(name, brackets)
    # The letter is a number too, as in sigma(x) beside sigma^2, or p(x) beside p(1-p).
    is_sum = brackets.args[0].kind == "add"
    if (
        str(term([name, brackets])) in reader.scope.definitions
        or is_expectation(name, brackets)
        and brackets.text == "[ ]"
    ):
        return True
    is_its_own = name in brackets.args[0].terms or any(name in t.args for t in brackets.args[0].terms)
    is_its_own = is_its_own and all(own != name for own, _ in brackets.calls)
    if is_sum and (not defined or is_its_own or name.text in PROBABILITIES) or reader.type_of(name) != "real":
        return False
    likely = bool(defined) or key in reader.glossary.functions or special in _USUAL or name.text in MEANS
    if brackets.args[0].is_name and reader.scope.document or likely:
        return True if likely and not is_sum else reader.either(name, [True, False])
    return reader.either(name, [False, True]) if brackets.args[0].is_name else False


def _is_applied_to_a_name(reader: Reader, unit: Node) -> bool:
    """Nobody brackets a lone factor, so sigma^2(X) is a function's value."""
    pairs = (pair for side in reader.step for part in side.walk() for pair in pairwise(part.args))
    return any(a == unit and b.text == "( )" and not b.marks and b.args[0].is_name for a, b in pairs)


def call(reader: Reader, name: Node, brackets: Node) -> Term:
    if _is_indicator(name, brackets):
        if name.args:
            return apply("indicator", membership(reader, reader.value(brackets), name.args[0]))
        return apply("indicator", reader.condition(brackets))
    if name.text in ("max", "min"):
        return _extreme(reader, name.text, brackets)
    if name.text == "F" and re.fullmatch(r"\(\w+[-+]0\)", str(brackets)):
        return opaque(reader, Node("call", "", (name, brackets)))  # a limit from one side
    if name.text == "hyper":
        return _hypergeometric(reader, name, brackets)
    if _special(name, brackets) in (("Gamma", 1), ("B", 2)) and reader.scope.document:
        return _special_function(reader, name, brackets) or _unknown(reader, name, brackets)
    if hazard := densities.other_meaning(reader, name, brackets):
        reader.warn(hazard)
    if definition_for(reader, name, brackets):
        value = defined_call(reader, name, brackets)
        if value is None and densities.is_probability(reader, name, brackets):
            return densities.probability(reader, name, brackets)
        value = value or laws.named_density(reader, name, brackets)
        return value or densities.likelihood(reader, name, brackets) or _unknown(reader, name, brackets)
    if name.args and _may_be_a_partial(reader, name, brackets):
        reader.doubts.append(f"{name} may be a partial derivative")
    rules = (_primed, laws.named_density, _moment, expectations.divergence, expectations.information)
    rules += (expectations.error_of, expectations.transform)
    for rule in (*rules, densities.likelihood, _probability, _special_function):
        if (value := rule(reader, name, brackets)) is not None:
            return value
    if name.text in ORDERS or "^-1" in name.text or name.text == r"\delta":
        reader.doubts.append(f"{name}(...) is no ordinary function")
        reader.hazards += [f"{name}(...) hides a factor or a term"] * (name.text in ORDERS)
    return _unknown(reader, name, brackets)


def _may_be_a_partial(reader: Reader, name: Node, brackets: Node) -> bool:
    definition = definition_for(reader, replace(name, args=()), brackets)
    return definition is not None and set(name.args) <= set(definition.parameters)


def _moment(reader: Reader, name: Node, brackets: Node) -> Term | None:
    capitals = [
        inner
        for inner in names_in(brackets)
        if inner.letter.isupper()
        and inner.kind == "name"
        and len(inner.letter) == 1
        or reader.scope.key(inner) in reader.scope.random
    ]
    is_one = is_expectation(name, brackets) or takes_a_mean(name) or name.text in ("E", "V") and capitals
    is_energy = (
        name.text == r"\mathcal{E}"
        or name.text == "E"
        and str(name) in reader.glossary.variables
        and not capitals
    )
    is_a_matrix = name.is_bold and brackets.text == "( )" and str(name) in reader.glossary.variables
    # Beside Var, V is a function of the author's.
    is_own = name.text == "V" and any(
        own.text in ("Var", "var") for side in reader.step for own, _ in side.calls
    )
    # Nobody takes the mean of a variance that is given nothing, so the V of E[V(S)] is a value function.
    means = (b for side in reader.step for own, b in side.calls if own.text in MEANS)
    is_own |= name.text == "V" and any(own == name and not b.marks for m in means for own, b in m.calls)
    is_energy |= name.text == "E" and brackets.text == "( )" and reader.scope.redefines("energy")
    is_another = is_energy or is_a_matrix or is_own
    return expectations.moment(reader, name, brackets) if is_one and not is_another else None


def _probability(reader: Reader, name: Node, brackets: Node) -> Term | None:
    is_one = densities.is_probability(reader, name, brackets) and not laws.is_a_law(name)
    return densities.probability(reader, name, brackets) if is_one else None


def _primed(reader: Reader, name: Node, brackets: Node) -> Term | None:
    """f'(a) is the derivative of f(u) at a."""
    if not name.text.endswith("'") or brackets.marks or densities.is_probability(reader, name, brackets):
        return None
    stand_in, point = Node("name", f"u{reader.next_count()}"), reader.value(brackets)
    inner = Variable(f"{stand_in}#")
    with reader.binding({str(stand_in): Value(stand_in, inner, Fraction(1))}):
        value = call(reader, replace(name, text=name.text[:-1]), replace(brackets, args=(stand_in,)))
    if reader.scope.document and any(isinstance(part, Call) for part in value.walk()):
        reader.vague.append(f"{name} may be another function, and no derivative")
    u = fresh(Variable("u"), [value, point])
    slope = Bind("at", u, point, Derivative(substitute(value, {inner: u}), u))
    return Notation(slope, f"{name}({{}})", (point,)) if not is_array(point) else None


def _special_function(reader: Reader, name: Node, brackets: Node) -> Term | None:
    special, order = _special(name, brackets), [piece for piece in name.args if piece != UPPER]
    function = _CERTAIN.get(special) or _USUAL.get(special)
    if special == ("sigma", 1) and "sigma" not in reader.glossary.variables and reader.scope.document:
        reader.doubts.append("sigma may be another function than the logistic one")
        reader.guesses.append("sigma is the logistic function")
        function = logistic
    if reader.scope.redefines(str(name)):
        return None
    if function is None or "|" in brackets.marks or any(piece.kind in ("label", "word") for piece in order):
        return None
    if special == ("psi_", 2) and reader.scope.document and UPPER not in name.args and names_in(*order):
        return None  # psi_X and psi_i are functions of the author's own
    if special == ("E_", 2) and brackets.text != "( )" or any(item.is_dots for item in brackets.items):
        return None
    arguments = [*map(reader.value, [*([term(order)] if order else []), *brackets.items])]
    if any(map(is_array, arguments)) != (special == ("diag", 1)):
        return None
    if special in _USUAL and not reader.scope.calls_it(name, "special"):
        # Beside an integral, a series or Gamma the letter has its usual meaning. Elsewhere it may not.
        is_analysis = any(
            p.kind in ("integral", "derivative") or p.text == r"\infty" for f in reader.step for p in f.walk()
        )
        is_digamma = special[0].lower().startswith("psi") and (
            "Gamma" in reader.glossary.names or not reader.scope.document
        )
        is_shared = str(name) in reader.glossary.variables or not is_analysis and order
        if not is_digamma and (reader.scope.document or is_shared):
            reader.doubts.append(f"{name} may be a function of the author's own")
            if reader.scope.document and not is_analysis:
                return None
    return function(*arguments)


def _extreme(reader: Reader, name: str, brackets: Node) -> Term:
    if set(brackets.marks) != {","}:
        return reader.product([Node("word", name, at=brackets.at), Node("group", "{ }", brackets.args)])
    values = []
    for item in with_runs(brackets.items):
        if item.is_name and item.args and is_run(item.args[-1]):
            index = sequences.spare_index(reader, item)
            one = replace(item, args=(*item.args[:-1], index))
            values.append(
                sequences.across(reader, "max" if name == "max" else "min", one, index, item.args[-1].items)
            )
        else:
            values.append(reader.value(item))
    return apply(name.title(), *values) if len(values) > 1 else values[0]


def _hypergeometric(reader: Reader, name: Node, brackets: Node) -> Term:
    values = [reader.value(item) for item in brackets.items if item]
    upper, lower = (int(piece.text) if piece.text in tuple("0123456789") else -1 for piece in name.args)
    if min(upper, lower) < 0 or len(values) != upper + lower + 1:
        raise Unreadable("this hypergeometric function has the wrong number of arguments", name.at)
    return apply("hyper", apply("tuple", *values[:upper]), apply("tuple", *values[upper:-1]), values[-1])


def _unknown(reader: Reader, name: Node, brackets: Node) -> Term:
    """A function of its arguments, and of each name in its scripts."""
    items = [item for item in brackets.items if item]
    if (
        name.text.lower() == "diag"
        and items[1:]
        or any(
            item.is_condition
            or item.is_dots
            or item.kind == "label"
            or str(item) in reader.glossary.functions - reader.glossary.variables
            for item in items
        )
    ):
        return opaque(reader, Node("call", "", (name, brackets)))
    given = [] if reader.scope.document else [found[0].body for found in reader.scope.definitions.values()]
    formulas = [*reader.step, *reader.scope.facts, *given]
    uses = [f for f in formulas if name.letter in (n.letter for n in names_in(f))]
    if len(uses) == 1 and uses[0] in reader.step and not reader.defining:
        reader.vague.append(f"nothing defines {name}")
    note_presumptions(reader, name, brackets)
    element = reader.glossary.element(name)
    scripts = (
        element.indices if element else [inner for inner in names_in(*name.args) if inner.kind == "name"]
    )
    own = (
        str(element.sequence) + "_"
        if element
        else plain_name(name.text) + "_"
        if scripts and len(name.args) == len(scripts)
        else str(name)
    )
    value = Call(own, tuple(map(reader.value, [*scripts, *items])), reader.type_of(name))
    matrices = reader.scope.with_property("matrix")
    applied = {str(b.args[0]) for side in reader.step for other, b in side.calls if other == name}
    is_among_matrices = len(applied & matrices) > 1 or _multiplies_a_matrix(reader, name)
    is_of_a_matrix = (
        name.kind == "word" and len(items) == 1 and is_array(x := value.args[-1]) and not is_vector(x)
    )
    is_among_matrices |= is_of_a_matrix and _is_beside_an_array(reader, name)
    if name.text.lower() == "diag":
        reader.hazards.append(f"{name}{brackets} is a matrix, whose entries are not read")
    elif is_among_matrices and not is_array(value):
        reader.guesses.append(f"the values of {name} are numbers")
    if not _is_a_process(reader, name, brackets):
        return value
    reader.random.add(_CHANCE.name)
    reader.doubts.append(f"{name} may not be random")
    shown = f"{own}({', '.join(['{}'] * len(value.args))})"
    return Notation(replace(value, args=(*value.args, _CHANCE)), shown, value.args)


def _multiplies_a_matrix(reader: Reader, name: Node) -> bool:
    """Whether a capital's value stands in one product with a matrix that is a function's value too."""
    products = (part.args for side in reader.step for part in side.walk() if name in part.args)
    others = (x for factors in products for x in factors if str(x) in reader.glossary.functions)
    return usual_kind(name) == "matrix" and any(
        reader.scope.stated_kinds.get(str(x)) == "matrix" for x in others
    )


def _is_beside_an_array(reader: Reader, name: Node) -> bool:
    products = (part.args for side in reader.step for part in side.walk() if name in part.args)
    return any(x.is_name and reader.scope.key(x) in reader.choices.kinds for own in products for x in own)


def _is_a_process(reader: Reader, name: Node, brackets: Node) -> bool:
    """A capital under a mean is random if it only counts time or is of a sample, as T_i(n) and F_n(x) are."""
    times = {"t", "n", "T", *reader.glossary.counts, *reader.glossary.indices} - reader.scope.random
    means = (b for side in reader.step for own, b in side.calls if own.text in (*MEANS, *VARIANCES))
    if reader.scope.key(name) in reader.scope.random or name.text.startswith(r"\hat"):
        return any(means)
    return (
        name.letter.isupper()
        and (set(map(str, names_in(brackets))) <= times or [x.text for x in name.args] == ["n"])
        and any(own.text == name.text for inside in means for own, _ in inside.calls)
    )
