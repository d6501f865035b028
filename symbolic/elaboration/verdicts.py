"""The verdict on one reading of a step, with all that it used."""

from collections.abc import Sequence
from dataclasses import replace

from symbolic.elaboration.readings import Reading
from symbolic.printing.sentences import Sentence
from symbolic.proving.decide import has_unknown_functions, prove, refute, theory_of
from symbolic.proving.verdict import Premise, Verdict
from symbolic.terms.binding import unfolded
from symbolic.terms.nodes import Call
from symbolic.terms.text import text


def premises(reading: Reading) -> tuple[Premise, ...]:
    return (
        *(Premise("definition", str(d), d.head.at) for d in reading.definitions),
        *(Premise("assumption", str(fact), fact.at) for fact in reading.facts),
        *(Premise("assumption", words) for words in reading.conventions),
        *(Premise("guess", words) for words in reading.guesses),
    )


def about(reading: Reading, verdict: Verdict) -> Verdict:
    return replace(verdict, reading=str(reading), claim=reading.claim, used=premises(reading))


def proof_of(reading: Reading, *, generic: bool) -> Verdict:
    """Proved, conditional or undecided. A proof that rests on a guess is conditional."""
    if reading.hazards:
        return about(reading, Verdict("undecided", reading.hazards[0], code="unclear-notation"))
    verdict = prove(reading.claim, generic=generic)
    if verdict.status == "proved" and reading.conventions:
        joint = " and " if ", taking " in verdict.reason else ", taking "
        verdict = replace(
            verdict, reason=Sentence(verdict.reason, joint, Sentence.joined(" and ", reading.conventions))
        )
    return about(reading, resting_on(verdict, reading.guesses))


def resting_on(verdict: Verdict, guesses: Sequence[str]) -> Verdict:
    guesses = [words for words in guesses if words not in verdict.reason]
    if not guesses or verdict.status not in ("proved", "conditional"):
        return verdict
    needs = [verdict.reason.removeprefix("holds if ")] * (verdict.status == "conditional")
    reason = Sentence("holds if ", Sentence.joined(" and ", [*guesses, *needs]))
    used = (*verdict.used, *(Premise("guess", words) for words in guesses))
    return replace(verdict, status="conditional", reason=reason, code="rests-on-a-guess", used=used)


def refutation_of(reading: Reading, unproved: Verdict, *, generic: bool) -> Verdict:
    """Refuted, supported, or else what the search for a proof said. No doubt of the reading's is heeded."""
    if unproved.code in ("veto", "unclear-notation"):
        return unproved
    return about(reading, refute(reading.claim, generic=generic, unproved=unproved))


def undefined_functions(reading: Reading) -> str:
    """Among densities, a function is any function. Elsewhere its author has a particular one in mind."""
    claim = reading.claim.mapped(unfolded)
    if theory_of(claim) == "probability" or not has_unknown_functions(claim):
        return ""
    calls = {
        text(part) for side in (claim.left, claim.right) for part in side.walk() if isinstance(part, Call)
    }
    return f"nothing defines {', '.join(sorted(calls, key=len)[:3])}"


def verdict_on(reading: Reading, *, generic: bool) -> Verdict:
    verdict = proof_of(reading, generic=generic)
    if verdict.status != "undecided":
        return verdict
    if (unknown := undefined_functions(reading)) and verdict.code == "no-proof":
        return replace(verdict, reason=unknown, code="undefined-name")
    found = verdict if unknown else refutation_of(reading, verdict, generic=generic)
    if found.status == "refuted" and (doubts := (*reading.doubts, *reading.vague)):
        return replace(verdict, reason=f"it fails as read, but {doubts[0]}", code="unclear-notation")
    return found
