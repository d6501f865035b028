"""The mathematics in prose: what it says of a name, and how it brings in a formula."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from symbolic.syntax.names import call_of, names_in
from symbolic.syntax.tree import Node, listed, related, term


def _any_of(words: str) -> re.Pattern[str]:
    return re.compile(rf"\b({words})\b", re.IGNORECASE)


SUPPOSES = _any_of("if|for|when|whenever|unless|case|either|otherwise|iff|at|as")
ASSUMES = _any_of(r"let|assum\w+|suppos\w+|where|with|given|throughout")
# An equation after these holds in one case, or in none.
RESTRICTS = _any_of(r"if|when|whenever|case|iff|under|test|unless|not|example|instance|satisf(y|ies)|solves?")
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
# What these speak of may have another law than the stated one.
UPDATES = _any_of("posterior|updated|under the")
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
    "random": r"random (variable|vector|quantit|matri)\w*|r\.v|random$|stopping times?|estimators?",
    "iid": r"i\.?i\.?d|independent,? (and )?identically",
    "constant": r"constants?|scalars?",
    "arbitrary": rf"{_ARBITRARY}\w*|dependent|correlated",
}
_OF_A_KIND = re.compile(r"(matri(x|ces)|vectors?|variables?|numbers?|constants?|scalars?|integers?)$")
_FUNCTION_OF = re.compile(
    rf"{_NAMES} (?:(?:is|are|be) (?:an? )?(?:\w+ )?functions? of|(?:(?:be|is) [a-z ]+, which )?depends? on)"
    r" \$(?P<argument>\d+)"
)
_DRAWN = re.compile(
    rf"{_NAMES} (?:[a-z.]+ ){{0,4}}?an? (?P<law>Bernoulli|Poisson|[Nn]ormal|Gaussian) "
    r"(?:[a-z]+ ){0,2}with (?:[a-z]+ ){0,2}?"
    r"(?:parameter|rate|mean|probability) \$(?P<first>\d+)(?: and (?:[a-z]+ )?variance \$(?P<second>\d+))?"
)
_OPPOSITES = r"(?:(?:non-?|skew[ -]|anti-?|a)symmetric|non-?positive|singular|dependent|correlated)\b"
_STATISTIC = re.compile(r"\bsample (?:mean|variance) \$(?P<number>\d+)")
_NO_NUMBERS = re.compile(rf"\b(?:sets|subsets|a set|a subset|a function) {_NAMES}")
CONVOLVES = _any_of(r"convol\w+")
_DENIED = re.compile(rf"{_NAMES} (?:(?:is|are|need) not\b|(?:is|are|be) (?:an? )?{_OPPOSITES})")
_DENIED_BEFORE = re.compile(rf"\b{_OPPOSITES}(?: \w+){{0,2}} {_NAMES}")
_DOUBTS = _any_of(
    r"not (necessarily )?(independent|symmetric)|correlation|(pairwise|conditionally) independent"
)
_ONLY_SOME = re.compile(r"\b(at least one|some|one of the) $")
_ANY_REAL = re.compile(rf"\b(?:any|all|every) real (?:numbers? )?{_NAMES}")
_ANY_FUNCTION = re.compile(rf"{_NAMES} be (?:an?|any|some) (?:[\w-]+ ){{0,3}}function")
# A reason or a case that is given in words: "since Q is orthogonal", "for small h".
_QUALIFIED = [
    re.compile(rf"\b(?i:since|because|as|if|when) {_NAMES} (?:is|are|has|have)\b"),
    re.compile(rf"\b(?i:for) (?!any|all|each|every|some|an? |the|fixed|given)\w+ {_NAMES}"),
    re.compile(rf"\b(?i:by) \w+ of {_NAMES}"),
    re.compile(rf"\b(?i:hold\w*|keep\w*|treat\w*|replac\w+) {_NAMES} (?:fixed|constant|as|by)\b"),
    re.compile(rf"\bdiscrete \w+ {_NAMES}"),
]
_LAW = _any_of(
    r"(normal|gaussian|exponential|poisson|binomial|bernoulli|gamma|beta|uniform|geometric|cauchy|laplace)\w*"
)
_NEGATED = re.compile(r"(\b(not|no longer|never)|n't) (assum|suppos|requir|need|necessarily)\w*( that)?\W*$")
_FOR_SOME = re.compile(r"\W*for (some|at least one|one)\b")
_ALTERS = re.compile(
    r"\W*(\w+ ){0,2}(truncat|restrict|constrain|censor|conditioned|approximately|asymptotically)"
)
_NEARLY = re.compile(r"\b(approximately|asymptotically)\b", re.IGNORECASE)
_ROLE = r"(scale|rate|precision|mean|standard deviation)"
_PARAMETER = re.compile(rf"\b{_ROLE}(?: parameter)? \$(\d+)|\$(\d+) is (?:the|its) {_ROLE}")
_INTRODUCES = re.compile(r"\d (be|denotes?|(is|are) (an?|the|any|some)) ")
_UNDER_A_CONDITION = _any_of(r"conditional\w*|given|pairwise|independent of|not")


def declared(sentence: str, formulas: Sequence[Sequence[Node]]) -> Iterator[Node]:
    """`name is property` for each property stated, and `name is anew` where a name is introduced."""

    def names(match: re.Match[str]) -> list[Node]:
        numbers = re.findall(r"\d+", match["names"])
        return [name for number in numbers for name in formulas[int(number)] if name.is_name]

    def having(match: re.Match[str], *words: str) -> list[Node]:
        return [related(name, "is", Node("word", word)) for name in names(match) for word in words]

    for match in (
        match for match in _AFTER.finditer(sentence) if not _ONLY_SOME.search(sentence[: match.start()])
    ):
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
    for match in _STATISTIC.finditer(sentence):
        yield from (related(x.core, "is", Node("word", "random")) for x in formulas[int(match["number"])])
    for match in _NO_NUMBERS.finditer(sentence):
        yield from having(match, "unmodelled")
    for match in (*_DENIED.finditer(sentence), *_DENIED_BEFORE.finditer(sentence)):
        yield from having(match, "arbitrary", "unusual")
    for match in re.finditer(_NAMES, sentence) if _DOUBTS.search(sentence) else ():
        yield from having(match, "unusual")
    for match in (*_ANY_FUNCTION.finditer(sentence), *_ANY_REAL.finditer(sentence)):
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


def is_withheld(node: Node, sentence: str, number: int) -> bool:
    """Whether the words around formula `number` take back a condition or a law, or make it one of several."""
    before, after = (re.split(rf"\${number}\b", sentence, maxsplit=1) + [""])[:2]
    if set(node.marks) & {r"\sim", r"\simiid"}:
        return bool(_ALTERS.match(after) or _NEARLY.search(before) or _NEGATED.search(before))
    is_one_of_two = re.match(r"\W*or\b", after) or re.search(r"\$\d+\W*or\W*$", before)
    return bool(
        is_one_of_two
        or _FOR_SOME.match(after)
        and names_in(*(p for n in names_in(node) for p in n.args))
        or _NEGATED.search(before)
    )


def with_named_parameter(node: Node, sentence: str, number: int, formulas: Sequence[Sequence[Node]]) -> Node:
    """`X ~ Gamma(a, b)` "with scale b" as `X ~ Gamma(a, scale=b)`."""
    call = call_of(node.items[-1]) if node.marks in ((r"\sim",), (r"\simiid",)) else None
    for match in _PARAMETER.finditer(sentence.partition(f"${number} ")[2]) if call else ():
        word, place = match[1] or match[4], match[2] or match[3]
        is_plain = word == "mean" and call and not call[0].text.startswith("Exp")
        if call and not is_plain and list(formulas[int(place)]) == [call[1].items[-1]]:
            keyword = {"standard deviation": "sd", "mean": "scale"}.get(word, word)
            named = related(Node("word", keyword), "=", call[1].items[-1])
            law = term([call[0], replace(call[1], args=(*call[1].args[:-1], named))])
            return replace(node, args=(*node.args[:-1], law))
    return node


def is_for_its_sentence(node: Node, sentence: str) -> bool:
    """A reason is. So is a sign or an independence that a sentence begins by supposing."""
    word = node.items[-1].text if node.marks == ("is",) else ""
    is_lasting = word in (*_NOUNS, "anew", "unusual") or node.marks == ("of",)
    return word == "qualified" or not is_lasting and bool(SUPPOSES.match(sentence))


def _independent(names: Sequence[Node]) -> Iterator[Node]:
    """Each of several variables is independent of those after it, and so are the elements of a sequence."""
    if len(names) == 1 and names[0].args:
        yield related(names[0], "is", Node("word", "independent"))
    for place, name in enumerate(names[:-1], 1):
        yield related(name, r"\perp", listed(names[place:]) if names[place + 1 :] else names[place])
