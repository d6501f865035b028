"""LaTeX as tokens: one spelling for each thing, with what only affects the layout removed."""

import re
import unicodedata

from symbolic.syntax.scanning import Token, Unreadable, argument, skip_blanks, spelled

MAX_DEPTH = 40


def spellings(words: str) -> list[str]:
    return words.split()


def _commands(names: str) -> list[str]:
    return ["\\" + name for name in spellings(names)]


GREEK = _commands(
    "alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa lambda mu nu xi omicron pi "
    "rho varrho sigma varsigma tau upsilon phi varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma "
    "Upsilon Phi Psi Omega"
)
INDICATOR = r"\mathbb{I}"
CONNECTIVES = spellings(
    "if for and or where with when whenever otherwise else since because as by so then thus hence but not "
    "all any each on in at is iff given provided while let from to using of"
)
_OPERATORS = (
    "log ln lg exp sin cos tan cot sec csc sinh cosh tanh coth arcsin arccos arctan max min Pr det arg"
)
_SYNONYMS = {
    spelling: spellings.split()[0]
    for spellings in r"""
    \frac \dfrac \tfrac \cfrac \nicefrac \sfrac; \binom \dbinom \tbinom; \cdot \times · × ⋅ ∙; / \div ÷
    \le \leq \leqslant \leqq ≤; \ge \geq \geqslant \geqq ≥; \ne \neq ≠; < \lt; > \gt; - − –; * \ast \star ∗
    \{ \lbrace; \} \rbrace; [ \lbrack; ] \rbrack; | \vert; \mid ∣; \| \Vert \parallel \lVert \rVert
    \dots \ldots \cdots \dotsc \dotsb \dotsm \dotso … ⋯; \to \rightarrow \longrightarrow →
    \implies \Rightarrow \Longrightarrow \therefore ⇒ ⟹; \iff \Leftrightarrow \Longleftrightarrow ⇔ ⟺
    := \coloneqq \triangleq \doteq \equiv ≔ ≡; \propto \varpropto ∝; \infty ∞; \in ∈; \notin ∉; \sim ∼
    \approx \simeq \cong ≈; \sum ∑; \prod ∏; \int ∫; \partial ∂; \sqrt √; \land \wedge ∧; \lor \vee ∨
    \lnot \neg ¬; \quad \qquad; \bar \overline; \hat \widehat; \tilde \widetilde; ' \prime ′; : \colon
    \top \intercal; \\ \cr \newline; \mapsto ↦; \forall ∀; \setminus \backslash
    """.replace("\n", ";").split(";")
    for spelling in spellings.split()
}
_SPACES = {"~", "\\\n", "\\ ", *_commands(", ; : > enspace thinspace medspace thickspace space")}
_IGNORED = _commands(
    "! displaystyle textstyle scriptstyle limits nolimits nonumber notag allowbreak nobreak negthinspace "
    "qedhere qed displaybreak mathstrut strut relax xspace small footnotesize normalsize hfill -"
)
_WITH_IGNORED_ARGUMENT = _commands("label tag hphantom vphantom phantom hspace vspace color mspace")
_TRANSPARENT = _commands(
    "boxed cancel bcancel mathrel mathbin mathop mathord ensuremath smash mathclap lefteqn shoveleft "
    "shoveright substack mathnormal mathopen mathclose"
)
_SIZE = re.compile(r"\\(left|right|middle|[bB]igg?[lrm]?)")
_TEXT_FONTS = _commands(
    "text textrm textit textsf texttt textnormal textbf textsc textup mbox emph intertext"
)
_UPRIGHT_FONTS = _commands("mathrm operatorname mathsf mathtt mathit")
_BOLD_FONTS = _commands("mathbf boldsymbol bm pmb vec")
_SCRIPT_FONTS = {r"\mathcal": "cal", r"\mathscr": "cal", r"\mathfrak": "frak"}
_SCRIPT_FONTS |= dict.fromkeys(_commands("mathbb mathbbm mathds Bbb"), "bb")
_SWITCHES = {r"\rm": r"\mathrm", r"\cal": r"\mathcal", r"\bf": r"\mathbf", r"\sf": r"\mathrm"}
_UNICODE_WORDS = {"𝒩": r"\mathcal{N}", "𝟙": INDICATOR, "𝕀": INDICATOR, "𝔼": r"\mathbb{E}"}
_UNICODE_WORDS |= {sign: rf"\mathbb{{{letter}}}" for sign, letter in zip("ℝℕℤ", "RNZ", strict=True)}
_BARE_WORDS = re.compile(
    r"(Beta|Gamma|Gam|Bin|Binomial|Bern|Bernoulli|Poisson|Pois|Normal|Exp|Unif|Uniform|Var|var|Cov|KL|Pr|"
    r"exp|log|ln|logit|max|min|sin|cos|tan|const)"
)
_ASCII = {"...": r"\dots", "<=": r"\le", ">=": r"\ge"}


def tokenise(raw: list[Token]) -> list[Token]:
    return _Tokeniser(raw, 0).run()


class _Tokeniser:
    def __init__(self, raw: list[Token], depth: int) -> None:
        if depth > MAX_DEPTH:
            raise Unreadable(f"commands nest more than {MAX_DEPTH} deep", raw[0].at if raw else 0)
        self.raw, self.depth, self.next = raw, depth, 0
        self.tokens: list[Token] = []
        self.spaced = False

    def run(self) -> list[Token]:
        while self.next < len(self.raw):
            token = self.raw[self.next]
            self.next += 1
            self.read(token.text, token.at)
            self.drop_idle_braces()
        return self.tokens

    def drop_idle_braces(self) -> None:
        r"""`{}` and `^{}` show nothing, and `{\rm d}` is a letter."""
        texts = [token.text for token in self.tokens[-4:]]
        if texts[-2:] == ["{", "}"] and not self.is_an_argument():
            del self.tokens[-3 if texts[-3:-2] in (["^"], ["_"]) else -2 :]
        elif texts[-3:] == ["{", "d", "}"] and self.tokens[-2].kind == "word":
            self.tokens[-3:] = [self.tokens[-2]._replace(spaced=self.tokens[-3].spaced)]

    def is_an_argument(self) -> bool:
        """Whether the last, empty, braces carry a subscript, or may belong to a fraction."""
        before = [token.text for token in self.tokens[-4:-2]]
        return (
            spelled(self.raw[self.next : self.next + 1]) == "_" or r"\frac" in before or before[-1:] == ["}"]
        )

    def emit(self, text: str, at: int, kind: str = "mark") -> None:
        self.tokens.append(Token(text, at, kind, self.spaced))
        self.spaced = False

    def splice(self, raw: list[Token]) -> None:
        self.tokens += _Tokeniser(raw, self.depth + 1).run()

    def take(self, text: str) -> bool:
        ahead = skip_blanks(self.raw, self.next)
        found = ahead < len(self.raw) and self.raw[ahead].text == text
        self.next = ahead + 1 if found else self.next
        return found

    def argument(self) -> list[Token]:
        tokens, self.next = argument(self.raw, self.next)
        return tokens

    def read(self, text: str, at: int) -> None:
        text = _SYNONYMS.get(text, _ASCII.get(text, text))
        if text == " " or text in _IGNORED:
            return
        if text in _SPACES:
            self.spaced = True
        elif text.isascii() and text.isalpha():
            self.letters(text, at)
        elif text.isascii() and text.isdigit():
            self.emit(text, at, "digit")
        elif text in GREEK or text == r"\ell":
            self.emit(text, at, "letter")
        elif not text.isascii() and len(text) == 1:
            self.unicode(text, at)
        elif text.startswith("\\"):
            self.command(text, at)
        else:
            self.emit(text, at)

    def letters(self, letter: str, at: int) -> None:
        """Adjacent letters are a product, unless they spell a name that was typed without a backslash."""
        end = self.next
        while end < len(self.raw) and self.raw[end].text.isalpha() and self.raw[end].text.isascii():
            end += 1
        run = letter + spelled(self.raw[self.next : end])
        if _BARE_WORDS.fullmatch(run):
            self.emit(run, at, "word")
        elif len(run) > 4 or run in ("frac", "sqrt", "sum", "prod", "int", "cdot", "left", "beta"):
            self.emit(run, at, "run")
        else:
            for token in self.raw[self.next - 1 : end]:
                self.emit(token.text, token.at, "letter")
        self.next = end

    def unicode(self, sign: str, at: int) -> None:
        plain = unicodedata.normalize("NFKC", sign)
        words = unicodedata.name(plain[0], "").replace("LAMDA", "LAMBDA").split()
        form = unicodedata.decomposition(sign).partition(" ")[0]
        if sign in _UNICODE_WORDS:
            self.emit(_UNICODE_WORDS[sign], at, "word")
        elif form in ("<super>", "<sub>"):
            script = plain
            while self.next < len(self.raw) and unicodedata.decomposition(
                self.raw[self.next].text[0]
            ).startswith(form):
                script += unicodedata.normalize("NFKC", self.raw[self.next].text)
                self.next += 1
            self.splice([Token(c, at) for c in ("^{" if form == "<super>" else "_{") + script + "}"])
        elif sign in "\u0304\u0302" and self.tokens:
            self.tokens.insert(-1, Token(r"\bar" if sign == "\u0304" else r"\hat", at))
        elif words[:1] == ["GREEK"] and "\\" + words[-1].lower() in GREEK:
            self.emit("\\" + (words[-1].title() if "CAPITAL" in words else words[-1].lower()), at, "letter")
        else:
            self.emit(r"\ell" if sign == "ℓ" else sign, at, "letter" if sign == "ℓ" else "mark")

    def command(self, text: str, at: int) -> None:
        if text[1:] in _OPERATORS.split():
            self.emit(text[1:], at, "word")
        elif _SIZE.fullmatch(text):
            if self.take("|") or self.take(r"\vert"):
                side = {r"\left": r"\lvert", r"\right": r"\rvert", r"\middle": r"\mid"}
                self.emit(side.get(text, "|"), at)
            else:
                self.take(".")
        elif text in _WITH_IGNORED_ARGUMENT:
            self.take("*")
            self.argument()
        elif text in _TRANSPARENT or text == r"\textcolor" and self.argument():
            self.splice(self.argument())
        elif text in (r"\overset", r"\stackrel", r"\underset"):
            self.annotated(text, at)
        elif text in (r"\underbrace", r"\overbrace"):
            body = self.argument()
            signed = spelled(body).strip()[:1] in "+-"
            self.splice(body if signed else [Token("(", at), *body, Token(")", at)])
            if self.take("_" if text == r"\underbrace" else "^"):
                self.argument()
        elif text in (r"\begin", r"\end"):
            name = spelled(self.argument()).rstrip("*")
            if text == r"\begin" and name in ("array", "alignat", "alignedat", "IEEEeqnarray"):
                self.argument()
            self.emit(f"{text}{{{'cases' if name == 'dcases' else name}}}", at)
        elif text == r"\not":
            self.emit(r"\ne" if self.take("=") else r"\notin" if self.take(r"\in") else text, at)
        elif text == "\\\\":
            self.take("*")
            if re.match(r"\[-?[\d.]+ ?[a-z]{2}\]", spelled(self.raw[self.next : self.next + 12])):
                _, self.next = argument(self.raw, self.next, "[", "]")
            self.emit(text, at)
        elif text in _SWITCHES:
            rest = [token.text for token in self.raw[self.next :]] + ["}"]
            start, self.next = self.next, self.next + rest.index("}")
            self.font(_SWITCHES[text], self.raw[start : self.next], at)
        elif text in (*_TEXT_FONTS, *_UPRIGHT_FONTS, *_BOLD_FONTS, *_SCRIPT_FONTS):
            self.take("*")
            self.font(text, self.argument(), at)
        else:
            self.emit(text, at)

    def annotated(self, command: str, at: int) -> None:
        note, body = self.argument(), self.argument()
        relation = spelled(body).strip()
        if relation == "=" and re.search(r"def|\\Delta|\\triangle", spelled(note)):
            self.emit(":=", at)
        elif relation == "=" and re.fullmatch(r"!|\+?c|d|(\\[a-z]+\{)?(set|d|D)\}?", spelled(note).strip()):
            self.emit(r"\approx", at)  # a demand, or equality in a weaker sense
        else:
            self.splice(body)
            if command == r"\underset" and relation not in ("=", r"\propto", r"\sim"):
                self.splice([Token("_", at), Token("{", at), *note, Token("}", at)])

    def font(self, font: str, body: list[Token], at: int) -> None:
        content = re.sub(r"\\[,;! ]|~", " ", spelled(body)).strip()
        word = re.sub(r"\\(text|mbox|mathrm)\b|[{}]", "", content).replace(r"\_", "_").rstrip(".")
        if content == "1" and font not in _TEXT_FONTS or (content == "I" and _SCRIPT_FONTS.get(font) == "bb"):
            self.emit(INDICATOR, at, "word")
        elif font in _SCRIPT_FONTS:
            self.emit(rf"\math{_SCRIPT_FONTS[font]}{{{content}}}", at, "word")
        elif font in _BOLD_FONTS:
            self.emit(rf"\mathbf{{{content}}}", at, "letter" if len(body) == 1 or "\\" in content else "word")
        elif re.fullmatch(r"[A-Za-z][\w-]*", word) and word.lower() not in CONNECTIVES:
            self.emit(word, at, "word")
        elif font not in _TEXT_FONTS and word.lower() not in CONNECTIVES and " " not in word:
            self.splice(body)
        else:
            self.prose(body)

    def prose(self, body: list[Token]) -> None:
        """Words, with any `$...$` among them read as mathematics."""
        dollars = [n for n, token in enumerate(body) if token.text in ("$", r"\(", r"\)")]
        for n, (start, end) in enumerate(zip([-1, *dollars], [*dollars, len(body)], strict=True)):
            piece = body[start + 1 : end]
            if n % 2:
                self.splice(piece)
            elif words := re.sub(r"\\[,;! ]|~", " ", spelled(piece)).strip():
                self.emit(words, piece[0].at, "mark" if words in ".,;" else "prose")
