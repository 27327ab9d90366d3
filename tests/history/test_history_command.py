"""`torchwhy history`, with the PyTorch under test standing in for each installed release."""

import subprocess
import sys
from contextlib import contextmanager
from dataclasses import replace
from types import SimpleNamespace

import pytest
from support import PYTHON, answer, diff, fence, output, page_of, write

from torchwhy.cli import main
from torchwhy.commands import history as command
from torchwhy.environments import Environment
from torchwhy.history import runs as history_runs
from torchwhy.history.files import history_dir
from torchwhy.history.groups import run_groups
from torchwhy.history.names import Names
from torchwhy.history.recording import recorder
from torchwhy.history.recording.installation import NotRecorded, installed
from torchwhy.history.runs import History, Release, Run
from torchwhy.pages.snippets import without_claims
from torchwhy.release_numbers import series
from torchwhy.simulator import SimulatorUnavailable
from torchwhy.verify.machine import probe

PAGE = "docs/answers/a/page.md"
CHANCE = "import os\nprint(repr(os.urandom(9).hex().encode()))"
RANDOM = fence(CHANCE) + output("b...")
ONE = fence("print(1)") + output("1")
LISTER = """import json, sys
json.dump({"modules": ["torch"], "attributes": {"torch": ["ones"]}}, open(sys.argv[1], "w"))
"""


@pytest.fixture(scope="module")
def machine():
    return probe(PYTHON)


@pytest.fixture
def lab(project, machine, monkeypatch):
    """`installs` lists what was installed, and `environments` is what environments.toml has."""
    own = Environment("x", machine.release, False, ("cuda",), {"numpy": "2", "pandas": "3"})
    lab = SimpleNamespace(installs=[], environments=[own], name=series(machine.release))
    lab.machine, lab.installs_fail = machine, False

    @contextmanager
    def install(environment, folder):
        lab.installs.append(environment.release)
        if lab.installs_fail:
            raise NotRecorded("its packages could not be installed", "no wheel")
        if environment.python:
            with installed(environment, folder) as python:
                yield python
        else:
            yield PYTHON

    monkeypatch.setattr(command, "installed", install)
    monkeypatch.setattr(
        command, "history_environments", lambda _: {series(e.release): e for e in lab.environments}
    )
    monkeypatch.setattr(recorder, "probe", lambda _: lab.machine)
    monkeypatch.setattr(recorder, "_LIST_NAMES", write(project / "lister.py", LISTER))
    return lab


def recorded(project, lab, body, *arguments):
    page = page_of(answer(body), PAGE)
    assert main(["history", *arguments]) == 0
    history = History.read(history_dir(project))
    return [history.of(snippet).get(lab.name) for snippet in page.snippets]


def test_it_records_what_happened_whatever_the_page_says(project, lab):
    runs = recorded(
        project,
        lab,
        fence("print(1)", 'python {torch="==2.13.*"}') + output("2")
        + fence("import warnings\nwarnings.warn('old')")
        + fence("print('fine')", 'python {raises="TypeError"}')
        + fence("print('so far')\n[][0]")
        + fence("print('never')", "python {continues}")
        + fence("import os\nos.abort()")
        + fence("import time\ntime.sleep(30)", 'python {timeout="1"}')
        + fence("echo 1", "bash")
        + fence("import scipy"),
    )  # fmt: skip
    printed, warned, unraised, raised, unreached, crashed, slow, *never = runs
    assert (printed.output, printed.fault, printed.broke) == ("1", "", False)
    assert (warned.warnings, warned.broke) == (("UserWarning: old",), False)
    assert (unraised.fault, unraised.broke) == ("did not raise TypeError", False)
    assert raised.output == "so far\nIndexError: list index out of range"
    assert (raised.line, raised.broke, unreached.broke) == (2, True, True)
    assert (crashed.fault, crashed.broke) == ("crashed with SIGABRT", True)
    assert (slow.inconclusive, slow.broke) == ("timed out after 1 s", False)
    assert never == [None, None]
    assert Names.read(history_dir(project)).modules["torch"].attributes == {"ones": {lab.name}}


def test_it_runs_only_what_has_changed(project, lab):
    uses_pandas = fence(CHANCE + " # with pandas", 'python {packages="pandas"}') + output("b...")
    first = recorded(project, lab, RANDOM + uses_pandas + ONE)
    claims = fence(CHANCE, 'python {torch=">=2" uncompared="it is random"}') + output("b'...")
    assert recorded(project, lab, claims + uses_pandas + ONE) == first
    assert len(lab.installs) == 1

    edited = recorded(project, lab, claims + uses_pandas + fence("print(2)"))
    assert (edited[:2], edited[2].output) == (first[:2], "2")
    assert len(History.read(history_dir(project)).runs) == 3  # the old code's run is gone

    lab.environments[0] = replace(lab.environments[0], packages={"numpy": "2", "pandas": "4"})
    upgraded = recorded(project, lab, claims + uses_pandas)
    assert upgraded[0] == first[0]
    assert upgraded[1] != first[1]


def files(project):
    return {path.name: path.read_bytes() for path in history_dir(project).iterdir()}


def interrupt_after_one_run(patch):
    run_snippets = recorder.run_snippets

    def interrupted(snippets, *arguments):
        yield from run_snippets([min(snippets, key=lambda snippet: snippet.line)], *arguments)
        raise KeyboardInterrupt

    patch.setattr(recorder, "run_snippets", interrupted)


def new_patch_release(lab):
    lab.environments[0] = replace(lab.environments[0], release=f"{lab.name}.99")
    lab.machine = replace(lab.machine, release=f"{lab.name}.99")


def new_numpy(lab):
    lab.environments[0] = replace(lab.environments[0], packages={"numpy": "9", "pandas": "3"})


def test_no_failure_changes_the_files_or_is_called_finished(project, lab, capsys, monkeypatch):
    recorded(project, lab, RANDOM + ONE)
    before = files(project)
    write(PAGE, answer(RANDOM + fence("print('edited')")))

    def fails(status, *arguments):
        capsys.readouterr()
        assert main(["history", *arguments]) == status
        assert "Finished" not in capsys.readouterr().out
        assert files(project) == before

    lab.installs_fail = True
    fails(1)
    fails(1, "--no-cache")
    for change in (new_numpy, new_patch_release):
        change(lab)
        fails(1)
    lab.installs_fail = False
    with monkeypatch.context() as patch:
        patch.setattr(recorder, "_LIST_NAMES", write(project / "bad.py", "raise SystemExit(1)"))
        fails(1)
    interrupt_after_one_run(monkeypatch)
    fails(130)


def test_a_wrong_numpy_is_noticed(tmp_path):
    write(tmp_path / "numpy.py", "")
    torch = """class Tensor:
    def numpy(self): raise RuntimeError("Numpy is not available")
def ones(size): return Tensor()"""
    write(tmp_path / "torch/__init__.py", torch)
    command = [sys.executable, "-S", recorder._LIST_NAMES, "names.json"]
    env = {"PYTHONPATH": str(tmp_path)}
    done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
    assert (done.returncode, "Numpy is not available" in done.stderr) == (1, True)


def test_a_new_version_resumes_and_replaces_all_runs_at_its_end(project, lab, monkeypatch):
    other = fence(CHANCE + " # too") + output("b...")
    old = recorded(project, lab, RANDOM + other)
    new_patch_release(lab)
    with monkeypatch.context() as patch:
        interrupt_after_one_run(patch)
        assert main(["history"]) == 130
    (waiting,) = History.read(project / ".cache/history/drafts" / lab.name).on(lab.name).values()
    new = recorded(project, lab, RANDOM + other)
    assert new[0] == waiting
    assert not {*old} & {*new}
    assert History.read(history_dir(project)).releases[lab.name].torch == f"{lab.name}.99"


def test_runs_of_another_python_or_build_are_not_relabelled(project, lab):
    runs = recorded(project, lab, RANDOM)
    changes = {"build": "rocm", "stdlib": lab.machine.stdlib.with_name("python3.99")}
    for field, value in changes.items():
        lab.machine = replace(lab.machine, **{field: value})
        runs += recorded(project, lab, RANDOM + fence(f"# {field}\npass"))[:1]
    assert len(set(runs)) == 3


def test_a_kill_between_the_files_mislabels_and_loses_nothing(project, lab, monkeypatch):
    (old,) = recorded(project, lab, RANDOM)
    new_patch_release(lab)
    write_entries = history_runs.write_entries

    def killed_after_the_runs(path, entries):
        write_entries(path, entries)
        if path == history_dir(project) / "runs.jsonl":
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(history_runs, "write_entries", killed_after_the_runs)
        assert main(["history"]) == 130
    assert History.read(history_dir(project)).on(lab.name) == {}
    written = files(project)["runs.jsonl"]
    assert recorded(project, lab, RANDOM) != [old]
    assert files(project)["runs.jsonl"] == written


def test_what_this_machine_cannot_run_replaces_no_run(project, lab):
    body = fence("print(1)", 'python {needs="linux"}') + output("1") + RANDOM
    old = recorded(project, lab, body)
    lab.machine = replace(lab.machine, offers=frozenset())
    new = recorded(project, lab, body, "--no-cache")
    assert (new[0], new[1] == old[1]) == (old[0], False)


def test_a_simulator_that_stops_building_loses_no_run(project, lab, monkeypatch):
    def unavailable(_):
        raise SimulatorUnavailable("no compiler")

    (snippet,) = page_of(answer(fence("pass", 'python {needs="cuda"}')), PAGE).snippets
    runs = {without_claims(snippet).hash: Run()}
    History().with_release(Release(f"{lab.name}.77"), runs).write(history_dir(project))
    before = files(project)
    monkeypatch.setattr(recorder.Pool, "simulator", unavailable)
    assert main(["history"]) == 1
    assert files(project) == before


def test_a_difference_is_run_again_and_published_only_if_it_repeats(project, lab):
    body = ONE + fence("print(2)") + output("3") + fence(CHANCE) + output("3")
    same, steady, chance = recorded(project, lab, body)
    assert (same.repeated, steady.repeated, chance.repeated) == (False, True, False)
    assert chance.inconclusive == "a second run differed"
    history = History.read(history_dir(project))
    groups = [run_groups(snippet, history) for snippet in page_of(answer(body), PAGE).snippets]
    assert [[group.kind for group in each] for each in groups] == [["same"], ["other"], []]
    recorded(project, lab, body)
    assert len(lab.installs) == 1


def test_a_record_of_format_1_opens_whole_and_its_differences_are_run_again(project, lab):
    body = RANDOM + fence("print(2)") + output("3")
    runs = recorded(project, lab, body)
    for name, content in files(project).items():
        old = content.replace(b'"format":2', b'"format":1').replace(b',"repeated":true', b"")
        (history_dir(project) / name).write_bytes(old)
    assert {*History.read(history_dir(project)).on(lab.name).values()} == {
        replace(run, repeated=False) for run in runs
    }
    assert recorded(project, lab, body) == runs


def test_a_release_that_does_not_install_is_reported_and_the_next_is_run(
    project, lab, capsys, monkeypatch
):
    monkeypatch.setenv("UV_PYTHON_DOWNLOADS", "never")
    lab.environments.insert(0, Environment("old", "1.13.1", False, ("cuda",), {}, python="3.999"))
    (snippet,) = page_of(answer(), PAGE).snippets
    assert main(["history"]) == 1
    assert "PyTorch 1.13.1 was not run: there was no Python 3.999." in capsys.readouterr().out
    history = History.read(history_dir(project))
    assert history.releases["1.13"].not_installed
    assert list(history.of(snippet)) == [lab.name]


def test_an_environment_is_removed_even_after_a_failure(tmp_path):
    folder = tmp_path / "environment"
    nothing = SimpleNamespace(
        python="", requirements=["--requirement", write(tmp_path / "none", "")]
    )
    with pytest.raises(ZeroDivisionError), installed(nothing, folder) as python:
        _ = 1 / (not (folder / "bin" / "python").samefile(sys.executable))
    assert python.startswith(str(folder))
    assert not folder.exists()


def test_bad_input_is_named_and_nothing_is_lost(project, lab, capsys):
    recorded(project, lab, fence("print(1)"))
    path = history_dir(project) / "runs.jsonl"
    whole = path.read_bytes()

    assert main(["history", "0.4"]) == 2
    assert "has no release 0.4" in capsys.readouterr().err
    write(PAGE, answer("```python\nnever closed"))
    assert main(["history"]) == 2
    assert "page.md:" in capsys.readouterr().err
    assert path.read_bytes() == whole

    write(PAGE, answer())
    for damaged in (whole[:-9], whole.partition(b"\n")[0], whole.replace(b'"1"', b"1")):
        path.write_bytes(damaged)
        assert main(["history"]) == 2
        assert "runs.jsonl:" in capsys.readouterr().err
        assert path.read_bytes() == damaged


def test_an_edit_is_recorded_as_its_mended_program_with_the_steps_before_it(project, lab):
    body = (
        fence("total = 6") + fence("count = 0", 'python {continues file="config.py"}')
        + fence("from config import count\nmean = total / count\nprint(mean)", 'python {continues raises="ZeroDivisionError"}')
        + diff("-count = 0\n+count = 3")
        + diff("-mean = total / count\n+extra = 1\n+mean = total / missing")
    )  # fmt: skip
    _, mistake, mended, broken = recorded(project, lab, body)
    assert (mistake.error, mistake.line) == ("ZeroDivisionError: division by zero", 2)
    assert (mended.stdout, mended.broke) == ("2.0", False)
    assert (broken.broke, broken.line) == (True, 3)
