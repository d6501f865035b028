"""`symbolic table`: the conjugate priors of the catalogue."""

import argparse
from typing import Any

from symbolic.commands.listing import catalogued


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("names", nargs="*", metavar="NAME", help="families of the catalogue (default: all)")
    parser.add_argument("--format", choices=["latex", "markdown", "text"], default="latex")
    parser.add_argument("--document", action="store_true", help="with --format latex, a complete file")


def run(arguments: argparse.Namespace) -> int:
    from symbolic.families import CATALOGUE
    from symbolic.printing.derivation import as_document
    from symbolic.printing.tables import as_latex, as_markdown, as_text

    makers = [catalogued(name) for name in arguments.names or CATALOGUE]
    rows = {make.__name__.replace("_", " "): _row(make()) for make in makers}
    table = {"latex": as_latex, "markdown": as_markdown, "text": as_text}[arguments.format](rows)
    print(as_document(table) if arguments.document and arguments.format == "latex" else table)
    return 0


def _row(family: Any) -> dict[str, Any]:
    from symbolic.bayes.families.summary import Summary

    found = {key: value for key, (_, value) in Summary(family.conjugate_prior()).rows().items()}
    return {
        "h": family.h,
        "eta": family.eta,
        "T": family.T,
        "A": found["A"],
        "domain": found["domain"],
        "prior": found["prior"] or found["kernel"],
        "proper when": found["proper_when"],
    }
