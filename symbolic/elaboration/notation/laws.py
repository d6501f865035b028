r"""Named laws: densities such as `\mathcal{N}(x; \mu, \sigma^2)`, and what stands to the right of `\sim`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import sympy as sp

from symbolic.algebra.building import substitute as sympy_substitute
from symbolic.elaboration.notation import vector_laws
from symbolic.elaboration.notation.law_names import Convention, spelling_of
from symbolic.elaboration.reader import Fork, Reader, is_array
from symbolic.elaboration.scope import split_at_bar
from symbolic.probability.laws.recognition import LAWS
from symbolic.proving.scalar.to_terms import to_term
from symbolic.syntax.lexicon import GREEK
from symbolic.syntax.names import call_of
from symbolic.syntax.tree import Node, listed, related, term
from symbolic.terms.binding import free, fresh, substitute
from symbolic.terms.building import (
    INFINITY,
    INTEGERS,
    MINUS_INFINITY,
    ONE,
    REALS,
    TRUE,
    ZERO,
    all_of,
    apply,
    is_a,
    times,
)
from symbolic.terms.nodes import Bind, Notation, Term, Variable

_AS_IN_R = re.compile(r"d([a-z][a-z-]{2,})")
_POINT, *_PARAMETERS = (Variable(f"law {name}") for name in "xabcd")


@dataclass(frozen=True)
class WrittenLaw:
    """A law's `formula` in `point`, which holds on the `support` wherever the parameters are `valid`."""

    pattern: str
    parameters: tuple[Term, ...]
    point: Variable
    formula: Term
    support: Term
    valid: Term

    @property
    def discrete(self) -> bool:
        return is_a(self.support, "range")

    def domain(self, x: Term) -> Term:
        """That the parameters are valid and x is a possible value."""
        is_definite = is_a(self.support, "definite matrices")
        inside = apply("definite", x) if is_definite else apply("in", x, self.support)
        return all_of(*[inside] * (self.support != REALS), self.valid)

    def density(self, x: Term) -> Term:
        """Zero off the support, and undefined for parameters that are not valid."""
        value = substitute(self.formula, {self.point: x})
        if is_array(x):
            value = apply("cases", value, self.domain(x))
        else:
            inside = apply("cases", value, apply("in", x, self.support), ZERO, TRUE)
            value = value if self.support == REALS else inside
            value = value if self.valid == TRUE else apply("cases", value, self.valid)
        return Notation(value, self.pattern, (x, *self.parameters))

    def over(self, x: Variable, body: Term, upper: Term | None = None) -> Term:
        """The sum or the integral of the body times the density, up to a point or over the whole support."""
        own = fresh(replace(x, indices=(), random=False), [*self.parameters, *filter(None, [upper])])
        own = fresh(own, [*self.parameters, body]) if own.name != x.name or x.indices else own
        domain = self.support
        if upper is not None:
            lower = domain.parts[0] if domain.parts else MINUS_INFINITY
            domain = apply("range" if self.discrete else "interval", lower, upper)
        summand = times(substitute(body, {x: own}), self.density(own))
        return Bind("sum" if self.discrete else "integral", own, domain, summand)

    def as_term(self, x: Variable) -> Term:
        own = fresh(replace(x, random=False), self.parameters)
        return Bind("law", own, self.support, substitute(self.formula, {self.point: own}))


@lru_cache(maxsize=128)
def _template(name: str, convention: Convention) -> tuple[Term, Term, Term]:
    """A law's formula, support and valid parameters, from the law itself."""
    x, *values = (sp.Symbol(v.name, real=True) for v in (_POINT, *_PARAMETERS[: len(convention.names)]))
    own = convention.usual(*values) if convention.usual else dict(zip(convention.names, values, strict=True))
    law = next(law for law in LAWS if law.__name__ == name)(**own)
    lower, upper = (end + convention.first for end in law.ranges([x])[0])
    kind = "range" if law.discrete else "interval" if law.closed else "interval()"
    support = REALS if (lower, upper) == (-sp.oo, sp.oo) else apply(kind, to_term(lower), to_term(upper))
    rates = [value > 0 for word, value in zip(convention.names, values, strict=True) if word == "rate"]
    formula = sympy_substitute(law.formula(x), {x: x - convention.first})
    return to_term(formula), support, to_term(law.valid if law.discrete else sp.And(law.valid, *rates))


def written_law(
    reader: Reader, name: Node, items: Sequence[Node], x: Term | None = None
) -> WrittenLaw | None:
    """The law with these parameters, if the name is a law's. `x` is where its density is wanted."""
    if found := vector_laws.of_arrays(reader, name, items, x):
        if any(
            str(label) not in reader.glossary.variables | reader.glossary.counts
            for label in name.args
            if label.kind != "number" and label.kind != "add"
        ):
            reader.doubts.append(f"{name} may have other parameters than usual")
            reader.guesses.append(f"{name} is the usual law")
        return WrittenLaw(*found)
    spelling = spelling_of(name.text)
    items = [*([term(name.args)] if name.args else []), *items]
    if spelling is None or name.args and name.text not in (r"\chi^2", "t"):
        return None
    if (
        spelling.law == "Binomial"
        and list(map(_is_a_chance, items)) == [True, False]
        and reader.scope.document
    ):
        items.reverse()  # The chance may stand before the number of trials.
    if reader.scope.document and (other := _suggested_law(spelling.law, items)):
        reader.doubts.append(f"{name} may be {other}")
    keywords = {place: str(item.items[0]) for place, item in enumerate(items) if item.marks == ("=",)}
    options = [c for c in spelling.conventions if len(c.names) == len(items)]
    with_keywords = [c for c in options if all(c.names[place] == word for place, word in keywords.items())]
    hinted = [c for c in options if reader.scope.conventions.get(spelling.law) in c.names]
    if (
        keywords
        and not with_keywords
        and any(len(word) > 2 and word.isalpha() for word in keywords.values())
        or not options
    ):
        return None
    options = with_keywords[:1] if keywords and with_keywords else hinted[:1] or options
    is_a_variance = spelling.law.endswith("Normal") and items[1].kind not in ("name", "number", "root")
    is_open = (reader.scope.document or not spelling.settled) and not is_a_variance
    fork = Fork("convention" if spelling.settled else "notation", spelling.law)
    convention = reader.choose(fork, options if is_open else options[:1])
    if is_open and options[1:] and not spelling.settled and reader.scope.document:
        how = f"has the parameters {', '.join(convention.names)}"
        reader.guesses.append(f"{name} {how if items[1:] else f'counts from {convention.first}'}")
    values = [reader.value(item.items[1] if place in keywords else item) for place, item in enumerate(items)]
    filled = (
        substitute(t, dict(zip(_PARAMETERS, values, strict=False)))
        for t in _template(spelling.law, convention)
    )
    pattern = f"{spelling.law}({{}}; {', '.join(f'{word}={{}}' for word in convention.names)})"
    return WrittenLaw(pattern, tuple(values), _POINT, *filled)


def _suggested_law(law: str, items: Sequence[Node]) -> str:
    """Another meaning that the letters of its parameters suggest."""
    letters = [item.text for item in items]
    if law == "Gamma" and letters[:1] == [r"\lambda"]:
        return "given its rate first"
    if law == "InverseGamma" and letters[:1] == [r"\mu"]:
        return "the inverse Gaussian law"
    return (
        "on whole numbers"
        if law == "Uniform" and letters[:1] == ["1"] and letters[-1] in tuple("nNKM")
        else ""
    )


def _is_a_chance(item: Node) -> bool:
    return item.kind == "name" and item.letter in (*GREEK, "p")


def law_in(reader: Reader, node: Node, x: Term | None = None) -> WrittenLaw | None:
    r"""The law that stands to the right of `\sim`, with or without its variable."""
    if len(node.factors) == 3 and node.factors[0].text in ("ln", "log") and "N" in node.factors[1].text:
        node = term([Node("word", "LogNormal"), node.factors[2]])
    if call := call_of(node):
        before, after = split_at_bar(call[1])
        spelling = spelling_of(call[0].text)
        if call[1].text == r"\{ \}" and spelling is spelling_of("Uniform"):
            return None  # braces list whole numbers
        if call[0].text == r"\mathcal{B}" and not (after or before)[0].letter.startswith(("a", "\\")):
            return None  # it names the binomial law too
        return written_law(reader, call[0], after or before, x)
    return written_law(reader, node, (), x) if node.is_name else None


def named_density(reader: Reader, name: Node, brackets: Node) -> Term | None:
    """The value of a call, if it is a density."""
    if (value := vector_laws.of_shares(reader, name, brackets)) is not None:
        return value
    items, marks = brackets.items, brackets.marks
    if name.kind == "word" and (own := _AS_IN_R.fullmatch(name.text)) and spelling_of(own[1]) and marks:
        return _as_in_r(reader, replace(name, text=own[1]), brackets)
    if marks[:1] in ((";",), ("|",)) and set(marks[1:]) <= {",", ";"}:
        if not vector_laws.is_named(name) and not spelling_of(name.text):
            return None
        x = reader.value(items[0])
        law = written_law(reader, name, items[1:], x)
        if law and is_a(law.support, "interval()") and not any("#" in v.name for v in free(x)):
            # What a density is at the ends of its support is a matter of taste.
            ends = (end for end in law.support.args if end not in (INFINITY, MINUS_INFINITY))
            reader.implied += [apply("!=", x, end) for end in ends if free(x)]
        if law and law.discrete and reader.scope.document:
            reader.implied += is_possible(x, law.support)
        return law and law.density(x)
    if reader.scope.document and set(marks) <= {","} and name.kind == "word" and is_a_law(name):
        x = reader.value(reader.subject) if reader.subject else None
        is_a_function = name.text in ("Beta", "B") and reader.either(name, [True, False])
        if x and not is_a_function and (law := written_law(reader, name, items, x)):
            return law.density(x)
    return None


def _as_in_r(reader: Reader, name: Node, brackets: Node) -> Term | None:
    """`dgamma(x, a, b)` is `Gamma(x; a, b)`, and the spread of `dnorm` is first taken for an sd."""
    x, *parameters = brackets.items
    is_open = (
        name.text == "norm" and len(parameters) == 2 and parameters[1].kind in ("name", "number", "root")
    )
    if is_open and reader.either(name, [True, False]):
        parameters[1] = related(Node("word", "sd"), "=", parameters[1])
    return named_density(
        reader, name, replace(brackets, args=(x, Node("mark", ";"), *listed(parameters).args))
    )


def is_possible(x: Term, support: Term) -> list[Term]:
    """A document gives a mass function only values that its variable can take."""
    if not isinstance(x, Variable) or "#" in x.name:
        return []
    if x.indices and support == apply("range", ZERO, ONE):
        return [each_is_one_of(x, ZERO, ONE)]
    condition = apply("in", x, support)
    return [condition] * all("#" not in v.name for part in condition.walk() for v in free(part))


def each_is_one_of(element: Variable, *values: Term) -> Term:
    """That a variable, or every element of its sequence, has one of these values."""
    indices = tuple(Variable(f"i{place}", type="integer") for place, _ in enumerate(element.indices))
    condition: Term = apply("in", replace(element, indices=indices), apply("set", *values))
    for index in indices:
        condition = Bind("all", index, INTEGERS, condition)
    return condition


def is_a_law(name: Node) -> bool:
    return bool(spelling_of(name.text)) or vector_laws.is_named(name)
