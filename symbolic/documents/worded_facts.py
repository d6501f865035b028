"""Whether a sentence states a fact in words alone."""

import re
from functools import lru_cache

from symbolic.documents.phrasing import EQUATES, OF_A_CENTRE, any_of

_WORDS = r"[A-Za-z][\w-]*"
# "the design is balanced", "the graph has no loops", "the map preserves volume", "the cross term vanishes".
_FACT = re.compile(
    rf"(?:the|our|each|every|all|both|these|its) (?:{_WORDS} ){{1,5}}?"
    rf"(?:(?:is|are|has|have|preserves?|contains?|includes?)(?: {_WORDS}){{1,6}}"
    rf"|(?:vanish|cancel|drop|commute|coincide|sum|add|integrate)(?:e?s)?(?: {_WORDS}){{0,6}})",
    re.IGNORECASE,
)
# These only announce a formula, or state what the provers know or look for themselves.
_NO_FACT = any_of(
    r"given|equal to|written|expressed|obtained|computed|calculated|derived|found|defined (as|by)|follow\w*"
    r"|then|thus|therefore|hence|now|simply|just|proportional|form|below|above|shown|easy|straightforward"
    r"|independent\w*|iid|linear|monoton\w+|concave|convex|constants?|omitted|presented|(is|are) (the|to)"
    r"|(by|as|to|is|are|an?|the|of|that|distribution|family)$"
)
_CLAUSES = re.compile(r"[,:;]|\b(?:since|because|so|and|that)\b", re.IGNORECASE)
CROSS_TERMS = any_of(r"cross[ -](terms?|products?)|(are|is) (orthogonal|perpendicular)")


def states_a_fact(sentence: str) -> bool:
    clauses = (" ".join(clause.split()) for clause in _CLAUSES.split(sentence))
    return any(_FACT.fullmatch(clause) and not _NO_FACT.search(clause) for clause in clauses)


@lru_cache(maxsize=1)
def bears_on_the_next(sentence: str) -> bool:
    return any(words.search(sentence) for words in (EQUATES, OF_A_CENTRE, CROSS_TERMS)) or states_a_fact(
        sentence
    )
