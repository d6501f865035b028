"""LaTeX for a browser: as MathML that latex2mathml draws, or as source for a notebook's MathJax."""

import html
import re
import unicodedata
from xml.etree.ElementTree import Element, tostring

from latex2mathml import exceptions
from latex2mathml.converter import convert_to_element

from symbolic.syntax.macros.table import commands
from symbolic.syntax.scanning import Token, Unreadable, argument, scan, spelled

# The library's own errors have no common base, and it stops with Python's on LaTeX that is cut short.
_REFUSALS: tuple[type[Exception], ...] = (
    *(kind for kind in vars(exceptions).values() if isinstance(kind, type) and issubclass(kind, Exception)),
    *(Unreadable, StopIteration, IndexError, ValueError, KeyError, RecursionError),
)
_SPELLINGS = dict.fromkeys(commands("mathbbm mathds"), r"\mathbb")
_SPELLINGS |= {r"\pmb": r"\boldsymbol", r"\textnormal": r"\text", r"\arg": r"\operatorname{arg}"}
_SPELLINGS |= {r"\setminus": r"\backslash", "\\\n": " "}
_SPELLINGS |= dict.fromkeys(commands("nonumber notag qedhere allowbreak hfill limits nolimits"), "")
_SPELLINGS |= dict.fromkeys(commands("mathop mathrel mathbin mathord mathclap"), "")
_WITH_ARGUMENT = commands("href url style class intertext hspace phantom vphantom")
_NESTING = dict.fromkeys(commands("left begin {") | set("{(["), 1)
_NESTING |= dict.fromkeys(commands("right end }") | set("})]"), -1)
_BREAKS = commands("propto le leq ge geq approx cdot times") | {"=", ":=", "<", ">", "+", "-"}
# Nothing else of an author's reaches the page: no link, style or class.
_ATTRIBUTES = {"stretchy", "fence", "form", "accent", "linethickness", "minsize", "maxsize", "width"}
_ATTRIBUTES |= {"columnalign", "mathvariant", "notation", "movablelimits"}


def _plain(latex: str) -> list[Token]:
    """The formula without its alignment, in commands that both MathJax and the library know."""
    raw, tokens, place, environments = scan(latex), [], 0, 0
    while place < len(raw):
        token, place = raw[place], place + 1
        environments += (token.text == r"\begin") - (token.text == r"\end")
        starred = token.text == "*" and spelled(tokens[-1:]) == r"\operatorname"
        if token.text in _WITH_ARGUMENT:
            place = argument(raw, place)[1]
        elif not starred and (environments or token.text not in ("&", "\\\\")):
            tokens.append(token._replace(text=_SPELLINGS.get(token.text, token.text)))
    return tokens


def _terms(latex: str, display: bool) -> list[str]:
    """A display is cut where a narrow screen may break it."""
    terms, depth, before = [""], 0, "="
    for token in _plain(latex):
        if display and token.text in _BREAKS and not depth and before not in ("^", "_", *_BREAKS):
            terms.append("{}")
        depth += 0 if before in (r"\left", r"\right") else _NESTING.get(token.text, 0)
        terms[-1] += token.text
        before = token.text.strip() or before
    return terms


def for_mathjax(latex: str, display: bool) -> str:
    try:
        style = r"\displaystyle " * display
        return " ".join(rf"\({style}{html.escape(term)}\)" for term in _terms(latex, display))
    except Unreadable:
        return f"<code>{html.escape(latex)}</code>"


def as_mathml(latex: str, display: bool) -> str:
    """What cannot be drawn is shown as its source."""
    try:
        drawn = [
            convert_to_element(_for_the_library(term), display="block") for term in _terms(latex, display)
        ]
    except _REFUSALS:
        return f"<code>{html.escape(latex)}</code>"
    for math in drawn:
        for element in math.iter():
            _restrict(element)
        math.set("displaystyle", str(display).lower())
    return "".join(tostring(math, encoding="unicode", short_empty_elements=False) for math in drawn)


def _for_the_library(latex: str) -> str:
    """It sets a lone \\mathrm letter in italics, and needs braces around a matrix that has a script."""
    latex = re.sub(r"\\mathrm\{(\w)\}", r"{\\rm \1}", latex)
    return re.sub(r"\\end\{\w+\}", r"\g<0>}", re.sub(r"\\begin\{\w+\}", r"{\g<0>", latex))


def _restrict(element: Element) -> None:
    """Keeps to MathML Core, which has Unicode's bold and script letters in place of `mathvariant`."""
    element.attrib = {name: value for name, value in element.attrib.items() if name in _ATTRIBUTES}
    style = element.get("mathvariant", "normal").upper().replace("BOLD-", "BOLD ")
    text = html.unescape(element.text or "")
    text = "\u223c" if text == "~" and not element.get("stretchy") else text
    element.text = text if style == "NORMAL" else "".join(_styled(character, style) for character in text)
    # Chromium leaves no space around a name such as log, and too much around a bar.
    is_name = element.tag in ("mi", "mo") and len(text) > 1 and text.isalpha()
    if is_name or text in ("|", "\u2016") and not element.get("fence"):
        element.tag = "mo"
        element.attrib |= {"lspace": "0.12em", "rspace": "0.12em"}
    elif element.tag == "mtext":
        # A sign before text would be spaced as if nothing followed it.
        element.tag, element.attrib = "mi", {"mathvariant": "normal"}


def _styled(character: str, style: str) -> str:
    letter = re.sub(r"^(LATIN|GREEK) |LETTER ", "", unicodedata.name(character, ""))
    for name in (f"MATHEMATICAL {style} {letter}", f"{style} {letter}", f"MATHEMATICAL BOLD {letter}"):
        try:
            return unicodedata.lookup(name)
        except KeyError:
            continue
    return character
