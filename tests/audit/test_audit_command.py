"""`torchwhy audit` and `%audit`, as a reader starts them."""

import json
import subprocess
import sys

import pytest
from support import DIAGNOSIS, torchwhy, write
from training_programs import FRAMEWORKS, START

BROADCAST = "model = mlp(1)\nfit(model, lambda: F.mse_loss(model(x), y.float()))"
LINE = START.count("\n") + 2
RANKS = f"""{START}
def rank(number):
    torch.distributed.init_process_group("gloo", init_method="file://" + os.path.abspath("store"), rank=number, world_size=2)
    wrapped = nn.parallel.DistributedDataParallel(model)
    fit(model, lambda: F.nll_loss(wrapped(x), y))
    with torch.no_grad():
        model(x).argmax(1)
    torch.distributed.destroy_process_group()
import os, torch._dynamo
os.environ["GLOO_SOCKET_IFNAME"] = "lo"
torch.multiprocessing.start_processes(rank, nprocs=2, start_method="fork")
"""


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_finding_has_the_line_the_edit_and_the_page_once(tmp_path):
    write("train.py", f"{START}{BROADCAST}\nimport sys; print(sys.argv[1:]); sys.exit(3)")
    done = torchwhy("audit", "--report", "out.json", "train.py", "--report", "its own")
    assert (done.returncode, done.stdout) == (3, "['--report', 'its own']\n")
    assert done.stderr.count(f"torchwhy: train.py:{LINE}: The shapes [16, 1] and [16]") == 1
    assert done.stderr.count("torchwhy show loss-broadcast-warning") == 1
    assert "\n    +" in done.stderr
    # PyTorch's own warning still names the reader's line.
    assert f"train.py:{LINE}: UserWarning: Using a target size" in done.stderr
    (finding,) = json.loads((tmp_path / "out.json").read_text())["findings"]
    assert (finding["path"], finding["line"]) == ("train.py", LINE)
    assert (finding["rule"], finding["slug"]) == ("loss-broadcasts", "loss-broadcast-warning")


def test_with_no_finding_it_says_what_it_checked_and_explains_a_failure_as_run_does():
    failure = "nn.Linear(256, 10)(torch.ones(64, 400))"
    write("train.py", f"{START}fit(model, lambda: F.cross_entropy(model(x), y))\n{failure}")
    done = torchwhy("audit", "-m", "train")
    said = " ".join(done.stderr.split())
    assert (done.returncode, DIAGNOSIS in said) == (1, True)
    assert "It takes 256 features in the last dimension, and got 400." in said
    assert "watched 12 optimizer steps" in said
    assert "found no mistake. It checked: what each loss is given;" in said
    assert "no chance to check: the shapes in losses and metrics; when gradients" in said


def test_a_program_that_imports_the_compiler_later_is_compiled_once():
    code = START + FRAMEWORKS["compiled"].replace("MISTAKE", ".softmax(1)")
    done = torchwhy("audit", write("train.py", code))
    assert (done.returncode, done.stdout) == (0, "1\n"), done.stderr
    assert "was given probabilities" in done.stderr
    assert "cannot see inside compiled code" in done.stderr


def test_a_model_that_the_program_drops_is_freed():
    code = """
import gc, weakref
def trial():
    net = mlp(); o = torch.optim.SGD(net.parameters(), 0.1)
    for _ in range(3):
        o.zero_grad(); F.cross_entropy(net(x), y).backward(); nn.utils.clip_grad_norm_(net.parameters(), 1); o.step()
    return weakref.ref(net[0].weight)
refs = [trial() for _ in range(5)]
gc.collect(); print([r() is None for r in refs])
"""
    assert torchwhy("audit", write("train.py", START + code)).stdout == f"{[True] * 5}\n"


@pytest.mark.linux
def test_ranks_report_a_mistake_once():
    done = torchwhy("audit", "--", sys.executable, write("train.py", RANKS))
    assert done.returncode == 0, done.stderr
    assert done.stderr.count("nll_loss expects") == done.stderr.count("in training mode") == 1


def test_a_program_without_a_model_is_not_called_sound():
    done = torchwhy("audit", write("train.py", "print(1)"))
    assert (done.stdout, done.stderr) == (
        "1\n",
        "\ntorchwhy: audit saw no model run, so it checked nothing.\n",
    )


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ([], "audit needs SCRIPT"),
        (["--report"], "--report needs the name"),
        (["--report", "train.py", "data.csv"], "would write over train.py"),
        (["--report=data.csv", "train.py"], "would write over data.csv"),
        (["none.py"], "none.py: no such script"),
    ],
)
def test_bad_words_are_refused_before_anything_runs(words, said):
    files = [write("train.py", "print(1)"), write("data.csv", "print(1)")]
    done = torchwhy("audit", *words)
    assert (done.returncode, done.stdout, said in done.stderr) == (2, "", True)
    assert [each.read_text() for each in files] == ["print(1)"] * 2


def test_a_notebook_is_audited_across_cells_and_after_an_interrupt(tmp_path):
    interrupted = "def stop(*_): raise KeyboardInterrupt\nm = mlp(); m[0].forward = stop; m(x)"
    evaluation = "with torch.no_grad():\n    model(x).argmax(1)"
    cells = ["%load_ext torchwhy", START, "%audit", interrupted, BROADCAST, evaluation]
    cells += ["%audit off", "print('modes:', torch._C._len_torch_function_stack())"]
    code = "from IPython import InteractiveShell\nshell = InteractiveShell.instance()\n"
    code += f"for cell in {cells!r}:\n    shell.run_cell(cell, store_history=True)"
    env = {"IPYTHONDIR": str(tmp_path)}
    printed = subprocess.check_output([sys.executable, "-c", code], text=True, env=env)
    assert printed.count("torchwhy: In[5]:2: The shapes [16, 1] and [16]") == 1
    assert printed.count("torchwhy show loss-broadcast-warning") == 1
    assert "torchwhy: In[6]:2: Sequential is evaluated in training mode" in printed
    assert printed.endswith("modes: 0\n")
