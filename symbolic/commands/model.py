"""`symbolic model`: the conditional laws of a model written as text."""

import argparse
import json
import sys
from pathlib import Path
from typing import Any

from symbolic.errors import SymbolicError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", help="the model's text; - for standard input")
    add(
        "variables",
        nargs="*",
        metavar="VARIABLE",
        help='such as mu, "theta[j]" or, jointly, "mu, tau" (default: each random variable in turn)',
    )
    add(
        "--without",
        action="append",
        default=[],
        metavar="NAMES",
        help="variables to integrate out, with commas between; may be repeated",
    )
    add("--format", choices=["text", "latex", "markdown", "json"], default="text")
    add("--level", choices=["brief", "full"], help="show the derivations, at this level of detail")
    add("--document", action="store_true", help="with --format latex, a complete file")
    add("--timeout", type=float, metavar="SECONDS", help="the time for each law (default: 10)")


def run(arguments: argparse.Namespace) -> int:
    from symbolic.printing.derivation import Derivation
    from symbolic.printing.latex import latex
    from symbolic.printing.text import text
    from symbolic.syntax.model_grammar import split_variables

    model = _read(arguments.file, arguments.timeout)
    without = [name for names in arguments.without for name in split_variables(names)]
    queries = [split_variables(words) for words in arguments.variables] or [
        [variable] for variable in model.variables if variable.partition("[")[0] not in without
    ]
    laws = [model.conditional(*query, without=without) for query in queries]
    if arguments.format == "json":
        rows = (
            {
                "of": query,
                "without": without,
                "law": type(law).__name__,
                "parameters": {
                    name: text(value, exact=True) for name, value in getattr(law, "_given", {}).items()
                },
                "text": text(law, exact=True),
                "latex": latex(law),
            }
            for query, law in zip(queries, laws, strict=True)
        )
        print(json.dumps(list(rows), indent=2))
        return 0
    steps = [
        step
        for law in laws
        for step in (law.derivation.steps if arguments.level else [law.derivation.conclusion])
    ]
    derivation, level = Derivation("The conditional laws", steps), arguments.level or "brief"
    if arguments.format == "latex":
        print(derivation.latex(level, document=arguments.document))
    elif arguments.format == "markdown":
        print(derivation.markdown(level))
    elif arguments.level:
        print("\n\n".join(law.derivation.text(level) for law in laws))
    else:
        print("\n".join(f"{text(step.left)} ~ {text(step.right)}" for step in steps))
    return 0


def _read(name: str, timeout: float | None) -> Any:
    from symbolic.bayes.models.model import Model
    from symbolic.bayes.models.networks.reading import Misread

    try:
        source = sys.stdin.read() if name == "-" else Path(name).read_text(encoding="utf-8-sig")
    except (OSError, UnicodeDecodeError) as error:
        raise SymbolicError(
            f"cannot read {name}: {getattr(error, 'strerror', 'it is not UTF-8 text')}"
        ) from None
    try:
        return Model.parse(source, timeout)
    except Misread as error:
        raise SymbolicError(f"{name}:{error.line}:{error.column}: {error.why}") from None
