"""English words that say what an equation is for. Those of doubt can only prevent a refutation."""

import re

from symbolic.documents.old.tokens import GREEK


def _words(beginnings: str) -> re.Pattern[str]:
    """Matches a word with one of these beginnings. `_` is a space, and `;` ends the word."""
    options = (word.replace("_", r"\W+").replace(";", r"\b") for word in beginnings.split())
    return re.compile(rf"\b({'|'.join(options)})", re.IGNORECASE)


# What brings in a condition: for one row, for one case, or from there on.
QUALIFIES = _words("if; for; when; whenever provided given; forall unless")
SUPPOSES = _words("if; for; when; whenever unless case either or; otherwise iff; only; at; as;")
ASSUMES = _words("let; assume assuming suppose where; with; parameter given; throughout since")

_DEMANDS = "solv solution set; sets; setting equate equating requir constrain satisf must demand impos match "
DEMAND = _words(_DEMANDS + "choos such_that")
PREMISE = _words(
    _DEMANDS + "choos such_that root zero condition; iff; want need find fixed_point stationary maximi[sz] "
    "minimi[sz] implie equivalent rearrang both_sides"
)
SUPPOSING = _words("if; when; assum suppos let;")
NAMING = _words("let; where; denot writ defin call substitut put; set; setting")
_CASES = "if; case instead another other; similar likewise second suppos consider let; when; at_the_origin "
NEW_CASE = _words(_CASES + r"for_\$")
NEW_MEANING = _words(
    _CASES + "for; now; example defin alternativ next assum substitut take choos put; replac under with_a; "
    "reparam while whereas updat new;"
)
NOT_EXACT = _words(
    "approx up_to ignor drop omit neglect large asymptot stirling taylor first_order bits; standard_normal "
    "second_order third_order leading_order lowest_order "
    "unit_variance zero_mean symmetr without_loss wlog special_case flat_prior uniform_prior"
)
PARTICULAR = _words(
    "under null limit informative since because when; if; case assum suppos tend equal cancel"
)
COMPUTED = re.compile(
    r"\s*((is|be|being|denotes?|for)\s+)?(the|their|its)\s+"
    r"(midpoint|average|sum|difference|ratio|product|root|solution|reciprocal|square|larger|smaller)\b"
)
DISCRETE_UNIFORM = _words("discrete_uniform")
BINARY = _words("binary bernoulli indicator coin one_hot zero_or_one")
CENTRED = _words("centered centred zero_mean mean_zero standardi")


def looks_derived(name: str) -> bool:
    """Whether a symbol is named as constants and statistics are: C, Z, x_bar, a_n, or a word."""
    spelled_out = re.fullmatch(r"[A-Za-z]{2,}", name) and f"\\{name}" not in GREEK and name != "ell"
    return bool(spelled_out or re.fullmatch(r"[cCKZ](_\w+)?|.*(_hat|_bar|_tilde|[*']).*|.*_[nN]", name))
