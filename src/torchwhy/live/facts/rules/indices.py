"""Labels, token ids and lengths against their limits."""

from __future__ import annotations

from math import prod
from typing import Iterator

from ..fact import Fact, explained_at, rule
from ..failure import Failure
from ..models import size
from ..objects import attribute, dtype, extremes, is_tensor, length, of_tensor, shape

TOO_FEW_OUTPUTS = explained_at("target-out-of-bounds#too-few-outputs")
LABELS_FROM_ONE = explained_at("target-out-of-bounds#what-goes-wrong")
NO_LABEL = explained_at("target-out-of-bounds#values-that-mean-no-label")
MASK_255 = explained_at("target-out-of-bounds#mask-255")
ONE_OUTPUT = explained_at("target-out-of-bounds#a-binary-model-with-one-output")
FLOAT_LABELS = explained_at("bce-target-shape#float-labels")
PREDICTIONS_AS_SCORES = explained_at("class-target-not-long#argmax-as-input")
FLOAT_CLASS_LABELS = explained_at("class-target-not-long#what-goes-wrong")
LABEL_COLUMN = explained_at("multi-target-not-supported#labels-in-a-column")
RAW_SCORES = explained_at("bce-input-range#raw-scores-it-fails-at-once")
NAN_INPUT = explained_at("bce-input-range#nan-it-fails-despite-a-sigmoid-often-mid-training")
TARGET_RANGE = explained_at("bce-input-range#targets-out-of-range-or-a-negative-loss")
NEGATIVE_ID = explained_at("embedding-index-out-of-range#negative-ids")
VOCABULARY_TOO_SMALL = explained_at(
    "embedding-index-out-of-range#the-tokenizer-has-more-tokens-than-the-model"
)
SEQUENCE_TOO_LONG = explained_at(
    "embedding-index-out-of-range#the-sequence-is-too-long",
    "broadcast-size-mismatch#one-size-is-the-batch-size-or-a-maximum-length",
)

_CLASS_LOSSES = ("cross_entropy", "nll_loss")
_UNLIKELY = 0.05


@rule
def labels(failure: Failure) -> Iterator[Fact]:
    frame = failure.frame(*_CLASS_LOSSES)
    if not (frame and failure.says("out of bounds")):
        return
    scores, ignored = shape(frame.local("input")), frame.local("ignore_index")
    classes = scores[1] if len(scores) > 1 else scores[0]
    span = extremes(frame.local("target"), ignored)
    if span:
        low, high = span
        cause: tuple[str, ...] | None = TOO_FEW_OUTPUTS
        if low < 0:
            cause = NO_LABEL
        elif high == 255 and len(scores) > 2:
            # With more than two classes, the mask is not black and white, and 255 marks its gaps.
            cause = MASK_255 if classes <= 2 else NO_LABEL
        elif classes == 1:
            cause = ONE_OUTPUT
        elif low > 0 and high == classes:
            # A few labels may lack 0 by chance, although the data set has it.
            by_chance = (classes / (classes + 1)) ** prod(shape(frame.local("target")))
            cause = LABELS_FROM_ONE if by_chance < _UNLIKELY else None
        limit = f"The scores have {classes} class(es), so a label must be 0 to {classes - 1}."
        impossible = (
            (NO_LABEL, low >= 0 and high != 255),
            (MASK_255, high != 255 or classes > 2),
            (ONE_OUTPUT, classes > 1),
        )
        rules_out = tuple(each for each, holds in impossible if holds and each is not cause)
        yield Fact(f"{limit} This batch's labels run from {low} to {high}.", cause, rules_out)
        if cause is NO_LABEL and low >= 0:
            yield Fact("If 255 marks pixels with no label, give the loss ignore_index=255.")
        configs = [attribute(layer.module, "config") for layer in failure.layers]
        named = [length(attribute(config, "id2label")) for config in configs]
        if cause is TOO_FEW_OUTPUTS and classes in named:
            yield Fact(f"The model's num_labels is {classes}. Pass yours to from_pretrained.")


@rule
def loss_arguments(failure: Failure) -> Iterator[Fact]:
    frame = failure.frame(*_CLASS_LOSSES, "binary_cross_entropy_with_logits")
    if not frame or failure.says("out of bounds", "device"):
        return
    scores, target = frame.local("input"), frame.local("target")
    if not (is_tensor(scores) and is_tensor(target)):
        return
    if frame.function not in _CLASS_LOSSES:
        configs = [attribute(layer.module, "config") for layer in failure.layers]
        kinds = [attribute(config, "problem_type") for config in configs]
        if any(type(kind) is str and kind == "multi_label_classification" for kind in kinds):
            yield Fact(
                f"The labels are {shape(target)}, and the model's problem_type is "
                "multi_label_classification. If you set none, transformers chose it because the "
                "labels are not integers.",
                FLOAT_LABELS if len(shape(target)) == 1 else None,
            )
    elif "float" not in dtype(scores):
        cause = PREDICTIONS_AS_SCORES if shape(scores) == shape(target) else None
        yield Fact(f"The loss's first argument is {dtype(scores)}, not float scores.", cause)
    elif len(shape(scores)) == 2 and shape(target) == [shape(scores)[0], 1]:
        yield Fact("The labels are a column, with one dimension too many.", LABEL_COLUMN)
    elif "float" in dtype(target) and len(shape(target)) == len(shape(scores)) - 1:
        cause = FLOAT_CLASS_LABELS if len(shape(scores)) == 2 and shape(scores)[1] > 1 else None
        yield Fact(f"The labels are {dtype(target)}; class numbers must be int64.", cause)


@rule
def probabilities(failure: Failure) -> Iterator[Fact]:
    frame = failure.frame("binary_cross_entropy")
    if not (frame and failure.says("between 0 and 1")):
        return
    for name in ("input", "target"):
        span = extremes(frame.local(name))
        if span and span[0] != span[0]:
            yield Fact(f"The loss's {name} holds NaN.", NAN_INPUT if name == "input" else None)
        elif span and (span[0] < 0 or span[1] > 1):
            step = type(of_tensor(frame.local(name), "grad_fn")).__name__
            cause = RAW_SCORES if step.startswith(("Addmm", "Convolution")) else None
            sentence = f"The loss's {name} runs from {span[0]:.7g} to {span[1]:.7g}."
            yield Fact(sentence, TARGET_RANGE if name == "target" else cause)


@rule
def embedding(failure: Failure) -> Iterator[Fact]:
    frame = failure.frame("embedding")
    span = frame and failure.says("out of range") and extremes(frame.local("input"))
    if not (frame and span):
        return
    rows = shape(frame.local("weight"))[0]
    name = failure.layer.path.rpartition(".")[2] if failure.layer else ""
    cause = None
    if span[0] < 0:
        cause = NEGATIVE_ID
    elif name == "wpe" or name.startswith("pos") or name.endswith("positions"):
        cause = SEQUENCE_TOO_LONG
    elif name in ("wte", "word_embeddings", "embed_tokens"):
        cause = VOCABULARY_TOO_SMALL
    limit = f"The table has {rows} rows, so an id must be 0 to {rows - 1}."
    yield Fact(f"{limit} These ids run from {span[0]} to {span[1]}.", cause)
    given = failure.layers[0].keywords if failure.layers else {}
    if span[0] == -100 and given.get("labels") is frame.local("input"):
        yield Fact("The labels and the ids are one tensor. Write labels = input_ids.clone().")


@rule
def sequence_length(failure: Failure) -> Iterator[Fact]:
    if not failure.says("size of tensor", "size of the tensor", "out of range", "out of bounds"):
        return
    for layer in failure.layers:
        config = attribute(layer.module, "config")
        ids = layer.keywords.get("input_ids", layer.input)
        for name in ("max_position_embeddings", "n_positions"):
            limit = size(config, name)
            if limit and is_tensor(ids) and dtype(ids) == "int64" and shape(ids)[-1] > limit:
                length = f"The input has {shape(ids)[-1]} tokens"
                # A model with rotary positions takes more, and fails for some other reason.
                cause = SEQUENCE_TOO_LONG if failure.says(f"({limit})") else None
                yield Fact(f"{length}, and the model's {name} is {limit}.", cause)
                return


@rule
def late_report(failure: Failure) -> Iterator[Fact]:
    if failure.says("device-side assert", "illegal memory access"):
        yield Fact(
            "CUDA reports such an error late, so the mistake may be in an earlier line, and values "
            "on the GPU can no longer be read. The same batch on the CPU fails in the right place."
        )
