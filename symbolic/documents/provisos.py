"""What a proof leaves unstated, and whether the text allows it to."""

import re
from dataclasses import replace

from symbolic.documents.chains import Chain
from symbolic.documents.judging import Held
from symbolic.documents.links import Finding, Link
from symbolic.documents.phrasing import FOR_ALL
from symbolic.documents.scope import View
from symbolic.elaboration.scope import Scope
from symbolic.elaboration.verdicts import resting_on
from symbolic.printing.sentences import Sentence
from symbolic.syntax.names import names_in
from symbolic.syntax.undefined import UNDEFINED
from symbolic.terms.binding import free, unfolded
from symbolic.terms.nodes import Density

# What a name may be called, and the assumption on it that this speaks against.
_CONTRARY = {"unusual": "", "dependent": "independent", "continuous": "integers", "semidefinite": "definite"}


def with_provisos(link: Link, chain: Chain, view: View, held: Held) -> Finding:
    """Where the text calls all of a step's variables arbitrary, no condition goes without saying."""
    verdict, reading = held.verdict, held.reading
    names = {v.name for side in reading.claim.terms[:2] for v in free(unfolded(side))}
    is_general = FOR_ALL.search(chain.words) or set() < names <= view.scope.with_property("arbitrary")
    needed = [*map(str, verdict.conditions), *(g for g in reading.guesses if "independent" in g)]
    is_ruled_out = any(_is_ruled_out(condition, view.scope) for condition in needed)
    if is_ruled_out or is_general and (verdict.conditions or verdict.code == "needs-conditions"):
        needs = verdict.reason.removeprefix("holds ")
        reason = Sentence("the text claims it in general, but it is proved only ", needs)
        return Finding(replace(verdict, status="undecided", reason=reason))
    tokens = (token for side in (link.left, link.right) for token in side.tokens)
    parts = (part for side in reading.claim.terms[:2] for part in side.walk())
    densities = {part.name for part in parts if isinstance(part, Density)}
    words = sorted({token.text for token in tokens if token.note == UNDEFINED})
    undefined = [f"\\{word} is a {'density' if word in densities else 'name'}" for word in words]
    verdict = resting_on(verdict, undefined)
    return Finding(verdict, {fork: reading.choices.ways.get(fork, 0) for fork in reading.forks})


def _is_ruled_out(condition: str, scope: Scope) -> bool:
    """Whether the text warns against a usual assumption on a name, or ties what is to be independent."""
    names = set(re.findall(r"\w+", re.sub(r" given .*|_[ij]\b", "", condition)))
    against = [word for word, assumption in _CONTRARY.items() if assumption in condition.lower()]
    if any(key.partition("[")[0] in names for key in scope.with_property(*against)):
        return True
    ties = [(fact.items[0], fact.items[1]) for fact in scope.stated("with")]
    ties += [
        (d.head, x)
        for key in sorted(names)
        for d in scope.definitions.get(key, ())[:1]
        for x in names_in(d.body)
    ]
    stems = [[scope.key(name).partition("[")[0] for name in tie] for tie in ties]
    return "independent" in condition and any(set(pair) <= names for pair in stems)
