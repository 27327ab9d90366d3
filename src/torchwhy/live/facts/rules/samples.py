"""The sample that a DataLoader failed on."""

from __future__ import annotations

from collections import Counter
from typing import Any, Iterator

from ..describing import described, described_or_type, some
from ..fact import Fact, explained_at, rule
from ..failure import Failure
from ..objects import contents, is_tensor, items, shape, type_name

NO_RETURN = explained_at("collate-unsupported-type#none")
FAILED_READ = explained_at("collate-unsupported-type#failed-read")
IMAGE_MODES = explained_at("collate-unequal-sizes#images")


@rule
def failed_sample(failure: Failure) -> Iterator[Fact]:
    if not failure.frame("fetch"):
        return
    # The innermost call has the index that a Subset or a ConcatDataset turned the sampler's into.
    for frame in reversed(failure.frames):
        if frame.function == "__getitem__" and len(frame.parameters) == 2:
            dataset, index = map(frame.local, frame.parameters)
            if frame.library in ("", "torch", "torchvision") and type(index) is int:
                yield Fact(f"The DataLoader failed on sample {index} of {type_name(dataset)}.")
                return


@rule
def odd_samples(failure: Failure) -> Iterator[Fact]:
    frame = failure.frame("fetch")
    if not (frame and failure.frame("default_collate")):
        return
    samples, indices = items(frame.local("data")), items(frame.local("possibly_batched_index"))
    if len(samples) != len(indices) or not all(type(index) is int for index in indices):
        return
    kinds = [_kind(sample) for sample in samples]
    usual = Counter(kinds).most_common(1)[0][0]
    odd = [(index, kind) for index, kind in zip(indices, kinds) if kind != usual]
    if odd:
        example = f"dataset[{odd[0][0]}] is {odd[0][1]}"
        sentence = (
            f"In this batch, {example}, and dataset[{indices[kinds.index(usual)]}] is {usual}."
        )
        yield Fact(sentence, FAILED_READ if "None" in kinds else None)
        yield from _image_modes(samples)
    else:
        listed = some([str(index) for index in indices])
        yield Fact(
            f"Each sample of this batch ({listed}) is {usual}.",
            NO_RETURN if usual == "None" and len(kinds) > 1 else None,
        )


def _image_modes(samples: list[Any]) -> Iterator[Fact]:
    images = [[*contents(sample, 1), sample][0] for sample in samples]
    if all(is_tensor(image) and len(shape(image)) == 3 for image in images):
        channels = {shape(image)[0] for image in images}
        if 3 in channels and len(channels) > 1 and channels <= {1, 3, 4}:
            yield Fact(
                "As images, they differ in their number of channels. Open each with "
                'Image.open(path).convert("RGB").',
                IMAGE_MODES,
            )


@rule
def trainer_collator(failure: Failure) -> Iterator[Fact]:
    is_default = any(frame.function == "torch_default_data_collator" for frame in failure.frames)
    if is_default and failure.says("equal size", "expected sequence of length"):
        yield Fact(
            "The default collator of transformers does not pad. For text, give Trainer "
            "data_collator=DataCollatorWithPadding(tokenizer). If the labels are sequences too, "
            "use DataCollatorForSeq2Seq(tokenizer), which also pads them."
        )


def _kind(sample: Any) -> str:
    fields = contents(sample, 4)
    if described(sample) or not fields:
        return described(sample) or described_or_type(sample)
    return f"{described_or_type(sample)} ({'; '.join(map(described_or_type, fields))})"
