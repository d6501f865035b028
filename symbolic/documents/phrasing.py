"""How a sentence brings in a formula: whether it claims it, supposes it, or takes it back."""

import re
from collections.abc import Sequence
from dataclasses import replace

from symbolic.elaboration.notation.law_names import spelling_of
from symbolic.syntax.names import ONE, UPWARD, call_of, names_in
from symbolic.syntax.tree import Node, listed, related, term


def any_of(words: str) -> re.Pattern[str]:
    return re.compile(rf"\b({words})\b", re.IGNORECASE)


NEW_SENTENCE = re.compile(r"\s*(?!(Where|With|And|Then|So|I)\b)[A-Z][a-z]*\b")
SUPPOSES = any_of("if|for|when|whenever|unless|case|either|otherwise|iff|at|as|under")
ASSUMES = any_of(r"let|assum\w+|suppos\w+|where|with|given|throughout")
# An equation after these holds in one case, or in none.
RESTRICTS = any_of(r"if|when|whenever|case|iff|under|test|unless|not|example|instance|satisf(y|ies)|solves?")
CONDITIONS = any_of(
    r"(given( that)?|condition\w+ on|event( that)?|at|for|corresponds to|line|curve|plane|diagonal)$"
)
# The end of a lead-in to what a property comes to, as in "two events are independent if".
CHARACTERISES = re.compile(r"\b(if|iff|when|whenever)\W*$", re.IGNORECASE)
# The end of a lead-in to a constraint, which a Lagrangian does not put in.
CONSTRAINS = re.compile(
    r"\b(subject to|s\.t|(under|with) the constraints?)( the [a-z]+)?( that)?(\W*\$\d+\W*(and)?)*\W*$"
)
REPLACES = any_of(r"now (put|let|set|take|suppose|define)|(suppose|assume|let) instead")
NEGATES = any_of("unless|not")
DENIES = any_of(
    r"mistake|incorrect\w*|wrongly|contradiction|true or false|fallacy|tempting|is (wrong|false|not true)"
)
DISOWNS = any_of(r"true or false|(find|spot) the (error|mistake|flaw)|what is wrong")
_OTHER_CASE = r"the (remaining|other|opposite|contrary|converse|second|third|last|final|general) cases?"
CONTRASTS = any_of(rf"otherwise|else|{_OTHER_CASE}")
# A sentence that leaves the case at hand, for itself and for those after it.
_LETS_GO = (
    r"(drop|relax|remove|lift|without) (this|that|these|the)( \w+)? (assumption|restriction|condition)s?"
)
_WIDENS = (
    r"in general|for (an? )?(general|arbitrary)|at any other|inducti\w+ step|restoring|without \w+(ence|etry)"
)
TURNS = re.compile(
    rf"\W*(otherwise|conversely|if not|(\w+,? ){{0,4}}({_OTHER_CASE}|{_LETS_GO}|{_WIDENS}))\b", re.IGNORECASE
)
# A value that these bring in is one among those that its name can have.
OPTIMISES = any_of(r"optim\w+|estimat\w+|solution|sets|vanish\w+|m(ax|in)imi[sz]\w+")
# A sentence that changes in words what the text has given.
MODIFIES = re.compile(
    r"\W*((now|next|then|if|suppose|let|us|we|that),? )*"
    r"(flip|change(?! of| variable| the variable)|modify|swap|reverse|alter|negate|remove|drop|perturb|round"
    r"|(double|halve|(in|de)cre(ase|ment))(?= \$)"
    r"|(?<=now )use|doubling|halving|adding (?=[a-z]+ [a-z]+ \$)"
    r"|without loss of generality|w\.?l\.?o\.?g)\b",
    re.IGNORECASE,
)
_IF = r"\b(if|when|whenever|provided|unless|(as|so) long as)\b(?! (and only if|we|you|I)\b)"
# After a formula, a condition that is more than the lead-in to another formula.
PROVIDES = re.compile(
    rf"({_IF}|\bassuming)( that)?\W+(\w+ ?[=<>]|(?!that )[\w-]+ [\w-]+)"
    r"|^\W*(in the ([\w-]+ ){1,2}case|in the limit|(at|on) the \w+$|plus \w+ \w+)"
)
# Before a formula, a condition that gives a value in words alone.
SPECIALISES = re.compile(
    rf"{_IF}[^$,;]* (vanish\w*|agrees?|coincides?|(is|are) (all |both )?(zero|equal|the same))(,| then)",
    re.IGNORECASE,
)
APPROXIMATES = any_of(
    r"approx\w*|\w+[ -]order|ignor\w+|neglect\w*|dropp\w+|omitt\w+|up to|taylor|stirling\S*|negligible"
    r"|for (an? )?(very )?(rare|small|large) [a-z]+"
)
DEMANDS = re.compile(
    r"\b(such that|is where|must satisfy|satisfying|[Ww]e solve|look for|[Ff]ind the error)\b[^,;]{0,30}$"
)
POSES = re.compile(r"\b(Solv\w+|(equation|[OP]DE|condition|constraint)s? (is|are|reads?|becomes?))\W*$")
# What these speak of may have another law than the stated one.
UPDATES = re.compile(
    r"^\W*(after|among|knowing|(given|condition\w+ on) (?!th[eia])[a-z]+|for an? \w+ (that|who))\b"
    r"|\bis now\W*$|\b(posterior|updated|variational|E-step"
    r"|(observed|recorded) (values|counts)|never \w+ed|under (the\b|\$)"
    r"|in (truth|reality)|for (any )?(an)?other|(ac|re)(cept|ject)ed|burn-in)",
    re.IGNORECASE,
)
GIVES_A_DENSITY = re.compile(
    r"\b(density|p\.?[dm]\.?f\.?|mass function)( function)?( (is|of \$\d+ is)( given by)?)?\W*$"
)
# What follows is no distribution function and no moment generating function, whatever its letter.
GIVES_A_RELATIVE = re.compile(
    r"\b(survival|tail|reliability|complementary|hazard|quantile|cumulant|characteristic|log[ -](mgf|moment))"
    r"(\W+\w+){0,5}\W*$",
    re.IGNORECASE,
)
# The whole of a lead-in that says a bound is the one before it in another form, or follows from it.
_PLAIN = (
    r"(?:\W|and|which|this|we|is|to|or|in turn|it|that|for|terms|\$\d+|gives|yields|get|obtain|have|find)*"
)
RESTATES = re.compile(
    rf"{_PLAIN}(equivalent(ly)?|rearrang\w+|solving|that is|i\.e|in other words|if and only if){_PLAIN}",
    re.IGNORECASE,
)
CONCLUDES = re.compile(
    rf"{_PLAIN}(so|hence|thus|therefore|implies|follows|gives|yields|get){_PLAIN}", re.IGNORECASE
)
# These may make two quantities equal without naming them.
EQUATES = any_of(
    r"symmetric|balanced|shar(es?|ed|ing)|equal(?! to)|same|common|identical|constant \w+"
    r"|(every|all) \w+ (is|are|was|were)"
    r"|homos[ck]edastic\w*|homogene\w+|under the null|(at|in) (equilibrium|steady state)"
)
OF_A_CENTRE = any_of(r"(sample|empirical) mean|(mean|average) of the (data|sample|observations)|centroid")
OF_PARAMETERS = any_of(r"likelihood|as a function of")
ATTAINS = any_of(r"tight|E-step|optimum|optimal|exact")
# What follows a link may give a reason for it, solve it, or say that it is no equation of numbers.
EXPLAINS = re.compile(r"\W*(since|because|by|as|using)\b", re.IGNORECASE)
SETS_ASIDE = re.compile(
    r"\W*(implies|iff|only (if|when)|(which )?(gives|yields)|in (distribution|law)|mod)\b"
)
SUFFICES = any_of(
    r"suffic(es?|ient)|enough|as soon as|guaranteed|ensured|(holds|true|satisfied) (if|when\w*)"
)
# A formula of which these speak is no density on the line.
IN_A_SPACE = any_of(r"(bi|tri|multi)variate|dimension(s|al)|in the plane|radial|isotropic|away from")
ARBITRARY = r"(any|arbitrary|all|every) (two )?(real|number|random|matri)"
FOR_ALL = re.compile(rf"\b{ARBITRARY}[^$]*$")
# These announce a variant of what the text has given.
VARIES = any_of(
    r"likelihood ratio|censor\w+|leav\w+[ -](one[ -])?out|truncat\w+|temper\w+|penali[sz]\w+|instead"
    r"|still \w+ing|in (two|three|four|five|ten) [a-z]+s|rather than|(some|other) authors"
    r"|convention|parametri[sz]ation|alternatively|In [\w-]+,? it is"
)
_NO_CASE = (
    r"this|that|these|which|each|all|any|every|particular|general|fact|other|example|instance|turn|addition"
    r"|summary|short|terms|simplicity|convenience|brevity|respect"
    r"|(\w+ )?(matrix|vector|index) (form|notation)"
    r"|(the )?(\w+ )?(definition|linearity|rule|substitut\w+)|Bayes"
)
# A lead-in that names a point, a case or a fact in words alone: "At the maximum,", "By sufficiency,".
NAMES_A_CASE = re.compile(
    rf"\W*(At|For|With|Without|On|In|Under|By|Given|Allowing)\b(?! (?!that \$)({_NO_CASE})\b)"
    r"(?P<words>[^;]*), *(we (get|have|find|obtain)\W*)?"
)
CONFINES = any_of(
    r"circle|sphere|ellipse|curve|surface|boundary|simplex|axis|quadrant|angle|triangle|golden|roots? of"
)
BINARY = any_of(r"binary|dichotomous|indicators?|dummy|one-hot")
AVERAGES = any_of(r"tak\w+ (the )?(expectations?|expected values?)|in expectation|on average")
SEPARATES = any_of(r"independen\w+")
ABSORBS = any_of(r"absorb\w*")
RENAMES = any_of(r"absorb\w* .* into|renam\w+|redefin\w+|rescal\w+|relabel\w+")
HOLDS_FIXED = any_of(
    r"(held|kept|hold\w*|keep\w*|treat\w*|regard\w*|with) .*(fixed|constant)"
    r"|not (differentiate|backpropagate|propagate)"
)
# What stands before and after a noun that nothing qualifies, as in "so the log-likelihood is".
_OPENS = r"(?:^|[,.:;]|\b(?:and|so|then|thus|hence|therefore|that|gives|get|have|yields|obtain|is|with) )"
_CLOSES = r"(?: function)?(?: (?:for|of) (?:\$\d+|(?:the|this|our) (?:data|sample|model)))?(?! of| for)"
PLAIN_LOG_LIKELIHOOD = re.compile(
    rf"{_OPENS}\s*(?:the |its |our |a )?(?:corresponding |resulting )?log[ -]?likelihood\b{_CLOSES}"
    r"\W*(?:\w+\W+){0,4}$",
    re.IGNORECASE,
)
_NEGATED = re.compile(r"(\b(not|no longer|never)|n't) (assum|suppos|requir|need|necessarily)\w*( that)?\W*$")
_MENTIONS = any_of(
    r"events?|(probabilit\w+|chances?) (that|of)|with (\w+ )?probability|whether|hypothes\w+|test\w*"
    r"|there (exists?|is|are)|until|once|stop\w*|not true|reject\w*|accept\w*|region"
)
_STATES = any_of(r"let|assum\w+|suppos\w+|where|for|since|because")
_LIKELY = re.compile(r"\W*(\w+ ){0,2}with (\w+ )?probability")
_OF_ENTRIES = re.compile(r"\W*(entry|element|component)-?wise")
_AT_TIMES = re.compile(
    r"\b(typically|usually|often|sometimes|occasionally|rarely|seldom|approximately|roughly|asymptotically"
    r"|on average|in expectation|(most|many|some|few|half|not all|not every)( of)?( the)?"
    r"|tempt\w+ to \w+( that)?),? $",
    re.IGNORECASE,
)
_IN_A_SENSE = re.compile(
    r" (holds )?(only )?(approximately|roughly|asymptotically|eventually|(infinitely )?often|on average|up to"
    r"|stochastically|\(?mod(ulo)?"
    r"|to \w+ order|most of|in (distribution|law|expectation|probability|the limit|the long run)"
    r"|with (\w+ )?probability(?! (density|mass|distribution|function|measure)))\b"
)
_FOR_SOME = re.compile(r"\W*for (some|at least one|one|most|(all )?(\w+ly )?(large|small|even|odd))\b")
_SELECTS = re.compile(r"\b(those( \w+)?|the (terms|indices|pairs|\$\d+)) (with|such that|for which) $")
_ALTERS = re.compile(
    r"\W*(\w+ ){0,2}(truncat|restrict|constrain|censor|conditioned|until"
    r"|approximately|asymptotically|with probab)"
)
_NEARLY = any_of(
    r"approximate(ly)?(?! (posterior|inference))|asymptotically|in the limit|for large|wrongly|mistakenly"
)
QUESTIONS = re.compile(r"\bwhether (or not )?((the )?([a-z]+ ){1,2})?$")
_ROLE = r"(scale|rate|precision|mean|standard deviation|variance)"
# Laws of which no usual parameter is the mean. One that is given by its mean is left unread.
_WITHOUT_A_MEAN = ("Gamma", "InverseGamma", "Beta", "LogNormal", "NegativeBinomial", "Weibull", "Pareto")
_COUNTED = re.compile(r"(?:number of|counts? the) (?:(?P<trials>trials|tosses|flips|attempts)|failures)")
_PARAMETER = re.compile(rf"\b{_ROLE}(?: parameter)? \$(\d+)|\$(\d+) is (?:the|its) {_ROLE}")


def _around(sentence: str, number: int) -> tuple[str, str]:
    before, *after = re.split(rf"\${number}\b", sentence, maxsplit=1)
    return before, "".join(after)


def is_hedged(sentence: str, number: int, formulas: Sequence[Sequence[Node]]) -> bool:
    """Whether the words beside formula `number` have it hold only in some sense, or some of the time."""
    before, after = _around(sentence, number)
    chance = re.match(r" with probability (?:(one|1)\b|\$(\d+))", after)
    is_sure = chance and (chance[1] or list(formulas[int(chance[2])]) == [ONE])
    return bool(_AT_TIMES.search(before) or _IN_A_SENSE.match(after) and not is_sure)


def is_qualified(sentence: str, number: int) -> bool:
    """Whether the words after formula `number` take it back, or go on to change something."""
    after = _around(sentence, number)[1]
    return bool(re.match(r"\W*(but|(al)?though|whereas)\b", after) or MODIFIES.match(after))


def is_withheld(node: Node, sentence: str, number: int, formulas: Sequence[Sequence[Node]]) -> bool:
    """Whether the words around formula `number` take back a condition or a law, or make it one of several."""
    before, after = _around(sentence, number)
    if set(node.marks) & {r"\sim", r"\simiid"}:
        is_a_case = re.match(r"\W*(if|when) \$", after) or re.match(r"\W*With probability", before)
        law = spelling_of(node.items[-1].factors[0].text)
        is_a_case = (
            is_a_case
            or law
            and law.law == "Uniform"
            and re.search(r"\b(discrete|integers?|die|dice|serial|whole)\b", sentence)
        )
        is_loose = _ALTERS.match(after) or _NEARLY.search(before) or _AT_TIMES.search(before)
        is_open = QUESTIONS.search(before) or re.match(r"\W*or\b", after) and "ither" in before
        return bool(is_a_case or is_loose or is_open or _NEGATED.search(before))
    if set(node.marks) & {*UPWARD, r"\ne"} and (
        _LIKELY.match(after)
        or _OF_ENTRIES.match(after)
        and not any(x.args for x in names_in(node))
        or only_mentions(before)
        or is_hedged(sentence, number, formulas)
    ):
        return True
    if node.marks == (r"\perp",) and re.search(r"\b(orthogonal|uncorrelated|perpendicular)", sentence):
        return "independen" not in sentence
    is_one_of_two = re.match(r"\W*or\b", after) or re.search(r"\$\d+\W*or\W*$", before)
    return bool(
        is_one_of_two
        or (_FOR_SOME.match(after) or _SELECTS.search(before))
        and names_in(*(p for n in names_in(node) for p in n.args))
        or _NEGATED.search(before)
    )


def only_mentions(before: str) -> bool:
    """Whether the condition that follows some words is spoken of, and not stated."""
    last = [*_MENTIONS.finditer(before)][-1:]
    return bool(last) and not _STATES.search(before, last[0].end())


def with_named_parameter(node: Node, sentence: str, number: int, formulas: Sequence[Sequence[Node]]) -> Node:
    """`X ~ Gamma(a, b)` "with scale b" as `X ~ Gamma(a, scale=b)`."""
    call = call_of(node.items[-1]) if node.marks in ((r"\sim",), (r"\simiid",)) else None
    counted, law = _COUNTED.search(sentence), call and spelling_of(call[0].text)
    # A law that cannot count trials is then left unread.
    if call and counted and law and law.law in ("Geometric", *["NegativeBinomial"] * bool(counted["trials"])):
        return _with_keyword(node, call, "trials" if counted["trials"] else "p")
    if not call:
        return node
    said = (((m[1] or m[4]), list(formulas[int(m[2] or m[3])])) for m in _PARAMETER.finditer(sentence))
    roles = {own[0]: word for word, own in said if len(own) == 1 and own[0] in call[1].items}
    name, items = law.law if law else "", call[1].items
    if name == "Gamma" and len(items) == 2 and roles.get(items[0]) in ("rate", "scale"):
        items = items[::-1]
        call = call[0], listed(items)
    word = roles.get(items[-1], "")
    if word == "variance":
        return node if name in ("Normal", "Poisson", "LogNormal") else _with_keyword(node, call, word)
    if "mean" in roles.values() and name in _WITHOUT_A_MEAN:
        return _with_keyword(node, call, "mean")
    if word and (word != "mean" or name == "Exponential"):
        return _with_keyword(node, call, {"standard deviation": "sd", "mean": "scale"}.get(word, word))
    return node


def _with_keyword(statement: Node, law: tuple[Node, Node], keyword: str) -> Node:
    named = related(Node("word", keyword), "=", law[1].items[-1])
    brackets = replace(law[1], args=(*law[1].args[:-1], named))
    return replace(statement, args=(*statement.args[:-1], term([law[0], brackets])))


def laws_named(words: str) -> set[str]:
    """The laws that some words name. "The gamma function" names none."""
    found = re.findall(
        r"\b([A-Za-z]{4,})\b(?! (?:function|integral|coefficient|theorem|famil|equation|series))", words
    )
    return {spelling.law for spelling in map(spelling_of, found) if spelling}
