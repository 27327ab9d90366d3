"""The audit inside a program: it raises no false alarm, changes nothing, and takes itself out."""

import os
import subprocess
from dataclasses import replace

import pytest
from support import ROOT, write
from training_programs import FRAMEWORKS, SOUND, START

from benchmarks.forked_audit import Job

HOOKS = """
from torch.nn.modules import module
import sys
def hooks():
    steps = sys.modules["torch.optim.optimizer"]._global_optimizer_pre_hooks
    print(torch._C._len_torch_function_stack(), len(module._global_forward_hooks), len(steps))
"""
LATE = """
optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
for step in range(300):
    optimizer.zero_grad(); F.cross_entropy(model(x), y).backward(); optimizer.step()
    if step == 200:
        EVALUATION
"""
OTHERS = {
    "late evaluation": LATE.replace("EVALUATION", "with torch.no_grad(): model(x).argmax(1) == y"),
    "late eval mode": LATE.replace("EVALUATION", "model.eval()(x)"),
    "decay by hand": """
optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
for step in range(30):
    optimizer.zero_grad(); F.cross_entropy(model(x), y).backward(); optimizer.step()
    optimizer.param_groups[0]["lr"] *= 0.1
""",
    "state joined by view": """
gru = nn.GRU(8, 3, batch_first=True, bidirectional=True)
gru(torch.randn(5, 7, 8))[1].view(5, -1)
""",
    "pooled over the batch": """
class Net(nn.Linear):
    def forward(self, h):
        return (super().forward(h).softmax(dim=0) * h).sum(dim=1)
Net(8, 1)(torch.randn(5, 7, 8))
""",
    "filtered to nothing": """
state = model.state_dict()
state.update({key: value for key, value in nn.Sequential(mlp()).state_dict().items() if key in state})
model.load_state_dict(state)
""",
    "input by name": """
class Net(nn.Sequential):
    def forward(self, pixels):
        return super().forward(pixels)
model = Net(model)
fit(model, lambda: F.cross_entropy(model(pixels=x), y))
model.eval()(pixels=255 * x).argmax(1)
""",
    "from_pretrained": """
from transformers import BertConfig, BertModel
BertModel(BertConfig(vocab_size=9, hidden_size=8, num_hidden_layers=1, num_attention_heads=1, intermediate_size=8)).save_pretrained("bert")
model = BertModel.from_pretrained("bert")
fit(model, lambda: model(y[None])[1].square().mean())
""",
    "nan after an inf mask": """
model = nn.Linear(8, 16)
mask = torch.full((16, 16), -torch.inf).triu(1)
def loss():
    scores = model(x) + mask
    weights = scores.softmax(1)
    return (weights - 1).sqrt().mean()  # the NaN is here
fit(model, loss, steps=1)
""",
    "ignored": "fit(model, lambda: F.nll_loss(model(x), y))  # torchwhy: ignore",
    "a check fails": """
from torchwhy.live.audit.checks.nan import NotANumber
NotANumber.before_backward = lambda *_: 1 / 0
fit(model, lambda: F.nll_loss(model(x), y))
""",
    "the watch fails": """
from torchwhy.live.audit.close_watch import CloseWatch
CloseWatch._call = lambda *_: 1 / 0
fit(model, lambda: F.cross_entropy(model(x), y))
""",
    "a step's hook fails": """
import torchwhy.live.audit.auditor as auditor
auditor.parameters_of = lambda _: 1 / 0
fit(model, lambda: F.cross_entropy(model(x), y))
""",
    "worker": """
model(x)
modes = lambda _: torch._C._len_torch_function_stack()
print(modes(None), *DataLoader([0], num_workers=1, collate_fn=modes))
""",
    "leaves": f"""{HOOKS}
import torchwhy.live.audit.auditor as auditor
auditor.ALL_STEPS = 70
def loss():
    result = F.cross_entropy(model(x), y)
    hooks()
    return result
fit(model, loss, steps=60)
model.eval()(x)
model.train()
fit(model, loss, steps=20)
print(hasattr(nn.Module.train, "__wrapped__"))
""",
    "fails": """
import traceback
try:
    F.cross_entropy(model(x), y + 9)
except IndexError:
    print(traceback.format_exc())
""",
}


@pytest.fixture(scope="module")
def outcomes(audited):
    wrong = {f"{k}, wrong": v.replace("MISTAKE", ".softmax(1)") for k, v in FRAMEWORKS.items()}
    programs = SOUND | OTHERS | wrong
    jobs = [Job(name=name, files={"train.py": START + code}) for name, code in programs.items()]
    jobs += [replace(j, name=f"{j.name}, plain", is_audited=False) for j in jobs if j.name in SOUND]
    return audited(jobs)


@pytest.mark.parametrize("name", SOUND)
def test_a_sound_program_has_no_finding_and_the_same_result(name, outcomes):
    audited, plain = outcomes[name], outcomes[f"{name}, plain"]
    assert (audited.error, audited.findings, audited.summary["failures"]) == ("", [], {})
    assert (audited.state, audited.printed) == (plain.state, plain.printed)
    assert audited.summary["checked"]


@pytest.mark.parametrize("name", FRAMEWORKS)
def test_a_mistake_is_found_at_the_readers_line_under(name, outcomes):
    wrong = outcomes[f"{name}, wrong"]
    (finding,) = wrong.findings
    assert finding["rule"] == "softmax-twice"
    assert "cross_entropy" in (START + FRAMEWORKS[name]).splitlines()[finding["line"] - 1]
    assert wrong.state != outcomes[name].state  # so that hash can tell two results apart


@pytest.mark.parametrize(
    ("name", "rule"),
    [
        ("late evaluation", "no-eval"),
        ("late eval mode", "no-train"),
        ("from_pretrained", "no-train"),
        ("decay by hand", "schedule-too-steep"),
        ("state joined by view", "view-for-transpose"),
        ("pooled over the batch", "softmax-over-batch"),
        ("filtered to nothing", "nothing-loaded"),
        ("input by name", "input-scale-differs"),
    ],
)
def test_a_mistake_is_found_in_another_form_than_its_sections(name, rule, outcomes):
    assert (outcomes[name].error, outcomes[name].rules) == ("", [rule])


def test_an_infinity_that_softmax_removes_is_not_blamed_for_a_later_nan(outcomes):
    (finding,) = outcomes["nan after an inf mask"].findings
    assert finding["message"].endswith("comes from sqrt.")


def test_a_comment_silences_its_line(outcomes):
    assert (outcomes["ignored"].error, outcomes["ignored"].findings) == ("", [])


def test_our_own_failure_is_told_and_stops_neither_the_program_nor_the_other_checks(outcomes):
    check = outcomes["a check fails"]
    assert (check.error, check.rules) == ("", ["no-log-softmax"])
    assert check.summary["failures"] == {"NaN and infinity": "ZeroDivisionError"}
    for each in (outcomes["the watch fails"], outcomes["a step's hook fails"]):
        assert (each.error, list(each.summary["failures"].values())) == ("", ["ZeroDivisionError"])


def test_a_loaders_worker_is_not_watched(outcomes):
    assert outcomes["worker"].printed == "1 0\n"


def test_it_takes_itself_out(outcomes):
    close, waiting, gone = ["1 1 1"], ["0 0 1"], ["0 0 0"]
    expected = close * 50 + waiting * 10 + close * 5 + waiting * 5 + gone * 10 + ["False"]
    assert outcomes["leaves"].printed.splitlines() == expected


def test_a_traceback_has_no_frame_of_the_audit(outcomes):
    assert "IndexError: Target" in outcomes["fails"].printed
    assert "live/audit" not in outcomes["fails"].printed


def test_it_works_on_simulated_cuda(tmp_path, sim_inputs, simulator):
    code = f"""{START}
model, x, y = model.cuda(), x.cuda(), y.cuda()
fit(model, lambda: F.cross_entropy(model(x).softmax(1), y))
with torch.no_grad():
    print((model(x).argmax(1) == y).device)
"""
    script = write(tmp_path / "train.py", code)
    env = simulator.python_env(os.environ | {"PYTHONPATH": str(ROOT / "src")})
    command = [sim_inputs["python"], "-m", "torchwhy", "audit", script]
    done = subprocess.run(command, env=env, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "cuda:0\n"), done.stderr
    assert "the output of softmax" in done.stderr
    assert "evaluated in training mode" in done.stderr
    assert "stopped it" not in done.stderr
