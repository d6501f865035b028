"""The mathematics in prose: what it says of a name or a notation."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import permutations

from symbolic.documents.chains import IN_PART
from symbolic.documents.phrasing import ARBITRARY, QUESTIONS, SUPPOSES, TURNS, any_of
from symbolic.documents.redefinitions import as_functions, redefined
from symbolic.documents.sentence_names import NAMES, TUPLE, about_names, formulas_in, names_of
from symbolic.documents.worded_laws import LAW, UNDER_A_CONDITION, laws_in_words
from symbolic.syntax.names import call_of
from symbolic.syntax.tree import Node, having, listed, related

_BEFORE = re.compile(rf"(?P<phrase>(?:[\w.-]+ ){{1,4}}){NAMES}")
_AFTER = re.compile(rf"{NAMES} (?:is|are|be|denotes?|being) (?=(?P<phrase>(?:[^ ,;]+,? ?){{1,9}}))")
_PHRASE_ENDS = re.compile(
    r"\b(of|with|in|for|on|that|which|whose|such|by|to|from|where|when|if|not|no)\b|and (let )?\$",
    re.IGNORECASE,
)
_ADJECTIVES = {
    "matrix": r"square",
    "symmetric": r"symmetric",
    "orthogonal": r"orthogonal|orthonormal|unitary|rotation",
    "definite": r"positive[ -]definite",
    "negative definite": r"negative[ -]definite",
    "unusual": r"indefinite",
    "odd": r"odd",
    "even": r"even",
    "invertible": r"invertible|non-?singular",
    "positive": r"positive(?![ -](semi|def))",
    "negative": r"negative(?![ -](semi|def|bin|log))",
    "nonnegative": r"non-?negative(?![ -](semi|def))",
    "integer": r"integers?",
    "binary": r"binary|Bernoulli|indicator",
    "unmodelled": r"complex|imaginary( unit)?|quaternions?|Brownian motions?|Wiener process",
    "continuous": r"continuous",
    "semidefinite": r"semi-?definite",
}
_NOUNS = {
    "matrix": r"matri(x|ces)|generators?|linear operators?|(transition|Markov) kernels?"
    r"|(Hessian|identity)$",
    "dependent": r"(un|equi)correlated|exchangeable",
    "vector": r"vectors?|embeddings?",
    "scalar": r"scalars?(?!.*(matri|vector))",
    "random": r"random|r\.v|stopping times?|estimators?|MLE|draw$|drawn$|sampled$|noise$|Rademacher"
    r"|sample (mean|variance|median)|independent copy"
    r"|(Gaussian|stochastic|Poisson|Dirichlet) process$"
    r"|sample (standard deviation|covariance|correlation|proportion|quantile)|test statistics?$|bootstrap"
    r"|(first|hitting|exit|passage|return) times?$|(Poisson|binomial) counts?$",
    # A name such as "the Catalan numbers" stands for a definition.
    "valued": r"golden|(?<!square )roots?$|^zero$|[A-Z][a-z]+ (numbers?|polynomials?|sequence)$"
    r"|eigen(vector|function)s?$|(stationary|invariant) (distribution|law|measure)$|fixed point$",
    "complex": r"complex|characteristic function|Fourier|(transfer|wave) ?function|frequency response",
    "signed": r"Rademacher|zero.mean|mean.zero|log.(probability|likelihood|density)",
    "iid": r"i\.?i\.?d|independent,? (and )?identically",
    "alike": r"i\.?i\.?d|identically",
    "constant": r"constants?|scalars?",
    "arbitrary": rf"{ARBITRARY}\w*|arbitrary$|dependent|correlated",
    "event": r"events?|sets?$",
    "sure": r"sample space|(sure|certain) event",
    "mapping": r"(?<!indicator )functions?$",
    "normaliser": r"normali[sz](er|\w+ (constant|factor))|partition function",
    "objective": r"(likelihood|loss|energy|objective|cost|residuals?|penalty|regret)$",
    "part": r"subset|region|neighbou?rhood|(mini-?)?batch|(training|test|validation|data) ?set",
    "spatial": r"Jacobian$|points$",
    "unmodelled": r"(?<!linear )operators?$|projection onto|(permutations?|strings?)$"
    r"|(empirical|probability|signed) measures?$",
    "asymmetric": r"Cholesky|triangular|Jacobian",
}
# A proof may rest on these, so they must be stated outright.
_PREMISES = {*_ADJECTIVES, "iid", "constant"} - {"matrix", "unusual", "unmodelled"}
_AT_BEST = re.compile(
    r"(an? )?(never|rarely|seldom|hardly|sometimes|often|usually|typically|mostly|possibly|probably|likely"
    r"|nearly|roughly|approximately|asymptotically|almost(?! surely| everywhere))\b"
    r"|[\w-]+ (with (\w+ )?probability|on average|in expectation|most of)"
)
_OF_A_KIND = re.compile(
    r"(matri(x|ces)|vectors?|variables?|numbers?|constants?|scalars?|integers?|motions?)$"
)
_FUNCTION_OF = re.compile(
    rf"{NAMES} (?:(?:is|are|be) (?:[a-z ]+, (?:which is )?)?(?:an? )?(?:\w+ )?functions? of"
    r"|(?:(?:be|is) [a-z ]+, which )?depends? on"
    r"|(?:var(?:y|ies)|changes?|(?:in|de)creases?|grows?|decays?|shrinks?|scales?|falls?|rises?|drops?"
    r"|declines?|improves?|worsens?|goes (?:up|down)) (?:\w+ly )?with)"
    r"(?: the(?: [a-z]+){1,2})? \$(?P<argument>\d+)"
)
# "h is computed from w", "y is the output of a network with weights w", "m is the mean of x".
_MADE_FROM = re.compile(
    rf"{NAMES} (?:is|are|be) (?:computed|obtained|determined|derived|the (?:output|prediction|solution"
    r"|(?:sample )?mean|average|sum|maximum|minimum|norm|log\S*|inverse|reciprocal|square(?: root)?) of)\b"
    r"(?P<rest>(?:(?! (?:is|are|be|then|where) )[^;])*)"
)
_PLAIN_MEAN = re.compile(
    r"(the|their|its) ((sample|empirical|arithmetic|observed|overall|grand|data|usual) )?(mean|average)"
    r"( of (the )?(data|observations|sample|\$\d+))?"
)
_SOME_MEAN = re.compile(
    r"(?<!weighted )(?<!metric )(?<!monic )(?<!trimmed )(?<!prior )(?<!lation )\b(mean|average|proportion)"
)
_OPPOSITES = r"(?:(?:non-?|skew[ -]|anti-?|a)symmetric|non-?positive|singular|dependent|correlated)\b"
_STATISTIC = re.compile(r"\bsample (?:mean|variance) \$(?P<number>\d+)")
_NO_NUMBERS = re.compile(rf"\b(?:sets|subsets|a set|a subset|a function) {NAMES}")
_NAMED_LAST = re.compile(rf"\b[Tt]he (?P<phrase>[\w-]+(?: [\w-]+)?) (?:is|are) {NAMES}")
_NO_DENSITY = re.compile(
    r"\b(?:price|pressure|momentum|polynomial|propensity(?: score)?|quantile(?: function)?|action.value)"
    r"(?: is)? \$(?P<after>\d+)|\$(?P<before>\d+) for the (?:success probability|price|propensity)"
)
# The t of such a p(x, t) has no law.
_AT_A_TIME = re.compile(rf"{NAMES} (?:is|be|denotes?) the [^,;]* at time \$(?P<time>\d+)")
_DENIED = re.compile(rf"{NAMES} (?:(?:is|are|need|be) not\b|(?:is|are|be) (?:an? )?{_OPPOSITES})")
_DENIED_BEFORE = re.compile(rf"\b{_OPPOSITES}(?: \w+){{0,2}} {NAMES}")
# By the property that they give it, words that bear on every name in their sentence.
_OF_EVERY_NAME = {
    "unusual": any_of(
        r"(not|not necessarily|not be|no longer|were) (independent|symmetric)|correlation"
        r"|antithetic|(maximal|optimal) coupling"
        r"|pairwise independent|disjoint|mutually exclusive|without replacement|exactly one of"
        r"|rank.deficient|pseudo.?inverse|generali[sz]ed inverse"
    ),
    "conditional": any_of(
        r"conditionally (independent|i\.?i\.?d)|(independent|i\.?i\.?d)\b.*\b(given|conditional\w* on)"
        r"|\b(given|conditional\w* on) \$\d+ (,|let|the) .*\b(independent|i\.?i\.?d)"
        r"|^(given|conditional\w* on) .*\b(independent|iid)"
        r"|auto(correlat|regress)\w+|Markov chain|MCMC|AR(?=\()|ARMA|(?<=ent )increments"
    ),
    "signed": any_of(r"(opposite|either|any|whatever the) signs?"),
    "valued": any_of(r"(fair|unbiased) (coin|die|dice)|eigenvalues? of an? (projection|idempotent)"),
    "constrained": any_of(
        r"subject to|s\.t|constrained to|(minimi|maximi|optimi)\w+ (\w+ )?over"
        r"|unit (vectors?|norm|length)|simplex"
    ),
    "multivariate": any_of(r"(multi|bi)variate|dimensions|dimensional|in the plane"),
    "entrywise": any_of(r"(entry|element|component)-?wise|(transition|stochastic) matri\w+"),
    "extended": any_of(r"((may|can|could|might) be|possibly) infinite|extended real"),
    "heavy": any_of(r"Cauchy(?![ -]+(Schwar|sequence))|heavy.tail\w*|infinite (mean|variance|moment)"),
}
_GIVEN = re.compile(
    rf"\b(?i:given|conditional\w* (?:up)?on) (?:[a-z]+ ){{0,3}}{NAMES}"
    r"(?= ?[,;]| ?$| (?:the|let|and|are|with) )"
)
_COMPARED = re.compile(
    rf"{NAMES} (?:is|are|be) (?:strictly )?"
    r"(?:(?:(?P<above>greater|larger|bigger)|less|smaller) than|at (?P<weak>least|most)) "
    r"(?P<bound>zero|one|\d+|\$\d+)(?= ?[,;]| ?$| and | then )"
)
_HAS_A_LAW = re.compile(
    rf"{NAMES} (?:(?:has|have|follows?|gets?) (?:[\w-]+ ){{1,3}}(?:prior|distribution|law)s?\b"
    r"|(?:is|are) (?:drawn|sampled) |ha(?:s|ve) (?:[a-z]+ )?(?:co)?variance \$"
    r"|[a-z ]*according to an? [\w-]+ dist|(?:is|be) [a-z ]*latent variable)"
)
_GETS_A_LAW = re.compile(rf"\b(?i:priors? (?:on|for|over)|(?:integrat|marginali[sz])\w+ out) {NAMES}")
_GETS_A_DENSITY = re.compile(
    rf"\b(?i:now|let|suppose|assume)(?: that)? {NAMES} ha(?:s|ve) (?:the |a )?(?:density|[pc]\.?[dm]\.?f)"
)
_CALLED_AGAIN = re.compile(rf"\b(?:again|also|still) (?:call|denote by) {NAMES}")
_MAY_BE_NEGATIVE = re.compile(rf"{NAMES} (?:be|is|has) [^$]*((may|can) be negative|mean zero|zero mean)")
# The formula that such a sentence gives holds on a part of its range.
_IN_PART = any_of(
    r"otherwise|elsewhere|(beyond|outside)(?= ?$| \$| it\b| th(is|at)\b)"
    r"|(on|outside) the (\w+ )?(interval|simplex|support)"
    r"|for (positive|negative|non-?\w+|small|large|odd|even)|for (every|each|all|any) \w+ \w+ \$\d+"
)
_QUANTIFIED = re.compile(rf"\b(?i:for|at) (?:any|all|every|(?:an? )?(?:arbitrary|general)) (?:real )?{NAMES}")
_PARTICULAR = re.compile(
    r"\b(?:particular|specific|at the point|(?:this|that) value of"
    rf"|(?i:fix|pick|choose|take|consider) (?:an?|some|the)(?: [\w-]+){{1,2}}) {NAMES}"
)
_PICKED = re.compile(rf"{NAMES} (?:be|is) the index of the (?:largest|smallest|best|worst|max|min)")
_VARYING = re.compile(
    rf"{NAMES} (?:(?:is|are) (?:\w+ed|different) (?:after|at|in|for) (?:each|every) "
    r"|(?:varies|changes) (?:over|with|in) time|(?:is|are) time-(?:varying|dependent)"
    r"|(?:var(?:y|ies)|differs?|changes?) (?:between|across|among|from [a-z]+ to) [a-z]"
    r"|(?:is|be) an? (?:(?:de|in)creasing|decaying|(?:time-)?varying|time-dependent) (?!function|sequence))"
)
# In a regression these are functions of the coefficients.
_FITTED = re.compile(
    rf"\b(?:regression|GLM|link function)\b[^;]*?\b(?:mean|rate|probabilit(?:y|ie))s? {NAMES}"
)
_SIZE = re.compile(
    rf"(?:(?<=sample size )|(?<=sample has size )|(?<=sample has )|(?<=sample of size )){NAMES}"
)
# Two of these in one sentence are functions of each other.
_ALLIED = re.compile(
    r"\$(\d+) (?:be |is |denotes? )?the "
    r"(?:precision|variance|standard deviation|(?:number|probability) of (?:success|failure)\w*)"
    r"(?= ?$| ?,| and | in )"
    r"|\b[Tt]he (?:precision|variance|standard deviation) (?:is )?\$(\d+)"
)
_ANY_REAL = re.compile(rf"\b(?:any|all|every) real (?:numbers? )?{NAMES}")
_ANY_FUNCTION = re.compile(rf"{NAMES} be (?:an?|any|some) (?:[\w-]+ ){{0,3}}function")
# A reason or a case that is given in words: "since Q is orthogonal", "for small h".
_QUALIFIED = [
    re.compile(rf"\b(?i:since|because|as|if|when) {NAMES} (?:is|are|has|have)\b"),
    re.compile(rf"\b(?i:for) (?!any|all|each|every|some|an? |the|fixed|given)\w+ {NAMES}"),
    re.compile(rf"\b(?i:by) \w+ of {NAMES}"),
    re.compile(rf"\b(?i:hold\w*|keep\w*|treat\w*|replac\w+) {NAMES} (?:fixed|constant|as|by)\b"),
    re.compile(rf"\bdiscrete \w+ {NAMES}"),
]
# "Let a be positive and b negative" leaves out the second verb.
_GAPPED = re.compile(
    rf"\b(be|is|are)( [A-Za-z -]+,? and \$\d+) "
    rf"(?=an? |the |({'|'.join(_ADJECTIVES.values())})(?= ?$| ?,| and ))"
)
_RESPECTIVELY = re.compile(rf"{NAMES} (?P<verb>is|are|be|denote) (?P<phrases>[^$;]+?),? respectively")
_DRAW = re.compile(rf"\b(?i:draw|sample) {NAMES} from\b")
_OF_TWO_VALUES = re.compile(
    rf"{NAMES} (?:can |only )*takes? (?:on |only |the )*values \$(\d+) (?:and|or) \$(\d+)"
)
_NESTED = re.compile(
    rf"{NAMES} (?:impl(?:y|ies)|is contained in|is a subset of) (?:the event )?\$(?P<other>\d+)"
)
_OF_A_DENSITY = any_of(
    r"densit\w+|distribution\w*|mass|p\.?[dm]\.?fs?|priors?|posteriors?|likelihoods?|laws?|marginal\w*|joint"
    r"|conditional\w*|probabilit\w+ (?:(?:of|that) (?:\$|observ|see)\w+|function|vector)"
    r"|proposal|target|measures?|model|family|approximation|policy|kernel"
)
_SOME_OF = re.compile(r"(the|a) set of (?!all|possible)[\w-]+ (in|that|which|with|whose|for which|\w+ed)\b")
_UNNORMALISED = re.compile(r"\b(is|be) (an? |the )?(un-?|not )normali[sz]ed")
_INTRODUCES = re.compile(r"\d (be|denotes?|(is|are) (an?|the|any|some)) ")


def declared(sentence: str, formulas: Sequence[Sequence[Node]]) -> Iterator[Node]:
    """`name is property` for each property stated, and `name is anew` where a name is introduced."""
    sentence = _RESPECTIVELY.sub(_in_turn, _GAPPED.sub(r"\1\2 \1 ", sentence))
    given = [name for match in _GIVEN.finditer(sentence) for name in names_of(match, formulas)]
    for node in _declared(sentence, formulas):
        if node.marks != ("is",) or node.items[1].text != "iid" or node.items[0] in given:
            yield node
        elif re.search(r"\b(sort|reorder|rank)\w* them|\bsorted\b", sentence):
            yield having(node.items[0], "random")
        elif given:
            subject = Node("group", "( )", (node.items[0], Node("mark", "|"), *listed(given).args))
            yield related(subject, "is", node.items[1])
        else:
            yield having(node.items[0], "random") if "onditionally" in sentence else node


def _in_turn(match: re.Match[str]) -> str:
    """Each phrase before a "respectively" beside its own name, or none where they do not pair off."""
    names, phrases = re.findall(r"\$\d+", match["names"]), re.split(r",? and |, ", match["phrases"])
    pairs = zip(names, phrases if len(phrases) == len(names) else ["the same"] * len(names), strict=True)
    return " ; ".join(f"{name} {match['verb']} {phrase}" for name, phrase in pairs)


def _declared(sentence: str, formulas: Sequence[Sequence[Node]]) -> Iterator[Node]:
    names = partial(names_of, formulas=formulas)

    def calling(match: re.Match[str], *words: str) -> list[Node]:
        return [having(name, word) for name in names(match) for word in words]

    for match in about_names(_AFTER, sentence):
        phrase = _PHRASE_ENDS.split(match["phrase"])[0].strip(" .,")
        introduces = bool(_INTRODUCES.search(match[0] + match["phrase"]))
        properties = [*_properties(phrase), *["part"] * bool(_SOME_OF.match(match["phrase"]))]
        if _AT_BEST.match(match["phrase"]) or QUESTIONS.search(sentence[: match.start()]):
            properties = ["unusual" if word in _PREMISES else word for word in properties]
        yield from calling(match, *["anew", "introduced"] * introduces, *properties)
        is_a_mean = _PLAIN_MEAN.fullmatch(match["phrase"].partition(" and ")[0].strip(" .,"))
        is_a_mean = is_a_mean and "population" not in is_a_mean[0]
        bars = (name for name in names(match) if name.text.startswith(r"\bar") and not is_a_mean)
        word = "redefined" if _SOME_MEAN.search(match["phrase"]) else "unusual"
        yield from (having(name, word) for name in bars if introduces)
        law = re.sub(r"^(an? )?standard | distributed$", "", phrase)
        yield from calling(match, *["random"] * bool(LAW.fullmatch(law)))
        subjects = formulas_in(match["names"], formulas)
        if re.search(r"(?<![\w-])independent$", phrase) and not UNDER_A_CONDITION.search(sentence):
            # Tuples are independent of one another, and their parts need not be.
            yield from calling(match, "random") if TUPLE in subjects else _independent(names(match))
        yield from _of_formulas(
            subjects, phrase, is_function=introduces and not _OF_A_DENSITY.search(sentence)
        )
        yield from as_functions(match, formulas, introduces=introduces)
    yield from redefined(sentence, formulas)
    for match in _BEFORE.finditer(sentence):
        phrase = _PHRASE_ENDS.split(match["phrase"])[-1].strip()
        described = phrase if _OF_A_KIND.search(phrase) else phrase.rpartition(" ")[2] * (" " not in phrase)
        yield from calling(match, *_properties(described), *["anew"] * bool(LAW.search(sentence)))
    for match in _FUNCTION_OF.finditer(sentence):
        own = (x.core for x in formulas_in(match["names"], formulas) if x.core.is_name)
        yield from (related(name, "of", x) for name in own for x in formulas[int(match["argument"])])
    for match in about_names(_MADE_FROM, sentence):
        sources = [x for x in formulas_in(match["rest"], formulas) if x.is_name]
        yield from (
            related(name, "with", x) for name in names(match) for x in sources if x.letter != name.letter
        )
    yield from laws_in_words(sentence, formulas)
    for match in about_names(_COMPARED, sentence):
        words = {"zero": "0", "one": "1"}.get(match["bound"], match["bound"])
        bounds = formulas_in(words, formulas) if words[0] == "$" else [Node("number", words)]
        sign = {"least": r"\ge", "most": r"\le"}.get(match["weak"], ">" if match["above"] else "<")
        yield from (related(x, sign, bound) for x in names(match) for bound in bounds)
    for match in _STATISTIC.finditer(sentence):
        yield from (having(x.core, "random") for x in formulas[int(match["number"])])
    yield from (node for match in _DRAW.finditer(sentence) for node in calling(match, "random"))
    for match in about_names(_OF_TWO_VALUES, sentence):
        values = {x.text for number in match.groups()[1:] for x in formulas[int(number)]}
        yield from calling(match, *["binary"] * (values == {"0", "1"}))
    for match in _NESTED.finditer(sentence):
        yield from (having(x, "nested") for x in (*names(match), *formulas[int(match["other"])]) if x.is_name)
    if _UNNORMALISED.search(sentence):
        densities = filter(None, map(call_of, formulas_in(sentence, formulas)))
        yield from (having(name, "function") for name, _ in list(densities)[:1] if name.text in ("p", "q"))
    for match in _NAMED_LAST.finditer(sentence):
        yield from calling(
            match, *(w for w in _properties(match["phrase"]) if w in ("unmodelled", "complex"))
        )
    for match in _NO_DENSITY.finditer(sentence):
        calls = filter(None, map(call_of, formulas[int(match["after"] or match["before"])]))
        yield from (having(name, "quantity") for name, _ in calls if name.text in ("p", "q"))
    for match in about_names(_AT_A_TIME, sentence):
        calls = filter(None, map(call_of, formulas_in(match["names"], formulas)))
        timed = (
            name for name, b in calls if b.marks == (",",) and b.items[1] in formulas[int(match["time"])]
        )
        yield from (having(name, "function") for name in timed)
    for match in _NO_NUMBERS.finditer(sentence):
        yield from calling(match, "unmodelled")
    for match in (*_DENIED.finditer(sentence), *_DENIED_BEFORE.finditer(sentence)):
        yield from calling(match, "arbitrary", "unusual")
    for word in (word for word, words in _OF_EVERY_NAME.items() if words.search(sentence)):
        yield from (node for match in re.finditer(NAMES, sentence) for node in calling(match, word))
    for word, pattern in (("quantified", _QUANTIFIED), ("particular", _PARTICULAR)):
        yield from (node for match in pattern.finditer(sentence) for node in calling(match, word))
    yield from (node for match in about_names(_HAS_A_LAW, sentence) for node in calling(match, "random"))
    yield from (node for match in _GETS_A_LAW.finditer(sentence) for node in calling(match, "random"))
    yield from (
        node for match in about_names(_MAY_BE_NEGATIVE, sentence) for node in calling(match, "signed")
    )
    for match in (*_GETS_A_DENSITY.finditer(sentence), *_CALLED_AGAIN.finditer(sentence)):
        yield from calling(match, "altered")
    yield from (node for match in _SIZE.finditer(sentence) for node in calling(match, "size"))
    yield from (node for match in about_names(_PICKED, sentence) for node in calling(match, "random"))
    for match in about_names(_VARYING, sentence):
        yield from (having(x.core, "varying") for x in formulas_in(match["names"], formulas))
    yield from (having(x, "fitted") for match in _FITTED.finditer(sentence) for x in names(match) if x.args)
    numbers = (int(match[1] or match[2]) for match in _ALLIED.finditer(sentence))
    allied = [x.core for number in numbers for x in formulas[number] if x.core.is_name]
    yield from (related(a, "with", b) for a, b in permutations(allied, 2))
    if _IN_PART.search(sentence):
        yield IN_PART
    if TURNS.match(sentence):
        yield having(Node("word", "case"), "left")
    for match in (*_ANY_FUNCTION.finditer(sentence), *_ANY_REAL.finditer(sentence)):
        yield from calling(match, "arbitrary")
    for match in (match for pattern in _QUALIFIED for match in pattern.finditer(sentence)):
        yield from calling(match, "qualified")


def _of_formulas(subjects: Sequence[Node], phrase: str, *, is_function: bool) -> Iterator[Node]:
    """What is said of K(x, x) or of s^2 tells what kind of thing K or s is."""
    for subject in subjects:
        name = call[0] if (call := call_of(subject)) else subject.core
        if name.is_name and name != subject:
            kinds = ("matrix", "vector", "complex") if call else ("random",)
            yield from (having(name, word) for word in _properties(phrase) if word in kinds)
        if is_function and name.text in ("p", "q") and (call or "function" in phrase):
            yield having(name, "function")


def _properties(phrase: str) -> list[str]:
    """An adjective counts only where the phrase ends with it or with a kind: not in "square root"."""
    is_of_the_name = (
        r"($|,| and |.*(matri(x|ces)|vectors?|variables?|numbers?|constants?|scalars?|integers?|reals?)$)"
    )
    found = [
        word for word, own in _ADJECTIVES.items() if re.search(rf"(?<![\w-])({own}){is_of_the_name}", phrase)
    ]
    return [*found, *(word for word, own in _NOUNS.items() if re.search(rf"(?<![\w-])({own})\b", phrase))]


def is_for_its_sentence(node: Node, sentence: str) -> bool:
    """A reason is. So is a sign or an independence that a sentence begins by supposing."""
    word = node.items[-1].text if node.marks == ("is",) else ""
    lasting = (
        *_NOUNS,
        *_OF_EVERY_NAME,
        "anew",
        "introduced",
        "redefined",
        "special",
        "particular",
        "left",
        "function",
        "quantity",
        "size",
        "fitted",
        "altered",
    )
    is_lasting = word in lasting or node.marks == ("of",)
    return word in ("qualified", "quantified") or not is_lasting and bool(SUPPOSES.match(sentence))


def _independent(names: Sequence[Node]) -> Iterator[Node]:
    """Each of several variables is independent of those after it, and so are the elements of a sequence."""
    if len(names) == 1 and names[0].args:
        yield having(names[0], "independent")
    for place, name in enumerate(names[:-1], 1):
        yield related(name, r"\perp", listed(names[place:]) if names[place + 1 :] else names[place])
