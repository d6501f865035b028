"""Tables of mathematics: a named row for each thing, and a column for each of its results."""

from typing import Any

import sympy as sp

from symbolic.printing.derivation import PAGE
from symbolic.printing.latex import Latex, latex
from symbolic.printing.lines import broken
from symbolic.printing.names import prose
from symbolic.printing.text import text

Rows = dict[str, dict[str, Any]]


def _words(value: Any) -> Any:
    return "always" if value is sp.true else "never" if value is sp.false else value


def as_text(rows: Rows) -> str:
    blocks = (
        [name, *(f"  {column:<13}{text(_words(value))}" for column, value in row.items())]
        for name, row in rows.items()
    )
    return "\n\n".join(map("\n".join, blocks))


def as_markdown(rows: Rows) -> str:
    columns = ["family", *next(iter(rows.values()))]
    # A bar would end the cell.
    cells = [
        [name, *(f"${latex(_words(v))}$".replace("|", r"\vert ") for v in row.values())]
        for name, row in rows.items()
    ]
    return "\n".join(f"| {' | '.join(line)} |" for line in (columns, ["---"] * len(columns), *cells))


def as_latex(rows: Rows) -> str:
    """No page is wide enough for all the columns, so each row is a block, one result under another."""
    blocks = []
    for name, row in rows.items():
        printer, lines = Latex(list(row.values()), room=PAGE - 22), []
        for column, value in row.items():
            first, *others = broken(printer.doprint(_words(value)), PAGE - 18)
            label = latex(sp.Symbol(column)) if len(column) < 4 else prose(column)
            lines += [rf"\makebox[6em][l]{{${label}$}} & {first}", *(rf"& \quad {line}" for line in others)]
        body = " \\\\\n".join(lines)
        heading = rf"\hrule\smallskip\textbf{{{name.capitalize()}}}\par\smallskip"
        blocks.append(
            f"\\par\\noindent\\begin{{minipage}}{{\\linewidth}}{heading}\n$\\begin{{aligned}}\n{body}\n\\end{{aligned}}$\n\\end{{minipage}}\\par\\medskip"
        )
    return "\n".join(blocks)
