"""The `symbolic` command, but for `check`, and what holds of the package as a whole."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from symbolic.cli import main
from symbolic.families import CATALOGUE

COIN = ["--h", "dirac(0) + dirac(1)", "--eta", "log(theta/(1-theta))", "--T", "x"]


@pytest.fixture
def derive(capsys):
    def run(*arguments):
        assert main(["derive", *arguments, "--format", "json"]) == 0
        return json.loads(capsys.readouterr().out)

    return run


def python(code, **environment):
    done = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, env=os.environ | environment, check=True
    )
    return done.stdout


def test_the_bernoulli_example(derive):
    found = derive(*COIN)
    assert (found["A"], found["domain"], found["conjugacy"]) == ("-log(1 - theta)", "0 < theta < 1", "proved")
    assert found["prior"] == "Beta(1 + n0*x0, 1 + n0*(1 - x0))"
    assert derive("bernoulli") == found


def test_a_statisticians_spelling(derive):
    found = derive(
        "--h", "lebesgue(0, oo, x^(beta - 1))", "--eta", "-0.1 lambda", "--T", "x", "--assume", "beta > 0"
    )
    assert (found["domain"], found["distribution"]) == ("lambda > 0", "Gamma(beta, rate=lambda/10)")
    assert derive("--h", "counting(0, oo, 1/x!)", "--eta", "ln(θ)", "--T", "x")["A"] == "theta"


def test_data_and_constants(derive):
    assert (
        derive("binomial", "--set", "m=10", "--n0", "0", "--x0", "0", "--data", "3, 4")["posterior"]
        == "Beta(8, 14)"
    )


def test_empty_and_undecided_results_are_said_so(derive):
    assert derive("--h", "lebesgue(-oo, oo)", "--eta", "theta", "--T", "x")["domain"] == "never"
    found = derive("beta")
    assert (found["proper_when"], found["conjugacy"]) == ("undecided", "proved")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["poison"], "poisson"),
        (COIN[:4], "--T"),
        ([*COIN[:3], "__import__('os').getpid()", "--T", "x"], "symbolic:"),
        ([*COIN[:3], "a*b", "--T", "x"], "--theta"),
        ([*COIN[:3], "theta * 9**9**9", "--T", "x"], "symbolic:"),
        ([*COIN, "--data", "2"], "outside"),
        ([*COIN, "--n0", "3", "--x0", "2"], "improper"),
    ],
)
def test_bad_input_exits_with_2(arguments, cause, capsys):
    assert main(["derive", *arguments]) == 2
    assert cause in capsys.readouterr().err


def test_list_and_table(capsys):
    assert main(["list"]) == 0
    assert len(capsys.readouterr().out.splitlines()) == len(CATALOGUE)
    assert main(["table", "poisson", "--format", "markdown"]) == 0
    assert r"\mathrm{Gamma}(1 + n_0 x_0, \text{rate} = n_0)" in capsys.readouterr().out


def test_help_imports_no_sympy():
    code = "import sys, symbolic.cli\ntry: symbolic.cli.main(['--help'])\nexcept SystemExit: "
    assert python(code + "print('sympy' in sys.modules)").endswith("False\n")


def test_output_does_not_depend_on_the_hash_seed():
    names = "bernoulli", "normal", "gamma", "truncated_exponential", "multinomial", "lindley"
    code = f"from symbolic.cli import main\nfor name in {names}: main(['derive', name, '--level', 'full'])"
    lecture = Path(__file__).parent / "documents" / "lecture.tex"
    code += f"\nmain(['check', {str(lecture)!r}, '--format', 'json', '--timeout', '30'])"
    assert python(code, PYTHONHASHSEED="1") == python(code, PYTHONHASHSEED="2")


def test_no_global_setting_changes():
    settings = "print(mpmath.mp.prec, flint.ctx.prec, sympy.core.parameters.global_parameters.evaluate)\n"
    work = "import symbolic as sy\nsy.evaluate(sy.families.zeta().conjugate_prior(2, 1).normalizer)\n"
    work += "sy.check('x = 2x')\n"
    before, after = python("import sys, mpmath, flint, sympy\n" + settings + work + settings).splitlines()
    assert before == after
