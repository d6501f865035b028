"""The cache and the workers give the report of one process that remembers nothing."""

import json
import multiprocessing
import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import sympy as sp

import symbolic as sy
from symbolic.deadline import note_lapse
from symbolic.documents import cache, memo, workers

NOTES = r"""\section{One}
Let $a > 0$. We write
\[ s = a + b . \]
Then
\[ s^2 = a^2 + 2 a b + b^2 \]
and
\[ (x + 1)^2 = (x + 1)(x + 1) = x^2 + 3x + 1 . \]
Also
\[ \log a^2 = 2 \log a \]
and the equation
\[ 2 y + 4 = c \]
gives
\[ y = \frac{c - 4}{2} . \]
\section{Two}
\[ \mathbb{E}[2 X + 1] = 2 \mathbb{E}[X] + 1 \]
\[ \int_0^\infty e^{-2 t} \, dt = \frac{1}{2} \]
\[ u \badmacro{ = v \]
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.delenv("SYMBOLIC_NO_CACHE")
    monkeypatch.setattr("platformdirs.user_cache_path", lambda *_, **__: tmp_path / "cache")
    return tmp_path / "cache"


@pytest.fixture
def walked(monkeypatch):
    """The heads of the chains that this process checks."""
    heads, walk = [], memo.Walk
    monkeypatch.setattr(
        memo, "Walk", lambda chain, *rest: heads.append(str(chain.head)) or walk(chain, *rest)
    )
    return heads


def shown(text, **options):
    report = sy.check_text(text, **{"jobs": 1, "timeout": 600, **options})
    return report.data(), report.html(), [str(step.derivation) for step in report.steps]


def test_a_second_run_checks_nothing(folder, walked):
    first = shown(NOTES)
    assert {"proved", "refuted", "definition"} <= {step["status"] for step in first[0]["steps"]}
    assert len(walked) > 7
    walked.clear()
    assert shown(NOTES) == first
    assert walked == []


@pytest.mark.parametrize(
    ("old", "new", "redone"),
    [
        (r"\section{One}", "Some words.\n\n\\section{One}\nMore words.\n\n", []),
        ("Then", "Then, after a long\nthought,", ["s", "s^2", "(x+1)^2"]),
        ("3x", "2x", ["(x+1)^2"]),
        ("s = a + b", "s = a - b", ["s", "s^2"]),
        ("c - 4", "c + 4", ["2y+4", "y"]),
        ("a > 0", "a < 0", None),
        ("2 y + 4 = c", "2 y + 5 = c", None),
        (r"\section{One}", "\\section{One}\n% symbolic: given x = 0\n", None),
    ],
)
def test_an_edit_redoes_what_it_bears_on(folder, walked, old, new, redone):
    shown(NOTES)
    walked.clear()
    cached = shown(edited := NOTES.replace(old, new))
    assert redone is None or walked == redone
    assert cached == shown(edited, cache=False)


def test_other_code_conventions_or_limits_share_nothing(folder, walked, monkeypatch):
    for options in {}, {"timeout": 30}, {"conventions": {"Gamma": "scale"}}:
        shown("$$x + x = 2x$$", **options)
    monkeypatch.setattr(cache, "_code", lambda: b"another version")
    shown("$$x + x = 2x$$")
    assert len(walked) == 4


def test_what_the_clock_cut_short_is_not_kept(folder, walked, monkeypatch):
    walk = memo.Walk
    monkeypatch.setattr(memo, "Walk", lambda *arguments: note_lapse() or walk(*arguments))
    shown("$$x + x = 2x$$")
    shown("$$x + x = 2x$$")
    assert len(walked) == 2


def test_the_cache_can_be_turned_off(folder, monkeypatch):
    shown("$$x + x = 2x$$", cache=False)
    monkeypatch.setenv("SYMBOLIC_NO_CACHE", "1")
    shown("$$x + x = 2x$$")
    assert not folder.exists()


def test_a_damaged_cache_is_passed_over(folder):
    first = shown("$$x + x = 2x$$")
    for file in folder.iterdir():
        file.write_bytes(b"no database" * 1000)
    assert shown("$$x + x = 2x$$") == first


@pytest.mark.skipif(sys.platform == "win32", reason="modes are POSIX's")
def test_a_folder_that_others_can_write_is_not_used(folder):
    folder.mkdir()
    folder.chmod(0o777)
    shown("$$x + x = 2x$$")
    assert not list(folder.iterdir())


def test_formulas_come_back_as_they_were_written():
    x, i = sp.Symbol("x", positive=True), sp.Dummy("i")
    twice = sp.Add(x, x, evaluate=False)
    formula = sp.Eq(sp.Sum(sp.Function("f")(i) * sp.IndexedBase("y")[i], (i, 1, 3)), twice, evaluate=False)
    back = pickle.loads(cache.packed(formula))
    assert back == formula
    assert (back.rhs.args, back.rhs.is_positive, sp.latex(back)) == ((x, x), True, sp.latex(formula))


@pytest.mark.parametrize("is_forked", [False, True][: 1 + (sys.platform == "linux")])
def test_workers_give_the_same_report_even_to_a_thread(walked, monkeypatch, is_forked):
    alone = shown(NOTES * 2)
    count, entry = len(walked), workers._Relay.entry

    def patiently(relay, place):
        relay._greetings[0].result()
        return entry(relay, place)

    monkeypatch.setattr(workers, "_may_fork", lambda: is_forked)
    monkeypatch.setattr(workers.Workers, "_is_due", lambda *_: True)
    monkeypatch.setattr(workers._Relay, "entry", patiently)
    with ThreadPoolExecutor(1) as thread:
        assert thread.submit(shown, NOTES * 2, jobs=2).result() == alone
    assert len(walked) - count < count / 2
    assert not multiprocessing.active_children()


@pytest.mark.skipif(sys.platform != "linux", reason="only there are workers forked")
def test_forked_workers_fill_the_cache(folder, walked, monkeypatch):
    monkeypatch.setattr(workers, "_may_fork", lambda: True)
    monkeypatch.setattr(workers.Workers, "_is_due", lambda *_: True)
    first = shown(NOTES, jobs=2)
    walked.clear()
    assert (shown(NOTES), walked) == (first, [])


def test_a_process_with_other_threads_is_not_forked():
    with ThreadPoolExecutor(1) as thread:
        assert not thread.submit(workers._may_fork).result()


def test_one_edited_chain_starts_no_workers(folder, monkeypatch):
    shown(NOTES)
    monkeypatch.setattr(workers, "FORK_SECONDS", -1)
    monkeypatch.setattr(workers, "SPAWN_SECONDS", -1)
    monkeypatch.setattr(workers.Workers, "_started", lambda *_: pytest.fail("workers were started"))
    assert shown(NOTES.replace("3x", "2x"), jobs=2)[0]["summary"]["refuted"] == 0


@pytest.mark.skipif(sys.platform != "linux", reason="only there are workers forked")
def test_forked_workers_end_with_a_parent_that_is_killed(tmp_path):
    (tmp_path / "script.py").write_text(
        "import multiprocessing, os, symbolic as sy\n"
        "from symbolic.documents import workers\n"
        "workers.FORK_SECONDS = -1\n"
        "count = lambda: print(len(multiprocessing.active_children()), flush=True)\n"
        "workers._Relay.entry = lambda *_: count() or os._exit(0)\n"
        "sy.check_text('$$x + x = 2x$$ ' * 9, jobs=2)\n"
    )
    environment = os.environ | {"PYTHONPATH": str(Path(sy.__file__).parent.parent), "TMPDIR": str(tmp_path)}
    # The output ends only when the workers, which share it, have ended too.
    assert (
        subprocess.check_output([sys.executable, tmp_path / "script.py"], env=environment, timeout=120)
        == b"2\n"
    )


def test_a_daemon_works_alone(monkeypatch):
    monkeypatch.setattr(multiprocessing.current_process(), "daemon", True)
    with workers.Workers(4, False) as daemon:
        assert daemon.jobs == 1


def test_a_script_needs_no_guard_and_workers_import_nothing_from_the_project(tmp_path):
    project = tmp_path / "project"
    project.mkdir()
    for name in "loky", "signal", "pickle", "multiprocessing":
        (project / f"{name}.py").write_text("open('imported', 'w')")
    (tmp_path / "script.py").write_text(
        "import json, symbolic as sy\n"
        "from symbolic.documents import workers\n"
        "workers.SPAWN_SECONDS, workers._may_fork, entry = -1, lambda: False, workers._Relay.entry\n"
        "workers._Relay.entry = lambda relay, n: relay._greetings[0].result() and entry(relay, n)\n"
        "print(json.dumps([s.status for s in sy.check_text('$$x + x = 2x$$ ' * 6, jobs=2).steps]))\n"
    )
    environment = os.environ | {"PYTHONPATH": str(Path(sy.__file__).parent.parent)}
    done = subprocess.run(
        [sys.executable, tmp_path / "script.py"],
        cwd=project,
        env=environment,
        capture_output=True,
        check=True,
    )
    assert (json.loads(done.stdout), done.stderr) == (["proved"] * 6, b"")
    assert not (project / "imported").exists()


@pytest.mark.parametrize("jobs", [0, -1, 1.5])
def test_jobs_are_a_positive_count(jobs):
    with pytest.raises(sy.SymbolicError, match="number of jobs"):
        sy.check_text("$$x = x$$", jobs=jobs)
