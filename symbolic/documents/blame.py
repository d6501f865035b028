"""When a step that fails is a slip, and not a premise or an equation to solve."""

import re
from dataclasses import replace

from symbolic.documents.chains import Chain, is_number
from symbolic.documents.links import Link
from symbolic.documents.near_misses import LONG
from symbolic.elaboration.readings import Reading
from symbolic.elaboration.verdicts import undefined_functions
from symbolic.proving.decide import tested, theory_of
from symbolic.syntax.names import UPWARD, names_in
from symbolic.terms.binding import depends, free, unfolded
from symbolic.terms.building import is_a, operands
from symbolic.terms.claims import EQUAL, PROPORTIONAL, UP_TO_A_CONSTANT, Claim
from symbolic.terms.nodes import Bind, Call, Density, Derivative, Term


def is_a_rewriting(link: Link, reading: Reading) -> bool:
    """Whether two long sides in the same names differ, so that a near miss would bear out their reading."""
    left, right = vocabularies(reading)
    lengths = len(link.left.tokens), len(link.right.tokens)
    is_long = min(lengths) >= LONG // 2 and sum(lengths) >= 2 * LONG
    return is_long and left == right and tested(reading.claim) == "differs"


def is_written_out(link: Link, reading: Reading) -> bool:
    """Whether a long right side has just the names that the left side stands for, dimensions aside."""
    left, right = (
        {name for name in own if not re.fullmatch(r"d_\d+", name)} for own in vocabularies(reading)
    )
    return len(link.right.tokens) >= LONG and len(left) > 2 and left == right


def is_a_value(link: Link) -> bool:
    """Whether a side that is worked out is set to 0 or 1. That poses an equation, unless it is a constant."""
    return link.role == "lone" and link.is_anchored and link.right.node.text in ("0", "1")


def is_close(link: Link, reading: Reading) -> bool:
    """Whether one edit could give both sides the same names, and nothing puts the reading in doubt."""
    left, right = vocabularies(reading)
    evaluates = _evaluates(reading) and not is_number(link.right.node)
    if _has_a_reason(link) or link.left.node.is_name and link.right.node.is_name:
        return False
    # That two things differ is a premise, and so is a density that is made of other functions.
    is_a_model = isinstance(reading.claim.left, Density) and _has_calls(reading.claim.right)
    if reading.claim.relation == "!=" or link.role == "lone" and is_a_model:
        return False
    if link.role == "solution":
        return not (reading.doubts or reading.hazards)
    if is_a_value(link):
        return not (reading.doubts or reading.hazards or reading.guesses)
    if link.role in ("solving", "solved") and is_number(link.right.node):
        return not (reading.doubts or reading.hazards) and len(link.left.tokens) >= LONG
    # A short side with a name of its own is being given a value.
    shortest = 6 if left - right and not _has_unknowns(reading.claim.left) else 3
    # However many digits it has, a number that is set equal to unknowns poses an equation.
    is_posed = bool(left) != bool(right) and is_number((link.right if left else link.left).node)
    is_short = len(link.left.tokens) < shortest or len(link.right.tokens) < 3
    is_small = not link.is_asserted and (is_short or is_posed)
    is_small = is_small and not (link.role == "restatement" and len(link.right.tokens) > 6)
    is_small = is_small and not (reading.definitions and is_written_out(link, reading))
    is_outweighed = set(reading.doubts) <= reading.shared_doubts and is_a_rewriting(link, reading)
    if reading.doubts and not is_outweighed or reading.hazards or len(right - left) > 2:
        return False
    if not evaluates and (is_small or len(left - right) > 2):
        return False
    if _works_out_a_moment(reading):
        return False
    is_of_one_sort = len({_has_unknowns(side) for side in reading.claim.terms[:2]}) == 1
    return is_of_one_sort or not any(reading.withheld) and len(link.right.tokens) > 6


def is_plainly_false(link: Link, chain: Chain, reading: Reading) -> bool:
    """Whether the failure alone shows a slip: both sides are formulas in the same quantities."""
    claim = reading.claim.mapped(unfolded)
    is_vague = reading.vague and link.role != "bridged"
    if reading.doubts or is_vague or reading.hazards or reading.guesses or _has_a_reason(link):
        return False
    left, right = vocabularies(reading)
    if link.role in ("bridged", "solution"):
        return link.role == "bridged" and right <= left
    if _runs_against_its_chain(link, chain, claim):
        return True
    if undefined_functions(reading) or theory_of(claim) != "scalar":
        return False
    if claim.relation not in (EQUAL, PROPORTIONAL, UP_TO_A_CONSTANT):
        return not free(claim.left) and not free(claim.right)
    if not left | right:
        return link.role == "assertion" or link.role != "restatement" and not reading.definitions
    if link.role == "twice":
        return bool(left & right)
    if link.role == "solving":
        return left | right <= _solved_in(reading)
    is_alike = left == right or _evaluates(reading) and set() < right < left
    if chain.inline or not is_alike or _is_an_expansion(claim.left, claim.right):
        return False
    if link.role == "restatement":
        return not chain.head.is_name and any(region.kind == "proof" for region in chain.position.regions)
    return link.role == "assertion" or _evaluates(reading) and chain.lead not in (r"\implies", r"\iff")


def _runs_against_its_chain(link: Link, chain: Chain, claim: Claim) -> bool:
    """A chain of bounds that turns round concludes nothing. The link to blame holds the other way."""
    ways = {UPWARD.get(token.text) for token in chain.relations}
    if link.relation.text not in UPWARD or not ways >= {True, False}:
        return False
    return tested(replace(claim, left=claim.right, right=claim.left)) == "agrees"


def _has_a_reason(link: Link) -> bool:
    """Whether a note on the link gives a fact that is not read, or its sign is one for a looser equality."""
    is_loose = link.relation.text == ":=" and link.is_asserted
    return is_loose or any(token.note == "reason" for token in (*link.left.tokens, link.relation))


def vocabularies(reading: Reading) -> list[set[str]]:
    """The names on each side. Factors that a ∝ lets go do not count."""
    claim = reading.claim.mapped(unfolded)
    head = {PROPORTIONAL: "*", UP_TO_A_CONSTANT: "+"}.get(claim.relation, "")
    found = []
    for side in (claim.left, claim.right):
        parts = [p for p in operands(side, head) if not head or any(depends(p, x) for x in claim.wrt)]
        calls = {p.name for part in parts for p in part.walk() if isinstance(p, Call | Density)}
        found.append({v.name for part in parts for v in free(part) if not v.name.startswith("c(")} | calls)
    return found


def has_operation(term: Term) -> bool:
    """Whether there is something to carry out: an integral, a series or a derivative."""
    return any(
        isinstance(part, Derivative) or isinstance(part, Bind) and not any(v.indices for v in free(part.body))
        for part in unfolded(term).walk()
    )


def _evaluates(reading: Reading) -> bool:
    return has_operation(reading.claim.left) and not has_operation(reading.claim.right)


def _works_out_a_moment(reading: Reading) -> bool:
    """Whether the moments of a variable that has no law here give way to a formula, as a model allows."""
    left, right = (unfolded(side) for side in reading.claim.terms[:2])
    lost = {v.name for part in left.walk() if is_a(part, "E") for v in free(part.args[0]) if v.random}
    return bool(lost - {v.name for v in free(right)}) and not _has_unknowns(right)


def _has_calls(term: Term) -> bool:
    return any(isinstance(part, Call) for part in unfolded(term).walk())


def _has_unknowns(term: Term) -> bool:
    return any(isinstance(part, Density | Call) or is_a(part, "E") for part in unfolded(term).walk())


def _solved_in(reading: Reading) -> set[str]:
    """The names that a solution speaks of, and counts. Any other name may be a second unknown."""
    names = [str(name) for definition in reading.definitions for name in names_in(definition.body)]
    ranges = (
        part for side in reading.claim.terms[:2] for part in unfolded(side).walk() if is_a(part, "range")
    )
    return {*names, *(name.partition("_")[0] for name in names), *(v.name for r in ranges for v in free(r))}


def _is_an_expansion(left: Term, right: Term) -> bool:
    """A polynomial set equal to a log or an exponential is a series cut short."""
    heads = [
        {part.label for part in side.walk() if free(part)} & {"log", "exp", "sin", "cos"}
        for side in (left, right)
    ]
    return bool(heads[0]) and not heads[1] and not has_operation(left)
