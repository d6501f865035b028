"""The commands that define commands and environments."""

import re
from collections.abc import Sequence
from dataclasses import replace

from symbolic.syntax.macros.machine import Machine, Primitive
from symbolic.syntax.macros.parameters import (
    MANDATORY,
    Parameter,
    counted,
    of_pattern,
    of_signature,
    template,
)
from symbolic.syntax.macros.stream import Stream, is_command, name_of, tokens_of
from symbolic.syntax.macros.table import Macro, commands, environment
from symbolic.syntax.scanning import Token, Unreadable

_VERBATIM = re.compile(
    r"\\(comment|verbatim|Verbatim|lstlisting)\b|\\VerbatimEnvironment|\\setbox.*\\vbox\\bgroup"
)
_OVERLAY = Parameter("optional", "<>", ())


def _define(tex: Machine, command: Token, name: str, macro: Macro) -> None:
    if numbered := re.fullmatch(r"(\\[a-zA-Z]+)(\d+)", name):
        # Digits are no part of a name, but must follow it.
        name, macro = (
            numbered[1],
            replace(macro, parameters=[Parameter("prefix", numbered[2]), *macro.parameters]),
        )
    if not (command.text.lower().startswith(r"\provide") and tex.macros.is_defined(name)):
        everywhere = command.kind == "global" or command.text in (r"\gdef", r"\xdef")
        tex.macros.define(name, macro, everywhere, doubtful=not all(tex.conditionals))


def _name(stream: Stream) -> str:
    stream.take("*")
    return name_of(stream.argument())


def _signed(signature: Sequence[Token], name: str, body: Sequence[Token]) -> Macro:
    try:
        return Macro(template(body), of_signature(signature))
    except Unreadable as error:
        return Macro(fault=f"{name} cannot be expanded: {error}")


def _new_command(tex: Machine, command: Token) -> None:
    stream = tex.stream
    overlay = [] if stream.optional("<", ">") is None else [_OVERLAY]
    name, parameters = _name(stream), counted(stream.optional(), stream.optional())
    _define(tex, command, name, Macro(template(stream.argument()), parameters + overlay))


def _new_command_x(tex: Machine, command: Token) -> None:
    """xargs lists the optional parameters with their defaults, as in `[1=n, 3]`."""
    stream = tex.stream
    name, parameters = _name(stream), counted(stream.optional(), None)
    for number, default in re.findall(r"(?:^|,)\s*([1-9])\s*=?(\{.*?\}|[^,]*)", name_of(stream.optional())):
        parameters[int(number) - 1 : int(number)] = [Parameter("optional", "[]", tokens_of(default))]
    _define(tex, command, name, Macro(template(stream.argument()), parameters))


def _document_command(tex: Machine, command: Token) -> None:
    """Our own packages name several commands at once."""
    names, signature, body = tex.stream.argument(), tex.stream.argument(), tex.stream.argument()
    for name in filter(is_command, names):
        _define(tex, command, name.text, _signed(signature, name.text, body))


def _def(tex: Machine, command: Token) -> None:
    stream = tex.stream
    name, pattern, body = stream.token().text, stream.until(["{"]), stream.until(["}"])
    body = tex.fully(body) if command.text in (r"\edef", r"\xdef") else body
    _define(tex, command, name, Macro(template(body), of_pattern(pattern)))


def _let(tex: Machine, command: Token) -> None:
    name = name_of(tex.stream.argument()) if command.text != r"\let" else tex.stream.token().text
    tex.stream.take("=")
    for source in tex.stream.argument()[:1] if command.text != r"\let" else [tex.stream.token()]:
        meaning = tex.macros.get(source.text) if tex.macros.is_defined(source.text) else None
        meaning = meaning or tex.macros.of_package(source.text)
        # A fixed token keeps its present meaning, whatever is defined later.
        _define(tex, command, name, meaning or Macro([source._replace(kind="fixed")]))


def _global(tex: Machine, command: Token) -> None:
    token = tex.unexpandable()
    tex.stream.push([token._replace(kind="global") if token.text in DEFINERS else token])


def _operator(tex: Machine, command: Token) -> None:
    name, body = _name(tex.stream), tex.stream.argument()
    _define(tex, command, name, Macro([*tokens_of(r"\operatorname{"), *body, *tokens_of("}")]))


def _paired_delimiter(tex: Machine, command: Token) -> None:
    """The star and the size, which only change how large the brackets are, come before `#1`."""
    stream, plain, wrapped = tex.stream, command.text.endswith("r"), command.text.endswith("PP")
    name = _name(stream)
    parameters = [MANDATORY] if plain else counted(stream.optional(), None)
    before = stream.argument() if wrapped else []
    left, right = (stream.argument() or tokens_of(".") for _ in range(2))
    after = stream.argument() if wrapped else []
    inside = tokens_of("#1") if plain else stream.argument()
    body = [*before, *tokens_of(r"\left"), *left, *inside, *tokens_of(r"\right"), *right, *after]
    shifted = [t._replace(text=str(int(t.text) + 2)) if t.kind == "parameter" else t for t in template(body)]
    _define(tex, command, name, Macro(shifted, of_signature(tokens_of("so")) + parameters))


def _define_environment(tex: Machine, command: Token, name: str, macro: Macro) -> None:
    verbatim = command.text == r"\lstnewenvironment" or bool(_VERBATIM.search(name_of(macro.body)))
    _define(tex, command, environment(name), replace(macro, verbatim=verbatim))


def _new_environment(tex: Machine, command: Token) -> None:
    stream = tex.stream
    overlay = [] if stream.optional("<", ">") is None else [_OVERLAY]
    name, parameters = _name(stream), counted(stream.optional(), stream.optional()) + overlay
    body = template(stream.argument())
    if command.text.endswith("Environ"):
        parameters.append(Parameter("body"))
        whole = Token(str(len(parameters)), 0, "parameter")
        body, closing = [whole if token.text == r"\BODY" else token for token in body], stream.optional()
    else:
        closing = stream.argument()
    _define_environment(tex, command, name, Macro(body, parameters, template(closing or ())))


def _document_environment(tex: Machine, command: Token) -> None:
    names, signature, body, closing = (tex.stream.argument() for _ in range(4))
    for name in map(str.strip, name_of(names).split(",")):
        _define_environment(
            tex, command, name, replace(_signed(signature, name, body), closing=template(closing))
        )


def _new_theorem(tex: Machine, command: Token) -> None:
    stream = tex.stream
    stream.optional()
    name, _, title = _name(stream), stream.optional(), tex.fully(stream.argument())
    words = "".join(token.text for token in title if not is_command(token) and token.text not in "{}")
    # tcolorbox's theorems take a title and a label.
    parameters = of_signature(tokens_of("o g g" if "tcb" in command.text else "d<>"))
    _define(tex, command, environment(name), Macro(parameters=parameters, title=words.strip() or name))


def _declare_theorem(tex: Machine, command: Token) -> None:
    stream = tex.stream
    before, name, after = name_of(stream.optional()), _name(stream), name_of(stream.optional())
    title = re.search(r"\b(?:name|title|heading)\s*=\s*\{?([^,}]+)", f"{before},{after}")
    _define(tex, command, environment(name), Macro(title=title[1].strip() if title else name))


def _comment_environment(tex: Machine, command: Token) -> None:
    for name in _name(tex.stream).split(","):
        _define(tex, command, environment(name.strip()), Macro(verbatim="exclude" in command.text))


def _new_if(tex: Machine, command: Token) -> None:
    name = tex.stream.token().text
    tex.macros.define(name, Macro([Token(r"\iffalse", 0, "fixed")]), everywhere=True)
    for value in ("true", "false"):
        body = [Token(text, 0) for text in (r"\let", name, rf"\if{value}")]
        tex.macros.define(f"\\{name[3:]}{value}", Macro(body), everywhere=True)


def _at_sign(tex: Machine, command: Token) -> None:
    tex.stream.at_is_letter = command.text == r"\makeatletter"


def _each(verbs: str, noun: str) -> str:
    return " ".join(verb + noun for verb in verbs.split())


DEFINERS: dict[str, Primitive] = {
    name: primitive
    for names, primitive in {
        _each("new renew provide", "command"): _new_command,
        "DeclareRobustCommand " + _each("new renew provide", "robustcmd"): _new_command,
        _each("new renew provide", "commandx"): _new_command_x,
        _each("New Renew Provide Declare", "DocumentCommand"): _document_command,
        _each("New Renew Provide Declare", "ExpandableDocumentCommand"): _document_command,
        "def gdef edef xdef": _def,
        "let LetLtxMacro " + _each("New Renew Declare", "CommandCopy"): _let,
        "global": _global,
        "DeclareMathOperator": _operator,
        "DeclarePairedDelimiter DeclarePairedDelimiterX DeclarePairedDelimiterXPP": _paired_delimiter,
        "newenvironment renewenvironment lstnewenvironment NewEnviron RenewEnviron": _new_environment,
        _each("New Renew Provide Declare", "DocumentEnvironment"): _document_environment,
        "newtheorem spnewtheorem newtcbtheorem newmdtheoremenv newshadetheorem": _new_theorem,
        "declaretheorem": _declare_theorem,
        "excludecomment includecomment excludeversion includeversion": _comment_environment,
        "newif": _new_if,
        "makeatletter makeatother": _at_sign,
    }.items()
    for name in commands(names)
}
