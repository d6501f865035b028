"""The commands that choose between branches."""

import operator
import re
from collections.abc import Callable, Sequence

from symbolic.syntax.macros.machine import Machine, Primitive
from symbolic.syntax.macros.parameters import NO_VALUE, TRUE
from symbolic.syntax.macros.stream import Lost, is_command, name_of
from symbolic.syntax.scanning import Token, Unreadable

# None where only TeX itself could tell.
Test = Callable[[Machine], bool | None]
_ORDERS = {"<": operator.lt, "=": operator.eq, ">": operator.gt}
_UNDECIDED = re.compile(r"\\if(@\w+|vmode|inner|odd(page)?|(pdf|xe|lua)(tex)?)")
_FURTHER = re.compile(r"<\+|\\pause|\\end\{\w*frame\}|\\frame\b")
_UNDEFINED = (r"\undefined", r"\@undefined", r"\UNDEFINED")


def _meaning(tex: Machine, token: Token) -> object:
    macro = tex.macros.own.get(token.text)
    if macro is None:
        unmade = token.kind == "made" and not tex.macros.is_defined(token.text)
        return r"\relax" if unmade else ((), "") if token.text in (r"\empty", r"\@empty") else token.text
    return macro.alias or (tuple(macro.parameters), "".join(t.text for t in macro.body))


def _same_meaning(tex: Machine) -> bool:
    pair = tex.stream.token(past_blanks=False), tex.stream.token(past_blanks=False)
    for one, other in (pair, pair[::-1]):
        if one.text in _UNDEFINED:
            return is_command(other) and not tex.macros.is_defined(other.text)
    return _meaning(tex, pair[0]) == _meaning(tex, pair[1])


def _same_character(tex: Machine) -> bool:
    one, other = tex.unexpandable(), tex.unexpandable()
    return one.text == other.text or is_command(one) and is_command(other)


def _compared(text: str) -> bool | None:
    match = re.fullmatch(r"\s*(-?\d{1,10})\s*([<=>])\s*(-?\d{1,10})\s*", text)
    return match and _ORDERS[match[2]](int(match[1]), int(match[3]))


def _numbers(tex: Machine) -> bool | None:
    text = ""
    while re.fullmatch(r"[-\d ]*([<=>] *-?\d*)?", text + (token := tex.unexpandable()).text):
        text += token.text
    tex.stream.push([token])
    return _compared(text)


def spelled_name(tex: Machine) -> Token:
    r"""The command that \csname spells."""
    start, name = tex.stream.taken[0], "\\"
    while (token := tex.unexpandable()).text != r"\endcsname":
        if is_command(token):
            tex.stream.push([token])
            raise Unreadable(rf"\csname cannot spell {token.text}", start.at)
        name += token.text
    return Token(name, start.at, "made", end=max(start.end, token.end))


_TESTS: dict[str, Test] = {
    r"\iftrue": lambda tex: True,
    r"\iffalse": lambda tex: False,
    r"\ifmmode": lambda tex: tex.math,
    r"\ifhmode": lambda tex: not tex.math,
    r"\ifx": _same_meaning,
    r"\if": _same_character,
    r"\ifnum": _numbers,
    r"\ifdefined": lambda tex: tex.macros.is_defined(tex.stream.token().text),
    r"\ifcsname": lambda tex: tex.macros.is_defined(spelled_name(tex).text),
}


def opens_conditional(tex: Machine, name: str) -> bool:
    r"""Whether a \fi closes this command. The tests of packages take their branches in braces instead."""
    if name in _TESTS or _UNDECIDED.fullmatch(name):
        return True
    return name.startswith(r"\if") and name != r"\iff" and tex.stream.peek() != "{"


def conditional(tex: Machine, command: Token) -> None:
    holds = _TESTS[command.text](tex) if command.text in _TESTS else None
    tex.conditionals.append(holds is not None)
    if holds is False:
        _skip(tex, command, (r"\else", r"\fi"))


def _skip(tex: Machine, command: Token, ends: Sequence[str]) -> None:
    depth, tex.stream.taken = 0, [command]
    while token := tex.stream.next():
        if not is_command(token):
            continue
        macro = tex.macros.get(token.text)
        name = macro.alias if macro else token.text
        if not depth and name in ends:
            del tex.conditionals[len(tex.conditionals) - (name == r"\fi") :]
            return
        depth += opens_conditional(tex, name) - (name == r"\fi")
    tex.conditionals[-1] = False
    tex.give_back()
    raise Lost(rf"this {command.text} has no \fi", command.at)


def _else(tex: Machine, command: Token) -> None:
    if tex.conditionals and tex.conditionals[-1]:
        _skip(tex, command, (r"\fi",))


def _fi(tex: Machine, command: Token) -> None:
    del tex.conditionals[-1:]


def _unless(tex: Machine, command: Token) -> None:
    test = tex.stream.token()
    macro = tex.macros.get(test.text)
    name = macro.alias if macro else test.text
    holds = _TESTS[name](tex) if name in _TESTS else None
    conditional(tex, test if holds is None else test._replace(text=r"\iffalse" if holds else r"\iftrue"))


def _text(tex: Machine) -> str:
    return name_of(tex.stream.argument())


def _ifthen(tex: Machine) -> bool | None:
    """The simple tests of the ifthen package. Its own commands are macros that leave `a=b` or a digit."""
    text = name_of(tex.fully(tex.stream.argument()))
    denied = re.match(r"\\(not|NOT)\s*", text)
    text = text[denied.end() :] if denied else text
    equal = re.fullmatch(r"\\equal\{(.*?)\}\{(.*)\}", text)
    compound = re.search(r"\\(and|or|AND|OR)(?![a-z])", text)
    holds = None if compound else equal[1] == equal[2] if equal else _compared(text)
    return None if holds is None else holds != bool(denied)


def _shown(tex: Machine) -> bool:
    """Whether a beamer overlay specification takes in the frame's last slide."""
    for part in name_of(tex.fully(tex.stream.argument())).replace(" ", "").split("|"):
        mode, _, slides = part.rpartition(":") if re.search(r"[-\d+.]", part) else (part, "", "1-")
        if mode in ("", "beamer", "presentation", "all", NO_VALUE):
            last = re.search(r"\d{1,4}$", slides)
            if last or slides.endswith("-"):
                return not last or int(last[0]) >= tex.macros.last_slide
            # A relative slide is the last if the frame counts no further.
            ahead = _FURTHER.search(tex.stream.text, tex.stream.position)
            return not ahead or "frame" in ahead[0]
        if ":" not in part and "@" not in part:
            return False
    return True


def _choice(test: Test) -> Primitive:
    """A command that takes what it tests, and then both branches in braces."""

    def choose(tex: Machine, command: Token) -> None:
        holds = test(tex)
        taken = tex.stream.taken = [command]
        yes, no = tex.stream.argument(), tex.stream.argument()
        if holds is None:
            unknown, closing = (command._replace(text=text) for text in (r"\if@unknown", r"\fi"))
            tex.stream.push([unknown, command._replace(text=" "), *yes, *no, closing])
        else:
            tex.stream.push(yes if holds else no)
        tex.macros.spend(command.at, len(taken))

    return choose


def _next_is(tex: Machine, command: Token) -> None:
    mark, yes, no = _text(tex), tex.stream.argument(), tex.stream.argument()
    tex.stream.push(yes if tex.stream.peek() == {r"\bgroup": "{"}.get(mark, mark) else no)


CONDITIONALS: dict[str, Primitive] = {
    r"\else": _else,
    r"\fi": _fi,
    r"\unless": _unless,
    r"\@ifnextchar": _next_is,
    r"\ifthenelse": _choice(_ifthen),
    r"\IfNoValueTF": _choice(lambda tex: _text(tex) == NO_VALUE),
    r"\IfBooleanTF": _choice(lambda tex: _text(tex) == TRUE),
    r"\ifstrequal": _choice(lambda tex: _text(tex) == _text(tex)),
    r"\@ifundefined": _choice(
        lambda tex: not tex.macros.is_defined("\\" + name_of(tex.fully(tex.stream.argument())))
    ),
    r"\@ifpackageloaded": _choice(lambda tex: _text(tex) in tex.macros.packages),
    r"\@ifshown": _choice(_shown),
}
