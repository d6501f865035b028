"""The commands, signs and words of LaTeX formulas, by what they do."""

import re

from symbolic.syntax.scanning import Token


def spellings(words: str) -> list[str]:
    return words.split()


def _commands(names: str) -> list[str]:
    return ["\\" + name for name in spellings(names)]


GREEK = _commands(
    "alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa lambda mu nu xi omicron pi "
    "rho varrho sigma varsigma tau upsilon phi varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma "
    "Upsilon Phi Psi Omega varpi varkappa"
)
INDICATOR = r"\mathbb{I}"
CONNECTIVES = spellings(
    "if for and or where with when whenever otherwise else since because as by so then thus hence but not "
    "all any each on in at is iff given provided while let from to using of"
)
OPERATORS = spellings(
    "log ln lg exp sin cos tan cot sec csc sinh cosh tanh coth arcsin arccos arctan max min sup inf "
    "Pr det arg"
)
SYNONYMS = {
    spelling: row.split()[0]
    for row in r"""
    \frac \dfrac \tfrac \cfrac \nicefrac \sfrac; \binom \dbinom \tbinom; \cdot \times \bullet · × ⋅ ∙
    / \div ÷ \slash
    \le \leq \leqslant \leqq ≤ <=; \ge \geq \geqslant \geqq ≥ >=; \ne \neq ≠; < \lt; > \gt; - − –
    * \ast \star ∗; \{ \lbrace; \} \rbrace; [ \lbrack \llbracket; ] \rbrack \rrbracket; | \vert; \mid ∣
    \| \Vert \parallel \lVert \rVert ‖ ∥; \dots ... \ldots \cdots \dotsc \dotsb \dotsm \dotso \hdots … ⋯
    \to \rightarrow \longrightarrow →; \gets \leftarrow \longleftarrow ←; \perp \bot \Perp \upmodels ⊥ ⫫
    \implies \Rightarrow \Longrightarrow \therefore \leadsto ⇒ ⟹; \iff \Leftrightarrow \Longleftrightarrow ⇔ ⟺
    := \coloneqq \triangleq \doteq \equiv \coloneq ≔ ≡; =: \eqqcolon; \propto \varpropto ∝; \infty ∞; \in ∈
    \notin ∉; \sim \thicksim ∼; \approx \simeq \cong \asymp \approxeq ≈; \sum ∑; \prod ∏; \int ∫; \partial ∂
    \sqrt √; \land \wedge ∧ \&; \lor \vee ∨; \lnot \neg ¬; \quad \qquad; \bar \overline; \hat \widehat
    \tilde \widetilde; ' \prime ′; : \colon; \top \intercal ⊤; \\ \cr \newline; \mapsto ↦; \forall ∀
    \setminus \backslash; \nabla ∇; \succ ≻; \subset \subseteq; \odot \circ; \langle ⟨; \rangle ⟩; { \bgroup
    } \egroup; \epsilon \upepsilon
    """.replace("\n", ";").split(";")
    for spelling in row.split()
}
# With their widths in mu, of which a quad has 18.
SPACES = dict.fromkeys(["~", "\\\n", "\\ ", r"\space"], 6) | {r"\enspace": 9}
SPACES |= dict.fromkeys(_commands(", thinspace"), 3) | dict.fromkeys(
    _commands("; : > medspace thickspace"), 5
)
QUAD = 18
IGNORED = _commands(
    "! displaystyle textstyle scriptstyle scriptscriptstyle limits nolimits nonumber notag allowbreak "
    "nobreak negthinspace negmedspace negthickspace qedhere qed displaybreak mathstrut strut relax xspace "
    "small footnotesize scriptsize tiny large Large normalsize hfill hline centering protect - / aftergroup"
)
WITH_IGNORED_ARGUMENT = _commands(
    "label tag hphantom vphantom phantom hspace vspace color mspace vdotswithin"
)
TRANSPARENT = _commands(
    "cancel bcancel xcancel mathrel mathbin mathop mathord mathinner ensuremath smash mathclap "
    "mathllap mathrlap lefteqn shoveleft shoveright mathnormal mathopen mathclose"
)
SIZE = re.compile(r"\\(left|right|middle|[bB]igg?[lrm]?)")
TEXT_FONTS = _commands(
    "text textrm textit textsf texttt textnormal textbf textsc textup mbox hbox emph intertext shortintertext"
)
UPRIGHT_FONTS = _commands("mathrm operatorname operatornamewithlimits mathsf mathtt mathit")
BOLD_FONTS = _commands("mathbf boldsymbol bm pmb vec underline symbf mathbfit")
SCRIPT_FONTS = {r"\mathcal": "cal", r"\mathscr": "cal", r"\mathfrak": "frak"}
SCRIPT_FONTS |= dict.fromkeys(_commands("mathbb mathbbm mathds Bbb"), "bb")
SWITCHES = {r"\cal": r"\mathcal", r"\bf": r"\mathbf"} | dict.fromkeys(_commands("rm sf tt it"), r"\mathrm")
UNICODE_WORDS = {"𝒩": r"\mathcal{N}", "𝟙": INDICATOR, "𝕀": INDICATOR, "𝔼": r"\mathbb{E}"}
UNICODE_WORDS |= {sign: rf"\mathbb{{{letter}}}" for sign, letter in zip("ℝℕℤℙ", "RNZP", strict=True)}
# TeX has no commands for the Greek capitals that look like Latin ones, and no reader tells them apart.
LOOKALIKES = dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΥΧ", "ABEZHIKMNOPTYX", strict=True))
# Names that authors type with no backslash and no font.
_BARE_WORDS = re.compile(
    r"Beta|Gamma|Gam|Bin|Bern|Pois|Dir|Exp|Unif|[Vv]ar|[Cc]ov|KL|Pr|[Tt]r|det|diag|exp|log|ln|max|min|sin|cos|"
    r"[RTE]SS|[SM]S[ERT]|RMSE|"
    r"tan|iid|[A-Za-z][a-z]*[aeiou][a-z]{3,}|[A-Za-z][a-z]{2,}[aeiou][a-z]+"
)
_ACRONYM = re.compile(r"Be|Ga|Poi?|Geom?|Mult|Cat|NB|S[DE]|[A-Z]{2,}[A-OQ-Z]")
VALUE = re.compile(r"(\s|\\[,;]|=|\\to|\\approx)*[01]\s*")
# The cells of a confusion matrix. One alone may be a product.
COUNTS = re.compile(r"(?<![A-Za-z])[TF][PN](?![A-Za-z])")
_LOST_BACKSLASH = re.compile(r"d?frac|sqrt|sum|prod|int|cdots?|left|right|times|infty|math[a-z]{2,3}")
BIG_OPERATORS = _commands("sum prod int lim")
ALIGNED_WITH_COLUMNS = ("array", "subarray", "alignat", "alignedat", "IEEEeqnarray")


def kind_of_letters(run: str, is_called: bool, formula: list[Token]) -> str:
    """Whether adjacent letters are a "word", a "run" that has lost its backslash, or else a product."""
    is_greek = len(run) > 3 and f"\\{run}" in GREEK[:2] + GREEK[8:]
    if _LOST_BACKSLASH.fullmatch(run) or is_greek:
        return "word" if is_called and run.istitle() else "run"
    if COUNTS.fullmatch(run):
        typed = "".join(" " if token.text[0] == "\\" else token.text for token in formula)
        return "word" if len(set(COUNTS.findall(typed))) > 1 else ""
    return "word" if _BARE_WORDS.fullmatch(run) or is_called and _ACRONYM.fullmatch(run) else ""
