"""Reasons why a step that fails may still be no slip. Each is an assumption under which it holds."""

from collections.abc import Iterator, Set
from dataclasses import replace
from functools import partial
from itertools import combinations, product

from symbolic.documents.matrix_repairs import by_matrices, is_square, with_symmetry
from symbolic.documents.rounding import may_be_rounded
from symbolic.elaboration.notation.laws import each_is_one_of
from symbolic.elaboration.readings import Reading
from symbolic.printing.sentences import Formula, Sentence
from symbolic.proving.decide import agrees, tested
from symbolic.terms.binding import free, free_in, rewritten, substitute, unfolded
from symbolic.terms.building import (
    HALF,
    INTEGERS,
    MINUS_ONE,
    ONE,
    TWO,
    ZERO,
    apply,
    difference,
    is_a,
    minus,
    number,
    operands,
    over,
    plus,
    power,
    times,
)
from symbolic.terms.claims import PROPORTIONAL, UP_TO_A_CONSTANT, Claim
from symbolic.terms.nodes import (
    JOINT,
    Apply,
    Array,
    Bind,
    Call,
    Density,
    Derivative,
    Number,
    Outcome,
    Term,
    Variable,
)
from symbolic.terms.text import text


def repair(reading: Reading, factored: Set[str]) -> str:
    """What the author may have had in mind, if some usual assumption makes the step hold at random points.

    The `factored` names are those in factorisations, such as X = QR.
    """
    claim = reading.claim.mapped(unfolded)
    has_a_law = bool(reading.attempt and reading.attempt.reader.used_facts)
    if may_be_rounded(claim):
        return "its decimals may be rounded"
    return next(
        (words for words, claims in _repairs(claim, has_a_law, factored) if all(agrees(c) for c in claims)),
        "",
    )


def is_off_by_a_constant(claim: Claim) -> bool:
    """Whether the sides agree up to a factor or a term that is free of some variable on both."""
    claim = claim.mapped(unfolded)
    shared = (v for v in free_in([claim.left]) if v in free(claim.right))
    loose = (replace(claim, relation=r, wrt=(v,)) for v in shared for r in (PROPORTIONAL, UP_TO_A_CONSTANT))
    return any(tested(c, 1) == "agrees" for c in loose)


def holds_for_values(claim: Claim, *values: Term) -> bool:
    """Whether the claim holds at random points once one of its variables takes only these values."""
    claim = claim.mapped(unfolded)
    numbers = (v for v in free_in(claim.terms[:2]) if v.type == "real")
    return any(tested(claim.assuming(each_is_one_of(v, *values))) == "agrees" for v in numbers)


def holds_for_equal_names(claim: Claim) -> bool:
    """Whether the claim holds at random points once a variable that its right side has lost is another."""
    claim = claim.mapped(unfolded)
    kept = free_in([claim.right])
    pairs = product((v for v in free_in([claim.left]) if v not in kept), kept)
    alike = (
        (lost, v) for lost, v in pairs if lost.type == "real" and _is_one_number(v) and not free_in(v.indices)
    )
    return any(tested(_with_value(claim, *pair)) == "agrees" for pair in alike)


def _is_one_number(v: Variable) -> bool:
    return v.type == "real" and not any(is_a(index, "range") for index in v.indices)


def holds_if_independent(claim: Claim) -> bool:
    """Whether the claim holds at random points once every density is the product of its marginals."""

    def apart(term: Term) -> Term:
        if not isinstance(term, Density):
            return term
        return times(*(replace(term, of=(outcome,), given=()) for outcome in term.of))

    claim = claim.mapped(unfolded)
    independent = claim.mapped(partial(rewritten, rule=apart))
    return independent != claim and tested(independent) == "agrees"


def _with_value(claim: Claim, name: Variable, value: Term) -> Claim:
    """The claim with one value for a variable, or for every element of its sequence. One that moves stays."""
    slopes = (part for side in claim.terms[:2] for part in side.walk() if isinstance(part, Derivative))
    if any(slope.variable.name == name.name for slope in slopes):
        return claim
    if isinstance(name.type, Array):
        value = (
            apply("identity", name.type.rows)
            if value == ONE and is_square(name)
            else apply("zeros", name.type.rows, name.type.columns)
        )

    def put(term: Term) -> Term:
        is_it = isinstance(term, Variable) and (term.name, len(term.indices)) == (
            name.name,
            len(name.indices),
        )
        return value if is_it else term

    kept = tuple(condition for condition in claim.given if all(v.name != name.name for v in free(condition)))
    return replace(claim, left=rewritten(claim.left, put), right=rewritten(claim.right, put), given=kept)


def _repairs(claim: Claim, has_a_law: bool, factored: Set[str]) -> Iterator[tuple[str, list[Claim]]]:
    sides = claim.left, claim.right
    stems = [{v.name for v in free(side)} for side in sides]
    moved = {part.parts[1] for side in sides for part in side.walk() if part.label == "derivative"}
    variables = {
        v.name: v for v in free_in(sides) if v.name not in {x.name for x in claim.wrt} and v not in moved
    }
    is_plain = not any(part.label in ("derivative",) and free(part) for side in sides for part in side.walk())
    ranges = (part for term in (*sides, *claim.given) for part in term.walk() if is_a(part, "range"))
    counts = {v.name for part in ranges for v in free(part)}
    # A sequence whose values the text states is not taken to have others.
    parts = (part for condition in claim.given for part in condition.walk())
    stated = {v.name for part in parts if is_a(part, "in") for v in free(part.args[0]) if v.indices}
    # A law shows what values its parameters have, and what stands in an exponent does not add up to zero.
    counts |= stems[0] if has_a_law else set()
    exponents = (part.args[1] for side in sides for part in side.walk() if is_a(part, "^"))
    uncentred = stated | {v.name for exponent in exponents for v in free(exponent)}
    for name, variable in variables.items():
        if (
            name not in stems[1] | counts
            and not name.startswith("c(")
            and variable.type != "proposition"
            and is_plain
        ):
            yield from (
                (Sentence("it holds if ", Formula(f"{name} = {text(n)}")), [_with_value(claim, variable, n)])
                for n in (ZERO, ONE)
            )
        square = is_square(variable)
        if (
            (variable.indices and variable.type == "real" or square)
            and is_plain
            and not variable.random
            and name not in stated
            and not _is_continuous(claim, name)
        ):
            words = f"{name} is a projection" if square else f"each {name} is 0 or 1"
            yield (
                f"it holds if {words}",
                [_with_value(claim, variable, n) for n in (ZERO, ONE)]
                if square
                else [claim.assuming(each_is_one_of(variable, ZERO, ONE))],
            )
    yield from _by_notation(claim)
    yield from _by_symmetry(claim)
    yield from _by_least_squares(claim)
    yield from _by_independent_draws(claim)
    yield from _by_a_first_member(claim)
    for element in _dropped_from_a_tail(claim):
        yield f"it holds if the last of the {element.name} are 0", [_with_value(claim, element, ZERO)]
    lost = [v for v in free_in([claim.left]) if v not in free_in([claim.right]) and v not in claim.wrt]
    for first, second in combinations(lost, 2):
        if first.name.partition("_")[0] == second.name.partition("_")[0] and first.type == second.type:
            yield f"it holds if {text(first)} = {text(second)}", [claim.assuming(apply("=", first, second))]
    yield from _by_lost_names(claim, lost)
    # Who takes a total to be 0 or 1 does not go on writing it.
    written = {
        p.body.name
        for p in claim.right.walk()
        if isinstance(p, Bind) and p.binder == "sum" and isinstance(p.body, Variable)
    }
    for total in dict.fromkeys(_totals(claim)):
        names = {v.name for v in free(total)}
        if names & written:
            continue
        for value in () if has_a_law and names & stated else (ONE,) if names & uncentred else (ONE, ZERO):
            yield (
                Sentence("it holds if ", apply("=", total, value)),
                [claim.assuming(apply("=", total, value))],
            )
    yield from by_matrices(claim, [v for v in variables.values() if v.name in factored])
    if _exchanges_indices(claim):
        yield "it holds if the terms are symmetric in their indices", []
    if with_symmetry(claim) != claim:
        yield "it holds for symmetric matrices", [with_symmetry(claim)]
    yield from _without_background(claim)
    for prior in _priors(claim):
        flat = claim.mapped(partial(rewritten, rule=partial(_replaced, prior, ONE)))
        yield f"it holds if {text(prior)} is flat", [flat]
    yield from _by_a_written_prior(claim)
    lost_terms = set(operands(claim.left, "+")) > set(operands(claim.right, "+"))
    for x in claim.wrt if claim.relation == UP_TO_A_CONSTANT and lost_terms and claim.wrt[1:] else ():
        yield f"it holds as a function of {x.name} alone", [replace(claim, wrt=(x,))]
    if claim.relation == PROPORTIONAL:
        yield "it holds up to an added constant", [replace(claim, relation=UP_TO_A_CONSTANT)]


def _by_lost_names(claim: Claim, lost: list[Variable]) -> Iterator[tuple[str, list[Claim]]]:
    """A chance may be that of a fair coin or the complement of another, and draws may have one law."""
    kept = list(filter(_is_one_number, free_in([claim.right])))
    bases = _raised(claim.left)
    named = {v.name: v for v in free_in([claim.left]) if v.type == "real" and not v.indices}
    if {"p", "q"} <= named.keys():
        yield "it holds if q = 1 - p", [_with_value(claim, named["q"], difference(ONE, named["p"]))]
    # A flat prior, or Jeffreys', gives its parameters one value.
    numbers = [v for v in lost if v.type == "real" and not v.random]
    for value in (ONE, HALF) if len(numbers) == 2 else ():
        both = _with_value(_with_value(claim, numbers[0], value), numbers[1], value)
        yield f"it holds if {numbers[0].name} = {numbers[1].name} = {text(value)}", [both]
    for v in (v for v in lost if v.type == "real"):
        if difference(ONE, v) in claim.left.walk():
            yield f"it holds if {v.name} = 1/2", [_with_value(claim, v, HALF)]
        for other in kept:
            if {v.name, other.name} <= bases and not v.indices:
                yield (
                    f"it holds if {v.name} = 1 - {other.name}",
                    [_with_value(claim, v, difference(ONE, other))],
                )
            stem = v.name.partition("_")[0]
            if v.random and other.random and stem in (other.name.partition("_")[0], "epsilon", "varepsilon"):
                same = claim.mapped(partial(rewritten, rule=partial(_replaced, v, other)))
                kin = "has the law of" if other.name.startswith(stem) else "is all the noise in"
                yield f"it may hold if {text(v)} {kin} {text(other)}", [same]
    marginals = [p for p in dict.fromkeys(claim.left.walk()) if isinstance(p, Density) and not p.given]
    if len(priors := [p for p in marginals if p not in claim.right.walk()]) == 2:
        equal = claim.mapped(partial(rewritten, rule=partial(_replaced, *priors)))
        yield f"it holds if {text(priors[0])} = {text(priors[1])}", [equal]


def _differing(left: Term, right: Term) -> tuple[Term, Term]:
    """The smallest parts, outside any binder, in which alone two terms differ."""
    if isinstance(left, Apply) and is_a(right, left.head) and len(left.args) == len(right.parts):
        pairs = [(a, b) for a, b in zip(left.args, right.parts, strict=True) if a != b]
        if len(pairs) == 1:
            return _differing(*pairs[0])
    return left, right


def _exchanges_indices(claim: Claim) -> bool:
    """Whether one sum is the other with its index and a free one exchanged, as in detailed balance."""
    left, right = _differing(claim.left, claim.right)
    if not (isinstance(left, Bind) and isinstance(right, Bind) and left.label == right.label):
        return False
    i, others = left.variable, (j for element in free_in([left]) for j in free_in(element.indices))

    return any(substitute(left.body, {i: j, j: i}) == right.body for j in others if j != i)


def _by_notation(claim: Claim) -> Iterator[tuple[str, list[Claim]]]:
    """What the choice of a letter, or the place where it stands, says without words."""
    parts, variables = [*claim.left.walk(), *claim.right.walk()], free_in([claim.left, claim.right])
    exponents = [part.args[1] for part in parts if is_a(part, "^")]
    for v in variables:
        if v.type == "real" and any(
            is_a(p, "floor", "ceiling", "sin", "cos") and v in free(p) for p in parts
        ):
            yield f"it holds if {v.name} is whole", [claim.assuming(apply("in", v, INTEGERS))]
        if v in exponents and difference(ONE, v) in exponents and not v.indices:
            yield f"it holds if {v.name} is 0 or 1", [_with_value(claim, v, n) for n in (ZERO, ONE)]
        if _may_be_a_sign(claim, v):
            yield f"it holds if {v.name} is 1 or -1", [_with_value(claim, v, n) for n in (ONE, MINUS_ONE)]
    for name in sorted(_raised(claim.left, TWO) - _raised(claim.right)):
        members = [v for v in variables if v.name == name]
        signs = (apply("in", v, apply("set", MINUS_ONE, ONE)) for v in members)
        yield from [(f"it holds if each {name} is 1 or -1", [claim.assuming(*signs)])] * (len(members) > 1)
    for base in (TWO, number(10)):
        if any(is_a(part, "log") and base in part.args[0].walk() for part in parts):
            rule = partial(_to_the_base, base)
            yield f"it holds for logs to the base {text(base)}", [claim.mapped(partial(rewritten, rule=rule))]
    pairs = {part for part in parts if isinstance(part, Variable) and len(part.indices) == 2}
    for name in sorted({v.name for v in pairs if replace(v, indices=v.indices[::-1]) in pairs}):
        yield (
            f"it holds if {name} is symmetric",
            [claim.mapped(partial(rewritten, rule=partial(_sorted, name)))],
        )


def _to_the_base(base: Term, term: Term) -> Term:
    return over(term, apply("log", base)) if is_a(term, "log") else term


def _raised(side: Term, *exponents: Term) -> set[str]:
    """The names that a side has powers of, with one of these exponents if any is given."""
    powers = (p.args for p in side.walk() if is_a(p, "^") and (not exponents or p.args[1] in exponents))
    return {base.name for base, _ in powers if isinstance(base, Variable)}


def _by_symmetry(claim: Claim) -> Iterator[tuple[str, list[Claim]]]:
    """A kernel or a proposal that one side has both ways round may be symmetric, and a function even."""
    parts = list(dict.fromkeys(claim.left.walk()))
    sizes = [part.args[0] for part in parts if is_a(part, "Abs") and part not in claim.right.walk()]
    if TWO in operands(claim.right, "*"):
        yield from (
            (f"it may hold if {text(x)} is symmetric", []) for x in sizes if any(v.random for v in free(x))
        )
    for part in parts:
        if isinstance(part, Density) and part.name != JOINT and part.given:
            mirror: Term = replace(part, of=part.given, given=part.of)
        elif isinstance(part, Call):
            mirror = replace(part, args=part.args[::-1] if part.args[1:] else tuple(map(minus, part.args)))
        else:
            continue
        if mirror != part and mirror in parts:
            rule = partial(_replaced, mirror, part)
            yield f"it holds if {part.name} is symmetric", [claim.mapped(partial(rewritten, rule=rule))]


def _by_least_squares(claim: Claim) -> Iterator[tuple[str, list[Claim]]]:
    """What holds for every least-squares fit holds for the exact one and for the constant one."""
    totals = {total.body: total for total in _totals(claim) if isinstance(total.body, Variable)}
    members = {member.name: member for member in totals}
    for name, total in ((member.name, total) for member, total in totals.items()):
        if fitted := members.get(f"{name}_hat"):
            mean = over(total, Bind("sum", total.variable, total.domain, ONE))
            exact = claim.mapped(partial(rewritten, rule=partial(_renamed, fitted.name, name)))
            yield (
                f"it may hold if the {name}_hat are a least-squares fit",
                [exact, _with_value(claim, fitted, mean)],
            )


def _renamed(old: str, new: str, term: Term) -> Term:
    return replace(term, name=new) if isinstance(term, Variable) and term.name == old else term


def _replaced(old: Term, new: Term, term: Term) -> Term:
    return new if term == old else term


def _by_independent_draws(claim: Claim) -> Iterator[tuple[str, list[Claim]]]:
    """In law, a e + b e is sqrt(a^2 + b^2) e, where each e is a normal draw of its own."""
    terms = [operands(part, "*") for part in operands(claim.left, "+")]
    has_a_root = any(is_a(part, "^") and part.args[1] == HALF for part in claim.right.walk())
    for noise in free_in([claim.left]) if has_a_root else ():
        scales = [times(*(f for f in factors if f != noise)) for factors in terms if noise in factors]
        if len(scales) > 1:
            merged = times(power(plus(*(power(scale, TWO) for scale in scales)), HALF), noise)
            left = plus(merged, *(times(*factors) for factors in terms if noise not in factors))
            yield f"it holds in law if each {noise.name} is a new normal draw", [replace(claim, left=left)]


def _by_a_first_member(claim: Claim) -> Iterator[tuple[str, list[Claim]]]:
    """The first member of a sequence often has a value that goes unsaid, as the best arm's gap of 0 does."""
    left, right = _differing(claim.left, claim.right)
    if isinstance(left, Bind) and isinstance(right, Bind) and is_a(left.domain, "range"):
        first, last = left.domain.parts
        if first == ONE and right == replace(left, domain=apply("range", number(2), last)):
            yield from [("it holds if the first term is 0", [])] * is_a(left.body, "*")
    names = free_in(claim.terms[:2])
    for own, member in product(names, names):
        if own.name == f"{member.name}_0" and len(member.indices) == 1 and own.type == member.type == "real":
            first = replace(member, indices=(ZERO,))
            yield f"it holds if {own.name} is {text(first)}", [_with_value(claim, own, first)]
    for lost, new in product(free(left) - free(right), free(right) - free(left)):
        is_first = lost.indices in ((ZERO,), (ONE,)) and not new.indices
        # A matrix X of one column is written x.
        is_a_column = isinstance(lost.type, Array) and lost.name.lower() == new.name
        if (is_first or is_a_column) and lost.type == new.type:
            yield f"it holds if {text(lost)} = {text(new)}", [claim.assuming(apply("=", lost, new))]


def _may_be_a_sign(claim: Claim, v: Variable) -> bool:
    """Whether a factor of an exponent is missing from an exponential that only the other side has."""
    left, right = ({p.args[0] for p in side.walk() if is_a(p, "exp")} for side in (claim.left, claim.right))
    is_a_factor = v.type == "real" and any(v in operands(exponent, "*") for exponent in left | right)
    return is_a_factor and any(v not in free(exponent) for exponent in left ^ right)


def _sorted(name: str, term: Term) -> Term:
    if isinstance(term, Variable) and term.name == name and len(term.indices) == 2:
        return replace(term, indices=(apply("Min", *term.indices), apply("Max", *term.indices)))
    return term


def _dropped_from_a_tail(claim: Claim) -> Iterator[Variable]:
    """The sequences that the second part of a split sum has lost, as it does where data are padded."""
    sums = (p for p in claim.right.walk() if isinstance(p, Bind) and is_a(p.domain, "range"))
    for tail in (p for p in sums if free(p.domain.parts[0])):
        kept = {v.name for v in free(tail)}
        yield from (v for v in free_in([claim.left]) if v.indices and v.name not in kept)


def _without_background(claim: Claim) -> Iterator[tuple[str, list[Claim]]]:
    """What a density is given besides the data, such as covariates, is often left out of the other side."""
    head, kept = (
        claim.left,
        {part.name for part in claim.right.walk() if isinstance(part, Outcome | Variable)},
    )
    if (
        isinstance(head, Density)
        and (given := tuple(o for o in head.given if o.name in kept))
        and given != head.given
    ):
        names = ", ".join(o.name for o in head.given if o not in given)
        yield f"it holds if {names} is given throughout", [replace(claim, left=replace(head, given=given))]
    densities = [{part for part in side.walk() if isinstance(part, Density)} for side in claim.terms[:2]]
    outcomes = {o.name for d in densities[0] | densities[1] for o in d.of}
    # One that stands on both sides, and only ever behind a bar, may be a constant of the model.
    for name in sorted({o.name for d in densities[0] & densities[1] for o in d.given} - outcomes):
        yield (
            f"it holds if {name} is fixed throughout",
            [claim.mapped(partial(rewritten, rule=partial(_not_given, name)))],
        )


def _not_given(name: str, term: Term) -> Term:
    is_density = isinstance(term, Density)
    return replace(term, given=tuple(o for o in term.given if o.name != name)) if is_density else term


def _priors(claim: Claim) -> list[Term]:
    """The marginal densities of a ∝'s own variables that its right side has lost."""
    marginals = (p for p in claim.left.walk() if isinstance(p, Density) and not p.given)
    return [p for p in marginals if set(free(p)) <= set(claim.wrt) and p not in claim.right.walk()]


def _by_a_written_prior(claim: Claim) -> Iterator[tuple[str, list[Claim]]]:
    """In a posterior, the factors that are no densities may be a formula for the prior."""
    posterior, factors = claim.left, operands(claim.right, "*")
    densities = [factor for factor in factors if any(isinstance(part, Density) for part in factor.walk())]
    if claim.relation == PROPORTIONAL and isinstance(posterior, Density) and densities != list(factors):
        prior = replace(posterior, given=())
        yield (
            f"it holds if its other factors are {text(prior)}",
            [replace(claim, right=times(prior, *densities))],
        )


def _is_continuous(claim: Claim, name: str) -> bool:
    """Nobody takes the log, the factorial, a root, the reciprocal or a varying power of what is 0 or 1."""
    for part in (part for side in (claim.left, claim.right) for part in side.walk()):
        if is_a(part, "log", "factorial") and getattr(part.args[0], "name", "") == name:
            return True
        exponent = part.args[1].value if is_a(part, "^") and isinstance(part.args[1], Number) else 1
        if (
            exponent < 0
            and all(is_a(p, "^") or isinstance(p, Variable | Number) for p in part.walk())
            and name in {v.name for v in free(part)}
        ):
            return True
        is_a_root = exponent.denominator > 1
        is_a_base = is_a(part, "^") and bool(free(part.args[1]))
        if (is_a_root or is_a_base) and any(v.name == name for v in free(part.parts[0])):
            return True
    return False


def _totals(claim: Claim) -> Iterator[Bind]:
    """The sum of each sequence of numbers that stands under a sum or a product."""
    free_names = set(free_in([claim.left, claim.right]))
    for part in (part for side in (claim.left, claim.right) for part in side.walk()):
        if isinstance(part, Bind) and is_a(part.domain, "range") and set(free(part.domain)) <= free_names:
            for element in free_in([part.body]):
                if element.indices == (part.variable,) and element.type == "real" and not element.random:
                    yield Bind("sum", part.variable, part.domain, element)
