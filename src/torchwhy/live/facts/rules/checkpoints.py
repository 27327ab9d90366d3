"""How a checkpoint's keys differ from the model's."""

from __future__ import annotations

from collections import Counter
from typing import Iterator

from ..describing import some
from ..fact import Fact, explained_at, rule
from ..failure import Failure
from ..models import stored
from ..objects import entries, entry, is_module, is_tensor, items, length, shape, type_name

WHOLE_CHECKPOINT = explained_at("state-dict-keys#you-passed-the-whole-checkpoint")
ADAPTER = explained_at("state-dict-keys#adapter")
RENAMED = explained_at("state-dict-keys#a-layer-was-renamed-or-moved")
SAVED_WRAPPED = explained_at("state-dict-wrapper-prefix#saved-wrapped")
SAVED_COMPILED = explained_at("state-dict-wrapper-prefix#saved-compiled")
MODEL_WRAPPED = explained_at(
    "state-dict-wrapper-prefix#the-other-way-round-the-model-is-wrapped-and-the-file-is-not"
)
NEW_HEAD = explained_at("state-dict-size-mismatch#new-head")

_FILE_PREFIXES = {"module.": SAVED_WRAPPED, "_orig_mod.": SAVED_COMPILED}


@rule
def keys(failure: Failure) -> Iterator[Fact]:
    frame = failure.frame("load_state_dict")
    if not (frame and is_module(frame.local("self")) and failure.says("loading state_dict")):
        return
    model, saved = frame.local("self"), entries(frame.local("state_dict"))
    missing, unexpected = (items(frame.local(n)) for n in ("missing_keys", "unexpected_keys"))
    own = {**stored(model), **stored(model, "_buffers")}
    inner = [key for key in unexpected if own.keys() & entries(saved.get(key)).keys()]
    in_file, in_model = _prefix(unexpected, missing), _prefix(missing, unexpected)
    if inner:
        where = f"The weights are one level down, under the key {inner[0]!r}."
        yield Fact(where, WHOLE_CHECKPOINT)
    elif any(".lora_" in key for key in unexpected) and not any(".lora_" in key for key in own):
        yield Fact("The checkpoint holds a LoRA adapter, and the model has none.", ADAPTER)
    elif in_file:
        sentence = f"The checkpoint's keys have the prefix {in_file!r}, which the model's lack."
        yield Fact(sentence, _FILE_PREFIXES.get(in_file, RENAMED))
    elif in_model:
        sentence = f"The model's keys have the prefix {in_model!r}, which the checkpoint's lack."
        yield Fact(sentence, MODEL_WRAPPED if in_model in _FILE_PREFIXES else RENAMED)
    elif missing or unexpected:
        for names, where in ((missing, type_name(model)), (unexpected, "the checkpoint")):
            layers = list(dict.fromkeys(name.rpartition(".")[0] or name for name in names))
            if layers:
                yield Fact(f"Only {where} has {some(layers)}.")
    shared = [key for key in own if is_tensor(saved.get(key))]
    resized = [key for key in shared if shape(saved[key]) != shape(own[key])]
    if resized:
        last = list(stored(model))[-1].rpartition(".")[0]
        is_head = len(resized) < len(shared) and all(
            key.rpartition(".")[0] == last and shape(saved[key])[1:] == shape(own[key])[1:]
            for key in resized
        )
        count = f"{len(resized)} of the {len(shared)} tensors that both have differ in shape"
        yield Fact(f"{count}: {some(resized)}.", NEW_HEAD if is_head else None)


def _prefix(longer: list[str], shorter: list[str]) -> str:
    """This returns the prefix that turns most of the shorter keys into the longer ones, or ""."""
    wanted = set(shorter)
    counts = Counter(
        key[: index + 1]
        for key in longer
        for index, letter in enumerate(key)
        if letter == "." and key[index + 1 :] in wanted
    )
    return next((prefix for prefix, n in counts.most_common(1) if 2 * n > len(longer)), "")


@rule
def optimizer_groups(failure: Failure) -> Iterator[Fact]:
    frame = failure.frame("load_state_dict")
    if not (frame and failure.says("parameter group")):
        return
    own, saved = (
        " + ".join(str(length(entry(group, "params"))) for group in items(frame.local(name), 8))
        for name in ("groups", "saved_groups")
    )
    if own and saved:
        yield Fact(f"The saved optimizer had {saved} parameter tensors, and this one has {own}.")
