"""Expectations, variances, entropies and divergences."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from string import ascii_uppercase

from symbolic.elaboration.definitions import variable_of
from symbolic.elaboration.notation import densities, laws, stated_laws
from symbolic.elaboration.notation.ranges import natural_range
from symbolic.elaboration.notation.sets import complemented, is_a_size
from symbolic.elaboration.notation.stated_densities import OF_THE_JOINT
from symbolic.elaboration.notation.unknowns import opaque
from symbolic.elaboration.notation.vocabulary import MEANS, VARIANCES
from symbolic.elaboration.randomness import key_of
from symbolic.elaboration.reader import Reader, is_array
from symbolic.elaboration.scope import split_at_bar
from symbolic.syntax.lexicon import INDICATOR
from symbolic.syntax.names import bound_names, call_of, mentions, name_and_power, names_in
from symbolic.syntax.tree import NOTHING, Node, listed, term
from symbolic.terms.building import ONE, SUPPORT, TWO, apply, difference, minus, over, times
from symbolic.terms.nodes import JOINT, Density, Notation, Term, Variable

Mean = Callable[[Callable[[], Term]], Term]


def moment(reader: Reader, name: Node, brackets: Node) -> Term:
    """E[...], Var(...) or Cov(..., ...), under the law that the subscript names."""
    arguments, given = split_at_bar(brackets := _without_semicolon(reader, name, brackets))
    is_mean, whole = name.text in MEANS, Node("call", "", (name, brackets))
    is_covariance = name.text in VARIANCES[5:] and len(arguments) == 2
    mean = _mean_under(reader, name, given, brackets)
    if mean is None or len(arguments) != 1 + is_covariance or any(a.kind == "label" for a in arguments):
        return opaque(reader, whole)
    first, last = (lambda: _quantity(reader, arguments[0])), (lambda: _quantity(reader, arguments[-1]))
    if is_mean:
        return mean(first)
    value = difference(mean(lambda: _outer(first(), last())), _outer(mean(first), mean(last)))
    shown = (first(), last()) if is_covariance else (first(),)
    if name.text in VARIANCES[5:] and not is_covariance and not is_array(shown[0]):
        reader.guesses += [f"{arguments[0]} is a number"] * _may_be_a_vector(reader, arguments[0])
    return (
        value if name.args or given else Notation(value, "Cov({}, {})" if is_covariance else "Var({})", shown)
    )


def _may_be_a_vector(reader: Reader, argument: Node) -> bool:
    """The one argument of a covariance may, among arrays or where a document makes it a product."""
    scope, kinds = reader.scope, reader.choices.kinds
    keys = (scope.key(x) for x in names_in(*reader.step[:2]))
    is_a_product = scope.document and any(len(names_in(part)) > 1 for part in argument.terms)
    return is_a_product or any(
        key in scope.dimensions or kinds.get(key, "number") != "number" for key in keys
    )


def _without_semicolon(reader: Reader, name: Node, brackets: Node) -> Node:
    """E[X; A] is the mean of X over the event A, and Cov(X; Y) has two arguments."""
    if brackets.marks != (";",):
        return brackets
    first, second = brackets.items
    if name.text in VARIANCES[5:] and not second.letter.startswith("\\"):
        return listed([first, second])
    is_named = _is_a_capital(second) and not is_a_size(reader.scope, second)
    if name.text in MEANS and (second.is_condition or complemented(second) or is_named):
        event = Node("call", "", (Node("word", INDICATOR, at=second.at), listed([second])), second.at)
        return listed([term([listed([first]), Node("mark", r"\cdot"), event])])
    return brackets


def _is_a_capital(name: Node) -> bool:
    return name.is_name and name.text in ascii_uppercase


def error_of(reader: Reader, name: Node, brackets: Node) -> Term | None:
    """The bias or the mean squared error of an estimator, whose hat shows what it estimates."""
    estimator, word = brackets.items[0], name.text.lower()
    target = re.fullmatch(r"\\hat\{(.*)\}", estimator.text)
    if word not in ("bias", "mse") or brackets.marks or not target or not reader.scope.document:
        return None
    truth = Node("name", target[1], at=estimator.at)
    reader.guesses.append(f"{estimator} estimates {truth}")
    reader.random.add(reader.scope.key(estimator))
    gap = difference(reader.value(estimator), reader.value(truth))
    if is_array(gap):
        return None
    return Notation(
        densities.mean(reader, gap if word == "bias" else times(gap, gap)),
        f"{name.text}({{}})",
        (reader.value(estimator),),
    )


def _quantity(reader: Reader, node: Node) -> Term:
    return apply("indicator", reader.condition(node)) if node.is_condition else reader.value(node)


def _outer(left: Term, right: Term) -> Term:
    return times(left, apply("transpose", right) if is_array(right) else right)


def _mean_under(reader: Reader, name: Node, given: Sequence[Node], body: Node) -> Mean | None:
    below = listed(name.args) if len(name.args) > 1 else name.args[0] if name.args else NOTHING
    below = term(name.args) if len(name.args) == 2 and name.args[1].is_bracket else below
    law = below.items[1] if below.marks == (r"\sim",) else below
    variables = split_at_bar(below.items[0])[0] if below.marks == (r"\sim",) else []
    if not given and (found := _against_each(reader, law, body)):
        return found
    if given and not name.args and (found := _given_as_stated(reader, given, body)):
        return found
    if given and not name.args and (found := _beside_its_integral(reader, name, given, body)):
        return found
    is_a_weight = call_of(law) or variables or law.is_name and _is_a_density(reader, law)
    if is_a_weight and not given and (found := _against(reader, law, variables, body)):
        return found
    _mind_the_stated_law(reader, name, body)
    is_a_label = below.is_name and (
        _is_a_density(reader, below) or below in names_in(*(p for x in names_in(body) for p in x.args))
    )
    if is_a_label and any((replace(name, args=()), body) in side.calls for side in reader.step):
        reader.hazards.append(f"{name} may be another mean than the one with no subscript")
    if (
        law is not below
        or below.is_condition
        or _is_a_density(reader, law.factors[0])
        or any(p.kind == "operator" for p in below.walk())
    ):
        # The law is not one that can be written out, but a mean under it is a mean like any other.
        densities.note_parameters(reader, name)
        reader.random |= {reader.scope.key(x) for x in variables if x.is_name}
        reader.vague.append(f"nothing says what the law under {name} is")
        return lambda f: apply("E", f(), *densities.conditioning(reader, given))
    averaged, fixed = split_at_bar(below) if below else ([], [])
    over_these = [
        x for x in averaged if x.is_name and mentions(body, x) and not _is_a_parameter(reader, x, body)
    ]
    reader.random |= set(map(reader.scope.key, [*over_these, *_reached_by(reader, averaged, body)]))
    means = (call for side in reader.step for call in side.calls if call[0].text == name.text)
    if any(brackets == body and own != name for own, brackets in means):
        left_out = [x for x in names_in(body) if x not in over_these and x.letter.isupper()]
        reader.hazards += [f"{name} may average over other things"] * bool(
            below and (left_out or not over_these)
        )
    stated = (call for fact in reader.scope.stated("=") if (call := call_of(fact.items[0])))
    if name.args and any(
        own.text == name.text and own.args and own != name and b == body for own, b in stated
    ):
        reader.hazards.append(f"{name} may be under another law than the mean that is given")
    if over_these or fixed:
        reader.doubts.append(f"{name} may hold other variables fixed")
        if any(mentions(part, x) for part in _outside(reader, name) for x in over_these):
            reader.doubts.append(f"{over_these[0]} also stands outside the expectation over it")
    else:
        densities.note_parameters(reader, name)
    conditions = [*densities.conditioning(reader, [*given, *fixed]), *_left_fixed(reader, name)]
    return lambda f: densities.mean(reader, f(), conditions)


def _left_fixed(reader: Reader, name: Node) -> list[Term]:
    """What a subscript leaves fixed is random, where means with two subscripts are nested or it is a time."""

    def means(node: Node) -> set[Node]:
        return {own for own, _ in node.calls if own.text in (*MEANS, *VARIANCES)}

    calls = (call for side in reader.step for call in side.calls if call[0].text in (*MEANS, *VARIANCES))
    is_nested = any(inner.args != own.args for own, brackets in calls for inner in means(brackets))
    if not name.args or not (is_nested or _is_at_a_time(reader, name)):
        return []
    if len({own.args for side in reader.step for own in means(side)}) > 1:
        reader.doubts.append(f"it is not clear what {name} leaves fixed")
    bound = tuple(reader.value(x) for x in names_in(*name.args) if str(x) in reader.bound)
    fixed = Variable(str(replace(name, kind="word", text="fixed")), bound, random=True)
    reader.random.add(key_of(fixed))
    return [fixed]


def _is_at_a_time(reader: Reader, name: Node) -> bool:
    """Whether the step sums over the t of E_t, or has a mean with no subscript beside it."""
    parts = [part for side in reader.step for part in side.walk()]
    is_summed = any(x in name.args for part in parts if part.text == r"\sum" for x in bound_names(part))
    is_a_time = name.args[0].terms[0].text == "t" and "t" not in reader.scope.random
    return is_summed or is_a_time and any(x.text in (*MEANS, *VARIANCES) and not x.args for x in parts)


def _reached_by(reader: Reader, subscripts: Sequence[Node], body: Node) -> list[Node]:
    """The entries of a subscript, or itself if a definition holds it, where nothing else could be random."""
    scope, inside = reader.scope, names_in(body)
    if any(name.letter.isupper() or "hat" in name.text or scope.key(name) in scope.random for name in inside):
        return []
    defined = names_in(*(d.body for name in inside for d in scope.definitions.get(str(name), ())[:1]))
    entries = [
        name for name in inside if reader.glossary.element(name) and replace(name, args=()) in subscripts
    ]
    return [*entries, *(x for x in subscripts if x in defined)]


def _mind_the_stated_law(reader: Reader, name: Node, body: Node) -> None:
    """A subscript that is no variable and no parameter of a stated law may name another law."""
    scope, inside = reader.scope, names_in(body)
    stated = [law for law in scope.laws if any(scope.is_about(law.variable, x) for x in inside)]
    known = {x.letter.lower() for law in scope.laws for x in (law.variable, *law.given)}
    parameters = {x for law in stated for x in names_in(law.law)}
    inside = [x for x in inside if not any(x in other.args for other in inside)]
    labels = [
        x
        for piece in name.args
        for x in ([piece] if piece.is_name else names_in(piece))
        if x not in (*parameters, *inside) and x.letter.lower() not in known and x.letter not in OF_THE_JOINT
    ]
    is_a_prior = [x.text for x in labels] == [r"\pi"] and len(stated) == 1 and not stated[0].given
    if is_a_prior and stated[0].variable.letter.startswith("\\"):
        reader.guesses.append(f"{name} is taken under {stated[0].statement}")
    elif stated and labels:
        reader.warn(f"{name} may be under another law than {stated[0].statement}")


def _against_each(reader: Reader, law: Node, body: Node) -> Mean | None:
    """The mean against a product of densities, such as q(x) q(y)."""
    weights = [term(law.factors[n : n + 2]) for n in range(0, len(law.factors), 2)]
    if len(weights) < 2 or not all((call := call_of(w)) and _is_a_density(reader, call[0]) for w in weights):
        return None
    means = [mean for weight in weights if (mean := _against(reader, weight, (), body))]
    # The variable that another is given is bound first.
    means = means[::-1] if mentions(weights[0], weights[-1].factors[1].items[0]) else means

    def nested(f: Callable[[], Term], rest: Sequence[Mean]) -> Term:
        return rest[0](lambda: nested(f, rest[1:])) if rest else f()

    return (lambda f: nested(f, means)) if len(means) == len(weights) else None


def _given_as_stated(reader: Reader, given: Sequence[Node], body: Node) -> Mean | None:
    """E[f(theta) | y] after `theta | y ~ law` or `p(theta | y) = law`, where nothing else in it is random."""
    key, quantity = reader.scope.key, split_at_bar(body)[0]
    fixed = set(map(key, given))
    random = [n for n in names_in(*quantity) if key(n) in reader.scope.random - fixed or n.letter.isupper()]
    shown = [law for x in names_in(*quantity) if (law := stated_laws.of_a_density(reader, x, given))]
    random = list(dict.fromkeys([*random, *(law.variable for law in shown)]))
    for stated in [*shown, *reader.scope.laws] if len(random) == 1 else ():
        is_it = reader.scope.is_about(stated.variable, random[0]) and tuple(given) == stated.given
        others = stated_laws.sources_of(reader.scope, stated) & reader.scope.random - fixed
        if is_it and not others and reader.writes_out(f"~{stated.variable}"):
            reader.vague += ["the parameters of its law may have been renamed"] * (stated in shown)
            x, law = reader.value(random[0]), stated_laws.stated_law(reader, stated, random[0])
            return _under(law, x) if law and isinstance(x, Variable) else None
    return None


def _beside_its_integral(reader: Reader, name: Node, given: Sequence[Node], body: Node) -> Mean | None:
    """Where the other side integrates against a density of theta, the y of E[f(theta) | y] is a value."""
    parts = [part for side in reader.step for part in side.walk()]
    bound = {*(p.args[3] for p in parts if p.kind == "integral"), *(x for p in parts for x in bound_names(p))}
    quantity = names_in(*split_at_bar(body)[0])
    if sum(part.text == name.text for part in parts) > 1 or any(item.is_condition for item in given):
        return None
    for density, brackets in (call for side in reader.step for call in side.calls if call[0] != name):
        of = split_at_bar(brackets)[0]
        others = (x for x in quantity if x not in (*of, *given) and str(x) not in reader.glossary.functions)
        is_all = not any(x.letter.isupper() or reader.scope.key(x) in reader.scope.random for x in others)
        if _is_a_density(reader, density) and set(of) <= bound and set(of) & set(quantity) and is_all:
            slots = Node("group", "( )", (*listed(of).args, Node("mark", "|"), *listed(given).args))
            reader.guesses += [f"{name} is taken under {density}"] * (density.text not in OF_THE_JOINT)
            return _against(reader, term([density, slots]), (), body)
    return None


def _under(law: laws.WrittenLaw, x: Variable) -> Mean:
    return lambda f: law.over(x, f())


def _outside(reader: Reader, name: Node) -> list[Node]:
    return [formula for formula in reader.step if not mentions(formula, name)]


def _is_a_parameter(reader: Reader, x: Node, body: Node) -> bool:
    """The theta of E_theta[f(X, theta)], as against the x of E_x[f(x)]."""
    is_greek = x.letter.startswith("\\") and x.letter not in (r"\epsilon", r"\varepsilon", r"\tau", r"\xi")
    others = [part for part in body.walk() if part.kind == "name" and part != x and part.letter[:1].isalpha()]
    return reader.scope.key(x) not in reader.scope.random and is_greek and bool(others)


def _is_a_density(reader: Reader, name: Node) -> bool:
    is_declared = reader.scope.calls_it(name, "density")
    return name.letter in ("p", "q") or is_declared or reader.glossary.is_density(name) and name.letter != "P"


def _as_call(
    reader: Reader, density: Node, variables: Sequence[Node] = (), body: Node = NOTHING
) -> Node | None:
    """q(z | x) for a bare q, as the step or the text around it writes it."""
    if not density.is_name:
        return density if call_of(density) else None
    nearby = [b for formula in reader.step for name, b in formula.calls if name == density]
    for found in (nearby, reader.glossary.calls.get(str(density), [])):
        fitting = {b for b in found if not variables or split_at_bar(b)[0] == list(variables)}
        if len(fitting) == 1:
            return term([density, fitting.pop()])
    inner = {b.items[0] for name, b in body.calls if len(b.items) == 1 and b.items[0].is_name}
    variables = variables or (list(inner) if len(inner) == 1 and not nearby else [])
    return term([density, listed(variables)]) if variables else None


def _against(reader: Reader, density: Node, variables: Sequence[Node], body: Node) -> Mean | None:
    """The mean against a density, as an integral over each of its variables."""
    call = call_of(density)
    if call and variables and laws.is_a_law(call[0]) and not split_at_bar(call[1])[1]:
        brackets = replace(call[1], args=(variables[0], Node("mark", ";"), *call[1].args))
        density = term([call[0], brackets])
    elif call and variables and call[1].items[0].kind == "label":
        density = term([call[0], replace(call[1], args=(*listed(variables).args, *call[1].args[1:]))])
    weight = _as_call(reader, density, variables, body)
    if weight is None:
        return None
    over_these = split_at_bar(weight.factors[1])[0]
    if not all(name_and_power(x) for x in over_these):
        return None

    def integral(f: Callable[[], Term], rest: Sequence[Node]) -> Term:
        if not rest:
            return times(reader.value(Node("call", "", weight.factors)), f())
        found = reader.bind("integral", rest[0], SUPPORT, lambda: integral(f, rest[1:]))
        counted = stated_laws.stated_support(reader, rest[0], weight, discrete=True)
        whole = counted or stated_laws.stated_support(reader, rest[0], weight, discrete=False)
        return replace(
            found,
            binder="sum" if counted else "integral",
            domain=whole or natural_range(reader, found, rest[0]),
        )

    return lambda f: integral(f, over_these)


def divergence(reader: Reader, name: Node, brackets: Node) -> Term | None:
    """KL(q || p), of densities, of their bare names, or of named laws."""
    is_kl = "KL" in str(name).upper() or str(name) == "D" and r"\|" in brackets.marks
    cut = brackets.marks.index(r"\|") if r"\|" in brackets.marks else 0
    if (
        not is_kl
        or brackets.marks[cut : cut + 1] not in ((r"\|",), (",",), ("|",))
        or len(brackets.items) != 2
    ):
        return None
    first, second = brackets.items
    x = Variable("x")
    named = [
        laws.law_in(reader, n) or (stated_laws.law_for(reader, n) if n.is_name else None)
        for n in (first, second)
    ]
    if named[0] and named[1] and named[0].discrete == named[1].discrete:
        x = replace(x, type=named[0].point.type)
        ratio = over(named[0].density(x), named[1].density(x))
        nats = Notation(named[0].over(x, apply("log", ratio)), "KL({} || {})", ratio.parts)
        return _in_its_units(reader, name, nats)
    if (
        call_of(first)
        and not call_of(second)
        and not second.is_name
        and (mean := _against(reader, first, (), NOTHING))
    ):
        return mean(lambda: apply("log", over(reader.value(first), reader.value(second))))
    if not all(call_of(n) or n.is_name and _is_a_density(reader, n) for n in (first, second)):
        return None
    weight = _as_call(reader, first, split_at_bar(second.factors[1])[0] if call_of(second) else ())
    if not weight and (shown := _as_call(reader, second)):
        weight = _as_call(reader, first, split_at_bar(shown.factors[1])[0])
    variables = split_at_bar(weight.factors[1])[0] if weight else []
    other = weight and _as_call(reader, second, variables)
    mean = _against(reader, weight, (), NOTHING) if weight else None
    if not (weight and other and mean):
        return None
    if second.is_name and len({str(b) for b in reader.glossary.calls.get(str(second), ())}) > 1:
        reader.doubts.append(f"it is not clear which density {second} is")
    top, bottom = (Node("call", "", n.factors) for n in (weight, other))
    nats = mean(lambda: apply("log", over(reader.value(top), reader.value(bottom))))
    return _in_its_units(reader, name, nats)


def information(reader: Reader, name: Node, brackets: Node) -> Term | None:
    """H(X | Y), h(X), H(q) and I(X; Y | Z)."""
    is_mutual = name.text in ("I", INDICATOR) and brackets.marks[:1] == (";",)
    if name.args or name.text not in ("H", "h", r"\mathbb{H}", r"\mathcal{H}") and not is_mutual:
        return None
    if reader.scope.redefines("H"):
        return None
    items = brackets.items
    if (
        len(items) == 1
        and name.text != "h"
        and (call_of(items[0]) or items[0].is_name and _is_a_density(reader, items[0]))
    ):
        weight = _as_call(reader, items[0])
        mean = _against(reader, weight, (), NOTHING) if weight else None
        if not (weight and mean):
            return None
        return _in_its_units(reader, name, minus(mean(lambda: apply("log", reader.value(weight)))))
    is_random = [
        i.is_name and (i.letter.isupper() or reader.scope.key(i) in reader.scope.random)
        for i in map(variable_of, items)
    ]
    is_of_formulas = all(any(_is_a_capital(x) for x in names_in(i)) for i in items) and not all(is_random)
    if is_of_formulas or brackets.marks.count(";") > 1:
        reader.doubts.append(f"{name}{brackets} is not read as information")
        return opaque(reader, Node("call", "", (name, brackets)))
    arguments = (x for own in reader.glossary.calls.get(str(name), ()) for x in own.items)
    is_a_function = name.text == "h" and any(x.is_name and x.letter.islower() for x in arguments)
    if (
        not all(is_random)
        or is_a_function
        and not all(x.letter.islower() for x in items)
        or name.text == "h"
        and not reader.scope.law_of(items[0])
        and not reader.scope.document
    ):
        return None
    if len(items) == 2 and {item.text for item in items} == {"P", "Q"}:
        return None  # a cross-entropy
    has_logs = any(own.text in ("log", "ln") for own in names_in(*reader.step))
    if reader.scope.document and not has_logs:
        reader.doubts.append(f"{name} may be in other units than nats")
    bar = brackets.marks.index("|") + 1 if "|" in brackets.marks else len(items)
    of, given = list(items[:bar]), list(items[bar:])
    if not is_mutual:
        return _in_its_units(reader, name, _entropy(reader, of, given))
    gain = difference(_entropy(reader, of[:1], given), _entropy(reader, of[:1], [*of[1:], *given]))
    return _in_its_units(reader, name, gain)


def _in_its_units(reader: Reader, name: Node, nats: Term) -> Term:
    """Beside logs to base 2, information is in bits."""
    logs = {str(own) for own in names_in(*reader.step) if own.text in ("log", "ln")}
    reader.doubts += [f"{name} may be in bits"] * ("log_2" in reader.glossary.names - logs)
    return over(nats, apply("log", TWO)) if logs == {"log_2"} else nats


def _entropy(reader: Reader, of: list[Node], given: list[Node]) -> Term:
    reader.random |= {reader.scope.key(variable_of(item)) for item in [*of, *given]}
    x = reader.value(of[0])
    if len(of) == 1 and not given and isinstance(x, Variable) and (law := stated_laws.law_for(reader, of[0])):
        return Notation(minus(law.over(x, apply("log", law.density(x)))), "entropy({})", (x,))
    outcomes = [tuple(densities.outcome(reader, item) for item in items) for items in (of, given)]
    conditions = [reader.condition(item) for item in given if item.is_condition]
    return minus(apply("E", apply("log", Density(JOINT, *outcomes)), *conditions))


def transform(reader: Reader, name: Node, brackets: Node) -> Term | None:
    """F_X(x) and M_X(t): the distribution function and the moment generating function."""
    owner = (
        name.args[0]
        if len(name.args) == 1
        else replace(brackets.items[0], text=brackets.items[0].text.upper())
    )
    if name.text not in ("F", "M") or brackets.marks or not owner.is_name or not owner.letter.isupper():
        return None
    is_random = reader.scope.law_of(owner) or name.args and reader.scope.key(owner) in reader.scope.random
    if not is_random or reader.scope.redefines(str(name)):
        return None
    reader.random.add(reader.scope.key(owner))
    x, point = reader.value(owner), reader.value(brackets.items[0])
    if name.text == "M":
        return Notation(densities.mean(reader, apply("exp", times(point, x))), f"{name}({{}})", (point,))
    if isinstance(x, Variable) and (law := stated_laws.law_for(reader, owner)):
        return Notation(law.over(x, ONE, point), f"{name}({{}})", (point,))
    return apply("E", apply("indicator", apply("<=", x, point)))
