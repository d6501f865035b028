"""What the text around a failing step offers in its defence: words, recurrences and equations."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import permutations, product, takewhile

from symbolic.documents import worded_reasons
from symbolic.documents.bindings import is_a_definition
from symbolic.documents.blame import vocabularies
from symbolic.documents.chains import Chain, is_number
from symbolic.documents.data_repairs import by_its_data
from symbolic.documents.judging import Readings
from symbolic.documents.links import Link
from symbolic.documents.phrasing import (
    ABSORBS,
    APPROXIMATES,
    ASSUMES,
    ATTAINS,
    AVERAGES,
    BINARY,
    CONFINES,
    DEMANDS,
    DENIES,
    EQUATES,
    HOLDS_FIXED,
    NAMES_A_CASE,
    OF_A_CENTRE,
    OF_PARAMETERS,
    POSES,
    PROVIDES,
    RENAMES,
    SEPARATES,
    SPECIALISES,
    UPDATES,
    VARIES,
)
from symbolic.documents.provisos import doubted_laws, stated_laws
from symbolic.documents.repairs import (
    holds_for_equal_names,
    holds_for_values,
    holds_if_independent,
    is_off_by_a_constant,
    repair,
)
from symbolic.documents.roles import without_log
from symbolic.documents.rounding import may_be_rounded
from symbolic.documents.scope import View
from symbolic.documents.stances import tentative
from symbolic.documents.typography import by_its_typing
from symbolic.elaboration.glossary import PROBABILITIES
from symbolic.elaboration.notation.vocabulary import MEANS
from symbolic.elaboration.readings import Misfit, Reading, read
from symbolic.elaboration.scope import split_at_bar
from symbolic.elaboration.steps import Step
from symbolic.proving.decide import SEARCH, agrees, tested
from symbolic.syntax.names import call_of, name_and_power, names_in
from symbolic.syntax.scanning import Unreadable
from symbolic.syntax.tree import NOTHING, Node, added, bare, listed, related, replaced, term
from symbolic.terms.binding import free, free_in, unfolded
from symbolic.terms.building import MINUS_ONE, ONE, ZERO, apply, is_a, number, operands, plus, times
from symbolic.terms.claims import EQUAL, PROPORTIONAL, UP_TO_A_CONSTANT, Claim
from symbolic.terms.nodes import Call, Derivative, Variable


def excuse(link: Link, chain: Chain, view: View, readings: Readings) -> str:
    full, plain = readings.levels[-1], readings.plain
    found = _by_its_words(link, chain, view, full) or repair(full, view.factors)
    if not found and plain is not full:
        found = repair(plain, view.factors)
    found = found or _by_a_generic_constant(link, view, plain) or _by_a_cross_term(link, view, full)
    found = found or _by_a_named_case(link, chain, full) or _by_an_independence(link, chain, full)
    found = found or by_its_typing(link, view, full)
    found = found or _by_a_new_term(link, full)
    found = found or _by_its_form(link, chain, full) or _by_an_old_value(link, view, full)
    found = found or worded_reasons.in_words(link, chain) or _by_an_invariance(link, full)
    words = f"{chain.sentence_before} {chain.words}"
    found = found or by_its_data(full.claim, has_a_mean=bool(OF_A_CENTRE.search(words)))
    return found or _by_a_recurrence(link, view) or _by_an_equation(link, chain, view, readings)


def _by_a_named_case(link: Link, chain: Chain, reading: Reading) -> str:
    """Such a case may rid a formula of a name, bring one into a law, or confine its letters to a set."""
    if not (case := NAMES_A_CASE.fullmatch(chain.lead_in)):
        return ""
    (left, right), has_a_law = vocabularies(reading), bool(stated_laws(reading))
    is_derived = has_a_law or reading.definitions or link.is_asserted
    is_changed = left - right and "$" not in case["words"] or has_a_law and right - left
    return "the text names a case in words" * bool(is_derived and is_changed or CONFINES.search(case[0]))


def _by_an_independence(link: Link, chain: Chain, reading: Reading) -> str:
    """A chain that comes back to its head with fewer conditions concludes that they do not matter."""
    head, last = call_of(chain.head), call_of(link.right.node)
    if not (head and last and link.is_asserted and head[0] == last[0]):
        return ""
    (of, given), (own, kept) = split_at_bar(head[1]), split_at_bar(last[1])
    is_one = of == own and set(kept) < set(given) and holds_if_independent(reading.claim)
    return "it holds under an independence" * is_one


def _by_an_invariance(link: Link, reading: Reading) -> str:
    """A step that only turns, scales or shifts an argument of an unknown function says that it is idle."""
    unknown = {part.name for part in unfolded(reading.claim.left).walk() if isinstance(part, Call)}
    for (name, own), (other, theirs) in product(link.left.node.calls, link.right.node.calls):
        changed = [pair for pair in zip(own.items, theirs.items, strict=False) if pair[0] != pair[1]]
        is_moved = len(changed) == 1 and changed[0][1].is_name and names_in(changed[0][0]) == [changed[0][1]]
        if is_moved and name == other and str(name) in unknown and _differ_only_in(link, own, theirs):
            return f"{name} may be the same at {changed[0][0]} as at {changed[0][1]}"
    return ""


def _differ_only_in(link: Link, first: Node, second: Node) -> bool:
    return replaced(link.left.node, first, second) == link.right.node


def _by_a_new_term(link: Link, reading: Reading) -> str:
    """A second formula for a name that adds a term in a new quantity extends the model."""
    is_restated = any(d.head == link.left.node for d in reading.definitions)
    claim = reading.claim.mapped(unfolded)
    known = {v.name for v in free(claim.left)}
    terms = operands(claim.right, "+")
    new = [t for t in terms if isinstance(t, Variable) and t.name not in known]
    older = replace(claim, right=plus(*(t for t in terms if t not in new)))
    is_extended = is_restated and new and terms[1:] and tested(older) == "agrees"
    return f"the text may add {new[0].name} to its model" if is_extended else ""


def _by_an_old_value(link: Link, view: View, reading: Reading) -> str:
    """In EM, weights that are defined by the parameters keep their last values under a derivative."""
    has_a_slope = any(isinstance(part, Derivative) for part in reading.claim.left.walk())
    for definition in reading.definitions if has_a_slope and view.scope.redefines("means") else ():
        with suppress(Unreadable, Misfit):
            if (
                tested(read(link.step, view.without(definition.keys).scope, reading.choices).claim)
                == "agrees"
            ):
                return f"it holds if {definition.head} is held fixed"
    return ""


def _by_its_form(link: Link, chain: Chain, reading: Reading) -> str:
    """Habits of writing that are no equations of numbers."""
    left, right, head = link.left.node, link.right.node, chain.head
    if link.right.tokens[-1].text == r"\%" and _is_in_per_cent(reading.claim):
        return "it may be meant in per cent"
    if link.role == "restatement" and left.kind == right.kind == "cases":
        return "a formula by cases may define the name anew"
    calls = [call_of(side) for side in (left, right)]
    events = [call[1].items for call in calls if call and call[0].letter in PROBABILITIES]
    for own, joint in permutations([items[0] for items in events if len(items) == 1], 2):
        if joint.kind == "and" and own in joint.args:
            return f"it holds if {own} implies the rest"
    if (
        left.factors[0].text in ("max", "min")
        and left.factors[0] == right.factors[0]
        and is_off_by_a_constant(reading.claim)
    ):
        return "the two problems have one solution"
    is_a_peer = any(d.head.text == head.text and d.head != head for d in reading.definitions)
    if is_a_peer and head.is_name and left == head and ASSUMES.search(" ".join(chain.words.split()[-2:])):
        return f"the text may give {head} a meaning of its own"
    if _drops_a_constant(link, chain):
        return "a likelihood may drop what is free of its parameters"
    powers = (part.args for side in chain.sides[1:] for part in side.node.walk() if part.kind == "power")
    if head.kind == "power" and any(
        base == head.args[0] and script != head.args[1] and script.terms[0] == head.args[1].terms[0]
        for base, script in powers
    ):
        return f"the superscripts of {head.args[0]} may number its values"
    return ""


def _is_in_per_cent(claim: Claim) -> bool:
    """Whether the sign is a unit, which the other side leaves out."""
    scaled = replace(claim, right=times(number(100), claim.right)).mapped(unfolded)
    return tested(scaled) == "agrees" or may_be_rounded(scaled)


def _drops_a_constant(link: Link, chain: Chain) -> bool:
    """Whether one formula for a likelihood is the other without some factors, or a log without some terms."""
    call = call_of(without_log(chain.head))
    if not call or not (call[0].letter in ("L", r"\ell") or OF_PARAMETERS.search(chain.words)):
        return False
    first, given = split_at_bar(call[1])
    parameters = given if given and call[0].letter in (*PROBABILITIES, "f") else first
    sides = link.left.node, link.right.node
    for parts in ([set(side.factors) for side in sides], [set(side.terms) for side in sides]):
        fewer, more = sorted(parts, key=len)
        if fewer < more and set(names_in(*more - fewer)).isdisjoint(names_in(*parameters)):
            return True
    return False


def _by_a_generic_constant(link: Link, view: View, reading: Reading) -> str:
    """A C on both sides may take in what is free of the chain's variables, or of those in every term."""
    claim = reading.claim.mapped(unfolded)
    letters = {*"cCKZ", *view.scope.with_property("constant")}
    # So may any letter that only stands in front of each formula for a density.
    first = link.left.node.factors[0]
    if (
        link.wrt
        and first not in link.wrt
        and all(
            side.node.factors[0] == first and first not in names_in(*side.node.factors[1:])
            for side in (link.left, link.right)
        )
    ):
        letters.add(str(first))
    shared = [v for v in free_in([claim.left]) if v in free(claim.right)]
    constant = next((v for v in shared if v.name in letters and v.type == "real" and not v.indices), None)
    means = (part for part in claim.left.walk() if is_a(part, "E", "indicator"))
    if constant is None or claim.relation != EQUAL or any(constant in free(part) for part in means):
        return ""
    others = tuple(v for v in free_in(claim.terms[:2]) if v != constant)
    terms = [free(part) for part in operands(claim.right, "+") if free(part) - {constant}]
    named = tuple(v for v in others if v.name in map(str, link.wrt))
    common = tuple(v for v in others if all(v in own for own in terms))
    choices = product(
        filter(None, dict.fromkeys([others, named or common])), (PROPORTIONAL, UP_TO_A_CONSTANT)
    )
    loose = (replace(claim, relation=relation, wrt=wrt) for wrt, relation in choices)
    holds = any(agrees(c) for c in loose)
    return f"{constant.name} may take in a constant" * holds


def _by_a_cross_term(link: Link, view: View, reading: Reading) -> str:
    """Who adds and subtracts a term inside a square goes on to drop the cross term."""
    for square in link.left.node.walk():
        base = square.args[0] if square.kind == "power" and square.args[1].text == "2" else NOTHING
        inside = base.args[0].terms if base.kind == "group" and len(base.args) == 1 else ()
        parts = [part for t in inside for part in (bare(t).terms if t.is_bracket else [t])]
        sizes = [(part.text == "-", part.args if part.kind == "term" else (part,)) for part in parts]
        for cut in (
            n for n in range(2, len(parts) - 1) if sizes[n] == (not sizes[n - 1][0], sizes[n - 1][1])
        ):
            halves = (replace(base, args=(added(half),)) for half in (parts[:cut], parts[cut:]))
            squares = listed([added([replace(square, args=(half, square.args[1])) for half in halves])])
            step = replace(link.step, left=replaced(link.left.node, square, squares))
            with suppress(Unreadable, Misfit):
                if tested(read(step, view.scope, reading.choices).claim) == "agrees":
                    return "it holds if the cross term is 0"
    return "it holds if the cross term is 0" * _splits_a_square(link, view, reading)


def _splits_a_square(link: Link, view: View, reading: Reading) -> bool:
    """Whether the mean or the sum of a square gives way to those of two parts that add up to it."""
    terms = [link.left.node, *link.right.node.terms]
    squares = [[p.args[0] for p in t.walk() if p.kind == "power" and p.args[1].text == "2"] for t in terms]
    is_averaged = any(p.text in (*MEANS, r"\sum") for p in link.left.node.walk())
    if len(terms) != 3 or not is_averaged or any(len(own) != 1 or not own[0].is_bracket for own in squares):
        return False
    (whole,), (first,), (second,) = squares
    if any(replaced(terms[0], whole, own[0]) != t for own, t in zip(squares, terms, strict=True)):
        return False
    for signs in product("+-", repeat=2):
        with suppress(Unreadable, Misfit):
            total = added([term([first], signs[0]), term([second], signs[1])])
            if tested(read(Step(whole, "=", total), view.scope, reading.choices).claim) == "agrees":
                return True
    return False


def _by_a_recurrence(link: Link, view: View) -> str:
    """A step that trades one member of a sequence for another may unroll the equation that ties them."""
    left, right = (set(names_in(side.node)) for side in (link.left, link.right))
    tied = (fact.items for fact in view.scope.stated("with"))
    for member, earlier in tied:
        is_traded = all(member.text in {n.text for n in own} for own in (left - right, right - left))
        is_shifted = member != earlier and set(names_in(*member.args)) & set(names_in(*earlier.args))
        if member.text == earlier.text and is_shifted and is_traded:
            return f"it may follow from the recurrence for {member}"
    return ""


def _by_its_words(link: Link, chain: Chain, view: View, reading: Reading) -> str:
    """A reason or a case that the step's own sentence gives in words, which are not read."""
    sentence = " ".join([chain.words, *chain.remarks.values()])
    if APPROXIMATES.search(sentence):
        return "the text calls it an approximation"
    if (chain.is_modified or VARIES.search(chain.words)) and not link.is_asserted:
        return "the text adds something in words"
    if any(map(PROVIDES.search, chain.remarks.values())) or SPECIALISES.search(chain.words):
        return "the text puts a condition on it in words"
    if ABSORBS.search(chain.words) and is_off_by_a_constant(reading.claim):
        return "the text lets a name take in a constant"
    if chain.is_a_sibling and not link.is_asserted and (reading.definitions or stated_laws(reading)):
        return "the text sets it beside an earlier formula, as for another case"
    if unsure := tentative(chain, view, reading):
        return f"the text does not vouch for {unsure[0]}"
    if RENAMES.search(chain.words):
        return "the text gives a name another meaning in words"
    has_a_slope = any(isinstance(part, Derivative) for part in reading.claim.left.walk())
    if HOLDS_FIXED.search(chain.words) and has_a_slope and reading.definitions:
        return "the text holds something fixed in words"
    if has_a_slope and view.scope.redefines("slopes"):
        return "the text lets a derivative pass something by"
    if view.scope.redefines("equality") and is_off_by_a_constant(reading.claim):
        return "the text leaves constants out"
    if AVERAGES.search(chain.words) and set(names_in(link.right.node)) < set(names_in(link.left.node)):
        return "the text takes a mean in words"
    if BINARY.search(chain.words) and holds_for_values(reading.claim, ZERO, ONE):
        return "it holds for values that are 0 or 1, which the text speaks of"
    if view.scope.redefines("labels") and holds_for_values(reading.claim, MINUS_ONE, ONE):
        return "it holds for values that are 1 or -1, which the text speaks of"
    if EQUATES.search(f"{chain.sentence_before} {sentence}") and holds_for_equal_names(reading.claim):
        return "it holds if two of its quantities are equal, as the text may mean"
    if SEPARATES.search(sentence) and not view.scope.stated(r"\perp") and holds_if_independent(reading.claim):
        return "it holds under an independence, which the text speaks of"
    is_posed = not link.is_asserted and POSES.search(chain.words)
    is_denied = chain.is_disowned or DENIES.search(sentence)
    if is_posed or DEMANDS.search(chain.words) or is_denied:
        return "the text does not claim it"
    has_a_law = bool(reading.attempt and reading.attempt.reader.used_facts)
    if has_a_law and UPDATES.search(chain.words) and not any("|" in p.marks for p in chain.head.walk()):
        return "the text speaks of another law than the stated one"
    if view.scope.redefines("arithmetic"):
        return "the text has rules of its own for sums"
    laws, described = stated_laws(reading), view.scope.with_property("described")
    is_described = not link.is_asserted and any(view.scope.key(law.items[0]) in described for law in laws)
    if is_described or doubted_laws(chain, view.scope, reading):
        return "the text says more of its law than is read"
    if ATTAINS.search(chain.words) and set(link.left.node.terms) > set(link.right.node.terms):
        return "the text has a bound attained, where a gap is 0"
    if len(view.scope.with_property("nested") & set(map(str, names_in(link.left.node)))) > 1:
        return "the text puts one of its events inside another"
    if valued := _alike(view.scope.with_property("valued"), map(view.scope.key, names_in(link.left.node))):
        return f"the text gives {valued} a value in words"
    qualified = _alike(
        view.scope.with_property("qualified"), reading.attempt.reader.seen if reading.attempt else ()
    )
    return f"the text says more of {qualified} than is read" if qualified else ""


def _alike(keys: Iterable[str], others: Iterable[str]) -> str:
    """The letter of the first key that differs from one of the others in its subscript at most."""
    own, theirs = ({re.split(r"[_\[]", key)[0] for key in group} for group in (keys, others))
    return min(own & theirs, default="")


def _by_an_equation(link: Link, chain: Chain, view: View, readings: Readings) -> str:
    # A value for a name holds for a special case, and is put in only where a side has lost the name.
    for equation in [*equations_about(link, chain, view, readings), *_set_to_zero(link, chain)]:
        with suppress(Unreadable, Misfit):
            is_a_case = name_and_power(equation.items[0]) and is_number(equation.items[1])
            if not is_a_case and _may_follow(readings.levels[-1], equation, view):
                return f"it may follow from the equation {equation}"
    return ""


def equations_about(link: Link, chain: Chain, view: View, readings: Readings) -> list[Node]:
    """The earlier equations of which one side is about the names of this step."""
    scope, sides = view.scope, {link.left.node, link.right.node}
    formulas = [*sides, *(d.body for d in readings.levels[-1].definitions)]
    own = set(map(scope.key, names_in(*formulas))) | scope.glossary.indices | scope.glossary.counts
    found = (e for e in view.equations(own) if set(e.items) != sides and e.items[0] != chain.head)
    cited = (e for e in view.cited if e.marks == ("=",) and not is_a_definition(scope.glossary, e))
    return list(dict.fromkeys([*found, *cited]))[:4]


def earlier_sides(link: Link, chain: Chain) -> list[Node]:
    return [side.node for side in takewhile(lambda side: side is not link.left, chain.sides)]


def _set_to_zero(link: Link, chain: Chain) -> list[Node]:
    """What a chain has set to 0, it may go on to scale."""
    zero = Node("number", "0")
    is_one = (
        link.is_asserted
        and zero in earlier_sides(link, chain)
        and not any(p.kind == "derivative" for p in link.left.node.walk())
    )
    return [related(link.left.node, "=", zero)] * is_one


def _may_follow(reading: Reading, equation: Node, view: View) -> bool:
    """Whether the step holds at points that meet an equation, or no such point is found."""
    other = read(Step(equation.items[0], "=", equation.items[1]), view.scope, reading.choices).claim
    assuming = reading.claim.assuming(apply("=", other.left, other.right))
    return (
        bool(free_in(other.terms[:2]))
        and tested(other, 2) != "agrees"
        and tested(assuming, 2, SEARCH // 2) != "differs"
    )
