"""Two tensors that do not line up: in arithmetic, in attention, or in `torch.cat`."""

from __future__ import annotations

import re
from itertools import combinations, permutations
from typing import Any, Iterator

from ..fact import Fact, explained_at, rule
from ..failure import Failure
from ..objects import dtype, is_tensor, is_triangular, shape
from .indices import SEQUENCE_TOO_LONG

UNSLICED = explained_at("broadcast-size-mismatch#unsliced-table")
MISSING_DIMENSION = explained_at("broadcast-size-mismatch#the-right-size-is-in-the-wrong-position")
PADDING_MASK = explained_at("sdpa-arguments#padding-mask", *MISSING_DIMENSION)
WRONG_CAT_DIM = explained_at("cat-size-mismatch#dim-is-missing-or-wrong")

_SIZES = re.compile(
    r"size of (?:tensor a|the tensor) \((\d+)\) must match the (?:size of tensor b|existing size) "
    r"\((\d+)\) at non-singleton dimension (\d+)"
)
_CAUSAL = re.compile(r"tril|triu|causal", re.IGNORECASE)
_POSITIONS = re.compile(
    r"(?<![a-z])(pos(ition\w*|emb\w*|enc\w*)?|w?pe|cos|sin|freqs?|rope)(?![a-z])"
)
_LABELS = re.compile(r"label|target|truth|(?<![a-z])(yb?|gt|true)(?![a-z])", re.IGNORECASE)
_CACHE = re.compile(r"cache|past", re.IGNORECASE)


@rule
def broadcast(failure: Failure) -> Iterator[Fact]:
    found = _SIZES.search(failure.message)
    if not found:
        return
    a, b, dim = map(int, found.groups())
    for sizes, name, tensor in _pairs(failure):
        own = shape(tensor)
        back = dim - len(sizes)
        # The line may have changed a tensor before it used it. Then the message has other sizes.
        if -len(own) <= back < 0 and len(own) <= len(sizes) and {own[back], sizes[back]} == {a, b}:
            fact = (
                _causal_mask(name, tensor, sizes)
                or _position_table(failure, name, own, sizes)
                or _missing_dimension(failure, name, tensor, sizes)
            )
            if fact:
                yield fact
                return


def _pairs(failure: Failure) -> Iterator[tuple[list[int], str, Any]]:
    """This yields a shape, and a tensor of the line that may have had to fit it."""
    call = failure.call("scaled_dot_product_attention", "query", "key", "value", "attn_mask")
    if call:
        if is_tensor(call.get("query")) and is_tensor(call.get("key")):
            scores = [*shape(call["query"])[:-1], shape(call["key"])[-2]]
            others = [call.get(name) for name in ("query", "key", "value")]
            for name, tensor in failure.tensors.items():
                if not any(tensor is other for other in others):
                    yield scores, name, tensor
        return
    for (_, other), (name, tensor) in permutations(list(failure.tensors.items())[:6], 2):
        yield shape(other), name, tensor


def _causal_mask(name: str, mask: Any, scores: list[int]) -> Fact | None:
    own = shape(mask)
    if len(own) < 2 or own[-1] != own[-2] or set(own[:-2]) - {1} or scores[-1] != scores[-2]:
        return None
    if not (_CAUSAL.search(name) or is_triangular(mask)):
        return None
    made, length = own[-1], scores[-1]
    sentence = f"{name} is a causal mask for {made} positions, and this sequence has {length}."
    if length > made:
        return Fact(f"{sentence} Shorten the sequence, or make a larger mask.", _too_long(name))
    return Fact(f"{sentence} Use {name}[..., :T, :T], where T is the sequence's length.", UNSLICED)


def _position_table(failure: Failure, name: str, own: list[int], other: list[int]) -> Fact | None:
    if len(own) < 2 or own[-1] != other[-1] or set(own[:-2]) - {1}:
        return None
    inputs = [shape(layer.input) for layer in failure.layers if layer.input is not None]
    rows, length = own[-2], other[-2]
    is_length = any(len(sizes) in (2, 3) and sizes[1] == length for sizes in inputs)
    # A vision transformer's table must be resized, not cut.
    if not (_POSITIONS.search(name.lower()) and is_length and len(inputs[0]) < 4):
        return None
    sentence = f"{name} has {rows} positions, and this sequence has {length}."
    if length > rows:
        return Fact(f"{sentence} Shorten the sequence, or make a larger table.", _too_long(name))
    return Fact(f"{sentence} Use {name}[..., :T, :], where T is the sequence's length.", UNSLICED)


def _too_long(name: str) -> tuple[str, ...] | None:
    """What a model stores is its limit. A variable may only have been made too short."""
    return SEQUENCE_TOO_LONG if "." in name else None


def _missing_dimension(failure: Failure, name: str, tensor: Any, other: list[int]) -> Fact | None:
    own = shape(tensor)
    # A loss has another remedy, and so have labels that are compared with scores.
    is_mask = "mask" in name.lower() and len(own) == 2
    is_integer = "int" in dtype(tensor) and not (is_mask or "len" in name.lower())
    may_be_labels = is_integer or _LABELS.search(name)
    if len(own) >= len(other) or may_be_labels or failure.frames[-1].library == "torch":
        return None
    places = [
        chosen
        for chosen in combinations(range(len(other)), len(own))
        if [other[index] for index in chosen] == own
    ]
    is_padding = len(other) == 4 and places == [(0, 2), (0, 3)] and "mask" in failure.code
    if not (len(places) == 1 or is_padding):
        return None
    chosen = places[-1]
    index = ", ".join(":" if n in chosen else "None" for n in range(chosen[0], len(other)))
    # One equal size could be chance, unless it is the batch's.
    cause = MISSING_DIMENSION if len(own) > 1 or chosen == (0,) else None
    sentence = f"{name} does not line up with the shape {other}, but {name}[{index}] does."
    return Fact(sentence, PADDING_MASK if len(other) == 4 and chosen == (0, 3) else cause)


@rule
def residual(failure: Failure) -> Iterator[Fact]:
    found = _SIZES.search(failure.message)
    maps = [shape(tensor) for tensor in failure.tensors.values() if len(shape(tensor)) == 4]
    if not (found and len(maps) == 2 and failure.layer):
        return
    before, after = sorted(maps, key=lambda sizes: sizes[1])
    dim = int(found[3])
    if dim > 3 or {before[dim], after[dim]} != {int(found[1]), int(found[2])}:
        return
    for stride in (1, 2):
        shrunk = [(size + stride - 1) // stride for size in before[2:]]
        if after == [before[0], 2 * before[1], *shrunk]:
            yield Fact(
                "One has twice the channels of the other. If this is a residual connection, pass "
                f"the block's input through nn.Conv2d({before[1]}, {after[1]}, 1, stride={stride})."
            )
            return


@rule
def joined(failure: Failure) -> Iterator[Fact]:
    found = re.search(r"must match except in dimension (\d+)", failure.message)
    parts = failure.call("cat", "tensors").get("tensors") if found else None
    if not (found and type(parts) in (list, tuple) and parts and all(map(is_tensor, parts[:100]))):
        return
    shapes = [shape(part) for part in parts[:100]]
    differ = [index for index, sizes in enumerate(zip(*shapes)) if len(set(sizes)) > 1]
    if len(differ) != 1 or differ == [int(found[1])]:
        return
    (dim,) = differ
    sentence = f"The tensors differ only in dimension {dim}."
    # Sequences that need padding differ in one dimension too.
    if _CACHE.search(failure.code) and 0 < dim < len(shapes[0]) - 1 and shapes[-1][dim] == 1:
        yield Fact(f"{sentence} A cache grows along its positions: use dim={dim}.", WRONG_CAT_DIM)
    else:
        yield Fact(f"{sentence} Only if you want to join them along that one, use dim={dim}.")
