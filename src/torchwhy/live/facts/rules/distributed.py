"""The parameters that DDP waited for, those that are not sharded, and a rank left alone."""

from __future__ import annotations

import re
from typing import Any, Iterator

from ..describing import some
from ..fact import Fact, explained_at, rule
from ..failure import Failure
from ..loops import loader_loop
from ..models import named_layers, stored, walk
from ..objects import attribute, entries, is_a, of_tensor, shape, type_name

NEVER_USED = explained_at("ddp-unused-parameters#never-used")
FROZEN_LATE = explained_at("ddp-unused-parameters#frozen-late")
BYPASSED = explained_at("sharded-parameters#bypassed-forward")
UNSHARDED_COPY = explained_at("sharded-parameters#unsharded-copy")

_INDICES = re.compile(r"Parameter indices which did not receive grad for rank \d+:((?: \d+)+)")


@rule
def unused_parameters(failure: Failure) -> Iterator[Fact]:
    found = _INDICES.search(failure.message)
    wrappers = [each.module for each in failure.layers if _is_ddp(each.module)]
    if not (found and wrappers):
        return
    model = attribute(wrappers[-1], "module")
    # DDP numbers each trainable parameter once, in the order that they were defined.
    once = {id(tensor): name for name, tensor in reversed(list(stored(model).items()))}
    trainable = [
        name
        for name, tensor in stored(model).items()
        if once[id(tensor)] == name and of_tensor(tensor, "requires_grad")
    ]
    record = attribute(wrappers[-1], "logger")._get_ddp_logging_data().ints_map
    wrapped = entries(record)["num_parameter_tensors"]
    if wrapped != len(trainable):
        sentence = (
            f"DDP was given {wrapped} trainable parameter tensors, and now {len(trainable)} are."
        )
        yield Fact(sentence, FROZEN_LATE if len(trainable) < wrapped else None)
        return
    unused = [trainable[int(index)] for index in found[1].split()]
    # A layer that only `__init__` names cannot be one that some steps use.
    named = named_layers(model, leaving_out="__init__")
    is_never = named and not any(name.partition(".")[0] in named for name in unused)
    sentence = f"These parameters of {type_name(model)} got no gradient: {some(unused, 8)}."
    yield Fact(sentence, NEVER_USED if is_never else None, (FROZEN_LATE,))


def _is_ddp(module: Any) -> bool:
    return is_a(module, "torch.nn.parallel", "DistributedDataParallel")


@rule
def partly_sharded(failure: Failure) -> Iterator[Fact]:
    if not failure.says("DTensor"):
        return
    for name, model in failure.models.items():
        kinds = {key: type_name(tensor) == "DTensor" for key, tensor in stored(model).items()}
        plain = [key for key, is_sharded in kinds.items() if not is_sharded]
        if plain and len(plain) < len(kinds):
            yield Fact(f"Only a part of {name} is sharded. These are not: {some(plain, 8)}.")
        elif kinds and not plain:
            owner = type_name(model) if name == "self" else name
            yield Fact(f"All of {owner}'s parameters are sharded at this point.")


def _is_dtensor(tensor: Any) -> bool:
    return type_name(tensor) == "DTensor"


@rule
def bypassed_forward(failure: Failure) -> Iterator[Fact]:
    layer = failure.layer
    if not (layer and failure.says("mixed torch.Tensor and DTensor")):
        return
    if not any(map(_is_dtensor, stored(layer.module).values())):
        return
    roots = [*failure.models.values(), *(frame.local("self") for frame in failure.frames)]
    owners = [
        module
        for root in {id(root): root for root in roots}.values()
        for _, module in walk(root)
        if any(kind.__name__ == "FSDPModule" for kind in type(module).__mro__)
        and any(inner is layer.module for _, inner in walk(module))
    ]
    # The smallest is the one that gathers this layer's weights.
    owner = min(owners, key=lambda module: len(list(walk(module))), default=None)
    if owner is None or any(each.module is owner for each in failure.layers):
        return
    methods = [frame.function for frame in failure.frames if frame.local("self") is owner]
    way = f"its method {methods[0]}" if methods else "one of its layers"
    sentence = f"{type_name(owner)} gathers its weights only when it is called, as in model(x)."
    yield Fact(f"{sentence} Here {way} was called directly.", BYPASSED)


@rule
def unsharded_copy(failure: Failure) -> Iterator[Fact]:
    if not failure.says("mixed torch.Tensor and DTensor") or failure.frame("load_state_dict"):
        return
    models = {name: list(stored(model).values()) for name, model in failure.models.items()}
    sharded = {name: own for name, own in models.items() if any(map(_is_dtensor, own))}
    plain = [shape(tensor) for tensor in failure.tensors.values() if not _is_dtensor(tensor)]
    for name in (name for name in models if name not in sharded):
        shapes = list(map(shape, models[name]))
        for other in (other for other in sharded if list(map(shape, sharded[other])) == shapes):
            # A running layer failed on its input, whatever copies there are.
            is_used = not failure.layer and any(sizes in shapes for sizes in plain)
            sentence = f"{name} has parameters of the same shapes as {other}, and is not sharded."
            yield Fact(sentence, UNSHARDED_COPY if is_used else None)


@rule
def left_alone(failure: Failure) -> Iterator[Fact]:
    if not failure.says("closed by peer", "reset by peer", "Timed out waiting"):
        return
    loop = loader_loop(failure)
    # One rank cannot see why another has gone, so this settles nothing.
    if loop and loop.trains and loop.has_plain_sampler:
        yield Fact(
            "This rank was still training, on a DataLoader with no DistributedSampler. If no other "
            "rank shows an error of its own, one may have had fewer batches. Give every rank the "
            "whole data set and sampler=DistributedSampler(dataset), which makes the counts equal. "
            "For an IterableDataset: torchwhy show ddp-uneven-batches"
        )
