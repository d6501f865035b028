"""Facts that a text gives in words alone, and that may account for a step which is no identity."""

from dataclasses import replace

from symbolic.documents.chains import Chain
from symbolic.documents.links import Link
from symbolic.documents.phrasing import any_of
from symbolic.documents.worded_facts import CROSS_TERMS, states_a_fact
from symbolic.syntax.names import names_in
from symbolic.syntax.tree import Node, renamed

_TRANSFORMS = any_of(
    r"(averag|scal|shift|negat|centr|center|standardi[sz]|invert|reflect|mirror|smooth|clipp)ing"
    r"|mirror image|reflection|\w+ (seconds?|steps?|periods?|days?|years?|units?) (later|earlier)"
)
_BALANCES = any_of(
    r"indifferen\w+|intersects?|(cross(es)?|meets?) (at|where|when)|break.even|equating|balancing"
    r"|(at|on) the (\w+ )?(boundary|threshold|crossover)"
)
# What else goes by the letters of the gamma, beta and normal distribution functions.
_NO_SPECIAL_FUNCTION = any_of(
    r"matri(x|ces)|polynomials?|potential|operator|flow|feature|(bilinear|quadratic) form|ball|neighbou?r\w*"
    r"|auto(covariance|correlation)|AR(MA)?"
)
_UNIT = any_of(
    r"per ?cent|per \w+|(thousand|[mb]illion)|(second|minute|hour|day|week|month|year)s|basis points"
)
_PLUGS_IN = any_of(r"plug\w*|estimat\w+|substitut\w+")


def in_words(link: Link, chain: Chain) -> str:
    sentences = [chain.lead_in, *[chain.sentence_before] * (len(chain.words.split()) < 3)]
    if len(link.right.tokens) < len(link.left.tokens) and any(map(states_a_fact, sentences)):
        return "the text gives a fact in words that may simplify it"
    if link.role == "restatement" and _TRANSFORMS.search(chain.lead_in):
        return "the text changes the quantity in words, and keeps its name"
    if _BALANCES.search(chain.words):
        return "the text may set two quantities equal"
    if link.right.node.kind == "number" and _UNIT.match(chain.remarks.get(len(chain.sides) - 1, "")):
        return "the text gives it in a unit"
    left, right = link.left.node, link.right.node
    special = (name for name, _ in left.calls if name.text in (r"\Gamma", r"\Phi", "B") and not name.args)
    if (name := next(special, None)) and _NO_SPECIAL_FUNCTION.search(chain.words):
        return f"{name} may be a function of the author's own"
    if _PLUGS_IN.search(chain.words) and _without_hats(left) == _without_hats(right):
        return "the text may put in estimates"
    if any(map(CROSS_TERMS.search, sentences)) and _squares(left) == 1 < _squares(right) == len(right.terms):
        return "it holds if the cross term is 0"
    return ""


def _without_hats(side: Node) -> Node:
    hatted = (name for name in names_in(side) if name.text.startswith(r"\hat"))
    return renamed(side, {name: replace(name, text=name.letter) for name in hatted})


def _squares(side: Node) -> int:
    return sum(part.kind == "power" and part.args[1].text == "2" for part in side.walk())
