"""Reads the reader's objects, without running a property, a hook or a `__repr__`."""

from __future__ import annotations

import sys
from collections import UserDict
from itertools import islice
from typing import Any, Iterator

MISSING: Any = object()
# Finding the extremes of more would take a noticeable time.
_MAX_ELEMENTS = 20_000_000


def is_a(value: Any, module: str, name: str) -> bool:
    """This stands in for `isinstance`, which would ask the value for its `__class__`."""
    kind = getattr(sys.modules.get(module), "__dict__", {}).get(name)
    return isinstance(kind, type) and issubclass(type(value), kind)


def is_tensor(value: Any) -> bool:
    return is_a(value, "torch", "Tensor")


def is_module(value: Any) -> bool:
    return is_a(value, "torch.nn", "Module")


def type_name(value: Any) -> str:
    return str(type.__dict__["__name__"].__get__(type(value)))


def fields(value: Any) -> dict[str, Any]:
    """This returns the value's own `__dict__`."""
    for kind in type.__dict__["__mro__"].__get__(type(value)):
        getter = type.__dict__["__dict__"].__get__(kind).get("__dict__")
        if type_name(getter) in ("getset_descriptor", "member_descriptor"):
            found = getter.__get__(value)
            return found if type(found) is dict else {}
    return {}


def attribute(value: Any, name: str) -> Any:
    """This returns a stored attribute, or a module's parameter or layer, or else MISSING."""
    own = fields(value)
    stores = [own.get(store) for store in ("_parameters", "_buffers", "_modules")]
    for store in (own, *(stores if is_module(value) else ())):
        if entry(store, name) is not MISSING:
            return entry(store, name)
    return MISSING


def _storage(value: Any) -> Any:
    """This returns a dict, also that of a UserDict (which a tokenizer gives), or else {}."""
    value = fields(value).get("data") if issubclass(type(value), UserDict) else value
    return value if issubclass(type(value), dict) else {}


def entries(value: Any, most: int | None = None) -> dict[str, Any]:
    """This returns the entries whose key is text, among the first `most` of a dictionary."""
    first = islice(dict.items(_storage(value)), most)
    return {key: item for key, item in first if type(key) is str}


def entry(value: Any, key: str) -> Any:
    return dict.get(_storage(value), key, MISSING)


def items(value: Any, most: int | None = None) -> list[Any]:
    """This returns the first items of a list or a tuple, which may be a whole data set."""
    for kind in (list, tuple):
        if issubclass(type(value), kind):
            return list(islice(kind.__iter__(value), most))
    return []


def contents(value: Any, most: int) -> list[Any]:
    """This returns the first items of a list or a tuple, or the first values of a dictionary."""
    return items(value, most) or list(islice(dict.values(_storage(value)), most))


def length(value: Any) -> int:
    for kind in (list, tuple):
        if issubclass(type(value), kind):
            return kind.__len__(value)
    return dict.__len__(_storage(value))


def of_tensor(tensor: Any, name: str) -> Any:
    """This returns an attribute as the C base class has it, so a subclass's code does not run."""
    native = sys.modules["torch"]._C
    base = getattr(native, "TensorBase", None) or native._TensorBase
    with native.DisableTorchFunction():
        return getattr(base, name).__get__(tensor)


def shape(tensor: Any) -> list[int]:
    return list(of_tensor(tensor, "shape"))


def dtype(tensor: Any) -> str:
    return str(of_tensor(tensor, "dtype")).replace("torch.", "")


def device(tensor: Any) -> str:
    return str(of_tensor(tensor, "device"))


def extremes(tensor: Any, ignoring: int | None = None) -> tuple[Any, Any] | None:
    """This returns the least and the greatest value of a tensor on the CPU, or else None.

    Reading a GPU's values waits for it, and fails once its context is dead.
    """
    torch = sys.modules["torch"]
    if type(tensor) is not torch.Tensor or device(tensor) != "cpu":
        return None
    with torch._C.DisableTorchFunction():
        if not 0 < tensor.numel() <= _MAX_ELEMENTS:
            return None
        values = tensor.detach()
        values = values if ignoring is None else values[values != ignoring]
        return (values.min().item(), values.max().item()) if values.numel() else None


def is_triangular(tensor: Any) -> bool:
    """This returns whether a square mask on the CPU is zero on just one side of its diagonal."""
    torch = sys.modules["torch"]
    if type(tensor) is not torch.Tensor or device(tensor) != "cpu":
        return False
    with torch._C.DisableTorchFunction():
        if tensor.numel() > _MAX_ELEMENTS:
            return False
        marked = tensor.detach() != 0
        lower = torch.ones_like(marked).tril()
        return bool(marked.equal(lower) or marked.equal(~lower))


def tensors_in(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    """This yields, with names, the value if it is a tensor, or those among its first 20 items."""
    if is_tensor(value):
        yield name, value
    for index, item in enumerate(contents(value, 20)):
        if is_tensor(item):
            # A dictionary's keys may be the reader's data.
            yield f"{name}[{index}]" if items(value, 1) else f"value {index + 1} of {name}", item
