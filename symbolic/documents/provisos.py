"""What a proof leaves unstated, and whether the text allows it to."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import combinations

import sympy as sp

from symbolic.algebra.signs.facts import Facts
from symbolic.algebra.types import Condition
from symbolic.documents.chains import LAWS, Chain
from symbolic.documents.judging import Held
from symbolic.documents.links import Finding, Link
from symbolic.documents.phrasing import CONTRASTS, FOR_ALL, IN_A_SPACE, UPDATES, laws_named
from symbolic.documents.scope import View
from symbolic.documents.stances import denied, tentative
from symbolic.elaboration.notation.law_names import spelling_of
from symbolic.elaboration.notation.vocabulary import MEANS, VARIANCES
from symbolic.elaboration.reader import Choices
from symbolic.elaboration.readings import Misfit, Reading, read
from symbolic.elaboration.scope import Scope, split_at_bar
from symbolic.elaboration.steps import Step
from symbolic.elaboration.verdicts import resting_on
from symbolic.errors import Undecided
from symbolic.printing.sentences import Sentence
from symbolic.proving.scalar.from_terms import to_sympy
from symbolic.syntax.names import call_of, names_in
from symbolic.syntax.scanning import Unreadable
from symbolic.syntax.tree import Node, plain_name
from symbolic.syntax.undefined import UNDEFINED
from symbolic.terms.binding import free, free_in, unfolded
from symbolic.terms.building import is_a
from symbolic.terms.claims import Claim
from symbolic.terms.nodes import Bind, Density, Derivative
from symbolic.terms.shapes import has_arrays

# What a name may be called, and the assumption on it that this speaks against.
_CONTRARY = {"unusual": "", "dependent": "independent", "continuous": "integers", "semidefinite": "definite"}
_CONTRARY |= {"arbitrary": "'", "asymmetric": "'", "multivariate": "is a number", "heavy": " exist"}
_CONTRARY |= {"signed": ">", "nested": "independent"}
_OF_ANY_SIGN = ("Normal", "StudentT", "Cauchy", "Laplace")
_OF_A_TOTAL = re.compile("dir|mult", re.IGNORECASE)


def with_provisos(link: Link, chain: Chain, view: View, held: Held) -> Finding:
    """Where the text calls all of a step's variables arbitrary, no condition goes without saying."""
    verdict, reading = held.verdict, held.reading
    names = {v.name for side in reading.claim.terms[:2] for v in free(unfolded(side))}
    is_general = FOR_ALL.search(chain.words) or set() < names <= view.scope.with_property("arbitrary")
    heavy = sorted(names & view.scope.with_property("heavy")) if " exist" in verdict.reason else []
    verdict = resting_on(verdict, [f"these moments of {name} exist" for name in heavy])
    typed = set(map(str, names_in(link.left.node, link.right.node)))
    extended = sorted(typed & view.scope.with_property("extended"))
    verdict = resting_on(verdict, [f"{name} is finite" for name in extended])
    guesses = (premise.text for premise in verdict.used if premise.kind == "guess")
    needed = [
        *map(str, verdict.conditions),
        *(g for g in guesses if re.search("independent|number| exist", g)),
    ]
    is_ruled_out = any(_is_ruled_out(condition, view.scope) for condition in needed)
    is_ruled_out = is_ruled_out or any(
        _is_a_false_independence(str(c), view.scope) for c in verdict.conditions
    )
    is_ruled_out = is_ruled_out or any(_fails_for_its_values(c, view) for c in verdict.conditions)
    is_ruled_out = is_ruled_out or any(_fails_as_defined(c, reading, view) for c in verdict.conditions)
    is_ruled_out = is_ruled_out or any(_cuts_a_law(str(c), view.scope) for c in verdict.conditions)
    if false := denied(chain, view, reading):
        reason = Sentence(f"it is proved only if {false[0]}, and the text speaks against that")
        return Finding(replace(verdict, status="undecided", reason=reason))
    is_of_arrays = bool(IN_A_SPACE.search(chain.words))
    is_ruled_out = is_ruled_out or is_of_arrays and any("is a number" in c for c in needed)
    bounded = (_names_of(str(c)) for c in verdict.conditions if re.search("[<>]", str(c)))
    is_general = is_general or any(own & view.scope.with_property("quantified") for own in bounded)
    is_ruled_out = is_ruled_out or bool(CONTRASTS.search(chain.words) and verdict.conditions)
    if is_ruled_out or is_general and (verdict.conditions or verdict.code == "needs-conditions"):
        needs = verdict.reason.removeprefix("holds ")
        stance = "speaks against that" if is_ruled_out else "claims it in general"
        reason = Sentence("it is proved only ", needs, f", and the text {stance}")
        return Finding(replace(verdict, status="undecided", reason=reason))
    tokens = (token for side in (link.left, link.right) for token in side.tokens)
    parts = (part for side in reading.claim.terms[:2] for part in side.walk())
    densities = {part.name for part in parts if isinstance(part, Density)}
    words = sorted({token.text for token in tokens if token.note == UNDEFINED})
    undefined = [f"\\{word} is a {'density' if word in densities else 'name'}" for word in words]
    # What the text has changed in words, or sets beside an earlier formula, may be of another model.
    is_another = (chain.is_modified or chain.is_a_sibling) and not link.is_asserted
    earlier = [*reading.definitions, *stated_laws(reading)] if is_another else []
    undefined += [f"{premise} still holds" for premise in earlier]
    undefined += [f"{definition} holds here" for definition in tentative(chain, view, reading)]
    laws = [f"{fact} is the law that is meant" for fact in doubted_laws(chain, view.scope, reading)]
    verdict = resting_on(
        verdict, [*undefined, *laws, *_twins(reading.claim), *_usual_rules(reading.claim, view.scope)]
    )
    return Finding(verdict, {fork: reading.choices.ways.get(fork, 0) for fork in reading.forks})


def stated_laws(reading: Reading) -> list[Node]:
    """Those that give a step more than the ranges of its variables."""
    is_averaged = any(is_a(part, "~") for condition in reading.claim.given for part in condition.walk())
    facts = reading.facts if is_averaged or not reading.attempt else reading.attempt.reader.used_facts
    return [fact for fact in facts if fact.marks and fact.marks[0] in LAWS]


def doubted_laws(chain: Chain, scope: Scope, reading: Reading) -> list[Node]:
    """The stated laws that a step uses, though the text alters them or goes on to speak of others."""
    used = stated_laws(reading)
    own = {law.law for fact in scope.stated(*LAWS) if (law := spelling_of(fact.items[1].factors[0].text))}
    head = chain.sides[1].node if chain.head.is_name and chain.sides[1:] else chain.head
    is_a_moment = (call := call_of(head)) and call[0].text in (*MEANS, *VARIANCES)
    is_marginal = is_a_moment and not any("|" in part.marks for part in head.walk())
    is_another = is_marginal and (UPDATES.search(chain.words) or laws_named(chain.words) - own)
    has_a_mean = any(x.text in (*MEANS, *VARIANCES) for side in chain.sides for x in names_in(side.node))
    if (
        is_another
        or has_a_mean
        and scope.redefines("means")
        or scope.redefines("laws")
        and not scope.conventions
    ):
        return used
    altered = scope.with_property("altered")
    # Once a posterior has been stated, its moments are often written with no bar.
    newest = {scope.key(law.variable): law for law in reversed(scope.laws)}
    altered |= {key for key, law in newest.items() if is_marginal and law.given}
    return [fact for fact in used if scope.key(split_at_bar(fact.items[0])[0][0]) in altered]


def _usual_rules(claim: Claim, scope: Scope) -> Iterator[str]:
    """What the rules of calculus take for granted, where the text hints otherwise."""
    parts = [part for side in claim.terms[:2] for part in unfolded(side).walk()]
    has_a_slope = any(isinstance(part, Derivative) for part in parts)
    if scope.redefines("angles") and any(is_a(part, "sin", "cos", "tan") for part in parts):
        yield "angles are in radians"
    if scope.redefines("ties") and has_a_slope and len(free_in(claim.terms[:2])) > 1:
        yield "the other variables are held fixed"
    if scope.redefines("support") and has_a_slope and any(isinstance(part, Density) for part in parts):
        yield "the support does not move with the parameter"


def _twins(claim: Claim) -> Iterator[str]:
    """Authors are careless of bold faces, so a binder of one face may be meant for the other."""
    for part in (part for side in claim.terms[:2] for part in side.walk() if isinstance(part, Bind)):
        own = part.variable
        for other in (v for v in free(part) if not v.indices and v.name != own.name):
            if other.name == _in_bold(own.name) or own.name == _in_bold(other.name):
                yield f"{other.name} is not {own.name}"


def _in_bold(name: str) -> str:
    return plain_name(rf"\mathbf{{{name}}}")


def _names_of(condition: str) -> set[str]:
    return set(re.findall(r"\w+", re.sub(r" given .*|_[ij]\b", "", condition)))


def _is_ruled_out(condition: str, scope: Scope) -> bool:
    """Whether the text warns against a usual assumption on a name, or ties what is to be independent."""
    names = _names_of(condition)
    against = [word for word, assumption in _CONTRARY.items() if assumption in condition.lower()]
    if _stems(scope.with_property(*against)) & names:
        return True
    ties = [(fact.items[0], fact.items[1]) for fact in scope.stated("with")]
    ties += [
        (d.head, x)
        for key in sorted(names)
        for d in scope.definitions.get(key, ())[:1]
        for x in names_in(d.body)
    ]
    return "independent" in condition and any(_stems(map(scope.key, tie)) <= names for tie in ties)


def _fails_for_its_values(condition: Condition | str, view: View) -> bool:
    """Whether a condition is false for the numbers that the text has just set its names to."""
    if isinstance(condition, str | bool):
        return False
    own = (x for x in condition.atoms(sp.Symbol) if x.name not in view.special)
    bodies = ((x, d.body) for x in own for d in view.scope.definitions.get(x.name, ())[:1])
    values = {
        x: sp.Rational(body.text) for x, body in bodies if body.kind == "number" and body.text[0].isdigit()
    }
    return bool(values) and Facts(*(sp.Eq(*pair) for pair in values.items())).refutes(condition)


def _fails_as_defined(condition: Condition | str, reading: Reading, view: View) -> bool:
    """Whether the text's bounds contradict a bound on a name, once its definition is written out."""
    if isinstance(condition, str | bool) or condition.func is sp.Ne or not reading.attempt:
        return False
    withheld, seen = frozenset.union(*reading.withheld) - view.special, reading.attempt.reader.seen
    for x in (x for x in condition.atoms(sp.Symbol) if x.name in withheld and x.name in seen):
        with suppress(Unreadable, Misfit, Undecided):
            name = seen[x.name]
            claim = read(Step(name, "=", name), view.scope, Choices()).claim.mapped(unfolded)
            bounds = [c for c in claim.given if is_a(c, "<", "<=", ">", ">=")]
            if bounds and not has_arrays(claim.left):
                return Facts(sp.Eq(x, to_sympy(claim.left)), *map(to_sympy, bounds)).refutes(condition)
    return False


def _cuts_a_law(condition: str, scope: Scope) -> bool:
    """Whether it bounds a variable whose stated law has mass on the whole line."""
    bound = re.fullmatch(r"(\w+) (?:[<>]=? -?\d+|in [\[(].*)", condition)
    laws = (law for law in scope.laws if bound and str(law.variable) == bound[1])
    return any((own := spelling_of(law.law.factors[0].text)) and own.law in _OF_ANY_SIGN for law in laws)


def _is_a_false_independence(condition: str, scope: Scope) -> bool:
    """Whether it takes variables to be independent outright that the text makes covary."""
    names = _names_of(condition)
    # A variable depends on what its law is given, whatever else is known.
    pairs = ({str(law.variable.core), str(x.core)} for law in scope.laws for x in law.given)
    if "independent" in condition and any(pair == names - {"is", "independent", "of", "2"} for pair in pairs):
        return True
    if "independent" in condition and _share_a_source(condition, scope):
        return True
    if "independent" not in condition or " given " in condition:
        return False
    return (
        bool(_stems(scope.with_property("conditional")) & names)
        or any(f"{name}_bar" in names for name in {name.partition("_")[0] for name in names})
        or any(
            len(names & set(map(str, law.items[0].items))) > 1
            for law in scope.stated(*LAWS)
            if law.items[0].text == "( )"
        )
        or _share_a_parent(names, scope)
        or condition.count("_(") > 1
        or any(
            len(re.findall(rf"\b{re.escape(str(x))}[_\[]", condition)) > 1
            for law in scope.stated(*LAWS)
            if _OF_A_TOTAL.match(law.items[1].factors[0].text)
            for x in _letters_of(law)
        )
        or any(
            _stems([scope.key(law.variable), scope.key(x)]) == names & _stems(scope.random)
            for law in scope.laws
            for x in names_in(law.law)
            if x.kind == "name"
        )
    )


def _share_a_source(condition: str, scope: Scope) -> bool:
    """Whether two of its variables are made of one random quantity, or what it is given is made of both."""
    names, given = _names_of(condition), re.findall(r"\w+", condition.partition(" given ")[2])

    def sources(key: str) -> set[str]:
        keys = (key, f"{key.partition('_')[0]}_") if "_" in key else (key,)
        bodies = (d.body for own in keys for d in scope.definitions.get(own, ())[:1])
        return {x.letter for x in names_in(*bodies) if x.letter.isupper() or scope.key(x) in scope.random}

    if given:
        return any(len(sources(key) & names) > 1 for key in given)
    return any(sources(a) & sources(b) for a, b in combinations(names, 2))


def _letters_of(law: Node) -> list[Node]:
    """The vector that a law is of, or its entries without their subscripts."""
    return [replace(x, args=()) for x in split_at_bar(law.items[0])[0] if x.is_name]


def _stems(keys: Iterable[str]) -> set[str]:
    return {key.partition("[")[0] for key in keys}


def _share_a_parent(names: set[str], scope: Scope) -> bool:
    """Whether the laws of the variables, or the one law of a sequence, have a random parameter in common."""
    laws = [law for law in scope.laws if _stems([scope.key(law.variable)]) & names]
    parents = [
        {scope.key(x) for x in names_in(law.law) if not x.args} & scope.random - {scope.key(law.variable)}
        for law in laws
    ]
    is_one_sequence = len(names & _stems(scope.random)) == 1 and any(law.variable.args for law in laws)
    return bool(parents) and bool(set.intersection(*parents)) and (len(laws) > 1 or is_one_sequence)
