"""The modules and attributes that each release has."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from torchwhy.history.files import joined, read_entries, write_entries
from torchwhy.release_numbers import release_key

NAMES_FILE = "names.jsonl"


@dataclass
class Module:
    """Each set holds releases. `torch.Tensor` is here too, with attributes, though no module."""

    present: set[str] = field(default_factory=set)
    # Where its attributes are known. Elsewhere it was not imported, or did not import.
    listed: set[str] = field(default_factory=set)
    # A submodule is among them only if it needs no import of its own.
    attributes: dict[str, set[str]] = field(default_factory=dict)


@dataclass
class Names:
    modules: dict[str, Module] = field(default_factory=dict)

    def releases(self, package: str = "torch") -> list[str]:
        """Returns the releases whose names are known for `torch` or `torchvision`, oldest first."""
        return sorted(self.modules.get(package, Module()).present, key=release_key)

    def record(
        self, release: str, modules: Iterable[str], attributes: Mapping[str, Iterable[str]]
    ) -> None:
        """Replaces all that is known of that release."""
        for module in self.modules.values():
            for releases in (module.present, module.listed, *module.attributes.values()):
                releases.discard(release)
        for name in modules:
            self.modules.setdefault(name, Module()).present.add(release)
        for name, found in attributes.items():
            module = self.modules.setdefault(name, Module())
            module.listed.add(release)
            for attribute in filter(str.isidentifier, found):
                module.attributes.setdefault(attribute, set()).add(release)

    @classmethod
    def read(cls, folder: Path) -> "Names":
        """Raises UsageError for a damaged file."""
        return cls(dict(read_entries(folder / NAMES_FILE, _module)))

    def write(self, folder: Path) -> None:
        entries = []
        for name, module in sorted(self.modules.items()):
            alike: dict[str, list[str]] = {}
            for attribute, releases in sorted(module.attributes.items()):
                if releases:
                    alike.setdefault(_packed(releases), []).append(attribute)
            if module.present or module.listed:
                entry = {"present": _packed(module.present), "listed": _packed(module.listed)}
                attributes = {releases: " ".join(names) for releases, names in alike.items()}
                entries.append({"module": name, **entry, "attributes": attributes})
        write_entries(folder / NAMES_FILE, entries)


def _packed(releases: set[str]) -> str:
    """Returns the releases as in "1.13 2.0-4 2.7": most names are in a long row of releases."""
    spans: list[list[int]] = []
    for major, minor in map(release_key, joined(releases).split()):
        if spans and spans[-1][0] == major and spans[-1][2] == minor - 1:
            spans[-1][2] = minor
        else:
            spans.append([major, minor, minor])
    return " ".join(
        f"{major}.{first}-{last}" if last > first else f"{major}.{first}"
        for major, first, last in spans
    )


def _unpacked(text: str) -> set[str]:
    releases: set[str] = set()
    for span in text.split():
        start, _, last = span.partition("-")
        major, first = release_key(start)
        releases.update(f"{major}.{minor}" for minor in range(first, int(last or first) + 1))
    return releases


def _module(entry: Any) -> tuple[str, Module]:
    module = Module(_unpacked(entry["present"]), _unpacked(entry["listed"]))
    for packed, names in entry["attributes"].items():
        releases = _unpacked(packed)
        module.attributes.update({name: set(releases) for name in names.split()})
    return str(entry["module"]), module
