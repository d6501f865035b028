"""LaTeX as tokens: one spelling for each thing, with what only affects the layout removed."""

import re
import unicodedata
from itertools import accumulate, pairwise
from string import ascii_letters, digits

from symbolic.syntax import lexicon
from symbolic.syntax.scanning import Token, Unreadable, argument, skip_blanks, spelled

MAX_DEPTH = 40
_LETTERS = frozenset(ascii_letters)
# The commonest signs, with their kinds. Each stands for itself wherever it is.
_PLAIN = dict.fromkeys(digits, "digit") | dict.fromkeys("+-=()^_}", "mark")
_WIDE = re.compile(r" *([\d.]+ *(cm|in)|[1-9][\d.]* *(em|mm)|\d\d[\d.]* *pt) *")
# With a range of an index, these letters stand for the signs that look like them.
_AS_OPERATORS = {r"\Sigma": r"\sum", r"\Pi": r"\prod"}
_FONTS = {*lexicon.TEXT_FONTS, *lexicon.UPRIGHT_FONTS, *lexicon.BOLD_FONTS, *lexicon.SCRIPT_FONTS}


def tokenise(raw: list[Token]) -> list[Token]:
    tokens = _joined(_Tokeniser(raw, 0).run())
    return [
        token._replace(text=r"\cdot") if token.text == "." and _multiplies(tokens, place) else token
        for place, token in enumerate(tokens)
    ]


def _multiplies(tokens: list[Token], place: int) -> bool:
    """Whether a point between two factors is evenly spaced, as no full stop is, and in no `a.s.`."""
    if not 0 < place < len(tokens) - 1:
        return False
    before, point, after = tokens[place - 1 : place + 2]
    ends = (
        before.kind == "letter" or before.text in ("}", ")") or before.kind == "digit" and after.text != "("
    )
    starts = after.kind in ("letter", "word") or after.text in (r"\frac", r"\sqrt", "(")
    is_even = after.at == point.end or before.end < point.at
    is_abbreviated = "." in spelled(tokens[max(place - 2, 0) : place] + tokens[place + 2 : place + 3])
    return ends and starts and is_even and not (is_abbreviated and after.kind == "letter")


def _joined(tokens: list[Token]) -> list[Token]:
    """With the signs and the words that are typed in two parts made one."""
    pairs = {("arg", "max"): "argmax", ("arg", "min"): "argmin", (r"\perp", r"\perp"): r"\perp"}
    pairs |= {(":", "="): ":=", ("=", ":"): "=:"}
    pairs |= {(r"\mathbb{V}", "ar"): "Var", (r"\mathbb{C}", "ov"): "Cov", (r"\mathbb{P}", "r"): "Pr"}
    joined: list[Token] = []
    for token in tokens:
        if joined and token.kind != "letter" and (text := pairs.get((joined[-1].text, token.text))):
            joined[-1] = joined[-1]._replace(text=text, end=token.end)
        else:
            joined.append(token)
    return joined


class _Tokeniser:
    def __init__(self, raw: list[Token], depth: int) -> None:
        if depth > MAX_DEPTH:
            raise Unreadable(f"commands nest more than {MAX_DEPTH} deep", raw[0].at if raw else 0)
        self.raw, self.depth, self.next = raw, depth, 0
        self.tokens: list[Token] = []
        # The width of the spaces since the last token.
        self.gap = 0
        # For each open \left, where its contents start if it prints nothing.
        self.lefts: list[int | None] = []

    def run(self) -> list[Token]:
        while self.next < len(self.raw):
            token = self.raw[self.next]
            self.next += 1
            if token.text in _PLAIN:
                self.emit(token.text, token.at, _PLAIN[token.text])
            elif token.text != " ":
                self.read(token.text, token.at)
            if self.tokens and self.tokens[-1].text == "}":
                self.drop_idle_braces()
        return self.tokens

    def drop_idle_braces(self) -> None:
        r"""`{}` and `^{}` show nothing, and `{\rm d}` is a letter, as `{\rm Var}` is a word."""
        texts = [token.text for token in self.tokens[-3:]]
        if texts[-2:] == ["{", "}"] and not self.is_an_argument():
            del self.tokens[-3 if texts[-3:-2] in (["^"], ["_"]) else -2 :]
        elif texts[::2] == ["{", "}"] and self.is_braced_sign():
            self.tokens[-3:] = [self.tokens[-2]._replace(spaced=self.tokens[-3].spaced)]

    def is_braced_sign(self) -> bool:
        token, before = self.tokens[-2], spelled(self.tokens[-4:-3])
        is_sign = token.text in ("=", "|", r"\mid", r"\|", r"\propto", r"\sim", r"\cdot", r"\dots", *"+-/")
        is_second = before == "}" and not (token.text == "d" and self.ends_a_script(len(self.tokens) - 4))
        return before not in ("^", "_", r"\frac") and not is_second and (is_sign or token.kind == "word")

    def ends_a_script(self, end: int) -> bool:
        depths = accumulate((t.text == "}") - (t.text == "{") for t in self.tokens[end::-1])
        start = end - next((n for n, depth in enumerate(depths) if not depth), end)
        return spelled(self.tokens[start - 1 : start]) in ("^", "_", r"\sqrt")

    def is_a_braced_script(self) -> bool:
        """`A{^T}` prints as `A^T` does."""
        return self.ahead() == "^" and any(
            token.kind != "mark" or token.text == ")" for token in self.tokens[-1:]
        )

    def is_between_thousands(self) -> bool:
        """No number in a list starts with a 0, as the second of 1,000 would."""
        before, after = self.raw[max(self.next - 5, 0) : self.next - 1], self.raw[self.next : self.next + 4]
        is_a_group = re.match(r"0\d\d(?!\d)", spelled(after))
        return bool(is_a_group and re.search(r"(?<![\d._^])[1-9]\d{0,2}$|,\d{3}$", spelled(before)))

    def is_an_argument(self) -> bool:
        """Whether the last, empty, braces carry a subscript, or may belong to a fraction."""
        before = [token.text for token in self.tokens[-4:-2]]
        return self.ahead() == "_" or r"\frac" in before

    def ahead(self) -> str:
        return self.raw[self.next].text if self.next < len(self.raw) else ""

    def emit(self, text: str, at: int, kind: str = "mark") -> None:
        self.tokens.append(Token(text, at, kind, self.gap > 0, max(self.raw[self.next - 1].end, at)))
        self.gap = 0

    def space(self, width: int, at: int) -> None:
        """Spaces that come to a quad may part two formulas."""
        if self.gap < lexicon.QUAD <= self.gap + width and self.tokens and not self.depth:
            self.tokens.append(Token(r"\quad", at, end=at, note="gap"))
        self.gap += width

    def note(self, what: str) -> None:
        self.tokens[-1:] = [token._replace(note=what) for token in self.tokens[-1:]]

    def inner(self, raw: list[Token]) -> list[Token]:
        return _Tokeniser(raw, self.depth + 1).run()

    def splice(self, tokens: list[Token]) -> None:
        if tokens:
            first = tokens[0]._replace(spaced=self.gap > 0)
            self.tokens += [first, *tokens[1:]]
            self.gap = 0

    def take(self, *texts: str) -> bool:
        ahead = skip_blanks(self.raw, self.next)
        found = ahead < len(self.raw) and self.raw[ahead].text in texts
        self.next = ahead + 1 if found else self.next
        return found

    def argument(self) -> list[Token]:
        tokens, self.next = argument(self.raw, self.next)
        return tokens

    def read(self, text: str, at: int) -> None:
        is_a_cross, text = text in (r"\times", "×"), lexicon.SYNONYMS.get(text, text)
        if text == " " or text in lexicon.IGNORED or text == r"\$" and self.ahead() != "^":
            return
        if text in lexicon.SPACES:
            self.space(lexicon.SPACES[text], at)
        elif is_a_cross:
            self.emit(text, at)
            self.note("cross")
        elif text.isascii() and text.isalpha():
            self.letters(text, at)
        elif text.isascii() and text.isdigit():
            self.emit(text, at, "digit")
        elif text in _AS_OPERATORS and re.match(
            r"_\{ ?\w ?=[^}]*\} ?\^", spelled(self.raw[self.next : self.next + 12])
        ):
            self.emit(_AS_OPERATORS[text], at)
        elif text in lexicon.GREEK or text == r"\ell":
            self.emit(text, at, "letter")
        elif not text.isascii() and len(text) == 1:
            self.unicode(text, at)
        elif text.startswith("\\"):
            self.command(text, at)
        elif text == "," and self.is_between_thousands():
            return
        elif text == "{" and self.is_a_braced_script():
            self.next -= 1
            self.splice(self.inner(self.argument()))
        else:
            self.emit(text, at)

    def letters(self, letter: str, at: int) -> None:
        """Adjacent letters are a product, unless they spell a name that was typed without a backslash."""
        if self.ahead() not in _LETTERS and len(letter) == 1:
            return self.emit(letter, at, "letter")
        start, is_script = self.next - 1, spelled(self.tokens[-1:]) in ("^", "_")
        while not is_script and self.ahead() in _LETTERS:
            self.next += 1
        run = spelled(self.raw[start : self.next])
        is_called = self.ahead() in ("(", "[")
        if kind := lexicon.kind_of_letters(run, is_called, self.raw):
            self.emit(run, at, kind)
        else:
            self.splice(
                [Token(t.text, t.at, "letter", t.spaced, t.end, t.note) for t in self.raw[start : self.next]]
            )

    def unicode(self, sign: str, at: int) -> None:
        plain = unicodedata.normalize("NFKC", sign)
        words = unicodedata.name(plain[0], "").replace("LAMDA", "LAMBDA").split()
        form = unicodedata.decomposition(sign).partition(" ")[0]
        if sign in lexicon.UNICODE_WORDS:
            self.emit(lexicon.UNICODE_WORDS[sign], at, "word")
        elif form in ("<super>", "<sub>"):
            script = plain
            while self.next < len(self.raw) and unicodedata.decomposition(
                self.raw[self.next].text[0]
            ).startswith(form):
                script += unicodedata.normalize("NFKC", self.raw[self.next].text)
                self.next += 1
            typed = ("^{" if form == "<super>" else "_{") + script + "}"
            self.splice(self.inner([Token(c, at, end=self.raw[self.next - 1].end) for c in typed]))
        elif sign in "\u0304\u0302" and self.tokens:
            self.tokens.insert(-1, Token(r"\bar" if sign == "\u0304" else r"\hat", at))
        elif plain in lexicon.LOOKALIKES:
            self.emit(lexicon.LOOKALIKES[plain], at, "letter")
        elif words[:1] == ["GREEK"] and "\\" + words[-1].lower() in lexicon.GREEK:
            self.emit("\\" + (words[-1].title() if "CAPITAL" in words else words[-1].lower()), at, "letter")
        elif sign == "ℓ":
            self.emit(r"\ell", at, "letter")
        elif not sign.isspace():
            self.emit(sign, at, "prose" if sign.isalpha() or unicodedata.category(sign)[0] == "P" else "mark")

    def command(self, text: str, at: int) -> None:
        if text[1:] in lexicon.OPERATORS:
            self.emit(text[1:], at, "word")
            self.braced_letter()
        elif lexicon.SIZE.fullmatch(text):
            self.delimiter(text, at)
        elif text in lexicon.WITH_IGNORED_ARGUMENT:
            self.take("*")
            if _WIDE.fullmatch(spelled(self.argument())) and text == r"\hspace":
                self.space(lexicon.QUAD, at)
        elif text.endswith("cancel") and spelled(self.raw[self.next : self.next + 3]) == "{=}":
            self.next += 3
            self.emit(r"\ne", at)
        elif text == r"\boxed":
            self.boxed(self.inner(self.argument()), at)
        elif text in lexicon.TRANSPARENT or text == r"\textcolor" and self.argument():
            self.splice(self.inner(self.argument()))
        elif text == r"\because":
            self.emit("because", at, "prose")
        elif text in (r"\rlap", r"\llap", r"\clap"):
            self.prose([token for token in self.argument() if token.text not in lexicon.IGNORED])
        elif text in (r"\xrightarrow", r"\xlongrightarrow"):
            _, self.next = argument(self.raw, self.next, "[", "]") if self.ahead() == "[" else ([], self.next)
            self.argument()
            self.emit(r"\to", at)
        elif text == r"\substack":
            self.splice(
                [t._replace(text=",") if t.text == "\\\\" else t for t in self.inner(self.argument())]
            )
        elif text in (r"\overset", r"\stackrel", r"\underset", r"\cancelto"):
            self.annotated(text, at)
        elif text in (r"\underbrace", r"\overbrace"):
            self.braced(text, at)
        elif text in (r"\begin", r"\end"):
            name = spelled(self.argument()).rstrip("*")
            if text == r"\begin" and spelled(self.raw[self.next : self.next + 3]) in ("[t]", "[b]", "[c]"):
                self.next += 3
            if text == r"\begin" and name in lexicon.ALIGNED_WITH_COLUMNS:
                self.argument()
            self.emit(f"{text}{{{'cases' if name == 'dcases' else name}}}", at)
        elif text == r"\not":
            self.emit(r"\ne" if self.take("=") else r"\notin" if self.take(r"\in") else text, at)
        elif text == "\\\\":
            self.take("*")
            if re.match(r"\[ ?-?[\d.]+ ?[a-z]{2}\]", spelled(self.raw[self.next : self.next + 12])):
                _, self.next = argument(self.raw, self.next, "[", "]")
            self.emit(text, at)
        elif text == r"\underline" and spelled(self.tokens[-2:]) == "^{":
            self.emit(text, at)  # a falling power
        elif text in lexicon.SWITCHES:
            depths = accumulate((token.text == "{") - (token.text == "}") for token in self.raw[self.next :])
            length = next((n for n, depth in enumerate(depths) if depth < 0), len(self.raw) - self.next)
            start, self.next = self.next, self.next + length
            self.font(lexicon.SWITCHES[text], self.raw[start : self.next], at)
        elif text in _FONTS:
            self.take("*")
            self.font(text, self.argument(), at)
        else:
            self.emit(text, at)

    def braced_letter(self) -> None:
        r"""The braces of `\ln{x}^2` and `\ln{x} y` print nothing, but show where the author ends the log."""
        start, letters = skip_blanks(self.raw, self.next + 3), (*_LETTERS, *lexicon.GREEK)
        if self.ahead() != "{" or spelled(self.raw[start : start + 1]) not in ("^", *letters):
            return
        opening, letter, closing = self.raw[self.next : self.next + 3]
        if letter.text in letters and closing.text == "}" and self.tokens[-1].text in ("log", "ln"):
            self.next += 3
            self.splice(self.inner([opening._replace(text="("), letter, closing._replace(text=")")]))

    def delimiter(self, size: str, at: int) -> None:
        start = self.lefts.pop() if size == r"\right" and self.lefts else None
        if self.take("|", r"\vert", r"\rvert"):
            if start is not None and spelled(self.raw[self.next : self.next + 2]).lstrip()[:1] in ("_", "^"):
                # All that stands between \left. and \right| is taken at the limits.
                self.tokens.insert(start, Token("[", at, end=at))
                self.emit("]", at)
            else:
                self.emit({r"\left": r"\lvert", r"\right": r"\rvert", r"\middle": r"\mid"}.get(size, "|"), at)
            is_blank = False
        elif self.take("<", ">"):
            self.emit(r"\langle" if self.raw[self.next - 1].text == "<" else r"\rangle", at)
            is_blank = False
        else:
            is_blank = self.take(".")
        if size == r"\left":
            self.lefts.append(len(self.tokens) if is_blank else None)

    def braced(self, command: str, at: int) -> None:
        """A brace prints no brackets, but it shows that what it spans belongs together."""
        body = self.inner(self.argument())
        bare = not body or body[0].text in "+-" or body[0].text in ("=", r"\le", r"\ge")
        # It also sets a factor apart from the product before it.
        if not bare and spelled(self.tokens[-1:]) == ")" and any(t.text == r"\prod" for t in self.tokens):
            self.splice([Token(r"\cdot", at, end=at)])
        is_subtracted = spelled(self.tokens[-1:]) == "-" and any(t.text in ("+", "-") for t in body)
        opening = Token("(", at, end=at, note="brace" * is_subtracted)
        self.splice(body if bare else [opening, *body, body[-1]._replace(text=")", kind="mark")])
        if self.take("_" if command == r"\underbrace" else "^") and lexicon.VALUE.fullmatch(
            spelled(self.argument())
        ):
            self.note("reason")

    def boxed(self, body: list[Token], at: int) -> None:
        """A box around a sum groups it, where a factor follows."""
        texts, after = {token.text for token in body}, spelled(self.raw[self.next : self.next + 3])
        is_a_sum = texts & {"+", "-"} and not texts & {"=", r"\le", r"\ge", "<", ">", r"\propto", "&", ","}
        is_a_factor = is_a_sum and re.match(r"(\s|\\[,;])*([a-zA-Z(^]|\\cdot|\\times)", after)
        self.splice([Token("(", at, end=at), *body, Token(")", at, end=at)] if is_a_factor else body)

    def annotated(self, command: str, at: int) -> None:
        raw_note, body = self.argument(), self.inner(self.argument())
        note, relation = re.sub(r"\\(text|math)\w*|[\s{}.]", "", spelled(raw_note)), spelled(body)
        if relation == "=" and re.search(r"def|\\Delta|\\triangle", note):
            self.emit(":=", at)
        elif relation == "=" and re.fullmatch(
            r"[!?]|\+|\+?[cC]|\+?const\w*|[dD]|set|law|.+\\(to|gg|ll).+", note
        ):
            self.emit(r"\approx", at)  # a demand, a question, or equality in a weaker sense
        elif relation == r"\sim":
            self.emit(r"\simiid" if re.match("iid|ind", note) else r"\approx" if note else relation, at)
        else:
            self.splice(body)
            if command == r"\cancelto" or relation == "=" and re.search(r"[=<>]|\\(perp|sim|in)\b", note):
                self.note("reason")
            if (
                command == r"\underset"
                and body
                and (body[-1].kind == "word" or relation in lexicon.BIG_OPERATORS)
            ):
                edge = Token("_", at, end=at)
                self.splice([edge, edge._replace(text="{"), *self.inner(raw_note)])
                self.emit("}", at)

    def font(self, font: str, body: list[Token], at: int) -> None:
        content = re.sub(r"\\[,;! ]|~", " ", spelled(body)).strip()
        word = re.sub(r"\\(text\w*|mbox|mathrm|rm|small)\b|[{}]", "", content).replace(r"\_", "_").strip()
        word = re.sub(r"^arg[\s\\]*(max|min)$", r"arg\1", word.replace("i.i.d", "iid").rstrip("."))
        is_one = word == "1" and font not in (*lexicon.TEXT_FONTS, *lexicon.BOLD_FONTS)
        is_indicator = is_one or word == "I" and lexicon.SCRIPT_FONTS.get(font) == "bb"
        if re.match("[A-Za-z][_^]", spelled(body)) and font not in lexicon.BOLD_FONTS:
            self.font(font, body[:1], at)  # a script inside the braces is no part of the letter
            self.splice(self.inner(body[1:]))
        elif re.fullmatch("[ijk]{2,}", word):
            self.splice(self.inner(body))
        elif is_indicator:
            self.emit(lexicon.INDICATOR, at, "word")
        elif font == r"\mathscr" and rf"\mathcal{{{word}}}" in spelled(self.raw):
            self.emit(rf"\mathscr{{{word}}}", at, "word")  # side by side, the two fonts are two letters
        elif font in lexicon.SCRIPT_FONTS:
            self.emit(rf"\math{lexicon.SCRIPT_FONTS[font]}{{{word}}}", at, "word")
        elif font in lexicon.BOLD_FONTS and not re.fullmatch(r"[A-Za-z][a-z]{2,}|[Tt]r|Pr|KL", word):
            self.bold(self.inner(body), at)
        elif re.fullmatch(r"[A-Za-z][\w-]*", word) and word.lower() not in lexicon.CONNECTIVES:
            self.emit(word, at, "word")
        elif font not in lexicon.TEXT_FONTS and word.lower() not in lexicon.CONNECTIVES and " " not in word:
            self.splice(self.inner(body))
        else:
            self.prose(body)

    def bold(self, tokens: list[Token], at: int) -> None:
        """Each letter that stands on the line becomes bold. Scripts are as they would be outside."""
        tokens = tokens[1:-1] if len(tokens) == 3 and tokens[0].text == "{" else tokens
        if len(tokens) == 1:
            tokens = [tokens[0]._replace(at=at, end=self.raw[self.next - 1].end)]
        marked, depth = [], 0
        for before, token in pairwise([Token("", at), *tokens]):
            in_script = depth > 0 or before.text in ("^", "_")
            depth += in_script * ((token.text == "{") - (token.text == "}"))
            is_letter = token.kind == "letter" or token.kind == "word" and len(token.text) == 1
            if not in_script and (is_letter and "mathbf" not in token.text or spelled(tokens) in ("0", "1")):
                token = token._replace(text=rf"\mathbf{{{token.text}}}", kind="letter")
            marked.append(token)
        self.splice(marked)

    def prose(self, body: list[Token]) -> None:
        """Words, with any `$...$` among them read as mathematics, and the stops at their ends as signs."""
        dollars = [n for n, token in enumerate(body) if token.text in ("$", r"\(", r"\)")]
        for n, (start, end) in enumerate(zip([-1, *dollars], [*dollars, len(body)], strict=True)):
            piece = body[start + 1 : end]
            if n % 2:
                self.splice(self.inner(piece))
                continue
            words = re.sub(r"\\[,;! ]|~", " ", spelled(piece)).strip()
            for part in filter(None, map(str.strip, re.split(r"(^[,;.]|[,;:]$)", words))):
                self.emit(part, piece[0].at, "mark" if part in ".,;:" else "prose")
