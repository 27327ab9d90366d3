"""A batch that is smaller than the code expects."""

from __future__ import annotations

import re
from itertools import takewhile
from math import prod
from typing import Iterator

from ..fact import Fact, explained_at, rule
from ..failure import Failure
from ..loops import loader_loop
from ..objects import shape, type_name

LAST_BATCH_OF_ONE = explained_at(
    "batchnorm-single-value#the-fix-for-a-last-batch-of-one-drop_lasttrue"
)
BATCHES_OF_ONE = explained_at("batchnorm-single-value#training-at-batch-size-1")
SHORT_BATCH = explained_at(
    "bce-target-shape#fixed-batch",
    "broadcast-size-mismatch#last-batch",
    "reshape-invalid-size#it-fails-at-the-end-of-an-epoch-the-last-batch-is-short",
    "rnn-hidden-size#what-goes-wrong",
)

_RESHAPE = re.compile(r"shape '\[([-\d, ]+)\]' is invalid for input of size (\d+)")
_TWO_SIZES = re.compile(
    r"tensor a \((\d+)\) must match the size of tensor b \((\d+)\) at non-singleton dimension 0"
    r"|arget size \(torch.Size\(\[(\d+).*input size \(torch.Size\(\[(\d+)"
    r"|Expected hidden\S* size \(\d+, (\d+), \d+\), got .\d+, (\d+),"
)


@rule
def batch_of_one(failure: Failure) -> Iterator[Fact]:
    layer = failure.layer
    if not (layer and failure.says("more than 1 value per channel")):
        return
    loop = loader_loop(failure)
    if not (loop and loop.batch_size and loop.samples == 1 and shape(layer.input)[0] == 1):
        return
    # A loop that only evaluates needs model.eval(), whatever the size of its batch.
    is_settled = loop.trains and "BatchNorm" in type_name(layer.module)
    cause = BATCHES_OF_ONE if loop.batch_size == 1 else LAST_BATCH_OF_ONE
    sentence = f"This batch has 1 sample, and the DataLoader's batch_size is {loop.batch_size}."
    yield Fact(sentence, cause if is_settled else None)


@rule
def short_batch(failure: Failure) -> Iterator[Fact]:
    reshape, pair = _RESHAPE.search(failure.message), _TWO_SIZES.search(failure.message)
    loop = loader_loop(failure) if reshape or pair else None
    if not (loop and loop.batch_size and loop.samples and loop.samples < loop.batch_size):
        return
    sizes = {int(size) for size in pair.groups() if size} if pair else set()
    fits = sizes == {loop.samples, loop.batch_size}
    if reshape:  # would it work with this batch's size in place of batch_size?
        wanted = [int(size) for size in reshape[1].split(",")]
        if loop.batch_size in takewhile(lambda size: size != -1, wanted):
            wanted[wanted.index(loop.batch_size)] = loop.samples
            total = int(reshape[2])
            fits = total % prod(wanted) == 0 if -1 in wanted else total == prod(wanted)
    if fits:
        yield Fact(
            f"This batch has {loop.samples} sample(s), and the DataLoader's batch_size is "
            f"{loop.batch_size}.",
            SHORT_BATCH,
        )
