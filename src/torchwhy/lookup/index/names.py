"""The recorded names -> the parts that `NameIndex` reads, with every sentence worked out.

A part has `modules` by their paths, the `homes` of folded names, and its own `availabilities`,
so it never depends on another file of the same build.
"""

import collections
import contextlib
import dataclasses
import re
import sys
import typing
from collections.abc import Iterator, Set
from functools import cache
from pathlib import Path
from typing import Any

from torchwhy.history.files import history_dir, read_entries
from torchwhy.history.names import Module, Names
from torchwhy.history.runs import RELEASES_FILE
from torchwhy.lookup.core.names.name_index import (
    NAME_PARTS,
    TENSOR,
    Availability,
    Home,
    folded,
    part_with,
)
from torchwhy.lookup.index.name_timeline import Timeline
from torchwhy.release_numbers import series

# Where a name that was sought in the wrong module is looked for, likeliest first.
_HOMES = """
    torch.nn.functional torch torch.nn torch.optim torch.optim.lr_scheduler torch.utils.data
    torch.utils torch.linalg torch.fft torch.special torch.nn.init torch.nn.utils
    torch.nn.utils.rnn torch.nn.parallel torch.nn.attention torch.autograd torch.amp torch.cuda
    torch.distributed torch.distributions torch.hub torch.func torch.export torch.compiler
    torch.profiler torch.serialization torch.testing torch.optim.swa_utils torch.backends
    torch.utils.checkpoint torch.utils.tensorboard torch.utils.cpp_extension torch.ao.quantization
    torchvision torchvision.transforms torchvision.transforms.functional
    torchvision.transforms.v2 torchvision.datasets torchvision.models torchvision.models.detection
    torchvision.models.segmentation torchvision.ops torchvision.io torchvision.utils torch.Tensor
"""
# A module has whatever it imported, too. A name in this many is at home only in the first.
_IMPORTED_WIDELY = 25
_NOT_PYTORCHS = {
    *sys.stdlib_module_names,
    *(name for module in (collections, contextlib, dataclasses, typing) for name in dir(module)),
    *("annotations", "partial", "wraps", "lru_cache", "Enum", "Path", "np", "torch"),
}
# It serves the names of another object, which the record does not have.
_UNLISTED = {"torch._VF"}
# Their parents load these and delete their names, so no import makes one an attribute.
_DELETED = re.compile(r"torch\.optim\.[a-z]\w*|torch\._[a-z]+_docs")
# The reader of Lua files had this name until 1.0.
_REUSED = {"torch.utils.serialization"}
# PyTorch keeps these names, to say what has replaced them.
ONLY_RAISE = {
    "torch.matrix_rank",
    *(
        f"{owner}.{name}"
        for owner in ("torch", TENSOR)
        for name in ("cholesky", "eig", "lstsq", "qr", "solve", "symeig")
    ),
}
Json = dict[str, Any]


def build_names(root: Path) -> dict[str, Json]:
    """The parts by their names. They are empty for a project that has no history."""
    folder = history_dir(root)
    torchvisions = dict(read_entries(folder / RELEASES_FILE, _torchvision))
    return name_parts(Names.read(folder), torchvisions)


def _torchvision(release: Any) -> tuple[str, str]:
    return series(release["torch"]), release.get("packages", {}).get("torchvision", "")


def name_parts(names: Names, torchvisions: dict[str, str]) -> dict[str, Json]:
    """`torchvisions` gives its version for each release of PyTorch."""
    table = _Table(names, torchvisions)
    parts: dict[str, Json] = {
        f"names/{n}": {"modules": {}, "homes": {}, "availabilities": {}} for n in range(NAME_PARTS)
    }
    parts[part_with("torch")]["releases"] = names.releases()
    for path in table.paths:
        part = parts[part_with(path)]
        part["modules"][path] = table.entry(path, part["availabilities"])
    for name, home in table.homes():
        parts[part_with(folded(name))]["homes"].setdefault(folded(name), []).append(home)
    for part in parts.values():
        part["availabilities"] = list(part["availabilities"])
    return parts


class _Table:
    def __init__(self, names: Names, torchvisions: dict[str, str]) -> None:
        self._modules = names.modules
        versions = {
            r: torchvisions[r] for r in names.releases("torchvision") if torchvisions.get(r)
        }
        self._timelines = {
            "torch": Timeline("torch", {release: release for release in names.releases()}),
            "torchvision": Timeline("torchvision", versions),
        }
        self.paths = [path for path in sorted(self._modules) if self._timeline(path).releases]
        self._children: dict[str, dict[str, set[str]]] = {}
        for path, module in sorted(self._modules.items()):
            parent, _, name = path.rpartition(".")
            if module.present:
                self._children.setdefault(parent, {})[name] = module.present
        # A hundred thousand names have a few hundred histories between them.
        self._cached = cache(Timeline.availability)

    def _timeline(self, path: str) -> Timeline:
        return self._timelines[path.partition(".")[0]]

    def _availability(
        self, path: str, name: str, has: Set[str], unknown: Set[str]
    ) -> Availability | None:
        timeline, whole = self._timeline(path), f"{path}.{name}"
        known = self._cached(
            timeline, frozenset(has), frozenset(unknown), may_be_older=whole in _REUSED
        )
        if known and known.found == "always" and whole in ONLY_RAISE:
            predicate = f"is in {timeline.named(has)}, but in the newest it only raises an error."
            return Availability(
                found="removed", predicate=predicate, lacked_by=timeline.releases[-1]
            )
        return known

    def _unknown(self, path: str) -> set[str]:
        """The releases in which it may have attributes that the record lacks."""
        module, (parent, _, name) = self._modules[path], path.rpartition(".")
        # Where it is no module, an alias of one or another object may have its name.
        exists = module.present | self._modules.get(parent, Module()).attributes.get(name, set())
        return exists if path in _UNLISTED else exists - module.listed

    def _names(self, path: str) -> Iterator[tuple[str, Availability | None]]:
        """All that `from path import` finds on some release."""
        attributes, children = self._modules[path].attributes, self._children.get(path, {})
        unknown = self._unknown(path)
        for name in sorted({*attributes, *children}):
            has = attributes.get(name, set()) | children.get(name, set())
            known = self._availability(path, name, has, unknown)
            # `__getstate__` came with a version of Python, and not of PyTorch.
            if not name.startswith("__") or (known and known.found == "always"):
                yield name, known

    def entry(self, path: str, numbers: dict[Availability, int]) -> Json:
        """Names are grouped under the number of their availability, which is added to `numbers`."""

        def grouped(judged: Iterator[tuple[str, Availability | None]]) -> list[tuple[int, str]]:
            groups: dict[int, list[str]] = {}
            for name, known in judged:
                if known:
                    groups.setdefault(numbers.setdefault(known, len(numbers)), []).append(name)
            return [(number, " ".join(names)) for number, names in groups.items()]

        def absent(unknown: Set[str]) -> int | None:
            known = self._availability(path, "", set(), unknown)
            return numbers.setdefault(known, len(numbers)) if known else None

        module, children = self._modules[path], self._children.get(path, {})
        submodules = ((n, self._availability(path, n, has, set())) for n, has in children.items())
        # Only a release that lacks the attribute proves anything: another import may have added it.
        unloaded = {
            name: self._timeline(path).named(releases)
            for name, present in children.items()
            if (releases := present & module.listed - module.attributes.get(name, set()))
        }
        deleted = [name for name in unloaded if _DELETED.fullmatch(f"{path}.{name}")]
        return {
            "names": grouped(self._names(path)),
            "no_name": absent(self._unknown(path)),
            "submodules": grouped(submodules),
            "no_submodule": absent(set()),
            "unloaded": unloaded,
            "deleted": deleted,
        }

    def homes(self) -> Iterator[tuple[str, Home]]:
        """Each name of the newest release, with a place that has it."""
        counts = collections.Counter(
            name for module in self._modules.values() for name in module.attributes
        )
        seen: set[str] = set()
        for path in (path for path in _HOMES.split() if path in self.paths):
            for name, known in self._names(path):
                is_module = name in self._children.get(path, {})
                is_imported = name in seen and counts[name] > _IMPORTED_WIDELY
                is_own = is_module or not (is_imported or name in _NOT_PYTORCHS)
                is_own = (is_own or path == TENSOR) and not _DELETED.fullmatch(f"{path}.{name}")
                if known and known.is_current and is_own and len(name) > 2 and name[0] != "_":
                    seen.add(name)
                    yield (
                        name,
                        Home(path=f"{path}.{name}", only_in=known.only_in, is_module=is_module),
                    )
