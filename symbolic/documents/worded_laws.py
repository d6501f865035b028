"""Laws and moments that a sentence gives in words, and words that change a stated law."""

import re
from collections.abc import Iterator, Sequence
from itertools import product

from symbolic.documents.lifetimes import is_a_bound
from symbolic.documents.phrasing import any_of
from symbolic.documents.sentence_names import NAMES, about_names, names_of
from symbolic.elaboration.scope import split_at_bar
from symbolic.syntax.tree import Node, having, listed, related, term

LAW = any_of(
    r"(normal|gaussian|exponential|poisson|binomial|bernoulli|gamma|beta|uniform|geometric|cauchy|laplace)\w*"
)
UNDER_A_CONDITION = any_of(
    r"conditional\w*|given|pairwise|independent of|not|asymptotically|approximat\w+|nearly|almost"
    r"|a priori|pretend\w*|as if|mean.field|variational"
)

# Words after a law's statement that say no more of it.
_PLAIN_WORDS = any_of(
    r"be|is|are|an?|the|and|with|where|for|all|each|then|so|that|we|have|let"
    r"|independent\w*|iid|random|variables?"
    r"|samples?|known|unknown|prior|distribut\w+|parameters?|mean|variance|rate|scale|shape|of|on|in|from"
)
_DRAWN = re.compile(
    rf"{NAMES} (?:(?!of )[a-z.]+ ){{0,4}}?an? (?P<law>Bernoulli|Poisson|[Nn]ormal|Gaussian) "
    r"(?:[a-z]+ ){0,2}with (?:[a-z]+ ){0,2}?"
    r"(?:parameter|rate|mean|probability) \$(?P<first>\d+)(?: and (?:[a-z]+ )?variance \$(?P<second>\d+))?"
)
_MOMENTS = re.compile(
    rf"{NAMES} (?:(?:be|is|are) (?:[a-z.,]+ ){{0,6}}?with|has|have) (?:(?:an?|common|finite) )*"
    r"(?:mean|expectation|expected value) \$(?P<E>\d+)(?: and (?:[a-z]+ )?variance \$(?P<Var>\d+))?"
    r"(?!\d| ?,? (?:and|or) \$| , \$)"
)


def laws_in_words(sentence: str, formulas: Sequence[Sequence[Node]]) -> Iterator[Node]:
    for match in about_names(_DRAWN, sentence):
        values = [
            x for number in filter(None, (match["first"], match["second"])) for x in formulas[int(number)]
        ]
        if len(values) == 1 + (match["law"] not in ("Bernoulli", "Poisson")):
            law = term([Node("word", match["law"].title()), listed(values)])
            yield from (related(name, r"\sim", law) for name in names_of(match, formulas))
    for match in about_names(_MOMENTS, sentence):
        yield from _moments(names_of(match, formulas), match, formulas)


def described(statement: Node, sentence: str, number: int) -> Iterator[Node]:
    """That a bound is for all values, or that words such as "with dispersion k" may change a law."""
    if is_a_bound(statement) and re.search(rf"\b(?i:for) (?:any|all|every) \${number}\b", sentence):
        yield from (having(x, "quantified") for x in statement.items[-2:][:1] if x.is_name)
    words = sentence.partition(f"${number} ")[2].partition(" then ")[0]
    if statement.marks == (r"\sim",) and re.search(r"[a-z]{4}", _PLAIN_WORDS.sub("", words)):
        is_a_proviso = re.match(r"\W*(where|but|except) [a-z]+ [a-z]+ [a-z]", words)
        is_a_proviso = is_a_proviso or re.search(r"\bvalues in\b", words)
        for word in ("described", *["altered"] * bool(is_a_proviso)):
            yield having(split_at_bar(statement.items[0])[0][0], word)


def _moments(names: list[Node], match: re.Match[str], formulas: Sequence[Sequence[Node]]) -> Iterator[Node]:
    """`E[X] = m` and `Var[X] = v` for "X has mean m and variance v", where no named law says more."""
    is_of_data = re.search(r"(?<!random )(?<!iid )\b(sample|data)", match[0])
    has_exceptions = any(x.text == y.text and x != y and x.args for f in formulas for x in f for y in names)
    if is_of_data or has_exceptions or LAW.search(match[0]) or UNDER_A_CONDITION.search(match.string):
        return
    for operator, number in ((word, match[word]) for word in ("E", "Var") if match[word]):
        for name, value in product(names, formulas[int(number)] if len(formulas[int(number)]) == 1 else ()):
            yield related(term([Node("word", operator), Node("group", "[ ]", (name,))]), "=", value)
            yield having(name, "random")
