"""Maxima as a peer: one process, which is replaced when a job overruns."""

import re
import select
import subprocess
from typing import Any

import sympy as sp

REPEATS = 10
_NAMES = {
    "Integral": "integrate",
    "Sum": "sum",
    "oo": "inf",
    "pi": "%pi",
    "Abs": "abs",
    "besseli": "bessel_i",
}
# With no one to answer its questions about signs, Maxima would ask for ever.
_START = ':lisp (defun retrieve (&rest question) (merror "asked"))\ndisplay2d: false$ load(simplify_sum)$\n'


def written(expr: Any) -> str:
    text = re.sub(
        r"(Integral|Sum)\((.*?), \((\w+), ([^,]+), ([^,]+?)\)\)(?=$| \+)", r"\1(\2, \3, \4, \5)", str(expr)
    )
    return re.sub(r"\w+", lambda word: _NAMES.get(word[0], word[0]), text).replace("**", "^")


class Maxima:
    def __init__(self, limit: float) -> None:
        self.limit = limit
        self.process: Any = None

    def seconds(self, integral: Any, region: Any) -> float | None:
        """The processor time for one closed form, or None if Maxima finds none."""
        bounds = sp.And.make_args(min(sp.Or.make_args(region), key=str))
        facts = [c for c in bounds if isinstance(c, sp.Gt | sp.Lt | sp.Ge | sp.Le)]
        facts += [sp.Gt(s, 0, evaluate=False) for s in integral.free_symbols if s.is_positive]
        if self.process is None:
            self.process = subprocess.Popen(
                ["maxima", "--very-quiet"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
            )
            self._ask(_START, 60)
        output = self._ask(
            f"supcontext(own)$ assume({', '.join(map(written, facts))})$\n"
            f"job() := simplify_sum({written(integral)})$ r: errcatch(job())$ start: elapsed_run_time()$\n"
            "if r # [] and freeof(nounify(integrate), nounify(sum), nounify(limit), r)\n"
            f'then (thru {REPEATS} do job(), print("took", (elapsed_run_time() - start) / {REPEATS}))$\n'
            "killcontext(own)$ kill(job)$\n",
            self.limit,
        )
        found = re.search(r"took ([\d.e-]+)", output)
        # Its clock counts hundredths of a second.
        return max(float(found[1]), 0.01 / REPEATS) if found else None

    def _ask(self, script: str, limit: float) -> str:
        self.process.stdin.write(f'{script}print(sconcat("fini", "shed"))$\n'.encode())
        output = b""
        while b"finished" not in output:
            if not select.select([self.process.stdout], [], [], limit)[0] or not (
                more := self.process.stdout.read(65_536)
            ):
                self.close()
                return ""
            output += more
        return output.decode()

    def close(self) -> None:
        if self.process is not None:
            self.process.kill()
            self.process.communicate()
            self.process = None
