"""Names in print: no two symbols look alike, and what is not mathematics stays text."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import count
from typing import Any

import sympy as sp

from symbolic.algebra.types import Symbol

GREEK = {letter: unicodedata.name(letter).split()[-1].lower() for letter in "αβγδεζηθικμνξπρστυφχψω"}
GREEK |= {"λ": "lambda"}
GREEK |= {letter: GREEK[letter.lower()].capitalize() for letter in "ΓΔΘΛΞΠΣΥΦΨΩ"}
GREEK |= {"ϑ": "vartheta", "ϕ": "varphi", "ϵ": "varepsilon"}
_LETTERS = {name: rf"\{name}" for name in (*GREEK.values(), "ell")}
_LETTERS |= {letter: _LETTERS[name] for letter, name in GREEK.items()}
_LETTERS |= dict.fromkeys(("lam", "lamda"), r"\lambda")

# MathJax reads no escapes inside \text, so these are set in math mode.
_SIGNS = {character: rf"\{character}" for character in "%&#_${}"}
_SIGNS |= {letter: rf"{{\{name}}}" for letter, name in GREEK.items()}
_SIGNS |= {character: f"{{{character}}}" for character in "<>|*"}
_COMMANDS = {"\\": "backslash", "~": "sim", "^": "wedge", "`": "prime", '"': r"prime\prime", "√": "surd"}
_COMMANDS |= {
    "∝": "propto",
    "∞": "infty",
    "≤": "le",
    "≥": "ge",
    "≠": "ne",
    "∫": "int",
    "∑": "sum",
    "∏": "prod",
}
_COMMANDS |= {"·": "cdot", "×": "times", "→": "to", "↦": "mapsto", "⟺": "iff", "∈": "in", "ℝ": "mathbb{R}"}
_COMMANDS |= {"…": "dots", "∇": "nabla", "∂": "partial"}
_SIGNS |= {character: rf"{{\{command}}}" for character, command in _COMMANDS.items()}
_SIGNS |= {"−": "{-}", "²": "{}^2"}
_SIGNS |= {chr(0x2080 + digit): f"{{}}_{digit}" for digit in range(10)}
_PUNCTUATION = str.maketrans("‘’–—", "''--")

_NAME = re.compile(
    r"(?P<stem>[^\W\d_]+?)(?:_?(?P<accent>bar|hat|tilde))?(?P<digits>[0-9]*)(?P<rest>(?:[_,][^\W_]+)*)_?"
    r"(?P<primes>'*)"
)


def prose(words: str) -> str:
    """Any text as math-mode LaTeX that shows it literally, in pdflatex, MathJax and KaTeX alike."""
    pieces = []
    for character in re.sub(r"\s", " ", words).translate(_PUNCTUATION):
        if character in _SIGNS:
            pieces.append(f"}}{_SIGNS[character]}\\text{{")
        elif " " <= character <= "~" or _is_accented(character):
            pieces.append(character)
        else:
            pieces.append(f"[U+{ord(character):04X}]")
    return f"\\text{{{''.join(pieces)}}}".replace(r"\text{}", "")


def _is_accented(character: str) -> bool:
    return "À" <= character <= "ÿ" and bool(unicodedata.decomposition(character)) or character in "ßæøÆØ"


def typeset(name: str) -> str:
    """n0 is n_0, theta_hat has a hat, rate is upright, and a%b is text."""
    bare = re.sub(r"\\(bar|hat|tilde)\{(\\?\w+)\}", r"\2_\1", name)
    bare = re.sub(r"_\{([\w,]+)\}", r"_\1", bare)
    bare = re.sub(r"\\([A-Za-z]+)", lambda m: m[1] if m[1] in _LETTERS else m[0], bare)
    match = _NAME.fullmatch(bare)
    if match is None or match["accent"] and len(match["stem"]) > 1 and match["stem"] not in _LETTERS:
        return prose(name) or r"\square"
    stem = _word(match["stem"])
    if match["accent"]:
        stem = rf"\{match['accent']}{{{stem}}}"
    below = ",".join(_word(part) for part in (match["digits"], *re.split("[_,]", match["rest"])) if part)
    return stem + match["primes"] + (f"_{braced(below)}" if below else "")


def _word(word: str) -> str:
    if word in _LETTERS:
        return _LETTERS[word]
    if not word.isascii():
        return prose(word)
    return word if len(word) == 1 or word.isdigit() else rf"\mathrm{{{word}}}"


def braced(script: str) -> str:
    return script if len(script) == 1 else f"{{{script}}}"


def contents(thing: Any) -> Iterator[Any]:
    """The SymPy objects held by an expression, a law, a step, or a collection of them."""
    if isinstance(thing, sp.Basic):
        yield thing
    elif isinstance(thing, list | tuple | sp.MatrixBase):
        for item in thing:  # pyright: ignore[reportGeneralTypeIssues]
            yield from contents(item)
    elif isinstance(thing, dict):
        yield from contents([*thing, *thing.values()])
    elif hasattr(thing, "__dict__") and not callable(thing):
        yield from contents([value for key, value in vars(thing).items() if not key.startswith("_")])


class Names:
    """A display name for each symbol in one piece of output."""

    def __init__(self, scope: Any, spell: Callable[[str], str], vary: Callable[[str, int], str]) -> None:
        self._spell, self._vary = spell, vary
        self._names: dict[Symbol, str] = {}
        self._taken: set[str] = set()
        symbols, labels = set(), set()
        for expr in contents(scope):
            self._gather(expr, frozenset(), symbols, labels)
        for symbol in sorted(symbols, key=_seniority):
            self.of(symbol)
        # x and x[i] may share a letter; two arrays may not.
        self._labels: dict[Symbol, str] = {}
        for label in sorted(labels, key=_seniority):
            self._labels[label] = next(n for n in self._choices(label) if n not in self._labels.values())

    def _gather(self, expr: Any, bound: frozenset[Symbol], symbols: set[Symbol], labels: set[Symbol]) -> None:
        if getattr(expr, "is_Indexed", False):
            labels.add(expr.base.label)
            if all(index.is_Atom for index in expr.indices):
                self._taken.add(self._spell(f"{expr.base.label}_{'_'.join(map(str, expr.indices))}"))
            parts = expr.indices
        elif isinstance(expr, sp.Symbol | sp.MatrixSymbol):
            symbols.update({expr} - bound)
            return
        else:
            parts = expr.args
            if expr is sp.pi:
                self._taken.add(self._spell("pi"))
            if hasattr(expr, "limits"):
                bound |= {limit[0] for limit in expr.limits if isinstance(limit[0], sp.Dummy)}
            if isinstance(expr, sp.Lambda):
                bound |= set(expr.variables)
        for part in parts:
            if isinstance(part, sp.Basic):
                self._gather(part, bound, symbols, labels)

    def release(self, indices: Iterable[Symbol]) -> None:
        """Let sums use the letters of these indices too, which stand in none of their formulas."""
        self._taken -= {self.of(index) for index in indices}

    def _choices(self, symbol: Symbol) -> Iterator[str]:
        name = "u" if symbol.name.startswith("Dummy_") else symbol.name
        yield self._spell(name)
        if isinstance(symbol, sp.Dummy) and name in ("i", "j", "k"):
            yield from "jkl"
        yield from (self._spell(self._vary(name, attempt)) for attempt in count(1))

    def of(self, symbol: Symbol) -> str:
        if symbol not in self._names:
            self._names[symbol] = name = next(n for n in self._choices(symbol) if n not in self._taken)
            self._taken.add(name)
        return self._names[symbol]

    def of_array(self, base: Any) -> str:
        return self._labels.get(base.label) or self._spell(str(base.label))

    def uses(self, name: str) -> bool:
        return name in self._taken

    @contextmanager
    def binding(self, limits: Any) -> Iterator[None]:
        """Inside a sum or an integral. A dummy's name is free again after it."""
        fresh = [v for v, *_ in limits if isinstance(v, sp.Dummy) and v not in self._names]
        released = {self._names[v] for v, *_ in limits if v in self._names} - self._taken
        self._taken |= released
        yield
        self._taken -= released
        for variable in fresh:
            self._taken.discard(self._names.pop(variable, ""))


def _seniority(symbol: Symbol) -> tuple[Any, ...]:
    return (getattr(symbol, "dummy_index", 0), symbol.name, sorted(symbol.assumptions0.items()))
