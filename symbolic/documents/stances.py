"""Equations that a text gives without vouching for them: wished for, asked about, approximate or denied."""

import re
from collections.abc import Iterator

from symbolic.documents.chains import Chain
from symbolic.documents.phrasing import DENIES
from symbolic.documents.scope import View
from symbolic.elaboration.definitions import Definition
from symbolic.elaboration.readings import Reading

_END = r"( that| to have| is| are| we (had|have|set)| \w+ are)?\W*$"
_TENTATIVE = re.compile(
    r"\b(would like|want|wish|hope|ideally|(might|could) \w+|guess|conjecture|(null|alternative) hypothesis"
    r"|show|prove|verify"
    r"|(probability|chance) (that|of)|until|initially|initiali[sz]e|previously|at (first|convergence)|roots"
    r"|near (the \w+|\$\d+)|locally|in the tails?|approximately|roughly|asymptotically|to \w+ order"
    rf"|with high probability|either( \$\d+ ,? ?or)?|roots are \$\d+ ,? ?and){_END}"
    r"|^\W*(is|are|does|can)( it true that)? $",
    re.IGNORECASE,
)
# These pick some members of a sequence: "for treated units", "for one coordinate", "there is a k with".
_FOR_SOME = re.compile(
    r"\b(for (?!all|each|every|any|the )([a-z]+ [a-z]+s|(one|some) \S+)"
    r"|there (is|exists) .* (with|such that))"
    rf"{_END}",
    re.IGNORECASE,
)
_LOOSE_AFTER = re.compile(
    r"\W*(approximately|asymptotically|on average|up to|w\.p|with (\w+ )?probability(?! (1|one|density|mass))"
    r"|in (distribution|law|expectation|probability))\b"
)
_DENIED = re.compile(
    r"\b((cannot|never) \w+( that)?|rather than|instead of|following is (false|wrong|incorrect))\W*$",
    re.IGNORECASE,
)
_DENIED_AFTER = re.compile(r"\W*(wrong|false|incorrect)\W*$", re.IGNORECASE)


def _remark(chain: Chain) -> str:
    return chain.remarks.get(len(chain.sides) - 1, "")


def _is_denied(chain: Chain) -> bool:
    return bool(_DENIED.search(chain.words) or _DENIED_AFTER.match(_remark(chain)))


def _is_tentative(chain: Chain) -> bool:
    is_for_some = chain.head.is_name and chain.head.args and _FOR_SOME.search(chain.words)
    is_loose = _TENTATIVE.search(chain.words) or _LOOSE_AFTER.match(_remark(chain))
    # What a formula labels, as in `H_0: a = b`, is one of several. Signs beside it may qualify it.
    is_loose = is_loose or chain.is_qualified or chain.ragged or chain.lead == ":" and chain.head.is_name
    return bool(is_for_some or is_loose or DENIES.search(chain.words) or _is_denied(chain))


def _elsewhere(chain: Chain, view: View, reading: Reading) -> Iterator[tuple[Definition, Chain]]:
    """The definitions that a step takes from other sentences or with a remark, other than its own head's."""
    for definition in reading.definitions:
        source = binding.chain if (binding := view.bindings.get(definition)) else None
        if source and source.head != chain.head and not source.is_a_definition:
            is_over = source.position.sentence != chain.position.sentence or _remark(source)
            yield from [(definition, source)] * bool(is_over)


def tentative(chain: Chain, view: View, reading: Reading) -> list[Definition]:
    return [definition for definition, source in _elsewhere(chain, view, reading) if _is_tentative(source)]


def denied(chain: Chain, view: View, reading: Reading) -> list[Definition]:
    return [definition for definition, source in _elsewhere(chain, view, reading) if _is_denied(source)]
