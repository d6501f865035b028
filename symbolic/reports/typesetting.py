"""LaTeX for a browser: as MathML that latex2mathml draws, or as source for a notebook's MathJax."""

import html
import re
import unicodedata
from xml.etree.ElementTree import Element, tostring

from latex2mathml import exceptions
from latex2mathml.converter import convert_to_element

from symbolic.syntax.scanning import Token, Unreadable, argument, scan, spelled

_REFUSALS = (*(kind for kind in vars(exceptions).values() if isinstance(kind, type)), Unreadable)
# The library also stops with these on LaTeX that is cut short or malformed.
_STUMBLES = (StopIteration, IndexError, ValueError, KeyError, RecursionError)
_SPELLINGS = {
    r"\mathbbm": r"\mathbb",
    r"\mathds": r"\mathbb",
    r"\pmb": r"\boldsymbol",
    r"\textnormal": r"\text",
}
_SPELLINGS |= dict.fromkeys(
    (r"\nonumber", r"\notag", r"\qedhere", r"\allowbreak", r"\hfill", r"\displaystyle"), ""
)
_SPELLINGS |= dict.fromkeys((r"\mathop", r"\mathrel", r"\mathbin", r"\mathord", r"\mathclap", r"\limits"), "")
_WITH_ARGUMENT = (
    r"\href",
    r"\url",
    r"\style",
    r"\class",
    r"\intertext",
    r"\hspace",
    r"\phantom",
    r"\vphantom",
)
_NESTING = dict.fromkeys(("{", r"\left", r"\begin", "(", "[", r"\{"), 1)
_NESTING |= dict.fromkeys(("}", r"\right", r"\end", ")", "]", r"\}"), -1)
_BREAKS = (
    "=",
    ":=",
    "<",
    ">",
    "+",
    "-",
    r"\propto",
    r"\le",
    r"\leq",
    r"\ge",
    r"\geq",
    r"\approx",
    r"\cdot",
    r"\times",
)
# Nothing else of an author's reaches the page: no link, style or class.
_ATTRIBUTES = {"stretchy", "fence", "form", "accent", "linethickness", "minsize", "maxsize", "width"}
_ATTRIBUTES |= {"columnalign", "mathvariant", "notation", "movablelimits"}


def _terms(latex: str) -> list[str]:
    """The formula without its alignment, cut where a narrow screen may break it."""
    raw, place, depth, environments = scan(latex), 0, 0, 0
    terms: list[list[Token]] = [[]]
    while place < len(raw):
        token, place = raw[place], place + 1
        before = terms[-1][-1].text if terms[-1] else ""
        environments += (token.text == r"\begin") - (token.text == r"\end")
        if token.text in _WITH_ARGUMENT:
            place = argument(raw, place)[1]
        elif (
            (token.text, before) == ("*", r"\operatorname")
            or token.text in ("&", "\\\\")
            and not environments
        ):
            continue
        else:
            if (
                token.text in _BREAKS
                and not depth
                and before not in ("^", "_")
                and spelled(terms[-1]).strip() not in ("", *_BREAKS)
            ):
                terms.append([])
            depth += 0 if before in (r"\left", r"\right") else _NESTING.get(token.text, 0)
            terms[-1].append(token._replace(text=_SPELLINGS.get(token.text, token.text)))
    return [("{}" if number else "") + spelled(term) for number, term in enumerate(terms)]


def for_mathjax(latex: str) -> str:
    try:
        return " ".join(rf"\(\displaystyle {html.escape(term)}\)" for term in _terms(latex))
    except Unreadable:
        return f"<code>{html.escape(latex)}</code>"


def as_mathml(latex: str) -> str:
    """What cannot be drawn is shown as its source."""
    try:
        # The library sets a lone \mathrm letter in italics.
        drawn = [
            convert_to_element(re.sub(r"\\mathrm\{(\w)\}", r"{\\rm \1}", term)) for term in _terms(latex)
        ]
    except (*_REFUSALS, *_STUMBLES):
        return f"<code>{html.escape(latex)}</code>"
    for math in drawn:
        for element in math.iter():
            _restrict(element)
        math.set("displaystyle", "true")
    return " ".join(tostring(math, encoding="unicode", short_empty_elements=False) for math in drawn)


def _restrict(element: Element) -> None:
    """Keeps to MathML Core, which has Unicode's bold and script letters in place of `mathvariant`."""
    element.attrib = {name: value for name, value in element.attrib.items() if name in _ATTRIBUTES}
    style = element.get("mathvariant", "normal").upper().replace("BOLD-", "BOLD ")
    text = html.unescape(element.text or "")
    element.text = text if style == "NORMAL" else "".join(_styled(character, style) for character in text)
    if text in ("|", "\u2016") and not element.get("fence"):
        element.attrib |= {"lspace": "0.1em", "rspace": "0.1em"}


def _styled(character: str, style: str) -> str:
    letter = re.sub(r"^(LATIN|GREEK) |LETTER ", "", unicodedata.name(character, ""))
    for name in (f"MATHEMATICAL {style} {letter}", f"{style} {letter}", f"MATHEMATICAL BOLD {letter}"):
        try:
            return unicodedata.lookup(name)
        except KeyError:
            continue
    return character
