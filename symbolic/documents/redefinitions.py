"""Prose that gives a notation another meaning than its usual one, or gives a letter its usual one."""

import re
from collections.abc import Iterator, Sequence

from symbolic.documents.phrasing import any_of
from symbolic.documents.sentence_names import formulas_in, names_of
from symbolic.syntax.names import call_of
from symbolic.syntax.tree import Node, having

# Words that take a notation's usual meaning away, by the notation.
_REDEFINED = {
    "norm": any_of(
        r"(any|arbitrary|general|sup\w*|max\w*|infinity|weighted|Mahalanobis|RKHS|[Ll]-?1)[ -]norm"
    ),
    "prior": any_of("improper"),
    "laws": any_of(r"BUGS|JAGS|paramete?ri[sz]ation"),
    "equality": any_of(
        r"(equalit|equation|identit)\w+ .*up to .*constants?"
        r"|(drop|ignor|omit|neglect|discard)\w* (\w+ ){0,2}constants?"
    ),
    "means": any_of(
        r"[EM][ -]step|"
        r"expect\w+ .*(under|respect to|w\.?r\.?t\.?|over) the (posterior|conditional|variational)"
    ),
    "kernel": any_of(r"proposal|(transition|Markov) (probabilit|kernel|densit|matri)\w*|Chapman"),
    "operators": any_of(r"(?<!linear )(?<!expectation )(?<!trace )operator"),
    "iterates": any_of(r"(the|th) iterates?"),
    "slopes": any_of(r"(semi|stop).gradient|straight.through|frozen|detach\w*"),
    "layout": any_of(r"numerator[ -](layout|convention)|Jacobian (layout|formulation)"),
    "brackets": any_of(r"(integer|whole|fractional) part|greatest integer"),
    "ties": any_of(r"implicit differentiation|differentiat\w+ implicitly"),
    "angles": any_of("in degrees"),
    "support": any_of(r"uniform (law|distribution|density) (on|over)|support \w* ?depends"),
    "star": any_of(r"convol\w+"),
    "H": any_of(r"R\S{0,3}nyi|Tsallis|Hamiltonian|cumulative hazard"),
    "arithmetic": any_of(
        r"(finite|binary) field|field with \w+ elements|GF(?=\()|(max|min).plus|tropical|Boolean algebra|"
        r"(integer|floor) division|floating.point|"
        r"in (degrees|binary(?= ?,)|hexadecimal)|(Legendre|Jacobi) symbol|"
        r"modulo|periodic boundary|cyclic\w*|summation convention|Einstein\S* (notation|summation|convention)"
    ),
}
_PI, _PHI, _P = Node("name", r"\pi"), Node("name", r"\Phi"), Node("name", "P")
_NO_DENSITY = any_of(r"cumulative|c\.?d\.?f|(?<!probability )distribution function|matrix")
_OF_A_TAIL = any_of(r"upper tail|survival|complementary")
_NO_MEAN = any_of(r"energy|error|loss|cost|objective|potential")
_NAMED_NORM = re.compile(r"\b(?:the|an?) \$(\d+) -? ?norm\b")
_BASE = re.compile(r"\bbase[ -]+(?:2|two|\$(\d+))\b")
_OF_SPECIAL_FUNCTIONS = any_of(
    r"normal|gauss\w*|probit|c\.?d\.?f|cumulative|distribution|\w*gamma|beta|euler"
)
# By letter, the words that give it its usual meaning as a function.
_SPECIAL = {
    r"\zeta": any_of(r"zeta function"),
    "W": any_of(r"Lambert\S*"),
    **dict.fromkeys("IK", any_of("modified Bessel")),
    "J": any_of("Bessel"),
    "U": any_of(r"Tricomi\S*|confluent hypergeometric"),
    "E": any_of("exponential integral"),
    r"\gamma": any_of("lower incomplete gamma"),
}
_OF_ANOTHER = any_of(r"spherical|scaled|\w+i[sz]ed|ratio|derivative|log\w*|inverse|branch|not")


def redefined(sentence: str, formulas: Sequence[Sequence[Node]]) -> Iterator[Node]:
    for match in _BASE.finditer(sentence):
        if not match[1] or list(formulas[int(match[1])]) == [Node("number", "2")]:
            yield having(Node("word", "base"), "redefined")
    for match in _NAMED_NORM.finditer(sentence):
        if not any(x.text == "2" or str(x).endswith("_2") for x in formulas[int(match[1])]):
            yield having(Node("word", "norm"), "redefined")
    for notation, words in _REDEFINED.items():
        if words.search(sentence):
            yield having(Node("word", notation), "redefined")
    if any(name == _PI for formula in formulas for name in formula):
        yield having(_PI, "redefined")
    calls = (call_of(formula[0]) for formula in formulas if len(formula) == 1)
    if _NO_DENSITY.search(sentence) and any(
        call and call[0] == _P and call[1].items[0].is_name for call in calls
    ):
        yield having(Node("word", "chance"), "redefined")
    if _OF_A_TAIL.search(sentence) and any(list(formula) == [_PHI] for formula in formulas):
        yield having(_PHI, "redefined")


def as_functions(
    match: re.Match[str], formulas: Sequence[Sequence[Node]], *, introduces: bool
) -> Iterator[Node]:
    """Whether the `phrase` after some names makes them special functions, or the author's own."""
    names = names_of(match, formulas)
    calls = filter(None, map(call_of, formulas_in(match["names"], formulas)))
    for name in [*(name for name, _ in calls), *names]:
        if name.text == "E" and _NO_MEAN.search(match["phrase"]) and "expect" not in match["phrase"]:
            yield having(Node("word", "energy"), "redefined")
        if _is_special(name, match["phrase"]):
            yield having(Node("name", name.letter), "special")
        elif name not in names and introduces and not _OF_SPECIAL_FUNCTIONS.search(match.string):
            yield having(name, "redefined")


def _is_special(name: Node, phrase: str) -> bool:
    """Whether a phrase says that a letter is the function that it usually stands for."""
    words, phrase = _SPECIAL.get(name.letter), phrase.partition("$")[0]
    return bool(words and words.search(phrase)) and not _OF_ANOTHER.search(phrase)
