"""What `scan` finds in a file, and what it leaves alone."""

import ast
import random
import re
from pathlib import Path

import pytest

from torchwhy.scan.scanner import scan_cells
from torchwhy.scan.source import Cell

LOAD = "model = torch.load(path)\n"
SAVE = (
    "def save(args):\n    write({'net': net.state_dict(), 'epoch': 1, 'args': args}, args.folder)\n"
)
RESUME = "def resume():\n    saved = torch.load(path)\n    return saved['net'], saved['epoch']"
FOUND = {
    "x = torch.compile(f)": ("1.13", "torch.compile was added in PyTorch 2.0."),
    "from torch._six import inf\nprint(inf)": ("2.0", "torch._six was removed in PyTorch 2.0."),
    "import torch._six": ("2.16", "torch._six was removed"),
    "from torch._six import *": ("2.16", "torch._six was removed"),
    "import torch.nn as layers\ndef f():\n    return layers.Relu()": ("2.16", "Did you mean torch.nn.ReLU"),
    "from torch import jit as j\n@j.script\ndef f(): pass": ("2.16", "torch.jit.script was removed in PyTorch 2.16."),
    "from torchvision.transforms import functional_tensor": ("2.2", "was removed in torchvision 0.17"),
    "torch.symeig(a)": ("2.16", "only raises an error"),
    "if torch.cuda.is_available():\n    torch.jit.trace(f, x)": ("2.16", "torch.jit.trace was removed"),
    "try:\n    torch.rfft(x)\nexcept KeyboardInterrupt:\n    pass": ("2.16", "torch.rfft is in no release"),
    "from torch.optim.lr_scheduler import StepLR as S\nS(o, 1, verbose=False)": ("2.7", "StepLR takes no `verbose`"),
    LOAD + "model = model.to(device)\nmodel.eval()": ("2.6", "holds a whole model"),
    "saved = torch.load(path, map_location='cpu')\nsaved['model'].float().state_dict()": ("2.6", "holds a whole model"),
    "if resume:\n    net = torch.load(path)\nelse:\n    net = Net()\nSGD(net.parameters())": ("2.6", "holds a whole model"),
    "with open(path) as f:\n    net = torch.load(f)['model']\nnet = net.cuda().eval().half()": ("2.6", "holds a whole model"),
    "def f():\n    return torch.load(path).eval()": ("2.6", "holds a whole model"),
    "saved = torch.load(path)\noptions = saved['options']\nprint(options.rate)": ("2.6", "`.rate` is asked of"),
    "data = torch.load(path)\nx = torch.from_numpy(data[3:])": ("2.6", "holds an array"),
    SAVE + RESUME: ("2.6", "saves a checkpoint with `args`"),
    "x = torch.zeros(3).float()\nx.to('cuda')\nprint(x)": ("1.13", "leaves `x` behind"),
    "def f(x):\n    x.unsqueeze(0)\n    return x": ("2.16", "`x` stays as it was"),
}  # fmt: skip
LEFT_ALONE = [
    "x = torch.compile(f)",
    "def f(torch):\n    return torch.Relu",
    "class A:\n    torch = 1\n    def f(self):\n        return torch.relu",
    "from .torch import _six\nfrom mine import torch as t\nt.Relu",
    "try:\n    from torch._six import inf\nexcept ImportError:\n    from math import inf",
    "try:\n    from torch import _six\nexcept ImportError:\n    pass\ndef f():\n    return _six.inf",
    "if hasattr(torch.jit, 'script'):\n    torch.jit.script(f)",
    "f = torch.jit.script if torch.__version__ < '2.16' else None",
    "TORCH_GE_2_16 or torch.jit.script(f)",
    "def f():\n    if not is_torch_less_than('2.16'):\n        return\n    torch.jit.script(f)",
    "@skipif(not hasattr(torch, 'Relu'))\ndef f():\n    torch.Relu()",
    "@skipif(not hasattr(torch, 'Relu'))\nasync def f():\n    torch.Relu()",
    "with pytest.raises(AttributeError):\n    torch.Relu",
    "def f(x: torch.Relu) -> torch.Relu: pass",
    "torch.mine = 1\nprint(torch.mine.real)",
    "torch.npu.is_available(), torch.ops.mine.f, torch.nn.Linear.anything, torch.backends.cudnn.benchmark",
    "torch.jit.script(f)  # torchwhy: ignore",
    "from torch._six import (\n    inf,  # noqa  # torchwhy: ignore\n)",
    "model.load_state_dict(torch.load(path))\nmodel.eval()",
    "model = torch.load(path, weights_only=False)\nmodel.eval()",
    "model = torch.load(path, **options)\nmodel.eval()",
    LOAD + "model = Net()\nmodel.eval()",
    "with torch.serialization.safe_globals([Net]):\n    model = torch.load(path)\nmodel.eval()",
    "os.environ['TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD'] = '1'\n" + LOAD + "model.eval()",
    "torch.load = partial(torch.load, weights_only=False)\n" + LOAD + "model.eval()",
    "if resume:\n    net = torch.load(path)\nelse:\n    net.eval()",
    "def f(net):\n    if a:\n        net = torch.load(path)\n        return net\n    net.eval()",
    LOAD + "if isinstance(model, Module):\n    model = model.state_dict()",
    LOAD + "weights = model['ema'].state_dict() if 'ema' in model else model",
    LOAD + "try:\n    model.eval()\nexcept AttributeError:\n    pass",
    LOAD + "for model in models:\n    model.eval()",
    LOAD + "def f(model):\n    model.eval()",
    LOAD + "a, b = model\nmodel.pop('a'), model['w'].mT, model['name'].upper(), model._metadata",
    "torch.from_numpy(torch.load(path).numpy())",
    SAVE.replace(": args", ": vars(args)") + RESUME,
    SAVE.replace("write", "args = vars(args)\n    write") + RESUME,
    SAVE + RESUME.replace(", saved['epoch']", ""),
    SAVE + RESUME.replace("return", "saved = other()\n    return"),
    "def f(model):\n    model.to('cuda')\n    model.half()\n    return model",
    "x = torch.zeros(3)\nx = Net()\nx.to('cuda')\nprint(x)",
    "x = torch.zeros(3)\nx.clamp_(0)\nx.float().add_(1)\nprint(x)",
    "def test(x):\n    x.unsqueeze(0)",
    "optimizer.zero_grad()\noptimizer.step(closure)\nfirst.zero_grad()\nsecond.step()",
    "w = torch.nn.Parameter(x)\nw.requires_grad = False",
    "torch.autograd.Variable(x, volatile=False)",
]


def messages(code, release):
    scanned = scan_cells("a.py", [Cell(number=None, text=f"import torch\n{code}\n")], release)
    assert scanned.unread == []
    return [finding.message for finding in scanned.findings]


@pytest.mark.parametrize("code", FOUND)
def test_a_mistake_is_found_once(code):
    release, words = FOUND[code]
    (message,) = messages(code, release)
    assert words in message


@pytest.mark.parametrize("code", LEFT_ALONE)
def test_sound_or_guarded_code_is_left_alone(code):
    assert messages(code, "2.16") == []


@pytest.mark.parametrize(
    ("code", "release"),
    [("torch.jit.script(f)", "2.15"), ("torch.optim.lr_scheduler.StepLR(o, 1, verbose=True)", "2.6"), (LOAD + "model.eval()", "2.5")],
)  # fmt: skip
def test_the_release_before_a_change_has_no_finding(code, release):
    assert messages(code, release) == []


def test_a_refused_load_is_reported_where_it_fails_also_in_an_earlier_cell():
    cells = [Cell(number=1, text="import torch\n" + LOAD), Cell(number=2, text="model.eval()")]
    (finding,) = scan_cells("a.ipynb", cells, "2.16").findings
    assert (finding.cell, finding.line, finding.rule) == (1, 2, "load-whole-model")


def test_a_removed_name_leads_to_the_page_that_replaces_it():
    cell = Cell(number=None, text="import torch\ntorch.jit.script(f)\ntorch.set_deterministic(1)")
    script, deterministic = scan_cells("a.py", [cell], "2.16").findings
    assert (script.line, script.slug) == (2, "torchscript-removed")
    assert (deterministic.line, deterministic.anchor) == (3, "gone")


def test_any_python_is_scanned_without_an_error():
    """Python's own library has every kind of syntax. Here some of its names become PyTorch's."""
    chance = random.Random(0)
    names = ["torch", "torch", "x", "zero_grad", "step", "to", "load", "eval", "super"]
    files = chance.sample(sorted(Path(ast.__file__).parent.glob("*.py")), 12)
    count = 0
    for file in files:
        text = re.sub(
            r"\b(?:os|sys|append|get)\b", lambda _: chance.choice(names), file.read_text("utf-8")
        )
        count += len(scan_cells("a.py", [Cell(number=None, text=text)], "2.16").findings)
    assert count > 0
