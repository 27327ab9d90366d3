"""Language models and recurrent layers: which dimension is the batch, the time or the classes."""

from __future__ import annotations

import re
from math import prod
from typing import Iterator

from ..fact import Fact, explained_at, rule
from ..failure import Failure
from ..models import size
from ..objects import attribute, dtype, is_a, is_tensor, items, shape

UNEQUAL_LENGTHS = explained_at("loss-batch-size-mismatch#sequences-sliced-or-flattened-differently")
CLASSES_LAST = explained_at(
    "multi-target-not-supported#sequences-the-classes-are-in-the-last-dimension"
)
HEADS_DISAGREE = explained_at("reshape-invalid-size#a-setting-disagrees-with-the-layer-before-it")
NOT_BATCH_FIRST = explained_at("rnn-hidden-size#the-expected-batch-size-is-your-sequence-length")
STATE_LAYERS = explained_at("rnn-hidden-size#layers-and-directions")
STATE_BATCH_FIRST = explained_at("rnn-hidden-size#moving-a-state-into-shape")

_FOUR_SIZES = re.compile(
    r"shape '\[(\d+), (\d+), (\d+), (\d+)\]' is invalid for input of size (\d+)"
)


@rule
def token_loss(failure: Failure) -> Iterator[Fact]:
    frame = failure.frame("cross_entropy", "nll_loss")
    if not (frame and failure.says("target size", "target batch_size")):
        return
    scores, target = shape(frame.local("input")), shape(frame.local("target"))
    if len(scores) == 3 and target == scores[:2]:
        sentence = f"The loss reads dimension 1 ({scores[1]}) as the classes."
        yield Fact(f"{sentence} The labels fit the first two dimensions.", CLASSES_LAST)
    if len(scores) != 2 or len(target) != 1:
        return
    # The line may slice them, so only the batch's size is taken from its tensors.
    named = [(shape(tensor), dtype(tensor)) for tensor in failure.tensors.values()]
    batches = {sizes[0] for sizes, _ in named if len(sizes) == 3 and sizes[2] == scores[1]}
    batches &= {sizes[0] for sizes, kind in named if len(sizes) == 2 and kind == "int64"}
    for batch in batches:
        if scores[0] % batch or target[0] % batch or target[0] in (batch, prod(scores)):
            continue
        steps, labels = scores[0] // batch, target[0] // batch
        sentence = f"Each sequence has scores for {steps} positions, and {labels} labels."
        if abs(steps - labels) == 1:
            sentence += " To predict the next token, shift both: logits[:, :-1] and labels[:, 1:]."
        yield Fact(sentence, UNEQUAL_LENGTHS)


@rule
def heads(failure: Failure) -> Iterator[Fact]:
    found = _FOUR_SIZES.search(failure.message)
    if not found:
        return
    batch, length, count, width, total = map(int, found.groups())
    if any(len(sizes) == 3 and sizes[:2] == [batch, length] for sizes in _shapes(failure)):
        features, rest = divmod(total, batch * length)
        # Two equal sizes may be a grid of patches.
        is_split = features // count == width != count
        if not rest and (is_split or "head" in failure.code.lower()):
            sentence = f"Each position has {features} features, and {count} heads of {width} "
            sentence += f"need {count * width}."
            if features % count:
                sentence += f" The number of heads must divide {features}."
            yield Fact(sentence, HEADS_DISAGREE)


def _shapes(failure: Failure) -> list[list[int]]:
    return [shape(tensor) for tensor in failure.tensors.values()]


@rule
def recurrent_state(failure: Failure) -> Iterator[Fact]:
    layer = failure.layer
    if not (
        layer and is_a(layer.module, "torch.nn", "RNNBase") and failure.says("Expected hidden")
    ):
        return
    given = [*layer.arguments, *layer.keywords.values()][1]
    state, got = shape([*items(given, 1), given][0]), shape(layer.input)
    if len(state) != 3 or len(got) != 3:
        return
    is_first = attribute(layer.module, "batch_first") is True
    directions = 2 if attribute(layer.module, "bidirectional") is True else 1
    layers = size(layer.module, "num_layers") or 1
    batch = got[0 if is_first else 1]
    if state[:2] == [batch, layers * directions] and state[0] != state[1]:
        yield Fact("The state has the batch first, and needs it second.", STATE_BATCH_FIRST)
    elif state[0] != layers * directions:
        sentence = f"It has {layers} layer(s) and {directions} direction(s), so the state's first"
        cause = STATE_LAYERS if state[1] == batch else None
        yield Fact(f"{sentence} size must be {layers * directions}.", cause)
    elif not is_first and got[0] == state[1] != batch:
        sentence = f"It has batch_first=False, so it reads {batch} as the batch's size."
        yield Fact(f"{sentence} The state is for {state[1]}.", NOT_BATCH_FIRST)


@rule
def attention_layout(failure: Failure) -> Iterator[Fact]:
    layer = failure.layer
    if not (
        layer and failure.says("mask") and is_a(layer.module, "torch.nn", "MultiheadAttention")
    ):
        return
    mask, keys = layer.keywords.get("key_padding_mask"), shape(layer.arguments[1])
    is_second = attribute(layer.module, "batch_first") is False
    # Either the layer or the mask may be the wrong way round, so this settles nothing.
    if is_second and is_tensor(mask) and shape(mask) == keys[:2] and keys[0] != keys[1]:
        yield Fact(
            f"It has batch_first=False, so it reads the keys as {keys[1]} sequences of {keys[0]} "
            f"tokens. If you have {keys[0]} sequences, build it with batch_first=True."
        )


@rule
def temperature(failure: Failure) -> Iterator[Fact]:
    if not failure.says("probability tensor contains"):
        return
    for name in ("temperature", "temp"):
        value = failure.variables.get(name)
        if type(value) in (int, float) and value == 0:
            yield Fact(
                f"{name} is 0, and dividing by 0 gives no probabilities. To always take the most "
                "likely token, use logits.argmax(dim=-1, keepdim=True) in place of sampling."
            )
