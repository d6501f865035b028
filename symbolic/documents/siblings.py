"""Two formulas under one name that are for different cases, so that neither says the other again."""

import re
from collections.abc import Sequence

from symbolic.documents.chains import Chain, Statement
from symbolic.documents.formats.pieces import Piece
from symbolic.documents.phrasing import CONCLUDES, RESTATES, RESTRICTS, any_of

# How many entries back an earlier formula for a head is looked for.
_REACH = 80
# A second formula for a name is derived from the first, or else it is chosen, as for another case.
_DERIVES = any_of(
    r"so|hence|thus|therefore|then|giv\w+|get|obtain\w*|yield\w*|becom\w+|have|find|see|follows?|impl\w+"
    r"|simplif\w+|re(arrang|writ|duc|call|member|sult)\w*|(substitut|expand|combin|plugg|complet)\w*"
    r"|written|express\w*|equivalent\w*|show\w*|prov\w+|know|saw|finally|again|namely|summar\w+|arrive|form"
    r"|equals?|identical|recogni[sz]\w+|(insert|evaluat|integrat|cancel|collect|factor)(e|ing)"
)
_CHOOSES = re.compile(
    r"\b(uses?|takes?|define|include|choose|consider|second (root|solution))\b[^,;]*$"
    r"|\bet al\b|^For (an?|the|two) [^$]*,"
)
_COMMON = any_of(r"the|is|are|of|for|we|an?|in|to|and|that|this|with|it|as|by|be|can|now|our|which")


def is_a_sibling(chain: Chain, piece: Piece, entries: Sequence[Chain | Statement]) -> bool:
    """Whether a chain is set beside the last one for its head, by its words or the label of its row."""
    head = chain.head
    earlier = (e for e in reversed(entries[-_REACH:]) if isinstance(e, Chain) and e.sides[0].node == head)
    if (other := next(earlier, None)) is None:
        return False
    if other.position.formula == chain.position.formula:
        # Rows may be told apart by their labels.
        leads = {c.lead for c in (chain, other) if c.lead.endswith(":")}
        return (
            len(leads) == 2
            or chain.lead in ("and", "or")
            or all(_has_a_label(c, piece) for c in (chain, other))
        )
    is_joined = other.position.sentence == chain.position.sentence and chain.lead_in in ("and", "or")
    if any(region.kind == "proof" for region in chain.position.regions):
        return is_joined or bool(_CHOOSES.search(chain.lead_in.strip()))
    return is_joined or _is_chosen(chain.lead_in, other.words)


def _has_a_label(chain: Chain, piece: Piece) -> bool:
    """Whether one word in brackets follows a chain. A reason would take more."""
    after = (token for token in piece.tokens if token.at >= chain.sides[-1].span[1] and token.text != "&")
    return bool(re.fullmatch(r"\(\w+\)", next((t.text for t in after if t.text != r"\quad"), "")))


def _is_chosen(words: str, before: str) -> bool:
    """Whether a sentence brings in its formula as a sibling of the one that `before` has brought in."""
    known = set(before.lower().split())
    own = [word for word in re.findall(r"[a-z]{3,}", _COMMON.sub("", words.lower())) if word not in known]
    is_english = _COMMON.search(f"{words} {before}") or words.isascii() and len(words.split()) < 4
    return bool(_CHOOSES.search(words.strip()) or own and is_english and not _DERIVES.search(words))


def are_for_two_cases(chain: Chain, other: Chain) -> bool:
    is_apart = _is_a_rival(chain, other) or any(gives_a_case(c.words) for c in (chain, other))
    return other.words != chain.words and is_apart or chain.case != other.case


def _is_a_rival(chain: Chain, other: Chain) -> bool:
    """Whether one sentence sets the two side by side: "One method uses ..., and another uses ..."."""
    is_joined = re.match(r"\W*(and|while|whereas|but|or) \w", chain.lead_in)
    follows = any(words.fullmatch(chain.lead_in) for words in (CONCLUDES, RESTATES))
    return other.position.sentence == chain.position.sentence and bool(is_joined) and not follows


def gives_a_case(words: str) -> bool:
    """Whether words have a case with a formula, as in "If x = 0, then"."""
    case = RESTRICTS.search(words)
    return bool(case) and "$" in words[case.end() :]
