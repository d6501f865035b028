"""The matrix prover on textbook claims, with no evaluator to veto it."""

import re
from pathlib import Path

import pytest

import symbolic as sy
from symbolic.proving import decide

DECLARATIONS = {
    r"x u v w \mu": r"{} \in \mathbb{{R}}^d",
    "x_i": r"{} \in \mathbb{{R}}^d",
    "y": r"{} \in \mathbb{{R}}^n",
    "X": r"{} \in \mathbb{{R}}^{{n \times d}}",
    "A B C D P S": r"{} \in \mathbb{{R}}^{{d \times d}}",
    "R": r"{} \in \mathbb{{R}}^{{n \times n}}",
    "P S R": r"{} \succ 0",
    r"\lambda \sigma": "{} > 0",
    "p q r t": r"{} \in \mathbb{{R}}",
}


def claims(section):
    text = (Path(__file__).parent / "cases" / "matrix_identities.txt").read_text(encoding="utf-8")
    return text.partition(f"[{section}]\n")[2].partition("\n[")[0].splitlines()


def checked(line):
    claim, *rest = line.split(" ;; ")
    letters = set(
        re.findall(
            r"\\(?:begin|end|operatorname|math\w+|text)\{\w+\}|\\[a-zA-Z]+|x_i|[a-zA-Z]",
            line.replace(";; wrt", ""),
        )
    )
    if "x_i" in letters:
        letters.discard("x")
    given = [
        form.format(name) for names, form in DECLARATIONS.items() for name in names.split() if name in letters
    ]
    wrt = [part.removeprefix("wrt ") for part in rest if part.startswith("wrt ")]
    return sy.check(
        claim, given=given + [part for part in rest if not part.startswith("wrt ")], wrt=wrt, timeout=60
    )


@pytest.fixture(autouse=True)
def no_evaluator(monkeypatch):
    monkeypatch.setattr(decide, "_witness", lambda *_, **__: None)


@pytest.mark.parametrize("line", claims("true"))
def test_a_true_claim_is_proved(line):
    assert checked(line).status == "proved"


@pytest.mark.parametrize("line", claims("false"))
def test_a_false_claim_is_not_proved(line):
    assert checked(line).status == "undecided"


@pytest.mark.parametrize(
    ("line", "needs"),
    [
        (r"A^{-1} A = I", "det(A) != 0"),
        (r"\nabla_x x^\top A x = 2 A x", "A = A'"),
        (r"\int \exp(-x^\top A x) \, dx = \pi^{d/2} |A|^{-1/2} ;; \det A > 0", "A is positive definite"),
    ],
)
def test_what_is_not_given_is_listed(line, needs):
    assert checked(line).reason.endswith(f"only if {needs}")
