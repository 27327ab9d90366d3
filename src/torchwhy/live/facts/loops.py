"""The loop over a DataLoader that the program was in, and the size of its batch."""

from __future__ import annotations

import ast
from dataclasses import dataclass
from typing import Any, Iterator

from .failure import Failure
from .frames import Frame, called_name, identifiers
from .objects import MISSING, attribute, is_a, items, shape, tensors_in, type_name

LIGHTNING = ("lightning", "pytorch_lightning")
_OPTIONS = ("dataset", "batch_size", "shuffle", "sampler", "batch_sampler")


@dataclass(frozen=True)
class LoaderLoop:
    # The DataLoader's `batch_size`, and the samples in this batch. Either may be unknown.
    batch_size: int | None
    samples: int | None
    # Whether the loop trains. If not, it may evaluate.
    trains: bool
    # Whether the loader takes its samples in order or at random, with no regard for ranks.
    has_plain_sampler: bool


def loader_loop(failure: Failure) -> LoaderLoop | None:
    """This returns the innermost loop over a DataLoader: the reader's own, or Lightning's."""
    return next(_own_loops(failure), None) or _lightning_loop(failure)


def _own_loops(failure: Failure) -> Iterator[LoaderLoop]:
    for frame in reversed(failure.own_frames):
        for loop in frame.loops():
            found = _loader_in(frame, loop.iter) if isinstance(loop, ast.For) else None
            if found and isinstance(loop, ast.For):
                batch = [frame.value(node) for node in ast.walk(loop.target)]
                trains = any("backward" in n or "train_step" in n for n in identifiers(loop))
                yield LoaderLoop(found[0], _samples(batch), trains, found[1])


def _loader_in(frame: Frame, source: ast.AST) -> tuple[int | None, bool] | None:
    """This finds the loader in `enumerate(loader)` too, and one that is made in the loop's head."""
    for node in ast.walk(source):
        if _is_loader(frame.value(node)):
            return _settings(frame.value(node))
        if isinstance(node, ast.Call) and called_name(node) == "DataLoader":
            given = dict(zip(_OPTIONS, node.args))
            given.update({each.arg or "**": each.value for each in node.keywords})
            if "**" in given:
                return None, False
            size = frame.value(given["batch_size"]) if "batch_size" in given else 1
            is_known = type(size) is int and not given.keys() & {"collate_fn", "batch_sampler"}
            return size if is_known else None, not given.keys() & {"sampler", "batch_sampler"}
    return None


def _lightning_loop(failure: Failure) -> LoaderLoop | None:
    theirs = [frame for frame in reversed(failure.frames) if frame.library in LIGHTNING]
    combined = [attribute(frame.local("self"), "_combined_loader") for frame in theirs]
    loaders = next(filter(None, (items(attribute(each, "_flattened")) for each in combined)), [])
    batches = [frame.local("batch") for frame in theirs if frame.local("batch") is not MISSING]
    if len(loaders) != 1 or not _is_loader(loaders[0]):
        return None
    size, is_plain = _settings(loaders[0])
    trains = any(frame.function == "training_step" for frame in failure.frames)
    return LoaderLoop(size, _samples(batches[:1]), trains, is_plain)


def _is_loader(value: Any) -> bool:
    return is_a(value, "torch.utils.data", "DataLoader")


def _settings(loader: Any) -> tuple[int | None, bool]:
    size, collate = attribute(loader, "batch_size"), attribute(loader, "collate_fn")
    # Another collate_fn need not put the samples in the first dimension.
    is_default = type_name(collate) == "function" and collate.__name__ == "default_collate"
    sampler = type_name(attribute(loader, "sampler"))
    is_plain = sampler in ("SequentialSampler", "RandomSampler", "_InfiniteConstantSampler")
    return size if type(size) is int and is_default else None, is_plain


def _samples(batch: list[Any]) -> int | None:
    sizes = {tuple(shape(tensor)[:1]) for part in batch for _, tensor in tensors_in("", part)}
    return next(iter(sizes.pop()), None) if len(sizes) == 1 else None
