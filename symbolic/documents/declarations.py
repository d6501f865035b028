"""The mathematics in prose: what it says of a name, and how it brings in a formula."""

import re
from collections.abc import Iterator, Sequence

from symbolic.syntax.tree import Node, listed, related, term


def _any_of(words: str) -> re.Pattern[str]:
    return re.compile(rf"\b({words})\b", re.IGNORECASE)


SUPPOSES = _any_of("if|for|when|whenever|unless|case|either|otherwise|iff|at|as")
ASSUMES = _any_of(r"let|assum\w+|suppos\w+|where|with|given|throughout")
# An equation after these holds in one case, or in none.
RESTRICTS = _any_of("if|when|whenever|case|iff|under|test|unless|not")
CONDITIONS = _any_of(r"(given( that)?|condition\w+ on)$")
NEGATES = _any_of("unless|not")
DENIES = _any_of(r"mistake|incorrect\w*|wrongly|contradiction|true or false|fallacy")
CONTRASTS = _any_of("otherwise|else")
APPROXIMATES = _any_of(
    r"approx\w*|\w+[ -]order|ignor\w+|neglect\w*|dropp\w+|omitt\w+|up to|taylor|stirling\S*"
)
DEMANDS = re.compile(
    r"\b(such that|is where|must satisfy|satisfying|[Ww]e solve|look for|[Ff]ind the error)\b[^,;]{0,30}$"
)
POSES = re.compile(r"\b(Solv\w+|(equation|[OP]DE|condition|constraint)s? (is|are|reads?|becomes?))\W*$")
# What follows a link may give a reason for it, solve it, or say that it is no equation of numbers.
EXPLAINS = re.compile(r"\W*(since|because|by|as|using)\b", re.IGNORECASE)
SETS_ASIDE = re.compile(
    r"\W*(implies|iff|only (if|when)|(which )?(gives|yields)|in (distribution|law)|mod)\b"
)
_ARBITRARY = r"(any|arbitrary|all|every) (two )?(real|number|random|matri)"
FOR_ALL = re.compile(rf"\b{_ARBITRARY}[^$]*$")

# In a sentence, formula number k stands as `$k`.
_NAMES = r"(?P<names>\$\d+(?:(?: ,| and| , and) \$\d+)*)"
_BEFORE = re.compile(rf"(?P<phrase>(?:[\w.-]+ ){{1,4}}){_NAMES}")
_AFTER = re.compile(rf"{_NAMES} (?:is|are|be|denotes?|being) (?P<phrase>(?:[^ ,;]+,? ?){{1,9}})")
_PHRASE_ENDS = re.compile(
    r"\b(of|with|in|for|on|that|which|whose|such|by|to|from|where|when|if|not|no)\b|and \$", re.IGNORECASE
)
_ADJECTIVES = {
    "matrix": r"square",
    "symmetric": r"symmetric",
    "orthogonal": r"orthogonal|orthonormal|unitary|rotation",
    "definite": r"positive[ -]definite",
    "invertible": r"invertible|non-?singular",
    "positive": r"positive(?![ -](semi|def))",
    "negative": r"negative(?![ -](semi|def|bin|log))",
    "nonnegative": r"non-?negative(?![ -](semi|def))",
    "integer": r"integers?",
    "binary": r"binary",
    "unmodelled": r"complex|quaternions?",
}
_NOUNS = {
    "matrix": r"matri(x|ces)|(linear )?operators?",
    "vector": r"vectors?",
    "random": r"random (variable|vector|quantit|matri)\w*|r\.v|random$|stopping times?",
    "iid": r"i\.?i\.?d|independent,? (and )?identically",
    "constant": r"constants?|scalars?",
    "arbitrary": rf"{_ARBITRARY}\w*|dependent|correlated",
}
_OF_A_KIND = re.compile(r"(matri(x|ces)|vectors?|variables?|numbers?|constants?|scalars?|integers?)$")
_FUNCTION_OF = re.compile(
    rf"{_NAMES} (?:(?:is|are|be) (?:an? )?(?:\w+ )?functions? of|depends? on) \$(?P<argument>\d+)"
)
_DRAWN = re.compile(
    rf"{_NAMES} (?:[a-z.]+ ){{0,4}}?an? (?P<law>Bernoulli|Poisson|[Nn]ormal|Gaussian) "
    r"(?:[a-z]+ ){0,2}with (?:[a-z]+ ){0,2}?"
    r"(?:parameter|rate|mean|probability) \$(?P<first>\d+)(?: and (?:[a-z]+ )?variance \$(?P<second>\d+))?"
)
_NO_NUMBERS = re.compile(rf"\b(?:sets|subsets|a set|a subset|a function) {_NAMES}")
CONVOLVES = _any_of(r"convol\w+")
_DENIED = re.compile(rf"{_NAMES} (?:is|are|need) not\b")
# A reason or a case that is given in words: "since Q is orthogonal", "for small h".
_QUALIFIED = [
    re.compile(rf"\b(?i:since|because|as|if|when) {_NAMES} (?:is|are|has|have)\b"),
    re.compile(rf"\b(?i:for) (?!any|all|each|every|some|an? |the|fixed|given)\w+ {_NAMES}"),
    re.compile(rf"\b(?i:by) \w+ of {_NAMES}"),
    re.compile(rf"\bdiscrete \w+ {_NAMES}"),
]
_LAW = _any_of(
    r"(normal|gaussian|exponential|poisson|binomial|bernoulli|gamma|beta|uniform|geometric|cauchy|laplace)\w*"
)
_INTRODUCES = re.compile(r"\d (be|denotes?|(is|are) (an?|the|any|some)) ")
_UNDER_A_CONDITION = _any_of(r"conditional\w*|given|pairwise|independent of|not")


def declared(sentence: str, formulas: Sequence[Sequence[Node]]) -> Iterator[Node]:
    """`name is property` for each property stated, and `name is anew` where a name is introduced."""

    def names(match: re.Match[str]) -> list[Node]:
        numbers = re.findall(r"\d+", match["names"])
        return [name for number in numbers for name in formulas[int(number)] if name.is_name]

    def having(match: re.Match[str], *words: str) -> list[Node]:
        return [related(name, "is", Node("word", word)) for name in names(match) for word in words]

    for match in _AFTER.finditer(sentence):
        phrase = _PHRASE_ENDS.split(match["phrase"])[0].strip(" .,")
        yield from having(match, *["anew"] * bool(_INTRODUCES.search(match[0])), *_properties(phrase))
        yield from having(match, *["random"] * bool(_LAW.fullmatch(phrase.removesuffix(" distributed"))))
        if re.search(r"(?<![\w-])independent$", phrase) and not _UNDER_A_CONDITION.search(sentence):
            yield from _independent(names(match))
    for match in _BEFORE.finditer(sentence):
        phrase = _PHRASE_ENDS.split(match["phrase"])[-1].strip()
        described = phrase if _OF_A_KIND.search(phrase) else phrase.rpartition(" ")[2] * (" " not in phrase)
        yield from having(match, *_properties(described), *["anew"] * bool(_LAW.search(sentence)))
    for match in _FUNCTION_OF.finditer(sentence):
        yield from (related(name, "of", x) for name in names(match) for x in formulas[int(match["argument"])])
    for match in _DRAWN.finditer(sentence):
        values = [
            x for number in filter(None, (match["first"], match["second"])) for x in formulas[int(number)]
        ]
        if len(values) == 1 + (match["law"] not in ("Bernoulli", "Poisson")):
            law = term([Node("word", match["law"].title()), listed(values)])
            yield from (related(name, r"\sim", law) for name in names(match))
    for match in _NO_NUMBERS.finditer(sentence):
        yield from having(match, "unmodelled")
    for match in _DENIED.finditer(sentence):
        yield from having(match, "arbitrary")
    for match in (match for pattern in _QUALIFIED for match in pattern.finditer(sentence)):
        yield from having(match, "qualified")


def _properties(phrase: str) -> list[str]:
    """An adjective counts only where the phrase ends with it or with a kind: not in "square root"."""
    is_of_the_name = (
        r"($|,| and |.*(matri(x|ces)|vectors?|variables?|numbers?|constants?|scalars?|integers?|reals?)$)"
    )
    found = [
        word for word, own in _ADJECTIVES.items() if re.search(rf"(?<![\w-])({own}){is_of_the_name}", phrase)
    ]
    return [*found, *(word for word, own in _NOUNS.items() if re.search(rf"(?<![\w-])({own})\b", phrase))]


def is_for_its_sentence(node: Node, sentence: str) -> bool:
    """A reason is. So is a sign or an independence that a sentence begins by supposing."""
    word = node.items[-1].text if node.marks == ("is",) else ""
    is_lasting = word in (*_NOUNS, "anew") or node.marks == ("of",)
    return word == "qualified" or not is_lasting and bool(SUPPOSES.match(sentence))


def _independent(names: Sequence[Node]) -> Iterator[Node]:
    """Each of several variables is independent of those after it, and so are the elements of a sequence."""
    if len(names) == 1 and names[0].args:
        yield related(names[0], "is", Node("word", "independent"))
    for place, name in enumerate(names[:-1], 1):
        yield related(name, r"\perp", listed(names[place:]) if names[place + 1 :] else names[place])
