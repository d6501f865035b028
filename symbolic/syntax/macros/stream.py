"""A text as the tokens that TeX reads from it, with room to put tokens back."""

import re
from collections.abc import Callable, Iterable, Sequence

from symbolic.syntax.scanning import Token, Unreadable

PARAGRAPH = "\n\n"
_LINE_END = r"(?:\n(?![ \t]*\n)[ \t]*)?"
_TOKENS = {
    at_is_letter: re.compile(
        rf"(?P<word>\\[{letters}]+)[ \t]*{_LINE_END}|(?P<hint>%+[ \t]*symbolic:[^\n]*)"
        rf"|(?P<comment>%[^\n]*{_LINE_END})|(?P<blank>\s+)|\\.|.",
        re.DOTALL,
    )
    for at_is_letter, letters in ((False, "a-zA-Z"), (True, "a-zA-Z@"))
}
_WORDS = re.compile(r"[^\\%${}~&]+")
# These mean nothing to TeX, and join no neighbour to make a sign such as `:=`.
_SIGNS = re.compile(r"(?:[-+*/()^_,|0-9a-zA-Z]| (?!\s))+")


class Lost(Unreadable):
    """A fault after which some text is not read, or not as TeX would read it."""


class Stream:
    """Tokens are made one at a time, since a command may change how the text after it is read.

    A comment that holds a hint is a blank of the kind `hint`, so that it keeps its place in an argument.
    """

    def __init__(self, text: str = "", offset: int = 0, at_is_letter: bool = False) -> None:
        self.text, self.offset, self.at_is_letter = text, offset, at_is_letter
        self.position = 0
        # What the command being read has taken so far.
        self.taken: list[Token] = []
        self._pending: list[Token] = []

    def _pull(self) -> Token | None:
        if self._pending:
            return self._pending.pop()
        while match := _TOKENS[self.at_is_letter].match(self.text, self.position):
            at, self.position, group = self.offset + self.position, match.end(), match.lastgroup
            text = match[group or 0]
            if group == "hint":
                return Token(" ", at, "hint", end=at + len(text))
            if group == "blank":
                return Token(PARAGRAPH if text.count("\n") > 1 else " ", at, "mark", False, at + len(text))
            if group != "comment":
                return Token(text, at, "mark", False, at + len(text))
        return None

    def next(self) -> Token | None:
        if token := self._pull():
            self.taken.append(token)
        return token

    def push(self, tokens: Sequence[Token]) -> None:
        self._pending.extend(reversed(tokens))

    def peek(self, past_blanks: bool = True) -> str:
        """The text of the next token, which stays where it is."""
        seen = []
        while token := self._pull():
            seen.append(token)
            if token.text != " " or not past_blanks:
                break
        self.push(seen)
        return token.text if token else ""

    def token(self, past_blanks: bool = True) -> Token:
        while token := self.next():
            if token.text != " " or not past_blanks:
                return token
        raise Unreadable("a command lacks its argument", self.taken[0].at if self.taken else self.offset)

    def take(self, text: str) -> bool:
        return self.peek() == text and bool(self.token())

    def argument(self) -> list[Token]:
        """One token, or a group without its braces."""
        token = self.token()
        if token.text == "}":
            raise Unreadable("a command lacks its argument", self.taken[0].at)
        return self._group() if token.text == "{" else [token]

    def _group(self) -> list[Token]:
        """`until` a closing brace, made quick for an argument that macros hand on to each other."""
        pending, depth = self._pending, 1
        for place in range(len(pending) - 1, -1, -1):
            if (text := pending[place].text) == "{":
                depth += 1
            elif text == "}" and not (depth := depth - 1):
                tokens = pending[place:][::-1]
                del pending[place:]
                self.taken += tokens
                return tokens[:-1]
        return self.until(["}"])

    def optional(self, opening: str = "[", closing: str = "]") -> list[Token] | None:
        if not self.take(opening):
            return None
        return self.until([closing], opening if opening not in (closing, "{") else "")

    def until(self, ending: Sequence[str], nesting: str = "") -> list[Token]:
        """The tokens up to `ending`, which counts neither inside braces nor after an unmatched `nesting`."""
        start, tokens, depth, nested, size = self.taken[-1].at, [], 0, 0, len(ending)
        while token := self.next():
            tokens.append(token)
            if not depth and token.text == ending[-1] and [t.text for t in tokens[-size:]] == list(ending):
                if not nested:
                    return tokens[:-size]
                nested -= 1
            nested += not depth and token.text == nesting
            depth += (token.text == "{") - (token.text == "}")
            if depth < 0:
                break
        raise Unreadable(f"the {''.join(ending)} that should close this is missing", start)

    def body(self, environment: str) -> list[Token]:
        """The tokens up to the `\\end` of an environment, which is left to be read."""
        start, tokens, depth = self.taken[0].at, [], 0
        while token := self.next():
            mark = len(self.taken) - 1
            if token.text in (r"\begin", r"\end") and name_of(self.argument()) == environment:
                depth += 1 if token.text == r"\begin" else -1
            if depth < 0:
                self.give_back(mark)
                return tokens
            tokens += self.taken[mark:]
        raise Unreadable(f"this {environment} environment is never closed", start)

    def give_back(self, keep: int) -> None:
        """Undo the reading of all but the first `keep` tokens taken."""
        self.push(self.taken[keep:])
        del self.taken[keep:]

    def skip_verbatim(self, ending: str) -> bool:
        """Pass over text in which nothing is special, and over its `ending`, if there is one."""
        seen = ""
        while self._pending:
            seen = (seen + self._pending.pop().text)[-len(ending) :]
            if seen == ending:
                return True
        found = re.compile(re.escape(ending).replace(r"\\end", r"\\end\s*")).search(self.text, self.position)
        self.position = found.end() if found else self.position
        return bool(found)

    def skip_code(self) -> None:
        r"""Pass over the argument of \verb or \url, between braces or two of any character."""
        if self._pending:
            opening = self._pending[-1].text
            self.argument() if opening == "{" else self.until([self.token().text])
        elif code := re.compile(r"\{(?:[^{}\n]|\{[^{}\n]*\})*\}|(\S).*?\1").match(self.text, self.position):
            self.position = code.end()

    def words(self) -> str:
        """The plain text that comes next, in one piece: most of a document needs no tokens."""
        match = None if self._pending else _WORDS.match(self.text, self.position)
        self.position = match.end() if match else self.position
        return match[0] if match else ""

    def signs(self) -> list[Token]:
        """The letters, digits and plain signs that come next, which most of a formula is."""
        match = None if self._pending else _SIGNS.match(self.text, self.position)
        if match is None:
            return []
        start, self.position = self.offset + self.position, match.end()
        return [Token(sign, at, "mark", False, at + 1) for at, sign in enumerate(match[0], start)]

    def unread_from(self) -> int | None:
        """The offset at which the text goes on, or None while tokens that a macro gave are left."""
        at = self.offset + self.position
        for token in self._pending:
            written = self.text[token.at - self.offset : token.end - self.offset]
            if (
                written != token.text
                and not written.isspace()
                or self.text[token.end - self.offset : at - self.offset].strip()
            ):
                return None
            at = token.at
        return at

    def drop_while(self, unwanted: Callable[[Token], bool]) -> None:
        while self._pending and unwanted(self._pending[-1]):
            self._pending.pop()

    def close(self) -> None:
        """Read nothing past the current line."""
        line_end = self.text.find("\n", max(self.position - 1, 0))
        self.text = self.text[: line_end if line_end >= 0 else None]


def tokens_of(text: str) -> list[Token]:
    return list(iter(Stream(text, at_is_letter=True).next, None))


def name_of(tokens: Iterable[Token] | None) -> str:
    return "".join(token.text for token in tokens or ()).strip()


def is_command(token: Token) -> bool:
    return token.text[0] == "\\"
