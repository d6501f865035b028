"""What goes without saying of data and weights, and may make a failing step hold."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import combinations

from symbolic.elaboration.notation.laws import each_is_one_of
from symbolic.proving.decide import agrees
from symbolic.terms.binding import free, free_in, rewritten, substitute, unfolded
from symbolic.terms.building import MINUS_ONE, ONE, ZERO, apply, difference, is_a, operands, over, times
from symbolic.terms.claims import Claim
from symbolic.terms.nodes import Bind, Call, Term, Variable
from symbolic.terms.text import text

Repairs = Iterator[tuple[str, Claim]]
_ESTIMATE = re.compile(r".*_(hat|ML|MLE)$")
_CHANCES = ("p", "q", "pi")


def by_its_data(claim: Claim, *, has_a_mean: bool) -> str:
    """The first assumption under which it holds at random points. `has_a_mean` if the words speak of one."""
    claim = claim.mapped(unfolded)
    kinds = (
        _by_totals,
        _by_listed_chances,
        partial(_by_centres, has_a_mean=has_a_mean),
        _by_labels,
        _by_one_hot,
        _by_a_value,
    )
    repairs = (repair for kind in kinds for repair in kind(claim))
    return next((f"it holds if {words}" for words, c in repairs if agrees(c)), "")


def _parts(claim: Claim) -> list[Term]:
    return list(dict.fromkeys([*claim.left.walk(), *claim.right.walk()]))


def _members(total: Term) -> list[Variable]:
    """The sequences of numbers that a sum or a product runs along."""
    if not (isinstance(total, Bind) and is_a(total.domain, "range")):
        return []
    return [v for v in free_in([total.body]) if v.indices == (total.variable,) and v.type == "real"]


def _sums(claim: Claim) -> list[Bind]:
    names = set(free_in(claim.terms[:2]))
    sums = (p for p in claim.left.walk() if isinstance(p, Bind) and p.binder == "sum")
    return [total for total in sums if _members(total) and free(total.domain) <= names][:2]


def _by_totals(claim: Claim) -> Repairs:
    """Two sequences that are compared member by member may be two laws, or two tables of one sample."""
    for total in _sums(claim):
        for pair in combinations(_members(total), 2):
            first, second = (replace(total, body=member) for member in pair)
            names = " and the ".join(member.name for member in pair)
            if all(member.name in _CHANCES for member in pair):
                yield (
                    f"the {names} add up to 1",
                    claim.assuming(*(apply("=", t, ONE) for t in (first, second))),
                )
            elif any(
                is_a(p, "^") and p.args in ((pair[0], MINUS_ONE), (pair[1], MINUS_ONE)) for p in total.walk()
            ):
                yield f"the {names} have one total", claim.assuming(apply("=", first, second))


def _by_listed_chances(claim: Claim) -> Repairs:
    """Chances that are added up one by one may be all that there are."""
    for total in (part for part in _parts(claim) if is_a(part, "+")):
        stems = {term.name.partition("_")[0] if isinstance(term, Variable) else "" for term in total.parts}
        if len(stems) == 1 and stems <= set(_CHANCES):
            yield f"{text(total)} = 1", claim.assuming(apply("=", total, ONE))


def _by_centres(claim: Claim, *, has_a_mean: bool) -> Repairs:
    """What is subtracted from each member may be their mean, under any chances beside them."""
    for total in _sums(claim):
        weights = [v for v in _members(total) if v.name in _CHANCES and v in operands(total.body, "*")]
        size = replace(total, body=times(*weights[:1]) if weights else ONE)
        for centre in (v for v in free_in([total]) if v.type == "real" and not v.indices and not v.random):
            values = (x for x in (*_members(total), total.variable) if difference(x, centre) in total.walk())
            for x in values if weights or has_a_mean or _ESTIMATE.match(centre.name) else ():
                mean = over(replace(total, body=times(*weights[:1], x)), size)
                centred = claim.mapped(partial(substitute, values={centre: mean}))
                yield (
                    f"{centre.name} is their mean",
                    centred.assuming(apply("=", size, ONE)) if weights else centred,
                )


def _by_labels(claim: Claim) -> Repairs:
    """A y is 0 or 1 where 1 - y is a weight, and 1 or -1 where it stands in a margin, as in 1 - y f."""
    parts, y = _parts(claim), Variable("y")
    if any(difference(ONE, y) in operands(part, "*") for part in parts if is_a(part, "*")):
        yield "y is 0 or 1", claim.assuming(each_is_one_of(y, ZERO, ONE))
    for other in (v for v in free_in(claim.terms[:2]) if difference(ONE, times(y, v)) in parts):
        signs = [each_is_one_of(v, MINUS_ONE, ONE) for v in (y, other)]
        yield "y is 1 or -1", claim.assuming(signs[0])
        yield f"y and {other.name} are 1 or -1", claim.assuming(*signs)


def _by_one_hot(claim: Claim) -> Repairs:
    """A sequence that weights a sum on one side may pick one member, beside a log or a product."""
    totals = (part for part in _parts(claim) if isinstance(part, Bind) and part.binder == "sum")
    weights = {v.name for total in totals for v in _members(total) if v in operands(total.body, "*")}
    is_curved = any(is_a(p, "log") or isinstance(p, Bind) and p.binder == "product" for p in _parts(claim))
    for name in sorted(weights & {"y", "z", "t"}) if is_curved else ():
        yield (
            f"one of the {name} is 1 and the rest are 0",
            claim.mapped(partial(rewritten, rule=partial(_picked, name))),
        )


def _picked(name: str, term: Term) -> Term:
    is_it = isinstance(term, Variable) and term.name == name and len(term.indices) == 1
    return apply("indicator", apply("=", term.parts[0], ONE)) if is_it else term


def _by_a_value(claim: Claim) -> Repairs:
    """An unknown function is often 0 or 1 at a number, as a distribution function or a transform is."""
    kept = set(claim.right.walk())
    for call in (p for p in dict.fromkeys(claim.left.walk()) if isinstance(p, Call) and p not in kept):
        for value in (ZERO, ONE) if call.type == "real" and not free(call) else ():
            valued = rewritten(claim.left, partial(_valued, call, value))
            yield f"{text(call)} = {text(value)}", replace(claim, left=valued)


def _valued(call: Call, value: Term, term: Term) -> Term:
    return value if term == call else term
