"""`symbolic derive`: from a family to its conjugate prior and the proof of closure."""

import argparse
import json
from typing import Any

from symbolic.commands.listing import catalogued
from symbolic.deadline import time_limit
from symbolic.errors import SymbolicError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("name", nargs="?", help="a family of the catalogue, in place of --h, --eta and --T")
    add(
        "--h",
        metavar="MEASURE",
        help='the base measure, such as "dirac(0) + dirac(1)" or "lebesgue(0, oo, x)"',
    )
    add("--eta", help="the natural parameter, a function of theta; commas separate components")
    add("--T", help="the sufficient statistic, a function of x")
    add("--x", default="x", help="the name of the observation (default: x)")
    add("--theta", help="the name of the parameter (default: theta, or the only symbol in eta)")
    add(
        "--assume",
        action="append",
        default=[],
        metavar="CONDITION",
        help='such as "sigma > 0"; may be repeated',
    )
    add(
        "--set",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help='a constant of a catalogued family, such as "m=10"',
    )
    add("--n0", help="the prior's count (default: the symbol n0)")
    add("--x0", help="the prior's mean of T (default: the symbol x0)")
    add("--data", help='observations to update with, such as "1, 0, 1"')
    add("--format", choices=["text", "latex", "markdown", "json"], default="text")
    add(
        "--level",
        choices=["brief", "full"],
        help="show the steps at this level of detail (LaTeX and Markdown always do)",
    )
    add("--document", action="store_true", help="with --format latex, a complete file")
    add(
        "--timeout",
        type=float,
        metavar="SECONDS",
        help="the time for everything (default: 10 for each result)",
    )


def run(arguments: argparse.Namespace) -> int:
    if arguments.timeout is None:
        print(_report(arguments))
    else:
        with time_limit(arguments.timeout):
            print(_report(arguments))
    return 0


def _report(arguments: argparse.Namespace) -> str:
    from symbolic.bayes.families.summary import Summary
    from symbolic.elaboration.plain import parse_expression
    from symbolic.printing.latex import latex
    from symbolic.printing.text import text

    symbols: dict[str, Any] = {}
    family = _from_catalogue(arguments, symbols) if arguments.name else _from_parts(arguments, symbols)
    n0, x0, data = (
        value and parse_expression(value, symbols) for value in (arguments.n0, arguments.x0, arguments.data)
    )
    summary = Summary(
        family.conjugate_prior(n0, x0),
        None if arguments.data is None else data if isinstance(data, list) else [data],
    )
    level = arguments.level or "brief"
    if arguments.format == "latex":
        return summary.derivation.latex(level, document=arguments.document)
    if arguments.format == "markdown":
        return summary.derivation.markdown(level)
    rows = summary.rows()
    if arguments.format == "json":
        plain = {
            key: value if value is None or isinstance(value, str) else text(value, exact=True)
            for key, (_, value) in rows.items()
        }
        typeset = {
            key: latex(value)
            for key, (_, value) in rows.items()
            if value is not None and not isinstance(value, str)
        }
        return json.dumps({**plain, "latex": typeset}, indent=2)
    lines = [
        f"{label:<14}{value if isinstance(value, str) else text(value)}"
        for label, value in rows.values()
        if value is not None
    ]
    return "\n".join(lines + (["", summary.derivation.text(level)] if arguments.level else []))


def _from_catalogue(arguments: argparse.Namespace, symbols: dict[str, Any]) -> Any:
    from symbolic.bayes.families.family import ExponentialFamily
    from symbolic.elaboration.plain import parse_condition, parse_expression

    if arguments.h or arguments.eta or arguments.T or arguments.theta:
        raise SymbolicError("give a family's name or its --h, --eta and --T, but not both")
    constants = {}
    for setting in arguments.set:
        name, equals, value = setting.partition("=")
        if not equals:
            raise SymbolicError(f"--set takes NAME=VALUE, not {setting!r}")
        constants[name.strip()] = parse_expression(value, symbols)
    family = catalogued(arguments.name)(**constants)
    symbols.update({symbol.name: symbol for symbol in family.free_symbols})
    given = [family.given, *(parse_condition(condition, symbols) for condition in arguments.assume)]
    return (
        ExponentialFamily(family.h, family.eta, family.T, family.x, family.theta, given)
        if arguments.assume
        else family
    )


def _from_parts(arguments: argparse.Namespace, symbols: dict[str, Any]) -> Any:
    from symbolic.algebra.inputs import listed
    from symbolic.bayes.families.family import ExponentialFamily
    from symbolic.elaboration.plain import parse_condition, parse_expression, parse_measure

    if missing := [f"--{name}" for name in ("h", "eta", "T") if not getattr(arguments, name)]:
        raise SymbolicError(
            f"{' and '.join(missing)} must be given, or the name of a family from `symbolic list`"
        )
    if arguments.set:
        raise SymbolicError("--set is for a family of the catalogue; write the value into --h, --eta or --T")
    x = parse_expression(arguments.x, symbols)
    theta = arguments.theta and parse_expression(arguments.theta, symbols)
    h, eta, T = (
        parse_measure(arguments.h, symbols),
        parse_expression(arguments.eta, symbols),
        parse_expression(arguments.T, symbols),
    )
    if not arguments.theta:
        found = sorted(
            {s for component in listed(eta) for s in component.free_symbols} - set(listed(x)), key=str
        )
        theta = [s for s in found if s.name.startswith("theta")] or found
        if len(theta) != 1 and theta is found:
            raise SymbolicError(
                "say with --theta which symbols of eta are the parameter; "
                f"it has {', '.join(map(str, found)) or 'none'}"
            )
    return ExponentialFamily(
        h, eta, T, x, theta, [parse_condition(condition, symbols) for condition in arguments.assume]
    )
