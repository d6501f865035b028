"""A and the prior's normaliser, beside plain SymPy and, where it is installed, Maxima.

A peer is handed the integral, simplified, and Maxima also the region where it converges. It counts as done
if no integral or sum is left in its answer; whether the answer is right is not checked.
"""

import json
import multiprocessing
import re
import shutil
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import sympy as sp

import symbolic as sy
from benchmarks.timing import heading, row, seconds
from symbolic.algebra.scalar.tidying import tidy_exp
from symbolic.families import CATALOGUE
from symbolic.integration.integral import as_written, on_support

LIMIT = 5
KINDS = {"dirac": sy.Dirac, "lebesgue": sy.Lebesgue, "counting": sy.Counting}


def case_families() -> Iterator[Callable[[], Any]]:
    for case in json.loads(
        (Path(__file__).parent.parent / "tests/cases/families.json").read_text(encoding="utf-8")
    ):
        names = {
            name: sp.Symbol(name, **dict.fromkeys(kind.split(), True))
            for name, kind in case["symbols"].items()
        }
        read = partial(sp.sympify, locals=names, rational=True)
        h = [
            sum(KINDS[p["kind"]](**{k: read(v) for k, v in p.items() if k != "kind"}) for p in parts)
            for parts in case["h"]
        ]
        if case["inside"]:
            yield partial(
                sy.ExponentialFamily, h, *([*map(read, case[key])] for key in ("eta", "T", "x", "theta"))
            )


def jobs(make: Callable[[], Any]) -> Iterator[tuple[str, float, Any, Any]]:
    """Each job that we do in closed form: its kind, our time, the integral and where it converges."""
    family = make()
    if family.A.has(sp.Integral, sp.Sum) or len(family.thetas) > 1:
        return
    ours = seconds(lambda: (lambda fresh: (fresh.domain, fresh.A))(make()))
    integrand = tidy_exp(family.partition.integrand.exp, on_support(family.axes, family.partition.inside))
    yield "A", ours, as_written(integrand, family.axes), family.domain
    prior = family.conjugate_prior()
    if prior.proper_when is not sp.false and prior.has_closed_form:
        both = seconds(lambda: make().conjugate_prior().normalizer)
        yield (
            "normaliser",
            max(both - ours, 1e-3),
            family.generic_prior.integral.written(prior.kernel),
            prior.proper_when,
        )


def _sympy_child(integral: Any, pipe: Any) -> None:
    sp.core.cache.clear_cache()
    start = time.perf_counter()
    try:
        value = sp.piecewise_fold(sp.simplify(integral.doit()))
    except Exception:  # noqa: BLE001 - a peer's failure is a result
        value = integral
    first = value.args[0][0] if isinstance(value, sp.Piecewise) else value
    pipe.send(None if first.has(sp.Integral, sp.Sum) else time.perf_counter() - start)


def sympy_seconds(integral: Any, _: Any) -> float | None:
    ours, theirs = multiprocessing.Pipe()
    child = multiprocessing.Process(target=_sympy_child, args=(integral, theirs))
    child.start()
    result = ours.recv() if ours.poll(LIMIT) else None
    child.kill()
    child.join()
    return result


def _in_maxima(expr: Any) -> str:
    text = re.sub(
        r"(Integral|Sum)\((.*?), \((\w+), ([^,]+), ([^,]+?)\)\)(?=$| \+)", r"\1(\2, \3, \4, \5)", str(expr)
    )
    names = {
        "Integral": "integrate",
        "Sum": "sum",
        "oo": "inf",
        "pi": "%pi",
        "Abs": "abs",
        "besseli": "bessel_i",
    }
    return re.sub(r"\w+", lambda word: names.get(word[0], word[0]), text).replace("**", "^")


def maxima_seconds(integral: Any, region: Any) -> float | None:
    facts = [
        c
        for c in sp.And.make_args(min(sp.Or.make_args(region), key=str))
        if isinstance(c, sp.Gt | sp.Lt | sp.Ge | sp.Le)
    ]
    facts += [sp.Gt(s, 0, evaluate=False) for s in integral.free_symbols if s.is_positive]
    script = (
        # With no one to answer its questions about signs, Maxima would ask for ever.
        ':lisp (defun retrieve (&rest question) (merror "asked"))\n'
        f"display2d: false$ load(simplify_sum)$ assume({', '.join(map(_in_maxima, facts))})$\n"
        f"job() := simplify_sum({_in_maxima(integral)})$ r: errcatch(job())$ start: elapsed_real_time()$\n"
        "if r # [] and freeof(nounify(integrate), nounify(sum), nounify(limit), r)\n"
        'then (thru 10 do job(), print("took", (elapsed_real_time() - start) / 10))$\n'
    )
    try:
        output = subprocess.run(
            ["maxima", "--very-quiet"],
            input=script,
            capture_output=True,
            text=True,
            timeout=4 * LIMIT,
            check=False,
        ).stdout
    except subprocess.TimeoutExpired:
        return None
    found = re.search(r"took ([\d.e-]+)", output)
    return max(float(found[1]), 1e-3) if found else None


def run() -> None:
    peers = {"SymPy": sympy_seconds} | ({"Maxima": maxima_seconds} if shutil.which("maxima") else {})
    # SymPy's first integral and first simplification load modules, which no job should pay for.
    sp.simplify(
        sp.integrate(sp.exp(-(sp.Symbol("x") ** 2)) * sp.Symbol("x") ** sp.S.Half, (sp.Symbol("x"), 0, sp.oo))
    )
    heading("families", "job", "peer", "we solve", "it solves", "our ms", "its ms")
    for title, makers in {"catalogue": CATALOGUE.values(), "test cases": case_families()}.items():
        found = [job for make in makers for job in jobs(make)]
        for kind in ("A", "normaliser"):
            own = [job[1:] for job in found if job[0] == kind]
            for name, peer in peers.items():
                pairs = [(ours, theirs) for ours, *task in own if (theirs := peer(*task)) is not None]
                means = [
                    f"{1e3 * statistics.geometric_mean(column):.1f}" for column in zip(*pairs, strict=True)
                ]
                row(title, kind, name, len(own), len(pairs), *means)
