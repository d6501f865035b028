"""The words and letters that have a meaning of their own."""

from collections.abc import Iterator
from itertools import pairwise, takewhile

from symbolic.syntax.lexicon import spellings
from symbolic.syntax.tree import Node
from symbolic.terms.functions import FUNCTIONS

# The function of the table that each word stands for.
WORDS = {
    word: f for f in FUNCTIONS.values() for word in (f.name, *f.spellings) if word not in ("gamma", "beta")
}
# These need no brackets around their argument.
ELEMENTARY = spellings(
    "log ln lg exp sin cos tan cot sec csc sinh cosh tanh coth arcsin arccos arctan logit sgn sign"
)
OF_MATRICES = {"tr": "trace", "Tr": "trace", "trace": "trace", "Trace": "trace", "det": "det", "Det": "det"}
MEANS = ("E", r"\mathbb{E}", r"\mathbf{E}", r"\mathcal{E}")
VARIANCES = ("Var", "var", "V", r"\mathbb{V}", r"\mathbf{V}", "Cov", "cov", r"\mathbb{C}")
# Bounds on growth, which hide factors and terms.
ORDERS = ("O", "o", r"\mathcal{O}", r"\Omega", r"\Theta", r"\tilde{O}", r"\tilde{\mathcal{O}}")
ORDERS += ("poly", "polylog", "negl")


def is_expectation(name: Node, brackets: Node) -> bool:
    """Whether this is surely E[...] or Var(...). A plain E_D(w) or V(x) may be the author's own function."""
    is_plain = len(name.text) == 1 and brackets.text == "( )" and (name.args or name.text == "V")
    return name.text in (*MEANS, *VARIANCES) and not is_plain


def is_particular(name: Node) -> bool:
    """Whether an argument is written as one point, as a, x_0 and x^* are, and not as any."""
    is_numbered = any(piece.text == "0" for piece in name.args)
    return name.text in ("a", "b", "c") or is_numbered or "*" in name.text or r"\hat" in name.text


def divisors_in(*formulas: Node) -> Iterator[Node]:
    """What stands under a bar, after a slash or to a negative power, outside any log."""
    for node in formulas:
        parts = list(takewhile(lambda part: part.text not in ("log", "ln"), node.args))
        yield from (part for before, part in pairwise(parts) if before.is_mark("/") or node.kind == "frac")
        yield from parts[: node.kind == "power" and node.args[1].text == "-"]
        yield from divisors_in(*parts)


def is_reserved(name: Node) -> bool:
    """Whether the name is one that no equation can define."""
    others = ("e", r"\partial", r"\nabla", r"\Gamma", "max", "min", *OF_MATRICES, *ELEMENTARY[:-3])
    if name.letter in ("0", "1"):
        return True
    return name.text in others and not (name.args and name.text in ("e", r"\Gamma"))
