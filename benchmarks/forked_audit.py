"""Audits many programs, and imports PyTorch only once. The tests of `audit` use it too.

    python -m benchmarks.forked_audit < jobs.json

A job is a `Job`'s fields. Each gives one line of JSON: an `Outcome`'s fields.
"""

import hashlib
import importlib
import json
import os
import random
import runpy
import shutil
import signal
import subprocess
import sys
import tempfile
import traceback
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

_SECONDS = 600
_SLOW_IMPORTS = ("torchvision", "transformers.trainer", "lightning", "peft")


@dataclass(frozen=True, kw_only=True)
class Job:
    name: str
    # The script and its arguments.
    command: Sequence[str] = ("train.py",)
    # The files of a new folder to run it in, unless `folder` names one.
    files: dict[str, str] = field(default_factory=dict)
    # The paths of other files to copy there.
    data: Sequence[str] = ()
    folder: str = ""
    is_audited: bool = True


@dataclass(kw_only=True)
class Outcome:
    name: str
    findings: list[dict[str, Any]] = field(default_factory=list)
    summary: dict[str, Any] = field(default_factory=dict)
    # The traceback, if the program failed.
    error: str = ""
    printed: str = ""
    # A hash of the trained weights, the models' buffers and the random state.
    state: str = ""

    @property
    def rules(self) -> list[str]:
        return sorted({finding["rule"] for finding in self.findings})


def audit_all(jobs: Sequence[Job]) -> Iterator[Outcome]:
    with tempfile.TemporaryFile("w+") as given:
        json.dump([asdict(job) for job in jobs], given)
        given.seek(0)
        env = os.environ | {"OMP_NUM_THREADS": "1", "MPLBACKEND": "agg"}
        command = [sys.executable, "-P", __file__]
        with subprocess.Popen(command, stdin=given, stdout=subprocess.PIPE, env=env) as server:
            for line in server.stdout or ():
                yield Outcome(**json.loads(line))


def _serve() -> None:
    jobs = [Job(**each) for each in json.load(sys.stdin)]
    code = "".join(text for job in jobs for text in job.files.values())
    for name in ("torch._dynamo", "torchwhy.live.audit.auditor"):
        importlib.import_module(name)
    for name in _SLOW_IMPORTS:
        if name.partition(".")[0] in code:
            importlib.import_module(name)
    for job in jobs:
        with tempfile.TemporaryDirectory() as folder:
            result = Path(folder, "outcome.json")
            if not (child := os.fork()):
                try:
                    result.write_text(json.dumps(asdict(_run(job, Path(folder)))))
                finally:
                    os._exit(0)
            os.waitpid(child, 0)
            crashed = json.dumps(asdict(Outcome(name=job.name, error="The process ended.")))
            print(result.read_text() if result.exists() else crashed, flush=True)


def _run(job: Job, folder: Path) -> Outcome:
    import numpy
    import torch

    from torchwhy.live.audit.auditor import Auditor

    signal.alarm(_SECONDS)
    for name, text in job.files.items():
        (folder / "program" / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / "program" / name).write_text(text)
    for path in job.data:
        shutil.copy(path, folder / "program")
    os.chdir(job.folder or folder / "program")
    for stream, name in ((1, "printed"), (2, "errors")):
        os.dup2(os.open(folder / name, os.O_WRONLY | os.O_CREAT), stream)
    sys.argv[:], script = job.command, os.path.abspath(job.command[0])
    sys.path.insert(0, os.path.dirname(script))
    for seed in (random.seed, numpy.random.seed, torch.manual_seed):
        seed(0)
    parameters: list[Any] = []
    add = torch.optim.Optimizer.add_param_group

    def add_and_keep(optimizer: Any, group: Any) -> None:
        add(optimizer, group)
        parameters.extend(optimizer.param_groups[-1]["params"])

    torch.optim.Optimizer.add_param_group = add_and_keep
    outcome = Outcome(name=job.name)
    auditor = Auditor(outcome.findings.append, outcome.summary.update)
    if job.is_audited:
        auditor.start()
    names = {}
    try:
        names = runpy.run_path(script, run_name="__main__")
    except BaseException as error:
        is_exit = isinstance(error, SystemExit) and not error.code
        outcome.error = "" if is_exit else traceback.format_exc()
    auditor.finish(has_failed=bool(outcome.error))
    sys.stdout.flush()
    outcome.printed = (folder / "printed").read_text(errors="replace")
    models = [each for each in names.values() if isinstance(each, torch.nn.Module)]
    state = hashlib.sha256(repr((random.getstate(), numpy.random.get_state()[1:])).encode())
    for tensor in (torch.get_rng_state(), *parameters, *(x for m in models for x in m.buffers())):
        if type(tensor) in (torch.Tensor, torch.nn.Parameter) and not tensor.is_meta:
            state.update(tensor.detach().to_dense().flatten().clone().view(torch.uint8).numpy())
    outcome.state = state.hexdigest()
    return outcome


if __name__ == "__main__":
    _serve()
