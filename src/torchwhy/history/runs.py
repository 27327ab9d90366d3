"""What each snippet did on each release, as it happened. `groups` holds that to the page."""

from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from torchwhy.history.files import joined, read_entries, write_entries
from torchwhy.pages.model import Snippet
from torchwhy.pages.snippets import without_claims
from torchwhy.release_numbers import release_key, series

RELEASES_FILE, RUNS_FILE = "releases.jsonl", "runs.jsonl"


@dataclass(frozen=True)
class Release:
    """The environment that stood for a minor release."""

    # The whole version, as in "2.6.0"; Python's, as in "3.11"; and the build, as in "cu124".
    torch: str
    python: str = ""
    build: str = ""
    # The version of each package that was pinned.
    packages: dict[str, str] = field(default_factory=dict)
    # The processors that its runs were made on.
    hardware: str = ""
    # The days of its first and its latest run.
    first_run: str = ""
    last_run: str = ""
    # Why it could not be installed, and why simulated CUDA does not work there.
    not_installed: str = ""
    no_simulator: str = ""

    @property
    def name(self) -> str:
        return series(self.torch)


@dataclass(frozen=True)
class Run:
    stdout: str = ""
    # Each as `Category: message`, declared or not.
    warnings: tuple[str, ...] = ()
    # The exception that ended it, as `Type: message`.
    error: str = ""
    # The snippet's own line that raised it, from 1, and the last frames in installed packages.
    line: int = 0
    frames: tuple[str, ...] = ()
    # How it broke with its options, such as "did not raise TypeError". Outputs are not compared.
    fault: str = ""
    # It ended in a way that it does not declare: an exception, a crash or a failed child.
    broke: bool = False
    # Why the run says nothing of the release, such as a timeout.
    inconclusive: str = ""
    # It differed from the page, so it was run again, and did the same.
    repeated: bool = False

    @property
    def notable_fault(self) -> str:
        """The fault, unless it is an undeclared warning, which the output shows anyway."""
        return "" if self.fault.startswith("gave an undeclared") else self.fault

    @property
    def output(self) -> str:
        """All that it printed, warned and raised, in the order of an output fence."""
        return "\n".join(filter(None, (self.stdout, *self.warnings, self.error)))


@dataclass
class History:
    """All releases and runs. Releases are named by their series, as in "2.6"."""

    releases: dict[str, Release] = field(default_factory=dict)
    # By the hash of the snippet `without_claims`, so a corrected output or `torch=` loses no run.
    runs: dict[str, dict[str, Run]] = field(default_factory=dict)

    @classmethod
    def read(cls, folder: Path) -> "History":
        """Raises UsageError for a damaged file."""
        found = read_entries(folder / RELEASES_FILE, _release)
        releases = {r.name: r for r in sorted(found, key=lambda r: release_key(r.torch))}
        runs = {
            digest: {name: run for name, run in by_release.items() if name in releases}
            for digest, by_release in read_entries(folder / RUNS_FILE, _runs)
        }
        return cls(releases, runs)

    def write(self, folder: Path) -> None:
        entries = []
        for digest, by_release in sorted(self.runs.items()):
            alike: dict[Run, list[str]] = {}
            for name in sorted(by_release, key=release_key):
                alike.setdefault(by_release[name], []).append(name)
            if runs := [{"on": joined(names), **_given(run)} for run, names in alike.items()]:
                entries.append({"hash": digest, "runs": runs})
        write_entries(folder / RUNS_FILE, entries)
        self.write_releases(folder)

    def write_releases(self, folder: Path) -> None:
        """Writes only the list of releases. A run on a release that it lacks is not read."""
        names = sorted(self.releases, key=release_key)
        write_entries(folder / RELEASES_FILE, [_given(self.releases[name]) for name in names])

    def with_release(self, release: Release, runs: dict[str, Run]) -> "History":
        """Returns a copy in which that release has these runs, by hash, and no others."""
        changed = self.without_release(release.name)
        changed.releases[release.name] = release
        for digest, run in runs.items():
            changed.runs.setdefault(digest, {})[release.name] = run
        return changed

    def without_release(self, name: str) -> "History":
        def others(by_release: dict[str, Any]) -> dict[str, Any]:
            return {key: value for key, value in by_release.items() if key != name}

        return History(others(self.releases), {d: others(runs) for d, runs in self.runs.items()})

    def on(self, name: str) -> dict[str, Run]:
        """Returns the runs on that release, by hash."""
        return {digest: runs[name] for digest, runs in self.runs.items() if name in runs}

    def of(self, snippet: Snippet) -> dict[str, Run]:
        """Returns the snippet's runs, by release."""
        return self.runs.get(without_claims(snippet).hash, {})


def _given(record: Run | Release) -> dict[str, Any]:
    return {name: value for name, value in vars(record).items() if value}


def _release(entry: Any) -> Release:
    release = Release(**entry)
    _check_types(release, Release(""))
    release_key(release.torch)
    return release


def _runs(entry: Any) -> tuple[str, dict[str, Run]]:
    by_release = {}
    for stored in entry["runs"]:
        names = stored.pop("on").split()
        stored |= {name: tuple(v) for name, v in stored.items() if isinstance(v, list)}
        run = Run(**stored)
        _check_types(run, _EMPTY_RUN)
        by_release.update(dict.fromkeys(names, run))
    return str(entry["hash"]), by_release


def _check_types(record: Run | Release, model: Run | Release) -> None:
    for name in (each.name for each in fields(record)):
        value = getattr(record, name)
        parts = value.values() if isinstance(value, dict) else value
        has_parts = isinstance(value, dict | tuple)
        if type(value) is not type(getattr(model, name)) or (
            has_parts and not all(isinstance(part, str) for part in parts)
        ):
            raise ValueError(f"`{name}` cannot be {value!r:.60}")


_EMPTY_RUN = Run()
