"""What prose says of a name: that it is a matrix, is random, or is a function of another."""

import re
from collections.abc import Iterator, Sequence

from symbolic.syntax.tree import Node, listed, related

# In a sentence, formula number k stands as `$k`. These words are mathematics, though they are not symbols.
_NAMES = r"(?P<names>\$\d+(?:(?:,| and|, and) \$\d+)*)"
_BEFORE = re.compile(rf"(?P<phrase>(?:[\w.-]+ ){{1,4}}){_NAMES}")
_AFTER = re.compile(rf"{_NAMES} (?:is|are|be|denotes?|being) (?P<phrase>(?:[^ ,;]+,? ?){{1,9}})")
_PHRASE_ENDS = re.compile(
    r"\b(of|with|in|for|on|that|which|whose|such|by|to|from|where|when|if|not|no)\b|and \$"
)
_ARBITRARY = r"(any|arbitrary|all|every) (two )?(real|number|random|matri)"
_PROPERTIES = {
    "matrix": r"matri(x|ces)|(linear )?operators?|covariance$",
    "vector": r"vectors?",
    "random": r"random (variable|vector|quantit|matri)\w*|r\.v",
    "symmetric": r"symmetric",
    "definite": r"positive[ -]definite",
    "invertible": r"invertible|non-?singular",
    "iid": r"i\.?i\.?d\b|independent,? (and )?identically",
    "constant": r"constants?|scalars?",
    "arbitrary": _ARBITRARY,
}
_FUNCTION_OF = re.compile(rf"{_NAMES} (?:is|are|be) (?:an? )?(?:\w+ )?functions? of \$(?P<argument>\d+)")
_LAW = re.compile(
    r"\b(normal|gaussian|exponential|poisson|binomial|bernoulli|gamma|beta|uniform|geometric|cauchy|laplace)",
    re.IGNORECASE,
)
_INTRODUCES = re.compile(r"\d (be|denotes?|(is|are) (an?|the|any|some)) ")
_UNDER_A_CONDITION = re.compile(r"\b(conditional\w*|given|pairwise|independent of|not)\b")
SUPPOSES = re.compile(r"\b(if|for|when|whenever|unless|case|either|otherwise|iff|at|as)\b", re.IGNORECASE)
FOR_ALL = re.compile(rf"\b{_ARBITRARY}[^$]*$")
ASSUMES = re.compile(r"\b(let|assum\w+|suppos\w+|where|with|given|throughout)\b", re.IGNORECASE)


def is_independence(node: Node) -> bool:
    return node.marks == (r"\perp",) or node.items[-1].text == "independent"


def _independent(names: Sequence[Node]) -> Iterator[Node]:
    """Each of several variables is independent of those after it, and so are the elements of a sequence."""
    if len(names) == 1 and names[0].args:
        yield related(names[0], "is", Node("word", "independent"))
    for place, name in enumerate(names[:-1], 1):
        yield related(name, r"\perp", listed(names[place:]) if names[place + 1 :] else names[place])


def declared(sentence: str, formulas: Sequence[Sequence[Node]]) -> Iterator[Node]:
    """`name is property` for each property stated, and `name is anew` where a name is introduced."""

    def names(match: re.Match[str]) -> list[Node]:
        return [name for number in re.findall(r"\d+", match["names"]) for name in formulas[int(number)]]

    for match in _AFTER.finditer(sentence):
        phrase = _PHRASE_ENDS.split(match["phrase"])[0].strip(" .,")
        words = [
            word for word, pattern in _PROPERTIES.items() if re.search(rf"(?<![\w-])({pattern})", phrase)
        ]
        if phrase.endswith("covariance") and "$" not in phrase:
            words.remove("matrix")
        words += ["anew"] * bool(_INTRODUCES.search(match[0]))
        yield from (related(name, "is", Node("word", word)) for name in names(match) for word in words)
        if re.search(r"(?<![\w-])independent$", phrase) and not _UNDER_A_CONDITION.search(sentence):
            yield from _independent(names(match))
    for match in _BEFORE.finditer(sentence):
        phrase = _PHRASE_ENDS.split(match["phrase"])[-1].strip()
        is_of_a_kind = re.search(r"(matri(x|ces)|vectors?|variables?|numbers?|constants?|scalars?)$", phrase)
        words = [
            word
            for word, pattern in _PROPERTIES.items()
            if is_of_a_kind and re.search(rf"(?<![\w-])({pattern})", phrase)
        ]
        words += ["anew"] * bool(_LAW.search(sentence))
        yield from (related(name, "is", Node("word", word)) for name in names(match) for word in words)
    for match in _FUNCTION_OF.finditer(sentence):
        yield from (related(name, "of", x) for name in names(match) for x in formulas[int(match["argument"])])
