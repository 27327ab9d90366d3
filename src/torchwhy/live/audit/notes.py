"""Notes about the program's objects, which neither change them nor keep them alive."""

from __future__ import annotations

import weakref
from typing import Any, ClassVar, Generic, TypeVar

T = TypeVar("T")


class Notes(Generic[T]):
    """A dictionary by identity, since `==` on tensors computes a tensor."""

    _all: ClassVar[weakref.WeakSet[Notes[Any]]] = weakref.WeakSet()

    def __init__(self) -> None:
        self._entries: dict[int, tuple[weakref.ref[Any], T]] = {}
        self._all.add(self)

    @classmethod
    def forget_everywhere(cls, key: Any) -> None:
        for each in list(cls._all):
            each.forget(key)

    def __len__(self) -> int:
        return len(self._entries)

    def __contains__(self, key: Any) -> bool:
        return id(key) in self._entries

    def __setitem__(self, key: Any, note: T) -> None:
        if type(key).__name__ == "Parameter":
            return  # PyTorch could no longer swap it, as `module.to()` may
        entries, number = self._entries, id(key)
        entries[number] = (weakref.ref(key, lambda _: entries.pop(number, None)), note)

    def get(self, key: Any) -> T | None:
        entry = self._entries.get(id(key))
        return entry[1] if entry else None

    def setdefault(self, key: Any, note: T) -> T:
        if key not in self:
            self[key] = note
        return self._entries[id(key)][1]

    def forget(self, key: Any) -> None:
        self._entries.pop(id(key), None)

    def items(self) -> list[tuple[Any, T]]:
        pairs = [(reference(), note) for reference, note in list(self._entries.values())]
        return [(key, note) for key, note in pairs if key is not None]

    def clear(self) -> None:
        self._entries.clear()
