"""`torchwhy run` around plain Python programs, which raise PyTorch's messages themselves."""

import os
import signal
import subprocess
import sys

import pytest
from support import COMMAND, DIAGNOSIS, is_running, torchwhy, wait_until, write

RAISE = "raise RuntimeError('mat1 and mat2 shapes cannot be multiplied (64x400 and 256x10)')"
BROADCAST = (
    "Using a target size (torch.Size([4])) that is different to the input size (torch.Size([4, 1])). "
    "This will likely lead to incorrect results due to broadcasting. Please ensure they have the same size."
)
WAIT = "import os, time\nprint(os.getpid(), flush=True)\ntime.sleep(60)"
posix = pytest.mark.posix


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def started(code, **options):
    command = [*COMMAND, "run", write("train.py", code)]
    return subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options
    )


def test_a_module_gets_its_arguments_its_line_and_the_answer():
    write("pkg/train.py", f"import sys\nprint(sys.argv[1:])\n{RAISE}")
    done = torchwhy("run", "-m", "pkg.train", "--", "-h")
    assert (done.returncode, done.stdout.strip()) == (1, "['--', '-h']")
    assert DIAGNOSIS in done.stderr
    assert "In your program (train.py:3, `raise Runtime" in done.stderr


def test_a_failure_of_all_ranks_is_explained_once_and_not_their_launchers():
    write("rank.py", RAISE)
    write(
        "peer.py",
        "raise RuntimeError('[gloo/transport/tcp/pair.cc:534] Connection closed by peer [127.0.0.1]:1')",
    )
    launch = "import subprocess, sys\nfor name in 'peer', 'rank', 'rank':\n    done = subprocess.run([sys.executable, name + '.py'])\ndone.check_returncode()"
    done = torchwhy("run", "--", sys.executable, "-c", launch)
    assert done.returncode == 1
    assert done.stderr.count("\ntorchwhy") == done.stderr.count(DIAGNOSIS) == 1


def test_a_childs_failure_that_the_command_survives_is_left_alone():
    launch = f"import subprocess, sys\nsubprocess.run([sys.executable, '-c', {RAISE!r}])"
    done = torchwhy("run", "--", sys.executable, "-c", launch)
    assert (done.returncode, DIAGNOSIS in done.stderr) == (0, False)


STAND_IN_TORCH = "import logging, multiprocessing.util, subprocess, warnings\nfrom . import nn"


def with_stand_in_torch(code):
    write("torch/__init__.py", STAND_IN_TORCH)
    write("torch/nn.py", "")
    return write("train.py", f"import logging, os, subprocess, sys, traceback, torch\n{code}")


@pytest.mark.parametrize(
    ("handler", "status"),
    [
        ("logging.exception('step failed')", 0),
        ("traceback.print_exc(); sys.exit(1)", 1),
        ("print(traceback.format_exc())", 0),
    ],
)
def test_an_error_that_is_caught_and_printed_is_explained_once(handler, status):
    code = (
        f"for _ in range(50):\n    try:\n        {RAISE}\n    except Exception:\n        {handler}"
    )
    done = torchwhy("run", with_stand_in_torch(code))
    assert (done.returncode, done.stderr.count(DIAGNOSIS)) == (status, 1)
    assert "In your program (train.py:4" in done.stderr
    assert "caught this error" in done.stderr


def test_a_caught_error_is_left_alone_if_it_is_not_shown_or_another_ends_the_program():
    code = f"try:\n    {RAISE}\nexcept Exception:\n    "
    for rest in ("pass", "traceback.print_exc()\nraise KeyError(3)"):
        assert DIAGNOSIS not in torchwhy("run", with_stand_in_torch(code + rest)).stderr


def test_a_library_in_a_folder_of_the_readers_is_not_their_program():
    write("lib/layers/__init__.py", f"def run():\n    {RAISE}")
    write("lib/other_name-1.0.dist-info/RECORD", "layers/__init__.py,,\n")
    script = write("train.py", "import layers\nlayers.run()")
    assert "program (train.py:2" in torchwhy("run", script, env={"PYTHONPATH": "lib"}).stderr


@pytest.mark.parametrize(
    "start",
    [
        "subprocess.run([sys.executable, 'rank.py'], check=True)",
        "subprocess.run([sys.executable, 'rank.py'], env=dict(os.environ), check=True)",
        pytest.param("os.execv(sys.executable, [sys.executable, 'rank.py'])", marks=posix),
        pytest.param(
            "import multiprocessing, runpy\nif __name__ == '__main__':\n"
            "    rank = multiprocessing.get_context('spawn').Process(target=os.execv, args=(sys.executable, [sys.executable, 'rank.py']))\n"
            "    rank.start(); rank.join(); sys.exit(1)",
            marks=posix,
        ),
    ],
)
def test_a_python_that_the_script_starts_is_watched(start):
    write("rank.py", RAISE)
    assert "In your program (rank.py:1" in torchwhy("run", with_stand_in_torch(start)).stderr


def test_ranks_are_named_with_the_line_where_each_failed():
    write("rank.py", f"import os\nif os.environ['RANK'] < '2':\n    {RAISE}\n{RAISE}")
    start = "subprocess.run([sys.executable, 'rank.py'], env={**os.environ, 'RANK': r, 'WORLD_SIZE': '3'})"
    done = torchwhy("run", with_stand_in_torch(f"for r in '012':\n    {start}\nsys.exit(1)"))
    said = " ".join(done.stderr.split())
    assert said.count(DIAGNOSIS) == 1
    assert "This happened on ranks 0, 1. The values are those of rank 0." in said
    assert "On rank 2, it happened at another line: rank.py:4" in said


def test_a_dataloader_workers_values_and_dynamos_warning_with_the_real_pytorch():
    code = """import torch
class Rows(torch.utils.data.Dataset):
    def __len__(self): return 4
    def __getitem__(self, index):
        row = torch.ones(5 if index == 3 else 6)
        return row.view(2, 3)
scaled = torch.compile(lambda x, name: x * len(name), backend="eager")
for size in range(12):
    scaled(torch.ones(1), "a" * size)
list(torch.utils.data.DataLoader(Rows(), num_workers=1))
"""
    said = torchwhy("run", write("train.py", code)).stderr
    assert "torchwhy show compile-recompile-limit" in said
    assert "row is [5] float32 on cpu.\n  The DataLoader failed on sample 3 of Rows." in said


@pytest.mark.parametrize("runner", ["pytest", "unittest"])
def test_a_test_runners_failures_are_explained(runner, monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    cases = f"import os, unittest\nclass T(unittest.TestCase):\n    def test_a(self):\n        {RAISE}\n    def test_b(self):\n        assert 'PYTEST_PLUGINS' not in os.environ\n"
    write("test_it.py", cases)
    done = torchwhy("run", "--", sys.executable, "-m", runner, "test_it.py")
    assert done.returncode == 1
    assert "1 failed, 1 passed" in done.stdout or "FAILED (errors=1)" in done.stderr
    assert done.stderr.count(DIAGNOSIS) == 1
    assert "In your program (test_it.py:4" in done.stderr


def test_a_thread_and_a_warning_are_explained_once_while_the_program_runs():
    write("torch.py", "")
    code = f"""import sys, threading, warnings
import torch
warnings.simplefilter("always")
for _ in range(3):
    warnings.warn({BROADCAST!r})
warnings.warn("To copy construct from a tensor, it is recommended to use sourceTensor.detach().clone()")
def work():
    {RAISE}
threading.Thread(target=work).start()
sys.stdin.read()
"""
    with started(code, stdin=subprocess.PIPE) as process:
        seen = ""
        while "torchwhy show linear" not in seen:
            seen += process.stderr.readline() or pytest.fail(seen)
        assert process.poll() is None
        process.stdin.close()
        seen += process.stderr.read()
    assert process.returncode == 0
    assert seen.count("\ntorchwhy: ") == 2
    assert "In your program (train.py:5" in seen
    assert "torchwhy show loss-broadcast-warning" in seen


@posix
def test_ctrl_c_at_a_terminal_arrives_once():
    import pty

    count = "import signal, time\ngot = []\nsignal.signal(2, lambda *_: got.append(1))\nprint('ready', flush=True)\nwhile not got: time.sleep(0.01)\ntime.sleep(0.5)\nprint('count', len(got))"
    control, terminal = pty.openpty()
    name = os.ttyname(terminal)
    with started(
        count, start_new_session=True, preexec_fn=lambda: os.open(name, os.O_RDWR)
    ) as process:
        process.stdout.readline()
        os.write(control, b"\x03")
        assert process.communicate(timeout=30)[0] == "count 1\n"


@pytest.mark.linux
def test_killing_us_kills_the_program():
    with started(WAIT) as process:
        pid = process.stdout.readline()
        process.kill()
    wait_until(lambda: not is_running(pid), 10)


@posix
@pytest.mark.parametrize("name", ["SIGSEGV", "SIGKILL", "SIGABRT"])
def test_a_crash_gets_its_page_and_keeps_its_status(name):
    done = torchwhy(
        "run", write("train.py", f"import os, signal\nos.kill(os.getpid(), signal.{name})")
    )
    assert done.returncode == -signal.Signals[name]
    assert f"ended by {name}" in done.stderr
    assert "torchwhy show native-crash" in done.stderr


def test_a_failed_import_gets_the_doctors_findings():
    write("lib/torch/__init__.py", "raise ImportError('half installed')")
    write("code/torch.py", "")
    done = torchwhy(
        "run", write("code/train.py", "import torch\ntorch.ones"), env={"PYTHONPATH": "lib"}
    )
    assert done.returncode == 1
    assert f"Rename {os.path.abspath('code/torch.py')}" in done.stderr


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ([], "needs SCRIPT, -m MODULE or -- COMMAND"),
        (["--", "no-such-program"], "no such command"),
        (["absent.py"], "absent.py: no such script"),
        ([sys.executable, "train.py"], f"is not a script; try `torchwhy run -- {sys.executable}"),
        (["-u", "train.py"], "torchwhy run -- python -u"),
    ],
)
def test_what_cannot_be_started(words, complaint):
    done = torchwhy("run", *words)
    assert done.returncode == 2
    assert complaint in done.stderr


def test_a_notebooks_magics_threads_and_warnings():
    write("train.py", RAISE)
    cells = [
        "%load_ext torchwhy",
        "%run train.py",
        "1",
        f"%%time\n{RAISE}",
        f"import threading\ndef work():\n    {RAISE}\nt = threading.Thread(target=work); t.start(); t.join()",
        f"import sys, warnings\nsys.modules['torch'] = warnings\nwarnings.warn({BROADCAST!r})",
    ]
    program = f"from IPython import InteractiveShell\nfor cell in {cells!r}:\n    InteractiveShell.instance().run_cell(cell, store_history=True)\n    print('@@')"
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert [part.count("torchwhy: ") for part in done.stdout.split("@@")] == [0, 1, 0, 1, 1, 1, 0]
