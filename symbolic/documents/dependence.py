"""What defines nothing, and yet says that a name varies with another or has a meaning of its own."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise, permutations, product, takewhile

from symbolic.documents.chains import LAWS
from symbolic.documents.phrasing import any_of
from symbolic.documents.sentence_names import NAMES, formulas_in, names_of
from symbolic.elaboration.definitions import is_a_list
from symbolic.elaboration.glossary import PROBABILITIES
from symbolic.elaboration.notation.law_names import spelling_of
from symbolic.elaboration.notation.vocabulary import MEANS, VARIANCES, is_expectation
from symbolic.elaboration.scope import sizes_of
from symbolic.syntax.clauses import Clause
from symbolic.syntax.names import call_of, mentions, names_in
from symbolic.syntax.scanning import Token
from symbolic.syntax.tree import ANGLES, NORM, Node, having, related

# A definition in words, as in "s is the number of successes in n trials" and "k heads in n tosses".
_DEFINED_BY = re.compile(
    rf"{NAMES} (?:(?:is|be|denotes?) (?:the|an?) (?P<noun>(?:[a-z-]+ ){{1,3}})|(?=[a-z]+s (?:in|out of) \$))"
    r"(?P<rest>(?:(?! (?:is|are|be|denotes?|then|where|and let) |, and )[^;])*)"
)
# What is said to be one of these does not vary with what it is of.
_OF_A_LAW = any_of(
    r"\w*parameter|mean|(co)?variance|precision|deviation|dimension\w*|size|length|rate|scale|shape|prior"
    r"|density|distribution|support|domain|space|set|constant(?! of)|coefficient|weight|derivative|gradient"
)
_LAW_OF = r"(?:density|distribution function|mass function|[pc]\.?[dm]\.?f)"
_VARIES_WITH = [
    # "q is the family with parameters a", "h is the step size in round t".
    re.compile(
        rf"{NAMES} (?:(?:is|be|denotes?) [a-z -]+ with (?:\w*parameters?|length.?scale|bandwidth)"
        r"|ha(?:s|ve) parameters?"
        r"|(?:is|be) (?:[a-z -]+ )?paramet\w+ by"
        r"|(?:is|be) the [a-z -]+ (?:in|at|of|for) (?:round|step|iteration|epoch|class|group|arm|component))"
        r" (?P<rest>\$\d+(?:(?: ,| and) \$\d+)*)"
    ),
    # "X has the density f", "f is the N(m, 1) density", "f is the density of X".
    re.compile(rf"(?P<rest>\$\d+) ha(?:s|ve) (?:the |a )?{_LAW_OF} {NAMES}"),
    re.compile(rf"{NAMES} (?:is|be|denotes?) the (?=[^,;]*{_LAW_OF})(?:{_LAW_OF} of )?(?P<rest>\$\d+)"),
]
_INVERSE = re.compile(
    rf"{NAMES} (?:is|be) the \w+(?: matrix)? ?, the (?:inverse|reciprocal) of (?P<rest>\$\d+)"
)
_INVERTIBLE = any_of(r"reciprocal|inverse|complement|log\w*|square")
_CONSTANTS = (Node("name", "e"), Node("name", r"\pi"))


def in_words(
    sentence: str, subjects: Sequence[Sequence[Node]], names: Sequence[Sequence[Node]]
) -> Iterator[Node]:
    """`s by n` where words define s through n. `names` has all those in each formula of the sentence."""
    for match in (m for m in _DEFINED_BY.finditer(sentence) if not _OF_A_LAW.search(m["noun"] or "")):
        for name, x in product(names_of(match, subjects), formulas_in(match["rest"], names)):
            yield from [related(name, "by", x)] * (x != name)
            yield from [related(x, "by", name)] * bool(_INVERTIBLE.search(match["noun"] or ""))
    for match in _INVERSE.finditer(sentence):
        pairs = product(names_of(match, subjects), formulas_in(match["rest"], names))
        yield from (related(a, "with", b) for pair in pairs for a, b in permutations(pair))
    for match in (m for pattern in _VARIES_WITH for m in pattern.finditer(sentence)):
        firsts = [own[:1] for own in subjects]
        heads = (x.factors[0].core for x in formulas_in(match["names"], firsts))
        for name, x in product(heads, formulas_in(match["rest"], names)):
            yield from [related(name, "with", x)] * (name.is_name and x != name)


def implied(clause: Clause) -> Iterator[Node]:
    r"""`y of x` for `y = y(x)`, and `m with x` for `\log m = ax` or for `m/x \to 1`."""
    if len(clause.sides) < 2 or clause.continues:
        return
    (left, right), mark = (side.node for side in clause.sides[:2]), clause.relations[0].text
    yield from _of_a_spread(left, right) if mark == "=" else ()
    if mark in LAWS and left.text == "( )" and set(left.marks) == {","}:
        yield from (having(x, "random") for x in left.items if x.is_name)
    # A name whose density is given outright has a law.
    density = call_of(left)
    if mark in ("=", r"\propto") and density and density[0].text == "p" and not density[1].marks:
        is_a_law = any(spelling_of(name.text) and brackets.marks for name, brackets in right.calls[:1])
        yield from (having(x, "random") for x in density[1].items if x.is_name and is_a_law)
    if left.text == r"\mathbb{N}" and not left.args and right.kind == "group" and right.items[0].text == "0":
        yield having(Node("word", "naturals"), "redefined")
    if left.kind == "power" and left.args[1].terms[1:] and right.terms[1:]:
        # An update such as x^{k+1} = x^k - g^k.
        is_an_update = right.terms[0] == replace(left, args=(left.args[0], left.args[1].terms[0]))
        yield from [having(Node("word", "iterates"), "redefined")] * is_an_update
    if mark in (r"\subset", r"\supset") and left.is_name and right.is_name:
        yield from (having(x, "nested") for x in (left, right))
    if mark in ("=", ":=") and left.is_name and is_a_list(right):
        yield from (related(a, "with", b) for x in _parts_of(left, right) for a, b in ((x, left), (left, x)))
    if len(clause.sides) > 2 and not (left.is_name and mark == "="):
        return
    call = call_of(right)
    if mark in ("=", ":=") and (notation := _redefined(left, right)):
        yield having(notation, "redefined")
    elif call and call[0] == left:
        yield from (related(left, "of", x) for x in names_in(call[1]))
    elif mark == r"\to":
        yield from (related(a, "with", b) for a in _variables(left) for b in _variables(left) if a != b)
    elif mark == "=" and (name := _implicit(left, right)):
        yield from (related(name, "with", x) for x in _variables(right) if x not in _CONSTANTS)


def mappings(found: Sequence[Clause]) -> Iterator[Node]:
    r"""What the values of f are, in `f: X \to \mathbb{R}^d`."""
    for subject, clause in pairwise(found):
        name, is_one = subject.sides[-1].node, clause.lead == ":" and clause.node.marks == (r"\to",)
        if is_one and name.is_name and (sizes := sizes_of(clause.node.items[1])):
            yield having(name, "matrix" if sizes[1:] else "vector")


def _parts_of(whole: Node, members: Node) -> list[Node]:
    """The names in a tuple that go by other letters than the whole, as in theta = (mu, sigma)."""
    items = members.core.items if members.core.text == "( )" else ()
    return [x.core for x in items if x.core.is_name and x.core.letter.lower() != whole.letter.lower()]


def _of_a_spread(left: Node, right: Node) -> Iterator[Node]:
    """What has a variance is random, and two variables that are given a covariance are dependent."""
    call = call_of(left)
    is_one = call and (
        is_expectation(*call) and call[0].text in VARIANCES or call[0].text in ("Corr", "corr")
    )
    if call and is_one and right.text != "0":
        names = [x for x in call[1].items if x.is_name]
        is_given = len(set(names)) == 2 and not any(is_expectation(*own) for own in right.calls)
        words = ("random", *["dependent"] * is_given)
        yield from (having(x, word) for x in names for word in words)


def other_numbers(tokens: Sequence[Token]) -> Iterator[Node]:
    """Where Z_p, F_q or GF(q) is named, sums may be taken modulo a number. A bare ±1 is a pair of labels."""
    if "".join(t.text for t in tokens if t.text not in (r"\{", r"\}", "+")) in (r"\pm1", "-1,1", "1,-1"):
        yield having(Node("word", "labels"), "redefined")
    for token, after in pairwise(tokens):
        is_finite = token.text in (r"\mathbb{Z}", r"\mathbb{F}") and after.text in "_/"
        following = tokens[tokens.index(after) + 1 :][:2]
        if token.text == "GF" or is_finite and not any(t.text in ("+", "-", ">", r"\ge") for t in following):
            yield having(Node("word", "arithmetic"), "redefined")


def dependent(tokens: Sequence[Token]) -> Iterator[Node]:
    r"""The letters on either side of `\not\perp`."""
    if any((a.text, b.text) == (r"\not", r"\perp") for a, b in pairwise(tokens)):
        letters = takewhile(lambda token: token.text != "|", tokens)
        yield from (having(Node("name", t.text), "dependent") for t in letters if t.kind == "letter")


def _redefined(left: Node, right: Node) -> Node | None:
    """An e or a pi that is given a formula, or a norm or an inner product that is given weights."""
    inside, outside = set(_variables(left)), set(_variables(right))
    forms = {word for part in right.walk() for word in (part.kind, part.text)}
    if not inside <= {*outside, *_CONSTANTS} or forms & {"operator", r"\dots", "e", ANGLES, NORM}:
        return None
    if left in _CONSTANTS:
        return left if outside or right.text == "0" else None
    is_weighted = left.text in (NORM, ANGLES) and all(x.is_name for x in left.items) and inside < outside
    return Node("word", "norm" if left.text == NORM else "inner") if is_weighted else None


def _variables(node: Node) -> list[Node]:
    return [name for name in names_in(node) if name.kind == "name"]


def _implicit(left: Node, right: Node) -> Node | None:
    """The name that an equation fixes through a function of it, or through others of its own sequence."""
    if left.is_name:
        is_tied = left.args and any(n.text == left.text and n.args for n in names_in(right))
        # `p_1 = p_2` is a hypothesis, and no recurrence.
        return left if is_tied and (names_in(*left.args) or not right.is_name) else None
    call = call_of(left)
    if call and call[0].text in (*PROBABILITIES, *MEANS, *VARIANCES):
        return None
    names = _variables(call[1] if call else left)
    names = [name for name in names if not any(name in other.args for other in names)]
    return names[0] if len(names) == 1 and not mentions(right, names[0]) else None
