"""Commands that nothing defines, where their place alone shows that they are names."""

from functools import lru_cache
from itertools import accumulate

from latex2mathml import commands
from latex2mathml.symbols_parser import convert_symbol

from symbolic.syntax.scanning import Token, spelled

_STANDARD = {value for value in vars(commands).values() if isinstance(value, str)} | {*commands.LIMIT}
_BETWEEN_ARGUMENTS = (",", ";", "|", r"\mid")
UNDEFINED = "undefined"


def as_names(tokens: list[Token]) -> list[Token]:
    r"""Such a command is an upright word if it is applied, as `\tp(x)` is, or is a whole argument."""
    return [
        token._replace(text=token.text[1:], kind="word", note=UNDEFINED)
        if token.kind == "mark"
        and _is_undefined(token.text)
        and (_is_applied(tokens, place) or _is_an_argument(tokens, place))
        else token
        for place, token in enumerate(tokens)
    ]


@lru_cache(maxsize=1024)
def _is_undefined(text: str) -> bool:
    is_a_command = text[:1] == "\\" and text[1:].isalpha()
    is_ours = text in (r"\simiid", r"\implies", r"\iff", r"\iint", r"\iiint")
    return is_a_command and not (is_ours or text in _STANDARD or convert_symbol(text))


def _is_applied(tokens: list[Token], place: int) -> bool:
    """After a factor, it may as well be a transpose or a bar."""
    before, after = tokens[max(place - 1, 0) : place], tokens[place + 1 :]
    if any(token.kind == "letter" or token.text in ("}", "^", "_") for token in before):
        return False
    if spelled(after[:2]) == "_{":
        depths = accumulate((t.text == "{") - (t.text == "}") for t in after[1:])
        after = after[next((n for n, depth in enumerate(depths, 2) if not depth), len(after)) :]
    elif spelled(after[:1]) == "_":
        after = after[2:]
    return spelled(after[:1]) in ("(", "[")


def _is_an_argument(tokens: list[Token], place: int) -> bool:
    before, after = spelled(tokens[max(place - 1, 0) : place]), spelled(tokens[place + 1 : place + 2])
    is_listed = before in _BETWEEN_ARGUMENTS or after in _BETWEEN_ARGUMENTS
    return is_listed and before in ("(", *_BETWEEN_ARGUMENTS) and after in (")", *_BETWEEN_ARGUMENTS)
