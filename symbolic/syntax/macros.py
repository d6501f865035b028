"""A document's own commands."""

from dataclasses import dataclass

from symbolic.errors import SymbolicError
from symbolic.syntax.scanning import Token, Unreadable, argument, scan, skip_blanks, spelled

MAX_EXPANSION = 100_000
_LIKE_NEWCOMMAND = (r"\newcommand", r"\renewcommand", r"\providecommand", r"\DeclareRobustCommand")
DEFINERS = (
    *_LIKE_NEWCOMMAND,
    r"\def",
    r"\gdef",
    r"\let",
    r"\DeclareMathOperator",
    r"\DeclarePairedDelimiter",
)


@dataclass(frozen=True)
class _Macro:
    body: list[Token]
    arguments: int = 0
    default: list[Token] | None = None
    # Whether it may be followed by a star or a size, which only change its brackets.
    starred: bool = False


def _follows(raw: list[Token], place: int, text: str) -> bool:
    place = skip_blanks(raw, place)
    return place < len(raw) and raw[place].text == text


def _past(raw: list[Token], place: int, text: str) -> int:
    return skip_blanks(raw, place) + 1 if _follows(raw, place, text) else place


class Macros:
    def __init__(self) -> None:
        self._known: dict[str, _Macro] = {}

    def body_of(self, name: str) -> str:
        return spelled(self._known[name].body).strip() if name in self._known else ""

    def define(self, raw: list[Token], start: int) -> int:
        """Learn the definition at `start`, and return where it ends."""
        definer = raw[start].text
        names, place = argument(raw, _past(raw, start + 1, "*"))
        name, count, default = spelled(names).strip(), 0, None
        if definer in _LIKE_NEWCOMMAND and _follows(raw, place, "["):
            digits, place = argument(raw, place, "[", "]")
            count = int(spelled(digits)) if spelled(digits).strip() in tuple("0123456789") else 0
            if _follows(raw, place, "["):
                default, place = argument(raw, place, "[", "]")
        elif definer.endswith("def"):
            while _follows(raw, place, "#"):
                count, place = count + 1, skip_blanks(raw, place) + 2
            if not _follows(raw, place, "{"):
                return place
        body, place = argument(raw, _past(raw, place, "=") if definer == r"\let" else place)
        macro = _Macro(body, count, default)
        if definer == r"\let":
            # A copy of the command as it is now; a mark keeps a later definition from changing it.
            macro = self._known.get(spelled(body)) or _Macro([token._replace(kind="fixed") for token in body])
        elif definer == r"\DeclareMathOperator":
            macro = _Macro([*scan(r"\operatorname{"), *body, *scan("}")])
        elif definer == r"\DeclarePairedDelimiter":
            closing, place = argument(raw, place)
            macro = _Macro([*body, *scan("#1"), *closing], 1, starred=True)
        if definer != r"\providecommand" or name not in self._known:
            self._known[name] = macro
        return place

    def expanded(self, raw: list[Token]) -> list[Token]:
        """The tokens with every macro replaced. What a macro adds stands where the macro stood."""
        raw, place, budget = list(raw), 0, MAX_EXPANSION
        while place < len(raw):
            token = raw[place]
            if token.text in DEFINERS:
                del raw[place : self.define(raw, place)]
            elif token.text in self._known and token.kind != "fixed":
                replacement, end = self._replacement(raw, place)
                raw[place:end] = replacement
                budget -= len(replacement) + 10
                if budget < 0:
                    raise EndlessMacro(token)
            else:
                place += 1
        return raw

    def _replacement(self, raw: list[Token], start: int) -> tuple[list[Token], int]:
        macro, values = self._known[raw[start].text], []
        place = _past(raw, start + 1, "*") if macro.starred else start + 1
        if macro.starred and _follows(raw, place, "["):
            place = argument(raw, place, "[", "]")[1]
        if macro.default is not None:
            value, place = (
                argument(raw, place, "[", "]") if _follows(raw, place, "[") else (macro.default, place)
            )
            values.append([token._replace(at=raw[start].at) for token in value])
        while len(values) < macro.arguments:
            value, place = argument(raw, place)
            values.append(value)
        replacement, body = [], iter(macro.body)
        for token in body:
            if token.text != "#":
                replacement.append(token._replace(at=raw[start].at))
            elif (number := next(body, token).text) in tuple("123456789")[: len(values)]:
                replacement += values[int(number) - 1]
            else:
                raise Unreadable(f"{raw[start].text} uses an argument that it does not have", raw[start].at)
        # The blank keeps the last letter of the macro from joining the next one.
        return [*replacement, Token(" ", raw[start].at)], place


class EndlessMacro(SymbolicError):
    def __init__(self, token: Token) -> None:
        super().__init__(f"the macro {token.text} never ends, or grows past {MAX_EXPANSION:,} symbols")
        self.at = token.at
