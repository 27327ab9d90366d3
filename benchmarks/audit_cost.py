"""What `audit` adds to a small transformer's step, beside its peers if they are installed.

    python -m benchmarks.audit_cost

Audited and plain steps take turns, since a machine's speed drifts by more than the 1% in question.
"""

import importlib
import statistics
import time
from collections.abc import Callable
from importlib.util import find_spec
from typing import Any

import torch
from torch import nn

from torchwhy.live.audit.auditor import FIRST_STEPS, Auditor

_ROUNDS = 48
_STEPS = 10


class Transformer(nn.Module):  # type: ignore[misc]
    def __init__(self, width: int) -> None:
        super().__init__()
        layer = nn.TransformerEncoderLayer(width, 4, 4 * width, batch_first=True)
        self.embedding, self.head = nn.Embedding(1000, width), nn.Linear(width, 1000)
        self.encoder = nn.TransformerEncoder(layer, 4)

    def forward(self, ids: torch.Tensor) -> Any:
        return self.head(self.encoder(self.embedding(ids))).flatten(0, 1)


class Training:
    def __init__(self, width: int, batch: int, tokens: int) -> None:
        self.model = Transformer(width)
        self.optimizer = torch.optim.AdamW(self.model.parameters())
        self.ids = torch.randint(1000, (batch, tokens))

    def seconds(self, steps: int = _STEPS) -> float:
        """The median step, in CPU time."""
        times = []
        for _ in range(steps):
            started = time.process_time()
            self.optimizer.zero_grad()
            loss: Any = nn.functional.cross_entropy(self.model(self.ids), self.ids.flatten())
            loss.backward()
            nn.utils.clip_grad_norm_(self.model.parameters(), 1.0)
            self.optimizer.step()
            times.append(time.process_time() - started)
        return statistics.median(times)


def _audited(training: Training, steps_before: int) -> float:
    summary: dict[str, Any] = {}
    auditor = Auditor(print, summary.update)
    auditor.start()
    if steps_before:  # a tiny model uses up the first steps
        Training(4, 1, 1).seconds(steps_before - 1)
        training.seconds(1)
    seconds = training.seconds()
    auditor.finish(has_failed=False)
    assert not summary["failures"]
    assert summary["steps"] == (steps_before or _STEPS)
    return seconds


def _with_torch_audit(training: Training) -> float:
    peer = importlib.import_module("torch_audit")
    auditor = peer.autopatch(training.model, optimizer=training.optimizer, every_n_steps=1)
    seconds = training.seconds()
    auditor.unpatch()
    return seconds


def _added(training: Training, watched: Callable[[], float]) -> str:
    ratios = [watched() / training.seconds() for _ in range(_ROUNDS)]
    low, middle, high = (100 * (each - 1) for each in statistics.quantiles(ratios))
    return f"{middle:+.1f}% (quartiles {low:+.1f} and {high:+.1f})"


def measure(width: int, batch: int, tokens: int) -> None:
    training = Training(width, batch, tokens)
    step = training.seconds()
    print(f"width {width}, {batch} x {tokens} tokens: {1000 * step:.0f} ms a step")
    print("  audit, while it watches:", _added(training, lambda: _audited(training, 0)))
    print("  audit, afterwards:", _added(training, lambda: _audited(training, FIRST_STEPS)))
    if find_spec("torch_audit"):
        print("  torch-audit, each step:", _added(training, lambda: _with_torch_audit(training)))
    if find_spec("torchtest2"):
        check, started = importlib.import_module("torchtest2").check_model, time.process_time()
        ids, loss = training.ids, nn.functional.cross_entropy
        check(training.model, ids, ids.flatten(), loss_fn=loss, optimizer=training.optimizer)
        print(f"  torchtest2, once: as long as {(time.process_time() - started) / step:.0f} steps")


if __name__ == "__main__":
    torch.set_num_threads(1)
    measure(width=128, batch=8, tokens=64)
    measure(width=32, batch=4, tokens=16)
