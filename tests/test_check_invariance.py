"""What changes no mathematics changes no verdict, and what does change it is not proved."""

import random
import re

import pytest
import sympy as sp

import symbolic as sy

# Each is true, with <a>, <b> and <c> for letters. The second part of each is the same side with a slip.
STEPS = [
    (
        r"(<a> + <b>)^2 - <c> = (<a> + <b>) (<a> + <b>) - <c> = %s",
        r"<a>^2 + 2 <a> <b> + <b>^2 - <c>",
        r"<a>^2 + <b>^2 - <c>",
    ),
    (
        r"\int_0^\infty <a>^{<b> - 1} e^{-<c> <a>} \, d<a> = %s",
        r"\frac{\Gamma(<b>)}{<c>^{<b>}}",
        r"\frac{\Gamma(<b>)}{<c>^{<b> + 1}}",
    ),
    (
        r"\frac{d}{d<a>} \left( <b> \log <a> - <c> <a> \right) = %s",
        r"\frac{<b>}{<a>} - <c>",
        r"\frac{<b>}{<a>} + <c>",
    ),
    (
        r"p(<a> \mid <b>, <c>) = %s",
        r"\frac{p(<b> \mid <a>, <c>) p(<a> \mid <c>)}{p(<b> \mid <c>)}",
        r"\frac{p(<b> \mid <a>, <c>) p(<a> \mid <c>)}{p(<c> \mid <b>)}",
    ),
    (
        r"\sum_{i=1}^n (<a>_i - <b>)^2 = %s",
        r"\sum_{i=1}^n <a>_i^2 - 2 <b> \sum_{i=1}^n <a>_i + n <b>^2",
        r"\sum_{i=1}^n <a>_i^2 - 2 <b> \sum_{i=1}^n <a>_i + <b>^2",
    ),
]
LETTERS = [*"abcrsuvwxyz", r"{\alpha}", r"{\beta}", r"{\theta}", r"{\lambda}", r"{\mu}", r"{\tau}"]
OPENINGS = ["We have", "A short calculation gives", "Es gilt", "Hence, after a good lunch,", ""]


def lettered(text, rng):
    letters = dict(zip("abc", rng.sample(LETTERS, 3), strict=True))
    return re.sub(r"<(\w)>", lambda match: letters[match[1]].strip("{}") + " ", text)


@pytest.mark.parametrize(("step", "right", "wrong"), STEPS, ids=range(len(STEPS)))
def test_letters_and_idle_words_change_no_verdict(step, right, wrong):
    rng = random.Random(step)
    for side, expected in [(right, {"proved", "conditional"}), (wrong, {"refuted"})]:
        texts = [rf"{rng.choice(OPENINGS)} \[ {lettered(step % side, rng)} \]" for _ in range(4)]
        outcomes = {tuple(s.status for s in sy.check_text(text, timeout=30).steps) for text in texts}
        assert len(outcomes) == 1, texts
        assert outcomes.pop()[-1] in expected, texts


a, b, c = sp.symbols("a b c", positive=True)
# The tokens of a true equation, as LaTeX and as Python.
TOKENS = {"{": "(", "}": ")", "(": "(", ")": ")", "^": "**", r"\cdot": "*", r"\log": "log", r"\exp": "exp"}
EQUATIONS = [
    r"( a + b ) ^ { 2 } - c = a ^ { 2 } + 2 \cdot a \cdot b + b ^ { 2 } - c",
    r"\log ( a ^ { b } \cdot \exp ( - c \cdot a ) ) = b \cdot \log ( a ) - a \cdot c",
    r"( a \cdot b ) ^ { c + 1 } = a ^ { c } \cdot b ^ { c + 1 } \cdot a",
]
SWAPS = [["a", "b", "c", "1", "2"], ["+", "-"], [r"\log", r"\exp"]]


@pytest.mark.parametrize("equation", EQUATIONS, ids=range(len(EQUATIONS)))
def test_a_step_with_one_token_changed_is_proved_only_if_it_is_still_true(equation):
    tokens, rng = equation.split(), random.Random(equation)
    places = [(n, group) for n, token in enumerate(tokens) for group in SWAPS if token in group]
    assert sy.check(equation, "a, b, c > 0", timeout=30)
    for place, group in rng.sample(places, 10):
        mutant = [*tokens[:place], rng.choice([t for t in group if t != tokens[place]]), *tokens[place + 1 :]]
        left, right = " ".join(TOKENS.get(token, token) for token in mutant).split("=")
        gap = sp.sympify(f"({left}) - ({right})", {"a": a, "b": b, "c": c})
        is_true = abs(gap.evalf(30, subs={a: 0.37, b: 1.91, c: 2.23})) < 1e-12
        assert sy.check(" ".join(mutant), "a, b, c > 0", timeout=30).status == (
            "proved" if is_true else "refuted"
        )
